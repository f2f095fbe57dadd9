"""`python -m autoc`."""

import os
import pty

import pytest


def modules(project):
    return [entry["module"] for entry in project.status()["entries"]]


def test_build_takes_what_the_hook_would_under_the_names_it_would_use(project):
    project.write("src/pkg/__init__.py", "")
    project.returns("src/pkg/fast.pyx", 1)
    project.returns("space/inner.pyx", 2)
    project.returns("typed.py", 3)
    project.write("plain.py", "def f():\n    return 4\n")
    project.write("env/pyvenv.cfg", "")
    project.write("env/broken.pyx", "(")
    assert project.command("build") == "3 built, 0 up to date, 0 failed"
    assert project.command("build", "-j", "1", "--include", "plain") == "1 built, 3 up to date, 0 failed"
    assert project.run("""
        import sys; sys.path.append("src")
        import pkg.fast, space.inner, typed
        print(pkg.fast.f(), space.inner.f(), typed.f())
        """, AUTOC_MODE="prebuilt") == "1 2 3"


def test_build_reports_each_failure_and_builds_the_rest(project):
    project.returns("good.pyx", 1)
    project.write("bad.pyx", "def f():\n    cdef nosuchtype x\n")
    status, out, err = project.outcome(project.python("-m", "autoc", "build"))
    assert (status, out) == (1, "1 built, 0 up to date, 1 failed\n")
    assert "bad.pyx:2" in err and "Traceback" not in err
    assert "bad.pyx:2" in project.command("status")


def test_build_tries_a_failed_py_module_again(project):
    project.returns("m.py", 1)
    (project.tools / "fail").write_text("error: unwell")
    project.value(AUTOC_MODE="wait")
    (project.tools / "fail").unlink()
    assert project.command("build") == "1 built, 0 up to date, 0 failed"


def test_build_of_many_modules_shows_a_bar_on_a_terminal(project):
    for number in range(6):
        project.returns(f"m{number}.pyx", number)
    screen, terminal = pty.openpty()
    builder = project.python("-m", "autoc", "build", popen={"stderr": terminal})
    os.close(terminal)
    assert project.finish(builder) == "6 built, 0 up to date, 0 failed"
    shown = os.read(screen, 10_000)
    os.close(screen)
    assert b"] 0/6" in shown and b"[####" in shown


def test_clean_by_path_by_age_and_all(project):
    for name in ("old", "new", "deep/gone"):
        project.returns(f"{name}.pyx", repr(name))
    project.command("build", "old.pyx", "new.pyx", "deep")
    project.command("clean", "deep")
    assert modules(project) == ["new", "old"]
    for entry in project.store.glob("entries/*"):
        os.utime(entry, (0, 0))
    project.value("new")
    project.command("clean", "--older-than", "30d")
    assert modules(project) == ["new"]
    assert project.value("new", AUTOC_MODE="prebuilt") == "new"
    project.command("clean")
    assert not [path for path in project.store.rglob("*") if path.is_file()]


def test_clean_spares_the_folder_that_the_cache_is_in(project):
    own = {project.write(name, "mine") for name in ("notes.txt", "files/a.so", "entries/b", "lib.so")}
    project.command("clean", AUTOC_CACHE_DIR=str(project.src))
    assert all(path.read_text() == "mine" for path in own)


def test_status_says_why_a_module_was_rebuilt(project):
    def reason(**env):
        project.value(**env)
        return project.status("m.pyx")["entries"][0]["reason"]

    project.write("m.pyx", 'include "body.pxi"\n')
    project.returns("body.pxi", 1)
    assert reason() == "first build"
    project.returns("body.pxi", 2)
    assert reason() == "body.pxi changed"
    project.write("m.pyx", 'include "body.pxi"\n\n')
    assert reason() == "the source changed"
    assert reason(CFLAGS="-DX") == "the compiler flags changed"
    status = project.status()
    assert 0 < status["entries"][0]["size"] < status["runtime_size"] < status["size"] < status["cap"]
    assert project.status("elsewhere")["entries"] == []


def test_status_says_why_a_function_stayed_bytecode(project):
    project.write("m.py", "def f() -> int:\n    return 1\ndef debug() -> None:\n    breakpoint()\n")
    project.command("build")
    assert list(project.status()["entries"][0]["bytecode"]) == ["debug"]
    assert "debug stays bytecode: " in project.command("status")


def test_status_and_clean_find_the_builds_of_copied_sources(project):
    for name in ("first/m.py", "first/fast.pyx", "second/renamed.py", "second/fast.pyx", "third/other.pyx"):
        project.returns(name, 1)
    project.command("build", "first")
    assert project.command("build", "second") == "0 built, 2 up to date, 0 failed"
    assert [entry["path"] for entry in project.status("second")["entries"]] == [
        str(project.src / "second" / name) for name in ("fast.pyx", "renamed.py")]
    assert project.status("third")["entries"] == []
    project.command("clean", "second/fast.pyx")
    assert modules(project) == ["m"]


def test_run_compiles_the_scripts_own_functions(project):
    project.returns("app/kernel.pyx", 42)
    project.write("app/main.py", """\
        import sys, autoc, kernel
        def main():
            print(__name__, sys.argv, kernel.f(), autoc.is_native(main), sys.gettrace())
            return 3
        sys.exit(main())
        """)
    expected = (3, "__main__ ['app/main.py', '--wait', 'x'] 42 True None\n", "")
    for options in (["--wait"], []):
        assert project.outcome(project.python("-m", "autoc", "run", *options, "app/main.py", "--wait", "x")) == expected


def test_run_shows_the_traceback_that_python_would(project):
    path = project.write("main.py", "def main():\n    raise KeyError(1)\nmain()\n")
    expected = project.outcome(project.python(path))
    assert project.outcome(project.python("-m", "autoc", "run", "--wait", path)) == expected


def test_run_of_a_pyx(project):
    project.write("main.pyx", "cdef int n = 6\nif __name__ == '__main__':\n    print(n * 7)\n")
    assert project.command("run", "main.pyx") == "42"


def test_doctor(project):
    assert "builds, loads and runs" in project.command("doctor")
    assert modules(project) == []
    status, out, _ = project.outcome(project.python("-m", "autoc", "doctor", CC="absent-cc"))
    assert status == 1 and "absent-cc" in out and "sudo " in out


@pytest.mark.parametrize("arguments", [[], ["build", "absent"], ["clean", "--older-than", "soon"], ["run", "no.py"]])
def test_misuse_gets_a_message(project, arguments):
    status, _, err = project.outcome(project.python("-m", "autoc", *arguments))
    assert status and "autoc" in err and "Traceback" not in err
