"""Loops over `range`, `enumerate`, `zip`, `reversed`, a dict's views and bytes, without their iterators and tuples.

Each shortcut holds only if a test at the start of the loop says so: the name means the builtin, the object has the
exact type. Otherwise the call is made as written, and the same loop steps through its result.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Primitive
from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.lower import assignments, calls, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, build_tuple
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.iteration import Counting, Iteration, Objects, byte_at, nothing, range_parts, stepped
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import BINT, INT64, OBJECT, SSIZE

_IS_INT64 = Primitive("is int64", "ac_is_int64({0}, &{r1})", BINT, None, pure=True)
_NEXT_ENTRY = Primitive("next entry", "ac_next_entry({0}, &{1})", types.Struct("AcEntry", "AcEntry"),
                        "!{r}.key && PyErr_Occurred()", cold="ac_dicts_next({0}, &{1})", pure=True)
_DICT_LOOP = types.Struct("AcDictLoop", "AcDictLoop")
_CLASSES = {"range": "PyRange_Type", "enumerate": "PyEnum_Type", "zip": "PyZip_Type", "reversed": "PyReversed_Type"}
# The test for each, and its item {1}.
REVERSIBLE = {"list": ("PyList_CheckExact({0})", "AC_LIST_ITEMS({0})[{1}]"),
              "tuple": ("PyTuple_CheckExact({0})", "AC_TUPLE_ITEMS({0})[{1}]"),
              "str": ("PyUnicode_CheckExact({0}) && ac_is_ascii({0})", "ac_convert_latin1[AC_ASCII({0})[{1}]]")}
_SAFE_BOUND = 1 << 62  # sums of two such numbers do not overflow


def arity(target: ast.expr | None) -> int:
    """How many items the target takes apart; zero if that is not fixed."""
    if not isinstance(target, ast.Tuple | ast.List) or any(isinstance(item, ast.Starred) for item in target.elts):
        return 0
    return len(target.elts)


class BuiltinCall:
    """A call whose name has been looked up, and which is made only if the shortcut fails."""

    def __init__(self, b: Builder, node: ast.Call, name: str) -> None:
        self.node, self.name = node, name
        self.real, self.other = calls.builtin_or_other(b, node.func, name)

    def make(self, b: Builder, values: list[Value]) -> Value:
        outer, keywords = b.site, tuple(keyword.arg for keyword in self.node.keywords)
        code = f"{{0}} ? (PyObject *)&{_CLASSES[self.name]} : {{1}}"
        callee = b.copy(b.compute(code, types.OBJECT_ADDRESS, self.real, self.other), OBJECT)
        b.at(self.node)
        made = b.call(primitives.call(len(values), len(keywords)), callee, b.constant(keywords) if keywords else NULL,
                      *values)
        b.site = outer
        return made


class Shortcut(Iteration):
    """`source` and `position` serve both ways, so that the loop holds the same references in either."""

    guesses: Sequence[str] = ("",)  # for each part of an item

    def open(self, b: Builder, conditions: list[Value], rare: bool, quick: Callable[[], None],
             iterable: Callable[[], Value]) -> None:
        self.source, self.position, self.rare = b.temp(OBJECT), b.temp(SSIZE), rare
        self.holds = b.compute(" && ".join(f"{{{index}}}" for index in range(len(conditions))), BINT, *conditions)
        generic, ready = b.new_block(cold=rare), b.new_block()
        b.only_if(self.holds, generic, rare)
        quick()
        b.goto(ready, generic)
        self.step_through(b, iterable())
        b.enter(ready)

    def hold(self, b: Builder, source: Value, position: Value) -> None:
        b.add(ops.Assign(self.source, source))
        b.add(ops.Assign(self.position, position))

    def step_through(self, b: Builder, iterable: Value) -> None:
        objects = Objects.over(b, iterable)
        self.hold(b, objects.source, objects.position)

    def next_object(self, b: Builder, exhausted: Block) -> Value:
        return Objects(self.source, self.position).next(b, exhausted)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        """The next item by the shortcut; for a tuple, its items."""
        raise NotImplementedError

    def _either(self, b: Builder, exhausted: Block, split: Callable[[Value], list[Value]],
                first: Callable[[], None] = nothing) -> list[Value]:
        results = [b.temp(OBJECT) for _ in self.guesses]
        generic, done = b.new_block(cold=self.rare), b.new_block()
        b.only_if(self.holds, generic, self.rare)
        for quick in (True, False):
            values = self.parts(b, exhausted) if quick else [self.next_object(b, exhausted)]
            first()
            values = values if quick else split(values[0])
            for result, value, guess in zip(results, values, self.guesses, strict=True):
                result.guess = guess
                b.add(ops.Assign(result, box(b, value)))
            b.goto(done, generic if quick else done)
        return list(results)

    def next(self, b: Builder, exhausted: Block) -> Value:
        if len(self.guesses) == 1:
            return self._either(b, exhausted, lambda item: [item])[0]
        join, generic = Join(b), b.new_block(cold=self.rare)
        b.only_if(self.holds, generic, self.rare)
        join.arrive(build_tuple(b, [box(b, part) for part in self.parts(b, exhausted)]), generic)
        join.arrive(self.next_object(b, exhausted))
        return join.finish(OBJECT)

    def advance_with(self, b: Builder, target: ast.expr, exhausted: Block, first: Callable[[], None]) -> None:
        if len(self.guesses) == 1 or arity(target) != len(self.guesses):
            super().advance_with(b, target, exhausted, first)
            return
        assert isinstance(target, ast.Tuple | ast.List)
        site = b.site
        values = self._either(b, exhausted, lambda item: assignments.unpack(b, target, item), first)
        b.site = site
        assignments.assign_each(b, target.elts, values)


def _unboxed(b: Builder, value: Value, conditions: list[Value], bounded: bool = False) -> Value:
    """An int object as a C number, which means something only if the added conditions hold."""
    literal = literal_of(value)
    if type(literal) is int and abs(literal) < _SAFE_BOUND:
        return number(literal, INT64)
    raw = b.temp(INT64)
    conditions.append(b.perform(_IS_INT64, value, results=[raw]).results[0])
    if bounded:
        conditions.append(b.compute("ac_is_safe_stride({0}, 1)", BINT, raw))
    return raw


class Range(Shortcut):
    guesses = ("int",)

    def __init__(self, b: Builder, call: BuiltinCall, bounds: list[Value], reversal: BuiltinCall | None) -> None:
        conditions = [call.real, *([reversal.real] if reversal else [])]
        start, stop, step = range_parts([_unboxed(b, bound, conditions, bool(reversal)) for bound in bounds])
        if literal_of(step) not in (1, -1):
            conditions.append(b.compute("ac_is_safe_stride({0}, {1})", BINT, stop, step))

        def quick() -> None:
            self.counting = Counting(b, start, stop, step, INT64)
            if reversal:
                self.counting.reverse(b)
            self.source.nullable = True
            self.hold(b, NULL, number(0))

        def iterable() -> Value:
            made = call.make(b, bounds)
            return reversal.make(b, [made]) if reversal else made

        self.open(b, conditions, True, quick, iterable)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        return [self.counting.next(b, exhausted)]


class Enumerate(Shortcut):
    guesses = ("int", "")

    def __init__(self, b: Builder, call: BuiltinCall, values: list[Value]) -> None:
        conditions = [call.real]
        self.count = b.copy(_unboxed(b, values[1], conditions, True) if values[1:] else number(0), INT64)
        self.open(b, conditions, True, lambda: self.step_through(b, values[0]), lambda: call.make(b, values))

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        item = self.next_object(b, exhausted)
        return [stepped(b, self.count, "+"), item]


class Zip(Shortcut):
    def __init__(self, b: Builder, call: BuiltinCall, iterables: list[Value], keywords: list[Value]) -> None:
        """The only keyword is `strict`, with a literal value."""
        self.guesses = [""] * len(iterables)
        self.strict = any(map(literal_of, keywords))
        self.rest = [Objects(b.temp(OBJECT), b.temp(SSIZE)) for _ in iterables[1:]]

        def keep(own: Objects, source: Value, position: Value) -> None:
            b.add(ops.Assign(own.source.temps()[0], source))
            b.add(ops.Assign(own.position, position))

        def quick() -> None:
            self.step_through(b, iterables[0])
            for own, each in zip(self.rest, iterables[1:], strict=True):
                objects = Objects.over(b, each)
                keep(own, objects.source, objects.position)

        def iterable() -> Value:
            for own in self.rest:
                keep(own, NONE, number(0))
            return call.make(b, [*iterables, *keywords])

        self.open(b, [call.real], True, quick, iterable)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        ends = [b.new_block() if self.strict else exhausted for _ in self.guesses]
        items = [self.next_object(b, ends[0])]
        items += [each.next(b, end) for each, end in zip(self.rest, ends[1:], strict=True)]
        if self.strict:
            resume, b.block = b.block, ends[0]
            for index, each in enumerate(self.rest, 1):
                each.next(b, ended := b.new_block())
                self._uneven(b, index, "longer", ends[index])
                self._uneven(b, index, "shorter", ended)
            b.goto(exhausted, resume)
        return items

    @staticmethod
    def _uneven(b: Builder, index: int, how: str, following: Block) -> None:
        others = f"arguments 1-{index}" if index > 1 else "argument 1"
        code = f'ac_error_set(PyExc_ValueError, "zip() argument {index + 1} is {how} than {others}")'
        b.perform(Primitive("uneven", code, None, ops.ALWAYS))
        b.goto(following, following)


class Reversed(Shortcut):
    def __init__(self, b: Builder, call: BuiltinCall, items: Value, expected: str) -> None:
        test, self.item = REVERSIBLE[expected or "list"]
        self.open(b, [call.real, b.compute(test, BINT, items)], expected in ("list", "tuple"),
                  lambda: self.hold(b, items, b.compute("AC_SIZE({0}) - 1", SSIZE, items)),
                  lambda: call.make(b, [items]))

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        b.only_if(b.compute("(size_t){1} < (size_t)AC_SIZE({0})", BINT, self.source, self.position), exhausted)
        primitive = Primitive("list item", f"Py_NewRef({self.item})", fails=None, pure=True)
        return [b.call(primitive, self.source, stepped(b, self.position, "-"))]


class ExpectedBytes(Shortcut):
    guesses = ("int",)

    def __init__(self, b: Builder, data: Value) -> None:
        self.open(b, [b.compute("PyBytes_CheckExact({0})", BINT, data)], True, lambda: self.hold(b, data, number(0)),
                  lambda: data)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        b.only_if(b.compute("{1} < AC_SIZE({0})", BINT, self.source, self.position), exhausted)
        return [byte_at(b, self.source, stepped(b, self.position, "+"))]


class Entries(Shortcut):
    """`members` are those of an entry that the loop takes: "key", "value" or both."""

    def __init__(self, b: Builder, mapping: Value, members: Sequence[str], expected: bool,
                 iterable: Callable[[], Value]) -> None:
        self.members, self.guesses = members, [""] * len(members)
        self.loop = b.copy(Const("(AcDictLoop){0}", _DICT_LOOP))

        def quick() -> None:
            b.add(ops.Assign(self.loop, b.compute("ac_dict_loop({0})", _DICT_LOOP, mapping)))
            self.hold(b, mapping, number(0))

        self.open(b, [b.compute("PyDict_CheckExact({0})", BINT, mapping)], expected, quick, iterable)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        entry = b.call(_NEXT_ENTRY, self.source, self.loop)
        b.only_if(b.compute("{0}.key != NULL", BINT, entry), exhausted)
        # The dict is an operand so that it outlives the borrowed entry.
        return [b.call(Primitive(member, f"Py_NewRef({{0}}.{member})", fails=None, pure=True), entry, self.source)
                for member in self.members]
