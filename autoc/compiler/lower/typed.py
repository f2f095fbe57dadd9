"""Expressions whose context wants a certain type. Displays and conditionals can then do without objects."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import conditions, names, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, coerce, element_of, field_of, write
from autoc.compiler.lower.operators import binary
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import OBJECT, Array, CTuple, Object, Pointer, Struct, Type


def as_object(b: Builder, node: ast.expr) -> Value:
    return typed(b, node, OBJECT) if b.cython else b.expression(node)


def typed(b: Builder, node: ast.expr, kind: Type) -> Value:
    try:
        return coerce(b, aiming_at(b, node, kind), kind)
    except Problem as problem:
        problem.node = problem.node or node
        raise


def aiming_at(b: Builder, node: ast.expr, kind: Type) -> Value:
    """A value that may still need converting to `kind`."""
    match node:
        case ast.IfExp() if not isinstance(kind, Array):
            return conditions.conditional(b, node, lambda arm: typed(b, arm, kind), kind)
        case ast.BoolOp() if not isinstance(kind, Array):
            return conditions.boolean(b, node, kind)
        case ast.List(items) | ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
            if isinstance(kind, Array) or (isinstance(kind, Pointer) and isinstance(node, ast.List)):
                return _array(b, node, items, kind)
            if isinstance(kind, CTuple) or (isinstance(kind, Struct) and isinstance(node, ast.List)):
                return struct(b, node, kind, items, {})
        case ast.Dict(keys, values) if isinstance(kind, Struct):
            spelled = [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
            if len(spelled) == len(keys):
                return struct(b, node, kind, [], dict(zip(spelled, values, strict=True)))
        case ast.Name(name) if isinstance(kind, Object):
            symbol = names.symbol_of(b, node)
            if isinstance(symbol, CFunction) and symbol.namespace is b.program.namespace and (
                    name in b.module.scopes.module.bindings):
                return names.load_global(b, name)
        case ast.BinOp(left, ast.Pow(), right) if isinstance(kind, Object):
            return _power(b, node, left, right)
    return b.expression(node)


def _power(b: Builder, node: ast.BinOp, left: ast.expr, right: ast.expr) -> Value:
    """A power of C floats that becomes an object may be complex."""
    base, exponent = b.expression(left), b.expression(right)
    b.at(node)
    if isinstance(exponent.type, types.Float) and not b.directives["cpow"] and not isinstance(base, Const):
        base = box(b, base)
    return binary(b, node.op, base, exponent)


def _array(b: Builder, node: ast.expr, items: list[ast.expr], kind: Array | Pointer) -> Value:
    if isinstance(kind, Array) and isinstance(kind.size, int) and kind.size != len(items):
        raise Problem(node, f"the array takes {kind.size} items, not {len(items)}")
    if isinstance(kind.target, types.Void) or not items:
        raise Problem(node, f"cannot make '{kind}' from this list")
    array = Array(kind.target.qualified(False), len(items))
    # A pointer to it may outlive the module's body.
    made = b.module.variable(array, node) if b.function.run_once else b.local("items", array)
    for index, item in enumerate(items):
        write(b, element_of(made, number(index)), aiming_at(b, item, array.target))
    return made


def struct(b: Builder, node: ast.expr, kind: Struct, items: list[ast.expr], named: dict[str, ast.expr]) -> Value:
    fields = kind.origin.fields
    if len(items) > len(fields) or (isinstance(kind, CTuple) and len(items) != len(fields)):
        raise Problem(node, f"'{kind}' has {len(fields)} members, not {len(items)}")
    made = b.local("members", kind.qualified(False))
    b.perform(primitives.c_operation("memset(&{0}, 0, sizeof {0})", None), made)
    for name, item in (dict(zip(fields, items, strict=False)) | named).items():
        if name not in fields:
            raise Problem(item, f"'{kind}' has no member '{name}'")
        write(b, field_of(made, fields[name]), aiming_at(b, item, fields[name].type))
    return made
