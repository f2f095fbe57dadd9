"""Optimised loops against the interpreter running the same text: results to the last bit, and errors on the same trip.

Each kernel names the optimisation that it is there for, and must get it.
"""
# ruff: noqa: B023 (each lambda is called at once)

import itertools
import math
import random
import re
from array import array

import pytest
from data_files import verified_ir
from interpreted_kernels import as_python, comparison

np = pytest.importorskip("numpy")

MARKS = {"skims": "- !!", "interleaves": "_ahead", "multiplies": "_BY_RECIPROCAL", "hoists": "steady",
         "subtracts": "_WITHIN_TWICE"}
KERNELS = """
def find(int[:] a, int wanted, long start, long stop):  # skims
    cdef long i = -7
    for i in range(start, stop):
        if a[i] == wanted and i % 3 != 1:
            return i, True
    return i, False
def find_back(unsigned char[:] a, int i):  # skims
    cdef int steps = 0
    while a[i] != 0:
        i -= 1
        steps += 2
    return i, steps
def peak(double[:] a):  # skims
    cdef Py_ssize_t i, at = -1
    cdef double best = 0
    for i in range(len(a)):
        if a[i] > best:
            best = a[i]
            at = i
    return best, at
def peak_position(double[:] a):  # skims
    cdef int i, at = 0
    for i in range(1, len(a)):
        if a[i] > a[at]:
            at = i
    return at
def divisors(long n, long low, long high):  # skims
    found = []
    while low < high:
        if n % low == 0 or n // low == 77:
            found.append(low)
        low += 1
    return found
def first_factor(int n, int[:] a):  # skims
    cdef int k = -1
    for k in range(len(a)):
        if n % a[k] == 0:
            break
    return k
def product(double[:, :] a, double[:, :] b, double[:, :] out, int width):  # interleaves
    cdef int i, j, k = -1
    cdef double total = 0
    for i in range(a.shape[0]):
        for j in range(width):
            total = a[i, 0]
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total
    return k, total
def product_in_place(double[:, :] a, double[:, :] b, double[:, :] out, int width):  # interleaves
    cdef int i, j, k
    for i in range(a.shape[0]):
        for j in range(width):
            for k in range(a.shape[1]):
                out[i, j] += a[i, k] * b[k, j]
def resumed(double[:, :] a, double[:] x, double[:] out):  # interleaves
    cdef int i, k
    cdef double total
    for i in range(a.shape[0]):
        total = out[i]
        for k in range(len(x)):
            total += a[i, k] * x[k]
        out[i + 1 - i % 2] = total
def flat_product(double[:] a, double[:] x, double[:] out, int n):  # interleaves
    cdef int i, k
    for i in range(len(out)):
        out[i] = 1
        for k in range(n):
            out[i] -= a[i * n + k] * x[n - 1 - k]
def forces(double[:] x, double[:] y, double[:] out):  # interleaves
    cdef Py_ssize_t i, j
    cdef double own, pull, push, gap = 0
    for i in range(len(x)):
        own = x[i] * 2
        pull = push = 0
        for j in range(len(y)):
            gap = y[j] - own
            pull += 1 / gap
            push += pull * gap
        if pull > 1e6:
            break
        out[i] = pull + push
    return gap
def counted_by_hand(double[:] a, double[:, :] q, Py_ssize_t m):  # interleaves
    cdef size_t i = 0
    cdef Py_ssize_t j = 0
    cdef double s = 0, u = 0
    for i in range(a.shape[0]):
        s = 0
        u = a[i]
        j = 0
        while j < m:
            s = s * 0.5 + q[j, i]
            j += 1
    return i, j, s, u
def knapsack(long[:] best, int weight, int start, int stop):
    cdef int i = 77
    for i in range(start, stop, -1):
        best[i] = max(best[i], best[i - weight] + 3)
    return i
def running(double[:, :] a, double[:] out):
    cdef Py_ssize_t i, j
    cdef double total = 0
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            total += a[i, j]
        out[i] = total
def divide_ints(int[:] a, int d, int[:, :] out):  # multiplies
    cdef Py_ssize_t i
    for i in range(len(a)):
        out[i, 0] = a[i] // d
        out[i, 1] = a[i] % d
def step_around(long a, long n):  # subtracts
    return (a + 1) % n, (a - 1) % n
def step_around_unsigned(unsigned int a, unsigned int n, unsigned int step):  # subtracts
    return (a + step) % n
def divide_longs(long[:] a, long d, long[:, :] out):  # multiplies
    cdef Py_ssize_t i
    for i in range(len(a)):
        out[i, 0] = a[i] // d
        out[i, 1] = a[i] % d
def divide_unsigned(unsigned long[:] a, unsigned long d, unsigned long[:, :] out):  # multiplies
    cdef Py_ssize_t i
    for i in range(len(a)):
        out[i, 0] = a[i] // d
        out[i, 1] = a[i] % d
def powers(double[:] a, double[:, :] out):
    cdef Py_ssize_t i
    for i in range(len(a)):
        out[i, 0] = a[i] ** 3
        out[i, 1] = a[i] ** 4
        out[i, 2] = a[i] ** 8
"""
ONLY_COMPILED = """
cimport cython
@cython.cdivision(True)
def truncate(int[:] a, int d, int[:, :] out):  # multiplies
    for i in range(len(a)):
        out[i, 0] = a[i] // d
        out[i, 1] = a[i] % d
cdef class Scaler:
    cdef public double[:] values
    cdef public double factor, total
    def scale(self, int n, Scaler other):  # hoists
        cdef int i
        for i in range(n):
            self.values[i] *= self.factor
            other.total += self.total
"""


@pytest.fixture
def module(compiled):
    return compiled(KERNELS + ONLY_COMPILED, name="loops")


@pytest.fixture
def agree(module):
    """agree(name, make) calls both versions, each with its own result of make()."""
    check = comparison(module, KERNELS)
    return lambda name, make: check(name, lambda: make(np.random.default_rng(1)))


def test_each_kernel_gets_its_optimisation():
    source = KERNELS + ONLY_COMPILED
    functions = {function.name.rpartition(".")[2]: function for function in verified_ir(source, True)[0]}
    for name, wanted in re.findall(r"def (\w+)\(.*\):(?:  # (\w+))?", source):
        function = functions[name]
        text = " ".join([*(op.primitive.code for op in function.ops() if hasattr(op, "primitive")),
                         *(local.name for local in function.locals)])
        assert [word for word, mark in MARKS.items() if mark in text] == [wanted] * bool(wanted), name


def test_a_loop_gets_the_leaf_that_takes_its_view_in_line(compiled):
    source = """
cdef int leaf(int[:] a, int i) except? -1:
    return a[i]
cdef int again(int[:] a, int i) except? -1:
    return again(a, i - 1) if i else a[0]
def total(int[:] a, int count):
    return sum([leaf(a, i) + again(a, i) for i in range(count)])
"""
    assert [function.name for function in verified_ir(source, True)[0] if function.always_inline] == ["leaf"]
    total = compiled(source, name="leaves").total
    assert total(array("i", [1, 2]), 2) == 5
    with pytest.raises(IndexError):
        total(array("i", [1, 2]), 3)


@pytest.mark.parametrize(("step", "is_scalar"), [
    ("total += a[i] * a[i]", True), ("total += 1 / a[i]", False), ("total = a[i]; a[i] = total * total", False)])
def test_a_cheap_sum_of_floats_is_not_vectorised(step, is_scalar):
    source = f"""
def f(double[:] a):
    cdef double total = 0
    for i in range(len(a)):
        {step}
    return total
"""
    codes = [op.primitive.code for function in verified_ir(source, True)[0] for op in function.ops()
             if hasattr(op, "primitive")]
    assert ("AC_KEEP_LOOP" in codes) == is_scalar


@pytest.mark.parametrize(("store", "guard"), [
    ("self.items[i] = 0", "tp_basicsize"), ("self.child.items[2 * i] = self.count", "tp_basicsize"),
    ("ITEMS[i] = 0", "sizeof"), ("self.numbers[i] = 0", "AC_IS_OUTSIDE"), ("self.rows[1][i] = 0", "AC_IS_OUTSIDE"),
    ("self.rows[1][2 * i] = 0", None), ("self.items[0] = 0; self.items += 1", None)])
def test_pointers_are_read_before_a_loop_that_fills_a_row(store, guard):
    source = f"""# distutils: language = c++
from libcpp.vector cimport vector
cdef double *ITEMS
cdef class Row:
    cdef double *items
    cdef double **rows
    cdef vector[int] numbers
    cdef int count
    cdef Row child
    cdef void clear(self):
        cdef int i
        for i in range(self.count):
            {store}
"""
    code = "".join(op.primitive.code for function in verified_ir(source, True)[0] if function.has_loops()
                   for op in function.ops() if hasattr(op, "primitive"))
    assert {*re.findall("tp_basicsize|sizeof|AC_IS_OUTSIDE", code)} == {guard} - {None}


def test_short_loops_of_c_functions(compiled):
    source = """
cpdef (int, int) scan(int[:] a, int wanted, int start, int stop):
    cdef int i = -99, total = 0
    for i in range(start, stop):
        if a[i] == wanted:
            break
        total += a[i] // wanted
    else:
        total += 1000
    return i, total
"""
    assert any("< 12" in op.primitive.code for function in verified_ir(source, True)[0] for op in function.ops()
               if hasattr(op, "primitive"))
    interpreted = {}
    exec(as_python(source.replace("cpdef (int, int)", "def")), interpreted)

    def outcome(scan, *arguments):
        try:
            return scan(array("i", range(1, 11)), *arguments)
        except (IndexError, ZeroDivisionError) as error:
            return type(error)

    scan = compiled(source, name="short").scan
    for arguments in ((wanted, start, stop) for wanted in (0, 5, -3) for start in (-2, 0, 4) for stop in range(-3, 13)):
        assert outcome(scan, *arguments) == outcome(interpreted["scan"], *arguments)


def test_searches(agree):
    for wanted in (*range(60, 200, 7), 299, 300):
        for start, stop in (0, 300), (0, 310), (-150, 250), (5, 5):
            agree("find", lambda _: (np.arange(300, dtype="i"), wanted, start, stop))
        agree("find", lambda _: (np.arange(600, dtype="i")[::2], wanted, 0, 300))
        agree("find_back", lambda _: (np.arange(300).astype("B") ^ np.uint8(wanted % 256), 299))
    agree("find", lambda _: (np.arange(200_000, dtype="i"), 150_000, 0, 200_000))
    agree("find_back", lambda _: (np.ones(300, "B"), 299))
    for name in ("peak", "peak_position"):
        agree(name, lambda draw: (draw.random(5000),))
        agree(name, lambda draw: (np.where(draw.random(900) < 0.1, math.nan, draw.random(900)),))


def test_a_loop_that_counts_down(agree):
    for weight, start, stop in itertools.product((0, 1, 20, -2), (99, 100, 50, -1), (19, -1, -90, 99)):
        agree("knapsack", lambda draw: (draw.integers(0, 9, 100), weight, start, stop))
        agree("knapsack", lambda draw: (draw.integers(0, 9, 200)[::2], weight, start, stop))


def test_searches_that_divide(agree):
    for n in 720720, -720720, 2**51 - 1, 2**51, 3 * 2**60, 1009 * 77:
        for low, high in (1, 3000), (-300, -1), (-300, 300), (n // 77 - 200, n // 77 + 200):
            agree("divisors", lambda _: (n, low, high))
    for n in 2**31 - 1, 1009 * 1013, -1009 * 1013:
        for planted in 0, -1009, 2**31 - 1, 5:
            agree("first_factor", lambda _: (n, np.array([*range(2, 150), planted, *range(150, 2000)], "i")))


@pytest.mark.parametrize("name", ["product", "product_in_place"])
def test_matrix_products(agree, name):
    for depth in 1, 8, 19:
        for width in 0, 5, 8, 10, 19, 22:
            agree(name, lambda draw: (draw.random((2, depth)), draw.random((depth, 21)), draw.random((2, 21)), width))
    agree(name, lambda draw: (draw.random((2, 12)), draw.random((11, 16)), np.zeros((2, 16)), 16))
    agree(name, lambda draw: (draw.random((2, 12)), draw.random((12, 16)), np.zeros((2, 13)), 16))
    agree(name, lambda draw: (draw.random((12, 2)).T, draw.random((12, 16))[::-1], np.zeros((16, 2)).T, 16))
    agree(name, lambda draw: (draw.random((2, 12)), draw.random((16, 12)).T, np.zeros((2, 16)), 16))
    agree(name, lambda draw: (same := draw.random((9, 9)) / 9, draw.random((9, 9)), same, 9))
    agree(name, lambda draw: (draw.random((9, 9)), same := draw.random((9, 9)) / 9, same[::-1, ::-1], 9))
    agree(name, lambda draw: (draw.random((9, 9)), draw.random((9, 9)),
                              np.lib.stride_tricks.as_strided(np.zeros(9), (9, 9), (8, 0)), 9))


def test_other_reductions(agree):
    agree("counted_by_hand", lambda draw: (draw.random(20), draw.random((30, 20)), 30))
    for rows in 9, 20, 21:
        agree("flat_product", lambda draw: (draw.random(200), draw.random(10), np.zeros(rows), 10))
    for planted in 0.3, 1.0, 1.0 - 1e-9:
        agree("forces", lambda draw: (np.array([*draw.random(12), planted / 2, *draw.random(9)]),
                                      np.array([*draw.random(15), 1.0]), np.zeros(22)))
    agree("resumed", lambda draw: (draw.random((20, 9)), draw.random(9), draw.random(20)))
    agree("running", lambda draw: (draw.random((16, 16)), np.zeros(16)))


@pytest.mark.parametrize("name, code", [("divide_ints", "i"), ("divide_longs", "l"), ("divide_unsigned", "L")])
def test_division_by_an_invariant(agree, name, code):
    least, most = np.iinfo(code).min, np.iinfo(code).max
    pick = random.Random(2)
    for d in 0, 1, 2, 3, 7, 64, 641, most // 2, most // 2 + 2, most - 1, most, least, *[-5] * bool(least):
        edges = [n * d + off for n in (0, 1, -1, most // (d or 1), least // (d or 1)) for off in (-1, 0, 1)]
        values = [n for n in (least, most, *edges) if least <= n <= most]
        values += [pick.randint(least, most) for _ in range(50)]
        agree(name, lambda _: (np.array(values, code), d, np.zeros((len(values), 2), code)))


def test_remainders_of_sums(module):
    for n in 1, 2, 3, 7, 2**31, 2**62, 2**62 + 1, 2**63 - 1, -1, -5, -2**63:
        for a in (k * n + off for k in range(-2, 4) for off in range(-2, 3)):
            if abs(a) < 2**63 - 1:
                assert module.step_around(a, n) == ((a + 1) % n, (a - 1) % n)
            if 0 <= a < 2**32 - 1 and 0 < n < 2**32:
                assert module.step_around_unsigned(a, n, 1) == (a + 1) % n
    with pytest.raises(ZeroDivisionError):
        module.step_around(0, 0)


def test_division_by_the_rules_of_c(module):
    values = np.array([-2**31, -15, -14, -1, 0, 13, 14, 2**31 - 1], "i")
    module.truncate(values, 7, out := np.zeros((8, 2), "i"))
    assert out.tolist() == [[int(n / 7), int(math.fmod(n, 7))] for n in values.tolist()]


def test_small_powers(agree):
    special = [0.0, -0.0, 1.0, -2.0, 1e-120, 1e30, math.inf, -math.inf]
    agree("powers", lambda draw: (np.array([*special, *draw.normal(0, 9, 30_000)]), np.zeros((30_008, 3))))


def test_attributes(module):
    scaler = module.Scaler()
    scaler.scale(0, scaler)
    with pytest.raises(TypeError, match="None"):
        scaler.scale(1, scaler)
    scaler.values, scaler.factor, scaler.total = (values := array("d", [1, 2, 3])), 2, 1
    with pytest.raises(IndexError):
        scaler.scale(4, scaler)
    assert (values, scaler.total) == (array("d", [2, 4, 6]), 8)


def test_as_cpp(compiled):
    wanted = re.findall(r"(?ms)^def (?:first_factor|product_in_place|divide_longs)\(.*?(?=^def )", KERNELS)
    module = compiled("# distutils: language = c++\n" + "".join(wanted))
    assert module.first_factor(101 * 103, np.arange(2, 200, dtype="i")) == 99
    module.product_in_place(np.ones((1, 9)), np.ones((9, 9)), out := np.ones((1, 9)), 9)
    assert out.tolist() == [[10] * 9]
