"""Rewrites of what reads and writes a list. Its size and its array are read apart, so that a loop can keep them."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import ITEMS, Primitive
from autoc.compiler.ir.values import Const, Temp, Value
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.numbers import is_unboxed
from autoc.compiler.passes.speculation.objects import may_alias, peek
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.types import INT64

NEXT_ITEM = Primitive("next item", "{2} < {1} ? Py_NewRef({0}[{2}++]) : NULL", fails=None, pure=True)


def _contents(s: Specialiser, container: Value) -> tuple[Temp, Temp]:
    items = s.compute("ac_list_items({0})", rules.SLOTS, container, reads="")
    items.keeps = container.temps()
    return items, s.compute("ac_list_size({0})", INT64, container, reads="")


def _is_item_of_list(s: Specialiser, op: ops.Call) -> bool:
    node, key = s.node, op.arguments[1]
    return (isinstance(node, ast.Subscript) and s.guesses.class_name(node.value) == "list"
            and (not key.is_object or s.kind(key) in "iuwk"))


def _locate(s: Specialiser, op: ops.Call) -> tuple[Temp, Temp]:
    container, key = op.arguments[:2]
    index = s.index(key)
    items, size = _contents(s, s.solid(container))
    s.guard("ac_position({0}, {1}, &{r})", [index, size], position := s.function.temp(INT64), reads="")
    return items, position


@rewrites("item", "index")
def get_item(s: Specialiser, op: ops.Call) -> bool:
    if not _is_item_of_list(s, op) or not may_alias(s, op):
        return False
    peek(s, op, "ac_present({0}[{1}])", *_locate(s, op), reads=ITEMS)
    return True


@rewrites("set item", "set index")
def set_item(s: Specialiser, op: ops.Call) -> bool:
    value = op.arguments[2]
    kind = s.kind(value)
    if not _is_item_of_list(s, op) or kind not in rules.PUTS or not (
            kind == "b" or isinstance(value, Const) or is_unboxed(s, value) or (kind == "i" and value in s.raw)):
        return False
    number = s.number(value, kind)
    s.guard(f"{rules.PUTS[kind]}({{0}}, NULL, {{1}}, {{2}})", [*_locate(s, op), number], writes=ITEMS)
    s.note_write(ITEMS)
    s.note_gain()
    return True


def _are_lists(s: Specialiser, iterable: ast.expr) -> bool:
    if isinstance(iterable, ast.Call) and last_name(iterable) in ("enumerate", "zip") and iterable.args:
        parts = iterable.args[:1] if last_name(iterable) == "enumerate" else iterable.args
        return all(s.guesses.class_name(part) == "list" for part in parts)
    return s.guesses.class_name(iterable) == "list"


@rewrites("iterate")
def iterate(s: Specialiser, op: ops.Call) -> bool:
    if not isinstance(s.node, ast.For) or not _are_lists(s, s.node.iter):
        return False
    s.guard("PyList_CheckExact({0})", [source := s.solid(op.arguments[0])], reads="")
    s.add(ops.Assign(s.own(op.results[0]), source))
    s.add(ops.Assign(s.own(op.results[1]), Const("0", INT64)))
    return True


@rewrites("next")
def next_item(s: Specialiser, op: ops.Call) -> bool:
    source, position = op.arguments
    if not isinstance(s.node, ast.For) or not _are_lists(s, s.node.iter):
        return False
    s.guard("PyList_CheckExact({0})", [source := s.value(source)], reads="")
    s.add(ops.Call(NEXT_ITEM, [*_contents(s, source), s.value(position)], [s.own(op.results[0])]))
    s.note_effect(runs_code=False)
    return True
