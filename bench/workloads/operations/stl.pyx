# distutils: language = c++
"""Python's containers to those of C++, and back."""
from libcpp.map cimport map
from libcpp.pair cimport pair
from libcpp.string cimport string
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

def op_vector_from_list(int n, int size):
    cdef vector[int] r
    items = list(range(size))
    for _ in range(n):
        r = items
    return r

def op_vector_from_range(int n, int size):
    cdef vector[int] r
    items = range(size)
    for _ in range(n):
        r = items
    return r

def op_vector_to_list(int n, int size):
    cdef vector[double] items = range(size)
    cdef object r
    for _ in range(n):
        r = items
    return r

def op_vector_of_strings(int n, int size):
    cdef vector[string] words
    cdef object r = [b"word%d" % i for i in range(size)]
    for _ in range(n):
        words = r
        r = words
    return r

def op_vector_of_vectors(int n, int size):
    cdef vector[vector[int]] rows
    cdef object r = [[i, i] for i in range(size)]
    for _ in range(n):
        rows = r
        r = rows
    return r

def op_string_both_ways(int n, int size):
    cdef string text
    cdef object r = b"x" * size
    for _ in range(n):
        text = r
        r = text
    return r

def op_map_both_ways(int n, int size):
    cdef map[int, double] table
    cdef object r = {i: i / 2 for i in range(size)}
    for _ in range(n):
        table = r
        r = table
    return r

def op_set_both_ways(int n, int size):
    cdef unordered_set[long] members
    cdef object r = set(range(size))
    for _ in range(n):
        members = r
        r = members
    return r

def op_pair_both_ways(int n):
    cdef pair[int, double] both
    cdef object r = (1, 2.5)
    for _ in range(n):
        both = r
        r = both
    return r
