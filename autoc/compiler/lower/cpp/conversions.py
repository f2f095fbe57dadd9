"""Implicit conversions to and from C++ classes, binding references, and assignment."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import Const, Place, Value, literal_of, plain
from autoc.compiler.lower import c_strings, conditions, cpp, known
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, can_box, coerce, field_of, lasting, spelled
from autoc.compiler.lower.cpp import overloads, values
from autoc.compiler.lower.facts import Ephemeral
from autoc.compiler.lower.typed import aiming_at, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.cpp_classes import CONSTRUCTOR, CppClass
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import CppType, Held, Pointer, Reference, Type


def _built_in(b: Builder, value: Value, kind: CppType) -> Value | None:
    """The conversions that the language has for the standard library."""
    source = value.type
    if kind.python_form == "bytes" and types.is_chars(source):
        return values.construct(b, kind, "(const char *){0}", [value], _allocating(b))
    if kind.python_form == "bytes" and isinstance(literal := literal_of(value), str | bytes):
        data = c_strings.encoded(b, literal)
        chars = c_strings.from_literal(b, data, types.CONST_CHARS)
        return values.construct(b, kind, "{0}, {1}", [chars, number(len(data), types.SIZE)], _allocating(b))
    if overloads.is_view_of(kind, source):
        made = values.construct(b, kind, "{0}", [value])
        return Ephemeral(made, kind) if isinstance(value, values.Temporary) else made
    if kind.python_form == "tuple" and isinstance(source, types.CTuple) and len(source.items) == 2:
        parts = [coerce(b, b.read(field_of(value, field)), item)
                 for field, item in zip(source.fields.values(), kind.items, strict=True)]
        return values.construct(b, kind, "{0}, {1}", parts, _allocating(b))
    if kind.python_form == "complex" and isinstance(source, types.Complex):
        return values.construct(b, kind, "__real__ {0}, __imag__ {0}", [value])
    if literal_of(value) is not None and can_box(kind) and (value.is_object or isinstance(source, types.Array)):
        return cpp.containers.from_object(b, box(b, value), kind)
    return None


def _allocating(b: Builder) -> types.Throws | None:
    return values.TRANSLATED if b.function.raises else None


def display(b: Builder, node: ast.Tuple | ast.List, kind: CppType) -> Value | None:
    """A pair or a sequence that is written out needs no Python objects."""
    if any(isinstance(item, ast.Starred) for item in node.elts):
        return None
    if kind.python_form == "tuple" and len(node.elts) == 2:
        parts = [typed(b, *pair) for pair in zip(node.elts, kind.items, strict=True)]
        return values.construct(b, kind, "{0}, {1}", parts, _allocating(b))
    if kind.python_form != "list" or (len(node.elts) > 8 and b.gil and can_box(kind)):
        return None
    made = values.construct(b, kind, "", [], _allocating(b))
    for item in node.elts:
        values.perform(b, "{0}.push_back({1})", [made, typed(b, item, kind.items[0])], _allocating(b))
    return made


def converted(b: Builder, value: Value, kind: Type) -> Value:
    """The implicit conversion, where either type is a class and neither is a Python object's."""
    source = value.type
    if isinstance(kind, Held):
        return value  # `assign` converts it
    if isinstance(kind, Reference):
        return bound(b, value, kind)
    if isinstance(source, CppType) and source.extends(kind):
        return values.given_up(value)
    if types.is_bool(kind):
        return cpp.operators.truth(b, value)
    if isinstance(kind, CppType) and (made := _built_in(b, value, kind)):
        return made if isinstance(made, Ephemeral) else values.given_up(made)
    choice = overloads.conversion(value, kind) if isinstance(kind, CppClass) else None
    if choice is None and isinstance(kind, CppClass) and kind.is_namesake(source):
        return values.moved(values.construct(b, kind, "{0}", [values.given_up(values.passed_on(value))], implicit=True))
    if choice is None:
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'")
    arguments = cpp.calls.passed(b, choice)
    if choice.candidate.node.name == CONSTRUCTOR:
        code = f"autoc::implicitly<{spelled(kind)}>({{0}})" if len(arguments) == 1 else cpp.calls.listed(len(arguments))
        return values.moved(values.construct(b, kind, code, arguments, choice.type.throws))
    made = values.construct(b, kind, "", [])
    values.perform(b, "{0} = {1}", [made, *arguments], choice.type.throws)
    return values.moved(made)


def _are_one_integer(a: Type, b: Type) -> bool:
    """As `size_t` and `uint64_t` are, though their declarations differ."""
    return type(a) is types.Int and type(b) is types.Int and a.bits == b.bits == 64 and a.signed == b.signed and all(
        kind.alias or kind.origin in (types.SIZE, types.SSIZE, types.LONG, types.ULONG) for kind in (a, b))


def bound(b: Builder, value: Value, reference: Reference, external: bool = True) -> Value:
    """What a reference refers to. Declarations often leave out `const`, so the C++ compiler judges external ones."""
    kind, place = reference.target, values.lvalue_of(value)
    source = place.type if place else value.type
    fits = overloads.can_refer(reference, source) or (external and _are_one_integer(source, kind))
    value = values.passed_on(value) if fits and external and not kind.const else value
    if isinstance(plain(value), values.Moved) and fits:
        return value
    if place and fits and not reference.rvalue:
        return place
    if place and fits and isinstance(kind, CppType):
        raise Problem(None, f"'{reference}' takes a temporary; use move()")
    changes = not kind.const and not reference.rvalue
    if place and changes and not external:
        raise Problem(None, f"'{reference}' cannot refer to a value of type '{source}'")
    result = value if fits else coerce(b, value, kind.qualified(False))
    if isinstance(plain(result), values.Moved):
        result = Place("{0}", plain(result).operands, kind)  # type: ignore[attr-defined]
    elif not isinstance(kind, CppType | types.Struct) or isinstance(result, Const):
        result = b.copy(result, kind)  # it lives longer than the call, whose result may refer to it
    return result if changes and not place else values.moved(result)


def argument(b: Builder, node: ast.expr, kind: Type) -> Value:
    """The value for a reference to this type. A choice between two lvalues is one too."""
    if not isinstance(node, ast.IfExp) or not _is_lvalue(b, node, kind):
        return aiming_at(b, node, kind)
    pointer = Pointer(kind)

    def address(arm: ast.expr) -> Value:
        place = values.lvalue_of(argument(b, arm, kind))
        assert place
        return b.compute(f"({spelled(pointer)})__builtin_addressof({{0}})", pointer, place)

    return b.read(values.target_of(conditions.conditional(b, node, address, pointer)))


def _is_lvalue(b: Builder, node: ast.expr, kind: Type) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_lvalue(b, node.body, kind) and _is_lvalue(b, node.orelse, kind)
    place = values.lvalue_of(known.unevaluated(b, node))
    return place is not None and place.type.same(kind) and place.type.const <= kind.const


def assign(b: Builder, place: Value, value: Value) -> None:
    holder = place.type
    if isinstance(plain(value), values.Updated):
        return
    if isinstance(value.type, Held):  # between a thread's own variable and the shared one
        values.perform(b, "{0} = {1}", [place, value])
        return
    if isinstance(holder, Held) and (holder.unbound or b.section):  # a thread's own starts empty
        if not (holder.set_once and not b.depth and values.made_in_place(b, place, lasting(value))):
            given = lasting(converted(b, value, holder.target))
            values.perform(b, "{0}.assign({1})", [place, given], _allocating(b))
        return
    place = b.read(place)
    kind = place.type
    assert isinstance(kind, CppType)
    built_in = value.is_object and can_box(kind)
    choices = overloads.viable(kind.methods("operator="), [value], constructing=False) if isinstance(
        kind, CppClass) and not built_in else []
    if choices and (choices[0].cost < 1 or not (isinstance(value.type, CppType) and value.type.extends(kind))):
        choice = choices[0]._replace(type=choices[0].type._copy())
        choice.type.nogil |= value.type.same(kind)  # as the implicit one is
        lasting(value)
        values.perform(b, "{0} = {1}", [place, *cpp.calls.passed(b, choice)], choice.type.throws)
    else:
        values.perform(b, "{0} = {1}", [place, lasting(converted(b, value, kind))])


def cast(b: Builder, value: Value, kind: Type) -> Value:
    if isinstance(kind, Reference):
        if not (place := values.lvalue_of(value)):
            raise Problem(None, f"only a variable or memory can be cast to '{kind}'")
        result = Place(f"(({spelled(Reference(kind.target))}){{0}})", (place,), kind.target)
        return values.moved(result) if kind.rvalue else b.read(result)
    if isinstance(kind, CppType) and (made := _built_in(b, value, kind)):
        return made
    if value.is_object:
        raise Problem(None, f"cannot convert a Python object to '{kind}'")
    if types.is_bool(kind):
        return cpp.operators.truth(b, value)
    if value.type.same(kind):  # as in <vector[int]>v, which often only drops a const
        if not values.lvalue_of(value):
            return b.viewed(value, kind)  # another declaration of the class may have other members
        place, op = values.referred_to(b, kind, "{0}", [value])  # a copy, if C++ has another class for it
        op.locates = op.results[0]
        return place
    if isinstance(kind, CppClass) and kind.declaration.is_shipped and not isinstance(value.type, CppType) and (
            not overloads.viable(kind.methods(CONSTRUCTOR), [value], constructing=False)):
        raise Problem(None, f"cannot cast '{value.type}' to '{kind}'")
    return values.evaluate(b, "{0}", [values.given_up(value)], kind, external=False)
