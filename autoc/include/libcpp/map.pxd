# <map>

from libcpp.utility cimport pair

cdef extern from "<map>" namespace "std" nogil:
    cppclass map[Key, T, Compare=*, Allocator=*]:
        ctypedef T mapped_type
        ctypedef pair[Key, T] value_type
        ctypedef Allocator allocator_type
        include "members/ordered.pxi"
        map() except +
        map(const map&) except +
        map& operator=(const map&) except +
        void swap(map&)
        void map[Input](Input first, Input last) except +
        bint operator==(const map&) const
        bint operator!=(const map&) const
        bint operator<(const map&) const
        bint operator<=(const map&) const
        bint operator>(const map&) const
        bint operator>=(const map&) const
        pair[iterator, bint] insert(const pair[Key, T]& value) except +
        pair[iterator, bint] insert(pair[Key, T]&& value) except +
        pair[iterator, bint] emplace(...) except +
        void merge(map& other) except +
        T& operator[](const Key& key)
        T& at(const Key& key) except +
        const T& at(const Key& key) except + const
        const T& const_at "at"(const Key& key) except + const
        pair[iterator, bint] insert_or_assign(const Key& key, const T& value) except +
        pair[iterator, bint] try_emplace(const Key& key, ...) except +

    cppclass multimap[Key, T, Compare=*, Allocator=*]:
        ctypedef T mapped_type
        ctypedef pair[Key, T] value_type
        ctypedef Allocator allocator_type
        include "members/ordered.pxi"
        multimap() except +
        multimap(const multimap&) except +
        multimap& operator=(const multimap&) except +
        void swap(multimap&)
        void multimap[Input](Input first, Input last) except +
        bint operator==(const multimap&) const
        bint operator!=(const multimap&) const
        bint operator<(const multimap&) const
        bint operator<=(const multimap&) const
        bint operator>(const multimap&) const
        bint operator>=(const multimap&) const
        iterator insert(const pair[Key, T]& value) except +
        iterator insert(pair[Key, T]&& value) except +
        iterator emplace(...) except +
        void merge(multimap& other) except +
