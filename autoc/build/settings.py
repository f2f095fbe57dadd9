"""How a module wants to be compiled and linked: `# distutils:` comments, .pyxbld, .pyxdep and `setup_args`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from typing import Any

from autoc.build.inputs import Inputs, anchored, in_folder, place_of
from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.interface import SourceFile
from autoc.job import ON_PATH, Job

PATH_LISTS = ("sources", "include_dirs", "library_dirs", "runtime_library_dirs", "extra_objects", "depends")
WORD_LISTS = ("define_macros", "undef_macros", "libraries", "extra_compile_args", "extra_link_args")
IGNORED = ("name", "export_symbols", "swig_opts", "py_limited_api", "optional")
LANGUAGES = ("c", "c++")


def directives_of(extension: object) -> dict[str, object]:
    """What the attributes that Cython's `Extension` adds ask of the compiler."""
    definitions = getattr(extension, "cython_compile_time_env", None)
    directives = dict(getattr(extension, "cython_directives", None) or {})
    return directives | {"compile_time_env": dict(definitions)} if definitions else directives


class Settings:
    """`lists` has the fields of setuptools' Extension, with paths resolved and macros as NAME or NAME=VALUE."""

    def __init__(self, job: Job, inputs: Inputs) -> None:
        self.job = job
        self.inputs = inputs
        self.language = "c"
        self.lists: dict[str, list[str]] = {name: [] for name in PATH_LISTS + WORD_LISTS}
        self.directives = dict(job.directives)
        self.headers: list[str] = []  # the ones that are cimported
        self.asked: list[tuple[str, str, int]] = []  # as `Translation.externs`: the libraries and files of comments
        self._commented: set[str] = set()

    def read_before_translating(self) -> None:
        job = self.job
        stem = os.path.splitext(os.path.basename(job.path))[0]
        self.read_comments(SourceFile(job.path, job.source))
        self._take_setup_args(job.setup_args, computed=False)
        script = in_folder(job, f"{stem}.pyxbld")
        if (text := self.inputs.read(script)) is not None:
            self._run_pyxbld(SourceFile(os.path.normpath(script), text))
        for line in os.fsdecode(self.inputs.read(in_folder(job, f"{stem}.pyxdep")) or b"").splitlines():
            if set(line) & set("*?["):
                self.inputs.note_pattern(line.strip())
            elif line.strip():
                self.inputs.note(line.strip() if os.path.isabs(line.strip()) else in_folder(job, line.strip()))
        self.inputs.include_dirs = [place_of(job, folder) for folder in self.lists["include_dirs"]]

    def read_after_translating(self, externs: list[tuple[str, str, int]], imports: list[str]) -> None:
        """Add what the files that the compiler read bring with them."""
        for file in self.inputs.found:
            self.read_comments(file)
        for name, path, _ in externs:
            folder = os.path.dirname(path)
            if folder != self.job.folder and "." in name and os.path.isfile(os.path.join(folder, name.strip("<>"))):
                self._extend("include_dirs", [anchored(self.job, folder)])
        if any(name.strip("<>") == "omp.h" for name, _, _ in externs):
            self._extend("extra_compile_args", ["-fopenmp"])
            self._extend("extra_link_args", ["-fopenmp"])
        if "numpy.random.c_distributions" in imports and (folder := self.job.locate(ON_PATH, "numpy/random/lib") or ""):
            self._extend("library_dirs", [anchored(self.job, folder)])
            self._extend("libraries", ["npyrandom"])
        if any(name.partition(".")[0] == "numpy" for name in imports):
            folders = [self.job.locate(ON_PATH, f"numpy/{core}/include") for core in ("_core", "core")]
            self._extend("include_dirs", [anchored(self.job, folder) for folder in folders if folder][:1])

    def is_cpp(self) -> bool:
        """As far as the compiler has read."""
        for file in self.inputs.found:
            self.read_comments(file)
        return self.language == "c++"

    def read_comments(self, file: SourceFile) -> None:
        """The comments count as far as the first line of code."""
        if file.path in self._commented:
            return
        self._commented.add(file.path)
        for number, raw in enumerate(file.data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
            line = os.fsdecode(raw)
            if line.strip() and not line.lstrip().startswith("#"):
                break
            if "distutils" not in line or not (match := re.match(r"\s*#\s*distutils\s*:\s*(\w*)\s*(=?)(.*)", line)):
                continue
            name, equals, value = match[1], match[2], match[3].strip()
            problem = None
            if not equals:
                problem = "expected `# distutils: name = value`"
            elif name == "language":
                problem = None if value in LANGUAGES else f"the language must be c or c++, not {value!r}"
                self.language = max(self.language, value)
            elif name == "pkg_config":
                problem = self._take_packages(_split(value), file.path, number)
            elif name in self.lists:
                self._take(name, _split(value), os.path.dirname(file.path), computed=False)
                self._note_asked(name, _split(value), file.path, number)
            elif name not in IGNORED:
                problem = (f"unknown distutils setting {name!r}; the settings are language, pkg_config, "
                           f"{', '.join(self.lists)}")
            if problem:
                raise SourceErrors([Diagnostic(problem, file.path, number, match.start(1), line)])

    def _note_asked(self, name: str, words: list[str], path: str, line: int) -> None:
        if name in ("libraries", "sources", "extra_objects"):
            self.asked += [(f"-l{word}" if name == "libraries" else f"file {os.path.basename(word)}", path, line)
                           for word in words]

    def _take_packages(self, packages: list[str], path: str, line: int) -> str | None:
        """Returns what is wrong, if anything."""
        from autoc.build import pkg_config

        try:
            for package in packages:
                for name, words in pkg_config.settings_of(package).items():
                    self._extend(name, words)
                    self._note_asked(name, words, path, line)
                pkg_config.note_inputs(package, self.inputs)
        except pkg_config.PackageError as error:
            return str(error)
        return None

    def _run_pyxbld(self, script: SourceFile) -> None:
        import setuptools  # noqa: F401 (it provides the distutils that such scripts import)

        namespace: dict[str, Any] = {"__name__": "pyxbld", "__file__": script.path}
        saved_path, sys.path[:] = sys.path[:], self.job.sys_path + sys.path
        sys.dont_write_bytecode = True
        try:
            exec(compile(script.data, script.path, "exec", dont_inherit=True), namespace)
            if not {"make_ext", "make_setup_args"} & set(namespace):
                raise NameError("it defines neither make_ext nor make_setup_args")
            if "make_ext" in namespace:
                extension = namespace["make_ext"](self.job.module, self.job.path)
                self._take_fields(vars(extension), computed=True)
                self.directives |= directives_of(extension)
            if "make_setup_args" in namespace:
                self._take_setup_args(namespace["make_setup_args"](), computed=True)
        except (Exception, SystemExit) as error:
            from autoc.build.faults import explain_script_error

            raise SourceErrors([explain_script_error(error, script.path)]) from None
        finally:
            sys.path[:] = saved_path
            sys.dont_write_bytecode = False

    def _take_setup_args(self, arguments: Mapping[str, Any], computed: bool) -> None:
        self._take_fields(arguments, computed)
        self._take_fields(arguments.get("options", {}).get("build_ext", {}), computed)
        if "--cython-cplus" in arguments.get("script_args", ()):
            self.language = "c++"

    def _take_fields(self, fields: Mapping[str, Any], computed: bool) -> None:
        if fields.get("language") == "c++":
            self.language = "c++"
        for name in self.lists:
            values = fields.get(name) or []
            if isinstance(values, str):
                values = values.split(os.pathsep) if name in PATH_LISTS else values.split()
            words = [os.fspath(value) if not isinstance(value, (list, tuple))
                     else "=".join(str(part) for part in value if part is not None) for value in values]
            self._take(name, words, self.job.folder, computed)

    def _take(self, name: str, words: list[str], folder: str, computed: bool) -> None:
        if name == "sources":
            words = [word for word in words if not word.endswith((".pyx", ".py"))]
        if name in PATH_LISTS:
            words = [self._resolve(word, folder, computed) for word in words]
        self._extend(name, words)

    def _extend(self, name: str, words: list[str]) -> None:
        self.lists[name] += [word for word in words if name not in PATH_LISTS or word not in self.lists[name]]

    def _resolve(self, path: str, folder: str, computed: bool) -> str:
        """A relative path starts at its file's folder, the package root, the root's parent or the working folder."""
        job = self.job
        if os.path.isabs(path):
            return anchored(job, path) if computed else path
        if path.startswith("$ORIGIN"):
            return path
        starts = [folder] if path in (".", "..") else [folder, job.root, os.path.dirname(job.root)]
        candidates = [anchored(job, os.path.join(start, path)) for start in starts]
        return next((candidate for candidate in [*candidates, path] if self.inputs.note(candidate)), candidates[0])


def _split(value: str) -> list[str]:
    """Words from `a "b c"` or `[a, b c]`. Quotes inside a word stay, since a macro's value may need them."""
    bracketed = value.startswith("[") and value.endswith("]")
    separator = "," if bracketed else r"\s"
    words = re.findall(rf"""(?:"[^"]*"|'[^']*'|[^{separator}])+""", value[1:-1] if bracketed else value)
    return [word[1:-1] if word[0] == word[-1] and word[0] in "\"'" else word for word in map(str.strip, words) if word]
