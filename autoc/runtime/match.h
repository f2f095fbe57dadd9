/* The steps of a match statement. */
#ifndef AC_MATCH_H
#define AC_MATCH_H

enum { AC_MOST_MATCHED = 6 };

/* A class pattern's memory of `__match_args__`, and of where the subject keeps its attributes. A zeroed static. */
typedef struct { uint32_t class_key; PyObject *names; AcAttributeCache fields[AC_MOST_MATCHED]; } AcMatchCache;

/* The first step of a class pattern. */
AC_API int ac_match_instance(PyObject *subject, PyObject *cls);

/* Each gives a tuple of the values for the sub-patterns, or None when the subject does not match. */
AC_API PyObject *ac_match_attributes(PyObject *subject, PyObject *cls, Py_ssize_t positional, PyObject *keyword_names,
                                     AcMatchCache *cache);
AC_API PyObject *ac_match_keys(PyObject *subject, PyObject *keys);
/* The dict for **rest. */
AC_API PyObject *ac_match_rest(PyObject *subject, PyObject *keys);

AC_INLINE int ac_is_sequence(PyObject *o) { return (Py_TYPE(o)->tp_flags & Py_TPFLAGS_SEQUENCE) != 0; }
AC_INLINE int ac_is_mapping(PyObject *o) { return (Py_TYPE(o)->tp_flags & Py_TPFLAGS_MAPPING) != 0; }

#endif
