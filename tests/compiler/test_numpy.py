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


VIEWS = """
ctypedef fused item:
    signed char
    unsigned char
    short
    unsigned short
    int
    unsigned int
    long
    unsigned long
    float
    double
def any_order(const item[:, :] a): return a
def writable(double[:, :] a): return a
def rows(double[:, ::1] a): return a
def columns(double[::1, :] a): return a
"""


def described(view):
    view = memoryview(view)
    return view.format, view.itemsize, view.shape, view.strides, view.readonly, view.tolist()


@pytest.mark.parametrize("code", "?bBhHiIlLqQfd")
def test_a_view_of_an_array_is_the_buffer_that_numpy_gives(compiled, code):
    module = compiled(VIEWS, name="views")
    whole = np.arange(24).reshape(4, 6).astype(code)
    for array in whole, whole.T, whole[::-2, 1::2], whole[1:2], whole[:0], np.broadcast_to(whole[0], (3, 6)):
        assert described(module.any_order(array)) == described(array)


def test_arrays_that_do_not_fit(compiled):
    module, whole = compiled(VIEWS, name="views"), np.ones((3, 4))
    for function, array, complaint in [
            (module.rows, whole.T, "not C-contiguous"), (module.columns, whole, "not Fortran contiguous"),
            (module.writable, np.broadcast_to(whole, (3, 4)), "read-only"), (module.writable, whole[0], "dimensions"),
            (module.writable, whole.astype(">d"), "endian"), (module.writable, whole.astype("l"), "mismatch"),
            (module.writable, whole.astype("m8[s]"), "dtype")]:
        with pytest.raises(ValueError, match=complaint):
            function(array)


def test_a_view_outlives_its_array_variable(compiled):
    view = compiled(VIEWS, name="views").rows(np.arange(6.0).reshape(2, 3).copy())
    assert np.asarray(view).tolist() == [[0, 1, 2], [3, 4, 5]]
