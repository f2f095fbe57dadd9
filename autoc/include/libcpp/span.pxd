# <span>, C++20

cdef extern from "<span>" namespace "std" nogil:
    const size_t dynamic_extent

    cppclass span[T]:
        ctypedef T element_type
        ctypedef T value_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type
        const size_t extent

        cppclass iterator:
            iterator()
            T& operator*()
            T& operator[](ptrdiff_t)
            iterator operator++()
            iterator operator++(int)
            iterator operator--()
            iterator operator--(int)
            iterator operator+(ptrdiff_t)
            iterator operator-(ptrdiff_t)
            ptrdiff_t operator-(iterator)
            bint operator==(iterator)
            bint operator!=(iterator)
            bint operator<(iterator)
            bint operator<=(iterator)
            bint operator>(iterator)
            bint operator>=(iterator)

        cppclass reverse_iterator:
            reverse_iterator()
            T& operator*()
            T& operator[](ptrdiff_t)
            reverse_iterator operator++()
            reverse_iterator operator++(int)
            reverse_iterator operator--()
            reverse_iterator operator--(int)
            reverse_iterator operator+(ptrdiff_t)
            reverse_iterator operator-(ptrdiff_t)
            ptrdiff_t operator-(reverse_iterator)
            bint operator==(reverse_iterator)
            bint operator!=(reverse_iterator)
            bint operator<(reverse_iterator)
            bint operator<=(reverse_iterator)
            bint operator>(reverse_iterator)
            bint operator>=(reverse_iterator)

        span()
        span(const span&)
        span(T* first, size_t count)
        span(T* first, T* last)
        void span[Range](Range& items)
        span& operator=(const span&)
        iterator begin()
        iterator end()
        reverse_iterator rbegin()
        reverse_iterator rend()
        T& operator[](size_t index)
        T& front()
        T& back()
        T* data()
        bint empty()
        size_t size()
        size_t size_bytes()
        span[T] first(size_t count)
        span[T] last(size_t count)
        span[T] subspan(size_t start)
        span[T] subspan(size_t start, size_t count)
