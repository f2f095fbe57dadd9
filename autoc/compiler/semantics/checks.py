"""Faults in C declarations that need no symbols to see, and Python names that clash with C ones."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol
from autoc.compiler.semantics.types import Object
from autoc.compiler.syntax import nodes


def class_header(node: nodes.CClassDef, external: bool) -> None:
    shared = node.modifiers & {"public", "api"}
    if external and not node.module:
        raise Problem(node, f"an external class needs its module's name, as in 'module.{node.name}'")
    if node.module and not external:
        raise Problem(node, "only an external class can have a module's name")
    if (node.object_name or node.type_name) and not (external or shared):
        raise Problem(node, "only a public, api or external class can be given C names")
    if shared and node.body is not None and not external and not (node.object_name and node.type_name):
        raise Problem(node, f"this class needs C names: [object {node.name}Object, type {node.name}Type]")


def rebindings(program: Program, bindings: list[tuple[str, ast.stmt]]) -> None:
    """Compiled code would go on using the C meaning, and never see what the statement binds."""
    for name, node in bindings:
        symbol = program.namespace.symbols.get(name)
        defines = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        if isinstance(symbol, TypeSymbol):
            program.report(node, f"'{name}' is already the name of a type")
        elif isinstance(symbol, CGlobal) and defines and not isinstance(symbol.type, Object):
            program.report(node, f"'{name}' is already the name of a C variable")
        elif isinstance(symbol, CFunction) and symbol.external and not defines:
            program.report(node, f"cannot assign to '{name}', which is a C function")
