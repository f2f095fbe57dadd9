"""Loops that call small C functions poll between strips, and functions that take views are inlined through a caller."""

from array import array

import pytest
from data_files import verified_ir
from test_short_loops import stops_at_ctrl_c

SOURCE = """
cdef long checked(long value) except -1:
    if value == 70_001:
        raise ValueError(str(value))
    return value & 7
cdef long twice(long value) except -1:
    return checked(value) + checked(value + 1)
def total(long start, long stop):
    cdef long i = -1, found = 0
    try:
        for i in range(start, stop):
            found += twice(i)
    except ValueError:
        found = -found
    return i, found
cdef long slow(long value) noexcept:
    cdef long i
    for i in range(100_000):
        value = value * 31 + i
    return value
def patient(long stop):
    cdef long i, found = 0
    for i in range(stop):
        found = slow(found)
    return found
cdef long root(long[:] parents, long node):
    while parents[node] != node:
        node = parents[node]
    return node
cdef bint related(long[:] parents, long a, long b):
    return root(parents, a) == root(parents, b)
def relatives(long[:] parents, long node):
    return [other for other in range(len(parents)) if related(parents, node, other)]
"""


@pytest.fixture
def module(compiled):
    return compiled(SOURCE, name="helped")


def test_which_functions_get_what():
    functions = verified_ir(SOURCE, True)[0]
    assert {function.name for function in functions for op in function.ops()
            if hasattr(op, "primitive") and "> 65536" in op.primitive.code} & {"total", "patient"} == {"total"}
    assert {function.name for function in functions if function.always_inline} == {"root", "related"}


def test_results(module):
    def expected(start, stop):
        return sum((i & 7) + ((i + 1) & 7) for i in range(start, stop))

    assert module.total(5, 5) == (-1, 0)
    assert module.total(-70_000, 70_000) == (69_999, expected(-70_000, 70_000))
    assert module.total(0, 200_000) == (70_000, -expected(0, 70_000))
    assert module.relatives(array("l", [0, 0, 2, 1, 2]), 3) == [0, 1, 3]
    with pytest.raises(IndexError):
        module.relatives(array("l", [0, 5]), 0)


@pytest.mark.parametrize("call", ["total(10**5, 2**62)", "patient(2**62)"])
def test_ctrl_c(module, tmp_path, call):
    stops_at_ctrl_c(tmp_path, "helped", call)
