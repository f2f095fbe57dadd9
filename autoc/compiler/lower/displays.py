"""Literals and displays."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import cpp, names, primitives
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.lower.coerce import (
    box,
    build_dict,
    build_tuple,
    can_box,
    coerce,
    field_of,
    function_of,
    write,
)
from autoc.compiler.lower.facts import has_c_members, inferred, preferring
from autoc.compiler.lower.operators import literal_value
from autoc.compiler.lower.tables import from_table
from autoc.compiler.lower.typed import aiming_at, as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import OBJECT
from autoc.compiler.syntax import nodes

# Longer displays are built item by item, so that few temporaries are alive at once.
_LARGEST_PACKED = 16
_DICT_OF = Primitive("dict of", "PyObject_CallOneArg((PyObject *)&PyDict_Type, {0})", types.DICT)
_SPREAD = Primitive("dict of", "ac_spread_dict({0})", types.DICT)
_LIST_OF_CONSTANTS = Primitive("list", "ac_list_of_tuple({0})", types.LIST, cold="PySequence_List({0})", pure=True)
_SUFFIX_TYPES = {"char": "char", "U": "unsigned int", "L": "long", "UL": "unsigned long", "LL": "long long",
                 "ULL": "unsigned long long"}


@lowers(ast.Constant)
def constant(b: Builder, node: ast.Constant) -> Value:
    return literal_value(b, node.value)


@lowers(nodes.CLiteral)
def c_literal(b: Builder, node: nodes.CLiteral) -> Value:
    kind = types.NAMED_TYPES[_SUFFIX_TYPES[node.kind]]
    assert isinstance(kind, types.Int)
    if not kind.holds(node.value) and node.kind != "char":
        kind = types.LONG_LONG if kind.signed and types.LONG_LONG.holds(node.value) else types.ULONG_LONG
        if not kind.holds(node.value):
            raise Problem(node, "this literal is too large for any C integer type")
    return Const(f"(({kind.declare()}){node.value}ULL)", kind, node.value)


def _is_short(items: list[ast.expr]) -> bool:
    return len(items) <= _LARGEST_PACKED and not any(isinstance(item, ast.Starred) for item in items)


def _fill(b: Builder, made: Value, items: list[ast.expr], add: Primitive,
          add_all: Primitive) -> Value:
    for item in items:
        if isinstance(item, ast.Starred):
            b.perform(add_all, made, as_object(b, item.value))
        else:
            b.perform(add, made, as_object(b, item))
    return made


def build_list(b: Builder, items: list[ast.expr]) -> Value:
    count = len(items)
    if count > 2 and (constants := literal(ast.Tuple(items, ast.Load()))) is not UNKNOWN:
        return b.call(_LIST_OF_CONSTANTS, b.constant(constants))
    if count and _is_short(items):
        values = [as_object(b, item) for item in items]
        return b.call(primitives.packed("list", f"ac_list({count}, _a + 1)", types.LIST, 0, count, True), *values)
    return _fill(b, b.call(primitives.NEW_LIST), items, primitives.APPEND, primitives.EXTEND)


@lowers(ast.List)
def list_display(b: Builder, node: ast.List) -> Value:
    return from_table(b, node) or build_list(b, node.elts)


@lowers(ast.Tuple)
def tuple_display(b: Builder, node: ast.Tuple) -> Value:
    if not (b.cython and b.inference.eager and node.elts) and (constants := literal(node)) is not UNKNOWN:
        return b.constant(constants)
    if not _is_short(node.elts):
        return b.call(primitives.LIST_TO_TUPLE, build_list(b, node.elts))
    if not b.cython:
        return build_tuple(b, [b.expression(item) for item in node.elts])
    return tuple_of(b, [_settled(b, aiming_at(b, item, OBJECT)) for item in node.elts])


def c_tuple_of(b: Builder, values: list[Value]) -> Value:
    made = b.local("items", kind := b.program.ctuple([b.inference.widest(value) for value in values]))
    for field, value in zip(kind.fields.values(), values, strict=True):
        write(b, field_of(made, field), value)
    return made


def tuple_of(b: Builder, values: list[Value]) -> Value:
    """A tuple of the Cython language: a C tuple if it cannot be an object."""
    kinds = [b.inference.widest(value) for value in values]
    all_c = not any(isinstance(kind, types.Object) for kind in kinds)
    if all_c and not (b.gil and all(can_box(value.type) or function_of(value.type) for value in values)):
        return c_tuple_of(b, values)
    boxed = build_tuple(b, [box(b, value) for value in values])
    if not b.inference.eager:
        classes = [kind if isinstance(kind, types.Object) and has_c_members(kind) else OBJECT for kind in kinds]
        return inferred(boxed, types.TUPLE.of(classes), True) if any(map(has_c_members, classes)) else boxed
    return preferring(boxed, b.program.ctuple(kinds)) if all_c else inferred(boxed, types.TUPLE.of(kinds), True)


def _settled(b: Builder, value: Value) -> Value:
    """A value that later items cannot change."""
    if isinstance(value.type, types.Array | types.Pointer | types.CppType) and b.gil and can_box(value.type):
        return box(b, value)
    return b.copy(value) if isinstance(value.type, types.Struct) else value


@lowers(ast.Set)
def set_display(b: Builder, node: ast.Set) -> Value:
    count = len(node.elts)
    if count > 2 and (constants := literal(ast.Tuple(node.elts, ast.Load()))) is not UNKNOWN:
        made = b.call(primitives.NEW_SET)
        b.perform(primitives.ADD_ALL, made, frozen_set(b, constants))
        return made
    if _is_short(node.elts):
        values = [as_object(b, item) for item in node.elts]
        return b.call(primitives.packed("set", f"ac_item_set_of({count}, _a + 1)", types.SET, 0, count), *values)
    return _fill(b, b.call(primitives.NEW_SET), node.elts, primitives.ADD, primitives.ADD_ALL)


def frozen_set(b: Builder, items: tuple[object, ...]) -> Value:
    """The order of a set depends on how it was built, so a .py module uses the very constant of its bytecode."""
    return (b.code and b.code.constant_equal_to(frozenset(items))) or b.constant(items)


@lowers(ast.Dict)
def dict_display(b: Builder, node: ast.Dict) -> Value:
    if table := from_table(b, node):
        return table
    pairs = list(zip(node.keys, node.values, strict=True))
    flat = [part for pair in pairs for part in pair if part is not None]
    if pairs and len(flat) == 2 * len(pairs):
        if len(pairs) > 4 and (constants := literal(ast.Tuple(flat, ast.Load()))) is not UNKNOWN:
            code = f"ac_item_dict({len(pairs)}, AC_TUPLE_ITEMS({{0}}))"
            return b.call(Primitive("dict", code, types.DICT), b.constant(constants))
        # The Cython language stores each item before it evaluates the next, which shows if a key is unhashable.
        if len(pairs) <= _LARGEST_PACKED and not (b.cython and any(literal(key) is UNKNOWN for key in flat[:-2:2])):
            return build_dict(b, [as_object(b, part) for part in flat])
    if b.cython and node.keys == [None]:  # which takes all that dict() takes
        return b.call(_DICT_OF, as_object(b, node.values[0]))
    starts_spread = b.cython and node.keys[:1] == [None]
    made = b.call(_SPREAD, as_object(b, pairs.pop(0)[1])) if starts_spread else b.call(primitives.NEW_DICT)
    for key, value in pairs:
        if key is None:
            b.perform(primitives.UPDATE, made, as_object(b, value))
        else:
            b.perform(primitives.PUT, made, as_object(b, key), as_object(b, value))
    return made


@lowers(ast.NamedExpr)
def named(b: Builder, node: ast.NamedExpr) -> Value:
    value = b.expression(node.value)
    value = cpp.values.kept(value) if isinstance(value.type, types.CppType) else value
    names.store(b, node.target.id, value)
    return coerce(b, value, value.type.nominal) if isinstance(value.type, types.Int) and value.type.nominal else value


@lowers(ast.Starred)
def starred(b: Builder, node: ast.Starred) -> Value:
    raise Problem(node, "a starred expression is not allowed here")
