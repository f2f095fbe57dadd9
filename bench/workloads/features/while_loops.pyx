# size: 20000
"""Sums of 1,000 items by `while`, with an index and with a pointer."""
from array import array

cdef long by_index(int[:] items):
    cdef Py_ssize_t i = 0
    cdef long total = 0
    while i < items.shape[0]:
        total += items[i]
        i += 1
    return total

cdef long by_pointer(int *item, int *end):
    cdef long total = 0
    while item < end:
        total += item[0]
        item += 1
    return total

def run(int n):
    cdef int[:] items = array("i", range(1000))
    cdef long total = 0
    cdef int turn
    for turn in range(n):
        items[turn % 1000] += 1
        total += by_index(items) + by_pointer(&items[0], &items[0] + 1000)
    return total
