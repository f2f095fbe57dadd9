/* Builtin functions on the usual types. For the rest each calls the real builtin. */
#include "autoc.h"

/* ---- Numbers and characters ---- */

PyObject *ac_builtins_abs(PyObject *o) {
    if (PyFloat_CheckExact(o)) return ac_box_float(fabs(PyFloat_AS_DOUBLE(o)));
    if (!PyLong_CheckExact(o) || !ac_is_compact(o)) return PyNumber_Absolute(o);
    return ac_compact_value(o) < 0 ? ac_box_int(-ac_compact_value(o)) : Py_NewRef(o);
}

/* Only up to 18 ASCII digits, which always fit, after an optional minus. */
static int parse_decimal(PyObject *text, int64_t *value) {
    if (!ac_is_ascii(text)) return 0;
    int negative = AC_ASCII(text)[0] == '-';
    if (AC_SIZE(text) == negative || AC_SIZE(text) > 18) return 0;
    int64_t total = 0;
    for (Py_ssize_t i = negative; i < AC_SIZE(text); i++) {
        unsigned figure = AC_ASCII(text)[i] - '0';
        if (figure > 9) return 0;
        total = total * 10 + figure;
    }
    *value = negative ? -total : total;
    return 1;
}

/* Short text that starts with a letter, and whose repr only adds quotes. */
static int is_plainly_no_number(PyObject *text) {
    if (!ac_is_ascii(text) || AC_SIZE(text) > 64 || (AC_SIZE(text) && !ac_is_in_class(AC_ASCII(text)[0], AC_LETTERS)))
        return 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(text); i++) {
        unsigned character = AC_ASCII(text)[i];
        if (character < ' ' || character > '~' || character == '\'' || character == '\\') return 0;
    }
    return 1;
}

static PyObject *raise_no_number(PyObject *text) {
    static const unsigned char start[] = "invalid literal for int() with base 10: '";
    PyObject *message = ac_convert_new_ascii(sizeof start + AC_SIZE(text));
    if (!message) return NULL;
    *ac_copy(ac_copy(AC_ASCII(message), start, sizeof start - 1), AC_ASCII(text), AC_SIZE(text)) = '\'';
    PyErr_SetObject(PyExc_ValueError, message);
    Py_DECREF(message);
    return NULL;
}

PyObject *ac_builtins_int(PyObject *o) {
    int64_t value;
    if (PyFloat_CheckExact(o) && ac_float_as_int(PyFloat_AS_DOUBLE(o), &value)) return ac_box_int(value);
    if (PyUnicode_CheckExact(o) && parse_decimal(o, &value)) return ac_box_int(value);
    if (PyUnicode_CheckExact(o) && is_plainly_no_number(o)) return raise_no_number(o);
    return PyLong_CheckExact(o) ? Py_NewRef(o) : PyNumber_Long(o);
}

/* Only infinity, or up to 15 digits with one point among them, so that one division rounds correctly. */
static int parse_fraction(PyObject *text, double *value) {
    if (!ac_is_ascii(text) || AC_SIZE(text) > 15) return 0;
    int negative = AC_ASCII(text)[0] == '-', figures = 0;
    int64_t units = 0, scale = 0;
    if (AC_SIZE(text) == negative + 3 && !memcmp(AC_ASCII(text) + negative, "inf", 3))
        return *value = negative ? -INFINITY : INFINITY, 1;
    for (Py_ssize_t i = negative; i < AC_SIZE(text); i++) {
        unsigned figure = AC_ASCII(text)[i] - '0';
        if (figure <= 9) units = units * 10 + figure, scale *= 10, figures++;
        else if (AC_ASCII(text)[i] == '.' && !scale) scale = 1;
        else return 0;
    }
    *value = (negative ? -(double)units : (double)units) / (double)(scale ? scale : 1);
    return figures;
}

PyObject *ac_builtins_float(PyObject *o) {
    double value;
    if (PyUnicode_CheckExact(o) && parse_fraction(o, &value)) return ac_box_float(value);
    if (PyLong_CheckExact(o) && ac_is_compact(o)) return ac_box_float((double)ac_compact_value(o));
    return PyUnicode_CheckExact(o) ? PyFloat_FromString(o) : PyNumber_Float(o);
}

PyObject *ac_builtins_str(PyObject *o) {
    return PyLong_CheckExact(o) || PyFloat_CheckExact(o) ? ac_text_format(o, 's', NULL) : PyObject_Str(o);
}

PyObject *ac_builtins_repr(PyObject *o) {
    return PyLong_CheckExact(o) || PyFloat_CheckExact(o) ? ac_text_format(o, 'r', NULL) : PyObject_Repr(o);
}

PyObject *ac_builtins_round(PyObject *o) {
    int64_t value;
    if (PyFloat_CheckExact(o) && ac_float_as_int(__builtin_rint(PyFloat_AS_DOUBLE(o)), &value))
        return ac_box_int(value);
    return AC_CALL_ORIGINAL("round", 1, o);
}

Py_ssize_t ac_builtins_ord(PyObject *o) {
    if (ac_is_text(o) && AC_SIZE(o) == 1) return PyUnicode_READ_CHAR(o, 0);
    PyObject *code = AC_CALL_ORIGINAL("ord", 1, o);
    if (!code) return -1;
    Py_ssize_t value = ac_compact_value(code);
    ac_release(code);
    return value;
}

PyObject *ac_builtins_chr(PyObject *o) {
    int64_t code;
    if (ac_is_int64(o, &code) && (uint64_t)code <= 0x10FFFF) return ac_convert_character((Py_UCS4)code);
    return AC_CALL_ORIGINAL("chr", 1, o);
}

PyObject *ac_builtins_hash(PyObject *o) {
    Py_hash_t hash = PyObject_Hash(o);
    return hash == -1 ? NULL : ac_box_int(hash);
}

/* ---- Iterables ---- */

AC_INLINE int is_array(PyObject *o) { return PyList_CheckExact(o) || PyTuple_CheckExact(o); }

PyObject *ac_builtins_next(PyObject *iterator, PyObject *fallback) {
    if (!PyIter_Check(iterator)) return AC_CALL_ORIGINAL("next", 1, iterator);
    PyObject *item = Py_TYPE(iterator)->tp_iternext(iterator);
    if (item) return item;
    if (ac_error_is_pending() && (!fallback || !ac_swallow(PyExc_StopIteration))) return NULL;
    return fallback ? Py_NewRef(fallback) : (PyErr_SetNone(PyExc_StopIteration), NULL);
}

PyObject *ac_builtins_sum(PyObject *iterable, PyObject *first) {
    Py_ssize_t position;
    PyObject *source = ac_iterate(iterable, &position), *item;
    if (!source) return NULL;
    AcSum sum = first ? ac_sums_start(first) : ac_sum_zero();
    PyObject *total = sum.phase == AC_SUM_REFUSED ? NULL : Py_NewRef(first ? first : Py_None);
    if (is_array(source))
        for (PyObject **items = PySequence_Fast_ITEMS(source); position < AC_SIZE(source); position++)
            if (!ac_sum_number(&sum, items[position])) break;
    while (total && (item = ac_next(source, &position))) {
        if (!ac_sum_number(&sum, item)) Py_SETREF(total, ac_sum_object(&sum, total, item));
        ac_release(item);
    }
    PyObject *result = total && (is_array(source) || !PyErr_Occurred()) ? ac_sums_result(sum, total) : NULL;
    ac_release_optional(total);
    ac_release(source);
    return result;
}

/* Whether `candidate` displaces `best`. */
AC_INLINE int beats(PyObject *candidate, PyObject *best, int op) {
    if (PyFloat_CheckExact(candidate) && PyFloat_CheckExact(best)) {
        double a = PyFloat_AS_DOUBLE(candidate), b = PyFloat_AS_DOUBLE(best);
        return op == Py_LT ? a < b : a > b;
    }
    return op == Py_LT ? ac_test(candidate, best, Py_LT) : ac_test(candidate, best, Py_GT);
}

PyObject *ac_builtins_pick(PyObject *a, PyObject *b, PyObject *c, int op) {
    PyObject *best = a;
    for (PyObject *candidate = b; candidate; candidate = c, c = NULL) {
        int better = beats(candidate, best, op);
        if (better < 0) return NULL;
        if (better) best = candidate;
    }
    return Py_NewRef(best);
}

/* Borrowed: the extreme of items that are all floats, or all small ints; else NULL. Compiles to no branch on values. */
AC_INLINE PyObject *extreme_number(PyObject **items, Py_ssize_t count, int op) {
    PyTypeObject *type = Py_TYPE(items[0]);
    Py_ssize_t best = 0;
    double record = 0;
    if (type != &PyFloat_Type && type != &PyLong_Type) return NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!Py_IS_TYPE(items[i], type) || (type == &PyLong_Type && !ac_is_compact(items[i]))) return NULL;
        double value = type == &PyFloat_Type ? PyFloat_AS_DOUBLE(items[i]) : (double)ac_compact_value(items[i]);
        if (op == Py_LT) value = -value;
        if (!i) record = value;
        best += (i - best) & -(Py_ssize_t)(value > record);
        record = value > record ? value : record;
    }
    return items[best];
}

PyObject *ac_builtins_extreme(PyObject *iterable, int op) {
    if (is_array(iterable) && AC_SIZE(iterable)) {
        PyObject **items = PySequence_Fast_ITEMS(iterable);
        PyObject *number = op == Py_LT ? extreme_number(items, AC_SIZE(iterable), Py_LT)
                                       : extreme_number(items, AC_SIZE(iterable), Py_GT);
        if (number) return Py_NewRef(number);
    }
    Py_ssize_t position;
    PyObject *source = ac_item_iterate(iterable, &position), *best = NULL, *item;
    int better = 0;
    while (source && better >= 0 && (item = ac_next(source, &position))) {
        better = best ? beats(item, best, op) : 1;
        ac_release_optional(better > 0 ? best : item);
        if (better > 0) best = item;
    }
    if (PyErr_Occurred()) Py_CLEAR(best);
    else if (!best) PyErr_Format(PyExc_ValueError, AC_EMPTY_EXTREME, op == Py_LT ? "min" : "max");
    ac_release_optional(source);
    return best;
}

int ac_builtins_quantify(PyObject *iterable, int wanted) {
    Py_ssize_t position;
    PyObject *source = ac_item_iterate(iterable, &position), *item;
    int truth = !wanted;
    while (source && truth == !wanted && (item = ac_next(source, &position))) {
        truth = ac_truth(item);
        ac_release(item);
    }
    ac_release_optional(source);
    return truth == !wanted && PyErr_Occurred() ? -1 : truth;
}
