"""The hook's helper threads, which the program should not notice. See also glimpses.py.

They import nothing, since the program may be going through `sys.modules`.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` would import enum
from _thread import allocate_lock, start_new_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

FAULTS = {signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL}


def start(work: "Callable[..., object]", *arguments: object) -> None:
    """The thread takes no signals: the program may block one, to wait for it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals() - FAULTS)
        start_new_thread(work, arguments)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def pause(seconds: float) -> None:
    """Not time.sleep, which the program's tests may have replaced with a mock."""
    with (lock := allocate_lock()):
        lock.acquire(timeout=seconds)
