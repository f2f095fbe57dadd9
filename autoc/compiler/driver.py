"""The stages of the compiler, in order."""

from __future__ import annotations

import ast
import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from autoc.compiler import tasks
from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.emit.modules import cython_units, python_units
from autoc.compiler.interface import Request, Translation
from autoc.compiler.lower import limits
from autoc.compiler.lower.bytecode import Bytecode
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.top_level import lower_cython, lower_python
from autoc.compiler.passes.pipeline import run_passes
from autoc.compiler.semantics import directives
from autoc.compiler.semantics.declare import declare_module
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.scopes import Scopes

_RECURSION_LIMIT = 100_000  # a long chain such as a + b + ... is a deep tree


@contextmanager
def room_to_compile() -> Iterator[None]:
    """The interpreter's settings that the stages need."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()  # nearly all that the compiler makes lives to the end
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def translate(request: Request) -> Translation:
    """Raises SourceErrors for faults in the source."""
    with room_to_compile():
        module, bytecode = build_ir(request)
        units = cython_units(module) if request.cython else python_units(module)
    program = module.program
    return Translation(units, [file.path for file in program.files], list(dict.fromkeys(program.imports)), bytecode,
                       program.externs, tasks.report(program), module.guesses.class_names, _c_headers(module))


def _c_headers(module: Module) -> dict[str, str]:
    program, tree = module.program, module.scopes.module.node
    body = tree.body if isinstance(tree, ast.Module) and program.request.cython else []
    if not any(getattr(node, "modifiers", frozenset()) & {"public", "api"} for node in body):
        return {}
    from autoc.compiler.emit.c_headers import headers_of

    return headers_of(program, body)


def build_ir(request: Request) -> tuple[Module, dict[str, str]]:
    """The finished IR, and why each function that has none stays bytecode."""
    bytecode = {}
    if request.cython:
        program = Program(request, directives.of_file(request.source, directives.DEFAULTS | dict(request.directives)))
        body = declare_module(program)
        module = _module(program, body)
        lower_cython(module, body)
        program.raise_problems()
        limits.remove_large_functions(module)
        program.raise_problems()
    else:
        tree, code = _parse_python(request)
        module = _module(Program(request, directives.DEFAULTS), tree.body)
        module.bytecode = code
        too_long = limits.why_too_long(module.scopes)
        bytecode = {"every function": too_long} if too_long else lower_python(module)
        bytecode |= limits.remove_large_functions(module)
    run_passes(module)
    return module, bytecode


def _module(program: Program, body: list[ast.stmt]) -> Module:
    forks = tasks.give_scopes(program, body)
    python_2 = program.request.cython and directives.language_level(program.namespace.directives) == 2
    scopes = Scopes(ast.Module(body, []), body, program.request.cython, python_2)
    for problem in scopes.problems:
        program.report(problem.node or body[0], problem.message)
    futures = {alias.name for node in body if isinstance(node, ast.ImportFrom) and node.module == "__future__"
               for alias in node.names}
    module = Module(program, scopes, Guesses(scopes, body, program.request.cython, program.request.observed), futures)
    tasks.go_parallel(module, forks)
    return module


def _parse_python(request: Request) -> tuple[ast.Module, Bytecode]:
    source = request.source
    try:
        with warnings.catch_warnings(action="ignore"):  # the importing process gives them
            code = tasks.compile_python(source.data, source.path, request.optimize)
            return ast.parse(source.data), Bytecode(code)
    except SyntaxError as error:
        diagnostic = Diagnostic(error.msg, source.path, error.lineno or 1, (error.offset or 1) - 1,
                                (error.text or "").rstrip("\n"))
        raise SourceErrors([diagnostic]) from None
