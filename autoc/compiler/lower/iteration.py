"""The ways to step through an iterable. `start` picks one and evaluates what it needs."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Temp, Value, literal_of
from autoc.compiler.lower import access, assignments, calls, names, primitives, suspension
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, coerce, element_of, size_of
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.module import NULL
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, INT64, OBJECT, SSIZE, Array, Int, Pointer, Type

IS_INT64 = Primitive("is int64", "ac_is_int64({0}, &{r1})", BINT, None, pure=True)


class Iteration:
    def advance(self, b: Builder, target: ast.expr, exhausted: Block) -> None:
        """Assign the next item to the target, or go to `exhausted`."""
        assignments.assign(b, target, self.next(b, exhausted))

    def next(self, b: Builder, exhausted: Block) -> Value:
        raise NotImplementedError


class Objects(Iteration):
    """Exact sequences go by position, and anything else by its iterator."""

    def __init__(self, source: Value, position: Temp) -> None:
        self.source, self.position = source, position

    @staticmethod
    def over(b: Builder, iterable: Value) -> Objects:
        position = b.temp(SSIZE)
        return Objects(b.perform(primitives.ITERATE, iterable, results=[position]).results[0], position)

    def next(self, b: Builder, exhausted: Block) -> Value:
        item = b.call(primitives.NEXT, self.source, self.position)
        b.end(ops.Branch(item, following := b.new_block(), exhausted), following)
        return item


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
        code = "{2} > 0 ? {0} < {1} : {0} > {1}" if not isinstance(step, int) else "{0} < {1}" if step > 0 else "{0} > {1}"
        return b.compute(code, BINT, self.counter, limit, self.step)

    def next(self, b: Builder, exhausted: Block) -> Value:
        b.only_if(self.remains(b, self.limit), exhausted)
        index = b.copy(self.counter, self.visible)
        b.add(ops.Assign(self.counter, b.compute("{0} + {1}", self.counter.type, self.counter, self.step)))
        return self.item(b, index)

    def item(self, b: Builder, index: Value) -> Value:
        return index


class Elements(Counting):
    def __init__(self, b: Builder, base: Value, start: Value, stop: Value, step: Value) -> None:
        super().__init__(b, start, stop, step, SSIZE)
        self.base = base

    def item(self, b: Builder, index: Value) -> Value:
        return b.read(element_of(self.base, index))


class Characters(Counting):
    def __init__(self, b: Builder, text: Value) -> None:
        self.text = b.copy(text)
        b.check("{0} == Py_None", "TypeError", "'NoneType' object is not iterable", text)
        super().__init__(b, number(0), b.compute("PyUnicode_GET_LENGTH({0})", SSIZE, text), number(1), SSIZE)

    def item(self, b: Builder, index: Value) -> Value:
        return b.compute("PyUnicode_READ_CHAR({0}, {1})", types.UCS4, self.text, index)


class Range(Iteration):
    """`range` of objects: a count when it is the real one and the bounds are small, and otherwise like any call."""

    def __init__(self, b: Builder, node: ast.Call, real: Value, other: Value, bounds: list[Value]) -> None:
        self.source = b.temp(OBJECT)
        self.source.nullable = True
        position, generic, ready = b.temp(SSIZE), b.new_block(cold=True), b.new_block()
        raw: list[Value] = []
        conditions = [real]
        for bound in bounds:
            if type(literal := literal_of(bound)) is int and abs(literal) < 1 << 62 and (literal or len(raw) < 2):
                raw.append(number(literal, INT64))
            else:
                raw.append(value := b.temp(INT64))
                conditions.append(b.perform(IS_INT64, bound, results=[value]).results[0])
        start, stop, step = _three(raw)
        if literal_of(step) not in (1, -1):
            conditions.append(b.compute("ac_is_safe_stride({0}, {1})", BINT, stop, step))
        self.counting = Counting(b, start, stop, step, INT64)
        all_hold = " && ".join(f"{{{index}}}" for index in range(len(conditions)))
        b.only_if(b.compute(all_hold, BINT, *conditions), generic, rare=True)
        b.add(ops.Assign(self.source, NULL))
        b.add(ops.Assign(position, number(0)))
        b.goto(ready, generic)
        callee = b.compute("{0} ? (void *)&PyRange_Type : (void *){1}", types.VOID_POINTER, real, other)
        b.at(node)
        objects = Objects.over(b, calls.call_objects(b, b.copy(callee, OBJECT), bounds))
        b.add(ops.Assign(self.source, objects.source))
        b.add(ops.Assign(position, objects.position))
        b.enter(ready)
        self.objects = Objects(self.source, position)

    def next(self, b: Builder, exhausted: Block) -> Value:
        join, generic = Join(b), b.new_block(cold=True)
        b.only_if(b.compute("!{0}", BINT, self.source), generic, rare=True)
        join.arrive(box(b, self.counting.next(b, exhausted)), generic)
        join.arrive(self.objects.next(b, exhausted))
        item = join.finish(OBJECT)
        item.temps()[0].guess = "int"
        return item


class Enumerate(Iteration):
    """`for i, x in enumerate(items)` with no tuples."""

    def __init__(self, b: Builder, node: ast.Call) -> None:
        self.real, other = calls.builtin_or_other(b, node.func, "enumerate")
        self.inner: Iteration
        if b.cython:
            self.inner = start(b, node.args[0], None)
        else:
            items = b.expression(node.args[0])
            b.at(node)
            join, generic = Join(b), b.new_block(cold=True)
            b.only_if(self.real, generic, rare=True)
            join.arrive(items, generic)
            join.arrive(calls.call_objects(b, other, [items]))
            self.inner = Objects.over(b, join.finish(OBJECT))
        self.count = b.copy(number(0), types.LENGTH)

    def advance(self, b: Builder, target: ast.expr, exhausted: Block) -> None:
        assert isinstance(target, ast.Tuple | ast.List)
        item = self.inner.next(b, exhausted)
        index = b.copy(self.count)
        b.add(ops.Assign(self.count, b.compute("{0} + 1", SSIZE, self.count)))
        pair: list[Value] = [index, item]
        if not b.cython:
            pair = [b.temp(OBJECT), b.temp(OBJECT)]
            pair[0].temps()[0].guess = "int"
            generic, done = b.new_block(cold=True), b.new_block()
            b.only_if(self.real, generic, rare=True)
            for quick in (True, False):
                values = [box(b, index), item] if quick else assignments.unpack(b, target, item)
                for part, value in zip(pair, values, strict=True):
                    b.add(ops.Assign(part.temps()[0], value))
                b.goto(done, generic if quick else done)
        assignments.assign_each(b, target.elts, pair)


def _three(bounds: list[Value]) -> tuple[Value, Value, Value]:
    start, stop, step = [*([number(0)] if len(bounds) == 1 else []), *bounds, number(1)][:3]
    return start, stop, step


def _is_call_of(b: Builder, node: ast.expr, name: str, counts: tuple[int, ...]) -> bool:
    return (isinstance(node, ast.Call) and names.builtin_name(b, node.func) == name and calls.is_positional(node)
            and len(node.args) in counts)


def _target_type(b: Builder, target: ast.expr | None) -> Type | None:
    storage = names.declared_storage(b, target.id) if isinstance(target, ast.Name) and b.cython else None
    return storage.type if storage else None


def _c_range(b: Builder, bounds: list[Value], wanted: Type | None, backwards: bool) -> Counting | None:
    """A C loop, if the variable or the bounds are C integers."""
    if not isinstance(wanted, Int) and not all(isinstance(bound.type, Int) for bound in bounds):
        return None
    kinds = [kind for kind in (wanted, *(bound.type for bound in bounds)) if isinstance(kind, Int)]
    step = literal_of(_three(bounds)[2])
    huge = any(not kind.signed and kind.bits >= 64 for kind in kinds) and not backwards and (
        isinstance(step, int) and step > 0)
    kind = types.ULONG_LONG if huge and not (isinstance(wanted, Int) and wanted.signed) else INT64
    first, stop, stride = _three([coerce(b, bound, (wanted if bound.is_object and isinstance(wanted, Int) and (
        wanted.signed and index < 2) else None) or kind) for index, bound in enumerate(bounds)])
    if step is NOT_LITERAL or step == 0:
        b.check("{0} == 0", "ValueError", "range() arg 3 must not be zero", stride)
    if backwards:
        length = b.compute("ac_range_length({0}, {1}, {2})", INT64, first, stop, stride)
        first, stop, stride = (
            b.compute("{0} + ({1} - 1) * {2}", INT64, first, length, stride),
            b.compute("{0} - {1}", INT64, first, stride),
            number(-step) if isinstance(step, int) else b.compute("-{0}", INT64, stride))
    counting = Counting(b, first, stop, stride, kind)
    if isinstance(wanted, Int):
        counting.visible = wanted
    elif not huge:
        counting.visible = types.LONG
    return counting


def _c_elements(b: Builder, node: ast.expr) -> Iteration | Value:
    """An iteration over a C array or a slice of one; otherwise the iterable's value."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        b.at(node)
        target = access.locate(b, node)
        if not isinstance(target, access.CSlice):
            return target.load(b)
        if target.step is None:
            first, count = target.extent(b)
            return Elements(b, first, number(0), count, number(1))
        step = b.expression(target.step)
        stride, kind = literal_of(step), target.base.type
        size = size_of(kind) if isinstance(kind, Array) and kind.size is not None else None
        if not isinstance(stride, int) or not stride:
            raise Problem(target.step, "the step of a slice of a C array must be a constant other than zero")
        last = size and b.compute("{0} - 1", SSIZE, size)
        begin, end = (number(0), size) if stride > 0 else (last, number(-1))
        begin, end = target.start or begin, target.stop or end
        if begin is None or end is None:
            raise Problem(node, "a slice of a pointer needs an end")
        return Elements(b, target.base, begin, end, step)
    value = b.expression(node)
    if isinstance(value.type, Array) and value.type.size is not None:
        return Elements(b, value, number(0), size_of(value.type), number(1))
    if isinstance(value.type, Pointer | Array) and not types.is_chars(value.type):
        raise Problem(node, "a loop over a pointer needs a slice with an end, such as p[:n]")
    return value


def start(b: Builder, node: ast.expr, target: ast.expr | None, statement: ast.AST | None = None) -> Iteration:
    wanted = _target_type(b, target)
    backwards = b.cython and isinstance(node, ast.Call) and _is_call_of(b, node, "reversed", (1,)) and _is_call_of(
        b, node.args[0], "range", (1, 2, 3))
    call = node.args[0] if backwards and isinstance(node, ast.Call) else node
    if isinstance(call, ast.Call) and _is_call_of(b, call, "range", (1, 2, 3)):
        real, other = calls.builtin_or_other(b, call.func, "range")
        bounds = [b.expression(bound) for bound in call.args]
        if counting := _c_range(b, bounds, wanted, backwards):
            return counting
        bounds = [box(b, bound) for bound in bounds]
        if not backwards:
            return Range(b, call, real, other, bounds)
        made = calls.call_objects(b, names.load_global(b, "range"), bounds)
        return Objects.over(b, calls.call_objects(b, names.load_global(b, "reversed"), [made]))
    if (isinstance(node, ast.Call) and _is_call_of(b, node, "enumerate", (1,)) and isinstance(target, ast.Tuple)
            and len(target.elts) == 2 and not any(isinstance(item, ast.Starred) for item in target.elts)):
        return Enumerate(b, node)
    iterable = _c_elements(b, node) if b.cython else b.expression(node)
    if isinstance(iterable, Iteration):
        return iterable
    if b.cython and iterable.type is types.STR and isinstance(target, ast.Name) and not isinstance(wanted, types.Object):
        return Characters(b, iterable)
    if isinstance(iterable.type, types.Number):
        raise Problem(node, f"cannot loop over a value of type '{iterable.type}'")
    b.at(statement or node, node)
    return Objects.over(b, box(b, iterable))
