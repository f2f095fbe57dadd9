"""Short cuts, dropped checks and counted `while` loops give what the interpreter gives, and can be interrupted."""

import copy
import itertools
import re
import subprocess
import sys

import pytest
from data_files import verified_ir
from interpreted_kernels import comparison

np = pytest.importorskip("numpy")

KERNELS = """
def combine(double[:, :] a, double[:, :] b, double[:, :] out, int low, int high):
    cdef int i = -1, j = -1, k = -1
    cdef double total
    try:
        for i in range(low, high):
            for j in range(b.shape[1]):
                total = 0
                for k in range(low, a.shape[1]):
                    total += a[i, k] * b[k, j]
                out[i, j] = total
    except IndexError:
        return i, j, k, False
    return i, j, k, True
def ragged(int[:] a, int[:] ends):
    cdef long i, j = -1, total = 0
    for i in range(len(ends)):
        for j in range(i, ends[i]):
            if a[j] == 7:
                break
            total += a[j]
        else:
            total *= 2
    return total, j
def own_length(int[:] a):
    cdef long i, n, total = 0
    n = len(a)
    for i in range(n):
        total += a[i]
    return total
def other_length(int[:] a, int[:] b):
    cdef long i, total = 0
    for i in range(len(a)):
        total += b[i]
    return total
def rebound(int[:] a, int[:] b):
    cdef long i, n, total = 0
    n = len(a)
    a = b
    for i in range(n):
        total += a[i]
    return total
def moved(int[:] a, int[:] b):
    cdef long i, total = 0
    for i in range(len(a)):
        i += len(b)
        total += a[i]
    return total
def from_behind(int[:] a, int[:] b):
    cdef long i, total = 0
    for i in range(-3, len(a)):
        total += a[i]
    return total
def counted(int[:] a, long i, long n):
    cdef long total = 0
    try:
        while i < n - 1:
            total += a[i] * i
            a[i] = 1
            i += 1
        else:
            total += 1000
    except IndexError:
        total = -total
    return i, total
def searched(int[:] a, long i, long n):
    while i < n and a[i] != 90:
        i = i + 1
    return i
def skipping(int[:] a, long i, long n):
    while i < n:
        if a[i] % 2 == 0:
            a[i] += 1
            continue
        i += 1
    return i
def early_step(int[:] a, long i, long n):
    cdef long total = 0
    while i < n:
        i += 1
        total += a[i]
    return i, total
def shrinking(int[:] a, long i, long n):
    while i < n:
        n -= a[i] % 2
        i += 1
    return i, n
"""
ONLY_COMPILED = """
def walk(int[:] a, int start, int stop):
    cdef int *p = &a[0] + start
    cdef int *end = &a[0] + stop
    cdef long total = 0
    while p < end:
        total += p[0]
        p += 1
    return p - &a[0], total
def spin(unsigned long i, unsigned long n):
    cdef unsigned long mixed = 1
    while i < n:
        mixed = mixed * 31 + i
        i += 1
    return i, mixed
def below_unsigned(int i):
    while i < 3U:
        i += 1
    return i
def seek(unsigned long n, unsigned long stop):
    cdef unsigned long i
    for i in range(2, stop):
        if n % i == 0:
            return i
def rounds(double[:] a, long count):
    cdef long turn, i
    for turn in range(count):
        for i in range(len(a)):
            a[i] += turn
def nested(double[:] a, long outer, long middle):
    cdef long turn, again, i
    for turn in range(outer):
        for again in range(middle):
            for i in range(len(a)):
                a[i] += turn
cdef class Summer:
    cdef public int[:] items
    cpdef long total(self, int n):
        cdef long i, found = 0
        for i in range(n):
            found += self.items[i]
        return found
"""


@pytest.fixture
def module(compiled):
    return compiled(KERNELS + ONLY_COMPILED, name="brief")


@pytest.fixture
def agree(module):
    check = comparison(module, KERNELS)
    return lambda name, *given: check(name, lambda: [copy.copy(value) for value in given])


def ints(count):
    return np.arange(count, dtype="i")


def test_which_functions_get_what():
    functions = verified_ir(KERNELS + ONLY_COMPILED, True)[0]

    def having(pattern):
        return {function.name for function in functions for op in function.ops() if hasattr(op, "primitive")
                and re.search(pattern, f"{op.primitive.name}: {op.primitive.code}")}

    assert having(r"< 12$") == {"combine", "ragged", "rounds", "nested", "Summer.total"}
    checked = having("^view index")
    assert checked >= {"other_length", "rebound", "moved", "from_behind"}
    assert checked.isdisjoint({"own_length", "rounds"})
    stripped = having("> 65536")
    assert stripped >= {"counted", "walk", "spin"} and stripped.isdisjoint({"skipping", "early_step", "shrinking"})


def test_nests(agree):
    def matrix(*shape):
        return np.random.default_rng(1).random(shape)

    for inner, rows, columns, low, high in itertools.product(range(13), (0, 3, 12), (2, 3), (-1, 0, 1), (0, 3, 4)):
        agree("combine", matrix(3, inner), matrix(rows, 3), matrix(3, columns), low, high)
    for ends in ([], [3, 0, 6], [2, 20, 5], [4, 40], [9, 1, 1, 1, 1, 1, 1, 1, 12, 31]):
        agree("ragged", ints(30), np.array(ends, "i"))


def test_negative_counter_is_not_below_an_unsigned_bound(module):
    assert (module.below_unsigned(-2), module.below_unsigned(1)) == (-2, 3)


def test_lengths(agree, module):
    for first, second in itertools.product((0, 2, 5, 40), repeat=2):
        agree("own_length", ints(first))
        for name in ("other_length", "rebound", "moved", "from_behind"):
            agree(name, ints(first), ints(second))


@pytest.mark.parametrize("name", ["counted", "searched", "skipping", "early_step", "shrinking"])
def test_while_loops(agree, name):
    for length, start, stop in itertools.product((0, 5, 200), (-7, -2, 0, 3, 91), (-3, 0, 4, 6, 7, 48, 49, 200, 202)):
        agree(name, ints(length), start, stop)
    agree(name, ints(70_000), 100, 70_002)


def test_pointers_and_the_ends_of_types(module):
    for start, stop in itertools.product((0, 1, 9, 70_000), repeat=2):
        assert module.walk(ints(70_000), start, stop) == (max(start, stop), sum(range(start, stop)))
    top = 2**64 - 1
    assert module.spin(top - 1, top) == (top, 29)
    assert module.spin(top, 3) == (top, 1)


def test_attributes_are_read_before_a_short_cut(module):
    summer = module.Summer()
    summer.items = ints(10)
    assert [summer.total(n) for n in (0, 3, 10)] == [0, 3, 45]
    summer.items = ints(2)
    with pytest.raises(IndexError):
        summer.total(3)


@pytest.mark.parametrize("call", ["spin(0, 2**63)", "seek(2**61 - 1, 2**60)", "rounds(array('d', [0, 0]), 2**62)",
                                  "nested(array('d', [0, 0]), 2**62, 3)", "nested(array('d', [0, 0]), 2, 2**62)"])
def test_ctrl_c(module, tmp_path, call):
    stops_at_ctrl_c(tmp_path, "brief", call)


def stops_at_ctrl_c(folder, name, call):
    script = f"""
import os, signal, subprocess, autoc
from array import array
autoc.install()
import {name}
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    subprocess.Popen(["sh", "-c", f"sleep 0.1; kill -INT {{os.getpid()}}"])
    {name}.{call}
except KeyboardInterrupt:
    print("stopped")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.stdout == "stopped\n", done.stderr
