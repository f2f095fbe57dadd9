/* Python's comparisons on objects, with short cuts for exact ints, floats and strs. */
#ifndef AC_COMPARE_H
#define AC_COMPARE_H

/* A test that runs no code: 1, 0 or AC_UNSURE. The second compares as tuples of these would. */
AC_API int ac_compare_plainly(PyObject *a, PyObject *b, int op);
AC_API int ac_compare_fields(PyObject *const *a, PyObject *const *b, int count, int op);

/* `op` is Py_LT, Py_EQ and so on. A test is a comparison and then its truth. */
AC_API PyObject *ac_compare_objects(PyObject *a, PyObject *b, int op);
AC_API int ac_compare_test(PyObject *a, PyObject *b, int op);
/* What is left to do once the left operand has returned NotImplemented, if the right is of no subclass of it. */
AC_API PyObject *ac_compare_reflected(PyObject *left, PyObject *right, int op);
AC_API int ac_compare_contains(PyObject *container, PyObject *item);

#define AC_COMPARE(a, b, op) \
    ((op) == Py_LT ? (a) < (b) : (op) == Py_LE ? (a) <= (b) : (op) == Py_EQ ? (a) == (b) : \
     (op) == Py_NE ? (a) != (b) : (op) == Py_GT ? (a) > (b) : (a) >= (b))

/* Negative, zero or positive. */
AC_INLINE Py_ssize_t ac_order_of_ints(PyObject *a, PyObject *b) {
    if (!ac_are_of_one_size(a, b)) return ac_signed_digit_count(a) - ac_signed_digit_count(b);
    size_t count = ac_digit_count(a);
    while (count && ac_digits(a)[count - 1] == ac_digits(b)[count - 1]) count--;
    if (!count) return 0;
    Py_ssize_t difference = (Py_ssize_t)ac_digits(a)[count - 1] - (Py_ssize_t)ac_digits(b)[count - 1];
    return ac_is_negative(a) ? -difference : difference;
}

AC_INLINE PyObject *ac_compare(PyObject *a, PyObject *b, int op) {
    if (PyFloat_CheckExact(a) && PyFloat_CheckExact(b))
        return ac_box_bool(AC_COMPARE(PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b), op));
    if ((op == Py_EQ || op == Py_NE) && a == b && PyUnicode_CheckExact(a)) return ac_box_bool(op == Py_EQ);
    if (!PyLong_CheckExact(a) || !PyLong_CheckExact(b)) return ac_compare_objects(a, b, op);
    Py_ssize_t order = ac_order_of_ints(a, b);
    return ac_box_bool(AC_COMPARE(order, 0, op));
}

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
    return ac_compare_test(a, b, op);
}

/* ---- Against literals: see lower/literal_tests.py ---- */

/* An exact int's value, or a number that compares with those of one digit as it does. */
AC_INLINE int64_t ac_rough_value(PyObject *o) {
    return ac_likely(ac_is_compact(o)) ? ac_compact_value(o) : ac_is_negative(o) ? INT32_MIN : INT32_MAX;
}

#define ac_is_exact_ascii(o) (PyUnicode_CheckExact(o) && ac_is_ascii(o))

#define AC_BYTES(o) ((unsigned char *)((PyBytesObject *)(o))->ob_sval)

/* Up to eight bytes that come before `end` within an object, the last one highest. */
#define AC_BYTES_BEFORE(end, count) (ac_word_before(end) >> (64 - 8 * (count)))

#endif
