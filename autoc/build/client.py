"""Starting a worker and talking to it. This runs in the user's process, so it imports next to nothing.

A helper thread may run it while the program has mocks in `os`, so it calls `posix`.
"""

import errno
import os
import posix
import select
import sys

import autoc_cache
from autoc.build.channel import Receiver, send
from autoc.job import PACKAGE_FOLDER, Job, search_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The worker skips `site`, and takes our two packages from where we did. Its packages are made by hand because running
# autoc/__init__.py would load the hook, which a worker has no use for.
BOOTSTRAP = """\
import sys
sys.modules["autoc"] = autoc = type(sys)("autoc")
autoc.__path__ = [sys.argv[1]]
sys.path.append(sys.argv[2])
from autoc.build.foreman import main
main(background=sys.argv[3] == "background", limit=int(sys.argv[4]))
"""
# Other PYTHON* variables are meant for the user's program.
KEPT_VARIABLES = ("PYTHONHOME", "PYTHONPLATLIBDIR", "PYTHONPYCACHEPREFIX")
INTERPRETER_NAME = f"python{sys.version_info.major}.{sys.version_info.minor}{sys.abiflags}"
STORE_HOME = os.path.dirname(autoc_cache.__path__[0])  # holds that package


class Surroundings:
    """What a build needs to know of this process. One that is put off keeps those of its import."""

    def __init__(self) -> None:
        # Another thread may be removing a variable.
        self.environment = {name: value for name in os.environ if (value := os.environ.get(name)) is not None}
        # In a program that embeds Python, such as uWSGI, the executable is that program, or unknown.
        is_python = os.path.basename(sys.executable or "").lower().startswith("python")
        self.interpreter = sys.executable if is_python else f"{sys.base_exec_prefix}/bin/{INTERPRETER_NAME}"
        try:
            self.working_directory = os.getcwd()
        except FileNotFoundError:
            self.working_directory = "/"


def _identity(descriptor: int) -> tuple[int, int] | None:
    try:
        status = posix.fstat(descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Worker:
    """A process that builds jobs. A reply is (the job's number, its outcome).

    An outcome has "manifest" and "paths" (of the inputs), or "diagnostics".
    """

    def __init__(self, background: bool, limit: int | None = None, surroundings: Surroundings | None = None) -> None:
        surroundings = surroundings or Surroundings()
        environment = {name: value for name, value in surroundings.environment.items()
                       if name in KEPT_VARIABLES or not name.startswith("PYTHON")}
        environment["PYTHONHASHSEED"] = "0"  # equal sources give equal C
        arguments = [surroundings.interpreter, "-S", "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", BOOTSTRAP,
                     PACKAGE_FOLDER, STORE_HOME, "background" if background else "wait", str(limit or 0)]
        their_input, self.requests = posix.pipe()
        replies, their_output = posix.pipe()
        self.replies = Receiver(replies)
        self.pipes = {descriptor: _identity(descriptor) for descriptor in (self.requests, replies)}
        self.submitted = 0
        try:
            self.process: int | None = posix.posix_spawn(arguments[0], arguments, environment, file_actions=[
                (os.POSIX_SPAWN_DUP2, their_input, 0),
                (os.POSIX_SPAWN_DUP2, their_output, 1),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ])
        except BaseException:
            self.abandon()
            raise
        finally:
            posix.close(their_input)
            posix.close(their_output)
        self.background = background

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def submit(self, job: Job, store: autoc_cache.Store, prefetch: bool = False, retry: bool = False,
               surroundings: Surroundings | None = None) -> int:
        """`prefetch`: also build the .pyx modules that it imports. `retry`: disregard a stored failure."""
        self.submitted += 1
        surroundings = surroundings or Surroundings()
        self._send({
            "number": self.submitted, "job": vars(job), "store": store.folder, "prefetch": prefetch, "retry": retry,
            "environment": surroundings.environment, "working_directory": surroundings.working_directory,
        })
        return self.submitted

    def preload(self, store: autoc_cache.Store) -> None:
        """For a worker that is kept: import now what each of its jobs would."""
        self._send({"preload": store.folder, "sys_path": search_path()})

    def receive(self, seconds: float | None) -> "list[tuple[int, dict[str, Any]]] | None":
        """The replies that arrive within a time, or None if the worker has gone."""
        if self.background:
            self.reap()  # it has left a child to do the work
        if self._still_has(self.replies.descriptor) and not self.has_news(seconds):
            return []
        return self.replies.read() if self._still_has(self.replies.descriptor) else None

    def has_news(self, seconds: float | None) -> bool:
        """Whether it replies or ends within a time."""
        if not hasattr(select, "poll"):  # eventlet removes it. Only its own `select` takes descriptors above 1023
            return bool(select.select([self.replies.descriptor], [], [], seconds)[0])
        poller = select.poll()
        poller.register(self.replies.descriptor, select.POLLIN)
        return bool(poller.poll(None if seconds is None else seconds * 1000))

    def close(self) -> None:
        """Hang up. That cancels the jobs that were waited for and are not done."""
        try:
            self._send(None)  # closing is not enough if a fork shares the pipe
        except OSError:
            pass
        self.abandon()
        self.reap()

    def abandon(self) -> None:
        for descriptor in filter(self._still_has, self.pipes):
            posix.close(descriptor)

    def _send(self, message: object) -> None:
        if not self._still_has(self.requests):
            raise OSError(errno.EBADF, "the program has closed the pipe to it")
        send(self.requests, message)

    def _still_has(self, descriptor: int) -> bool:
        """A daemon closes every descriptor, and its own files then get their numbers."""
        return _identity(descriptor) == self.pipes[descriptor]

    def reap(self) -> None:
        process, self.process = self.process, None
        try:
            if process is not None:
                posix.waitpid(process, 0)
        except ChildProcessError:
            pass  # the program ignores SIGCHLD, or waits for all its children
