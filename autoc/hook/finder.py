"""Which modules are ours. importlib's own FileFinder does the search; we give it one more suffix and choose loaders.

A .py module that autoc leaves alone gets the standard loader, at the price of one `stat`: what kind of source a file
holds is remembered per folder.
"""

import _imp
import os
import sys
from _frozen_importlib_external import ExtensionFileLoader, FileFinder, SourceFileLoader, SourcelessFileLoader

from autoc.hook.loaders import CythonLoader, Options, PythonLoader
from autoc.job import PACKAGE_FOLDER
from autoc_cache import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

UNTYPED, TYPED, PURE_MODE = range(3)
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
NEED_ADAPTING = ("pkgutil", "multiprocessing.spawn")  # see adapters.py

options: Options | None = None  # None while the hook is not installed
_installed_in: dict[str, frozenset[str]] = {}


class Finder(FileFinder):
    """Searches one folder. In the user's folders .pyx comes first; in installed ones last."""

    def __init__(self, path: str, options: Options, installed: bool = False) -> None:
        path = os.path.abspath(path)
        self.options = options
        self.installed = installed or is_installed_folder(path)
        self.for_installed: Finder | None = None
        self.installed_names: frozenset[str] | None = None
        self.kinds: dict[str, tuple[int, int]] | None = None
        pyx: list[Any] = [(lambda name, path: CythonLoader(name, path, options), [".pyx"])]
        usual: list[Any] = [
            (ExtensionFileLoader, _imp.extension_suffixes()),
            (self.loader_for_py, [".py"]),
            (SourcelessFileLoader, [".pyc"]),
        ]
        super().__init__(path, *(usual + pyx if self.installed else pyx + usual))

    def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> "ModuleSpec | None":
        if not self.installed:
            if self.installed_names is None:
                self.installed_names = installed_names(self.path.rsplit("/", fullname.count("."))[0])
            if fullname.partition(".")[0] in self.installed_names or self.options.excludes(fullname):
                self.for_installed = self.for_installed or Finder(self.path, self.options, installed=True)
                return self.for_installed.find_spec(fullname, target)
        return FileFinder.find_spec(self, fullname, target)

    def invalidate_caches(self) -> None:
        super().invalidate_caches()
        self.for_installed = None

    def loader_for_py(self, name: str, path: str) -> "SourceFileLoader | CythonLoader":
        if name in NEED_ADAPTING:
            from autoc.hook.adapters import AdaptingLoader

            return AdaptingLoader(name, path)
        options = self.options
        included = options.includes(name)
        if (included or not self.installed) and options.mode != "off":
            kind = self.kind_of(path)
            if kind == PURE_MODE:
                return CythonLoader(name, path, options)
            if kind == TYPED or included or options.every_module:
                return PythonLoader(name, path, options)
        return SourceFileLoader(name, path)

    def kind_of(self, path: str) -> int:
        if os.access(path[:-2] + "pxd", os.F_OK):
            return PURE_MODE
        if self.kinds is None:
            self.kinds = self.options.store.recall(key_of("kinds", self.path)) or {}
        try:
            changed = os.stat(path).st_ctime_ns
            known = self.kinds.get(path)
            if known is None or known[0] != changed:
                from autoc.hook.classify import classify_file

                known = self.kinds[path] = changed, classify_file(self.options.store, path)
                self.options.store.remember(key_of("kinds", self.path), self.kinds)
        except OSError:
            return UNTYPED  # the standard loader says what is wrong
        return known[1]


def is_installed_folder(path: str) -> bool:
    path += "/"
    return path.startswith(STANDARD_LIBRARY) or "/site-packages/" in path or "/dist-packages/" in path


def installed_names(root: str) -> frozenset[str]:
    """The top-level modules in a folder of the user's that are not theirs: autoc, and what `pip --target` put there."""
    if root not in _installed_in:
        names = {"autoc", "autoc_cache"}
        try:
            for folder in os.listdir(root):
                if folder.endswith(".dist-info"):
                    with open(f"{root}/{folder}/RECORD", encoding="utf-8") as record:
                        names.update(line.partition("/")[0].partition(".")[0] for line in record)
        except OSError:
            pass
        _installed_in[root] = frozenset(names)
    return _installed_in[root]


def is_compiled_script(path: str) -> bool:
    assert options is not None
    if options.excludes("__main__") or path == f"{PACKAGE_FOLDER}/__main__.py":
        return False
    return isinstance(Finder(os.path.dirname(path), options).loader_for_py("__main__", path), PythonLoader)


def _path_hook(path: str) -> Finder:
    if options is None or not os.path.isdir(path or "."):
        raise ImportError("only folders are supported", path=path)
    return Finder(path, options)


def activate(new_options: Options) -> None:
    global options
    options = new_options
    if _path_hook not in sys.path_hooks:
        sys.path_hooks.insert(max(len(sys.path_hooks) - 1, 0), _path_hook)  # the last is the standard one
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
