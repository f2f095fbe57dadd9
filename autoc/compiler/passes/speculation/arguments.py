"""Which values a call gives to which parameters."""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function, Op
from autoc.compiler.ir.values import Value, Variable, literal_of
from autoc.compiler.passes.speculation.survey import callee_of, operation
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.scopes import Scope


def passed_arguments(op: Op) -> tuple[Value, ...]:
    """With the receiver, for a method."""
    return op.arguments[3 if operation(op) == "call method" else 2:]


class Default(NamedTuple):
    """The default at this index, of a function that has `count_of_all` of them."""

    position: int
    count_of_all: int


def bind(op: Op, function: Function, creates: bool) -> list[Value | Default] | None:
    """What a call gives each parameter, but for the new instance of an __init__; None if the arguments do not fit."""
    assert function.scope
    signature, values = getattr(function.scope.node, "args", None), passed_arguments(op)
    keywords = literal_of(op.arguments[1]) if op.arguments[1].is_object else ()
    if not isinstance(signature, ast.arguments) or not isinstance(keywords, tuple):
        return None
    names = [None] * len(signature.posonlyargs) + [function.scope.mangle(each.arg) for each in signature.args]
    positional = len(values) - len(keywords)
    named, rest = dict(zip(keywords, values[positional:], strict=True)), names[creates + positional:]
    if creates + positional > len(names) or not named.keys() <= set(rest):
        return None
    defaults = len(signature.defaults)
    filled = [named.get(name) or Default(index, defaults) for index, name in enumerate(rest, defaults - len(rest))]
    missing = any(isinstance(value, Default) and value.position < 0 for value in filled)
    return None if missing else [*values[:positional], *filled]


def parameters_of(function: Function) -> list[Variable]:
    assert function.frame
    return sorted(function.bound_on_entry, key=lambda variable: variable.slot)[:function.frame.parameters]


def expected_callees(guesses: Guesses, op: Op) -> list[Scope]:
    node = op.site.node
    if isinstance(op, ops.Call) and op.expected:
        return list(op.expected)
    if callee_of(op) is None or not isinstance(node, ast.Call) or len(
            passed_arguments(op)) != len(node.args) + len(node.keywords) + (operation(op) == "call method"):
        return []
    return guesses.callees(node)
