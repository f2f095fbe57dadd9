# <queue>

cdef extern from "<queue>" namespace "std" nogil:
    cppclass queue[T, Container=*]:
        ctypedef T value_type
        ctypedef size_t size_type
        queue() except +
        queue(const queue&) except +
        queue& operator=(const queue&) except +
        void swap(queue&)
        bint empty() const
        size_t size() const
        void push(const T& value) except +
        void push(T&& value) except +
        void emplace(...) except +
        void pop()
        T& front()
        const T& front() const
        T& back()
        const T& back() const
        bint operator==(const queue&) const
        bint operator!=(const queue&) const
        bint operator<(const queue&) const
        bint operator<=(const queue&) const
        bint operator>(const queue&) const
        bint operator>=(const queue&) const

    cppclass priority_queue[T, Container=*, Compare=*]:
        ctypedef T value_type
        ctypedef size_t size_type
        priority_queue() except +
        priority_queue(const priority_queue&) except +
        priority_queue& operator=(const priority_queue&) except +
        void swap(priority_queue&)
        bint empty() const
        size_t size() const
        void push(const T& value) except +
        void push(T&& value) except +
        void emplace(...) except +
        void pop()
        priority_queue(const Compare& less) except +
        const T& top()
