/* Formatting of exact ints, floats and ASCII strs into a short ASCII result. Nothing here runs other code, so at any
 * point the whole job can still be given to CPython. */
#ifndef AC_FORMAT_H
#define AC_FORMAT_H

/* format(value, spec), template % values and template.format(*args). The spec and the templates are exact strs. */
AC_API PyObject *ac_format_value(PyObject *value, PyObject *spec);
AC_API PyObject *ac_format_percent(PyObject *text, PyObject *values);
AC_API PyObject *ac_format_braces(PyObject *text, Py_ssize_t count, PyObject *first, PyObject *second, PyObject *third,
                                  PyObject *fourth);

/* The magnitude `units / scale`, where `scale` is a power of ten. */
typedef struct { uint64_t units, scale; } AcDecimal;

/* A double is a whole number over a power of two, so 128 bits round it exactly, half to even. False if too large. */
AC_INLINE int ac_round_decimal(double value, int64_t decimals, AcDecimal *result) {
    uint64_t bits, scale = 1;
    memcpy(&bits, &value, sizeof bits);
    int shift = 1075 - (int)(bits >> 52 & 0x7FF);
    if ((uint64_t)decimals > 18 || shift <= 0) return 0;
    while (decimals--) scale *= 10;
    unsigned __int128 units = 0;
    if (shift < 120) {
        units = (unsigned __int128)((bits & ((1ULL << 52) - 1)) | 1ULL << 52) * scale;
        units = (units + ((unsigned __int128)1 << (shift - 1)) - 1 + (units >> shift & 1)) >> shift;
    }
    result->units = (uint64_t)units;
    result->scale = scale;
    return !(units >> 64);
}

#endif
