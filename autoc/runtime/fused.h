/* Functions with fused parameters, as Python sees them. */
#ifndef AC_FUSED_H
#define AC_FUSED_H

/* `copies` is a tuple of native functions, and `signatures` one of their names. Given a call's arguments, the native
 * function `selector` returns the index of the copy to call. */
AC_API PyObject *ac_fused_new(PyObject *selector, PyObject *signatures, PyObject *copies);
/* Takes what the decorators made of one. If that is a classmethod, its bound methods can then be indexed. */
AC_API int ac_fused_decorated(PyObject *made);

#endif
