"""Finds the generator expressions that a builtin uses up at once, so that they can run as loops of their function.

A variable that only such expressions capture needs no cell. It is `shared` instead, since the call may turn out to be
of something else, which must get a real generator.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Container, Iterator

from autoc.compiler.semantics.scopes import Binding, Scope, Scopes

# For each builtin and method: how many more positional arguments it takes, and which keywords.
_BUILTINS: dict[str, tuple[int, tuple[str, ...]]] = {
    **dict.fromkeys(("any", "all", "list", "tuple", "set", "dict"), (0, ())),
    "sum": (1, ()), "next": (1, ()), "sorted": (0, ("key", "reverse")),
    "min": (0, ("key", "default")), "max": (0, ("key", "default"))}
_METHODS: dict[str, tuple[int, tuple[str, ...]]] = {"join": (0, ()), "extend": (0, ())}
# There, `f_locals` takes what is in a captured variable's slot for a cell without looking, and crashes.
_CAPTURES_NEED_CELLS = (3, 13) <= sys.version_info < (3, 13, 3)
_NEED_A_FRAME = frozenset({"super", "locals", "vars", "dir", "eval", "exec", "breakpoint"})


def is_certain(call: ast.Call, cython: bool) -> bool:
    """Whether the callee needs no check at run time."""
    callee = call.func
    if isinstance(callee, ast.Attribute):
        return callee.attr == "join" and isinstance(callee.value, ast.Constant) and type(callee.value.value) is str
    return cython


def _uses_up(call: ast.Call, around: Scope, scopes: Scopes, declared: Container[str]) -> bool:
    match call.func:
        case ast.Name(name) if not (around.lookup(name) or name in scopes.module.bindings or name in declared
                                    or (scopes.cython and scopes.star_import)):
            signature = _BUILTINS.get(name)
        case ast.Attribute(receiver, name) if not (isinstance(receiver, ast.Name) and receiver.id in declared):
            signature = _METHODS.get(name)
        case _:
            return False
    if signature is None or (name == "dict" and not _is_pair(call.args[0])):
        return False
    return len(call.args) <= 1 + signature[0] and all(keyword.arg in signature[1] for keyword in call.keywords) and (
        not any(isinstance(argument, ast.Starred) for argument in call.args))


def _is_pair(generator: ast.expr) -> bool:
    match generator:
        case ast.GeneratorExp(ast.Tuple([key, value])):
            return not isinstance(key, ast.Starred) and not isinstance(value, ast.Starred)
    return False


def _can_run_inline(scope: Scope, cython: bool) -> bool:
    if _CAPTURES_NEED_CELLS and scope.free and not cython:
        return False
    return not scope.coroutine and not any(
        isinstance(node, ast.NamedExpr) or (isinstance(node, ast.Name) and node.id in _NEED_A_FRAME)
        for node in ast.walk(scope.node))


def _hosts(scope: Scope) -> Iterator[Scope]:
    """The functions that a scope may run in."""
    yield scope.frame
    if scope.frame.consumer and scope.frame.parent:
        yield from _hosts(scope.frame.parent)


def mark(scopes: Scopes, declared: Container[str]) -> None:
    """Set `consumer` of scopes and `shared` of bindings. `declared` has the names known at compile time."""
    hosts = {scope.parent.frame for scope in scopes.of.values() if scope.parent and scope.parent.kind != "class"
             and isinstance(scope.node, ast.GeneratorExp) and scope.parent.frame.kind == "function"}
    for call in (node for host in hosts for node in ast.walk(host.node) if isinstance(node, ast.Call) and node.args):
        scope = scopes.of.get(call.args[0]) if isinstance(call.args[0], ast.GeneratorExp) else None
        if scope and scope.parent and scope.parent.frame in hosts and scope.parent.kind != "class" and (
                _uses_up(call, scope.parent, scopes, declared) and _can_run_inline(scope, scopes.cython)):
            scope.consumer, scopes.inlining[scope.parent.frame] = call, []
    needs_cell: dict[Binding, bool] = {}
    for scope in scopes.of.values():
        # In the Cython language, the generator that a wrong guess needs may capture C values.
        real = scope.consumer is None or (scopes.cython and not is_certain(scope.consumer, True))
        for binding in scope.free:
            needs_cell[binding] = needs_cell.get(binding, False) or real or binding is binding.scope.class_cell
    for scope in scopes.of.values():
        for host in _hosts(scope):
            if host in scopes.inlining:
                scopes.inlining[host].append(scope)
    for binding, needed in needs_cell.items():
        binding.captured, binding.shared = needed, not needed
