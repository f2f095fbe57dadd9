# size: 8000
"""A k-d tree of extension objects over the rows of an array, and nearest-neighbour queries."""
import numpy as np
from libc.math cimport INFINITY

cdef double distance(double[:] a, double[:] b):
    cdef double total = 0
    cdef int k
    for k in range(a.shape[0]):
        total += (a[k] - b[k]) ** 2
    return total

cdef class Node:
    cdef Node left, right
    cdef double[:] point
    cdef int axis, index

    cdef void insert(self, double[:] point, int index):
        if point[self.axis] < self.point[self.axis]:
            if self.left is None:
                self.left = leaf(point, (self.axis + 1) % point.shape[0], index)
            else:
                self.left.insert(point, index)
        elif self.right is None:
            self.right = leaf(point, (self.axis + 1) % point.shape[0], index)
        else:
            self.right.insert(point, index)

    cdef void search(self, double[:] query, double *best, int *found):
        cdef double here = distance(self.point, query), gap = query[self.axis] - self.point[self.axis]
        cdef Node near = self.left if gap < 0 else self.right
        cdef Node far = self.right if gap < 0 else self.left
        if here < best[0]:
            best[0], found[0] = here, self.index
        if near is not None:
            near.search(query, best, found)
        if far is not None and gap * gap < best[0]:
            far.search(query, best, found)

cdef Node leaf(double[:] point, int axis, int index):
    cdef Node node = Node.__new__(Node)
    node.point, node.axis, node.index = point, axis, index
    return node

def run(int n):
    cdef double[:, :] points = np.random.default_rng(1).random((2 * n, 3))
    cdef Node root = leaf(points[0], 0, 0)
    cdef int i, found = 0
    cdef double best
    cdef long total = 0
    for i in range(1, n):
        root.insert(points[i], i)
    for i in range(n, 2 * n):
        best = INFINITY
        root.search(points[i], &best, &found)
        total += found
    return total
