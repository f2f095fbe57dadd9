# <stddef.h>. `size_t` and `ptrdiff_t` are built in.

cdef extern from "<stddef.h>":
    ctypedef int wchar_t
