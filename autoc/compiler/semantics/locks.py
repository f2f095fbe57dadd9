"""The type of `cython.pymutex` and `cython.pythread_type_lock`: a lock that is ready when its memory is zero."""

from __future__ import annotations

from autoc.compiler.semantics.types import VOID_POINTER, Field, Pointer, Struct, Type

LOCK = Struct("cython.pymutex", "AcLock")
LOCK.complete = True
LOCK.fields = {"<holder>": Field("<holder>", VOID_POINTER, "holder")}  # a pointer, so that it converts to no object
LOCK_NAMES = {"pymutex": LOCK, "pythread_type_lock": LOCK}


def is_lock(kind: Type) -> bool:
    """A lock, or a pointer to one."""
    return (kind.target if isinstance(kind, Pointer) else kind).origin is LOCK
