"""Rewrites of look-ups into peeks, which borrow, run no code, and miss when anything is unusual."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Const, Temp, Value, literal_of
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.primitives import SCOPE
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.types import BINT, INT, OBJECT

_LENGTHS = {name: f"Py{c_name}_CheckExact({{0}}) && ({{r}} = {size}({{0}}), 1)" for name, c_name, size in (
    ("list", "List", "AC_SIZE"), ("tuple", "Tuple", "AC_SIZE"), ("bytes", "Bytes", "AC_SIZE"),
    ("bytearray", "ByteArray", "AC_SIZE"), ("str", "Unicode", "PyUnicode_GET_LENGTH"))}


def is_only_counted_with(s: Specialiser, result: Temp) -> bool:
    """Whether a value is guessed to be a number, and nothing needs its box."""
    return s.kind(result) != "o" and all(
        s.survey.is_arithmetic(user, result) or (isinstance(user, ops.Store) and user.variable in s.numbers)
        or (isinstance(user, ops.Return) and s.function.returns is not OBJECT)
        for user in s.survey.users.get(result, ()))


def peek(s: Specialiser, op: ops.Call, code: str, *operands: Value, reads: str) -> Temp:
    result = op.results[0]
    found = s.attempt(f"peek {op.primitive.name}", code, OBJECT, operands, borrows=True, reads=reads)
    s.aliases[result] = found
    s.facts.peeked.add(result)
    s.facts.unchecked.add(found)
    s.note_gain()
    if is_only_counted_with(s, result):
        s.raw[result] = s.number(result, s.kind(result))
        s.had_boxes.add(result)
        del s.aliases[result]
    return found


def may_alias(s: Specialiser, op: ops.Call) -> bool:
    """Generic code could not give an alias its value on the way back into a loop."""
    return s.survey.in_loops.isdisjoint(op.results)


@rewrites("global")
def global_name(s: Specialiser, op: ops.Call) -> bool:
    if not s.is_quick and not may_alias(s, op):
        return False
    gains = s.gains
    peek(s, op, f"ac_global_of({SCOPE}, &{{0}}, {{1}})", *op.arguments, reads="")
    s.gains = gains  # not enough for a second copy of the function
    return True


@rewrites("get cell")
def cell_contents(s: Specialiser, op: ops.Call) -> bool:
    if not may_alias(s, op):
        return False
    gains = s.gains
    peek(s, op, "((PyCellObject *){0})->ob_ref", s.value(op.arguments[0]), reads="")
    s.gains = gains
    return True


@rewrites("unless builtin")
def builtin_name(s: Specialiser, op: ops.Call) -> bool:
    if not (s.is_quick and s.twins and op in s.twins.assumed):
        s.guard("ac_means_builtin(&_M, &{0}, {1}, &{2})", op.arguments, reads="", anywhere=True)
    other, real = op.results
    if may_alias(s, op):
        s.aliases[other], s.aliases[real] = NULL, Const("1", BINT, 1)
    else:
        s.add(ops.Assign(s.own(other), NULL))
        s.add(ops.Assign(s.own(real), Const("1", BINT, 1)))
    s.facts.peeked.add(other)
    return True


def is_module_member(guesses: Guesses, op: Op) -> bool:
    return operation(op) == "attribute" and op.site.node is not None and bool(guesses.known_function(op.site.node))


@rewrites("attribute")
def module_member(s: Specialiser, op: ops.Call) -> bool:
    if not is_module_member(s.guesses, op) or not (s.is_quick or may_alias(s, op)):
        return False
    module, name, _ = op.arguments
    cache = s.module.cache("AcGlobalCache", s.guesses.known_function(s.node))
    peek(s, op, "ac_member_of({0}, &{1}, {2})", s.value(module), name, cache, reads="")
    return True


def is_data(guesses: Guesses, op: Op) -> bool:
    return operation(op) == "attribute" and isinstance(op.site.node, ast.Attribute) and guesses.is_data(op.site.node)


@rewrites("attribute")
def other_data(s: Specialiser, op: ops.Call) -> bool:
    if s.is_quick and is_data(s.guesses, op):
        peek(s, op, "ac_attribute_look({0}, {1}, {2})", *map(s.value, op.arguments),
             reads=str(literal_of(op.arguments[1])))
        return True
    return False


@rewrites("len()")
def length(s: Specialiser, op: ops.Call) -> bool:
    node = s.node
    code = _LENGTHS.get(s.guesses.class_name(node.args[0])) if isinstance(node, ast.Call) and node.args else None
    if code:
        s.guard(code, [s.value(op.arguments[0])], s.own(op.results[0]), reads="")
    return bool(code)


@rewrites("method unless")
def builtin_method(s: Specialiser, op: ops.Call) -> bool:
    if not s.is_quick:
        return False
    s.guard("{0}", [s.value(op.arguments[3])])
    s.aliases |= {op.results[0]: NULL, op.results[1]: Const("0", INT), op.arguments[3]: Const("1", BINT, 1)}
    s.facts.peeked.add(op.results[0])
    return True


@rewrites("global", "attribute")
def assumed_name(s: Specialiser, op: ops.Call) -> bool:
    if not (s.is_quick and s.twins and op in s.twins.assumed):
        return False
    result = op.results[0]
    s.aliases[result] = Const(f"ac_or_none({s.twins.assumed[op].value})", OBJECT)
    s.assumed.add(result)
    s.facts.peeked.add(result)
    return True
