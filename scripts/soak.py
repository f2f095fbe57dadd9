#!/usr/bin/env python3
"""Soak one cache: processes import, edit, clean and get killed at random. No load may be stale or broken.

Each file holds a number that every edit raises, and each module returns the numbers that it was built from. So a load
is stale if one of them is below what the file held when its process started.
"""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE = 300  # seconds after which a process is stuck
FILES = {
    "first.pyx": 'include "shared.pxi"\ndef f():\n    return {"first.pyx": @, "shared.pxi": SHARED}\n',
    "second.pyx": 'cdef extern from "second.h":\n    int NUMBER\nimport first\n'
                  'def f():\n    return {"second.pyx": @, "second.h": NUMBER, **first.f()}\n',
    "third.py": 'def f() -> dict:\n    return {"third.py": @}\n',
    "shared.pxi": "cdef int SHARED = @\n",
    "second.h": "#define NUMBER @\n",
}
IMPORTER = """
import sys, autoc
autoc.install(wait=sys.argv[2] == "wait")
for name, number in __import__(sys.argv[1]).f().items():
    print(name, number)
"""
GIVING_UP = "the build did not finish"  # its inputs or the cache changed under every attempt, and it says so


class Soak:
    def __init__(self, folder: Path, cache: str, clean_all: bool) -> None:
        self.folder = folder
        self.env = os.environ | {"AUTOC_CACHE_DIR": cache}
        self.cleanings = [[str(folder)], *[[]] * clean_all]
        self.numbers = dict.fromkeys(FILES, 0)
        self.editing = threading.Lock()
        self.tally: Counter[str] = Counter()
        self.faults: list[str] = []
        for name in FILES:
            self.edit(name)

    def edit(self, name: str) -> None:
        with self.editing:
            (self.folder / "draft").write_text(FILES[name].replace("@", str(self.numbers[name] + 1)))
            (self.folder / "draft").replace(self.folder / name)
            self.numbers[name] += 1

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen([sys.executable, *arguments], cwd=self.folder, env=self.env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def finish(self, process: subprocess.Popen[str]) -> str:
        try:
            return process.communicate(timeout=PATIENCE)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            self.faults.append(f"stuck: {process.args!r}")
            return ""

    def load(self, module: str, mode: str, kill_after: float | None = None, kill_worker: bool = False) -> str:
        oldest = dict(self.numbers)
        process = self.start("-c", IMPORTER, module, mode)
        if kill_after is not None:
            time.sleep(kill_after)
            kill_workers_of(process) if kill_worker else process.kill()
        output = self.finish(process)
        if process.returncode == 0:
            numbers = {name: int(number) for name, number in map(str.split, output.splitlines())}
            if numbers and all(oldest[name] <= number <= self.numbers[name] + 1 for name, number in numbers.items()):
                return "loaded"
        elif kill_after is not None and ("was killed" in output if kill_worker else process.returncode == -9):
            return "killed"
        elif GIVING_UP in output:
            return "gave up"
        self.faults.append(f"{module}, exit {process.returncode}, with the files at {oldest}:\n{output}")
        return "failed"

    def clean(self, paths: list[str], kill_after: float | None) -> str:
        process = self.start("-m", "autoc", "clean", *paths)
        if kill_after is not None:
            time.sleep(kill_after)
            process.kill()
        output = self.finish(process)
        if process.returncode not in (0, -9):
            self.faults.append(f"clean:\n{output}")
        return "cleaned"

    def act(self, seed: int, steps: int, deadline: float) -> list[str]:
        chance, done = random.Random(seed), []
        while len(done) < steps and time.monotonic() < deadline:
            action = chance.choices(["load", "edit", "clean"], [15, 4, 1])[0]
            kill_after = chance.expovariate(3) if chance.random() < 0.3 else None
            if action == "edit":
                self.edit(chance.choice(list(FILES)))
                done.append("edited")
            elif action == "clean":
                done.append(self.clean(chance.choice(self.cleanings), kill_after))
            else:
                module, mode = chance.choice(["first", "second", "third"]), chance.choice(["wait", "background"])
                done.append(self.load(module, mode, kill_after, kill_worker=chance.random() < 0.5))
        return done

    def run(self, processes: int, steps: int, seconds: float, seed: int) -> None:
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(processes) as pool:
            for done in pool.map(lambda number: self.act(seed * processes + number, steps, deadline), range(processes)):
                self.tally.update(done)
        for module in ("first", "second", "third"):  # whatever was left behind, a quiet import works
            if self.load(module, "wait") != "loaded":
                self.faults.append(f"{module} does not load at the end")


def kill_workers_of(process: subprocess.Popen[str]) -> None:
    """A worker leads a process group, with its builders and compilers in it."""
    with contextlib.suppress(OSError):
        for worker in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            os.killpg(int(worker), signal.SIGKILL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--steps", type=int, default=sys.maxsize, help="the most that each process does")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", help="a cache to use, whose runtime is then never cleaned; by default an empty one")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        (folder := Path(home, "src")).mkdir()
        soak = Soak(folder, args.cache or f"{home}/cache", clean_all=not args.cache)
        soak.run(args.processes, args.steps, args.seconds, args.seed)
    print(*soak.faults, ", ".join(f"{count} {what}" for what, count in soak.tally.most_common()), sep="\n")
    return bool(soak.faults)


if __name__ == "__main__":
    sys.exit(main())
