"""Drops the memoryview objects that nothing uses, and puts on the stack those that are only looked at."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.coerce import function_of
from autoc.compiler.lower.windows import LEND, MAKE, lend
from autoc.compiler.semantics.memoryviews import MemoryView


def _only_looks(op: ops.Op, window: Temp) -> bool:
    """A C function copies the parts out of a view, unless it takes it as a plain object."""
    if not isinstance(op, ops.Call):
        return False
    if op.primitive.name == "call C" and (callee := function_of(op.arguments[0].type)):
        return all(isinstance(parameter.type, MemoryView)
                   for parameter, argument in zip(callee.parameters, op.arguments[1:], strict=False)
                   if argument is window)
    return op.primitive.name in ("is", "use view")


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
        window = maker.results[0]
        # One that lives across a `yield` would lose its stack.
        if maker.primitive.name == MAKE and not function.generator and all(
                _only_looks(op, window) for op in users[window]):
            lend(function, maker)
