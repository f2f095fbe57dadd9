"""What the interpreter's stacks say about a program."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def import_frames() -> "list[FrameType]":
    """One for each import that is under way in this thread, the outermost last."""
    found = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_code.co_name == "_find_and_load":
            found.append(frame)
        frame = frame.f_back
    return found
