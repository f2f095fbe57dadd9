"""Spares loops of a few trips the cost of getting ready for many: they run in a copy of the code as it was written.

The choice is made as far out as the number of trips is known, so a nest such as the product of small matrices makes it
once, and checks its counters against the lengths once too. The first trips of a small inner loop are written out. The
copy is taken before the other optimisations, which do not see it, and joins the function after them.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.lower.arithmetic import division_of
from autoc.compiler.lower.iteration import BYTE_AT
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.windows import INDEX, WRAP
from autoc.compiler.passes.loops.invariants import Invariants
from autoc.compiler.passes.loops.proofs import drop_check, indexed_by_counter
from autoc.compiler.passes.loops.structure import (
    Loop,
    Nest,
    compute,
    copies_of,
    is_call,
    leave_strips,
    redirect,
    take_polls,
)
from autoc.compiler.semantics.types import BINT

_FEWEST_TRIPS = 12  # that repay the preparation
_MOST_OPS, _MOST_IN_NEST = 80, 200  # a longer trip dwarfs it
_TRIPS_PEELED, _MOST_OPS_PEELED = 4, 40
_MOST_TRIPS_UNPOLLED = 1 << 20


class ShortCut:
    def __init__(self, nest: Nest, root: Loop, inner: list[Loop]) -> None:
        self.heads = [loop.head for loop in inner]
        self.reads_bytes = any(_reads_byte(op) for loop in inner for op in loop.ops)
        self.invariants, self.choosing = Invariants(nest, root), root.prelude
        self.conditions: dict[tuple[str, tuple[Value, ...]], None] = {}
        self.long = Block(self.choosing.depth, self.choosing.cold)
        self.long.ops, self.choosing.ops[-1] = self.choosing.ops[-1:], ops.Goto(self.long)
        twins = copies_of(dict.fromkeys([root.entrance, *root.blocks]))
        self.entrance = twins[root.entrance]
        for loop in inner:
            assert isinstance(loop.head, CountedHead)
            leave_strips(loop.head, twins)
            self._limit(_FEWEST_TRIPS, *nest.bounds(loop) or ())
        copies = {op: copy for block in root.blocks for op, copy in zip(block.ops, twins[block].ops, strict=True)}
        for loop in (nest.loop_at[block] for block in root.blocks if block in nest.loop_at):
            ends = nest.bounds(loop)
            for op in indexed_by_counter(nest, loop) if ends else ():
                if op.primitive.code == "{0}" and not op.handler:
                    continue
                if ends and all(map(self.invariants.has, (*ends, op.arguments[1]))):
                    self._require("(uint64_t){0} <= (uint64_t){1} && (uint64_t){1} <= 2147483647", *ends)
                    self._require("(uint64_t){0} <= (uint64_t){1}", ends[1], op.arguments[1])
                    drop_check(copies[op])
            if ends and _can_leave_polls_to(root, loop, inner) and all(map(self.invariants.has, ends)):
                self._limit(_MOST_TRIPS_UNPOLLED, *ends)
                take_polls(twins[block] for block in loop.latches)
        for loop in inner:
            if len(loop.ops) <= _MOST_OPS_PEELED and not _is_plainly_short(*nest.bounds(loop) or ()):
                _peel([twins[block] for block in loop.blocks], [twins[block] for block in loop.entries])
        tests = [compute(root.function, self.choosing, code, BINT, *map(self.invariants.before, operands))
                 for code, operands in self.conditions]
        all_hold = " && ".join(f"{{{index}}}" for index in range(len(tests)))
        self.is_short = compute(root.function, self.choosing, all_hold, BINT, *tests)

    def _require(self, code: str, *operands: Value) -> None:
        self.conditions[code, operands] = None

    def _limit(self, trips: int, *ends: Value) -> None:
        self._require(f"(uint64_t){{1}} - (uint64_t){{0}} < {trips}", *ends)

    def attach(self) -> None:
        self.choosing.ops[-1] = ops.Branch(self.is_short, self.entrance, self.long)


def _can_leave_polls_to(root: Loop, loop: Loop, inner: list[Loop]) -> bool:
    """Whether it is within the root, and has only short loops within itself."""
    return loop is not root and not loop.is_innermost and all(
        any(block is each.head for each in inner) for block in loop.blocks[1:] if block.loop)


def _peel(blocks: list[Block], entries: list[Block]) -> None:
    """Write out the first trips of a loop, whose head comes first. They then take no jump back and no counter."""
    head = blocks[0]
    for _ in range(_TRIPS_PEELED):
        trip = copies_of(blocks)
        redirect(trip.values(), trip[head], head)
        redirect(entries, head, trip[head])
        entries = list(trip.values())
        for block in entries:
            block.loop, block.depth = False, block.depth - 1


def _reads_byte(op: ops.Op) -> bool:
    """Of a bytes object. A loop over one needs no checks, but the C compiler prepares it for vectors."""
    return isinstance(op, ops.Call) and op.primitive.code == BYTE_AT


def _is_plain(loop: Loop, most_ops: int) -> bool:
    return (len(loop.ops) <= most_ops and all(op.primitive.pure for op in loop.ops if isinstance(op, ops.Call))
            and not any(value.is_object for op in loop.ops if not _reads_byte(op)
                        for value in (*op.arguments, *op.results)))


def _is_plainly_short(first: Value, stop: Value) -> bool:
    low, high = literal_of(first), literal_of(stop)
    return isinstance(low, int) and isinstance(high, int) and high - low < _FEWEST_TRIPS


def _gains(nest: Nest, root: Loop, bounds: dict[Loop, tuple[Value, Value]]) -> bool:
    """`bounds` are those of its innermost loops that may be long."""
    if root.is_innermost and root.head.depth == 1 and nest.function.from_python:
        return False  # the call takes far longer than getting ready
    # The copy would not divide by multiplication, which starts to pay over the trips of an outer loop.
    if (root.head.depth > 1 or not root.is_innermost) and any(
            isinstance(op, ops.Call) and division_of(op) and not isinstance(op.arguments[1], Const) for op in root.ops):
        return False
    return (any(is_call(op, INDEX, WRAP) or _reads_byte(op) for loop in bounds for op in loop.ops)
            and not any(all(isinstance(end, Const) for end in ends) for ends in bounds.values())
            and all(Invariants(nest, root).has(end) for ends in bounds.values() for end in ends))


def short_cuts(nest: Nest) -> list[ShortCut]:
    innermost = {loop.head: (loop, nest.bounds(loop)) for loop in nest.loops if loop.is_innermost}
    chosen: dict[Loop, list[Loop]] = {}
    covered: set[Block] = set()
    for root in nest.loops:
        if root.head in covered or not _is_plain(root, _MOST_OPS if root.is_innermost else _MOST_IN_NEST):
            continue
        inner = [innermost[block] for block in root.blocks if block in innermost]
        bounds = {loop: ends for loop, ends in inner if ends and not _is_plainly_short(*ends)}
        if all(ends for _, ends in inner) and _gains(nest, root, bounds):
            chosen[root] = [loop for loop, _ in inner]
            covered |= root.inside
    return [ShortCut(nest, root, inner) for root, inner in chosen.items()]
