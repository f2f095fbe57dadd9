# <stdlib.h>

from libc.string cimport const_char, const_void

cdef extern from "<stdlib.h>" nogil:
    enum:
        EXIT_SUCCESS, EXIT_FAILURE, RAND_MAX

    ctypedef struct div_t:
        int quot, rem

    ctypedef struct ldiv_t:
        long quot, rem

    ctypedef struct lldiv_t:
        long long quot, rem

    void* malloc(size_t size)
    void* calloc(size_t count, size_t size)
    void* realloc(void* ptr, size_t size)
    void* aligned_alloc(size_t alignment, size_t size)
    void free(void* ptr)

    int atoi(const char* string)
    long atol(const char* string)
    long long atoll(const char* string)
    double atof(const char* string)
    long strtol(const char* string, char** end, int base)
    unsigned long strtoul(const char* string, char** end, int base)
    long long strtoll(const char* string, char** end, int base)
    unsigned long long strtoull(const char* string, char** end, int base)
    float strtof(const char* string, char** end)
    double strtod(const char* string, char** end)
    long double strtold(const char* string, char** end)

    int rand()
    void srand(unsigned int seed)

    void abort()
    void exit(int status)
    void _Exit(int status)
    int atexit(void (*function)() noexcept)
    char* getenv(const char* name)
    int system(const char* command)

    void qsort(void* array, size_t count, size_t size, int (*compare)(const void*, const void*) noexcept)
    void* bsearch(
        const void* key, const void* array, size_t count, size_t size,
        int (*compare)(const void*, const void*) noexcept)

    int abs(int number)
    long labs(long number)
    long long llabs(long long number)
    div_t div(int numerator, int denominator)
    ldiv_t ldiv(long numerator, long denominator)
    lldiv_t lldiv(long long numerator, long long denominator)
