"""Writes out the loops that are known to have only a few trips, such as `range(-1, 2)` and `range(i - 1, i + 2)`.

Each trip gets temporaries of its own and sees its counter as a constant or an offset. The loop around it may then be an
inner loop like any other: a window over an image becomes a stencil, which needs no poll and no checks on each trip.
"""

from __future__ import annotations

import copy
from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Local, Temp, Value, literal_of
from autoc.compiler.lower.builder import number
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.passes.loops.structure import (
    Loop,
    Nest,
    compute,
    copies_of,
    has_bits,
    is_call,
    redirect,
    renamed,
    take_polls,
)
from autoc.compiler.passes.loops.terms import uncast
from autoc.compiler.semantics.types import BINT, INT64, CppType, Int

_MOST_TRIPS, _MOST_OPS = 5, 600  # the ops of all trips together
_SIGNS = {"{0} + {1}": 1, "{0} - {1}": -1}


def _offset(nest: Nest, bound: Value) -> tuple[Op, int] | None:
    """For a bound such as `i + 2`, worked out in the signed type of `i`: the op that reads `i`, and the 2."""
    op, offset = nest.definition(bound), 0
    if op and bound.type is INT64 and isinstance(op, ops.Call) and op.primitive.code == "(int64_t){0}":
        op = nest.definition(bound := op.arguments[0])
    if isinstance(op, ops.Call) and is_call(op, "c") and (sign := _SIGNS.get(uncast(op.primitive.code))):
        if not isinstance(literal := literal_of(op.arguments[1]), int):
            return None
        op, offset = nest.definition(op.arguments[0]), sign * literal
    kind = bound.type
    if not (isinstance(op, ops.Assign) and isinstance(op.arguments[0], Local) and op.arguments[0].type.same(kind)):
        return None
    return (op, offset) if isinstance(kind, Int) and kind.signed and has_bits(bound, 32) and kind.bits <= 64 else None


def _trips(nest: Nest, loop: Loop) -> int | None:
    """Exactly so many; or none at all, if one of the bounds wraps around."""
    counted, ends = loop.counted(), nest.bounds(loop)
    if not (counted and ends and counted[0].type.same(INT64)):
        return None
    low, high = map(literal_of, ends)
    if isinstance(low, int) and isinstance(high, int):
        return high - low
    first, stop = _offset(nest, ends[0]), _offset(nest, ends[1])
    if not (first and stop and first[0].arguments == stop[0].arguments):
        return None
    before = nest.predecessors[loop.entrance][0].ops
    if first[0] not in before or stop[0] not in before:
        return None
    between = before[before.index(first[0]):before.index(stop[0])]
    return stop[1] - first[1] if all(isinstance(op, ops.Assign) or is_call(op, "c") for op in between) else None


def _is_quick(loop: Loop) -> bool:
    """Whether a trip takes a short time, but for the loops within it."""
    return not any(isinstance(op, ops.Yield) or (isinstance(op, ops.Call) and not op.primitive.pure) for op in loop.ops)


class _Trip:
    """Rewrites a copy of the loop's blocks."""

    def __init__(self, loop: Loop, own: list[Temp], counter: Temp, count: Value) -> None:
        self.loop = loop
        self.renamed: dict[Value, Value] = {counter: count}
        self.written: dict[Value, Value] = {}  # variables that hold this until the trip ends
        for temp in own:
            twin = self.renamed[temp] = copy.copy(temp)
            twin.number = loop.function.temp(temp.type).number
        for twin in (self._temp(temp) for temp in own):
            twin.keeps = tuple(map(self._temp, twin.keeps))

    def _temp(self, temp: Temp) -> Temp:
        twin = self.renamed.get(temp, temp)
        assert isinstance(twin, Temp)
        return twin

    def _value(self, value: Value) -> Value:
        return renamed(value, lambda leaf: self.renamed.get(leaf, leaf))

    def rewrite(self, block: Block, is_first: bool, counter: Temp) -> None:
        for op in block.ops:
            op.arguments = tuple(map(self._value, op.arguments))
            if counter in op.results:
                del self.renamed[counter]
            op.results = tuple(map(self._temp, op.results))
            is_first = is_first and not op.handler  # what follows may be skipped
            if isinstance(op, ops.Assign):
                op.arguments = (self.written.get(op.arguments[0], op.arguments[0]),)
            elif is_first and isinstance(op, ops.Write):
                self._note(*op.arguments)

    def _note(self, variable: Value, value: Value) -> None:
        if (isinstance(variable, Local) and isinstance(variable.type, Int) and self.loop.changes[variable] == 1
                and variable not in self.loop.addressed and value.type.same(variable.type)
                and value in self.renamed.values()):
            self.written[variable] = value


def _write_out(nest: Nest, loop: Loop, trips: int, uses: Counter[Temp]) -> None:
    head, counted, ends = loop.head, loop.counted(), nest.bounds(loop)
    assert isinstance(head, CountedHead) and counted and ends
    counter, first, body = counted[0], literal_of(ends[0]), loop.blocks[1:]
    used_here = Counter(temp for op in loop.ops for temp in op.uses())
    own = [temp for block in body for op in block.ops for temp in op.results
           if nest.definition(temp) and uses[temp] == used_here[temp]]
    start, following = head.start, head.exhausted
    start.ops = []
    for index in reversed(range(trips)):
        count = number(first + index, INT64) if isinstance(first, int) else compute(
            loop.function, start, "{0} + {1}", INT64, ends[0], number(index, INT64))
        twins, trip = copies_of(body), _Trip(loop, own, counter, count)
        for block, twin in twins.items():
            twin.depth -= 1
            trip.rewrite(twin, block is body[0], counter)
        redirect(twins.values(), head, following)
        following = twins[body[0]]
    start.ops.append(ops.Goto(following) if isinstance(first, int) else ops.Branch(
        compute(loop.function, start, "ac_likely({0} < {1})", BINT, *ends), following, head.exhausted))


def unroll(nest: Nest) -> bool:
    """Goes through the inner loops once. Whether it wrote any out."""
    function, changed = nest.function, False
    few = [(loop, trips) for loop in nest.loops if 0 < (trips := _trips(nest, loop) or 0) <= _MOST_TRIPS
           and _is_quick(loop) and (loop.head.depth > 1 or not (function.from_python or function.run_once))]
    uses = Counter(temp for op in function.ops() for temp in op.uses()) if few else Counter[Temp]()
    for loop, trips in few:
        take_polls(loop.latches)  # any loop within it has its own
        # The copy of a counted loop would be a plain one, which the other passes leave alone.
        has_counted = any(isinstance(block, CountedHead) for block in loop.blocks[1:])
        if not has_counted and trips * len(loop.ops) <= _MOST_OPS and not any(
                isinstance(value.type, CppType) for op in loop.ops for value in op.arguments):
            _write_out(nest, loop, trips, uses)
            changed = True
    return changed
