"""Gives a counted inner loop over memoryviews a second version, without index checks and with unit strides.

An index that is constant, or that moves evenly with the counter, is in range on every trip if it is on the first and
the last. A guard before the loop works out both. If it fails the original loop runs, so an error comes on its trip.
Where a loop has code for the edges of an array, the original also runs the trips at both ends.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import TRUE, Block, Op
from autoc.compiler.ir.values import Local, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.sequences import READ_CHARACTER
from autoc.compiler.lower.windows import INDEX, WRAP, Element
from autoc.compiler.passes.loops.edges import MARGIN, Interior
from autoc.compiler.passes.loops.ends import Ends, Span
from autoc.compiler.passes.loops.structure import Loop, Nest, compute, copies_of, is_call, redirect, remains
from autoc.compiler.semantics.types import BINT, SSIZE

_MOST_OPS = 600  # a longer loop gains too little for the C compiler's time
_FEWEST_TRIPS = 6  # that repay the guard


def add_quick_version(nest: Nest, loop: Loop) -> bool:
    """Whether the loop got one. It must not work with objects."""
    counted = loop.counted(loop.step)
    if not (counted and loop.is_innermost and len(loop.ops) <= _MOST_OPS
            and any(is_call(op, INDEX, WRAP) for op in loop.ops)):
        return False
    objects = any(isinstance(op, ops.Store | ops.Yield) or (
        not isinstance(op, ops.Load) and any(result.is_object for result in op.results)) for op in loop.ops)
    return not objects and (loop.step == 1 and _InteriorVersioner(nest, loop, *counted).run()
                            or _Versioner(nest, loop, *counted).run())


class _Versioner:
    def __init__(self, nest: Nest, loop: Loop, counter: Temp, limit: Value) -> None:
        self.loop, self.function, self.head, self.counter, self.limit = loop, loop.function, loop.head, counter, limit
        self.ends = Ends(nest, loop, counter, limit)
        self._compute, self._is_invariant = self.ends.compute, loop.is_invariant
        self.trip = self.function.temp(SSIZE)
        self.conditions: list[Value] = [self._compute(remains(loop.step), BINT, counter, limit)]
        self.unchecked: dict[Op, Op | None] = {}
        self.offsets: dict[Span, Temp] = {}  # of the positions from a multiple of the counter
        self.in_range: set[tuple[Span, Value]] = set()
        self.moving: set[Value] = set()  # the positions that move evenly from trip to trip
        self.unit_strides: set[Value] = set()

    def _steady(self, value: Value) -> Value | None:
        """As it is ahead of the loop, if it is the same on each trip."""
        span = self.ends.results.get(value) or self.ends.of(value)
        return span.first if span and not span.slope else None

    def _hoist(self, op: Op) -> None:
        index = op.arguments[0]
        span, length, literal = self.ends.of(index), self._steady(op.arguments[1]), literal_of(index)
        if not span or not length or (isinstance(literal, int) and literal < 0):
            return
        is_bare = isinstance(op, ops.Call) and op.primitive.code == "{0}" and not op.handler
        if not is_bare and (span, length) not in self.in_range:
            self.in_range.add((span, length))
            self.conditions += [self._compute("(size_t){0} < (size_t){1}", BINT, end, length)
                                for end in dict.fromkeys([span.first, span.last])]
        if not span.slope:
            self.unchecked[op] = ops.Assign(op.results[0], span.first)
            return
        if span not in self.offsets:
            self.conditions.append(self.ends.is_even(span))
            code = f"(Py_ssize_t){{0}} - (Py_ssize_t){{1}} * {span.slope}"
            self.offsets[span] = self._compute(code, SSIZE, span.first, self.counter)
        position = c_operation(f"{{0}} * {span.slope} + {{1}}", SSIZE)
        self.unchecked[op] = ops.Call(position, [self.trip, self.offsets[span]], op.results)
        self.moving.add(op.results[0])

    def _hoist_check(self, op: ops.Call) -> None:
        """Such as that a divisor is not zero."""
        steady = list(filter(None, map(self._steady, op.arguments)))
        if len(steady) == len(op.arguments) and op.primitive.fails == TRUE and not op.results:
            self.conditions.append(self._compute(f"!({op.primitive.code})", BINT, *steady))
            self.unchecked[op] = None

    def _see(self, op: Op) -> Span | None:
        if is_call(op, INDEX, WRAP):
            self._hoist(op)
        elif isinstance(op, ops.Call) and is_call(op, "check", "check none"):
            self._hoist_check(op)
        return None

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
        is_fixed = self._is_invariant(last := value.operands[-1]) or last in self.ends.results
        stride = self._steady(last) if is_fixed else None
        if not isinstance(stride, Local | Temp):
            return value
        if stride not in self.unit_strides:
            self.unit_strides.add(stride)
            self.conditions.append(self._compute("{0} == {1}", BINT, stride, value.item_size))
        return Element(value.template, (*value.operands[:-1], value.item_size), value.type, value.shape)

    def _quick_head(self) -> Block:
        for op in self.loop.ops:
            if isinstance(op, ops.Call) and op.primitive.code == READ_CHARACTER:
                self._narrow(op)
        twins = copies_of(self.loop.blocks)
        for block, twin in twins.items():
            copied, twin.ops = twin.ops, []
            for op, copy in zip(block.ops, copied, strict=True):
                if new := self.unchecked.get(op, copy):
                    new.site, new.arguments = op.site, tuple(map(self._packed, new.arguments))
                    twin.ops.append(new)
        twins[self.loop.blocks[1]].ops.insert(0, ops.Assign(self.trip, self.counter))
        return twins[self.head]

    def _guard(self, quick: Block, otherwise: Block) -> Block:
        test = " & ".join(f"{{{index}}}" for index in range(len(self.conditions)))
        holds = self._compute(f"ac_likely({test})", BINT, *self.conditions)
        self.ends.block.ops.append(ops.Branch(holds, quick, otherwise))
        return self.ends.block

    def _new_block(self) -> Block:
        return Block(self.head.depth - 1, self.head.cold)

    def run(self) -> bool:
        self.ends.walk(self._see)
        if not any(self.unchecked.values()):
            return False
        entrance, step = self._guard(self._quick_head(), self.head), self.loop.step
        if step != 1:  # else `brevity` does more than this
            guard, entrance = entrance, self._new_block()
            ends = (self.limit, self.counter) if step > 0 else (self.counter, self.limit)
            code = f"(uint64_t){{0}} - (uint64_t){{1}} < {_FEWEST_TRIPS * abs(step)}"
            entrance.ops.append(ops.Branch(compute(self.function, entrance, code, BINT, *ends), self.head, guard))
        redirect(self.loop.entries, self.head, entrance)
        return True


class _InteriorVersioner(_Versioner):
    """The original loop runs to the end of the first edge. The guard then leads back to it, at once or at the other."""

    def __init__(self, nest: Nest, loop: Loop, counter: Temp, limit: Value) -> None:
        self.full_limit, self.inner_limit = limit, loop.function.temp(counter.type)
        super().__init__(nest, loop, counter, self.inner_limit)
        self.interior = Interior(self.ends)

    def _see(self, op: Op) -> Span | None:
        if is_call(op, INDEX, WRAP):
            self.interior.see_index(op)
        return self.interior.see(op) or super()._see(op)

    def run(self) -> bool:
        self.ends.walk(self._see)
        if not (self.interior.has_edges and any(self.unchecked.values())):
            return False
        self.unchecked |= self.interior.simpler
        self.conditions += self.interior.conditions
        function, head, counter, limit = self.function, self.head, self.counter, self.full_limit
        quick, done = self._quick_head(), head.terminator.targets[1]
        entrance, resuming, pausing, approach = (self._new_block() for _ in range(4))
        stop = function.temp(counter.type)
        for loop_head, end, following in (head, stop, pausing), (quick, self.inner_limit, resuming):
            test = loop_head.ops[0]
            test.arguments = (counter, end, *test.arguments[2:])
            loop_head.terminator.targets = loop_head.terminator.targets[0], following
        code = f"{{0}} < {{1}} && (uint64_t){{1}} - {{0}} >= {_FEWEST_TRIPS + 2 * MARGIN} ? {{0}} + {MARGIN} : {{1}}"
        entrance.ops += [ops.Assign(stop, compute(function, entrance, code, counter.type, counter, limit)),
                         ops.Goto(resuming)]
        resuming.ops.append(ops.Goto(head))
        pausing.ops.append(ops.Branch(compute(function, pausing, "{0} < {1}", BINT, counter, limit), approach, done))
        approach.ops += [ops.Assign(stop, limit),
                         ops.Call(c_operation(f"{{0}} - {MARGIN}", counter.type), [limit], [self.inner_limit]),
                         ops.Goto(self._guard(quick, resuming))]
        redirect(self.loop.entries, head, entrance)
        return True
