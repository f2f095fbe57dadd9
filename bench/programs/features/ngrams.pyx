# size: 60000
# distutils: language = c++
"""Splits bytes into words, numbers them, and counts pairs in hash maps."""
from cython.operator cimport dereference as deref, preincrement as inc
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport sort
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

cdef vector[string] split(const string& text):
    cdef vector[string] words
    cdef string word
    cdef char c
    cdef size_t i
    for i in range(text.size()):
        c = text[i]
        if c == b' ':
            if not word.empty():
                words.push_back(word)
                word.clear()
        else:
            word.push_back(c)
    return words

def count_pairs(bytes text):
    cdef vector[string] words = split(text)
    cdef unordered_map[string, int] numbers
    cdef unordered_map[uint64_t, int] pairs
    cdef uint64_t previous = 0, number
    cdef vector[int] counts
    for word in words:
        if numbers.find(word) == numbers.end():
            number = numbers.size()
            numbers[word] = number
        number = numbers[word]
        pairs[previous << 32 | number] += 1
        previous = number
    cdef unordered_map[uint64_t, int].iterator it = pairs.begin()
    while it != pairs.end():
        counts.push_back(deref(it).second)
        inc(it)
    sort(counts.begin(), counts.end())
    return [numbers.size(), counts.size(), counts.back()]

def run(int n):
    text = b" ".join([b"w%d" % (k * k % 1009 % 300) for k in range(2000)]) * (n // 2000 + 1)
    return [count_pairs(text) for _ in range(5)]
