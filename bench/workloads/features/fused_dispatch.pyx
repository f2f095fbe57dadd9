# size: 50000
"""Calls of a def function whose memoryview has a fused item type."""
from array import array

ctypedef fused number:
    int
    long
    float
    double

def first(number[:] items):
    return items[0]

def run(int n):
    arrays = [array(code, [1, 2, 3]) for code in "ilfd"]
    cdef double total = 0
    cdef int turn
    for turn in range(n):
        total += first(arrays[turn & 3])
    return total
