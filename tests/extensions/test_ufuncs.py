"""C functions as NumPy ufuncs."""

import pytest

numpy = pytest.importorskip("numpy")


def test_ufuncs(compiled):
    module = compiled("""
        cimport cython

        @cython.ufunc
        cdef (cython.floating, bint) split(cython.floating x, unsigned char step) noexcept nogil:
            "Steps up."
            return x + step, x > 0

        @cython.ufunc
        cdef object label(long n):
            if n < 0:
                raise ValueError(n)
            return str(n)

        @cython.ufunc
        cdef double root(double x) nogil:
            if x < 0:
                raise ValueError("negative")
            return x ** 0.5

        def compiled_call(x):
            return root(x)
    """)
    assert module.split.types == ["fB->f?", "dB->d?"]
    assert module.split.__doc__.endswith("Steps up.")
    stepped, positive = module.split(numpy.array([-1, 0, 1, 2], "f")[::2], 2)
    assert (stepped.dtype, stepped.tolist(), positive.tolist()) == ("f", [1, 3], [False, True])
    assert module.label([[1], [2]]).tolist() == [["1"], ["2"]]
    assert module.compiled_call([4, 9]).tolist() == [2, 3]
    for function in (module.label, module.root):
        with pytest.raises(ValueError):
            function(numpy.arange(5000, -2, -1))
