"""What is known about the class of an object that an operation gives. Only the Cython language makes use of it."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import limits, names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce
from autoc.compiler.lower.facts import class_of, has_c_members, inferred
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.types import OBJECT, Object, Type


def unevaluated(b: Builder, node: ast.expr) -> Value:
    """An expression's value, for its type alone."""
    limits.check_growth(b, node)
    resume, gil = b.block, b.gil
    b.block, b.gil = b.new_block(), True
    try:
        return b.expression(node)
    finally:
        b.block, b.gil = resume, gil


def result(b: Builder, value: Value, kind: Type) -> Value:
    """An object that is certain to be of this class, or to convert to this C type."""
    if not b.cython:
        return value
    if kind is types.PY_FLOAT and b.inference.thorough:
        kind = types.DOUBLE
    if isinstance(kind, Object):
        return inferred(value, kind)
    return coerce(b, value, kind) if b.inference.thorough else inferred(value, results.boxed(kind))


def taken_out(b: Builder, item: Value, kind: Type) -> Value:
    """An item of a container that claims to hold this type."""
    return item if kind is OBJECT else coerce(b, item, kind)


def caught(b: Builder, classes: ast.expr | None, exception: Value) -> Value:
    """The exception that `except classes` matched."""
    if classes is None or not b.inference.observed or b.module.scopes.star_import:
        return exception
    listed = classes.elts if isinstance(classes, ast.Tuple) else [classes]
    kinds = [types.exception_type(names.builtin_name(b, node) or "") or OBJECT for node in listed]
    return inferred(exception, results.common_item(kinds or [OBJECT]))


def item_conversion(b: Builder, node: ast.expr, iterable: Value) -> Callable[[Value], Value] | None:
    """How a loop gives each item of an object the type that it is known to have."""
    if not b.cython:
        return None
    if not isinstance(node, ast.Tuple | ast.List | ast.Set):
        kind = results.item(iterable.type)
        return None if kind is OBJECT else lambda item: coerce(b, item, kind)
    if not node.elts or any(isinstance(item, ast.Starred) for item in node.elts) or (
            not b.inference.observed and literal(ast.Tuple(node.elts, ast.Load())) is not UNKNOWN):
        return None
    values = [unevaluated(b, item) for item in node.elts]
    if not b.inference.observed and not any(has_c_members(value.type) for value in values):
        return None
    if isinstance(first := values[0].type.qualified(False), types.Struct) and all(first.same(v.type) for v in values):
        return lambda item: taken_out(b, item, first)
    literals = list(map(literal_of, values))
    if b.inference.eager:
        for text, character in ((str, types.UCS4), (bytes, types.BYTE)):
            if all(isinstance(literal, text) and len(literal) == 1 for literal in literals):
                ordinal = Primitive("ordinal", "ac_ord({0})", character, None, pure=True)
                return lambda item: b.call(ordinal, item)
        if all(isinstance(value.type, types.Number) for value in values):
            kind = results.common_item([b.inference.widest(value) for value in values])
            return lambda item: taken_out(b, item, kind)
    kind = results.common_item([class_of(value) for value in values if literal_of(value) is not None] or [OBJECT])
    return lambda item: inferred(item, kind)
