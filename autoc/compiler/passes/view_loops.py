"""Gives a counted inner loop over memoryviews a second version, without index checks and with unit strides.

An index that is constant, or that moves with the counter, is in range on every trip if it is on the first and the last.
A guard before the loop works out both. When it fails the original loop runs, so an error comes on the same trip.
"""

from __future__ import annotations

import re
from collections import Counter

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.windows import INDEX, Element
from autoc.compiler.semantics.types import BINT, SSIZE, Int, Type

_MOST_OPS = 600  # a longer loop gains too little for the C compiler's time
_CAST = re.compile(r"\([A-Za-z_][\w ]*\)")
_ARITHMETIC = re.compile(r"[-+*&|^~(){}\d ]*").fullmatch
_OFFSETS = {"{0}": (0,), "{0} + {1}": (0, 1), "{0} - {1}": (0,)}  # code -> the operands that the result moves with


def version_view_loops(function: Function) -> None:
    if not any(map(_is_check, function.ops())):
        return
    calls = [op for op in function.ops() if isinstance(op, ops.Call)]
    addressed = {value for op in calls if "&{" in op.primitive.code for value in op.arguments}
    definitions = Counter(result for op in function.ops() for result in op.results)
    for head in [block for block in function.blocks if block.loop]:
        blocks = _inner_loop(function, head)
        if blocks and (counter := _counter(blocks)):
            _Versioner(function, blocks, counter, addressed, definitions).run()


def _is_check(op: Op) -> bool:
    return isinstance(op, ops.Call) and op.primitive.name == INDEX


def _inner_loop(function: Function, head: Block) -> list[Block]:
    """The blocks of the loop, in order; none if it has an inner loop or works with objects."""
    later = function.blocks[function.blocks.index(head):]
    inside = {block for block in later if head in block.successors()}
    size = 0
    while size < len(inside):
        size = len(inside)
        inside.update([block for block in later[1:] if not inside.isdisjoint(block.successors())])
    blocks = [head, *(block for block in later if block in inside and block is not head)]
    every = [op for block in blocks for op in block.ops]
    objects = any(isinstance(op, ops.Store | ops.Yield) or (
        not isinstance(op, ops.Load) and any(result.is_object for result in op.results)) for op in every)
    plain = not objects and len(every) <= _MOST_OPS and not any(block.loop for block in blocks[1:])
    return blocks if plain and len(blocks) > 1 else []


def _counter(blocks: list[Block]) -> Temp | None:
    """Of a loop that `iteration.Counting` made, with a step of one."""
    match blocks[0].ops:
        case [ops.Call(arguments=[Temp() as counter, _, step]) as test, ops.Branch(targets=[body, _])] if (
                test.primitive.code == "{0} < {1}" and literal_of(step) == 1 and body is blocks[1]):
            return counter
    return None


class _Versioner:
    def __init__(self, function: Function, blocks: list[Block], counter: Temp, addressed: set[Value],
                 definitions: Counter[Temp]) -> None:
        self.function, self.blocks, self.counter = function, blocks, counter
        self.addressed, self.definitions = addressed, definitions
        self.changes = Counter(place for block in blocks for op in block.ops
                               for place in (op.arguments[:1] if isinstance(op, ops.Write) else op.results))
        self.guard = Block(blocks[0].depth - 1, blocks[0].cold)
        self.limit = blocks[0].ops[0].arguments[1]
        self.last = self._compute("{0} - 1", counter.type, self.limit)
        self.trip = function.temp(SSIZE)
        self.conditions = [self._compute("{0} < {1}", BINT, counter, self.limit)]
        # What a value of the loop is on its first and last trip. For one that does not move, they are the same.
        self.ends: dict[Value, tuple[Value, Value]] = {counter: (counter, self.last)}
        self.unchecked: dict[Op, Op] = {}
        self.moving: set[Value] = set()  # the positions that go up by one on each trip
        self.unit_strides: set[Value] = set()

    def _compute(self, code: str, kind: Type, *arguments: Value) -> Temp:
        result = self.function.temp(kind)
        self.guard.ops.append(ops.Call(c_operation(code, kind), arguments, [result]))
        return result

    def _is_invariant(self, value: Value) -> bool:
        return isinstance(value, Const) or (
            isinstance(value, Temp | Local) and not self.changes[value] and value not in self.addressed)

    def _ends_of(self, value: Value) -> tuple[Value, Value] | None:
        return (value, value) if self._is_invariant(value) else self.ends.get(value)

    def _follow(self, op: Op, on_every_trip: bool) -> None:
        """Note the ends of what the op sets. Narrow integers are left out: they could wrap around and back."""
        if isinstance(op, ops.Write):
            target, operands = op.arguments[0], op.arguments[1:]
            if not on_every_trip or not isinstance(target, Local) or target in self.addressed:
                return
        elif isinstance(op, ops.Assign | ops.Call) and op.results and not op.handler:
            target, operands = op.results[0], op.arguments
            if self.definitions[op.results[0]] > 1:
                self.ends.pop(target, None)
                return
        else:
            return
        code = op.primitive.code if isinstance(op, ops.Call) else "{0}"
        known = [ends for operand in operands if isinstance(operand.type, Int) and (ends := self._ends_of(operand))]
        if not (isinstance(target.type, Int) and target.type.bits >= 32 and self.changes[target] == 1
                and len(known) == len(operands) and _ARITHMETIC(bare := _CAST.sub("", code))
                and (not isinstance(op, ops.Call) or op.primitive.name == "c")):
            return
        moving = [index for index, (first, last) in enumerate(known) if first is not last]
        if moving and not (len(moving) == 1 and moving[0] in _OFFSETS.get(bare, ())):
            return
        first = self._compute(code, target.type, *(ends[0] for ends in known))
        self.ends[target] = first, self._compute(code, target.type, *(ends[1] for ends in known)) if moving else first

    def _hoist(self, op: Op) -> None:
        index, length = op.arguments[:2]
        ends = self._ends_of(index)
        literal = literal_of(index)
        if not ends or not self._is_invariant(length) or (isinstance(literal, int) and literal < 0):
            return
        first, last = ends
        self.conditions.append(self._compute("(size_t){0} < (size_t){1}", BINT, first, length))
        if first is last:
            self.unchecked[op] = ops.Assign(op.results[0], first)
            return
        code = "(size_t){1} < (size_t){4} && (size_t){1} - (size_t){0} == (size_t){3} - (size_t){2}"
        self.conditions.append(self._compute(code, BINT, first, last, self.counter, self.last, length))
        offset = self._compute("(Py_ssize_t){0} - (Py_ssize_t){1}", SSIZE, first, self.counter)
        self.unchecked[op] = ops.Call(c_operation("{0} + {1}", SSIZE), [self.trip, offset], op.results)
        self.moving.add(op.results[0])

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
        return Element(value.template, (*value.operands[:-1], value.item_size), value.type)

    def _quick_blocks(self) -> dict[Block, Block]:
        twins = {block: Block(block.depth, block.cold) for block in self.blocks}
        for block, twin in twins.items():
            twin.loop = block.loop
            for op in block.ops:
                new = self.unchecked.get(op) or op.copy()
                new.site, new.arguments = op.site, tuple(map(self._packed, new.arguments))
                new.handler = new.handler and twins.get(new.handler, new.handler)
                if isinstance(new, ops.Terminator):
                    new.targets = tuple(twins.get(target, target) for target in new.targets)
                twin.ops.append(new)
        twins[self.blocks[1]].ops.insert(0, ops.Assign(self.trip, self.counter))
        return twins

    def run(self) -> None:
        if self.changes[self.counter] != 1 or not self._is_invariant(self.limit):
            return
        for block in self.blocks[1:]:
            for op in block.ops:
                self._hoist(op) if _is_check(op) else self._follow(op, block is self.blocks[1])
        if not self.unchecked:
            return
        head, twins = self.blocks[0], self._quick_blocks()
        test = " & ".join(f"{{{index}}}" for index in range(len(self.conditions)))
        self.guard.ops.append(ops.Branch(self._compute(test, BINT, *self.conditions), twins[head], head))
        for block in self.function.blocks:
            if block not in twins:
                block.terminator.targets = tuple(self.guard if to is head else to for to in block.terminator.targets)
        flow.prune(self.function)
