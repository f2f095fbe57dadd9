"""Runs every benchmark behind the documentation's figures, or the named ones. scripts/bench starts this.

Each one's output is kept in results/VERSION/NAME.md, apart for each version of Python. From all that is kept there,
of this run and of earlier ones, come all.md and chart.svg.
"""
import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
from pathlib import Path

import chart

BENCH = Path(__file__).resolve().parent
RESULTS = BENCH / "results" / "{}.{}".format(*sys.version_info)
BARE_PYTHON = os.environ.get("BARE_PYTHON", sys.executable)  # packages' tests depend on what else is installed
COMMANDS = {
    "typed": "run.py typed --repeats 3",
    "plain": "run.py plain --repeats 3",
    "unseen": "run.py typed --repeats 3 --workloads unseen",
    "pyx": "run.py pyx --repeats 3",
    "features": "run.py features --repeats 3",
    "programs": "run.py features --repeats 3 --workloads programs",
    "latency": "run.py latency",
    "operations": "operations.py",
    "arrays": "arrays.py",
    "parallel": "parallel.py",
    "concurrency": "concurrency.py",
    "left-alone": "left_alone.py",
    "workbench": "workbench.py",
    "observed": "observed.py",
    "sizes": "sizes.py",
    "packages": "packages/run.py --tier c",
    "packages-cython": "packages/run.py --tier c --engine cython",
    "libraries": "packages/run.py --tier python",
    "libraries-cpython": "packages/run.py --tier python --engine cpython",
}


def run(name: str, options: list[str]) -> bool:
    """Show a benchmark's output as it comes, and keep it. Return whether it succeeded."""
    command = [*COMMANDS[name].split(), *options]
    heading = f"## {name}\n\n`{shlex.join(command)}`\n\n"
    print(heading, end="", flush=True)
    if command[0] == "run.py":
        (times := RESULTS / f"{name}.json").unlink(missing_ok=True)
        command += ["--json", str(times)]
    python = BARE_PYTHON if command[0] == "packages/run.py" else sys.executable
    kept = [heading]
    with subprocess.Popen([python, "-u", *command], cwd=BENCH, stdout=subprocess.PIPE, text=True) as child:
        for line in child.stdout:
            print(line, end="", flush=True)
            kept.append(line)
    print()
    if child.returncode:
        kept.append(f"\n**Failed**, with exit status {child.returncode}.\n")
    (RESULTS / f"{name}.md").write_text("".join(kept))
    return not child.returncode


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    compiler = subprocess.check_output([*shlex.split(os.environ.get("CC", "cc")), "--version"], text=True)
    return (f"CPython {platform.python_version()}; {compiler.splitlines()[0]}; "
            f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}")


def report() -> None:
    pages = [page.read_text() for name in COMMANDS if (page := RESULTS / f"{name}.md").exists()]
    (RESULTS / "all.md").write_text("\n".join([f"# Results\n\n{machine()}\n", *pages]))
    print(f"The tables are in {RESULTS / 'all.md'}")
    if chart.draw(RESULTS, RESULTS / "chart.svg"):
        print(f"The chart is {RESULTS / 'chart.svg'}")


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__, allow_abbrev=False,
                                     epilog=f"Names: {', '.join(COMMANDS)}. Options after the names go to each "
                                     "benchmark, as in: typed pyx --scale 0.01")
    parser.add_argument("names", nargs="*", metavar="NAME")
    args, options = parser.parse_known_args()
    if unknown := set(args.names) - set(COMMANDS):
        parser.error(f"no benchmark is called {min(unknown)}; choose from {', '.join(COMMANDS)}")
    if options and not args.names:
        parser.error(f"name the benchmarks that {options[0]} is for, before it")
    RESULTS.mkdir(parents=True, exist_ok=True)
    failed = [name for name in args.names or COMMANDS if not run(name, options)]
    report()
    if failed:
        print("Failed:", ", ".join(failed))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
