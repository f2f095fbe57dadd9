"""Builds that nobody waits for. One low-priority worker and one thread serve them, and end when none is pending."""

import _thread
import os

from autoc.build.client import Worker
from autoc.hook import threads
from autoc.hook.upgrade import Upgrade
from autoc.job import Build

POLL_SECONDS = 0.1
POLL_LIMIT_SECONDS = 600

_lock = _thread.RLock()  # reentrant, since a signal handler or a finaliser may import
_worker: Worker | None = None
_pending: dict[int, Upgrade] = {}
_inherited: list[Upgrade] = []


def build_later(upgrade: Upgrade, leave_no_child: bool = False) -> None:
    """`leave_no_child` takes the time of an interpreter's start, so that the program's `os.wait` cannot meet ours."""
    global _worker
    with _lock:
        try:
            if _worker is None:
                worker = Worker(background=True, surroundings=upgrade.surroundings)
                if leave_no_child:
                    worker.reap()
                threads.start(_watch, worker)
                _worker = worker
            _pending[_submit(_worker, upgrade)] = upgrade
        except (OSError, RuntimeError):
            pass  # no more processes or threads: the bytecode goes on running


def build_for_next_time(upgrades: list[Upgrade]) -> None:
    """For a process that is ending, and can start no thread."""
    try:
        with Worker(background=True, surroundings=upgrades[0].surroundings) as worker:
            for upgrade in upgrades:
                _submit(worker, upgrade)
    except OSError:
        pass


def _submit(worker: Worker, upgrade: Upgrade) -> int:
    return worker.submit(upgrade.job, upgrade.destination, surroundings=upgrade.surroundings)


def _watch(worker: Worker) -> None:
    global _worker
    while True:
        replies = worker.receive(None)
        for number, outcome in replies or ():
            with _lock:
                upgrade = _pending[number]
            if "manifest" in outcome:
                upgrade.land(Build(upgrade.destination, upgrade.job, outcome["manifest"], outcome["paths"]))
            del _pending[number]
        with _lock:
            if replies is None or (replies and not _pending):
                _pending.clear()
                _worker = None
                worker.close()
                return


def _after_fork() -> None:
    """The worker answers the parent. The child watches the store instead, so that forks start no further builds."""
    global _lock, _worker
    _lock = _thread.RLock()
    if _worker is not None:
        _worker.abandon()
        _worker = None
    _inherited.extend(upgrade for upgrade in _pending.values() if upgrade.handle is None)
    _pending.clear()
    if _inherited:
        threads.start(_poll_store)


def _poll_store() -> None:
    waited = 0.0
    while _inherited and waited < POLL_LIMIT_SECONDS:
        threads.pause(seconds := POLL_SECONDS + waited / 10)
        waited += seconds
        for upgrade in list(_inherited):
            if build := upgrade.options.stored_build(upgrade.job):
                _inherited.remove(upgrade)
                upgrade.land(build)
    _inherited.clear()


os.register_at_fork(after_in_child=_after_fork)
