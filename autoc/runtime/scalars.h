/* Arithmetic on declared C numbers, where the Cython language asks for more than C's operators. */
#ifndef AC_SCALARS_H
#define AC_SCALARS_H

/* Of a signed integer type. */
#define AC_MAX(type) (sizeof(type) >= 8 ? INT64_MAX : (int64_t)((1ULL << (sizeof(type) * 8 - 1) % 64) - 1))
#define AC_MIN(type) (-AC_MAX(type) - 1)

/* Conversions for a typedef from a header, whose width and sign only the C compiler knows. */
#define AC_IS_SIGNED(type) ((type)-1 < (type)1)
#define AC_TO_INTEGER(type, o, name) \
    (sizeof(type) > 8 ? (type)ac_widest_integer(o, AC_IS_SIGNED(type), name) : \
     AC_IS_SIGNED(type) ? (type)ac_to_signed(o, AC_MIN(type), AC_MAX(type), name) : \
                          (type)ac_to_unsigned(o, (uint64_t)(type)-1, name))
#define AC_BOX_INTEGER(value) \
    (sizeof(value) < 8 + AC_IS_SIGNED(__typeof__(value)) ? ac_box_int((int64_t)(value)) : \
     ac_convert_box_wide((value) < 0 ? -(unsigned __int128)(value) : (unsigned __int128)(value), (value) < 0))

/* Python's // and % on a signed type, for b != 0. The least value divided by -1 wraps. */
#define AC_DEFINE_FLOORS(bits, Signed, Unsigned) \
    AC_INLINE Signed ac_floor_div##bits(Signed a, Signed b) { \
        if (AC_KNOWN_POSITIVE(b)) { \
            if (!(b & (b - 1)) && b == (int64_t)b) return a >> __builtin_ctzll((uint64_t)b); \
            Signed sign = a >> (bits - 1); /* for a < 0, a // b == ~(~a // b) */ \
            return (Signed)((Unsigned)(a ^ sign) / (Unsigned)b) ^ sign; \
        } \
        if (ac_likely((Unsigned)(a | b) <= (bits > 32 ? UINT32_MAX : INT32_MAX))) return (uint32_t)a / (uint32_t)b; \
        return ac_unlikely(b == -1) ? -a : a / b - (a % b != 0 && (a ^ b) < 0); \
    } \
    AC_INLINE Signed ac_floor_mod##bits(Signed a, Signed b) { \
        if (AC_KNOWN_POSITIVE(b)) { \
            if (!(b & (b - 1))) return a & (b - 1); \
            if (ac_likely(a >= 0)) return (Signed)((Unsigned)a % (Unsigned)b); \
            return b - 1 - (Signed)((Unsigned)~a % (Unsigned)b); \
        } \
        if (ac_likely((Unsigned)(a | b) <= (bits > 32 ? UINT32_MAX : INT32_MAX))) return (uint32_t)a % (uint32_t)b; \
        Signed rest = ac_unlikely(b == -1) ? 0 : a % b; \
        return rest != 0 && (rest ^ b) < 0 ? rest + b : rest; \
    }
AC_DEFINE_FLOORS(32, int32_t, uint32_t)
AC_DEFINE_FLOORS(64, int64_t, uint64_t)
AC_DEFINE_FLOORS(128, __int128, unsigned __int128)

#define AC_BY_WIDTH(name, type, a, b) \
    (sizeof(type) <= 4 ? (type)name##32((type)(a), (type)(b)) : \
     sizeof(type) <= 8 ? (type)name##64((type)(a), (type)(b)) : (type)name##128(a, b))
#define AC_FLOOR_DIV(type, a, b) AC_BY_WIDTH(ac_floor_div, type, a, b)
#define AC_FLOOR_MOD(type, a, b) AC_BY_WIDTH(ac_floor_mod, type, a, b)

/* Whether 0 <= a < 2 * b, and then a % b. The C compiler does better by itself with a constant. */
#define AC_IS_WITHIN_TWICE(type, a, b) \
    (!__builtin_constant_p(b) && (type)(a) >= 0 && (type)(a) >> 1 < (type)(b))
#define AC_MOD_WITHIN_TWICE(type, a, b) (type)((type)(a) - ((type)(b) & -(type)((type)(a) >= (type)(b))))

/* Like __builtin_add_overflow, for a << b. */
#define AC_SHIFT_OVERFLOWS(a, b, result) \
    ((uint64_t)(b) >= sizeof *(result) * 8 || \
     (*(result) = (__typeof__(*(result)))(a) << (b), *(result) >> (b) != (a)))

/* Wraps like C's multiplication. With a negative exponent the result is truncated towards zero. */
AC_INLINE int64_t ac_integer_power(int64_t base, int64_t exponent) {
    if (__builtin_constant_p(exponent) && exponent == 2) return base * base;
    if (__builtin_constant_p(exponent) && exponent == 3) return base * base * base;
    if (ac_unlikely(exponent < 0)) return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
    int64_t product = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1) product *= base;
    return product;
}

/* Unlike `real + imag * I`, this keeps infinities and the signs of zeros. */
AC_INLINE double _Complex ac_complex(double real, double imag) {
    double _Complex value;
    __real__ value = real;
    __imag__ value = imag;
    return value;
}
#define AC_COMPLEX(real, imag) ac_complex(real, imag)

/* As in CPython, small whole exponents multiply, so that their results are exact. */
static inline double _Complex ac_complex_power(double _Complex base, double _Complex exponent) {
    double whole = __real__ exponent;
    if (__imag__ exponent != 0 || !(fabs(whole) <= 100) || whole != (int)whole) {
        Py_complex a = {__real__ base, __imag__ base}, b = {whole, __imag__ exponent}, power = _Py_c_pow(a, b);
        return ac_complex(power.real, power.imag);
    }
    double _Complex product = 1;
    for (int rest = abs((int)whole); rest; rest >>= 1, base *= base)
        if (rest & 1) product *= base;
    return whole < 0 ? 1 / product : product;
}

/* A soft complex number stays real, infinities included, for as long as its operands are. */
#define AC_SOFT(a, op, b) \
    (ac_likely(__imag__(a) == 0 && __imag__(b) == 0) ? ac_complex((double)__real__(a) op __real__(b), 0) \
                                                     : (double _Complex)(a) op (double _Complex)(b))

AC_INLINE double _Complex ac_soft_power(double _Complex base, double _Complex exponent) {
    double x = __real__ base, y = __real__ exponent;
    if (ac_likely(__imag__ base == 0 && __imag__ exponent == 0 && !(x < 0 && y > floor(y))))
        return ac_complex(pow(x, y), 0);
    return ac_complex_power(base, exponent);
}

/* Whether a counter can step towards `stop`, and past it, without overflow. */
AC_INLINE int ac_is_safe_stride(int64_t stop, int64_t step) {
    const int64_t limit = (int64_t)1 << 62;
    return step != 0 && -limit < stop && stop < limit && -limit < step && step < limit;
}

/* Whether no byte of an lvalue is among the `count` items at `first`. */
#define AC_IS_OUTSIDE(place, first, count) \
    ((uintptr_t)&(place) + sizeof(place) - 1 - (uintptr_t)(first) >= \
     (size_t)(count) * sizeof *(first) + sizeof(place) - 1)

/* len(range(start, stop, step)), for step != 0. */
AC_INLINE int64_t ac_range_length(int64_t start, int64_t stop, int64_t step) {
    if (step > 0) return start < stop ? (int64_t)((uint64_t)(stop - start - 1) / (uint64_t)step) + 1 : 0;
    return start > stop ? (int64_t)((uint64_t)(start - stop - 1) / -(uint64_t)step) + 1 : 0;
}

#endif
