"""`ext_modules` for a setup.py: modules that need neither autoc nor a compiler, on any patch release of their Python.

Sources are translated at once. When setuptools comes to link a module, it and the parts of the runtime that it calls
are compiled, through the cache, with hidden symbols. setuptools itself compiles only the init function.
"""

import glob
import marshal
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

from setuptools import Extension

from autoc.build import faults
from autoc.build.objects import CPP_SUFFIXES, ObjectCompiler
from autoc.build.revisions import MOST_REVISIONS
from autoc.build.runtime import Runtime
from autoc.build.settings import PATH_LISTS, WORD_LISTS, directives_of
from autoc.build.targets import core_count, portable_target
from autoc.build.toolchain import RUNTIME_FOLDER, MissingTool, Toolchain, ToolFailed
from autoc.build.translator import translate
from autoc.compiler.diagnostics import Diagnostic
from autoc.compiler.emit.source_lines import name_under
from autoc.compiler.semantics.constants import c_string
from autoc.errors import compile_error
from autoc.hook import Options
from autoc.hook.adapters import plain
from autoc.job import Job
from autoc.tools.sources import job_for
from autoc_cache import Store, key_of, read_file, writable
from autoc_cache.locks import lock, scratch

BUILD_FOLDER = "build/autoc"
LINK_SETTINGS = ("libraries", "library_dirs", "runtime_library_dirs", "extra_link_args")
INIT = """\
#include <Python.h>
{header}
__asm__(".hidden PyInit__autoc_unit"); /* every module has its own */
static int execute(PyObject *module) {{ return ac_shipped_execute(module, {paths}, {size}); }}
static PyModuleDef_Slot slots[] = {{
    {{Py_mod_create, (void *)ac_shipped_create}}, {{Py_mod_exec, (void *)execute}}, {{0}}}};
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, {name}, .m_slots = slots}};
PyMODINIT_FUNC {function}(void) {{ return PyModuleDef_Init(&definition); }}
"""

Pattern: TypeAlias = str | os.PathLike[str] | Extension


def extensions(pattern: Pattern | Iterable[Pattern], directives: Mapping[str, object] | None = None) -> list[Extension]:
    """The `ext_modules` for the .pyx and pure-mode .py files that match a glob pattern, or several.

    In place of a pattern, an `Extension` gives one such source its name and its build settings.
    """
    found: dict[str, Extension] = {}
    for each in [pattern] if isinstance(pattern, str | os.PathLike | Extension) else pattern:
        for job in _jobs(each, directives or {}):
            if job.module not in found:
                found[job.module] = _Shipped(job, _options().store)
    return list(found.values())


def _options() -> Options:
    options = Options()
    options.read_environment()
    options.mode, options.arch = "wait", os.environ.get("AUTOC_ARCH") or portable_target()
    return options


def _jobs(pattern: Pattern, directives: Mapping[str, object]) -> list[Job]:
    options = _options()
    options.add((), (), {**directives, **directives_of(pattern)})
    if isinstance(pattern, Extension):
        paths = [path for path in map(os.fspath, pattern.sources) if path.endswith((".pyx", ".py"))]
        if len(paths) != 1:
            raise ValueError(f"the extension {pattern.name} must have one .pyx or .py source, and has {len(paths)}")
        if pattern.py_limited_api:
            raise ValueError(f"the extension {pattern.name} asks for the limited API, but autoc builds for one version "
                             "of Python; drop py_limited_api, also from the wheel's options")
        options.setup_args = plain({name: getattr(pattern, name) for name in ("language", *PATH_LISTS, *WORD_LISTS)})
        for name in PATH_LISTS:  # these start at setup.py, and not at the source
            options.setup_args[name] = [path if path.startswith("$ORIGIN") else os.path.abspath(path)
                                        for path in options.setup_args[name]]
        jobs = [job_for(paths[0], options, pattern.name.removesuffix(".__init__"))]
    else:
        paths = sorted(glob.glob(os.fspath(pattern), recursive=True))
        jobs = [job_for(path, options) for path in paths if path.endswith((".pyx", ".py"))]
    # Compiled plain Python reads the interpreter's private state, so it is good for one build of Python only.
    if not (jobs := [job for job in jobs if job.cython]):
        raise ValueError(f"no .pyx file, and no .py file in pure mode, matches {getattr(pattern, 'name', pattern)!r}")
    return jobs


class _PortableToolchain(Toolchain):
    def flags(self, language: str, for_runtime: bool = False) -> list[str]:
        return [*super().flags(language, for_runtime), "-DAC_PORTABLE", '-DAC_VISIBILITY="hidden"']


class _Shipped(Extension):  # type: ignore[misc]
    def __init__(self, job: Job, store: Store) -> None:
        self._job, self._store = job, writable(store)
        job.revision = {"revision": MOST_REVISIONS}  # so it has no probes, which report to autoc
        self._translated = translated = translate(job, self._store)
        if "diagnostics" in translated:
            raise compile_error(job.module, job.path, map(Diagnostic._make, translated["diagnostics"]))
        settings = translated["settings"]
        is_cpp = translated["language"] == "c++" or any(path.endswith(CPP_SUFFIXES) for path in settings["sources"])
        super().__init__(job.module + ".__init__" * job.is_package, [self._write_init()], depends=self._own_files(),
                         language="c++" if is_cpp else "c", extra_objects=list(settings["extra_objects"]),
                         **{name: list(settings[name]) for name in LINK_SETTINGS})
        self.libraries.append("m")

    def _write_init(self) -> str:
        """Written afresh, so that setuptools always links: the cache knows better than file times what has changed."""
        job = self._job
        last = job.module.rpartition(".")[2]
        function = f"PyInit_{last}" if last.isascii() else f"PyInitU_{last.encode('punycode').decode()}"
        names = [name_under(job.root, path) for path in self._translated["files"]]
        paths = marshal.dumps(tuple(name[2:] if name.startswith("./") else os.path.basename(name) for name in names))
        os.makedirs(BUILD_FOLDER, exist_ok=True)
        path = f"{BUILD_FOLDER}/{job.module}.c"
        with open(path, "w", encoding="utf-8") as file:
            file.write(INIT.format(header=read_file(f"{RUNTIME_FOLDER}/shipped.h").decode(), paths=c_string(paths),
                                   size=len(paths), name=c_string(job.module), function=function.replace("-", "_")))
        return path

    def _own_files(self) -> list[str]:
        """What the module is made from inside the project. setuptools puts these in an sdist."""
        job, translated = self._job, self._translated
        settings = translated["settings"]
        headers = [os.path.join(folder, name.strip("<>")) for name, path, _ in translated["externs"] if "." in name
                   for folder in (os.path.dirname(path), *settings["include_dirs"])]
        paths = [job.path, *translated["paths"], *settings["sources"], *settings["depends"], *headers]
        inside = {os.path.relpath(path) for path in paths if os.path.isfile(path)}
        return sorted(path for path in inside if not path.startswith("../") and "/site-packages/" not in path)

    @property
    def extra_objects(self) -> list[str]:
        """setuptools reads this only to link, so the commands that build nothing need no compiler."""
        job, store = self._job, self._store
        key = key_of("shipping", job.path)
        with lock(store, key), scratch(store, key) as folder:
            try:
                return [*self._compile(folder), *self._given_objects]
            except MissingTool as missing:
                fault = faults.about_file(job.path, missing.args[0])
            except ToolFailed as error:
                fault = faults.explain_tool_error(error.command, error.status, error.output, job, store,
                                                  self._translated["externs"])
        raise compile_error(job.module, job.path, [fault])

    @extra_objects.setter
    def extra_objects(self, paths: list[str]) -> None:
        self._given_objects = paths

    def _settings(self) -> dict[str, Any]:
        """With what setup.py has added to this extension since it was made."""
        macros = [name if value is None else f"{name}={value}" for name, value in self.define_macros]
        added = {"include_dirs": list(map(os.path.abspath, self.include_dirs)), "define_macros": macros,
                 "undef_macros": self.undef_macros, "extra_compile_args": self.extra_compile_args}
        return {name: [*values, *added.get(name, ())] for name, values in self._translated["settings"].items()}

    def _compile(self, folder: str) -> list[str]:
        job, store, settings, language = self._job, self._store, self._settings(), self._translated["language"]
        toolchain = _PortableToolchain(store, job.arch)
        toolchain.check("c")
        toolchain.check(language)
        with ThreadPoolExecutor(core_count()) as pool:
            runtime = Runtime(store, toolchain, folder)
            runtime.header_flags("c")
            runtime.header_flags(language)
            own = ObjectCompiler(job, store, toolchain, runtime, settings, runtime.check_header)
            shared = ObjectCompiler(job, store, toolchain, runtime, dict.fromkeys(settings, []), runtime.check_header)
            # As with setuptools, other libraries can link to what the project's own C defines.
            visible = settings | {"extra_compile_args": ["-fvisibility=default", *settings["extra_compile_args"]]}
            extras = ObjectCompiler(job, store, toolchain, runtime, visible, runtime.check_header)
            own.offer_headers(self._translated["headers"], language)
            extras.offer_headers(self._translated["headers"], language)
            units = self._translated["units"]
            pending = [pool.submit(own.generated, number, text, language) for number, text in enumerate(units)]
            pending += [pool.submit(extras.extra, *source) for source in enumerate(settings["sources"])]
            parts: list[str] = []

            def require(names: Iterable[str]) -> None:
                for part in sorted(set(names) - set(parts)):
                    parts.append(part)
                    text = f'#include "autoc.h"\n#include "{RUNTIME_FOLDER}/{part}.c"\n/* {runtime.parts[part]} */\n'
                    pending.append(pool.submit(shared.generated, len(units) + len(parts), text, "c"))

            require(["shipped"])
            for compiled in pending:  # grows meanwhile
                require(compiled.result().parts)
        return [store.path(compiled.result().name) for compiled in pending]
