# <semaphore>, C++20

cdef extern from "<semaphore>" namespace "std" nogil:
    cppclass counting_semaphore[LeastMax=*]:
        counting_semaphore(ptrdiff_t count)
        include "members/semaphore.pxi"

    cppclass binary_semaphore:
        binary_semaphore(ptrdiff_t count)
        include "members/semaphore.pxi"
