"""Getting a module's build, from the store or from a worker, and running it."""

import _imp
import os
from _frozen_importlib import ModuleSpec, _call_with_frames_removed  # type: ignore[attr-defined]
from _frozen_importlib_external import FileLoader, SourceFileLoader, decode_source
from _weakref import ref

from autoc.job import Build, Job, look_up
from autoc_cache import Store, open_store, read_file, size_cap, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from types import ModuleType
    from typing import Any, TypeVar

    from autoc.hook.upgrade import Upgrade

    Function = TypeVar("Function", bound=Callable[..., Any])

MODES = ("background", "wait", "prebuilt", "off")
LOAD_ATTEMPTS = 3  # `clean` may remove a build between the check and the load

# id(module) -> (a reference that removes the item when the module dies, the upgrade of a .py module's latest execution)
_executions: "dict[int, tuple[ref[ModuleType], Upgrade | None]]" = {}
_loaded_files: set[str] = set()
_opened_libraries: "dict[str, Any]" = {}  # name in the store -> the handle of its first load


class Options:
    """What `install` and the environment ask for."""

    store: Store

    def __init__(self) -> None:
        self.include: tuple[str, ...] = ()  # names, each with a final dot
        self.exclude: tuple[str, ...] = ()
        self.every_module = False
        self.wait = False
        self.directives: dict[str, Any] = {}
        self.setup_args: dict[str, Any] = {}
        self.build_dir: str | None = None

    def add(self, include: "Iterable[str]", exclude: "Iterable[str]", directives: "Mapping[str, object]") -> None:
        self.include += _prefixes(include)
        self.exclude += _prefixes(exclude)
        self.directives = {**self.directives, **directives}

    def read_environment(self, prebuilding: bool = False) -> None:
        self.mode = os.environ.get("AUTOC_MODE") or "background"
        if self.mode not in MODES:
            raise ValueError(f"AUTOC_MODE is {self.mode!r}; it must be one of {', '.join(MODES)}")
        self.arch = os.environ.get("AUTOC_ARCH") or "native"
        if self.arch != "native":
            from autoc.build.targets import check_target

            check_target(self.arch)
        size_cap()  # a bad value must fail here, not in a worker that nobody hears
        folder = self.build_dir or os.environ.get("AUTOC_CACHE_DIR")
        # What root prebuilds into a named folder is an image's cache, which its other users must be able to read.
        self.store = open_store(folder, 0o755 if prebuilding and folder and os.geteuid() == 0 else 0o700)

    def includes(self, module: str) -> bool:
        return bool(self.include) and f"{module}.".startswith(self.include) and not self.excludes(module)

    def excludes(self, module: str) -> bool:
        return bool(self.exclude) and f"{module}.".startswith(self.exclude)

    def job(self, module: str, path: str, cython: bool) -> Job:
        return Job(module, path, read_file(path), cython, self.directives, self.setup_args, self.arch)

    def stored_build(self, job: Job) -> Build | None:
        build = look_up(self.store, job, _loaded_files)
        if build is None and self.mode != "prebuilt" and (spare := writable(self.store)) is not self.store:
            build = look_up(spare, job, _loaded_files)
        return build

    def load(self, job: Job) -> "tuple[Build, Any]":
        """A job's build and its library's handle, waiting for a worker if need be. Raises CompileError."""
        attempts = LOAD_ATTEMPTS
        while True:
            build = self.stored_build(job)
            if build is None:
                from autoc.hook.waiting import build_now

                build = build_now(job, self)
            try:
                return build, open_library(build)
            except (ImportError, FileNotFoundError) as error:
                attempts -= 1
                if not attempts or all(os.path.exists(build.store.path(name)) for name in build.manifest["files"]):
                    from autoc.hook.waiting import load_error

                    raise load_error(build, error) from None


def _prefixes(names: "Iterable[str]") -> tuple[str, ...]:
    return tuple(f"{name}." for name in ([names] if isinstance(names, str) else names))


def open_library(build: Build) -> "Any":
    """The handle of a build's library, with fresh state; None if it has no library."""
    name = build.manifest["library"]
    if name is None:
        return None
    path = build.store.path(name)
    if name in _opened_libraries:
        from autoc.hook.waiting import open_copy

        return open_copy(path, build.store)
    _opened_libraries[name] = None  # claimed, in case another thread is loading the same build
    try:
        handle = _opened_libraries[name] = open_extension(path)
    except ImportError:
        del _opened_libraries[name]
        raise
    _loaded_files.update(file for file in build.manifest["files"] if "/" in file)  # the runtime stays loaded
    return handle


def open_extension(path: str) -> "Any":
    handle = _imp.create_dynamic(ModuleSpec("_autoc_unit", None, origin=path))
    _imp.exec_dynamic(handle)
    return handle


def note_execution(module: "ModuleType", upgrade: "Upgrade | None") -> None:
    identity, forget = id(module), _executions.pop
    _executions[identity] = ref(module, lambda _: forget(identity, None)), upgrade


def is_native_module(module: "ModuleType") -> bool:
    reference, upgrade = _executions.get(id(module), (None, None))
    return reference is not None and (upgrade is None or upgrade.handle is not None)


def is_native_function(function: object) -> bool:
    handle = next(filter(None, list(_opened_libraries.values())), None)
    return handle is not None and bool(handle.is_native(function))


def import_machinery(function: "Function") -> "Function":
    """Mark a function as importlib's, so that tracebacks and a warning's `stacklevel` skip its frame."""
    function.__code__ = function.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    return function


class CythonLoader(FileLoader):
    """Loads a .pyx, or a .py in pure mode."""

    def __init__(self, name: str, path: str, options: Options) -> None:
        super().__init__(name, path)
        self.options = options

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    @import_machinery
    def exec_module(self, module: "ModuleType") -> None:
        try:
            build, handle = self.options.load(self.options.job(self.name, self.path, cython=True))
        except ImportError as error:
            error.__traceback__ = None  # the message says it all
            raise
        note_execution(module, None)
        _call_with_frames_removed(handle.execute, module, build.source_paths())

    def is_package(self, fullname: str) -> bool:
        return os.path.basename(self.path).startswith("__init__.")

    def get_code(self, fullname: str) -> None:
        return None

    def get_source(self, fullname: str) -> str:
        return decode_source(read_file(self.path))


class PythonLoader(SourceFileLoader):
    """Loads exact Python: the body runs as bytecode, and its functions turn native when their build is there."""

    def __init__(self, name: str, path: str, options: Options) -> None:
        super().__init__(name, path)
        self.options = options

    @import_machinery
    def exec_module(self, module: "ModuleType") -> None:
        from autoc.hook.upgrade import Upgrade

        try:
            upgrade = Upgrade(self.options.job(self.name, self.path, cython=False), self.options, vars(module))
            upgrade.start(upgrade.code)
        except (ImportError, SyntaxError) as error:
            error.__traceback__ = None
            raise
        note_execution(module, upgrade)
        _call_with_frames_removed(exec, upgrade.code, vars(module))
        upgrade.attach(body_is_done=True)
