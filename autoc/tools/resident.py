"""A worker that stays for the life of a notebook. Starting one and loading the compiler take most of a small build."""

import os
import select
from collections.abc import Iterator
from contextlib import contextmanager

from autoc.build.client import Worker
from autoc.hook import waiting
from autoc.tools.inline import current_options
from autoc_cache import writable

_idle: dict[int, Worker] = {}  # by process id, since a fork must leave its parent's alone


def keep_a_worker() -> None:
    """It ends when this process does."""
    if current_options().mode != "prebuilt":
        waiting.worker_for_now = _borrowed
        with _borrowed():
            pass


@contextmanager
def _borrowed() -> Iterator[Worker]:
    worker = _idle.pop(os.getpid(), None)
    if worker is None or _has_gone(worker):
        if worker:
            worker.close()
        worker = Worker(background=False)
        worker.preload(writable(current_options().store))
    try:
        yield worker
    except BaseException:
        worker.close()  # which cancels the build
        raise
    if _idle.setdefault(os.getpid(), worker) is not worker:  # another thread has built meanwhile
        worker.close()


def _has_gone(worker: Worker) -> bool:
    """An idle one has nothing to say."""
    poller = select.poll()
    poller.register(worker.replies.descriptor, select.POLLIN)
    return bool(poller.poll(0))
