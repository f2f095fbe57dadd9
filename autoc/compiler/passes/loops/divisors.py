"""Turns integer division by something that a loop leaves alone into multiplication by its reciprocal."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Const, Temp, Value
from autoc.compiler.lower.arithmetic import division_of
from autoc.compiler.passes.loops.structure import Loop, Nest, append, compute
from autoc.compiler.passes.loops.terms import division_type, is_arithmetic
from autoc.compiler.semantics.types import ULONG_LONG

_FEWEST_TRIPS = 4  # finding the reciprocal is a division itself


def _c_type(op: Op) -> str:
    return division_type(division_of(op), op.results[0].type, *(value.type for value in op.arguments))


class _Hoister:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.definitions = {op.results[0]: op for op in loop.ops if len(op.results) == 1}

    def steps(self, value: Value, depth: int = 0) -> list[Op] | None:
        """The ops of the loop that give the value, if they give the same on every trip."""
        if self.loop.is_invariant(value):
            return []
        op = self.definitions.get(value) if isinstance(value, Temp) and self.loop.changes[value] == 1 else None
        if not op or depth > 4 or not (isinstance(op, ops.Assign) or is_arithmetic(op)):
            return None
        earlier = [self.steps(argument, depth + 1) for argument in op.arguments]
        return None if None in earlier else [*(step for steps in earlier for step in steps or ()), op]

    def reciprocal(self, division: ops.Call, steps: list[Op]) -> Temp:
        loop, copies = self.loop, dict[Value, Value]()
        for step in steps:
            copy = step.copy()
            copy.arguments = tuple(copies.get(argument, argument) for argument in step.arguments)
            copies[step.results[0]] = result = loop.function.temp(step.results[0].type)
            copy.results = (result,)
            append(loop.opening, copy)
        divisor = copies.get(division.arguments[1], division.arguments[1])
        code = f"AC_RECIPROCAL({_c_type(division)}, {{0}})"
        counted = loop.counted() if loop.is_innermost else None
        if counted:
            code = f"{{1}} < {{2}} && (uint64_t){{2}} - {{1}} >= {_FEWEST_TRIPS} ? {code} : 0"
        return compute(loop.function, loop.opening, code, ULONG_LONG, divisor, *counted or ())


def use_reciprocals(nest: Nest) -> bool:
    """Whether any division was changed."""
    changed = False
    hoisters: dict[Loop, _Hoister] = {}
    for block in nest.function.blocks:
        for op in block.ops if block.depth else ():
            if not (kind := division_of(op)) or not isinstance(op, ops.Call) or isinstance(op.arguments[1], Const):
                continue
            for loop in nest.around(block):
                hoister = hoisters.get(loop) or hoisters.setdefault(loop, _Hoister(loop))
                if (steps := hoister.steps(op.arguments[1])) is not None:
                    quick = f"AC_{kind}_BY_RECIPROCAL({_c_type(op)}, {{0}}, {{1}}, {{2}})"
                    code = f"!__builtin_constant_p({{1}}) && ac_likely({{2}}) ? {quick} : {op.primitive.code}"
                    op.arguments += (hoister.reciprocal(op, steps),)
                    op.primitive, changed = op.primitive._replace(code=code), True
                    break
    return changed
