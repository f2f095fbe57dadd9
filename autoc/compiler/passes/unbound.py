"""Drops the check of a variable that is bound on every path, and notes stores to one that is bound on none."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops


def remove_unbound_checks(function: ops.Function) -> None:
    if not function.variables:
        return
    # Two facts for each slot: it may be unbound (the low bit), and it may be bound.

    def transfer(op: ops.Op, facts: int) -> int:
        if not isinstance(op, ops.Load | ops.Store):
            return facts
        shift = 2 * op.variable.slot
        return facts & ~(3 << shift) | (2 if isinstance(op, ops.Load) or op.arguments else 1) << shift

    bound = {variable.slot for variable in function.bound_on_entry}
    start = sum((2 if slot in bound else 1) << 2 * slot for slot in range(function.slots))
    for op, facts in flow.forward(function, start, transfer).items():
        if isinstance(op, ops.Load) and not facts >> 2 * op.variable.slot & 1:
            op.handler = None
        elif isinstance(op, ops.Store):
            op.fresh, op.rebinds = (not facts >> 2 * op.variable.slot & bit for bit in (2, 1))
    flow.prune(function)
