# <stack>

cdef extern from "<stack>" namespace "std" nogil:
    cppclass stack[T, Container=*]:
        ctypedef T value_type
        ctypedef size_t size_type
        stack() except +
        stack(const stack&) except +
        stack& operator=(const stack&) except +
        void swap(stack&)
        bint empty() const
        size_t size() const
        void push(const T& value) except +
        void push(T&& value) except +
        void emplace(...) except +
        void pop()
        T& top()
        const T& top() const
        bint operator==(const stack&) const
        bint operator!=(const stack&) const
        bint operator<(const stack&) const
        bint operator<=(const stack&) const
        bint operator>(const stack&) const
        bint operator>=(const stack&) const
