"""Attributes and subscripts. Each is first located, as a `Target`, which can then be read, written or deleted."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Const, Local, Place, Value, literal_of
from autoc.compiler.lower import (
    c_strings,
    cpp,
    fused_calls,
    inexact,
    known,
    moving_buffers,
    names,
    primitives,
    sequences,
    windows,
)
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.c_calls import call_c, dispatched, method_value
from autoc.compiler.lower.coerce import (
    box,
    box_items,
    can_box,
    coerce,
    element_of,
    field_of,
    fill_elements,
    none_check,
    size_of,
    write,
)
from autoc.compiler.lower.facts import BoundMethod, inferred
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.typed import AIMED, aiming_at, as_object, typed
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Namespace, Special, TypeSymbol
from autoc.compiler.semantics.types import OBJECT, SSIZE, Array, Extension, Int, Pointer, Struct, Type

_SLICE = types.PYTHON_TYPES["slice"]
_CONSTANT_SLICE = Primitive("constant slice", "Py_XNewRef(ac_constant_slice({0}, {1}, {2}, {3}))", pure=True)
_GET_UNSIGNED = Primitive("unsigned index", "ac_get_unsigned_index({0}, {1})")
_SET_UNSIGNED = Primitive("set unsigned index", "ac_set_unsigned_index({0}, {1}, {2})", None, NEGATIVE)
_SET_FLOAT = Primitive("set float", "ac_set_index_float({0}, {1}, {2})", None, NEGATIVE,
                       cold="ac_item_set_index_float({0}, {1}, {2})")

_MARKABLE = [types.PYTHON_TYPES[name] for name in ("list", "tuple", "dict", "set", "frozenset", "str", "bytes")]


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
        self.place, self.type = place, types.unheld(place.type)

    def load(self, b: Builder) -> Value:
        return inexact.read(b, self.place) if inexact.is_member(self.place) else b.read(self.place)

    def store(self, b: Builder, value: Value) -> None:
        if self.type.const:
            raise Problem(None, f"cannot assign to a value of type '{self.type}'")
        if isinstance(literal := literal_of(value), bool) and (
                isinstance(self.type, Extension) or self.type.origin in _MARKABLE):
            value = b.copy(b.constant(literal), self.type)  # Cython does not check it, so programs use it as a mark
        if inexact.is_member(self.place) and (kept := inexact.for_member(b, self.place, value)):
            b.add(ops.Write(self.place, kept))
        else:
            write(b, self.place, value)

    def delete(self, b: Builder) -> None:
        self.store(b, b.constant(None)) if self.place.is_object else super().delete(b)


class InexactVariable(Memory):
    def load(self, b: Builder) -> Value:
        return inexact.read(b, self.place)


class CProperty(Target):
    def __init__(self, owner: Value, getter: CFunction, setter: CFunction | None) -> None:
        self.owner, self.getter, self.setter = owner, getter, setter

    def load(self, b: Builder) -> Value:
        return call_c(b, names.function_value(b, self.getter), [self.owner], self.getter)

    def store(self, b: Builder, value: Value) -> None:
        if not self.setter and self.getter.owner is not self.owner.type.origin:  # a subclass may have its own
            return Attribute(self.owner, self.getter.name).store(b, value)
        if not self.setter:
            raise Problem(None, f"the property '{self.getter.name}' has no setter")
        value = coerce(b, value, self.setter.type.parameters[1].type)
        call_c(b, names.function_value(b, self.setter), [self.owner, value], self.setter)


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
    def __init__(self, container: Value, key: Value, expected: str = "") -> None:
        self.container, self.key, self.expected = container, key, expected
        self.is_mapping = expected == "dict" or container.type.origin in results.MAPPINGS
        self.index = None if self.is_mapping else sequences.as_index(key)

    def load(self, b: Builder) -> Value:
        container, index, kind = self.container, self.index, self.container.type
        if index and b.cython and kind.origin in results.SEQUENCES:
            item = sequences.item(b, container, index)
        elif index:
            signed = primitives.GET_ARRAY_INDEX if b.cython and self.expected != "str" else primitives.GET_INDEX
            item = b.call(signed if sequences.is_signed(index) else _GET_UNSIGNED, container, index)
        else:
            item = b.call(primitives.GET_KEY if self.is_mapping else primitives.GET_ITEM, container, box(b, self.key))
        if not b.cython or not item.is_object:
            return item
        if kind.origin in results.MAPPINGS:
            return known.taken_out(b, item, results.value_of(kind))
        if self.key.type is _SLICE:
            return sequences.sliced(container, item)
        if not index and self.key.type is not types.PY_INT:
            return item
        return inferred(item, kind) if kind is types.STR else known.taken_out(
            b, item, results.item(kind, literal_of(self.key)))

    def store(self, b: Builder, value: Value) -> None:
        container, index = self.container, self.index
        if index and b.cython and sequences.store(b, container, index, value):
            return
        if index and sequences.is_signed(index) and value.type is types.DOUBLE and literal_of(value) is NOT_LITERAL:
            b.perform(_SET_FLOAT, container, index, value)
        elif index:
            primitive = primitives.SET_INDEX if sequences.is_signed(index) else _SET_UNSIGNED
            b.perform(primitive, container, index, box(b, value))
        else:
            primitive = primitives.SET_KEY if self.is_mapping else primitives.SET_ITEM
            b.perform(primitive, container, box(b, self.key), box(b, value))

    def delete(self, b: Builder) -> None:
        if self.index and sequences.is_signed(self.index):
            b.perform(primitives.DELETE_INDEX, self.container, box(b, self.key), self.index)
        else:
            b.perform(primitives.DELETE_ITEM, self.container, box(b, self.key))


class Slice(Target):
    def __init__(self, container: Value, start: Value | None, stop: Value | None) -> None:
        self.container, self.bounds = container, (start, stop)

    def c_bounds(self, b: Builder) -> tuple[Value, Value] | None:
        """The bounds as C integers. Only a builtin sequence cannot tell that one was left out."""
        if not b.cython or (None in self.bounds and self.container.type.origin not in results.SEQUENCES):
            return None
        start, stop = (sequences.as_index(bound or number(default, SSIZE))
                       for bound, default in zip(self.bounds, (0, sys.maxsize), strict=True))
        if not start or not stop or (self.container.type.origin not in results.SEQUENCES and not (
                sequences.is_signed(start) and sequences.is_signed(stop))):
            return None
        start, stop = (bound if sequences.is_signed(bound) else b.compute("Py_MIN({0}, PY_SSIZE_T_MAX)", SSIZE, bound)
                       for bound in (start, stop))
        return start, stop

    def _objects(self, b: Builder) -> list[Value]:
        return [box(b, bound) if bound else NULL for bound in self.bounds]

    def load(self, b: Builder) -> Value:
        if bounds := self.c_bounds(b):
            part = b.call(primitives.GET_INDEX_SLICE, self.container, *bounds)
        else:
            part = b.call(primitives.GET_SLICE, self.container, *self._objects(b))
        return sequences.sliced(self.container, part) if b.cython else part

    def store(self, b: Builder, value: Value) -> None:
        b.perform(primitives.SET_SLICE, self.container, *self._objects(b), box(b, value))

    def delete(self, b: Builder) -> None:
        b.perform(primitives.SET_SLICE, self.container, *self._objects(b), NULL)


class CSlice(Target):
    """Part of a C array, or of what a pointer points to."""

    def __init__(self, b: Builder, base: Value, node: ast.Slice) -> None:
        kind = base.type
        assert isinstance(kind, Pointer | Array)
        self.base, self.element = base, kind.target
        self.size = size_of(kind) if isinstance(kind, Array) and kind.size is not None else None
        self.start, self.stop = self._bound(b, node.lower), self._bound(b, node.upper, node.step)
        self.step = node.step
        if self.size and not self.start and not self.stop:
            self.type = kind

    def _bound(self, b: Builder, node: ast.expr | None, step: ast.expr | None = None) -> Value | None:
        """An offset, as in `a[n - 1:-1:-1]`. A negative constant that would be useless as one counts from the end."""
        if node is None or (isinstance(node, ast.Constant) and node.value is None):
            return None
        bound = typed(b, node, SSIZE)
        stride = literal_of(known.unevaluated(b, step)) if step else 1
        descends = isinstance(stride, int) and stride < 0
        if self.size and not descends and isinstance(literal := literal_of(bound), int) and literal < 0:
            return b.compute("{0} + {1}", SSIZE, self.size, bound)
        return bound

    def _end(self, b: Builder) -> Value:
        if self.stop:
            return self.stop
        if c_strings.is_string(self.base.type):
            return c_strings.length(b, self.base)
        if not self.size:
            raise Problem(None, "a slice of a pointer needs an end")
        return self.size

    def extent(self, b: Builder, from_end: bool = False) -> tuple[Value, Value]:
        """The first item's address and the number of items. With `from_end`, negative bounds count from a NUL."""
        if self.step:
            raise Problem(self.step, "a slice of a C array takes a step only where it is read")
        start, stop = self.start or number(0), self._end(b)
        if from_end:
            start, stop = (b.compute("ac_from_end((const char *){0}, {1})", SSIZE, self.base, bound)
                           for bound in (start, stop))
        return (b.compute("{0} + {1}", Pointer(self.element), self.base, start),
                b.compute("{1} > {0} ? {1} - {0} : 0", SSIZE, start, stop))

    def elements(self, b: Builder) -> tuple[Value, Callable[[Value], Value]]:
        """The number of items, and how to find each by its position."""
        if not self.step:
            first, count = self.extent(b)
            return count, lambda index: element_of(first, index)
        step = typed(b, self.step, SSIZE)
        if not isinstance(stride := literal_of(step), int) or not stride:
            raise Problem(self.step, "the step of a slice of a C array must be a constant other than zero")
        if stride > 0:
            start, stop = self.start or number(0), self._end(b)
        else:
            stop, self.stop = self.stop or number(-1), None
            start = self.start or b.compute("{0} - 1", SSIZE, self._end(b))
        return (b.compute("ac_range_length({0}, {1}, {2})", SSIZE, start, stop, step),
                lambda index: element_of(self.base, b.compute("{0} + {1} * {2}", SSIZE, start, index, step)))

    def load(self, b: Builder, wanted: Type = OBJECT) -> Value:
        if not c_strings.is_string(self.base.type):
            return box_items(b, *self.elements(b), wanted)
        if not self.step:
            return c_strings.box(b, *self.extent(b), wanted)
        bounds = [box(b, bound) if bound else NULL for bound in (self.start, self.stop)]
        key = b.call(primitives.NEW_SLICE, *bounds, as_object(b, self.step))
        return b.call(primitives.GET_ITEM, box(b, self.base, wanted), key)

    def store(self, b: Builder, value: Value) -> None:
        if isinstance(self.type, Array):
            write(b, self.base, value)
            return
        first, count = self.extent(b)
        if isinstance(value.type, Array | Pointer) and value.type.target.same(self.element):
            if types.needs_construction(self.element):
                raise Problem(None, "a slice of C++ objects cannot be copied at once; use a loop")
            if isinstance(value.type, Array) and value.type.size is not None:
                b.check("{0} != (Py_ssize_t){1}", "ValueError", "the slice and the array differ in length", count,
                        size_of(value.type))
            b.perform(primitives.c_operation("memmove({0}, {1}, {2} * sizeof *{0})", None), first, value, count)
            return
        fill_elements(b, first, count, box(b, value))


def extension_field(value: Value, owner: Extension, field: types.Field) -> Place:
    struct, member = primitives.escaped(owner.struct_name), primitives.escaped(field.c_name)
    if isinstance(field.type, types.Object) and owner.external:  # a header may declare it as any kind of object
        return Place(f"(*(PyObject **)&(({struct} *){{0}})->{member})", (value,), field.type)
    return Place(f"(({struct} *){{0}})->{member}", (value,), field.type)


def locate_attribute(b: Builder, node: ast.Attribute) -> Target:
    symbol = names.symbol_of(b, node)
    if isinstance(symbol, CGlobal) and not symbol.constant:
        return (InexactVariable if symbol.inexact else Memory)(names.global_place(symbol))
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
    owner = _complex_or_value(b, node.value) if b.cython and node.attr in ("real", "imag") else b.expression(node.value)
    b.at(node)
    return attribute_of(b, owner, node.attr)


def _complex_or_value(b: Builder, node: ast.expr) -> Value:
    """A C complex stays where it is, so that its parts can be assigned."""
    if isinstance(node, ast.Attribute | ast.Subscript):
        target = locate(b, node)
        place = getattr(target, "place", None)
        return place if isinstance(place, Value) and isinstance(place.type, types.Complex) else target.load(b)
    value = b.expression(node)
    storage = names.declared_storage(b, node.id) if isinstance(node, ast.Name) else None
    return storage.place(b) if storage and isinstance(storage.type, types.Complex) else value


def _is_imported(b: Builder, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in b.module.scopes.module.bindings


def attribute_of(b: Builder, owner: Value, name: str) -> Target:
    kind = owner.type
    if isinstance(kind, MemoryView):
        from autoc.compiler.lower import view_access  # which builds on this module

        if target := view_access.attribute(b, owner, name):
            return target
    if isinstance(kind, Extension):
        if (found := kind.field(name)) and name not in ("__dict__", "__weakref__"):
            none_check(b, owner, name)
            return Memory(extension_field(owner, *found))
        getter, setter = (next((base.properties[key] for base in kind.lineage() if key in base.properties), None)
                          for key in (name, f"{name}.setter"))
        if getter:
            none_check(b, owner, name)
            return CProperty(owner, getter, setter)
        if (method := kind.method(name)) and not method.type.overridable and not kind.hides(name):
            if method.static:
                return Computed(method_value(b, kind, method))
            function = dispatched(b, owner, method)[0]
            bound = BoundMethod(function, function.type)
            bound.receiver = owner
            return Computed(bound)
    struct = kind.target if isinstance(kind, Pointer | Array) else kind
    if isinstance(struct, types.CppType) and (target := cpp.members.attribute(owner, name)):
        return target
    if isinstance(struct, Struct) and (name in struct.origin.fields or not (
            struct is kind and can_box(kind) and hasattr(tuple if isinstance(kind, types.CTuple) else dict, name))):
        if name not in struct.origin.fields:
            raise Problem(None, f"'{struct}' has no member '{name}'")
        place = field_of(owner, struct.origin.fields[name])
        if struct.const and not isinstance(place.type, types.Object):
            place.type = place.type.qualified(True)
        return Memory(place)
    if isinstance(kind, types.Complex) and name in ("real", "imag"):
        return Memory(Place(f"(__{name}__ {{0}})", (owner,), kind.part))
    if isinstance(kind, types.Float) and name in ("real", "imag"):
        return Computed(owner if name == "real" else b.compute("0", kind))
    return Attribute(box(b, owner), b.scope.mangle(name))


def locate_item(b: Builder, node: ast.Subscript) -> Target:
    if b.program.knows_cpp and (symbol := names.symbol_of(b, node)):
        return Computed(names.symbol_value(b, symbol, "this template"))
    container = b.expression(node.value)
    kind, index = container.type, node.slice
    if isinstance(kind, MemoryView) or windows.known_parts(container):
        from autoc.compiler.lower import view_access  # which builds on this module

        if target := view_access.item(b, container, node):
            return target
    if isinstance(kind, types.CppType) and (target := cpp.members.item(b, container, node)):
        return target
    if isinstance(kind, Pointer | Array):
        if isinstance(kind.target, types.Void):
            raise Problem(node, "cannot index a pointer to void")
        if isinstance(index, ast.Slice):
            return CSlice(b, container, index)
        if isinstance(index, ast.Tuple):
            raise Problem(index, "a C array takes one index at a time, as in a[i][j]")
        position = b.expression(index)
        if not position.is_object and not isinstance(position.type, Int):
            raise Problem(index, f"an index must be an integer, not '{position.type}'")
        return Memory(element_of(container, coerce(b, position, SSIZE) if position.is_object else position))
    if isinstance(kind, types.Number) and not types.is_character(kind):
        raise Problem(node, f"cannot index a value of type '{kind}'")
    if isinstance(index, ast.Slice) and index.step is None:
        container = box(b, container)
        start, stop = (_key(b, bound) if bound else None for bound in (index.lower, index.upper))
        return Slice(container, start, stop)
    key = _key(b, index)
    if isinstance(kind, types.CTuple) and isinstance(literal := literal_of(key), int):
        if not -len(kind.items) <= literal < len(kind.items):
            raise Problem(index, f"the index {literal} is out of range for '{kind}'")
        return Memory(field_of(container, list(kind.fields.values())[literal]))
    if kind.origin not in results.MAPPINGS and _is_c_flag(b, index, key):
        key = coerce(b, key, types.INT)  # NumPy would take True for a mask
    return Item(box(b, container), key, b.module.guesses.class_name(node.value) if kind is OBJECT else "")


def _is_c_flag(b: Builder, node: ast.expr, value: Value) -> bool:
    """Whether it is a `bint`, and not just a test in plain Python code."""
    return b.cython and types.is_bool(value.type) and literal_of(value) is NOT_LITERAL and (
        b.inference.thorough or isinstance(node, ast.Name | ast.Attribute))


def _key(b: Builder, node: ast.expr) -> Value:
    value = aiming_at(b, node, OBJECT) if b.cython and isinstance(node, ast.Name) else b.expression(node)
    return value if isinstance(value.type, types.Number) else box(b, value)


def locate(b: Builder, node: ast.Attribute | ast.Subscript) -> Target:
    node = fused_calls.indexed(b, node)
    if moving_buffers.may_move(b, node):
        node = moving_buffers.with_indexes_evaluated(b, node)
    if isinstance(node, ast.Attribute):
        return locate_attribute(b, node)
    target = locate_item(b, node)
    b.at(node)
    return target


@lowers(ast.Attribute, ast.Subscript)
def load(b: Builder, node: ast.Attribute | ast.Subscript) -> Value:
    return locate(b, node).load(b)


def _aimed(b: Builder, node: ast.Subscript, kind: Type) -> Value | None:
    """A slice of a C array becomes the kind of string or sequence that is wanted."""
    if not isinstance(node.slice, ast.Slice) or not isinstance(kind, types.Object | Array) or kind is OBJECT:
        return None
    outer, target = b.site, locate(b, node)
    if isinstance(target, CSlice) and isinstance(kind, Array):
        value = target.base if target.type.same(kind) and not target.step else target.load(b)
    else:
        value = target.load(b, kind) if isinstance(target, CSlice) else target.load(b)
    b.site = outer
    return value


AIMED[ast.Subscript] = _aimed


@lowers(ast.Slice)
def slice_object(b: Builder, node: ast.Slice) -> Value:
    parts = [as_object(b, part) if part else NULL for part in (node.lower, node.upper, node.step)]
    if b.cython and b.depth and all(part is NULL or literal_of(part) is not NOT_LITERAL for part in parts):
        made = b.call(_CONSTANT_SLICE, b.module.cache("PyObject *"), *parts)
    else:
        made = b.call(primitives.NEW_SLICE, *parts)
    return inferred(made, _SLICE, never_none=True) if b.cython else made


def c_method_of(b: Builder, node: ast.Attribute) -> Value | None:
    """For `&x.method` or `&Class.method`: a pointer to the function, which takes the instance first."""
    outer = names.symbol_of(b, node.value)
    if not isinstance(outer, TypeSymbol | CGlobal | None) or not any(
            kind.method(node.attr) for kind in b.program.extensions):
        return None
    owner = outer.type if isinstance(outer, TypeSymbol) else known.unevaluated(b, node.value).type
    if not isinstance(owner, Extension) or not (method := owner.method(node.attr)):
        return None
    is_fixed = isinstance(outer, TypeSymbol) or method.static
    function = method_value(b, owner, method) if is_fixed else dispatched(b, b.expression(node.value), method)[0]
    return b.compute("{0}", Pointer(method.type), function)


def place_of(b: Builder, node: ast.expr) -> Value:
    """The C lvalue that an expression names."""
    if isinstance(node, ast.Name):
        if names.declared_storage(b, node.id) is None:
            b.inference.observe()
        place: Value | None = names.place_of_name(b, node)
    else:
        target = locate(b, node) if isinstance(node, ast.Attribute | ast.Subscript) else None
        place = target.place if isinstance(target, Memory) else None
        if place is None and (b.program.knows_cpp or isinstance(node, ast.Call)):  # it may give a reference
            place = cpp.values.lvalue_of(target.load(b) if target else b.expression(node))
    if not isinstance(place, Place | Local):
        raise Problem(node, "cannot take the address of this expression")
    if place.is_object:
        raise Problem(node, "cannot take the address of a Python object")
    return b.read(place) if isinstance(place.type, types.Held) else place
