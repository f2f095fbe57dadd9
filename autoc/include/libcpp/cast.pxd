# The casts of C++, written as functions: `static_cast[int](x)`.

cdef extern from * nogil:
    T static_cast[T](...)
    T dynamic_cast[T](...) except +
    T const_cast[T](...)
    T reinterpret_cast[T](...)
