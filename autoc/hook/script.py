"""Compiling the functions of a script while it runs.

A script defines its functions and calls them in one body, so they must be attached between its statements. Nothing
reports a new function on every Python, so we trace the script's own frame, as far as its last definition.

Tracing slows code down and makes native functions run their bytecode. So whenever the script calls anything, the trace
turns itself off, and leaves a token in the callee's frame that turns it on again when that frame dies.
"""

import _thread
import sys

from autoc.hook import Options, note_execution, threads
from autoc.hook.upgrade import PythonLoader, Upgrade

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, ModuleType
    from typing import Any

EVENT_BUDGET = 2000  # more means a loop at the top level, which deserves to run untraced
POLL_SECONDS = 0.05


def take_on(frame: "FrameType", loader: object, options: Options) -> None:
    """Give the script that is running in `frame` what `loader` would have given it."""
    if isinstance(loader, PythonLoader):
        _adopt(frame, loader.path, options)
    elif options.mode == "off":
        from autoc.hook.forking import ScopingLoader, give_scopes

        if isinstance(loader, ScopingLoader):
            give_scopes(frame, loader.get_data(loader.path))


def _adopt(frame: "FrameType", path: str, options: Options) -> None:
    """Take on the script that is running in `frame`. Whatever goes wrong, it stays bytecode."""
    try:
        upgrade = Upgrade(options.job("__main__", path, cython=False), options, frame.f_globals)
        if upgrade.code != frame.f_code:
            from autoc.hook.forking import give_scopes

            if not give_scopes(frame, upgrade.job.source):  # edited since it started, or rewritten by some tool
                return
        upgrade.start(frame.f_code)
    except (ImportError, OSError, SyntaxError):
        return
    note_execution(sys.modules[frame.f_globals["__name__"]], upgrade)
    Follower(upgrade, frame).start()


def run(path: str, module: "ModuleType", options: Options) -> None:
    """Run a script from its start."""
    upgrade = Upgrade(options.job("__main__", path, cython=False), options, vars(module))
    upgrade.start(upgrade.code)
    note_execution(module, upgrade)

    def on_entry(frame: "FrameType", event: str, argument: object) -> "Any":
        sys.settrace(None)
        Follower(upgrade, frame).start()
        return frame.f_trace

    if sys.gettrace() is None:
        sys.settrace(on_entry)
    exec(upgrade.code, vars(module))


class Follower:
    def __init__(self, upgrade: Upgrade, frame: "FrameType") -> None:
        self.upgrade = upgrade
        self.frame = frame
        self.budget = EVENT_BUDGET
        self.tracing = False
        # The last line of each `def` and `class` that the script has yet to pass, the nearest at the end.
        definitions = [constant for constant in frame.f_code.co_consts if isinstance(constant, type(frame.f_code))]
        self.ends = sorted((_last_line(code) for code in definitions if code.co_name != "__annotate__"
                            and code.co_name not in ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")),
                           reverse=True)

    def start(self) -> None:
        self.catch_up()
        self.upgrade.attach(body_is_done=not self.ends, between_statements=False)
        if self.ends and sys.gettrace() is None:  # under a debugger or coverage, bytecode runs anyway
            self.tracing = True
            self.frame.f_trace = self.on_line
            sys.settrace(self.on_call)

    def catch_up(self) -> bool:
        """Note the definitions that the script has passed, and tell whether there were any."""
        before = len(self.ends)
        while self.ends and self.ends[-1] < (self.frame.f_lineno or 0):
            self.ends.pop()
        return len(self.ends) < before

    def on_line(self, frame: "FrameType", event: str, argument: object) -> "Any":
        if event == "return":
            self.ends.clear()
        if self.catch_up() or not self.ends:
            self.upgrade.attach(body_is_done=not self.ends)
        self.budget -= 1
        if not self.ends or self.budget < 0:
            self.stop()
        return frame.f_trace

    def on_call(self, frame: "FrameType", event: str, argument: object) -> "Any":
        sys.settrace(None)
        self.budget -= 1
        # A generator's frame outlives the call, and so would its token.
        if self.budget < 0 or frame.f_code.co_flags & 0x2A0:  # CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
            self.stop()
            return None
        return Token(self)

    def resume(self) -> None:
        if self.tracing and sys.gettrace() is None and self.frame.f_trace == self.on_line:
            sys.settrace(self.on_call)

    def stop(self) -> None:
        self.tracing = False
        self.frame.f_trace = None
        if sys.gettrace() == self.on_call:
            sys.settrace(None)
        if self.ends:
            try:
                threads.start(self.poll)
            except RuntimeError:
                pass  # no more threads: the later functions stay bytecode

    def poll(self) -> None:
        """The way without tracing: a function turns native soon after its definition."""
        while self.ends:
            threads.pause(POLL_SECONDS)
            if self.catch_up():
                self.upgrade.attach(body_is_done=not self.ends, between_statements=False)


class Token:
    """Stands as a frame's trace function, to learn when the frame dies."""

    def __init__(self, follower: Follower) -> None:
        self.follower = follower
        self.thread = _thread.get_ident()

    def __call__(self, frame: "FrameType", event: str, argument: object) -> "Token":
        return self

    def __del__(self) -> None:
        if not sys.is_finalizing() and self.thread == _thread.get_ident():
            self.follower.resume()


def _last_line(code: "CodeType") -> int:
    nested = [_last_line(constant) for constant in code.co_consts if isinstance(constant, type(code))]
    return max([code.co_firstlineno, *nested, *(line for _, _, line in code.co_lines() if line)])
