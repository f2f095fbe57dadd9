"""`autoc stubs`, judged by mypy."""

import re

FILES = {
    "pkg/__init__.py": "",
    "pkg/base.pxd": "cdef class Base:\n    cdef readonly long size",
    "pkg/base.pyx": "cdef class Base:\n    pass",
    "pkg/plus.pyx": """
        # distutils: language = c++
        from libcpp.map cimport map
        from libcpp.string cimport string
        from libcpp.vector cimport vector
        cpdef map[string, int] counts(vector[string] words): return {}
        """,
    "pkg/m.pyx": '''
        """A docstring with a \\\\ and "quotes"."""
        cimport cython
        import dataclasses, enum, functools
        import absent.library as absent
        from typing import Optional, Sequence, TypeVar, overload
        from pkg.base cimport Base

        T = TypeVar("T")
        LIMIT, other = 3, 4
        NAME = "m"
        cdef int hidden = 1
        cdef struct Pair:
            int a, b
        cpdef enum Colour:
            RED, GREEN

        cdef int private(int x): return x
        cpdef double mean(double[:] values, bint strict=True): return 0
        def first(items: Sequence[T], default: "Optional[T]" = None) -> T: return items[0]
        def kinds(char *text, (int, double) pair, Py_UCS4 c, Pair p, /, list items not None, *rest, int n=1, **more):
            return n * 0.5
        def either(cython.numeric x, y: cython.double = 2): return x
        def nothing(x: absent.Thing, y: undefined = None): pass
        def numbers(int n):
            yield n
        async def later(int n): return n
        @functools.cache
        def cached(x): return x
        @overload
        def both(x: int) -> int: ...
        @overload
        def both(x: str) -> str: ...
        def both(x): return x
        if hidden:
            def twice(): return 1
        else:
            def twice(x): return 2

        cdef class Vector(Base):
            cdef public double x
            cdef int secret
            def __cinit__(self, double x=0): self.x = x
            def __dealloc__(self): pass
            def __eq__(self, Vector other): return True
            def __len__(self): return 2
            cpdef Vector scaled(self, double by): return self
            cpdef list list(self): return []
            @staticmethod
            def zero(int n): return Vector()
            @property
            def colour(self) -> Colour: return RED
            @colour.setter
            def colour(self, value: Colour): pass
            property old:
                def __get__(self): return 1

        @cython.dataclasses.dataclass
        cdef class Point:
            x: cython.double
            y: cython.int = 0

        @dataclasses.dataclass
        class Row:
            key: str
            count: int = 0

        class Mode(enum.Enum):
            ON = enum.auto()
            OFF = 0

        class Plain(absent.Base):
            def __init__(self, a):
                self.a = a
        ''',
    "use.py": """
        from typing import assert_type
        from pkg import m, plus

        vector = m.Vector(1.5).scaled(by=2)
        assert_type(vector, m.Vector)
        assert_type((vector.x, vector.size, len(vector), vector.colour), tuple[float, int, int, m.Colour])
        assert_type((m.mean([1]), m.first(["a"]), m.both(1), m.NAME), tuple[float, str, int, str])
        assert_type(m.kinds(b"a", (1, 2.0), "c", {"a": 1}, [], 1, n=2, z=3), float)
        assert_type(plus.counts((b"a",)), dict[bytes, int])
        assert_type(m.RED, m.Colour)
        assert_type((m.Point(1.5).y, m.Row("a").count), tuple[int, int])
        print(m.LIMIT, m.Mode.ON, m.Plain(1).a, m.cached(1), m.either(1), list(m.numbers(1)), vector.old)
        async def wait() -> None:
            assert_type(await m.later(1), int)

        m.Vector("a")  # wrong
        m.Point("a")  # wrong
        vector.size = 1  # wrong
        vector.secret  # wrong
        m.private  # wrong
        m.hidden  # wrong
        m.either("a")  # wrong
        m.kinds(b"a", (1, 2.0), "c", {}, None)  # wrong
        """,
}


def test_mypy_accepts_the_stubs_and_finds_wrong_uses_with_them(folder):
    folder.write(FILES)
    folder.autoc("stubs", "pkg/base.pyx", "pkg/m.pyx", "pkg/plus.pyx")
    report = folder.python("-m", "mypy", "--strict", "--cache-dir=/dev/null", "use.py", "pkg", status=1)
    lines = folder.read("use.py").split("\n")
    wrong = {f"use.py:{number}" for number, line in enumerate(lines, 1) if "# wrong" in line}
    assert set(re.findall(r"^(\S+:\d+): error", report, re.M)) == wrong, report + folder.read("pkg/m.pyi")


def test_a_stub_of_the_users_own_is_kept(folder):
    folder.write({"m.pyx": "x = 1", "m.pyi": "x: float", "plain.py": "x = 1"})
    assert "was not written by autoc" in folder.autoc("stubs", "m.pyx", status=1)
    assert folder.read("m.pyi") == "x: float"
    assert "plain Python" in folder.autoc("stubs", "plain.py", status=1)
