"""Parameter lists: of `def` and `lambda`, of C functions, and of generic definitions."""

from __future__ import annotations

import ast

from . import backports, c_types, expressions
from .cursor import Cursor
from .nodes import CArg, CFunctionType, CParam, CReference, ExceptionKind
from .tokens import NAME


def python_parameters(p: Cursor, closer: str) -> ast.arguments:
    """parameters: [item (',' item)* [',']] closer; a lambda's closer is ':'

    item: '/' | '*' [parameter] | '**' parameter | parameter ['=' expression]
    """
    result = ast.arguments([], [], None, [], [], None, [])
    star = None
    names: set[str] = set()
    while p.kind != closer:
        start = p.token
        if result.kwarg:
            p.fail("no parameter can follow the '**' parameter")
        if p.accept("/"):
            if star or result.posonlyargs or not result.args:
                p.report("'/' must come once, after a parameter and before '*'", start)
            result.posonlyargs, result.args = result.args, []
        elif p.accept("*"):
            if star:
                p.report("'*' can come only once", start)
            star = start
            if p.kind != "," and p.kind != closer:
                result.vararg = _parameter(p, closer, names, typed=False)
        elif p.accept("**"):
            result.kwarg = _parameter(p, closer, names, typed=False)
        else:
            parameter = _parameter(p, closer, names, typed=True)
            default = expressions.expression(p) if p.accept("=") else None
            if isinstance(parameter, CArg) and parameter.not_none and is_none(default):
                p.report("a parameter that is 'not None' cannot default to None", start)
            if star:
                result.kwonlyargs.append(parameter)
                result.kw_defaults.append(default)
            else:
                result.args.append(parameter)
                if default:
                    result.defaults.append(default)
                elif result.defaults:
                    p.report("a parameter without a default cannot follow one that has a default", start)
        p.end_item(closer)
    if star and not result.vararg and not result.kwonlyargs and p.pure:  # Cython lets it pass
        p.report("a bare '*' must be followed by a named parameter", star)
    p.advance()
    return result


def _parameter(p: Cursor, closer: str, names: set[str], typed: bool) -> ast.arg:
    """parameter: ([base_type] declarator none_clause | NAME) [':' star_expression]"""
    start = p.token
    node: ast.arg
    if typed and not p.pure and (p.kind == "(" or (p.kind == NAME and p.peek().kind not in (",", ")", "=", ":"))):
        name, _, declared_type = c_types.declarator(p, c_types.optional_base_type(p))
        if name is None:
            p.expected("the parameter's name")
        not_none, or_none = _none_clause(p)
        if isinstance(declared_type, CReference):  # it would refer to the converted argument, which is a copy anyway
            declared_type = declared_type.base
        node = CArg.of(name, None, declared_type, not_none, or_none)
    else:
        node = ast.arg(p.name(), None, None)
    if closer == ")" and p.accept(":"):
        node.annotation = expressions.expression(p) if typed else expressions.star_expression(p)
    if node.arg in names:
        p.report(f"the parameter '{node.arg}' is repeated", start)
    names.add(node.arg)
    return p.place(node, start)


def is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _none_clause(p: Cursor) -> tuple[bool, bool]:
    """none_clause: [('not' | 'or') 'None']"""
    kind = p.kind
    if kind == "not" or kind == "or":
        p.advance()
        p.expect("None")
    return kind == "not", kind == "or"


def signature(p: Cursor, templates: list[str]) -> CFunctionType:
    """signature: '(' (c_parameter ',')* [c_parameter | '...'] ')' (exception | 'nogil' | 'with' 'gil' | 'const')*"""
    p.expect("(")
    p.enter()
    node = CFunctionType(None, [], False, "", None, False, False, False, templates)
    keyword_only = False
    while p.kind != ")" and not node.varargs:
        if p.accept("..."):
            node.varargs = True
        elif p.kind == "*" and p.peek().kind == ",":
            keyword_only = p.accept("*")
        elif p.kind in ("*", "**", "/"):
            p.fail(f"a C function cannot have a '{p.kind}' parameter")
        else:
            node.params.append(_c_parameter(p, keyword_only))
        p.end_item(")")
    p.expect(")")
    if len(node.params) == 1 and node.params[0].name == "void":
        p.report("write () instead of (void) for a function with no parameters", node.params[0])
    while True:
        if not node.nogil and p.accept_word("nogil"):
            node.nogil = True
        elif not node.const and p.accept_word("const"):
            node.const = True
        elif not node.with_gil and p.accept("with"):
            p.expect_word("gil")
            node.with_gil = True
        elif not node.exception and (p.kind == "except" or p.token.text == "noexcept"):
            node.exception, node.exception_value = _exception(p)
        else:
            p.leave()
            return node


def _c_parameter(p: Cursor, keyword_only: bool) -> CParam:
    """c_parameter: [base_type] declarator none_clause [':' expression] ['=' (expression | '*' | '?')]"""
    start = p.token
    base = c_types.base_type(p) if start.text in ("signed", "unsigned") else c_types.optional_base_type(p)
    name, _, declared_type = c_types.declarator(p, base)
    not_none, or_none = _none_clause(p)
    annotation = expressions.expression(p) if p.accept(":") else None
    default: ast.expr | None = None
    if p.accept("="):
        if p.kind == "*" or p.kind == "?":
            default = p.place(ast.Constant(..., None), p.advance())
        else:
            default = expressions.expression(p)
    return p.place(CParam(name, declared_type, default, not_none, or_none, annotation, keyword_only), start)


def _exception(p: Cursor) -> tuple[ExceptionKind, ast.expr | None]:
    """exception: 'noexcept' | 'except' ('*' | '+' ['*' | primary] | ['?'] bit_or)"""
    if p.advance().text == "noexcept":
        return "noexcept", None
    if p.accept("*"):
        return "star", None
    if p.accept("+"):
        if p.kind == "*":
            return "cpp", p.place(ast.Constant("*", None), p.advance())
        if p.token.text == "nogil" and (p.peek(-1).end_line, p.peek(-1).end_column) == (p.token.line, p.token.column):
            p.report("'except +nogil' would name a handler; write 'except + nogil'")
        has_handler = p.kind == NAME and p.token.text not in ("nogil", "const")
        return "cpp", expressions.primary(p) if has_handler else None
    kind: ExceptionKind = "maybe" if p.accept("?") else "value"
    return kind, expressions.binary(p, expressions.BIT_OR)


def type_parameters(p: Cursor) -> list[backports.type_param]:
    """type_parameters: ['[' type_parameter (',' type_parameter)* [','] ']']"""
    if not p.accept("["):
        return []
    if p.kind == "]":
        p.expected("a type parameter")
    return p.until("]", _type_parameter)


def _type_parameter(p: Cursor) -> backports.type_param:
    """type_parameter: (NAME [':' expression] | '*' NAME | '**' NAME) ['=' star_expression]"""
    start = p.token
    node: backports.TypeVar | backports.TypeVarTuple | backports.ParamSpec
    if p.accept("*"):
        node = backports.TypeVarTuple(p.name(), None)
    elif p.accept("**"):
        node = backports.ParamSpec(p.name(), None)
    else:
        node = backports.TypeVar(p.name(), expressions.expression(p) if p.accept(":") else None, None)
    if p.accept("="):
        node.default_value = expressions.star_expression(p) if start.kind == "*" else expressions.expression(p)
    return p.place(node, start)
