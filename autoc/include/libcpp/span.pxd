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
            T& operator*() const
            T& operator[](ptrdiff_t) const
            iterator operator++()
            iterator operator++(int)
            iterator operator--()
            iterator operator--(int)
            iterator operator+(ptrdiff_t) const
            iterator operator-(ptrdiff_t) const
            ptrdiff_t operator-(iterator) const
            bint operator==(iterator) const
            bint operator!=(iterator) const
            bint operator<(iterator) const
            bint operator<=(iterator) const
            bint operator>(iterator) const
            bint operator>=(iterator) const

        cppclass reverse_iterator:
            reverse_iterator()
            T& operator*() const
            T& operator[](ptrdiff_t) const
            reverse_iterator operator++()
            reverse_iterator operator++(int)
            reverse_iterator operator--()
            reverse_iterator operator--(int)
            reverse_iterator operator+(ptrdiff_t) const
            reverse_iterator operator-(ptrdiff_t) const
            ptrdiff_t operator-(reverse_iterator) const
            bint operator==(reverse_iterator) const
            bint operator!=(reverse_iterator) const
            bint operator<(reverse_iterator) const
            bint operator<=(reverse_iterator) const
            bint operator>(reverse_iterator) const
            bint operator>=(reverse_iterator) const

        span()
        span(const span&)
        span(T* first, size_t count)
        span(T* first, T* last)
        void span[Range](Range& items)
        span& operator=(const span&)
        iterator begin() const
        iterator end() const
        reverse_iterator rbegin() const
        reverse_iterator rend() const
        T& operator[](size_t index) const
        T& front() const
        T& back() const
        T* data() const
        bint empty() const
        size_t size() const
        size_t size_bytes() const
        span[T] first(size_t count) const
        span[T] last(size_t count) const
        span[T] subspan(size_t start) const
        span[T] subspan(size_t start, size_t count) const
