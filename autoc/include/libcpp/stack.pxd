# <stack>

cdef extern from "<stack>" namespace "std" nogil:
    cppclass stack[T, Container=*]:
        ctypedef T value_type
        ctypedef size_t size_type
        stack() except +
        stack(const stack&) except +
        stack& operator=(const stack&) except +
        void swap(stack&)
        bint empty()
        size_t size()
        void push(const T& value) except +
        void emplace(...) except +
        void pop()
        T& top()
        bint operator==(const stack&)
        bint operator!=(const stack&)
        bint operator<(const stack&)
        bint operator<=(const stack&)
        bint operator>(const stack&)
        bint operator>=(const stack&)
