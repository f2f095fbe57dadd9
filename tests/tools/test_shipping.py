"""Wheels made with `autoc.extensions`, run where there is no autoc and no compiler."""

import os
import sys
import tarfile
import zipfile

import pytest

PROJECT = {
    "setup.py": """
        import autoc
        from setuptools import Extension, setup

        given = Extension("pkg.wrapped", ["c/glue.pyx", "c/scale.c"], include_dirs=["c"], define_macros=[("BY", "3")])
        setup(name="sample", version="1", packages=["pkg", "pkg.größe"],
              ext_modules=autoc.extensions(["pkg/**/*.pyx", "pkg/*.py", given]))
        """,
    "c/scale.h": "int scale(int);",
    "c/scale.c": '#include "scale.h"\nint scale(int x) { return x * BY; }',
    "c/glue.pyx": 'cdef extern from "scale.h":\n    cpdef int scale(int x)',
    "pkg/__init__.py": "def plain(x: int): return x",
    "pkg/größe/__init__.pyx": "name = __name__",
    "pkg/broken.pyx": "raise LookupError('at import')",
    "pkg/pure.py": "import cython\ndef wraps(x: cython.uchar): return cython.cast(cython.uchar, x + 1)",
    "pkg/base.pxd": """
        cdef class Shape:
            cdef public object label
            cpdef double area(self)
        cdef class Named:
            cdef public str name
            cdef int size(self)
        cdef double total(double[:] values)
        cdef double[:] tail(double[:] values)
        """,
    "pkg/base.pyx": """
        cdef class Shape:
            def __cinit__(self): self.label = ["shape"]
            cpdef double area(self): return 0
        cdef double total(double[:] values): return sum(values)
        cdef double[:] tail(double[:] values): return values[1:]
        def count(int n):
            yield from range(n)
        cdef class Named:
            cdef int size(self): return 0
        """,
    "pkg/derived.pyx": """
        from pkg.base cimport Shape, tail, total
        from pkg.base import count
        cdef class Square(Shape):
            cdef double side
            def __init__(self, side): self.side = side
            cpdef double area(self): return self.side ** 2
        def area_of(Shape shape): return shape.area()
        def sums(double[:] values): return total(values[::2]), tail(values)[0], total(tail(values))
        def counted():
            yield from count(3)
        def fail(int n):
            return 1 // n
        cdef long descend(long n) except -1: return descend(n + 1) + descend(n + 2)
        def runaway(): return descend(0)
        def spin(started):
            cdef unsigned long x = 1
            started()
            with nogil:
                while x: x = x * 3 | 1
        from pkg.base cimport Named
        cdef class Counted(Named):
            cdef public int count
            cdef int size(self): return self.count
        """,
}

USE = """
import array, gc, importlib, importlib.util, os, pickle, signal, sys, threading, traceback
sys.path.insert(0, sys.argv[1])
assert not importlib.util.find_spec("autoc")
from pkg import derived, größe, plain, pure, wrapped

def error_of(call, *arguments):
    try:
        call(*arguments)
    except BaseException as error:
        return error

class Double(derived.Square):
    def area(self): return 2 * super().area()

square = derived.Square(3)
square.label.append(square)
assert (derived.area_of(square), derived.area_of(Double(3)), square.label[0]) == (9, 18, "shape")
del square
assert gc.collect()
counted = derived.Counted()
counted.name, counted.count = "pair", 2
counted = pickle.loads(pickle.dumps(counted))
assert (counted.name, counted.count, type(error_of(pickle.dumps, derived.Square(1)))) == ("pair", 2, TypeError)
assert derived.sums(array.array("d", [1, 2, 4])) == (5, 2, 6)
assert list(derived.counted()) == [0, 1, 2]
assert (größe.name, pure.wraps(255), wrapped.scale(2), plain(1)) == ("pkg.größe", 0, 6, 1)
place = traceback.extract_tb(error_of(derived.fail, 0).__traceback__)[-1]
assert (place.filename, place.lineno) == ("pkg/derived.pyx", 12), place
errors = [error_of(derived.runaway)]
thread = threading.Thread(target=lambda: errors.append(error_of(derived.runaway)))
thread.start(); thread.join()
assert list(map(type, errors)) == [RecursionError] * 2
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupter = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
assert type(error_of(derived.spin, interrupter.start)) is KeyboardInterrupt
del sys.modules["pkg.derived"]
assert importlib.import_module("pkg.derived") is derived is importlib.reload(derived)
assert [type(error_of(importlib.import_module, "pkg.broken")) for _ in range(2)] == [LookupError] * 2
print("ran on", *sys.version_info[:3])
"""


def test_a_wheel_built_from_the_sdist_runs_without_autoc_or_a_compiler(folder):
    folder.write(PROJECT)
    folder.python("setup.py", "-q", "sdist", CC="/nowhere")
    with tarfile.open(folder.path / "dist/sample-1.tar.gz") as sdist:
        assert {"sample-1/pkg/base.pxd", "sample-1/c/scale.h"} <= set(sdist.getnames())
    folder.python("-m", "pip", "wheel", "-q", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir",
                  "dist/sample-1.tar.gz")
    (wheel,) = folder.path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder.path / "installed")
    (library,) = folder.path.glob("installed/pkg/derived.*.so")
    exported = folder.run("nm", "--dynamic", "--defined-only", library)
    assert "PyInit_derived" in exported and " ac_" not in exported and "autoc_unit" not in exported
    assert " T scale" in folder.run("nm", "--dynamic", *folder.path.glob("installed/pkg/wrapped.*.so"))
    # CI names another patch release of this Python.
    pythons = [sys.executable, *filter(None, [os.environ.get("AUTOC_TEST_OTHER_PYTHON")])]
    said = [folder.run(python, "-I", "-S", "-X", "utf8", "-c", USE, "installed", PATH="") for python in pythons]
    assert all(line.startswith("ran on") for line in said) and len(set(said)) == len(pythons)


def test_a_build_in_place_follows_edits_and_targets_a_portable_cpu(folder):
    folder.write({
        "setup.py": 'import autoc, setuptools\nsetuptools.setup(name="m", ext_modules=autoc.extensions("*.pyx"))',
        "m.pyx": 'cdef extern from "limit.h":\n    int LIMIT, WIDE\nvalue = LIMIT, WIDE',
        "limit.h": '#include "nested.h"\n#ifdef __AVX__\n#define WIDE 1\n#else\n#define WIDE 0\n#endif\n'})
    for limit in (1, 2):
        folder.write({"nested.h": f"#define LIMIT {limit}"})
        folder.python("setup.py", "-q", "build_ext", "--inplace")
        assert folder.python("-S", "-c", "import m; print(m.value)") == f"({limit}, 0)\n"


def test_a_module_whose_source_is_outside_its_package_has_the_pxd_inside(folder):
    folder.write({
        "setup.py": """
            import autoc
            from setuptools import Extension, setup
            setup(name="m", packages=["pkg"],
                  ext_modules=autoc.extensions(Extension("pkg.box", ["src/box.pyx"], include_dirs=["."])))
            """,
        "pkg/__init__.py": "",
        "pkg/box.pxd": "cdef class Box:\n    cdef public int size",
        "src/box.pyx": "cdef class Box:\n    pass"})
    folder.python("setup.py", "-q", "build_ext", "--inplace")
    assert folder.python("-S", "-c", "from pkg.box import Box; print(Box().size)") == "0\n"


def test_a_module_that_is_named_unlike_its_source_has_its_own_pxd(folder):
    folder.write({
        "setup.py": """
            import autoc
            from setuptools import Extension, setup
            setup(name="m", ext_modules=autoc.extensions(Extension("_fast", ["slow.py"])))
            """,
        "slow.py": """
            from weakref import ref
            class Handle(ref):
                def __twice(self, n):
                    wrapped = 2 * n
                    return wrapped if nothing() else 0
                def twice(self, n):
                    return self.__twice(n) + self.more()
                def more(self):
                    return 0
            class Heir(Handle):
                def more(self):
                    return 10
            """,
        "_fast.pxd": """
            cimport cython
            cdef extern from "Python.h":
                ctypedef class weakref.ref [object PyWeakReference]:
                    pass
            cdef type ref
            cdef inline bint nothing():
                cdef void *pointer = NULL
                return pointer == NULL
            @cython.internal
            cdef class Handle(ref):
                @cython.locals(wrapped=cython.uchar, wrapped=cython.uchar)
                cdef __twice(self, int n)
                cpdef int more(self)
            cdef class Heir(Handle):
                pass
            """})
    folder.python("setup.py", "-q", "build_ext", "--inplace")
    use = "from _fast import *; print(Handle(int).twice(129), Heir(int).twice(1))"
    assert folder.python("-S", "-c", use) == "2 12\n"


@pytest.mark.parametrize("files, message", [
    ({"m.pyx": "cdef int x = 'a' +"}, "m.pyx:1:"),
    ({"m.pyx": 'cdef extern from "absent.h":\n    pass'}, "cannot find the header absent.h"),
    ({"m.py": "def f(x: int): pass"}, "no .pyx file, and no .py file in pure mode, matches 'm.*'"),
    ({"m.pyx": "", "setup.py": 'import autoc, setuptools as s\nautoc.extensions(s.Extension("m", ["m.pyx"], '
                               'py_limited_api=True))'}, "the extension m asks for the limited API"),
])
def test_faults_are_explained(folder, files, message):
    folder.write({"setup.py": 'import autoc, setuptools\nsetuptools.setup(ext_modules=autoc.extensions("m.*"))'})
    folder.write(files)
    assert message in folder.python("setup.py", "-q", "build_ext", status=1)
