/* Methods of an exact str or bytes with C integers for bounds, and the formatting of C numbers. */
#ifndef AC_CHARS_H
#define AC_CHARS_H

/* startswith with a `direction` of -1, and endswith with 1. */
AC_API int ac_chars_has_affix(PyObject *self, PyObject *affix, Py_ssize_t start, Py_ssize_t stop, int direction);
/* str.find with a `direction` of 1, rfind with -1, and count with 0. -2 on error. */
AC_API Py_ssize_t ac_chars_search(PyObject *self, PyObject *part, Py_ssize_t start, Py_ssize_t stop, int direction);
AC_API int ac_chars_extend(PyObject *bytearray, PyObject *iterable);

/* format() with one of the types d, o, x and X, padded on the left with '0' or ' '. */
AC_API PyObject *ac_chars_of_integer(int64_t value, char type, char padding, int width);
/* format() with one of the types e, f and g. */
AC_API PyObject *ac_chars_of_float(double value, char type, int precision);
/* directive % (value,) */
AC_API PyObject *ac_chars_percent(PyObject *directive, PyObject *value);

#endif
