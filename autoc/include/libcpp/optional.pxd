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
        bint has_value() const
        bint operator bool() const
        bint operator!() const
        T& operator*()
        const T& operator*() const
        T& value() except +
        const T& value() except + const
        T value_or(const T& other) except + const
        T& emplace(...) except +
        void reset()
        bint operator==(const optional&) const
        bint operator!=(const optional&) const
        bint operator<(const optional&) const
        bint operator<=(const optional&) const
        bint operator>(const optional&) const
        bint operator>=(const optional&) const
        bint operator==(const T&) const
        bint operator!=(const T&) const
        bint operator<(const T&) const
        bint operator<=(const T&) const
        bint operator>(const T&) const
        bint operator>=(const T&) const
        bint operator==(nullopt_t) const
        bint operator!=(nullopt_t) const

    optional[T] make_optional[T](...) except +
