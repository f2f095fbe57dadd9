"""Rewrites of the attributes and methods of the module's own classes."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op, Primitive
from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.numbers import is_unboxed
from autoc.compiler.passes.speculation.objects import is_only_counted_with, may_alias, peek
from autoc.compiler.passes.speculation.specialiser import Field, Shape, Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.scopes import Scope
from autoc.compiler.semantics.types import INT, Pointer, Struct

_SHAPE = Pointer(Struct("AcShape", "const AcShape"))
_BASES_WITHOUT_FIELDS = ("object", "ABC", "Generic")


def is_field_access(guesses: Guesses, op: Op) -> bool:
    node = op.site.node
    return (operation(op) in ("attribute", "set attribute") and isinstance(node, ast.Attribute)
            and guesses.class_name(node.value) in ("instance", "") and guesses.is_field(node))


def _storage(owner: Scope, lineage: list[Scope]) -> str:
    """Where a class statement has its instances keep their attributes; "" if something else has a say."""
    node = owner.node
    assert isinstance(node, ast.ClassDef)
    bases = {last_name(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases}
    if node.keywords or bases - {*_BASES_WITHOUT_FIELDS, *(each.name for each in lineage)} or any(
            last_name(decorator) != "dataclass" for decorator in node.decorator_list):
        return ""
    options = [given.value for call in node.decorator_list if isinstance(call, ast.Call) for given in call.keywords
               if given.arg in ("slots", None)]
    if not all(isinstance(value, ast.Constant) and value.value is True for value in options):
        return ""
    return "AC_IN_SLOTS" if options or "__slots__" in owner.bindings else "AC_IN_VALUES"


def _expectations(s: Specialiser) -> tuple[Scope | None, list[str]]:
    """The one class that the current op's receiver should have, if there is one, and the flags of its site."""
    node = s.node.func if isinstance(s.node, ast.Call) else s.node
    lineages = s.guesses.lineages(node.value) if isinstance(node, ast.Attribute) else []
    storages = {_storage(owner, lineage) if isinstance(owner.node, ast.ClassDef) else ""
                for lineage in lineages for owner in lineage}
    flags = list(storages - {""}) if len(storages) == 1 else []
    return (lineages[0][0], flags) if len(lineages) == 1 else (None, [*flags, "AC_VARIED"])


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
        expected, listed = _expectations(s)
        flags = " | ".join(listed + ["AC_TO_WRITE"] * writable) or "0"
        cache = s.module.static("AcShapeTable {} = AC_EMPTY_TABLE", (names, flags, expected))
        instance = s.solid(owner)
        entry = s.attempt("shape", f"ac_shape({{0}}, &{{1}}, {flags}, &{cache})", _SHAPE,
                          [instance, s.module.constant(names)], reads="")
        fields = s.attempt("fields", f"ac_fields({{0}}, {{1}}, {flags})", rules.SLOTS, [instance, entry], reads="")
        shape = s.facts.shapes[key] = Shape(entry, fields, names, writable)
    return shape.fields, shape.entry, Const(str(shape.names.index(name)), INT)


@rewrites("attribute")
def get_field(s: Specialiser, op: ops.Call) -> bool:
    if not is_field_access(s.guesses, op) or not (s.is_quick or may_alias(s, op)):
        return False
    result, name = op.results[0], str(literal_of(op.arguments[1]))
    key = s.identity(op.arguments[0]), name
    known = s.facts.fields.get(key)
    if known and rules.kind_of_type(known.number.type) == s.kind(result) and is_only_counted_with(s, result):
        s.raw[result] = known.number
        s.had_boxes.add(result)
        return True
    box = peek(s, op, "AC_FIELD({0}, {1}, {2})", *_shape(s, op), reads=name)
    if result in s.raw:
        s.facts.fields[key] = Field(s.raw[result], s.address(box) if s.kind(result) == "d" else None)
    return True


@rewrites("set attribute")
def set_field(s: Specialiser, op: ops.Call) -> bool:
    if not is_field_access(s.guesses, op):
        return False
    name, value = str(literal_of(op.arguments[1])), op.arguments[2]
    key, kind = (s.identity(op.arguments[0]), name), s.kind(value)
    if kind == "b" or (kind in "id" and (isinstance(value, Const) or (
            value in s.raw and (s.is_quick or is_unboxed(s, value))))):
        number, known = s.moved(value, kind), s.facts.fields.get(key)
        old = [known.box] if known and known.box and kind == "d" else []
        function = "ac_update_float" if old else rules.PUTS[kind]
        s.guard(f"{function}({{0}}, {{1}}, AC_FIELD_INDEX({{1}}, {{2}}), {{3}}{', {4}' * len(old)})",
                [*_shape(s, op), number, *old], writes=name)
        s.note_write(name)
        s.facts.fields[key] = Field(number, None)
    else:
        boxed = s.value(value)
        primitive = Primitive("set field", "ac_set_field({0}, {1}, {2}, {3})", None, None, steals=(3,))
        s.add(ops.Call(primitive, [*_shape(s, op), boxed]))
        s.note_effect()
    s.note_gain()
    return True


def calls_a_twin(s: Specialiser, op: ops.Call) -> bool:
    return bool(s.twins and s.twins.targets(s.survey.users[op.results[0]][0]) and (s.is_quick or may_alias(s, op)))


def take_method(s: Specialiser, op: ops.Call, code: str, *operands: Value) -> None:
    method = peek(s, op, code, *operands, reads="")
    method.solid = True
    s.own_methods.add(method)
    s.aliases[op.results[1]] = Const("1", INT, 1)


@rewrites("method")
def own_method(s: Specialiser, op: ops.Call) -> bool:
    if not calls_a_twin(s, op):
        return False
    receiver, name, _ = op.arguments
    expected, listed = _expectations(s)
    flags = " | ".join(listed) or "0"
    cache = s.module.static("AcMethodTable {} = AC_EMPTY_TABLE", (literal_of(name), flags, expected))
    take_method(s, op, f"ac_method_of({{0}}, &{{1}}, {flags}, &{cache}, &_M)", s.solid(receiver), name)
    return True


@rewrites("super method")
def inherited_method(s: Specialiser, op: ops.Call) -> bool:
    if not calls_a_twin(s, op):
        return False
    builtin, owner, receiver, name = map(s.value, op.arguments)
    s.guard("{0} == (PyObject *)&PySuper_Type", [builtin], reads="")
    take_method(s, op, "ac_super_of({0}, {1}, &{2}, {3}, &_M)", owner, receiver, name, s.module.cache("AcSuperCache"))
    return True
