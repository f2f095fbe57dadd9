"""Rewrites of arithmetic, comparisons and conversions into operations on raw numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Const, Place, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.types import BINT, DOUBLE, VOID_POINTER, Int

_BOXED = {rules.BOXES[kind].name: kind for kind in "idb"}


@rewrites(*_BOXED)
def box(s: Specialiser, op: ops.Call) -> bool:
    kind = _BOXED[op.primitive.name]
    code = "{0} != 0" if kind == "b" else "{0}"
    s.define(op.results[0], s.compute(code, rules.TYPES[kind], s.value(op.arguments[0])))
    return True


@rewrites("is int64", "to int")
def unbox(s: Specialiser, op: ops.Call) -> bool:
    source, result = op.arguments[0], op.results[-1]
    if source not in s.raw or s.kind(source) not in "ik":
        return False
    number = s.index(source)
    if op.primitive.name == "is int64":
        s.add(ops.Assign(s.own(op.results[0]), Const("1", BINT, 1)))
    elif isinstance(result.type, Int):
        s.guard(f"({result.type.declare()}){{0}} == {{0}}{' && {0} >= 0' * (not result.type.signed)}", [number])
    s.add(ops.Assign(s.own(result), number))
    if s.module.cython:
        s.note_gain(in_arithmetic=True)
    return True


def _is_hashing(s: Specialiser, op: ops.Op) -> bool:
    """Whether this is a product with a large constant that is cut down again, so that it may pass 63 bits."""
    if operation(op) != "mul" or not any(
            isinstance(factor := literal_of(value), int) and factor >> 31 > 0 for value in op.arguments):
        return False
    while operation(op) in ("mul", "add", "xor") and len(users := s.survey.users.get(op.results[0], [])) == 1:
        op = users[0]
    return operation(op) in ("and", "mod")


def _rule_for(s: Specialiser, op: ops.Call, kinds: str) -> tuple[rules.Rule | None, str]:
    """The rule, and the kinds that it takes."""
    name = operation(op)
    if not set(kinds) <= set("idbuw"):
        return None, kinds
    grows = name in rules.GROWING and (s.guesses.class_name(s.node) == "bigint" or _is_hashing(s, op))
    if (grows or "u" in kinds or "w" in kinds) and "d" not in kinds:
        return rules.NUMERIC.get((name, "w" * len(kinds))), "w" * len(kinds)
    if (name, kinds) not in rules.NUMERIC and name in rules.COERCING and set(kinds) <= set("idb"):
        kinds = ("d" if "d" in kinds or op.builtin else "i") * len(kinds)
    return rules.NUMERIC.get((name, kinds)), kinds


@rewrites(*{name for name, _ in rules.NUMERIC})
def numeric(s: Specialiser, op: ops.Call) -> bool:
    operands = op.arguments[2:] if op.builtin else op.arguments
    if not op.results or (op.builtin and op.arguments[1].is_object):
        return False
    kinds = "".join(map(s.kind, operands))
    rule, _ = _rule_for(s, op, kinds)
    if rule and rule.result == "b" and not op.builtin and _is_cheap_as_objects(s, operands):
        return False
    return apply_rule(s, op, kinds, lambda index: s.number(operands[index], kinds[index]))


def check_builtin(s: Specialiser, op: ops.Call) -> None:
    if op.builtin and op.arguments[0] not in s.assumed:
        remembered = Place(s.module.static("PyObject *{}", op.builtin), (), VOID_POINTER)
        module, _, function = op.builtin.rpartition(".")
        s.guard(f"ac_is_known({{0}}, &{{1}}, {c_string(module)}, {c_string(function)})",
                [s.value(op.arguments[0]), remembered], reads="")


def apply_rule(s: Specialiser, op: ops.Call, kinds: str, operand: Callable[[int], Value]) -> bool:
    rule, wanted = _rule_for(s, op, kinds)
    if rule is None:
        return False
    check_builtin(s, op)
    numbers = [_widened(s, operand(index), target, exactly=rule.result != "d") for index, target in enumerate(wanted)]
    if rule.misses:
        s.guard(rule.code, numbers, result := s.function.temp(rules.TYPES[rule.result]), reads="")
    else:
        result = s.compute(rule.code, rules.TYPES[rule.result], *numbers, reads="")
    s.define(op.results[0], result)
    if rule.picks:
        s.had_boxes.add(op.results[0])
    s.note_gain(in_arithmetic=True)
    return True


def _is_cheap_as_objects(s: Specialiser, operands: Sequence[Value]) -> bool:
    """Where unknown code may run, a test of boxes has its own quick path, which is not worth a guard that may miss."""
    return not s.is_quick and not any(operand in s.raw or operand in s.facts.unboxed for operand in operands)


def _widened(s: Specialiser, number: Value, kind: str, exactly: bool) -> Value:
    if kind == "w" and rules.kind_of_type(number.type) == "i":
        s.guard("{0} >= 0", [number])
    if kind == "w":
        return s.compute("(uint64_t){0}" if rules.kind_of_type(number.type) == "i" else "{0}", rules.TYPES["w"], number)
    if kind != "d" or number.type is DOUBLE:
        return number
    if not exactly:
        return s.compute("(double){0}", DOUBLE, number)
    s.guard("ac_int_as_float({0}, &{r})", [number], result := s.function.temp(DOUBLE))
    return result


@rewrites("format")
def format_int(s: Specialiser, op: ops.Call) -> bool:
    value, _, spec = op.arguments
    if value not in s.raw or s.kind(value) != "i" or spec.is_object:
        return False
    s.add(ops.Call(primitives.FORMAT_INT, [s.raw[value]], [s.own(op.results[0])]), fails=True)
    s.note_effect(runs_code=False)
    return True


def is_unboxed(s: Specialiser, value: Value) -> bool:
    """Whether this is a number that has no box yet."""
    return value in s.raw and value not in s.had_boxes and value not in s.facts.boxes


@rewrites(*rules.MIXED)
def mixed(s: Specialiser, op: ops.Call) -> bool:
    """Operations on objects that can take some operands unboxed."""
    for kinds, primitive in rules.MIXED[op.primitive.name]:
        pairs = list(zip(op.arguments, kinds, strict=True))
        if all(kind == "o" or (kind == "i" and s.kind(value) in "iuw" and (value in s.raw or s.kind(value) == "i"))
               or (kind.isupper() and s.kind(value) == kind.lower() and is_unboxed(s, value)) for value, kind in pairs):
            numbers = {index: s.number(value, kind.lower()) for index, (value, kind) in enumerate(pairs) if kind != "o"}
            arguments = [numbers.get(index, value) for index, value in enumerate(op.arguments)]
            twin = ops.Call(primitive, arguments, op.results)
            twin.handler = op.handler
            s.aliases |= {number: number for number in numbers.values()}
            s.copy(twin)
            return True
    return False
