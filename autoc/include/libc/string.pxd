# <string.h>

cdef extern from "<string.h>" nogil:
    # From the time when the language had no `const`.
    ctypedef const char const_char "const char"
    ctypedef const signed char const_schar "const signed char"
    ctypedef const unsigned char const_uchar "const unsigned char"
    ctypedef const void const_void "const void"

    void* memcpy(void* pto, const void* pfrom, size_t size)
    void* memmove(void* pto, const void* pfrom, size_t size)
    void* memset(void* block, int c, size_t size)
    int memcmp(const void* a, const void* b, size_t size)
    void* memchr(const void* block, int c, size_t size)
    void* memrchr(const void* block, int c, size_t size)

    size_t strlen(const char* s)
    size_t strnlen(const char* s, size_t size)
    char* strcpy(char* dest, const char* src)
    char* strcat(char* dest, const char* src)
    char* strncpy(char* dest, const char* src, size_t size)
    char* strncat(char* dest, const char* src, size_t size)
    char* strdup(const char* s)
    char* strndup(const char* s, size_t size)
    int strcmp(const char* a, const char* b)
    int strcasecmp(const char* a, const char* b)
    int strcoll(const char* a, const char* b)
    int strncmp(const char* a, const char* b, size_t size)
    int strncasecmp(const char* a, const char* b, size_t size)
    size_t strxfrm(char* dest, const char* src, size_t size)
    char* strchr(const char* s, int c)
    char* strrchr(const char* s, int c)
    char* strstr(const char* haystack, const char* needle)
    char* strcasestr(const char* haystack, const char* needle)
    size_t strspn(const char* s, const char* characters)
    size_t strcspn(const char* s, const char* characters)
    char* strpbrk(const char* s, const char* characters)
    char* strtok(char* s, const char* delimiters)
    char* strtok_r(char* s, const char* delimiters, char** state)
    char* strsep(char** s, const char* delimiters)
    char* strerror(int errnum)
