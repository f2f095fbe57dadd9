/* Objects to C integers of 128 bits, which few modules have. */
#include "autoc.h"

#include "convert_integers.h"

__int128 ac_widest_integer(PyObject *o, int is_signed, const char *type_name) {
    PyObject *number = as_int(o);
    if (!number) return -1;
    unsigned __int128 magnitude = 0, limit = ~magnitude >> is_signed;
    int negative = ac_sign(number) < 0, fits = 1;
    for (size_t i = ac_digit_count(number); fits && i--;) {
        fits = !(magnitude >> (128 - PyLong_SHIFT));
        magnitude = magnitude << PyLong_SHIFT | ac_digits(number)[i];
    }
    Py_DECREF(number);
    if (negative && !is_signed) return not_unsigned(type_name);
    if (!fits || magnitude - negative > limit) return too_large(type_name);
    return (__int128)(negative ? -magnitude : magnitude);
}
