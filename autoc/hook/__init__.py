"""The import hook. A warm import runs this package, `autoc.job` and the store, and loads nothing else."""

import os
import sys

from autoc.hook import finder, loaders
from autoc.hook.loaders import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any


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
    options = finder.options or Options()
    options.add(include, exclude, directives or {})
    options.wait |= wait
    options.every_module |= pyimport
    if language_level is not None:
        options.directives["language_level"] = language_level
    if setup_args:
        options.setup_args = options.setup_args | _plain(setup_args)
    if build_dir is not None:
        options.build_dir = os.path.abspath(build_dir)
    prebuild = os.environ.get("AUTOC_PREBUILD")
    options.read_environment(prebuilding=bool(prebuild))
    if prebuild and options.mode != "prebuilt":
        from autoc.hook.prebuild import prebuild_or_raise

        prebuild_or_raise(prebuild.split(os.pathsep), options)
    first = finder.options is None
    finder.activate(options)
    if first:
        _adopt_script(options)
    return None, None


def uninstall(*importers: None) -> None:
    """Remove the hook and forget its options. Modules that are loaded stay as they are."""
    finder.deactivate()


def is_native(function_or_module: object) -> bool:
    """Whether a call now runs compiled code; for a module, whether its build is loaded and in use."""
    if isinstance(function_or_module, type(sys)):
        return loaders.is_native_module(function_or_module)
    return loaders.is_native_function(getattr(function_or_module, "__func__", function_or_module))


def _plain(value: "Any") -> "Any":
    """The same settings in types that can be hashed and sent to the worker."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int) else str(value)


def _adopt_script(options: Options) -> None:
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
    loader = finder.loader_for_file("__main__", path, options)
    if isinstance(loader, loaders.PythonLoader):
        from autoc.hook.script import adopt

        adopt(frame, path, options)
    elif options.mode == "off":
        from autoc.hook.forking import ScopingLoader, give_scopes

        if isinstance(loader, ScopingLoader):
            give_scopes(frame, loader.get_data(path))
