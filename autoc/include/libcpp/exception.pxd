# <exception>

cdef extern from "<exception>" namespace "std" nogil:
    cppclass exception:
        const char* what() const

    cppclass exception_ptr:
        exception_ptr()
        exception_ptr(const exception_ptr&)
        bint operator bool() const
        bint operator==(const exception_ptr&) const
        bint operator!=(const exception_ptr&) const

    exception_ptr make_exception_ptr[E](E error)
    exception_ptr current_exception()
    void rethrow_exception(exception_ptr error) except +
    int uncaught_exceptions()  # C++17
    void terminate()
