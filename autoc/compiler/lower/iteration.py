"""The ways to step through an iterable. `iterables.start` picks one and evaluates what it needs."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Primitive
from autoc.compiler.ir.values import Place, Temp, Value, literal_of, plain
from autoc.compiler.lower import assignments, facts, primitives, sequences, suspension
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, c_cast, element_of, spelled
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, INT64, OBJECT, SSIZE, Int, Pointer, Type

BYTE_AT = "(unsigned char)((PyBytesObject *){0})->ob_sval[{1}]"
_NEXT_OF = {name: primitives.NEXT._replace(code=f"ac_next_of_{name}({{0}}, &{{1}})")
            for name in ("tuple", "str", "iterator")}
_START = Primitive("iterate", "({r1} = 0, Py_NewRef({0}))", fails=None, pure=True)
_NEXT_MEMBER = Primitive("next member", "ac_next_member({0}, &{1}, {2})", fails="!{r} && PyErr_Occurred()")
_NOT_ITERABLE = "'NoneType' object is not iterable"


def nothing() -> None:
    pass


class Iteration:
    def counted(self) -> Counting | None:
        """What ends the loop, if it is the first thing that a trip tests."""
        return None

    def advance(self, b: Builder, target: ast.expr, exhausted: Block) -> None:
        """Assign the next item to the target, or go to `exhausted`."""
        self.advance_with(b, target, exhausted, nothing)

    def advance_with(self, b: Builder, target: ast.expr, exhausted: Block, first: Callable[[], None]) -> None:
        """The same, with `first` between taking the item and assigning it."""
        item = self.next(b, exhausted)
        first()
        assignments.assign(b, target, item)

    def next(self, b: Builder, exhausted: Block) -> Value:
        raise NotImplementedError

    def pace(self) -> Value | None:
        """An integer that moves by one with each item, if there is one."""
        return None


class Objects(Iteration):
    """Exact sequences go by position, and anything else by its iterator."""

    more: tuple[Value, ...] = ()  # further operands of a step

    def __init__(self, source: Value, position: Temp, expected: str = "") -> None:
        self.source, self.position, self.step = source, position, _NEXT_OF.get(expected, primitives.NEXT)

    @staticmethod
    def over(b: Builder, iterable: Value, expected: str = "") -> Objects:
        position = b.temp(SSIZE)
        return Objects(b.perform(primitives.ITERATE, iterable, results=[position]).results[0], position, expected)

    def next(self, b: Builder, exhausted: Block) -> Value:
        item = b.call(self.step, self.source, self.position, *self.more)
        b.end(ops.Branch(item, following := b.new_block(), exhausted), following)
        return item


class Items(Objects):
    """Those of an exact list or tuple."""

    def __init__(self, b: Builder, array: Value) -> None:
        super().__init__(*_started(b, array))
        self.array = b.viewed(self.source, array.type)

    def next(self, b: Builder, exhausted: Block) -> Value:
        b.only_if(b.compute("{1} < AC_SIZE({0})", BINT, self.source, self.position), exhausted)
        return sequences.item_at(b, self.array, stepped(b, self.position, "+"))

    def pace(self) -> Value | None:
        return self.position


class Members(Objects):
    """Those of an exact set or frozenset."""

    def __init__(self, b: Builder, members: Value) -> None:
        super().__init__(*_started(b, members))
        self.step, self.more = _NEXT_MEMBER, (b.compute("PySet_GET_SIZE({0})", SSIZE, members),)


def _started(b: Builder, container: Value) -> tuple[Value, Temp]:
    """A container that is its own source, and the position before its first item."""
    sequences.refuse_none(b, container, _NOT_ITERABLE)
    position = b.temp(SSIZE)
    return b.perform(_START, container, results=[position]).results[0], position


class MutableBytes(Iteration):
    """Those of an exact bytearray, which the loop may resize."""

    def __init__(self, b: Builder, data: Value, wanted: Type | None) -> None:
        sequences.refuse_none(b, data, _NOT_ITERABLE)
        self.data, self.wanted, self.position = held(b, data), wanted, b.copy(number(0), SSIZE)

    def next(self, b: Builder, exhausted: Block) -> Value:
        b.only_if(b.compute("{1} < AC_SIZE({0})", BINT, self.data, self.position), exhausted)
        byte = b.copy(Place("{0}[{1}]", (sequences.bytes_of(b, self.data), stepped(b, self.position, "+")), types.BYTE))
        return _as_wanted(b, byte, self.wanted)

    def pace(self) -> Value | None:
        return self.position


class Asynchronous(Iteration):
    def __init__(self, iterator: Value) -> None:
        self.iterator = iterator

    @staticmethod
    def over(b: Builder, iterable: Value) -> Asynchronous:
        return Asynchronous(b.call(Primitive("async iterator", "ac_generator_aiter({0})"), iterable))

    def next(self, b: Builder, exhausted: Block) -> Value:
        suspension.require_coroutine(b, "'async for'")
        item = b.temp(OBJECT)

        def wait() -> None:
            awaitable = b.call(Primitive("async next", "ac_generator_anext({0})"), self.iterator)
            b.add(ops.Assign(item, suspension.delegate(b, awaitable)))

        def failed() -> None:
            b.branch(b.compute("ac_swallow(PyExc_StopAsyncIteration)", BINT), exhausted, other := b.new_block())
            b.block = other

        b.protect(wait, None, failed)
        return item


class Counting(Iteration):
    """C integers from `counter` up or down to `stop`, which is left out."""

    def __init__(self, b: Builder, start: Value, stop: Value, step: Value, kind: Type) -> None:
        self.counter = b.copy(start, kind)
        self.stop, self.step = stop, step
        self.visible = kind  # the type that the loop's variable gets
        self.limit = stop  # where the inner loop pauses; see `loops`

    def remains(self, b: Builder, limit: Value) -> Value:
        step = literal_of(self.step)
        up, down = "{0} < {1}", "{0} > {1}"
        code = (up if step > 0 else down) if isinstance(step, int) else f"{{2}} > 0 ? {up} : {down}"
        return b.compute(code, BINT, self.counter, limit, self.step)

    def counted(self) -> Counting | None:
        return self

    def pace(self) -> Value | None:
        return self.counter if literal_of(self.step) in (1, -1) else None

    def reverse(self, b: Builder) -> None:
        first, step, literal = self.counter, self.step, literal_of(self.step)
        length = b.compute("ac_range_length({0}, {1}, {2})", INT64, first, self.stop, step)
        self.counter = b.compute("{0} + ({1} - 1) * {2}", INT64, first, length, step)
        self.limit = self.stop = b.compute("{0} - {1}", INT64, first, step)
        self.step = number(-literal, INT64) if isinstance(literal, int) else b.compute("-(int64_t){0}", INT64, step)

    def next(self, b: Builder, exhausted: Block) -> Value:
        b.only_if(self.remains(b, self.limit), exhausted)
        index = b.copy(self.counter, self.visible)
        b.add(ops.Assign(self.counter, b.compute("{0} + {1}", self.counter.type, self.counter, self.step)))
        return self.item(b, index)

    def item(self, b: Builder, index: Value) -> Value:
        return index


class Together(Counting):
    """`zip` of iterations that count from zero."""

    def __init__(self, b: Builder, parts: Sequence[Counting]) -> None:
        self.parts, stop = parts, parts[0].stop
        for part in parts[1:]:
            stop = b.compute("{1} < {0} ? {1} : {0}", SSIZE, stop, part.stop)
        super().__init__(b, number(0), stop, number(1), SSIZE)

    def advance_with(self, b: Builder, target: ast.expr, exhausted: Block, first: Callable[[], None]) -> None:
        assert isinstance(target, ast.Tuple | ast.List)
        index = self.next(b, exhausted)
        items = [part.item(b, index) for part in self.parts]
        first()
        assignments.assign_each(b, target.elts, items)


class Elements(Counting):
    def __init__(self, b: Builder, base: Value, start: Value, stop: Value, step: Value) -> None:
        super().__init__(b, start, stop, step, SSIZE)
        self.base = base
        self.element = element_of(base, start).type
        self.by_address = False

    def item(self, b: Builder, index: Value) -> Value:
        place = element_of(self.base, index)
        return b.compute("&{0}", Pointer(self.element), place) if self.by_address else b.read(place)

    def packed(self, b: Builder) -> Value:
        """A copy of the elements as bytes, for a generator, which may outlive the array."""
        if types.needs_construction(self.element):
            raise Problem(None, "a generator expression cannot go through an array of C++ objects; use a loop")
        count = b.compute("ac_range_length({0}, {1}, {2})", SSIZE, self.counter, self.stop, self.step)
        size = f"sizeof({spelled(self.element)})"
        made = b.call(Primitive("bytes", f"PyBytes_FromStringAndSize(NULL, {{0}} * {size})", pure=True), count)
        copy = f"memcpy(PyBytes_AS_STRING({{0}}) + {{1}} * {size}, &{{2}}[{{3}} + {{1}} * {{4}}], {size})"

        def copy_one(index: Value) -> None:
            b.perform(primitives.c_operation(copy, None), made, index, self.base, self.counter, self.step)

        b.count(count, copy_one)
        return made

    @staticmethod
    def unpacked(b: Builder, data: Value, element: Type) -> Elements:
        base = b.compute(f"({spelled(Pointer(element))})PyBytes_AS_STRING({{0}})", Pointer(element), data)
        count = b.compute(f"AC_SIZE({{0}}) / sizeof({spelled(element)})", SSIZE, data)
        return Elements(b, base, number(0), count, number(1))


class Characters(Counting):
    def __init__(self, b: Builder, text: Value) -> None:
        self.text = held(b, text)
        self.character = types.CHARACTER if isinstance(text, facts.Inferred) else sequences.character_type(b, text)
        b.check("{0} == Py_None", "TypeError", _NOT_ITERABLE, text)
        self.width = b.compute("PyUnicode_KIND({0})", types.INT, text)
        self.data = b.compute("PyUnicode_DATA({0})", types.VOID_POINTER, text)
        super().__init__(b, number(0), b.compute("PyUnicode_GET_LENGTH({0})", SSIZE, text), number(1), SSIZE)

    def item(self, b: Builder, index: Value) -> Value:
        """The str is named so that it lives as long as the loop."""
        return b.compute(sequences.READ_CHARACTER, self.character, self.width, self.data, index, self.text)


class Bytes(Counting):
    def __init__(self, b: Builder, data: Value, wanted: Type | None) -> None:
        self.data, self.wanted = held(b, data), wanted
        b.check("{0} == Py_None", "TypeError", _NOT_ITERABLE, data)
        super().__init__(b, number(0), b.compute("AC_SIZE({0})", SSIZE, data), number(1), SSIZE)

    def item(self, b: Builder, index: Value) -> Value:
        return _as_wanted(b, byte_at(b, self.data, index), self.wanted)


class Backwards(Iteration):
    """`reversed` of an exact list or tuple."""

    def __init__(self, b: Builder, items: Value) -> None:
        self.items = held(b, items)
        sequences.refuse_none(b, items, "'NoneType' object is not reversible")
        self.position = b.copy(b.compute("AC_SIZE({0}) - 1", SSIZE, items))

    def next(self, b: Builder, exhausted: Block) -> Value:
        b.only_if(b.compute("(size_t){1} < (size_t)AC_SIZE({0})", BINT, self.items, self.position), exhausted)
        return sequences.item_at(b, self.items, stepped(b, self.position, "-"))

    def pace(self) -> Value | None:
        return self.position


class Converted(Iteration):
    def __init__(self, inner: Iteration, convert: Callable[[Value], Value]) -> None:
        self.inner, self.convert = inner, convert

    def next(self, b: Builder, exhausted: Block) -> Value:
        return self.convert(self.inner.next(b, exhausted))

    def pace(self) -> Value | None:
        return self.inner.pace()


class Numbered(Iteration):
    """`enumerate` of the Cython language, which leaves the items their C types."""

    def __init__(self, b: Builder, inner: Iteration, first: Value) -> None:
        self.inner, self.count = inner, b.copy(first, types.LENGTH)
        self.follows = inner if isinstance(inner, Counting) and literal_of(inner.step) == 1 else None
        if self.follows:  # then the count is a distance from its counter
            self.count = b.compute("{0} - {1} - 1", types.LENGTH, self.count, self.follows.counter)

    def counted(self) -> Counting | None:
        return self.inner.counted()

    def _number(self, b: Builder) -> Value:
        if self.follows:
            return facts.Count(b.compute("{0} + {1}", types.LENGTH, self.follows.counter, self.count), types.LENGTH)
        return facts.Count(stepped(b, self.count, "+"), types.LENGTH)

    def advance_with(self, b: Builder, target: ast.expr, exhausted: Block, first: Callable[[], None]) -> None:
        assert isinstance(target, ast.Tuple | ast.List)
        if not is_nested(target):
            item = self.inner.next(b, exhausted)
            first()
            assignments.assign_each(b, target.elts, [self._number(b), item])
            return

        def count() -> None:
            first()
            assignments.assign(b, target.elts[0], self._number(b))

        self.inner.advance_with(b, target.elts[1], exhausted, count)


def is_nested(target: ast.Tuple | ast.List) -> bool:
    """Like `i, (a, b)`, where the inner iteration can assign the parts of its item with no tuple."""
    return isinstance(target.elts[0], ast.Name) and isinstance(target.elts[1], ast.Tuple | ast.List)


def _as_wanted(b: Builder, byte: Value, wanted: Type | None) -> Value:
    """A variable that is a C integer gets each byte as its own type reads it."""
    return c_cast(b, byte, wanted) if isinstance(wanted, Int) else box(b, byte) if wanted else byte


def held(b: Builder, value: Value) -> Value:
    """An object as it is now, for the length of a loop. A temporary is that already, and may borrow from a variable."""
    return value if b.gil and isinstance(plain(value), Temp) else b.copy(value)


def byte_at(b: Builder, data: Value, index: Value) -> Value:
    kind = types.BYTE if b.cython else INT64
    return b.compute(BYTE_AT, kind, data, index)


def stepped(b: Builder, counter: Temp, sign: str) -> Value:
    """Move a counter by one, and give what it was."""
    before = b.copy(counter)
    b.add(ops.Assign(counter, b.compute(f"{{0}} {sign} 1", counter.type, counter)))
    return before


def range_parts(bounds: list[Value]) -> tuple[Value, Value, Value]:
    start, stop, step = [*([number(0)] if len(bounds) == 1 else []), *bounds, number(1)][:3]
    return start, stop, step
