"""When a typed module's background build starts.

One import often brings in a whole package, of which a short program runs little. So a module that came with another
waits until the program is seen to spend time in it, or has run for a while.
"""

import _thread
import atexit
import os
import sys

from autoc.hook import threads
from autoc.hook.background import build_for_next_time, build_later
from autoc.hook.glimpses import running_namespaces
from autoc.hook.upgrade import Upgrade

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

GLANCE_SECONDS = 0.02
GLANCES = 100  # after which every module that waits is built
CO_OPTIMIZED = 1  # which a class body lacks

_lock = _thread.RLock()  # reentrant, since a signal handler or a finaliser may import
_waiting: "dict[Upgrade, int]" = {}  # with the state of its bytecode before anything had run
_is_watching = False


def _state(upgrade: Upgrade) -> int:
    """The interpreter rewrites the bytecode of a function that has run a few times, or gone round a loop."""
    functions = [code for code in upgrade.codes if code.co_flags & CO_OPTIMIZED and code.co_name.isidentifier()]
    return hash(tuple(code._co_code_adaptive for code in functions))  # type: ignore[attr-defined]


def defer(upgrade: Upgrade) -> None:
    global _is_watching
    with _lock:
        _waiting[upgrade] = _state(upgrade)
        if not _is_watching:
            try:
                threads.start(_watch)
                _is_watching = True
            except RuntimeError:
                pass  # no more threads: the program's end will tell


def _take(is_due: "Callable[[Upgrade], bool]") -> list[Upgrade]:
    due = list(filter(is_due, list(_waiting)))
    return [upgrade for upgrade in due if _waiting.pop(upgrade, None) is not None]


def release(is_due: "Callable[[Upgrade], bool]" = bool) -> None:
    """Start the builds of some modules that wait; by default, of all."""
    with _lock:
        for upgrade in _take(is_due):
            build_later(upgrade, leave_no_child=True)


def release_owner_of(function_or_module: object) -> None:
    namespace = getattr(function_or_module, "__globals__", None) or getattr(function_or_module, "__dict__", None)
    release(lambda upgrade: upgrade.namespace is namespace)


def _glance() -> bool:
    """Release the modules that some thread is in. Tells whether the program is running, and not waiting for a build."""
    active = running_namespaces()
    release(lambda upgrade: upgrade.body_is_done and id(upgrade.namespace) in active)
    return id(getattr(sys.modules.get("autoc.hook.waiting"), "__dict__", None)) not in active


def _watch() -> None:
    global _is_watching
    glances = 0
    while True:
        threads.pause(GLANCE_SECONDS)
        with _lock:
            glances += _glance()
            if glances >= GLANCES:
                release()
            if not _waiting:
                _is_watching = False
                return


def _at_exit() -> None:
    with _lock:
        used = _take(lambda upgrade: _state(upgrade) != _waiting.get(upgrade))
        _waiting.clear()
    if used:
        build_for_next_time(used)


def _after_fork() -> None:
    global _lock, _is_watching
    _lock, _is_watching = _thread.RLock(), False


atexit.register(_at_exit)
os.register_at_fork(before=release, after_in_child=_after_fork)  # a child may run any of them, and has no watcher
