# <string>

cdef extern from "<string>" namespace "std" nogil:
    const size_t npos "std::string::npos"

    cppclass string:
        include "members/text.pxi"
        string() except +
        string(const string& text, size_t text_start) except +
        string(const string& text) except +
        string(const string& text, size_t text_start, size_t text_count) except +
        string(const char* text) except +
        string(const char* text, size_t text_count) except +
        string(size_t copies, char c) except +
        void string[Input](Input first, Input last) except +
        string& operator=(const string&) except +
        string& operator=(const char*) except +
        string& operator=(char) except +
        string operator+(const string&) except + const
        string operator+(const char*) except + const
        string operator+(char) except + const
        string& operator+=(const string&) except +
        string& operator+=(const char*) except +
        string& operator+=(char) except +
        void swap(string&)

        char& operator[](size_t index)
        const char& operator[](size_t index) const
        char& at(size_t index) except +
        const char& at(size_t index) except + const
        char& front()
        const char& front() const
        char& back()
        const char& back() const
        const char* c_str() const
        char* data()
        const char* data() const
        const char* const_data "data"() const
        size_t capacity() const
        void reserve(size_t count) except +
        void shrink_to_fit() except +
        void resize(size_t count) except +
        void resize(size_t count, char c) except +
        void clear()
        void push_back(char c) except +
        void pop_back()

        string& assign(const string& text) except +
        string& assign(const string& text, size_t text_start, size_t text_count) except +
        string& assign(const char* text) except +
        string& assign(const char* text, size_t text_count) except +
        string& assign(size_t copies, char c) except +
        string& assign[Input](Input first, Input last) except +

        string& append(const string& text) except +
        string& append(const string& text, size_t text_start, size_t text_count) except +
        string& append(const char* text) except +
        string& append(const char* text, size_t text_count) except +
        string& append(size_t copies, char c) except +
        string& append[Input](Input first, Input last) except +

        string& insert(size_t start, const string& text) except +
        string& insert(size_t start, const string& text, size_t text_start, size_t text_count) except +
        string& insert(size_t start, const char* text) except +
        string& insert(size_t start, const char* text, size_t text_count) except +
        string& insert(size_t start, size_t copies, char c) except +
        iterator insert(iterator position, char c) except +
        iterator insert(iterator position, size_t copies, char c) except +
        iterator insert[Input](iterator position, Input first, Input last) except +

        string& replace(size_t start, size_t count, const string& text) except +
        string& replace(size_t start, size_t count, const string& text, size_t text_start, size_t text_count) except +
        string& replace(size_t start, size_t count, const char* text) except +
        string& replace(size_t start, size_t count, const char* text, size_t text_count) except +
        string& replace(size_t start, size_t count, size_t copies, char c) except +
        string& replace(iterator first, iterator last, const string& text) except +
        string& replace[Input](iterator first, iterator last, Input text_first, Input text_last) except +

        string& erase() except +
        string& erase(size_t start) except +
        string& erase(size_t start, size_t count) except +
        iterator erase(iterator position)
        iterator erase(const_iterator position)
        iterator erase(iterator first, iterator last)
        iterator erase(const_iterator first, const_iterator last)

        int compare(const string& other) const
        int compare(size_t start, size_t count, const string& other) except + const
        int compare(size_t start, size_t count, const string& other, size_t other_start, size_t other_count) except + const
        bint operator==(const string&) const
        bint operator!=(const string&) const
        bint operator<(const string&) const
        bint operator<=(const string&) const
        bint operator>(const string&) const
        bint operator>=(const string&) const
        size_t find(const string& text) const
        size_t find(const string& text, size_t start) const
        size_t rfind(const string& text) const
        size_t rfind(const string& text, size_t start) const
        size_t find_first_of(const string& text) const
        size_t find_first_of(const string& text, size_t start) const
        size_t find_last_of(const string& text) const
        size_t find_last_of(const string& text, size_t start) const
        size_t find_first_not_of(const string& text) const
        size_t find_first_not_of(const string& text, size_t start) const
        size_t find_last_not_of(const string& text) const
        size_t find_last_not_of(const string& text, size_t start) const
        bint starts_with(const string& text) const
        bint ends_with(const string& text) const
        bint contains(const string& text) const
        string substr() except + const
        string substr(size_t start) except + const
        string substr(size_t start, size_t count) except + const

    string operator+(const char*, const string&) except +
    string operator+(char, const string&) except +

    string to_string(int value) except +
    string to_string(long value) except +
    string to_string(long long value) except +
    string to_string(unsigned int value) except +
    string to_string(unsigned long value) except +
    string to_string(unsigned long long value) except +
    string to_string(size_t value) except +
    string to_string(ssize_t value) except +
    string to_string(float value) except +
    string to_string(double value) except +
    string to_string(long double value) except +

    int stoi(const string& text) except +
    int stoi(const string& text, size_t* used) except +
    int stoi(const string& text, size_t* used, int base) except +
    long stol(const string& text) except +
    long stol(const string& text, size_t* used) except +
    long stol(const string& text, size_t* used, int base) except +
    long long stoll(const string& text) except +
    long long stoll(const string& text, size_t* used) except +
    long long stoll(const string& text, size_t* used, int base) except +
    unsigned long stoul(const string& text) except +
    unsigned long stoul(const string& text, size_t* used) except +
    unsigned long stoul(const string& text, size_t* used, int base) except +
    unsigned long long stoull(const string& text) except +
    unsigned long long stoull(const string& text, size_t* used) except +
    unsigned long long stoull(const string& text, size_t* used, int base) except +
    float stof(const string& text) except +
    float stof(const string& text, size_t* used) except +
    double stod(const string& text) except +
    double stod(const string& text, size_t* used) except +
    long double stold(const string& text) except +
    long double stold(const string& text, size_t* used) except +
