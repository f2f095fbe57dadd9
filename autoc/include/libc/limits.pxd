# <limits.h>

cdef extern from "<limits.h>":
    enum:
        CHAR_BIT, MB_LEN_MAX, CHAR_MIN, CHAR_MAX, SCHAR_MIN, SCHAR_MAX, SHRT_MIN, SHRT_MAX, UCHAR_MAX, USHRT_MAX
        PATH_MAX, NAME_MAX

    const int INT_MIN
    const int INT_MAX
    const unsigned int UINT_MAX
    const long LONG_MIN
    const long LONG_MAX
    const unsigned long ULONG_MAX
    const long long LLONG_MIN
    const long long LLONG_MAX
    const unsigned long long ULLONG_MAX
    const ssize_t SSIZE_MAX
