"""Modules that cimport each other."""

import re
import sys

import pytest

LIBRARY = {"shapes.pxd": """
    ctypedef double real
    cdef struct Point:
        real x
    cdef int calls
    cdef real scale(Point *point, const char *label, int factor=*) except? -1
    cpdef enum Kind:
        ROUND = 1
        FLAT = 2
    cdef class Shape:
        cdef public object label
        cdef int sides(self)
""", "shapes.pyx": """
    cdef real scale(Point *point, const char *label, int factor=2) except? -1:
        global calls
        calls += 1
        return point.x * factor
    cdef class Shape:
        def __cinit__(self):
            self.label = "shape"
        cdef int sides(self):
            return 1
        def count(self):
            return self.sides()
"""}
USER = """
    cimport shapes
    from shapes cimport Shape, Point, Kind

    cdef class Square(Shape):
        cdef public object more
        cdef int sides(self):
            return 3 + Shape.sides(self)

    def scaled(x):
        cdef Point point = Point(x)
        return shapes.scale(&point, "a"), shapes.scale(&point, "b", 3), shapes.calls

    def kind(int value):
        return <Kind>value
"""


def test_functions_variables_and_bases(compiled):
    user = compiled(USER, name="user", files=LIBRARY)
    shapes = sys.modules["shapes"]
    assert user.scaled(1.5) == (3.0, 4.5, 2)
    assert (user.Square().count(), user.Square().label, user.Square().more) == (4, "shape", None)
    assert user.kind(2) is shapes.Kind.FLAT
    assert user.kind(3) == 3


def test_a_split_module_calls_the_methods_of_a_cimported_class_by_name(compiled):
    many = "".join(f"""
    def count{number}(Shape shape, items):
        return Shape.sides(shape) + Triangle.sides(Triangle()) + sum([item[{number}] for item in items if item])
    """ for number in range(60))
    user = compiled(USER + "\n    cdef class Triangle(Shape): pass\n" + many, name="user", files=LIBRARY)
    assert user.count0(user.Square(), [[5]]) == user.count59(user.Square(), [range(-54, 9)]) == 7


def test_signatures_are_spelled_as_cython_does(compiled):
    compiled(USER, name="user", files=LIBRARY)
    exported = {name: re.search('"(.*)"', repr(capsule))[1]
                for name, capsule in sys.modules["shapes"].__pyx_capi__.items()}
    assert exported == {"calls": "int", "scale": "__pyx_t_6shapes_real (struct __pyx_t_6shapes_Point *, char const *, "
                                                 "struct __pyx_opt_args_6shapes_scale *__pyx_optional_args)"}


def test_const_parameters_are_spelled_as_cython_does(compiled):
    heading = "cdef const int keep(const int a, const char **b, int *const c)"
    module = compiled(f"{heading}: pass", name="keeper", files={"keeper.pxd": heading})
    assert '"int const (int const , char const **, int *const )"' in repr(module.__pyx_capi__["keep"])


@pytest.mark.parametrize("old, new, message", [
    ("cdef int calls", "cdef long calls", "declares 'long'"),
    ("cdef public object label", "cdef public object label, other", "bytes")])
def test_a_module_that_does_not_match_its_pxd(compiled, old, new, message):
    compiled(USER, name="user", files=LIBRARY)
    with pytest.raises(ImportError, match=message):
        compiled(USER, name="stale", files={"shapes.pxd": LIBRARY["shapes.pxd"].replace(old, new)})


def test_cimported_modules_start_in_cythons_order(compiled, capsys):
    files = {"inner.pxd": "cdef class Inner: pass", "outer.pxd": "cimport inner\ncdef class Outer: pass",
             "used.pxd": "cdef int one()", "unused.pxd": "cdef int two()"}
    files |= {name.replace(".pxd", ".pyx"): f"print({name[:-4]!r})\n" for name in files}
    files["used.pyx"] += "cdef int one(): return 1"
    assert compiled("cimport used, unused, outer\nx = used.one()", files=files).x == 1
    assert capsys.readouterr().out.split() == ["inner", "outer", "used"]


def test_circular_cimports(compiled):
    files = {"hen.pxd": "cdef class Hen:\n    cdef int age\n", "egg.pxd": "cdef class Egg:\n    cdef int size\n",
             "egg.pyx": "from hen cimport Hen\ncdef class Egg:\n    def hatch(self):\n        return Hen()\n"}
    hen = compiled("from egg cimport Egg\ncdef class Hen:\n    def lay(self):\n        return Egg()\n", name="hen",
                   files=files)
    assert type(hen.Hen().lay().hatch()) is hen.Hen


def test_a_circular_cimport_can_use_a_class_at_once(compiled):
    files = {"tree.pxd": "cdef class Tree:\n    cdef public int age\n", "seed.pxd": "cdef class Seed:\n    pass\n",
             "seed.pyx": "from tree cimport Tree\ncdef class Seed:\n    parent = Tree(3)\n"}
    source = "from seed cimport Seed\ncdef class Tree:\n    def __init__(self, age):\n        self.age = age\n"
    assert compiled(f"{source}age = Seed().parent.age", name="tree", files=files).age == 3


@pytest.mark.parametrize("use", ["library.Reader()", "library.read(0)"])
def test_memoryviews_are_only_passed_to_modules_that_expect_ours(compiled, use):
    pxd = "cdef read(int n, {0} data=*)\ncdef class Reader:\n    cdef read(self, {0} data)\n"
    source = "cdef read(int n, {0} data=None): pass\ncdef class Reader:\n    cdef read(self, {0} data): pass\n"
    compiled(source.format("object"), name="library", files={"library.pxd": pxd.format("object")})
    with pytest.raises(ImportError, match="memoryviews"):
        compiled(f"cimport library\n{use}", files={"library.pxd": pxd.format("double[:]")})
