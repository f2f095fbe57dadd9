/* Hashing, equality and hash-table searches for plain keys, which run no Python code and cannot fail.
 * For any other key the answer is "unsure", and the caller asks CPython. */
#ifndef AC_LOOKUP_H
#define AC_LOOKUP_H

enum { AC_UNSURE = -1 };

/* Whether a is b or a == b, as containers ask it: 1, 0 or AC_UNSURE. */
AC_API int ac_lookup_equal(PyObject *a, PyObject *b);
/* 1 and the borrowed value, 0, or AC_UNSURE. */
typedef struct { PyObject *value; Py_ssize_t found; } AcFound;
AC_API AcFound ac_lookup_dict(PyObject *dict, PyObject *key);
AC_API int ac_lookup_set(PyObject *set, PyObject *key);
/* The position of a str among the entries of `keys`, -1 when absent, or -2 when unsure. */
AC_API Py_ssize_t ac_lookup_name(AcKeys *keys, PyObject *name);

/* PyDict_SetItem and PySet_Add, for any key. */
AC_API int ac_lookup_store(PyObject *dict, PyObject *key, PyObject *value);
AC_API int ac_lookup_add(PyObject *set, PyObject *key);

/* For exact strs. */
AC_INLINE int ac_same_text(PyObject *a, PyObject *b) {
    if (AC_SIZE(a) != AC_SIZE(b) || PyUnicode_KIND(a) != PyUnicode_KIND(b)) return 0;
    const char *x = (const char *)PyUnicode_DATA(a), *y = (const char *)PyUnicode_DATA(b);
    return *x == *y && !memcmp(x, y, AC_SIZE(a) * PyUnicode_KIND(a));
}

/* An exact str in the usual form: 3.11 still has legacy strs, whose length and characters may not be filled in. */
AC_INLINE int ac_is_text(PyObject *o) { return PyUnicode_CheckExact(o) && PyUnicode_IS_COMPACT(o); }

#endif
