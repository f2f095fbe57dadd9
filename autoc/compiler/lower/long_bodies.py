"""The body of a long module of the Cython language runs as several C functions, so that none grows with the module."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Function, Primitive
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.functions import Context
from autoc.compiler.semantics import types
from autoc.compiler.syntax.walking import children

_SHORTEST_SPLIT, _PART = 2000, 500  # in `_weight`

Lowering = Callable[[Builder, list[ast.stmt]], None]


def _weight(node: ast.AST) -> int:
    """Roughly how many lines of C run when the module starts."""
    if isinstance(node, ast.stmt) and hasattr(node, "decorator_list"):
        return 2 + (sum(map(_weight, getattr(node, "body", None) or ())) if hasattr(node, "bases") else 0)
    return isinstance(node, ast.stmt | ast.Call | ast.Name | ast.Attribute) + sum(map(_weight, children(node)))


class Parts:
    """It outlives the rounds of inference of the module's body, so that each part is made once."""

    def __init__(self, body: list[ast.stmt], may_split: bool) -> None:
        self.groups: list[list[ast.stmt]] = [[]]
        self.made: dict[tuple[Lowering, int], Function] = {}
        weights = list(map(_weight, body)) if may_split else []
        size = 0
        for node, weight in zip(body, weights if sum(weights) >= _SHORTEST_SPLIT else [0] * len(body), strict=True):
            if size and size + weight > _PART:
                self.groups.append([])
                size = 0
            self.groups[-1].append(node)
            size += weight

    def lower(self, b: Builder, lowering: Lowering) -> None:
        if len(self.groups) == 1:
            lowering(b, self.groups[0])
            return
        for index, group in enumerate(self.groups):
            if (lowering, index) not in self.made:
                self.made[lowering, index] = _part(b, lowering, group)
            name = self.made[lowering, index].c_name
            b.add(call := ops.Call(Primitive("part", f"{name}()", None, NEGATIVE), []))
            call.handler = b.handler.propagate  # the part has made the traceback's entry


def _part(outer: Builder, lowering: Lowering, group: list[ast.stmt]) -> Function:
    name = outer.program.c_name("r", "part")

    def new() -> Function:
        function = Function(outer.function.name, name, types.INT)
        function.run_once, function.error_value = True, "-1"
        return function

    context = Context(outer.module, outer.scope, outer.namespace, outer.directives)
    return context.lower(new, lambda b: lowering(b, group))
