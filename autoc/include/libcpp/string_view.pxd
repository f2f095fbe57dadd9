# <string_view>, C++17

cdef extern from "<string_view>" namespace "std" nogil:
    const size_t npos "std::string_view::npos"

    cppclass string_view:
        include "members/text.pxi"
        string_view()
        string_view(const string_view& text)
        string_view(const char* text)
        string_view(const char* text, size_t count)
        string_view& operator=(const string_view&)
        void swap(string_view&)

        const char& operator[](size_t index) const
        const char& at(size_t index) except + const
        const char& front() const
        const char& back() const
        const char* data() const
        void remove_prefix(size_t count)
        void remove_suffix(size_t count)

        int compare(string_view other) const
        int compare(size_t start, size_t count, string_view other) except + const
        int compare(size_t start, size_t count, string_view other, size_t other_start, size_t other_count) except + const
        bint operator==(string_view) const
        bint operator!=(string_view) const
        bint operator<(string_view) const
        bint operator<=(string_view) const
        bint operator>(string_view) const
        bint operator>=(string_view) const
        size_t find(string_view text) const
        size_t find(string_view text, size_t start) const
        size_t rfind(string_view text) const
        size_t rfind(string_view text, size_t start) const
        size_t find_first_of(string_view text) const
        size_t find_first_of(string_view text, size_t start) const
        size_t find_last_of(string_view text) const
        size_t find_last_of(string_view text, size_t start) const
        size_t find_first_not_of(string_view text) const
        size_t find_first_not_of(string_view text, size_t start) const
        size_t find_last_not_of(string_view text) const
        size_t find_last_not_of(string_view text, size_t start) const
        bint starts_with(string_view text) const
        bint ends_with(string_view text) const
        bint contains(string_view text) const
        string_view substr() except + const
        string_view substr(size_t start) except + const
        string_view substr(size_t start, size_t count) except + const
