"""Structured concurrency. These are the functions as written: the loader redirects their calls to `scopes`."""

from __future__ import annotations

from autoc.tasks import scopes, waiting
from autoc.tasks.mutex import Mutex
from autoc.tasks.scopes import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

__all__ = ["Mutex", "Task", "fork", "future", "sync"]


def fork(call: Callable[[], Result]) -> Task[Result]:
    """Offer a call for parallel execution. It ends by the next `sync`, or when the forking function does.

    A lambda sees its variables as they are now. Outside a function, or without the import hook, this makes the call.
    """
    return Task(call())


def sync() -> None:
    """Wait for the calls that this function has forked, and raise the exception of the first that failed."""


def future(call: Callable[[], Result]) -> Task[Result]:
    """Start a call that may outlive this function. `get` waits for it, and gives its result or raises its exception."""
    if waiting.loop:
        return scopes.start(scopes.snapshot(call))
    return scopes.Future().run_here(call)  # on a thread, it could see its variables change before it has read them
