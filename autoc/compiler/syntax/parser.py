"""The Cython language's parser: recursive descent, with each grammar rule written in its function's docstring.

Nesting is limited (`cursor.MAX_NESTING`). Chains are not: `a + b + c ...`, `a.b.c ...` and `elif` clauses are parsed by
loops, and give trees as deep as they are long.
"""

from __future__ import annotations

import ast

from ..diagnostics import Diagnostic, SourceErrors
from ..interface import SourceFile
from . import blocks, c_types, expressions, statements
from .cursor import Cursor, Mismatch
from .nodes import CDef
from .source import decode
from .tokens import NEWLINE


def parse(source: SourceFile, language_level: int = 3, line_offset: int = 0) -> ast.Module:
    """The tree of a file, with `line_offset` added to its lines. Raises the first error of each faulty line."""
    text = decode(source)
    p = Cursor(text, source.data, language_level, line_offset, source.path.endswith(".py"))
    body = blocks.lines(p, statements.statement)
    _check_futures(p, body)
    if not p.faults:
        return ast.Module(body, [])
    source_lines = text.split("\n")
    found: dict[int, Diagnostic] = {}
    for line, offset, message in p.faults:
        line = min(line - line_offset, len(source_lines))
        column = len(source_lines[line - 1].encode()[:offset].decode(errors="ignore"))
        found.setdefault(line, Diagnostic(message, source.path, line, column, source_lines[line - 1]))
    raise SourceErrors([found[line] for line in sorted(found)])


def _check_futures(p: Cursor, body: list[ast.stmt]) -> None:
    late = False
    for node in body:
        if not isinstance(node, ast.ImportFrom) or node.module != "__future__":
            late |= not isinstance(node, ast.Expr | CDef)
        elif late:
            p.report("an import from __future__ must come before other statements", node)


def parse_quoted(at: ast.expr, text: str, as_type: bool) -> ast.expr | None:
    """The C type or the expression in a string, placed at the string; None if it holds something else."""
    p = Cursor(text.strip(), text.encode(errors="replace"), 3)
    try:
        node = c_types.type_name(p) if as_type else expressions.expression(p)
    except Mismatch:
        return None
    if p.faults or p.kind != NEWLINE:
        return None
    for part in ast.walk(node):
        ast.copy_location(part, at)
    return node
