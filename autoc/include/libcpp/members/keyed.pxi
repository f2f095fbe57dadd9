# Of every set and map, whose keys are `Key`.

ctypedef Key key_type
void clear()
size_t count(const Key& key) const
bint contains(const Key& key) const  # C++20
iterator find(const Key& key)
const_iterator find(const Key& key) const
const_iterator const_find "find"(const Key& key) const
pair[iterator, iterator] equal_range(const Key& key)
pair[const_iterator, const_iterator] equal_range(const Key& key) const
pair[const_iterator, const_iterator] const_equal_range "equal_range"(const Key& key) const
void insert[Input](Input first, Input last) except +
size_t erase(const Key& key)
iterator insert(iterator hint, const value_type& value) except +
iterator insert(iterator hint, value_type&& value) except +
iterator insert(const_iterator hint, const value_type& value) except +
iterator insert(const_iterator hint, value_type&& value) except +
iterator emplace_hint(iterator hint, ...) except +
iterator emplace_hint(const_iterator hint, ...) except +
iterator erase(iterator position)
iterator erase(const_iterator position)
iterator erase(iterator first, iterator last)
iterator erase(const_iterator first, const_iterator last)
