"""A value that one task at a time can reach."""

from __future__ import annotations

import _thread
from typing import TYPE_CHECKING, Generic, TypeVar

from autoc.tasks import waiting

if TYPE_CHECKING:
    from collections.abc import Callable

Value = TypeVar("Value")
Result = TypeVar("Result")


class Mutex(Generic[Value]):
    """Guards a mutable value against other tasks and threads."""

    def __init__(self, value: Value) -> None:
        self._value = value
        self._lock = _thread.allocate_lock()
        self._holder: object = None
        self._waiters: list[waiting.Waiter] = []

    def when(self, action: Callable[[Value], Result]) -> Result:
        """Wait until nobody else has the value, and return `action(value)`. The action may block."""
        caller = waiting.current()
        if self._holder == caller:
            raise RuntimeError("Mutex.when would wait for ever: the caller holds this mutex already")
        try:
            while not self._lock.acquire(False):
                waiting.wait_in(self._waiters, lambda: not self._lock.locked())
            try:
                self._holder = caller
                return action(self._value)
            finally:
                self._holder = None
                self._lock.release()
        finally:
            waiting.wake_first(self._waiters)  # also if the wait was cut short, since its turn may have come
