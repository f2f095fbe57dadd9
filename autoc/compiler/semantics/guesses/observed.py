"""A value that has been seen at run time is expected to be what it was then, whatever the source suggests."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from autoc.compiler.observations import ARRAYS, CONTAINERS
from autoc.compiler.semantics.guesses.graph import MAPPINGS, NONE, OPAQUE, SOME_INSTANCE, Cell, Graph, Shape
from autoc.compiler.semantics.scopes import Scope

_WIDER = {"int": ("word", "bigint"), "word": ("bigint",)}  # the source can promise what samples did not happen to show


def key_of_name(name: str, scope: Scope | None) -> str:
    node = scope and scope.node
    return f"{getattr(node, 'lineno', 0)}:{getattr(node, 'col_offset', 0)}:{name}"


def key_of_node(node: ast.AST) -> str:
    return ":".join(str(getattr(node, part, 0)) for part in ("lineno", "col_offset", "end_lineno", "end_col_offset"))


class Observed(Cell):
    """It takes in only what agrees with the observation, such as a list whose items are known."""

    observed = True

    def __init__(self, graph: Graph, name: str, classes: Mapping[str, Scope], is_variable: bool) -> None:
        super().__init__(graph.work)
        self.is_variable = is_variable
        kind = CONTAINERS.get(name)
        if name in classes:
            shape = graph.of("instance", classes[name])
        elif name.startswith(ARRAYS):
            array, format, dimensions = name.replace(",", ":").split(":")
            shape = graph.array(array, format, int(dimensions))
        elif kind:
            shape = Shape(kind, (graph.cell(), graph.cell()) if kind in MAPPINGS else (graph.cell(),))
        else:
            shape = SOME_INSTANCE if name == "instance" else graph.scalars.get(name, OPAQUE)
        self.shapes = (shape,)

    def add(self, shape: Shape) -> None:
        seen = self.shapes[0]
        if seen.is_array and shape is not NONE:
            return
        # Probes sit at operations, where a variable that is None at other times never is.
        if (shape is NONE and self.is_variable) or shape.kind in (seen.kind, *_WIDER.get(seen.kind, ())) or (
                seen is OPAQUE and shape.kind == "instance") or (seen.parts and shape.kind in ("iterable", "mapping")):
            self.pinned = self.integral = False
            super().add(shape)
