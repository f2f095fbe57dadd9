"""Native calls that the scheduler's workers run without the GIL."""

from __future__ import annotations

from typing import Any


class Job:
    """What a forked lambda returns in place of its result, when native code has handed the work to the scheduler."""

    __slots__ = ("discard", "result", "stop")

    def __init__(self, handle: Any) -> None:
        self.result = handle.result  # helps with the work until it is done
        self.stop = handle.stop  # asks it to end early
        self.discard = handle.discard  # stops it, and waits for that
