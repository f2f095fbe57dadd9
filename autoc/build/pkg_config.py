"""`# distutils: pkg_config = NAME`: a library's flags, as pkg-config tells them."""

from __future__ import annotations

import os
import shlex
import subprocess

from autoc.build.inputs import Inputs
from autoc.job import INSTALLED, VARIABLE, state_of, state_of_variable

_LISTS = {"-I": "include_dirs", "-D": "define_macros", "-L": "library_dirs", "-l": "libraries"}


class PackageError(ValueError):
    pass


def settings_of(package: str) -> dict[str, list[str]]:
    """By the names of the lists in `Settings`."""
    lists: dict[str, list[str]] = {}
    for question, others in (("--cflags", "extra_compile_args"), ("--libs", "extra_link_args")):
        for flag in shlex.split(_ask(question, package)):
            known = flag[:2] in _LISTS and len(flag) > 2
            lists.setdefault(_LISTS[flag[:2]] if known else others, []).append(flag[2:] if known else flag)
    return lists


def note_inputs(package: str, inputs: Inputs) -> None:
    """A cache hit runs no pkg-config, so what its answer came from must be watched."""
    for name in ("PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR"):
        inputs.add((VARIABLE, name, None, state_of_variable(name)), None)
    file_name = f"{package.split()[0]}.pc"
    folder = _ask("--variable=pcfiledir", package).strip().replace("\\ ", " ")
    for place in filter(None, [*os.environ.get("PKG_CONFIG_PATH", "").split(os.pathsep), folder]):
        path = os.path.join(place, file_name)
        inputs.add((INSTALLED, path, None, state_of(path)), path)


def _ask(question: str, package: str) -> str:
    program = os.environ.get("PKG_CONFIG", "pkg-config")
    try:
        done = subprocess.run([program, question, "--", package], capture_output=True)
    except OSError as error:
        raise PackageError(f"cannot run {program} ({error.strerror}); install pkg-config") from None
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        raise PackageError(f"pkg-config cannot provide {package!r} ({reason}); install its development package, or "
                           "add the folder of its .pc file to PKG_CONFIG_PATH")
    return os.fsdecode(done.stdout)
