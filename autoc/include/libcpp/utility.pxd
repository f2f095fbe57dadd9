# <utility>

cdef extern from "<utility>" namespace "std" nogil:
    cppclass pair[T, U]:
        ctypedef T first_type
        ctypedef U second_type
        T first
        U second
        pair() except +
        pair(const pair&) except +
        pair& operator=(const pair&) except +
        void swap(pair&)
        pair(const T& first, const U& second) except +
        bint operator==(const pair&) const
        bint operator!=(const pair&) const
        bint operator<(const pair&) const
        bint operator<=(const pair&) const
        bint operator>(const pair&) const
        bint operator>=(const pair&) const

    T&& move[T](T&& value)
    T&& forward[T](T&& value)
    void swap[T](T& a, T& b) except +
    pair[T, U] make_pair[T, U](T first, U second) except +
