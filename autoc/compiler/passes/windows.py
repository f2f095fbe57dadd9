"""Drops the memoryview objects that nothing uses, and puts on the stack those that are only looked at."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.windows import LEND, MAKE, lend


def _only_looks(op: ops.Op) -> bool:
    """A C function copies the parts out of a view that it is given."""
    return isinstance(op, ops.Call) and op.primitive.name in ("call C", "is", "use view")


def simplify_windows(function: ops.Function) -> None:
    makers = [op for op in function.ops() if isinstance(op, ops.Call) and op.primitive.name in (MAKE, LEND)]
    if not makers:
        return
    users: dict[Temp, list[ops.Op]] = {maker.results[0]: [] for maker in makers}
    for op in function.ops():
        for temp in op.uses():
            users.get(temp, []).append(op)
    unused = {maker for maker in makers if not users[maker.results[0]]}
    for block in function.blocks:
        block.ops = [op for op in block.ops if op not in unused]
    for maker in makers:
        # One that lives across a `yield` would lose its stack.
        if maker.primitive.name == MAKE and not function.generator and all(map(_only_looks, users[maker.results[0]])):
            lend(function, maker)
