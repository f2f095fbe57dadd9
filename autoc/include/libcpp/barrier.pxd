# <barrier>, C++20

cdef extern from "<barrier>" namespace "std" nogil:
    cppclass barrier[Completion=*]:
        cppclass arrival_token:
            pass

        barrier(ptrdiff_t count) except +
        barrier(ptrdiff_t count, Completion completion) except +
        arrival_token arrive() except +
        arrival_token arrive(ptrdiff_t count) except +
        void wait(arrival_token&& token) except +
        void arrive_and_wait() except +
        void arrive_and_drop() except +
        @staticmethod
        ptrdiff_t max()
