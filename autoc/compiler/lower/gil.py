"""Blocks that take or release the GIL, and put it back on every way out."""

from __future__ import annotations

from collections.abc import Callable

from autoc.compiler.ir.ops import Call, Op, Primitive
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics.types import INT, VOID_POINTER

_TAKE = Primitive("take GIL", "PyGILState_Ensure()", INT, None, gil=False)
_GIVE_BACK = Primitive("drop GIL", "PyGILState_Release((PyGILState_STATE){0})", None, None, gil=False)
_RELEASE = Primitive("drop GIL", "PyEval_SaveThread()", VOID_POINTER, None, gil=False)
_RELEASE_IF_HELD = _RELEASE._replace(code="ac_release_gil()")  # a nogil function does not know what its caller holds
_RESTORE = Primitive("take GIL", "ac_restore_gil({0})", None, None, gil=False)


def held_after(op: Op, held: int) -> int:
    name = op.primitive.name if isinstance(op, Call) else ""
    return {_TAKE.name: 1, _RELEASE.name: 0}.get(name, held)


def holding_gil(b: Builder, body: Callable[[], None]) -> None:
    if b.gil:
        body()
        return
    state = b.call(_TAKE)

    def release() -> None:
        b.perform(_GIVE_BACK, state)
        b.gil = False

    b.gil = True
    b.protect(body, release, release)


def without_gil(b: Builder, body: Callable[[], None]) -> None:
    if b.section and not b.gil:
        body()
        return
    state = b.call(_RELEASE if b.gil else _RELEASE_IF_HELD)
    gil = b.gil

    def restore() -> None:
        b.perform(_RESTORE, state)
        b.gil = gil

    b.gil = False
    b.inference.releases_gil = True
    b.protect(body, restore, restore)
