"""Expressions whose context wants a certain type. Displays and conditionals can then do without objects."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import c_strings, cpp, names, primitives, undeclared
from autoc.compiler.lower.arithmetic import is_undeclared, power_for
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import coerce, element_of, field_of, function_of, has_known_width, is_temporary, write
from autoc.compiler.lower.facts import Ephemeral
from autoc.compiler.lower.operators import binary
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_number, literal
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import check_storable
from autoc.compiler.semantics.symbols import CFunction, Overloads
from autoc.compiler.semantics.types import OBJECT, Array, CTuple, Object, Pointer, Struct, Type
from autoc.compiler.syntax import nodes

_SHORTEST_TABLE = 16  # gcc is slow on one statement for each item
_MOST_REPEATED = 1 << 20
# By kind of node: a lowering that can make use of the wanted type, or else gives None.
AIMED: dict[type[ast.AST], Callable[[Builder, Any, Type], Value | None]] = {}


def as_object(b: Builder, node: ast.expr) -> Value:
    return typed(b, node, OBJECT) if b.cython else b.expression(node)


def typed(b: Builder, node: ast.expr, kind: Type, suits: Callable[[Type, Type], bool] | None = None) -> Value:
    """`suits(its type, kind)` can spare a value the conversion."""
    try:
        value = aiming_at(b, node, kind)
        return value if suits and suits(value.type, kind) else coerce(b, value, kind)
    except Problem as problem:
        problem.node = problem.node or node
        raise


def aiming_at(b: Builder, node: ast.expr, kind: Type) -> Value:
    """A value that may still need converting to `kind`."""
    match node:
        case ast.BinOp(ast.List(items), ast.Mult(), ast.Constant(int(count))) if isinstance(kind, Pointer):
            if len(items) * count > _MOST_REPEATED:
                raise Problem(node, "this list is too long to stand for a pointer; declare an array or allocate memory")
            return _array(b, node, items * count, kind)
        case ast.BinOp(ast.List([ast.Constant() as item]), ast.Mult(), ast.Constant(int(count))) if (
                isinstance(kind, Array) and kind.size == count):
            made, value = b.local("items", kind), aiming_at(b, item, kind.target)
            b.count(number(count), lambda index: write(b, element_of(made, index), value))
            return made
        case ast.Constant(str(text), "u") if isinstance(kind, Pointer) and not (
                text.isascii() or b.directives["c_string_encoding"] or types.is_wide_chars(kind)):
            raise Problem(node, "cannot convert str to a C string; call .encode() or set c_string_encoding")
        case ast.List(items) | ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
            if isinstance(kind, Array) or (isinstance(kind, Pointer) and isinstance(node, ast.List)):
                return _array(b, node, items, kind)
            if isinstance(kind, types.CppType) and (made_here := cpp.conversions.display(b, node, kind)):
                return made_here
            if isinstance(kind, CTuple) or (isinstance(kind, Struct) and isinstance(node, ast.List)):
                return struct(b, node, kind, items, {})
        case ast.Dict(keys, values) if isinstance(kind, Struct):
            given = [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
            if len(given) == len(keys):
                return struct(b, node, kind, [], dict(zip(given, values, strict=True)))
        case ast.Name(name) if isinstance(kind, Object):
            symbol = names.symbol_of(b, node)
            if isinstance(symbol, CFunction) and symbol.namespace is b.program.namespace and (
                    name in b.module.scopes.module.bindings):
                return names.load_global(b, name)
        case ast.Name() | ast.Attribute() | nodes.CAddress() if b.program.knows_cpp and function_of(kind) and (
                isinstance(overloads := names.symbol_of(b, getattr(node, "operand", node)), Overloads)):
            return cpp.calls.function_value(b, overloads, function_of(kind))
        case nodes.CAddress(ast.Name(name)) if isinstance(kind, Pointer) and (
                binding := names.binding_of(b, name)) and binding not in b.storage:
            undeclared.introduce(b, binding, kind.target)
        case ast.BinOp(left, ast.Pow(), right) if isinstance(kind, types.Int | types.Float):
            return _real_power(b, node, b.expression(left), b.expression(right), kind)
    aimed = AIMED.get(type(node))
    value = (aimed and aimed(b, node, kind)) or b.expression(node)
    if value.is_object and c_strings.is_string(kind) and isinstance(kind, Pointer) and is_temporary(node):
        return Ephemeral(coerce(b, value, kind), kind) if literal_of(value) is NOT_LITERAL else value
    return value


def _real_power(b: Builder, node: ast.BinOp, base: Value, exponent: Value, kind: Type) -> Value:
    site = b.site
    b.at(node)
    if base.is_object or exponent.is_object or (is_undeclared(base) and is_undeclared(exponent)):
        power = binary(b, node.op, base, exponent)
    else:
        power = power_for(b, base, exponent, kind)
    b.site = site
    return power


def _array(b: Builder, node: ast.expr, items: list[ast.expr], kind: Array | Pointer) -> Value:
    if isinstance(kind, Array) and isinstance(kind.size, int) and kind.size != len(items):
        raise Problem(node, f"the array takes {kind.size} items, not {len(items)}")
    if isinstance(kind.target, types.Void | types.Function) or not items:
        raise Problem(node, f"cannot make '{kind}' from this list")
    array = Array(check_storable(kind.target, node, "an item").qualified(False), len(items))
    # A pointer to it may outlive the module's body.
    made = b.module.variable(array, node) if b.function.run_once else b.local("items", array)
    if len(items) >= _SHORTEST_TABLE and (table := _table(items, array.target)):
        definition = primitives.escaped(f"static const {array.declare('_table')} = {{{table}}};")
        b.perform(primitives.c_operation("({{ " + definition + " memcpy({0}, _table, sizeof _table); }})", None), made)
        return made
    for index, item in enumerate(items):
        write(b, element_of(made, number(index)), aiming_at(b, item, array.target))
    return made


def _table(items: list[ast.expr], kind: Type) -> str | None:
    """The C text of the items, if each is a literal that the type can hold."""
    values = list(map(literal, items))
    if type(kind) is types.Int and has_known_width(kind) and not types.is_bool(kind):
        fit = all(type(value) is int and kind.holds(value) for value in values)
        return ", ".join(map(c_number, values)) if fit else None
    if isinstance(kind, types.Float) and all(
            type(value) is float or (type(value) is int and types.INT.holds(value)) for value in values):
        return ", ".join(f"({kind.declare()}){c_number(value)}" for value in values)
    return None


def struct(b: Builder, node: ast.expr, kind: Struct, items: list[ast.expr], named: dict[str, ast.expr]) -> Value:
    check_storable(kind, node, "this value")
    fields = kind.origin.fields
    if len(items) > len(fields) or (isinstance(kind, CTuple) and len(items) != len(fields)):
        raise Problem(node, f"'{kind}' has {len(fields)} members, not {len(items)}")
    if kind.kind == "union" and len(items) + len(named) > 1:
        raise Problem(node, f"the union '{kind}' takes one member")
    if twice := next((name for name in list(fields)[:len(items)] if name in named), None):
        raise Problem(named[twice], f"the member '{twice}' is given twice")
    made = b.local("members", kind.qualified(False))
    clear = "{0} = {{}}" if types.needs_construction(kind) else "memset(&{0}, 0, sizeof {0})"
    b.perform(primitives.c_operation(clear, None), made)
    for name, item in (dict(zip(fields, items, strict=False)) | named).items():
        if name not in fields:
            raise Problem(item, f"'{kind}' has no member '{name}'")
        write(b, field_of(made, fields[name]), aiming_at(b, item, fields[name].type))
    return made
