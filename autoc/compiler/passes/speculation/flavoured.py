"""Rewrites of arithmetic and comparisons on numbers that remember their class."""

from __future__ import annotations

from collections.abc import Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Const, Temp, Value
from autoc.compiler.passes.speculation import numbers, rules
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import include, operation
from autoc.compiler.semantics.types import BINT, INT

_SIGNS = {"LT": "<", "LE": "<=", "EQ": "==", "NE": "!=", "GT": ">", "GE": ">="}
_BITWISE = {"and": "&", "or": "|", "xor": "^"}
_OF_REALS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "neg", "abs")
_OF_WHOLES = ("add", "sub", "mul", "floordiv", "mod", "pow", "neg", "abs", "lshift", "rshift", "invert", *_BITWISE)
_TO_INTS = ("int()", "round()", "math.floor", "math.ceil")
_NO_FLAVOUR = Const("0", INT)


def plain_value(s: Specialiser, number: Value) -> Value:
    kind = rules.kind_of_type(number.type)
    return s.compute("{0}.value", rules.TYPES[rules.PLAIN[kind]], number, reads="") if kind in rules.PLAIN else number


def require_default_underflow(s: Specialiser) -> None:
    if not s.facts.ignores_underflow:
        s.guard("ac_flavour_ignores_underflow()", [], reads="", anywhere=True)
        s.facts.ignores_underflow = True


def _checked(s: Specialiser, code: str, kind: str, operands: Sequence[Value], anywhere: bool = False) -> Temp:
    s.guard(code, operands, result := s.function.temp(rules.TYPES[kind]), reads="", anywhere=anywhere)
    return result


def _widened(s: Specialiser, values: Sequence[Value], kinds: str, family: str) -> list[Value]:
    """Each operand in the kind of the operation; an int or bool of NumPy's depends on what it meets."""
    raw = [s.number(value, kind) for value, kind in zip(values, kinds, strict=True)]
    met = next((s.compute("{0}.flavour", INT, number, reads="") for number, kind in zip(raw, kinds, strict=True)
                if kind == family), _NO_FLAVOUR)
    widened = []
    for number, kind in zip(raw, kinds, strict=True):
        code = kind != family and (rules.WIDENINGS.get((kind, family)) or rules.SAME_NUMBER[kind, family])
        widened.append(_checked(s, code, family, [number, met][:1 + ("{1}" in code)], True) if code else number)
    return widened


def _drop_fault_check(s: Specialiser, value: Value, miss: Block) -> None:
    """For a value whose only user goes to `miss` unless it is finite."""
    check = s.fault_checks.get(value)
    if check in s.block.ops and check and check.handler is miss and len(
            s.survey.likely_ops.intersection(s.survey.users[value])) == 1:
        s.block.ops.remove(check)


def _check_faults(s: Specialiser, op: ops.Call, operands: Sequence[Value], result: Temp) -> None:
    """What is not finite stays so in a sum or a product, so one check can serve a whole expression."""
    for value in operands[:1] if operation(op) == "truediv" else operands:
        _drop_fault_check(s, value, s.exit())
    s.guard("ac_is_orderly({0})", [result], reads="")
    s.fault_checks[op.results[0]] = s.block.ops[-1]


def _family(name: str, kinds: str) -> str:
    if set(kinds) <= set("bt"):
        return "t"
    if set(kinds) <= set("ikbt") and name != "truediv":
        return "k"
    return "m" if set(kinds) <= set("idbm") else "x"


def _compare(s: Specialiser, op: ops.Call, name: str, kinds: str) -> Value:
    family = _family(name, kinds)
    operands = _widened(s, op.arguments, kinds, family)
    if family in "mx":
        result = _checked(s, f"ac_real_{name}({{0}}, {{1}}, &{{r}})", "t", operands)
    else:
        code = f"(AcTruth){{{{{{0}}.value {_SIGNS[name]} {{1}}.value, {{0}}.flavour || {{1}}.flavour}}}}"
        result = s.compute(code, rules.TYPES["t"], *operands, reads="")
    return result if op.results[0].is_object and family != "m" else s.compute("{0}.value", BINT, result, reads="")


def _pick(s: Specialiser, op: ops.Call, values: Sequence[Value], kinds: str, greatest: bool) -> Value | None:
    family = _family("", kinds)
    if len(values) < 2 or not set(kinds) <= set("ik" if family == "k" else "idmx"):
        return None
    numbers.check_builtin(s, op)
    s.moved(values[0], kinds[0])  # only the first can give a NaN
    best, *others = _widened(s, values, kinds, family)
    for other in others:
        code = (f"({{r}} = {{1}}.value {'>' if greatest else '<'} {{0}}.value ? {{1}} : {{0}}, 1)" if family == "k"
                else f"ac_real_pick({int(greatest)}, {{0}}, {{1}}, &{{r}})")
        best = _checked(s, code, family, [best, other])
    return best


def _compute(s: Specialiser, op: ops.Call, name: str, values: Sequence[Value], kinds: str) -> Value | None:
    family = _family(name, kinds)
    if name not in {"t": _BITWISE, "k": _OF_WHOLES}.get(family, _OF_REALS) or len(values) != 2 - (
            name in ("neg", "abs", "invert")):
        return None
    numbers.check_builtin(s, op)
    operands = _widened(s, values, kinds, family)
    if set(kinds) & set("kt") and set(kinds) & set("mx") and name != "truediv":
        # A float that is still an int and an int of NumPy's give one of those.
        real, whole = list(map(s.number, values, kinds))[::1 if kinds[0] in "mx" else -1]
        s.guard("{0}.flavour != AC_STILL_INT || !{1}.flavour", [real, whole], reads="")
    listed = ", ".join(f"{{{index}}}" for index in range(len(operands)))
    if family == "t":
        code = f"(AcTruth){{{{{{0}}.value {_BITWISE[name]} {{1}}.value, {{0}}.flavour | {{1}}.flavour}}}}"
        return s.compute(code, rules.TYPES["t"], *operands, reads="")
    if family == "k":
        form = "AC_WHOLE_BINARY" if operands[1:] else "AC_WHOLE_UNARY"
        return _checked(s, f"{form}(ac_int_{name}, {listed}, {{r}})", "k", operands)
    if family == "x" and operands[1:]:
        require_default_underflow(s)
    result = _checked(s, f"ac_real_{name}({listed}, &{{r}})", family, operands)
    if family == "x" and name in ("add", "sub", "mul", "truediv"):
        _check_faults(s, op, values, result)
    return result


@rewrites(*{name for name, _ in rules.NUMERIC})
def flavoured(s: Specialiser, op: ops.Call) -> bool:
    name, values = operation(op), op.arguments[2:] if op.builtin else op.arguments
    kinds = "".join(map(s.kind, values))
    picks = name in ("min()", "max()")
    if not op.results or (op.builtin and op.arguments[1].is_object) or not set(kinds) <= set("idbmxkt") or not (
            set(kinds) & set("mxkt") or (picks and set(kinds) == set("id"))):
        return False
    form, _, comparison = name.partition(" ")
    keeps_flavour = picks or name in rules.KEEP_FLAVOUR or form == "test"
    if not keeps_flavour or (_family(name, kinds) == "m" and not picks and ("d" in kinds or name == "truediv")):
        plain = "".join(rules.PLAIN.get(kind, kind) for kind in kinds)
        done = numbers.apply_rule(s, op, plain, lambda index: plain_value(s, s.number(values[index], kinds[index])))
        if done and name in _TO_INTS and kinds == "x":
            _drop_fault_check(s, values[0], s.exit())
        return done
    include(s.module, "flavour.h")
    if form in ("compare", "test"):
        result: Value | None = _compare(s, op, comparison, kinds)
    elif picks:
        result = _pick(s, op, values, kinds, name == "max()")
    else:
        result = _compute(s, op, name.removesuffix("()"), values, kinds)
    if result:
        s.define(op.results[0], result)
        s.note_gain(in_arithmetic=True)
    return result is not None
