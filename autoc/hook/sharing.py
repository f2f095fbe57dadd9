"""Folders that another tool's hook serves too, as beartype's does, or in which it adds a suffix, as Hy does.

The Cython language is ours. Any other module is that tool's, and turns native only if its code is left as it is.
"""

from _frozen_importlib_external import SourceFileLoader

from autoc.hook import Finder, Options, import_machinery
from autoc.hook.upgrade import PythonLoader
from autoc_cache import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class SharingFinder(Finder):
    def __init__(self, path: str, options: Options, other: "Any") -> None:
        super().__init__(path, options)
        self.other = other

    def invalidate_caches(self) -> None:
        super().invalidate_caches()
        getattr(self.other, "invalidate_caches", object)()

    def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> "ModuleSpec | None":
        ours = super().find_spec(fullname, target)
        if ours and ours.origin and ours.origin.endswith(".pyx"):
            return ours
        theirs: Any = self.other.find_spec(fullname, target)
        if not ours or not theirs or ours.origin != theirs.origin:
            return theirs  # type: ignore[no-any-return]
        if not isinstance(ours.loader, PythonLoader):
            return ours if type(ours.loader).__module__.startswith("autoc.") else theirs
        if getattr(type(theirs.loader), "exec_module", None) is SourceFileLoader.exec_module:  # it only makes the code
            theirs.loader = _SharingLoader(ours.loader, theirs.loader)
        return theirs  # type: ignore[no-any-return]


class _SharingLoader(PythonLoader):
    def __init__(self, ours: PythonLoader, other: SourceFileLoader) -> None:
        super().__init__(ours.name, ours.path, ours.options)
        self.other = other

    @import_machinery
    def exec_module(self, module: "ModuleType") -> None:
        if self.other.get_code(self.name) == compile(read_file(self.path), self.path, "exec", dont_inherit=True):
            super().exec_module(module)
        else:
            self.other.exec_module(module)
