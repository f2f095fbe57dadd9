/* Comparisons and `in` try exact numbers, strs, and tuples, lists and records of those, and otherwise call CPython. */
#include "autoc.h"
#include "autoc_effort.h"

enum { DEEPEST_COMPARED = 3 };

AC_INLINE Py_ssize_t order_contents(PyObject *a, const void *of_a, PyObject *b, const void *of_b) {
    int order = memcmp(of_a, of_b, Py_MIN(AC_SIZE(a), AC_SIZE(b)));
    return order ? order : AC_SIZE(a) - AC_SIZE(b);
}

static Py_ssize_t order_texts(PyObject *a, PyObject *b) {
    if (!ac_is_ascii(a) || !ac_is_ascii(b)) return PyUnicode_Compare(a, b);
    /* The terminator makes the first byte of an empty str readable, and least. */
    int first = AC_ASCII(a)[0] - AC_ASCII(b)[0];
    return first ? first : order_contents(a, AC_ASCII(a), b, AC_ASCII(b));
}

/* Bit `op` says whether the comparison holds; tables avoid a branch that callers would share. */
enum {
    WHEN_LESS = 1 << Py_LT | 1 << Py_LE | 1 << Py_NE,
    WHEN_EQUAL = 1 << Py_LE | 1 << Py_EQ | 1 << Py_GE,
    WHEN_GREATER = 1 << Py_GT | 1 << Py_GE | 1 << Py_NE,
    WHEN_UNORDERED = 1 << Py_NE,
};

AC_INLINE int holds(Py_ssize_t order, int op) {
    return (order < 0 ? WHEN_LESS : order ? WHEN_GREATER : WHEN_EQUAL) >> op & 1;
}

AC_INLINE int reals_hold(double x, double y, int op) {
    return (x < y ? WHEN_LESS : x > y ? WHEN_GREATER : x == y ? WHEN_EQUAL : WHEN_UNORDERED) >> op & 1;
}

AC_INLINE int ints_hold(PyObject *a, PyObject *b, int op) { return holds(ac_order_of_ints(a, b), op); }

AC_NOINLINE static int test_ints(PyObject *a, PyObject *b, int op) { return ints_hold(a, b, op); }

AC_INLINE int texts_hold(PyObject *a, PyObject *b, int op) {
    return holds(a == b ? 0 : op == Py_EQ || op == Py_NE ? !ac_same_text(a, b) : order_texts(a, b), op);
}

/* Also a bool, or a member of an IntEnum. */
AC_INLINE int compares_as_int(PyObject *o) {
    return PyLong_Check(o) && Py_TYPE(o)->tp_richcompare == PyLong_Type.tp_richcompare;
}

/* 1, 0 or AC_UNSURE. */
AC_INLINE int test_scalars(PyObject *a, PyObject *b, int op) {
    double x, y;
    if (ac_read_real(a, &x) && ac_read_real(b, &y)) return reals_hold(x, y, op);
    if (ac_is_text(a) && ac_is_text(b)) return texts_hold(a, b, op);
    return compares_as_int(a) && compares_as_int(b) ? test_ints(a, b, op) : AC_UNSURE;
}

static int test_plainly(PyObject *a, PyObject *b, int op, int depth);

AC_NOINLINE static int test_items(PyObject *const *a, PyObject *const *b, Py_ssize_t count, int longer, int op,
                                  int depth) {
    for (Py_ssize_t i = 0; i < count; i++) {
        if (a[i] == b[i]) continue;
        int same = test_scalars(a[i], b[i], Py_EQ);
        if (same == AC_UNSURE && depth < DEEPEST_COMPARED) same = test_plainly(a[i], b[i], Py_EQ, depth + 1);
        if (same == AC_UNSURE) return AC_UNSURE;
        if (!same) return op == Py_EQ || op == Py_NE ? op == Py_NE : test_plainly(a[i], b[i], op, depth + 1);
    }
    return holds(longer, op);
}

#define is_no_number(scalar) ((scalar) == Py_None || PyUnicode_CheckExact(scalar))
#define is_scalar(o) (is_no_number(o) || PyLong_CheckExact(o) || PyFloat_CheckExact(o))

static int test_plainly(PyObject *a, PyObject *b, int op, int depth) {
    int answer = PyTuple_Check(a) ? AC_UNSURE : test_scalars(a, b, op);
    if (ac_likely(answer != AC_UNSURE)) return answer;
    PyTypeObject *type = Py_TYPE(a), *other = Py_TYPE(b);
    int are_lists = type == other && PyList_CheckExact(a);
    if (are_lists && AC_SIZE(a) != AC_SIZE(b) && (op == Py_EQ || op == Py_NE)) return op == Py_NE;
    if (are_lists || (type == other && PyTuple_Check(a) && type->tp_richcompare == PyTuple_Type.tp_richcompare))
        return test_items(PySequence_Fast_ITEMS(a), PySequence_Fast_ITEMS(b), Py_MIN(AC_SIZE(a), AC_SIZE(b)),
                          (AC_SIZE(a) > AC_SIZE(b)) - (AC_SIZE(a) < AC_SIZE(b)), op, depth);
    int are_instances = type == other && type->tp_flags & Py_TPFLAGS_HEAPTYPE && AC_HOOK(equality_test);
    if (op != Py_EQ && op != Py_NE) return are_instances ? AC_HOOK(equality_order)(a, b, op) : AC_UNSURE;
    richcmpfunc by_identity = PyBaseObject_Type.tp_richcompare;
    if (type->tp_richcompare == by_identity && other->tp_richcompare == by_identity) return (a == b) == (op == Py_EQ);
    if (type != other && is_scalar(a) && is_scalar(b) && (is_no_number(a) || is_no_number(b))) return op == Py_NE;
    return are_instances && op == Py_EQ ? AC_HOOK(equality_test)(a, b) : AC_UNSURE;
}

int ac_compare_plainly(PyObject *a, PyObject *b, int op) { return test_plainly(a, b, op, 0); }

int ac_compare_fields(PyObject *const *a, PyObject *const *b, int count, int op) {
    return test_items(a, b, count, 0, op, DEEPEST_COMPARED);
}

/* An extension type with comparisons of its own, such as bytes or a set, for which there is no short cut. */
AC_INLINE int compares_itself(PyObject *o) {
    const unsigned long others = Py_TPFLAGS_TUPLE_SUBCLASS | Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_LONG_SUBCLASS |
                                 Py_TPFLAGS_UNICODE_SUBCLASS;
    return (Py_TYPE(o)->tp_flags & (Py_TPFLAGS_IMMUTABLETYPE | others)) == Py_TPFLAGS_IMMUTABLETYPE &&
           !PyFloat_CheckExact(o) && Py_TYPE(o)->tp_richcompare != PyBaseObject_Type.tp_richcompare;
}

PyObject *ac_compare_reflected(PyObject *left, PyObject *right, int op) {
    static const int swapped[] = {Py_GT, Py_GE, Py_EQ, Py_NE, Py_LT, Py_LE};
    static const char symbols[][3] = {"<", "<=", "==", "!=", ">", ">="};
    richcmpfunc compare = Py_TYPE(right)->tp_richcompare;
    PyObject *result = compare ? compare(right, left, swapped[op]) : Py_NewRef(Py_NotImplemented);
    if (result != Py_NotImplemented) return result;
    ac_drop(result);
    if (op == Py_EQ || op == Py_NE) return PyBool_FromLong((left == right) == (op == Py_EQ));
    return PyErr_Format(PyExc_TypeError, "'%s' not supported between instances of '%.100s' and '%.100s'", symbols[op],
                        Py_TYPE(left)->tp_name, Py_TYPE(right)->tp_name);
}

AC_NOINLINE static PyObject *compare_peers(PyObject *a, PyObject *b, int op) {
    return ac_compared(Py_TYPE(a)->tp_richcompare(a, b, op), a, b, op);
}

/* PyObject_RichCompare, for what compares itself. Any recursion passes through a function that watches its depth. */
AC_INLINE PyObject *compare_richly(PyObject *a, PyObject *b, int op) {
    return ac_likely(Py_TYPE(a) == Py_TYPE(b) && Py_TYPE(a)->tp_richcompare) ? compare_peers(a, b, op)
                                                                             : PyObject_RichCompare(a, b, op);
}

AC_NOINLINE static PyObject *compare_generally(PyObject *a, PyObject *b, int op) {
    int answer = test_plainly(a, b, op, 0);
    return answer == AC_UNSURE ? PyObject_RichCompare(a, b, op) : ac_box_bool(answer);
}

AC_NOINLINE static int test_texts(PyObject *a, PyObject *b, int op) { return texts_hold(a, b, op); }

AC_NOINLINE static int test_contents(PyObject *a, PyObject *b, int op) {
    return holds(a == b ? 0 : order_contents(a, AC_BYTES(a), b, AC_BYTES(b)), op);
}

AC_INLINE int test_bytes(PyObject *a, PyObject *b, int op) {
    size_t size = (size_t)AC_SIZE(a);
    if (op != Py_EQ && op != Py_NE) return test_contents(a, b, op);
    if (size != (size_t)AC_SIZE(b)) return op == Py_NE;
    return size > AC_SHORT ? test_contents(a, b, op) : ac_same_short(AC_BYTES(a), AC_BYTES(b), size) == (op == Py_EQ);
}

/* Like the other entry points, it calls only in its last step, and so saves no registers. */
PyObject *ac_compare_objects(PyObject *a, PyObject *b, int op) {
    double x, y;
    if (PyLong_CheckExact(a) && PyLong_CheckExact(b)) return ac_box_bool(ints_hold(a, b, op));
    if (ac_read_real(a, &x) && ac_read_real(b, &y)) return ac_box_bool(reals_hold(x, y, op));
    if (PyBytes_CheckExact(a) && PyBytes_CheckExact(b)) return ac_box_bool(test_bytes(a, b, op));
    if (compares_itself(a)) return compare_richly(a, b, op);
    return ac_is_text(a) && ac_is_text(b) ? ac_box_bool(test_texts(a, b, op)) : compare_generally(a, b, op);
}

AC_NOINLINE static int test_generally(PyObject *a, PyObject *b, int op) {
    int answer = compares_itself(a) ? AC_UNSURE : test_plainly(a, b, op, 0);
    if (ac_likely(answer != AC_UNSURE)) return answer;
    PyObject *result = compares_itself(a) ? compare_richly(a, b, op) : PyObject_RichCompare(a, b, op);
    if (!result) return -1;
    answer = ac_truth(result);
    ac_release(result);
    return answer;
}

/* Scanners compare one character at a time. */
int ac_compare_test(PyObject *a, PyObject *b, int op) {
    if (PyLong_CheckExact(a) && PyLong_CheckExact(b)) return test_ints(a, b, op);
    if (PyFloat_CheckExact(a) && PyFloat_CheckExact(b))
        return reals_hold(PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b), op);
    if (!PyUnicode_CheckExact(a) || !PyUnicode_CheckExact(b) || !ac_is_ascii(a) || !ac_is_ascii(b))
        return PyBytes_CheckExact(a) && PyBytes_CheckExact(b) ? test_bytes(a, b, op) : test_generally(a, b, op);
    int order = AC_ASCII(a)[0] - AC_ASCII(b)[0];
    return order || (AC_SIZE(a) == 1 && AC_SIZE(b) == 1) ? holds(order, op) : test_texts(a, b, op);
}

AC_INLINE int is_interned(PyObject *o) { return PyUnicode_CheckExact(o) && ((PyASCIIObject *)o)->state.interned; }

AC_NOINLINE static int text_contains(PyObject *text, PyObject *item) {
    if (!ac_is_ascii(text) || !PyUnicode_CheckExact(item) || !ac_is_ascii(item) || AC_SIZE(item) != 1)
        return PyUnicode_Contains(text, item);
    if (AC_SIZE(text) > (AC_FULL_EFFORT ? 16 : 4)) return memchr(AC_ASCII(text), AC_ASCII(item)[0], AC_SIZE(text)) != NULL;
    int found = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(text); i++) found |= AC_ASCII(text)[i] == AC_ASCII(item)[0];
    return found;
}

/* For a tuple or list whose items before `start` are known to differ from `item`. */
AC_NOINLINE static int array_contains(PyObject *array, PyObject *item, Py_ssize_t start) {
    PyObject **items = PySequence_Fast_ITEMS(array);
    for (Py_ssize_t i = start; i < AC_SIZE(array); i++) {
        if (items[i] == item) return 1;
        int are_texts = ac_is_text(item) && ac_is_text(items[i]);
        int same = are_texts ? ac_same_text(items[i], item) : test_plainly(items[i], item, Py_EQ, 0);
        if (same) return same == AC_UNSURE ? PySequence_Contains(array, item) : 1;
    }
    return 0;
}

AC_NOINLINE static int other_contains(PyObject *container, PyObject *item) {
    int found = PyDict_CheckExact(container)     ? (int)ac_lookup_dict(container, item).found
                : PyAnySet_CheckExact(container) ? ac_lookup_set(container, item)
                                                 : AC_UNSURE;
    return found == AC_UNSURE ? PySequence_Contains(container, item) : found;
}

int ac_compare_contains(PyObject *container, PyObject *item) {
    PySequenceMethods *own = Py_TYPE(container)->tp_as_sequence;
    if (Py_TYPE(container)->tp_flags & Py_TPFLAGS_HEAPTYPE && own && own->sq_contains)
        return own->sq_contains(container, item);
    if (!PyTuple_CheckExact(container) && !PyList_CheckExact(container))
        return PyUnicode_CheckExact(container) ? text_contains(container, item) : other_contains(container, item);
    if (!is_interned(item)) return array_contains(container, item, 0);
    PyObject **items = PySequence_Fast_ITEMS(container);
    for (Py_ssize_t i = 0; i < AC_SIZE(container); i++) {
        if (items[i] == item) return 1;
        if (!is_interned(items[i])) return array_contains(container, item, i);
    }
    return 0;
}
