"""Fused types, and copies of syntax trees in which each stands for one of its members.

A copy names the member through a type name that no source can spell, such as `floating[double]`, so that later stages
see ordinary code. Tests such as `T is int` are decided while copying, and the branches that they rule out are left out.
"""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, cast

from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import Buffer, MemoryView
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.symbols import Namespace, Special, Symbol, TypeSymbol
from autoc.compiler.semantics.types import Type
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse_quoted

_Node = TypeVar("_Node", bound=ast.AST)


class Fused(Symbol):
    fused = True

    def __init__(self, name: str, members: list[Type]) -> None:
        self.name, self.members = name, members


class FusedAlias(Symbol):
    """A typedef that mentions fused types, and varies with them."""

    fused = True

    def __init__(self, name: str, written: ast.expr, namespace: Namespace) -> None:
        self.name, self.written, self.namespace = name, written, namespace
        self.variables = variables_of(namespace, [written])


@nodes.node
class Shared(ast.expr):
    """A default value that is evaluated once for all the copies of its function."""

    value: ast.expr


Choice = dict[Fused, Type]
_INTEGRAL, _FLOATING = ("short", "int", "long"), ("float", "double")
_BUILTIN = {name: Fused(name, [types.NAMED_TYPES[each] for each in members]) for name, members in {
    "integral": _INTEGRAL, "floating": _FLOATING,
    "numeric": (*_INTEGRAL, *_FLOATING, "float complex", "double complex")}.items()}


def spelling(kind: Type) -> str:
    """How a member appears in `__signatures__`."""
    if isinstance(kind, types.Object) and isinstance(view := kind.buffer, Buffer):
        mode = "" if view.mode in ("full", "strided") else f",mode={view.mode!r}"
        return f"{kind.name}[{spelling(view.item)},ndim={view.ndim}{mode}]"
    return "object" if kind is types.OBJECT else str(kind)


_MOST_COPIES = 10_000


def is_same(a: Type, b: Type) -> bool:
    """Unlike `Type.same`, this tells ndarray[int] from ndarray[double], and long[:] from long long[:]."""
    first, second = (kind.buffer or kind if isinstance(kind, types.Object) else kind for kind in (a, b))
    if isinstance(first, MemoryView) and isinstance(second, MemoryView) and not first.item.same(second.item):
        return False
    return a.same(b) and first.same(second)


def name_for(namespace: Namespace, generic: str, kind: Type) -> str:
    """Gives a type a name that no source can spell."""
    name = f"{generic}[{spelling(kind)}]".replace(".", "_")
    while True:  # two modules may each have a type of this name
        known = namespace.symbols.setdefault(name, TypeSymbol(kind))
        if isinstance(known, TypeSymbol) and is_same(known.type, kind) and known.type.alias == kind.alias:
            return name
        name += "'"


def choices(variables: list[Fused]) -> list[Choice]:
    """Every combination of members. The last variable changes fastest."""
    if (count := math.prod(len(variable.members) for variable in variables)) > _MOST_COPIES:
        raise Problem(None, f"these fused types need {count} copies of the function; the limit is {_MOST_COPIES}")
    return [dict(zip(variables, members, strict=True))
            for members in itertools.product(*(variable.members for variable in variables))]


def fused_symbol(namespace: Namespace, node: ast.AST) -> Fused | FusedAlias | None:
    match node:
        case nodes.CTypeName(name) | nodes.CParam(str(name), None, annotation=None):
            symbol = namespace.named(name)
        case _:
            symbol = namespace.lookup(node)
    if isinstance(symbol, Special):
        return _BUILTIN.get(symbol.path)
    return symbol if isinstance(symbol, Fused | FusedAlias) else None


def variables_of(namespace: Namespace, written: Iterable[ast.AST | None]) -> list[Fused]:
    """The fused types that these types mention, in order."""
    return list(dict.fromkeys(variable for node in written if node for variable in _mentions(namespace, node)))


def _mentions(namespace: Namespace, node: ast.AST) -> Iterator[Fused]:
    if symbol := fused_symbol(namespace, node):
        yield from [symbol] if isinstance(symbol, Fused) else symbol.variables
    else:
        for child in ast.iter_child_nodes(node):
            yield from _mentions(namespace, child)


def unquoted(namespace: Namespace, annotation: ast.expr) -> ast.expr:
    """An annotation without its quotes, if they hide a fused type."""
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        for as_type in (False, True):
            inner = parse_quoted(annotation, annotation.value, as_type=as_type)
            if inner and variables_of(namespace, [inner]):
                return inner
    return annotation


class Specialiser:
    """Copies trees for one choice of members. The names in `hidden` are local variables."""

    def __init__(self, program: Program, namespace: Namespace, choice: Choice, hidden: Iterable[str] = ()) -> None:
        self.program, self.namespace, self.choice, self.hidden = program, namespace, choice, frozenset(hidden)
        self.resolver = Resolver(program, namespace)
        self.decided: dict[ast.AST, bool] = {}  # copied tests whose truth is known

    def type(self, written: ast.expr) -> Type:
        return self.resolver.type(self.copy(written))

    def copy(self, node: _Node) -> _Node:
        """Not for an `if` statement, which needs `block`."""
        return cast(_Node, self._copy(node))

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [made for node in body
                for made in (self._if(node) if isinstance(node, ast.If) else [self.copy(node)])]

    def _copy(self, node: ast.AST) -> ast.AST:
        if isinstance(node, Shared):
            return node
        if (symbol := self._symbol(node)) and (kind := self._chosen(symbol)):
            return self._named(node, symbol.name, kind)
        if isinstance(node, ast.Compare) and (outcome := self._compare(node)) is not None:
            return self._constant(node, outcome)
        if isinstance(node, ast.BoolOp):
            return self._boolean(node)
        if isinstance(node, ast.IfExp) and (test := self.copy(node.test)) in self.decided and (
                isinstance(test, ast.Constant)):
            return self.copy(node.body if test.value else node.orelse)
        made = type(node).__new__(type(node))
        vars(made).update({name: self._field(name, value) for name, value in vars(node).items()})
        if isinstance(made, ast.UnaryOp) and isinstance(made.op, ast.Not) and made.operand in self.decided:
            if isinstance(made.operand, ast.Constant):
                return self._constant(node, not self.decided[made.operand])
            self.decided[made] = not self.decided[made.operand]
        return made

    def _field(self, name: str, value: Any) -> object:
        if isinstance(value, list):
            is_block = value and isinstance(value[0], ast.stmt)
            return self.block(value) if is_block else [self._field("", item) for item in value]
        if isinstance(value, ast.expr) and name in ("annotation", "returns"):
            value = unquoted(self.namespace, value)
        return self._copy(value) if isinstance(value, ast.AST) else value

    def _symbol(self, node: ast.AST) -> Fused | FusedAlias | None:
        return None if isinstance(node, ast.Name) and node.id in self.hidden else fused_symbol(self.namespace, node)

    def _chosen(self, symbol: Fused | FusedAlias) -> Type | None:
        if isinstance(symbol, Fused):
            return self.choice.get(symbol)
        if all(variable in self.choice for variable in symbol.variables):
            return Specialiser(self.program, symbol.namespace, self.choice).type(symbol.written)
        return None

    def _named(self, node: ast.AST, generic: str, kind: Type) -> ast.expr:
        name = name_for(self.namespace, generic, kind)
        if isinstance(node, ast.Name | ast.Attribute):
            return ast.copy_location(ast.Name(name, ast.Load()), node)
        written = ast.copy_location(nodes.CTypeName(name), node)
        if isinstance(node, nodes.CParam):  # a type with no name after it
            return ast.copy_location(nodes.CParam(None, written, node.default, False, False, None, False), node)
        return written

    # Tests of types

    def _constant(self, node: ast.AST, value: bool) -> ast.expr:
        made = ast.copy_location(ast.Constant(value), node)
        self.decided[made] = value
        return made

    def _operand(self, node: ast.expr) -> Type | None:
        return None if isinstance(node, ast.Constant) else self.resolver.maybe_type(self.copy(node))

    def _compare(self, node: ast.Compare) -> bool | None:
        op, right = node.ops[0], node.comparators[0]
        roots = [side.value if isinstance(side, ast.Subscript) else side for side in (node.left, right)]
        if len(node.ops) > 1 or not any(map(self._symbol, roots)) or not (left := self._operand(node.left)):
            return None
        candidates: list[Type | None]
        if isinstance(op, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            candidates = [self._operand(right)]
        elif not isinstance(op, ast.In | ast.NotIn):
            return None
        elif isinstance(group := self._symbol(right), Fused):
            candidates = [*group.members]
        else:
            listed = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
            candidates = [self._operand(item) for item in listed]
        if None in candidates:
            return None
        found = any(kind and is_same(left, kind) for kind in candidates)
        return found != isinstance(op, ast.IsNot | ast.NotEq | ast.NotIn)

    def _boolean(self, node: ast.BoolOp) -> ast.expr:
        stopper = isinstance(node.op, ast.Or)
        operands: list[ast.expr] = []
        for written in node.values:
            operand = self.copy(written)
            stops = self.decided.get(operand) is stopper
            if stops or written is node.values[-1] or not (
                    operand in self.decided and isinstance(operand, ast.Constant)):
                operands.append(operand)
            if stops:
                break
        made = operands[0] if len(operands) == 1 else ast.copy_location(ast.BoolOp(node.op, operands), node)
        if stops:
            self.decided[made] = stopper
        return made

    def _if(self, node: ast.If) -> list[ast.stmt]:
        test = self.copy(node.test)
        if test not in self.decided:
            return [ast.copy_location(ast.If(test, self.block(node.body), self.block(node.orelse)), node)]
        taken, dropped = (node.body, node.orelse) if self.decided[test] else (node.orelse, node.body)
        rest: ast.stmt = ast.Pass() if isinstance(test, ast.Constant) else ast.If(test, [ast.Pass()], [])
        kept = [rest]
        if any(map(_yields, dropped)):  # the function is still a generator
            kept.append(ast.If(ast.Constant(False), [ast.Expr(ast.Yield(None))], []))
        return [*(ast.fix_missing_locations(ast.copy_location(made, node)) for made in kept), *self.block(taken)]


def _yields(node: ast.AST) -> bool:
    return isinstance(node, ast.Yield | ast.YieldFrom) or (
        not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and any(map(_yields, ast.iter_child_nodes(node))))
