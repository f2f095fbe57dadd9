# size: 3000
# distutils: language = c++
"""Lists, dicts and bytes to C++ containers and back."""
from libcpp.map cimport map
from libcpp.string cimport string
from libcpp.vector cimport vector

def run(int n):
    cdef vector[int] numbers
    cdef vector[string] words
    cdef map[int, double] table
    items, names, pairs = list(range(500)), [b"word%d" % i for i in range(50)], {i: i / 2 for i in range(50)}
    total = 0
    for _ in range(n):
        numbers, words, table = items, names, pairs
        back = [numbers, words, table]
        total += sum([len(each) for each in back])
    return total
