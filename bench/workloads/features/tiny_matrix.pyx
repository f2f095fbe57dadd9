# size: 500000
"""Products of 3x3 matrices."""
from array import array

cdef void multiply(double[:, :] a, double[:, :] b, double[:, :] out):
    cdef Py_ssize_t i, j, k
    cdef double total
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            total = 0
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total

def matrix():
    return memoryview(array("d", range(9))).cast("B").cast("d", (3, 3))

def run(int n):
    cdef double[:, :] a = matrix(), b = matrix(), out = matrix()
    cdef double total = 0
    cdef int turn
    for turn in range(n):
        a[0, 0] = turn
        multiply(a, b, out)
        total += out[0, 1]
    return total
