/* f-strings: ints and ASCII pieces are written straight into the result. */
#include "autoc.h"

PyObject *ac_text_format_int(int64_t value) {
    char buffer[20], *end = buffer + sizeof buffer, *start = end;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do *--start = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0) *--start = '-';
    return ac_convert_ascii(start, end - start);
}

/* No two decimals of 15 digits read as the same double. So if one reads as this, it is the shortest but for zeros. */
static PyObject *format_float(PyObject *box) {
    double value = fabs(PyFloat_AS_DOUBLE(box)), scale = 1e14;
    int decimals = 14;
    if (!(value >= 1e-3 && value < 1e14)) return PyFloat_Type.tp_repr(box);
    for (double bound = 10; value >= bound; bound *= 10) scale /= 10, decimals--;
    uint64_t units = (uint64_t)(value * scale + 0.5);
    if ((double)units / scale != value) return PyFloat_Type.tp_repr(box);
    while (decimals > 4 && units % 10000 == 0) units /= 10000, decimals -= 4;
    while (decimals > 1 && units % 10 == 0) units /= 10, decimals--;
    char buffer[20], *end = buffer + sizeof buffer, *start = end;
    for (int count = 0; units || count <= decimals; units /= 10) {
        *--start = (char)('0' + units % 10);
        if (++count == decimals) *--start = '.';
    }
    if (PyFloat_AS_DOUBLE(box) < 0) *--start = '-';
    return ac_convert_ascii(start, end - start);
}

/* Whether it inherits object.__format__, which with no specification is str(). */
AC_INLINE int formats_as_str(PyTypeObject *type) {
    static PyObject *name, *inherited;
    if (!ac_interned(&name, "__format__")) return PyErr_Clear(), 0;
    if (!inherited) inherited = _PyType_Lookup(&PyBaseObject_Type, name);
    return _PyType_Lookup(type, name) == inherited;
}

PyObject *ac_text_format(PyObject *value, int conversion, PyObject *spec) {
    if (!spec) {
        int64_t number;
        if (PyUnicode_CheckExact(value) && (!conversion || conversion == 's')) return Py_NewRef(value);
        if (ac_is_int64(value, &number)) return ac_text_format_int(number);
        if (PyFloat_CheckExact(value)) return format_float(value);
    }
    if (!conversion && !spec && formats_as_str(Py_TYPE(value))) return PyObject_Str(value);
    if (!conversion)
        return (spec && PyUnicode_CheckExact(spec) && AC_HOOK(format_value) ? AC_HOOK(format_value)
                                                                            : PyObject_Format)(value, spec);
    PyObject *text = (conversion == 's' ? PyObject_Str : conversion == 'r' ? PyObject_Repr : PyObject_ASCII)(value);
    if (text && (spec || !PyUnicode_CheckExact(text))) Py_SETREF(text, PyObject_Format(text, spec));
    return text;
}

AC_INLINE unsigned char *write_piece(unsigned char *out, PyObject *piece) {
    return ac_copy(out, AC_ASCII(piece), (size_t)AC_SIZE(piece));
}

static PyObject *join_generally(PyObject *separator, Py_ssize_t count, PyObject *const *items) {
    PyObject *empty = PyUnicode_New(0, 0);
    PyObject *joined = _PyUnicode_JoinArray(separator ? separator : empty, items, count);
    Py_DECREF(empty);
    return joined;
}

PyObject *ac_text_join_with(PyObject *separator, Py_ssize_t count, PyObject *const *items) {
    if (count < 2 || (separator && !ac_is_ascii(separator))) return join_generally(separator, count, items);
    Py_ssize_t gap = separator ? AC_SIZE(separator) : 0, length = -gap;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyUnicode_CheckExact(items[i]) || !ac_is_ascii(items[i]) ||
            __builtin_add_overflow(length, gap + AC_SIZE(items[i]), &length))
            return join_generally(separator, count, items);
    PyObject *joined = ac_convert_new_ascii(length);
    if (!joined) return NULL;
    unsigned char *out = AC_ASCII(joined);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (i && gap) out = write_piece(out, separator);
        out = write_piece(out, items[i]);
    }
    return joined;
}

PyObject *ac_text_join(Py_ssize_t count, PyObject *const *items) { return ac_text_join_with(NULL, count, items); }
