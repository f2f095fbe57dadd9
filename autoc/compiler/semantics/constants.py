"""Expressions whose value is known before the program runs."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CGlobal, Namespace, TypeSymbol
from autoc.compiler.semantics.types import Enum, Number, Pointer, Type
from autoc.compiler.syntax import nodes

UNKNOWN: Any = object()
C_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "/", ast.Mod: "%", ast.LShift: "<<",
    ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~",
    ast.Not: "!", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_FOLDS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
_INTEGER_OPERATORS = ast.Mod, ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor
_LARGEST_FOLDED_BITS = 1024


def fold(op: ast.AST, *operands: Any) -> Any:
    """Python's result for numbers, or UNKNOWN if there is none or it would be huge."""
    if type(op) not in _FOLDS or not all(isinstance(operand, int | float | complex) for operand in operands):
        return UNKNOWN
    if isinstance(op, ast.Invert) and isinstance(operands[0], bool):
        return UNKNOWN  # it warns when it runs
    if isinstance(op, ast.Pow | ast.LShift) and all(isinstance(operand, int) for operand in operands):
        size = operands[1] * (operands[0].bit_length() if isinstance(op, ast.Pow) else 1)
        if size > _LARGEST_FOLDED_BITS:
            return UNKNOWN
    try:
        return _FOLDS[type(op)](*operands)
    except (ArithmeticError, TypeError, ValueError):
        return UNKNOWN


def literal(node: ast.AST) -> Any:
    """The value of a literal, a signed number or a tuple of those; otherwise UNKNOWN."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.UnaryOp):
        return fold(node.op, literal(node.operand))
    if isinstance(node, ast.Tuple):
        items = tuple(map(literal, node.elts))
        return UNKNOWN if any(item is UNKNOWN for item in items) else items
    return UNKNOWN


def constant_items(node: ast.expr, builtin_name: Callable[[ast.expr], str | None]) -> Any:
    """The distinct items, at least, of a literal iterable or of a frozenset() of one; otherwise UNKNOWN."""
    match node:
        case ast.Constant(str() | bytes() as text):
            return text
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return literal(ast.Tuple(items, ast.Load()))
        case ast.BinOp(ast.Tuple() | ast.List() | ast.Constant() as part, ast.Mult(), ast.Constant(int(n))) if n > 0:
            return constant_items(part, builtin_name)
        case ast.Call(function, [] | [_] as arguments, []) if builtin_name(function) == "frozenset":
            return constant_items(arguments[0], builtin_name) if arguments else ()
    return UNKNOWN


def c_number(value: int | float) -> str:
    if isinstance(value, float):
        if math.isfinite(value):
            return f"({value!r})" if math.copysign(1, value) < 0 else repr(value)
        return f"({'-' * (math.copysign(1, value) < 0)}{'NAN' if math.isnan(value) else 'HUGE_VAL'})"
    if value == -1 << 63:
        return "INT64_MIN"
    suffix = "" if abs(value) < 1 << 31 else "LL" if value < 1 << 63 else "ULL"
    return f"({value:d}{suffix})" if value < 0 else f"{value:d}{suffix}"


_C_ESCAPES = [chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in range(256)]


def c_string(text: str | bytes) -> str:
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return f'"{"".join(map(_C_ESCAPES.__getitem__, data))}"'


def c_constant(node: ast.expr, namespace: Namespace, type_of: Callable[[ast.expr], Type]) -> int | float | str:
    """A number if we can tell, and otherwise C text for the C compiler to evaluate."""

    def visit(part: ast.expr) -> int | float | str:
        match part:
            case ast.Constant(int() | float() as value) | nodes.CLiteral(value):
                return value
            case ast.Constant(bytes() | str() as text) if len(text) == 1:
                return ord(text)
            case ast.Constant(bytes() | str() as text):
                return c_string(text)
            case ast.Name("NULL"):
                return "NULL"
            case ast.Name() | ast.Attribute():
                symbol = namespace.lookup(part)
                if isinstance(symbol, CGlobal) and (symbol.constant or symbol.external):
                    return symbol.c_name if symbol.value is None else symbol.value
                owner = namespace.lookup(part.value) if isinstance(part, ast.Attribute) else None
                if isinstance(part, ast.Attribute) and isinstance(owner, TypeSymbol) and (
                        isinstance(enum := owner.type.origin, Enum) and part.attr in enum.items):
                    return enum.items[part.attr]
            case ast.BoolOp(op, [first, *rest]):
                known = visit(first)
                for other in map(visit, rest):
                    known = choose(known, known, other) if isinstance(op, ast.Or) else choose(known, other, known)
                return known
            case ast.IfExp(test, body, orelse):
                return choose(visit(test), visit(body), visit(orelse))
            case ast.UnaryOp(op, operand):
                return combine(op, visit(operand))
            case ast.BinOp(left, op, right):
                x, y = visit(left), visit(right)
                is_whole = isinstance(op, ast.Div) and isinstance(x, int) and isinstance(y, int)
                return combine(ast.FloorDiv() if is_whole else op, x, y)
            case ast.Compare(left, [op], [right]):
                return combine(op, visit(left), visit(right))
            case nodes.CCast(kind, operand):
                return cast(type_of(kind), visit(operand))
            case nodes.CSizeof(operand):
                return f"sizeof({type_of(operand).declare()})"
        raise Problem(part, "not allowed in a constant expression")

    def cast(kind: Type, value: int | float | str) -> str:
        if not isinstance(kind, Number | Pointer) or (
                isinstance(value, float) if isinstance(kind, Pointer) else is_pointer_text(value)):
            raise Problem(node, "this cast is not allowed in a constant expression")
        return f"(({kind.declare()}){c_text(value)})"

    def choose(test: int | float | str, then: int | float | str, otherwise: int | float | str) -> int | float | str:
        if is_pointer_text(test):
            raise Problem(node, "not allowed in a constant expression")
        if isinstance(test, str):
            return f"({test} ? {c_text(then)} : {c_text(otherwise)})"
        return then if test else otherwise

    def combine(op: ast.AST, *operands: int | float | str) -> int | float | str:
        if isinstance(folded := fold(op, *operands), int | float):
            return folded
        numbers = [operand for operand in operands if not isinstance(operand, str)]
        if type(op) in _FOLDS and bool not in map(type, numbers) and (len(numbers) == len(operands) or (
                isinstance(op, _INTEGER_OPERATORS) and float in map(type, numbers))):
            raise Problem(node, "this constant expression has no value")
        if type(op) not in C_OPERATORS or any(map(is_pointer_text, operands)):
            raise Problem(node, "not allowed in a constant expression")
        *left, right = map(c_text, operands)
        return f"({''.join(left)} {C_OPERATORS[type(op)]} {right})"

    return visit(node)


def is_pointer_text(constant: int | float | str) -> bool:
    return isinstance(constant, str) and (constant == "NULL" or constant.startswith('"'))


def c_text(constant: int | float | str) -> str:
    return constant if isinstance(constant, str) else c_number(constant)
