/* Python's arithmetic on raw int64_t and double, for speculation. Each helper stores CPython's result, bit for bit,
 * and returns 1; or returns 0, having raised nothing, when only generic code can go on (overflow, an exception, a
 * result of another type). */
#ifndef AC_ARITHMETIC_H
#define AC_ARITHMETIC_H

/* Out of line: libm's pow, which the C compiler must not rewrite, and the rare cases of % and //. */
AC_API double ac_operator_raw_pow(double a, double b); /* not finite when CPython must decide */
AC_API double ac_operator_raw_mod(double a, double b);
AC_API double ac_operator_raw_floordiv(double a, double b);

AC_INLINE int ac_int_add(int64_t a, int64_t b, int64_t *result) { return !__builtin_add_overflow(a, b, result); }
AC_INLINE int ac_int_sub(int64_t a, int64_t b, int64_t *result) { return !__builtin_sub_overflow(a, b, result); }
AC_INLINE int ac_int_mul(int64_t a, int64_t b, int64_t *result) { return !__builtin_mul_overflow(a, b, result); }
AC_INLINE int ac_int_neg(int64_t a, int64_t *result) { return ac_int_sub(0, a, result); }

AC_INLINE int ac_int_abs(int64_t a, int64_t *result) {
    *result = a < 0 ? -a : a;
    return a != INT64_MIN;
}

#define AC_KNOWN_POSITIVE(b) (__builtin_constant_p(b) && (b) > 0)

/* 32-bit division is several times quicker on many CPUs. */
AC_INLINE int ac_divides_narrowly(int64_t a, int64_t b) { return !((uint64_t)(a | b) >> 32) && b; }

AC_INLINE int ac_int_floordiv(int64_t a, int64_t b, int64_t *result) {
    if (AC_KNOWN_POSITIVE(b)) {
        int64_t sign = a >> 63; /* for a < 0, a // b == ~(~a // b) */
        *result = b & (b - 1) ? (int64_t)((uint64_t)(a ^ sign) / (uint64_t)b) ^ sign : a >> __builtin_ctzll(b);
    } else if (ac_likely(ac_divides_narrowly(a, b))) {
        *result = (uint32_t)a / (uint32_t)b;
    } else {
        if (ac_unlikely(b == 0 || (b == -1 && a == INT64_MIN))) return 0;
        *result = a / b - (a % b != 0 && (a ^ b) < 0);
    }
    return 1;
}

AC_INLINE int ac_int_mod(int64_t a, int64_t b, int64_t *result) {
    if (AC_KNOWN_POSITIVE(b)) {
        if (!(b & (b - 1))) *result = a & (b - 1);
        else if (ac_likely(a >= 0)) *result = (int64_t)((uint64_t)a % (uint64_t)b);
        else *result = b - 1 - (int64_t)((uint64_t)~a % (uint64_t)b);
    } else if (ac_likely(ac_divides_narrowly(a, b))) {
        *result = (uint32_t)a % (uint32_t)b;
    } else {
        if (ac_unlikely(b == 0 || (b == -1 && a == INT64_MIN))) return 0;
        int64_t rest = a % b;
        *result = rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
    }
    return 1;
}

AC_INLINE int ac_int_lshift(int64_t a, int64_t b, int64_t *result) {
    if (ac_unlikely((uint64_t)b > 63)) return 0;
    int64_t shifted = (int64_t)((uint64_t)a << b);
    *result = shifted;
    return shifted >> b == a;
}

AC_INLINE int ac_int_rshift(int64_t a, int64_t b, int64_t *result) {
    if (ac_unlikely(b < 0)) return 0;
    *result = a >> (b > 63 ? 63 : b);
    return 1;
}

AC_INLINE int ac_int_pow(int64_t a, int64_t b, int64_t *result) {
    if (__builtin_constant_p(b) && b == 2) return ac_int_mul(a, a, result);
    if (ac_unlikely(b < 0)) return 0;
    int64_t product = 1;
    for (;;) {
        if (b & 1 && !ac_int_mul(product, a, &product)) return 0;
        if (!(b >>= 1)) break;
        if (!ac_int_mul(a, a, &a)) return 0;
    }
    *result = product;
    return 1;
}

AC_INLINE int ac_int_sqrt(int64_t a, int64_t *result) {
    if (ac_unlikely(a < 0)) return 0;
    int64_t root = (int64_t)__builtin_sqrt((double)a); /* rounding can make it one too large, never too small */
    *result = root - ((uint64_t)root * (uint64_t)root > (uint64_t)a);
    return 1;
}

AC_INLINE int ac_int_gcd(int64_t a, int64_t b, int64_t *result) {
    if (ac_unlikely(!ac_int_abs(a, &a) || !ac_int_abs(b, &b))) return 0;
    if (!a || !b) return *result = a | b, 1;
    int twos = __builtin_ctzll(a | b);
    for (a >>= __builtin_ctzll(a); b;) {
        b >>= __builtin_ctzll(b);
        int64_t difference = b - a;
        a = difference < 0 ? b : a;
        b = difference < 0 ? -difference : difference;
    }
    *result = a << twos;
    return 1;
}

/* Succeeds up to 2**53 in magnitude, where every int is a double. */
AC_INLINE int ac_int_as_float(int64_t a, double *result) {
    *result = (double)a;
    return (uint64_t)a + (1ULL << 53) <= 1ULL << 54;
}

AC_INLINE int ac_float_as_int(double a, int64_t *result) {
    if (ac_unlikely(!(__builtin_fabs(a) < 9223372036854775808.0))) return 0;
    *result = (int64_t)a;
    return 1;
}

AC_INLINE int ac_float_truediv(double a, double b, double *result) {
    if (ac_unlikely(b == 0)) return 0;
    *result = a / b;
    return 1;
}

AC_INLINE int ac_int_truediv(int64_t a, int64_t b, double *result) {
    double x, y;
    return ac_int_as_float(a, &x) && ac_int_as_float(b, &y) && ac_float_truediv(x, y, result);
}

AC_INLINE int ac_float_floordiv(double a, double b, double *result) {
    if (ac_unlikely(b == 0)) return 0;
    *result = ac_operator_raw_floordiv(a, b);
    return 1;
}

AC_INLINE int ac_float_mod(double a, double b, double *result) {
    if (ac_unlikely(b == 0)) return 0;
    *result = a > 0 && a < b ? a : ac_operator_raw_mod(a, b);
    return 1;
}

AC_INLINE int ac_float_pow(double a, double b, double *result) {
#if defined(__FP_FAST_FMA) && defined(__GLIBC__)
    /* glibc's pow errs by under 0.53 ulp, so it can differ from a * a or sqrt(a) only when the exact result is nearly
     * halfway between two doubles. The rounding error, which fma gives, tells when it is not. */
    if (__builtin_constant_p(b) && (b == 2 || b == 0.5)) {
        double rounded = b == 2 ? a * a : __builtin_sqrt(a);
        double error = b == 2 ? __builtin_fma(a, a, -rounded) : __builtin_fma(-rounded, rounded, a) / (2 * rounded);
        if (ac_likely(rounded > 1e-100 && rounded < 1e100 && rounded + error * 1.1 == rounded)) {
            *result = rounded;
            return 1;
        }
    }
#endif
    *result = ac_operator_raw_pow(a, b);
    return __builtin_isfinite(*result);
}

#endif
