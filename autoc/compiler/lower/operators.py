"""Arithmetic and comparisons, on objects and on C values."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import TRUE, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Const, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import assignable, box, coerce, element_of, spelled, truth
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import C_OPERATORS, UNKNOWN, c_number, fold
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, DOUBLE, LENGTH, Array, Complex, Float, Int, Number, Pointer, Type

_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_CHECKED = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}


def literal_value(b: Builder, value: object) -> Const:
    """In the Cython language, a number is a C value until something needs an object."""
    if b.cython:
        if isinstance(value, bool):
            return number(value, BINT)
        if isinstance(value, int) and types.LONG.holds(value):
            return number(value, types.INT if types.INT.holds(value) else types.LONG)
        if isinstance(value, float):
            return Const(c_number(value), DOUBLE, value)
    return b.constant(value)


def _is_plain_literal(value: Value) -> bool:
    """A literal that neither a cast nor a suffix gave a C type."""
    return isinstance(value, Const) and value.literal is not NOT_LITERAL and not value.code.startswith("((")


def _is_undeclared(value: Value) -> bool:
    """Whether nobody asked for this value to behave like a C integer."""
    return value.type is LENGTH or types.is_bool(value.type) or _is_plain_literal(value)


def _as_c_operand(b: Builder, value: Value, other: Value) -> Value:
    """A literal object beside a C value becomes a C value, if it can."""
    literal = literal_of(value)
    if not value.is_object or not isinstance(other.type, Number) or _is_undeclared(other):
        return value
    if isinstance(literal, complex):
        return coerce(b, value, types.COMPLEX[DOUBLE])
    if isinstance(literal, int) and isinstance(other.type, Int) and types.ULONG_LONG.holds(literal):
        return number(literal, types.ULONG_LONG)
    return value


@lowers(ast.BinOp)
def binary_node(b: Builder, node: ast.BinOp) -> Value:
    return binary(b, node.op, b.expression(node.left), b.expression(node.right))


def binary(b: Builder, op: ast.operator, left: Value, right: Value, in_place: bool = False) -> Value:
    if isinstance(op, ast.Div) and not b.module.true_division and all(
            isinstance(operand.type, Int) for operand in (left, right)):
        op = ast.FloorDiv()
    if _is_plain_literal(left) and _is_plain_literal(right):
        folded = fold(op, literal_of(left), literal_of(right))
        if folded is not UNKNOWN:
            return literal_value(b, folded)
    left, right = _as_c_operand(b, left, right), _as_c_operand(b, right, left)
    if not left.is_object and not right.is_object and not _needs_python(b, op, left, right):
        return _c_binary(b, op, left, right)
    return b.call(primitives.BINARY[type(op), in_place], box(b, left), box(b, right))


def _needs_python(b: Builder, op: ast.operator, left: Value, right: Value) -> bool:
    if isinstance(op, ast.MatMult) or (_is_plain_literal(left) and _is_plain_literal(right)):
        return True
    if types.is_character(left.type) and types.is_character(right.type):
        return isinstance(op, ast.Add) and b.gil
    if not (isinstance(left.type, Int) and isinstance(right.type, Int) and b.gil):
        return False
    if isinstance(op, ast.Pow) and not b.directives["cpow"]:
        exponent = literal_of(right)
        if right.type.signed and not (isinstance(exponent, int) and exponent >= 0):
            return _is_undeclared(left) and _is_undeclared(right)
    if not (_is_undeclared(left) and _is_undeclared(right)):
        return False
    # A length is far from the ends of its type, so only these can take it there.
    huge = any(isinstance(literal := literal_of(value), int) and abs(literal) >> 32 for value in (left, right))
    return huge or isinstance(op, ast.Mult | ast.LShift | ast.RShift | ast.Pow) or bool(b.directives["cdivision"])


def _c_binary(b: Builder, op: ast.operator, left: Value, right: Value) -> Value:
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
    kind = types.wider(types.promoted(x), types.promoted(y))
    if _is_undeclared(left) and _is_undeclared(right) and isinstance(kind, Int):
        kind = LENGTH
    if isinstance(op, _BITWISE):
        if not isinstance(kind, Int):
            raise invalid
        if types.is_bool(x) and types.is_bool(y) and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor):
            kind = BINT
    if isinstance(kind, Complex) and isinstance(op, ast.FloorDiv | ast.Mod):
        raise invalid
    if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod):
        return _divide(b, op, left, right, kind)
    if isinstance(op, ast.Pow):
        return _power(b, left, right, kind)
    if isinstance(kind, Int) and b.directives["overflowcheck"] and isinstance(op, (*_CHECKED, ast.LShift)):
        result = b.temp(kind)
        test = "AC_SHIFT_OVERFLOWS" if isinstance(op, ast.LShift) else f"__builtin_{_CHECKED[type(op)]}_overflow"
        b.perform(primitives.c_check(f"{test}({{0}}, {{1}}, &{{r0}})", "OverflowError", "value too large"),
                  left, right, results=[result])
        return result
    widened = f"({spelled(kind)})" if isinstance(kind, Int) and not kind.same(x) else ""
    return b.compute(f"{widened}{{0}} {symbol} {{1}}", kind, left, right)


def _divide(b: Builder, op: ast.operator, left: Value, right: Value, kind: Number) -> Value:
    c_rules = bool(b.directives["cdivision"])
    divisor = literal_of(right)
    modulo = isinstance(op, ast.Mod)
    if not c_rules and (divisor is NOT_LITERAL or not divisor):
        integral = isinstance(kind, Int)
        message = ("division by zero" if isinstance(op, ast.Div) else "integer division or modulo by zero"
                   ) if integral else "float modulo by zero" if modulo else "float division by zero"
        b.check("{0} == 0", "ZeroDivisionError", message, right)
    if isinstance(op, ast.Div) and not (c_rules and isinstance(kind, Int)):
        kind = DOUBLE if isinstance(kind, Int) else kind
        return b.compute(f"({spelled(kind)}){{0}} / {{1}}", kind, left, right)
    if isinstance(kind, Float):
        python = "ac_operator_raw_mod({0}, {1})" if modulo else "ac_operator_raw_floordiv({0}, {1})"
        return b.compute(("fmod({0}, {1})" if modulo else "floor({0} / {1})") if c_rules else python, kind, left, right)
    assert isinstance(kind, Int)
    if c_rules or not kind.signed:
        return b.compute("{0} % {1}" if modulo else "{0} / {1}", kind, left, right)
    c_type = spelled(kind)
    if not modulo and divisor in (NOT_LITERAL, -1):
        b.check(f"{{1}} == -1 && {{0}} == AC_MIN({c_type})", "OverflowError", "value too large to perform division",
                left, right)
    return b.compute(f"AC_FLOOR_{'MOD' if modulo else 'DIV'}({c_type}, {{0}}, {{1}})", kind, left, right)


def _power(b: Builder, base: Value, exponent: Value, kind: Number) -> Value:
    literal = literal_of(exponent)
    if isinstance(kind, Complex):
        return b.compute("ac_complex_power({0}, {1})", kind, base, exponent)
    if isinstance(kind, Int):
        assert isinstance(exponent.type, Int)
        if b.directives["cpow"] or not exponent.type.signed or (isinstance(literal, int) and literal >= 0):
            return b.compute(f"({spelled(kind)})ac_integer_power({{0}}, {{1}})", kind, base, exponent)
        kind = DOUBLE
    if literal == 2:
        return b.compute(f"({spelled(kind)}){{0}} * {{0}}", kind, base)
    positive = isinstance(known := literal_of(base), int | float) and known >= 0
    if isinstance(exponent.type, Float) and not b.directives["cpow"] and not positive:
        error = 'ac_error_set(PyExc_TypeError, "a negative number to a fractional power is complex; see cpow")'
        b.perform(Primitive("check", "{0} < 0 && {1} != floor({1}) && {1} == {1}", None, TRUE, pure=True, gil=False,
                            error=error), base, exponent)
    suffix = {types.FLOAT.rank: "f", types.LONG_DOUBLE.rank: "l"}.get(kind.rank, "")
    return b.compute(f"pow{suffix}({{0}}, {{1}})", kind, base, exponent)


@lowers(ast.UnaryOp)
def unary(b: Builder, node: ast.UnaryOp) -> Value:
    value = b.expression(node.operand)
    if isinstance(node.op, ast.Not):
        return flag(b, negated(b, truth(b, value)))
    if _is_plain_literal(value) and (folded := fold(node.op, literal_of(value))) is not UNKNOWN:
        return literal_value(b, folded)
    if value.is_object:
        return b.call(primitives.UNARY[type(node.op)], value)
    symbol = C_OPERATORS[type(node.op)]
    if not isinstance(value.type, Int if isinstance(node.op, ast.Invert) else Number):
        raise Problem(node, f"the operator {symbol} does not take '{value.type}'")
    kind = types.promoted(value.type)
    if isinstance(kind, Int) and kind.signed and isinstance(node.op, ast.USub) and b.directives["overflowcheck"]:
        return _c_binary(b, ast.Sub(), number(0), value)
    return b.compute(f"{symbol}{{0}}", kind, value)


def negated(b: Builder, condition: Value) -> Value:
    literal = literal_of(condition)
    return b.call(primitives.NOT, condition) if literal is NOT_LITERAL else number(not literal, BINT)


def flag(b: Builder, value: Value) -> Value:
    """A C result as an expression's value: only the Cython language has C values."""
    return value if b.cython else box(b, value)


def compare(b: Builder, op: ast.cmpop, left: Value, right: Value, as_truth: bool) -> Value:
    """One comparison. The result is a bint, unless objects compare and `as_truth` is false."""
    if isinstance(op, ast.NotIn):
        return negated(b, compare(b, ast.In(), left, right, True))
    if isinstance(op, ast.IsNot):
        return negated(b, compare(b, ast.Is(), left, right, True))
    if isinstance(op, ast.In):
        return _contains(b, left, right)
    left, right = _as_comparable(b, left, right), _as_comparable(b, right, left)
    if not left.is_object and not right.is_object:
        return _c_compare(b, ast.Eq() if isinstance(op, ast.Is) else op, left, right)
    left, right = box(b, left), box(b, right)
    if isinstance(op, ast.Is):
        return b.call(primitives.IS, left, right)
    return b.call((primitives.TEST if as_truth else primitives.COMPARE)[type(op)], left, right)


def _as_comparable(b: Builder, value: Value, other: Value) -> Value:
    literal = literal_of(value)
    if isinstance(literal, str | bytes) and len(literal) == 1 and isinstance(other.type, Int) and (
            not _is_undeclared(other) and (other.type.bits > 8 or ord(literal) < 256)):
        return coerce(b, value, other.type)
    return _as_c_operand(b, value, other)


def _c_compare(b: Builder, op: ast.cmpop, left: Value, right: Value) -> Value:
    x, y = types.decayed(left.type), types.decayed(right.type)
    ordered = not isinstance(op, ast.Eq | ast.NotEq)
    symbol = C_OPERATORS[type(op)]
    if isinstance(x, Pointer) and isinstance(y, Pointer) and (assignable(x, y) or assignable(y, x)):
        return b.compute(f"(const void *){{0}} {symbol} (const void *){{1}}", BINT, left, right)
    if isinstance(x, types.CTuple) and isinstance(y, types.CTuple):
        return compare(b, op, box(b, left), box(b, right), True)
    if not (isinstance(x, Number) and isinstance(y, Number)) or (ordered and Complex in (type(x), type(y))):
        raise Problem(None, f"cannot compare '{left.type}' and '{right.type}' with {symbol}")
    return b.compute(f"{{0}} {symbol} {{1}}", BINT, left, right)


def _contains(b: Builder, item: Value, container: Value) -> Value:
    literal, kind = literal_of(container), item.type
    if isinstance(kind, Int) and (isinstance(literal, bytes) or (isinstance(literal, str) and types.is_character(kind))):
        codes = sorted(set(map(ord, literal) if isinstance(literal, str) else literal))
        cast = "(unsigned char)" if kind.bits == 8 else ""
        return b.compute(" || ".join(f"{cast}{{0}} == {code}" for code in codes) or "0", BINT, item)
    if isinstance(container.type, Array) and container.type.size is not None:
        found = b.copy(number(0, BINT))
        done = b.new_block()

        def look(index: Value) -> None:
            b.add(ops.Assign(found, compare(b, ast.Eq(), item, b.read(element_of(container, index)), True)))
            b.only_if(negated(b, found), done)

        b.count(Const(f"({container.type.size})", types.SSIZE), look)
        b.enter(done)
        return found
    return b.call(primitives.CONTAINS, box(b, item), box(b, container))


def spanning_type(values: list[Value]) -> Type:
    """The type of an expression that gives any one of these values."""
    first = types.decayed(values[0].type)
    for value in values[1:]:
        second = types.decayed(value.type)
        if first.same(second):
            first = second if first is LENGTH else first
        elif isinstance(first, Number) and isinstance(second, Number):
            mixed = types.is_bool(first) != types.is_bool(second) or (
                type(first) is not type(second) and all(map(_is_undeclared, values)))
            first = types.OBJECT if mixed else types.wider(first, second)
        elif isinstance(first, Pointer) and isinstance(second, Pointer):
            first = second if assignable(first, second) and second is not types.NULL_POINTER else first
        elif isinstance(first, types.Extension) and isinstance(second, types.Extension):
            first = next((base for base in first.lineage() if second.extends(base)), types.OBJECT)
        elif not (literal_of(value) is None and isinstance(first, types.Object)):
            first = second if literal_of(values[0]) is None and len(values) == 2 and value.is_object else types.OBJECT
    if isinstance(first, Int) and not types.is_bool(first) and all(map(_is_undeclared, values)):
        small = all(not isinstance(literal := literal_of(v), int) or abs(literal) < 1 << 32 for v in values)
        return LENGTH if small else types.OBJECT
    return first
