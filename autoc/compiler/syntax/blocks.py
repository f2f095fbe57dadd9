"""Indented blocks, and recovery from errors: a broken statement is skipped, and the next one is tried."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TypeVar

from . import statements
from .cursor import MAX_NESTING, Cursor, Mismatch
from .tokens import DEDENT, END, INDENT, NEWLINE

_Item = TypeVar("_Item", bound=ast.AST)
_CLAUSES = frozenset({"elif", "else", "except", "finally", "ELIF", "ELSE"})
# The blocks under these words do not hold ordinary statements.
_SPECIAL_BLOCKS = frozenset({"extern", "struct", "union", "enum", "cppclass", "fused", "match"})


def block(
    p: Cursor, rule: Callable[[Cursor], list[_Item]], same_line: Callable[[Cursor], list[_Item]] | None = None
) -> list[_Item]:
    """block: ':' (NEWLINE INDENT rule+ DEDENT | same_line)"""
    p.expect(":")
    p.enter()
    if not p.accept(NEWLINE):
        items = (same_line or rule)(p)
    elif p.accept(INDENT):
        items = lines(p, rule)
        p.advance()
    else:
        p.report("expected an indented block", p.peek(-1) if p.kind == END else p.token)
        items = []
    p.leave()
    return items


def lines(p: Cursor, rule: Callable[[Cursor], list[_Item]]) -> list[_Item]:
    """Apply `rule` up to the end of the block or file."""
    items: list[_Item] = []
    state = p.depth, p.in_async, p.allows_cdef
    while p.kind != DEDENT and p.kind != END:
        start = p.index
        try:
            if p.kind == INDENT:
                p.report("unexpected indentation")
                _check_block(p, rule)
            else:
                items += rule(p)
        except Mismatch:
            p.depth, p.in_async, p.allows_cdef = state
            _skip_statement(p, start)
            p.depth, p.in_async, p.allows_cdef = state
    return items


def _skip_statement(p: Cursor, start: int) -> None:
    """Pass the rest of a broken statement, with its later clauses, still looking for errors in their blocks."""
    while True:
        if p.index == start or p.peek(-1).kind not in (NEWLINE, DEDENT):
            while p.kind != END and p.advance().kind != NEWLINE:
                pass
        if p.kind != INDENT:
            return
        words = [token.text for token in p.tokens[start : p.index]]
        p.allows_cdef = True
        if _SPECIAL_BLOCKS.intersection(words) or (words[0] == "cdef" and not {"(", "class"}.intersection(words)):
            _skip_block(p)
        else:
            _check_block(p, statements.statement)
        start = p.index
        if p.token.text not in _CLAUSES:
            return


def _check_block(p: Cursor, rule: Callable[[Cursor], list[_Item]]) -> None:
    if p.depth >= MAX_NESTING:
        _skip_block(p)
        return
    p.advance()
    p.enter()
    lines(p, rule)
    p.leave()
    p.advance()


def _skip_block(p: Cursor) -> None:
    depth = 0
    while True:
        kind = p.advance().kind
        depth += (kind == INDENT) - (kind == DEDENT)
        if not depth:
            return
