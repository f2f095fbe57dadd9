"""Reads pointers and sizes once before a loop that stores through them, as in `self.items[row * self.width + i] = x`.

Any store might change any of them, so the C compiler reads them again on each trip and cannot vectorise. A guard tests
that what the loop will write lies elsewhere. If it does not, a copy of the loop runs as it was written.
"""

from __future__ import annotations

import re

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Local, Place, Temp, Value
from autoc.compiler.passes.loops.ends import Ends, is_integer_arithmetic
from autoc.compiler.passes.loops.hoisting import Detour, is_attribute, passes_only_numbers, runs_nothing
from autoc.compiler.passes.loops.structure import ITEM, Loop, Nest, compute, is_call, leaves
from autoc.compiler.passes.loops.terms import is_real
from autoc.compiler.semantics.types import BINT, Array, CppType, Int, Pointer, Reference, Struct

_MOST_OPS, _MOST_TESTS = 120, 24
_FEWEST_TRIPS = 8  # that repay the guard
_IS_MEMBER = re.compile(r"\{0\}(\.|->)\w+").fullmatch


def _is_plain_memory(place: Value) -> bool:
    """What a header declares may be a macro or a bit field."""
    if not isinstance(place, Place) or "volatile" in place.type.declare():
        return not isinstance(place, Place)
    if not place.operands:
        return place.template.startswith("_g")
    owner = place.operands[0].type
    struct = (owner.target if isinstance(owner, Pointer) else owner).origin
    is_own = place.template in (ITEM, "{0}", "{0}.value") or is_attribute(place) or (
        bool(_IS_MEMBER(place.template)) and isinstance(struct, Struct) and bool(struct.home))
    return is_own and all(map(_is_plain_memory, place.operands))


class _Hoister:
    """Its plan leaves the loop alone until it is known to work."""

    def __init__(self, nest: Nest, loop: Loop) -> None:
        self.nest, self.loop, self.function = nest, loop, loop.function
        self.changes = loop.changes
        self.checks: list[ops.Call] = []  # for None
        self.moved: list[Op] = []
        self.watched: list[Value] = []  # the memory that they read
        self.starts: dict[tuple[object, ...], tuple[Value, Temp]] = {}  # of the items of C++ containers

    def _is_steady(self, value: Value) -> bool:
        """Of a place: whether it is the same one on each trip."""
        return _is_plain_memory(value) and all(
            self.loop.is_invariant(leaf) or (isinstance(leaf.type, CppType | Reference) and not self.changes[leaf])
            for leaf in leaves(value))

    def _key(self, value: Value) -> tuple[object, ...]:
        return (value.template, *map(self._key, value.operands)) if isinstance(value, Place) else (value,)

    def _note_containers(self, value: Value) -> None:
        if isinstance(value, Place):
            for operand in value.operands:
                self._note_containers(operand)
            container = value.operands[0] if value.template == ITEM else None
            if container and isinstance(container.type, CppType | Reference) and self._is_steady(container) and (
                    self._key(container) not in self.starts):
                self.starts[self._key(container)] = container, self.function.temp(Pointer(value.type))
                self.watched.append(container)

    def _direct(self, value: Value) -> Value:
        """With the items of containers reached through their first."""
        if type(value) is not Place:
            return value
        operands = list(map(self._direct, value.operands))
        if value.template == ITEM and (known := self.starts.get(self._key(value.operands[0]))):
            operands[0] = known[1]
        return Place(value.template, tuple(operands), value.type)

    def _plan(self) -> None:
        """Only what the first trip is sure to read can be read ahead."""
        for op in self.loop.blocks[1].ops:
            if isinstance(op, ops.Call) and is_call(op, "check none") and op.arguments[0] in self.function.parameters:
                self.checks.append(op)
                continue
            if op.handler:
                return
            for argument in op.arguments:
                self._note_containers(argument)
            if len(op.results) != 1 or not self.nest.definition(result := op.results[0]):
                continue
            is_read = isinstance(op, ops.Assign) and isinstance(result.type, Pointer | Int)
            if (is_read or is_integer_arithmetic(op)) and all(map(self._is_steady, op.arguments)):
                self.moved.append(op)
                self.watched += [argument for argument in op.arguments if isinstance(argument, Place)]
                self.changes[result] = 0

    def _written_items(self, ends: Ends) -> list[Place] | None:
        """None unless each is the next of a row on each trip."""
        places = [self._direct(op.arguments[0]) for op in self.loop.ops if isinstance(op, ops.Write) and not (
            isinstance(op.arguments[0], Local) and op.arguments[0] not in self.loop.addressed)]
        rows = [place for place in places if isinstance(place, Place) and place.template == ITEM
                and is_real(place.type) and isinstance(place.operands[0].type, Pointer | Array)
                and self._is_steady(place.operands[0]) and (span := ends.results.get(place.operands[1]))
                and span.slope == 1]
        return rows if len(rows) == len(places) else None

    def run(self, counter: Temp, stop: Value, detours: list[Detour]) -> bool:
        loop = self.loop
        self._plan()
        ends = Ends(self.nest, loop, counter, stop)
        if self.watched:
            ends.walk()
        rows = self.watched and self._written_items(ends)
        if not rows or len(rows) * len(self.watched) > _MOST_TESTS:
            for op in self.moved:
                self.changes[op.results[0]] = 1
            return False
        detours.append(detour := Detour(loop))
        reading = Block(loop.prelude.depth, loop.prelude.cold)
        reading.ops = [*self.moved]
        for container, start in self.starts.values():
            reading.ops.append(ops.Assign(start, compute(self.function, reading, "&{0}[0]", start.type, container)))
        reading.ops += ends.block.ops
        tests = [test for row in rows for test in self._tests(reading, row, ends, counter, stop)]
        reading.ops.append(ops.Branch(self._all(reading, tests), loop.entrance, detour.approach))
        is_long = f"{{0}} < {{1}} && (uint64_t){{1}} - {{0}} >= {_FEWEST_TRIPS}"
        tests = [compute(self.function, loop.prelude, is_long, BINT, counter, stop),
                 *(compute(self.function, loop.prelude, "{0} != Py_None", BINT, op.arguments[0]) for op in self.checks)]
        loop.prelude.ops[-1] = ops.Branch(self._all(loop.prelude, tests), reading, detour.approach)
        for block in loop.blocks:
            block.ops = [op for op in block.ops if op not in self.moved and op not in self.checks]
            for op in block.ops if self.starts else ():
                op.arguments = tuple(map(self._direct, op.arguments))
        return True

    def _tests(self, block: Block, row: Place, ends: Ends, counter: Temp, stop: Value) -> list[Value]:
        """That the index does not wrap, and that nothing watched is among the items."""
        function, (base, index) = self.function, row.operands
        first, last = ends.results[index][:2]
        start = compute(function, block, "{0} + {1}", Pointer(row.type), base, first)
        code = "(size_t){1} - (size_t){0} == (size_t){3} - (size_t){2}"
        return [compute(function, block, code, BINT, first, last, counter, ends.last), *(
            compute(function, block, "AC_IS_OUTSIDE({0}, {1}, {3} - {2})", BINT, place, start, counter, stop)
            for place in self.watched)]

    def _all(self, block: Block, tests: list[Value]) -> Temp:
        code = " & ".join(f"{{{index}}}" for index in range(len(tests)))
        return compute(self.function, block, f"ac_likely({code})", BINT, *tests)


def hoist_pointers(nest: Nest, detours: list[Detour]) -> bool:
    """Whether any loop was changed. The caller must attach what this adds to `detours`."""
    changed = False
    for loop in nest.loops:
        if (loop.is_innermost and len(loop.ops) <= _MOST_OPS and (counted := loop.counted())
                and any(isinstance(place, Place) and place.template == ITEM for place in loop.changes)
                and all(map(runs_nothing, loop.ops)) and passes_only_numbers(loop) and (bounds := nest.bounds(loop))):
            changed |= _Hoister(nest, loop).run(counted[0], bounds[1], detours)
    return changed
