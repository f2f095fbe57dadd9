"""Import .pyx and typed .py modules as native code: `import autoc; autoc.install()`.

PYTEST_DONT_REWRITE: as a plugin's package, it would have its asserts rewritten, or cause a warning if imported first.
"""

import marshal
import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import spec_from_file_location


def _run_bundle(path: str) -> bool:
    """Import the hook's modules from one file, if that is up to date. See autoc.hook.bundle."""
    try:
        with open(path, "rb", buffering=0) as file:
            owner, stamps, codes = marshal.loads(file.read())
        found = [os.stat(code.co_filename) for code in codes.values()]
    except (OSError, EOFError, TypeError, ValueError):
        return False
    if owner != __file__ or stamps != [(status.st_mtime, status.st_size) for status in found]:
        return False
    for name, code in codes.items():
        if name not in sys.modules and (spec := spec_from_file_location(name, code.co_filename)):
            module = module_from_spec(spec)
            exec(code, vars(module))
            sys.modules[name] = module
    globals().update(job=sys.modules["autoc.job"], hook=sys.modules["autoc.hook"])
    return True


_bundle = f"{__spec__.cached}.bundle"
if not _run_bundle(_bundle) and not sys.dont_write_bytecode and os.access(os.path.dirname(_bundle), os.W_OK):
    from autoc.hook.bundle import write_bundle

    write_bundle(_bundle)

from autoc.hook import install, is_native, uninstall  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from autoc import socket as socket
    from autoc.errors import CompileError
    from autoc.tasks import Mutex, fork, future, sync
    from autoc.tasks.blocking import sleep as sleep
    from autoc.tools.inline import inline
    from autoc.tools.magic import load_ipython_extension as load_ipython_extension
    from autoc.tools.shipping import extensions as extensions
else:
    _HOMES = {
        "CompileError": "autoc.errors",
        "extensions": "autoc.tools.shipping",
        "inline": "autoc.tools.inline",
        "load_ipython_extension": "autoc.tools.magic",
        **dict.fromkeys(("Mutex", "fork", "future", "sync"), "autoc.tasks"),
        "sleep": "autoc.tasks.blocking",  # these two need an extra, so `import *` leaves them out
        "socket": "autoc.socket",
    }

    def __getattr__(name):  # a warm import should not pay for what it does not use
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = __import__(_HOMES[name], fromlist=["__name__"])
        found = globals()[name] = home if name == "socket" else getattr(home, name)
        return found


__all__ = ["CompileError", "Mutex", "fork", "future", "inline", "install", "is_native", "sync", "uninstall"]
