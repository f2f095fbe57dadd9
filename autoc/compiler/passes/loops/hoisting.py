"""Reads attributes of objects that stay the same, and the module's variables, once before a loop that calls nothing.

Otherwise any store in the loop makes the C compiler read them again, and the other passes cannot see that they stay
the same. An object that may be None is tested first. So is a pointer or memoryview that the loop writes through, which
may lead to what is read. If a test fails, a copy of the loop runs as it was written.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, Variable
from autoc.compiler.lower.coerce import instance_test
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.windows import Element
from autoc.compiler.passes.loops.detours import MOST_TESTS, Detour
from autoc.compiler.passes.loops.ends import is_integer_arithmetic
from autoc.compiler.passes.loops.overlap import (
    is_attribute,
    is_global,
    is_volatile,
    may_overlap,
    pointer_to,
    struct_of,
    variable_of,
)
from autoc.compiler.passes.loops.structure import Loop, compute, is_call, key_of, leaves
from autoc.compiler.passes.loops.terms import is_real
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.types import BINT, Extension, Int, Pointer, Reference

_IS_OUTSIDE_OBJECT = "(uintptr_t){0} - (uintptr_t){1} >= (uintptr_t)Py_TYPE({1})->tp_basicsize"
_IS_OUTSIDE_VARIABLE = "(uintptr_t){0} - (uintptr_t)&{1} >= sizeof {1}"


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


def _is_attribute_of(place: Place, kind: Extension) -> bool:
    return place.template.startswith(f"(({kind.struct_name} *)")


def sure_attributes(program: Program, function: Function) -> Callable[[Place], bool]:
    """Tells those of a parameter that is an instance of an extension type, and never None."""
    sure: dict[Value, Extension] = {temp: temp.type for temp in function.parameters
                                    if isinstance(temp.type, Extension) and temp.never_none}
    checks = [op for op in function.blocks[0].ops if isinstance(op, ops.Call) and is_call(op, "check type")]
    sure |= {op.arguments[0]: kind for op in checks for kind in program.extensions
             if op.arguments[0] in function.parameters and op.primitive.code == f"!{instance_test(kind, False)}"}
    return lambda place: is_attribute(place) and place.operands[0] in sure and any(
        _is_attribute_of(place, base) for base in sure[place.operands[0]].lineage())


def keeps_gil(function: Function) -> bool:
    return not function.nogil and not any(is_call(op, "drop GIL") for op in function.ops())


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


def _usual_ops(loop: Loop) -> Iterator[Op]:
    """Those that no `if` passes by."""
    order, reach = {block: index for index, block in enumerate(loop.blocks)}, 0
    for index, block in enumerate(loop.blocks):
        yield from block.ops if reach <= index else ()
        if isinstance(block.terminator, ops.Goto) or not block.loop:
            reach = max(reach, *(order.get(target, 0) for target in block.terminator.targets))


class _Hoister:
    def __init__(self, program: Program, loop: Loop, detours: list[Detour]) -> None:
        self.program, self.loop, self.function, self.detours = program, loop, loop.function, detours
        self.is_sure = sure_attributes(program, self.function)
        self.stores = [op.arguments[0] for op in loop.ops if isinstance(op, ops.Write) and (
            isinstance(op.arguments[0], Place) or isinstance(op.arguments[0].type, Reference))]
        self.only_stores_write, self.keeps_gil = passes_only_numbers(loop), keeps_gil(self.function)
        self.objects: dict[Value, Value] = {}  # for each that is the same on every trip, how to get it beforehand
        self.loads: dict[Variable, ops.Load] = {}
        self.tested: dict[tuple[object, ...], tuple[Value, Extension]] = {}  # by the key of the object and its class
        self.copies: dict[tuple[object, ...], Local] = {}
        self.start = Block(0, False)  # gathers what comes before the loop

    def _find_objects(self) -> None:
        loop = self.loop
        unbound = {op.variable for op in loop.ops if isinstance(op, ops.Load) and op.handler}
        for op in loop.ops:
            if len(op.results) != 1 or not (result := op.results[0]).is_object or loop.changes[result] != 1:
                continue
            if isinstance(op, ops.Load) and isinstance(result.type, Extension) and op.variable not in unbound:
                load = self.loads.setdefault(op.variable, ops.Load(self.function.temp(result.type), op.variable))
                self.objects[result] = load.results[0]
            elif isinstance(op, ops.Assign) and (place := self._outside(op.arguments[0])):
                self.objects[result] = place

    def _outside(self, place: Value) -> Place | None:
        """A global, an attribute or a member of either, in terms that hold before the loop."""
        if type(place) is not Place or place.external or is_volatile(place):
            return None
        if is_global(place):
            return place
        owner = place.operands[0] if place.operands else place
        if is_attribute(place):
            outer = owner if self.loop.is_invariant(owner) else self.objects.get(owner)
        else:
            outer = self._outside(owner) if place.template.startswith("{0}.") and struct_of(place) else None
        return Place(place.template, (outer,), place.type) if outer else None

    def _tests_for(self, place: Value) -> dict[tuple[object, ...], tuple[Value, Extension]]:
        """The objects on the way to it that may be None, or cast to what they are not; outermost first."""
        if not isinstance(place, Place) or not place.operands or self.is_sure(place):
            return {}
        tests = self._tests_for(owner := place.operands[0])
        if is_attribute(place):
            kind = next(kind for kind in self.program.extensions if _is_attribute_of(place, kind))
            tests[key_of(owner), kind] = owner, kind
        return tests

    def _may_stay(self, place: Place, read: Op) -> bool:
        """Whether a number or a pointer does, unless a store through a pointer reaches it."""
        return (self.only_stores_write and (isinstance(place.type, Pointer) or is_real(place.type))
                and (self.keeps_gil or self._only_counts(read.results[0]))
                and not any(variable_of(store) and may_overlap(store, place) for store in self.stores))

    def _only_counts(self, value: Temp) -> bool:
        """Whether it only says where items lie, so that it is no signal from another thread."""
        return isinstance(value.type, Pointer | Int) and all(
            is_integer_arithmetic(op) or value not in op.arguments for op in self.loop.ops)

    def _copy(self, place: Place) -> Local:
        if (key := key_of(place)) not in self.copies:
            self.copies[key] = Local("steady", place.type.qualified(False), len(self.function.locals))
            self.function.locals.append(self.copies[key])
            self.start.ops.append(ops.Write(self.copies[key], place))
        return self.copies[key]

    def _with_parts_copied(self, value: Value, views: dict[Value, Place]) -> Value:
        if not isinstance(value, Place):
            return value
        if view := next((views[operand] for operand in value.operands if operand in views), None):
            return self._copy(Place(value.template, (view,), value.type))
        operands = tuple(self._with_parts_copied(operand, views) for operand in value.operands)
        if isinstance(value, Element):
            shape = tuple(self._with_parts_copied(length, views) for length in value.shape)
            return Element(value.template, operands, value.type, shape)
        return value if operands == value.operands else Place(value.template, operands, value.type, value.external)

    def _choose(self) -> dict[Op, Place]:
        """The reads that could be made beforehand, with the objects that are worth a test."""
        reads: dict[Op, Place] = {op: place for op in self.loop.ops if isinstance(op, ops.Assign)
                                  and (place := self._outside(op.arguments[0]))}
        for op in _usual_ops(self.loop):
            if (place := reads.get(op)) and (isinstance(place.type, MemoryView) or (
                    self.stores and isinstance(place.type, Pointer) and self._may_stay(place, op))):
                self.tested |= self._tests_for(place)
        return {op: place for op, place in reads.items() if self._tests_for(place).keys() <= self.tested.keys()}

    def _starts(self, arguments: dict[Op, tuple[Value, ...]], steady: dict[Op, Place]) -> list[Value] | None:
        """The pointers that the loop stores through, given what stays. None unless all are known before it."""
        loop = self.loop
        sources: dict[Value, Value] = {
            op.results[0]: steady.get(op) or arguments.get(op, op.arguments)[0] for op in loop.ops
            if isinstance(op, ops.Assign) and loop.changes[op.results[0]] == 1}
        starts = {}
        for op in loop.ops:
            if isinstance(op, ops.Write) and op.arguments[0] in self.stores and not variable_of(op.arguments[0]):
                start = pointer_to(arguments.get(op, op.arguments)[0])
                start = start and sources.get(start, start)
                if not (start and isinstance(start.type, Pointer)
                        and (loop.is_invariant(start) or start in steady.values())):
                    return None
                starts[key_of(start)] = start
        return list(starts.values())

    def _tests_of_stores(self, arguments: dict[Op, tuple[Value, ...]], steady: dict[Op, Place]) -> list[Temp] | None:
        """That no store can reach what is to stay: a pointer to outside an object never leads into it."""
        homes: dict[tuple[object, ...], tuple[str, Value]] = {}
        for variable in map(variable_of, steady.values()):
            assert isinstance(variable, Place)
            code, home = (_IS_OUTSIDE_OBJECT, variable.operands[0]) if variable.operands else (
                _IS_OUTSIDE_VARIABLE, variable)
            homes[key_of(home)] = code, home
        if (starts := self._starts(arguments, steady)) is None or len(starts) * len(homes) > MOST_TESTS:
            return None
        return [compute(self.function, self.start, code, BINT, start, home)
                for start in starts for code, home in homes.values()]

    def _enter(self, last_tests: list[Temp]) -> None:
        """Add what comes before the loop, while a detour can still copy it as it was written."""
        block, function = self.loop.prelude, self.function
        needed = {leaf for owner, _ in self.tested.values() for leaf in leaves(owner)}
        block.ops[-1:-1] = [load for load in self.loads.values() if load.results[0] in needed]
        if self.tested or last_tests:
            self.detours.append(detour := Detour(self.loop))
        for owner, kind in self.tested.values():
            block = detour.unless(function, block, [compute(function, block, instance_test(kind, False), BINT, owner)])
        block.ops[-1:-1] = self.start.ops
        if last_tests:
            detour.unless(function, block, last_tests)

    def _drop_needless_ops(self) -> None:
        loop = self.loop
        known = {key_of(owner) for owner, _ in self.tested.values()}
        for block in loop.blocks:
            block.ops = [op for op in block.ops if not (
                is_call(op, "check none") and key_of(self.objects.get(op.arguments[0], op.arguments[0])) in known)]
        uses = Counter(temp for op in self.function.ops() for temp in op.uses()) if self.objects else Counter()
        for block in reversed(loop.blocks):
            for op in reversed(block.ops[:]):
                if op.results and op.results[0] in self.objects and not uses[op.results[0]]:
                    uses.subtract(op.uses())
                    block.ops.remove(op)

    def run(self) -> bool:
        self._find_objects()
        reads = self._choose()
        views: dict[Value, Place] = {op.results[0]: place for op, place in reads.items()
                                     if isinstance(place.type, MemoryView) and op.results[0] in self.objects}
        arguments = {op: tuple(self._with_parts_copied(value, views) for value in op.arguments)
                     for op in self.loop.ops if views}
        steady = {op: place for op, place in reads.items()
                  if self._may_stay(place, op) and (self.stores or self.is_sure(place))}
        if (tests := self._tests_of_stores(arguments, steady)) is not None:
            arguments |= {op: (self._copy(place),) for op, place in steady.items()}
        if not self.copies:
            return False
        self._enter(tests or [])
        for op, changed in arguments.items():
            op.arguments = changed
        self._drop_needless_ops()
        return True


def hoist_attributes(program: Program, loop: Loop, detours: list[Detour]) -> bool:
    """Whether the loop was changed. The caller must attach what this adds to `detours`."""
    reads = any(isinstance(op, ops.Assign) and type(op.arguments[0]) is Place for op in loop.ops)
    return reads and all(map(runs_nothing, loop.ops)) and _Hoister(program, loop, detours).run()
