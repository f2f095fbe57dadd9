# size: 3000000
"""A search of four items, in a cdef function that takes a memoryview."""
from array import array

cdef Py_ssize_t position(int[:] items, int wanted):
    cdef Py_ssize_t i
    for i in range(items.shape[0]):
        if items[i] == wanted:
            return i
    return -1

def run(int n):
    cdef int[:] items = array("i", range(4))
    cdef long total = 0
    cdef int turn
    for turn in range(n):
        total += position(items, turn & 3)
    return total
