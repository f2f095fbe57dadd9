#!/usr/bin/env python3
"""Soak one cache: processes import, edit, clean and get killed at random. No load may be stale or broken.

Each file holds a number that every edit raises, and each module returns the numbers that it was built from. So a load
is stale if one of them is below what the file held when its process started. A kill hits any process at any moment:
an importer, a worker, a compiler or a cleaner. An import may then fail, but only by saying so.

After each round everything must come to an end by itself, and each module must then load native and up to date. That
finds a stuck lock, and anything bad that was left in the cache.
"""

import argparse
import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROUND = 60  # seconds
FILES = {
    "first.pyx": 'include "shared.pxi"\ndef f():\n    return {"first.pyx": @, "shared.pxi": SHARED}\n',
    "second.pyx": 'cdef extern from "second.h":\n    int NUMBER\nimport first\n'
                  'def f():\n    return {"second.pyx": @, "second.h": NUMBER, **first.f()}\n',
    "third.py": 'def f() -> dict:\n    return {"third.py": @}\n',
    "shared.pxi": "cdef int SHARED = @\n",
    "second.h": "#define NUMBER @\n",
}
MODULES = {"first": {"first.pyx", "shared.pxi"}, "second": {"second.pyx", "second.h", "first.pyx", "shared.pxi"},
           "third": {"third.py"}}
IMPORTER = """
import sys, autoc
autoc.install(wait=sys.argv[2] == "wait")
f = __import__(sys.argv[1]).f
print("loaded", "native" if autoc.is_native(f) else "bytecode", *(f"{name}={n}" for name, n in f().items()))
"""
# A CompileError with one of these says that a process of the build was killed, or that the cache kept vanishing.
DISTURBED = re.compile(r"CompileError: .*(was killed|Killed|signal 9|Broken pipe|the build did not finish)")


class Soak:
    patience = 300.0  # seconds after which a process is stuck

    def __init__(self, folder: Path, cache: str, clean_all: bool) -> None:
        self.folder = folder.resolve()
        self.env = os.environ | {"AUTOC_CACHE_DIR": cache}
        self.cleanings = [[str(folder)]] * 3 + [[]] * clean_all
        self.numbers = dict.fromkeys(FILES, 0)
        self.editing = threading.Lock()
        self.tally: Counter[str] = Counter()
        self.builds_run: set[str] = set()  # each by its module and numbers
        self.faults: list[str] = []
        for name in FILES:
            self.edit(name)

    def edit(self, name: str) -> str:
        with self.editing:
            (self.folder / "draft").write_text(FILES[name].replace("@", str(self.numbers[name] + 1)))
            (self.folder / "draft").replace(self.folder / name)
            self.numbers[name] += 1
        return "edits"

    def python(self, *arguments: str) -> tuple[int, str]:
        try:
            done = subprocess.run([sys.executable, *arguments], cwd=self.folder, env=self.env, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=self.patience)
        except subprocess.TimeoutExpired:
            self.faults.append(f"stuck: python {arguments[0]} ... {' '.join(arguments[2:])}")
            return -signal.SIGKILL, ""
        return done.returncode, done.stdout

    def load(self, module: str, mode: str) -> str:
        oldest = dict(self.numbers)
        status, output = self.python("-c", IMPORTER, module, mode)
        if status == -signal.SIGKILL or (status == 1 and DISTURBED.search(output)):
            return "imports cut short"
        numbers = {name: int(number) for name, number in re.findall(r" (\S+)=(\d+)", output.rpartition("loaded")[2])}
        if status or numbers.keys() != MODULES[module] or any(
                number > self.numbers[name] + 1 for name, number in numbers.items()):
            self.faults.append(f"broken: {module}, exit {status}:\n{output}")
        elif any(number < oldest[name] for name, number in numbers.items()):
            self.faults.append(f"stale: {module} has {numbers}, with the files at {oldest}")
        elif "loaded native" in output:
            self.builds_run.add(f"{module} {numbers}")
            return "native loads"
        else:
            return "bytecode loads"
        return "faulty loads"

    def clean(self, paths: list[str]) -> str:
        status, output = self.python("-m", "autoc", "clean", *paths)
        if status not in (0, -signal.SIGKILL):
            self.faults.append(f"broken: clean, exit {status}:\n{output}")
        return "cleanings"

    def processes(self) -> list[int]:
        """Those that the soak has started, and theirs. Workers detach, but all stay in its folder."""
        found = []
        for process in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/{process}/cwd") == str(self.folder):
                    found.append(int(process))
        return found

    def kill(self, chance: random.Random) -> str:
        """Most processes only wait for a lock, so the role is chosen first."""
        by_role: dict[str, list[int]] = {}
        for process in self.processes():
            with contextlib.suppress(OSError):
                command = Path(f"/proc/{process}/cmdline").read_text()
                role = "workers" if "foreman" in command else "callers" if sys.executable in command else "compilers"
                by_role.setdefault(role, []).append(process)
        with contextlib.suppress(ProcessLookupError, IndexError):
            role, processes = chance.choice(sorted(by_role.items()))
            os.kill(chance.choice(processes), signal.SIGKILL)
            return f"{role} killed"
        return "kills missed"

    def act(self, seed: str, steps: int, deadline: float) -> list[str]:
        chance, done = random.Random(seed), []
        while len(done) < steps and time.monotonic() < deadline:
            match chance.choices(["load", "edit", "kill", "clean"], [76, 10, 11, 3])[0]:
                case "load":
                    done.append(self.load(chance.choice(list(MODULES)), chance.choice(["wait", "background"])))
                case "edit":
                    done.append(self.edit(chance.choice(list(FILES))))
                case "kill":
                    time.sleep(chance.random())  # or it would always follow the end of an import
                    done.append(self.kill(chance))
                case "clean":
                    done.append(self.clean(chance.choice(self.cleanings)))
        return done

    def drain(self) -> None:
        """Whoever holds a lock is a process, so none is held once they have all ended."""
        deadline = time.monotonic() + self.patience
        while (left := self.processes()) and time.monotonic() < deadline:
            time.sleep(0.1)
        for process in left:
            self.faults.append(f"stuck: process {process} does not end")
            with contextlib.suppress(OSError):
                os.kill(process, signal.SIGKILL)

    def check_quietly(self) -> None:
        self.drain()
        for module in MODULES:
            if (outcome := self.load(module, "wait")) != "native loads":
                self.faults.append(f"left alone, {module} is among the {outcome}")
        self.drain()

    def run(self, processes: int, steps: int, seconds: float, seed: int) -> None:
        rounds = max(1, round(seconds / ROUND))
        for number in range(rounds):
            before, deadline = len(self.builds_run), time.monotonic() + seconds / rounds
            with ThreadPoolExecutor(processes) as pool:
                for actor in [pool.submit(self.act, f"{seed} {number} {index}", steps, deadline)
                              for index in range(processes)]:
                    self.tally.update(actor.result())
            self.tally["different builds run"] += len(self.builds_run) - before
            if len(self.builds_run) == before:
                self.faults.append(f"no build was finished and loaded during round {number + 1}")
            self.check_quietly()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--processes", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=600, help="without the pauses between rounds")
    parser.add_argument("--steps", type=int, default=sys.maxsize, help="the most that each process does in a round")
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
