# Of every container that knows its size.

ctypedef size_t size_type
ctypedef ptrdiff_t difference_type
bint empty() const
size_t size() const
size_t max_size() const
