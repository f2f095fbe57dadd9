"""What the integers of a counted loop are on its first and last trip, worked out before it starts."""

from __future__ import annotations

import re
from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Local, Temp, Value, literal_of
from autoc.compiler.passes.loops.structure import Loop, compute
from autoc.compiler.passes.loops.terms import uncast
from autoc.compiler.semantics.types import Float, Int, Type

_ARITHMETIC = re.compile(r"[-+*&|^~(){}\d ]*").fullmatch
_OFFSETS = {"{0}": (0,), "{0} + {1}": (0, 1), "{0} - {1}": (0,)}  # code -> the operands that the result moves with


def is_integer_arithmetic(op: Op) -> bool:
    """Of a kind that cannot trap."""
    return (isinstance(op, ops.Call) and op.primitive.name == "c" and bool(_ARITHMETIC(uncast(op.primitive.code)))
            and all(isinstance(value.type, Int) for value in (*op.arguments, *op.results)))


class Ends:
    """Of the values that stay the same, whose ends are one value, and of those that move with the counter."""

    def __init__(self, loop: Loop, definitions: Counter[Temp], counter: Temp, limit: Value, step: int = 1,
                 greatest_slope: int = 1) -> None:
        self.loop, self.definitions, self.greatest_slope = loop, definitions, greatest_slope
        self.block = Block(loop.head.depth - 1, loop.head.cold)  # computes them
        sign, back, distance = ("+", "-", "(uint64_t){1} - {0}") if step > 0 else ("-", "+", "(uint64_t){0} - {1}")
        last = f"{{1}} {back} 1" if abs(step) == 1 else f"{{0}} {sign} ({distance} - 1) / {abs(step)} * {abs(step)}"
        self.last = self.compute(last, counter.type, counter, limit)
        self.slopes: dict[Value, int] = {}  # how far a value moves when the counter moves by one, unless that is 1
        self.known: dict[Value, tuple[Value, Value]] = {counter: (counter, self.last)}
        self.sources: dict[Value, tuple[Value, bool]] = {}  # what each moves with, and whether it adds an offset

    def compute(self, code: str, kind: Type, *arguments: Value) -> Temp:
        return compute(self.loop.function, self.block, code, kind, *arguments)

    def of(self, value: Value) -> tuple[Value, Value] | None:
        return (value, value) if self.loop.is_invariant(value) else self.known.get(value)

    def _note_slope(self, target: Value, code: str, operands: tuple[Value, ...], moving: int) -> bool:
        factor = literal_of(operands[1 - moving]) if code == "{0} * {1}" else int(moving in _OFFSETS.get(code, ()))
        slope = factor * self.slopes.get(operands[moving], 1) if isinstance(factor, int) else 0
        if 1 < slope <= self.greatest_slope:
            self.slopes[target] = slope
        return 0 < slope <= self.greatest_slope

    def follow(self, op: Op, on_every_trip: bool) -> None:
        """Note the ends of what the op sets. Narrow integers are left out: they could wrap around and back."""
        loop = self.loop
        if isinstance(op, ops.Write):
            target, operands = op.arguments[0], op.arguments[1:]
            if not on_every_trip or not isinstance(target, Local) or target in loop.addressed:
                return
        elif isinstance(op, ops.Assign | ops.Call) and op.results and not op.handler:
            target, operands = op.results[0], op.arguments
            if self.definitions[op.results[0]] > 1:
                self.known.pop(target, None)
                return
        else:
            return
        if isinstance(op, ops.Assign) and isinstance(target.type, Float) and loop.is_invariant(operands[0]):
            copy = self.compute("{0}", target.type, *operands)
            self.known[target] = copy, copy
        code = op.primitive.code if isinstance(op, ops.Call) else "{0}"
        known = [ends for operand in operands if isinstance(operand.type, Int) and (ends := self.of(operand))]
        if not (isinstance(target.type, Int) and target.type.bits >= 32 and loop.changes[target] == 1
                and len(known) == len(operands) and (not isinstance(op, ops.Call) or is_integer_arithmetic(op))):
            return
        bare = uncast(code)
        moving = [index for index, (first, last) in enumerate(known) if first is not last]
        if len(moving) > 1 or (moving and not self._note_slope(target, bare, operands, moving[0])):
            return
        first = self.compute(code, target.type, *(ends[0] for ends in known))
        self.known[target] = first, self.compute(code, target.type, *(ends[1] for ends in known)) if moving else first
        if moving:
            self.sources[target] = operands[moving[0]], bare != "{0}"
