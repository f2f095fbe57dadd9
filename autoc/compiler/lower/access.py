"""Attributes and subscripts. Each is first located, as a `Target`, which can then be read, written or deleted."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Local, Place, Value, literal_of
from autoc.compiler.lower import names, primitives
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.c_calls import call_c, method_value
from autoc.compiler.lower.coerce import (
    box,
    box_chars,
    box_items,
    coerce,
    element_of,
    field_of,
    none_check,
    size_of,
    write,
)
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CGlobal, Namespace, Special, TypeSymbol
from autoc.compiler.semantics.types import OBJECT, SSIZE, Array, Extension, Int, Pointer, Struct, Type


class Target:
    type: Type = OBJECT  # what a value to be stored should aim at

    def load(self, b: Builder) -> Value:
        raise NotImplementedError

    def store(self, b: Builder, value: Value) -> None:
        raise Problem(None, "cannot assign to this")

    def delete(self, b: Builder) -> None:
        raise Problem(None, "a C value cannot be deleted")


class Computed(Target):
    def __init__(self, value: Value) -> None:
        self.value = value

    def load(self, b: Builder) -> Value:
        return self.value


class Memory(Target):
    def __init__(self, place: Value) -> None:
        self.place, self.type = place, place.type

    def load(self, b: Builder) -> Value:
        return b.read(self.place)

    def store(self, b: Builder, value: Value) -> None:
        if self.type.const:
            raise Problem(None, f"cannot assign to a value of type '{self.type}'")
        write(b, self.place, value)

    def delete(self, b: Builder) -> None:
        self.store(b, b.constant(None)) if self.place.is_object else super().delete(b)


class Attribute(Target):
    def __init__(self, owner: Value, name: str) -> None:
        self.owner, self.name = owner, name

    def load(self, b: Builder) -> Value:
        return b.call(primitives.GET_ATTRIBUTE, self.owner, b.constant(self.name), b.module.cache("AcAttributeCache"))

    def store(self, b: Builder, value: Value) -> None:
        b.perform(primitives.SET_ATTRIBUTE, self.owner, b.constant(self.name), box(b, value),
                  b.module.cache("AcAttributeCache"))

    def delete(self, b: Builder) -> None:
        b.perform(primitives.DELETE_ATTRIBUTE, self.owner, b.constant(self.name))


class Item(Target):
    def __init__(self, container: Value, key: Value, is_mapping: bool = False) -> None:
        self.container, self.key, self.is_mapping = container, key, is_mapping

    def _index(self) -> Value | None:
        literal, kind = literal_of(self.key), self.key.type
        if self.is_mapping:
            return None
        if type(literal) is int and types.INT64.holds(literal):
            return number(literal, types.INT64)
        plain = type(kind) is Int and not types.is_bool(kind) and not types.is_character(kind)
        return self.key if plain and isinstance(kind, Int) and (kind.signed or kind.bits < 64) else None

    def load(self, b: Builder) -> Value:
        index = self._index()
        item = (b.call(primitives.GET_INDEX, self.container, index) if index
                else b.call(primitives.GET_KEY if self.is_mapping else primitives.GET_ITEM, self.container, box(b, self.key)))
        if index and self.container.type in (types.BYTES, types.BYTEARRAY):
            item.guess = "int"
        return item

    def store(self, b: Builder, value: Value) -> None:
        if index := self._index():
            b.perform(primitives.SET_INDEX, self.container, index, box(b, value))
        else:
            primitive = primitives.SET_KEY if self.is_mapping else primitives.SET_ITEM
            b.perform(primitive, self.container, box(b, self.key), box(b, value))

    def delete(self, b: Builder) -> None:
        b.perform(primitives.DELETE_ITEM, self.container, box(b, self.key))


class Slice(Target):
    def __init__(self, container: Value, start: Value, stop: Value) -> None:
        self.container, self.start, self.stop = container, start, stop

    def load(self, b: Builder) -> Value:
        sliced = b.call(primitives.GET_SLICE, self.container, self.start, self.stop)
        kind = self.container.type
        return b.viewed(sliced, kind) if kind in (types.STR, types.BYTES, types.LIST, types.TUPLE) else sliced

    def _item(self, b: Builder) -> Item:
        return Item(self.container, b.call(primitives.NEW_SLICE, self.start, self.stop, NULL))

    def store(self, b: Builder, value: Value) -> None:
        self._item(b).store(b, value)

    def delete(self, b: Builder) -> None:
        self._item(b).delete(b)


class CSlice(Target):
    """Part of a C array, or of what a pointer points to."""

    def __init__(self, b: Builder, base: Value, node: ast.Slice) -> None:
        kind = base.type
        assert isinstance(kind, Pointer | Array)
        self.base, self.element = base, kind.target
        self.start = coerce(b, b.expression(node.lower), SSIZE) if node.lower else None
        self.stop = coerce(b, b.expression(node.upper), SSIZE) if node.upper else None
        self.step = node.step
        if isinstance(kind, Array) and kind.size is not None and not self.start and not self.stop:
            self.type = kind

    def extent(self, b: Builder) -> tuple[Value, Value]:
        """The first item's address and the number of items."""
        kind, start, stop = self.base.type, self.start or number(0), self.stop
        if self.step:
            raise Problem(self.step, "a slice of a C array takes a step only in a for loop")
        if stop is None and isinstance(kind, Array) and kind.size is not None and not types.is_chars(kind):
            stop = size_of(kind)
        elif stop is None and types.is_chars(kind):
            stop = b.compute("strlen((const char *){0})", SSIZE, self.base)
        elif stop is None:
            raise Problem(None, "a slice of a pointer needs an end")
        return (b.compute("{0} + {1}", Pointer(self.element), self.base, start),
                b.compute("{1} > {0} ? {1} - {0} : 0", SSIZE, start, stop))

    def load(self, b: Builder) -> Value:
        return (box_chars if types.is_chars(self.base.type) else box_items)(b, *self.extent(b))

    def store(self, b: Builder, value: Value) -> None:
        if isinstance(self.type, Array):
            write(b, self.base, value)
            return
        first, count = self.extent(b)
        if isinstance(value.type, Array | Pointer) and value.type.target.same(self.element):
            b.perform(primitives.c_operation("memmove({0}, {1}, {2} * sizeof *{0})", None), first, value, count)
            return
        items = b.call(Primitive("array items", "ac_compound_items({0}, {1})"), box(b, value), count)
        b.count(count, lambda i: write(b, element_of(first, i), b.call(primitives.TUPLE_ITEM, items, i)))


def extension_field(value: Value, owner: Extension, field: types.Field) -> Place:
    struct, member = primitives.escaped(owner.struct_name), primitives.escaped(field.c_name)
    if isinstance(field.type, types.Object) and owner.external:  # a header may declare it as any kind of object
        return Place(f"(*(PyObject **)&(({struct} *){{0}})->{member})", (value,), field.type)
    return Place(f"(({struct} *){{0}})->{member}", (value,), field.type)


def locate_attribute(b: Builder, node: ast.Attribute) -> Target:
    symbol = names.symbol_of(b, node)
    if isinstance(symbol, CGlobal) and not symbol.constant:
        return Memory(names.global_place(symbol))
    if symbol and not isinstance(symbol, Namespace):
        return Computed(names.symbol_value(b, symbol, node.attr))
    outer = names.symbol_of(b, node.value)
    if isinstance(outer, TypeSymbol):
        kind = outer.type.origin
        if isinstance(kind, types.Enum) and node.attr in kind.items:
            return Computed(Const(kind.items[node.attr], kind))
        if isinstance(kind, Extension) and (method := kind.method(node.attr)) and not method.type.overridable:
            return Computed(method_value(b, kind, method))
    if isinstance(outer, Namespace | Special) and not _is_imported(b, node.value):
        raise Problem(node, f"the cimported module has no '{node.attr}'")
    owner = b.expression(node.value)
    b.at(node)
    return attribute_of(b, owner, node.attr)


def _is_imported(b: Builder, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in b.module.scopes.module.bindings


def attribute_of(b: Builder, owner: Value, name: str) -> Target:
    kind = owner.type
    if isinstance(kind, Extension):
        if (found := kind.field(name)) and name not in ("__dict__", "__weakref__"):
            none_check(b, owner, name)
            return Memory(extension_field(owner, *found))
        getter = next((base.properties[name] for base in kind.lineage() if name in base.properties), None)
        if getter:
            none_check(b, owner, name)
            return Computed(call_c(b, names.function_value(b, getter), [owner], getter))
        if (method := kind.method(name)) and not method.type.overridable:
            raise Problem(None, f"the C method '{name}' can only be called")
    struct = kind.target if isinstance(kind, Pointer | Array) else kind
    if isinstance(struct, Struct):
        if name not in struct.origin.fields:
            raise Problem(None, f"'{struct}' has no member '{name}'")
        place = field_of(owner, struct.origin.fields[name])
        if struct.const and not isinstance(place.type, types.Object):
            place.type = place.type.qualified(True)
        return Memory(place)
    if isinstance(kind, types.Complex) and name in ("real", "imag"):
        return Memory(Place(f"(__{name}__ {{0}})", (owner,), kind.part))
    return Attribute(box(b, owner), b.scope.mangle(name))


def locate_item(b: Builder, node: ast.Subscript) -> Target:
    container = b.expression(node.value)
    kind, index = container.type, node.slice
    if isinstance(kind, Pointer | Array):
        if isinstance(kind.target, types.Void):
            raise Problem(node, "cannot index a pointer to void")
        if isinstance(index, ast.Slice):
            return CSlice(b, container, index)
        position = b.expression(index)
        if not position.is_object and not isinstance(position.type, Int):
            raise Problem(index, f"an index must be an integer, not '{position.type}'")
        return Memory(element_of(container, coerce(b, position, SSIZE) if position.is_object else position))
    if isinstance(index, ast.Slice) and index.step is None:
        container = box(b, container)
        start, stop = (as_object(b, bound) if bound else NULL for bound in (index.lower, index.upper))
        return Slice(container, start, stop)
    key = b.expression(index)
    if isinstance(kind, types.CTuple) and isinstance(literal := literal_of(key), int):
        if not -len(kind.items) <= literal < len(kind.items):
            raise Problem(index, f"the index {literal} is out of range for '{kind}'")
        return Memory(field_of(container, list(kind.fields.values())[literal]))
    if isinstance(kind, types.Number):
        raise Problem(node, f"cannot index a value of type '{kind}'")
    return Item(box(b, container), key, kind is types.DICT or b.module.guesses.class_name(node.value) == "dict")


def locate(b: Builder, node: ast.Attribute | ast.Subscript) -> Target:
    if isinstance(node, ast.Attribute):
        if isinstance(node.value, ast.Name) and node.attr in ("real", "imag") and b.cython:
            storage = names.declared_storage(b, node.value.id)
            if storage and isinstance(storage.type, types.Complex):
                return attribute_of(b, storage.place(b), node.attr)
        return locate_attribute(b, node)
    target = locate_item(b, node)
    b.at(node)
    return target


@lowers(ast.Attribute, ast.Subscript)
def load(b: Builder, node: ast.Attribute | ast.Subscript) -> Value:
    return locate(b, node).load(b)


@lowers(ast.Slice)
def slice_object(b: Builder, node: ast.Slice) -> Value:
    parts = [as_object(b, part) if part else NULL for part in (node.lower, node.upper, node.step)]
    return b.call(primitives.NEW_SLICE, *parts)


def place_of(b: Builder, node: ast.expr) -> Value:
    """The C lvalue that an expression names."""
    if isinstance(node, ast.Name):
        return names.place_of_name(b, node)
    target = locate(b, node) if isinstance(node, ast.Attribute | ast.Subscript) else None
    if not isinstance(target, Memory) or not isinstance(target.place, Place | Local):
        raise Problem(node, "cannot take the address of this expression")
    if target.place.is_object:
        raise Problem(node, "cannot take the address of a Python object")
    return target.place
