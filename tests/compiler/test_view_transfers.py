"""Filling, copying, passing and looping over memoryviews, against NumPy."""

import random
import sys
from weakref import ref

import pytest

np = pytest.importorskip("numpy")

SOURCE = """
ctypedef fused item:
    signed char
    unsigned char
    short
    int
    float
    long
    double
    double complex
def copy(item[:, :, :] to, item[:, :, :] source):
    to[...] = source
def fill(item[:, :, :] to):
    to[...] = 7
    to[:, :, :1] = 9
def spread(double[:, :, :] to, double[:] source):
    to[...] = source
def shift(object[:] a):
    a[1:] = a[:-1]
def duplicates(double[:, :, :] a):
    return a.copy(), a.copy_fortran()
def row(int[:] a):
    return a
ctypedef fused layout:
    double[::1]
    double[:, ::1]
    double[:, :]
    int[:]
def choose(layout a):
    return cython.typeof(a)
cdef object echo(int[:] a):
    return a, a is None
cdef object captured(int[:] a):
    return lambda: a
def relay(int[:] a):
    return echo(a), captured(a)()
def unbound(bint bind, given):
    cdef int[:] a
    if bind:
        a = given
    return echo(a)
def rebinding(make, note):
    cdef int[:] a = make()
    cdef int x
    for x in a:
        a = make()
        note(x)
def rebinding_without_gil(make, int[:] b, int[:] c, note):
    cdef int[:] a = make()
    cdef int x
    with nogil:
        for x in a:
            a = b
            a = c
            with gil:
                note(x)
def rows(int[:, :] a):
    cdef int[:] each
    return [sum(each) for each in a[1:]]
cimport cython
"""


@pytest.fixture
def module(compiled):
    return compiled(SOURCE, name="transfers")


def window(base, shape, chance):
    """A view of that shape, with any order of axes and any steps."""
    order = chance.sample(range(3), 3)
    if chance.random() < 0.4:
        start = chance.randrange(3)
        flat = base.reshape(-1)[start:start + np.prod(shape)]
        return flat.reshape([shape[axis] for axis in order]).transpose(np.argsort(order))
    keys = []
    for length in shape:
        step = chance.choice([1, 1, -1] + [2] * (length < 10))
        keys.append(slice(chance.randrange(3) if step > 0 else -1 - chance.randrange(3), None, step))
    return base.transpose(order)[tuple(keys)][:shape[0], :shape[1], :shape[2]]


@pytest.mark.parametrize("dtype", ["b", "B", "h", "i", "f", "l", "d", "D"])
def test_copies_and_fills(module, dtype):
    start = np.arange(40**3).astype(dtype).reshape(40, 40, 40)
    for seed in range(150):
        outcomes = []
        for native in (True, False):
            chance, base = random.Random(seed), start.copy()
            shape = [chance.choice([0, 1, 1, 2, 3, 5, 35, 37]) for _ in range(3)]
            to = window(base, shape, chance)
            source = window(chance.choice([base, start]), [chance.choice([n, n, n, 1]) for n in shape], chance)
            module.copy(to, source) if native else np.copyto(to, source.copy())
            copied = base.tobytes()
            if native:
                module.fill(to)
            else:
                to[...], to[:, :, :1] = 7, 9
            outcomes.append((copied, base.tobytes()))
        assert outcomes[0] == outcomes[1], seed


def test_other_transfers(module):
    cube = np.zeros((2, 3, 4))
    module.spread(cube, np.arange(4.0))
    assert (cube == np.arange(4)).all()
    with pytest.raises(ValueError, match=r"dimension 2 \(got 4 and 3\)"):
        module.spread(cube, np.zeros(3))
    turned = np.arange(2.0 * 40 * 50).reshape(2, 40, 50).transpose(0, 2, 1)
    assert all((np.asarray(copy) == turned).all() for copy in module.duplicates(turned))
    items = [object() for _ in range(3)]
    held = np.array(items)
    before = [sys.getrefcount(item) for item in items]
    module.shift(held)
    assert [sys.getrefcount(item) for item in items] == [before[0] + 1, before[1], before[2] - 1]
    assert held.tolist() == [items[0], items[0], items[1]]


def test_items_from_python(module):
    view = module.row(np.arange(6, dtype="i")[::-2])
    view[1], view[-1] = 30, 10
    assert (list(view), view[0], view[-1]) == ([5, 30, 10], 5, 10)
    with pytest.raises(IndexError):
        view[3]


def test_choice_among_layouts(module):
    square = np.zeros((3, 3))
    chosen = [module.choose(each) for each in (square[0], square, square.T, np.zeros(3, "i"))]
    assert chosen == ["double[::1]", "double[:, ::1]", "double[:, :]", "int[:]"]
    for misfit in (square[:, 0], np.zeros(3, "f"), np.zeros(3, "I"), np.zeros(3, ">i4"), np.zeros(3, "M8[s]"), 3):
        with pytest.raises(TypeError, match="No matching signature"):
            module.choose(misfit)


def test_none_and_unbound_arguments(module):
    assert module.relay(None) == ((None, True), None)
    (view, is_none), kept = module.relay(np.arange(2, dtype="i"))
    assert (list(view), is_none, list(kept)) == ([0, 1], False, [0, 1])
    with pytest.raises(UnboundLocalError):
        module.unbound(False, None)


def test_a_loop_holds_the_view_that_it_goes_over(module):
    def make():
        made.append(ref(array := np.arange(3, dtype="i")))
        return array

    def note(item):
        seen.append((item, made[0]() is not None))

    spare = [np.zeros(1, "i") for _ in range(2)]
    for run in (lambda: module.rebinding(make, note), lambda: module.rebinding_without_gil(make, *spare, note)):
        made, seen = [], []
        run()
        assert seen == [(0, True), (1, True), (2, True)] and made[0]() is None
    assert module.rows(np.arange(6, dtype="i").reshape(3, 2)) == [5, 9]
