"""What the interpreter's stacks say about a program."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType


def stack(frame: "FrameType | None") -> "Iterator[FrameType]":
    while frame:
        yield frame
        frame = frame.f_back


def import_frames() -> "list[FrameType]":
    """One for each import that is under way in this thread, the outermost last."""
    return [frame for frame in stack(sys._getframe(1)) if frame.f_code.co_name == "_find_and_load"]
