/* Unboxed numbers that remember their class: a float that may still be an int, or any of NumPy's usual scalars.
 *
 * Flavour 0 is Python's own class. Flavours are coded so that OR gives the class of a result, as NumPy 2 promotes;
 * the C compiler then folds most of them away. Like those of arithmetic.h, the operations give 0 when only generic
 * code can go on, which includes all that NumPy would warn of. Only the units that need this header include it. */
#ifndef AC_FLAVOUR_H
#define AC_FLAVOUR_H

typedef struct { double value; int flavour; } AcReal;
typedef struct { int64_t value; int flavour; } AcWhole;
typedef struct { int64_t value; int flavour; } AcTruth;

enum { AC_FLOAT32 = 1, AC_FLOAT64 = 3, AC_STILL_INT = 4 };
/* The top bit is the sign; the others say that it holds 7, 8, 15, 16, 31, 32 and 63 bits. */
enum { AC_INT8 = 0x81, AC_INT16 = 0x87, AC_INT32 = 0x9f, AC_INT64 = 0xff, AC_UINT8 = 3, AC_UINT16 = 15, AC_UINT32 = 63 };
enum { AC_NUMPY_BOOL = 1, AC_MISSED_FLAVOUR = -1 };

/* `kind` is 'm' (a Python int or float), 'x' (those or a NumPy float), 'k' (an int) or 't' (a bool). */
AC_API PyObject *ac_flavour_box(char kind, const AcNumber *number);
AC_API int ac_flavour_unbox(char kind, PyObject *o, AcNumber *number);
AC_WANT(ac_flavour_box)

/* NULL until NumPy 2 or later has been imported. */
AC_API PyTypeObject *ac_flavour_ndarray;
AC_API int ac_flavour_is_ndarray(PyObject *o);
/* Whether NumPy now ignores underflow, as it does by default. */
AC_API int ac_flavour_ignores_underflow(void);
/* Whether the CPU has noted no overflow, invalid operation or division by zero since this last said no. */
AC_API int ac_flavour_saw_no_fault(void);

AC_INLINE PyObject *ac_box_real(AcReal real) {
    AcNumber number;
    if (!real.flavour) return ac_box_float(real.value);
    number.d = real.value, number.flavour = (uint8_t)real.flavour;
    return ac_flavour_box('x', &number);
}

AC_INLINE PyObject *ac_box_whole(char kind, int64_t value, int flavour) {
    AcNumber number;
    number.i = value, number.flavour = (uint8_t)flavour;
    return ac_flavour_box(kind, &number);
}

AC_INLINE PyObject *ac_box_variable_real(AcSlot *slot, AcReal real) {
    AcNumber number;
    if (!real.flavour) return ac_box_variable_float(slot, real.value);
    number.d = real.value, number.flavour = (uint8_t)real.flavour;
    return ac_number_box_flavoured(slot, 'x', &number);
}

AC_INLINE PyObject *ac_box_variable_whole(AcSlot *slot, AcWhole whole) {
    AcNumber number;
    number.i = whole.value, number.flavour = (uint8_t)whole.flavour;
    return ac_number_box_flavoured(slot, 'k', &number);
}

AC_INLINE int ac_unbox_real(char kind, PyObject *o, AcReal *real) {
    AcNumber number;
    if (ac_likely(PyFloat_CheckExact(o))) return real->value = PyFloat_AS_DOUBLE(o), real->flavour = 0, 1;
    if (!ac_flavour_unbox(kind, o, &number)) return 0;
    return real->value = number.d, real->flavour = kind == 'm' ? AC_STILL_INT : number.flavour, 1;
}

AC_INLINE int ac_unbox_whole(char kind, PyObject *o, int64_t *value, int *flavour) {
    AcNumber number;
    if (kind == 'k' && ac_unbox_int(o, value)) return *flavour = 0, 1;
    return ac_flavour_unbox(kind, o, &number) && (*value = number.i, *flavour = number.flavour, 1);
}

/* ---- Ints ---- */

AC_INLINE int ac_fits(int64_t value, int flavour) {
    if (ac_likely(flavour == AC_INT64 || !flavour)) return 1;
    int bits = flavour & 0x10 ? 32 : flavour & 4 ? 16 : 8;
    return (uint64_t)(value + (flavour & 0x80 ? 1LL << (bits - 1) : 0)) >> bits == 0;
}

/* A signed type that holds all of an unsigned one is the next wider. */
AC_INLINE int ac_promoted(int a, int b) {
    if (__builtin_constant_p(a) && !a) return b;
    if (__builtin_constant_p(b) && !b) return a;
    return (a | b) & 0x80 ? a | b | ((a | b) & 0x2a) << 1 : a | b;
}

AC_INLINE int ac_int_and(int64_t a, int64_t b, int64_t *result) { return *result = a & b, 1; }
AC_INLINE int ac_int_or(int64_t a, int64_t b, int64_t *result) { return *result = a | b, 1; }
AC_INLINE int ac_int_xor(int64_t a, int64_t b, int64_t *result) { return *result = a ^ b, 1; }
AC_INLINE int ac_int_invert(int64_t a, int64_t *result) { return *result = ~a, 1; }

#define AC_WHOLE_BINARY(operation, a, b, r) \
    ((r).flavour = ac_promoted((a).flavour, (b).flavour), \
     ((a).flavour || ac_fits((a).value, (r).flavour)) && ((b).flavour || ac_fits((b).value, (r).flavour)) && \
         operation((a).value, (b).value, &(r).value) && ac_fits((r).value, (r).flavour))
#define AC_WHOLE_UNARY(operation, a, r) \
    ((r).flavour = (a).flavour, operation((a).value, &(r).value) && ac_fits((r).value, (r).flavour))

/* NumPy's bool takes the class of the int that it meets. */
AC_INLINE AcWhole ac_whole_of_truth(AcTruth truth, int other) {
    AcWhole whole = {truth.value, !truth.flavour ? 0 : other ? other : AC_INT64};
    return whole;
}

/* ---- Floats ---- */

AC_INLINE int ac_real_of_whole(int64_t value, int flavour, int other, AcReal *real) {
    real->flavour = !flavour ? AC_STILL_INT : other == AC_FLOAT32 && !(flavour & 0x10) ? AC_FLOAT32 : AC_FLOAT64;
    return ac_int_as_float(value, &real->value);
}

/* Rounds a number to 32 bits. */
AC_INLINE int ac_narrow(double *value) {
    double wide = *value;
    *value = (float)wide;
    return ac_likely(__builtin_isfinite(*value)) || !__builtin_isfinite(wide);
}

/* Brings two operands to the class of their result. */
AC_INLINE int ac_real_meet(AcReal *a, AcReal *b, AcReal *r) {
    r->flavour = ((a->flavour | b->flavour) & AC_FLOAT64) | (a->flavour & b->flavour & AC_STILL_INT);
    return ac_likely(r->flavour != AC_FLOAT32) ||
           ((a->flavour == AC_FLOAT32 || ac_narrow(&a->value)) && (b->flavour == AC_FLOAT32 || ac_narrow(&b->value)));
}

/* A double has over twice the digits of a float, so rounding a sum, product or quotient again is exact. */
AC_INLINE int ac_real_result(double value, AcReal *r) {
    r->value = r->flavour == AC_FLOAT32 ? (float)value : value;
    if (ac_likely(r->flavour != AC_STILL_INT)) return 1;
    r->value += 0.0; /* an int has no minus zero */
    return __builtin_fabs(value) < 0x1p53;
}

#define AC_REAL_OPERATOR(name, sign) \
    AC_INLINE int ac_real_##name(AcReal a, AcReal b, AcReal *r) { \
        return ac_real_meet(&a, &b, r) && ac_real_result(a.value sign b.value, r); \
    }
AC_REAL_OPERATOR(add, +)
AC_REAL_OPERATOR(sub, -)
AC_REAL_OPERATOR(mul, *)

AC_INLINE int ac_real_truediv(AcReal a, AcReal b, AcReal *r) {
    if (!ac_real_meet(&a, &b, r)) return 0;
    r->flavour &= AC_FLOAT64;
    return (r->flavour || b.value != 0) && ac_real_result(a.value / b.value, r);
}

#define AC_REAL_IN_FULL_WIDTH(name, refused) \
    AC_INLINE int ac_real_##name(AcReal a, AcReal b, AcReal *r) { \
        double value; \
        return ac_real_meet(&a, &b, r) && r->flavour != AC_FLOAT32 && r->flavour != (refused) && \
               __builtin_isfinite(a.value) && __builtin_isfinite(b.value) && \
               ac_float_##name(a.value, b.value, &value) && __builtin_isfinite(value) && ac_real_result(value, r); \
    }
AC_REAL_IN_FULL_WIDTH(floordiv, -1)
AC_REAL_IN_FULL_WIDTH(mod, -1)
AC_REAL_IN_FULL_WIDTH(pow, AC_STILL_INT)

AC_INLINE int ac_real_neg(AcReal a, AcReal *r) { return r->flavour = a.flavour, ac_real_result(-a.value, r); }

AC_INLINE int ac_real_abs(AcReal a, AcReal *r) {
    return r->flavour = a.flavour, ac_real_result(__builtin_fabs(a.value), r);
}

/* Whether NumPy would have had nothing to say of the operations that gave this. */
AC_INLINE int ac_is_orderly(AcReal r) {
    return ac_likely(__builtin_isfinite(r.value)) || !r.flavour || ac_flavour_saw_no_fault();
}

/* These compare quietly, leaving the CPU's flags as they are. */
#define AC_REAL_COMPARISON(name, test) \
    AC_INLINE int ac_real_##name(AcReal a, AcReal b, AcTruth *r) { \
        AcReal met; \
        if (!ac_real_meet(&a, &b, &met)) return 0; \
        return r->value = (test), r->flavour = (met.flavour & AC_FLOAT64) != 0, 1; \
    }
AC_REAL_COMPARISON(LT, __builtin_isless(a.value, b.value))
AC_REAL_COMPARISON(LE, __builtin_islessequal(a.value, b.value))
AC_REAL_COMPARISON(GT, __builtin_isgreater(a.value, b.value))
AC_REAL_COMPARISON(GE, __builtin_isgreaterequal(a.value, b.value))
AC_REAL_COMPARISON(EQ, a.value == b.value)
AC_REAL_COMPARISON(NE, a.value != b.value)

/* min and max. */
AC_INLINE int ac_real_pick(int greatest, AcReal a, AcReal b, AcReal *r) {
    AcReal x = a, y = b, met;
    if (!ac_real_meet(&x, &y, &met)) return 0;
    int second = greatest ? y.value > x.value : y.value < x.value;
    r->value = second ? b.value : a.value;
    r->flavour = second ? b.flavour : a.flavour;
    return 1;
}

#endif
