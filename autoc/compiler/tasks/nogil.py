"""Forks where the Cython language has no GIL, and so no lambda or task can be an object.

    a = fork(lambda: f(n))      CScope:
    sync()                  ->      CFork(f(n), a)
    return a.get()                  CSync
                                    return CGet(a)

A nogil function is one scope. In any other, each `with nogil` block is.
"""

from __future__ import annotations

import ast

from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.scopes import Binding, Scope, parameters_of
from autoc.compiler.syntax import nodes
from autoc.compiler.tasks.rewrite import Fork, Imports, Plan, own_parts


class Scoped:
    """The bindings here are in no scope. They only key the C locals that lowering makes."""

    children: Binding


@nodes.node
class CScope(ast.stmt, Scoped):
    body: list[ast.stmt]


@nodes.node
class CFork(ast.stmt, Scoped):
    value: ast.expr
    handle = None  # type: Binding | None
    fork = None  # type: Fork | None


@nodes.node
class CSync(ast.stmt, Scoped):
    pass


@nodes.node
class CGet(ast.expr):
    handle = None  # type: Binding | None


class _Rewriter(ast.NodeTransformer):
    def __init__(self, program: Program, scope: Scope, imports: Imports, plan: Plan) -> None:
        self.program, self.scope, self.imports, self.plan = program, scope, imports, plan
        self.children: Binding | None = None  # while there is no GIL
        self.handles: dict[str, Binding] = {}

    def scoped(self, body: list[ast.stmt]) -> list[ast.stmt]:
        outer, self.children = self.children, Binding("children", self.scope)
        count, block = len(self.plan.without_gil), ast.copy_location(CScope(body), body[0])
        block.children = self.children
        self.generic_visit(block)
        self.children = outer
        return [block] if len(self.plan.without_gil) > count or any(
            isinstance(part, CSync) for part in own_parts(block)) else block.body

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            return node
        switch = last_name(node.items[-1].context_expr) if isinstance(node, ast.With) else ""
        if isinstance(node, ast.With) and switch == "nogil":
            node.body = self.scoped(node.body)
        elif switch == "gil":
            outer, self.children = self.children, None
            self.generic_visit(node)
            self.children = outer
        elif self.children and (made := self._replacement(node)):
            made.children = self.children
            return ast.copy_location(made, node)
        else:
            self.generic_visit(node)
        return node

    def _replacement(self, node: ast.AST) -> CFork | CSync | None:
        match node:
            case ast.Expr(call) if self.imports.called(call, self.scope) == "sync":
                return CSync()
            case ast.Expr(ast.Call(_, [ast.Lambda() as thunk]) as call) | ast.Assign(
                    [ast.Name()], ast.Call(_, [ast.Lambda() as thunk]) as call) if (
                    self.imports.called(call, self.scope) == "fork" and not parameters_of(thunk.args)):
                made = CFork(thunk.body)
                made.fork = Fork(call, self.scope.node, thunk)
                self.plan.without_gil.append(made.fork)
                if isinstance(node, ast.Assign):
                    name = last_name(node.targets[0])
                    made.handle = self.handles.setdefault(name, Binding(name, self.scope))
                return made
        if called := self.imports.called(node, self.scope):
            form = "a statement: `sync()`, `fork(lambda: ...)` or `name = fork(lambda: ...)`"
            self.program.report(node, "a future needs the GIL" if called == "future" else
                                f"without the GIL, {called} must be {form}")
        return None


class _Gets(ast.NodeTransformer):
    def __init__(self, program: Program, handles: dict[str, Binding]) -> None:
        self.program, self.handles = program, handles

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "get"), [], []) if name in self.handles:
                made = ast.copy_location(CGet(), node)
                made.handle = self.handles[name]
                return made
            case ast.Name(name) if name in self.handles:
                self.program.report(node, f"the task '{name}' was forked without the GIL, so it has only {name}.get()")
        return self.generic_visit(node)


def rewrite_without_gil(program: Program, scope: Scope, imports: Imports, plan: Plan) -> None:
    function = scope.node
    assert isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef)
    if not any(imports.called(part, scope) for part in own_parts(function)):
        return
    rewriter = _Rewriter(program, scope, imports, plan)
    if isinstance(function, nodes.CFunctionDef) and function.type.nogil and not function.type.with_gil:
        start = nodes.docstring_length(function.body)
        function.body[start:] = rewriter.scoped(function.body[start:])
    else:
        function.body[:] = map(rewriter.visit, function.body)  # type: ignore[arg-type]
    if rewriter.handles:
        _Gets(program, rewriter.handles).generic_visit(function)
