# size: 300000
"""Rows and windows of memoryviews, and views taken from objects."""
from array import array

cdef double ends(double[:] row):
    return row[0] + row[row.shape[0] - 1]

def first(double[:] items):
    return items[0]

def run(int n):
    cdef int i
    cdef double total = 0
    flat = array("d", range(64))
    cdef double[:, :] grid = memoryview(flat).cast("B").cast("d", (8, 8))
    cdef double[:] line = flat, window
    for i in range(n):
        window = line[i & 15:40:2]
        total += ends(grid[i & 7]) + ends(grid[:, i & 7]) + ends(window[1:])
        line[56:60] = line[0:4]
        if i & 7 == 0:
            total += first(flat) + first(window)
    return total
