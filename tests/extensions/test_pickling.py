"""Extension types pickle and copy by themselves when their fields are all of their state."""

import copy
import pickle

import pytest

SOURCE = """
    cimport cython

    cdef struct Point:
        int x

    cdef class A:
        cdef public int z
        cdef public object b
        cdef public double a

    cdef class B(A):
        cdef int private[2]
        def swap(self, values):
            old = list(self.private)
            self.private = values
            return old

    cdef class Stack(list):
        cdef public int limit

    @cython.auto_pickle(True)
    cdef class Asked:
        cdef public Point point

    cdef class Unasked:
        cdef Point point

    cdef class Pointing(A):
        cdef int *pointer

    cdef class Constructed:
        def __cinit__(self):
            pass

    @cython.auto_pickle(False)
    cdef class Off(A):
        pass

    cdef class Custom(A):
        def __getstate__(self):
            return 1
        def __setstate__(self, state):
            self.z = state + 1

    class Python(B):
        pass
"""


@pytest.fixture
def m(compiled):
    return compiled(SOURCE, name="pickled")


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_round_trip(m, protocol):
    original = m.Python()
    original.z, original.b, original.extra = 3, original, "more"
    original.swap([4, 5])
    twin = pickle.loads(pickle.dumps(original, protocol))
    assert (type(twin), twin.z, twin.extra, twin.swap([0, 0])) == (m.Python, 3, "more", [4, 5])
    assert twin.b is twin


def test_copies(m):
    stack, asked = m.Stack([1, 2]), m.Asked()
    stack.limit, asked.point = 9, {"x": 4}
    assert (copy.copy(stack), copy.deepcopy(stack).limit) == ([1, 2], 9)
    assert copy.copy(asked).point == {"x": 4}
    assert copy.copy(m.Custom()).z == 2


@pytest.mark.parametrize("name", ["Unasked", "Pointing", "Constructed", "Off"])
def test_refusals(m, name):
    with pytest.raises(TypeError, match="cannot pickle"):
        pickle.dumps(getattr(m, name)())


@pytest.mark.parametrize("checksum", [0x738AD4C, 0x262B02F, 0xD877E91])
def test_pickles_from_cython_load(m, checksum):
    loaded = pickle.loads(b"cpickled\n__pyx_unpickle_A\n(cpickled\nA\nI%d\n(F1.5\nNI7\nttR." % checksum)
    assert (loaded.a, loaded.b, loaded.z) == (1.5, None, 7)


def test_a_pickle_of_other_fields_is_refused(m):
    with pytest.raises(pickle.PickleError, match="checksums"):
        pickle.loads(b"cpickled\n__pyx_unpickle_A\n(cpickled\nA\nI1\nNtR.")
