# The iterators of a container of `value_type` that can only go forward.

cppclass const_iterator

cppclass iterator:
    iterator()
    iterator(const iterator&)
    value_type& operator*() const
    iterator operator++()
    iterator operator++(int)
    bint operator==(iterator) const
    bint operator!=(iterator) const
    bint operator==(const_iterator) const
    bint operator!=(const_iterator) const

cppclass const_iterator:
    const_iterator() const
    const_iterator(const const_iterator&) const
    const_iterator(const iterator&) const
    const_iterator& operator=(const iterator&)
    const_iterator& operator=(const const_iterator&)
    const value_type& operator*() const
    const_iterator operator++()
    const_iterator operator++(int)
    bint operator==(iterator) const
    bint operator!=(iterator) const
    bint operator==(const_iterator) const
    bint operator!=(const_iterator) const

iterator begin()
const_iterator begin() const
const_iterator cbegin() const
const_iterator const_begin "cbegin"() const
iterator end()
const_iterator end() const
const_iterator cend() const
const_iterator const_end "cend"() const
