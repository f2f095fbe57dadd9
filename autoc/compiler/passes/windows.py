"""Drops the memoryview objects that nothing uses, and puts on the stack those that are only looked at."""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Local, Place, Temp, Value
from autoc.compiler.lower.coerce import function_of
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.windows import HOLD_FOR_LOOP, LEASE, LEND, MAKE, lend
from autoc.compiler.semantics.memoryviews import MemoryView


def _passes(op: ops.Op, window: Temp) -> bool:
    """A C function copies the parts out of a view, unless it takes it as a plain object."""
    callee = (called := c_callee(op)) and function_of(called.type)
    if not callee:
        return False
    return all(isinstance(parameter.type, MemoryView)
               for parameter, argument in zip(callee.parameters, op.arguments[1:], strict=False) if argument is window)


def _only_looks(op: ops.Op, window: Temp) -> bool:
    return _passes(op, window) or (isinstance(op, ops.Call) and op.primitive.name in ("is", "use view"))


def _lasting_leases(function: ops.Function, objects_last: bool) -> set[Value]:
    """Those that a loop over their view cannot end: that of a variable which is bound in one place, or an object's."""
    writes = Counter(op.arguments[0] for op in function.ops() if isinstance(op, ops.Write))
    lasting: set[Value] = {place for place, count in writes.items() if count == 1 and isinstance(place, Local)}
    for op in function.ops():
        if isinstance(op, ops.Assign) and op.results[0].type is LEASE and (
                op.arguments[0] in lasting or (objects_last and isinstance(op.arguments[0], Place))):
            lasting.add(op.results[0])
    return lasting


def _drop_needless_holds(function: ops.Function) -> None:
    """Without the GIL nothing owns the object that a loop reads from an attribute, and a call may replace it."""
    holds = [op for op in function.ops() if isinstance(op, ops.Call) and op.primitive.name == HOLD_FOR_LOOP]
    if not holds:
        return
    lasting = _lasting_leases(function, objects_last=all(
        op.primitive.pure for block in function.blocks if block.depth for op in block.ops if isinstance(op, ops.Call)))
    needless = {hold for hold in holds if hold.arguments[1] in lasting}
    for block in function.blocks:
        block.ops = [op for op in block.ops if op not in needless]


def simplify_windows(function: ops.Function) -> None:
    makers = [op for op in function.ops() if isinstance(op, ops.Call) and op.primitive.name in (MAKE, LEND)]
    _drop_needless_holds(function)
    if not makers:
        return
    from autoc.compiler.passes.loops.structure import leaves  # few modules need it

    users: dict[Temp, list[ops.Op]] = {maker.results[0]: [] for maker in makers}
    for op in function.ops():
        for temp in op.uses():
            users.get(temp, []).append(op)
    lasting = _lasting_leases(function, objects_last=True)
    unused = {maker for maker in makers if not users[maker.results[0]]}
    for block in function.blocks:
        block.ops = [op for op in block.ops if op not in unused]
    for maker in makers:
        window = maker.results[0]
        readers = [op for op in users[window] if any(window in leaves(value) for value in op.arguments)]
        # The other users need only its memory. One that lives across a `yield` would lose its stack.
        if maker.primitive.name == MAKE and not function.generator and all(
                _only_looks(op, window) for op in (readers if maker.arguments[0] in lasting else users[window])):
            lend(function, maker)
        if all(_passes(op, window) for op in readers) and maker.primitive.name == LEND:
            maker.primitive = maker.primitive._replace(
                code=maker.primitive.code.replace("ac_lend_slice(", "ac_pass_slice("))
