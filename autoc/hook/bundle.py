"""One bytecode file for the modules that every start needs. `autoc/__init__.py` reads it.

Finding and opening their three .pyc files takes a fifth of a warm start. Like a .pyc, the bundle is checked against the
time and size of each source, and is done without where it cannot be written.
"""

import __future__

import marshal
import os
import sys
from contextlib import suppress

import autoc.job
from autoc_cache import read_file, write_atomically

MODULES = ("autoc_cache", "autoc.job", "autoc.hook")  # each imports only those before it


def write_bundle(path: str) -> None:
    sources = {name: sys.modules[name].__file__ or "" for name in MODULES}
    with suppress(OSError):
        stamps = [(status.st_mtime, status.st_size) for status in map(os.stat, sources.values())]
        codes = {name: compile(read_file(source), source, "exec", __future__.annotations.compiler_flag)
                 for name, source in sources.items()}
        write_atomically(path, marshal.dumps((autoc.__file__, stamps, codes)))
