/* Calls of classes whose constructor only stores its arguments, made without running that constructor. */
#ifndef AC_RECORD_H
#define AC_RECORD_H

/* cls(*args), or NULL with nothing raised and nothing done. `cls` is any object. No Python code runs, except that on
 * 3.11 a new object can start a collection. Keyword values follow the `count` positional ones. */
AC_API PyObject *ac_record_new(PyObject *cls, PyObject *const *args, Py_ssize_t count);
AC_API PyObject *ac_record_new_with_keywords(PyObject *cls, PyObject *const *args, Py_ssize_t count, PyObject *kwnames);

#endif
