"""One run of the real preprocessor, which tells the files and macros that the module's C will see.

Its output is also the cache key: it changes with any edit, option or shadowing file that matters.
"""

from __future__ import annotations

import codecs
import os
import re
import subprocess
import time
from typing import NamedTuple

from autoc.build.toolchain import PREPROCESSOR_OPTIONS, MissingTool, Toolchain
from autoc.compiler.header_interface import HeaderError
from autoc.job import first_existing
from autoc_cache import digest

# What a library's header includes from the C library is not the library's own.
_STANDARD = re.compile(
    r"(alloca|assert|complex|ctype|dirent|dlfcn|endian|errno|fcntl|features|fenv|float|grp|inttypes|iso646|limits|"
    r"locale|math|netdb|poll|pthread|pwd|sched|semaphore|setjmp|signal|std(align|arg|atomic|bool|def|int|io|lib)|"
    r"strings?|termios|tgmath|threads|time|[uw]char|unistd|wctype|\w*intrin|arm_neon|Python|"
    r"(sys|arpa|netinet)/\w+)\.h").fullmatch
_LINE = re.compile(r'^#(?: \d+ "(?P<path>.*)"(?P<flags>[ \d]*)|(?P<verb>define|undef) (?P<name>\w+)'
                   r'(?:\((?P<parameters>[^)]*)\))? ?(?P<body>.*))$', re.M)


class Macro(NamedTuple):
    parameters: list[str] | None
    body: str
    path: str


class Survey:
    def __init__(self, toolchain: Toolchain, header: str, before: str, options: list[str]) -> None:
        include = f"#include {header}" if header.startswith("<") else f'#include "{header}"'
        self.source = f"#include <Python.h>\n{before}\n{include}\n"
        self.started = time.time_ns()
        try:
            toolchain.check("c")
            flags = [*options, *toolchain.flags("c")]
        except MissingTool as error:
            raise HeaderError(error.args[0]) from None
        flags = [flag for flag in flags if not re.match(r"-std=\w+\+\+", flag)]
        done = subprocess.run(
            [*toolchain.programs("c"), *flags, *(f"-I{folder}" for folder in toolchain.python_headers),
             "-E", "-dD", "-v", "-xc", "-"],
            input=os.fsencode(self.source), capture_output=True, env=os.environ | {"LC_ALL": "C"})
        messages = os.fsdecode(done.stderr)
        if done.returncode:
            raise HeaderError(_explain(header, messages))
        listing = messages.partition('#include "..." search starts here:')[2].partition("End of search list")[0]
        self.folders = re.findall(r"^ (.+)", listing, re.M)
        self.clang_options = ["-nostdinc", *(f"-I{folder}" for folder in self.folders), *(
            word for earlier, word in zip(["", *flags], flags) if earlier in PREPROCESSOR_OPTIONS
            or word.startswith((*PREPROCESSOR_OPTIONS, "-std=", "-pthread", "-funsigned-char", "-fshort-enums")))]
        self.key = digest(done.stdout)
        self.macros: dict[str, Macro] = {}
        self.is_system: dict[str, bool] = {}  # by the path of each file that was read
        self.own_files: set[str] = set()  # real paths
        path = header if os.path.isabs(header) else first_existing(self.folders, header.strip("<>"))
        self._read(os.fsdecode(done.stdout), os.path.realpath(path or header))

    def _read(self, text: str, header_path: str) -> None:
        path, open_files = "", [False]  # whether each file that is being included is the header's own
        for line in _LINE.finditer(text):
            if line["verb"] == "define":
                parameters = None if line["parameters"] is None else re.findall(r"[\w.]+", line["parameters"])
                self.macros[line["name"]] = Macro(parameters, line["body"].strip(), path)
            elif line["verb"]:
                self.macros.pop(line["name"], None)
            else:
                path = os.fsdecode(codecs.escape_decode(os.fsencode(line["path"]))[0])
                if "2" in line["flags"]:
                    open_files.pop()
                elif "1" in line["flags"]:
                    real = os.path.realpath(path)
                    open_files.append(real == header_path or (open_files[-1] and not self._is_standard(path)))
                    if open_files[-1]:
                        self.own_files.add(real)
                    if not path.startswith("<"):
                        self.is_system[path] = "3" in line["flags"]

    def _is_standard(self, path: str) -> bool:
        return any(_STANDARD(path.removeprefix(f"{folder}/")) for folder in self.folders if "/./" not in folder)

    def is_current(self) -> bool:
        """Whether every file is still as it was read."""
        return all(os.path.exists(path) and os.stat(path).st_ctime_ns < self.started for path in self.is_system)


def _explain(header: str, messages: str) -> str:
    error = re.search(r"^(.*?): (?:fatal )?error: (.*)", messages, re.M)
    if error is None:
        return f"the C preprocessor failed on {header}"
    missing = re.match(r"(.*): No such file|'(.*)' file not found", error[2])
    if missing is None:
        return f"cannot read the header {header}: {os.path.normpath(error[1])}: {error[2]}"
    name = missing[1] or missing[2]
    needed = "" if name == header.strip("<>") else f", which {header} needs"
    return (f"cannot find the header {name}{needed}; install its development package, or name its folder with "
            "`# distutils: include_dirs = folder` or `# distutils: pkg_config = name`")
