/* Comparisons and `in` try exact numbers, strs and tuples of those, and otherwise call CPython. */
#include "autoc.h"

static int order_ints(PyObject *a, PyObject *b) {
    int sign = (int)ac_sign(a);
    if (sign != ac_sign(b)) return sign - (int)ac_sign(b);
    size_t count = ac_digit_count(a);
    if (count != ac_digit_count(b)) return count > ac_digit_count(b) ? sign : -sign;
    while (count--)
        if (ac_digits(a)[count] != ac_digits(b)[count]) return ac_digits(a)[count] > ac_digits(b)[count] ? sign : -sign;
    return 0;
}

static int order_texts(PyObject *a, PyObject *b) {
    /* The terminator makes the first byte of an empty str readable, and least. */
    int first = ac_is_ascii(a) && ac_is_ascii(b) ? AC_ASCII(a)[0] - AC_ASCII(b)[0] : 0;
    return first ? first : PyUnicode_Compare(a, b);
}

/* Bit `op` says whether the comparison holds; tables avoid a branch that callers would share. */
enum {
    WHEN_LESS = 1 << Py_LT | 1 << Py_LE | 1 << Py_NE,
    WHEN_EQUAL = 1 << Py_LE | 1 << Py_EQ | 1 << Py_GE,
    WHEN_GREATER = 1 << Py_GT | 1 << Py_GE | 1 << Py_NE,
    WHEN_UNORDERED = 1 << Py_NE,
};

AC_INLINE int holds(int order, int op) { return (order < 0 ? WHEN_LESS : order ? WHEN_GREATER : WHEN_EQUAL) >> op & 1; }

/* 1, 0 or AC_UNSURE. */
AC_INLINE int test_scalars(PyObject *a, PyObject *b, int op) {
    double x, y;
    if (ac_read_real(a, &x) && ac_read_real(b, &y))
        return (isunordered(x, y) ? WHEN_UNORDERED >> op & 1 : holds((x > y) - (x < y), op));
    if (ac_is_text(a) && ac_is_text(b))
        return holds(a == b ? 0 : op == Py_EQ || op == Py_NE ? !ac_same_text(a, b) : order_texts(a, b), op);
    return PyLong_CheckExact(a) && PyLong_CheckExact(b) ? holds(order_ints(a, b), op) : AC_UNSURE;
}

AC_NOINLINE static int test_tuples(PyObject *a, PyObject *b, int op) {
    for (Py_ssize_t i = 0; i < AC_SIZE(a) && i < AC_SIZE(b); i++) {
        PyObject *x = AC_TUPLE_ITEMS(a)[i], *y = AC_TUPLE_ITEMS(b)[i];
        int same = x == y ? 1 : test_scalars(x, y, Py_EQ);
        if (same != 1) return same == AC_UNSURE ? AC_UNSURE : test_scalars(x, y, op);
    }
    return holds((AC_SIZE(a) > AC_SIZE(b)) - (AC_SIZE(a) < AC_SIZE(b)), op);
}

static int test_plainly(PyObject *a, PyObject *b, int op) {
    int answer = test_scalars(a, b, op);
    if (ac_likely(answer != AC_UNSURE)) return answer;
    if (PyTuple_CheckExact(a) && PyTuple_CheckExact(b)) return test_tuples(a, b, op);
    richcmpfunc by_identity = PyBaseObject_Type.tp_richcompare;
    if ((op == Py_EQ || op == Py_NE) && Py_TYPE(a)->tp_richcompare == by_identity &&
        Py_TYPE(b)->tp_richcompare == by_identity)
        return (a == b) == (op == Py_EQ);
    int are_instances = op == Py_EQ && Py_TYPE(a) == Py_TYPE(b) && Py_TYPE(a)->tp_flags & Py_TPFLAGS_HEAPTYPE;
    return are_instances && AC_HOOK(equality_test) ? AC_HOOK(equality_test)(a, b) : AC_UNSURE;
}

PyObject *ac_compare_objects(PyObject *a, PyObject *b, int op) {
    int answer = test_plainly(a, b, op);
    return answer == AC_UNSURE ? PyObject_RichCompare(a, b, op) : ac_box_bool(answer);
}

AC_NOINLINE static int test_generally(PyObject *a, PyObject *b, int op) {
    int answer = test_plainly(a, b, op);
    if (ac_likely(answer != AC_UNSURE)) return answer;
    PyObject *result = PyObject_RichCompare(a, b, op);
    if (!result) return -1;
    answer = ac_truth(result);
    ac_release(result);
    return answer;
}

/* Scanners compare one character at a time. */
int ac_compare_test(PyObject *a, PyObject *b, int op) {
    if (!PyUnicode_CheckExact(a) || !PyUnicode_CheckExact(b) || !ac_is_ascii(a) || !ac_is_ascii(b))
        return test_generally(a, b, op);
    int order = AC_ASCII(a)[0] - AC_ASCII(b)[0];
    return order || (AC_SIZE(a) == 1 && AC_SIZE(b) == 1) ? holds(order, op) : test_generally(a, b, op);
}

AC_NOINLINE static int sequence_contains(PyObject *container, PyObject *item) {
    if (PyUnicode_CheckExact(container)) {
        if (!ac_is_ascii(container) || !PyUnicode_CheckExact(item) || !ac_is_ascii(item) || AC_SIZE(item) != 1)
            return AC_UNSURE;
        if (AC_SIZE(container) > 16) return memchr(AC_ASCII(container), AC_ASCII(item)[0], AC_SIZE(container)) != NULL;
        int found = 0;
        for (Py_ssize_t i = 0; i < AC_SIZE(container); i++) found |= AC_ASCII(container)[i] == AC_ASCII(item)[0];
        return found;
    }
    if (!PyTuple_CheckExact(container) && !PyList_CheckExact(container)) return AC_UNSURE;
    PyObject **items = PySequence_Fast_ITEMS(container);
    for (Py_ssize_t i = 0; i < AC_SIZE(container); i++) {
        if (items[i] == item) return 1;
        int are_texts = ac_is_text(item) && ac_is_text(items[i]);
        int same = are_texts ? ac_same_text(items[i], item) : test_plainly(items[i], item, Py_EQ);
        if (same) return same;
    }
    return 0;
}

int ac_compare_contains(PyObject *container, PyObject *item) {
    int found = PyDict_CheckExact(container)      ? (int)ac_lookup_dict(container, item).found
                : PyAnySet_CheckExact(container) ? ac_lookup_set(container, item)
                                                 : sequence_contains(container, item);
    return found == AC_UNSURE ? PySequence_Contains(container, item) : found;
}
