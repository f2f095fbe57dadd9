"""`cimport numpy` works from NumPy's own declarations and headers, and its arrays are buffers like any other."""

import pytest

np = pytest.importorskip("numpy")

SOURCE = """
cimport numpy as cnp
cdef struct Pair:
    int key
    double[2][3] values
def zeros(cnp.npy_intp count):
    cdef cnp.ndarray[cnp.float64_t, ndim=1] made = cnp.PyArray_ZEROS(1, &count, cnp.NPY_DOUBLE, 0)
    made[-1] = made.shape[0]
    made[:1] += 1
    return made
def last(Pair[:] pairs): return pairs[-1].values[1][2]
def column(double complex[::1, :] m): return m[:, 1]
"""


def test_arrays(compiled):
    module = compiled(SOURCE, name="m")
    assert module.zeros(3).tolist() == [1, 0, 3]
    matrix = np.asfortranarray([[1, 2j], [3, 4]])
    assert np.asarray(module.column(matrix)).tolist() == [2j, 4]
    assert np.shares_memory(module.column(matrix), matrix)

    def pairs(shape, align):
        return np.ones(2, np.dtype([("key", "i"), ("values", "d", shape)], align=align))

    assert module.last(pairs((2, 3), True)) == 1
    with pytest.raises(ValueError, match="next field is at offset 4 but 8 expected"):
        module.last(pairs((2, 3), False))
    with pytest.raises(ValueError, match="Expected a dimension of size 2, got 3"):
        module.last(pairs((3, 2), True))
