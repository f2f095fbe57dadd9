# The digits of int objects.

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030C0000
    #define autoc_long_digits long_value.ob_digit
    #else
    #define autoc_long_digits ob_digit
    #endif
    """
    ctypedef unsigned int digit
    ctypedef int sdigit

    ctypedef class builtins.int as py_long [object PyLongObject, check_size ignore]:
        cdef digit* ob_digit "autoc_long_digits"

    const int PyLong_SHIFT
    const digit PyLong_BASE
    const digit PyLong_MASK

    py_long _PyLong_New(Py_ssize_t ndigits)
