"""Rewrites for generator expressions that run inline."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.semantics.types import BINT


@rewrites("leave generator")
def leave(s: Specialiser, op: ops.Call) -> bool:
    """A twin never pushes the generator's frame."""
    return s.is_quick


@rewrites("add number to sum")
def add_to_sum(s: Specialiser, op: ops.Call) -> bool:
    state, item = op.arguments
    if item not in s.raw or s.kind(item) not in "idb":
        return False
    code = f"ac_sum_{'float' if s.kind(item) == 'd' else 'int'}(&{{0}}, {{1}})"
    s.add(ops.Call(Primitive(op.primitive.name, code, BINT, None, pure=True), [s.value(state), s.raw[item]],
                   [s.own(op.results[0])]))
    s.note_effect(runs_code=False)
    s.note_gain(in_arithmetic=True)
    return True


@rewrites("sum result")
def sum_result(s: Specialiser, op: ops.Call) -> bool:
    """Only for ints: where floats are expected, an empty sum is still the int 0."""
    state, result = s.value(op.arguments[0]), op.results[0]
    if s.kind(result) != "i":
        return False
    s.guard("{0}.phase == AC_SUM_WHOLE", [state])
    s.define(result, s.compute("{0}.whole", rules.TYPES["i"], state))
    return True
