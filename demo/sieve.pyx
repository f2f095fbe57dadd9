"""The sieve of Eratosthenes, on memory from malloc."""
from libc.stdlib cimport calloc, free


def count_primes(Py_ssize_t limit):
    cdef Py_ssize_t n, multiple, count = 0
    cdef char *crossed = <char *>calloc(limit, 1)
    if crossed == NULL:
        raise MemoryError
    try:
        for n in range(2, limit):
            if not crossed[n]:
                count += 1
                for multiple in range(n * n, limit, n):
                    crossed[multiple] = True
    finally:
        free(crossed)
    return count
