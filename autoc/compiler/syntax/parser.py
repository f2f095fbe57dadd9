"""The Cython language's parser: recursive descent, with each grammar rule written in its function's docstring.

Nesting is limited (`cursor.MAX_NESTING`). Chains are not: `a + b + c ...`, `a.b.c ...` and `elif` clauses are parsed by
loops, and give trees as deep as they are long.
"""

from __future__ import annotations

import ast

from ..diagnostics import Diagnostic, SourceErrors
from ..interface import SourceFile
from . import blocks, statements
from .cursor import Cursor
from .source import decode


def parse(source: SourceFile, language_level: int = 3) -> ast.Module:
    """The tree of a .pyx, .pxd or .pxi file. Raises `SourceErrors` with the first error of each faulty line."""
    text = decode(source)
    p = Cursor(text, source.data, language_level)
    body = blocks.lines(p, statements.statement)
    if not p.faults:
        return ast.Module(body, [])
    source_lines = text.split("\n")
    found: dict[int, Diagnostic] = {}
    for line, offset, message in p.faults:
        line = min(line, len(source_lines))
        column = len(source_lines[line - 1].encode()[:offset].decode(errors="ignore"))
        found.setdefault(line, Diagnostic(message, source.path, line, column, source_lines[line - 1]))
    raise SourceErrors([found[line] for line in sorted(found)])
