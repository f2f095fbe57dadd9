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
        bint operator==(const deque&) const
        bint operator!=(const deque&) const
        bint operator<(const deque&) const
        bint operator<=(const deque&) const
        bint operator>(const deque&) const
        bint operator>=(const deque&) const
        T& operator[](size_t index)
        const T& operator[](size_t index) const
        T& at(size_t index) except +
        const T& at(size_t index) except + const
        const T& const_at "at"(size_t index) except + const
        void shrink_to_fit() except +
        void push_front(const T& value) except +
        void push_front(T&& value) except +
        T& emplace_front(...) except +
        void pop_front()
