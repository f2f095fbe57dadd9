"""Cimports from packages that Cython built, through the .pxd files and headers that they install."""

import importlib.util
import math
import subprocess
import sys
import textwrap

import pytest


def test_scipy(compiled):
    special = pytest.importorskip("scipy.special")
    np = pytest.importorskip("numpy")
    module = compiled("""
        from cython.parallel import prange
        from scipy.linalg.cython_blas cimport ddot, dgemm, zdotc
        from scipy.linalg cimport cython_lapack
        cimport scipy.special.cython_special as cs
        def dot(double[::1] x, double[::1] y):
            cdef int n = len(x), one = 1
            return ddot(&n, &x[0], &one, &y[0], &one)
        def norm(double complex[::1] x):
            cdef int n = len(x), one = 1
            return zdotc(&n, &x[0], &one, &x[0], &one)
        def square(double[::1, :] a, double[::1, :] out):
            cdef int n = len(a)
            cdef double one = 1, zero = 0
            with nogil:
                dgemm("N", "N", &n, &n, &n, &one, &a[0, 0], &n, &a[0, 0], &n, &zero, &out[0, 0], &n)
        def solve(double[::1, :] a, double[::1] b):
            cdef int n = len(b), one = 1, info
            cdef int[2] pivots
            cython_lapack.dgesv(&n, &one, &a[0, 0], &n, pivots, &b[0], &n, &info)
            return info
        def gammas(double x, double complex z):
            return cs.gamma(x), cs.gamma(z), cs.gammaln(x), cs.eval_legendre(<long>3, x), cs.spherical_jn(2, x, True)
        def sine_integrals(double x):
            cdef double sine, cosine
            cs.sici(x, &sine, &cosine)
            return sine, cosine
        def errors(double[:] x):
            cdef Py_ssize_t i
            for i in prange(len(x), nogil=True):
                x[i] = cs.erf(x[i])
    """)
    assert module.dot(np.arange(4.0), np.arange(4.0)) == 14
    assert module.norm(np.array([3j, 4])) == 25
    matrix, out = np.asfortranarray([[1.0, 2], [3, 4]]), np.zeros((2, 2), order="F")
    module.square(matrix, out)
    assert out.tolist() == [[7, 10], [15, 22]]
    assert module.solve(matrix, known := np.array([5.0, 11])) == 0 and known == pytest.approx([1, 2])
    assert module.gammas(4.5, 1 + 2j) == (special.gamma(4.5), special.gamma(1 + 2j), special.gammaln(4.5),
                                          special.eval_legendre(3, 4.5), special.spherical_jn(2, 4.5, True))
    assert module.sine_integrals(2) == special.sici(2.0)
    module.errors(values := np.array([0.0, 0.5, 1]))
    assert values == pytest.approx([math.erf(x) for x in (0, 0.5, 1)])


def test_numpy_random(compiled):
    np = pytest.importorskip("numpy")
    module = compiled("""
        from cpython.pycapsule cimport PyCapsule_GetPointer
        from numpy.random cimport BitGenerator, bitgen_t
        from numpy.random.c_distributions cimport random_standard_normal
        from libc.stdint cimport uint64_t
        def uniforms(BitGenerator source, int count):
            cdef bitgen_t *state = <bitgen_t *>PyCapsule_GetPointer(source.capsule, "BitGenerator")
            cdef double value
            found = []
            for _ in range(count):
                with source.lock, nogil:
                    value = state.next_double(state.state)
                found.append(value)
            return found
        def normal(BitGenerator source):
            return random_standard_normal(&source._bitgen)
        cdef uint64_t step(void *state) noexcept nogil:
            (<uint64_t *>state)[0] += 1
            return (<uint64_t *>state)[0]
        cdef class Counter(BitGenerator):
            cdef uint64_t count
            def __init__(self):
                BitGenerator.__init__(self, 0)
                self._bitgen.state = &self.count
                self._bitgen.next_raw = step
    """)
    assert module.uniforms(np.random.PCG64(7), 3) == np.random.default_rng(7).random(3).tolist()
    assert module.normal(np.random.PCG64(7)) == np.random.default_rng(7).standard_normal()
    assert module.Counter().random_raw(3).tolist() == [1, 2, 3]


def test_cysignals(tmp_path, module_cache, monkeypatch):
    """In a process of its own, since importing cysignals replaces the signal handlers."""
    if not importlib.util.find_spec("cysignals"):
        pytest.skip("cysignals is not installed")
    (tmp_path / "alarms.pyx").write_text(textwrap.dedent("""
        from cysignals.memory cimport check_allocarray
        from cysignals.signals cimport sig_check, sig_off, sig_on
        from libc.signal cimport SIGALRM, raise_
        cdef long trips = 0
        def checking():
            global trips
            with nogil:
                while True:
                    trips += 1
                    if trips == 5:
                        raise_(SIGALRM)
                    sig_check()
        def jumping():
            sig_on()
            raise_(SIGALRM)
            sig_off()
        def allocating():
            return <size_t>check_allocarray(<size_t>1 << 62, 8)  # clang leaves out a block that is only freed
        for function in checking, jumping, allocating:
            try:
                function()
            except BaseException as error:
                print(type(error).__name__, trips)
    """))
    monkeypatch.setenv("AUTOC_CACHE_DIR", module_cache)
    script = f"import sys, autoc; autoc.install(); sys.path.append({str(tmp_path)!r}); import alarms"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["AlarmInterrupt 5", "AlarmInterrupt 5", "MemoryError 5"]
