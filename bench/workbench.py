"""Median times of `autoc annotate` on 1,000 lines, and of an edited notebook cell beside %%cython. See README.md."""
import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Failure, print_table, python
from jupyter_client.manager import KernelManager

WORKLOADS = Path(__file__).parent / "workloads"
LINES = 1000
CELL = """\
def primes(int count):
    cdef int n = 2, found = 0, i
    cdef int[1000] known
    while found < min(count, 1000):
        for i in range(found):
            if n % known[i] == 0:
                break
        else:
            known[found] = n
            found += 1
        n += 1
    return [known[i] + {edit} for i in range(found)]
"""


def large_module(sources: list[Path]) -> str:
    """The workloads end to end, as often as it takes, each copy with its own top-level names."""
    text = "from __future__ import annotations\n"
    while text.count("\n") < LINES:
        source = sources[0].read_text().replace("from __future__ import annotations", "")
        sources = [*sources[1:], sources[0]]
        names = re.findall(r"^(?:c?p?def|class|ctypedef)\b[^(:\n=]*?(\w+) *(?:[(:=]|$)", source, re.M)
        text += re.sub(rf"\b({'|'.join(names)})\b", rf"\1_{len(text)}", source) + "\n"
    return text


def time_annotate(folder: Path, repeats: int) -> None:
    rows = [["annotate", "lines", "wall s", "CPU s"]]
    for name, pattern in (("large.pyx", "pyx/*.pyx"), ("large.py", "typed/*.py")):
        text = large_module([path for path in sorted(WORKLOADS.glob(pattern)) if "# distutils" not in path.read_text()])
        (folder / name).write_text(text)
        times = [python("-m", "autoc", "annotate", name, cwd=folder, autoc_cache=folder / "cache")[1:]
                 for _ in range(repeats + 1)][1:]
        rows.append([name, str(text.count("\n")), *(f"{statistics.median(each):.2f}" for each in zip(*times))])
    print_table(rows)


class Notebook:
    def __init__(self, folder: Path, extension: str) -> None:
        self.magic = f"%%{extension.lower()}\n"
        self.manager = KernelManager(transport="ipc", ip=str(folder / extension))
        self.manager.start_kernel(cwd=folder)
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready()
        self.run(f"%env AUTOC_CACHE_DIR={folder}/cache\n%env CCACHE_DISABLE=1\n%load_ext {extension}")

    def run(self, code: str) -> float:
        start = time.perf_counter()
        reply = self.client.execute_interactive(code, output_hook=lambda message: None)["content"]
        if reply["status"] != "ok":
            raise Failure("\n".join(reply["traceback"]))
        return time.perf_counter() - start

    def edit(self, edit: int) -> float:
        """From sending the cell until a call has shown its new result."""
        return self.run(self.magic + CELL.format(edit=edit)) + self.run(f"assert primes(5)[-1] == {11 + edit}")


def time_cells(folder: Path, repeats: int) -> None:
    peer = Notebook(folder, "Cython")  # first, or autoc would build its runtime while that kernel starts
    notebooks = {"autoc": Notebook(folder, "autoc"), "Cython": peer}
    try:
        # Both take turns. Each edit is new to Cython's cache too, which outlives this run.
        first = time.time_ns() // 10**6 % 10**9
        edits = [[notebook.edit(first + step) for notebook in notebooks.values()] for step in range(repeats + 1)]
        again = [[notebook.edit(first) for notebook in notebooks.values()] for _ in range(repeats)]
    finally:
        for notebook in notebooks.values():
            notebook.client.stop_channels()
            notebook.manager.shutdown_kernel(now=True)
    rows = [["cell, wall s", *notebooks, "ratio"]]
    for name, times in (("first, empty cache", edits[:1]), ("edited", edits[1:]), ("unchanged", again)):
        ours, theirs = map(statistics.median, zip(*times))
        rows.append([name, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}x"])
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        try:
            time_annotate(Path(folder), repeats)
            time_cells(Path(folder), repeats)
        except Failure as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
