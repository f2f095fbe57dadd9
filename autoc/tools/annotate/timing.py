"""Time per line, by sampling a script's C stack. The code is the usual optimised code, with line tables added.

A sample belongs to the innermost compiled line of the file on its stack, so a line's time includes what it calls,
apart from the file's other compiled functions. Failing that, it belongs to the line that the interpreter is at.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from autoc.compiler.emit.source_lines import name_under
from autoc.job import Job
from autoc.tools.annotate.analysis import analyse
from autoc.tools.annotate.model import Annotation
from autoc.tools.inline import current_options, inline
from autoc_cache import writable

TICK_SECONDS = 0.001  # the kernel may round it up


def timed(job: Job, title: str, run_arguments: list[str]) -> Annotation:
    """`run_arguments` are those of `autoc run`."""
    # With the DWARF 5 of clang, addr2line leaves some samples without a line.
    os.environ["CFLAGS"] = f"{os.environ.get('CFLAGS', '')} -gdwarf-4 -g1".strip()
    with tempfile.NamedTemporaryFile("r", suffix=".json") as output:
        status = subprocess.call(
            [sys.executable, "-P", "-m", __name__, output.name, "" if job.cython else job.path, *run_arguments])
        if status or not (text := output.read()):
            raise ValueError(f"the script ended with status {status}" if status else "the script left no samples")
    record, annotation = json.loads(text), analyse(job, title)  # with what this run has observed
    # A script and its import share a build, which has the name of whichever came first.
    names = (name_under(job.root, job.path), *[name_under(job.folder, job.path)] * (not job.cython))
    line_at = {(library, offset): line for library, offsets in record["libraries"].items()
               for offset, line in _lines_at(library, offsets, names).items()}
    lines = {line.number: line for line in annotation.lines}
    annotation.seconds, annotation.samples = record["seconds"], sum(count for *_, count in record["samples"])
    for stack, interpreted, count in record["samples"]:
        number = next(filter(None, (line_at.get(tuple(place)) for place in stack)), None)
        if number is None and interpreted in lines and lines[interpreted].bytecode:
            number = interpreted
        if number in lines:
            lines[number].share += count / annotation.samples
    return annotation


def _lines_at(library: str, offsets: list[int], names: tuple[str, ...]) -> dict[int, int]:
    """The innermost line of our file, among the inlined calls at each offset."""
    printed = subprocess.run(["addr2line", "--addresses", "--inlines", "--exe", library], capture_output=True,
                             input="\n".join(map(hex, offsets)).encode(), check=True).stdout
    found: dict[int, int] = {}
    offset = 0
    for row in os.fsdecode(printed).split("\n"):
        if re.fullmatch(r"0x[0-9a-f]+", row):
            offset = int(row, 16)
        elif (place := re.match(r"(.*):(\d+)", row)) and place[1].endswith(names):
            found.setdefault(offset, int(place[2]))
    return found


def _follow_interpreter(path: str, count: Callable[[], int], lines: dict[int, int]) -> None:
    """Give each sample the line of the file that the main thread is at soon after."""
    real_path, seen = cache(os.path.realpath), 0
    while True:
        time.sleep(TICK_SECONDS * 5)
        frame = sys._current_frames().get(threading.main_thread().ident or 0)
        while frame and real_path(frame.f_code.co_filename) != real_path(path):
            frame = frame.f_back
        before, seen = seen, count()
        lines |= dict.fromkeys(range(before, seen), frame.f_lineno) if frame else {}
        del frame


def _record(output: str, python_path: str, *run_arguments: str) -> int | str | None:
    """The life of the process that runs the script."""
    from autoc.tools.cli import main

    os.environ["AUTOC_MODE"] = "wait"
    sampler: Any = inline(files(__package__).joinpath("sampler.pyx").read_text(encoding="utf-8"))
    interpreted: dict[int, int] = {}
    if python_path:
        threading.Thread(target=_follow_interpreter, args=(python_path, sampler.count, interpreted),
                         daemon=True).start()
    process, started = os.getpid(), time.process_time()
    sampler.start(TICK_SECONDS)
    try:
        status: int | str | None = main(["run", *run_arguments])
    except SystemExit as request:
        status = request.code
    finally:
        sampler.stop()
    if os.getpid() == process:
        _save(output, sampler, interpreted, time.process_time() - started)
    return status


def _save(output: str, sampler: Any, interpreted: dict[int, int], seconds: float) -> None:
    store = current_options().store
    ours = (store.root, writable(store).root)

    @cache
    def place(address: int) -> tuple[str, int] | None:
        library, offset = sampler.locate(address) or (b"", 0)
        path = os.fsdecode(library)
        return (path, offset) if path.startswith(ours) and os.path.exists(path) else None

    samples = Counter((tuple(filter(None, map(place, sampler.stack(index)))), interpreted.get(index))
                      for index in range(sampler.count()))
    libraries: dict[str, list[int]] = {}
    for library, offset in {where for stack, _ in samples for where in stack}:
        libraries.setdefault(library, []).append(offset)
    with open(output, "w", encoding="utf-8") as file:
        json.dump({"seconds": seconds, "libraries": libraries,
                   "samples": [[*sample, count] for sample, count in samples.items()]}, file)


if __name__ == "__main__":
    sys.exit(_record(*sys.argv[1:]))
