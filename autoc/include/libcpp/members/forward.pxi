# The iterators of a container of `value_type` that can only go forward.

cppclass const_iterator

cppclass iterator:
    iterator()
    iterator(const iterator&)
    value_type& operator*()
    iterator operator++()
    iterator operator++(int)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)

cppclass const_iterator:
    const_iterator()
    const_iterator(const const_iterator&)
    const_iterator(const iterator&)
    const_iterator& operator=(const iterator&)
    const_iterator& operator=(const const_iterator&)
    const value_type& operator*()
    const_iterator operator++()
    const_iterator operator++(int)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)

iterator begin()
const_iterator cbegin()
const_iterator const_begin "cbegin"()
iterator end()
const_iterator cend()
const_iterator const_end "cend"()
