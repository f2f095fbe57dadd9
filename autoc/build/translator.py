"""The first half of a build: settings and source in, C text and the record of every file read out."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from autoc.build import revisions
from autoc.build.inputs import Inputs
from autoc.build.usage import loaded_sources
from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.tasks import compile_python
from autoc.job import Job, first_existing
from autoc_cache import Store, open_store, read_file, writable

if TYPE_CHECKING:
    from autoc.build.settings import Settings
    from autoc.compiler.header_interface import Header


def translate(job: Job, store: Store) -> dict[str, Any]:
    """The result as plain values. It has "diagnostics" if the module cannot be translated."""
    inputs = Inputs(job)
    result: dict[str, Any] = {"code": None}
    try:
        result["code"] = None if job.cython else _bytecode(job)
        result |= _translate(job, store, inputs)
    except SourceErrors as errors:
        result["diagnostics"] = list(map(tuple, errors.diagnostics))
    except Exception as error:
        from autoc.build.faults import explain_exception

        result["diagnostics"] = [tuple(explain_exception(error, job, store))]
    return result | {"inputs": inputs.records, "paths": inputs.paths, "include_dirs": inputs.include_dirs,
                     "autoc": loaded_sources()}


def _bytecode(job: Job) -> bytes:
    """It comes first, since the compiler allows itself a depth at which CPython's own would overflow its stack."""
    try:
        return marshal.dumps(compile_python(job.source, "<source>", job.optimize))
    except SyntaxError as error:
        fault = Diagnostic(error.msg, job.path, error.lineno or 0, (error.offset or 1) - 1, error.text or "")
    except (RecursionError, MemoryError):
        fault = Diagnostic("the module is nested too deeply for CPython to compile", job.path, 0, 0, "")
    raise SourceErrors([fault])


def request_for(job: Job, inputs: Inputs, store: Store | None = None) -> tuple[Request, Settings]:
    """What the compiler is asked for a job. The tools that show or ship its work ask the same."""
    from autoc.build.settings import Settings

    settings = Settings(job, inputs)
    if job.cython:
        settings.read_before_translating()

    def read_header(name: str, beside: str, earlier: list[str]) -> Header:
        from autoc.build.headers.reader import read_for_module

        return read_for_module(store or writable(open_store(os.environ.get("AUTOC_CACHE_DIR"))), settings, name, beside,
                               earlier)

    levels = [word for word in os.environ.get("CFLAGS", "").split() if word.startswith("-g")]
    return Request(
        job.module, SourceFile(job.path, job.source), job.cython, job.is_package, settings.directives, inputs.find,
        job.optimize, debug_root=job.root if levels and levels[-1] != "-g0" else None, read_header=read_header,
        is_cpp=settings.is_cpp, **revisions.request_fields(job.revision),
    ), settings


def _translate(job: Job, store: Store, inputs: Inputs) -> dict[str, Any]:
    from autoc.compiler import driver

    request, settings = request_for(job, inputs, store)
    translation = driver.translate(request)
    if job.cython:
        settings.read_after_translating(translation.externs, translation.imports)
    return {
        **translation._asdict(),
        "externs": list(map(tuple, translation.externs)) + settings.asked,
        "sources": list(map(inputs.source_reference, translation.files)),
        "language": settings.language,
        "settings": settings.lists,
    }


def imported_jobs(job: Job, modules: list[str]) -> Iterator[Job]:
    """Jobs for the .pyx files behind some module names. A wrong guess costs only an unused build."""
    folders = [job.root, *job.sys_path]
    for module in {".".join(name.split(".")[:depth]): 0 for name in modules for depth in range(1, name.count(".") + 2)}:
        stem = module.replace(".", "/")
        path = first_existing(folders, f"{stem}/__init__.pyx") or first_existing(folders, f"{stem}.pyx")
        if path and (path.startswith(f"{job.root}/{stem}") or not _has_extension_module(path)):
            other = Job(module, os.path.abspath(path), read_file(path), True, job.directives, job.setup_args, job.arch)
            other.optimize, other.sys_path = job.optimize, job.sys_path
            yield other


def _has_extension_module(path: str) -> bool:
    from importlib.machinery import EXTENSION_SUFFIXES

    return any(os.path.exists(path.removesuffix(".pyx") + suffix) for suffix in EXTENSION_SUFFIXES)
