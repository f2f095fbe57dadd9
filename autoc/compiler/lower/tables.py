"""A large nest of literal lists and dicts is made from one constant, instead of by C that grows with it."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import UNKNOWN, literal

_FEWEST_RUN_ONCE, _FEWEST = 32, 128  # containers
_CONSTANT, _LIST, _TUPLE, _DICT = range(4)  # see ac_compound_table


def from_table(b: Builder, node: ast.List | ast.Dict) -> Value | None:
    """Where it runs often, C makes a small one sooner."""
    containers: list[ast.expr] = []
    description = _describe(node, containers)
    if description is UNKNOWN or len(containers) < (_FEWEST_RUN_ONCE if b.function.run_once else _FEWEST):
        return None
    kind = types.LIST if isinstance(node, ast.List) else types.DICT
    return b.call(Primitive("table", "ac_compound_table({0})", kind), b.constant(description))


def _describe(node: ast.expr | None, containers: list[ast.expr]) -> object:
    if node is not None and (value := literal(node)) is not UNKNOWN:
        return (_CONSTANT, value) if isinstance(value, tuple) else value
    parts: list[ast.expr | None]
    match node:
        case ast.List(items) | ast.Tuple(items):
            tag, parts = _LIST if isinstance(node, ast.List) else _TUPLE, [*items]
        case ast.Dict(keys, values):
            tag, parts = _DICT, [part for pair in zip(keys, values, strict=True) for part in pair]
            if any(key is None or literal(key) is UNKNOWN for key in keys):  # an error must have the key's line
                return UNKNOWN
        case _:
            return UNKNOWN
    containers.append(node)
    described: list[object] = [tag]
    for part in parts:
        described.append(_describe(part, containers))
        if described[-1] is UNKNOWN:
            return UNKNOWN
    return tuple(described)
