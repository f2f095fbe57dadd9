# size: 3000
# distutils: language = c++
"""Filling a vector, and reading it by index."""
from libcpp.vector cimport vector

def run(int n):
    cdef vector[int] items
    cdef long total = 0
    cdef int i, turn
    cdef size_t k
    for turn in range(n):
        items.clear()
        for i in range(5000):
            items.push_back(i ^ turn)
        for k in range(items.size()):
            total += items[k]
    return total
