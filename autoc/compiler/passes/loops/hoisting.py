"""Reads the attributes of `self`, and memoryviews among the module's variables, once before a loop that calls nothing.

Otherwise any store in the loop makes the C compiler read them again, and the other passes cannot see that they stay
the same. A memoryview can be made over an attribute by any code that knows the class, so a loop that writes items first
tests that they lie outside the objects. If they do not, a copy of the loop runs as it was written.
"""

from __future__ import annotations

from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Value
from autoc.compiler.lower.coerce import instance_test
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.windows import Element
from autoc.compiler.passes.loops.structure import ITEM, Loop, append, compute, copies_of, is_call
from autoc.compiler.passes.loops.terms import is_real
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.types import BINT, Array, Extension


def read_lengths_directly(function: Function) -> None:
    """`view.shape[0]` makes an array of all the lengths, and takes one of them."""
    for block in function.blocks:
        for index in reversed(range(len(block.ops) - 1)):
            match block.ops[index:index + 2]:
                case [ops.Call(results=[axes]) as made, ops.Assign(arguments=[Place(operands=[
                        Place(template="{0}.at", operands=[source]), Const(literal=int(axis))])]) as read] if (
                        source is axes and 0 <= axis < len(made.arguments)):
                    read.arguments = made.arguments[axis:axis + 1]
                    del block.ops[index]


def is_attribute(place: Value) -> bool:
    return isinstance(place, Place) and place.template.startswith("((struct _o") and len(place.operands) == 1


def sure_attributes(program: Program, function: Function) -> Callable[[Place], bool]:
    """Tells those of a parameter that is an instance of an extension type, and never None."""
    sure: dict[Value, Extension] = {temp: temp.type for temp in function.parameters
                                    if isinstance(temp.type, Extension) and temp.never_none}
    checks = [op for op in function.blocks[0].ops if isinstance(op, ops.Call) and is_call(op, "check type")]
    sure |= {op.arguments[0]: kind for op in checks for kind in program.extensions
             if op.arguments[0] in function.parameters and op.primitive.code == f"!{instance_test(kind, False)}"}
    return lambda place: is_attribute(place) and place.operands[0] in sure and any(
        place.template.startswith(f"(({base.struct_name} *)") for base in sure[place.operands[0]].lineage())


def keeps_gil(function: Function) -> bool:
    return not function.nogil and not any(is_call(op, "drop GIL") for op in function.ops())


def _is_array_item(place: Value) -> bool:
    """Of an array that is a variable or an attribute. One behind a pointer could be anywhere."""
    if not (isinstance(place, Place) and place.template == ITEM and isinstance(place.operands[0].type, Array)):
        return False
    array = place.operands[0]
    return not isinstance(array, Place) or not array.operands or is_attribute(array) or _is_array_item(array)


def runs_nothing(op: Op) -> bool:
    """Releasing an object could run a finaliser."""
    if isinstance(op, ops.Call):
        return op.primitive.pure and not any(result.is_object for result in op.results)
    if isinstance(op, ops.Write):
        return not op.arguments[0].is_object
    return isinstance(op, ops.Assign | ops.Load | ops.Terminator)


def passes_only_numbers(loop: Loop) -> bool:
    """Then its plain C, such as a `memcpy`, writes nothing."""
    return all(is_real(value.type) and not isinstance(value, Place) for op in loop.ops
               if is_call(op, "c", "call C") for value in op.arguments[bool(c_callee(op)):])


class Detour:
    """The loop as written, for when it may write what was hoisted. It joins the function after the other passes."""

    def __init__(self, loop: Loop) -> None:
        blocks = [loop.entrance, *loop.blocks]
        if isinstance(head := loop.head, CountedHead) and isinstance(
                (paused := head.terminator.targets[1]).terminator, ops.Branch) and paused is not head.exhausted:
            blocks += paused, paused.terminator.targets[0]  # which lead to the next strip
        self.entrance = copies_of(dict.fromkeys(blocks))[loop.entrance]
        self.approach = Block(head.depth - 1, head.cold)
        self.approach.ops.append(ops.Unreachable())

    def attach(self) -> None:
        self.approach.ops[-1] = ops.Goto(self.entrance)


class _Hoister:
    def __init__(self, program: Program, loop: Loop) -> None:
        self.loop, self.function = loop, loop.function
        self.is_sure = sure_attributes(program, self.function)
        places = [place for place in loop.changes if isinstance(place, Place)]
        self.written = {place.template for place in places}
        # A pointer may lead to a number among the attributes, and without the GIL another thread may be setting one.
        self.numbers_stay = (
            keeps_gil(self.function)
            and all(isinstance(place, Element) or is_attribute(place) or _is_array_item(place) for place in places)
            and passes_only_numbers(loop))
        self.views: dict[Value, Place] = {}
        self.copies: dict[tuple[object, ...], Local] = {}

    def _stays(self, place: Value) -> bool:
        if not isinstance(place, Place) or place.template in self.written:
            return False
        if not place.operands:
            return isinstance(place.type, MemoryView) and place.template.startswith("_g")
        return self.is_sure(place)

    def _copy(self, place: Place, *key: object) -> Local:
        if key not in self.copies:
            self.copies[key] = Local("steady", place.type.qualified(False), len(self.function.locals))
            self.function.locals.append(self.copies[key])
            append(self.loop.prelude, ops.Write(self.copies[key], place))
        return self.copies[key]

    def _replaced(self, value: Value) -> Value:
        if not isinstance(value, Place):
            return value
        if view := next((self.views[operand] for operand in value.operands if operand in self.views), None):
            return self._copy(Place(value.template, (view,), value.type), value.template, view.template, *view.operands)
        operands = tuple(map(self._replaced, value.operands))
        if isinstance(value, Element):
            return Element(value.template, operands, value.type, tuple(map(self._replaced, value.shape)))
        return value if operands == value.operands else Place(value.template, operands, value.type)

    def _hoist_numbers(self, reads: dict[Op, Place], detours: list[Detour]) -> None:
        loop = self.loop
        starts = dict.fromkeys(self._replaced(item.operands[0]) for item in loop.changes if isinstance(item, Element))
        if not all(map(loop.is_invariant, starts)):
            return
        if starts:
            detours.append(detour := Detour(loop))
            owners = dict.fromkeys(place.operands[0] for place in reads.values())
            code = "(uintptr_t){0} - (uintptr_t){1} >= (uintptr_t)Py_TYPE({1})->tp_basicsize"
            tests = [compute(self.function, loop.prelude, code, BINT, start, owner)
                     for start in starts for owner in owners]
            all_hold = " & ".join(f"{{{index}}}" for index in range(len(tests)))
            are_outside = compute(self.function, loop.prelude, all_hold, BINT, *tests)
            loop.prelude.ops[-1] = ops.Branch(are_outside, loop.entrance, detour.approach, rare=True)
        for read, place in reads.items():
            read.arguments = (self._copy(place, place.template, *place.operands),)

    def run(self, detours: list[Detour]) -> bool:
        loop = self.loop
        reads: dict[Op, Place] = {op: place for op in loop.ops if isinstance(op, ops.Assign)
                                  and isinstance(place := op.arguments[0], Place) and self._stays(place)}
        self.views = {read.results[0]: place for read, place in reads.items()
                      if isinstance(place.type, MemoryView) and loop.changes[read.results[0]] == 1}
        if self.numbers_stay and (numbers := {read: place for read, place in reads.items() if is_real(place.type)}):
            self._hoist_numbers(numbers, detours)
        for op in loop.ops if self.views else ():
            op.arguments = tuple(map(self._replaced, op.arguments))
        unused = self.views.keys() - {temp for op in self.function.ops() if self.views for temp in op.uses()}
        for block in loop.blocks:
            block.ops = [op for op in block.ops if unused.isdisjoint(op.results)]
        return bool(self.copies)


def hoist_attributes(program: Program, loop: Loop, detours: list[Detour]) -> bool:
    """Whether the loop was changed. The caller must attach what this adds to `detours`."""
    reads = any(isinstance(op, ops.Assign) and type(op.arguments[0]) is Place for op in loop.ops)
    return reads and all(map(runs_nothing, loop.ops)) and _Hoister(program, loop).run(detours)
