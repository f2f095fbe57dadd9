#!/usr/bin/env python3
"""Single operations of the Cython language, beside Cython with default flags, worst ratio first.

Usage: operations.py [--through import,command,inline,wheel] [--modules A,B] [--only TEXT] [--repeats N] [--worst N]

Each `op_NAME(n)` in workloads/operations does one operation n times; `op_NAME(n, size)` is run with a small and a large
input. The .txt files have many more, a line each. Both builds are loaded into one process and take turns; the best CPU
time counts, and results must be equal.
`startup` is the first import, in a new process, of a module with many functions, classes and constants.
A ratio above 1 means autoc is faster.
"""
import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy

sys.dont_write_bytecode = True
from harness import CACHE, Failure, print_table, python, version  # noqa: E402
from run import SETUP, Workload, prepare  # noqa: E402

FOLDER = Path(__file__).parent / "workloads" / "operations"
SIZES = 3, 1000
STATEMENTS_PER_MODULE = 80
NUMPY_HEADERS = f"# distutils: include_dirs = {numpy.get_include()}\n"  # which Cython must be told
UNCHECKED = "# cython: boundscheck=False, cdivision=True, initializedcheck=False\n"  # as most numeric code has it

# For each interface: what a program does once, and how it then gets the module `name`.
LOADING = {
    "import": ("import autoc; autoc.install()", "__import__(name)"),
    "command": ("", "__import__(name)"),
    "inline": ("from autoc import inline", "inline(open(name + '.pyx').read())"),
    "wheel": ("", "__import__(name)"),
    "cython": ("", "__import__(name)"),
}
STARTUP = """
import json, os, sys, time
name = sys.argv[1]
sys.path.insert(0, os.getcwd())
{}
start = time.process_time()
module = {}
print(json.dumps([time.process_time() - start, module.checksum()]))
"""
OPERATIONS = """
import json, os, sys, time
name, peer_folder, sizes, only, repeats = json.loads(sys.argv[1])
sys.path[:0] = os.getcwd(), peer_folder
{}
ours, peer = {}, __import__("peer_" + name)

def timed(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start

def measure(functions, size):
    trips = 1
    functions[0](trips, *size)  # which may import something
    while timed(functions[0], trips, *size) < 0.002 and trips < 1 << 24:  # the C compiler may have removed the loop
        trips *= 2
    expected, answer = (function(trips, *size) for function in functions)
    if answer != expected:
        sys.exit(f"{{label}} gave {{answer!r}}, expected {{expected!r}}")
    turns = [[timed(function, trips, *size) for function in functions] for _ in range(repeats)]
    return [max(min(times) / trips, 2e-10) for times in zip(*turns)]  # a removed loop counts as a cycle a trip

results = {{}}
for key, function in vars(peer).items():
    if key.startswith("op_") and any(text in (label := function.__doc__ or key[3:]) for text in only):
        for size in [[size] for size in sizes] if function.__code__.co_argcount == 2 else [[]]:
            results[" ".join(map(str, [label, *size]))] = measure([function, getattr(ours, key)], size)
print(json.dumps(results))
"""

Times = dict[str, list[float]]  # Cython's seconds and autoc's, by operation


def crowded_module() -> str:
    parts = [f"LIMIT_{i} = {i * 1001}\nLABEL_{i} = 'label {i}'\nPAIR_{i} = ('key{i}', {i}.5)" for i in range(100)]
    parts += [f"def scale_{i}(value, factor={i}, *, name='scale{i}'):\n    return value * factor" for i in range(100)]
    for i in range(10):
        methods = "".join(f"    def get_{k}(self):\n        return self.count + {k}\n" for k in range(4))
        start = "    def __init__(self, count):\n        self.count = count\n"
        parts += [f"cdef class Box{i}:\n    cdef public int count\n{start}{methods}",
                  f"class Bag{i}:\n{start}{methods}"]
    return "\n".join([*parts, "def checksum():\n    return scale_7(LIMIT_9) + Box3(1).get_2() + Bag4(2).get_1()\n"])


def statement_modules(path: Path) -> dict[str, str]:
    """Each statement of a .txt file as an operation, whose docstring is its name."""
    head, variables, statements = path.read_text().split("---\n")
    declarations = {re.findall(r"(\w+)(?: =|\[\d|$)", line)[0]: line for line in variables.splitlines()}
    functions = []
    for number, statement in enumerate(statements.splitlines()):
        words = re.findall(r"\w+", statement)
        lines = [repr(statement), "cdef long i, t = 0", "cdef double u = 0", "cdef object r = None",
                 *(line for name, line in declarations.items() if name in words), "for i in range(n):",
                 *(f"    {line}" for line in statement.split(";; ")), "return repr((r, t, u))"]
        functions.append("\n    ".join([f"def op_{number}(long n):", *lines]))
    count = max(1, len(functions) // STATEMENTS_PER_MODULE)
    return {f"{path.stem}{index}": "\n".join([head, *functions[index::count], ""]) for index in range(count)}


class Interface:
    """One way to get autoc's build of a module, in a folder of its own."""

    def __init__(self, kind: str, name: str, source: str, scratch: Path, cache: Path) -> None:
        self.kind, self.cache = kind, cache
        self.folder = scratch / kind / name
        self.folder.mkdir(parents=True)
        path = self.folder / f"{name}.pyx"
        path.write_text(source)
        if kind == "command":
            python("-m", "autoc", "build", path.name, cwd=self.folder, autoc_cache=cache)
        elif kind == "wheel":
            python("-c", SETUP.format(f"import autoc; ext = autoc.extensions({path.name!r})"), cwd=self.folder,
                   autoc_cache=cache)
            path.unlink()

    def run(self, template: str, argument: str) -> str:
        script = self.folder / "main.py"
        script.write_text(template.format(*LOADING[self.kind]))
        launcher = ["-m", "autoc", "run"] if self.kind == "command" else []
        return python(*launcher, str(script), argument, cwd=self.folder, autoc_cache=self.cache).line


def time_startup(interface: Interface, peer_folder: Path, repeats: int) -> Times:
    turns, peer_script = [], STARTUP.format(*LOADING["cython"])
    for _ in range(repeats):
        peer, expected = json.loads(python("-c", peer_script, "peer_startup", cwd=peer_folder).line)
        ours, answer = json.loads(interface.run(STARTUP, "startup"))
        if answer != expected:
            raise Failure(f"startup gave {answer}, expected {expected}")
        turns.append((peer, ours))
    return {"startup": [min(times) for times in zip(*turns)]}


def report(results: dict[str, Times], worst: int | None) -> None:
    ratios = {kind: {name: peer / ours for name, (peer, ours) in times.items()} for kind, times in results.items()}
    first = next(iter(results))
    names = sorted(ratios[first], key=lambda name: min(column[name] for column in ratios.values()))
    print_table([["operation", "cython ns", "autoc ns", *results],
                 *([name, *(f"{seconds * 1e9:.1f}" for seconds in results[first][name]),
                    *(f"{column[name]:.2f}x" for column in ratios.values())] for name in names[:worst])])
    for kind, column in ratios.items():
        ratio, name = min((ratio, name) for name, ratio in column.items())
        lags = [ours - peer for peer, ours in results[kind].values() if peer / ours < 0.95]
        print(f"operations through {kind}: autoc is {geometric_mean(column.values()):.2f}x cython; "
              f"{len(lags)} of {len(column)} are below 0.95x, {sum(lag > 2e-9 for lag in lags)} of them by over 2 ns "
              f"(worst: {ratio:.2f}x on {name})")


def main() -> int:
    sources = {path.stem: path.read_text() for path in sorted(FOLDER.glob("*.pyx"))}
    for path in sorted(FOLDER.glob("*.txt")):
        sources |= statement_modules(path)
    sources["unchecked"] = UNCHECKED + sources["kernels"].replace("def op_", "def op_unchecked_")
    sources["startup"] = crowded_module()
    sources = {name: NUMPY_HEADERS * ("cimport numpy" in text) + text for name, text in sources.items()}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--through", default="import", help="interfaces, comma-separated (default: import)")
    parser.add_argument("--modules", default=",".join(sources), help="the starts of their names (default: %(default)s)")
    parser.add_argument("--only", action="append", metavar="TEXT", help="operations with this in their name")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--worst", type=int, metavar="N", help="list only the N worst")
    parser.add_argument("--cache", type=Path, help="keep autoc's builds here (default: start from an empty cache)")
    args = parser.parse_args()
    kinds, prefixes = args.through.split(","), tuple(args.modules.split(","))
    names = [name for name in sources if name.startswith(prefixes)]
    unknown = {prefix for prefix in prefixes if not any(name.startswith(prefix) for name in names)}
    if unknown := unknown | (set(kinds) - (set(LOADING) - {"cython"})):
        parser.error(f"unknown interface or module {min(unknown)!r}")
    print(f"operations on Python {sys.version.split()[0]}: cython {version('cython')}")
    CACHE.mkdir(parents=True, exist_ok=True)
    results: dict[str, Times] = {kind: {} for kind in kinds}
    scratch = Path(tempfile.mkdtemp())
    try:
        for name in names:
            peer = prepare("cython", Workload(f"peer_{name}.pyx", sources[name], 0), scratch)
            for kind in kinds:
                interface = Interface(kind, name, sources[name], scratch, (args.cache or scratch / "cache").absolute())
                if name == "startup":
                    results[kind] |= time_startup(interface, peer, args.repeats)
                else:
                    job = json.dumps([name, str(peer), SIZES, args.only or [""], args.repeats])
                    results[kind] |= json.loads(interface.run(OPERATIONS, job))
        if not any(results.values()):
            raise Failure("(nothing to compare)")
    except Failure as error:
        print(f"operations: FAILED {error}")
        return 1
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    report(results, args.worst)
    return 0


if __name__ == "__main__":
    sys.exit(main())
