# <stdbool.h>

cdef extern from "<stdbool.h>":
    ctypedef bint bool
