# What string and string_view share.

ctypedef char value_type
include "random_access.pxi"
include "sized.pxi"

size_t length() const
size_t copy(char* dest, size_t count) except + const
size_t copy(char* dest, size_t count, size_t start) except + const
int compare(const char* other) const
int compare(size_t start, size_t count, const char* other) except + const
int compare(size_t start, size_t count, const char* other, size_t other_count) except + const
bint operator==(const char*) const
bint operator!=(const char*) const
bint operator<(const char*) const
bint operator<=(const char*) const
bint operator>(const char*) const
bint operator>=(const char*) const

size_t find(const char* text) const
size_t find(const char* text, size_t start) const
size_t find(const char* text, size_t start, size_t count) const
size_t find(char c) const
size_t find(char c, size_t start) const

size_t rfind(const char* text) const
size_t rfind(const char* text, size_t start) const
size_t rfind(const char* text, size_t start, size_t count) const
size_t rfind(char c) const
size_t rfind(char c, size_t start) const

size_t find_first_of(const char* text) const
size_t find_first_of(const char* text, size_t start) const
size_t find_first_of(const char* text, size_t start, size_t count) const
size_t find_first_of(char c) const
size_t find_first_of(char c, size_t start) const

size_t find_last_of(const char* text) const
size_t find_last_of(const char* text, size_t start) const
size_t find_last_of(const char* text, size_t start, size_t count) const
size_t find_last_of(char c) const
size_t find_last_of(char c, size_t start) const

size_t find_first_not_of(const char* text) const
size_t find_first_not_of(const char* text, size_t start) const
size_t find_first_not_of(const char* text, size_t start, size_t count) const
size_t find_first_not_of(char c) const
size_t find_first_not_of(char c, size_t start) const

size_t find_last_not_of(const char* text) const
size_t find_last_not_of(const char* text, size_t start) const
size_t find_last_not_of(const char* text, size_t start, size_t count) const
size_t find_last_not_of(char c) const
size_t find_last_not_of(char c, size_t start) const

# C++20, and `contains` C++23
bint starts_with(const char* text) const
bint starts_with(char c) const
bint ends_with(const char* text) const
bint ends_with(char c) const
bint contains(const char* text) const
bint contains(char c) const
