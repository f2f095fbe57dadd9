"""The statements that fit on one line."""

from __future__ import annotations
import __future__

import ast
from collections.abc import Callable

from . import backports, expressions, literals, parameters
from .cursor import Cursor
from .expressions import as_target, at_start, expression, expression_or_tuple, yield_or_tuple
from .nodes import CDef, CImport, CImportFrom, CInclude, Exec, Print
from .tokens import NAME, NEWLINE, NUMBER, STRING, Token

_AUGMENTED = {f"{kind}=": operator for kind, (_, operator) in expressions.ARITHMETIC.items()}
_INSTANTIATE = """lambda kind, value: (
    kind if value is None and isinstance(kind, BaseException) else kind() if value is None
    else value if isinstance(value, kind) else kind(*value) if isinstance(value, tuple) else kind(value))"""


def simple_statements(p: Cursor) -> list[ast.stmt]:
    """simple_statements: simple_statement (';' simple_statement)* [';'] NEWLINE"""
    found = []
    while True:
        start = p.token
        rule = _RULES.get(start.text, _assignment_or_expression)
        found.append(p.place(rule(p), start))
        if p.kind != ";" or (p.advance() and p.kind == NEWLINE):
            p.expect(NEWLINE)
            return found


def _assignment_or_expression(p: Cursor) -> ast.stmt:
    """assignment_or_expression: value ('=' value)* | target augmented value | target ':' expression ['=' value]"""
    start = p.token
    value = yield_or_tuple(p)
    if p.kind == "=":
        targets = []
        while p.accept("="):
            targets.append(as_target(p, value))
            value = yield_or_tuple(p)
        return ast.Assign(targets, value, None)
    if p.kind in _AUGMENTED:
        return ast.AugAssign(_single_target(p, value), _AUGMENTED[p.advance().kind], yield_or_tuple(p))
    if p.accept(":"):
        target, annotation = _single_target(p, value), expression(p)
        simple = isinstance(target, ast.Name) and start.kind == NAME
        return ast.AnnAssign(target, annotation, yield_or_tuple(p) if p.accept("=") else None, int(simple))
    if isinstance(value, ast.Name) and p.kind in (NAME, NUMBER, STRING):
        if value.id in ("print", "exec"):
            p.fail(f"'{value.id}' is a function: add parentheses, or set language_level=2", start)
        if p.kind == NAME:
            p.fail(f"unexpected name '{p.token.text}'; a C declaration must start with 'cdef'")
    return ast.Expr(value)


def _single_target(p: Cursor, node: ast.expr) -> ast.Name | ast.Attribute | ast.Subscript:
    if not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
        p.fail("the target must be one name, attribute or subscript", node)
    node.ctx = expressions.STORE
    return node


def _keyword_alone(p: Cursor) -> ast.stmt:
    """'pass' | 'break' | 'continue'"""
    return {"pass": ast.Pass, "break": ast.Break, "continue": ast.Continue}[p.advance().kind]()


def _return(p: Cursor) -> ast.stmt:
    """return: 'return' [expression_or_tuple]"""
    p.advance()
    return ast.Return(expression_or_tuple(p) if at_start(p) else None)


def _raise(p: Cursor) -> ast.stmt:
    """raise: 'raise' [expression [',' expression [',' expression]] ['from' expression]]

    raise E, v, t  ->  raise instantiate(E, v).with_traceback(t)
    """
    start = p.advance()
    if not at_start(p):
        return ast.Raise(None, None)
    error = expression(p)
    if p.accept(","):
        error = p.place(_instantiate(p, error, expression(p), start), start)
        if p.accept(","):
            method = p.place(ast.Attribute(error, "with_traceback", expressions.LOAD), start)
            error = p.place(ast.Call(method, [expression(p)], []), start)
    return ast.Raise(error, expression(p) if p.accept("from") else None)


def _instantiate(p: Cursor, error: ast.expr, value: ast.expr, start: Token) -> ast.expr:
    """The exception that `raise error, value` raises: a plain call where the value's form settles it."""
    leftmost = value.left if isinstance(value, ast.BinOp) and isinstance(value.op, (ast.Mod, ast.Add)) else value
    if isinstance(leftmost, (ast.Constant, ast.JoinedStr)) and not parameters.is_none(leftmost):
        return ast.Call(error, [value], [])
    if isinstance(value, ast.Tuple):
        return ast.Call(error, value.elts, [])
    function = ast.parse(_INSTANTIATE, mode="eval").body
    for node in ast.walk(function):
        if isinstance(node, (ast.expr, ast.arg)):
            p.place(node, start)
    return ast.Call(function, [error, value], [])


def _assert(p: Cursor) -> ast.stmt:
    """assert: 'assert' expression [',' expression]"""
    p.advance()
    return ast.Assert(expression(p), expression(p) if p.accept(",") else None)


def _del(p: Cursor) -> ast.stmt:
    """del: 'del' bit_or (',' bit_or)* [',']"""
    p.advance()
    targets = [expressions.binary(p, expressions.BIT_OR)]
    while p.accept(",") and at_start(p):
        targets.append(expressions.binary(p, expressions.BIT_OR))
    return ast.Delete([as_target(p, target, expressions.DELETE) for target in targets])


def _global(p: Cursor) -> ast.stmt:
    """global: ('global' | 'nonlocal') NAME (',' NAME)*"""
    node = ast.Global if p.advance().kind == "global" else ast.Nonlocal
    return node(p.separated(Cursor.name))


def _import(p: Cursor) -> ast.stmt:
    """import: 'import' module_alias (',' module_alias)*"""
    p.advance()
    return ast.Import(p.separated(lambda p: _alias(p, Cursor.dotted_name)))


def _cimport(p: Cursor) -> ast.stmt:
    """cimport: 'cimport' (module_alias | STRING 'as' NAME) (',' ...)*"""
    p.advance()
    names = p.separated(lambda p: _alias(p, _module_or_header))
    for alias in names:
        if alias.name[0] == '"' and not alias.asname:
            p.report("a header needs a name: add 'as NAME'", alias)
    return CImport(names)


def _module_or_header(p: Cursor) -> str:
    return f'"{literals.plain_string(p)}"' if p.kind == STRING else p.dotted_name()


def _alias(p: Cursor, name: Callable[[Cursor], str] = Cursor.name) -> ast.alias:
    """alias: name ['as' NAME]"""
    start = p.token
    return p.place(ast.alias(name(p), p.name() if p.accept("as") else None), start)


def _from(p: Cursor) -> ast.stmt:
    """from: 'from' ('.'* dotted_name | '.'+ | STRING) ('import' | 'cimport') ('*' | aliases | '(' aliases ')')"""
    p.advance()
    level = 0
    while p.kind == "." or p.kind == "...":
        level += len(p.advance().text)
    is_header = p.kind == STRING
    module = None if level and p.kind != NAME else _module_or_header(p)
    is_c = p.expect("cimport" if is_header or p.kind == "cimport" else "import").kind == "cimport"
    if p.kind == "*":
        names = [p.place(ast.alias("*", None), p.advance())]
    elif p.accept("("):
        if p.kind == ")":
            p.expected(NAME)
        names = p.until(")", _alias)
    else:
        names = p.separated(_alias)
    if is_c:
        return CImportFrom(module, names, level)
    if module == "__future__" and not level:
        _enable_features(p, names)
    return ast.ImportFrom(module, names, level)


def _enable_features(p: Cursor, names: list[ast.alias]) -> None:
    for alias in names:
        if alias.name not in __future__.all_feature_names:
            p.report(f"there is no future feature '{alias.name}'", alias)
        elif alias.name == "print_function":
            p.print_statement = False
        elif alias.name == "unicode_literals":
            p.unicode_literals = True


def _print(p: Cursor) -> ast.stmt:
    """print: 'print' ['>>' expression [',']] [expression (',' expression)* [',']]"""
    if not p.print_statement:
        return _assignment_or_expression(p)
    p.advance()
    node = Print(expression(p) if p.accept(">>") else None, [], True)
    if node.dest and not p.accept(","):
        return node
    while at_start(p):
        node.values.append(expression(p))
        node.newline = not p.accept(",")
        if node.newline:
            break
    return node


def _exec(p: Cursor) -> ast.stmt:
    """exec: 'exec' bit_or ['in' expression [',' expression]]; `exec(a, b, c)` means `exec a in b, c`"""
    if not p.python2:
        return _assignment_or_expression(p)
    p.advance()
    parts = [expressions.binary(p, expressions.BIT_OR)]
    if isinstance(parts[0], ast.Tuple):
        if len(parts[0].elts) not in (2, 3) or p.kind == "in":
            p.fail("the tuple form of 'exec' takes 2 or 3 items, and no 'in'", parts[0])
        parts = parts[0].elts
    elif p.accept("in"):
        parts.append(expression(p))
        if p.accept(","):
            parts.append(expression(p))
    return Exec(parts[0], parts[1] if parts[1:] else None, parts[2] if parts[2:] else None)


def _type_alias(p: Cursor) -> ast.stmt:
    """type_alias: 'type' NAME type_parameters '=' expression"""
    if p.peek().kind != NAME or p.peek(2).kind not in ("=", "["):
        return _assignment_or_expression(p)
    p.advance()
    start = p.token
    name = p.place(ast.Name(p.name(), expressions.STORE), start)
    type_params = parameters.type_parameters(p)
    p.expect("=")
    return backports.TypeAlias(name, type_params, expression(p))


def _include(p: Cursor) -> ast.stmt:
    """include: 'include' STRING"""
    if p.peek().kind != STRING:
        return _assignment_or_expression(p)
    p.advance()
    return CInclude(literals.plain_string(p))


def _compile_time_constant(p: Cursor) -> ast.stmt:
    """compile_time_constant: 'DEF' NAME '=' expression_or_tuple"""
    if p.peek().kind != NAME:
        return _assignment_or_expression(p)
    p.advance()
    name = p.name()
    p.expect("=")
    return CDef(name, expression_or_tuple(p))


_RULES: dict[str, Callable[[Cursor], ast.stmt]] = {
    "pass": _keyword_alone,
    "break": _keyword_alone,
    "continue": _keyword_alone,
    "return": _return,
    "raise": _raise,
    "assert": _assert,
    "del": _del,
    "global": _global,
    "nonlocal": _global,
    "import": _import,
    "cimport": _cimport,
    "from": _from,
    "print": _print,
    "exec": _exec,
    "type": _type_alias,
    "include": _include,
    "DEF": _compile_time_constant,
}
