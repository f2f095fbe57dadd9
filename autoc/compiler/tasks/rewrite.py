"""Gives each forking function its scope, in plain Python, so that bytecode and native code mean the same.

    a = fork(lambda: f(n))      with __tasks__.Scope() as __scope__:
    sync()                  ->      a = __scope__.fork(__tasks__.snapshot(lambda: f(n)))
    return a.get()                  __scope__.sync()
                                    return a.get()

A lambda has no `sync` of its own to wait for, so a `fork` directly in one just makes the call.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from autoc.compiler.semantics.program import Program, position
from autoc.compiler.semantics.scopes import Binding, Scope, Scopes
from autoc.compiler.syntax import nodes

RUNTIME, SCOPE = "__tasks__", "__scope__"
_NAMES = ("fork", "sync", "future", "sleep", "socket")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, nodes.CFunctionDef)
_OWN_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ClassDef, nodes.CClassDef)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef
_Node = TypeVar("_Node", bound=ast.AST)


class Fork(NamedTuple):
    """A call of `fork` or `future`."""

    call: ast.Call
    function: ast.AST  # the one that forks
    thunk: ast.Lambda | None  # the argument, if it is a lambda


class Plan:
    """What the rewriting has made."""

    def __init__(self) -> None:
        self.prelude: list[ast.stmt] = []
        self.scopes: dict[ast.AST, Definition] = {}  # each `with`, and its function
        self.forks: dict[ast.AST, Fork] = {}
        self.futures: list[Fork] = []
        self.syncs: set[ast.AST] = set()
        self.unscoped: list[Fork] = []
        self.without_gil: list[Fork] = []


def own_parts(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes within one, but not within the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, _OWN_SCOPES):
            yield from own_parts(child)


def located(node: _Node, place: ast.AST) -> _Node:
    """Give a position to the nodes that have none."""
    for part in ast.walk(node):
        if getattr(part, "lineno", None) is None:
            ast.copy_location(part, place)
    return node


def _member(owner: str, name: str, place: ast.AST) -> ast.expr:
    return located(ast.Attribute(ast.Name(owner, ast.Load()), name, ast.Load()), place)


class Imports:
    """Which names stand for autoc's, going by the import statements."""

    def __init__(self, scopes: Scopes) -> None:
        self.meanings: dict[Binding | str, str] = {}  # by binding, or by name for globals; "" is autoc itself
        for scope in scopes.of.values():
            for node in own_parts(scope.node):
                for name, meaning in self._bound_by(node, scopes):
                    self.meanings[scope.lookup(name) or name] = meaning

    def _bound_by(self, node: ast.AST, scopes: Scopes) -> Iterator[tuple[str, str]]:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    if alias.name == "autoc" or (alias.name.startswith("autoc.") and not alias.asname):
                        yield alias.asname or "autoc", ""
            case ast.ImportFrom("autoc" | "autoc.tasks", aliases) if not node.level:
                for alias in aliases:
                    if alias.name == "*":
                        yield from ((name, name) for name in _NAMES[:3] if name not in scopes.module.bindings)
                    elif alias.name in _NAMES:
                        yield alias.asname or alias.name, alias.name

    def meaning(self, node: ast.AST, scope: Scope) -> str | None:
        """Such as "fork"."""
        if isinstance(node, ast.Name):
            return self.meanings.get(scope.lookup(node.id) or node.id)
        if isinstance(node, ast.Attribute) and self.meaning(node.value, scope) == "":
            return node.attr
        return None

    def called(self, node: ast.AST, scope: Scope) -> str | None:
        """"fork", "future" or "sync" for a well-formed call of one. Any other raises its TypeError when it runs."""
        if not isinstance(node, ast.Call):
            return None
        name = self.meaning(node.func, scope)
        if name in ("fork", "future") and not node.args and [keyword.arg for keyword in node.keywords] == ["call"]:
            node.args, node.keywords = [node.keywords[0].value], []
        count = {"fork": 1, "future": 1, "sync": 0}.get(name or "")
        is_plain = not node.keywords and not any(isinstance(argument, ast.Starred) for argument in node.args)
        return name if is_plain and len(node.args) == count else None


def parse_python(source: bytes, path: str) -> tuple[ast.Module, Plan]:
    tree = ast.parse(source, path)
    return tree, rewrite(tree.body, Scopes(tree, tree.body, cython=False))


def note(program: Program, fork: Fork, reason: str) -> None:
    """Record for `status` what keeps a fork from running in parallel, or "" if nothing does."""
    name = getattr(fork.function, "name", "<lambda>" if isinstance(fork.function, ast.Lambda) else "<module>")
    program.forks[*position(fork.call), fork.call.col_offset] = name, reason


def rewrite(body: list[ast.stmt], scopes: Scopes, program: Program | None = None) -> Plan:
    """The Cython language needs its `program`."""
    plan, imports = Plan(), Imports(scopes)
    blocks = False
    for scope in scopes.of.values():
        if not isinstance(scope.node, (*_OWN_SCOPES, ast.Module)):
            continue
        if program and scopes.cython and isinstance(scope.node, _DEFINITIONS):
            from autoc.compiler.tasks.nogil import rewrite_without_gil  # which builds on this module

            rewrite_without_gil(program, scope, imports, plan)
        blocks |= any(isinstance(part, ast.Attribute) and imports.meaning(part, scope) in ("sleep", "socket")
                      for part in own_parts(scope.node))
        _rewrite_calls(scope, imports, plan)
    if plan.forks or plan.futures or plan.without_gil:
        plan.prelude.append(ast.Import([ast.alias("autoc.tasks.scopes", RUNTIME)]))
    if blocks:  # a task can give way only if it was started with that in mind
        load = ast.Call(ast.Name("__import__", ast.Load()), [ast.Constant("autoc.tasks.blocking")], [])
        plan.prelude.append(ast.Expr(load))
    start = nodes.docstring_length(body)
    while start < len(body) and isinstance(head := body[start], ast.ImportFrom) and head.module == "__future__":
        start += 1
    body[start:start] = [located(statement, body[start]) for statement in plan.prelude]
    return plan


def _rewrite_calls(scope: Scope, imports: Imports, plan: Plan) -> None:
    function = scope.node
    statements = function.body if isinstance(function, _DEFINITIONS) else []
    places = {part: index for index, statement in enumerate(statements) if not isinstance(statement, _OWN_SCOPES)
              for part in own_parts(statement)}
    calls = [(part, name) for part in own_parts(function)
             if isinstance(part, ast.Call) and (name := imports.called(part, scope))]
    first = min((places[call] for call, name in calls if name == "fork" and call in places), default=len(statements))
    discarded = {part.value for part in own_parts(function) if isinstance(part, ast.Expr)}
    for call, name in calls:
        is_scoped = places.get(call, -1) >= first
        if name == "sync":
            plan.syncs.add(call)
            call.func = _member(SCOPE, "sync", call.func) if is_scoped else call.func
            continue
        argument = call.args[0]
        fork = Fork(call, function, argument if isinstance(argument, ast.Lambda) else None)
        if name == "fork" and is_scoped:
            call.func, plan.forks[call] = _member(SCOPE, "fork", call.func), fork
            call.args += [ast.copy_location(ast.Constant(False), call)] * (call in discarded)
        elif name == "future" and call in places:
            call.func = _member(RUNTIME, "start", call.func)
            plan.futures.append(fork)
        else:
            plan.unscoped.append(fork)
            continue
        if fork.thunk:
            call.args[0] = located(ast.Call(_member(RUNTIME, "snapshot", argument), [argument], []), argument)
    if first < len(statements):
        assert isinstance(function, _DEFINITIONS)
        place = statements[first]
        item = ast.withitem(ast.Call(_member(RUNTIME, "Scope", place), [], []), ast.Name(SCOPE, ast.Store()))
        block = ast.copy_location(ast.With([located(item, place)], statements[first:]), place)
        statements[first:] = [block]
        plan.scopes[block] = function
