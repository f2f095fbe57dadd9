# Of the sets and maps that are trees.

include "bidirectional.pxi"
include "sized.pxi"
include "keyed.pxi"

iterator lower_bound(const Key& key)
const_iterator lower_bound(const Key& key) const
const_iterator const_lower_bound "lower_bound"(const Key& key) const
iterator upper_bound(const Key& key)
const_iterator upper_bound(const Key& key) const
const_iterator const_upper_bound "upper_bound"(const Key& key) const
