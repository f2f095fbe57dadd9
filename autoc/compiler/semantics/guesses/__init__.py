"""Guesses at the types of a module's values, for speculation. Compiled code checks each one, so none need be right.

The analysis ignores the order of statements. Types flow from literals, annotations, known functions and observations
through a graph of cells. Attributes of objects that this leaves unknown are then found by name, and numbers by how they
are used.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping

from autoc.compiler.semantics.guesses.arrays import item_format
from autoc.compiler.semantics.guesses.graph import OPAQUE, Cell, Shape
from autoc.compiler.semantics.guesses.objects import MAX_RELATIVES
from autoc.compiler.semantics.guesses.observed import key_of_name, key_of_node
from autoc.compiler.semantics.guesses.statements import Statements
from autoc.compiler.semantics.scopes import Binding, Scope, Scopes

_NOT_CLASSES = frozenset(("iterable", "mapping", "opaque", "external", "class", "super", "function", "method", "static",
                          "property", "None", "struct"))


def _number(cell: Cell | None, impossible: tuple[str, ...] = ()) -> str:
    kind = cell.kind(impossible) if cell else ""
    return kind if kind in ("int", "word", "float", "bool") else ""


class Guesses:
    """Every answer is "" or empty where nothing is expected."""

    def __init__(self, scopes: Scopes, body: list[ast.stmt], cython: bool,
                 observed: Mapping[str, str] | None = None) -> None:
        """`observed` has the classes that earlier runs saw, by `key`."""
        wiring = Statements(scopes, observed or {})
        wiring.graph.knows_numpy = not cython
        wiring.wire(body)
        graph = self._graph = wiring.graph
        self._cells, self._calls, self._looping = wiring.cells, wiring.calls, wiring.looping
        self._own, self._impossible = scopes.of, wiring.impossible
        graph.index_attributes()
        graph.solve()
        graph.fall_back()
        graph.guess_receivers()
        graph.guess_from_use()
        self.class_names = list(wiring.annotations.classes)
        self.method_names = {scope.name for scope in graph.functions if scope.parent in graph.classes}

    def _shapes(self, node: ast.AST | Binding) -> tuple[Shape, ...]:
        return self._cells[node].shapes if node in self._cells else ()

    def number(self, node: ast.AST | Binding) -> str:
        """One of "int", "word" (64 bits, unsigned), "float" or "bool". A mix of ints and floats counts as a float."""
        return _number(self._cells.get(node), self._impossible.get(node, ()))

    def class_name(self, node: ast.AST | Binding) -> str:
        """A builtin class, "instance" for the module's own classes, or "bigint" for ints beyond 64 bits."""
        kind = self._cells[node].kind() if node in self._cells else ""
        return "" if kind in _NOT_CLASSES else kind

    def item_format(self, node: ast.AST | Binding) -> str:
        """For an "ndarray", the struct character of its items; for an "array", its typecode."""
        return item_format(self._cells[node].shapes) if self.class_name(node) in ("array", "ndarray") else ""

    def is_unknown(self, node: ast.AST) -> bool:
        return node in self._cells and not self._cells[node].shapes

    def is_observed(self, node: ast.AST | Binding) -> bool:
        return node in self._cells and self._cells[node].observed

    def key(self, node: ast.AST) -> str:
        """What an observation of an expression is filed under; for a function's definition, of its result."""
        if isinstance(node, ast.FunctionDef):
            return key_of_name("return", self._own[node])
        cell = self._cells.get(node) if isinstance(node, ast.Name) else None
        return key_of_name(*cell.name) if cell and cell.name else key_of_node(node)

    def known_function(self, node: ast.AST) -> str:
        """The dotted name of the function of `math` that a callee is."""
        shapes = self._shapes(node)
        return shapes[0].name if len(shapes) == 1 and shapes[0].name.rpartition(".")[0] == "math" else ""

    def is_class(self, node: ast.AST) -> bool:
        """Whether this is one of the module's own classes."""
        shapes = self._shapes(node)
        return bool(shapes) and all(shape.kind == "class" for shape in shapes)

    def lineages(self, node: ast.AST | Binding) -> list[list[Scope]]:
        """For each of the module's classes that this may be an instance of, the class and its bases; none if unsure."""
        shapes = [shape for shape in self._shapes(node) if shape.kind != "None"]
        known = [self._graph.classes[shape.scope] for shape in shapes if shape.kind == "instance" and shape.scope]
        known = [owner for owner in known if all(base.scope.node in self._own for base in owner.lineage)]
        owners = dict.fromkeys(each for owner in known for each in (owner, *owner.descendants))
        return [[base.scope for base in owner.lineage] for owner in owners] if len(known) == len(shapes) else []

    def callees(self, node: ast.Call) -> list[Scope]:
        """The functions that a call may enter directly; none if it may meet a wrapper, such as `lru_cache` makes."""
        scopes = self._calls[node].callees if node in self._calls else []
        callee = self._cells.get(node.func)
        is_rebound = callee and callee.name and callee.name[1] is None and OPAQUE in callee.shapes  # f = cache(f)
        if is_rebound or any(self._graph.functions[scope].wrapped for scope in scopes):
            return []
        return [scope for scope in scopes if scope.node in self._own]

    def result(self, scope: Scope) -> str:
        return _number(self._graph.functions[scope].result) if scope in self._graph.functions else ""

    def has_loops(self, scope: Scope) -> bool:
        return scope in self._looping

    def is_data(self, node: ast.Attribute) -> bool:
        """Whether this is stored data of one of the module's classes or their instances, wherever it is kept."""
        shapes = self._shapes(node.value)
        owners = [self._graph.classes[shape.scope] for shape in shapes if shape.kind in ("class", "instance")
                  and shape.scope]
        shared = [shape for owner in owners if (cell := owner.find(node.attr)) for shape in cell.shapes]
        return bool(owners) and all(owner.field(node.attr) or owner.find(node.attr) for owner in owners) and not any(
            shape.kind in ("property", "function", "method", "static") for shape in shared)

    def is_field(self, node: ast.Attribute) -> bool:
        """Whether this is a plain instance attribute or slot of one of the module's classes."""
        graph, name = self._graph, node.attr
        shapes = self._shapes(node.value)
        if shapes and all(shape.kind not in ("instance", "opaque") for shape in shapes):
            return False
        owners = [graph.classes[shape.scope] for shape in shapes if shape.kind == "instance" and shape.scope]
        owners = [each for owner in owners for each in (owner, *owner.descendants)] or graph.owners.get(name, [])
        owners = owners[:MAX_RELATIVES]
        shared = [shape for owner in owners if (cell := owner.find(name)) for shape in cell.shapes]
        plain = [owner for owner in owners if not any(each.is_tuple or each.keeps_dict for each in owner.lineage)]
        return any(owner.field(name) for owner in plain) and all(shape.kind != "property" for shape in shared)
