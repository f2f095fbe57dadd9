"""Cimporting what autoc ships, other packages and plain .pyx files; a .pxd beside a .py; public and api names."""

import ctypes
import sys

import pytest
from c_checks import INCLUDE

from autoc.compiler.driver import build_ir
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.semantics import types
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol

PACKAGES = sorted(path.name for path in INCLUDE.iterdir() if path.is_dir() and path.name != "libcpp")


def modules_of(package):
    paths = sorted(INCLUDE.glob(f"{package}/*.pxd"))
    return {f"{package}.{path.stem}".removesuffix(".__init__"): path for path in paths}


def symbols_after(source, module):
    request = Request("m", SourceFile("m.pyx", source.encode()), True, False, {}, lambda relative, beside: None)
    return build_ir(request)[0].program.pxds[module].symbols


def mention(path):
    """A comment with every word of the file, so that none of its declarations is set aside."""
    return f"# {' '.join(path.read_text().split())}\n"


@pytest.mark.parametrize("package", PACKAGES)
def test_each_shipped_module_stands_alone(package):
    for module, path in modules_of(package).items():
        needed = symbols_after(f"cimport {module}\n", module)
        assert needed.keys() <= symbols_after(f"cimport {module}\n{mention(path)}", module).keys()


@pytest.mark.parametrize("package", PACKAGES)
def test_shipped_types_variables_and_inline_functions_compile(package, compiled):
    cimports, uses = [], []
    for index, (module, path) in enumerate(modules_of(package).items()):
        cimports.append(f"cimport {module} as m{index}\n")
        for name, symbol in symbols_after(cimports[-1] + mention(path), module).items():
            if isinstance(symbol, CFunction) and symbol.definition:
                uses.append(f"<void *>m{index}.{name} != NULL")
            elif isinstance(symbol, CGlobal) and isinstance(symbol.type, types.Number):
                uses.append(f"sizeof(m{index}.{name}) > 0")
            elif isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Number | types.Pointer):
                uses.append(f"sizeof(m{index}.{name}) > 0")
    body = "".join(f"    total += {use}\n" for use in uses)
    module = compiled(f"{''.join(cimports)}def count():\n    cdef int total = 0\n{body}    return total\n")
    assert module.count() == len(uses) > 0


def test_a_name_that_only_a_later_file_mentions(compiled):
    module = compiled("""
        from cpython cimport *
        from later cimport size
        def measure(items):
            return size(items)
    """, files={"later.pxd": """
        from cpython cimport *
        cdef inline Py_ssize_t size(items) except -1:
            return PyList_Size(items)
    """})
    assert module.measure([1, 2]) == 2


def test_python_imports_of_a_pxd_serve_its_inline_functions(compiled):
    module = compiled("""
        from helpers cimport mean
        def run():
            return mean([1, 2])
    """, files={"helpers.pxd": """
        from statistics import fmean
        cdef inline double mean(items):
            return fmean(items)
    """})
    assert module.run() == 1.5


def test_a_package_pxd_for_the_current_language_is_preferred(compiled):
    module = compiled("from arrays cimport VERSION\nversion = VERSION", files={
        "arrays/__init__.pxd": "cdef const int VERSION = 2",
        "arrays/__init__.cython-30.pxd": "cdef const int VERSION = 3"})
    assert module.version == 3


def test_pyx_files_without_pxd_across_packages(compiled):
    module = compiled("""
        cimport geometry.shapes
        from geometry cimport unit
        from geometry.shapes cimport Shape, Kind, real
        from ..tools.numbers cimport twice

        cdef class Square(Shape):
            cdef real area(self):
                return twice(self.side) * unit()

        def run():
            cdef Shape shape = Square(3)
            return shape.side, shape.area(), geometry.shapes.describe(shape), <int>Kind.FLAT
    """, name="app.views.main", files={
        "app/__init__.py": "", "app/views/__init__.py": "", "app/tools/__init__.py": "",
        "app/tools/numbers.pyx": "cdef inline double twice(double x): return 2 * x",
        "geometry/__init__.pyx": "cdef int unit(): return 10",
        "geometry/shapes.pyx": """
            ctypedef double real
            cdef int unshared = 1
            cdef enum Kind:
                ROUND, FLAT
            cdef class Shape:
                cdef real side
                def __init__(self, side):
                    self.side = side
                cdef real area(self):
                    return 0
            cpdef str describe(Shape shape, str prefix="area "):
                return prefix + str(shape.area() * unshared)
        """})
    assert module.run() == (3.0, 60.0, "area 60.0", 1)


def test_a_pxd_makes_a_py_typed_and_cimportable(compiled):
    user = compiled("""
        from plain cimport Total, narrow
        def run():
            cdef Total total = Total()
            total.add(2.5)
            return total.value, narrow(100, 2)
    """, files={"plain.py": """
        from ctypes import c_short, sizeof
        cdef = NULL = sizeof(c_short)
        def narrow(n, factor=3):
            product = n * factor
            return product
        def only_if_called():
            return defined_elsewhere
        class Total:
            def add(self, amount):
                self.value += amount
    """, "plain.pxd": """
        cimport cython
        @cython.locals(product=cython.schar)
        cpdef int narrow(int n, int factor=*)
        cdef class Total:
            cdef readonly double value
            cdef void add(self, double amount)
    """})
    plain = sys.modules["plain"]
    assert user.run() == (2.5, -56)
    assert (plain.narrow(100), plain.cdef, plain.NULL, hasattr(plain.Total, "add")) == (44, 2, 2, False)
    with pytest.raises(NameError):
        plain.only_if_called()


def test_public_and_api_declarations(compiled):
    module = compiled("""
        # distutils: sources = caller.c
        cdef extern int call_back()
        cdef public struct Pair:
            int first, second
        cdef public int base = 40
        cdef public int add(Pair pair) noexcept:
            return pair.first + pair.second
        cdef api double half(double x) noexcept:
            return x / 2
        def run():
            return call_back()
    """, files={"caller.c": """
        struct Pair { int first, second; };
        extern int base;
        int add(struct Pair);
        int call_back(void) { return add((struct Pair){base, 2}); }
    """})
    assert module.run() == 42
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi))
    half = pointer_of(module.__pyx_capi__["half"], b"double (double)")
    assert ctypes.PYFUNCTYPE(ctypes.c_double, ctypes.c_double)(half)(3) == 1.5
