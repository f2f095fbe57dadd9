"""Modules from strings. Each is a .pyx in the working folder that exists only in memory, named after its content."""

import linecache
import os
import sys
from collections.abc import Mapping
from textwrap import dedent
from types import ModuleType
from typing import Any

from autoc import hook
from autoc.hook import Options, note_execution
from autoc.job import Job
from autoc_cache import key_of


def inline(source: str) -> ModuleType:
    """Compile a string of the Cython language, through the cache, and return a new module that has run it."""
    return run(job_of(dedent(source), {}, {}))


def current_options() -> Options:
    """Those of the hook, if it is installed."""
    if hook.active:
        return hook.active
    options = Options()
    options.read_environment()
    return options


def job_of(source: str, directives: Mapping[str, object], settings: Mapping[str, Any]) -> Job:
    options = current_options()
    name = f"_autoc_inline_{key_of(source, directives, settings)[:12].lower()}"
    job = Job(name, os.path.abspath(f"{name}.pyx"), source.encode(), True, options.directives | dict(directives),
              options.setup_args | dict(settings), options.arch)
    lines = source.replace("\r\n", "\n").split("\n")
    linecache.cache[job.path] = len(source), None, [f"{line}\n" for line in lines], job.path  # for tracebacks
    return job


def run(job: Job) -> ModuleType:
    try:
        build, handle = current_options().load(job)
    except ImportError as error:
        raise error.with_traceback(None) from None  # the message says it all
    module = ModuleType(job.module)
    module.__file__ = job.path
    note_execution(module, None)
    sys.modules[job.module] = module  # pickle and dataclasses look for it
    try:
        handle.execute(module, build.source_paths())
    except BaseException:
        sys.modules.pop(job.module, None)
        raise
    return module
