# <array>. The size is a type whose C name is a number: `cppclass three "3"`.

cdef extern from "<array>" namespace "std" nogil:
    cppclass array[T, Size]:
        ctypedef T value_type
        include "members/random_access.pxi"
        include "members/sized.pxi"
        array()
        array(const array&) except +
        void swap(array&)
        bint operator==(const array&)
        bint operator!=(const array&)
        bint operator<(const array&)
        bint operator<=(const array&)
        bint operator>(const array&)
        bint operator>=(const array&)
        T& operator[](size_t index)
        T& at(size_t index) except +
        T& front()
        T& back()
        T* data()
        void fill(const T& value) except +
