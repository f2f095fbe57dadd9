"""What a forking function runs once the loader has rewritten it (see `autoc.compiler.tasks.rewrite`).

A forked call starts at once, so a program does things in the order that it would without `fork`. The parent goes on
when the child ends, blocks in I/O, or hands back a `Job`: native code that runs without the GIL.
"""

from __future__ import annotations

import _thread
import atexit
import os
import sys
from contextvars import copy_context
from functools import partial
from types import CellType, FunctionType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from autoc.tasks import waiting
from autoc.tasks.jobs import Job

if TYPE_CHECKING:
    from collections.abc import Callable

Result = TypeVar("Result", covariant=True)
Value = TypeVar("Value")
MOST_FUTURE_THREADS = 64  # beyond them, a future runs in its caller
MOST_PENDING_JOBS = 256  # beyond them, a fork first waits for the oldest
_NOT_DEFERRED = (KeyboardInterrupt, SystemExit)  # a server might never get to its sync


class Task(Generic[Result]):
    """A call that was forked, or started as a future."""

    _error: BaseException | None = None
    _is_done = True
    _cancel: Callable[[], object] | None = None
    _job: Job | None = None
    _scope: Scope | None = None
    _number = 0  # among the forks of its scope
    _is_kept = True  # by the forking function, which may then call `get`

    def __init__(self, value: Any = None) -> None:
        self._value: Result = value
        self._waiters: list[waiting.Waiter] = []

    def get(self) -> Result:
        """Wait for the call, and return its result or raise its exception, which `sync` then leaves alone."""
        if not self._is_done:
            self._wait()
        if self._error is None:
            return self._value
        self._deliver()
        raise self._error

    def _deliver(self) -> None:
        if self._scope:
            self._scope.failures.pop(self._number, None)

    def _run(self, call: Callable[[], object] | None, may_leave_job: bool = False) -> None:
        """Make the call, or with None, finish the job that it left. Any call here may hit the recursion limit."""
        job, self._job = self._job, None
        if job is None and call is None:
            return
        try:
            self._is_done = False
            value: Any = job if call is None else call()
            if type(value) is Job:
                job = value
                if may_leave_job:
                    self._job = job
                    return
                value = job.result()
            self._value, self._is_done = value, True
        except BaseException as error:
            self._error, self._is_done, self._job = error, True, None
            if job:  # Ctrl-C may have come just before its result was asked for
                job.discard()
        self._announce()
        if isinstance(self._error, _NOT_DEFERRED):
            self._deliver()
            raise self._error

    def _run_on_loop(self, call: Callable[[], object], cancel: Callable[[], object] | None) -> None:
        assert self._scope
        self._cancel = cancel
        try:
            self._run(call, may_leave_job=True)
            if self._job and self._number in self._scope.running:  # it has blocked, so its parent may be waiting
                self._run(None)
        finally:
            self._cancel = None

    def _announce(self) -> None:
        if self._scope:
            self._scope.note_end(self)
        while self._waiters:
            waiting.wake_first(self._waiters)

    def _wait(self) -> None:
        self._run(None)
        while not self._is_done:
            waiting.wait_in(self._waiters, lambda: self._is_done)

    def _abandon(self) -> None:
        job, self._job = self._job, None
        if job:
            self._error, self._is_done = waiting.Cancelled(), True
            job.discard()
            self._announce()
        self._wait()


class Scope:
    """The children of one call of a function."""

    def __init__(self) -> None:
        self.count = 0
        self.is_open = True
        self.running: dict[int, Task[Any]] = {}
        self.jobs: list[Task[Any]] = []
        self.failures: dict[int, BaseException] = {}
        self.certain_failure = sys.maxsize  # the first that no `get` can take away

    def __enter__(self) -> Scope:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.is_open = False
        try:
            if not isinstance(error, KeyboardInterrupt):
                self.sync()
        finally:
            if self.running:
                self._cancel()

    def fork(self, call: Callable[[], Value], is_kept: bool = True) -> Task[Value]:
        if not self.is_open:  # in a generator expression that has outlived its function
            value: Any = call()
            return Task(value.result() if type(value) is Job else value)
        task: Task[Value] = Task()
        self.count += 1
        task._scope, task._number, task._is_kept = self, self.count, is_kept
        try:
            if waiting.loop:
                waiting.loop.start(partial(task._run_on_loop, call))
            else:
                task._run(call, may_leave_job=True)
        finally:
            if not task._is_done:
                self.running[task._number] = task
        if task._job:
            self.jobs.append(task)
            if len(self.jobs) > MOST_PENDING_JOBS:
                self.jobs.pop(0)._wait()
        return task

    def note_end(self, task: Task[Any]) -> None:
        self.running.pop(task._number, None)
        if task._error is not None and task._number < self.certain_failure:  # a server must not pile up the rest
            self.failures[task._number] = task._error
            if not task._is_kept and not isinstance(task._error, _NOT_DEFERRED):
                self.certain_failure = task._number

    def sync(self) -> None:
        while self.running:
            for task in list(self.running.values()):
                task._wait()
                self.running.pop(task._number, None)
        self.jobs.clear()
        if self.failures:
            error, self.certain_failure = self.failures[min(self.failures)], sys.maxsize
            self.failures.clear()
            try:
                raise error
            finally:
                del error  # or the traceback would hold it in a cycle

    def _cancel(self) -> None:
        tasks = list(self.running.values())
        for task in tasks:
            if task._job:
                task._job.stop()
            elif task._cancel:
                task._cancel()
        for task in tasks:
            task._abandon()


class Future(Task[Result]):
    _is_done = False
    _is_delivered = False

    def run_here(self, call: Callable[[], object]) -> Future[Result]:
        self._run(call)
        return self

    def _deliver(self) -> None:
        self._is_delivered = True

    def _run_on_thread(self, call: Callable[[], object]) -> None:
        try:
            self.run_here(call)
        except _NOT_DEFERRED:
            self._is_delivered = False  # they can end no other thread, so `get` raises them

    def _announce(self) -> None:
        _futures.pop(self, None)
        super()._announce()

    def __del__(self) -> None:
        if self._error is not None and not self._is_delivered:
            raise self._error  # which the interpreter reports, since nobody asked for it


_futures: dict[Future[Any], int] = {}  # those that are running -> the thread whose event loop has them, or 0


def start(call: Callable[[], Value]) -> Task[Value]:
    task: Future[Value] = Future()
    if waiting.loop:
        waiting.loop.start(lambda cancel: task.run_here(call))
        if not task._is_done:
            _futures[task] = _thread.get_ident()
    elif len(_futures) < MOST_FUTURE_THREADS:
        from threading import Thread

        _futures[task] = 0
        try:
            Thread(target=copy_context().run, args=(task._run_on_thread, call), daemon=True).start()
        except RuntimeError:  # no more threads or stack, or the interpreter is exiting
            del _futures[task]
            task.run_here(call)
    else:
        task.run_here(call)
    return task


def snapshot(call: Callable[[], Value]) -> Callable[[], Value]:
    """A lambda with variables of its own, which start as its present ones. Native code does this by itself."""
    if type(call) is not FunctionType or not call.__closure__ or call.__name__ != "<lambda>":
        return call
    copy = FunctionType(call.__code__, call.__globals__, None, call.__defaults__, tuple(map(_copy, call.__closure__)))
    copy.__kwdefaults__ = call.__kwdefaults__
    return copy


def _copy(cell: CellType) -> CellType:
    try:
        return CellType(cell.cell_contents)
    except ValueError:  # unbound
        return CellType()


@atexit.register
def _finish_futures() -> None:
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        return
    while ours := [task for task, thread in list(_futures.items()) if thread in (0, _thread.get_ident())]:
        for task in ours:
            task._wait()


def _lose_futures() -> None:
    for task, thread in list(_futures.items()):
        if thread != _thread.get_ident():
            task._error = RuntimeError("this future was running in another thread when the process forked")
            task._is_done = task._is_delivered = True
    # A child that inherits a future must not finish it a second time as it exits.
    _futures.clear()


os.register_at_fork(after_in_child=_lose_futures)
