"""Rewrites of look-ups into peeks, which borrow, run no code, and miss when anything is unusual."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, literal_of
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.primitives import SCOPE
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.numbers import is_unboxed
from autoc.compiler.passes.speculation.specialiser import Shape, Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.types import BINT, INT, OBJECT, Pointer, Struct

_SHAPE = Pointer(Struct("AcShape", "AcShape"))
_FIELDS = Pointer(OBJECT)
_LENGTHS = {name: f"Py{c_name}_CheckExact({{0}}) && ({{r}} = {size}({{0}}), 1)" for name, c_name, size in (
    ("list", "List", "AC_SIZE"), ("tuple", "Tuple", "AC_SIZE"), ("bytes", "Bytes", "AC_SIZE"),
    ("bytearray", "ByteArray", "AC_SIZE"), ("str", "Unicode", "PyUnicode_GET_LENGTH"))}


def _is_only_counted_with(s: Specialiser, result: Temp) -> bool:
    """Whether a value is guessed to be a number, and nothing needs its box."""
    return s.kind(result) != "o" and all(
        s.survey.is_arithmetic(user, result) or (isinstance(user, ops.Store) and user.variable in s.numbers)
        or (isinstance(user, ops.Return) and s.function.returns is not OBJECT)
        for user in s.survey.users.get(result, ()))


def _peek(s: Specialiser, op: ops.Call, code: str, *operands: Value) -> None:
    result = op.results[0]
    s.aliases[result] = s.attempt(f"peek {op.primitive.name}", code, OBJECT, operands, borrows=True)
    s.facts.peeked.add(result)
    s.note_gain()
    if _is_only_counted_with(s, result):
        s.raw[result] = s.number(result, s.kind(result))
        s.had_boxes.add(result)
        del s.aliases[result]


def _may_alias(s: Specialiser, op: ops.Call) -> bool:
    """Generic code could not give an alias its value on the way back into a loop."""
    return not s.survey.in_loops & s.survey.live.writes[op]


@rewrites("global")
def global_name(s: Specialiser, op: ops.Call) -> bool:
    if not s.is_quick and not _may_alias(s, op):
        return False
    gains = s.gains
    _peek(s, op, f"ac_global_of({SCOPE}, &{{0}}, {{1}})", *op.arguments)
    s.gains = gains  # not enough for a second copy of the function
    return True


@rewrites("unless builtin")
def builtin_name(s: Specialiser, op: ops.Call) -> bool:
    if not (s.is_quick and s.twins and op in s.twins.assumed):
        s.guard("ac_means_builtin(&_M, &{0}, {1}, &{2})", op.arguments)
    other, real = op.results
    if _may_alias(s, op):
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
    if not is_module_member(s.guesses, op) or not (s.is_quick or _may_alias(s, op)):
        return False
    module, name, _ = op.arguments
    cache = s.module.cache("AcGlobalCache", s.guesses.known_function(s.node))
    _peek(s, op, "ac_member_of({0}, &{1}, {2})", s.value(module), name, cache)
    return True


def is_data(guesses: Guesses, op: Op) -> bool:
    return operation(op) == "attribute" and isinstance(op.site.node, ast.Attribute) and guesses.is_data(op.site.node)


@rewrites("attribute")
def other_data(s: Specialiser, op: ops.Call) -> bool:
    if s.is_quick and is_data(s.guesses, op):
        _peek(s, op, "ac_attribute_look({0}, {1}, {2})", *map(s.value, op.arguments))
        return True
    return False


@rewrites("item", "index")
def list_item(s: Specialiser, op: ops.Call) -> bool:
    container, key = op.arguments
    node = s.node
    if not (isinstance(node, ast.Subscript) and s.guesses.class_name(node.value) == "list" and _may_alias(s, op)
            and (not key.is_object or s.kind(key) == "i")):
        return False
    _peek(s, op, "ac_item_of({0}, {1})", s.value(container), s.number(key, "i") if key.is_object else s.value(key))
    return True


@rewrites("len()")
def length(s: Specialiser, op: ops.Call) -> bool:
    node = s.node
    code = _LENGTHS.get(s.guesses.class_name(node.args[0])) if isinstance(node, ast.Call) and node.args else None
    if code:
        s.guard(code, [s.value(op.arguments[0])], s.own(op.results[0]))
    return bool(code)


def is_field_access(guesses: Guesses, op: Op) -> bool:
    node = op.site.node
    return (operation(op) in ("attribute", "set attribute") and isinstance(node, ast.Attribute)
            and guesses.class_name(node.value) in ("instance", "") and guesses.is_field(node))


def _shape(s: Specialiser, op: ops.Call) -> tuple[Value, Value, Const]:
    """The operands of AC_FIELD. One look-up serves every access to the object that is sure to come soon."""
    owner, name = op.arguments[0], str(literal_of(op.arguments[1]))
    key = s.identity(owner)
    shape = s.facts.shapes.get(key)
    if shape is None or name not in shape.names or (op.primitive.name == "set attribute" and not shape.writable):
        accesses = [op]
        for later in reversed(s.ahead):
            if isinstance(later, ops.Store) and later.variable is key:
                break
            if is_field_access(s.guesses, later) and s.identity(later.arguments[0]) is key:
                assert isinstance(later, ops.Call)
                accesses.append(later)
        names = tuple(sorted({str(literal_of(access.arguments[1])) for access in accesses}))
        writable = any(access.primitive.name == "set attribute" for access in accesses)
        table = Const(s.module.static(f"AC_SHAPES({len(names)}) {{}}[AC_SITE_CLASSES]", (names, writable)), _SHAPE)
        instance = s.value(owner)
        entry = s.attempt("shape", f"ac_shape({{0}}, &{{1}}, {int(writable)}, &AC_ENTRY_FOR({{2}}, {{0}})->shape)",
                          _SHAPE, [instance, s.module.constant(names), table])
        fields = s.attempt("fields", f"ac_fields({{0}}, {{1}}, {int(writable)})", _FIELDS, [instance, entry])
        shape = Shape(entry, fields, names, writable)
        s.facts.shapes[key] = shape
    return shape.fields, shape.entry, Const(str(shape.names.index(name)), INT)


@rewrites("attribute")
def get_field(s: Specialiser, op: ops.Call) -> bool:
    if not is_field_access(s.guesses, op) or not (s.is_quick or _may_alias(s, op)):
        return False
    result = op.results[0]
    key = s.identity(op.arguments[0]), str(literal_of(op.arguments[1]))
    known = s.facts.fields.get(key)
    if known and rules.kind_of_type(known.type) == s.kind(result) and _is_only_counted_with(s, result):
        s.raw[result] = known
        s.had_boxes.add(result)
        return True
    _peek(s, op, "AC_FIELD({0}, {1}, {2})", *_shape(s, op))
    if result in s.raw:
        s.facts.fields[key] = s.raw[result]
    return True


@rewrites("set attribute")
def set_field(s: Specialiser, op: ops.Call) -> bool:
    if not is_field_access(s.guesses, op):
        return False
    name, value = str(literal_of(op.arguments[1])), op.arguments[2]
    kind = s.kind(value)
    if kind in "id" and value in s.raw and (s.is_quick or is_unboxed(s, value)):
        number = s.moved(value, kind)
        function = "ac_set_field_int" if kind == "i" else "ac_set_field_float"
        s.guard(f"{function}({{0}}, {{1}}, {{2}}, {{3}})", [*_shape(s, op), number], pure=False)
        s.note_effect(runs_code=False)
        s.facts.fields = {key: known for key, known in s.facts.fields.items() if key[1] != name}
        s.facts.fields[s.identity(op.arguments[0]), name] = number
        s.facts.peeked = set()
    else:
        boxed = s.value(value)
        primitive = Primitive("set field", "ac_set_field({0}, {1}, {2}, {3})", None, None, steals=(3,))
        s.add(ops.Call(primitive, [*_shape(s, op), boxed]))
        s.note_effect()
    s.note_gain()
    return True


@rewrites("method")
def own_method(s: Specialiser, op: ops.Call) -> bool:
    call = s.survey.users[op.results[0]][0]
    if not (s.twins and s.twins.targets(call) and (s.is_quick or _may_alias(s, op))):
        return False
    receiver, name, _ = op.arguments
    table = Place(s.module.static("AcMethodCache {}[AC_SITE_CLASSES]", ("method", literal_of(name))), (), _SHAPE)
    _peek(s, op, "ac_method_of({0}, &{1}, AC_ENTRY_FOR({2}, {0}))", s.value(receiver), name, table)
    s.aliases[op.results[1]] = Const("1", INT, 1)
    return True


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
