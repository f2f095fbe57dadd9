"""`isinstance` with a tuple or a union written out in the call tests one class after another, and makes neither."""

from __future__ import annotations

import ast
from functools import reduce

from autoc.compiler.ir.values import Value
from autoc.compiler.lower import calls, fast_paths, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, build_tuple
from autoc.compiler.lower.conditions import Join
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import BINT, OBJECT

_MOST_CLASSES = 6


def _union(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*_union(node.left), node.right]
    return [node]


def isinstance_of_several(b: Builder, node: ast.Call) -> Value | None:
    """For a .py module."""
    subject, written = node.args
    is_tuple = isinstance(written, ast.Tuple)
    listed = written.elts if isinstance(written, ast.Tuple) else _union(written)
    allowed = (ast.Name, ast.Attribute) if is_tuple else ast.Name
    if not 1 < len(listed) <= _MOST_CLASSES or not all(isinstance(each, allowed) for each in listed):
        return None
    real, other = calls.builtin_or_other(b, node.func, "isinstance")
    value, *classes = map(b.expression, (subject, *listed))
    b.at(node)
    join, generic, found = Join(b), b.new_block(cold=True), b.new_block()
    b.only_if(real, generic, rare=True)
    if not is_tuple:  # a metaclass may define `|`
        code = " && ".join(f"PyType_CheckExact({{{index}}})" for index in range(len(classes)))
        b.only_if(b.compute(code, BINT, *classes), generic)
    for each in classes:
        b.branch(b.call(primitives.of_row(fast_paths.ISINSTANCE), value, each), found, following := b.new_block())
        b.block = following
    join.arrive(box(b, number(0, BINT)), found)
    join.arrive(box(b, number(1, BINT)), generic)
    b.at(written)
    joined = build_tuple(b, classes) if is_tuple else reduce(
        lambda left, right: b.call(primitives.BINARY[ast.BitOr, False], left, right), classes)
    b.at(node)
    callee = b.copy(b.compute('{0} ? ac_known_original("isinstance") : {1}', types.OBJECT_ADDRESS, real, other), OBJECT)
    join.arrive(calls.call_objects(b, callee, [value, joined]))
    result = join.finish(OBJECT)
    result.temps()[0].guess = "bool"
    return result
