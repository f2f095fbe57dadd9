"""A C compiler that starts before the source is translated, while a core is idle.

Starting one and loading the precompiled header are a quarter of a small module's compilation, and an edit seldom
changes the command. So that of the module's last build is run at once, and waits at a gate: an #include of its standard
input. Nothing is sent through the gate, because a wrapper such as ccache reads every file twice.

Its files have no names, since the build has no folder yet. For the same reason, this imports next to nothing.
"""

import os

from autoc.job import INTERPRETER, Job
from autoc_cache import Store, key_of, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager

FIRST_LINE = b'#include "autoc.h"'
LAST_LINE = b"\n#define AC_WHOLE_UNIT\n"  # a compiler that runs in a server does not wait at the gate
SOURCE = b'%s\n#include "/dev/stdin"\n#include "%s"\n#ifndef AC_WHOLE_UNIT\n#error\n#endif\n'


class WaitingCompiler:
    def __init__(self, job: Job, store: Store) -> None:
        self.store = store
        self.memo = key_of("compiler command", job.path, INTERPRETER)
        self.unused: list[int] = []  # its process. It is in a list so that only one thread gets it
        self.command: list[str] = store.recall(self.memo) or []
        self.folders = _existing_folders(self.command)
        if self.command:
            try:
                self._start()
            except OSError:
                pass  # that compiler has gone, for one

    def _start(self) -> None:
        self.place = f"/proc/{os.readlink('/proc/self')}/fd/"
        folder = self.store.subfolder("scratch")
        source, self.unit, self.rule, self.object = (
            f"{self.place}{os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)}" for _ in range(4))
        with open(source, "wb") as file:
            file.write(SOURCE % (FIRST_LINE, self.unit.encode()))
            self.started = os.fstat(file.fileno()).st_ctime_ns  # by the clock that stamps the headers
        gate, self.latch = os.pipe()
        command = [*self.command, "-MMD", "-MT", "unit", "-MF", self.rule, "-c", source, "-o", self.object]
        self.unused.append(os.posix_spawnp(command[0], command, os.environ,
                                           file_actions=[(os.POSIX_SPAWN_DUP2, gate, 0)]))
        os.close(gate)

    def compile(self, command: list[str], unit: str, stem: str,
                core: "Callable[[], AbstractContextManager[None]]") -> bool:
        """Make a unit's object and make rule, if it can. An ordinary compiler is left to explain a failure."""
        if command != self.command or _existing_folders(command) != self.folders:
            self.store.remember(self.memo, command)
            return False
        try:
            process = self.unused.pop()
        except IndexError:
            return False
        _write(self.unit, read_file(unit).removeprefix(FIRST_LINE) + LAST_LINE)
        with core():
            if not self._finish(process) or not (code := read_file(self.object)):
                return False
        _write(f"{stem}.o", code)
        _write(f"{stem}.d", b" ".join(word for word in read_file(self.rule).split(b" ")
                                      if not word.startswith((b"/dev/stdin", self.place.encode()))))
        return True

    def dismiss(self) -> None:
        while self.unused:
            self._finish(self.unused.pop())

    def _finish(self, process: int) -> bool:
        os.close(self.latch)
        return os.waitpid(process, 0)[1] == 0


def _existing_folders(command: list[str]) -> list[str]:
    """A compiler disregards those that are missing when it starts, and a .pyxbld may make one."""
    return [word for word in command if os.path.isdir(word.removeprefix("-I"))]


def _write(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)
