"""Turns integer division by something that a loop leaves alone into multiplication by its reciprocal.

Finding that is a division itself, so it waits until the loop has done a few.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower.arithmetic import division_of, division_type
from autoc.compiler.passes.loops.invariants import Invariants
from autoc.compiler.passes.loops.structure import Loop, Nest, append
from autoc.compiler.passes.remainders import subtract_first, sums_in
from autoc.compiler.semantics.types import INT, ULONG_LONG


def _use_reciprocal(loop: Loop, op: ops.Call, sums: set[Value]) -> None:
    kind = division_of(op)
    c_type = division_type(kind, op.results[0].type, *(value.type for value in op.arguments))
    state = loop.function.temp(ULONG_LONG), loop.function.temp(INT)
    for temp in state:
        append(loop.opening, ops.Assign(temp, Const("0", temp.type)))
    code = (f"!__builtin_constant_p({{1}}) && AC_HAS_RECIPROCAL({c_type}, {{1}}, {{2}}, {{3}}) ? "
            f"AC_{kind}_BY_RECIPROCAL({c_type}, {{0}}, {{1}}, {{2}}) : {op.primitive.code}")
    op.primitive, op.arguments = op.primitive._replace(code=code), (*op.arguments, *state)
    subtract_first(op, kind, sums)


def use_reciprocals(nest: Nest) -> bool:
    """Whether any division was changed."""
    divisions = [(block, op) for block in nest.function.blocks if block.depth for op in block.ops
                 if isinstance(op, ops.Call) and division_of(op) and not isinstance(op.arguments[1], Const)]
    changed, sums = False, sums_in(nest.function) if divisions else set()
    for block, op in divisions:
        loops = [loop for loop in nest.around(block) if Invariants(nest, loop).has(op.arguments[1])]
        if any(loop.counted() for loop in loops):  # a `while` that divides, as for digits, tends to end soon
            _use_reciprocal(loops[0], op, sums)
            changed = True
    return changed
