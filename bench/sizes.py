#!/usr/bin/env python3
"""CPU time and peak memory of translating large sources to C; with --build, of whole builds once the runtime is cached.

Usage: sizes.py [--build] [NAME...]

The names project-50 and project-500 build, import and edit a package of that many modules that cimport one another.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

sys.dont_write_bytecode = True
from harness import print_table  # noqa: E402

TRANSLATE = """
import sys
from autoc.compiler.driver import translate
from autoc.compiler.interface import Request, SourceFile
source = SourceFile(sys.argv[1], open(sys.argv[1], "rb").read())
if translate(Request("m", source, source.path.endswith("x"), False, {}, lambda *_: None, probes=True)).bytecode:
    print("bytecode")
"""
TEN_LINES = """\
class Item{0}:
    def __init__(self, name, size):
        self.name, self.size = name, size

def select{0}(items, limit: int):
    found = []
    for item in items:
        if item.size < limit:
            found.append(item.name)
    return found
"""
PROJECT_PXD = """\
from .m{half} cimport Node{half}

cdef class Node{i}:
    cdef public int size
    cdef Node{half} parent

cdef int step{i}(int n)
"""
PROJECT_PYX = """\
from .m{before} cimport step{before}

cdef class Node{i}:
    def __init__(self, size):
        self.size = size

cdef int step{i}(int n):
    return step{before}(n) + 1

def total(items):
    return sum([step{i}(item.size) for item in items])
"""
USE_PROJECT = """
import importlib, sys, autoc
autoc.install()
package, count = sys.argv[1], int(sys.argv[2])
last = [importlib.import_module(f"{package}.m{index}") for index in range(count)][-1]
assert last.total([getattr(last, f"Node{count - 1}")(1)]) == count
"""


def module(lines: int) -> str:
    return "".join(map(TEN_LINES.format, range(lines // 10)))


def function(lines: int) -> str:
    step = "    v{1} = a * {0} + len(xs)\n    if v{1} > b:\n        xs.append((v{1}, b))\n"
    return "def f(a, b, xs):\n" + "".join(step.format(i, i % 40) for i in range(lines // 3))


def loops(count: int) -> str:
    loop = "    v{0} = 0\n    for i in range(n):\n        v{0} += i\n"
    return "def f(n: int):\n" + "".join(map(loop.format, range(count)))


def literal(items: int) -> str:
    return "def f():\n    return [" + "".join(f"[{i}, 'a', {{'b': {i}}}], " for i in range(items // 4)) + "]\n"


def nested_finally(depth: int) -> str:
    body = "g()\n"
    for _ in range(depth):
        body = "try: g()\nfinally:\n" + textwrap.indent(body, " ")
    return "def f(g):\n" + textwrap.indent(body, " ")


CASES = [(module, 1000), (module, 10_000), (module, 50_000), (function, 1000), (function, 3000), (loops, 500),
         (literal, 50_000), (nested_finally, 8), (nested_finally, 12)]


def measure(folder: Path, *arguments: str) -> str:
    """The memory is that of the largest process."""
    child = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.PIPE,
                             stderr=subprocess.DEVNULL, env=os.environ | {"AUTOC_CACHE_DIR": str(folder / "cache")})
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    note = " (refused)" if status else " (bytecode)" * output.startswith(b"bytecode")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1000} MB{note}"


def project(folder: Path, count: int) -> list[str]:
    """Each module cimports the one before it, and its .pxd that of the module with half its number."""
    package = folder / f"project{count}"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "m0.pxd").write_text("cdef class Node0:\n    pass\ncdef int step0(int n)\n")
    (package / "m0.pyx").write_text("cdef class Node0:\n    pass\ncdef int step0(int n):\n    return n\n")
    for index in range(1, count):
        for suffix, text in (("pxd", PROJECT_PXD), ("pyx", PROJECT_PYX)):
            (package / f"m{index}.{suffix}").write_text(text.format(i=index, before=index - 1, half=index // 2))
    build, use = ["-m", "autoc", "build", package.name], ["-c", USE_PROJECT, package.name, str(count)]
    figures = [measure(folder, *build), measure(folder, *use)]
    with open(package / f"m{count // 2}.pyx", "a") as source:
        source.write("edited = True\n")
    return [f"project-{count}", *figures, measure(folder, *use), measure(folder, *build)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as module-1000")
    parser.add_argument("--build", action="store_true")
    args = parser.parse_args()
    rows = [["source", ".pyx", ".py"]]
    projects = [["package", "first build", "import of all", "import after an edit", "build with nothing to do"]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        def row(make, size: int) -> list[str]:
            paths = [Path(scratch, f"{make.__name__}{size}_{suffix}.{suffix}") for suffix in ("pyx", "py")]
            for path in paths:
                path.write_text(make(size))
            command = ["-m", "autoc", "build"] if args.build else ["-c", TRANSLATE]
            return [f"{make.__name__}-{size}", *(measure(Path(scratch), *command, str(path)) for path in paths)]

        for make, size in CASES:
            if not args.names or f"{make.__name__}-{size}" in args.names:
                row(make, 10 if size > 100 else 2)  # builds the parts of the runtime that it needs
                rows.append(row(make, size))
        if counts := [count for count in (50, 500) if f"project-{count}" in args.names or (
                args.build and not args.names)]:
            project(Path(scratch), 3)  # builds the runtime
            projects += [project(Path(scratch), count) for count in counts]
    for table in (rows, projects):
        if table[1:]:
            print_table(table)


if __name__ == "__main__":
    main()
