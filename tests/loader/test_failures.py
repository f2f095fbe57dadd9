"""A failure says what went wrong and where, briefly."""

import os
import pickle
import shutil

import pytest

import autoc
from autoc.compiler.diagnostics import Diagnostic
from autoc.errors import compile_error

USES_HEADER = '# a comment\ncdef extern from "limit.h":\n    int LIMIT\n'


def test_compile_error_has_file_line_text_and_caret_but_no_frames_of_ours(project):
    source = project.write("m.pyx", "def f():\n    cdef int n = 1\n    cdef nosuchtype x\n")
    status, _, err = project.outcome(project.start("import m"))
    *frames, heading, text, caret = err.splitlines()
    assert status == 1 and heading.startswith(f"autoc.CompileError: {source}:3:")
    assert text.strip() == "cdef nosuchtype x" and caret.strip() == "^"
    assert [line.split('"')[1] for line in frames if line.startswith("  File")] == ["<string>"]


def test_rendering_of_several_faults():
    error = compile_error("m", "m.pyx", [
        Diagnostic("first", "m.pyx", 2, 6, "\t'宽' + x\n"), Diagnostic("second", "a.pxd", 0, 0, ""),
    ])
    assert str(error) == "m.pyx:2:7: first\n    \t'宽' + x\n    \t      ^\na.pxd: second"
    copy = pickle.loads(pickle.dumps(error))
    assert isinstance(copy, autoc.CompileError) and isinstance(copy, ImportError)
    assert (copy.name, copy.file, copy.line, copy.column, str(copy)) == ("m", "m.pyx", 2, 6, str(error))


@pytest.mark.parametrize(("header", "line", "words"), [
    (None, 2, "cannot find the header limit.h"),
    ("#define OTHER 1\n", 3, "LIMIT"),
    ("\nint broken(;\n" + "wall of text;\n" * 50, 2, "limit.h:2"),
    ('#include "absent.h"\n', 2, "absent.h"),
    ("extern int LIMIT;\n", 3, "nothing defines the C symbol 'LIMIT'"),
], ids=["missing header", "missing name", "broken header", "missing nested header", "missing symbol"])
def test_c_error_is_placed_at_its_declaration(project, header, line, words):
    source = project.returns("m.pyx", "LIMIT", USES_HEADER)
    if header:
        project.write("limit.h", header)
    heading, _, caret = project.import_error().splitlines()
    assert heading.startswith(f"{source}:{line}:") and words in heading and caret.strip() == "^"


def test_c_error_in_a_function_is_placed_at_its_statement(project):
    project.write("pair.h", "typedef struct { int a; struct { int c; } b; } Pair;\n")
    source = project.write("m.pyx", """cdef extern from "pair.h":
    ctypedef struct Pair:
        int a, b
def f(int n):
    cdef Pair pair
    pair.a = n
    pair.b = n
""")
    heading, text, _ = project.import_error().splitlines()
    assert heading.startswith(f"{source}:7:") and text.strip() == "pair.b = n"


def test_error_in_an_extra_c_source_is_shown_there(project):
    project.returns("m.pyx", 1, "# distutils: sources = extra.c")
    source = project.write("extra.c", "int fine;\nint broken = ;\n")
    heading, text, _ = project.import_error().splitlines()
    assert heading.startswith(f"{source}:2:14:") and text.strip() == "int broken = ;"


def test_missing_library_is_named(project):
    source = project.returns("m.pyx", 1, "# distutils: libraries = absentlib")
    heading, _, _ = project.import_error().splitlines()
    assert heading.startswith(f"{source}:1:") and "absentlib" in heading


@pytest.mark.parametrize("comment", ["librarys = m", "language = rust", "libraries"])
def test_bad_distutils_comment(project, comment):
    source = project.returns("m.pyx", 1, f"# fine\n# distutils: {comment}")
    assert project.import_error().startswith(f"{source}:2:14:")


def test_exception_in_pyxbld_is_placed_there(project):
    project.returns("m.pyx", 1)
    script = project.write("m.pyxbld", "def make_ext(name, path):\n    return {}['key']\n")
    assert project.import_error().startswith(f"{script}:2:5: KeyError: 'key'")


def test_missing_compiler_is_named_with_its_install_command(project):
    project.write("m.pyx", "cdef int n = 1\n")
    message = project.import_error(CC="absent-cc")
    assert "absent-cc" in message and "sudo " in message and "gcc" in message


def test_missing_python_headers_are_named_with_their_install_command(project):
    from autoc_cache import Store
    from autoc_cache.upkeep import items

    store = Store(str(project.cache))
    for item in items(store, "memos"):
        if isinstance(memo := store.recall(item.name), dict) and "include" in memo:
            store.remember(item.name, memo | {"include": [str(project.root / "no-headers")]})
    project.returns("m.pyx", 1)
    message = project.import_error()
    assert "Python.h was not found" in message and "sudo " in message


def test_crash_of_the_compiler_is_an_internal_error(project):
    own = project.root / "own" / "autoc"
    shutil.copytree(autoc.__path__[0], own, ignore=shutil.ignore_patterns("__pycache__"))
    (own / "compiler/driver.py").write_text("def translate(request):\n    raise KeyError('oops')\n")
    project.env["PYTHONPATH"] = os.pathsep.join([str(own.parent), project.env.get("PYTHONPATH", "")])
    project.returns("m.pyx", 1)
    message = project.import_error()
    assert "internal error" in message and "oops" in message and "\n" not in message
    with open(message.rpartition("details: ")[2].rstrip(")")) as log:
        assert "in translate" in log.read()
    project.returns("n.py", 2)
    assert project.value("n", first="import autoc; autoc.install(wait=True)") == "2"


def test_exception_in_module_body_keeps_its_type(project):
    project.write("m.pyx", "raise KeyError('setting')\n")
    assert project.run("""
        try:
            import m
        except Exception as error:
            print(repr(error))
        """) == "KeyError('setting')"


def test_syntax_error_in_an_included_py_module_is_cpythons(project):
    project.write("m.py", "def f(n: int):\n    return (\n")
    errors = [project.outcome(project.python("-c", f"{first}\nimport m"))[2]
              for first in ("", "import autoc; autoc.install(include=['m'])")]
    assert "SyntaxError" in errors[0] and errors[0].splitlines()[-4:] == errors[1].splitlines()[-4:]


def test_traceback_shows_the_pyx_line_from_any_folder(project):
    project.write("pkg/__init__.py", "")
    project.write("pkg/m.pyx", "def f(int n):\n    return 10 // n\n")
    assert project.run("""
        import os, traceback, pkg.m
        os.chdir("..")
        try:
            pkg.m.f(0)
        except ZeroDivisionError as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            print(os.path.basename(last.filename), last.lineno, last.line)
        """) == "m.pyx 2 return 10 // n"


@pytest.mark.parametrize("variable", ["AUTOC_MODE", "AUTOC_ARCH", "AUTOC_CACHE_SIZE"])
def test_bad_setting_is_refused(project, variable):
    status, _, err = project.outcome(project.start("", **{variable: "nonsense"}))
    assert status == 1 and f"ValueError: {variable} is 'nonsense'" in err
