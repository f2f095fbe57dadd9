# size: 10
"""Copies of a 700x700 matrix: transposed, shifted over itself, and of every other column."""
from array import array

def matrix():
    return memoryview(array("d", range(700 * 700))).cast("B").cast("d", (700, 700))

def run(int n):
    cdef double[:, :] a = matrix(), b = matrix()
    cdef int turn
    for turn in range(n):
        b[...] = a.T
        b[1:] = b[:699]
        a[:, ::2] = b[:, 1::2]
    return a[5, 6] + b[600, 7]
