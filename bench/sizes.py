#!/usr/bin/env python3
"""CPU time and peak memory of translating large sources to C; with --build, of whole builds once the runtime is cached.

Usage: sizes.py [--build] [NAME...]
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


def measure(path: Path, build: bool) -> str:
    arguments = ["-m", "autoc", "build"] if build else ["-c", TRANSLATE]
    child = subprocess.Popen([sys.executable, *arguments, str(path)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                             env=os.environ | {"AUTOC_CACHE_DIR": str(path.parent / "cache")})
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    note = " (refused)" if status else " (bytecode)" * output.startswith(b"bytecode")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1000} MB{note}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as module-1000")
    parser.add_argument("--build", action="store_true")
    args = parser.parse_args()
    rows = [["source", ".pyx", ".py"]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        def row(make, size: int) -> list[str]:
            paths = [Path(scratch, f"{make.__name__}{size}_{suffix}.{suffix}") for suffix in ("pyx", "py")]
            for path in paths:
                path.write_text(make(size))
            return [f"{make.__name__}-{size}", *(measure(path, args.build) for path in paths)]

        for make, size in CASES:
            if not args.names or f"{make.__name__}-{size}" in args.names:
                row(make, 10 if size > 100 else 2)  # builds the parts of the runtime that it needs
                rows.append(row(make, size))
    print_table(rows)


if __name__ == "__main__":
    main()
