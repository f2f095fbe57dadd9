"""Reads pointers and sizes once before a loop that stores through them, as in `self.items[row * self.width + i] = x`.

Any store might change any of them, so the C compiler reads them again on each trip and cannot vectorise. A guard tests
that what the loop will write lies elsewhere. If it does not, a copy of the loop runs as it was written.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Local, Place, Temp, Value
from autoc.compiler.passes.loops.detours import MOST_TESTS, Detour
from autoc.compiler.passes.loops.ends import Ends, is_integer_arithmetic
from autoc.compiler.passes.loops.hoisting import passes_only_numbers, runs_nothing
from autoc.compiler.passes.loops.overlap import (
    is_attribute,
    is_global,
    is_volatile,
    may_overlap,
    struct_of,
    variable_of,
)
from autoc.compiler.passes.loops.structure import ITEM, Loop, Nest, append, compute, is_call, key_of, leaves
from autoc.compiler.passes.loops.terms import is_real
from autoc.compiler.semantics.types import BINT, Array, CppType, Extension, Int, Pointer, Reference, Struct

_MOST_OPS = 120
_FEWEST_TRIPS = 8  # that repay the guard


def _is_plain_memory(place: Value) -> bool:
    """A header's variable may be a macro, and a number in its struct a bit field."""
    if not isinstance(place, Place) or is_volatile(place):
        return not isinstance(place, Place)
    struct = struct_of(place)
    is_plain = place.template in (ITEM, "{0}", "{0}.value") or is_attribute(place) or is_global(place) or (
        struct is not None and (bool(struct.home) or isinstance(place.type, Pointer | Struct)))
    return is_plain and all(map(_is_plain_memory, place.operands))


class _Hoister:
    """Its plan leaves the loop alone until it is known to work."""

    def __init__(self, nest: Nest, loop: Loop) -> None:
        self.nest, self.loop, self.function = nest, loop, loop.function
        self.changes = loop.changes
        self.moved: list[Op] = []
        self.watched: list[Value] = []  # the memory that they read
        self.starts: dict[tuple[object, ...], tuple[Value, Temp]] = {}  # of the items of C++ containers

    def _is_steady(self, value: Value) -> bool:
        """Of a place: whether it is the same one on each trip."""
        return _is_plain_memory(value) and all(
            self.loop.is_invariant(leaf) or (isinstance(leaf.type, CppType | Reference) and not self.changes[leaf])
            for leaf in leaves(value))

    def _note_containers(self, value: Value) -> None:
        if isinstance(value, Place):
            for operand in value.operands:
                self._note_containers(operand)
            container = value.operands[0] if value.template == ITEM else None
            if container and isinstance(container.type, CppType | Reference) and self._is_steady(container) and (
                    key_of(container) not in self.starts):
                self.starts[key_of(container)] = container, self.function.temp(Pointer(value.type))
                self.watched.append(container)

    def _direct(self, value: Value) -> Value:
        """With the items of containers reached through their first."""
        if type(value) is not Place:
            return value
        operands = list(map(self._direct, value.operands))
        if value.template == ITEM and (known := self.starts.get(key_of(value.operands[0]))):
            operands[0] = known[1]
        return Place(value.template, tuple(operands), value.type)

    def _plan(self) -> None:
        """Only what the first trip is sure to read can be read ahead."""
        for op in self.loop.blocks[1].ops:
            if is_call(op, "check none") and self.loop.is_invariant(op.arguments[0]):
                self.moved.append(op)
                continue
            if op.handler:
                return
            for argument in op.arguments:
                self._note_containers(argument)
            if len(op.results) != 1 or not self.nest.definition(result := op.results[0]):
                continue
            is_read = isinstance(op, ops.Assign | ops.Load) and isinstance(result.type, Pointer | Int | Extension)
            if (is_read or is_integer_arithmetic(op)) and all(map(self._is_steady, op.arguments)):
                self.moved.append(op)
                self.watched += [argument for argument in op.arguments if isinstance(argument, Place)]
                self.changes[result] = 0

    def _rows_to_test(self, ends: Ends) -> dict[Place, list[Value]] | None:
        """Each store that might change what is watched, with that. None unless each moves evenly along a row."""
        rows: dict[Place, list[Value]] = {}
        for op in self.loop.ops:
            place = self._direct(op.arguments[0]) if isinstance(op, ops.Write) else None
            if not place or (variable_of(place) is place and isinstance(place, Local)
                             and place not in self.loop.addressed) or not (
                    threatened := [read for read in self.watched if may_overlap(place, read)]):
                continue
            if not (isinstance(place, Place) and place.template == ITEM and is_real(place.type)
                    and isinstance(place.operands[0].type, Pointer | Array) and self._is_steady(place.operands[0])
                    and (span := ends.results.get(place.operands[1])) and span.slope == 1):
                return None
            rows[place] = threatened
        return rows

    def run(self, counter: Temp, stop: Value, detours: list[Detour]) -> bool:
        loop, function = self.loop, self.function
        self._plan()
        ends = Ends(self.nest, loop, counter, stop)
        if self.watched:
            ends.walk()
        rows = self._rows_to_test(ends) if self.watched else None
        if rows is None or sum(map(len, rows.values())) > MOST_TESTS:
            self.changes.update(result for op in self.moved for result in op.results)
            return False
        detours.append(detour := Detour(loop))
        is_long = f"{{0}} < {{1}} && (uint64_t){{1}} - {{0}} >= {_FEWEST_TRIPS if rows else 1}"
        reading = detour.unless(function, loop.prelude, [compute(function, loop.prelude, is_long, BINT, counter, stop)])
        for op in self.moved:
            if op.handler:
                is_there = compute(function, reading, "{0} != Py_None", BINT, op.arguments[0])
                reading = detour.unless(function, reading, [is_there])
            else:
                append(reading, op)
        for container, start in self.starts.values():
            append(reading, ops.Assign(start, compute(function, reading, "&{0}[0]", start.type, container)))
        if rows:
            reading.ops[-1:-1] = ends.block.ops
            detour.unless(function, reading, [test for row, threatened in rows.items()
                                              for test in self._tests(reading, row, threatened, ends, stop)])
        for block in loop.blocks:
            block.ops = [op for op in block.ops if op not in self.moved]
            for op in block.ops if self.starts else ():
                op.arguments = tuple(map(self._direct, op.arguments))
        return True

    def _tests(self, block: Block, row: Place, threatened: list[Value], ends: Ends, stop: Value) -> list[Value]:
        """That the index does not wrap, and that nothing threatened is among the items."""
        function, counter, (base, index) = self.function, ends.counter, row.operands
        first, last = ends.results[index][:2]
        start = compute(function, block, "{0} + {1}", Pointer(row.type), base, first)
        code = "(size_t){1} - (size_t){0} == (size_t){3} - (size_t){2}"
        return [compute(function, block, code, BINT, first, last, counter, ends.last), *(
            compute(function, block, "AC_IS_OUTSIDE({0}, {1}, {3} - {2})", BINT, place, start, counter, stop)
            for place in threatened)]


def hoist_pointers(nest: Nest, detours: list[Detour]) -> bool:
    """Whether any loop was changed. The caller must attach what this adds to `detours`."""
    changed = False
    for loop in nest.loops:
        if (loop.is_innermost and len(loop.ops) <= _MOST_OPS and (counted := loop.counted())
                and any(type(place) is Place and (place.template == ITEM or not variable_of(place))
                        for place in loop.changes)
                and all(map(runs_nothing, loop.ops)) and passes_only_numbers(loop) and (bounds := nest.bounds(loop))):
            changed |= _Hoister(nest, loop).run(counted[0], bounds[1], detours)
    return changed
