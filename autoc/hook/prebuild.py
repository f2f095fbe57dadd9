"""Building everything under some paths ahead of time, for `AUTOC_PREBUILD` and `python -m autoc build`."""

import os
import sys
import time
from collections.abc import Callable, Iterator

from autoc.build.client import Worker
from autoc.build.targets import portable_target
from autoc.errors import CompileError, compile_error
from autoc.hook import CythonLoader, Options, installed_names, loader_for_file
from autoc.hook.upgrade import PythonLoader
from autoc.hook.waiting import QUIET_SECONDS, ProgressLine, failure, refusal
from autoc.job import Job, look_up

SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages", "dist-packages")
BAR_WIDTH = 24


class Summary:
    def __init__(self) -> None:
        self.built: list[str] = []  # paths
        self.cached: list[str] = []
        self.errors: list[CompileError] = []


def prebuild_or_raise(paths: list[str], options: Options) -> None:
    arch = os.environ.get("AUTOC_ARCH") or portable_target()
    errors = prebuild(list(filter(None, paths)), options, arch, quiet_seconds=QUIET_SECONDS).errors
    if errors:
        faults = [fault for error in errors for fault in error.diagnostics]
        raise compile_error(errors[0].name or "", errors[0].path or "", faults)


def prebuild(paths: list[str], options: Options, arch: str, quiet_seconds: float, limit: int | None = None) -> Summary:
    """Build what is not in the store, on `limit` cores at most. A failure of the past is tried again."""
    summary = Summary()
    missing: dict[str, list[Job]] = {}
    for path, jobs in dict(found for top in paths for found in _find_jobs(top, options)).items():
        for job in jobs:
            job.arch = arch
            build = look_up(options.store, job)
            if build is None or "toolchain" in build.manifest:
                missing.setdefault(path, []).append(job)
        if len(missing.get(path, ())) < len(jobs):
            summary.cached.append(path)
    if missing:
        _build(missing, options, summary, quiet_seconds, limit)
    return summary


def _build(missing: dict[str, list[Job]], options: Options, summary: Summary, quiet: float, limit: int | None) -> None:
    errors: dict[Job, CompileError] = {}
    started = time.monotonic()
    with Worker(background=False, limit=limit) as worker, ProgressLine() as progress:
        pending = {worker.submit(job, options.store, retry=True): job for jobs in missing.values() for job in jobs}
        total = len(pending)
        while pending:
            if time.monotonic() - started >= quiet:
                done = total - len(pending)
                bar = "#" * (BAR_WIDTH * done // total)
                progress.show(f"autoc: [{bar:-<{BAR_WIDTH}}] {done}/{total} {next(iter(pending.values())).module}")
            replies = worker.receive(QUIET_SECONDS)
            if replies is None:
                errors |= {job: refusal(job, "the build process was killed") for job in pending.values()}
                break
            for number, outcome in replies:
                job = pending.pop(number)
                if "diagnostics" in outcome:
                    errors[job] = failure(job, outcome["diagnostics"])
    for path, jobs in missing.items():
        if path not in summary.cached:  # under one of its names is enough
            if all(job in errors for job in jobs):
                summary.errors.append(errors[jobs[0]])
            else:
                summary.built.append(path)


def _find_jobs(top: str, options: Options) -> Iterator[tuple[str, list[Job]]]:
    """Each file under `top` that the hook would compile, with a job for each name that it may be imported by."""
    top = os.path.abspath(top)
    if not os.path.exists(top):
        raise FileNotFoundError(f"there is nothing to build at {top}: no such file or folder")
    roots = {top, *(os.path.abspath(entry) for entry in sys.path)}
    for path in sources_at(top):
        names = module_names(path, lambda folder: folder in roots or os.path.basename(folder) == "src")
        loader = loader_for_file(names[0], path, options)
        cython = isinstance(loader, CythonLoader)
        if (cython or isinstance(loader, PythonLoader) or path == top) and not any(map(options.excludes, names)):
            yield path, [options.job(name, path, cython) for name in (names if cython else names[:1])]


def sources_at(top: str) -> Iterator[str]:
    if os.path.isfile(top):
        yield top
    for folder, subfolders, files in os.walk(top):
        installed = installed_names(folder)
        subfolders[:] = sorted(
            name for name in subfolders
            if not name.startswith(".") and name not in SKIPPED_FOLDERS and name not in installed
            and not any(os.path.exists(f"{folder}/{name}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))
        )
        for name in sorted(files):
            stem, suffix = os.path.splitext(name)
            shadowed = suffix == ".py" and f"{stem}.pyx" in files
            if suffix in (".py", ".pyx") and not shadowed and stem not in installed and "." not in stem:
                yield f"{folder}/{name}"


def module_names(path: str, is_root: Callable[[str], bool]) -> list[str]:
    """A file's dotted name by its __init__ files; and, if it may lie in a namespace package, its name there too."""
    folder, filename = os.path.split(path)
    stem = os.path.splitext(filename)[0]
    parts = [] if stem == "__init__" else [stem]
    names: list[str] = []
    while True:
        if not any(os.path.isfile(f"{folder}/__init__{suffix}") for suffix in (".py", ".pyx", ".pxd")):
            if is_root(folder):
                return [*names, ".".join(parts)]
            names = names or [".".join(parts)]
        folder, package = os.path.split(folder)
        if not package.isidentifier():
            return names or [".".join(parts) or stem]
        parts.insert(0, package)
