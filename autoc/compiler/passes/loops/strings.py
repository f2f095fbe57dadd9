"""Finds the length and the items of a bytes, bytearray or str once, before a loop that runs no unknown code.

The loop then has no object in it, and the other passes see in it what they would see in a loop over a memoryview.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.sequences import BYTES_OF, IS_NONE, ITEM_OF, READ_CHARACTER, SIZE_OF
from autoc.compiler.lower.windows import Element, size_of_item
from autoc.compiler.passes.loops.hoisting import keeps_gil, runs_nothing, sure_attributes
from autoc.compiler.passes.loops.overlap import is_attribute
from autoc.compiler.passes.loops.structure import Loop, Nest, append, compute, has_bits, is_call
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.types import BINT, BYTEARRAY, BYTES, INT, OBJECT, SSIZE, STR, UCHAR, Pointer, Type

# Ahead of the loop, an object may still be None, or of another class than a cast within it says.
_IS_A: dict[Type, str] = {BYTES: "PyBytes_Check({0})", BYTEARRAY: "PyByteArray_Check({0})", STR: "PyUnicode_Check({0})"}
_KINDS = {code: kind for kind in _IS_A for code in (SIZE_OF[kind], ITEM_OF[kind])}


class _Contents(NamedTuple):
    size: Temp
    data: Temp
    width: Temp | None  # of a str's characters

    def byte(self, position: Value) -> Element:
        operands = self.data, position, size_of_item(UCHAR)
        return Element("(*(unsigned char *)({0} + {1} * {2}))", operands, UCHAR, (self.size,))


def _may_resize(place: Value) -> bool:
    """As code that knows the struct of a bytearray can."""
    is_own = isinstance(place, Temp | Local | Element) or is_attribute(place)
    return not is_own and (isinstance(place.type, Pointer) or has_bits(place, 64))


class _Hoister:
    def __init__(self, program: Program, nest: Nest, loop: Loop) -> None:
        self.nest, self.loop, self.function = nest, loop, loop.function
        self.is_alone = keeps_gil(self.function)  # so no other thread replaces or resizes an object
        self.is_sure = sure_attributes(program, self.function)
        self.maybe_unbound = {op.variable for op in loop.ops if isinstance(op, ops.Load) and op.handler}
        self.objects: dict[object, Value] = {}
        self.contents: dict[tuple[Value, Type], _Contents] = {}

    def _source(self, value: Value) -> tuple[object, Op | None] | None:
        """What identifies an object that stays the same and alive, and the op that reads it."""
        if isinstance(value, Const) or value in self.function.parameters:
            return (value.code if isinstance(value, Const) else value, None) if self.loop.is_invariant(value) else None
        read = self.nest.definition(value) if self.loop.changes[value] else None
        if isinstance(read, ops.Load):
            return None if read.variable in self.maybe_unbound else (read.variable, read)
        if isinstance(read, ops.Assign) and isinstance(place := read.arguments[0], Place) and self.is_alone and (
                self.is_sure(place) or (not place.operands and place.template.startswith("_g"))):
            return (place.template, *place.operands), read
        return None

    def _contents(self, value: Value, kind: Type) -> _Contents | None:
        source = self._source(value)
        if not source or (kind is BYTEARRAY and (not self.is_alone or any(map(_may_resize, self.loop.changes)))):
            return None
        key, read = source
        if key not in self.objects:
            self.objects[key] = value
            if read:
                early = read.copy()
                early.results = (self.function.temp(OBJECT),)
                early.results[0].borrowed = read.results[0].borrowed
                append(self.loop.prelude, early)
                self.objects[key] = early.results[0]
        subject = self.objects[key]
        if (subject, kind) not in self.contents:
            is_declared = value.type.origin is kind and not isinstance(read, ops.Assign)  # an attribute may be a bool
            fits = self._compute("{0} != Py_None" if is_declared else _IS_A[kind], BINT, subject)
            data = "PyUnicode_DATA({0})" if kind is STR else BYTES_OF[kind]
            self.contents[subject, kind] = _Contents(
                self._compute("{1} ? AC_SIZE({0}) : 0", SSIZE, subject, fits),
                self._compute(f"{{1}} ? (unsigned char *){data} : NULL", Pointer(UCHAR), subject, fits),
                self._compute("{1} ? PyUnicode_KIND({0}) : 0", INT, subject, fits) if kind is STR else None)
        return self.contents[subject, kind]

    def _compute(self, code: str, kind: Type, *arguments: Value) -> Temp:
        return compute(self.function, self.loop.prelude, code, kind, *arguments)

    def _without_object(self, op: Op) -> Op:
        if isinstance(op, ops.Write) and isinstance(place := op.arguments[0], Place) and (
                place.template == ITEM_OF[BYTEARRAY] and (found := self._contents(place.operands[0], BYTEARRAY))):
            return ops.Write(found.byte(place.operands[1]), op.arguments[1])
        kind = _KINDS.get(op.primitive.code) if isinstance(op, ops.Call) else None
        if not (kind and isinstance(op, ops.Call) and (found := self._contents(op.arguments[0], kind))):
            return op
        if op.primitive.code == SIZE_OF[kind]:
            return ops.Assign(op.results[0], found.size)
        if found.width:
            primitive = c_operation(READ_CHARACTER, op.results[0].type)
            return ops.Call(primitive, [found.width, found.data, op.arguments[1]], op.results)
        return ops.Assign(op.results[0], found.byte(op.arguments[1]))

    def _test_none_early(self, ops_of_loop: list[Op]) -> None:
        flags: dict[Value, Temp] = {}
        for op in ops_of_loop:
            if isinstance(op, ops.Call) and is_call(op, "check") and op.primitive.code == IS_NONE and (
                    (source := self._source(op.arguments[0])) and (subject := self.objects.get(source[0]))):
                flags[subject] = flags.get(subject) or self._compute(IS_NONE, BINT, subject)
                op.primitive, op.arguments = op.primitive._replace(code="{0}"), (flags[subject],)

    def run(self) -> bool:
        loop = self.loop
        sizes: dict[Value, Value] = {}
        for block in loop.blocks:
            for index, op in enumerate(block.ops):
                new = block.ops[index] = self._without_object(op)
                new.site = op.site
                if new is not op and isinstance(new, ops.Assign) and isinstance(new.arguments[0], Temp):
                    sizes[new.results[0]] = new.arguments[0]
        if not self.contents:
            return False
        remaining = [op for block in loop.blocks for op in block.ops]
        self._test_none_early(remaining)
        for op in remaining:  # the other passes look for a length that the loop does not set
            op.arguments = tuple(sizes.get(argument, argument) for argument in op.arguments)
        reads = {op.results[0] for op in remaining if op.results and op.results[0].is_object
                 and self._source(op.results[0])}
        unused = reads - {temp for op in self.function.ops() for temp in op.uses()}
        for block in loop.blocks:
            block.ops = [op for op in block.ops if unused.isdisjoint(op.results)]
        return True


def hoist_strings(program: Program, nest: Nest) -> bool:
    """Whether any loop was changed."""
    done: set[ops.Block] = set()
    for loop in () if nest.function.parallel else nest.loops:
        has_items = any(isinstance(op, ops.Call) and op.primitive.code in _KINDS for op in loop.ops)
        if has_items and loop.head not in done and all(map(runs_nothing, loop.ops)) and (
                _Hoister(program, nest, loop).run()):
            done |= loop.inside
    return bool(done)
