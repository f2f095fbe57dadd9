"""Arithmetic on C numbers and pointers.

Declared integers wrap as in C. An undeclared one, such as a literal or a length, has a `span` of bits: arithmetic on
those alone stays in C only while the result is sure to fit.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Call, Op
from autoc.compiler.ir.values import NOT_LITERAL, Const, Value, literal_of
from autoc.compiler.lower import inexact, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import coerce, spelled
from autoc.compiler.lower.facts import UndeclaredFloat
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import C_OPERATORS
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.types import BINT, DOUBLE, LONG, Complex, Float, Int, Number, Pointer, Type

_LOGICAL = (ast.BitAnd, ast.BitOr, ast.BitXor)
_CHECKED: dict[type[ast.AST], str] = {
    ast.Add: "__builtin_add_overflow", ast.Sub: "__builtin_sub_overflow", ast.Mult: "__builtin_mul_overflow",
    ast.LShift: "AC_SHIFT_OVERFLOWS"}
_WIDEST_SPAN = 62
_QUICK_ARITHMETIC = '#include "quick_arithmetic.h"'
_SMALL_POWERS = range(3, 9)


def is_plain_literal(value: Value) -> bool:
    """A literal that neither a cast nor a suffix gave a C type."""
    return isinstance(value, Const) and value.literal is not NOT_LITERAL and not value.code.startswith("((")


def span_of(value: Value) -> int:
    """Zero unless this is an integer that nobody declared."""
    if not isinstance(value.type, Int):
        return 0
    if is_plain_literal(value) and isinstance(literal := literal_of(value), int):
        return max(literal.bit_length(), 1)
    return 1 if types.is_bool(value.type) else value.type.span


def is_undeclared(value: Value) -> bool:
    """Whether nobody asked for this value to behave like a C number."""
    return bool(span_of(value)) or is_plain_literal(value) or isinstance(value, UndeclaredFloat)


def made_from(b: Builder, result: Value, *operands: Value) -> Value:
    """In a function without C types, a float that comes of undeclared numbers is undeclared too."""
    is_plain = result.type is DOUBLE and not b.inference.thorough and all(map(is_undeclared, operands))
    return UndeclaredFloat(result, DOUBLE) if is_plain else result


def stands_in(*values: Value) -> bool:
    return any(isinstance(value.type, Int) and value.type.stands_in for value in values)


def fitting_span(op: ast.operator, left: Value, right: Value) -> int | None:
    """The span of the result of two undeclared integers, if C can compute it."""
    x, y, count = span_of(left), span_of(right), literal_of(right)
    if isinstance(op, ast.LShift | ast.RShift | ast.Pow):
        if not isinstance(count, int) or not 0 <= count <= _WIDEST_SPAN:
            return None
        span = x + count if isinstance(op, ast.LShift) else x if isinstance(op, ast.RShift) else max(x * count, 1)
    elif isinstance(op, ast.Mult):
        span = x + y
    else:
        span = y if isinstance(op, ast.Mod) else max(x, y) + (not isinstance(op, _LOGICAL))
    return span if span <= _WIDEST_SPAN else None


def outgrows_c(op: ast.operator, left: Value, right: Value) -> bool:
    """A literal beyond 32 bits with no suffix is a Python int, so arithmetic with it does not wrap."""
    widths = [span_of(value) or value.type.bits for value in (left, right) if isinstance(value.type, Int)]
    if len(widths) < 2 or not any(is_plain_literal(value) and not types.INT.holds(literal)
                                  for value in (left, right) if isinstance(literal := literal_of(value), int)):
        return False
    if isinstance(op, ast.Add | ast.Sub | ast.Mult):
        return (sum(widths) if isinstance(op, ast.Mult) else max(widths)) > _WIDEST_SPAN
    return isinstance(op, ast.LShift | ast.Pow)


def nominal_type(value: Value) -> Type:
    """A literal counts as a long, although C does not widen the arithmetic for it."""
    kind = types.decayed(value.type)
    if kind is types.INT and is_plain_literal(value):
        return LONG
    return kind.nominal if isinstance(kind, Int) and kind.nominal else kind


def _nominal(value: Value) -> Number:
    kind = nominal_type(value)
    assert isinstance(kind, Number)
    return types.promoted(kind)


def _result_type(b: Builder, op: ast.operator, left: Value, right: Value, x: Number, y: Number) -> Number:
    if types.is_bool(x) and types.is_bool(y) and isinstance(op, _LOGICAL):
        return BINT
    if span_of(left) and span_of(right):
        base = types.SSIZE if types.SSIZE in (x.origin, y.origin) else LONG
        exact = base.undeclared(fitting_span(op, left, right) or 63, stands_in(left, right))
        return exact.known_as(types.INT) if types.is_bool(x) and types.is_bool(y) else exact
    kind = types.declared(types.common(x, y))
    nominal = types.declared(types.wider(_nominal(left), _nominal(right)))
    if not isinstance(kind, Int) or not isinstance(nominal, Int):
        return kind
    if stands_in(left, right) and kind.bits < LONG.bits:
        return LONG
    checked = b.directives["overflowcheck"]
    if isinstance(x, Int) and not (is_undeclared(left) and (kind.signed or cannot_be_negative(left))) and (
            isinstance(op, ast.RShift) or (isinstance(op, ast.LShift) and not checked)):
        return _shifted_type(x, nominal)
    has_sign = kind.bits == nominal.bits or any(
        isinstance(value.type, Int) and value.type.signed and not cannot_be_negative(value) for value in (left, right))
    if isinstance(op, ast.Pow) or checked or (
            isinstance(op, ast.FloorDiv | ast.Mod) and not b.directives["cdivision"] and has_sign and not kind.signed):
        return nominal
    return kind if kind.same(nominal) else kind.known_as(nominal)


def _shifted_type(shifted: Int, nominal: Int) -> Number:
    """The count's type changes neither the width nor the sign."""
    kind = types.declared(types.promoted(shifted))
    return kind.known_as(nominal) if isinstance(kind, Int) and kind.bits < nominal.bits else kind


def _real(b: Builder, value: Value) -> Value:
    return coerce(b, value, DOUBLE) if types.is_soft(value.type) else value


def binary(b: Builder, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.FloorDiv | ast.Mod):
        left, right = _real(b, left), _real(b, right)
    x, y = types.decayed(left.type), types.decayed(right.type)
    symbol = C_OPERATORS.get(type(op), "**")
    invalid = Problem(None, f"the operator {symbol} does not take '{left.type}' and '{right.type}'")
    if not isinstance(x, Number) or not isinstance(y, Number):
        if isinstance(x, Pointer) and isinstance(y, Int) and isinstance(op, ast.Add | ast.Sub):
            return b.compute(f"{{0}} {symbol} {{1}}", x, left, right)
        if isinstance(x, Int) and isinstance(y, Pointer) and isinstance(op, ast.Add):
            return b.compute("{0} + {1}", y, left, right)
        if isinstance(x, Pointer) and x.same(y) and isinstance(op, ast.Sub):
            return b.compute("{0} - {1}", types.NAMED_TYPES["ptrdiff_t"], left, right)
        raise invalid
    kind = inexact.of_arithmetic(b, _result_type(b, op, left, right, x, y), left, right)
    if not isinstance(op, ast.Pow | ast.LShift | ast.RShift):
        left, right = inexact.beside(b, left, right), inexact.beside(b, right, left)
    return inexact.as_declared(_of_numbers(b, op, left, right, kind, invalid))


def _of_numbers(b: Builder, op: ast.operator, left: Value, right: Value, kind: Number, invalid: Problem) -> Value:
    if (isinstance(op, (*_LOGICAL, ast.LShift, ast.RShift)) and not isinstance(kind, Int)) or (
            isinstance(kind, Complex) and isinstance(op, ast.FloorDiv | ast.Mod)):
        raise invalid
    if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod):
        result = _divide(b, op, left, right, kind)
        # The narrow division is quicker, but what follows it has the full width: (n % 1000) * n does not wrap.
        nominal = result.type.nominal if isinstance(result.type, Int) and not b.directives["cdivision"] else None
        return b.compute(f"({spelled(nominal)}){{0}}", nominal, result) if nominal else result
    if isinstance(op, ast.Pow):
        return _power(b, left, right, kind)
    symbol = C_OPERATORS[type(op)]
    if types.is_soft(kind):
        return b.compute(f"AC_SOFT({{0}}, {symbol}, {{1}})", kind, left, right)
    if isinstance(kind, Int) and b.directives["overflowcheck"] and type(op) in _CHECKED:
        return _checked(b, type(op), left, right, kind)
    widened = f"({spelled(kind)})" if isinstance(kind, Int) and not kind.same(left.type) else ""
    return b.compute(f"{widened}{{0}} {symbol} {{1}}", kind, left, right)


def _checked(b: Builder, op: type[ast.AST], left: Value, right: Value, kind: Int) -> Value:
    result = b.temp(kind)
    operand = "" if op is ast.LShift else f"({spelled(kind)})"
    condition = f"{_CHECKED[op]}({operand}{{0}}, {operand}{{1}}, &{{r0}})"
    b.perform(primitives.c_check(condition, "OverflowError", "value too large"), left, right, results=[result])
    return result


def _divide(b: Builder, op: ast.operator, left: Value, right: Value, kind: Number) -> Value:
    c_rules = bool(b.directives["cdivision"]) and not stands_in(left, right)
    divisor = literal_of(right)
    modulo = isinstance(op, ast.Mod)
    if not c_rules and (divisor is NOT_LITERAL or not divisor):
        if isinstance(kind, Int):
            message = "division by zero" if isinstance(op, ast.Div) else "integer division or modulo by zero"
        else:
            message = "float modulo by zero" if modulo else "float division by zero"
        b.check("{0} == 0", "ZeroDivisionError", message, right)
    if types.is_soft(kind):
        return b.compute("AC_SOFT({0}, /, {1})", kind, left, right)
    if isinstance(kind, Complex) and not isinstance(kind.part, Float):
        kind = types.COMPLEX[DOUBLE]
    if isinstance(op, ast.Div) and not (c_rules and isinstance(kind, Int)):
        kind = DOUBLE if isinstance(kind, Int) else kind
        return b.compute(f"({spelled(kind)}){{0}} / {{1}}", kind, left, right)
    if isinstance(kind, Float):
        python = "ac_operator_raw_mod({0}, {1})" if modulo else "ac_operator_raw_floordiv({0}, {1})"
        c = f"fmod{suffix(kind)}({{0}}, {{1}})" if modulo else f"floor{suffix(kind)}({{0}} / {{1}})"
        return b.compute(c if c_rules else python, kind, left, right)
    assert isinstance(kind, Int)
    if c_rules or not kind.signed:
        return b.compute("{0} % {1}" if modulo else "{0} / {1}", kind, left, right)
    c_type = spelled(kind)
    if not modulo and divisor in (NOT_LITERAL, -1):
        b.check(f"{{1}} == -1 && {{0}} == AC_MIN({c_type})", "OverflowError", "value too large to perform division",
                left, right)
    return b.compute(f"AC_FLOOR_{'MOD' if modulo else 'DIV'}({c_type}, {{0}}, {{1}})", kind, left, right)


def division_of(op: Op) -> str:
    """For a division of C integers: "DIV" or "MOD" by C's rules, or "FLOOR_DIV" or "FLOOR_MOD". Otherwise ""."""
    if not isinstance(op, Call) or op.primitive.name != "c" or not isinstance(op.primitive.result, Int):
        return ""
    code = op.primitive.code
    return code[3:12] if code.startswith("AC_FLOOR_") else {"{0} / {1}": "DIV", "{0} % {1}": "MOD"}.get(code, "")


def division_type(kind: str, result: Type, left: Type, right: Type) -> str:
    """C text for the type in which a division is done. With C's operators, a header's typedef may widen it."""
    return result.declare() if "FLOOR" in kind else f"__typeof__(({left.declare()})1 / ({right.declare()})1)"


def need_quick_arithmetic(program: Program) -> None:
    if _QUICK_ARITHMETIC not in program.preamble:
        program.preamble.append(_QUICK_ARITHMETIC)


def suffix(kind: Number) -> str:
    """Of the names of math.h's functions."""
    return {types.FLOAT.rank: "f", types.LONG_DOUBLE.rank: "l"}.get(kind.rank, "")


def cannot_be_negative(value: Value) -> bool:
    literal = literal_of(value)
    if isinstance(literal, int | float):
        return literal >= 0
    return isinstance(value.type, Int) and not (value.type.nominal or value.type).signed


def _power(b: Builder, base: Value, exponent: Value, kind: Number) -> Value:
    """Without cpow, the type is one that has every result that Python could give."""
    literal, c_rules = literal_of(exponent), b.directives["cpow"]
    if types.is_soft(kind):
        return b.compute("ac_soft_power({0}, {1})", kind, base, exponent)
    if isinstance(kind, Complex):
        return b.compute("ac_complex_power({0}, {1})", kind, base, exponent)
    if isinstance(kind, Int):
        if c_rules or cannot_be_negative(exponent):
            return b.compute(f"({spelled(kind)})ac_integer_power({{0}}, {{1}})", kind, base, exponent)
        kind = DOUBLE
    if literal == 2:
        return b.compute(f"({spelled(kind)}){{0}} * {{0}}", kind, base)
    if literal in _SMALL_POWERS and not suffix(kind) and b.cython:
        need_quick_arithmetic(b.program)
        return b.compute("ac_small_power({0}, (int){1})", kind, base, exponent)
    whole = isinstance(exponent.type, Int) or (isinstance(literal, float) and literal.is_integer())
    if not (c_rules or whole or cannot_be_negative(base)):
        return b.compute("ac_soft_power({0}, {1})", types.SOFT_COMPLEX, base, exponent)
    return b.compute(f"pow{suffix(kind)}({{0}}, {{1}})", kind, base, exponent)


def power_for(b: Builder, base: Value, exponent: Value, wanted: Type) -> Value:
    """A power that goes straight into a C number follows C's rules, unless cpow was turned off."""
    outer = b.directives
    integers = isinstance(base.type, Int) and isinstance(exponent.type, Int)
    if outer["cpow"] is None and integers == isinstance(wanted, Int):
        b.directives = outer | {"cpow": True}
    power = binary(b, ast.Pow(), base, exponent)
    b.directives = outer
    return power


def unary(b: Builder, op: ast.unaryop, value: Value) -> Value:
    symbol, source = C_OPERATORS[type(op)], value.type
    if not isinstance(source, Number) or (isinstance(op, ast.Invert) and not isinstance(source, Int)):
        raise Problem(None, f"the operator {symbol} does not take '{source}'")
    if span := span_of(value):
        base = types.SSIZE if source.origin is types.SSIZE else LONG
        return b.compute(f"{symbol}(int64_t){{0}}", base.undeclared(span + 1, stands_in(value)), value)
    kind = types.promoted(source)
    if isinstance(kind, Int) and kind.signed and isinstance(op, ast.USub) and b.directives["overflowcheck"]:
        return _checked(b, ast.Sub, number(0), value, kind)
    return inexact.as_declared(b.compute(f"{symbol}{{0}}", inexact.of_arithmetic(b, kind, value), value))


def absolute(b: Builder, value: Value) -> Value:
    kind = value.type
    assert isinstance(kind, Number)
    if isinstance(kind, Int) and kind.signed and kind.nominal and kind.nominal.bits > kind.bits:
        value = coerce(b, value, kind := kind.nominal)
    if isinstance(kind, Complex):
        part = kind.part if isinstance(kind.part, Float) else DOUBLE
        return b.compute(f"hypot{suffix(part)}(__real__ {{0}}, __imag__ {{0}})", part, value)
    if not isinstance(kind, Int):
        return b.compute(f"fabs{suffix(kind)}({{0}})", kind, value)
    if not kind.signed:
        return value
    result = LONG.undeclared(1) if types.is_bool(kind) else types.promoted(kind)
    if b.directives["overflowcheck"]:
        b.check(f"{{0}} == AC_MIN({spelled(result)})", "OverflowError", "value too large", value)
    return b.compute("{0} < 0 ? -{0} : {0}", result, value)
