# <forward_list>

cdef extern from "<forward_list>" namespace "std" nogil:
    cppclass forward_list[T, Allocator=*]:
        ctypedef T value_type
        ctypedef Allocator allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type
        include "members/forward.pxi"
        forward_list() except +
        forward_list(const forward_list&) except +
        forward_list& operator=(const forward_list&) except +
        void swap(forward_list&)
        forward_list(size_t count, const T& value) except +
        bint operator==(const forward_list&) const
        bint operator!=(const forward_list&) const
        bint operator<(const forward_list&) const
        bint operator<=(const forward_list&) const
        bint operator>(const forward_list&) const
        bint operator>=(const forward_list&) const
        iterator before_begin()
        const_iterator cbefore_begin() const
        bint empty() const
        size_t max_size() const
        T& front()
        const T& front() const
        void assign(size_t count, const T& value) except +
        void clear()
        void resize(size_t count) except +
        void resize(size_t count, const T& value) except +
        iterator insert_after(iterator position, const T& value) except +
        iterator insert_after(iterator position, T&& value) except +
        iterator insert_after(iterator position, size_t count, const T& value) except +
        iterator emplace_after(iterator position, ...) except +
        iterator erase_after(iterator position)
        iterator erase_after(iterator first, iterator last)
        void splice_after(iterator position, forward_list& other)
        void push_front(const T& value) except +
        void push_front(T&& value) except +
        T& emplace_front(...) except +
        void pop_front()
        void merge(forward_list& other) except +
        void merge[Compare](forward_list& other, Compare less) except +
        void remove(const T& value) except +
        void remove_if[Predicate](Predicate test) except +
        void reverse()
        void sort() except +
        void sort[Compare](Compare less) except +
        void unique() except +
        void unique[Predicate](Predicate same) except +
