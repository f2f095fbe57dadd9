"""A wrapped function of the C library."""

cdef extern from "<stdlib.h>":
    long strtol(const char *text, char **end, int base)


def sum_of_numbers(bytes text):
    cdef char *position = text
    cdef char *end
    cdef long total = 0
    while True:
        total += strtol(position, &end, 10)
        if end == position:
            return total
        position = end
