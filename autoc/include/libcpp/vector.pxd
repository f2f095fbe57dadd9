# <vector>

cdef extern from "<vector>" namespace "std" nogil:
    cppclass vector[T, Allocator=*]:
        ctypedef T value_type
        ctypedef Allocator allocator_type
        include "members/random_access.pxi"
        include "members/sized.pxi"
        include "members/sequence.pxi"
        vector() except +
        vector(const vector&) except +
        vector& operator=(const vector&) except +
        void swap(vector&)
        vector(size_t count) except +
        vector(size_t count, const T& value) except +
        void vector[Input](Input first, Input last) except +
        bint operator==(const vector&) const
        bint operator!=(const vector&) const
        bint operator<(const vector&) const
        bint operator<=(const vector&) const
        bint operator>(const vector&) const
        bint operator>=(const vector&) const
        T& operator[](size_t index)
        const T& operator[](size_t index) const
        T& at(size_t index) except +
        const T& at(size_t index) except + const
        const T& const_at "at"(size_t index) except + const
        void shrink_to_fit() except +
        T* data()
        const T* data() const
        const T* const_data "data"() const
        size_t capacity() const
        void reserve(size_t count) except +
