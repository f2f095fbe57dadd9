# <latch>, C++20

cdef extern from "<latch>" namespace "std" nogil:
    cppclass latch:
        latch(ptrdiff_t count)
        void count_down() except +
        void count_down(ptrdiff_t count) except +
        bint try_wait()
        void wait() except +
        void arrive_and_wait() except +
        void arrive_and_wait(ptrdiff_t count) except +
        @staticmethod
        ptrdiff_t max()
