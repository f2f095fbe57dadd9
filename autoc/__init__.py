"""Import .pyx and typed .py modules as native code: `import autoc; autoc.install()`.

PYTEST_DONT_REWRITE: as a plugin's package, it would have its asserts rewritten, or cause a warning if imported first.
"""

from autoc.hook import install, is_native, uninstall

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
