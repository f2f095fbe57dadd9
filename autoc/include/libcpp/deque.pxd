# <deque>

cdef extern from "<deque>" namespace "std" nogil:
    cppclass deque[T, Allocator=*]:
        ctypedef T value_type
        ctypedef Allocator allocator_type
        include "members/random_access.pxi"
        include "members/sized.pxi"
        include "members/sequence.pxi"
        deque() except +
        deque(const deque&) except +
        deque& operator=(const deque&) except +
        void swap(deque&)
        deque(size_t count) except +
        deque(size_t count, const T& value) except +
        void deque[Input](Input first, Input last) except +
        bint operator==(const deque&)
        bint operator!=(const deque&)
        bint operator<(const deque&)
        bint operator<=(const deque&)
        bint operator>(const deque&)
        bint operator>=(const deque&)
        T& operator[](size_t index)
        T& at(size_t index) except +
        const T& const_at "at"(size_t index) except +
        void shrink_to_fit() except +
        void push_front(const T& value) except +
        T& emplace_front(...) except +
        void pop_front()
