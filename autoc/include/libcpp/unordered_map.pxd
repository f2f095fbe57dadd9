# <unordered_map>

from libcpp.utility cimport pair

cdef extern from "<unordered_map>" namespace "std" nogil:
    cppclass unordered_map[Key, T, Hash=*, Equal=*, Allocator=*]:
        ctypedef T mapped_type
        ctypedef pair[Key, T] value_type
        ctypedef Allocator allocator_type
        include "members/hashed.pxi"
        unordered_map() except +
        unordered_map(const unordered_map&) except +
        unordered_map& operator=(const unordered_map&) except +
        void swap(unordered_map&)
        void unordered_map[Input](Input first, Input last) except +
        bint operator==(const unordered_map&) const
        bint operator!=(const unordered_map&) const
        pair[iterator, bint] insert(const pair[Key, T]& value) except +
        pair[iterator, bint] insert(pair[Key, T]&& value) except +
        pair[iterator, bint] emplace(...) except +
        void merge(unordered_map& other) except +
        T& operator[](const Key& key)
        T& at(const Key& key) except +
        const T& at(const Key& key) except + const
        const T& const_at "at"(const Key& key) except + const
        pair[iterator, bint] insert_or_assign(const Key& key, const T& value) except +
        pair[iterator, bint] try_emplace(const Key& key, ...) except +

    cppclass unordered_multimap[Key, T, Hash=*, Equal=*, Allocator=*]:
        ctypedef T mapped_type
        ctypedef pair[Key, T] value_type
        ctypedef Allocator allocator_type
        include "members/hashed.pxi"
        unordered_multimap() except +
        unordered_multimap(const unordered_multimap&) except +
        unordered_multimap& operator=(const unordered_multimap&) except +
        void swap(unordered_multimap&)
        void unordered_multimap[Input](Input first, Input last) except +
        bint operator==(const unordered_multimap&) const
        bint operator!=(const unordered_multimap&) const
        iterator insert(const pair[Key, T]& value) except +
        iterator insert(pair[Key, T]&& value) except +
        iterator emplace(...) except +
        void merge(unordered_multimap& other) except +
