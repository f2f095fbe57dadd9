"""A cached build is used exactly when everything that went into it is unchanged."""

import os
import shutil

import pytest

USES_HEADER = 'cdef extern from "limit.h":\n    int LIMIT\n'
USES_ANSWER = "cdef extern int answer()\n"
WAIT = "import autoc; autoc.install(wait=True)"


def test_edit_is_picked_up_and_an_undone_edit_builds_nothing(project):
    for result in (1, 22):
        project.returns("m.pyx", result)
        assert project.value() == str(result)
    builds = project.builds()
    project.returns("m.pyx", 1)
    assert project.value() == "1"
    assert project.builds() == builds


def test_neither_a_second_import_nor_a_new_timestamp_builds(project):
    source = project.returns("m.pyx", 1)
    assert project.value() == "1"
    cold = project.builds()
    assert project.value() == "1"
    source.touch()
    assert project.value() == "1"
    assert project.builds() == cold > 0


@pytest.mark.parametrize("name", ["m.pyx", "m.py"])
def test_edit_with_same_size_and_timestamp(project, name):
    before = project.returns(name, 1).stat()
    assert project.value(first="import py_compile" if name == "m.py" else WAIT) == "1"  # leaves a timestamp .pyc
    assert project.value(first=WAIT) == "1"
    os.utime(project.returns(name, 2), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.value(first=WAIT) == "2"
    assert project.value(first=WAIT) == "2"


def test_edit_of_cimported_pxd(project):
    project.returns("m.pyx", "width()", "from sizes cimport width")
    for width in (1, 2):
        project.write("sizes.pxd", f"cdef inline int width():\n    return {width}\n")
        assert project.value() == str(width)


def test_new_pxd_shadows_one_later_on_the_path(project):
    project.returns("m.pyx", "width()", "from sizes cimport width")
    for width, folder in enumerate(["lib", "."]):
        project.write(f"{folder}/sizes.pxd", f"cdef inline int width():\n    return {width}\n")
        assert project.value(PYTHONPATH=os.pathsep.join([project.env.get("PYTHONPATH", ""), "lib"])) == str(width)


def test_edit_of_included_pxi(project):
    project.write("m.pyx", 'include "body.pxi"\n')
    for result in (1, 2):
        project.returns("body.pxi", result)
        assert project.value() == str(result)


def test_edit_of_nested_c_header(project):
    project.returns("m.pyx", "LIMIT", USES_HEADER)
    project.write("limit.h", '#include "odd name/inner.h"\n')
    for limit in (1, 2):
        project.write("odd name/inner.h", f"#define LIMIT {limit}\n")
        assert project.value() == str(limit)


def test_new_header_shadows_an_old_one(project):
    project.returns("m.pyx", "LIMIT", "# distutils: include_dirs = early late\n" + USES_HEADER)
    for limit, folder in enumerate(["late", "early", "."]):
        project.write(f"{folder}/limit.h", f"#define LIMIT {limit}\n")
        assert project.value() == str(limit)


def test_users_header_may_share_a_name_with_the_runtimes(project):
    project.returns("m.pyx", "LIMIT", USES_HEADER.replace("limit.h", "error.h"))
    project.write("error.h", "#define LIMIT 5\n")
    assert project.value() == "5"


def test_edit_of_extra_c_source_compiles_only_that(project):
    project.returns("m.pyx", "answer()", "# distutils: sources = answer.c\n" + USES_ANSWER)
    for answer in (1, 2):
        before = project.builds()
        project.write("answer.c", f"int answer(void) {{ return {answer}; }}\n")
        assert project.value() == str(answer)
    assert [step[0] for step in project.steps()[before:]] == ["compile", "link"]


def test_pyxbld_appears_and_changes(project):
    project.returns("m.pyx", "LIMIT", USES_HEADER)
    project.write("limit.h", "#ifndef LIMIT\n#define LIMIT 0\n#endif\n")
    assert project.value() == "0"
    for limit in (1, 2):
        project.write("m.pyxbld", f"""\
            from distutils.extension import Extension
            def make_ext(name, path):
                return Extension(name, [path], define_macros=[("LIMIT", "{limit}")])
            """)
        assert project.value() == str(limit)


def test_pyxdep_names_files_and_patterns(project):
    project.returns("m.pyx", 1)
    project.write("m.pyxdep", "table.txt\ndata/*.csv\n")
    for name, rebuilds in [("table.txt", True), ("data/a.csv", True), ("other.txt", False), ("table.txt", True)]:
        before = project.builds()
        project.write(name, str(before))
        assert project.value() == "1"
        assert (project.builds() > before) == rebuilds


def test_change_of_cflags_spares_the_runtime(project):
    project.returns("m.pyx", "LEVEL", "cdef extern from *:\n    int LEVEL\n")
    assert project.value(CFLAGS="-DLEVEL=1") == "1"
    before = project.builds()
    assert project.value(CFLAGS="-DLEVEL=2") == "2"
    assert project.builds() == before + 2


def test_change_of_directives(project):
    project.write("m.pyx", "def f(int a=-7, int b=2):\n    return a // b\n")
    assert project.value() == "-4"
    assert project.value(first="import autoc; autoc.install(directives={'cdivision': True})") == "-3"


def test_compile_time_names_given_to_the_build(project):
    project.write("sizes.pxd", "cdef enum:\n    TWICE = 2 * SIZE\n")
    project.write("m.pyx", "from sizes cimport TWICE\nIF SIZE > 3:\n    DEF NAME = 'own'\n"
                           "def f():\n    return TWICE, NAME\n")
    install = "import autoc; autoc.install(directives={'compile_time_env': {'SIZE': %d, 'NAME': 'given'}})"
    assert project.value(first=install % 3) == "(6, 'given')"
    assert project.value(first=install % 4) == "(8, 'own')"
    project.write("m.pyxbld", "from setuptools import Extension\ndef make_ext(name, path):\n"
                              "    made = Extension(name, [path])\n"
                              "    made.cython_compile_time_env = {'SIZE': 5}\n    return made\n")
    assert project.value() == "(10, 'own')"


def test_optimized_interpreter_has_its_own_build(project):
    project.write("m.py", "def f() -> int:\n    assert False\n    return 1\n")
    script = f"{WAIT}; import m; assert autoc.is_native(m.f); print(m.f())"
    assert "AssertionError" in project.outcome(project.python("-c", script))[2]
    assert project.finish(project.python("-O", "-c", script)) == "1"


def test_two_projects_with_one_module_name(project):
    for name in ("red", "blue"):
        project.returns(f"{name}/m.pyx", repr(name))
    for name in ("red", "blue", "red"):
        assert project.value(cwd=name) == name


def test_two_checkouts_that_differ_in_a_header_both_stay_cached(project):
    project.returns("one/m.pyx", "LIMIT", USES_HEADER)
    project.write("one/m.pyxbld", """\
        import os, setuptools
        def make_ext(name, path):
            above = os.path.dirname(os.path.abspath(__file__))
            return setuptools.Extension(name, [path], include_dirs=[os.path.join(above, "include")])
        """)
    project.write("one/include/limit.h", "#define LIMIT 1\n")
    shutil.copytree(project.src / "one", project.src / "two")
    project.write("two/include/limit.h", "#define LIMIT 2\n")
    assert [project.value(cwd=name) for name in ("one", "two")] == ["1", "2"]
    builds = project.builds()
    assert [project.value(cwd=name) for name in ("one", "two")] == ["1", "2"]
    assert project.builds() == builds


def test_source_edited_during_its_build(project):
    project.returns("m.pyx", 1)
    with project.stalling():
        builder = project.start("import m; print(m.f())")
        project.until(project.stalled)
        project.returns("m.pyx", 2)
    assert project.finish(builder) == "1"
    assert project.value() == "2"


def test_header_edited_just_after_the_compiler_read_it(project):
    project.returns("m.pyx", "LIMIT", USES_HEADER)
    project.write("limit.h", "#define LIMIT 1\n")
    with project.stalling("compile"):
        builder = project.start("import m; print(m.f())")
        project.until(project.stalled)
        project.write("limit.h", "#define LIMIT 2\n")
    assert project.finish(builder) == project.value() == "2"


@pytest.mark.parametrize("name", ["m.pyx", "m.py"])
def test_reload_picks_up_an_edit_and_survives_a_broken_one(project, name):
    project.returns(name, 1)
    assert project.run(f"""
        import importlib, pathlib, m
        source = pathlib.Path({name!r})
        good, old = source.read_text(), m.f
        source.write_text(good.replace("1", "2"))
        print(importlib.reload(m) is m, old(), m.f())
        source.write_text("def f(:")
        try:
            importlib.reload(m)
        except (autoc.CompileError, SyntaxError):
            print(m.f(), autoc.is_native(m), autoc.is_native(m.f))
        source.write_text(good)
        print(importlib.reload(m).f(), autoc.is_native(m.f))
        """, first=WAIT).splitlines() == ["True 1 2", "2 True True", "1 True"]


def test_each_load_of_one_build_has_its_own_c_globals(project):
    project.write("m.pyx", "cdef int calls\ndef f():\n    global calls\n    calls += 1\n    return calls\n")
    assert project.run("""
        import sys
        loads = []
        for _ in range(4):
            import m
            loads.append(sys.modules.pop("m"))
        print([module.f() for module in loads + loads[:1]])
        """) == "[1, 1, 1, 1, 2]"


def test_edit_of_autoc_itself(project):
    """A compiler edit rebuilds the module alone, and an edit of one part of the runtime rebuilds only its group."""
    import autoc

    own = project.root / "own" / "autoc"
    shutil.copytree(autoc.__path__[0], own, ignore=shutil.ignore_patterns("__pycache__"))
    project.returns("m.pyx", 1)
    project.env["PYTHONPATH"] = os.pathsep.join([str(own.parent), project.env.get("PYTHONPATH", "")])
    assert project.value() == "1"
    for name, remark, steps in [("compiler/driver.py", "#", 1), ("runtime/module.c", "//", 3)]:
        before = project.builds()
        with open(own / name, "a") as file:
            file.write(f"{remark} edited\n")
        assert project.value() == "1"
        assert project.builds() - before == steps


def test_checkout_of_autoc_is_checked_by_the_files_that_made_the_build(project):
    import autoc

    own = project.root / "own" / "autoc"
    shutil.copytree(autoc.__path__[0], own, ignore=shutil.ignore_patterns("__pycache__"))
    project.env["PYTHONPATH"] = os.pathsep.join([str(own.parent), project.env.get("PYTHONPATH", "")])
    project.returns("m.pyx", 1)
    project.write("views.pyx", "def f():\n    cdef char[:] view = bytearray(3)\n    return len(view)\n")
    assert project.run("import m, views; print(m.f(), views.f())") == "1 3"

    def is_stale(modules):
        script = f"try:\n    import {modules}\nexcept autoc.CompileError as error:\n    print(error.name)"
        return project.run(script, AUTOC_MODE="prebuilt")

    for name, first_stale in [("runtime/memview.c", "views"), ("runtime/versions.h", "m"), ("runtime/new.c", "m"),
                              ("compiler/emit/units.py", "m"), ("build/toolchain.py", "m")]:
        before = (own / name).read_bytes() if (own / name).exists() else None
        with open(own / name, "a") as file:
            file.write("\n")
        assert is_stale("m, views") == first_stale, name
        (own / name).unlink() if before is None else (own / name).write_bytes(before)
        assert is_stale("views, m") == ""
