"""The worker that an import waits for. Starting one and loading the compiler take most of a small build, so it is kept
until the outermost import ends, or for the life of a notebook."""

import os
import sys

from autoc.build.client import Worker
from autoc.hook.frames import import_frames
from autoc_cache import Store

_idle: dict[int, Worker] = {}  # by process id, since a fork must leave its parent's alone
_resident_for: Store | None = None


def keep_one_ready(store: Store) -> None:
    """It ends when this process does."""
    global _resident_for
    _resident_for = store
    give_back(borrow())


def borrow() -> Worker:
    worker = _idle.pop(os.getpid(), None)
    if worker and not worker.has_news(0):  # an idle one has nothing to say, unless it has gone
        return worker
    if worker:
        worker.close()
    worker = Worker(background=False)
    if _resident_for:
        worker.preload(_resident_for)
    return worker


def give_back(worker: Worker) -> None:
    is_wanted = _resident_for or _dismiss_after_outer_import()
    if not is_wanted or _idle.setdefault(os.getpid(), worker) is not worker:  # another thread has built meanwhile
        worker.close()


def _dismiss_after_outer_import() -> bool:
    """Tells whether there is one. Its frame holds the token, in the place that only a tracer would use."""
    frames = import_frames()
    if len(frames) < 2 or sys.gettrace():
        return False
    if frames[-1].f_trace is None:
        frames[-1].f_trace = _Dismissal()
    return isinstance(frames[-1].f_trace, _Dismissal)


class _Dismissal:
    def __call__(self, *event: object) -> "_Dismissal":
        return self

    def __del__(self) -> None:
        if not _resident_for and not sys.is_finalizing() and (worker := _idle.pop(os.getpid(), None)):
            worker.close()
