"""Limits on size. The C compiler's time and memory grow faster than one function does, so past them we refuse."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Function, Op
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.module import Module
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.scopes import Scopes

# A step is a branch, or an operation that can raise. Exact Python loses little by staying bytecode.
MOST_STEPS, MOST_STEPS_IN_PYTHON = 30_000, 5_000
MOST_NESTED_FINALLY = 8
MOST_OBJECTS_AT_ONCE = 1_000
MOST_LINES_OF_PYTHON = 100_000
_TEMPS_PER_STEP = 4  # more than any code has on average


def _most_steps(module: Module) -> int:
    return MOST_STEPS if module.cython else MOST_STEPS_IN_PYTHON


def _too_large(module: Module, function: Function) -> str:
    what = "this statement" if function.run_once else f"'{function.name}'"
    return (f"{what} is too large to compile: it has over {_most_steps(module):,} branches and operations that can "
            "raise; split it up")


def check_finally(b: Builder, node: ast.stmt) -> None:
    """Before one more copy of a `finally` body. Each level of nesting doubles them at least, so we stop at once."""
    bodies = [outer.finalbody for outer in b.within if isinstance(outer, ast.Try | ast.TryStar)]
    if sum(any(statement in body for body in bodies) for statement in b.within) >= MOST_NESTED_FINALLY:
        _refuse(b, node, f"more than {MOST_NESTED_FINALLY} 'finally' blocks run inside one another here; move some "
                         "into a function")
    check_growth(b, node)


def check_growth(b: Builder, node: ast.AST) -> None:
    """Before a node is lowered for a second time, which doubles the work at each level of nesting."""
    if b.function.temp_count > _TEMPS_PER_STEP * _most_steps(b.module):
        _refuse(b, node, _too_large(b.module, b.function))


def _refuse(b: Builder, node: ast.AST, message: str) -> None:
    if b.cython:
        b.program.report(node, message)
        b.program.raise_problems()
    raise Problem(node, message)


def remove_large_functions(module: Module) -> dict[str, str]:
    """Report each in the Cython language. For exact Python, say why each stays bytecode."""
    reasons, kept = {}, []
    for function in module.functions:
        size = sum(len(block.ops) for block in function.blocks)
        node: ast.stmt
        if size > _most_steps(module) and _steps(function) > _most_steps(module):
            message = _too_large(module, function)
            node = _busiest_statement(module, function) if function.run_once else ast.Pass(lineno=_first_line(function))
        elif size > MOST_OBJECTS_AT_ONCE and (op := _overloaded(function)):
            message = f"this statement works on more than {MOST_OBJECTS_AT_ONCE:,} objects at once; split it up"
            node = ast.Pass(lineno=op.site.line)
        else:
            kept.append(function)
            continue
        if module.cython:
            module.program.report(node, message)
        reasons[function.name] = f"line {node.lineno}: {message}"
    module.functions[:] = kept
    return reasons


def _overloaded(function: Function) -> Op | None:
    """An op at which too many objects wait for their use. Whatever fails meanwhile has to release them all."""
    for block in function.blocks:
        waiting: set[Temp] = set()
        for op in reversed(block.ops):
            waiting.difference_update(op.results)
            waiting.update(temp for temp in op.uses() if temp.owned)
            if len(waiting) > MOST_OBJECTS_AT_ONCE:
                return op
    return None


def _steps(function: Function) -> int:
    return len(function.blocks) + sum(op.handler is not None for op in function.ops())


def _first_line(function: Function) -> int:
    return int(getattr(function.scope and function.scope.node, "lineno", 0)) or function.blocks[0].ops[0].site.line


def _busiest_statement(module: Module, function: Function) -> ast.stmt:
    lines = sorted(op.site.line for op in function.ops())
    tree = module.scopes.module.node
    assert isinstance(tree, ast.Module)
    middle = lines[len(lines) // 2]
    before = [node for node in tree.body if node.lineno <= middle] or tree.body
    return max(before, key=lambda node: node.lineno)


def why_too_long(scopes: Scopes) -> str:
    """Why none of a .py module is compiled, or ""."""
    lines = sum((node.end_lineno or 0) - node.lineno + 1 for node, scope in scopes.of.items()
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and scope.parent
                and scope.parent.frame.kind != "function")
    return f"the module has over {MOST_LINES_OF_PYTHON:,} lines of functions" * (lines > MOST_LINES_OF_PYTHON)
