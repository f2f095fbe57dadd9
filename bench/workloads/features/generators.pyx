# size: 500000
"""Long generators, delegation, and many short ones."""

def count(int n):
    cdef int i
    for i in range(n):
        yield i

def doubled(items):
    for item in items:
        yield item * 2

def chained(int n):
    yield from count(n)
    yield from doubled(count(n))

def run(int n):
    total = sum(chained(n))
    for i in range(n // 4):
        for item in count(2):
            total += item
    return total + sum(x & 3 for x in count(n))
