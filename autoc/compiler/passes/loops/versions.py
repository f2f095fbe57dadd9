"""Gives a counted inner loop over memoryviews a second version, without index checks and with unit strides.

An index that is constant, or that moves evenly with the counter, is in range on every trip if it is on the first and
the last. A guard before the loop works out both. If it fails the original loop runs, so an error comes on its trip.
"""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import TRUE, Block, Op
from autoc.compiler.ir.values import Local, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.sequences import READ_CHARACTER
from autoc.compiler.lower.windows import INDEX, WRAP, Element
from autoc.compiler.passes.loops.ends import Ends
from autoc.compiler.passes.loops.structure import Loop, compute, copies_of, is_call, redirect, remains
from autoc.compiler.semantics.types import BINT, SSIZE

_MOST_OPS = 600  # a longer loop gains too little for the C compiler's time
_FEWEST_TRIPS = 6  # that repay the guard
_GREATEST_SLOPE = 1 << 16  # so that an index cannot go all the way round in 2**31 steps of the counter


def add_quick_version(loop: Loop, definitions: Counter[Temp]) -> bool:
    """Whether the loop got one. It must not work with objects."""
    counted = loop.counted(loop.step)
    if not (counted and loop.is_innermost and len(loop.ops) <= _MOST_OPS
            and any(is_call(op, INDEX, WRAP) for op in loop.ops)):
        return False
    objects = any(isinstance(op, ops.Store | ops.Yield) or (
        not isinstance(op, ops.Load) and any(result.is_object for result in op.results)) for op in loop.ops)
    return not objects and _Versioner(loop, definitions, *counted, loop.step).run()


class _Versioner:
    def __init__(self, loop: Loop, definitions: Counter[Temp], counter: Temp, limit: Value, step: int) -> None:
        self.loop, self.function, self.blocks, self.counter = loop, loop.function, loop.blocks, counter
        self.limit = limit
        self.ends = Ends(loop, definitions, counter, limit, step, _GREATEST_SLOPE)
        self._compute, self._is_invariant = self.ends.compute, loop.is_invariant
        self.trip = self.function.temp(SSIZE)
        self.conditions = [self._compute(remains(step), BINT, counter, limit)]
        self.unchecked: dict[Op, Op | None] = {}
        self.moving: set[Value] = set()  # the positions that move evenly from trip to trip
        self.unit_strides: set[Value] = set()

    def _hoist(self, op: Op) -> None:
        index, length = op.arguments[:2]
        ends = self.ends.of(index)
        literal = literal_of(index)
        if not ends or not self._is_invariant(length) or (isinstance(literal, int) and literal < 0):
            return
        first, last = ends
        is_bare = isinstance(op, ops.Call) and op.primitive.code == "{0}" and not op.handler
        for end in () if is_bare else dict.fromkeys(ends):
            self.conditions.append(self._compute("(size_t){0} < (size_t){1}", BINT, end, length))
        if first is last:
            self.unchecked[op] = ops.Assign(op.results[0], first)
            return
        times = f" * {slope}" if (slope := self.ends.slopes.get(index)) else ""
        code = f"(size_t){{1}} - (size_t){{0}} == ((size_t){{3}} - (size_t){{2}}){times}"
        self.conditions.append(self._compute(code, BINT, first, last, self.counter, self.ends.last))
        offset = self._compute(f"(Py_ssize_t){{0}} - (Py_ssize_t){{1}}{times}", SSIZE, first, self.counter)
        self.unchecked[op] = ops.Call(c_operation(f"{{0}}{times} + {{1}}", SSIZE), [self.trip, offset], op.results)
        self.moving.add(op.results[0])

    def _hoist_check(self, op: ops.Call) -> None:
        """Such as that a divisor is not zero."""
        ends = [ends for argument in op.arguments if (ends := self.ends.of(argument)) and ends[0] is ends[1]]
        if len(ends) == len(op.arguments) and op.primitive.fails == TRUE and not op.results:
            self.conditions.append(self._compute(f"!({op.primitive.code})", BINT, *(first for first, _ in ends)))
            self.unchecked[op] = None

    def _narrow(self, op: Op) -> None:
        """A str most likely has a byte for each character."""
        width, data, position = op.arguments[:3]
        if self._is_invariant(width):
            self.conditions.append(self._compute("{0} == 1", BINT, width))
            primitive = c_operation("((const unsigned char *){0})[{1}]", op.results[0].type)
            self.unchecked[op] = ops.Call(primitive, [data, position, *op.arguments[3:]], op.results)

    def _packed(self, value: Value) -> Value:
        """A view that the loop walks along its last axis most likely has no gaps there."""
        if not isinstance(value, Element) or value.operands[-2] not in self.moving:
            return value
        stride = value.operands[-1]
        if not isinstance(stride, Local) or not self._is_invariant(stride):
            return value
        if stride not in self.unit_strides:
            self.unit_strides.add(stride)
            self.conditions.append(self._compute("{0} == {1}", BINT, stride, value.item_size))
        return Element(value.template, (*value.operands[:-1], value.item_size), value.type, value.shape)

    def _quick_blocks(self) -> dict[Block, Block]:
        twins = copies_of(self.blocks)
        for block, twin in twins.items():
            copied, twin.ops = twin.ops, []
            for op, copy in zip(block.ops, copied, strict=True):
                if new := self.unchecked.get(op, copy):
                    new.site, new.arguments = op.site, tuple(map(self._packed, new.arguments))
                    twin.ops.append(new)
        twins[self.blocks[1]].ops.insert(0, ops.Assign(self.trip, self.counter))
        return twins

    def run(self) -> bool:
        for block in self.blocks[1:]:
            for op in block.ops:
                if is_call(op, INDEX, WRAP):
                    self._hoist(op)
                elif isinstance(op, ops.Call) and is_call(op, "check", "check none"):
                    self._hoist_check(op)
                else:
                    self.ends.follow(op, block is self.blocks[1])
        if not any(self.unchecked.values()):
            return False
        if self.ends.slopes or abs(self.loop.step) > 1:  # neither the counter nor a multiple of it may wrap around
            code = "((uint64_t){0} | (uint64_t){1}) <= INT32_MAX"
            self.conditions.append(self._compute(code, BINT, self.counter, self.ends.last))
        for op in self.loop.ops:
            if isinstance(op, ops.Call) and op.primitive.code == READ_CHARACTER:
                self._narrow(op)
        head, twins = self.blocks[0], self._quick_blocks()
        test = " & ".join(f"{{{index}}}" for index in range(len(self.conditions)))
        holds = self._compute(f"ac_likely({test})", BINT, *self.conditions)
        self.ends.block.ops.append(ops.Branch(holds, twins[head], head))
        redirect(self.loop.entries, head, self.ends.block if self.loop.step == 1 else self._unless_short(head))
        return True

    def _unless_short(self, head: Block) -> Block:
        """`brevity` does more than this, for a step of one."""
        step, choosing = self.loop.step, Block(self.ends.block.depth, head.cold)
        ends = (self.limit, self.counter) if step > 0 else (self.counter, self.limit)
        code = f"(uint64_t){{0}} - (uint64_t){{1}} < {_FEWEST_TRIPS * abs(step)}"
        choosing.ops.append(ops.Branch(compute(self.function, choosing, code, BINT, *ends), head, self.ends.block))
        return choosing
