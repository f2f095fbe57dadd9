"""Looks at what a loop is written over, and picks the way to step through it."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import access, calls, cpp, known, names, shortcuts, view_access
from autoc.compiler.lower.arithmetic import cannot_be_negative, span_of
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import as_start, box, coerce, size_of
from autoc.compiler.lower.iteration import (
    Backwards,
    Bytes,
    Characters,
    Converted,
    Counting,
    Elements,
    Items,
    Iteration,
    Members,
    MutableBytes,
    Numbered,
    Objects,
    Together,
    is_nested,
    range_parts,
)
from autoc.compiler.lower.shortcuts import BuiltinCall
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CGlobal
from autoc.compiler.semantics.types import INT64, OBJECT, SSIZE, Array, Int, Pointer, Type

_WIDEST_BOUND = 61  # in bits; a step past such a bound cannot overflow
_VIEWS = {"keys": ["key"], "values": ["value"], "items": ["key", "value"]}


def _call_of(b: Builder, node: ast.expr, name: str, counts: tuple[int, ...], keyword: str = "") -> ast.Call | None:
    if not isinstance(node, ast.Call) or names.builtin_name(b, node.func) != name or len(node.args) not in counts:
        return None
    plain = not any(isinstance(argument, ast.Starred) for argument in node.args)
    return node if plain and all(given.arg == keyword for given in node.keywords) else None


def _declared_type(b: Builder, node: ast.expr | None) -> Type | None:
    storage = names.declared_storage(b, node.id) if isinstance(node, ast.Name) and b.cython else None
    return storage.type if storage else None


def _is_c_integer(b: Builder, node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) is int and types.INT.holds(node.value)
    return isinstance(_declared_type(b, node), Int)


def _class_name(b: Builder, node: ast.expr, value: Value) -> str:
    return b.module.guesses.class_name(node) if value.type is OBJECT else value.type.origin.name


def _with_signed_start(b: Builder, bounds: list[Value], wanted: Type | None, backwards: bool) -> list[Value]:
    """As in Cython, a loop down from `n - 1` is empty for an unsigned `n` of 0."""
    step, bounds = literal_of(range_parts(bounds)[2]), list(bounds)
    if len(bounds) > 1:
        bounds[0] = as_start(b, bounds[0], wanted)
    if backwards:
        bounds[len(bounds) > 1] = as_start(b, bounds[len(bounds) > 1], wanted)
    elif isinstance(step, int) and step < 0 and isinstance(wanted, Int) and _may_have_wrapped(bounds[0]):
        bounds[0] = b.compute("(int64_t)(uint32_t)({0} - {1}) + {1}", INT64, bounds[0], bounds[2])
    return bounds


def _may_have_wrapped(start: Value) -> bool:
    kind = start.type
    return isinstance(kind, Int) and not kind.signed and kind.bits == 32 and literal_of(start) is NOT_LITERAL


def _c_range(b: Builder, bounds: list[Value], wanted: Type | None, backwards: bool) -> Counting | None:
    """A C loop, if the variable or the bounds are C integers."""
    if not isinstance(wanted, Int) and not all(isinstance(bound.type, Int) for bound in bounds):
        return None
    bounds = _with_signed_start(b, bounds, wanted, backwards)
    kinds = [kind for kind in (wanted, *(bound.type for bound in bounds)) if isinstance(kind, Int)]
    start, _, stride = range_parts(bounds)
    step, spans = literal_of(stride), list(map(span_of, bounds))
    undeclared = not isinstance(wanted, Int) and all(spans) and not b.inference.thorough
    if undeclared and max(spans) > _WIDEST_BOUND:
        return None
    huge = any(not kind.signed and kind.bits >= 64 for kind in kinds) and not backwards and (
        isinstance(step, int) and step > 0) and (isinstance(wanted, Int) or cannot_be_negative(start))
    kind = types.ULONG_LONG if huge and not (isinstance(wanted, Int) and wanted.signed) else INT64
    first, stop, stride = range_parts([coerce(b, bound, (wanted if bound.is_object and isinstance(wanted, Int) and (
        wanted.signed and index < 2) else None) or kind) for index, bound in enumerate(bounds)])
    if step is NOT_LITERAL or step == 0:
        b.check("{0} == 0", "ValueError", "range() arg 3 must not be zero", stride)
    counting = Counting(b, first, stop, stride, kind)
    if backwards:
        counting.reverse(b)
    if isinstance(wanted, Int):
        counting.visible = wanted
    elif not huge:
        counting.visible = types.LONG.undeclared(max(spans)) if undeclared else types.LONG
    return counting


def _c_elements(b: Builder, node: ast.expr) -> Elements | Value:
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
        begin = target.start or (number(0) if stride > 0 else last)
        end = target.stop or (size if stride > 0 else number(-1))
        if begin is None or end is None:
            raise Problem(node, "a slice of a pointer needs an end")
        return Elements(b, target.base, begin, end, step)
    value = b.expression(node)
    if isinstance(value.type, Array) and value.type.size is not None:
        return Elements(b, value, number(0), size_of(value.type), number(1))
    if types.is_chars(value.type):
        return Elements(b, value, number(0), b.compute("strlen((const char *){0})", SSIZE, value), number(1))
    if isinstance(value.type, Pointer | Array):
        raise Problem(node, "a loop over a pointer needs a slice with an end, such as p[:n]")
    return value


def _evaluated(b: Builder, node: ast.expr, target: ast.expr | None, backwards: bool = False) -> Iteration | Value:
    """An iteration where C types allow one; otherwise the iterable, as an object."""
    if not b.cython:
        return b.expression(node)
    iterable, wanted = _c_elements(b, node), _declared_type(b, target)
    if isinstance(iterable, Elements):
        iterable.by_address = isinstance(wanted, Pointer) and wanted.target.same(iterable.element)
        return iterable
    if isinstance(iterable.type, types.CppType):
        return cpp.containers.loop(b, iterable, backwards)
    if iterable.type is types.STR and isinstance(target, ast.Name) and not isinstance(wanted, types.Object):
        return Characters(b, iterable)
    if isinstance(iterable.type, MemoryView):
        return view_access.Rows(b, iterable)
    if iterable.type is types.BYTES:
        return Bytes(b, iterable, wanted)
    if isinstance(iterable.type, types.Number) and not types.is_character(iterable.type):
        raise Problem(node, f"cannot loop over a value of type '{iterable.type}'")
    return box(b, iterable)


def _range(b: Builder, node: ast.Call, target: ast.expr | None, reversal: BuiltinCall | None) -> Iteration:
    call = BuiltinCall(b, node, "range")
    bounds = [b.expression(bound) for bound in node.args]
    return _c_range(b, bounds, _declared_type(b, target), bool(reversal)) or shortcuts.Range(
        b, call, [box(b, bound) for bound in bounds], reversal)


def _reversed(b: Builder, node: ast.Call, target: ast.expr | None) -> Iteration:
    call = BuiltinCall(b, node, "reversed")
    if inner := _call_of(b, node.args[0], "range", (1, 2, 3)):
        return _range(b, inner, target, call)
    iterable = _evaluated(b, node.args[0], target, backwards=True)
    if isinstance(iterable, Iteration):
        if isinstance(iterable, Counting):  # a C++ container has been started from its end
            iterable.reverse(b)
        return iterable
    if b.cython and iterable.type.origin in (types.LIST, types.TUPLE):
        return Backwards(b, iterable)
    expected = _class_name(b, node.args[0], iterable)
    if expected in ("", *shortcuts.REVERSIBLE):
        return shortcuts.Reversed(b, call, iterable, expected)
    return Objects.over(b, call.make(b, [iterable]))


def _enumerate(b: Builder, node: ast.Call, target: ast.expr | None) -> Iteration:
    items, *first = [*node.args, *(keyword.value for keyword in node.keywords)]
    if b.cython and isinstance(target, ast.Tuple | ast.List) and all(_is_c_integer(b, part) for part in first):
        inner = start(b, items, target.elts[1] if isinstance(target.elts[1], ast.Name) or is_nested(target) else None)
        return Numbered(b, inner, b.expression(first[0]) if first else number(0))
    call = BuiltinCall(b, node, "enumerate")
    return shortcuts.Enumerate(b, call, [as_object(b, part) for part in (items, *first)])


def _is_row_of(b: Builder, node: ast.expr, target: ast.expr) -> bool:
    """Whether this is a memoryview whose items the target takes as they are, so that they need not be objects."""
    wanted = _declared_type(b, target)
    kind = known.unevaluated(b, node).type if isinstance(wanted, types.Number) else None
    return bool(wanted and isinstance(kind, MemoryView) and kind.ndim == 1 and kind.item.qualified(False).same(wanted))


def _zip(b: Builder, node: ast.Call, target: ast.expr | None) -> Iteration:
    if b.cython and not node.keywords and isinstance(target, ast.Tuple | ast.List) and all(
            _is_row_of(b, *pair) for pair in zip(node.args, target.elts, strict=True)):
        return Together(b, [view_access.Rows(b, b.expression(argument)) for argument in node.args])
    call = BuiltinCall(b, node, "zip")
    return shortcuts.Zip(b, call, [as_object(b, argument) for argument in node.args],
                         [as_object(b, keyword.value) for keyword in node.keywords])


def _may_be_dict(b: Builder, node: ast.expr) -> bool:
    if not b.cython:
        return b.module.guesses.class_name(node) in ("", "dict")
    if (symbol := names.symbol_of(b, node)) and not isinstance(symbol, CGlobal):
        return False
    resume, b.block = b.block, b.new_block()
    kind = b.expression(node).type
    b.block = resume
    return kind.origin in (OBJECT, types.DICT)


def _view_method(b: Builder, node: ast.expr) -> ast.Attribute | None:
    """The callee of `d.items()` and its kin. The Cython language lets a loop over a dict use Python 2's names."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute) or node.args or node.keywords:
        return None
    name = node.func.attr.removeprefix("iter") if b.cython else node.func.attr
    return node.func if name in _VIEWS and _may_be_dict(b, node.func.value) else None


def _call_view(b: Builder, node: ast.expr, method: ast.Attribute, mapping: Value) -> Value:
    outer, name = b.site, method.attr.removeprefix("iter")
    b.at(method)
    if name == method.attr:
        assert isinstance(node, ast.Call)
        made = calls.look_up_and_call(b, node, access.Attribute(mapping, name))[0]
    else:
        primitive = Primitive("view method", "PyObject_GetAttr({0}, PyDict_CheckExact({0}) ? {1} : {2})")
        callee = b.call(primitive, mapping, b.constant(name), b.constant(method.attr))
        b.at(node)
        made = calls.call_objects(b, callee, [])
    b.site = outer
    return made


def _dict_view(b: Builder, node: ast.expr, method: ast.Attribute, target: ast.expr | None) -> Iteration:
    mapping, members = b.expression(method.value), _VIEWS[method.attr.removeprefix("iter")]
    if b.cython and len(members) == 2 and shortcuts.arity(target) != 2:
        return Objects.over(b, _call_view(b, node, method, mapping))
    return shortcuts.Entries(b, mapping, members, _class_name(b, method.value, mapping) == "dict",
                             lambda: _call_view(b, node, method, mapping))


def source_of_generator(b: Builder, node: ast.expr) -> Elements | Value:
    """What a generator expression of the Cython language goes through."""
    method = _view_method(b, node)
    return _call_view(b, node, method, b.expression(method.value)) if method else _c_elements(b, node)


def _over_arrays(b: Builder, node: ast.expr, target: ast.expr | None) -> Iteration | None:
    call = _call_of(b, node, "enumerate", (1,)) or _call_of(b, node, "zip", (2, 3, 4))
    arrays = call.args if call else [node]
    if b.cython or not target or any(b.module.guesses.class_name(each) != "ndarray" for each in arrays):
        return None
    from autoc.compiler.lower.array_loops import over_arrays  # few modules need it

    return over_arrays(b, arrays, call, target)


def start(b: Builder, node: ast.expr, target: ast.expr | None) -> Iteration:
    """Evaluate what the loop needs. Failures to iterate are reported at the current site."""
    arity = shortcuts.arity(target)
    if call := _call_of(b, node, "range", (1, 2, 3)):
        return _range(b, call, target, None)
    if items := _over_arrays(b, node, target):
        return items
    if call := _call_of(b, node, "reversed", (1,)):
        return _reversed(b, call, target)
    if (arity == 2 or not b.cython) and (
            call := _call_of(b, node, "enumerate", (2,)) or _call_of(b, node, "enumerate", (1,), "start")):
        return _enumerate(b, call, target)
    widths = (arity,) * (arity > 1) if b.cython else (2, 3, 4, max(arity, 2))
    if (call := _call_of(b, node, "zip", widths, "strict")) and all(
            isinstance(keyword.value, ast.Constant) for keyword in call.keywords):
        return _zip(b, call, target)
    if method := _view_method(b, node):
        return _dict_view(b, node, method, target)
    iterable = _evaluated(b, node, target)
    if isinstance(iterable, Iteration):
        return iterable
    expected = _class_name(b, node, iterable)
    steps: Iteration
    declared = iterable.type.origin if b.cython else OBJECT
    if declared is types.BYTEARRAY:
        steps = MutableBytes(b, iterable, _declared_type(b, target))
    elif declared in (types.LIST, types.TUPLE):
        steps = Items(b, iterable)
    elif declared in (types.SET, types.PYTHON_TYPES["frozenset"]):
        steps = Members(b, iterable)
    elif expected == "dict":
        steps = shortcuts.Entries(b, iterable, ["key"], True, lambda: iterable)
    elif expected == "bytes":
        steps = shortcuts.ExpectedBytes(b, iterable)
    else:
        steps = Objects.over(b, iterable, expected)
    convert = known.item_conversion(b, node, iterable) if declared is not types.BYTEARRAY else None
    return Converted(steps, convert) if convert else steps
