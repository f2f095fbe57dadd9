# What string and string_view share.

ctypedef char value_type
include "random_access.pxi"
include "sized.pxi"

size_t length() const
size_t copy(char* dest, size_t count) except +
size_t copy(char* dest, size_t count, size_t start) except +
int compare(const char* other)
int compare(size_t start, size_t count, const char* other) except +
int compare(size_t start, size_t count, const char* other, size_t other_count) except +
bint operator==(const char*)
bint operator!=(const char*)
bint operator<(const char*)
bint operator<=(const char*)
bint operator>(const char*)
bint operator>=(const char*)

size_t find(const char* text)
size_t find(const char* text, size_t start)
size_t find(const char* text, size_t start, size_t count)
size_t find(char c)
size_t find(char c, size_t start)

size_t rfind(const char* text)
size_t rfind(const char* text, size_t start)
size_t rfind(const char* text, size_t start, size_t count)
size_t rfind(char c)
size_t rfind(char c, size_t start)

size_t find_first_of(const char* text)
size_t find_first_of(const char* text, size_t start)
size_t find_first_of(const char* text, size_t start, size_t count)
size_t find_first_of(char c)
size_t find_first_of(char c, size_t start)

size_t find_last_of(const char* text)
size_t find_last_of(const char* text, size_t start)
size_t find_last_of(const char* text, size_t start, size_t count)
size_t find_last_of(char c)
size_t find_last_of(char c, size_t start)

size_t find_first_not_of(const char* text)
size_t find_first_not_of(const char* text, size_t start)
size_t find_first_not_of(const char* text, size_t start, size_t count)
size_t find_first_not_of(char c)
size_t find_first_not_of(char c, size_t start)

size_t find_last_not_of(const char* text)
size_t find_last_not_of(const char* text, size_t start)
size_t find_last_not_of(const char* text, size_t start, size_t count)
size_t find_last_not_of(char c)
size_t find_last_not_of(char c, size_t start)

# C++20, and `contains` C++23
bint starts_with(const char* text)
bint starts_with(char c)
bint ends_with(const char* text)
bint ends_with(char c)
bint contains(const char* text)
bint contains(char c)
