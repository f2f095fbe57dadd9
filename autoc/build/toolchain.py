"""The C compiler and linker: which commands, with which flags, and running them a core's worth at a time."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from autoc.build.targets import core_count, features_of, flags_of
from autoc.job import INTERPRETER, PACKAGE_FOLDER, state_of
from autoc_cache import Store, key_of
from autoc_cache.locks import slot

RUNTIME_FOLDER = f"{PACKAGE_FOLDER}/runtime"
_SPECS = [f"{PACKAGE_FOLDER}/build/{name}.specs" for name in ["gcc", *["x86"] * (os.uname().machine == "x86_64")]]
FLAGS = [
    "-O2", "-fPIC", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden",
    "-fno-plt", "-DNDEBUG", "-pipe",
    "-ftree-vectorize",  # named, it makes gcc weigh loops of unknown length, which -O2 alone leaves as they are
    "--param=vect-max-version-for-alias-checks=30",  # a stencil reads many rows
    # For clang, which lacks that parameter and some of the interpreter's own options. gcc ignores these.
    "-Wno-unused-command-line-argument", "-Wno-ignored-optimization-argument",
]
LINK_FLAGS = ["-Wl,-z,noseparate-code"]  # half the size, and two mappings fewer to make at each load
LIBRARIES = ["-Wl,--as-needed", "-lm"]
LANGUAGE_FLAGS = {"c": ["-std=gnu11", "-Werror=implicit-function-declaration"], "c++": ["-std=gnu++17"]}
COMMAND_VARIABLES = {"c": ("CC", "LDSHARED"), "c++": ("CXX", "LDCXXSHARED")}
PREPROCESSOR_OPTIONS = ("-I", "-D", "-U", "-iquote", "-isystem", "-include")

# package manager -> (its command, the C compiler's package, the C++ compiler's, Python's headers')
_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
PACKAGES = {
    "/usr/bin/apt-get": ("sudo apt install", "gcc libc6-dev", "g++", f"python{_VERSION}-dev"),
    "/usr/bin/dnf": ("sudo dnf install", "gcc", "gcc-c++", f"python{_VERSION}-devel"),
    "/usr/bin/zypper": ("sudo zypper install", "gcc", "gcc-c++", f"python{_VERSION.replace('.', '')}-devel"),
    "/usr/bin/pacman": ("sudo pacman -S", "gcc", "gcc", "python"),
    "/sbin/apk": ("sudo apk add", "gcc musl-dev", "g++", "python3-dev"),
}


class MissingTool(Exception):
    """Arguments: what to tell the user, and the file whose arrival would mend it, if that is not a compiler."""


class ToolFailed(Exception):
    def __init__(self, command: list[str], status: int, output: str) -> None:
        super().__init__(output)
        self.command = command
        self.status = status
        self.output = output


class Toolchain:
    def __init__(self, store: Store, arch: str, background: bool = False) -> None:
        self.store = store
        self.arch = arch
        self.pool = "background" if background else "foreground"  # apart, so that no wait queues behind idle work
        chosen = [os.environ.get(name) for names in COMMAND_VARIABLES.values() for name in names]
        key = key_of("toolchain", INTERPRETER, sys.base_prefix, chosen)
        self.known: dict[str, Any] = store.recall(key)
        if not self.known:
            self.known = _interpreters_commands()
            store.remember(key, self.known)
        self.python_headers: list[str] = self.known["include"]

    def check(self, language: str) -> None:
        """Raise MissingTool unless the compiler and Python.h are there."""
        install, c_package, cpp_package, headers_package = next(
            (names for manager, names in PACKAGES.items() if os.path.exists(manager)), PACKAGES["/usr/bin/apt-get"]
        )
        for program in self.programs(language):
            if shutil.which(program) is None:
                package, variable = (c_package, "CC") if language == "c" else (cpp_package, "CXX")
                raise MissingTool(f"the {language.upper()} compiler {program!r} was not found. Install one with "
                                  f"`{install} {package}`, or name yours in {variable}", None)
        header = f"{self.python_headers[0]}/Python.h"
        if not os.path.exists(header):
            raise MissingTool(f"{header} was not found. Install it with `{install} {headers_package}`", header)

    def programs(self, language: str) -> list[str]:
        return _programs(self.known["compile"][language])

    def identity(self, language: str) -> object:
        """Changes when the compiler is replaced."""
        found = [shutil.which(program) or os.devnull for program in self.programs(language)]
        return [(os.path.realpath(path), os.stat(path).st_mtime_ns) for path in found]

    def flags(self, language: str, for_runtime: bool = False) -> list[str]:
        """The options of every compilation. The runtime is shared, so a project's -I and -D do not apply to it."""
        own = self.known["compile"][language][len(self.programs(language)) :]
        users = _words("CPPFLAGS") + _words("CFLAGS") + (_words("CXXFLAGS") if language == "c++" else [])
        if for_runtime:
            users = [word for before, word in zip(["", *users], users)
                     if not word.startswith(PREPROCESSOR_OPTIONS) and before not in PREPROCESSOR_OPTIONS]
        return [*own, *LANGUAGE_FLAGS[language], *FLAGS, *flags_of(self.arch), *users]

    def target(self) -> object:
        """What the flags leave unsaid about the code that comes out."""
        return INTERPRETER, features_of(self.arch), [state_of(path) for path in _SPECS]

    def compile(self, language: str, flags: Sequence[str], source: str, output: str) -> None:
        self._run([*self.compile_command(language, flags), "-c", source, "-o", output], output)

    def compile_command(self, language: str, flags: Sequence[str]) -> list[str]:
        # The runtime comes last of all, since its headers have names such as poll.h and error.h.
        headers = [*(f"-I{folder}" for folder in self.python_headers), "-idirafter", RUNTIME_FOLDER]
        specs = [f"-specs={path}" for path in _SPECS]
        return [*self.programs(language), *specs, *flags, *headers]

    def link(self, language: str, arguments: Sequence[str], output: str, self_contained: bool = False) -> None:
        """`self_contained`: the objects need none of the system's libraries."""
        # CFLAGS too, as setuptools does: -fsanitize and -fopenmp bring libraries.
        flags = _words("LDFLAGS") + _words("CFLAGS")
        command = self.known["link"][language]
        count = len(_programs(command))  # the interpreter's own options go after ours, and so its folders too
        libraries = ["-nodefaultlibs"] if self_contained and not flags else LIBRARIES
        self._run([*command[:count], *LINK_FLAGS, *arguments, *flags, *command[count:], *libraries, "-o", output],
                  output)

    def core(self) -> AbstractContextManager[None]:
        return slot(self.store, self.pool, core_count())

    def _run(self, command: list[str], output: str) -> None:
        # Without a PATH, gcc cannot find its own parts.
        environment = {"PATH": os.defpath, **os.environ, "LC_ALL": "C", "TMPDIR": os.path.dirname(output)}
        with self.core():
            done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode or not os.path.exists(output):
            raise ToolFailed(command, done.returncode, os.fsdecode(done.stdout))


def thrift(flags: Sequence[str]) -> list[str]:
    """Lets the code that asks for it have less effort than -O2, unless the user has named a level too."""
    return ["-DAC_THRIFT"] * (sum(flag.startswith("-O") for flag in flags) == 1)


def _programs(command: list[str]) -> list[str]:
    """The compiler, after the wrappers such as ccache that run it."""
    return command[: next((index for index, word in enumerate(command) if word.startswith("-")), len(command))]


def _words(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise MissingTool(f"cannot read {variable}: {error}", None) from None


def _interpreters_commands() -> dict[str, Any]:
    """The commands that build this interpreter's extension modules, without the user's flags."""
    import sysconfig

    def recorded(name: str) -> str:
        return sysconfig.get_config_var(name) or ""

    def lean(command: str) -> list[str]:
        """Debug information and warnings cost time, and nobody sees them."""
        return [word for word in shlex.split(command)
                if not word.startswith(("-g", "-O", "-W")) or word.startswith(("-Wl,", "-Wa,", "-Wp,"))]

    known: dict[str, Any] = {"compile": {}, "link": {}}
    for language, (compiler, linker) in COMMAND_VARIABLES.items():
        chosen = os.environ.get(compiler) or recorded(compiler)
        known["compile"][language] = lean(f"{chosen} {recorded('CFLAGS')} {recorded('CCSHARED')}")
        options = recorded("LDSHARED").removeprefix(recorded("CC"))
        known["link"][language] = lean(os.environ.get(linker) or f"{chosen} {options}")
    return known | {"include": list(dict.fromkeys(sysconfig.get_path(name) for name in ("include", "platinclude")))}
