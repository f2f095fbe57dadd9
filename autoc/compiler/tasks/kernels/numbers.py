"""Operations on numbers, by the rules that speculation uses, with the tags that follow NumPy's scalars through them."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from autoc.compiler.passes.speculation.rules import NUMERIC, Rule
from autoc.compiler.tasks.kernels.builder import KernelBuilder
from autoc.compiler.tasks.kernels.steps import Operand, Refusal, noun

BINARY: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "+"), ast.Sub: ("sub", "-"), ast.Mult: ("mul", "*"), ast.Div: ("truediv", "/"),
    ast.FloorDiv: ("floordiv", "//"), ast.Mod: ("mod", "%"), ast.Pow: ("pow", "**"), ast.LShift: ("lshift", "<<"),
    ast.RShift: ("rshift", ">>"), ast.BitAnd: ("and", "&"), ast.BitOr: ("or", "|"), ast.BitXor: ("xor", "^")}
UNARY: dict[type, tuple[str, str]] = {ast.USub: ("neg", "-"), ast.UAdd: ("pos", "+"), ast.Invert: ("invert", "~")}
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!=", ast.Gt: ">", ast.GtE: ">="}
INT_METHODS = {"bit_count": "__builtin_popcountll({0})", "bit_length": "({0} ? 64 - __builtin_clzll({0}) : 0)"}


def _apply(k: KernelBuilder, node: ast.AST, rule: Rule, python: str, operands: Sequence[Operand], real: bool,
           guards: Sequence[str], tag: str | None) -> Operand:
    result = k.temp(rule.result.upper() if tag else rule.result)
    code = rule.code.format(*(f"(double){each.c}" if real else each.c for each in operands), r=result.c)
    guards, effects = [*guards, *[f"({code})"] * rule.misses], [f"{result.c} = {code}"] * (not rule.misses)
    if result.kind == "D":  # where Python gives inf or nan in silence, NumPy warns
        guards.append(f"(!({tag}) || __builtin_isfinite({result.c if rule.misses else code}))")
    k.do(node, python, operands, result, guards, [*effects, *[f"{result.tag} = {tag}"] * bool(tag)])
    return result


def _rule(node: ast.AST, name: str, kinds: str, python: str) -> Rule:
    if (name, kinds) not in NUMERIC:
        raise Refusal(node, f"applies {python} to {noun(kinds)}")
    return NUMERIC[name, kinds]


def arithmetic(k: KernelBuilder, node: ast.AST, name: str, symbol: str, python: str, *operands: Operand) -> Operand:
    letters = [k.number(node, operand).kind.lower() for operand in operands]
    tags = " | ".join(operand.tag for operand in operands if operand.is_tagged)
    real, are_bools = "d" in letters, set(letters) == {"b"}
    if are_bools and (name, "bb") in NUMERIC:
        return _apply(k, node, NUMERIC[name, "bb"], python, operands, False, [], tags or None)
    if are_bools and name == "invert":
        raise Refusal(node, "applies ~ to a bool")
    guards = [f"{operand.tag} <= AC_NUMPY" for operand in operands if operand.kind == "I"]
    if are_bools and tags:
        guards.append(f"!({tags})")
    if real and all(operand.kind != "d" for operand in operands):
        guards.append(f"({' || '.join(f'{each.tag} != AC_WHOLE' for each in operands if each.is_real)})")
    rule = _rule(node, name, ("d" if real else "i") * len(operands), symbol)
    return _apply(k, node, rule, python, operands, real, guards, f"({tags}) & AC_NUMPY" if tags else None)


def binary(k: KernelBuilder, node: ast.AST, operator: ast.operator, left: Operand, right: Operand) -> Operand:
    if type(operator) not in BINARY:
        raise Refusal(node, "uses @")
    name, symbol = BINARY[type(operator)]
    return arithmetic(k, node, name, symbol, f"{left.python} {symbol} {right.python}", left, right)


def compare(k: KernelBuilder, node: ast.AST, operator: ast.cmpop, left: Operand, right: Operand) -> Operand:
    if type(operator) not in COMPARISONS:
        raise Refusal(node, "uses 'is' or 'in'")
    operands, symbol = [k.number(node, left), k.number(node, right)], COMPARISONS[type(operator)]
    real = left.is_real or right.is_real
    guards = [f"ac_int_as_float({each.c}, &_real)" for each in operands if real and not each.is_real]
    tags = [f"{each.tag} {'== AC_NUMPY' if each.is_real else '!= 0'}" for each in operands if each.is_tagged]
    return _apply(k, node, Rule(f"{{0}} {symbol} {{1}}", "b"), f"{left.python} {symbol} {right.python}", operands, real,
                  guards, f"({' || '.join(tags)})" if tags else None)


def truth(k: KernelBuilder, node: ast.AST, value: Operand, negated: bool = False) -> Operand:
    if value.kind == "b" and not negated:
        return value
    c = f"{value.c}.size" if value.kind[0] == "l" else k.number(node, value).c
    return k.compute(node, "b", f"{'not ' * (2 - negated)}{value.python}", [value], f"{'!' * (2 - negated)}{c}")


def converted(k: KernelBuilder, node: ast.AST, name: str, python: str, value: Operand) -> Operand:
    """A function such as "int()" or "math.sqrt", whose result is Python's own whatever the argument's class."""
    k.number(node, value)
    if name == "float()":
        return k.compute(node, "d", python, [value], f"(double){value.c}")
    if name in ("int()", "round()", "math.floor", "math.ceil") and not value.is_real:
        return k.compute(node, "i", python, [value], value.c, [f"!{value.tag}"] * (name != "int()" and value.is_tagged))
    if (name, "d") not in NUMERIC:
        raise Refusal(node, f"calls {name}, which needs Python objects")
    return _apply(k, node, NUMERIC[name, "d"], python, [value], True, [], None)


def index(node: ast.AST, value: Operand) -> Operand:
    if value.kind not in ("i", "I"):
        raise Refusal(node, f"uses {noun(value.kind)} as an index")
    return value
