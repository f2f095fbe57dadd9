"""A .pyx file imports wherever and however a .py file would, and autoc takes only the modules that it should."""

import shutil
import sysconfig

import pytest

SOURCE = "def f():\n    cdef int n = 42\n    return n\n"
TYPED = "def f() -> int:\n    return 42\n"
UNTYPED = "def f():\n    return 42\n"
EXTENSION = sysconfig.get_config_var("EXT_SUFFIX")
WAIT = "import autoc; autoc.install(wait=True)"


def test_module_found_on_sys_path_in_order(project):
    project.returns("early/m.py", 1)
    project.returns("late/m.pyx", 2)
    project.returns("late/n.pyx", 3)
    assert project.run("import sys; sys.path += ['early', 'late']; import m, n; print(m.f(), n.f())", WAIT) == "1 3"


def test_other_path_hooks_before_and_after_the_standard_one(project):
    project.write("m.pyx", SOURCE)
    others = "import sys\ndef decline(path): raise ImportError\nsys.path_hooks[:] = [decline, *sys.path_hooks, decline]"
    assert project.value(first=f"{others}\n{WAIT}") == "42"


REWRITER = """
import sys
from importlib import machinery
class Rewriter(machinery.SourceFileLoader):
    def source_to_code(self, data, path, *rest, **options):
        return super().source_to_code(data.replace(b"'written'", b"'rewritten'"), path, *rest, **options)
sys.path_hooks.insert({}, machinery.FileFinder.path_hook(
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (Rewriter, [".py"])))
sys.path_importer_cache.clear()
"""


@pytest.mark.parametrize("first", [REWRITER.format(0) + WAIT, WAIT + REWRITER.format(2),
                                   WAIT + REWRITER.format(0) + WAIT], ids=["before", "after", "between"])
def test_tool_that_rewrites_modules_goes_on_working(project, first):
    project.write("m.pyx", SOURCE)
    project.returns("changed.py", "'written'")
    project.returns("kept.py", "'kept'")
    project.write("untyped.py", "def f(): return 'written'")
    script = "for each in map(__import__, ['m', 'changed', 'kept', 'untyped']): print(each.f(), autoc.is_native(each))"
    assert project.run(script, first).splitlines() == ["42 True", "rewritten False", "kept True", "rewritten False"]


def test_hook_that_asks_all_the_others(project):
    project.write("m.pyx", SOURCE)
    assert project.run("""
        import contextlib, sys
        def asks(path):
            for hook in sys.path_hooks:
                with contextlib.suppress(ImportError):
                    if hook is not asks:
                        return hook(path)
            raise ImportError
        sys.path_hooks.insert(2, asks)
        sys.path_importer_cache.clear()
        print(__import__("m").f())
        """) == "42"


def test_autoc_imported_afresh(project):
    project.write("m.pyx", SOURCE)
    assert project.run("""
        import m, sys
        for name in [name for name in sys.modules if name.startswith("autoc") or name == "m"]:
            del sys.modules[name]
        import autoc; autoc.install()
        print(__import__("m").f())
        """) == "42"


def test_suffix_that_a_tool_adds_is_found(project):
    project.write("m.lisp", "def f(): return 1")
    project.returns("typed.py", 2)
    assert project.run("""
        import importlib.machinery, sys, typed
        importlib.machinery.SOURCE_SUFFIXES.append(".lisp")
        sys.path_importer_cache.clear()
        del sys.modules["typed"]
        import m, typed
        print(m.f(), autoc.is_native(typed))
        """, WAIT) == "1 True"


def test_pyx_beats_py_and_a_leftover_extension_module(project):
    project.write("m.pyx", SOURCE)
    project.returns("m.py", 1)
    project.write(f"m{EXTENSION}", "left over")
    assert project.value() == "42"


@pytest.mark.parametrize("folder", ["site-packages", "target"])
def test_installed_package_keeps_what_it_shipped_with(project, folder):
    for name in ("pkg/__init__.py", "pkg/fast.pyx", f"pkg/fast{EXTENSION}", "pkg/only.pyx"):
        project.write(f"{folder}/{name}", TYPED)
    project.write("target/pkg-1.0.dist-info/RECORD", "pkg/__init__.py,,\n")
    assert project.run(f"""
        import sys, importlib.util
        sys.path.insert(0, {folder!r})
        import pkg.only
        print(importlib.util.find_spec("pkg.fast").origin.endswith(".so"), *map(autoc.is_native, (pkg, pkg.only)))
        """, WAIT) == "True False True"


def test_package_with_pyx_init(project):
    project.write("pkg/__init__.pyx", "from .inner import f\n")
    project.write("pkg/inner.pyx", SOURCE)
    assert project.value("pkg") == "42"


def test_namespace_package_across_two_folders(project):
    project.write("one/space/a.pyx", "from .b import f\n")
    project.write("two/space/b.pyx", SOURCE)
    assert project.run("import sys; sys.path += ['one', 'two']; import space.a; print(space.a.f())") == "42"


def test_relative_cimport_of_a_sibling(project):
    project.write("pkg/__init__.py", "")
    project.write("pkg/low.pxd", "cdef int twice(int n)\n")
    project.write("pkg/low.pyx", "cdef int twice(int n):\n    return 2 * n\n")
    project.returns("pkg/high.pyx", "twice(21)", "from .low cimport twice")
    assert project.value("pkg.high") == "42"


def test_file_is_the_source_and_resources_lie_beside_it(project):
    project.write("pkg/table.txt", "42")
    source = project.write("pkg/__init__.pyx", SOURCE)
    assert project.run("""
        import importlib.resources, pkgutil, pkg
        table = importlib.resources.files(pkg) / "table.txt"
        print(pkg.__file__, table.read_text(), pkgutil.get_data("pkg", "table.txt"))
        """) == f"{source} 42 b'42'"


@pytest.mark.parametrize("first", [f"{WAIT}; import pkgutil", f"import pkgutil; {WAIT}"])
def test_pkgutil_lists_pyx_modules_without_building(project, first):
    for name in ("a.py", "b.pyx", "b.py", "c/__init__.pyx", "d.pxd", "e.old.pyx"):
        project.write(name, "")
    listing = project.run("print([(m.name, m.ispkg) for m in pkgutil.iter_modules(['.'])])", first)
    assert listing == "[('a', False), ('b', False), ('c', True)]"
    assert project.builds() == 0


def test_spaces_and_accents_in_paths(project):
    project.returns("mes données/m.pyx", "LIMIT", 'cdef extern from "limit.h":\n    int LIMIT\n')
    project.write("mes données/limit.h", "#define LIMIT 42\n")
    cache = project.cache.rename(project.root / "缓存, dir")
    assert project.value(cwd="mes données", AUTOC_CACHE_DIR=str(cache)) == "42"


def test_a_line_break_in_the_folder_of_a_header_is_named(project):
    project.returns("two\nlines/m.pyx", "LIMIT", 'cdef extern from "limit.h":\n    int LIMIT\n')
    project.write("two\nlines/limit.h", "#define LIMIT 42\n")
    assert "a line break in its name" in project.import_error(cwd="two\nlines")


@pytest.mark.parametrize("source", [
    pytest.param("def f():\n    return 'é'\n".encode("utf-8-sig"), id="bom"),
    pytest.param("def f():\r\n    return \\\r\n        'é'\r\n".encode(), id="crlf"),
    pytest.param("def f():\n\tif f:\n\t\treturn 'é'\n".encode(), id="tabs"),
    pytest.param("# coding: latin-1\ndef f():\n    return 'é'\n".encode("latin-1"), id="latin1"),
])
def test_source_encoding(project, source):
    project.write("m.pyx", source)
    assert project.value() == "é"


def test_pyxbld_adds_a_c_source(project):
    project.write("answer.c", "int answer(void) { return 42; }\n")
    project.returns("m.pyx", "answer()", "cdef extern int answer()")
    project.write("m.pyxbld", """\
        def make_ext(modname, pyxfilename):
            from setuptools import Extension
            return Extension(modname, [pyxfilename, "answer.c"])
        """)
    assert project.value() == "42"


def test_distutils_comments_link_a_shared_library(project):
    project.write("lib/answer.c", "int answer(void) { return 42; }\n")
    project.run("import os; os.system('cc -shared -fPIC lib/answer.c -o lib/libanswer.so')", first="")
    project.returns("m.pyx", "answer()", """\
        # distutils: libraries = answer
        # distutils: library_dirs = [lib]
        cdef extern int answer()
        """)
    assert project.value() == "42"


@pytest.mark.skipif(not shutil.which("g++"), reason="there is no C++ compiler")
def test_extra_sources_in_c_and_cpp(project):
    project.write("six.c", "int six(void) { int class = 6; return class; }\n")
    project.write("seven.cpp", '#include <vector>\nextern "C" int seven() { return std::vector<int>(7).size(); }')
    project.write("both.h", "int six(void), seven(void);\n")
    project.returns("m.pyx", "six() * seven()", """\
        # distutils: sources = six.c seven.cpp
        # distutils: extra_compile_args = -std=c++17
        cdef extern from "both.h":
            int six()
            int seven()
        """)
    assert project.value() == "42"


def test_hook_installed_from_a_pytest_conftest(project):
    project.write("m.pyx", SOURCE)
    project.write("conftest.py", "import autoc; autoc.install()\n")
    project.write("test_m.py", "import m\ndef test_wrong() -> None:\n    assert m.f() == 41\n")
    _, out, _ = project.outcome(project.python("-m", "pytest", "-q", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"))
    assert "assert 42 == 41" in out  # the import worked and asserts are still rewritten


def test_threads_importing_at_once(project):
    for number in range(3):
        project.returns(f"m{number}.pyx", number)
    assert project.run("""
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(6) as pool:
            print(list(pool.map(lambda n: __import__(f"m{n % 3}").f(), range(6))))
        """) == "[0, 1, 2, 0, 1, 2]"


def test_import_autoc_as_pyximport(project):
    project.returns("m.pyx", "LIMIT", 'cdef extern from "limit.h":\n    int LIMIT\n')
    project.write("headers/limit.h", "#define LIMIT 42\n")
    project.write("plain.py", UNTYPED)
    project.write("later.pyx", SOURCE)
    project.cache.rename(project.src / "built")
    assert project.run("""
        import importlib.util, pathlib, autoc as pyximport
        importers = pyximport.install(
            language_level=3, setup_args={"include_dirs": [pathlib.Path("headers").resolve()]}, build_dir="built",
            reload_support=True, pyimport=True, inplace=False)
        import m, plain
        until(lambda: pyximport.is_native(plain.f))
        pyximport.uninstall(*importers)
        print(m.f(), importlib.util.find_spec("later"))
        """, first="") == "42 None"
    assert not project.cache.exists()


def test_which_py_modules_are_taken(project):
    modules = {
        "untyped": UNTYPED,
        "variable": "x: int = 1\n" + UNTYPED,
        "typed": TYPED,
        "method": "class C:\n    def g(self, *rest: int): pass\n" + UNTYPED,
        "included": UNTYPED + "# by name\n",
        "excluded": TYPED,
    }
    for name, source in modules.items():
        project.write(f"{name}.py", source)
    assert project.run(
        f"print([name for name in {list(modules)} if autoc.is_native(__import__(name).f)])",
        first="import autoc; autoc.install(include=['included', 'un'], exclude=['excluded'], wait=True)",
    ) == "['typed', 'method', 'included']"


def test_module_that_is_left_alone_has_the_standard_loader_until_it_is_annotated(project):
    script = "import m; print(type(m.__loader__).__name__, autoc.is_native(m))"
    project.write("m.py", UNTYPED)
    assert project.run(script, WAIT) == "SourceFileLoader False"
    project.write("m.py", TYPED)
    assert project.run(script, WAIT) == "PythonLoader True"


@pytest.mark.parametrize("stem", ["m", "m/__init__"])
def test_py_with_a_pxd_beside_it_is_the_cython_language(project, stem):
    project.write(f"{stem}.py", UNTYPED)
    project.write(f"{stem}.pxd", "ctypedef int number\n")
    assert project.run("import m; print(m.f(), autoc.is_native(m.f))") == "42 True"
    assert project.status()["entries"][0]["language"] == "cython"


def test_pure_mode_needs_no_cython(project):
    project.returns("m.py", "cython.compiled", "import cython")
    assert project.value() == "True"


def test_warning_at_import_points_at_the_importer(project):
    project.write("m.py", "import warnings\nwarnings.warn('old', stacklevel=2)\n" + TYPED)
    assert project.run("""
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            import m
        print(caught[0].filename)
        """, WAIT) == "<string>"


def test_warm_import_loads_nothing_heavy(project):
    project.write("m.pyx", SOURCE)
    del project.env["AUTOC_CACHE_DIR"]
    (project.root / "home/.cache").mkdir()
    project.cache.rename(project.root / "home/.cache/autoc")
    project.env["PYTHONPYCACHEPREFIX"] = str(project.root / "bytecode")  # where the folder's name is remembered
    assert project.value() == "42"
    loaded = project.run("import autoc; autoc.install(); import m; print(*set(sys.modules) - before)",
                         first="import sys; before = set(sys.modules)").split()
    assert {name for name in loaded if not name.startswith("autoc.hook")} == {"m", "autoc", "autoc.job", "autoc_cache"}


def test_plain_module_loads_one_library_of_the_runtime(project):
    project.write("m.pyx", "def g(long n):\n    return n\n\ndef f(long total=0):\n    return total + g(1)\n")
    assert project.run("""
        import m
        print(m.f(), *{line.split("-")[-2] for line in open("/proc/self/maps") if "/libautoc-" in line})
        """) == "1 core"


@pytest.mark.parametrize(("declarations", "is_compiled"), [
    ("", False), ("from libc.math cimport sqrt\n", False), ("cpdef int f()\n", True),
    ("from libc.stddef cimport size_t  # no cdef\n", False), ("\ufeffcpdef int f()\n", True),
    ('cdef extern from "missing.h":\n    cdef int g()\n', False),
    ('cdef extern from "math.h":\n    pass\ncpdef int f()\n', True), ('include "f.pxi"\n', True)])
def test_init_pxd_compiles_its_package_only_if_it_declares_something(project, declarations, is_compiled):
    project.write("package/__init__.py", "def f():\n    return 1\n")
    project.write("package/__init__.pxd", declarations)
    project.write("package/f.pxi", "cpdef int f()\n")
    assert project.run("import package; print(package.f(), autoc.is_native(package))") == f"1 {is_compiled}"
