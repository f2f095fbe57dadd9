"""Fused functions across modules, and in pure Python mode."""

import sys

LIBRARY = {"kernels.pxd": """
    cimport cython
    ctypedef fused real:
        float
        double
    cdef real scaled(real x, cython.integral factor=*)
    cpdef kind(real)
    cdef inline real square(real x) noexcept nogil:
        if real is float:
            return -x * x
        return x * x
    cdef class Base:
        cdef name(self, real x)
""", "kernels.pyx": """
    cdef real scaled(real x, cython.integral factor=2):
        return x * factor
    cpdef kind(real x):
        return cython.typeof(x)
    cdef class Base:
        cdef name(self, real x):
            return "base"
        def call(self):
            return self.name(1.0), self.name[float](1)
"""}


def test_cimported_functions_and_methods(compiled):
    user = compiled("""
        cimport kernels
        from kernels cimport real, square, kind as kind_of, Base

        cdef class Derived(Base):
            cdef name(self, real x):
                return Base.name(self, x) + " " + kind_of(x)

        def use(kernels.real x):
            return kernels.scaled(x, 3), kernels.scaled[real, short](x), square(x), kind_of(x)
    """, files=LIBRARY)
    assert user.use(1.5) == (4.5, 3.0, 2.25, "double")
    assert user.use["float"](1.5) == (4.5, 3.0, -2.25, "float")
    assert user.Derived().call() == ("base double", "base float")
    assert {"__pyx_fuse_1_0scaled", "scaled[double,short]"} <= sys.modules["kernels"].__pyx_capi__.keys()


def test_pure_python_mode(compiled):
    module = compiled("""
        import cython
        item = cython.fused_type(cython.int, cython.double, str)

        def declared_in_pxd(x):
            return cython.typeof(x)

        @cython.cfunc
        def first(items: cython.pointer[cython.floating]) -> cython.floating:
            return items[0]

        @cython.locals(x=item)
        def describe(x):
            if item is str:
                return x.upper()
            copy: cython.float = x
            return cython.typeof(x), first(cython.address(copy)), declared_in_pxd(copy)
    """, suffix=".py", name="pure_fused", files={"pure_fused.pxd": """
        cimport cython
        cpdef declared_in_pxd(cython.floating x)
    """})
    assert [module.describe(x) for x in ("a", 1, 0.5)] == ["A", ("int", 1.0, "float"), ("double", 0.5, "float")]
    assert module.declared_in_pxd(1.0) == "double"
