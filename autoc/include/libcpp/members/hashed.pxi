# Of the sets and maps that are hash tables.

include "forward.pxi"
include "sized.pxi"
include "keyed.pxi"

void reserve(size_t count) except +
void rehash(size_t buckets) except +
float load_factor() const
float max_load_factor()
void max_load_factor(float limit)
size_t bucket(const Key& key) const
size_t bucket_size(size_t bucket) const
size_t bucket_count() const
size_t max_bucket_count() const
