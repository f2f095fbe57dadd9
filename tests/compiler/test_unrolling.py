"""Loops that are written out give what the interpreter gives, errors included, and can still be interrupted."""

import copy
import itertools

import pytest
from data_files import verified_ir
from interpreted_kernels import comparison
from test_short_loops import stops_at_ctrl_c

np = pytest.importorskip("numpy")

KERNELS = """
def window(double[:, :] a, double[:, :] out, int low, int high):
    cdef int y = -9, x = -9, dy = -9, dx = -9, row = -9
    cdef double total
    try:
        for y in range(low, high):
            for x in range(low, high):
                total = 0
                for dy in range(-1, 2):
                    row = y + dy
                    for dx in range(3):
                        total = total * 0.5 + a[row, x + dx]
                out[y, x] = total
    except IndexError:
        return y, x, dy, dx, row, False
    return y, x, dy, dx, row, True
def around(int[:] a, int low, int high):
    cdef int i, k = -9, n = len(a), total = 0
    for i in range(low, high):
        for k in range(i - 1, i + 3):
            if k == i:
                continue
            if a[k % n] == 5:
                break
            if a[k % n] == 19:
                return k, total
            total += a[k]
        else:
            total += 1000
    return total, k
def meddling(int[:] a, int low, int high):
    cdef long i, k = -9, last = 0, total = 0
    for i in range(low, high):
        for k in range(i, i + 3):
            total += last
            last = k
            i += 1
            k *= 2
            a[k] += total % 7
    return total, k, last
def inserting(int[:] a, int low, int high):
    cdef int i, k = -9, at = -9, item
    for i in range(low, high):
        for k in range(1, 4):
            at = i + k
            item = a[at]
            while at > i and a[at - 1] < item:
                a[at] = a[at - 1]
                at -= 1
            a[at] = item
    return k, at
def apart(int[:] a, int low, int high):
    cdef int i, k, total = 0
    for i in range(3):
        for k in range(low - 1, high + 2):
            total += a[k]
    return total
"""
ONLY_COMPILED = """
def near_the_end(int i):
    cdef long k, count = 0
    for _ in range(2):
        for k in range(i - 1, i + 2):
            count += 1
    return count
def widened(int i):
    cdef long k, count = 0
    for _ in range(2):
        for k in range(i + 1, i + 3L):
            count += 1
            if count >= 100:
                break
    return count
def forever(double[:] a, long count):
    cdef long turn, k
    for turn in range(count):
        for k in range(2):
            a[k] += turn
cdef long branching(int depth):
    cdef long k, total = 1
    for k in range(3):
        if depth:
            total ^= branching(depth - 1) * (k + depth)
    return total
def tree(int depth):
    return branching(depth)
"""


@pytest.fixture
def module(compiled):
    return compiled(KERNELS + ONLY_COMPILED, name="unrolled")


def test_which_loops_are_left():
    depths = {function.name: max((block.depth for block in function.blocks if block.loop), default=0)
              for function in verified_ir(KERNELS + ONLY_COMPILED, True)[0]}
    assert [depths[name] for name in ("window", "around", "meddling", "near_the_end", "forever")] == [2, 1, 1, 1, 1]
    assert depths["inserting"] == 2
    assert [depths[name] for name in ("apart", "widened", "branching")] == [2, 2, 1]


def test_results(module):
    check, grid = comparison(module, KERNELS), np.random.default_rng(1).random((20, 40))

    def agree(name, *given):
        check(name, lambda: [copy.copy(value) for value in given])

    for low, high in itertools.product((-21, -3, 0, 1, 7), (0, 2, 9, 18, 19, 20, 45)):
        agree("window", grid, np.zeros((30, 30)), low, high)
        agree("window", grid.T, np.zeros((18, 18)), low, high)
        for name, length in itertools.product(("around", "meddling", "inserting", "apart"), (4, 18, 100)):
            agree(name, np.arange(length, dtype="i"), low, high)


def test_bounds_that_wrap_around(module):
    assert [module.near_the_end(i) for i in (-2**31, 1 - 2**31, 2**31 - 3, 2**31 - 2)] == [0, 6, 6, 0]
    assert (module.widened(0), module.widened(2**31 - 1)) == (4, 101)


@pytest.mark.parametrize("call", ["forever(array('d', [0, 0]), 2**62)", "tree(60)"])
def test_ctrl_c(module, tmp_path, call):
    stops_at_ctrl_c(tmp_path, "unrolled", call)
