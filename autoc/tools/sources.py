"""What the tools share: from a file's path to its job, and running the compiler's stages in this process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from autoc.build.inputs import Inputs
from autoc.build.translator import request_for
from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.driver import room_to_compile
from autoc.compiler.interface import Request
from autoc.errors import compile_error
from autoc.hook import CythonLoader, Options, loader_for_file
from autoc.hook.prebuild import module_names
from autoc.job import Job


def job_for(path: str, options: Options, module: str | None = None) -> Job:
    path = os.path.abspath(path)
    if not path.endswith((".pyx", ".py")):
        raise ValueError(f"{path} is neither a .pyx nor a .py file")
    module = module or module_names(path, lambda folder: True)[0]
    last = module.rpartition(".")[2]  # a module that is named unlike its source has its .pxd under that name
    is_renamed = os.path.basename(path) not in (f"{last}.py", "__init__.py")
    has_pxd = is_renamed and os.path.isfile(f"{os.path.dirname(path)}/{last}.pxd")
    return options.job(module, path, has_pxd or isinstance(loader_for_file(module, path, options), CythonLoader))


@contextmanager
def compiling(job: Job) -> Iterator[Request]:
    """Gives the request that a build would make. Faults in the source come out as a CompileError."""
    try:
        with room_to_compile():
            yield request_for(job, Inputs(job))[0]
    except SourceErrors as errors:
        raise compile_error(job.module, job.path, errors.diagnostics) from None
