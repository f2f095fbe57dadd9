# The C++ standard library. What a later standard added is declared too: using it needs that `-std`.

cdef extern from "<stdbool.h>" nogil:
    ctypedef bint bool
    ctypedef void* nullptr_t "std::nullptr_t"
    nullptr_t nullptr
