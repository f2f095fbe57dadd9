"""Finds the names that the Cython language refuses to read too early: before any binding, or before their `cdef`.

One walk in source order tracks which names may be bound. It errs towards "may be": a loop starts with all that
it binds, and a handler with all that its `try` binds.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable

from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.scopes import COMPREHENSIONS, Binding, Scope, Scopes
from autoc.compiler.semantics.types import Object
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.walking import children

_LOOPS = (ast.For, ast.AsyncFor, ast.While, nodes.CForFrom)
_PARTLY_OPAQUE = frozenset((
    ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, *COMPREHENSIONS, ast.GeneratorExp, ast.AnnAssign,
    ast.Call, nodes.CFunctionDef, nodes.CClassDef, nodes.CSizeof, nodes.CExtern, nodes.CStruct, nodes.CEnum,
    nodes.CTypedef, *nodes.CType.__subclasses__()))


def check_binding_order(program: Program, scopes: Scopes) -> None:
    for scope in scopes.of.values():
        body = getattr(scope.node, "body", None)
        if isinstance(body, list) and scope.kind in ("function", "module"):
            _Walk(program, scope).block(body)


def same_scope_parts(node: ast.AST) -> list[ast.AST]:
    """The node and those in it that run in the same scope, in the order of their fields."""
    found, pending = [], [node]
    while pending:
        found.append(part := pending.pop())
        if (kind := type(part)) is not ast.Name and kind is not ast.Constant:
            pending += reversed(_same_scope_children(part) if kind in _PARTLY_OPAQUE else children(part))
    return found


def _same_scope_children(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        return [] if name in ("typeof", "sizeof") else children(node)
    if isinstance(node, (*COMPREHENSIONS, ast.GeneratorExp)):
        return [node.generators[0].iter]
    if isinstance(node, ast.AnnAssign):
        return [node.target, node.value] if node.value else []
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        return [default for default in (*node.args.defaults, *node.args.kw_defaults) if default]
    return []


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, nodes.CVariable) and not node.value:
        return None
    return node.rest if isinstance(node, ast.MatchMapping) else getattr(node, "name", None)


class _Walk:
    def __init__(self, program: Program, scope: Scope) -> None:
        self.program, self.scope = program, scope
        self.used: set[str] = set()
        checked = [name for name, binding in scope.bindings.items() if scope.kind == "function" and not (
            binding.parameter or binding.captured or binding.bound_within) and self._is_object(binding)]
        self.bits = {name: 1 << index for index, name in enumerate(checked)}  # each branch would have to copy a set
        self.unbound = self.checked = (1 << len(checked)) - 1
        # The `cdef` statements that are still to come. With none, and all names bound, nothing can be too early.
        self.undeclared: set[ast.stmt] = {
            node for node in getattr(scope.node, "body", ()) if isinstance(node, nodes.CVariable)}

    def _is_object(self, binding: Binding) -> bool:
        """A C variable may have been set through a pointer."""
        declaration, namespace = binding.declaration, self.program.namespace
        if declaration is None:
            return True
        resolver = Resolver(self.program, namespace, namespace.directives)
        try:
            if isinstance(declaration, nodes.CVariable):
                return isinstance(resolver.type(declaration.type), Object)
            return isinstance(resolver.variable_annotation(declaration.annotation), Object)
        except Problem:  # lowering reports it
            return False

    def block(self, body: list[ast.stmt]) -> bool:
        """Says whether its end can be reached."""
        for node in body:
            if not self._statement(node):
                self.unbound = self.checked
                return False
        return True

    def _bit(self, name: str) -> int:
        return self.bits.get(self.scope.mangle(name), 0)

    def _bind_all(self, parts: Iterable[ast.AST]) -> None:
        for part in parts:
            if name := _bound_by(part):
                self.unbound &= ~self._bit(name)

    def _read(self, node: ast.AST) -> None:
        if not self.unbound and not self.undeclared:
            return
        parts = same_scope_parts(node)
        updated = node.target if isinstance(node, ast.AugAssign) else None
        for part in parts:
            if isinstance(part, nodes.CAddress) and isinstance(part.operand, ast.Name):
                self.unbound &= ~self._bit(part.operand.id)  # it can be set through the pointer
            elif isinstance(part, ast.Name):
                self.used.add(part.id)
                if self.unbound & self._bit(part.id) and (part is updated or not isinstance(part.ctx, ast.Store)):
                    self.program.report(part, f"the local variable '{part.id}' is read before it is assigned")
        if self.unbound:
            self._bind_all(parts)

    def _branch(self, body: list[ast.stmt]) -> None:
        before = self.unbound
        self.block(body)
        self.unbound &= before

    def _statement(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
            return self.block(node.body if node.test.value else node.orelse)
        if isinstance(node, ast.If):
            self._read(node.test)
            before = self.unbound
            goes_on = self.block(node.body)
            after, self.unbound = self.unbound, before
            goes_on |= self.block(node.orelse)
            self.unbound &= after
            return goes_on
        if isinstance(node, ast.With | ast.AsyncWith):
            for item in node.items:
                self._read(item)
            self._branch(node.body)
            self._bind_all(same_scope_parts(node) if self.unbound else ())
        elif isinstance(node, (*_LOOPS, ast.Try, ast.TryStar, ast.Match)):
            self._compound(node)
        else:
            if isinstance(node, nodes.CVariable) and node.name in self.used and not self.program.pure:
                self.program.report(node, f"the C variable '{node.name}' is declared after it is used")
            self._read(node)
            self.undeclared.discard(node)
            for target in node.targets if isinstance(node, ast.Delete) else ():
                self.unbound |= self._bit(target.id) if isinstance(target, ast.Name) else 0
        return not isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue)

    def _compound(self, node: ast.stmt) -> None:
        if header := getattr(node, "iter", None) or getattr(node, "subject", None):
            self._read(header)
        if isinstance(node, ast.Try | ast.TryStar):
            self._branch(node.body)
        if self.unbound:
            self._bind_all(same_scope_parts(node))
        arms = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for body in (node.body if isinstance(node, _LOOPS) else [], *(arm.body for arm in arms),
                     getattr(node, "orelse", []), getattr(node, "finalbody", [])):
            self._branch(body)
