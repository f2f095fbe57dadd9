"""The Python side of the scheduler, whose workers run native calls without the GIL. The runtime calls all of this."""

from __future__ import annotations

import os
import struct
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

MOST_THREADS = 1024
NUMPY, WHOLE = 1, 2  # tags; see runtime/kernel.h


class Job:
    """What a forked lambda returns in place of its result, when native code has handed the work to the scheduler."""

    __slots__ = ("discard", "result", "stop")

    def __init__(self, handle: Any) -> None:
        self.result = handle.result  # helps with the work until it is done
        self.stop = handle.stop  # asks it to end early
        self.discard = handle.discard  # stops it, and waits for that


def thread_count() -> int:
    wanted = os.environ.get("AUTOC_THREADS")
    if not wanted:
        return len(os.sched_getaffinity(0))
    if not wanted.isdecimal() or not 1 <= int(wanted) <= MOST_THREADS:
        raise ValueError(f"AUTOC_THREADS is {wanted!r}; it must be a number from 1 to {MOST_THREADS}")
    return int(wanted)


THREADS = thread_count()  # now, so that a bad value fails in every mode, and not within some task


def set_up(pause: Callable[[], None], unpause: Callable[[], None]) -> int:
    os.register_at_fork(before=pause, after_in_parent=unpause, after_in_child=unpause)
    return THREADS


def number(kind: str, bits: int, tag: int) -> Any:
    """The object that a kernel's value stands for."""
    if kind == "n":
        return None
    value = struct.unpack("d", struct.pack("q", bits))[0] if kind == "d" else bool(bits) if kind == "b" else bits
    if not tag or tag == WHOLE:
        return int(value) if tag else value
    return __import__("numpy").dtype({"i": "i8", "d": "f8", "b": "?"}[kind] if tag == NUMPY else chr(tag)).type(value)


def resume(namespace: dict[str, Any], table: tuple[Any, Any], things: dict[int, Any], root: int) -> Any:
    from autoc.tasks.resumption import Resumption

    return Resumption(namespace, *table, things).finish(root)
