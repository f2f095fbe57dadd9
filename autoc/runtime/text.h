/* The steps of an f-string. */
#ifndef AC_TEXT_H
#define AC_TEXT_H

/* f"{value!conversion:spec}". `conversion` is 's', 'r', 'a' or 0; `spec` may be NULL. May give a subclass of str. */
AC_API PyObject *ac_text_format(PyObject *value, int conversion, PyObject *spec);
AC_API PyObject *ac_text_format_int(int64_t value);
AC_API PyObject *ac_text_join(Py_ssize_t count, PyObject *const *items);
/* separator.join(items); `separator` is an exact str, or NULL for none. */
AC_API PyObject *ac_text_join_with(PyObject *separator, Py_ssize_t count, PyObject *const *items);

#endif
