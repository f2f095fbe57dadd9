"""Keeps the C compiler from vectorising a loop that does little but add up floats.

It must add them in order, so it would take each vector apart again. That gains nothing, and short loops pay dearly.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Local, Place, Value
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.structure import Loop, Nest, append, is_call
from autoc.compiler.passes.loops.terms import uncast
from autoc.compiler.semantics.types import Float

_MOST_STEPS_PER_SUM = 4  # arithmetic on floats, which takes no longer than waiting for the last addition
_CHEAP = ("{0}", "{0} + {1}", "{0} - {1}", "{0} * {1}", "{0} * {0}")
_KEEP_LOOP = c_operation("AC_KEEP_LOOP", None, "keep loop")


def _variable(value: Value | None) -> object:
    """What tells a local, or a member of a local struct, from the others; else None."""
    if isinstance(value, Place) and value.template.startswith("{0}.") and isinstance(value.operands[0], Local):
        return value.template, value.operands[0]
    return value if isinstance(value, Local) else None


def _count_sums(loop: Loop) -> int:
    """The float variables that a trip reads before it sets them."""
    read, written, carried = set[object](), set[object](), set[object]()
    for op in loop.ops:
        if isinstance(op, ops.Assign) and isinstance(op.results[0].type, Float):
            read |= {_variable(op.arguments[0])} - written
        elif isinstance(op, ops.Write) and (variable := _variable(op.arguments[0])):
            written |= {variable}
            carried |= {variable} & read
    return len(carried)


def keep_sums_scalar(nest: Nest) -> None:
    for loop in nest.loops:
        if not (loop.is_innermost and loop.counted() and (sums := _count_sums(loop))):
            continue
        steps = [uncast(op.primitive.code) if is_call(op, "c") else "" for op in loop.ops
                 if isinstance(op, ops.Call) and any(isinstance(result.type, Float) for result in op.results)]
        if all(step in _CHEAP for step in steps) and sum(step != "{0}" for step in steps) <= _MOST_STEPS_PER_SUM * sums:
            append(loop.latches[0], ops.Call(_KEEP_LOOP, []))
