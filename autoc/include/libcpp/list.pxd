# <list>

cdef extern from "<list>" namespace "std" nogil:
    cppclass list[T, Allocator=*]:
        ctypedef T value_type
        ctypedef Allocator allocator_type
        include "members/bidirectional.pxi"
        include "members/sized.pxi"
        include "members/sequence.pxi"
        list() except +
        list(const list&) except +
        list& operator=(const list&) except +
        void swap(list&)
        list(size_t count) except +
        list(size_t count, const T& value) except +
        void list[Input](Input first, Input last) except +
        bint operator==(const list&) const
        bint operator!=(const list&) const
        bint operator<(const list&) const
        bint operator<=(const list&) const
        bint operator>(const list&) const
        bint operator>=(const list&) const
        void push_front(const T& value) except +
        void push_front(T&& value) except +
        T& emplace_front(...) except +
        void pop_front()
        void merge(list& other) except +
        void merge[Compare](list& other, Compare less) except +
        void remove(const T& value) except +
        void remove_if[Predicate](Predicate test) except +
        void reverse()
        void sort() except +
        void sort[Compare](Compare less) except +
        void unique() except +
        void unique[Predicate](Predicate same) except +
        void splice(iterator position, list& other)
        void splice(iterator position, list& other, iterator item)
        void splice(iterator position, list& other, iterator first, iterator last)
