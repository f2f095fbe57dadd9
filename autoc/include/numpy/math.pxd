# Constants and functions under the names of NumPy's npy_math.h. They come from the C library, so nothing needs linking.

cdef extern from "<math.h>" nogil:
    const long double NAN
    const long double INFINITY
    const long double PZERO "0.0L"
    const long double NZERO "(-0.0L)"

    const long double E "M_E"
    const long double LOG2E "M_LOG2E"
    const long double LOG10E "M_LOG10E"
    const long double LOGE2 "M_LN2"
    const long double LOGE10 "M_LN10"
    const long double PI "M_PI"
    const long double PI_2 "M_PI_2"
    const long double PI_4 "M_PI_4"
    const long double NPY_1_PI "M_1_PI"
    const long double NPY_2_PI "M_2_PI"
    const long double EULER "0.57721566490153286061"

    bint isinf(long double)
    bint isfinite(long double)
    bint isnan(long double)
    bint signbit(long double)

    float sinf(float x)
    float cosf(float x)
    float tanf(float x)
    float sinhf(float x)
    float coshf(float x)
    float tanhf(float x)
    float fabsf(float x)
    float floorf(float x)
    float ceilf(float x)
    float rintf(float x)
    float truncf(float x)
    float sqrtf(float x)
    float log10f(float x)
    float logf(float x)
    float expf(float x)
    float expm1f(float x)
    float asinf(float x)
    float acosf(float x)
    float atanf(float x)
    float asinhf(float x)
    float acoshf(float x)
    float atanhf(float x)
    float log1pf(float x)
    float exp2f(float x)
    float log2f(float x)
    float copysignf(float x, float y)
    float nextafterf(float x, float y)
    float atan2f(float x, float y)
    float hypotf(float x, float y)
    float powf(float x, float y)
    float fmodf(float x, float y)
    float modff(float x, float* whole)
    float ldexpf(float x, int exponent)
    float frexpf(float x, int* exponent)

    double sin(double x)
    double cos(double x)
    double tan(double x)
    double sinh(double x)
    double cosh(double x)
    double tanh(double x)
    double fabs(double x)
    double floor(double x)
    double ceil(double x)
    double rint(double x)
    double trunc(double x)
    double sqrt(double x)
    double log10(double x)
    double log(double x)
    double exp(double x)
    double expm1(double x)
    double asin(double x)
    double acos(double x)
    double atan(double x)
    double asinh(double x)
    double acosh(double x)
    double atanh(double x)
    double log1p(double x)
    double exp2(double x)
    double log2(double x)
    double copysign(double x, double y)
    double nextafter(double x, double y)
    double atan2(double x, double y)
    double hypot(double x, double y)
    double pow(double x, double y)
    double fmod(double x, double y)
    double modf(double x, double* whole)
    double ldexp(double x, int exponent)
    double frexp(double x, int* exponent)

    long double sinl(long double x)
    long double cosl(long double x)
    long double tanl(long double x)
    long double sinhl(long double x)
    long double coshl(long double x)
    long double tanhl(long double x)
    long double fabsl(long double x)
    long double floorl(long double x)
    long double ceill(long double x)
    long double rintl(long double x)
    long double truncl(long double x)
    long double sqrtl(long double x)
    long double log10l(long double x)
    long double logl(long double x)
    long double expl(long double x)
    long double expm1l(long double x)
    long double asinl(long double x)
    long double acosl(long double x)
    long double atanl(long double x)
    long double asinhl(long double x)
    long double acoshl(long double x)
    long double atanhl(long double x)
    long double log1pl(long double x)
    long double exp2l(long double x)
    long double log2l(long double x)
    long double copysignl(long double x, long double y)
    long double nextafterl(long double x, long double y)
    long double atan2l(long double x, long double y)
    long double hypotl(long double x, long double y)
    long double powl(long double x, long double y)
    long double fmodl(long double x, long double y)
    long double modfl(long double x, long double* whole)
    long double ldexpl(long double x, int exponent)
    long double frexpl(long double x, int* exponent)

cdef extern from "<math.h>" nogil:
    """
    #define AUTOC_NUMPY_MATH(T, f) \\
        static inline T autoc_deg2rad##f(T x) { return x * (T)(3.14159265358979323846264338327950288L / 180); } \\
        static inline T autoc_rad2deg##f(T x) { return x * (T)(180 / 3.14159265358979323846264338327950288L); } \\
        static inline T autoc_logaddexp##f(T x, T y) { \\
            return x == y ? x + log##f(2) : (x > y ? x : y) + log1p##f(exp##f(-fabs##f(x - y))); } \\
        static inline T autoc_logaddexp2##f(T x, T y) { \\
            return x == y ? x + 1 : (x > y ? x : y) + log1p##f(exp2##f(-fabs##f(x - y))) / log##f(2); }
    AUTOC_NUMPY_MATH(float, f) AUTOC_NUMPY_MATH(double, ) AUTOC_NUMPY_MATH(long double, l)
    """
    float deg2radf "autoc_deg2radf"(float x)
    float rad2degf "autoc_rad2degf"(float x)
    float logaddexpf "autoc_logaddexpf"(float x, float y)
    float logaddexp2f "autoc_logaddexp2f"(float x, float y)
    double deg2rad "autoc_deg2rad"(double x)
    double rad2deg "autoc_rad2deg"(double x)
    double logaddexp "autoc_logaddexp"(double x, double y)
    double logaddexp2 "autoc_logaddexp2"(double x, double y)
    long double deg2radl "autoc_deg2radl"(long double x)
    long double rad2degl "autoc_rad2degl"(long double x)
    long double logaddexpl "autoc_logaddexpl"(long double x, long double y)
    long double logaddexp2l "autoc_logaddexp2l"(long double x, long double y)
