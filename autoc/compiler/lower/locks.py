"""What can be done with a `cython.pymutex`, with or without the GIL."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir.values import Value
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.semantics.locks import LOCK
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, VOID, Pointer

_METHODS = {"acquire": c_operation("ac_mutex_acquire({0})", None, "acquire")._replace(pure=False),
            "release": c_operation("ac_mutex_release({0})", None, "release"),
            "locked": c_operation("ac_mutex_is_held({0})", BINT, "locked")}


def _address(b: Builder, lock: Value) -> Value:
    return lock if isinstance(lock.type, Pointer) else b.compute("&{0}", Pointer(LOCK), lock)


def call_method(b: Builder, lock: Value, name: str, node: ast.Call) -> Value:
    if name not in _METHODS or node.args or node.keywords:
        raise Problem(node, "a lock has the methods acquire(), release() and locked()")
    results = b.perform(_METHODS[name], _address(b, lock)).results
    return results[0] if results else number(0, VOID)


def holding(b: Builder, lock: Value, body: Callable[[], None]) -> None:
    address = _address(b, lock)
    b.perform(_METHODS["acquire"], address)

    def release() -> None:
        b.perform(_METHODS["release"], address)

    b.protect(body, release, release)
