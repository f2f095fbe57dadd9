"""Compiling one C file of a module. Each object is a cache entry, so an edit recompiles only what it changes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from autoc.build.inputs import Inputs, in_folder
from autoc.build.runtime import Disturbed, Runtime
from autoc.build.toolchain import RUNTIME_FOLDER, Toolchain, thrift
from autoc.job import Job
from autoc_cache import Store, digest, key_of, read_file

if TYPE_CHECKING:
    from autoc.build.waiting_compiler import WaitingCompiler
    from autoc.job import Input

INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*([<"])([^">\n]+)', re.MULTILINE)
CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")
LINE_MARK = rb"(?m) /\* line (\d+) \*/$"  # where a line of generated C++ comes from; moving it rebuilds nothing
COMPILE_ATTEMPTS = 4


class Object(NamedTuple):
    name: str  # in the store
    parts: list[str]  # of the runtime, which it calls
    inputs: list[Input]


class ObjectCompiler:
    def __init__(
        self, job: Job, store: Store, toolchain: Toolchain, runtime: Runtime, settings: dict[str, list[str]],
        before_storing: Callable[[], object], waiting: WaitingCompiler | None = None,
    ) -> None:
        self.job = job
        self.store = store
        self.toolchain = toolchain
        self.runtime = runtime
        self.before_storing = before_storing
        self.include_dirs = [in_folder(job, "."), *settings["include_dirs"]] if job.cython else []
        self.waiting = waiting
        self.own_headers: dict[str, str] = {}
        self.options = [
            *(f"-D{macro}" for macro in settings["define_macros"]),
            *(f"-U{macro}" for macro in settings["undef_macros"]),
            *settings["extra_compile_args"],
        ]

    def offer_headers(self, headers: dict[str, str], language: str) -> None:
        """Let the module's C include the headers of its `public` and `api` declarations."""
        for name, text in headers.items():
            self.own_headers[name] = text = "#define AUTOC_CPP_MODULE\n" * (language == "c++") + text
            with open(f"{self.runtime.scratch}/{name}", "w", encoding="utf-8") as file:
                file.write(text)

    def generated(self, number: int, text: str, language: str) -> Object:
        path = f"{self.runtime.scratch}/unit{number}.{'c' if language == 'c' else 'cpp'}"
        data = text.encode("utf-8", "surrogateescape")
        with open(path, "wb") as file:
            file.write(data)
        identity = digest(data if language == "c" else re.sub(LINE_MARK, b"", data)), self.runtime.headers
        return self._object(path, path, language, identity, self.runtime.header_flags(language))

    def extra(self, number: int, path: str) -> Object:
        language = "c++" if path.endswith(CPP_SUFFIXES) else "c"
        self.toolchain.check(language)
        return self._object(path, f"{self.runtime.scratch}/source{number}", language, self._portable(path), [])

    def _object(self, source: str, stem: str, language: str, identity: object, header_flags: list[str]) -> Object:
        flags = [*(f"-I{folder}" for folder in self.include_dirs), *self.toolchain.flags(language), *self.options]
        if language == "c":  # a C++ module may bring C sources, and one list of options for all
            flags = [flag for flag in flags if not re.match(r"-std=\w+\+\+", flag)]
        if self.own_headers:
            identity, header_flags = (identity, self.own_headers), [*header_flags, "-idirafter", self.runtime.scratch]
        flags += thrift(flags) if self.runtime.thrifty else []
        key = key_of("object", identity, list(map(self._portable, flags)), self.toolchain.target())
        self.store.touch(key)
        for manifest in self.store.manifests(key):
            if self.job.replay(manifest)[1] is None and self.store.get(manifest["files"][0]) is not None:
                return Object(manifest["files"][0], manifest["parts"], manifest["inputs"])
        inputs = self._compile(source, stem, language, [*header_flags, *flags])
        self.before_storing()
        code = read_file(f"{stem}.o")
        result = Object(self.store.add(code, ".o"), sorted(self.runtime.parts_named_in(code)), inputs)
        self.store.publish(key, {"files": [result.name], "parts": result.parts, "inputs": inputs})
        return result

    def _portable(self, word: str) -> str:
        return word.replace(in_folder(self.job, ""), "<folder>/")

    def _compile(self, source: str, stem: str, language: str, flags: list[str]) -> list[Input]:
        """Compile, and again if a header changed meanwhile: its digest must be that of the bytes that were compiled."""
        changes: dict[str, int] = {}
        for _ in range(COMPILE_ATTEMPTS):
            started = self._run_compiler(source, stem, language, flags)
            headers = self._headers(f"{stem}.d")
            inputs = self._record(source, headers, _search_path(flags))
            before = changes
            changes = {path: os.stat(path).st_ctime_ns for path in inputs.paths if os.path.isfile(path)}
            settled = all(changed < started or changed == before.get(path) for path, changed in changes.items())
            if settled and all(path in changes for path in headers):
                return inputs.records
        if "\n" in "".join([source, *flags]):  # a make rule cannot spell it
            raise Disturbed("the C compiler cannot list the headers in a folder with a line break in its name")
        raise Disturbed(f"the headers of {os.path.basename(source)} keep changing")

    def _run_compiler(self, source: str, stem: str, language: str, flags: list[str]) -> int:
        """Returns when it started, by the clock that stamps the headers."""
        if self.waiting and source.startswith(self.runtime.scratch):
            command = [*self.toolchain.compile_command(language, flags), "-x", language]
            if self.waiting.compile(command, source, stem, self.toolchain.core):
                return self.waiting.started
        with open(f"{stem}.d", "wb") as file:
            started = os.fstat(file.fileno()).st_ctime_ns
        self.toolchain.compile(language, [*flags, "-MMD", "-MF", f"{stem}.d"], source, f"{stem}.o")
        return started

    def _headers(self, rule_file: str) -> list[str]:
        """The user's files in the make rule that the compiler wrote. System headers are not in it."""
        rule = os.fsdecode(read_file(rule_file)).replace("\\\n", " ").partition(": ")[2]
        paths = [re.sub(r"\\([ #\t])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\.|\S)+", rule)]
        others = tuple(f"{folder}/" for folder in (*self.toolchain.python_headers, RUNTIME_FOLDER, self.store.root))
        return [path for path in paths if not path.startswith(others)]

    def _record(self, source: str, headers: list[str], search_path: list[str]) -> Inputs:
        """The headers, and each place where a new file would be found ahead of one that an #include names."""
        inputs = Inputs(self.job)
        generated = source.startswith(self.runtime.scratch)
        for path in dict.fromkeys([source, *headers]):
            in_scratch = generated and path == source
            text = read_file(path) if in_scratch else inputs.read(path) or b""
            for bracket, name in dict.fromkeys(INCLUDE.findall(text)):
                folders = search_path if bracket == b"<" or in_scratch else [os.path.dirname(path), *search_path]
                if name not in (b"autoc.h", b"autoc_effort.h"):
                    any(inputs.note(os.path.join(folder, os.fsdecode(name))) for folder in folders)
        return inputs


def _search_path(flags: list[str]) -> list[str]:
    return [flag[2:] or after for flag, after in zip(flags, [*flags[1:], ""]) if flag.startswith("-I")]
