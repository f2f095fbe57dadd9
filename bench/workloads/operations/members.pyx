# cython: boundscheck=False, wraparound=False
"""Loops over what objects and the module hold: pointers, memoryviews, arrays and other objects."""
import array
import numpy as np
cimport numpy as cnp
from cpython cimport array
from libc.stdlib cimport calloc, free

cdef struct Point:
    double x, y, vx, vy

cdef double[:] SAMPLES
cdef double GAIN = 0.5

cdef class Series:
    cdef double *items
    cdef int *counts
    cdef Point *points
    cdef double[:] values
    cdef array.array packed
    cdef cnp.ndarray numbers
    cdef Series inner
    cdef int size, width
    cdef double step

    def __cinit__(self, int size, Series inner=None):
        self.size, self.width, self.step, self.inner = size, int(size ** 0.5), 0.25, inner
        self.items = <double *>calloc(size, sizeof(double))
        self.counts = <int *>calloc(size, sizeof(int))
        self.points = <Point *>calloc(size, sizeof(Point))
        self.values, self.numbers, self.packed = np.ones(size), np.ones(size), array.array("d", [1] * size)
        for i in range(size):
            self.items[i] = i % 7 - 3
            self.points[i].vx = self.points[i].vy = i

    def __dealloc__(self):
        free(self.items)
        free(self.counts)
        free(self.points)

    cdef double checksum(self):
        cdef int last = self.size - 1
        return (self.items[last] + self.counts[1] + self.points[last].x + self.values[last] + self.packed[last]
                + self.numbers[last])

    cpdef add(self, Series other, Series result):
        cdef int i
        for i in range(self.size):
            result.items[i] = self.items[i] + other.items[i]

    cpdef add_views(self, Series other):
        cdef int i
        for i in range(self.size):
            self.values[i] += other.values[i] * self.step

    cpdef add_to_inner(self):
        cdef int i
        for i in range(self.inner.size):
            self.inner.values[i] += self.step

    cpdef rectify(self, Series other):
        cdef int i = 0
        while i < self.size:
            self.items[i] = other.items[i] if other.items[i] > 0 else 0
            i += 1

    cpdef multiply(self, Series other, Series result):
        cdef int i, j, k
        for i in range(self.width):
            for k in range(self.width):
                for j in range(self.width):
                    result.items[i * result.width + j] += (
                        self.items[i * self.width + k] * other.items[k * other.width + j])

    cpdef count(self):
        cdef int i
        for i in range(self.size):
            self.counts[self.items[i] > self.step] += 1

    cpdef move(self):
        cdef int i
        for i in range(self.size):
            self.points[i].x += self.points[i].vx * self.step
            self.points[i].y += self.points[i].vy * self.step

    cpdef clear_column(self, int column):
        cdef int row
        for row in range(self.width):
            self.items[row * self.width + column] = 0

    cpdef swap_pairs(self):
        cdef int i
        for i in range(0, self.size - 1, 2):
            self.items[i], self.items[i + 1] = self.items[i + 1], self.items[i]

    cpdef add_to_packed(self):
        cdef int i
        for i in range(self.size):
            self.packed.data.as_doubles[i] += self.step

    cpdef add_to_numbers(self):
        cdef int i
        for i in range(self.size):
            (<double *>self.numbers.data)[i] += self.step

def op_series_add(long n, int size):
    cdef Series series = Series(size), other = Series(size), result = Series(size)
    for _ in range(n):
        series.add(other, result)
    return result.checksum()

def op_series_add_views(long n, int size):
    cdef Series series = Series(size), other = Series(size)
    for _ in range(n):
        series.add_views(other)
    return series.checksum()

def op_series_add_to_inner(long n, int size):
    cdef Series series = Series(size, Series(size))
    for _ in range(n):
        series.add_to_inner()
    return series.inner.checksum()

def op_series_rectify(long n, int size):
    cdef Series series = Series(size), other = Series(size)
    for _ in range(n):
        series.rectify(other)
    return series.checksum()

def op_series_multiply(long n, int size):
    cdef Series series = Series(size), other = Series(size), result = Series(size)
    for _ in range(n):
        series.multiply(other, result)
    return result.checksum()

def op_series_count(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.count()
    return series.checksum()

def op_series_move(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.move()
    return series.checksum()

def op_series_clear_column(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.clear_column(0)
    return series.checksum()

def op_series_swap_pairs(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.swap_pairs()
    return series.checksum()

def op_series_add_to_packed(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.add_to_packed()
    return series.checksum()

def op_series_add_to_numbers(long n, int size):
    cdef Series series = Series(size)
    for _ in range(n):
        series.add_to_numbers()
    return series.checksum()

cpdef amplify(double[:] source):
    cdef Py_ssize_t i
    for i in range(SAMPLES.shape[0]):
        SAMPLES[i] += source[i] * GAIN

def op_global_view(long n, int size):
    global SAMPLES
    cdef double[:] source = np.ones(size)
    SAMPLES = np.ones(size)
    for _ in range(n):
        amplify(source)
    return SAMPLES[size - 1]
