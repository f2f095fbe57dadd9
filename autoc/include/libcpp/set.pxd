# <set>

from libcpp.utility cimport pair

cdef extern from "<set>" namespace "std" nogil:
    cppclass set[Key, Compare=*, Allocator=*]:
        ctypedef Key value_type
        ctypedef Allocator allocator_type
        include "members/ordered.pxi"
        set() except +
        set(const set&) except +
        set& operator=(const set&) except +
        void swap(set&)
        void set[Input](Input first, Input last) except +
        bint operator==(const set&) const
        bint operator!=(const set&) const
        bint operator<(const set&) const
        bint operator<=(const set&) const
        bint operator>(const set&) const
        bint operator>=(const set&) const
        pair[iterator, bint] insert(const Key& value) except +
        pair[iterator, bint] insert(Key&& value) except +
        pair[iterator, bint] emplace(...) except +
        void merge(set& other) except +

    cppclass multiset[Key, Compare=*, Allocator=*]:
        ctypedef Key value_type
        ctypedef Allocator allocator_type
        include "members/ordered.pxi"
        multiset() except +
        multiset(const multiset&) except +
        multiset& operator=(const multiset&) except +
        void swap(multiset&)
        void multiset[Input](Input first, Input last) except +
        bint operator==(const multiset&) const
        bint operator!=(const multiset&) const
        bint operator<(const multiset&) const
        bint operator<=(const multiset&) const
        bint operator>(const multiset&) const
        bint operator>=(const multiset&) const
        iterator insert(const Key& value) except +
        iterator insert(Key&& value) except +
        iterator emplace(...) except +
        void merge(multiset& other) except +
