/* Python's comparisons on objects, with short cuts for exact ints, floats and strs. */
#ifndef AC_COMPARE_H
/* A test that runs no code: 1, 0 or AC_UNSURE. The second compares as tuples of these would. */
AC_API int ac_compare_plainly(PyObject *a, PyObject *b, int op);
AC_API int ac_compare_fields(PyObject *const *a, PyObject *const *b, int count, int op);

#define AC_COMPARE_H

/* `op` is Py_LT, Py_EQ and so on. A test is a comparison and then its truth. */
AC_API PyObject *ac_compare_objects(PyObject *a, PyObject *b, int op);
AC_API int ac_compare_test(PyObject *a, PyObject *b, int op);
AC_API int ac_compare_contains(PyObject *container, PyObject *item);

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
    return ac_compare_test(a, b, op);
}

#endif
