"""Total escape time over a square of the complex plane. Rows differ in cost, and hardly any memory is touched."""
from cython.parallel import prange


cdef int escape_time(double real, double imaginary, int limit) noexcept nogil:
    cdef double x = 0, y = 0
    cdef int steps = 0
    while steps < limit and x * x + y * y <= 4:
        x, y = x * x - y * y + real, 2 * x * y + imaginary
        steps += 1
    return steps


def serial(int size):
    cdef long total = 0
    cdef int row, column
    for row in range(size):
        for column in range(size):
            total += escape_time(3.0 * column / size - 2, 3.0 * row / size - 1.5, 500)
    return total


def parallel(int size, int threads):
    cdef long total = 0
    cdef int row, column
    for row in prange(size, nogil=True, schedule="dynamic", num_threads=threads):
        for column in range(size):
            total += escape_time(3.0 * column / size - 2, 3.0 * row / size - 1.5, 500)
    return total
