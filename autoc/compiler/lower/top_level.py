"""Lowering a whole module. Importing the modules below registers the lowering of every kind of node."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import NEGATIVE, Function, Primitive
from autoc.compiler.lower import (
    contexts,
    definitions,
    exceptions,
    extensions,
    functions,
    fused_defs,
    patterns,
    primitives,
)
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.docstrings import docstring, doctests
from autoc.compiler.lower.long_bodies import Parts
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.numpy_api import fetch_numpy_api
from autoc.compiler.lower.python_functions import lower_python_function
from autoc.compiler.lower.tracing import is_traced
from autoc.compiler.semantics import types
from autoc.compiler.semantics.binding_order import check_binding_order
from autoc.compiler.semantics.program import Problem, position
from autoc.compiler.semantics.symbols import CFunction

__all__ = ["contexts", "definitions", "exceptions", "extensions", "fused_defs", "lower_cython", "lower_python",
           "patterns"]
BODY, LINK = "_module_body", "_module_link"


def _mark_inlined_generators(module: Module) -> None:
    namespace = module.program.namespace
    if any(isinstance(node, ast.GeneratorExp) for node in module.scopes.of) and not is_traced(namespace.directives):
        from autoc.compiler.semantics import inlined_generators

        inlined_generators.mark(module.scopes, namespace.symbols)


def _statements(b: Builder, body: list[ast.stmt]) -> None:
    b.statements(body)


def lower_cython(module: Module, body: list[ast.stmt]) -> None:
    program = module.program

    def new() -> Function:
        function = Function("<module>", BODY, types.INT)
        function.run_once, function.error_value = True, "-1"
        return function

    def run(b: Builder) -> None:
        if (doc := docstring(b, body)) is not None:
            b.perform(primitives.SET_GLOBAL, b.constant("__doc__"), b.constant(doc))
        b.statements([enum for enum in program.python_enums if isinstance(enum, ast.stmt) and position(enum)[0] and
                      program.files[position(enum)[0]].path.endswith(".pxd")])
        fetch_numpy_api(b, body)
        top = b.site
        parts.lower(b, extensions.define_early)
        if program.cimported and module.classes:  # through a circular cimport, other modules may use these at once
            module.links_in_body, b.site = True, top
            b.perform(Primitive("link", f"({{{{ extern int {LINK}(void); {LINK}(); }}}})", None, NEGATIVE))
        parts.lower(b, _statements)
        if directives["autotestdict"] and "__test__" not in module.scopes.module.bindings:
            tests = b.call(primitives.NEW_DICT)
            for name, doc in doctests(b):
                b.perform(primitives.PUT, tests, b.constant(name), b.constant(doc))
            b.perform(primitives.SET_GLOBAL, b.constant("__test__"), tests)

    directives = program.namespace.directives
    parts = Parts(body, may_split=not is_traced(directives))
    check_binding_order(program, module.scopes)
    _mark_inlined_generators(module)
    functions.Context(module, module.scopes.module, program.namespace, directives).lower(new, run)
    lowered: set[CFunction] = set()
    while True:
        while module.pending:
            module.pending.pop(0)()
        due = [f for f in program.functions if f.definition and f not in lowered and (
            f in module.required or f.heading or (
                f.owner and f.owner.module == program.namespace.name and not f.owner.external))]
        if not due:
            return
        for function in due:
            lowered.add(function)
            functions.lower_c_function(module, function)


def lower_python(module: Module) -> dict[str, str]:
    """Lower each function that can be, and say why for the others."""
    reasons = {}
    _mark_inlined_generators(module)
    for node, scope in module.scopes.of.items():
        code = module.bytecode.find(node, scope.name) if scope.kind == "function" else None
        # The interpreter makes and calls the function of a generator expression in one go, too soon to attach it.
        made_by_bytecode = scope.parent and scope.parent.frame.kind != "function"
        if code is None or (isinstance(node, ast.GeneratorExp) and made_by_bytecode) or (
                scope.consumer and isinstance(scope.consumer.func, ast.Name)):  # only a patched builtin gets to run it
            continue
        try:
            module.functions.append(lower_python_function(module, scope, code))
        except Problem as problem:
            reasons[code.object.co_qualname] = f"line {position(problem.node or node)[1]}: {problem.message}"
    return reasons
