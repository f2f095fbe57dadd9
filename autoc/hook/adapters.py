"""Teaching a few modules about the hook, when and if they are imported.

`pkgutil` lists a folder by a fixed set of suffixes. `multiprocessing` starts fresh interpreters, which must have the
hook before they unpickle a compiled function; Dask's local workers start the same way, and joblib's through a
copy of it, loky. Twisted finds tests and options by `type(method) is FunctionType`.
"""

import os
import sys
from _frozen_importlib_external import SourceFileLoader

from autoc import hook
from autoc.hook import Finder, Options, import_machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class AdaptingLoader(SourceFileLoader):
    @import_machinery
    def exec_module(self, module: "ModuleType") -> None:
        super().exec_module(module)
        ADAPTERS[self.name](module)


def adapt_loaded() -> None:
    for name, adapt in ADAPTERS.items():
        if name in sys.modules:
            adapt(sys.modules[name])


def plain(value: "Any") -> "Any":
    """The same settings in types that can be hashed and sent to the worker."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, int) else str(value)


def _adapt_pkgutil(pkgutil: "Any") -> None:
    standard = pkgutil.iter_importer_modules.dispatch(Finder.__base__)

    def iter_modules(importer: Finder, prefix: str = "") -> list[tuple[str, bool]]:
        found = dict(standard(importer, prefix))
        for name in os.listdir(importer.path) if os.access(importer.path, os.R_OK) else ():
            stem = name.removesuffix(".pyx")
            if "." in stem or stem == "__init__":
                continue
            if stem != name:
                found.setdefault(prefix + stem, False)
            elif os.path.isfile(f"{importer.path}/{name}/__init__.pyx"):
                found[prefix + name] = True
        return sorted(found.items())

    pkgutil.iter_importer_modules.register(Finder, iter_modules)


def _adapt_spawning(spawn: "Any") -> None:
    standard = spawn.get_preparation_data
    if standard.__module__ == __name__:
        return

    def get_preparation_data(*args: object, **keywords: object) -> "dict[str, Any]":
        data: dict[str, Any] = standard(*args, **keywords)
        if hook.active is not None:
            data["autoc"] = InstallOnArrival(hook.active)  # the child ignores keys that it does not know
        return data

    spawn.get_preparation_data = get_preparation_data


class InstallOnArrival:
    """Unpickling this installs the hook. It happens before the child has its `sys.path`, so it brings that along."""

    def __init__(self, options: Options) -> None:
        self.arguments = {
            "include": [name[:-1] for name in options.include],
            "exclude": [name[:-1] for name in options.exclude],
            "wait": options.wait,
            "directives": options.directives,
            "setup_args": options.setup_args,
            "build_dir": options.build_dir,
            "pyimport": options.every_module,
        }

    def __reduce__(self) -> "tuple[Any, ...]":
        script = "import sys; sys.path[:] = path; import autoc; autoc.install(**arguments)"
        return exec, (script, {"path": sys.path, "arguments": self.arguments})


class _StandInForType(type):
    """Its instance serves as `type`, and gives CPython's function type for the subtype that is equal to it."""

    def __call__(cls, value: object) -> type:
        return type(adapt_loaded) if type(value) == type(adapt_loaded) else type(value)  # noqa: E721

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, type)


def _adapt_reflection(reflect: "Any") -> None:
    if sys.version_info < (3, 12):  # later, ordinary methods have the exact type
        reflect.type = _StandInForType("type", (type,), {})


ADAPTERS = dict.fromkeys(hook.NEED_ADAPTING, _adapt_spawning) | {
    "pkgutil": _adapt_pkgutil, "twisted.python.reflect": _adapt_reflection}
