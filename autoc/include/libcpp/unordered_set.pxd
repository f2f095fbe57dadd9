# <unordered_set>

from libcpp.utility cimport pair

cdef extern from "<unordered_set>" namespace "std" nogil:
    cppclass unordered_set[Key, Hash=*, Equal=*, Allocator=*]:
        ctypedef Key value_type
        ctypedef Allocator allocator_type
        include "members/hashed.pxi"
        unordered_set() except +
        unordered_set(const unordered_set&) except +
        unordered_set& operator=(const unordered_set&) except +
        void swap(unordered_set&)
        void unordered_set[Input](Input first, Input last) except +
        bint operator==(const unordered_set&) const
        bint operator!=(const unordered_set&) const
        pair[iterator, bint] insert(const Key& value) except +
        pair[iterator, bint] insert(Key&& value) except +
        pair[iterator, bint] emplace(...) except +
        void merge(unordered_set& other) except +

    cppclass unordered_multiset[Key, Hash=*, Equal=*, Allocator=*]:
        ctypedef Key value_type
        ctypedef Allocator allocator_type
        include "members/hashed.pxi"
        unordered_multiset() except +
        unordered_multiset(const unordered_multiset&) except +
        unordered_multiset& operator=(const unordered_multiset&) except +
        void swap(unordered_multiset&)
        void unordered_multiset[Input](Input first, Input last) except +
        bint operator==(const unordered_multiset&) const
        bint operator!=(const unordered_multiset&) const
        iterator insert(const Key& value) except +
        iterator insert(Key&& value) except +
        iterator emplace(...) except +
        void merge(unordered_multiset& other) except +
