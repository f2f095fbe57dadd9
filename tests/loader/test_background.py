"""A typed .py module runs at once, and turns native in place when its build lands."""

import os
import pty

import pytest

WAIT = "import autoc; autoc.install(wait=True)"
RELEASE = "import os; os.unlink(os.environ['TEST_TOOLS'] + '/stall-link')"
HIDDEN = """\
    import functools
    registry = []
    def register(function):
        registry.append(function)
    @register
    def hidden(n: int) -> int:
        return n + 1
    def make(step: int):
        def add(n: int) -> int:
            return n + step
        return add
    closure = make(2)
    @functools.cache
    def cached(n: int) -> int:
        return n
    class C:
        def method(self) -> int:
            return 3
    def f() -> int:
        return 42
    everything = [f, registry[0], closure, cached.__wrapped__, C.method, C().method]
    """


@pytest.mark.parametrize("freeze", ["", "import gc; gc.freeze()"])
def test_existing_functions_turn_native(project, freeze):
    project.write("m.py", HIDDEN)
    with project.stalling():
        assert project.run(f"""
            from m import f, everything
            import m
            later = m.make(5)
            print(f(), autoc.is_native(m), any(map(autoc.is_native, everything)))
            {freeze}
            {RELEASE}
            until(lambda: autoc.is_native(m) and all(map(autoc.is_native, everything{"" if freeze else " + [later]"})))
            print(f(), later(1))
            """).splitlines() == ["42 False False", "42 6"]
    assert project.run("import m; print(all(map(autoc.is_native, m.everything)))") == "True"


def test_worker_is_nice_outlives_the_script_and_holds_none_of_its_pipes(project):
    project.returns("m.py", 42)
    reading, writing = os.pipe()
    with project.stalling():
        assert project.value(popen={"pass_fds": [writing]}) == "42"  # this read stdout and stderr to their ends
        os.close(writing)
        project.until(project.stalled)
        with open(reading) as pipe:
            assert pipe.read() == ""
    project.until(lambda: project.status()["entries"])
    assert all(int(step[1]) > os.nice(0) or os.nice(0) == 19 for step in project.steps())
    builds = project.builds()
    assert project.run("import m; print(autoc.is_native(m.f))") == "True"
    assert project.builds() == builds


def test_builds_are_bounded_by_the_cores_across_processes(project):
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    names = [f"m{number}" for number in range(6)]
    for number, name in enumerate(names):
        project.returns(f"{name}.py", number)
    with project.stalling():
        for group in (names[:3], names[3:]):
            project.run(f"import {', '.join(group)}", popen=one_core)
        project.until(project.stalled)
        project.status()  # time enough for the other worker to get ahead, if it could
        assert len(project.stalled()) == 1
    project.until(lambda: len(project.status()["entries"]) == len(names))


def test_both_sides_of_a_fork_turn_native_from_one_build(project):
    project.returns("m.py", 42)
    with project.stalling():
        assert project.run(f"""
            import os, m
            child = os.fork()
            if not child:
                {RELEASE}
            until(lambda: autoc.is_native(m.f))
            if not child:
                os._exit(m.f())
            print(os.waitstatus_to_exitcode(os.wait()[1]), m.f())
            """, PYTHONWARNINGS="ignore::DeprecationWarning") == "42 42"
    assert sum(step[-1].endswith("module.so") for step in project.steps()) == 1


def test_failed_build_keeps_bytecode_and_is_not_retried_until_an_input_changes(project):
    project.returns("m.py", 1)
    (project.tools / "fail").write_text("cc1: error: the compiler is unwell")
    script = "import m; print(m.f(), autoc.is_native(m.f))"
    assert project.run(script) == "1 False"
    project.until(lambda: project.status()["entries"])
    assert "unwell" in project.command("status")
    builds = project.builds()
    (project.tools / "fail").unlink()
    assert project.run(script, WAIT) == "1 False"
    assert project.builds() == builds
    project.returns("m.py", 2)
    assert project.run(script, WAIT) == "2 True"


def test_py_module_runs_without_a_compiler_and_builds_once_there_is_one(project):
    project.returns("m.py", 42)
    script = "import m; print(m.f(), autoc.is_native(m))"
    late = project.tools / "late-cc"
    assert project.run(script, WAIT, CC=str(late)) == "42 False"
    assert "late-cc" in project.status()["entries"][0]["error"]
    late.symlink_to(project.env["CC"])
    assert project.run(script, WAIT, CC=str(late)) == "42 True"
    assert [entry["error"] for entry in project.status()["entries"]] == [None]


SCRIPT = """\
import sys
def early(n: int) -> int:
    return n
import autoc; autoc.install({options})
import json, time
try:
    import absent
except ImportError:
    pass
class Point:
    def norm(self) -> int:
        return 1
def helper() -> object:
    return sys.gettrace()
assert helper() is None
{middle}
def main() -> None:
    functions = [early, Point.norm, helper, main, sys.modules[__name__]]
    while {patient} and not all(map(autoc.is_native, functions)):
        time.sleep(0.01)
    print(all(map(autoc.is_native, functions)), sys.gettrace())
if __name__ == "__main__":
    main()
"""


def test_script_turns_native_while_it_runs_and_starts_so_next_time(project):
    project.write("main.py", SCRIPT.format(options="", middle="", patient="sys.argv[1:]"))
    assert project.finish(project.python("main.py", "patient")) == "True None"
    assert project.finish(project.python("main.py")) == "True None"


@pytest.mark.parametrize("middle", ["for _ in range(5000): helper()", "list(n for n in range(3))"])
def test_script_that_works_between_its_definitions(project, middle):
    project.write("main.py", SCRIPT.format(options="wait=True", middle=middle, patient=True))
    assert project.finish(project.python("main.py")) == "True None"


def test_script_keeps_a_debuggers_trace_function(project):
    project.write("main.py", """\
        import sys, autoc
        autoc.install(wait=True)
        def tracer(frame, event, argument): pass
        sys.settrace(tracer)
        def f() -> None: pass
        f()
        print(sys.gettrace() is tracer)
        """)
    assert project.finish(project.python("main.py")) == "True"


def test_imported_pyx_modules_build_while_the_first_is_awaited(project):
    project.returns("m.pyx", "a.f()", "import a")
    project.returns("a.pyx", "b.f()", "import b")
    project.returns("b.pyx", 42)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    with project.stalling():
        importer = project.start("import m; print(m.f())")
        project.until(lambda: len(project.stalled()) == 2)
    assert project.finish(importer) == "42"
    assert sum(step[-1].endswith("module.so") for step in project.steps()) == 3


def test_long_wait_shows_progress_on_a_terminal(project):
    project.returns("m.pyx", 42)
    screen, terminal = pty.openpty()
    with project.stalling():
        importer = project.start("import m; print(m.f())", popen={"stderr": terminal})
        os.close(terminal)
        assert b"building m" in os.read(screen, 1000)
    assert project.finish(importer) == "42"
    assert os.read(screen, 1000).endswith(b"\r\x1b[K")
    os.close(screen)


def test_one_worker_serves_a_packages_import_and_ends_with_it(project):
    project.write("package/__init__.py", """
        from autoc.hook.workers import _idle
        from . import a
        first = [worker.process for worker in _idle.values()]
        from . import b
        second = [worker.process for worker in _idle.values()]
        """)
    project.returns("package/a.pyx", 1)
    project.returns("package/b.pyx", 2)
    assert project.run("""
        import os, package
        (process,) = package.first
        print(package.a.f() + package.b.f(), package.second == [process], os.path.exists(f"/proc/{process}"))
        """) == "3 True False"
