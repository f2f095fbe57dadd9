"""`fork`, `sync` and `future`. Only a module that mentions them imports more than this file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType

    from autoc.compiler.lower.module import Module
    from autoc.compiler.semantics.program import Program
    from autoc.compiler.tasks.rewrite import Plan

_WORDS = (b"fork", b"future", b"sleep", b"socket")


def may_use_tasks(source: bytes) -> bool:
    """A quick test that errs only by saying yes."""
    return b"autoc" in source and any(word in source.replace(b"__future__", b"") for word in _WORDS)


def compile_python(source: bytes, path: str, optimize: int = -1) -> CodeType:
    """The bytecode of a .py module, in which each forking function has its scope."""
    if not may_use_tasks(source):
        return compile(source, path, "exec", dont_inherit=True, optimize=optimize)
    from autoc.compiler.tasks.rewrite import parse_python

    return compile(parse_python(source, path)[0], path, "exec", dont_inherit=True, optimize=optimize)


def uses_tasks(source: bytes) -> bool:
    """Whether a .py module needs the loader for the sake of its tasks. It must have no syntax error."""
    if not may_use_tasks(source):
        return False
    from autoc.compiler.tasks.rewrite import parse_python

    return bool(parse_python(source, "<source>")[1].prelude)


def give_scopes(program: Program, body: list[ast.stmt]) -> Plan | None:
    """Rewrite a module's statements in place, before its scopes are worked out."""
    if not may_use_tasks(b"".join(file.data for file in program.files if not file.path.endswith(".pxd"))):
        return None
    import ast

    from autoc.compiler.semantics.scopes import Scopes
    from autoc.compiler.tasks.rewrite import rewrite

    return rewrite(body, Scopes(ast.Module(body, []), body, program.request.cython), program)


def go_parallel(module: Module, plan: Plan | None) -> None:
    """Find the forked code that can run without the GIL. It comes just before lowering."""
    if plan and (plan.prelude or plan.unscoped):
        from autoc.compiler.tasks import lowering

        lowering.go_parallel(module, plan)


def report(program: Program) -> list[tuple[str, int, str]]:
    return [(function, line, reason) for (_, line, _), (function, reason) in sorted(program.forks.items())]
