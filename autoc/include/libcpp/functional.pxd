# <functional>

cdef extern from "<functional>" namespace "std" nogil:
    cppclass function[Signature]:
        function() except +
        function(Signature* target) except +
        void function[Other](Other* target) except +
        function(const function&) except +
        function& operator=(Signature*) except +
        function& operator=[Other](Other*) except +
        function& operator=(const function&) except +
        void swap(function&)
        bint operator bool() const

    cppclass reference_wrapper[T]:
        reference_wrapper(T& target)
        reference_wrapper(const reference_wrapper&)
        T& get() const

    reference_wrapper[T] ref[T](T& target)

    cppclass hash[T]:
        hash()
        size_t operator()(const T& value) except + const

    cppclass equal_to[T=*]:
        equal_to()
        bint operator()(const T& a, const T& b) except + const

    cppclass not_equal_to[T=*]:
        not_equal_to()
        bint operator()(const T& a, const T& b) except + const

    cppclass less[T=*]:
        less()
        bint operator()(const T& a, const T& b) except + const

    cppclass less_equal[T=*]:
        less_equal()
        bint operator()(const T& a, const T& b) except + const

    cppclass greater[T=*]:
        greater()
        bint operator()(const T& a, const T& b) except + const

    cppclass greater_equal[T=*]:
        greater_equal()
        bint operator()(const T& a, const T& b) except + const

    cppclass logical_and[T=*]:
        logical_and()
        bint operator()(const T& a, const T& b) except + const

    cppclass logical_or[T=*]:
        logical_or()
        bint operator()(const T& a, const T& b) except + const

    cppclass plus[T=*]:
        plus()
        T operator()(const T& a, const T& b) except + const

    cppclass minus[T=*]:
        minus()
        T operator()(const T& a, const T& b) except + const

    cppclass multiplies[T=*]:
        multiplies()
        T operator()(const T& a, const T& b) except + const

    cppclass divides[T=*]:
        divides()
        T operator()(const T& a, const T& b) except + const

    cppclass modulus[T=*]:
        modulus()
        T operator()(const T& a, const T& b) except + const

    cppclass bit_and[T=*]:
        bit_and()
        T operator()(const T& a, const T& b) except + const

    cppclass bit_or[T=*]:
        bit_or()
        T operator()(const T& a, const T& b) except + const

    cppclass bit_xor[T=*]:
        bit_xor()
        T operator()(const T& a, const T& b) except + const
