# <any>, C++17

from libcpp.typeinfo cimport type_info

cdef extern from "<any>" namespace "std" nogil:
    cppclass any:
        any() except +
        any(const any&) except +
        any& operator=(const any&) except +
        void swap(any&)
        void any[T](const T& value) except +
        any& operator=[T](const T&) except +
        bint has_value() const
        const type_info& type() const
        T& emplace[T](...) except +
        void reset()

    T any_cast[T](any& holder) except +
    T* any_cast[T](any* holder)
    any make_any[T](...) except +
