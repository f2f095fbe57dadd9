"""The slow paths of an import: waiting for a build, explaining a failure, loading a library a second time."""

import marshal
import os
import sys
import time

from autoc.hook import Options, open_extension, open_library, workers
from autoc.job import Build, Job
from autoc.stamps import stamps_of
from autoc_cache import Store, key_of, read_file, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from autoc.errors import CompileError

QUIET_SECONDS = 1.0
LOAD_ATTEMPTS = 10  # `clean` may remove a build between the check and the load


def build_and_load(job: Job, options: Options) -> "tuple[Build, Any]":
    attempts = LOAD_ATTEMPTS
    while True:
        build = options.stored_build(job) or build_now(job, options)
        files = list(map(build.store.path, build.manifest["files"]))
        before = stamps_of(files)
        try:
            return build, open_library(build)
        except (ImportError, FileNotFoundError) as error:
            attempts -= 1
            if not attempts or (before and before == stamps_of(files)):
                raise load_error(build, error) from None


def build_now(job: Job, options: Options) -> Build:
    if options.mode == "prebuilt":
        raise refusal(job, "the cache has no build of this source with these settings, and AUTOC_MODE=prebuilt forbids "
                           f"compiling. Fill {options.store.folder} with: python -m autoc build {job.root}")
    store = writable(options.store)
    try:
        replies = _await_worker(job, store)
    except OSError as error:
        if error.errno is None:  # the program's own, as when its alarm's handler raises TimeoutError
            raise
        raise refusal(job, f"cannot run the build process: {error}") from None
    if replies is None:
        raise refusal(job, "the build process was killed")
    outcome = replies[0][1]
    if "manifest" not in outcome:
        raise failure(job, outcome["diagnostics"])
    return Build(store, job, outcome["manifest"], outcome["paths"])


def _await_worker(job: Job, store: Store) -> "list[tuple[int, dict[str, Any]]] | None":
    started = time.monotonic()
    worker = workers.borrow()
    try:
        with ProgressLine() as progress:
            worker.submit(job, store, prefetch=job.cython)
            while (replies := worker.receive(QUIET_SECONDS)) == []:
                if (waited := time.monotonic() - started) >= QUIET_SECONDS:
                    progress.show(f"autoc: building {job.module} ({waited:.0f} s)")
    except BaseException:
        worker.close()  # which cancels the build
        raise
    workers.give_back(worker)
    return replies


def failure(job: Job, diagnostics: "Iterable[tuple[Any, ...]]") -> "CompileError":
    from autoc.compiler.diagnostics import Diagnostic
    from autoc.errors import compile_error

    return compile_error(job.module, job.path, map(Diagnostic._make, diagnostics))


def refusal(job: Job, message: str) -> "CompileError":
    return failure(job, [(message, job.path, 0, 0, "")])


def load_error(build: Build, error: Exception) -> "CompileError":
    """What the dynamic loader said, placed at the declaration of the symbol that it missed."""
    from autoc.build.faults import explain_load_error

    paths = build.source_paths()
    externs = [(name, paths[file], line) for name, file, line in marshal.loads(build.manifest["report"])["externs"]]
    return failure(build.job, [explain_load_error(str(error), build.job.path, externs)])


def open_copy(path: str, store: Store) -> "Any":
    """Load a library with fresh statics. The dynamic loader knows a file by name and inode, so both must be new."""
    store = writable(store)
    name = f"{key_of(os.urandom(16))}.so"
    store.put(name, read_file(path))
    try:
        return open_extension(store.path(name))
    finally:
        if os.path.exists(store.path(name)):
            os.unlink(store.path(name))


class ProgressLine:
    """One line on a terminal, rewritten in place and gone at the end. Anywhere else, nothing."""

    def __init__(self) -> None:
        self.shown = False

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def show(self, text: str) -> None:
        try:
            if sys.stderr.isatty():
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                print(f"\r{text[: width - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
                self.shown = bool(text)
        except (AttributeError, OSError, ValueError):
            pass  # stderr is closed, or is some object that only writes

    def clear(self) -> None:
        if self.shown:
            self.show("")
