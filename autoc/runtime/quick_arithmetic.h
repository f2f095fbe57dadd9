/* Quicker ways to the very same numbers, and the checks that let a loop run ahead. Included only where it is used. */
#ifndef AC_QUICK_ARITHMETIC_H
#define AC_QUICK_ARITHMETIC_H

/* ---- Division by a reciprocal ---- */

/* Zero where there is none. Up to 32 bits it is rounded up, which makes quotients exact; a wide one may be one short. */
#define AC_RECIPROCAL(type, d) \
    (sizeof(type) <= 8 && (type)(d) > 1 ? UINT64_MAX / (uint64_t)(type)(d) + (sizeof(type) <= 4) : 0)

#define AC_HAS_RECIPROCAL(type, d, reciprocal, divisions) \
    (reciprocal || (ac_unlikely(++divisions == 8) && (reciprocal = AC_RECIPROCAL(type, d))))

AC_INLINE uint64_t ac_divide_magnitude(uint64_t a, uint64_t d, uint64_t reciprocal, int wide, int modulo) {
    uint64_t quotient = (uint64_t)((unsigned __int128)a * reciprocal >> 64), rest = a - quotient * d;
    int is_short = wide && rest >= d;
    return modulo ? (is_short ? rest - d : rest) : quotient + is_short;
}

AC_INLINE uint64_t ac_divide(uint64_t a, int is_signed, uint64_t d, uint64_t reciprocal, int wide, int modulo,
                             int floors) {
    if (!is_signed || ac_likely((int64_t)a >= 0)) return ac_divide_magnitude(a, d, reciprocal, wide, modulo);
    if (!floors) return -ac_divide_magnitude(-a, d, reciprocal, wide, modulo);
    return ~ac_divide_magnitude(~a, d, reciprocal, wide, modulo) + (modulo ? d : 0);
}

#define AC_BY_RECIPROCAL(type, a, d, reciprocal, modulo, floors) \
    (type)ac_divide((uint64_t)(type)(a), AC_IS_SIGNED(type), (uint64_t)(type)(d), reciprocal, sizeof(type) > 4, \
                    modulo, floors)
#define AC_DIV_BY_RECIPROCAL(...) AC_BY_RECIPROCAL(__VA_ARGS__, 0, 0)
#define AC_MOD_BY_RECIPROCAL(...) AC_BY_RECIPROCAL(__VA_ARGS__, 1, 0)
#define AC_FLOOR_DIV_BY_RECIPROCAL(...) AC_BY_RECIPROCAL(__VA_ARGS__, 0, 1)
#define AC_FLOOR_MOD_BY_RECIPROCAL(...) AC_BY_RECIPROCAL(__VA_ARGS__, 1, 1)

/* ---- Division in a vector lane, by way of doubles. `fails` is set unless a >= 0 and b > 0 are small enough. ---- */

AC_INLINE int32_t ac_divide_in_lane32(int32_t a, int32_t b, int modulo) {
    int32_t quotient = (int32_t)((double)a / (((b - 1) & INT32_MAX) + 1.0)); /* b, but never zero */
    return modulo ? a - quotient * b : quotient;
}

/* Next to 1.5 * 2**52, the low bits of a double are an integer. Few CPUs can convert vectors in any other way. */
#define AC_LANE_BIAS 6755399441055744.0
#define AC_LANE_BIAS_BITS 0x4338000000000000

AC_INLINE double ac_lane_double(int64_t value) {
    union { int64_t bits; double value; } biased = {(value & ((1LL << 51) - 1)) + AC_LANE_BIAS_BITS};
    return biased.value - AC_LANE_BIAS;
}

AC_INLINE int64_t ac_lane_integer(double biased) {
    union { double value; int64_t bits; } same = {biased};
    return same.bits - AC_LANE_BIAS_BITS;
}

AC_INLINE int64_t ac_divide_in_lane64(int64_t a, int64_t b, int modulo) {
    double x = ac_lane_double(a), y = ac_lane_double(b - 1) + 1, nearest = x / y + AC_LANE_BIAS;
    int64_t rest = ac_lane_integer(x - (nearest - AC_LANE_BIAS) * y + AC_LANE_BIAS), over = -(int64_t)(rest < 0);
    return modulo ? rest + (over & b) : ac_lane_integer(nearest) + over;
}

#define AC_DIVIDE_IN_LANE(type, a, b, modulo, fails) \
    (sizeof(type) <= 4 \
         ? (fails |= ((int32_t)(type)(a) < 0) | ((int32_t)(type)(b) < 1), \
            (type)ac_divide_in_lane32((int32_t)(type)(a), (int32_t)(type)(b), modulo)) \
         : (fails |= (sizeof(type) > 8) | (((uint64_t)(type)(a) | (uint64_t)(type)(b)) >> 51 != 0) | !(type)(b), \
            (type)ac_divide_in_lane64((int64_t)(type)(a), (int64_t)(type)(b), modulo)))

/* ---- Kernels ---- */

/* In line, it would take registers from the loop that seldom needs it, and make its function too big to inline. */
#define AC_OUT_OF_LINE(function) ({ __typeof__(&function) hidden = function; __asm__("" : "+r"(hidden)); hidden; })

/* For a position that starts at `first` and moves by up to each of two reaches. `last` is what the code itself
 * computes at the end of both, which differs if its arithmetic wraps. */
AC_INLINE int ac_stays_within(Py_ssize_t length, Py_ssize_t first, Py_ssize_t last, __int128 reach, __int128 other) {
    return first + Py_MIN(reach, 0) + Py_MIN(other, 0) >= 0 && first + Py_MAX(reach, 0) + Py_MAX(other, 0) < length &&
           first + (Py_ssize_t)reach + (Py_ssize_t)other == last;
}

typedef struct { uintptr_t low, high; } AcExtent;

AC_INLINE AcExtent ac_extent(const void *item, size_t size) {
    AcExtent extent = {(uintptr_t)item, (uintptr_t)item + size};
    return extent;
}

AC_INLINE AcExtent ac_widen(AcExtent extent, Py_ssize_t length, Py_ssize_t stride) {
    Py_ssize_t reach = (length - 1) * stride;
    extent.low += Py_MIN(reach, 0);
    extent.high += Py_MAX(reach, 0);
    return extent;
}

AC_INLINE int ac_are_apart(AcExtent a, AcExtent b) { return a.high <= b.low || b.high <= a.low; }

/* ---- Powers ---- */

/* pow(x, n) for a small constant n. In this range glibc's pow errs by under 0.515 ulp, so it gives the double nearest
 * to the exact power unless that is nearly halfway between two. A product kept in two doubles tells. */
AC_INLINE double ac_small_power(double x, int n) {
#if defined(__FP_FAST_FMA) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 28)
    double high = x * x, low = __builtin_fma(x, x, -high);
#pragma GCC unroll 8
    for (int factors = 2; factors < n; factors++) {
        double product = high * x;
        low = __builtin_fma(low, x, __builtin_fma(high, x, -product));
        high = product;
    }
    double nearest = high + low, error = low - (nearest - high);
    if (ac_likely(fabs(nearest) > 1e-30 && fabs(nearest) < 1e30 && nearest + error * 1.04 == nearest)) return nearest;
#endif
    return pow(x, n);
}

#endif
