#!/usr/bin/env python3
"""Speed of autoc beside its peers.

Usage: run.py SUITE... [--engines A,B] [--only NAME] [--workloads DIR]
              [--scale X] [--repeats N] [--min-ratio X] [--json FILE]

Suites: typed, plain, pyx, features, latency. A ratio above 1 means autoc is faster.
Exits 1 if autoc fails or gives a wrong answer, if nothing could be compared,
or if --min-ratio is not met. README.md has the method.
"""
import argparse
import ast
import json
import math
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from statistics import geometric_mean, median

sys.dont_write_bytecode = True
import latency  # noqa: E402
from harness import CACHE, NEEDS, Failure, Times, available, cache_dir, print_table, python, version  # noqa: E402

# The first engine of a suite is its reference: it always runs and its answers define "right".
SUITES = {
    "typed": ["cpython", "cython", "mypyc", "nuitka", "autoc"],
    "plain": ["cpython", "cython", "nuitka", "autoc"],
    "pyx": ["cython", "cython-tuned", "autoc"],
    "features": ["cython", "autoc"],
    "latency": ["pyximport", "autoc"],
}
ON_REQUEST = {"nuitka"}  # slow to build: runs only when named in --engines
TUNED = {"boundscheck": False, "wraparound": False, "cdivision": True}
SETUP = "from setuptools import Extension, setup; {}; setup(ext_modules=ext, script_args=['-q', 'build_ext', '-i'])"

WORKER = """
import importlib.machinery, importlib.util, json, sys, time
engine, folder, filename, n = sys.argv[1:]
name, kind = filename.split(".")
n = int(n)
sys.path.insert(0, folder)
if engine == "autoc":
    import autoc
    autoc.install(include=[name], wait=True) if kind == "py" else autoc.install()
elif engine != "cpython":
    if not importlib.util.find_spec(name).origin.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES)):
        sys.exit(name + " is not an extension module")
module = importlib.import_module(name)
if engine == "autoc" and not autoc.is_native(module):
    sys.exit(name + " is not native")
small = module.run(max(1, n // 20))
calls, spent, start = 0, 0.0, time.process_time()
while spent < 0.02:
    answer = module.run(n)
    calls += 1
    spent = time.process_time() - start
print(json.dumps([spent / calls, [small, answer]]))
"""


@dataclass
class Workload:
    filename: str
    source: str
    size: int
    keep: list[str] = field(default_factory=list)  # directives cython-tuned must leave alone

    @property
    def name(self) -> str:
        return Path(self.filename).stem


class StripAnnotations(ast.NodeTransformer):
    """Drop every annotation. Dataclass and NamedTuple fields need one, so theirs becomes `object`."""

    def __init__(self) -> None:
        self.fields: set[ast.stmt] = set()

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if any(re.search(r"dataclass|NamedTuple", ast.unparse(e)) for e in node.decorator_list + node.bases):
            self.fields.update(node.body)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node in self.fields:
            node.annotation = ast.Name("object", ast.Load())
            return node
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def load(suite: str, root: Path) -> list[Workload]:
    workloads = []
    for path in sorted(root.glob("typed/*.py" if suite in ("typed", "plain") else f"{suite}/*.pyx")):
        header = re.compile(r"^# (size|keep): (.*)\n", re.M)
        text = path.read_text()
        settings, source = dict(header.findall(text)), header.sub("", text)
        if "size" not in settings:
            sys.exit(f"{path} has no '# size: N' line")
        if suite == "plain":
            source = ast.unparse(StripAnnotations().visit(ast.parse(source))) + "\n"
        workloads.append(Workload(path.name, source, int(settings["size"]), settings.get("keep", "").split()))
    return workloads


def build_command(engine: str, work: Workload) -> list[str]:
    if engine == "nuitka":
        return ["-m", "nuitka", "--module", "--quiet", "--jobs=1", "--disable-cache=ccache", work.filename]
    if engine == "mypyc":
        return ["-c", SETUP.format(f"from mypyc.build import mypycify; ext = mypycify([{work.filename!r}])")]
    tuned = engine == "cython-tuned"
    flags = ["-O3", "-march=native"] if tuned else []
    directives = {key: value for key, value in TUNED.items() if tuned and key not in work.keep}
    extension = f"Extension({work.name!r}, [{work.filename!r}], extra_compile_args={flags})"
    return ["-c", SETUP.format(
        f"from Cython.Build import cythonize; ext = cythonize([{extension}], compiler_directives={directives})")]


def prepare(engine: str, work: Workload, scratch: Path) -> Path:
    """Return the folder to import the workload from, building it first for a peer."""
    folder = scratch / engine / work.name
    folder.mkdir(parents=True)
    (folder / work.filename).write_text(work.source)
    if engine in ("cpython", "autoc"):
        return folder
    command = build_command(engine, work)
    built = cache_dir(engine, work.name, work.source, *command)
    if not built.exists():
        cpu = python(*command, cwd=folder).cpu
        print(f"built {work.name} with {engine} in {cpu:.1f} s CPU", file=sys.stderr)
        staging = Path(tempfile.mkdtemp(dir=CACHE))
        for path in folder.iterdir():
            if path.name.endswith(tuple(EXTENSION_SUFFIXES)):
                shutil.copy(path, staging)
        try:
            staging.rename(built)
        except OSError:  # another run built it meanwhile
            shutil.rmtree(staging)
    return built


def same(a: object, b: object) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9)
    return type(a) is type(b) and a == b


def measure(work: Workload, engines: list[str], args: argparse.Namespace, scratch: Path) -> dict[str, list[float]]:
    """CPU seconds of every repeat, for each engine that ran and agreed with the reference."""
    size = str(max(1, round(work.size * args.scale)))
    samples: dict[str, list[float]] = {engine: [] for engine in engines}
    commands: dict[str, list[str]] = {}
    expected = None
    for _ in range(args.repeats or 5):
        for engine in list(samples):
            try:
                if engine not in commands:
                    commands[engine] = ["-c", WORKER, engine, str(prepare(engine, work, scratch)), work.filename]
                    if engine == "autoc":  # compile in a process of its own, as the peers do
                        python(*commands[engine], "1", autoc_cache=scratch / "autoc-cache")
                done = python(*commands[engine], size, autoc_cache=scratch / "autoc-cache")
                seconds, answer = json.loads(done.line)
                expected = expected or answer
                if not same(answer, expected):
                    raise Failure(f"wrong answer {answer}, expected {expected}")
                samples[engine].append(seconds)
            except (Failure, json.JSONDecodeError) as error:
                print(f"{engine} FAILED on {work.name}: {error}")
                if engine == engines[0]:
                    return {}
                del samples[engine]
    return samples


def report(suite: str, engines: list[str], results: Times) -> tuple[str, float | None]:
    """Print the table. Return the figure and autoc's ratio to the best peer, or raise Failure."""
    best = {name: {engine: min(times) for engine, times in row.items()} for name, row in results.items()}
    peers = [engine for engine in engines if engine != "autoc"]
    pairs = [("autoc", peer) for peer in peers] if "autoc" in engines else [(peer, peers[0]) for peer in peers[1:]]
    ratios = {(a, b): {name: row[b] / row[a] for name, row in best.items() if a in row and b in row} for a, b in pairs}
    means = {pair: geometric_mean(values.values()) for pair, values in ratios.items() if values}

    rows = [[suite, *(f"{engine} ms" for engine in engines), *(f"{a} vs {b}" for a, b in pairs)]]
    for name, row in best.items():
        rows.append([name, *(f"{row[e] * 1e3:.4g}" if e in row else "FAILED" if row else "-" for e in engines),
                     *(f"{ratios[p][name]:.2f}x" if name in ratios[p] else "-" for p in pairs)])
    rows.append(["geomean", *[""] * len(engines), *(f"{means[p]:.2f}x" if p in means else "-" for p in pairs)])
    print_table(rows)
    gaps = [median(times) / min(times) - 1 for row in results.values() for times in row.values() if len(times) > 1]
    if gaps:
        print(f"noise: the median repeat is {median(gaps):.1%} above the best one (at most {max(gaps):.1%})")

    def partial(pair: tuple[str, str]) -> str:
        return f" [{len(ratios[pair])} of {len(best)}]" if len(ratios[pair]) < len(best) else ""

    failed = [name for name, row in best.items() if not row or ("autoc" in engines and "autoc" not in row)]
    if failed or not means:
        raise Failure(f"on {', '.join(failed)}" if failed else "(nothing to compare)")
    if "autoc" not in engines:
        figures = ", ".join(f"{pair[0]} is {mean:.2f}x{partial(pair)}" for pair, mean in means.items())
        return f"autoc not measured; over {peers[0]}, {figures}", None
    figures = ", ".join(f"{means[pair]:.2f}x {pair[1]}{partial(pair)}" for pair in sorted(means, key=means.__getitem__))
    worst, where = min((ratio, name) for values in ratios.values() for name, ratio in values.items())
    return f"autoc is {figures} (worst: {worst:.2f}x on {where})", min(means.values())


def run_suite(suite: str, offered: list[str], workloads: list[Workload], args: argparse.Namespace,
              times: dict[str, Times]) -> bool:
    """Print the suite's table, and add it to `times`."""
    wanted = args.engines or set(offered) - ON_REQUEST
    engines = available([engine for engine in offered if engine in wanted or engine == offered[0]])
    if offered[0] not in engines:
        print(f"{suite}: FAILED (needs {offered[0]} as the reference)")
        return False
    print(f"{suite} on Python {sys.version.split()[0]}:", ", ".join(f"{e} {version(e)}".strip() for e in engines))
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            if suite == "latency":
                runs = {name: latency.measure(name, engines, args.repeats, Path(scratch))
                        for name in latency.SCENARIOS if not args.only or name in args.only}
                times[suite] = latency.wall_times(runs)
                figure, ratio = latency.report(engines, runs)
            else:
                chosen = [work for work in workloads if not args.only or work.name in args.only]
                times[suite] = {work.name: measure(work, engines, args, Path(scratch)) for work in chosen}
                figure, ratio = report(suite, engines, times[suite])
        except Failure as error:
            print(f"{suite}: FAILED {error}")
            return False
    met = args.min_ratio is None or (ratio is not None and ratio >= args.min_ratio)
    print(f"{suite}: {figure}" + ("" if met else f"; FAILED --min-ratio {args.min_ratio:g}"))
    return met


def options(doc: str | None) -> argparse.ArgumentParser:
    def engine_list(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(NEEDS):
            raise argparse.ArgumentTypeError(f"unknown engine {min(unknown)!r}; choose from {', '.join(NEEDS)}")
        return text.split(",")

    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--engines", type=engine_list, help="comma-separated; default: all but nuitka")
    parser.add_argument("--only", action="append", metavar="NAME", help="one workload or scenario; may be repeated")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply input sizes, e.g. 0.01 or 10")
    parser.add_argument("--repeats", type=int, help="processes per engine and workload (default 5)")
    parser.add_argument("--min-ratio", type=float, help="fail unless autoc's geomean over the best peer reaches this")
    return parser


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES, metavar="SUITE")
    parser.add_argument("--workloads", type=Path, default=Path(__file__).parent / "workloads", metavar="DIR",
                        help="folder with typed/, pyx/ and features/ in it")
    parser.add_argument("--json", type=Path, metavar="FILE",
                        help="write the seconds of every repeat there, by suite, workload and engine")
    args = parser.parse_args()
    times: dict[str, Times] = {}
    passed = [run_suite(suite, SUITES[suite], [] if suite == "latency" else load(suite, args.workloads), args, times)
              for suite in args.suites]
    if args.json:
        args.json.write_text(json.dumps(times, indent=1) + "\n")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
