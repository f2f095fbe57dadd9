"""Constructors that are followed in line, and instances that live on the C stack."""

import sys

import pytest
from data_files import verified_ir

SOURCE = """
cimport cython
kept = []

cdef class Vec:
    cdef readonly double x, y
    cdef readonly int tag
    def __init__(self, double x, double y):
        "Only stores."
        self.x = x
        self.y = y
    cdef Vec plus(self, Vec other):
        return Vec(self.x + other.x, self.y + other.y)
    cdef Vec turned(self):
        if self.x == 0:
            raise ValueError("upright")
        return Vec(y=self.x, x=-self.y)
    cpdef double dot(self, Vec other):
        return self.x * other.x + self.y * other.y
    cpdef double square(self):
        return self.x * self.x + self.y * self.y
    cdef Vec itself(self):
        return self
    cdef void keep(self):
        kept.append(self)

cdef class Mirrored(Vec):
    cdef Vec plus(self, Vec other):
        return Mirrored(self.x - other.x, self.y - other.y)

@cython.final
cdef class Small:
    cdef readonly short n
    cdef readonly bint flag
    def __cinit__(self, short n):
        self.n = n
        self.flag = True

cdef class Pair:
    cdef readonly Vec first
    cdef readonly object second, unset
    def __init__(self, Vec first not None, second):
        self.first = first
        self.second = second

def summing(int n):
    cdef Vec total = Vec(1, 0)
    for i in range(n):
        total = total.plus(Vec(3 * i + 0.25, 1)).turned()
    return total.x, total.y, total.square(), total.tag

def recovering():
    v = Vec(1, 0)
    for i in range(3):
        try:
            v = v.turned()
        except ValueError:
            pass
    return v.x, v.y

def remembering():
    cdef Vec before = Vec(0, 0), now = Vec(1, 1)
    for i in range(3):
        before = now
        now = Vec(i, i)
    return before.x, now.x

def either(bint mirrored):
    cdef Vec v = Vec(1, 1)
    if mirrored:
        v = Mirrored(1, 1)
    return v.plus(Vec(3, 3)).x

def escaping(Vec other, int n):
    Vec(1, n).keep()
    kept.append(Vec(2, n).itself())
    kept.append(Vec(3, n).plus(Vec(0, 0)))
    other.dot(Vec(4, n))
    v = Vec(5, n)
    kept.append(locals()["v"])

def converting(long n, first, second):
    return Small(n), Pair(first, second)
"""


@pytest.fixture
def module(compiled):
    return compiled(SOURCE, name="constructions")


def test_which_instances_are_on_the_stack():
    rooms = {function.name: sum(local.name == "instance" for local in function.locals)
             for function in verified_ir(SOURCE, True)[0]}
    assert {name: count for name, count in rooms.items() if count} == {
        "summing": 4, "recovering": 2, "remembering": 1, "escaping": 2}


def test_values(module):
    x, y = 1, 0
    for i in range(5):
        x, y = -(y + 1), x + (3 * i + 0.25)
    assert module.summing(5) == (x, y, x * x + y * y, 0)
    assert module.recovering() == (0, 1)
    assert module.remembering() == (1, 2)
    assert (module.either(False), module.either(True)) == (4, -2)


def test_instances_that_escape(module):
    class Keeper(module.Vec):
        def dot(self, other):
            module.kept.append(other)
            return 0

    for n in 7, 8:
        module.escaping(Keeper(0, 0), n)
    assert [(v.x, v.y) for v in module.kept] == [(x, n) for n in (7, 8) for x in range(1, 6)]
    assert {sys.getrefcount(module.kept[index]) for index in range(10)} == {2}


def test_arguments_are_converted_as_by_a_call(module):
    small, pair = module.converting(-5, first := module.Vec(1, 2), "second")
    assert (small.n, small.flag, pair.first, pair.second, pair.unset) == (-5, True, first, "second", None)
    with pytest.raises(OverflowError):
        module.converting(1 << 15, first, 0)
    for wrong in None, 3:
        with pytest.raises(TypeError, match="first"):
            module.converting(0, wrong, 0)
