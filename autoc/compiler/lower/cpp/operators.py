"""Overloaded operators. Each is written as an operator, so it does not matter whether C++ has it as a member."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import can_box
from autoc.compiler.lower.cpp import calls, overloads, values
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import C_OPERATORS
from autoc.compiler.semantics.cpp_classes import Candidate, CppClass, Placeholder
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import Overloads
from autoc.compiler.semantics.types import BINT, CppType

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def _free(b: Builder, name: str, operands: list[Value]) -> list[Candidate]:
    """Those that take all operands: of this module, of the files that declare the classes, or written in a class."""
    classes = [base for value in operands if isinstance(value.type, CppClass) for base in value.type.lineage()]
    found = [each for kind in classes for each in kind.own_methods(name) if len(each.written.params) == 2]
    for namespace in dict.fromkeys([b.namespace, *(kind.declaration.home for kind in classes)]):
        symbol = namespace.symbols.get(name)
        found += [each for each in symbol.candidates if not each.owner] if isinstance(symbol, Overloads) else []
    return found


def _apply(b: Builder, symbol: str, code: str, operands: list[Value]) -> Value | None:
    """None if no overload fits."""
    name, first = f"operator{symbol}", operands[0]
    members = first.type.methods(name) if isinstance(first.type, CppClass) else []
    own = overloads.viable(members, operands[1:], const=first.type.const)
    choices = sorted([*own, *overloads.viable(_free(b, name, operands), operands)], key=lambda each: each.cost)
    if not choices:
        return None
    choice = overloads.best(name, members, choices, operands)
    first = values.as_returned(first) if calls.is_nested(first) and choice in own else first
    # A comparison in a chain needs its operand again.
    arguments = [first] * (choice in own) + calls.passed(b, choice, may_move=symbol not in _COMPARISONS)
    if not choice.candidate.c_name.rpartition("::")[2].startswith("operator"):
        code = (f"{{0}}.{choice.candidate.c_name}({calls.listed(len(arguments) - 1, 1)})" if choice in own else
                f"{choice.candidate.c_name}({calls.listed(len(arguments))})")
    if symbol.endswith("=") and symbol not in _COMPARISONS:
        values.perform(b, code, arguments, choice.type.throws)
        return values.Updated("{0}", (first,), first.type)
    return calls.run(b, choice, code, arguments)


def _missing(symbol: str, *operands: Value) -> Problem:
    kinds = " and ".join(f"'{value.type}'" for value in operands)
    return Problem(None, f"no operator{symbol} is declared for {kinds}")


def binary(b: Builder, op: ast.AST, left: Value, right: Value, in_place: bool = False) -> Value | None:
    """None if the operands are to be Python objects."""
    b.inference.expose(b.scope, b.site.node or op)
    symbol = C_OPERATORS.get(type(op), "")
    convertible = can_box(left.type) and can_box(right.type)
    if isinstance(op, ast.Is):
        raise Problem(None, f"'is' cannot compare '{left.type}' and '{right.type}'")
    if convertible and left.is_object and literal_of(left) is NOT_LITERAL:
        return None
    code = f"({{0}} {symbol} {{1}})"
    if isinstance(left.type, Placeholder) and left.type.same(right.type) and symbol:  # C++ will see
        return values.evaluate(b, code, [left, right], BINT if symbol in _COMPARISONS else left.type)
    if symbol and in_place and values.lvalue_of(left) and isinstance(left.type, CppType) and not left.type.const and (
            result := _apply(b, f"{symbol}=", f"{{0}} {symbol}= {{1}}", [left, right])):
        return result
    if symbol and (result := _apply(b, symbol, code, [left, right])):
        return result
    if not convertible or not b.gil:
        raise _missing(symbol or f" {type(op).__name__}", left, right)
    return None


def of_enums(b: Builder, op: ast.operator, left: Value, right: Value) -> Value:
    """A scoped enum has only the operators that are declared for it."""
    symbol = C_OPERATORS.get(type(op), f" {type(op).__name__}")
    if result := _apply(b, symbol, f"({{0}} {symbol} {{1}})", [left, right]):
        return result
    raise _missing(symbol, left, right)


def unary(b: Builder, symbol: str, operand: Value, postfix: bool = False) -> Value:
    code = f"({{0}}{symbol})" if postfix else f"({symbol}{{0}})"
    result = _apply(b, symbol, code, [operand, *[number(0)] * postfix])
    if result is None:
        raise _missing(f"{symbol}(int)" if postfix else symbol, operand)
    return result


def step(b: Builder, symbol: str, operand: Value, postfix: bool) -> Value:
    """`++` and `--`. Declarations say that the prefix forms return a copy, which is seldom worth making."""
    kind = operand.type
    found = [each for each in kind.methods(f"operator{symbol}") if each.takes(0)] if isinstance(kind, CppClass) else []
    if postfix or not found or (found[0].written.returns and not types.referent(found[0].pattern.returns).same(kind)):
        return unary(b, symbol, operand, postfix)
    if not found[0].pattern.nogil:
        b.need_gil(f"calling {found[0]}, which is not nogil,")
    values.perform(b, f"{symbol}{{0}}", [operand], found[0].pattern.throws)
    return operand


def comma(b: Builder, left: Value, right: Value) -> Value:
    return _apply(b, ",", "({0}, {1})", [left, right]) or right


def truth(b: Builder, value: Value) -> Value:
    kind = value.type
    for name, code in (("operator bool", "static_cast<bool>({0})"), ("operator!", "!(!{0})")):
        if isinstance(kind, CppClass) and (found := kind.methods(name)):
            if not found[0].pattern.nogil:
                b.need_gil(f"calling {found[0]}, which is not nogil,")
            return values.evaluate(b, code, [value], BINT, found[0].pattern.throws)
    raise Problem(None, f"a value of type '{kind}' is neither true nor false, as it has no 'operator bool'")
