"""One module's build, under its lock: C files to objects, objects and runtime to a library, and the manifest last."""

from __future__ import annotations

import marshal
import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any

from autoc.build import revisions
from autoc.build.history import note_attempt, reason_to_build
from autoc.build.inputs import Inputs
from autoc.build.objects import CPP_SUFFIXES, Object, ObjectCompiler
from autoc.build.runtime import Disturbed, Runtime, group_of
from autoc.build.symbols import call_only_python
from autoc.build.targets import core_count, features_of
from autoc.build.toolchain import MissingTool, Toolchain, ToolFailed
from autoc.build.usage import loaded_sources, usage_of
from autoc.job import Job, look_up
from autoc.stamps import toolchain_stamp
from autoc_cache import Store, digest, read_file
from autoc_cache.locks import lock, scratch

if TYPE_CHECKING:
    from autoc.build.foreman import Translator
    from autoc.build.waiting_compiler import WaitingCompiler
    from autoc_cache import Manifest

ATTEMPTS = 3


class Builder:
    def __init__(
        self, job: Job, store: Store, background: bool, retry: bool, translator: Translator,
        waiting: WaitingCompiler, prefetch: Callable[[list[str]], None],
    ) -> None:
        self.job = job
        self.store = store
        self.background = background
        self.retry = retry
        self.translator = translator
        self.waiting = waiting
        self.prefetch = prefetch
        self.translated: dict[str, Any] = {}  # see translator.translate
        self.inputs = Inputs(job)
        self.library_content = b""
        self.runtime_sources: list[str] = []
        self.started = time.time()

    def run(self) -> dict[str, Any]:
        """Build, unless someone else does first. Returns the outcome."""
        job, store = self.job, self.store
        key = job.key(store)
        try:
            with lock(store, key, if_busy=self.translator.stop):  # whoever has it will most likely do the work
                stored = look_up(store, job)
                if stored and not (self.retry and "toolchain" in stored.manifest) and not revisions.replaces(
                        job, stored.manifest):
                    self.prefetch(stored.manifest["imports"])
                    return {"manifest": stored.manifest, "paths": stored.input_paths}
                self.translator.start()
                with scratch(store, key) as folder:
                    outcome = self._build_and_publish(key, folder)
                if stored and job.revision and "manifest" not in outcome:
                    revisions.give_up(stored)
                return outcome
        finally:
            self.translator.stop()
            self.waiting.dismiss()

    def _build_and_publish(self, key: str, folder: str) -> dict[str, Any]:
        job, store = self.job, self.store
        reason = "hot code met other types than expected" if job.revision else reason_to_build(job, store)
        parts: list[str] = []
        library, lasting = None, True
        try:
            library, parts = self._build(folder)
            faults = self.translated.get("diagnostics", [])
        except (MissingTool, ToolFailed, Disturbed, OSError) as error:
            fault, lasting = self._explain(error)
            faults = [fault]
        if faults and job.revision:
            return {"diagnostics": faults}
        note_attempt(job, store, faults)
        # A failure is stored only for exact Python, where nobody is there to see it happen again.
        if not faults or (lasting and not job.cython):
            manifest = self._manifest(library, parts, faults, reason)
            # What this build supersedes: older failures, and builds from the same inputs whose files are gone.
            store.publish(key, manifest, keep=lambda other: "toolchain" not in other and any(
                other[field] != manifest[field] for field in ("inputs", "arch", "cpu")))
            if not faults:
                return {"manifest": manifest, "paths": self.inputs.paths}
        return {"diagnostics": faults}

    def _explain(self, error: Exception) -> tuple[tuple[Any, ...], bool]:
        """The diagnostic, and whether the same inputs would fail in the same way."""
        from autoc.build import faults

        job = self.job
        if isinstance(error, MissingTool):
            message, awaited = error.args
            if awaited:
                self.inputs.note(awaited)
            return tuple(faults.about_file(job.path, message)), True
        if isinstance(error, ToolFailed):
            externs = self.translated.get("externs", [])
            fault = faults.explain_tool_error(error.command, error.status, error.output, job, self.store, externs,
                                              self.translated.get("files", []))
            return tuple(fault), 0 <= error.status < 128 and not faults.PASSING.search(error.output)
        if isinstance(error, Disturbed):
            return tuple(faults.about_file(job.path, f"the build did not finish: {error}")), False
        return tuple(faults.explain_exception(error, job, self.store)), False

    def _await_translation(self) -> dict[str, Any]:
        while not self.translated:
            messages = self.translator.results.read()
            if messages is None:
                raise Disturbed("the translator was killed, or crashed")
            for self.translated in messages:
                self.inputs.records[:0] = self.translated["inputs"]
                self.inputs.paths[:0] = self.translated["paths"]
                self.prefetch(self.translated.get("imports", []))
        return self.translated

    def _build(self, folder: str) -> tuple[str | None, list[str]]:
        """The stored names of the library and of the runtime's parts."""
        try:
            toolchain = Toolchain(self.store, self.job.arch, self.background)
            toolchain.check("c")
            runtime = Runtime(self.store, toolchain, folder, thrifty=self.job.cython)
            runtime.header_flags("c")  # worth having, whatever the translator says
        finally:
            self._await_translation()
        if not self.translated.get("units"):
            return None, []
        for _ in range(ATTEMPTS - 1):
            try:
                return self._compile_and_link(toolchain, runtime)
            except Disturbed:
                self.waiting.dismiss()
                runtime = Runtime(self.store, toolchain, folder, thrifty=self.job.cython)
        return self._compile_and_link(toolchain, runtime)

    def _compile_and_link(self, toolchain: Toolchain, runtime: Runtime) -> tuple[str, list[str]]:
        language, settings = self.translated["language"], self.translated["settings"]
        toolchain.check(language)
        runtime.header_flags("c")
        if language == "c++":
            from autoc.build.cpp_prelude import prelude_of

            runtime.header_flags(language, *prelude_of(self.translated["units"][0], settings, self.job.folder))
        if runtime.fresh:  # so what it has loaded will not be checked
            self.waiting.dismiss()
        with ThreadPoolExecutor(1) as checker, ThreadPoolExecutor(core_count() + 1) as pool:
            header_is_sound = checker.submit(runtime.check_header).result
            compiler = ObjectCompiler(self.job, self.store, toolchain, runtime, settings, header_is_sound, self.waiting)
            compiler.offer_headers(self.translated.get("headers", {}), language)
            units = sorted(enumerate(self.translated["units"]), key=lambda unit: -len(unit[1]))
            objects = [pool.submit(compiler.generated, number, text, language) for number, text in units]
            objects += [pool.submit(compiler.extra, *source) for source in enumerate(settings["sources"])]
            groups: set[str] = set()
            pending: set[Future[Any]] = set(objects)

            def require(parts: list[str]) -> None:
                for group in sorted(set(map(group_of, parts)) - groups, key=runtime.source_size, reverse=True):
                    if group not in groups:
                        groups.add(group)
                        if (needs := runtime.stored(group)) is not None:
                            require(needs)
                        else:
                            pending.add(pool.submit(runtime.build, group, header_is_sound))

            try:
                while pending:
                    for future in wait(pending, return_when=FIRST_COMPLETED).done:
                        pending.remove(future)
                        require(future.result().parts if future in objects else future.result())
            except ToolFailed:
                pool.shutdown(cancel_futures=True)
                header_is_sound()
                raise
        libraries = sorted(map(runtime.library_of, groups))
        self.runtime_sources = runtime.sources_of(groups)
        return self._link(toolchain, runtime, [future.result() for future in objects], libraries), libraries

    def _link(self, toolchain: Toolchain, runtime: Runtime, objects: list[Object], libraries: list[str]) -> str:
        language, settings = self.translated["language"], self.translated["settings"]
        if any(source.endswith(CPP_SUFFIXES) for source in settings["sources"]):
            language = "c++"
        for compiled in objects:
            for record in compiled.inputs:
                self.inputs.add(record, None)
        archives = [f"{folder}/lib{name}.a" for folder in settings["library_dirs"] for name in settings["libraries"]]
        for path in [*settings["extra_objects"], *settings["depends"], *archives]:
            self.inputs.note(path)
        shared = [folder for folder in settings["library_dirs"]
                  if any(os.path.exists(f"{folder}/lib{name}.so") for name in settings["libraries"])]
        run_paths = [self.inputs.pin(folder) for folder in settings["runtime_library_dirs"] + shared]
        stored = [*(compiled.name for compiled in objects), *libraries]
        output = f"{runtime.scratch}/module.so"
        self_contained = not any(settings[name] for name in ("extra_objects", "libraries", "extra_link_args")) and (
            call_only_python(bytes(self.store.get(compiled.name) or b"") for compiled in objects))
        try:
            toolchain.link(language, [
                "-Wl,--no-as-needed", *map(self.store.path, stored), *settings["extra_objects"],
                "-Xlinker", "-rpath=" + ":".join([f"$ORIGIN/{runtime.variant}", *run_paths]),
                *(f"-L{folder}" for folder in settings["library_dirs"]),
                *(f"-l{name}" for name in settings["libraries"]),
                *settings["extra_link_args"],
            ], output, self_contained)
        except ToolFailed:
            if any(self.store.get(name) is None for name in stored):
                raise Disturbed("the cache is being cleaned") from None
            raise
        self.library_content = read_file(output)
        return self.store.add(self.library_content, ".so")

    def _manifest(self, library: str | None, parts: list[str], faults: list[Any], reason: str) -> Manifest:
        """See autoc.job for the fields."""
        job, translated = self.job, self.translated
        code = translated["code"] and self.store.add(translated["code"], ".code")
        files = translated.get("files", [])
        report = {
            "module": job.module, "path": job.path, "cython": job.cython, "reason": reason, "faults": faults,
            "built": time.time(), "seconds": time.time() - self.started, "bytecode": translated.get("bytecode", {}),
            "forks": translated.get("forks", []), "classes": translated.get("classes", []),
            "source": digest(job.source),
            "observed": revisions.described(job),
            # Only the symbols that the library may still lack when it is loaded.
            "externs": [(name, files.index(path), line) for name, path, line in translated.get("externs", [])
                        if library and path in files and f"{name}\0".encode() in self.library_content],
        }
        return {
            "files": [*filter(None, [library, code]), *parts], "library": library, "code": code,
            "arch": job.arch, "cpu": features_of(job.arch),
            "inputs": self.inputs.records, "include_dirs": translated["include_dirs"],
            "sources": translated.get("sources", []), "imports": translated.get("imports", []),
            "autoc": usage_of([*translated["autoc"], *loaded_sources(), *self.runtime_sources]),
            "report": marshal.dumps(report),
        } | job.revision | ({"toolchain": toolchain_stamp()} if faults else {})
