/* Formatting of exact ints, floats and ASCII strs into a short ASCII result. Nothing here runs other code, so at any
 * point the whole job can still be given to CPython. */
#ifndef AC_FORMAT_H
#define AC_FORMAT_H

/* format(value, spec), template % values and template.format(*args). The spec and the templates are exact strs. */
AC_API PyObject *ac_format_value(PyObject *value, PyObject *spec);
AC_API PyObject *ac_format_percent(PyObject *text, PyObject *values);
AC_API PyObject *ac_format_braces(PyObject *text, Py_ssize_t count, PyObject *first, PyObject *second, PyObject *third,
                                  PyObject *fourth);

#endif
