# size: 400000
"""Instances of cdef classes that escape, made by name, with keywords and through a variable."""

cdef class Node:
    cdef public object value
    cdef public Node following
    cdef readonly int depth

    def __init__(self, value, Node following=None):
        self.value = value
        self.following = following
        self.depth = following.depth + 1 if following is not None else 0

cdef class Point:
    cdef public double x, y

    def __cinit__(self, double x, double y):
        self.x = x
        self.y = y

    def __add__(self, Point other):
        return Point(self.x + other.x, self.y + other.y)

    def norm(self):
        return abs(self.x) + abs(self.y)

def run(int n):
    cdef int i
    makers = [Point]
    total = 0.0
    for i in range(n):
        node = Node(i, following=Node(None))
        point = makers[0](i, 1.0) + Point(y=2.0, x=1.0)
        total += point.norm() + point.x + node.depth
    return total
