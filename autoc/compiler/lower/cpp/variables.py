"""Variables that hold C++ objects: on the stack, in a generator, or in a box that closures share."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Local, Place, Value
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce, spelled
from autoc.compiler.lower.cpp import conversions, overloads, values
from autoc.compiler.lower.storage import Cell, CLocal, Storage, new_slot
from autoc.compiler.lower.typed import aiming_at
from autoc.compiler.semantics import types
from autoc.compiler.semantics.cpp_classes import CONSTRUCTOR, CppClass
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import CppType, Held, Pointer, Type


def new_box(b: Builder, kind: Type) -> Value:
    b.program.need_cpp(b.site.node)
    return b.call(Primitive("box", f"autoc::new_box<{spelled(kind)}>()"))


def in_box(box: Value, kind: Type) -> Place:
    return Place(f"(*({spelled(Pointer(kind))})ac_box_storage({{0}}))", (box,), kind)


def boxed(b: Builder, value: Value) -> Value:
    """An argument on its way to a generator's body. What it was made from may not be readable twice."""
    box = new_box(b, held := Held(value.type.qualified(False)))
    values.perform(b, "{0}.assign({1})", [in_box(box, held), values.given_up(value)], values.TRANSLATED)
    return box


def unboxed(box: Value, kind: Type) -> Value:
    return values.moved(Place("{0}.value", (in_box(box, Held(kind)),), kind))


def _held(b: Builder, binding: Binding, kind: CppType) -> Held:
    """A declared variable is constructed when its function starts, if it can be. Others are unbound until assigned."""
    held, declaration = Held(kind), binding.declaration
    if declaration is None or b.directives["cpp_locals"] or not kind.is_default_constructible:
        held.unbound = "UnboundLocalError", f"local variable '{binding.name}' referenced before assignment"
        stores = binding.stores + binding.parameter - (declaration is not None and declaration.value is None)
        held.set_once = stores == 1 and not binding.bound_within
    return held


def allocate(b: Builder, binding: Binding, kind: Type) -> Storage:
    """For a C++ object, or for a captured struct or array that contains one."""
    b.program.need_cpp(binding.declaration or b.site.node)
    held = _held(b, binding, kind) if isinstance(kind, CppType) else kind
    storage: Storage
    if binding.captured:
        slot = new_slot(b, binding)
        b.module.captured_types[binding] = held
        slot.store(b, b.call(primitives.NEW_CELL, new_box(b, held)))
        storage = Cell(slot, binding, held, False)
    else:
        storage = CLocal(b.local(binding.name, held))
    if isinstance(held, Held) and not held.unbound:
        constructors = kind.methods(CONSTRUCTOR) if isinstance(kind, CppClass) else []
        throws = next((each.pattern.throws for each in constructors if each.takes(0)), None)
        values.perform(b, values.filling("{0}", spelled(kind)), [storage.place(b)], throws)
    return storage


def _is_own_variable(place: Value) -> bool:
    return isinstance(place, Local) or (
        isinstance(place, Place) and place.template == "{0}.value" and isinstance(place.operands[0], Local))


def returned(b: Builder, node: ast.expr, kind: Type) -> Value:
    """A result. A local variable that nothing can see afterwards is moved."""
    if isinstance(kind, types.Reference):
        place = values.lvalue_of(conversions.argument(b, node, kind.target))
        if not place or _is_own_variable(place) or not overloads.can_refer(kind, place.type):
            raise Problem(node, f"a result of type '{kind}' must refer to something that outlives the call")
        return values.referred_to(b, kind.target, "{0}", [place])[0]
    value = aiming_at(b, node, kind)
    if any(region.leave for region in b.regions):
        return values.moved(values.copied(b, coerce(b, value, kind)))
    ends_here = isinstance(node, ast.Name) and _is_own_variable(value) and not value.type.const
    return coerce(b, values.moved(value) if ends_here and value.type.same(kind) else value, kind)
