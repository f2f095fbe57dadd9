"""The patterns of a `match` statement, with the checks that need nothing but the pattern."""

from __future__ import annotations

import ast

from . import expressions, literals
from .cursor import Cursor
from .expressions import LOAD, SINGLETONS
from .tokens import NAME, NUMBER, STRING, Token


def case_pattern(p: Cursor) -> ast.pattern:
    """case_pattern: item (',' item)* [',']"""
    start = p.token
    node = _item(p)
    if p.kind == ",":
        items = [node]
        while p.accept(",") and p.kind not in (":", "if"):
            items.append(_item(p))
        node = _sequence(p, items, start)
    elif isinstance(node, ast.MatchStar):
        p.report("a starred pattern must be in a sequence; add a comma", node)
    _bound_names(p, node)
    return node


def is_irrefutable(node: ast.pattern) -> bool:
    if isinstance(node, ast.MatchAs):
        return node.pattern is None or is_irrefutable(node.pattern)
    return isinstance(node, ast.MatchOr) and any(map(is_irrefutable, node.patterns))


def _item(p: Cursor) -> ast.pattern:
    """item: '*' NAME | pattern"""
    start = p.token
    if not p.accept("*"):
        return _pattern(p)
    name = p.name()
    return p.place(ast.MatchStar(None if name == "_" else name), start)


def _pattern(p: Cursor) -> ast.pattern:
    """pattern: closed ('|' closed)* ['as' capture]"""
    start = p.token
    p.enter()
    options = [_closed(p)]
    while p.accept("|"):
        if is_irrefutable(options[-1]):
            p.report("this alternative matches everything, so the next can never match", options[-1])
        options.append(_closed(p))
    p.leave()
    node = options[0] if len(options) == 1 else p.place(ast.MatchOr(options), start)
    return p.place(ast.MatchAs(node, _capture(p)), start) if p.accept("as") else node


def _capture(p: Cursor) -> str:
    if p.token.text == "_":
        p.fail("'_' cannot be bound here")
    return p.name()


def _closed(p: Cursor) -> ast.pattern:
    """closed: NAME | value | class_pattern | '(' pattern ')' | '(' items ')' | '[' items ']' | mapping"""
    start = p.token
    if p.kind in SINGLETONS:
        return p.place(ast.MatchSingleton(SINGLETONS[p.advance().kind]), start)
    if p.accept("["):
        return _sequence(p, p.until("]", _item), start)
    if p.accept("("):
        items = p.until(")", _item)
        if len(items) != 1 or p.peek(-2).kind == ",":
            return _sequence(p, items, start)
        if isinstance(items[0], ast.MatchStar):
            p.report("a starred pattern must be in a sequence; add a comma", items[0])
        return items[0]
    if p.accept("{"):
        return _mapping(p, start)
    value = _value(p)
    if start.kind == NAME and p.accept("("):
        return _class_pattern(p, value, start)
    if isinstance(value, ast.Name) and value.id != "NULL":
        return p.place(ast.MatchAs(None, None if value.id == "_" else value.id), start)
    return p.place(ast.MatchValue(value), start)


def _value(p: Cursor) -> ast.expr:
    """value: dotted_name | strings | ['-'] NUMBER [('+' | '-') NUMBER]"""
    start = p.token
    node: ast.expr
    if p.kind == NAME:
        node = p.place(ast.Name(p.name(), LOAD), start)
        while p.accept("."):
            node = p.place(ast.Attribute(node, expressions.member_name(p), LOAD), start)
        return node
    if p.kind == STRING:
        node = literals.strings(p)
        if isinstance(node, ast.JoinedStr):
            p.report("an f-string cannot be a pattern", node)
        return node
    node = p.place(ast.UnaryOp(ast.USub(), _number(p)), start) if p.accept("-") else _number(p)
    if p.kind == "+" or p.kind == "-":
        if p.peek(-1).text[-1] in "jJ" or not p.peek().text.endswith(("j", "J")):
            p.fail("only a real and an imaginary number can be added in a pattern")
        operator = expressions.ARITHMETIC[p.advance().kind][1]
        node = p.place(ast.BinOp(node, operator, _number(p)), start)
    return node


def _number(p: Cursor) -> ast.expr:
    if p.kind != NUMBER:
        p.expected("a pattern")
    return literals.number(p)


def _sequence(p: Cursor, items: list[ast.pattern], start: Token) -> ast.pattern:
    for extra in [item for item in items if isinstance(item, ast.MatchStar)][1:]:
        p.report("a sequence pattern can have only one starred name", extra)
    return p.place(ast.MatchSequence(items), start)


def _mapping(p: Cursor, start: Token) -> ast.pattern:
    """mapping: '{' (key ':' pattern ',')* ['**' capture [',']] '}'"""
    node = ast.MatchMapping([], [], None)
    seen = set()
    while p.kind != "}" and not node.rest:
        if p.accept("**"):
            node.rest = _capture(p)
        else:
            first = p.token
            key = p.place(ast.Constant(SINGLETONS[p.advance().kind]), first) if p.kind in SINGLETONS else _value(p)
            if isinstance(key, ast.Name):
                p.report("the key of a mapping pattern must be a literal or a dotted name", key)
            elif isinstance(key, ast.Constant):
                if key.value in seen:
                    p.report(f"the key {key.value!r} is repeated", key)
                seen.add(key.value)
            p.expect(":")
            node.keys.append(key)
            node.patterns.append(_pattern(p))
        p.end_item("}")
    p.expect("}")
    return p.place(node, start)


def _class_pattern(p: Cursor, cls: ast.expr, start: Token) -> ast.pattern:
    """class_pattern: dotted_name '(' (pattern ',')* (NAME '=' pattern ',')* ')'"""
    node = ast.MatchClass(cls, [], [], [])
    while not p.accept(")"):
        if p.kind == NAME and p.peek().kind == "=":
            if p.token.text in node.kwd_attrs:
                p.report(f"the attribute '{p.token.text}' is repeated")
            node.kwd_attrs.append(p.name())
            p.advance()
            node.kwd_patterns.append(_pattern(p))
        else:
            if node.kwd_attrs:
                p.report("a positional pattern cannot follow a keyword pattern")
            node.patterns.append(_pattern(p))
        p.end_item(")")
    return p.place(node, start)


def _bound_names(p: Cursor, node: ast.pattern) -> set[str]:
    """Also checks that no name is bound twice, and that alternatives bind the same names."""
    groups = [_bound_names(p, child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.pattern)]
    if isinstance(node, ast.MatchOr):
        if any(group != groups[0] for group in groups):
            p.report("the alternatives of a pattern must bind the same names", node)
        return groups[0]
    own = getattr(node, "name", None) or getattr(node, "rest", None)
    names = {own} if own else set()
    for group in groups:
        if names & group:
            p.report(f"the pattern binds '{min(names & group)}' twice", node)
        names |= group
    return names
