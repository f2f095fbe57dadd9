"""Expressions. Binary operators are parsed by precedence climbing, everything else by one function per rule."""

from __future__ import annotations

import ast

from . import c_types, literals, parameters
from .cursor import Cursor
from .nodes import CAddress, CCast, CForFrom, CNew, CSizeof
from .tokens import FORMAT_START, NAME, NUMBER, STRING, Token

OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY, POWER = range(1, 13)

ARITHMETIC: dict[str, tuple[int, ast.operator]] = {
    "|": (BIT_OR, ast.BitOr()),
    "^": (BIT_XOR, ast.BitXor()),
    "&": (BIT_AND, ast.BitAnd()),
    "<<": (SHIFT, ast.LShift()),
    ">>": (SHIFT, ast.RShift()),
    "+": (SUM, ast.Add()),
    "-": (SUM, ast.Sub()),
    "*": (PRODUCT, ast.Mult()),
    "/": (PRODUCT, ast.Div()),
    "//": (PRODUCT, ast.FloorDiv()),
    "%": (PRODUCT, ast.Mod()),
    "@": (PRODUCT, ast.MatMult()),
    "**": (POWER, ast.Pow()),
}
_COMPARISONS: dict[str, ast.cmpop] = {
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<>": ast.NotEq(),
    "in": ast.In(),
    "not": ast.NotIn(),
    "is": ast.Is(),
}
_PRECEDENCE = {"or": OR, "and": AND} | dict.fromkeys(_COMPARISONS, COMPARISON)
_PRECEDENCE |= {kind: level for kind, (level, _) in ARITHMETIC.items()}
_UNARY: dict[str, ast.unaryop] = {"-": ast.USub(), "+": ast.UAdd(), "~": ast.Invert()}
_PREFIXES = frozenset({*_UNARY, "not", "&", "<"})
_RELATIONS = ("<", "<=", ">", ">=")
_SPECIAL_NAMES = frozenset({"await", "sizeof", "new"})
SINGLETONS = {"None": None, "True": True, "False": False}
C_NAMES = frozenset({NAME, *SINGLETONS, "as"})  # what a member of a C enum or struct may be called
STARTS = frozenset({*C_NAMES, NUMBER, STRING, FORMAT_START, *_PREFIXES, "(", "[", "{", "...", "lambda", "*"})

LOAD, STORE, DELETE = ast.Load(), ast.Store(), ast.Del()


def yield_or_tuple(p: Cursor) -> ast.expr:
    """yield_or_tuple: 'yield' 'from' expression | 'yield' [expression_or_tuple] | expression_or_tuple"""
    if p.kind != "yield":
        return expression_or_tuple(p)
    start = p.advance()
    if p.accept("from"):
        return p.place(ast.YieldFrom(expression(p)), start)
    return p.place(ast.Yield(expression_or_tuple(p) if at_start(p) else None), start)


def expression_or_tuple(p: Cursor) -> ast.expr:
    """expression_or_tuple: star_expression (',' star_expression)* [',']"""
    start = p.token
    first = star_expression(p) if p.kind == "*" else expression(p)
    if p.kind != ",":
        if type(first) is ast.Starred:
            p.report("a starred expression must be in a list or tuple; to dereference a pointer, write p[0]", first)
        return first
    items = [first]
    while p.accept(",") and at_start(p):
        items.append(star_expression(p))
    return p.place(ast.Tuple(items, LOAD), start)


def at_start(p: Cursor) -> bool:
    return p.kind in STARTS or p.kind == "`"


def star_expression(p: Cursor) -> ast.expr:
    """star_expression: '*' bit_or | expression"""
    if p.kind != "*":
        return expression(p)
    start = p.advance()
    return p.place(ast.Starred(binary(p, BIT_OR), LOAD), start)


def element(p: Cursor) -> ast.expr:
    """element: '*' bit_or | named_expression"""
    return star_expression(p) if p.kind == "*" else named_expression(p)


def named_expression(p: Cursor) -> ast.expr:
    """named_expression: [NAME ':='] expression"""
    start = p.token
    node = expression(p)
    if p.kind != ":=":
        return node
    if not isinstance(node, ast.Name) or start.kind != NAME:
        p.fail("only a name can be assigned with ':='", node)
    p.advance()
    node.ctx = STORE
    p.assignments.append(node)
    return p.place(ast.NamedExpr(node, expression(p)), start)


def expression(p: Cursor) -> ast.expr:
    """expression: lambda | disjunction ['if' disjunction 'else' expression]"""
    start = p.token
    if p.kind == "lambda":
        return _lambda(p)
    node = binary(p, OR)
    if p.kind != "if":
        return node
    p.advance()
    p.enter()
    test = binary(p, OR)
    p.expect("else")
    node = ast.IfExp(test, node, expression(p))
    p.leave()
    return p.place(node, start)


def _lambda(p: Cursor) -> ast.expr:
    """lambda: 'lambda' parameters ':' expression"""
    start = p.advance()
    p.enter()
    arguments, outside = parameters.python_parameters(p, ":"), len(p.assignments)
    node = ast.Lambda(arguments, expression(p))
    del p.assignments[outside:]  # they bind the lambda's own variables
    p.leave()
    return p.place(node, start)


def binary(p: Cursor, lowest: int) -> ast.expr:
    """binary: (prefixed | primary) (operator binary)*, for operators that bind at least as tightly as `lowest`"""
    start = p.token
    left = _prefixed(p, lowest) if p.kind in _PREFIXES else primary(p)
    links = 0
    while p.kind in _PRECEDENCE and (level := _PRECEDENCE[p.kind]) >= lowest:
        links = p.count_link(links, "operators")
        p.enter()
        if level > COMPARISON:
            operator = ARITHMETIC[p.advance().kind][1]
            left = ast.BinOp(left, operator, binary(p, UNARY if level == POWER else level + 1))
        elif level == COMPARISON:
            left = _comparison(p, left)
        else:
            kind, values = p.kind, [left]
            while p.accept(kind):
                values.append(binary(p, level + 1))
            left = ast.BoolOp(ast.Or() if level == OR else ast.And(), values)
        p.leave()
        p.place(left, start)
    return left


def _comparison(p: Cursor, left: ast.expr) -> ast.expr:
    """comparison: bit_or (('<' | '<=' | '>' | '>=' | '==' | '!=' | '<>' | ['not'] 'in' | 'is' ['not']) bit_or)+"""
    operators, operands = [], []
    while p.kind in _COMPARISONS:
        kind = p.advance().kind
        if kind == "not":
            p.expect("in")
        operators.append(ast.IsNot() if kind == "is" and p.accept("not") else _COMPARISONS[kind])
        operands.append(binary(p, BIT_OR))
    return ast.Compare(left, operators, operands)


def _prefixed(p: Cursor, lowest: int) -> ast.expr:
    """prefixed: 'not' inversion | ('-' | '+' | '~' | '&' | '<' type ['?'] '>') unary"""
    if p.kind == "not" and lowest > NOT:
        p.fail("'not' needs parentheses after this operator")
    start = p.advance()
    p.enter()
    node: ast.expr
    if p.pure and start.kind in ("&", "<"):
        p.fail(f"in a .py file, write cython.{'address' if start.kind == '&' else 'cast'}(...)", start)
    if start.kind == "not":
        node = ast.UnaryOp(ast.Not(), binary(p, NOT))
    elif start.kind == "&":
        node = CAddress(binary(p, UNARY))
    elif start.kind == "<":
        target, checked = c_types.type_name(p), p.accept("?")
        p.expect(">")
        node = CCast(target, binary(p, UNARY), checked)
    else:
        node = ast.UnaryOp(_UNARY[start.kind], binary(p, UNARY))
    p.leave()
    return p.place(node, start)


def primary(p: Cursor) -> ast.expr:
    """primary: atom ('.' NAME | '(' arguments ')' | '[' subscripts ']')*"""
    start = p.token
    node: ast.expr
    if p.kind != NAME and (p.kind != "as" or p.pure):  # Cython does not reserve that word
        node = _atom(p)
    elif start.text in _SPECIAL_NAMES:
        node = _special_name(p)
    else:
        node = p.place(ast.Name(p.advance().text, LOAD), start)
    links = 0
    while True:
        kind = p.kind
        if kind == ".":
            p.advance()
            node = ast.Attribute(node, member_name(p), LOAD)
        elif kind == "(":
            node = ast.Call(node, *arguments(p, may_repeat=_is_cython_locals(node)))
        elif kind == "[":
            node = ast.Subscript(node, _subscripts(p), LOAD)
        else:
            return node
        links = p.count_link(links, "attributes, calls and subscripts")
        p.place(node, start)


def member_name(p: Cursor) -> str:
    return p.advance().text if p.kind in C_NAMES else p.name()


def _special_name(p: Cursor) -> ast.expr:
    """special_name: 'await' primary | 'sizeof' '(' type_or_expression ')' | 'new' base_type | NAME"""
    start = p.advance()
    p.enter()
    node: ast.expr
    if start.text == "await" and (p.in_async or p.kind in (NAME, NUMBER, STRING)):
        node = ast.Await(primary(p))
    elif start.text == "sizeof" and not p.pure and p.accept("("):
        node = CSizeof(c_types.type_or_expression(p))
        p.expect(")")
    elif start.text == "new" and p.kind == NAME and p.token.text not in ("async", "by"):
        node = CNew(c_types.base_type(p))
    else:
        node = ast.Name(start.text, LOAD)
    p.leave()
    return p.place(node, start)


def _atom(p: Cursor) -> ast.expr:
    """atom: NUMBER | strings | 'None' | 'True' | 'False' | '...' | group | list | braces | backticks"""
    kind, start = p.kind, p.token
    if kind == NUMBER:
        return literals.number(p)
    if kind == STRING or kind == FORMAT_START:
        return literals.strings(p)
    if kind in SINGLETONS or kind == "...":
        p.advance()
        return p.place(ast.Constant(SINGLETONS.get(kind, ...), None), start)
    if kind not in _BRACKETED:
        p.expected("an expression")
    p.advance()
    p.enter()
    node = _BRACKETED[kind](p, start)
    p.leave()
    return node


def _group(p: Cursor, start: Token) -> ast.expr:
    """group: '(' [yield_or_tuple | named_expression [comprehension] | element ',' elements] ')'"""
    if p.accept(")"):
        return p.place(ast.Tuple([], LOAD), start)
    if p.kind == "yield":
        first = yield_or_tuple(p)
        p.expect(")")
        return first
    first = element(p)
    if p.accept(")"):
        if isinstance(first, ast.Starred):
            p.report("a starred expression must be in a list or tuple; add a comma", first)
        return first
    if _at_comprehension(p):
        return p.place(ast.GeneratorExp(*_items(p, first, ")")), start)
    p.end_item(")")
    return p.place(ast.Tuple([first, *p.until(")", element)], LOAD), start)


def _list(p: Cursor, start: Token) -> ast.expr:
    """list: '[' (named_expression comprehension | elements) ']'"""
    if p.accept("]"):
        return p.place(ast.List([], LOAD), start)
    first = element(p)
    if _at_comprehension(p):
        return p.place(ast.ListComp(*_items(p, first, "]")), start)
    p.end_item("]")
    return p.place(ast.List([first, *p.until("]", element)], LOAD), start)


def _braces(p: Cursor, start: Token) -> ast.expr:
    """braces: '{' ((pair | named_expression) comprehension | pairs | elements) '}'"""
    pairs: list[tuple[ast.expr | None, ast.expr]] = []
    if p.kind != "}" and p.kind != "**":
        first = element(p)
        if not isinstance(first, ast.Starred) and p.accept(":"):
            value = expression(p)
            if _at_comprehension(p):
                return p.place(ast.DictComp(first, value, _comprehension(p, first, "}")), start)
            pairs.append((first, value))
        elif _at_comprehension(p):
            return p.place(ast.SetComp(*_items(p, first, "}")), start)
        p.end_item("}")
        if not pairs:
            return p.place(ast.Set([first, *p.until("}", element)]), start)
    elif p.kind == "**":
        pairs.append(_pair(p))
        if _at_comprehension(p):
            return p.place(_merging_comprehension(p, pairs[0][1]), start)
        p.end_item("}")
    pairs += p.until("}", _pair)
    return p.place(ast.Dict([key for key, _ in pairs], [value for _, value in pairs]), start)


def _pair(p: Cursor) -> tuple[ast.expr | None, ast.expr]:
    """pair: '**' bit_or | expression ':' expression"""
    if p.accept("**"):
        return None, binary(p, BIT_OR)
    key = expression(p)
    p.expect(":")
    return key, expression(p)


def _backticks(p: Cursor, start: Token) -> ast.expr:
    """backticks: '`' expression (',' expression)* '`', which means repr(...)"""
    items = p.separated(expression)
    p.expect("`")
    value = items[0] if len(items) == 1 else p.place(ast.Tuple(items, LOAD), start)
    return p.place(ast.Call(p.place(ast.Name("repr", LOAD), start), [value], []), start)


_BRACKETED = {"(": _group, "[": _list, "{": _braces, "`": _backticks}


def _at_comprehension(p: Cursor) -> bool:
    return p.kind == "for" or p.token.text == "async"


def _items(p: Cursor, item: ast.expr, closer: str) -> tuple[ast.expr, list[ast.comprehension]]:
    """The item and the clauses of a comprehension. *a for ...  ->  .item for ... for .item in a"""
    clauses = _comprehension(p, item, closer)
    if not isinstance(item, ast.Starred):
        return item, clauses
    target, result = (ast.copy_location(ast.Name(".item", context), item) for context in (STORE, LOAD))
    return result, [*clauses, ast.comprehension(target, item.value, [], 0)]


def _merging_comprehension(p: Cursor, mapping: ast.expr) -> ast.DictComp:
    """{**m for ...}  ->  {.key: .value for ... for .key, .value in {**m}.items()}"""
    target = ast.Tuple([ast.Name(".key", STORE), ast.Name(".value", STORE)], STORE)
    merged = ast.Dict([None], [mapping])
    method = ast.Attribute(merged, "items", LOAD)
    pairs, key, value = ast.Call(method, [], []), ast.Name(".key", LOAD), ast.Name(".value", LOAD)
    for made in (target, *target.elts, merged, method, pairs, key, value):
        ast.copy_location(made, mapping)
    return ast.DictComp(key, value, [*_comprehension(p, mapping, "}"), ast.comprehension(target, pairs, [], 0)])


def _comprehension(p: Cursor, item: ast.expr, closer: str) -> list[ast.comprehension]:
    """comprehension: (['async'] 'for' (loop_targets 'in' disjunction | bounds) ('if' disjunction)*)+"""
    clauses = []
    while _at_comprehension(p):
        is_async = p.accept_word("async")
        p.expect("for")
        start, target = p.token, loop_targets(p)
        if p.kind != "in" and not is_async:
            loop = bounds(p, target)
            clause = ast.comprehension(loop.target, _as_range(p, loop, start), [], 0)
        else:
            p.expect("in")
            clause = ast.comprehension(as_target(p, target), binary(p, OR), [], int(is_async))
        while p.accept("if"):
            clause.ifs.append(binary(p, OR))
        clauses.append(clause)
    p.expect(closer)
    if p.assignments:
        _check_assignments(p, item, clauses)
    return clauses


def _check_assignments(p: Cursor, item: ast.expr, clauses: list[ast.comprehension]) -> None:
    """Python's limits on `:=` in a comprehension that starts with `item` and has just ended."""
    variables = {part.id for clause in clauses for part in ast.walk(clause.target)
                 if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    iterables = {part for clause in clauses for part in ast.walk(clause.iter)}
    for target in reversed(p.assignments):
        if (target.lineno, target.col_offset) < (item.lineno, item.col_offset):
            break
        if target in iterables:
            p.report("':=' cannot be used in the iterable of a comprehension", target)
        elif target.id in variables:
            p.report(f"':=' cannot rebind '{target.id}', a variable of the comprehension", target)


def bounds(p: Cursor, first: ast.expr) -> CForFrom:
    """bounds: [NAME 'from'] bit_or relation NAME relation bit_or ['by' bit_or], of which `first` has been parsed"""
    if p.kind != "from" and p.kind not in _RELATIONS:
        p.expected("'in'")
    start = binary(p, BIT_OR) if p.accept("from") else first
    start_op, middle = _relation(p), p.token
    variable = p.place(ast.Name(p.name(), STORE), middle)
    if first is not start and not (isinstance(first, ast.Name) and first.id == variable.id):
        p.report("the name between the bounds must be the loop variable", variable)
    stop_op = _relation(p)
    if start_op[0] != stop_op[0]:
        p.report("both comparisons must point the same way", middle)
    stop = binary(p, BIT_OR)
    return CForFrom(
        variable, start, start_op, stop_op, stop, binary(p, BIT_OR) if p.accept_word("by") else None, [], []
    )


def _relation(p: Cursor) -> str:
    if p.kind not in _RELATIONS:
        p.expected("'<', '<=', '>' or '>='")
    return p.advance().kind


def _as_range(p: Cursor, loop: CForFrom, start: Token) -> ast.expr:
    """a < i <= b by c  ->  range(a + 1, b + 1, c)"""
    upward = loop.start_op[0] == "<"

    def one() -> ast.expr:
        return p.place(ast.Constant(1, None), start)

    def next_to(bound: ast.expr) -> ast.expr:
        return p.place(ast.BinOp(bound, ast.Add() if upward else ast.Sub(), one()), start)

    first = loop.start if "=" in loop.start_op else next_to(loop.start)
    stop = next_to(loop.stop) if "=" in loop.stop_op else loop.stop
    step = loop.step or one()
    step = step if upward else p.place(ast.UnaryOp(ast.USub(), step), start)
    return p.place(ast.Call(p.place(ast.Name("range", LOAD), start), [first, stop, step], []), start)


def _is_cython_locals(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "locals" and getattr(node.value, "id", "") == "cython"


def arguments(p: Cursor, may_repeat: bool = False) -> tuple[list[ast.expr], list[ast.keyword]]:
    """arguments: '(' (named_expression comprehension | [argument (',' argument)* [',']]) ')'

    argument: '*' expression | '**' expression | NAME '=' expression | named_expression
    """
    opener = p.advance()
    p.enter()
    positional: list[ast.expr] = []
    keywords: list[ast.keyword] = []
    while p.kind != ")":
        start = p.token
        if p.kind == "*":
            p.advance()
            positional.append(p.place(ast.Starred(expression(p), LOAD), start))
            if len(positional) == 1 and not keywords and p.kind == "for":
                generator = ast.GeneratorExp(*_items(p, positional[0], ")"))
                p.leave()
                return [p.place(generator, opener)], keywords
            if any(keyword.arg is None for keyword in keywords):
                p.report("a '*' argument cannot follow a '**' argument", start)
        elif p.kind == "**":
            p.advance()
            keywords.append(p.place(ast.keyword(None, expression(p)), start))
        elif p.kind == NAME and p.peek().kind == "=":
            if not may_repeat and any(keyword.arg == start.text for keyword in keywords):
                p.report(f"the keyword argument '{start.text}' is repeated")
            p.advance()
            p.advance()
            keywords.append(p.place(ast.keyword(start.text, expression(p)), start))
        else:
            value = named_expression(p)
            if keywords:
                p.report("a positional argument cannot follow a keyword argument", start)
            if p.kind != "," and p.kind != ")" and _at_comprehension(p):
                if positional:
                    p.fail("a generator expression needs parentheses unless it is the only argument", start)
                value = ast.GeneratorExp(*_items(p, value, ")"))
                p.leave()
                return [p.place(value, opener)], keywords
            positional.append(value)
        p.end_item(")")
    p.advance()
    p.leave()
    return positional, keywords


def _subscripts(p: Cursor) -> ast.expr:
    """subscripts: '[' subscript (',' subscript)* [','] ']'"""
    p.advance()
    p.enter()
    start = p.token
    node = subscript(p)
    if p.kind == "," or type(node) is ast.Starred:
        items = [node]
        while p.accept(",") and p.kind != "]":
            items.append(subscript(p))
        node = p.place(ast.Tuple(items, LOAD), start)
    p.expect("]")
    p.leave()
    return node


def subscript(p: Cursor) -> ast.expr:
    """subscript: type | '*' expression | named_expression | [expression] ':' [expression] [':' [expression]]"""
    start = p.token
    if p.accept("*"):
        return p.place(ast.Starred(expression(p), LOAD), start)
    if c_types.can_only_be_type(p, p.index):
        return c_types.type_name(p)
    lower = None
    if p.kind != ":":
        lower = named_expression(p)
        if p.kind != ":":
            return lower
    p.advance()
    upper = expression(p) if at_start(p) else None
    step = expression(p) if p.accept(":") and at_start(p) else None
    return p.place(ast.Slice(lower, upper, step), start)


def loop_targets(p: Cursor) -> ast.expr:
    """loop_targets: star_target (',' star_target)* [',']"""
    start = p.token
    first = star_target(p)
    if p.kind != ",":
        return first
    items = [first]
    while p.accept(",") and at_start(p):
        items.append(star_target(p))
    return p.place(ast.Tuple(items, LOAD), start)


def star_target(p: Cursor) -> ast.expr:
    """star_target: ['*'] bit_or"""
    return star_expression(p) if p.kind == "*" else binary(p, BIT_OR)


def as_target(p: Cursor, node: ast.expr, context: ast.expr_context = STORE) -> ast.expr:
    """Turn an expression into the target of an assignment or `del`.

    A call is left for the type checker to judge: in C++ it may return a reference.
    """
    if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
        node.ctx = context
    elif isinstance(node, (ast.Tuple, ast.List)):
        node.ctx = context
        starred = False
        for item in node.elts:
            if isinstance(item, ast.Starred) and context is STORE:
                if starred:
                    p.report("an assignment can have only one starred target", item)
                starred, item.ctx, item = True, context, item.value
            as_target(p, item, context)
    elif not isinstance(node, ast.Call):
        p.report(f"cannot {'assign to' if context is STORE else 'delete'} this expression", node)
    return node
