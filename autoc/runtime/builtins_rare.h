/* Builtins that few modules call. Each of those compiles its own copy, and the others do not wait for one. */
#ifndef AC_BUILTINS_RARE_H
#define AC_BUILTINS_RARE_H

#include "known.h"

/* One division of two exact doubles rounds as reading the decimal would. */
static inline PyObject *ac_round_to(PyObject *o, PyObject *places) {
    int64_t count;
    AcDecimal decimal;
    if (PyFloat_CheckExact(o) && ac_is_int64(places, &count) &&
        ac_round_decimal(PyFloat_AS_DOUBLE(o), count, &decimal) && !(decimal.units >> 53))
        return ac_box_float(copysign((double)decimal.units / (double)decimal.scale, PyFloat_AS_DOUBLE(o)));
    static PyObject *original;
    if (!original) original = ac_known_original("round");
    PyObject *args[] = {o, places};
    return PyObject_Vectorcall(original, args, 2, NULL);
}

static inline PyObject *ac_divmod(PyObject *a, PyObject *b) {
    int64_t x, y, quotient;
    if (!ac_is_int64(a, &x) || !ac_is_int64(b, &y) || !ac_int_floordiv(x, y, &quotient)) return PyNumber_Divmod(a, b);
    PyObject *pair[] = {ac_box_int(quotient), ac_box_int(x - quotient * y)};
    if (pair[0] && pair[1]) return ac_tuple(2, pair);
    Py_XDECREF(pair[0]);
    Py_XDECREF(pair[1]);
    return NULL;
}

#endif
