"""What the integers of a counted loop are on its first and last trip, worked out before it starts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Local, Temp, Value, literal_of
from autoc.compiler.passes.loops.structure import Loop, Nest, compute, is_alike
from autoc.compiler.passes.loops.terms import uncast
from autoc.compiler.semantics.types import BINT, SSIZE, Float, Int, Pointer, Type

_ARITHMETIC = re.compile(r"[-+*&|^~(){}\d ]*").fullmatch
_SIGNS = {"{0}": (1,), "-{0}": (-1,), "{0} + {1}": (1, 1), "{0} - {1}": (1, -1)}  # with which each operand counts
_GREATEST_SLOPE = 1 << 16  # so that a value cannot go all the way round in 2**31 steps of the counter


def is_integer_arithmetic(op: Op) -> bool:
    """Of a kind that cannot trap."""
    return (isinstance(op, ops.Call) and op.primitive.name == "c" and bool(_ARITHMETIC(uncast(op.primitive.code)))
            and all(isinstance(value.type, Int) for value in (*op.arguments, *op.results)))


def assignment(op: Op) -> tuple[tuple[Value, ...], tuple[Value, ...]]:
    """What an op sets, and from what."""
    return (op.arguments[:1], op.arguments[1:]) if isinstance(op, ops.Write) else (op.results, op.arguments)


class Span(NamedTuple):
    first: Value
    last: Value
    slope: int = 0  # how far it moves when the counter moves by one, unless it wraps around
    source: Span | None = None  # what it moves with
    is_copy: bool = False  # of that, perhaps in another type


class Ends:
    """Of the values that stay the same, and of those that move evenly with the counter."""

    def __init__(self, nest: Nest, loop: Loop, counter: Temp, limit: Value) -> None:
        self.nest, self.loop, self.counter, step = nest, loop, counter, loop.step
        self.block = Block(loop.head.depth - 1, loop.head.cold)  # computes them
        sign, back, distance = ("+", "-", "(uint64_t){1} - {0}") if step > 0 else ("-", "+", "(uint64_t){0} - {1}")
        last = f"{{1}} {back} 1" if abs(step) == 1 else f"{{0}} {sign} ({distance} - 1) / {abs(step)} * {abs(step)}"
        self.last = self.compute(last, counter.type, counter, limit)
        self.known: dict[Value, Span] = {counter: Span(counter, self.last, 1)}  # where the walk has got to
        self.results: dict[Value, Span] = {}  # of the temporaries that only one op sets

    def compute(self, code: str, kind: Type, *arguments: Value) -> Temp:
        return compute(self.loop.function, self.block, code, kind, *arguments)

    def of(self, value: Value) -> Span | None:
        return Span(value, value) if self.loop.is_invariant(value) else self.known.get(value)

    def is_even(self, span: Span) -> Temp:
        """A test that it does not wrap around on the way."""
        code = f"(size_t){{1}} - (size_t){{0}} == ((size_t){{3}} - (size_t){{2}}) * {span.slope}"
        if abs(span.slope * self.loop.step) > 1:
            code += " && ((uint64_t){2} | (uint64_t){3}) <= INT32_MAX"
        return self.compute(code, BINT, span.first, span.last, self.counter, self.last)

    def walk(self, see: Callable[[Op], Span | None] = lambda op: None) -> None:
        """Go through a trip. `see` is shown each op that it can reach, and may know the ends of its result."""
        arrivals: dict[Block, list[dict[Value, Span]]] = {self.loop.blocks[1]: [self.known | dict(self._stepping())]}
        for block in self.loop.blocks[1:]:
            if block not in arrivals:
                continue
            first, *others = arrivals[block]
            self.known = {value: span for value, span in first.items()
                          if all(span is other.get(value) for other in others)}
            for op in block.ops:
                if op.handler:
                    arrivals.setdefault(op.handler, []).append({})
                self._follow(op, see(op))
            for target in self._targets(block.terminator):
                arrivals.setdefault(target, []).append(self.known)

    def _targets(self, op: ops.Terminator) -> tuple[Block, ...]:
        answer = self.known.get(op.arguments[0]) if isinstance(op, ops.Branch) else None
        literal = literal_of(answer.first) if answer else None
        return (op.targets[not literal],) if literal in (0, 1) else op.targets

    def _stepping(self) -> Iterator[tuple[Value, Span]]:
        """The variables to which each trip adds the same, as `at += 1` does."""
        loop, nest = self.loop, self.nest
        is_whole = not any(op.handler in loop.inside for op in loop.ops)
        for block in {loop.blocks[1]: None, **dict.fromkeys(nest.ending(loop))} if is_whole else ():
            for op in block.ops:
                amount = nest.increment(op) if isinstance(op, ops.Write) else None
                if not (amount and isinstance((variable := op.arguments[0]).type, Int) and variable.type.bits <= 64
                        and loop.changes[variable] == 1 and variable not in loop.addressed):
                    continue
                slope, rest = divmod(amount, loop.step)
                if not rest and abs(slope) <= _GREATEST_SLOPE:
                    last = self.compute(f"{{0}} + ((size_t){{2}} - (size_t){{1}}) * {slope}", variable.type, variable,
                                        self.counter, self.last)
                    yield variable, Span(self.compute("{0}", variable.type, variable), last, slope)

    def _follow(self, op: Op, span: Span | None) -> None:
        targets, operands = assignment(op)
        is_own = len(targets) == 1 and isinstance(targets[0], Temp | Local) and targets[0] not in self.loop.addressed
        span = (span or self._derived(op, targets[0].type, operands)) if is_own else None
        for target in targets:
            self.known.pop(target, None)
        if span:
            self.known[targets[0]] = span
            if self.nest.definition(targets[0]):
                self.results[targets[0]] = span

    def _derived(self, op: Op, kind: Type, operands: tuple[Value, ...]) -> Span | None:
        """Narrow integers are left out: they could wrap around and back."""
        spans = [span for operand in operands if (span := self.of(operand))]
        is_copy = isinstance(op, ops.Assign | ops.Write)
        if len(spans) < len(operands) or not (is_copy or is_integer_arithmetic(op)) or op.handler:
            return None
        if is_copy and isinstance(kind, Int | Float | Pointer) and is_alike(operands[0].type, kind):
            return spans[0]
        if not (isinstance(kind, Int) and 32 <= kind.bits and all(isinstance(each.type, Int) for each in operands)):
            return None
        code = op.primitive.code if isinstance(op, ops.Call) else "{0}"
        moving = [index for index, span in enumerate(spans) if span.slope]
        slope = _slope(uncast(code), spans, moving[0]) if len(moving) == 1 and kind.bits <= SSIZE.bits else 0
        if moving and not 0 < abs(slope) <= _GREATEST_SLOPE:
            return None
        first = self.compute(code, kind, *(span.first for span in spans))
        if not moving:
            return Span(first, first)
        last = self.compute(code, kind, *(span.last for span in spans))
        return Span(first, last, slope, spans[moving[0]], uncast(code) == "{0}")


def _slope(code: str, spans: list[Span], moving: int) -> int:
    factor = literal_of(spans[1 - moving].first) if code == "{0} * {1}" else code in _SIGNS and _SIGNS[code][moving]
    return factor * spans[moving].slope if isinstance(factor, int) else 0
