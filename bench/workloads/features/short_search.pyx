# size: 400000
"""Searches that end after 30 to 150 items."""
from array import array

cdef Py_ssize_t index_of(int[:] items, int wanted):
    cdef Py_ssize_t i
    for i in range(items.shape[0]):
        if items[i] == wanted:
            return i
    return -1

def run(int n):
    cdef int[:] items = array("i", range(160))
    cdef long total = 0
    cdef int turn
    for turn in range(n):
        total += index_of(items, 30 + turn % 120)
    return total
