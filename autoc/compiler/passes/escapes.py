"""Escape analysis for extension types that hold only numbers.

Where every object that can reach a variable is a new instance of one class, its C methods are called directly. An
instance that nothing can keep is made on the C stack. It is still a real object, so the code that uses it is the same.
A C function that ends by making the instance that it returns is given the room for it by its caller.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, Variable
from autoc.compiler.lower.constructions import NewFlat
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import APPEND_TO
from autoc.compiler.passes.loops.structure import is_call
from autoc.compiler.semantics.types import VOID_POINTER, Extension, Number, Type

Holder = Temp | Variable
_VTABLE_SLOT = re.compile(r"->vtable\[(\d+)\]$").search


class _Flows:
    """Where the objects of one function come from, and where they go."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.sources: dict[Holder, list[Op]] = {}
        self.users: dict[Holder, list[Op]] = {}
        self.is_understood = not function.generator and not function.parallel
        for op in function.ops():
            self.is_understood &= not (isinstance(op, ops.Call) and op.primitive is APPEND_TO)
            for holder in (op.variable,) if isinstance(op, ops.Store) and op.arguments else op.results:
                self.sources.setdefault(holder, []).append(op)
            for holder in [op.variable] if isinstance(op, ops.Load) else dict.fromkeys(op.uses()):
                self.users.setdefault(holder, []).append(op)

    def origins(self, start: Value) -> list[Op] | None:
        """The calls that can have made the object; None if it can come from elsewhere."""
        found: list[Op] = []
        seen: set[Op] = set()
        pending: list[Value | Variable] = [start]
        while pending:
            if not isinstance(holder := pending.pop(), Temp | Variable) or holder not in self.sources:
                return None
            for op in self.sources[holder]:
                if isinstance(op, ops.Call):
                    found.append(op)
                elif op not in seen:
                    seen.add(op)
                    pending.append(op.variable if isinstance(op, ops.Load) else op.arguments[0])
        return found if self.is_understood else None

    def holders(self, start: Temp) -> set[Holder]:
        found: set[Holder] = {start}
        pending: list[Holder] = [start]
        while pending:
            for op in self.users.get(holder := pending.pop(), ()):
                if _copies(op, holder):
                    new = {op.variable if isinstance(op, ops.Store) else op.results[0]} - found
                    found |= new
                    pending += new
        return found


def _copies(op: Op, holder: Holder) -> bool:
    return isinstance(op, ops.Load) or (isinstance(op, ops.Assign | ops.Store) and op.arguments[0] is holder)


def _looks_inside(op: Op, holder: Holder) -> bool:
    """Whether the op only reads or writes the object's numbers, compares it with None, or finds one of its methods."""
    if isinstance(op, ops.Assign | ops.Write):
        uses = [value for value in op.arguments if holder in value.temps()]
        return all(isinstance(value, Place) and holder in value.operands
                   and (isinstance(value.type, Number) or value.template.endswith("->vtable")) for value in uses)
    return isinstance(op, ops.Call) and holder in op.arguments and (
        is_call(op, "check none", "is", "override") or "ac_may_override" in op.primitive.code
        or bool(_VTABLE_SLOT(op.primitive.code)))


def _ops_after(function: Function, start: Op, variable: Variable) -> Iterator[Op]:
    """Those that can run before the variable is next bound."""
    first = next(block for block in function.blocks if start in block.ops)
    pending, seen = [first.ops[first.ops.index(start) + 1:]], set[Block]()
    while pending:
        following: list[Block] = []
        for op in pending.pop():
            if isinstance(op, ops.Store) and op.variable is variable:
                break
            yield op
            following += [*filter(None, [op.handler]), *getattr(op, "targets", ())]
        pending += [block.ops for block in following if block not in seen]
        seen.update(following)


class Escapes:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.flows = {function.c_name: _Flows(function) for function in module.functions}
        self.harmless_parameters: dict[tuple[str, int], bool] = {}
        self.given_room: dict[str, Function] = {}  # by the name of the function that it was the body of

    # Classes

    def _endings(self, name: str | None) -> list[NewFlat]:
        """The instances of a function that returns each as soon as it has made it; none for any other function."""
        flows, found = self.flows.get(name or ""), []
        if not flows or flows.function.with_gil or flows.function.varargs:
            return []
        for block in flows.function.blocks:
            if isinstance(last := block.terminator, ops.Return):
                made = next((op for op in reversed(block.ops[:-1]) if not isinstance(op, ops.Write)), None)
                if not (isinstance(made, NewFlat) and last.arguments == made.results and all(
                        op is last or _looks_inside(op, made.results[0]) for op in flows.users[made.results[0]])):
                    return []
                found.append(made)
        return found

    def _class_made_by(self, op: Op) -> Extension | None:
        made = [op] if isinstance(op, NewFlat) else self._endings(op.callee) if isinstance(op, ops.Call) else []
        return made[0].kind if len({each.kind for each in made}) == 1 else None

    def _receiver(self, flows: _Flows, op: Op) -> tuple[Value, int] | None:
        """Of a call through a vtable, with the slot."""
        if isinstance(callee := c_callee(op), Temp):
            match flows.sources.get(callee):
                case [ops.Call() as read] if slot := _VTABLE_SLOT(read.primitive.code):
                    return read.arguments[0], int(slot[1])
        return None

    def _method(self, kind: Extension, slot: int) -> str | None:
        name = kind.vtable()[slot].name
        method = kind.method(name)
        return method.c_name if method and kind.slot_of(name) == slot and method.c_name in self.flows else None

    def _target(self, flows: _Flows, call: Op) -> str | None:
        """The receiver may come from further calls through a vtable, even this one. They must all keep to one class."""
        if not (found := self._receiver(flows, call)):
            return None
        kinds: set[Extension | None] = set()
        slots: dict[Op, int] = {}
        receivers = [found[0]]
        for receiver in receivers:
            if (origins := flows.origins(receiver)) is None:
                return None
            for op in origins:
                if not (virtual := self._receiver(flows, op)):
                    kinds.add(self._class_made_by(op))
                elif op not in slots:
                    receivers.append(virtual[0])
                    slots[op] = virtual[1]
        if len(kinds) != 1 or not (kind := kinds.pop()) or any(
                {made.kind for made in self._endings(self._method(kind, slot))} != {kind} for slot in slots.values()):
            return None
        return self._method(kind, found[1])

    def call_directly(self) -> None:
        """In the order of the blocks, so that one call's result can settle the next one's receiver."""
        for flows in self.flows.values():
            for op in flows.function.ops():
                if isinstance(op, ops.Call) and not op.callee and (target := self._target(flows, op)):
                    pointer, *rest = op.arguments
                    op.callee = target
                    op.arguments = (Const(f"(({pointer.type.declare()}){target})", pointer.type), *rest)

    # Escapes

    def _stays(self, flows: _Flows, holders: set[Holder]) -> bool:
        return flows.is_understood and all(
            _copies(op, holder) or _looks_inside(op, holder) or self._only_lends(op, holder)
            for holder in holders for op in flows.users.get(holder, ()))

    def _only_lends(self, op: Op, holder: Holder) -> bool:
        if not (isinstance(op, ops.Call) and is_call(op, "call C") and op.callee in self.flows and op.callee
                and "_options" not in op.primitive.code and holder in op.arguments):
            return False
        return all(self._is_harmless(op.callee, index) if value is holder else holder not in value.temps()
                   for index, value in enumerate(op.arguments[1:]))

    def _is_harmless(self, name: str, index: int) -> bool:
        """Recursion counts as an escape."""
        flows = self.flows[name]
        if (name, index) not in self.harmless_parameters:
            self.harmless_parameters[name, index] = False
            self.harmless_parameters[name, index] = index < len(flows.function.parameters) and self._stays(
                flows, flows.holders(flows.function.parameters[index]))
        return self.harmless_parameters[name, index]

    def _has_one_at_a_time(self, function: Function, maker: Op, holders: set[Holder]) -> bool:
        live = flow.Liveness(function, lambda temp: temp in holders)
        return live.after[maker] <= {maker.results[0]} and not any(
            isinstance(op, ops.Load) and op.variable is variable
            for variable in holders if isinstance(variable, Variable) for op in _ops_after(function, maker, variable))

    def _taking_room(self, name: str) -> str:
        """The function's body moves to one with a further parameter, which the function then calls."""
        if name not in self.given_room:
            endings, outer = self._endings(name), self.flows[name].function
            body = self.given_room[name] = object.__new__(Function)
            body.__dict__.update(outer.__dict__, c_name=self.module.program.c_name("f", outer.name), public=False)
            body.parameters = [*outer.parameters, room := body.temp(VOID_POINTER)]
            for made in endings:
                made.arguments = (room,)
            outer.blocks, outer.variables, outer.locals, outer.slots = [Block()], [], [], 0
            listed = "".join(f"{{{index}}}, " for index in range(len(outer.parameters)))
            call = Primitive("call C", f"{body.c_name}({listed}NULL)", outer.returns, None)
            result = outer.temp(outer.returns)
            outer.blocks[0].ops += [ops.Call(call, outer.parameters, [result]), ops.Return(result)]
            self.module.functions.append(body)
        return self.given_room[name].c_name

    def use_the_stack(self) -> None:
        staying = [(flows.function, op, kind) for flows in self.flows.values() for op in flows.function.ops()
                   if isinstance(op, ops.Call) and (kind := self._class_made_by(op))
                   and "_options" not in op.primitive.code
                   and self._stays(flows, holders := flows.holders(op.results[0]))
                   and self._has_one_at_a_time(flows.function, op, holders)]
        rooms = []
        for function, _, kind in staying:
            function.locals.append(local := Local("instance", Type(kind.struct_name), len(function.locals)))
            rooms.append(Place("&{0}", (local,), VOID_POINTER))
        for (_, op, _), room in zip(staying, rooms, strict=True):
            if op.callee:
                call = op.primitive.code.replace("{0}", self._taking_room(op.callee)).removesuffix(")")
                code = f"{call}{', ' * (not call.endswith('('))}{{{len(op.arguments)}}})"
                op.primitive, op.arguments = op.primitive._replace(code=code), (*op.arguments, room)
            else:
                op.arguments = (room,)
