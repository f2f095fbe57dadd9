"""`match`. Names are bound only once their whole pattern has matched."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import access, names, primitives, view_access
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, build_tuple, field_of, instance_test
from autoc.compiler.lower.conditions import condition
from autoc.compiler.lower.operators import compare
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import TypeSymbol
from autoc.compiler.semantics.types import BINT, OBJECT, SSIZE, Array, CTuple, Extension, Function, Void

Captures = dict[str, Value]
_LENGTH = Primitive("length", "ac_length({0})", SSIZE, NEGATIVE)
_IS_INSTANCE = Primitive("isinstance()", "ac_match_instance({0}, {1})", BINT, NEGATIVE)
_ATTRIBUTES = Primitive("match attributes", "ac_match_attributes({0}, {1}, {2}, {3}, {4})")


@lowers(ast.Match)
def match_statement(b: Builder, node: ast.Match) -> None:
    subject, done = b.expression(node.subject), b.new_block()
    if isinstance(subject.type, Void):
        raise Problem(node.subject, "this function returns void, so its result cannot be used")
    if not isinstance(subject.type, Array | Function):  # which C cannot copy
        subject = b.copy(subject)
    for case in node.cases:
        following = b.new_block()
        for name, value in _pattern(b, case.pattern, subject, following).items():
            names.store(b, name, value)
        if case.guard:
            condition(b, case.guard, b.new_block(), following)
        b.statements(case.body)
        b.goto(done, following)
    b.enter(done)


def _pattern(b: Builder, node: ast.pattern, subject: Value, mismatch: Block) -> Captures:
    b.at(node)
    match node:
        case ast.MatchValue(value):
            b.only_if(compare(b, ast.Eq(), subject, b.expression(value), True), mismatch)
        case ast.MatchSingleton(value):
            b.only_if(compare(b, ast.Is(), box(b, subject), b.constant(value), True), mismatch)
        case ast.MatchAs(inner, name):
            return (_pattern(b, inner, subject, mismatch) if inner else {}) | ({name: subject} if name else {})
        case ast.MatchStar(name):
            return {name: subject} if name else {}
        case ast.MatchOr(alternatives):
            return _alternatives(b, alternatives, subject, mismatch)
        case ast.MatchSequence(parts) if isinstance(subject.type, CTuple | MemoryView) and not any(
                isinstance(part, ast.MatchStar) for part in parts):
            return _all(b, parts, _c_items(b, len(parts), subject, mismatch), mismatch)
        case ast.MatchClass(cls, [], keywords, by_keyword) if (owner := _class_with_fields(b, cls, keywords)):
            b.only_if(b.compute(instance_test(owner, False), BINT, subject := box(b, subject)), mismatch)
            instance = b.viewed(subject, owner, never_none=True)
            return _all(b, by_keyword, [access.attribute_of(b, instance, name).load(b) for name in keywords], mismatch)
        case ast.MatchSequence(parts):
            return _sequence(b, parts, box(b, subject), mismatch)
        case ast.MatchMapping():
            return _mapping(b, node, box(b, subject), mismatch)
        case ast.MatchClass(cls, positional, keywords, by_keyword):
            instance, class_ = box(b, subject), as_object(b, cls)
            b.only_if(b.call(_IS_INSTANCE, instance, class_), mismatch)
            if not positional and not keywords:
                return {}
            found = b.call(_ATTRIBUTES, instance, class_, number(len(positional)), b.constant(tuple(keywords)),
                           b.module.cache("AcMatchCache"))
            return _items(b, [*positional, *by_keyword], found, mismatch)
    return {}


def _c_items(b: Builder, count: int, subject: Value, mismatch: Block) -> list[Value]:
    """The items of a C tuple or a memoryview, in their own types, if it has that many."""
    if isinstance(subject.type, CTuple):
        fields = list(subject.type.fields.values())
        b.only_if(number(len(fields) == count, BINT), mismatch)
        return [b.read(field_of(subject, fields[min(index, len(fields) - 1)])) for index in range(count)]
    b.only_if(b.compute("{0} != Py_None", BINT, subject), mismatch)
    rows = view_access.Rows(b, subject)
    b.only_if(b.compute(f"{{0}} == {count}", BINT, rows.stop), mismatch)
    return [rows.item(b, number(index)) for index in range(count)]


def _class_with_fields(b: Builder, node: ast.expr, attributes: list[str]) -> Extension | None:
    symbol = names.symbol_of(b, node)
    kind = symbol.type if isinstance(symbol, TypeSymbol) else None
    return kind if isinstance(kind, Extension) and all(map(kind.field, attributes)) else None


def _all(b: Builder, parts: list[ast.pattern], subjects: list[Value], mismatch: Block) -> Captures:
    captures: Captures = {}
    for part, subject in zip(parts, subjects, strict=True):
        found = _pattern(b, part, subject, mismatch)
        if twice := found.keys() & captures.keys():
            raise Problem(part, f"the pattern binds '{min(twice)}' twice")
        captures |= found
    return captures


def _items(b: Builder, parts: list[ast.pattern], tuple_or_none: Value, mismatch: Block) -> Captures:
    b.only_if(b.compute("{0} != Py_None", BINT, tuple_or_none), mismatch)
    items: list[Value] = [b.call(primitives.TUPLE_ITEM, tuple_or_none, number(index)) for index in range(len(parts))]
    return _all(b, parts, items, mismatch)


def _alternatives(b: Builder, alternatives: list[ast.pattern], subject: Value, mismatch: Block) -> Captures:
    matched = b.new_block()
    shared: Captures | None = None
    for alternative in alternatives:
        following = b.new_block()
        captures = _pattern(b, alternative, subject, following)
        shared = {name: b.temp(OBJECT) for name in captures} if shared is None else shared
        if captures.keys() != shared.keys():
            raise Problem(alternative, "alternative patterns bind different names")
        for name, value in captures.items():
            b.add(ops.Assign(shared[name].temps()[0], box(b, value)))
        b.goto(matched, following)
    b.goto(mismatch, matched)
    return shared or {}


def _is_wildcard(node: ast.pattern) -> bool:
    return isinstance(node, ast.MatchStar | ast.MatchAs) and not node.name and not getattr(node, "pattern", None)


def _sequence(b: Builder, parts: list[ast.pattern], subject: Value, mismatch: Block) -> Captures:
    count = len(parts)
    star = next((index for index, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    b.only_if(b.compute("ac_is_sequence({0})", BINT, subject), mismatch)
    if star is not None and count == 1 and _is_wildcard(parts[0]):
        return {}
    length = b.call(_LENGTH, subject)
    b.only_if(b.compute(f"{{0}} == {count}" if star is None else f"{{0}} >= {count - 1}", BINT, length), mismatch)
    if all(map(_is_wildcard, parts)):
        return {}
    if star is not None and _is_wildcard(parts[star]):  # the middle of a long sequence is never touched
        wanted = [(index, part) for index, part in enumerate(parts) if not _is_wildcard(part)]
        positions = [number(i) if i < star else b.compute(f"{{0}} - {count - i}", SSIZE, length) for i, _ in wanted]
        return _all(b, [part for _, part in wanted], [b.call(primitives.GET_INDEX, subject, at) for at in positions],
                    mismatch)
    items = [b.temp(OBJECT) for _ in parts]
    b.perform(primitives.unpack(count, star), subject, results=items)
    return _all(b, parts, list(items), mismatch)


def _mapping(b: Builder, node: ast.MatchMapping, subject: Value, mismatch: Block) -> Captures:
    b.only_if(b.compute("ac_is_mapping({0})", BINT, subject), mismatch)
    if node.keys:
        b.only_if(b.compute(f"{{0}} >= {len(node.keys)}", BINT, b.call(_LENGTH, subject)), mismatch)
    keys = build_tuple(b, [as_object(b, key) for key in node.keys])
    found = b.call(Primitive("match keys", "ac_match_keys({0}, {1})"), subject, keys)
    captures = _items(b, node.patterns, found, mismatch)
    if node.rest:
        captures[node.rest] = b.call(Primitive("match rest", "ac_match_rest({0}, {1})"), subject, keys)
    return captures
