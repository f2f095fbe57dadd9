"""Whole builds with clang, the runtime included. `CC=clang CXX=clang++ scripts/test` runs everything with it."""

import pytest

import autoc


@pytest.fixture(autouse=True)
def clang(need, compiled, module_cache, monkeypatch):
    need("clang")
    monkeypatch.setenv("CC", "clang")
    monkeypatch.setenv("CXX", "clang++")
    monkeypatch.setenv("CFLAGS", "-Wall -Wextra -Werror")
    monkeypatch.setenv("AUTOC_CACHE_DIR", f"{module_cache}-clang")  # the compiler's name is in no key


def test_c_types_and_threads(compiled):
    module = compiled('''
        # distutils: extra_compile_args = -fopenmp
        # distutils: extra_link_args = -fopenmp
        from cython.parallel cimport prange
        cdef extern from *:
            int __clang_major__
        version = __clang_major__
        cdef class Counter:
            cdef public long total
            def add(self, int n):
                cdef long i, total = 0
                for i in prange(n, nogil=True, num_threads=2):
                    total += i
                self.total += total // n
    ''')
    counter = module.Counter()
    counter.add(101)
    assert module.version > 0 and counter.total == 50
    with pytest.raises(ZeroDivisionError):
        counter.add(0)


def test_speculation_that_misses(compiled):
    module = compiled('''
        def power(x: int, n: int):
            return x * power(x, n - 1) if n else 1
    ''', ".py")
    assert autoc.is_native(module.power)
    assert [module.power(3, 4), module.power(3, 50), module.power(0.5, 2)] == [81, 3**50, 0.25]


def test_cpp_errors_name_the_source_line(compiled):
    with pytest.raises(autoc.CompileError, match=r"\.pyx:6:\d+: .*deleted constructor"):
        compiled("""\
            # distutils: language = c++
            from libcpp.memory cimport unique_ptr
            from libcpp.vector cimport vector
            cdef unique_ptr[int] one
            cdef vector[unique_ptr[int]] owners
            owners.push_back(one)
            """)
