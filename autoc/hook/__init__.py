"""The import hook: everything that a cache hit runs, apart from `autoc.job` and the store.

It is one module because each further one would add a tenth to a warm start. The others in this package serve misses,
.py modules and the standard library, and are imported when they are needed.
"""

import _imp
import os
import sys
from _frozen_importlib import ModuleSpec, _call_with_frames_removed  # type: ignore[attr-defined]
from _frozen_importlib_external import (
    SOURCE_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    FileLoader,
    SourceFileLoader,
    SourcelessFileLoader,
    cache_from_source,
    decode_source,
)
from _weakref import ref
from stat import S_ISREG

from autoc.job import PACKAGE_FOLDER, Build, Job, is_installed_folder, look_up
from autoc_cache import Store, digest, open_store, read_file, size_cap, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from types import ModuleType
    from typing import Any, TypeVar

    from autoc.hook.upgrade import Upgrade

    Function = TypeVar("Function", bound=Callable[..., Any])

MODES = ("background", "wait", "prebuilt", "off")
UNTYPED, TYPED, PURE_MODE = range(3)
USERS_ORDER = (".pyx", *_imp.extension_suffixes(), ".py", ".pyc")
INSTALLED_ORDER = (*USERS_ORDER[1:], ".pyx")  # an installed package keeps what it shipped with
STANDARD_LOADERS = [*((suffix, ExtensionFileLoader) for suffix in _imp.extension_suffixes()),
                    (".py", SourceFileLoader), (".pyc", SourcelessFileLoader)]
NEED_ADAPTING = {  # see adapters.py
    "pkgutil", "multiprocessing.spawn", "loky.backend.spawn", "joblib.externals.loky.backend.spawn",
    "twisted.python.reflect"}

active: "Options | None" = None  # None while the hook is not installed
_standard_setup: object = None  # the path hooks and source suffixes with which every folder gets the standard finder
_asking: set[str] = set()  # the folders that other hooks are being asked about; one may ask us in turn
_kinds: "dict[str, dict[str, tuple[float, int]]]" = {}  # folder -> file -> (when it changed, its kind)
_installed_in: "dict[str, frozenset[str]]" = {}
# id(module) -> (a reference that removes the item when the module dies, the upgrade of a .py module's latest execution)
_executions: "dict[int, tuple[ref[ModuleType], Upgrade | None]]" = {}
_loaded_files: set[str] = set()
_missed_runtime: list[str] = []  # the libraries that failed to load for want of it
_opened_libraries: "dict[str, Any]" = {}  # name in the store -> the handle of its first load


def install(
    include: "Iterable[str]" = (),
    exclude: "Iterable[str]" = (),
    wait: bool = False,
    directives: "Mapping[str, object] | None" = None,
    *,
    language_level: int | str | None = None,
    setup_args: "Mapping[str, Any] | None" = None,
    build_dir: "str | os.PathLike[str] | None" = None,
    pyimport: bool = False,
    pyximport: bool = True,
    reload_support: bool = True,
    build_in_temp: bool = True,
    inplace: bool = False,
    load_py_module_on_import_failure: bool = True,
) -> tuple[None, None]:
    """Compile every .pyx on import, and your own .py modules that have an annotated function or use pure mode.

    include     more .py modules or packages by name, typed or not
    exclude     modules or packages to import as if autoc were absent
    wait        an import of a .py module returns only when its build is loaded
    directives  default Cython directives

    The keyword-only arguments, and the result, are pyximport's. A later call adds to an earlier one.
    """
    options = active or Options()
    options.add(include, exclude, directives or {})
    options.wait |= wait
    options.every_module |= pyimport
    if language_level is not None:
        options.directives["language_level"] = language_level
    if setup_args:
        from autoc.hook.adapters import plain

        options.setup_args = options.setup_args | plain(setup_args)
    if build_dir is not None:
        options.build_dir = os.path.abspath(build_dir)
    prebuild = os.environ.get("AUTOC_PREBUILD")
    options.read_environment(prebuilding=bool(prebuild))
    if prebuild and options.mode != "prebuilt":
        from autoc.hook.prebuild import prebuild_or_raise

        prebuild_or_raise(prebuild.split(os.pathsep), options)
    first = active is None
    _activate(options)
    if first:
        _adopt_script(options)
    return None, None


def uninstall(*importers: None) -> None:
    """Remove the hook and forget its options. Modules that are loaded stay as they are."""
    global active
    active = None
    if _path_hook in sys.path_hooks:
        sys.path_hooks.remove(_path_hook)
    _forget_finders(Finder)


def is_native(function_or_module: object) -> bool:
    """Whether a call now runs compiled code; for a module, whether its build is loaded and in use."""
    if deferral := sys.modules.get("autoc.hook.deferral"):  # whoever asks cares, so its build must not wait
        deferral.release_owner_of(function_or_module)
    if isinstance(function_or_module, type(sys)):
        reference, upgrade = _executions.get(id(function_or_module), (None, None))
        return reference is not None and (upgrade is None or upgrade.handle is not None)
    handle = next(filter(None, list(_opened_libraries.values())), None)
    return handle is not None and bool(handle.is_native(getattr(function_or_module, "__func__", function_or_module)))


def _adopt_script(options: "Options") -> None:
    """Compile the functions of the script that is running, if it qualifies."""
    frame = sys._getframe()
    # The second name is the script's in a process that multiprocessing has spawned.
    while frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") not in ("__main__", "__mp_main__"):
        if frame.f_back is None:
            return
        frame = frame.f_back
    path = frame.f_globals.get("__file__")
    if not isinstance(path, str) or not os.path.isfile(path) or frame.f_globals.get("__package__") == "autoc":
        return
    path = os.path.abspath(path)
    loader = loader_for_file("__main__", path, options)
    if type(loader) is not SourceFileLoader:
        from autoc.hook.script import take_on

        take_on(frame, loader, options)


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
        if build and "wanted" in build.manifest:
            from autoc.hook.profiles import best_build

            return best_build(build, self)
        return build

    def load(self, job: Job) -> "tuple[Build, Any]":
        """A job's build and its library's handle, waiting for a worker if need be. Raises CompileError."""
        if build := self.stored_build(job):
            try:
                return build, open_library(build)
            except (ImportError, FileNotFoundError):
                pass
        from autoc.hook.waiting import build_and_load

        return build_and_load(job, self)


def _prefixes(names: "Iterable[str]") -> tuple[str, ...]:
    return tuple(f"{name}." for name in ([names] if isinstance(names, str) else names))


def open_library(build: Build) -> "Any":
    """The handle of a build's library, with fresh state; None if it has no library."""
    name = build.manifest["library"]
    if name is None:
        return None
    # Once glibc has missed the runtime's folder, as during a `clean`, it never looks there again under that spelling.
    path = build.store.path("./" * len(_missed_runtime) + name)
    if name in _opened_libraries:
        from autoc.hook.waiting import open_copy

        return open_copy(path, build.store)
    _opened_libraries[name] = None  # claimed, in case another thread is loading the same build
    try:
        handle = _opened_libraries[name] = open_extension(path)
    except ImportError as error:
        del _opened_libraries[name]
        if "libautoc-" in str(error):
            _missed_runtime.append(name)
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


def upgrade_of(namespace: "dict[str, Any]") -> "Upgrade | None":
    return next((found for _, found in list(_executions.values()) if found and found.namespace is namespace), None)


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
        self.build = build  # for `profiles`
        note_execution(module, None)
        _call_with_frames_removed(handle.execute, module, build.source_paths())

    def is_package(self, fullname: str) -> bool:
        return os.path.basename(self.path).startswith("__init__.")

    def get_code(self, fullname: str) -> None:
        return None

    def get_source(self, fullname: str) -> str:
        return decode_source(read_file(self.path))


class Finder(FileFinder):
    """Which modules of one folder are ours. importlib still walks sys.path and packages.

    The rules are FileFinder's, with one more suffix. They are spelled out here because telling a typed .py from an
    untyped one takes a few microseconds, and a leaner search wins those back. The base class is how pkgutil and others
    know that this stands for a folder.
    """

    def __init__(self, path: str, options: Options) -> None:
        self.path = os.path.abspath(path)
        self.prefix = self.path.rstrip("/") + "/"
        self.options = options
        self.is_installed = is_installed_folder(self.path)
        self.installed_names: frozenset[str] | None = None
        self.listing: set[str] = set()
        self.listed_at: float | None = None
        self.bytecode_paths: dict[str, str] = {}  # ending -> where its .pyc lies, with NUL for the module's name

    def invalidate_caches(self) -> None:
        self.listed_at = None

    def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> ModuleSpec | None:
        try:
            modified = os.stat(self.path).st_mtime
            if modified != self.listed_at:
                self.listing, self.listed_at = set(os.listdir(self.path)), modified
        except OSError:
            return None
        tail = fullname.rpartition(".")[2]
        stem, listing = self.prefix + tail, self.listing
        is_users = not self.is_installed and self.is_users(fullname)
        suffixes = USERS_ORDER if is_users else INSTALLED_ORDER
        if tail in listing:
            for suffix in suffixes:
                ending = "/__init__" + suffix
                may_exist = suffix == ".py" or os.access(stem + ending, os.F_OK)  # cheaper than a stat that fails
                if may_exist and (spec := self.spec_for(fullname, tail, ending, is_users)):
                    spec.submodule_search_locations = [stem]
                    return spec
        for suffix in suffixes:
            if tail + suffix in listing and (spec := self.spec_for(fullname, tail, suffix, is_users)):
                return spec
        if tail in listing and os.path.isdir(stem):
            spec = ModuleSpec(fullname, None)  # a portion of a namespace package
            spec.submodule_search_locations = [stem]
            return spec
        return None

    def is_users(self, module: str) -> bool:
        if self.installed_names is None:
            root = self.path.rsplit("/", module.count("."))[0]
            self.installed_names = installed_names(root, self.listing if root == self.path else None)
        if self.options.exclude and self.options.excludes(module):
            return False
        return module.partition(".")[0] not in self.installed_names

    def spec_for(self, module: str, tail: str, ending: str, is_users: bool) -> ModuleSpec | None:
        path = f"{self.prefix}{tail}{ending}"
        try:
            status = os.stat(path)
        except OSError:
            return None
        if not S_ISREG(status.st_mode):
            return None
        spec = ModuleSpec(module, None, origin=path)
        spec.has_location = True
        loader: Any
        if ending.endswith(".py"):
            loader = self.loader_for_py(module, path, status, is_users)
            if ending not in self.bytecode_paths:
                self.bytecode_paths[ending] = cache_from_source(f"{self.prefix}\0{ending}")
            spec.cached = self.bytecode_paths[ending].replace("\0", tail)
        elif ending.endswith(".pyx"):
            loader = CythonLoader(module, path, self.options)
        else:
            loader = (SourcelessFileLoader if ending.endswith(".pyc") else ExtensionFileLoader)(module, path)
        spec.loader = loader
        return spec

    def loader_for_py(self, module: str, path: str, status: os.stat_result, is_users: bool) -> "Any":
        if module in NEED_ADAPTING:
            from autoc.hook.adapters import AdaptingLoader

            return AdaptingLoader(module, path)
        options = self.options
        included = options.include and options.includes(module)
        if (is_users or included) and options.mode == "off":
            from autoc.hook.forking import loader_without_builds

            return loader_without_builds(module, path)
        if is_users or included:
            kind = self.kind_of(module, path, status)
            if kind == PURE_MODE:
                return CythonLoader(module, path, options)
            if kind == TYPED or included or options.every_module:
                from autoc.hook.upgrade import PythonLoader

                return PythonLoader(module, path, options)
        return SourceFileLoader(module, path)

    def kind_of(self, module: str, path: str, status: os.stat_result) -> int:
        """What a .py file holds. One memo has the answers for two levels of folders: few to read, and none is large."""
        name = path.removeprefix(self.prefix)
        pxd = path[:-2] + "pxd"
        has_pxd = name[:-2] + "pxd" in self.listing if name in self.listing else os.access(pxd, os.F_OK)
        if has_pxd and (not pxd.endswith("/__init__.pxd") or _may_declare(read_file(pxd))):
            return PURE_MODE
        folder = self.path.rpartition("/")[0] if module.count(".") % 2 else self.path
        if (kinds := _kinds.get(folder)) is None:
            kinds = _kinds[folder] = self.options.store.recall(kinds_key(folder)) or {}
        name = path.removeprefix(folder)
        changed, kind = kinds.get(name, (None, UNTYPED))
        if changed != status.st_ctime:
            from autoc.hook.classify import classify_file

            kind = classify_file(self.options.store, path)
            kinds[name] = status.st_ctime, kind
            self.options.store.remember(kinds_key(folder), kinds)
        return kind


def _may_declare(pxd: bytes) -> bool:
    """An __init__.pxd that declares nothing of its own only lets the package be cimported."""
    in_extern = False
    for line in pxd.lstrip(b"\xef\xbb\xbf").splitlines():
        words = line.partition(b"#")[0].split()
        if words and not line[:1].isspace():
            in_extern = words[:3] == [b"cdef", b"extern", b"from"]
        if not in_extern and any(word.partition(b":")[0] in (b"cdef", b"cpdef", b"ctypedef")
                                 or word.startswith(b"include") for word in words):
            return True
    return False


def kinds_key(subject: str) -> str:
    return digest(os.fsencode(f"kinds 2 {subject}"))  # the number counts the changes in `classify`


def loader_for_file(module: str, path: str, options: Options) -> "Any":
    """The loader that a source file would get if it were imported."""
    if path.endswith(".pyx"):
        return CythonLoader(module, path, options)
    finder = Finder(os.path.dirname(path), options)
    return finder.loader_for_py(module, path, os.stat(path), not finder.is_installed and not options.excludes(module))


def installed_names(root: str, listing: set[str] | None = None) -> frozenset[str]:
    """The top-level modules in a folder of the user's that are not theirs: autoc, and what `pip --target` put there."""
    if root not in _installed_in:
        names = {"autoc", "autoc_cache"}
        try:
            for folder in os.listdir(root) if listing is None else listing:
                if ".dist-info" in folder:
                    with open(f"{root}/{folder}/RECORD", encoding="utf-8") as record:
                        names.update(line.partition("/")[0].partition(".")[0] for line in record)
        except OSError:
            pass
        _installed_in[root] = frozenset(names)
    return _installed_in[root]


def _path_hook(path: str) -> Finder:
    if active is None or path in _asking or not os.access(f"{path or '.'}/", os.F_OK):  # the slash asks for a folder
        raise ImportError("only folders are supported", path=path)
    if (sys.path_hooks, SOURCE_SUFFIXES) == _standard_setup or (other := _other_tools_finder(path)) is None:
        return Finder(path, active)
    from autoc.hook.sharing import SharingFinder

    return SharingFinder(path, active, other)


def _other_tools_finder(path: str) -> "Any":
    """What would serve a folder without us; None if that is the standard finder, or the folder is autoc's own."""
    global _standard_setup
    if f"{path}/".startswith(f"{PACKAGE_FOLDER}/"):
        return None
    # zipimport takes long to refuse a folder.
    others = [hook for hook in sys.path_hooks if not _is_ours(hook) and getattr(hook, "__name__", "") != "zipimporter"]
    for hook in others:
        _asking.add(path)
        try:
            finder = hook(path)
        except ImportError:
            continue
        finally:
            _asking.discard(path)
        if type(finder) is not FileFinder or vars(finder).get("_loaders") != STANDARD_LOADERS:
            return finder
        if hook is others[0]:
            _standard_setup = sys.path_hooks[:], SOURCE_SUFFIXES[:]
        break
    return None


def _is_ours(hook: object) -> bool:
    """Also that of an earlier import of autoc, which stays in charge: it knows which libraries are loaded."""
    return getattr(hook, "__module__", None) == __name__


def _activate(options: Options) -> None:
    global active
    active = options
    hooks = sorted(sys.path_hooks + [_path_hook] * (_path_hook not in sys.path_hooks), key=_is_ours, reverse=True)
    if hooks != sys.path_hooks:
        sys.path_hooks[:] = hooks
        _forget_finders(FileFinder)
        if any(name in sys.modules for name in NEED_ADAPTING):
            from autoc.hook.adapters import adapt_loaded

            adapt_loaded()


def _forget_finders(kind: type) -> None:
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, kind):
            sys.path_importer_cache.pop(path, None)
