#!/usr/bin/env python3
"""What the hook adds to importing 200 modules that autoc leaves alone, in the worst case: they have two lines each."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import print_table

COUNT, REPEATS = 200, 40
# layout -> the files of one top-level name
LAYOUTS = {
    "modules": ["{}.py"],
    "packages": ["{}/__init__.py"],
    "packages of one module": ["{}/__init__.py", "{}/inner.py"],
    "nested packages": ["{}/__init__.py", "{}/sub/__init__.py", "{}/sub/inner.py"],
}
CHILD = """
import sys, time
folder, hooked, *names = sys.argv[1:]
sys.path.insert(0, folder)
import autoc
if hooked:
    autoc.install()
start = time.thread_time()
for name in names:
    __import__(name)
print(time.thread_time() - start)
"""


def measure(files: list[str], home: Path) -> tuple[float, float]:
    """The best CPU times without the hook and with it."""
    paths = [file.format(f"name{number}") for number in range(COUNT // len(files)) for file in files]
    for path in paths:
        (home / "src" / path).parent.mkdir(parents=True, exist_ok=True)
        (home / "src" / path).write_text("def f(x):\n    return x\n")
    names = [path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in paths]
    env = os.environ | {"AUTOC_CACHE_DIR": str(home / "cache"), "PYTHONDONTWRITEBYTECODE": ""}

    def once(hooked: str) -> float:
        return float(subprocess.check_output([sys.executable, "-c", CHILD, home / "src", hooked, *names], env=env))

    plain, hooked = zip(*[(once(""), once("yes")) for _ in range(REPEATS)])
    return min(plain), min(hooked)


if __name__ == "__main__":
    rows = [["layout", "plain ms", "with the hook ms", "change"]]
    for layout, files in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            plain, hooked = measure(files, Path(folder))
        rows.append([layout, f"{plain * 1e3:.1f}", f"{hooked * 1e3:.1f}", f"{hooked / plain - 1:+.1%}"])
    print_table(rows)
