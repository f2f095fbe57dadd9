/* Python's operators on objects, with short cuts for exact ints, floats and strs. */
#ifndef AC_OPERATOR_H
#define AC_OPERATOR_H

/* a + b, a += b and so on. */
AC_API PyObject *ac_operator_add(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_iadd(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_sub(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_isub(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_mul(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_imul(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_truediv(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_itruediv(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_floordiv(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_ifloordiv(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_mod(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_imod(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_pow(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_ipow(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_lshift(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_ilshift(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_rshift(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_irshift(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_and(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_iand(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_or(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_ior(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_xor(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_ixor(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_matmul(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_imatmul(PyObject *a, PyObject *b);
AC_API PyObject *ac_operator_neg(PyObject *a);
AC_API PyObject *ac_operator_pos(PyObject *a);
AC_API PyObject *ac_operator_invert(PyObject *a);
AC_API PyObject *ac_operator_fill(PyObject *item, Py_ssize_t count); /* [item] * count */

/* *variable += right, growing a str in place if that was its only reference. On error the variable keeps its value,
 * unless memory ran out while a str grew. */
AC_API int ac_operator_append_to(PyObject **variable, PyObject *right);

/* A float, or an int that is certainly exact as one. */
AC_INLINE int ac_read_real(PyObject *o, double *value) {
    if (PyFloat_CheckExact(o)) *value = PyFloat_AS_DOUBLE(o);
    else if (PyLong_CheckExact(o) && ac_is_compact(o)) *value = (double)ac_compact_value(o);
    else return 0;
    return 1;
}

#endif
