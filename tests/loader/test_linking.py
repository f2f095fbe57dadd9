"""The system's libraries are read only for a module that calls them."""

import pytest


@pytest.mark.parametrize(("result", "env", "linked"), [
    ("x * 2", {}, False),
    ("cbrt(x) * 8", {}, True),
    ("<double>(<wide>x * 2 / (<wide>x - 7))", {}, True),  # the compiler's own library divides those
    ("x * 2", {"LDFLAGS": "-Wl,-z,now"}, True),
])
def test_default_libraries(project, result, env, linked):
    project.write("m.pyx", f"""
        # cython: cdivision=True
        from libc.math cimport cbrt
        cdef extern from *:
            ctypedef long long wide "__int128"
        def f(double x=8):
            return {result}
        """)
    assert project.value(**env) == "16.0"
    assert ("-nodefaultlibs" not in project.steps()[-1]) == linked


def test_py_module_gets_the_runtime_with_full_effort(project):
    def builds_of_core():
        return ["-DAC_THRIFT" in step for step in project.steps() if step[-1].endswith("part-core.o")]

    for name, expected in [("a.pyx", [True]), ("b.py", [True, False]), ("c.pyx", [True, False])]:
        project.returns(name, 1)
        project.value(name[0], AUTOC_MODE="wait", AUTOC_CACHE_DIR=str(project.root / "empty"))
        assert builds_of_core() == expected
