#!/usr/bin/env python3
"""What observed types gain: each workload's first build, and the build that its own runs lead to.

Usage: observed.py [NAME...]
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from harness import print_table, python  # noqa: E402
from run import WORKER, same  # noqa: E402

REPEATS = 3
MOST_RUNS = 5  # more than there can be rebuilds
NO_REBUILDS = "import os; os.environ['AUTOC_MODE'] = 'prebuilt'\n"
WAITING = "import os; os.environ['AUTOC_MODE'] = 'wait'\n"


def measure(path: Path, cache: Path) -> list[str]:
    size = re.findall(r"# size: (\d+)", path.read_text())[0]

    def run(engine: str, prefix: str = "", n: str = size) -> tuple[float, object]:
        done = python("-c", prefix + WORKER, engine, str(path.parent), path.name, n, autoc_cache=cache)
        return tuple(json.loads(done.line))

    def rebuilds() -> int:
        command = [sys.executable, "-m", "autoc", "status", "--json", str(path)]
        status = subprocess.check_output(command, env=os.environ | {"AUTOC_CACHE_DIR": str(cache)})
        return json.loads(status)["entries"][0]["revision"]

    python("-m", "autoc", "build", str(path), autoc_cache=cache)
    first = [run("autoc", NO_REBUILDS) for _ in range(REPEATS)]
    for _ in range(MOST_RUNS):
        run("autoc", WAITING)
    revised = [run("autoc", NO_REBUILDS) for _ in range(REPEATS)]
    interpreted = [run("cpython") for _ in range(REPEATS)] if path.suffix == ".py" else []
    if not all(same(answer, first[0][1]) for _, answer in [*revised, *interpreted]):
        sys.exit(f"{path.name}: the answers differ")
    times = [min((seconds for seconds, _ in runs), default=None) for runs in (interpreted, first, revised)]
    return [path.name, *(f"{seconds * 1e3:.1f}" if seconds else "-" for seconds in times),
            f"{times[1] / times[2]:.2f}x", str(rebuilds())]


def main() -> None:
    paths = sorted((Path(__file__).resolve().parent / "workloads" / "observed").glob("*.py*"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        rows = [measure(path, Path(scratch)) for path in paths if not sys.argv[1:] or path.stem in sys.argv[1:]]
    print_table([["observed", "cpython ms", "first build ms", "revised ms", "gain", "rebuilds"], *rows])


if __name__ == "__main__":
    main()
