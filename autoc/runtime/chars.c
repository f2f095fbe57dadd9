/* Each method does the case of one plain operand itself, and leaves any other to the real method. */
#include "autoc.h"

/* Of bytes or an ASCII str. */
AC_INLINE const unsigned char *data_of(PyObject *o) {
    return PyBytes_Check(o) ? (unsigned char *)PyBytes_AS_STRING(o) : AC_ASCII(o);
}

static int bytes_match(PyObject *self, PyObject *affix, Py_ssize_t start, Py_ssize_t stop, int direction) {
    Py_ssize_t size = AC_SIZE(affix);
    stop = ac_clip(stop, AC_SIZE(self));
    if (start < 0) start = ac_clip(start, AC_SIZE(self));
    if (stop - start < size) return 0;
    const unsigned char *found = data_of(self) + (direction < 0 ? start : stop - size), *wanted = data_of(affix);
    if (size > 8) return !memcmp(found, wanted, (size_t)size);
    return !((ac_word_before(found + size) ^ ac_word_before(wanted + size)) >> 1 >> (63 - 8 * Py_MIN(size, 7))) &&
           (size < 8 || *found == *wanted);
}

int ac_chars_has_affix(PyObject *self, PyObject *affix, Py_ssize_t start, Py_ssize_t stop, int direction) {
    if (Py_TYPE(affix) == Py_TYPE(self))
        return PyBytes_Check(self) || (ac_is_ascii(self) && ac_is_ascii(affix))
                   ? bytes_match(self, affix, start, stop, direction)
                   : (int)PyUnicode_Tailmatch(self, affix, start, stop, direction);
    if (PyTuple_CheckExact(affix)) {
        Py_ssize_t i = 0;
        for (; i < AC_SIZE(affix) && Py_TYPE(AC_TUPLE_ITEMS(affix)[i]) == Py_TYPE(self); i++) {
            int found = ac_chars_has_affix(self, AC_TUPLE_ITEMS(affix)[i], start, stop, direction);
            if (found) return found;
        }
        if (i == AC_SIZE(affix)) return 0;
    }
    PyObject *answer = PyObject_CallMethod(self, direction < 0 ? "startswith" : "endswith", "Onn", affix, start, stop);
    int found = answer == Py_True;
    return ac_status_of(answer) < 0 ? -1 : found;
}

Py_ssize_t ac_chars_search(PyObject *self, PyObject *part, Py_ssize_t start, Py_ssize_t stop, int direction) {
    if (direction > 0 && ac_is_ascii(self) && PyUnicode_CheckExact(part) && ac_is_ascii(part) && AC_SIZE(part) == 1) {
        start = ac_clip(start, AC_SIZE(self));
        Py_ssize_t size = Py_MAX(ac_clip(stop, AC_SIZE(self)) - start, 0);
        unsigned char *found = memchr(AC_ASCII(self) + start, AC_ASCII(part)[0], (size_t)size);
        return found ? found - AC_ASCII(self) : -1;
    }
    if (direction) return PyUnicode_Find(self, part, start, stop, direction);
    Py_ssize_t count = PyUnicode_Count(self, part, start, stop);
    return count < 0 ? -2 : count;
}

int ac_chars_extend(PyObject *bytearray, PyObject *iterable) {
    if (!PyBytes_CheckExact(iterable)) return ac_status_of(PyObject_CallMethod(bytearray, "extend", "(O)", iterable));
    Py_ssize_t size = AC_SIZE(bytearray), more = AC_SIZE(iterable);
    if (PyByteArray_Resize(bytearray, size + more) < 0) return -1;
    memcpy(PyByteArray_AS_STRING(bytearray) + size, PyBytes_AS_STRING(iterable), more);
    return 0;
}

PyObject *ac_chars_of_integer(int64_t value, char type, char padding, int width) {
    const char *alphabet = type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char buffer[24], *end = buffer + sizeof buffer, *start = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--start = alphabet[type == 'd' ? rest % 10 : type == 'o' ? rest & 7 : rest & 15];
        rest = type == 'd' ? rest / 10 : type == 'o' ? rest >> 3 : rest >> 4;
    } while (rest);
    Py_ssize_t digits = end - start, length = Py_MAX(digits + (value < 0), width);
    if (length == 1) return ac_convert_ascii(start, 1);
    PyObject *text = ac_convert_new_ascii(length);
    if (!text) return NULL;
    unsigned char *out = AC_ASCII(text);
    for (Py_ssize_t i = 0; i < length; i++) out[i] = i < length - digits ? padding : end[i - length];
    if (value < 0) out[padding == '0' ? 0 : length - digits - 1] = '-';
    return text;
}

PyObject *ac_chars_of_float(double value, char type, int precision) {
    char *digits = PyOS_double_to_string(value, type, precision, 0, NULL);
    PyObject *text = digits ? ac_convert_ascii(digits, (Py_ssize_t)strlen(digits)) : NULL;
    PyMem_Free(digits);
    return text;
}

PyObject *ac_chars_percent(PyObject *directive, PyObject *value) {
    int64_t number;
    if (AC_SIZE(directive) == 2 && AC_ASCII(directive)[1] == 'd' && ac_is_int64(value, &number))
        return ac_chars_of_integer(number, 'd', ' ', 0);
    PyObject *values = PyTuple_Pack(1, value), *text = values ? PyUnicode_Format(directive, values) : NULL;
    Py_XDECREF(values);
    return text;
}
