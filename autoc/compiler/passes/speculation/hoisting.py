"""Moves guards and peeks out of quiet loops: those that run no unknown code, and change nothing but scalars.

What could still run code is made to leave the loop instead: a poll that is due, or a store that would free an object.
A guard that has been moved leaves for the head of the generic loop.
"""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import ANYWHERE, Block, Op
from autoc.compiler.ir.values import Const, Place, Temp, Value, Variable
from autoc.compiler.passes.speculation.specialiser import Loop, Specialiser, guard_op
from autoc.compiler.passes.speculation.strips import run_in_strips
from autoc.compiler.passes.speculation.survey import natural_loop
from autoc.compiler.semantics.types import BINT

_HELD_ELSEWHERE = ("next item", "tuple item")  # so their results never die in a quiet loop


def hoist(s: Specialiser) -> None:
    for loop in reversed(s.loops.values()):  # inner ones first
        if loop.latches:
            _Hoisting(s, loop).run()


def is_gentle(op: Op) -> bool:
    """Whether it runs no unknown code, and takes nothing but scalars out of other objects."""
    if isinstance(op, ops.Call):
        return op.primitive.pure or op.primitive.writes is not None
    return not isinstance(op, ops.Yield) and not (isinstance(op, ops.Write) and op.arguments[0].is_object)


def makes_object(op: Op) -> bool:
    """Whether it may give a new object other than a number."""
    is_found = not isinstance(op, ops.Call) or op.primitive.borrows or op.primitive.name in _HELD_ELSEWHERE
    return not is_found and any(result.owned and not result.harmless for result in op.results)


class _Hoisting:
    def __init__(self, s: Specialiser, loop: Loop) -> None:
        self.s, self.loop = s, loop
        self.head = s.copies[loop.head]
        self.sources = self._edges()
        members = natural_loop(self.head, loop.latches, self.sources)
        self.blocks = [block for block in self.sources if block in members]
        self.ops = [op for block in self.blocks for op in block.ops]
        self.definitions = Counter(result for op in self.ops for result in op.results)
        self.stored = {op.variable for op in self.ops if isinstance(op, ops.Store)}
        self.written = {op.primitive.writes for op in self.ops if isinstance(op, ops.Call)} - {None}
        self.moved: dict[Op, None] = {}
        self.settled: set[Temp] = set()

    def _edges(self) -> dict[Block, list[Block]]:
        """The predecessors of the blocks that follow the head; each block comes after those that dominate it."""
        sources: dict[Block, list[Block]] = {self.head: []}
        pending = [self.head]
        for block in pending:
            for successor in block.successors() if block.ops and block not in self.loop.latches else ():
                if successor not in sources:
                    pending.append(successor)
                sources.setdefault(successor, []).append(block)
        return sources

    def run(self) -> None:
        if not all(map(self._is_quiet, self.ops)):
            return
        always = self._in_every_trip()
        for block in self.blocks:
            for op in block.ops:
                if (op.handler is None or block in always or op in self.s.likely_anywhere) and self._is_invariant(op):
                    self.moved[op] = None
                    self.settled.update(op.results)
        if any(isinstance(op, ops.Call) for op in self.moved):
            self._merge_repeats()
            self._rebuild()

    def _is_quiet(self, op: Op) -> bool:
        if isinstance(op, ops.Store) and op.variable not in self.s.numbers and not op.fresh:
            return op in self.s.removable or op in self.s.guarded
        if op in self.s.removable:
            return True
        return is_gentle(op) and not makes_object(op)

    def _in_every_trip(self) -> set[Block]:
        dominators = dict.fromkeys(self.blocks, -1) | {self.head: 1}
        changed = True
        while changed:
            changed = False
            for index, block in enumerate(self.blocks[1:], 1):
                common = -1
                for source in self.sources[block]:
                    common &= dominators.get(source, -1)
                changed |= dominators[block] != common | 1 << index
                dominators[block] = common | 1 << index
        return {block for index, block in enumerate(self.blocks)
                if all(dominators[latch] >> index & 1 for latch in self.loop.latches)}

    def _is_invariant(self, op: Op) -> bool:
        if any(self.definitions[result] > 1 or result in self.s.survey.in_loops for result in op.results):
            return False
        if isinstance(op, ops.Load):
            return op.variable not in self.stored and op.variable not in self.s.numbers
        if isinstance(op, ops.Assign):
            source = op.arguments[0]
            return op.results[0] in self.s.copies_of_variables and self._is_steady(source)
        if not isinstance(op, ops.Call) or (place := op.primitive.reads) is None:
            return False
        if place and not self.written.isdisjoint((place, ANYWHERE)) and not any(each.solid for each in op.results):
            return False
        return all(map(self._is_steady, op.arguments))

    def _is_steady(self, value: Value) -> bool:
        return all(temp in self.settled or not self.definitions[temp] for temp in value.temps())

    def _rebuild(self) -> None:
        s, head = self.s, self.head
        for block in self.blocks:
            block.ops = [new for op in block.ops if op not in self.moved for new in self._quietened(op)]
        body = Block(head.depth, head.cold)
        body.ops, head.ops, head.depth = head.ops, [], max(head.depth - 1, 1)
        for latch in self.loop.latches:
            last = (body if latch is head else latch).terminator
            last.targets = tuple(body if target is head else target for target in last.targets)
        leave = s.exit(self.loop.head.ops[0])
        for op in self.moved:
            head.ops.append(op)
            if op.handler:
                op.handler, op.quiet = leave, True
            if isinstance(op, ops.Call) and op.primitive.reads and op.results[0].solid:
                head.ops.append(guard_op("!ac_is_scalar({0})", op.results, leave, reads=""))
        head.ops.append(ops.Goto(body))
        for inner in s.loops.values():
            if s.copies[inner.head] in self.blocks[1:]:
                inner.enclosing.insert(0, head)
        if not any(s.copies[other] in self.blocks[1:] for other in s.loops):
            run_in_strips(s, head, [body, *self.blocks[1:]], leave)

    def _merge_repeats(self) -> None:
        """Compute once what has been hoisted twice, so that the C compiler sees which rows of arrays are the same."""
        seen: dict[object, Temp] = {}
        same: dict[Value, Value] = {}
        for op in self.moved:
            source = op.variable if isinstance(op, ops.Load) else op.primitive if isinstance(op, ops.Call) else None
            key = source, *(each.code if isinstance(each, Const) else same.get(each, each) for each in op.arguments)
            if len(op.results) == 1 and (first := seen.setdefault(key, op.results[0])) is not op.results[0]:
                same[op.results[0]] = first
        plain = {value: first for value, first in same.items() if not value.is_object}
        for op in self.ops:
            op.arguments = tuple(plain.get(value, value) for value in op.arguments)
            if access := self.s.accesses.get(op):
                self.s.accesses[op] = access._replace(row=plain.get(access.row, access.row),
                                                      stride=plain.get(access.stride, access.stride))

    def _quietened(self, op: Op) -> list[Op]:
        checkpoint = self.s.removable.pop(op, None)
        if checkpoint is None:
            return [op]
        if not isinstance(op, ops.Store):
            self.s.guarded.add(poll := guard_op("!ac_poll_due(&_F)", [], self.s.exit(checkpoint)))
            return [poll]
        self.s.guarded.add(op)
        return [guard_op("{0}", [_goes_quietly(op.variable)], self.s.exit(checkpoint)), op]


def _goes_quietly(variable: Variable) -> Place:
    return Place(f"ac_goes_quietly(_V[{variable.slot}])", (), BINT)
