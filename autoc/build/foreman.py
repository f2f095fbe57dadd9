"""The worker's main process: it takes jobs from a pipe and forks a builder for each, one per core at most.

It lives in a session of its own and keeps none of the caller's files, so it can outlive a short script without holding
up a shell pipeline. If a caller that was waiting hangs up (Ctrl-C), the foreman ends its whole session.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` would import enum
import gc
import os
import select
import sys
import time

from autoc.build.bytecode_pack import BytecodePack
from autoc.build.channel import Receiver, encode, send
from autoc.build.targets import core_count
from autoc.build.waiting_compiler import WaitingCompiler
from autoc.job import FINGERPRINT, Job, look_up
from autoc_cache import Store, size_cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from autoc.build.standby import Standby

    Request = dict[str, Any]  # see Worker.submit; "number" is None for a prefetch

NICENESS = 10
# What a builder and its translator both need. Importing it once leaves a core for the C compiler to start on.
SHARED_IMPORTS = "ast", "contextlib", "copy", "tokenize", "autoc.build.inputs", "autoc.build.revisions"
REHEARSAL = b"""
def f(double[:] values, int n, items):
    cdef int i
    for i in range(n):
        values[i] += i % n
    return [item * 2 + 1 for item in items]
"""


def main(background: bool, limit: int) -> None:
    gc.disable()  # every process here is short-lived
    _close_inherited()
    if background:
        _detach()
    os.setsid()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    requests, replies = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.meta_path.insert(0, pack := BytecodePack())
    Foreman(requests, replies, background, limit or core_count()).run()
    pack.refresh()
    os._exit(0)


def _close_inherited(*kept: int | None) -> None:
    """By listing, since counting up to the limit takes minutes in some containers."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor not in kept:
            os.closerange(descriptor, descriptor + 1)  # which does not mind that the listing's own is gone


def _detach() -> None:
    """Go on at low priority, in a process that nobody has to wait for."""
    if os.fork():
        os._exit(0)
    os.nice(NICENESS)


def fork(work: "Callable[..., None]", *arguments: object, keep: int | None = None) -> tuple[int, Receiver]:
    """Run `work(*arguments, descriptor to send to)` in a child that keeps no other pipe of ours."""
    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return process, Receiver(reading)
    try:
        _close_inherited(writing, keep)
        work(*arguments, writing)
    finally:
        os._exit(0)


class Translator:
    """A child process that turns a job into C."""

    def __init__(self, job: Job, store: Store) -> None:
        self.job = job
        self.store = store
        self.process: int | None = None

    def start(self) -> None:
        if self.process is None:
            self.process, self.results = fork(self.run)

    def stop(self) -> None:
        if self.process is not None:
            os.kill(self.process, signal.SIGKILL)
            os.waitpid(self.process, 0)
            os.close(self.results.descriptor)
            self.process = None

    def run(self, output: int) -> None:
        from autoc.build.translator import translate

        send(output, translate(self.job, self.store))


class Foreman:
    def __init__(self, requests: int, replies: int, background: bool, limit: int) -> None:
        self.requests: Receiver | None = Receiver(requests)
        self.replies = replies
        os.set_blocking(replies, False)  # the caller may be busy sending
        self.unsent = b""
        self.background = background
        self.limit = limit
        self.queue: list[Request] = []
        self.running: dict[int, tuple[Request, int, Receiver]] = {}
        self.unanswered: set[int] = set()
        self.requested = 0
        self.seen: set[str] = set()
        self.stores: set[str] = set()
        self.kept_for: Store | None = None
        self.standby: Standby | None = None

    def run(self) -> None:
        started = time.time()
        while self.requests or self.running or self.queue:
            self.start_builders()
            sources = [*self.running, *([self.requests.descriptor] if self.requests else [])]
            readable, writable, _ = select.select(sources, [self.replies] if self.unsent else [], [])
            if writable:
                self.flush()
            for descriptor in readable:
                if descriptor in self.running:
                    self.hear_builder(descriptor)
                else:
                    self.hear_caller()
        from autoc_cache.upkeep import evict

        for folder in self.stores:
            evict(Store(folder), size_cap(), keep_since=started)

    def hear_caller(self) -> None:
        assert self.requests
        messages = self.requests.read()
        for request in [None] if messages is None else messages:
            if request is None:
                self.requests = None
                if not self.background:
                    if self.unanswered:
                        os.killpg(0, signal.SIGTERM)
                    _detach()  # the caller is waiting for us to exit; prefetching and eviction go on
                return
            if "preload" in request:
                _find_dependencies(request["sys_path"])
                process, results = fork(_give_head_start, Store(request["preload"]))
                os.close(results.descriptor)
                os.waitpid(process, 0)
                preload(Store(request["preload"]), rehearse=True)
                self.kept_for = Store(request["preload"])
                continue
            self.unanswered.add(request["number"])
            self.requested += 1
            self.seen.add(request["job"]["path"])
            self.stores.add(request["store"])
            _find_dependencies(request["job"]["sys_path"])
            self.queue.append(request)

    def start_builders(self) -> None:
        self.queue.sort(key=lambda request: request["number"] is None)  # what is waited for goes first
        has_many = len(self.queue) + len(self.running) > self.limit or self.requested > 1
        if self.queue and has_many and "autoc.build.builder" not in sys.modules:
            preload(Store(self.queue[0]["store"]))
        while self.queue and len(self.running) < self.limit:
            request = self.queue.pop(0)
            ready, self.standby = self.standby, None
            process, receiver = (ready and ready.start(request)) or fork(serve, request, self.background)
            self.running[receiver.descriptor] = request, process, receiver
        if self.kept_for and self.requests and not self.running and not self.standby:
            from autoc.build import standby

            self.standby = standby.Standby(standby.build, self.kept_for)

    def hear_builder(self, descriptor: int) -> None:
        request, process, receiver = self.running[descriptor]
        messages = receiver.read()
        for kind, content in messages or ():
            if kind == "outcome":
                request["outcome"] = content
                if self.kept_for:
                    self.answer(request, content)
            elif content["path"] not in self.seen:
                self.seen.add(content["path"])
                self.queue.append(request | {"number": None, "job": content})
        if messages is None:
            del self.running[descriptor]
            os.close(descriptor)
            try:
                os.waitpid(process, 0)
            except ChildProcessError:
                pass  # started before we detached
            # Only now, so that the build's CPU time counts as that of a caller who waits.
            killed = {"diagnostics": [("the build process was killed", request["job"]["path"], 0, 0, "")]}
            self.answer(request, request.get("outcome", killed))

    def answer(self, request: "Request", outcome: "dict[str, Any]") -> None:
        if request["number"] in self.unanswered:
            self.unanswered.remove(request["number"])
            self.unsent += encode((request["number"], outcome))
            self.flush()

    def flush(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.replies, self.unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self.unsent = b""


def _give_head_start(store: Store, output: int) -> None:
    if not os.fork():  # so that nobody has to wait for it
        from autoc.build.head_start import build_runtime

        build_runtime(store)


def _find_dependencies(callers_path: list[str]) -> None:
    """Make filelock, and setuptools for a .pyxbld, importable, without letting the user's modules shadow them."""
    entries = [entry for entry in callers_path if entry not in sys.path]
    sys.path += sorted(entries, key=lambda entry: not entry.endswith("-packages"))


def preload(store: Store, rehearse: bool = False) -> None:
    """With many jobs to come, import once what each builder would. A rehearsal adds what the compiler loads late."""
    try:
        FINGERPRINT.exact(store)  # before its compiler is read
        import autoc.build.builder
        import autoc.build.translator
        import autoc.compiler.driver
        import autoc.compiler.passes.loops.order
        import autoc.compiler.passes.speculation.modules

        if rehearse:
            autoc.build.translator.translate(Job("m", "/m.pyx", REHEARSAL, True, {}, {}, "native"), store)
    except Exception:
        pass  # the builders report it


def adopt(request: "Request") -> tuple[Job, Store]:
    """Take on the caller's environment."""
    if os.environ != request["environment"]:
        os.environ.clear()
        os.environ.update(request["environment"])
    _find_dependencies(request["job"]["sys_path"])
    job = Job.__new__(Job)
    vars(job).update(request["job"])
    return job, Store(request["store"])


def serve(request: "Request", background: bool, output: int, translating: tuple[int, Receiver] | None = None) -> None:
    """A builder's life. It translates in a child while it imports what locking and compiling need."""
    job, store = adopt(request)

    def prefetch(modules: list[str]) -> None:
        if request["prefetch"] and modules:
            from autoc.build.translator import imported_jobs

            for other in imported_jobs(job, modules):
                send(output, ("prefetch", vars(other)))

    try:
        os.chdir(request["working_directory"])
        if request["number"] is None and (stored := look_up(store, job)):
            prefetch(stored.manifest["imports"])
            return
        job.key(store)  # memoises autoc's fingerprint, before its compiler is read
        waiting = WaitingCompiler(job, store)
        for name in SHARED_IMPORTS:
            __import__(name)
        translator = Translator(job, store)
        if translating:
            translator.process, translator.results = translating
        translator.start()
        from autoc.build.builder import Builder

        outcome = Builder(job, store, background, request["retry"], translator, waiting, prefetch).run()
    except Exception as error:
        from autoc.build.faults import explain_exception

        outcome = {"diagnostics": [tuple(explain_exception(error, job, store))]}
    send(output, ("outcome", outcome))
