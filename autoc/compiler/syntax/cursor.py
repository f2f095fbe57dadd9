"""The parser's place in the tokens. Every grammar rule is a function of a `Cursor`, called `p`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NoReturn, TypeVar

from .backports import type_param
from .tokens import C_KEYWORDS, ERROR, NAME, NEWLINE, Fault, Token, tokenize

# Blocks, brackets and operands of operators, counted together. The parser needs at most 8 Python frames a level.
MAX_NESTING = 100
MAX_CHAIN = 3000  # about where CPython gives up too

Located = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.alias | ast.excepthandler | ast.pattern | type_param
_Located = TypeVar("_Located", bound=Located)
_Item = TypeVar("_Item")


class Mismatch(Exception):
    """The current statement cannot be parsed further. The fault has been recorded."""


class Cursor:
    def __init__(self, text: str, data: bytes, language_level: int, line_offset: int = 0, pure: bool = False) -> None:
        self.text = text
        self.data = data
        self.line_offset = line_offset
        self.pure = pure  # a .py file, in which Cython's own keywords are plain names
        self.tokens, self.faults = tokenize(text, line_offset)
        for token in self.tokens if pure else ():
            if token.kind in C_KEYWORDS:
                token.kind = NAME
        self.index = 0
        self.token = self.tokens[0]
        self.kind = self.token.kind
        self.depth = 0
        self.python2 = language_level == 2
        self.print_statement = self.python2
        self.unicode_literals = False
        self.in_async = False
        self.assignments: list[ast.Name] = []  # the target of each `:=` so far
        self.allows_cdef = True

    def advance(self) -> Token:
        passed = self.token
        self.index += 1
        self.token = token = self.tokens[self.index]
        self.kind = token.kind
        return passed

    def peek(self, distance: int = 1) -> Token:
        return self.tokens[self.index + distance]

    def after_brackets(self, distance: int = 0) -> Token:
        """The token behind the brackets that open `distance` tokens ahead."""
        return self.tokens[self.peek(distance).closer + 1]

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def accept_word(self, word: str) -> bool:
        """Pass a word that is a keyword only here."""
        return self.token.text == word and self.accept(NAME)

    def expect(self, kind: str) -> Token:
        if self.kind != kind:
            self.expected(_describe(kind))
        return self.advance()

    def expect_word(self, word: str) -> None:
        if not self.accept_word(word):
            self.expected(f"'{word}'")

    def name(self) -> str:
        if self.kind != NAME:
            self.expected(NAME)
        return self.advance().text

    def dotted_name(self) -> str:
        """dotted_name: NAME ('.' NAME)*"""
        name = self.name()
        while self.accept("."):
            name += "." + self.name()
        return name

    def separated(self, rule: Callable[[Cursor], _Item]) -> list[_Item]:
        """rule (',' rule)*"""
        items = [rule(self)]
        while self.accept(","):
            items.append(rule(self))
        return items

    def until(self, closer: str, rule: Callable[[Cursor], _Item]) -> list[_Item]:
        """[rule (',' rule)* [',']] closer"""
        items = []
        while self.kind != closer:
            items.append(rule(self))
            self.end_item(closer)
        self.advance()
        return items

    def end_item(self, closer: str) -> None:
        if self.kind == ",":
            self.advance()
        elif self.kind != closer:
            self.expected(f"',' or {_describe(closer)}")

    def end_line(self) -> None:
        """Declarations may be followed by a semicolon, and then by another statement."""
        if not self.accept(";") or self.kind == NEWLINE:
            self.expect(NEWLINE)

    def enter(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"blocks, brackets and operators are nested more than {MAX_NESTING} deep")

    def count_link(self, links: int, what: str) -> int:
        """One more in a chain, which looks flat but is as deep a tree as it is long."""
        if links == MAX_CHAIN:
            self.fail(f"more than {MAX_CHAIN:,} {what} follow one another; split them up")
        return links + 1

    def leave(self) -> None:
        self.depth -= 1

    def place(self, node: _Located, start: Token) -> _Located:
        """Make the node span from `start` to the last token passed."""
        last = self.tokens[self.index - 1]
        node.lineno = start.line
        node.col_offset = start.column
        node.end_lineno = last.end_line
        node.end_col_offset = last.end_column
        return node

    def text_between(self, left: Token, right: Token) -> str:
        """The source between two tokens, without comments."""
        lines = [line.encode() for line in self.text.split("\n")[: right.line - self.line_offset]]

        def span(line: int, column: int, end_line: int, end_column: int) -> bytes:
            line, end_line = line - self.line_offset, end_line - self.line_offset
            return b"\n".join([*lines[line - 1 : end_line - 1], lines[end_line - 1][:end_column]])[column:]

        pieces = []
        for token in self.tokens[self.tokens.index(left) + 1 : self.tokens.index(right) + 1]:
            gap = span(left.end_line, left.end_column, token.line, token.column)
            pieces.append(b"\n".join(line.partition(b"#")[0] for line in gap.split(b"\n")))
            pieces.append(span(token.line, token.column, token.end_line, token.end_column))
            left = token
        return b"".join(pieces[:-1]).decode()

    def report(self, message: str, where: Token | Located | None = None) -> None:
        """Record a fault that does not stop the statement from being parsed."""
        where = where or self.token
        fault: Fault
        if isinstance(where, Token):
            fault = (where.line, where.column, message)
        else:
            fault = (where.lineno, where.col_offset, message)
        self.faults.append(fault)

    def fail(self, message: str, where: Token | Located | None = None) -> NoReturn:
        if self.kind != ERROR:  # else the tokenizer has said what is wrong
            self.report(message, where)
        raise Mismatch

    def expected(self, what: str) -> NoReturn:
        self.fail(f"expected {what}, found {_describe(self.token.text if self.kind == NAME else self.kind)}")


def _describe(kind: str) -> str:
    return kind if " " in kind else f"'{kind}'"
