# The iterators of a container of `value_type` that go both ways, a step at a time.

cppclass const_iterator

cppclass iterator:
    iterator()
    iterator(const iterator&)
    value_type& operator*() const
    iterator operator++()
    iterator operator++(int)
    iterator operator--()
    iterator operator--(int)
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
    const_iterator operator--()
    const_iterator operator--(int)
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

cppclass const_reverse_iterator

cppclass reverse_iterator:
    reverse_iterator()
    reverse_iterator(const reverse_iterator&)
    value_type& operator*() const
    reverse_iterator operator++()
    reverse_iterator operator++(int)
    reverse_iterator operator--()
    reverse_iterator operator--(int)
    iterator base() const
    bint operator==(reverse_iterator) const
    bint operator!=(reverse_iterator) const
    bint operator==(const_reverse_iterator) const
    bint operator!=(const_reverse_iterator) const

cppclass const_reverse_iterator:
    const_reverse_iterator() const
    const_reverse_iterator(const const_reverse_iterator&) const
    const_reverse_iterator(const reverse_iterator&) const
    const_reverse_iterator& operator=(const reverse_iterator&)
    const_reverse_iterator& operator=(const const_reverse_iterator&)
    const value_type& operator*() const
    const_reverse_iterator operator++()
    const_reverse_iterator operator++(int)
    const_reverse_iterator operator--()
    const_reverse_iterator operator--(int)
    const_iterator base() const
    bint operator==(reverse_iterator) const
    bint operator!=(reverse_iterator) const
    bint operator==(const_reverse_iterator) const
    bint operator!=(const_reverse_iterator) const

reverse_iterator rbegin()
const_reverse_iterator rbegin() const
const_reverse_iterator crbegin() const
const_reverse_iterator const_rbegin "crbegin"() const
reverse_iterator rend()
const_reverse_iterator rend() const
const_reverse_iterator crend() const
const_reverse_iterator const_rend "crend"() const
