# <typeindex>

from libcpp.typeinfo cimport type_info

cdef extern from "<typeindex>" namespace "std" nogil:
    cppclass type_index:
        type_index(const type_info& type)
        const char* name() const
        size_t hash_code() const
        bint operator==(const type_index&) const
        bint operator!=(const type_index&) const
        bint operator<(const type_index&) const
        bint operator<=(const type_index&) const
        bint operator>(const type_index&) const
        bint operator>=(const type_index&) const
