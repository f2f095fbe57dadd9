"""Checking each thing that a build needs, and then building something."""

import os
import platform
import shlex
import shutil
import sys
import tempfile

from autoc.build.toolchain import MissingTool, Toolchain
from autoc.hook import Options
from autoc.tools.status import format_size
from autoc_cache import size_cap, writable
from autoc_cache.upkeep import clean, total_size

PROBE = "def answer(int n):\n    return n * 7\n"


def examine(options: Options) -> bool:
    """Print a line for each check. Returns whether this machine can build."""
    _say("ok", "Python", f"{platform.python_version()} on {platform.machine()}, {sys.executable}")
    store = writable(options.store)
    if store is not options.store:
        _say("note", "cache", f"{options.store.folder} is read-only; new builds go to the folder below")
    _say("ok", "cache", f"{store.folder}: {format_size(total_size(store))} of at most {format_size(size_cap())}, "
                        f"{format_size(shutil.disk_usage(store.root).free)} free")
    _say("ok", "settings", f"mode {options.mode}, target {options.arch}")
    toolchain = Toolchain(store, options.arch)
    healthy = True
    for language in ("c", "c++"):
        try:
            toolchain.check(language)
            _say("ok", language.upper(), shlex.join(toolchain.programs(language)))
        except MissingTool as missing:
            healthy &= language != "c"  # C++ is needed only by modules that ask for it
            _say("FAIL" if language == "c" else "note", language.upper(), missing.args[0])
    if healthy:
        _say("ok", "headers", f"{toolchain.python_headers[0]}/Python.h")
    return healthy and _try_a_build(options)


def _try_a_build(options: Options) -> bool:
    options.mode = "wait"
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/probe.pyx"
        with open(path, "w", encoding="ascii") as file:
            file.write(f"# {os.urandom(8).hex()}\n{PROBE}")  # unique, so that the cache cannot answer
        try:
            build, handle = options.load(options.job("probe", path, cython=True))
        except ImportError as error:
            _say("FAIL", "build", str(error))
            return False
        module = type(sys)("probe")
        handle.execute(module, build.source_paths())
    clean(build.store, lambda manifest: manifest == build.manifest)
    works: bool = module.answer(6) == 42
    _say("ok" if works else "FAIL", "build", "a test module builds, loads and runs" if works else "wrong answer")
    return works


def _say(verdict: str, subject: str, text: str) -> None:
    print(f"{verdict:5}{subject:10}{text}")
