"""Which modules are ours. importlib still walks sys.path and packages; we answer for one folder at a time.

The rules are FileFinder's, with one more suffix. They are spelled out here because telling a typed .py from an untyped
one takes a few microseconds, and a leaner search wins those back: a module that autoc leaves alone gets the standard
loader, no later than it would have.
"""

import _imp
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import (
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
    SourcelessFileLoader,
    cache_from_source,
)
from stat import S_ISREG

from autoc.hook.loaders import CythonLoader, Options, PythonLoader
from autoc.job import is_installed_folder
from autoc_cache import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

UNTYPED, TYPED, PURE_MODE = range(3)
USERS_ORDER = (".pyx", *_imp.extension_suffixes(), ".py", ".pyc")
INSTALLED_ORDER = (*USERS_ORDER[1:], ".pyx")  # an installed package keeps what it shipped with
NEED_ADAPTING = ("pkgutil", "multiprocessing.spawn")  # see adapters.py

options: Options | None = None  # None while the hook is not installed
_installed_in: dict[str, frozenset[str]] = {}


class Finder(FileFinder):
    """A FileFinder by type, which is how pkgutil and others know that it stands for a folder."""

    def __init__(self, path: str, options: Options) -> None:
        self.path = os.path.abspath(path)
        self.prefix = self.path.rstrip("/") + "/"
        self.options = options
        self.is_installed = is_installed_folder(self.path)
        self.installed_names: frozenset[str] | None = None
        self.listing: set[str] = set()
        self.listed_at: float | None = None
        self.bytecode_paths: dict[str, str] = {}  # ending -> where its .pyc lies, with NUL for the module's name
        self.kinds: dict[str, tuple[float, int]] | None = None  # file -> (when it changed, its kind)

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
                if os.access(stem + ending, os.F_OK) and (spec := self.spec_for(fullname, tail, ending, is_users)):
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
            kind = self.kind_of(path, status)
            if kind == PURE_MODE:
                return CythonLoader(module, path, options)
            if kind == TYPED or included or options.every_module:
                return PythonLoader(module, path, options)
        return SourceFileLoader(module, path)

    def kind_of(self, path: str, status: os.stat_result) -> int:
        """What a .py file holds. The answers are remembered per folder."""
        name = path.removeprefix(self.prefix)
        if name[:-2] + "pxd" in self.listing if name in self.listing else os.access(path[:-2] + "pxd", os.F_OK):
            return PURE_MODE
        if self.kinds is None:
            self.kinds = self.options.store.recall(key_of("kinds", self.path)) or {}
        changed, kind = self.kinds.get(name, (None, UNTYPED))
        if changed != status.st_ctime:
            from autoc.hook.classify import classify_file

            kind = classify_file(self.options.store, path)
            self.kinds[name] = status.st_ctime, kind
            self.options.store.remember(key_of("kinds", self.path), self.kinds)
        return kind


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
    if options is None or not os.path.isdir(path or "."):
        raise ImportError("only folders are supported", path=path)
    return Finder(path, options)


def activate(new_options: Options) -> None:
    global options
    options = new_options
    if _path_hook not in sys.path_hooks:
        # Just ahead of the standard hook, which takes every folder. Other tools' hooks keep their places.
        standard = [index for index, hook in enumerate(sys.path_hooks)
                    if getattr(hook, "__name__", None) == "path_hook_for_FileFinder"]
        sys.path_hooks.insert(standard[-1] if standard else 0, _path_hook)
        _forget_finders(FileFinder)
        if any(name in sys.modules for name in NEED_ADAPTING):
            from autoc.hook.adapters import adapt_loaded

            adapt_loaded()


def deactivate() -> None:
    global options
    options = None
    if _path_hook in sys.path_hooks:
        sys.path_hooks.remove(_path_hook)
    _forget_finders(Finder)


def _forget_finders(kind: type) -> None:
    for path, finder in list(sys.path_importer_cache.items()):
        if type(finder) is kind:
            sys.path_importer_cache.pop(path, None)
