# distutils: language = c++
# size: 30000000
"""Calls into a library that the C++ compiler cannot see through: a C function, and a method that may throw."""

cdef extern from *:
    """
    extern "C" __attribute__((noipa)) unsigned mix(unsigned value) { return value * 33 + 1; }
    struct Total {
        unsigned value = 0;
        __attribute__((noipa)) unsigned add(unsigned amount) { return value += amount; }
    };
    """
    unsigned mix(unsigned value)

    cppclass Total:
        unsigned add(unsigned amount) except +


def run(long n):
    cdef Total total
    cdef unsigned state = 0
    cdef long i
    for i in range(n):
        state = total.add(mix(state))
    return state
