"""Standard containers: loops over them, and conversions to and from Python's, each in a function of its own."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import NEGATIVE, NULL, Block, Primitive
from autoc.compiler.ir.values import Place, Value
from autoc.compiler.lower import assignments, c_strings, names, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, build_tuple, coerce, has_known_width, is_temporary, maker_of, spelled
from autoc.compiler.lower.cpp import values, variables
from autoc.compiler.lower.facts import Ephemeral
from autoc.compiler.lower.inference import Inference
from autoc.compiler.lower.iteration import Counting, Iteration, Objects
from autoc.compiler.lower.shortcuts import Entries
from autoc.compiler.semantics import types
from autoc.compiler.semantics.cpp_classes import Candidate, CppClass, Opaque
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import check_storable
from autoc.compiler.semantics.types import BINT, INT, OBJECT, SSIZE, CppType, Pointer, Reference, Throws, Type

_CONTIGUOUS = ("std::vector", "std::string", "std::string_view", "std::array", "std::span")
_SET_ITEM = Primitive("set new item", "PyList_SET_ITEM({0}, {1}, {2})", None, None, steals=(2,), pure=True)


def is_contiguous(kind: CppClass) -> bool:
    """Then `x[i]` is plain memory, and finding it has no effects."""
    return kind.declaration.c_name in _CONTIGUOUS and not any(
        argument.alias == "bool" for argument in kind.arguments[:1])


class Iterators(Iteration):
    """As in Cython, `end()` is asked on every trip, and the iterator has moved on when the body runs."""

    def __init__(self, b: Builder, container: Value, item: Type, ends: tuple[str, str] = ("begin", "end"),
                 throws: Throws | None = None) -> None:
        self.container, self.item_type, self.end, self.throws = container, item, ends[1], throws
        reference = primitives.escaped(Reference(container.type).declare())
        exact = Opaque("iterator", f"autoc::Bare<decltype(std::declval<{reference}>().{ends[0]}())>")
        self.iterator = values.construct(b, exact, f"{{0}}.{ends[0]}()", [container], throws)

    def current(self, b: Builder, exhausted: Block) -> Value:
        operands = self.iterator, self.container
        b.only_if(values.evaluate(b, f"({{0}} != {{1}}.{self.end}())", operands, BINT, self.throws), exhausted)
        if isinstance(self.item_type, CppType | types.Struct):
            return values.referred_to(b, self.item_type, "*{0}", operands, self.throws)[0]
        return values.evaluate(b, "*{0}", operands, self.item_type.qualified(False), self.throws)

    def step(self, b: Builder) -> None:
        values.perform(b, "++{0}", [self.iterator], self.throws)

    def advance(self, b: Builder, target: ast.expr, exhausted: Block) -> None:
        assignments.assign(b, target, self.current(b, exhausted))
        self.step(b)

    def next(self, b: Builder, exhausted: Block) -> Value:
        item = b.snapshot(self.current(b, exhausted))
        self.step(b)
        return item


class Indexes(Counting):
    """By position, so that a short body needs no poll, and a container that grows or shrinks does no harm."""

    def __init__(self, b: Builder, container: Value, item: Type) -> None:
        super().__init__(b, number(0), number(sys.maxsize, SSIZE), number(1), SSIZE)
        self.container, self.item_type = container, item

    def remains(self, b: Builder, limit: Value) -> Value:
        size = b.compute("{0}.size()", SSIZE, self.container)
        return b.compute("{0} < Py_MIN({1}, {2})", BINT, self.counter, limit, size)  # one test, so that it vectorises

    def item(self, b: Builder, index: Value) -> Value:
        return b.read(Place("{0}[{1}]", (self.container, index), self.item_type))


def _nullary(kind: Type, name: str) -> Candidate | None:
    return next((each for each in kind.methods(name) if each.takes(0)), None) if isinstance(kind, CppClass) else None


def loop(b: Builder, container: Value, backwards: bool = False) -> Iteration:
    kind = container.type
    wanted = ("rbegin", "rend") if backwards else ("begin", "end")
    first, last = (_nullary(kind, name) for name in wanted)
    if not first or not last:
        raise Problem(None, f"cannot loop over '{kind}', which needs {wanted[0]}() and {wanted[1]}()")
    iterator = types.referent(first.pattern.returns)
    used = [first, last, *filter(None, (_nullary(iterator, name) for name in ("operator*", "operator++")))]
    if not all(each.pattern.nogil for each in used):
        b.need_gil(f"a loop over '{kind}', whose methods are not nogil,")
    if isinstance(iterator, Pointer):
        item = iterator.target
    elif star := _nullary(iterator, "operator*"):
        item = types.referent(star.pattern.returns)
    else:
        raise Problem(None, f"cannot loop over '{kind}', since '{iterator}' has no operator*")
    if not isinstance(container, values.Temporary):  # the body may change what the expression names
        container = values.referred_to(b, kind, "{0}", [container])[0]
    if isinstance(kind, CppClass) and is_contiguous(kind) and not backwards:
        return Indexes(b, container, item)
    throws = next(filter(None, (each.pattern.throws for each in used)), None)
    return Iterators(b, container, item, (first.c_name, last.c_name), throws)


def _each(b: Builder, steps: Iteration, body: Callable[[Value], None]) -> None:
    head, done = b.new_block(), b.new_block()
    b.enter(head)
    body(steps.current(b, done) if isinstance(steps, Iterators) else steps.next(b, done))
    if isinstance(steps, Iterators):
        steps.step(b)
    b.goto(head, done)


def _copies_type(b: Builder, item: Type) -> Type:
    b.program.need_header("<vector>")
    return Opaque("items", f"std::vector<{item.qualified(False).declare()}>")


def packed(b: Builder, container: Value) -> tuple[Value, Type]:
    """A copy of the items for a generator expression, which may outlive the container; and their type."""
    steps = loop(b, container)
    assert isinstance(steps, Iterators | Indexes)
    made = variables.new_box(b, kind := _copies_type(b, steps.item_type))
    copies = variables.in_box(made, kind)

    def append(item: Value) -> None:
        values.perform(b, "{0}.push_back({1})", [copies, item], values.TRANSLATED)

    _each(b, steps, append)
    return made, types.Held(steps.item_type.qualified(False))


def unpacked(b: Builder, made: Value, item: Type) -> Iteration:
    return Indexes(b, variables.in_box(made, _copies_type(b, item)), item)


def members_of(pair: Value, kinds: tuple[Type, ...]) -> list[Place]:
    return [Place(f"{{0}}.{name}", (pair,), kind) for name, kind in zip(("first", "second"), kinds, strict=True)]


def unpack(b: Builder, targets: list[ast.expr], pair: Value) -> list[Value]:
    """The members of a pair. As in Cython, an undeclared variable gets a Python object rather than a C++ one."""
    assert isinstance(pair.type, CppType)
    items = []
    for target, member in zip(targets, members_of(pair, pair.type.items), strict=True):
        storage = names.declared_storage(b, target.id) if isinstance(target, ast.Name) else None
        as_object = isinstance(target, ast.Name) and (storage is None or isinstance(storage.type, types.Object))
        boxes = as_object and b.gil and isinstance(member.type, CppType) and bool(member.type.python_form)
        items.append(box(b, member) if boxes else b.snapshot(member))
    return items


# Conversions


def _helper(b: Builder, name: str, kind: Type, returns: Type, parameters: list[Type],
            body: Callable[..., Value]) -> str:
    """The C name of a function that is lowered once for each type."""
    module = b.module
    key = name, kind.qualified(False).declare(), str(kind), b.directives["c_string_type"], (
        b.directives["c_string_encoding"])
    if key not in module.helpers:
        function = ops.Function(name, b.program.c_name("h", name), returns)
        function.error_value = "-1" if returns is INT else "NULL"
        inner = Builder(module, function, module.scopes.module, b.namespace, b.directives)
        inner.inference, inner.site, inner.polls = Inference(None, False), b.site, False
        inner.handler = inner.handler._replace(raised=inner.handler.propagate)  # tracebacks do not show it
        function.parameters = [inner.temp(each) for each in parameters]
        for parameter in function.parameters:
            parameter.borrowed = True
        inner.end(ops.Return(body(inner, *function.parameters)))
        flow.prune(function)
        module.functions.append(function)
        module.helpers[key] = function.c_name
    return module.helpers[key]


def chars_of(b: Builder, string: Value) -> tuple[Value, Value]:
    return b.compute("{0}.data()", types.CONST_CHARS, string), b.compute("{0}.size()", types.LENGTH, string)


def to_object(b: Builder, value: Value, wanted: Type) -> Value:
    kind = value.type
    assert isinstance(kind, CppType)
    b.program.need_cpp(b.site.node)
    if kind.python_form == "bytes":
        return c_strings.box(b, *chars_of(b, value), wanted)
    if kind.python_form == "complex":
        return b.call(Primitive("box complex", "PyComplex_FromDoubles({0}.real(), {0}.imag())", pure=True), value)
    if kind.python_form == "tuple":
        return build_tuple(b, [box(b, b.read(member)) for member in members_of(value, kind.items)])

    def body(inner: Builder, reference: Value) -> Value:
        return _collected(inner, Place("{0}", (reference,), kind.qualified(True)), kind)

    name = _helper(b, "to_python", kind, OBJECT, [Reference(kind.qualified(True))], body)
    made = b.call(Primitive("box container", f"{name}({{0}})", types.PYTHON_TYPES[kind.python_form]), value)
    return b.call(primitives.LIST_TO_TUPLE, made) if wanted is types.TUPLE and kind.python_form == "list" else made


def _collected(b: Builder, container: Value, kind: CppType) -> Value:
    if kind.python_form == "list":
        made, count = b.call(Primitive("list", "PyList_New({0}.size())"), container), b.copy(number(0), SSIZE)
    else:
        made = b.call(primitives.NEW_SET if kind.python_form == "set" else primitives.NEW_DICT)
    steps = Iterators(b, container, Opaque("item", f"{spelled(kind)}::value_type") if len(kind.items) > 1 else
                      kind.items[0].qualified(True))

    def add(item: Value) -> None:
        if kind.python_form == "dict":
            b.perform(primitives.PUT, made, *[box(b, b.read(member)) for member in members_of(item, kind.items)])
        elif kind.python_form == "set":
            b.perform(primitives.ADD, made, box(b, item))
        else:
            b.perform(_SET_ITEM, made, count, box(b, item))
            b.add(ops.Assign(count, b.compute("{0} + 1", SSIZE, count)))

    _each(b, steps, add)
    return made


def from_object(b: Builder, value: Value, kind: CppType) -> Value:
    kind = kind.qualified(False)
    check_storable(kind, None, "this value")
    if kind.python_form == "bytes":
        temporary, size = is_temporary(maker_of(b, value)), b.temp(SSIZE)
        code = f"ac_convert_chars({{0}}, {c_strings.allowed_str(b, value)}, &{{r1}})"
        chars = b.perform(Primitive("to chars", code, types.CONST_CHARS, NULL), value, results=[size]).results[0]
        chars.keeps = value.temps()
        made = values.construct(b, kind, "{0}, {1}", [chars, size], values.TRANSLATED)
        return Ephemeral(made, kind) if temporary and "view" in kind.c_name else made
    if kind.python_form == "complex":
        return values.construct(b, kind, "__real__ {0}, __imag__ {0}", [coerce(b, value, types.COMPLEX[types.DOUBLE])])
    if kind.python_form == "tuple":
        return values.construct(b, kind, "{0}, {1}", _as_items(b, _halves(b, value), kind), values.TRANSLATED)

    def body(inner: Builder, reference: Value, source: Value) -> Value:
        _fill(inner, Place("{0}", (reference,), kind), kind, source)
        return number(0)

    name = _helper(b, "from_python", kind, INT, [Reference(kind), OBJECT], body)
    made = values.construct(b, kind, "", [value], values.TRANSLATED)
    b.perform(Primitive("fill container", f"{name}({{0}}, {{1}})", None, NEGATIVE), made, value)
    return made


def _halves(b: Builder, pair: Value) -> list[Value]:
    return list(b.perform(primitives.unpack(2, None), pair, results=[b.temp(OBJECT), b.temp(OBJECT)]).results)


def _as_items(b: Builder, objects: list[Value], kind: CppType) -> list[Value]:
    return [coerce(b, item, wanted.qualified(False)) for item, wanted in zip(objects, kind.items, strict=True)]


class _Pairs(Entries):
    def __init__(self, b: Builder, mapping: Value) -> None:
        def items() -> Value:
            method = b.call(primitives.GET_ATTRIBUTE, mapping, b.constant("items"), b.module.cache("AcAttributeCache"))
            return b.call(Primitive("call items", "PyObject_CallNoArgs({0})"), method)

        super().__init__(b, mapping, ("key", "value"), True, items)

    def pair(self, b: Builder, exhausted: Block) -> list[Value]:
        return self._either(b, exhausted, lambda item: _halves(b, item))


def _fill_map(b: Builder, container: Value, kind: CppType, source: Value) -> None:
    pairs, head, done = _Pairs(b, source), b.new_block(), b.new_block()
    b.enter(head)
    entry = _as_items(b, pairs.pair(b, done), kind)
    # Keys often come in order, and the hint then spares the search.
    values.perform(b, "{0}.emplace_hint({0}.end(), {1}, {2})", [container, *entry], values.TRANSLATED)
    b.goto(head, done)


def _try_plain_numbers(b: Builder, vector: Value, item: Type, source: Value) -> None:
    """The helper returns at once if the runtime can fill the vector by itself."""
    is_integer = isinstance(item, types.Int) and has_known_width(item) and not (
        isinstance(item, types.Enum) or types.is_bool(item) or types.is_character(item))
    if is_integer or isinstance(item, types.Float):
        code = f"autoc::fill_with_numbers<{str(not is_integer).lower()}>({{0}}, {{1}})"
        b.only_if(values.evaluate(b, code, [vector, source], BINT, values.TRANSLATED), general := b.new_block())
        b.end(ops.Return(number(0)), general)


def _fill(b: Builder, container: Value, kind: CppType, source: Value) -> None:
    if kind.python_form == "dict":
        _fill_map(b, container, kind, source)
        return
    if isinstance(kind, CppClass) and is_contiguous(kind):
        _try_plain_numbers(b, container, kind.items[0], source)
        hint = b.call(Primitive("length hint", "PyObject_LengthHint({0}, 0)", SSIZE, NEGATIVE), source)
        values.perform(b, "{0}.reserve({1})", [container, hint], values.TRANSLATED)

    def add(item: Value) -> None:
        code = "{0}.insert({1})" if kind.python_form == "set" else "{0}.push_back({1})"
        values.perform(b, code, [container, coerce(b, item, kind.items[0])], values.TRANSLATED)

    _each(b, Objects.over(b, source), add)
