"""Exceptions of the Cython language that nobody can look at, and that so need no instance and no traceback."""

from __future__ import annotations

import ast

from autoc.compiler.lower import names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.tracing import TracingBuilder
from autoc.compiler.semantics import types


def _is_unwatched(b: Builder) -> bool:
    return b.cython and not isinstance(b, TracingBuilder) and not b.module.scopes.star_import


def ends_iteration(b: Builder, node: ast.Raise) -> bool:
    """Whether this is the StopIteration of a `__next__`. Its slot may just return NULL, and its entry then raises."""
    match node:
        case ast.Raise((ast.Name() as name) | ast.Call(name, [], []), None):
            function = b.function
            return (_is_unwatched(b) and names.builtin_name(b, name) == "StopIteration" and b.owner is not None
                    and function.name.endswith(".__next__") and function.from_python and not function.generator
                    and b.handler.raised is function.failure)
    return False


def _runs_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Break() | ast.Continue() | ast.Return(None):
            return True
        case ast.Return(value) | ast.Assign([ast.Name()], value):
            return isinstance(value, ast.Constant) or (
                isinstance(value, ast.UnaryOp) and isinstance(value.operand, ast.Constant))
    return False


def discarding_test(b: Builder, clause: ast.ExceptHandler) -> str | None:
    """For a clause that only throws a builtin exception away: C that does so if it is pending, and says whether."""
    if not (_is_unwatched(b) and clause.type and not clause.name and all(map(_runs_nothing, clause.body))):
        return None
    listed = clause.type.elts if isinstance(clause.type, ast.Tuple) else [clause.type]
    kinds = [types.exception_type(names.builtin_name(b, node) or "") for node in listed]
    tests = [f"ac_swallow((PyObject *){kind.type_object})" for kind in kinds if kind]
    return " || ".join(tests) if tests and all(kinds) else None
