# <optional>, C++17

cdef extern from "<optional>" namespace "std" nogil:
    cppclass nullopt_t:
        pass

    const nullopt_t nullopt

    cppclass optional[T]:
        ctypedef T value_type
        optional() except +
        optional(const optional&) except +
        optional& operator=(const optional&) except +
        void swap(optional&)
        optional(nullopt_t)
        optional(const T& value) except +
        optional& operator=(nullopt_t)
        optional& operator=(const T&) except +
        bint has_value()
        bint operator bool()
        bint operator!()
        T& operator*()
        T& value() except +
        T value_or(const T& other) except +
        T& emplace(...) except +
        void reset()
        bint operator==(const optional&)
        bint operator!=(const optional&)
        bint operator<(const optional&)
        bint operator<=(const optional&)
        bint operator>(const optional&)
        bint operator>=(const optional&)
        bint operator==(const T&)
        bint operator!=(const T&)
        bint operator<(const T&)
        bint operator<=(const T&)
        bint operator>(const T&)
        bint operator>=(const T&)
        bint operator==(nullopt_t)
        bint operator!=(nullopt_t)

    optional[T] make_optional[T](...) except +
