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

/* left += right. Steals `left`, also on error, and grows a str in place if that was its only reference. */
AC_API PyObject *ac_operator_append(PyObject *left, PyObject *right);
/* *variable += right, likewise. On error the variable keeps its value, unless memory ran out while a str grew. */
AC_API int ac_operator_append_to(PyObject **variable, PyObject *right);

/* `op` is Py_LT, Py_EQ and so on. A test is a comparison and then its truth. */
AC_API PyObject *ac_operator_compare(PyObject *a, PyObject *b, int op);
AC_API int ac_operator_test(PyObject *a, PyObject *b, int op);
AC_API int ac_operator_contains(PyObject *container, PyObject *item);

#define AC_COMPARE(a, b, op) \
    ((op) == Py_LT ? (a) < (b) : (op) == Py_LE ? (a) <= (b) : (op) == Py_EQ ? (a) == (b) : \
     (op) == Py_NE ? (a) != (b) : (op) == Py_GT ? (a) > (b) : (a) >= (b))

AC_INLINE int ac_test(PyObject *a, PyObject *b, int op) {
    if (ac_likely(Py_TYPE(a) == Py_TYPE(b))) {
        if (PyLong_CheckExact(a) && ac_likely(ac_is_compact(a) && ac_is_compact(b)))
            return AC_COMPARE(ac_compact_value(a), ac_compact_value(b), op);
        if ((op == Py_EQ || op == Py_NE) && PyUnicode_CheckExact(a)) {
            /* Characters come first, without a branch on the answer, which is often unpredictable. */
            if (AC_SIZE(a) == 1 && AC_SIZE(b) == 1 && ac_is_ascii(a) && ac_is_ascii(b))
                return AC_COMPARE(AC_ASCII(a)[0], AC_ASCII(b)[0], op);
            if (a == b) return op == Py_EQ;
            if (((PyASCIIObject *)a)->state.interned && ((PyASCIIObject *)b)->state.interned) return op == Py_NE;
        }
    }
    return ac_operator_test(a, b, op);
}

#endif
