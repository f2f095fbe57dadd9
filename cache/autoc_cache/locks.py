"""Who may build what. The kernel drops a lock when its holder dies, so none is ever stuck."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from autoc_cache import Store, key_of

POLL_SECONDS = 0.02

_slot_freed = threading.Event()  # by this process, which need not poll for that
_next_in_line = threading.Lock()


def _file_lock(store: Store, key: str) -> BaseFileLock:
    return FileLock(f"{store.subfolder('locks')}/{key}", mode=0o600)


@contextmanager
def lock(store: Store, key: str, if_busy: Callable[[], object] = object) -> Iterator[None]:
    with try_lock(store, key) as taken:
        if taken:
            yield
            return
    if_busy()
    with _file_lock(store, key).acquire(poll_interval=POLL_SECONDS):
        yield


@contextmanager
def try_lock(store: Store, key: str) -> Iterator[bool]:
    """Take a lock if it is free, and tell whether it was."""
    file_lock = _file_lock(store, key)
    try:
        file_lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        file_lock.release()


@contextmanager
def slot(store: Store, pool: str, size: int) -> Iterator[None]:
    """Hold one of the `size` places that this machine's processes share under the name `pool`."""
    with _next_in_line:
        while not (taken := _take_slot(store, pool, size)):
            _slot_freed.wait(POLL_SECONDS)
            _slot_freed.clear()
    try:
        yield
    finally:
        taken.release()
        _slot_freed.set()


def _take_slot(store: Store, pool: str, size: int) -> BaseFileLock | None:
    for place in range(size):
        file_lock = _file_lock(store, key_of(os.uname().nodename, pool, place))
        with suppress(Timeout):
            file_lock.acquire(blocking=False)
            return file_lock
    return None


@contextmanager
def scratch(store: Store, key: str) -> Iterator[str]:
    """A folder to build `key` in, for the holder of its lock. It also tells `clean` that a build is running."""
    sweep_scratch(store, held=key)
    folder = f"{store.subfolder('scratch')}/{key}.{time.time_ns()}"
    os.mkdir(folder, 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep_scratch(store: Store, held: str | None = None) -> list[float]:
    """Remove what killed builds left behind, and return the start time of each build that is running."""
    running = []
    parent = store.subfolder("scratch")
    for name in os.listdir(parent):
        key, _, started = name.partition(".")
        if len(key) != len(key_of()) or not started.isdigit():
            continue
        if key != held:
            with try_lock(store, key) as abandoned:
                if not abandoned:
                    running.append(int(started) / 1e9)
                    continue
        shutil.rmtree(f"{parent}/{name}", ignore_errors=True)
    return running


def remove_if_free(store: Store, key: str) -> None:
    """Delete a lock's file. At worst a process that was just opening it repeats a build."""
    with try_lock(store, key) as free, suppress(FileNotFoundError):
        if free:
            os.unlink(f"{store.root}/locks/{key}")
