"""Tasks that block without holding up the others: each runs on a greenlet, under gevent's event loop.

Importing this module turns that on. It patches nothing, so only `autoc.socket` and `autoc.sleep` give way.
"""

from __future__ import annotations

from contextvars import copy_context
from typing import TYPE_CHECKING, Any

try:
    import gevent
    from gevent.hub import Waiter as HubWaiter
    from greenlet import getcurrent, greenlet
except ImportError as error:
    raise ImportError("autoc.socket and autoc.sleep need gevent: pip install 'autoc[io]'", name=error.name) from error

from autoc.tasks import waiting

if TYPE_CHECKING:
    from collections.abc import Callable

    Run = Callable[[Callable[[], object] | None], object]


def sleep(seconds: float) -> None:
    """Like `time.sleep`, but other tasks run meanwhile."""
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    gevent.sleep(seconds)


class Fiber(greenlet):  # type: ignore[misc]
    """Returns straight to the forking task if it never blocks. Otherwise the event loop takes over both."""

    parent: Any
    resumption: Any = None  # of the forking task

    def __init__(self, call: Run, hub: Any) -> None:
        super().__init__()
        self.call: Run | None = call
        self.hub = hub
        self.gr_context = copy_context()

    def run(self) -> None:
        call, self.call = self.call, None
        assert call
        try:
            call(self.cancel)
        except BaseException as error:
            if self.resumption is None:
                raise
            if not isinstance(error, waiting.Cancelled):
                self.hub.handle_system_error(type(error), error)  # raises it in the thread's first task

    def switch_out(self) -> None:
        """gevent calls this whenever the fiber blocks."""
        self.__dict__["switch_out"] = None
        self.resumption = self.hub.loop.run_callback(self.parent.switch)
        self.parent = self.hub

    def cancel(self) -> None:
        self.hub.loop.run_callback(lambda: self and self.throw(waiting.Cancelled()))


class LoopWaiter(waiting.Waiter):
    def __init__(self) -> None:
        self._waiter = HubWaiter()
        self._watcher = gevent.get_hub().loop.async_()  # the one kind that other threads may set off
        self._watcher.start(self._waiter.switch, None)

    def wake(self) -> None:
        self._watcher.send()

    def wait(self) -> None:
        self._waiter.get()

    def close(self) -> None:
        self._watcher.stop()


class Loop:
    def start(self, run: Run) -> None:
        hub = gevent.get_hub()
        if getcurrent() is hub:  # a signal handler or a finaliser, which cannot block
            run(None)
            return
        if KeyboardInterrupt not in hub.NOT_ERROR:  # it is raised in the first task, so need not be printed as well
            hub.NOT_ERROR += (KeyboardInterrupt,)
        fiber = Fiber(run, hub)
        try:
            fiber.switch()
        except BaseException:
            if fiber.resumption is not None:
                fiber.resumption.stop()
            raise

    def waiter(self) -> waiting.Waiter:
        return LoopWaiter()

    def current(self) -> object:
        return getcurrent()


waiting.loop = Loop()
