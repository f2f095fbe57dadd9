"""What cProfile, gdb, perf and py-spy show of compiled code."""

import cProfile
import pstats
import re
import sys
import traceback

import pytest

SOURCES = {
    "pkg/__init__.py": "",
    "pkg/kernel.pyx": """
        from libc.time cimport clock, CLOCKS_PER_SEC
        def spin():
            cdef long end = clock() + CLOCKS_PER_SEC // 3
            cdef unsigned int x = 1, i
            while clock() < end:
                for i in range(50000): x = x * x % 1000003 + i
            return x
        cdef class Box:
            def crash(self, size_t address):
                (<int *>address)[0] = 1
        """,
    "physics.py": """
        def fall(call, n: int):
            return call(n)
        """,
    "spin.py": "import autoc; autoc.install(); from pkg import kernel; kernel.spin()",
    "crash.py": """
        import autoc; autoc.install(wait=True)
        import physics, pkg.kernel
        pkg.kernel.spin()
        physics.fall(pkg.kernel.Box().crash, 8)
        """,
}
DEBUG = {"CFLAGS": "-g1"}


def test_cprofile_sees_each_def_and_changes_no_result(compiled):
    module = compiled("""
        def outer(n, *rest, scale=1, **more):
            return [inner(i) * scale for i in range(n)], rest, more
        def inner(int i):
            return 6 // (2 - i)
        def deep(int n):
            return deep(n - 1) + 1 if n else 0
        """)
    with cProfile.Profile() as profile:
        assert module.outer(2, "a", scale=2, b=3) == ([6, 12], ("a",), {"b": 3})
        with pytest.raises(ZeroDivisionError) as raised:
            module.outer(3)
        assert module.deep(3000) == 3000
    module.inner(0)
    assert [place.lineno for place in traceback.extract_tb(raised.tb)[1:]] == [3, 5]
    stats = pstats.Stats(profile).stats
    outer, inner = (module.__file__, 2, "outer"), (module.__file__, 4, "inner")
    assert (stats[outer][1], stats[inner][1], list(stats[inner][4])) == (2, 5, [outer])


def test_gdb_shows_functions_files_and_lines(folder, need):
    folder.write(SOURCES)
    commands = ["set breakpoint pending on", "break kernel.pyx:6", "run", "delete", "continue", "backtrace"]
    text = folder.run(need("gdb"), "-nx", "-batch", *(f"--eval-command={each}" for each in commands),
                      "--args", sys.executable, "crash.py", DEBUGINFOD_URLS="", **DEBUG)
    assert re.search(r"Breakpoint 1\S*, pkg__kernel__spin\w* \(.*pkg/kernel.pyx:6\n", text), text
    assert re.search(r"#0 .*pkg__kernel__Box__crash\w* \(.*pkg/kernel.pyx:10\n", text), text
    assert re.search(r"#\d .*py__fall\w* \(.*physics.py:2\n", text), text


@pytest.mark.parametrize("flags, column, expected",
                         [({}, "symbol", "pkg.kernel.spin"), (DEBUG, "srcline", "kernel.pyx:6")])
def test_perf_shows_functions_and_lines(folder, flags, column, expected, need):
    perf = need("perf")
    folder.write(SOURCES)
    folder.autoc("build", "pkg/kernel.pyx", **flags)
    folder.run(perf, "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", "500", "-o", "perf.data",
               sys.executable, "spin.py", **flags)
    text = folder.run(perf, "report", "--stdio", "--sort", column, "--percent-limit", "20", DEBUGINFOD_URLS="")
    assert expected in text


@pytest.mark.parametrize("flags, expected",
                         [({}, r"pkg\.kernel\.spin[.\w]* \("), (DEBUG, r"spin[.\w]* \(.*kernel.pyx:6\)")])
def test_py_spy_shows_functions_and_lines(folder, flags, expected, need):
    folder.write(SOURCES)
    folder.autoc("build", "pkg/kernel.pyx", **flags)
    # It may fail to reap a child that has ended, after writing the file.
    folder.run(need("py-spy"), "record", "--native", "--format", "raw", "--output", "stacks", "--",
               sys.executable, "spin.py", status=None, **flags)
    assert re.search(expected, folder.read("stacks"))
