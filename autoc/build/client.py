"""Starting a worker and talking to it. This runs in the user's process, so it imports next to nothing."""

import os
import select
import sys

import autoc_cache
from autoc.build.channel import Receiver, send
from autoc.job import PACKAGE_FOLDER, Job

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


def _environment() -> dict[str, str]:
    """Another thread may be removing a variable."""
    return {name: value for name in os.environ if (value := os.environ.get(name)) is not None}


class Worker:
    """A process that builds jobs. A reply is (the job's number, its outcome).

    An outcome has "manifest" and "paths" (of the inputs), or "diagnostics".
    """

    def __init__(self, background: bool, limit: int | None = None) -> None:
        environment = {name: value for name, value in _environment().items()
                       if name in KEPT_VARIABLES or not name.startswith("PYTHON")}
        environment["PYTHONHASHSEED"] = "0"  # equal sources give equal C
        arguments = [sys.executable, "-S", "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", BOOTSTRAP, PACKAGE_FOLDER,
                     os.path.dirname(autoc_cache.__path__[0]), "background" if background else "wait", str(limit or 0)]
        their_input, self.requests = os.pipe()
        replies, their_output = os.pipe()
        self.replies = Receiver(replies)
        self.submitted = 0
        try:
            self.process: int | None = os.posix_spawn(sys.executable, arguments, environment, file_actions=[
                (os.POSIX_SPAWN_DUP2, their_input, 0),
                (os.POSIX_SPAWN_DUP2, their_output, 1),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ])
        except BaseException:
            self.abandon()
            raise
        finally:
            os.close(their_input)
            os.close(their_output)
        self.background = background

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def submit(self, job: Job, store: autoc_cache.Store, prefetch: bool = False, retry: bool = False) -> int:
        """`prefetch`: also build the .pyx modules that it imports. `retry`: disregard a stored failure."""
        self.submitted += 1
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            folder = "/"
        send(self.requests, {
            "number": self.submitted, "job": vars(job), "store": store.folder, "prefetch": prefetch, "retry": retry,
            "environment": _environment(), "working_directory": folder,
        })
        return self.submitted

    def preload(self, store: autoc_cache.Store) -> None:
        """For a worker that is kept: import now what each of its jobs would."""
        send(self.requests, {"preload": store.folder, "sys_path": [each for each in sys.path if isinstance(each, str)]})

    def receive(self, seconds: float | None) -> "list[tuple[int, dict[str, Any]]] | None":
        """The replies that arrive within a time, or None if the worker has gone."""
        if self.background:
            self.reap()  # it has left a child to do the work
        poller = select.poll()
        poller.register(self.replies.descriptor, select.POLLIN)
        return self.replies.read() if poller.poll(None if seconds is None else seconds * 1000) else []

    def close(self) -> None:
        """Hang up. That cancels the jobs that were waited for and are not done."""
        try:
            send(self.requests, None)  # closing is not enough if a fork shares the pipe
        except OSError:
            pass
        self.abandon()
        self.reap()

    def abandon(self) -> None:
        os.close(self.requests)
        os.close(self.replies.descriptor)

    def reap(self) -> None:
        process, self.process = self.process, None
        try:
            if process is not None:
                os.waitpid(process, 0)
        except ChildProcessError:
            pass  # the program ignores SIGCHLD, or waits for all its children
