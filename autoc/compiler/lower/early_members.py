"""Which members of a `cdef class` can be made before the module's first statement.

Code may use such a class above its statement. A method is ready that early if making it evaluates nothing that a
statement could have set, and if no statement above it in the class body could tell the difference.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator

from autoc.compiler.lower import definitions, names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.scopes import Scope
from autoc.compiler.semantics.symbols import CGlobal
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parameters import is_none

_Method = ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef


def does_nothing(node: ast.stmt) -> bool:
    match node:
        case nodes.CVariable() | ast.AnnAssign(value=None) | ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def standalone_members(b: Builder, node: nodes.CClassDef) -> list[ast.stmt]:
    scope = b.module.scopes.of[node]
    found: list[ast.stmt] = []
    ready: set[str] = set()
    touched = {name for name, binding in scope.bindings.items() if binding.deleted}
    for member in node.body or ():
        if isinstance(member, _Method | nodes.CProperty) and member.name not in touched and (
                _is_standalone(b, scope, member, ready - touched)):
            found.append(member)
            ready.add(member.name)
        elif not does_nothing(member):
            touched.update(name for part in ast.walk(member) for field in ("id", "name", "asname")
                           if isinstance(name := getattr(part, field, None), str))
    return found


def stand_ins(b: Builder, node: nodes.CClassDef) -> Iterator[tuple[ast.FunctionDef, ast.arguments]]:
    """The constructors whose defaults are not known yet, and signatures that make callers give those arguments."""
    scope = b.module.scopes.of[node]
    for member in node.body or ():
        if isinstance(member, ast.FunctionDef) and member.name in ("__init__", "__cinit__") and not (
                member.decorator_list or _is_standalone(b, scope, member, set())):
            written = member.args
            unknown = [i for i, default in enumerate(written.defaults, 1) if not _is_constant(b, scope, default)]
            kept = max(unknown, default=0)
            # A default of None or NULL is part of what its parameter accepts.
            if not any(is_none(default) or getattr(default, "id", "") == "NULL" for default in written.defaults[:kept]):
                named = [each if each and _is_constant(b, scope, each) else None for each in written.kw_defaults]
                yield member, ast.arguments(written.posonlyargs, written.args, written.vararg, written.kwonlyargs,
                                            named, written.kwarg, written.defaults[kept:])


def undecorated(b: Builder, node: nodes.CClassDef) -> Iterator[tuple[ast.FunctionDef, list[ast.expr]]]:
    """The plain methods that have decorators of the user's, and their directives. Cython has them bare until then."""
    scope = b.module.scopes.of[node]
    evaluated = [part for member in node.body or () for part in (
        [*member.decorator_list, member.args] if isinstance(member, ast.FunctionDef) else [member])]
    named = {name.id for part in evaluated for name in ast.walk(part) if isinstance(name, ast.Name)}
    for member in node.body or ():
        if not (isinstance(member, ast.FunctionDef) and member.args.args) or member.name.startswith("__"):
            continue
        own = definitions.split_decorators(b, member.decorator_list)[1]
        bare = copy.copy(member)
        bare.decorator_list = [each for each in member.decorator_list if each not in own]
        if own and scope.bindings[member.name].stores == 1 and member.name not in named and not any(
                _is_plain_decorator(b, scope, each, set()) for each in own) and _is_standalone(b, scope, bare, set()):
            yield member, bare.decorator_list


def _is_standalone(b: Builder, scope: Scope, node: ast.stmt, ready: set[str]) -> bool:
    if isinstance(node, nodes.CProperty):
        return all(does_nothing(inner) or _is_standalone(b, scope, inner, set()) for inner in node.body)
    if not isinstance(node, _Method):
        return False
    defaults = ([parameter.default for parameter in node.type.params] if isinstance(node, nodes.CFunctionDef)
                else [*node.args.defaults, *node.args.kw_defaults])
    return all(_is_constant(b, scope, default) for default in defaults if default) and all(
        _is_plain_decorator(b, scope, decorator, ready)
        for decorator in definitions.split_decorators(b, node.decorator_list)[1])


def _is_constant(b: Builder, scope: Scope, node: ast.expr) -> bool:
    match node:
        case ast.List([]) | ast.Dict([]):
            return True
        case ast.Name(name) if name in scope.bindings:
            return False
        case ast.Name("NULL"):
            return True
    symbol = names.symbol_of(b, node)
    return literal(node) is not UNKNOWN or (isinstance(symbol, CGlobal) and symbol.constant)


def _is_plain_decorator(b: Builder, scope: Scope, node: ast.expr, ready: set[str]) -> bool:
    match node:
        case ast.Name("property" | "staticmethod" | "classmethod" as name):
            return name not in scope.bindings and names.builtin_name(b, node) is not None
        case ast.Attribute(ast.Name(name), "getter" | "setter" | "deleter"):
            return name in ready
    return False
