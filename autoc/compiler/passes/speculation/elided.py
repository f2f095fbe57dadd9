"""Rewrites of what makes and reads the elided records that `records` has found."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Temp, Value, literal_of
from autoc.compiler.passes.speculation import fields, rules
from autoc.compiler.passes.speculation.records import Record
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites


def _record_of(s: Specialiser, value: Value) -> Record | None:
    return s.twins.records.of_kind.get(s.kind(value)) if s.twins and value in s.raw else None


def _take_field(s: Specialiser, result: Temp, value: Value, record: Record, index: int) -> None:
    s.define(result, s.compute(f"{{0}}.f{index}", rules.TYPES[record.kinds[index]], s.raw[value], reads=""))
    s.had_boxes.add(result)


@rewrites("call", "tuple")
def make(s: Specialiser, op: ops.Call) -> bool:
    if not s.twins or op not in s.twins.records.made or s.survey.in_loops.intersection(op.results):
        return False
    record, values = s.twins.records.made[op]
    if record.names:
        s.guard(f"ac_makes_elidable({{0}}, &_class{record.kind})", [s.value(op.arguments[0])], reads="")
    numbers = [s.moved(value, kind) for value, kind in zip(values, record.kinds, strict=True)]
    listed = "".join(f"{{{index}}}, " for index in range(len(numbers))) + ("ac_new_origin()" if record.names else "1")
    held = rules.TYPES[record.kind]
    s.define(op.results[0], s.compute(f"({held.declare()}){{{{{listed}}}}}", held, *numbers))
    s.note_gain()
    return True


@rewrites("attribute")
def field(s: Specialiser, op: ops.Call) -> bool:
    value, name = op.arguments[0], literal_of(op.arguments[1])
    if not (record := _record_of(s, value)) or name not in record.names:
        return False
    s.class_of(value)
    _take_field(s, op.results[0], value, record, record.names.index(str(name)))
    return True


@rewrites("unpack")
def unpack(s: Specialiser, op: ops.Call) -> bool:
    value = op.arguments[0]
    if not (record := _record_of(s, value)) or not record.is_tuple or len(op.results) != len(record.kinds):
        return False
    if record.names:
        s.guard("{0}->tp_iter == PyTuple_Type.tp_iter", [s.class_of(value)], reads="")
    for index, result in enumerate(op.results):
        _take_field(s, result, value, record, index)
    return True


@rewrites("method")
def method(s: Specialiser, op: ops.Call) -> bool:
    receiver, name, _ = op.arguments
    record = _record_of(s, receiver)
    if not record or not record.names or literal_of(name) in record.names or not fields.calls_a_twin(s, op):
        return False
    cache = s.module.static("AcMethodTable {} = AC_EMPTY_TABLE", (literal_of(name), record))
    fields.take_method(s, op, f"ac_special_of({{0}}, &{{1}}, 0, &{cache}, &_M)", s.class_of(receiver), name)
    return True
