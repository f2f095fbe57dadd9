/* Short ASCII text and ints of 64 bits. Anything else goes to the real function. */
#include "autoc.h"

enum { LONGEST = 256 }; /* beyond it, CPython's searches are as quick */

AC_INLINE int is_short_ascii(PyObject *o) { return PyUnicode_CheckExact(o) && ac_is_ascii(o) && AC_SIZE(o) <= LONGEST; }
AC_INLINE int is_character(PyObject *o) { return is_short_ascii(o) && AC_SIZE(o) == 1; }

/* ---- str ---- */

PyObject *ac_texts_count(PyObject *self, PyObject *part) {
    if (!is_short_ascii(self) || !is_character(part)) return AC_CALL_METHOD("count", self, part, NULL);
    int64_t count = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(self); i++) count += AC_ASCII(self)[i] == AC_ASCII(part)[0];
    return ac_box_int(count);
}

PyObject *ac_texts_index(PyObject *self, PyObject *part) {
    int is_plain = ac_is_ascii(self) && is_character(part);
    unsigned char *found = is_plain ? memchr(AC_ASCII(self), *AC_ASCII(part), AC_SIZE(self)) : NULL;
    return found ? ac_box_int(found - AC_ASCII(self)) : AC_CALL_METHOD("index", self, part, NULL);
}

PyObject *ac_texts_pad(PyObject *self, PyObject *width, PyObject *fill, AcPadding how) {
    static const char *const names[] = {"ljust", "rjust", "zfill"};
    static PyObject *methods[3];
    int64_t size;
    if (!ac_is_ascii(self) || !ac_is_int64(width, &size) || size > LONGEST || size < 2 ||
        (fill && !is_character(fill)) || (how == AC_ZFILL && (*AC_ASCII(self) == '-' || *AC_ASCII(self) == '+')))
        return ac_call_method(&methods[how], names[how], self, width, fill);
    if (size <= AC_SIZE(self)) return Py_NewRef(self);
    PyObject *padded = ac_convert_new_ascii(size);
    if (!padded) return NULL;
    memset(AC_ASCII(padded), fill ? *AC_ASCII(fill) : how == AC_ZFILL ? '0' : ' ', (size_t)size);
    ac_copy(AC_ASCII(padded) + (how == AC_LJUST ? 0 : size - AC_SIZE(self)), AC_ASCII(self), (size_t)AC_SIZE(self));
    return padded;
}

PyObject *ac_texts_capitalize(PyObject *self, int each_word) {
    if (!ac_is_ascii(self))
        return each_word ? AC_CALL_METHOD("title", self, NULL, NULL) : AC_CALL_METHOD("capitalize", self, NULL, NULL);
    PyObject *result = ac_convert_new_ascii(AC_SIZE(self));
    int starts = 1;
    for (Py_ssize_t i = 0; result && i < AC_SIZE(self); i++) {
        unsigned character = AC_ASCII(self)[i];
        int is_letter = ac_is_in_class(character, AC_LETTERS);
        AC_ASCII(result)[i] = (unsigned char)(!is_letter ? character : starts ? character & ~32 : character | 32);
        starts = each_word && !is_letter;
    }
    return result;
}

/* ---- Conversions ---- */

PyObject *ac_texts_format(PyObject *value, PyObject *spec) {
    if (PyUnicode_CheckExact(spec)) return ac_format_value(value, spec);
    return PyObject_CallFunctionObjArgs(ac_known_original("format"), value, spec, NULL);
}

PyObject *ac_texts_in_base(PyObject *value, int base) {
    int64_t number;
    if (!ac_is_int64(value, &number) || number < 0) return PyNumber_ToBase(value, base);
    char buffer[66], *end = buffer + sizeof buffer, *start = end;
    do *--start = "0123456789abcdef"[number & (base - 1)];
    while (number >>= base == 2 ? 1 : 4);
    *--start = base == 2 ? 'b' : 'x';
    *--start = '0';
    return ac_convert_ascii(start, end - start);
}

PyObject *ac_texts_bytes(PyObject *source) {
    if (PyByteArray_CheckExact(source))
        return PyBytes_FromStringAndSize(PyByteArray_AS_STRING(source), AC_SIZE(source));
    if ((PyList_CheckExact(source) || PyTuple_CheckExact(source)) && AC_SIZE(source) <= LONGEST) {
        char buffer[LONGEST];
        Py_ssize_t size = 0;
        int64_t byte;
        PyObject **items = PySequence_Fast_ITEMS(source);
        while (size < AC_SIZE(source) && ac_is_int64(items[size], &byte) && (uint64_t)byte < 256)
            buffer[size++] = (char)byte;
        if (size == AC_SIZE(source)) return PyBytes_FromStringAndSize(buffer, size);
    }
    return PyObject_CallOneArg((PyObject *)&PyBytes_Type, source);
}

/* Only figures, and few enough to fit. A prefix such as 0x has a letter that is no figure in its base. */
static int parse_in_base(PyObject *text, int64_t base, int64_t *value) {
    if (!is_short_ascii(text) || !AC_SIZE(text) || base < 2 || base > 16) return 0;
    *value = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(text); i++) {
        unsigned character = AC_ASCII(text)[i];
        unsigned figure = character - '0' < 10 ? character - '0' : character >= 'A' ? (character | 32) - 'a' + 10 : 99;
        if (figure >= base || (figure < 10 && character > '9') || *value >> 58) return 0;
        *value = *value * base + figure;
    }
    return 1;
}

PyObject *ac_texts_int(PyObject *text, PyObject *base) {
    int64_t radix, value;
    if (ac_is_int64(base, &radix) && parse_in_base(text, radix, &value)) return ac_box_int(value);
    return PyObject_Vectorcall((PyObject *)&PyLong_Type, (PyObject *[]){text, base}, 2, NULL);
}

/* CPython does not look these up among the codecs either. */
static int is_utf_8(PyObject *name) {
    return PyUnicode_CheckExact(name) && (AC_IS_NAMED(name, "utf-8") || AC_IS_NAMED(name, "utf8"));
}

PyObject *ac_texts_encode(PyObject *self, PyObject *encoding) {
    return is_utf_8(encoding) ? PyUnicode_AsUTF8String(self) : AC_CALL_METHOD("encode", self, encoding, NULL);
}

PyObject *ac_texts_decode(PyObject *self, PyObject *encoding) {
    if (!is_utf_8(encoding)) return AC_CALL_METHOD("decode", self, encoding, NULL);
    return PyUnicode_DecodeUTF8(PyBytes_AS_STRING(self), AC_SIZE(self), NULL);
}

int ac_texts_extend(PyObject *self, PyObject *iterable) {
    if (!PyBytes_CheckExact(iterable) || !AC_SIZE(iterable))
        return ac_status_of(AC_CALL_METHOD("extend", self, iterable, NULL));
    Py_ssize_t size = AC_SIZE(self);
    if (PyByteArray_Resize(self, size + AC_SIZE(iterable)) < 0) return -1;
    memcpy(PyByteArray_AS_STRING(self) + size, PyBytes_AS_STRING(iterable), (size_t)AC_SIZE(iterable));
    return 0;
}

/* ---- int ---- */

PyObject *ac_texts_bit_length(PyObject *self) {
    int64_t value;
    if (!ac_is_int64(self, &value) || value < 0) return AC_CALL_METHOD("bit_length", self, NULL, NULL);
    return ac_box_int(value ? 64 - __builtin_clzll((uint64_t)value) : 0);
}

PyObject *ac_texts_bit_count(PyObject *self) {
    int64_t value;
    if (!ac_is_int64(self, &value) || value < 0) return AC_CALL_METHOD("bit_count", self, NULL, NULL);
    return ac_box_int(__builtin_popcountll((uint64_t)value));
}

PyObject *ac_texts_to_bytes(PyObject *self, PyObject *length, PyObject *order) {
    int64_t value, size;
    int is_text = is_short_ascii(order), is_big = is_text && AC_SIZE(order) == 3 && !memcmp(AC_ASCII(order), "big", 3);
    if (!ac_is_int64(self, &value) || value < 0 || !ac_is_int64(length, &size) || (uint64_t)size > 8 ||
        (size < 8 && value >> 8 * size) ||
        !(is_big || (is_text && AC_SIZE(order) == 6 && !memcmp(AC_ASCII(order), "little", 6))))
        return AC_CALL_METHOD("to_bytes", self, length, order);
    char buffer[8];
    for (int i = 0; i < size; i++, value >>= 8) buffer[is_big ? size - 1 - i : i] = (char)value;
    return PyBytes_FromStringAndSize(buffer, size);
}
