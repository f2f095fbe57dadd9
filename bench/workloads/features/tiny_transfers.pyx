# size: 400000
"""Fills, copies and loops over memoryviews of 4 to 16 items."""
from array import array

def run(int n):
    cdef double[:, :] grid = memoryview(array("d", range(16))).cast("B").cast("d", (4, 4))
    cdef double[:] line = array("d", range(16)), row = array("d", range(4))
    cdef double total = 0, item
    cdef int turn
    for turn in range(n):
        line[:] = turn
        row[:] = grid[turn & 3]
        line[2:6] = row
        for item in line:
            total += item
    return total
