"""The statements that have blocks."""

from __future__ import annotations

import ast
from collections.abc import Callable

from . import blocks, declarations, expressions, parameters, patterns
from .cursor import MAX_CHAIN, Cursor
from .expressions import as_target, expression, named_expression
from .nodes import CIf, CProperty
from .simple_statements import simple_statements
from .tokens import END, INDENT, NAME, NEWLINE, Token


def statement(p: Cursor) -> list[ast.stmt]:
    """statement: compound_statement | decorators definition | c_statement | simple_statements"""
    start = p.token
    word = start.text
    if word not in _FIRST_WORDS:
        return simple_statements(p)
    if word in _COMPOUND:
        return [p.place(_COMPOUND[word](p), start)]
    if word == "async" and p.peek().kind in ("for", "with"):
        p.advance()
        return [p.place(_for(p, is_async=True) if p.kind == "for" else _with(p, is_async=True), start)]
    if word == "match" and _opens_block(p):
        return [p.place(_match(p), start)]
    if word == "IF" and _opens_block(p, same_line=True):
        return [compile_time_if(p, statement)]
    if word == "property" and p.peek().kind == NAME:
        p.advance()
        return [p.place(CProperty(p.name(), suite(p)), start)]
    if start.kind == NAME and (word != "async" or p.peek().kind != "def"):
        return simple_statements(p)
    return _definition(p, decorators(p))


def _opens_block(p: Cursor, same_line: bool = False) -> bool:
    """Whether a soft keyword starts a header, and not an expression that uses it as a name."""
    if p.peek().kind not in expressions.STARTS:
        return False
    index = p.index + 1
    while (token := p.tokens[index]).kind not in (NEWLINE, END):
        if token.kind == ":" and (same_line or p.tokens[index + 1].kind == NEWLINE):
            return True
        index = token.closer if token.kind in ("(", "[", "{") else index + 1
    return False


def suite(p: Cursor, allows_cdef: bool = False) -> list[ast.stmt]:
    """suite: ':' (NEWLINE INDENT statement+ DEDENT | simple_statements)"""
    outer, p.allows_cdef = p.allows_cdef, allows_cdef
    body = blocks.block(p, statement, simple_statements)
    p.allows_cdef = outer
    return body


def _else(p: Cursor) -> list[ast.stmt]:
    return suite(p) if p.accept("else") else []


def decorators(p: Cursor) -> list[ast.expr]:
    """decorators: ('@' named_expression NEWLINE)*"""
    found = []
    while p.accept("@"):
        found.append(named_expression(p))
        p.expect(NEWLINE)
    return found


def _definition(p: Cursor, decorator_list: list[ast.expr]) -> list[ast.stmt]:
    """definition: ['async'] 'def' NAME type_parameters '(' parameters ')' ['->' expression] suite
    | 'class' NAME type_parameters [arguments] suite | c_statement
    """
    start = p.token
    if p.kind in declarations.KEYWORDS:
        return declarations.c_statement(p, decorator_list)
    is_async = p.accept_word("async")
    if p.kind != "def" and (is_async or p.kind != "class"):
        p.expected("a function or class")
    is_class = p.advance().kind == "class"
    if p.token.text == "inline" and p.peek().kind == NAME:
        p.fail("only a 'cdef' or 'cpdef' function can be inline")
    name, type_params = p.name(), parameters.type_parameters(p)
    node: ast.stmt
    if is_class:
        bases, keywords = expressions.arguments(p) if p.kind == "(" else ([], [])
        node = ast.ClassDef(name, bases, keywords, suite(p), decorator_list)
    else:
        p.expect("(")
        arguments = parameters.python_parameters(p, ")")
        returns = expression(p) if p.accept("->") else None
        if p.token.text in ("nogil", "noexcept", "except", "with"):
            p.fail(f"'{p.token.text}' applies only to a 'cdef' or 'cpdef' function")
        outer = p.in_async
        p.in_async = outer or is_async
        function = ast.AsyncFunctionDef if is_async else ast.FunctionDef
        node = function(name, arguments, suite(p, allows_cdef=True), decorator_list, returns, None)
        p.in_async = outer
    vars(node)["type_params"] = type_params
    return [p.place(node, start)]


def _if(p: Cursor) -> ast.stmt:
    """if: 'if' named_expression suite ('elif' named_expression suite)* ['else' suite]"""
    clauses: list[tuple[Token, ast.If | CIf]] = []
    while not clauses or p.kind == "elif":
        clauses.append((p.advance(), ast.If(named_expression(p), suite(p), [])))
    return _chain(p, clauses, _else(p))


def compile_time_if(p: Cursor, rule: Callable[[Cursor], list[ast.stmt]]) -> ast.stmt:
    """compile_time_if: 'IF' expression block ('ELIF' expression block)* ['ELSE' block]"""
    clauses: list[tuple[Token, ast.If | CIf]] = []
    while not clauses or p.token.text == "ELIF":
        clauses.append((p.advance(), CIf(expression(p), blocks.block(p, rule), [])))
    return _chain(p, clauses, blocks.block(p, rule) if p.accept_word("ELSE") else [])


def _chain(p: Cursor, clauses: list[tuple[Token, ast.If | CIf]], orelse: list[ast.stmt]) -> ast.stmt:
    """Nest each clause in the `orelse` of the one before. A loop, since such chains can be very long."""
    if len(clauses) > MAX_CHAIN:
        p.report(f"more than {MAX_CHAIN:,} 'elif' clauses follow one another; split them up", clauses[MAX_CHAIN][0])
        del clauses[MAX_CHAIN:]
    for start, clause in reversed(clauses):
        clause.orelse = orelse
        orelse = [p.place(clause, start)]
    return orelse[0]


def _while(p: Cursor) -> ast.stmt:
    """while: 'while' named_expression suite ['else' suite]"""
    p.advance()
    return ast.While(named_expression(p), suite(p), _else(p))


def _for(p: Cursor, is_async: bool = False) -> ast.stmt:
    """for: 'for' (loop_targets 'in' expression_or_tuple | bounds) suite ['else' suite]"""
    p.advance()
    first = expressions.loop_targets(p)
    if p.kind != "in" and not is_async:
        node = expressions.bounds(p, first)
        node.body, node.orelse = suite(p), _else(p)
        return node
    p.expect("in")
    loop = ast.AsyncFor if is_async else ast.For
    return loop(as_target(p, first), expressions.expression_or_tuple(p), suite(p), _else(p), None)


def _try(p: Cursor) -> ast.stmt:
    """try: 'try' suite handler* ['else' suite] ['finally' suite], with at least one of the three"""
    p.advance()
    body = suite(p)
    if p.kind != "except" and p.kind != "finally" and (p.kind != "else" or p.pure):
        p.report("expected 'except' or 'finally' after the 'try' block")
    starred = p.kind == "except" and p.peek().kind == "*"
    handlers: list[ast.ExceptHandler] = []
    while p.kind == "except":
        if handlers and handlers[-1].type is None:
            p.report("a bare 'except:' must be the last handler")
        handlers.append(_handler(p, starred))
    orelse = _else(p)
    last = suite(p) if p.accept("finally") else []
    if not handlers:
        body, orelse, last = body + orelse, [], last or [p.place(ast.Pass(), p.token)]
    return (ast.TryStar if starred else ast.Try)(body, handlers, orelse, last)


def _handler(p: Cursor, starred: bool) -> ast.ExceptHandler:
    """handler: 'except' ['*'] [expression ('as' NAME | (',' expression)* [','])] suite

    In Python 2's form, `except E, target` binds the exception, and keeps it bound after the handler:
    except E, target: ...  ->  except E as <caught>: target = <caught>; ...
    """
    start = p.advance()
    if p.accept("*") != starred:
        p.report("'except' and 'except*' cannot be mixed in one 'try'", start)
    if p.kind == ":" and not starred:
        return p.place(ast.ExceptHandler(None, None, suite(p)), start)
    first = p.token
    caught, name = expression(p), None
    binding: list[ast.stmt] = []
    if p.accept("as"):
        name = p.name()
    elif p.kind == "," and (p.python2 or _names_a_variable(p)) and p.accept(","):
        name = f"_caught_on_line_{start.line - p.line_offset}"
        target = as_target(p, expression(p))
        binding.append(p.place(ast.Assign([target], p.place(ast.Name(name, expressions.LOAD), first), None), first))
    elif p.kind == ",":
        items = [caught]
        while p.accept(",") and p.kind != ":":
            items.append(expression(p))
        if p.kind == "as":
            p.fail("several exception types need parentheses when followed by 'as'", first)
        caught = p.place(ast.Tuple(items, expressions.LOAD), first)
    return p.place(ast.ExceptHandler(caught, name, binding + suite(p)), start)


def _names_a_variable(p: Cursor) -> bool:
    """Cython reads `except E, e:` so at every level, and Python 3.14 as two classes. A capital tells them apart."""
    return not p.pure and p.peek().text.isidentifier() and not p.peek().text.lstrip("_")[:1].isupper() and (
        p.peek(2).kind == ":")


def _with(p: Cursor, is_async: bool = False) -> ast.stmt:
    """with: 'with' ('(' with_item (',' with_item)* [','] ')' | with_item (',' with_item)*) suite"""
    p.advance()
    if p.kind == "(" and _encloses_items(p):
        p.advance()
        items = p.until(")", _with_item)
    else:
        items = p.separated(_with_item)
    return (ast.AsyncWith if is_async else ast.With)(items, suite(p), None)


def _encloses_items(p: Cursor) -> bool:
    """Whether the parentheses after `with` hold its items, and not one expression."""
    index, closer = p.index + 1, p.token.closer
    if p.after_brackets().kind != ":" or index == closer:
        return False
    while index < closer:
        token = p.tokens[index]
        if token.kind in ("for", "yield", ":=") or (token.kind == "*" and p.tokens[index - 1].kind in ("(", ",")):
            return False
        index = token.closer if token.kind in ("(", "[", "{") else index + 1
    return True


def _with_item(p: Cursor) -> ast.withitem:
    """with_item: expression ['as' star_target]"""
    return ast.withitem(expression(p), as_target(p, expressions.star_target(p)) if p.accept("as") else None)


def _match(p: Cursor) -> ast.stmt:
    """match: 'match' element (',' element)* [','] ':' NEWLINE INDENT case+ DEDENT"""
    p.advance()
    start = p.token
    subject = expressions.element(p)
    if p.kind == ",":
        items = [subject]
        while p.accept(",") and p.kind != ":":
            items.append(expressions.element(p))
        subject = p.place(ast.Tuple(items, expressions.LOAD), start)
    elif isinstance(subject, ast.Starred):
        p.report("a starred expression must be in a list or tuple; add a comma", subject)
    if p.kind == ":" and p.peek().kind != NEWLINE:
        p.advance()
        p.expected(INDENT)
    cases = blocks.block(p, _case)
    for case in cases[:-1]:
        if not case.guard and patterns.is_irrefutable(case.pattern):
            p.report("this pattern matches everything, so the cases after it can never match", case.pattern)
    return ast.Match(subject, cases)


def _case(p: Cursor) -> list[ast.match_case]:
    """case: 'case' case_pattern ['if' named_expression] suite"""
    p.expect_word("case")
    return [ast.match_case(patterns.case_pattern(p), named_expression(p) if p.accept("if") else None, suite(p))]


_COMPOUND: dict[str, Callable[[Cursor], ast.stmt]] = {
    "if": _if,
    "while": _while,
    "for": _for,
    "try": _try,
    "with": _with,
}
_FIRST_WORDS = frozenset({*_COMPOUND, *"@ def class cdef cpdef ctypedef async match IF property".split()})
