/* The three ways to format share one description of a field and one writer. A false result means "ask CPython". */
#include "autoc.h"

enum { ROOM = 512, WIDEST = 200, NO_PRECISION = -1 };

typedef const unsigned char *Cursor; /* into an ASCII str, which ends with a zero */
typedef struct { size_t size; unsigned char text[ROOM]; } Output;
typedef struct {
    unsigned char fill, align, sign, commas, type; /* 0 if not given */
    int width, precision;
} Field;

/* ---- Writing ---- */

AC_INLINE int write_text(Output *out, Cursor text, size_t size) {
    if (size > ROOM - out->size) return 0;
    ac_copy(out->text + out->size, text, size);
    out->size += size;
    return 1;
}

static int write_padded(Output *out, Field field, unsigned char sign, Cursor text, size_t size) {
    size_t used = size + (sign != 0), gap = (size_t)field.width > used ? (size_t)field.width - used : 0;
    if (used + gap > ROOM - out->size) return 0;
    size_t before = field.align == '<' ? 0 : field.align == '^' ? gap / 2 : gap;
    unsigned char *start = out->text + out->size;
    if (gap) memset(start, field.fill ? field.fill : ' ', used + gap);
    if (sign) start[field.align == '=' ? 0 : before] = sign;
    ac_copy(start + before + (sign != 0), text, size);
    out->size += used + gap;
    return 1;
}

/* The last `decimals` digits of `magnitude` go after a point. */
static int write_number(Output *out, Field field, int negative, uint64_t magnitude, int decimals) {
    unsigned char digits[66], *end = digits + sizeof digits, *start = end;
    if (field.type == 'd' || field.type == 'f') {
        for (int count = 0; magnitude || count <= decimals; magnitude /= 10) {
            if (field.commas && count > decimals && (count - decimals) % 3 == 0) *--start = ',';
            *--start = (unsigned char)('0' + magnitude % 10);
            if (++count == decimals) *--start = '.';
        }
    } else {
        int bits = field.type == 'b' ? 1 : 4;
        const char *figures = field.type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        do *--start = (unsigned char)figures[magnitude & ((1 << bits) - 1)];
        while (magnitude >>= bits);
    }
    return write_padded(out, field, negative ? '-' : field.sign, start, (size_t)(end - start));
}

static int write_fixed(Output *out, Field field, double value) {
    int decimals = field.precision == NO_PRECISION ? 6 : field.precision;
    AcDecimal decimal;
    return ac_round_decimal(value, decimals, &decimal) &&
           write_number(out, field, signbit(value) != 0, decimal.units, decimals);
}

static int write_field(Output *out, Field field, PyObject *value) {
    int64_t whole;
    if (field.commas && (field.fill == '0' || PyUnicode_Check(value) || (field.type && !strchr("df", field.type))))
        return 0;
    if (PyFloat_CheckExact(value)) return field.type == 'f' && write_fixed(out, field, PyFloat_AS_DOUBLE(value));
    if (ac_is_int64(value, &whole)) {
        if (field.type == 'f') return write_fixed(out, field, (double)whole);
        if (!field.type) field.type = 'd';
        return field.type != 's' && field.precision == NO_PRECISION &&
               write_number(out, field, whole < 0, whole < 0 ? -(uint64_t)whole : (uint64_t)whole, 0);
    }
    if (!PyUnicode_CheckExact(value) || !ac_is_ascii(value) || (field.type && field.type != 's') || field.sign ||
        field.align == '=' || field.precision != NO_PRECISION)
        return 0;
    if (!field.align) field.align = '<';
    return write_padded(out, field, 0, AC_ASCII(value), (size_t)AC_SIZE(value));
}

/* ---- Reading ---- */

AC_INLINE int is_digit(unsigned character) { return character - '0' < 10; }
AC_INLINE int is_alignment(unsigned character) { return character - '<' < 3 || character == '^'; }

/* Stops in the middle of a long number, whose next digit then fits no rule. */
AC_INLINE int read_count(Cursor *at) {
    int count = 0;
    while (is_digit(**at) && count < WIDEST) count = count * 10 + *(*at)++ - '0';
    return count;
}

/* width [,] [. precision] [type] */
static Cursor read_sizes(Cursor at, Field *field) {
    field->width = read_count(&at);
    if (*at == ',') field->commas = *at++;
    field->precision = *at == '.' && is_digit(at[1]) ? (at++, read_count(&at)) : NO_PRECISION;
    if (*at == 'd' || *at == 'f' || *at == 's' || *at == 'x' || *at == 'X' || *at == 'b') field->type = *at++;
    return at;
}

/* [[fill] align] [sign] [0] sizes. Returns where it stopped. */
static Cursor read_spec(Cursor at, Field *field) {
    if (*at && *at != '{' && *at != '}' && is_alignment(at[1])) field->fill = *at++;
    if (is_alignment(*at)) field->align = *at++;
    if (*at == '+' || *at == ' ') field->sign = *at++;
    if (*at == '0' && !field->fill) {
        field->fill = *at++;
        if (!field->align) field->align = '=';
    }
    return read_sizes(at, field);
}

/* Copies up to the next `first` or `second`, or to a zero; NULL if there is no room. */
AC_INLINE Cursor copy_literal(Output *out, Cursor at, unsigned char first, unsigned char second) {
    Cursor start = at;
    while (*at && *at != first && *at != second) at++;
    return write_text(out, start, (size_t)(at - start)) ? at : NULL;
}

AC_INLINE int is_at_end(Cursor at, PyObject *text) { return at == AC_ASCII(text) + AC_SIZE(text); }

static int write_percent(Output *out, PyObject *text, PyObject *const *values, Py_ssize_t count) {
    Cursor at = AC_ASCII(text);
    while ((at = copy_literal(out, at, '%', '%')) && *at) {
        if (*++at == '%') {
            if (!write_text(out, at++, 1)) return 0;
            continue;
        }
        Field field = {.align = '>'};
        if (*at == '-') at++, field.align = '<';
        else if (*at == '0') at++, field.fill = '0', field.align = '=';
        if (*at == '0') return 0;
        at = read_sizes(at, &field);
        if (!field.type || field.type == 'b' || field.commas || !count--) return 0;
        if (field.type == 's' && !field.fill) field.type = 0; /* which also suits an int */
        if (!write_field(out, field, *values++)) return 0;
    }
    return is_at_end(at, text) && !count;
}

static int write_braces(Output *out, PyObject *text, PyObject *const *values, Py_ssize_t count) {
    Cursor at = AC_ASCII(text);
    int automatic = 0, manual = 0;
    while ((at = copy_literal(out, at, '{', '}')) && *at) {
        if (at[0] == at[1]) {
            if (!write_text(out, at, 1)) return 0;
            at += 2;
            continue;
        }
        if (*at++ != '{') return 0;
        int index = is_digit(*at) ? (manual = 1, read_count(&at)) : automatic++;
        Field field = {.precision = NO_PRECISION};
        if (*at == ':') at = read_spec(at + 1, &field);
        if (*at++ != '}' || (manual && automatic) || index >= count || !write_field(out, field, values[index]))
            return 0;
    }
    return is_at_end(at, text);
}

/* ---- Entry points ---- */

PyObject *ac_format_value(PyObject *value, PyObject *spec) {
    Output out;
    Field field = {0};
    out.size = 0;
    if (ac_is_ascii(spec) && is_at_end(read_spec(AC_ASCII(spec), &field), spec) && write_field(&out, field, value))
        return ac_convert_ascii(out.text, (Py_ssize_t)out.size);
    return PyObject_Format(value, spec);
}

PyObject *ac_format_percent(PyObject *text, PyObject *values) {
    Output out;
    out.size = 0;
    int is_tuple = PyTuple_CheckExact(values);
    if (ac_is_ascii(text) &&
        write_percent(&out, text, is_tuple ? AC_TUPLE_ITEMS(values) : &values, is_tuple ? AC_SIZE(values) : 1))
        return ac_convert_ascii(out.text, (Py_ssize_t)out.size);
    return PyNumber_Remainder(text, values);
}

PyObject *ac_format_braces(PyObject *text, Py_ssize_t count, PyObject *first, PyObject *second, PyObject *third,
                           PyObject *fourth) {
    static PyObject *name;
    PyObject *args[] = {text, first, second, third, fourth};
    Output out;
    out.size = 0;
    if (ac_is_ascii(text) && write_braces(&out, text, args + 1, count))
        return ac_convert_ascii(out.text, (Py_ssize_t)out.size);
    return ac_interned(&name, "format") ? PyObject_VectorcallMethod(name, args, (size_t)count + 1, NULL) : NULL;
}

__attribute__((constructor)) static void install(void) {
    AC_INSTALL(format_value);
    AC_INSTALL(format_percent);
}
