"""Looking at a program's frames and objects from beside it, without the program ever seeing them held.

A reference that lasts while another thread runs would delay that thread's finalisers, and make CPython fail to resize
a tuple that it is filling. The GIL changes hands only between bytecodes, so each look is one chain of C calls.
"""

import gc
import sys
from _functools import partial  # type: ignore[import-not-found]
from _operator import attrgetter, call
from _weakref import ref
from itertools import compress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, FunctionType
    from typing import Any


def running_namespaces() -> set[int]:
    """The ids of the globals of every frame of every thread."""
    frames: list[FrameType] = []
    found: set[int] = set()
    _without_pause(partial(list, map(frames.extend, map(dict.values, map(call, [sys._current_frames])))),
                   partial(frames.extend, filter(None, map(attrgetter("f_back"), frames))),  # it feeds itself
                   partial(found.update, map(id, map(attrgetter("f_globals"), frames))),
                   frames.clear)
    return found


def functions_among(search: "Callable[[Any], list[Any]]", where: object, codes: set[int]) -> "list[ref[FunctionType]]":
    """The functions in `search(where)` whose code has one of some ids."""
    objects: list[Any] = []
    functions: list[FunctionType] = []
    found: list[ref[FunctionType]] = []
    is_function = map(type(_without_pause).__subclasscheck__, map(type, objects))  # isinstance would ask proxies
    is_wanted = map(codes.__contains__, map(id, map(attrgetter("__code__"), functions)))
    _without_pause(partial(list, map(objects.extend, map(search, [where]))),
                   partial(functions.extend, compress(objects, is_function)),
                   partial(found.extend, map(ref, compress(functions, is_wanted))),
                   objects.clear, functions.clear)
    return found


def _without_pause(*steps: "Callable[[], object]") -> None:
    """The collector is off meanwhile: it could run bytecode, and on 3.11 deadlock within `sys._current_frames`."""
    results: list[object] = []
    restore = partial(list, map(call, compress([gc.enable], results)))  # if the first result is true
    try:
        results.extend(map(call, [gc.isenabled, gc.disable, *steps, restore]))
    except BaseException:
        restore()
        raise
