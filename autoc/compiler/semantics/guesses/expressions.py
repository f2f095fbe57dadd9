"""Gives each expression a cell, wired to the cells of its operands."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from autoc.compiler.semantics.guesses import layouts, library, methods, operators
from autoc.compiler.semantics.guesses.annotations import Annotations, last_name
from autoc.compiler.semantics.guesses.graph import NONE, Cell, Shape
from autoc.compiler.semantics.guesses.objects import Call, Class, Objects
from autoc.compiler.semantics.guesses.observed import Observed, key_of_name, key_of_node
from autoc.compiler.semantics.scopes import Binding, Scope, Scopes
from autoc.compiler.syntax import nodes

_MAX_DEPTH = 30  # deeper operands are wired later, so long chains need no deep stack
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_NOT_FOR_TEXT = (ast.Sub, ast.Div, ast.FloorDiv, ast.Pow, ast.LShift, ast.RShift, ast.BitAnd, ast.BitXor)
_MOST_ENTRIES = 32


class Expressions:
    def __init__(self, scopes: Scopes, observed: Mapping[str, str]) -> None:
        self.scopes, self.scope = scopes, scopes.module
        self.observed = observed
        self.graph = Objects()
        self.graph.classes = {scope: Class(scope) for scope in scopes.of.values() if scope.kind == "class"}
        self.annotations = Annotations(self.graph)
        self.cells: dict[ast.AST | Binding, Cell] = {}
        self.globals: dict[str, Cell] = {}
        self.impossible: dict[ast.AST | Binding, tuple[str, ...]] = {}  # the kinds that would make an operation raise
        self.calls: dict[ast.AST, Call] = {}
        self.looping: set[Scope] = set()
        self.later: list[tuple[Scope, Callable[[], object]]] = []
        self._visible: dict[Scope, dict[str, Cell]] = {scope: {} for scope in scopes.of.values()}
        self._integers: dict[int, Cell] = {}
        self._depth = 0
        self.rules: dict[type, Callable[[Any], Cell]] = {
            ast.Constant: self._constant, ast.Attribute: self._attribute, ast.Call: self._call,
            ast.BinOp: self._binary, ast.UnaryOp: self._unary, ast.Compare: self._compare, ast.BoolOp: self._either,
            ast.IfExp: self._conditional, ast.Subscript: self._subscript, ast.Tuple: self._display,
            ast.List: self._display, ast.Set: self._display, ast.Dict: self._dict, ast.NamedExpr: self._named,
            ast.ListComp: self._comprehension, ast.SetComp: self._comprehension, ast.DictComp: self._comprehension,
            ast.GeneratorExp: self._comprehension, ast.Yield: self._yield, ast.YieldFrom: self._yield,
            nodes.CCast: self._cast}

    def variable(self, name: str) -> Cell:
        scope = self.scope
        visible = self._visible[scope]
        cell = visible.get(name)
        if cell is None:
            binding = scope.lookup(scope.mangle(name))
            if binding is None:
                cell = self.globals.get(name) or self.globals.setdefault(name, self.named_cell(name, None))
            else:
                cell = self.cells.get(binding) or self.cells.setdefault(binding, self.named_cell(name, binding.scope))
                if binding.scope.kind == "class":
                    self.graph.classes[binding.scope].shared[name] = cell
            visible[name] = cell
        return cell

    def named_cell(self, name: str, scope: Scope | None) -> Cell:
        cell = self.observed_cell(key_of_name(name, scope), True) if self.observed else None
        cell = cell or self.graph.cell()
        cell.name = name, scope
        return cell

    def observed_cell(self, key: str, is_variable: bool) -> Cell | None:
        if key not in self.observed:
            return None
        return Observed(self.graph, self.observed[key], self.annotations.classes, is_variable)

    def value(self, node: ast.AST) -> Cell:
        if type(node) is ast.Name:
            cell = self.variable(node.id)
        elif self._depth < _MAX_DEPTH:
            self._depth += 1
            cell = self.rules.get(type(node), self._other)(node)
            self._depth -= 1
            if self.observed and (seen := self.observed_cell(key_of_node(node), False)):
                cell.into(seen)
                cell = seen
        else:
            cell = self.graph.cell()
            self.later.append((self.scope, lambda: self.value(node).into(cell)))
        self.cells[node] = cell
        return cell

    def assign(self, target: ast.AST, value: Cell) -> None:
        graph = self.graph
        if isinstance(target, ast.Name):
            variable = self.value(target)
            variable.operands = variable.operands or (value,)
            value.into(variable)
        elif isinstance(target, ast.Attribute):
            graph.store_attribute(self.receiver(target), target.attr, value)
        elif isinstance(target, ast.Subscript):
            container, index = self.value(target.value), self.value(target.slice)
            if isinstance(target.slice, ast.Slice):
                graph.insert(container, graph.items(value))
            else:
                graph.store_item(container, index, target.slice, value)
        elif isinstance(target, (ast.Tuple, ast.List)):
            offset = 0
            for position, part in enumerate(target.elts):
                if isinstance(part, ast.Starred):
                    offset = len(target.elts)
                    self.assign(part.value, graph.only(Shape("list", (graph.items(value),))))
                else:
                    self.assign(part, graph.items(value, position - offset))

    def receiver(self, target: ast.Attribute) -> Cell:
        """The object whose attribute is assigned. Assigning to one of `self` makes it a field."""
        receiver = self.cells.get(target.value) or self.value(target.value)
        for shape in receiver.shapes:
            if shape.kind == "instance" and shape.scope:
                self.field(shape.scope, target.attr)
        return receiver

    def field(self, owner: Scope, name: str) -> Cell:
        fields = self.graph.classes[owner].fields
        return fields.get(name) or fields.setdefault(name, self.graph.cell())

    def _other(self, node: ast.AST) -> Cell:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) and not isinstance(child, nodes.CType):
                cell = self.value(child)
                if isinstance(node, ast.Slice):
                    self.graph.indices.append(cell)
        kind = "str" if isinstance(node, ast.JoinedStr) else "opaque"
        return self.graph.exactly["int" if isinstance(node, (nodes.CLiteral, nodes.CSizeof)) else kind]

    def _constant(self, node: ast.Constant) -> Cell:
        value = node.value
        if type(value) is int:
            return self._integers.get(value) or self._integers.setdefault(value, operators.integer(self.graph, value))
        exactly = self.graph.exactly
        return exactly.get("None" if value is None else type(value).__name__) or exactly["opaque"]

    def _cast(self, node: nodes.CCast) -> Cell:
        result = self.graph.cell()
        self.annotations.declare(result, node.type)
        self.value(node.operand).into(result)
        return result

    def _attribute(self, node: ast.Attribute) -> Cell:
        receiver = self.value(node.value)
        if isinstance(node.value, ast.Name) and (kind := library.CONSTANTS.get(f"{node.value.id}.{node.attr}")):
            return self.graph.exactly[kind]
        return self.graph.attribute(receiver, node.attr)

    def _subscript(self, node: ast.Subscript) -> Cell:
        container, index = self.value(node.value), self.value(node.slice)
        if isinstance(node.slice, ast.Slice):
            return self.graph.slice(container)
        return self.graph.item(container, index, node.slice)

    def _call(self, node: ast.Call) -> Cell:
        graph, function = self.graph, node.func
        # A method's receiver is needed below, however deep the call is.
        callee = self._attribute(function) if isinstance(function, ast.Attribute) else self.value(function)
        self.cells[function] = callee
        arguments = [self.value(argument) for argument in node.args]
        if last_name(function) == "namedtuple" and (made := layouts.named_tuple(graph, node)):
            self.annotations.classes.setdefault(made.scope.name, made.scope)
            return graph.only(graph.of("class", made.scope))
        starred = None
        for position, argument in enumerate(node.args):
            if type(argument) is ast.Starred and position < len(arguments):
                del arguments[position:]
                starred = self.cells.get(argument.value)
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        call = self.calls[node] = Call(arguments, keywords, graph.cell())
        call.node, call.starred = node, starred
        if isinstance(function, ast.Attribute):
            if kind := methods.FOREIGN_METHODS.get(function.attr):
                call.foreign_result = graph.scalars[kind]
            receiver, method = self.cells[function.value], partial(methods.call_method, graph, call, function.attr)
            receiver.watch(method)
            graph.receivers.append((receiver, method))
        elif isinstance(function, ast.Name) and function.id == "range":
            for cell in arguments:
                cell.integral |= not cell.pinned
            graph.indices += arguments
        elif isinstance(function, ast.Name) and function.id == "super" and self.scope.parent in graph.classes:
            return graph.only(graph.of("super", self.scope.parent))
        callee.watch(lambda shape: library.call_external(graph, call, shape.name) if shape.name
                     else graph.call(call, shape))
        return call.result

    def _binary(self, node: ast.BinOp) -> Cell:
        self.note_operands(node.op, node.left, node.right)
        return operators.binary(self.graph, node.op, self.value(node.left), self.value(node.right))

    def note_operands(self, op: ast.AST, left: ast.expr, right: ast.expr) -> None:
        impossible = ("None", "str", "bytes") if isinstance(op, _NOT_FOR_TEXT) else ("None",)
        self.impossible[left] = impossible
        if not isinstance(op, ast.Mod):  # which may format anything
            self.impossible[right] = impossible

    def _unary(self, node: ast.UnaryOp) -> Cell:
        return operators.unary(self.graph, node.op, self.value(node.operand))

    def _compare(self, node: ast.Compare) -> Cell:
        left = self.value(node.left)
        if isinstance(node.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            self.note_operands(node.ops[0], node.left, node.comparators[0])
        for op, comparator in zip(node.ops, node.comparators, strict=True):
            right = self.value(comparator)
            if isinstance(op, _ORDERINGS):
                self.graph.peers.append((left, right))
            left = right
        return self.graph.exactly["bool"]

    def _either(self, node: ast.BoolOp) -> Cell:
        graph = self.graph
        result = graph.cell()
        for operand in node.values:
            cell = self.value(operand)
            if isinstance(node.op, ast.Or) and operand is not node.values[-1]:
                cell.watch(lambda shape: None if shape is NONE else result.add(shape))
            else:
                cell.into(result)
        return result

    def _conditional(self, node: ast.IfExp) -> Cell:
        self.value(node.test)
        return self.graph.union((self.value(node.body), self.value(node.orelse)))

    def _named(self, node: ast.NamedExpr) -> Cell:
        value = self.value(node.value)
        self.assign(node.target, value)
        return value

    def _display(self, node: ast.Tuple | ast.List | ast.Set) -> Cell:
        graph = self.graph
        items = [graph.items(self.value(item.value)) if isinstance(item, ast.Starred) else self.value(item)
                 for item in node.elts]
        if isinstance(node, ast.Tuple) and 0 < len(items) <= 16 and ast.Starred not in map(type, node.elts):
            return graph.record(*items)
        return graph.only(Shape(type(node).__name__.lower(), (graph.union(dict.fromkeys(items)),)))

    def _dict(self, node: ast.Dict) -> Cell:
        made = Shape("dict", (self.graph.cell(), self.graph.cell()))
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                library.update(self.graph, made, self.value(value))
            else:
                self.value(key).into(made.parts[0])
                self.value(value).into(made.parts[1])
                if isinstance(key, ast.Constant) and isinstance(key.value, str) and len(node.keys) <= _MOST_ENTRIES:
                    made.entries = (made.entries or {}) | {key.value: self.graph.union([self.cells[value]])}
        return self.graph.only(made)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> Cell:
        graph, outer = self.graph, self.scope
        first = self.value(node.generators[0].iter)
        self.scope = self.scopes.of.get(node, outer)
        self.looping |= {self.scope, self.scope.frame, outer.frame}
        for clause in node.generators:
            self.assign(clause.target, graph.items(first if clause is node.generators[0] else self.value(clause.iter)))
            for test in clause.ifs:
                self.value(test)
        results = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        parts = tuple(graph.union([self.value(result)]) for result in results)
        self.scope = outer
        kind = "iterable" if isinstance(node, ast.GeneratorExp) else type(node).__name__.removesuffix("Comp").lower()
        return graph.only(Shape(kind, parts))

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Cell:
        value = self.value(node.value) if node.value else self.graph.exactly["None"]
        if function := self.graph.functions.get(self.scope.frame):
            (self.graph.items(value) if isinstance(node, ast.YieldFrom) else value).into(function.yielded)
        return self.graph.exactly["opaque"]
