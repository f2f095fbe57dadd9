# <array>, as in `array[int, 3]`

cdef extern from "<array>" namespace "std" nogil:
    cppclass array[T, Size]:
        ctypedef T value_type
        include "members/random_access.pxi"
        include "members/sized.pxi"
        array()
        array(const array&) except +
        void swap(array&)
        bint operator==(const array&) const
        bint operator!=(const array&) const
        bint operator<(const array&) const
        bint operator<=(const array&) const
        bint operator>(const array&) const
        bint operator>=(const array&) const
        T& operator[](size_t index)
        const T& operator[](size_t index) const
        T& at(size_t index) except +
        const T& at(size_t index) except + const
        T& front()
        const T& front() const
        T& back()
        const T& back() const
        T* data()
        const T* data() const
        void fill(const T& value) except +
