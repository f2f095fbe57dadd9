"""How one task waits for another: by blocking its thread or, once `autoc.tasks.blocking` is imported, only itself."""

from __future__ import annotations

import _thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    class Loop(Protocol):
        def start(self, run: Callable[[Callable[[], object] | None], object]) -> None:
            """Run a call until it ends or first blocks. It is given what cancels it."""

        def waiter(self) -> Waiter: ...

        def current(self) -> object: ...


loop: Loop | None = None


class Cancelled(KeyboardInterrupt):
    """Raised in the blocked children of a function that Ctrl-C is ending."""


class Waiter:
    """Good for one wait. Any thread may wake it, also before the wait begins or after it has ended."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._lock.acquire()

    def wake(self) -> None:
        self._lock.release()

    def wait(self) -> None:
        self._lock.acquire()

    def close(self) -> None:
        pass


def wait_in(queue: list[Waiter], is_over: Callable[[], object]) -> None:
    """Block until woken, unless the reason to wait has gone meanwhile. Whoever wakes a waiter pops it first."""
    waiter = loop.waiter() if loop else Waiter()
    queue.append(waiter)
    try:
        if not is_over():
            waiter.wait()
    finally:
        waiter.close()
        try:
            queue.remove(waiter)
        except ValueError:
            pass


def wake_first(queue: list[Waiter]) -> None:
    try:
        waiter = queue.pop(0)
    except IndexError:
        return
    waiter.wake()


def current() -> object:
    """What would block if the caller did."""
    return loop.current() if loop else _thread.get_ident()
