# <typeinfo>

cdef extern from "<typeinfo>" namespace "std" nogil:
    cppclass type_info:
        const char* name() const
        size_t hash_code() const
        bint before(const type_info& other) const
        bint operator==(const type_info&) const
        bint operator!=(const type_info&) const
