# The iterators of a container of `value_type` that go both ways, a step at a time.

cppclass const_iterator

cppclass iterator:
    iterator()
    iterator(const iterator&)
    value_type& operator*()
    iterator operator++()
    iterator operator++(int)
    iterator operator--()
    iterator operator--(int)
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
    const_iterator operator--()
    const_iterator operator--(int)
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

cppclass const_reverse_iterator

cppclass reverse_iterator:
    reverse_iterator()
    reverse_iterator(const reverse_iterator&)
    value_type& operator*()
    reverse_iterator operator++()
    reverse_iterator operator++(int)
    reverse_iterator operator--()
    reverse_iterator operator--(int)
    iterator base()
    bint operator==(reverse_iterator)
    bint operator!=(reverse_iterator)
    bint operator==(const_reverse_iterator)
    bint operator!=(const_reverse_iterator)

cppclass const_reverse_iterator:
    const_reverse_iterator()
    const_reverse_iterator(const const_reverse_iterator&)
    const_reverse_iterator(const reverse_iterator&)
    const_reverse_iterator& operator=(const reverse_iterator&)
    const_reverse_iterator& operator=(const const_reverse_iterator&)
    const value_type& operator*()
    const_reverse_iterator operator++()
    const_reverse_iterator operator++(int)
    const_reverse_iterator operator--()
    const_reverse_iterator operator--(int)
    const_iterator base()
    bint operator==(reverse_iterator)
    bint operator!=(reverse_iterator)
    bint operator==(const_reverse_iterator)
    bint operator!=(const_reverse_iterator)

reverse_iterator rbegin()
const_reverse_iterator crbegin()
const_reverse_iterator const_rbegin "crbegin"()
reverse_iterator rend()
const_reverse_iterator crend()
const_reverse_iterator const_rend "crend"()
