/* Methods of an exact dict or set, and loops over a dict. An optional argument that was left out is NULL. */
#ifndef AC_DICTS_H
#define AC_DICTS_H

AC_API PyObject *ac_dicts_get(PyObject *self, PyObject *key, PyObject *fallback);
AC_API PyObject *ac_dicts_setdefault(PyObject *self, PyObject *key, PyObject *fallback);
AC_API PyObject *ac_dicts_pop(PyObject *self, PyObject *key, PyObject *fallback);
AC_API int ac_dicts_discard(PyObject *set, PyObject *key);
AC_API int ac_dicts_remove(PyObject *set, PyObject *key);

/* A display whose keys are a tuple of distinct strs, as a copy of *model, a zeroed static. Steals the values. */
AC_API PyObject *ac_dicts_record(PyObject **model, PyObject *keys, PyObject *const *values);

/* A loop over an exact dict, or its keys, values or items, with no view, iterator or pair. */
typedef struct { Py_ssize_t position, size, remaining; } AcDictLoop;

AC_INLINE AcDictLoop ac_dict_loop(PyObject *dict) {
    AcDictLoop loop = {0, ((PyDictObject *)dict)->ma_used, ((PyDictObject *)dict)->ma_used};
    return loop;
}

/* The next key and value, both borrowed. The key is NULL when exhausted or failed: PyErr_Occurred tells which. */
AC_API AcEntry ac_dicts_next(PyObject *dict, AcDictLoop *loop);

#endif
