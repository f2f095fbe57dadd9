"""Operators: whether C or Python computes each one, and the comparisons."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import NOT_LITERAL, Const, Value, literal_of
from autoc.compiler.lower import (
    arithmetic,
    c_strings,
    cpp,
    formatting,
    inexact,
    literal_tests,
    moving_buffers,
    primitives,
    sequences,
)
from autoc.compiler.lower.arithmetic import is_plain_literal, is_undeclared, made_from, span_of, stands_in
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import (
    assignable,
    box,
    c_cast,
    check_has_items,
    coerce,
    element_of,
    field_of,
    is_scoped,
    size_of,
    truth,
)
from autoc.compiler.lower.facts import class_of, inferred
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.constants import C_OPERATORS, UNKNOWN, c_number, fold
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import (
    BINT,
    DOUBLE,
    OBJECT,
    PY_FLOAT,
    PY_INT,
    Array,
    Complex,
    CTuple,
    Float,
    Int,
    Number,
    Object,
    Pointer,
    Type,
)
from autoc.compiler.syntax import nodes

_QUICK_CONTAINS = {"dict": "ac_has_key", "set": "ac_has_member", "frozenset": "ac_has_member"}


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


def _as_c_operand(b: Builder, value: Value, other: Value) -> Value:
    """A literal object beside a C value becomes a C value, if it can. One with a minus sign is a long, as in Cython."""
    literal = literal_of(value)
    if not isinstance(other.type, Number) or is_undeclared(other):
        return value
    if isinstance(value, Const) and value.type is types.INT and value.code.startswith("(-"):
        return Const(f"({literal}L)", types.LONG, literal)
    if not value.is_object:
        return value
    if isinstance(literal, complex):
        return coerce(b, value, types.COMPLEX[DOUBLE])
    if isinstance(literal, int) and isinstance(other.type, Int) and types.ULONG_LONG.holds(literal):
        return value if other.type.signed and b.gil else number(literal, types.ULONG_LONG)
    return value


def _as_arithmetic_operand(b: Builder, op: ast.operator, value: Value, other: Value, in_place: bool) -> Value:
    if value.type in (PY_INT, PY_FLOAT) and isinstance(other.type, Float) and b.inference.thorough and isinstance(
            op, ast.Add | ast.Sub | ast.Mult | ast.Div):
        return coerce(b, value, DOUBLE)
    if value.is_object and isinstance(other.type, Pointer | Array) and isinstance(op, ast.Add | ast.Sub):
        text = c_strings.is_string(other.type) and isinstance(op, ast.Add) and not in_place
        if value.type is PY_INT or not (text or isinstance(other.type, Array) and value.type is not OBJECT):
            return coerce(b, value, types.SSIZE)
    return _as_c_operand(b, value, other)


@lowers(ast.BinOp)
def binary_node(b: Builder, node: ast.BinOp) -> Value:
    match node:
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), ast.Tuple(items)) if b.cython:
            if result := formatting.percent(b, template, items):
                return result
        case ast.BinOp(ast.List([ast.Constant(item)]), ast.Mult()) if b.cython:
            right = b.expression(node.right)
            if (count := sequences.as_index(right)) and sequences.is_signed(count):
                return inferred(b.call(primitives.FILL, b.constant(item), count), types.LIST, never_none=True)
            return binary(b, node.op, b.expression(node.left), right)
    return of_nodes(b, node.op, node.left, node.right)


def of_nodes(b: Builder, op: ast.operator, first: ast.expr, second: ast.expr, in_place: bool = False) -> Value:
    """An undeclared variable in a remainder is a Python int in Cython. Here it stays in C, with Python's result."""
    left, right = values = moving_buffers.operands(b, first, second, b.expression(first))
    kinds = [value.type for value in values if isinstance(value.type, Int)]
    if not (isinstance(op, ast.Mod) and len(kinds) == 2 and b.gil and not b.inference.eager and any(
            isinstance(node, ast.Name) and b.scope.lookup(node.id) in b.inference.known for node in (first, second))):
        return binary(b, op, left, right, in_place)
    if any(not kind.signed for kind in kinds) and not all(map(arithmetic.cannot_be_negative, values)):
        left, right = (c_cast(b, value, types.LONG) if kind.signed or kind.bits < types.LONG.bits else box(b, value)
                       for value, kind in zip(values, kinds, strict=True))
    with b.directed(cdivision=False):
        return binary(b, op, left, right, in_place)


def binary(b: Builder, op: ast.operator, left: Value, right: Value, in_place: bool = False) -> Value:
    if isinstance(left.type, types.CppType) or isinstance(right.type, types.CppType):
        if result := cpp.operators.binary(b, op, left, right, in_place):
            return result
        left, right = box(b, left), box(b, right)
    elif is_scoped(left.type) or is_scoped(right.type):
        return cpp.operators.of_enums(b, op, left, right)
    old_division = isinstance(op, ast.Div) and not b.module.true_division
    literals = is_plain_literal(left) and is_plain_literal(right)
    # In place, the result must fit a declared C variable.
    keeps_type = in_place and isinstance(left.type, Number) and not is_undeclared(left) and not b.inference.eager
    if isinstance(op, ast.Div) and isinstance(left.type, Int) and isinstance(right.type, Int) and (
            keeps_type or (literals and b.directives["cdivision"]) or (old_division and not stands_in(left, right))):
        op = ast.FloorDiv()
        literals &= old_division or literal_of(right) == 0  # C truncates, where folding would floor
    if literals and (folded := _folded(b, op, left, right)):
        return folded
    if not b.cython:
        return b.call(primitives.BINARY[type(op), in_place], box(b, left), box(b, right))
    left, right = (_as_arithmetic_operand(b, op, left, right, False),
                   _as_arithmetic_operand(b, op, right, left, in_place))
    if not left.is_object and not right.is_object and not _needs_python(b, op, left, right):
        if isinstance(op, ast.Pow) and keeps_type:
            return arithmetic.power_for(b, left, right, left.type)
        for side in (left.type, right.type):
            if isinstance(side, Pointer) and not isinstance(side.target, types.Void):  # GNU C steps that by bytes
                check_has_items(side)
        return made_from(b, arithmetic.binary(b, op, left, right), left, right)
    x, y = box(b, left), box(b, right)
    result = b.call(primitives.BINARY[type(op), in_place], x, y)
    kind = results.of_operator(op, *(class_of(old if x.type is OBJECT else x) for old, x in ((left, x), (right, y))))
    if kind is PY_FLOAT and old_division:
        return result
    if kind is PY_FLOAT and b.inference.thorough:
        return coerce(b, result, DOUBLE)
    if isinstance(op, ast.Mod) and isinstance(literal_of(left), str) and kind is OBJECT and b.inference.observed:
        return coerce(b, result, types.STR)
    return inferred(result, kind, never_none=True)


def _folded(b: Builder, op: ast.operator, left: Value, right: Value) -> Value | None:
    x, y = literal_of(left), literal_of(right)
    if b.cython and isinstance(op, ast.Add) and isinstance(x, str | bytes) and type(x) is type(y):
        return b.constant(x + y)  # type: ignore[operator]
    if b.cython and isinstance(op, ast.Mod | ast.FloorDiv) and isinstance(x, complex):
        raise Problem(None, f"the operator {'%' if isinstance(op, ast.Mod) else '//'} does not take complex numbers")
    folded = fold(op, x, y)
    return None if folded is UNKNOWN else literal_value(b, folded)


def _needs_python(b: Builder, op: ast.operator, left: Value, right: Value) -> bool:
    kinds = left.type, right.type
    if isinstance(op, ast.MatMult) or any(isinstance(kind, CTuple) for kind in kinds):
        return True
    if c_strings.is_string(left.type):
        return isinstance(op, ast.Mod | ast.Mult) or (isinstance(op, ast.Add) and c_strings.is_string(right.type))
    if not b.gil:
        return False
    if characters := [value for value in (left, right) if types.is_character(value.type)]:
        return stands_in(*characters) or isinstance(op, ast.Mult) or (len(characters) == 2 and isinstance(op, ast.Add))
    if not (is_undeclared(left) and is_undeclared(right)):
        return arithmetic.outgrows_c(op, left, right)
    if span_of(left) and span_of(right):
        return arithmetic.fitting_span(op, left, right) is None or (
            isinstance(op, ast.Div) and _outgrows_double(left, right))
    return not isinstance(op, ast.Add | ast.Sub | ast.Mult | ast.Div | ast.FloorDiv | ast.Mod)


def _outgrows_double(*values: Value) -> bool:
    return max(map(span_of, values)) > sys.float_info.mant_dig


@lowers(ast.UnaryOp)
def unary(b: Builder, node: ast.UnaryOp) -> Value:
    match node:
        case ast.UnaryOp(ast.USub(), nodes.CLiteral(0x8000000000000000, "L" | "LL")):
            return Const("INT64_MIN", types.LONG_LONG, -1 << 63)  # without its sign it fits no signed type
    value = b.expression(node.operand)
    if (isinstance(value.type, types.CppType) or is_scoped(value.type)) and not isinstance(node.op, ast.Not):
        return cpp.operators.unary(b, C_OPERATORS[type(node.op)], value)
    if isinstance(node.op, ast.Not):
        return flag(b, negated(b, truth(b, value)))
    if is_plain_literal(value) and (folded := fold(node.op, literal_of(value))) is not UNKNOWN:
        if isinstance(node.op, ast.Invert) and isinstance(value, Const) and value.type is types.INT:
            return Const(f"(~{value.code})", types.INT, folded)  # a mask stays an int
        return literal_value(b, folded)
    if not value.is_object and value.type is not types.CHARACTER:
        return made_from(b, arithmetic.unary(b, node.op, value), value)
    result = b.call(primitives.UNARY[type(node.op)], box(b, value))
    return inferred(result, value.type, never_none=True) if value.type in (PY_INT, PY_FLOAT) else result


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
    if isinstance(left.type, types.CppType) or isinstance(right.type, types.CppType):
        if result := cpp.operators.binary(b, op, left, right):
            return truth(b, result) if as_truth else result
        left, right = box(b, left), box(b, right)
    left, right = _as_comparable(b, left, right), _as_comparable(b, right, left)
    if not left.is_object and not right.is_object and not _differs_in_python(b, op, left, right):
        return _c_compare(b, ast.Eq() if isinstance(op, ast.Is) else op, left, right)
    left, right = box(b, left), box(b, right)
    if isinstance(op, ast.Is):
        return b.call(primitives.IS, left, right)
    primitive = (primitives.TEST if as_truth else primitives.COMPARE)[type(op)]
    if b.cython and b.depth and not as_truth:
        primitive = primitive._replace(code=primitive.code.replace("ac_compare_objects", "ac_compare"),
                                       cold=primitive.code)
    if b.cython and (as_truth or b.depth):  # the first makes the C smaller, the second larger
        primitive = literal_tests.against(primitive, op, [literal_of(right)], "" if as_truth else "ac_box_bool",
                                          with_floats=b.depth > 0)
    return b.call(primitive, left, right)


def _differs_in_python(b: Builder, op: ast.cmpop, left: Value, right: Value) -> bool:
    """Whether C would compare two undeclared values of different classes otherwise than Python does."""
    if not is_undeclared(left) or not is_undeclared(right) or class_of(left) is class_of(right):
        return False
    return types.CHARACTER in (left.type, right.type) or (
        not b.inference.thorough and (isinstance(op, ast.Is) or _outgrows_double(left, right)))


def _as_comparable(b: Builder, value: Value, other: Value) -> Value:
    """A string of one character beside a C integer is its code."""
    literal, kind = literal_of(value), other.type
    if isinstance(literal, str | bytes) and len(literal) == 1 and isinstance(kind, Int) and (
            _is_code_of(b, other, literal) and (kind.bits > 8 or ord(literal) < 256)):
        return coerce(b, value, kind)
    return _as_c_operand(b, value, other)


def _is_code_of(b: Builder, integer: Value, text: str | bytes) -> bool:
    """Whether a C integer compares with the characters of a literal by their codes."""
    if types.is_character(integer.type):
        return isinstance(text, str)
    return not is_undeclared(integer) or (integer.type is types.BYTE and b.inference.thorough)


def _c_compare(b: Builder, op: ast.cmpop, left: Value, right: Value) -> Value:
    ordered = not isinstance(op, ast.Eq | ast.NotEq)
    if ordered:
        left, right = (coerce(b, value, DOUBLE) if types.is_soft(value.type) else value for value in (left, right))
    x, y = types.decayed(left.type), types.decayed(right.type)
    symbol = C_OPERATORS[type(op)]
    if isinstance(x, Pointer) and isinstance(y, Pointer) and (assignable(x, y) or assignable(y, x)):
        cast = "(const void *)" * (not isinstance(x.target, types.CppType))  # a base may lie at an offset
        return b.compute(f"{cast}{{0}} {symbol} {cast}{{1}}", BINT, left, right)
    if is_scoped(x) != is_scoped(y) or (is_scoped(x) and not x.same(y)):
        raise Problem(None, f"cannot compare '{left.type}' and '{right.type}' without a cast")
    if isinstance(x, CTuple) and isinstance(y, CTuple):
        return _compare_ctuples(b, op, left, right)
    if not (isinstance(x, Number) and isinstance(y, Number)) or (ordered and Complex in (type(x), type(y))):
        raise Problem(None, f"cannot compare '{left.type}' and '{right.type}' with {symbol}")
    return b.compute(f"{{0}} {symbol} {{1}}", BINT, inexact.beside(b, left, right), inexact.beside(b, right, left))


def _compare_ctuples(b: Builder, op: ast.cmpop, left: Value, right: Value) -> Value:
    assert isinstance(left.type, CTuple) and isinstance(right.type, CTuple)
    if not isinstance(op, ast.Eq | ast.NotEq) or len(left.type.items) != len(right.type.items):
        return compare(b, op, box(b, left), box(b, right), True)
    equal = [compare(b, ast.Eq(), b.read(field_of(left, x)), b.read(field_of(right, y)), True)
             for x, y in zip(left.type.fields.values(), right.type.fields.values(), strict=True)]
    result = b.compute(" && ".join(f"{{{index}}}" for index in range(len(equal))) or "1", BINT, *equal)
    return result if isinstance(op, ast.Eq) else negated(b, result)


def search(b: Builder, item: Value, count: Value, element: Callable[[Value], Value]) -> Value:
    """Whether any of `count` C elements equals the item."""
    found, done = b.copy(number(0, BINT)), b.new_block()

    def look(index: Value) -> None:
        b.add(ops.Assign(found, compare(b, ast.Eq(), item, b.read(element(index)), True)))
        b.only_if(negated(b, found), done)

    b.count(count, look)
    b.enter(done)
    return found


def _contains(b: Builder, item: Value, container: Value) -> Value:
    literal, kind = literal_of(container), item.type
    if isinstance(kind, Int) and isinstance(literal, str | bytes) and (
            _is_code_of(b, item, literal) or (isinstance(literal, bytes) and kind in (types.BYTE, types.UCS4))):
        codes = sorted(set(map(ord, literal) if isinstance(literal, str) else literal))
        cast = "(unsigned char)" if kind.bits == 8 else ""
        return b.compute(" || ".join(f"{cast}{{0}} == {code}" for code in codes) or "0", BINT, item)
    if isinstance(container.type, Array) and container.type.size is not None:
        return search(b, item, size_of(container.type), lambda index: element_of(container, index))
    primitive = primitives.CONTAINS
    if b.cython and b.depth and isinstance(literal, tuple | frozenset):
        primitive = literal_tests.against(primitive, ast.Eq(), literal)
    elif b.depth and (quick := _QUICK_CONTAINS.get(container.type.origin.name if container.is_object else "")):
        primitive = primitive._replace(code=quick + "({1}, {0})", cold=primitive.code)
    return sequences.contains(b, item, container) or b.call(primitive, box(b, item), box(b, container))


def spanning_type(values: list[Value]) -> Type:
    """The type of an expression that gives any one of these values."""
    spans = list(map(span_of, values))
    if all(spans) and not any(types.is_bool(value.type) or types.is_character(value.type) for value in values):
        base = types.SSIZE if any(value.type.origin is types.SSIZE for value in values) else types.LONG
        return base.undeclared(max(spans), stands_in(*values))
    present = [value for value in values if literal_of(value) is not None]
    if not present or any(value.is_object for value in values):
        return results.common_item([class_of(value) for value in present] or [OBJECT])
    has_character = any(types.is_character(value.type) for value in values)
    first, *others = (types.decayed(each.type) if has_character else arithmetic.nominal_type(each) for each in values)
    for kind in others:
        first = _spanning(first, kind, all(map(is_undeclared, values)))
    return first


def _spanning(first: Type, second: Type, undeclared: bool) -> Type:
    if isinstance(first, Number) and isinstance(second, Number):
        if first is second:
            return first
        if types.is_bool(first) != types.is_bool(second) or (
                undeclared and results.boxed(first) is not results.boxed(second)):
            return OBJECT
        if isinstance(first, Int) and isinstance(second, Int) and first.signed != second.signed and not (
                types.is_character(first) or types.is_character(second)):
            return types.declared(types.common(first, second))
        return types.declared(first if types.is_bool(first) else types.wider(first, second))
    if isinstance(first, Pointer) and isinstance(second, Pointer):
        if assignable(first, second) and second is not types.NULL_POINTER and not first.same(second):
            return second
        return first if assignable(second, first) or not c_strings.is_string(first) else OBJECT
    if isinstance(first, types.CppType) and isinstance(second, types.CppType) and not first.same(second):
        return second if first.extends(second) else first if second.extends(first) else OBJECT
    return first if first.same(second) and not isinstance(first, Object) else OBJECT
