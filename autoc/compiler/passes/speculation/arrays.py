"""Rewrites of subscripts of NumPy arrays, array.array, bytes and bytearray into accesses of their memory."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import takewhile

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, literal_of
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.flavoured import plain_value, require_default_underflow
from autoc.compiler.passes.speculation.specialiser import Access, Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import Survey, include, operation
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.types import DOUBLE, INT64, VOID_POINTER, Pointer, Struct

_MEMORY = "<buffer>"
_STORE = Primitive("store item", "{0} = {1}", None, None, gil=False, writes=_MEMORY)
_MOST_AXES = 3
_NDARRAY = Pointer(Struct("AcNdarray", "const AcNdarray"))
_RUN = Struct("AcRun", "AcRun")
_SUBSCRIPTS = ("item", "index", "set item", "set index")
# For each struct format: the C type, the kind of NumPy's scalar, and its flavour.
_FORMATS = {
    "d": ("double", "x", "AC_FLOAT64"), "f": ("float", "x", "AC_FLOAT32"), "?": ("uint8_t", "t", "AC_NUMPY_BOOL"),
    "l": ("long", "k", "AC_INT64"), "q": ("int64_t", "k", "AC_INT64"), "i": ("int32_t", "k", "AC_INT32"),
    "h": ("int16_t", "k", "AC_INT16"), "b": ("int8_t", "k", "AC_INT8"), "I": ("uint32_t", "k", "AC_UINT32"),
    "H": ("uint16_t", "k", "AC_UINT16"), "B": ("uint8_t", "k", "AC_UINT8")}


def _array_of(guesses: Guesses, op: Op) -> tuple[str, str] | None:
    """The class and the format of what an op subscripts."""
    node = op.site.node
    if operation(op) not in _SUBSCRIPTS or not isinstance(node, ast.Subscript):
        return None
    name = guesses.class_name(node.value)
    form = "B" if name in ("bytes", "bytearray") else guesses.item_format(node.value)
    # NumPy's `long long` scalars are a class apart.
    return (name, form) if form in _FORMATS and (name, form) != ("ndarray", "q") else None


def is_shape(guesses: Guesses, op: Op) -> bool:
    node = op.site.node
    return (operation(op) == "attribute" and isinstance(node, ast.Attribute) and node.attr == "shape"
            and guesses.class_name(node.value) == "ndarray")


def mark_accesses(guesses: Guesses, survey: Survey) -> None:
    for op in survey.function.ops():
        if is_shape(guesses, op) or _array_of(guesses, op):
            survey.on_arrays.add(op)
    for op in survey.function.ops():
        users = survey.users.get(op.results[0], []) if operation(op) == "tuple" else []
        if users and all(user in survey.on_arrays and user.arguments[1:2] == op.results for user in users):
            survey.on_arrays.add(op)


def _is_index(s: Specialiser, value: Value) -> bool:
    return not value.is_object or s.kind(value) in "iuk"


@rewrites("tuple")
def indexes(s: Specialiser, op: ops.Call) -> bool:
    if op not in s.survey.on_arrays or not 1 < len(op.arguments) <= _MOST_AXES or not all(
            s.kind(value) in "ik" for value in op.arguments):
        return False
    include(s.module, "arrays.h")
    parts = [s.number(value, "k") for value in op.arguments]
    listed = ", ".join(f"{{{index}}}" for index in range(len(parts)))
    s.define(op.results[0], s.compute(f"(AcIndexes){{{{{{{{{listed}}}}}, {len(parts)}}}}}", rules.TYPES["p"], *parts))
    s.parts[op.results[0]] = list(map(s.index, op.arguments))
    return True


def _position(s: Specialiser, index: Value, size: Value) -> Temp:
    s.guard("ac_position({0}, {1}, &{r})", [index, size], position := s.function.temp(INT64), reads="")
    return position


def _into(s: Specialiser, code: str, kind: Pointer | Struct, owner: Value, *operands: Value) -> Temp:
    result = s.compute(code, kind, *operands, reads="")
    result.keeps = tuple(temp for temp in owner.temps() if temp.is_object)
    return result


def _locate(s: Specialiser, array: Value, name: str, form: str, keys: Sequence[Value], to_write: bool) -> Access:
    include(s.module, "arrays.h")
    c_type, kind, _ = _FORMATS[form]
    if name == "ndarray":
        view = _into(s, f"ac_ndarray({{0}}, '{form}', {len(keys)})", _NDARRAY, array, array)
        row = _into(s, "{0}->data", VOID_POINTER, array, view)
        sizes = [f"{{0}}->shape[{axis}]" for axis in range(len(keys))]
        sizes[-1] = f"ac_is_writable({{0}}) ? {sizes[-1]} : 0" if to_write else sizes[-1]
        strides: list[Value] = [s.compute(f"{{0}}->strides[{n}]", INT64, view, reads="") for n in range(len(keys))]
    else:
        code = f"ac_run_of_array({{0}}, '{form}')" if name == "array" else f"ac_run_of_bytes({{0}}, {int(to_write)})"
        view = _into(s, code, _RUN, array, array)
        row = _into(s, "{0}.data", VOID_POINTER, array, view)
        sizes, strides = ["{0}.size"], [Const(f"sizeof({c_type})", INT64)]
    positions = [_position(s, index, s.compute(size, INT64, view, reads="")) for index, size in zip(keys, sizes)]
    for position, stride in zip(positions[:-1], strides):
        row = _into(s, "(char *){0} + {1} * {2}", VOID_POINTER, array, row, position, stride)
    return Access(c_type, DOUBLE if kind == "x" else INT64, row, positions[-1], strides[-1])


def _add_access(s: Specialiser, access: Access, primitive: Primitive, *values: Value) -> tuple[Temp, ...]:
    item = Place(f"AC_ITEM({access.c_type}, (char *){{0}} + {{1}} * {{2}})", access[2:], access.held)
    s.add(op := ops.Call(primitive, [item, *values], [s.function.temp(primitive.result)] if primitive.result else []))
    s.accesses[op] = access
    s.note_gain(in_arithmetic=True)
    return op.results


def _target(s: Specialiser, op: ops.Call, name: str) -> tuple[Value, list[Value]] | None:
    """The array and an index for each axis."""
    container, key = op.arguments[:2]
    if key in s.parts and name == "ndarray" and container not in s.parts:
        return s.value(container), s.parts[key]
    if not _is_index(s, key):
        return None
    array, *first = s.parts.get(container) or [s.value(container)]
    return array, [*first, s.index(key)]


def _runs_no_code(s: Specialiser, op: Op) -> bool:
    is_arithmetic = operation(op) in rules.TAKE_NUMBERS and all(s.kind(value) != "o" for value in op.arguments)
    return not isinstance(op, ops.Call | ops.Yield) or is_arithmetic or op in s.survey.on_arrays or (
        isinstance(op, ops.Call) and op.primitive.pure)


def _row(s: Specialiser, op: ops.Call, form: str) -> bool:
    """The `a[i]` of `a[i][j]`."""
    (container, key), result = op.arguments, op.results[0]
    if container in s.parts or not _is_index(s, key) or not all(
            user in s.survey.on_arrays and user.arguments[0] is result and operation(user) in _SUBSCRIPTS
            and _is_index(s, user.arguments[1]) for user in s.survey.users.get(result, ())):
        return False
    waiting = takewhile(lambda later: result in s.survey.live.before[later], reversed(s.ahead))
    if not s.survey.users.get(result) or s.survey.users[result][-1] not in s.ahead or not all(
            _runs_no_code(s, later) for later in waiting):  # which could give the array another shape
        return False
    include(s.module, "arrays.h")
    array, index = s.value(container), s.index(key)
    view = _into(s, f"ac_ndarray({{0}}, '{form}', 2)", _NDARRAY, array, array)
    _position(s, index, s.compute("{0}->shape[0]", INT64, view, reads=""))
    s.define(result, _into(s, "(AcRow){{{0}, {1}}}", rules.ROW, array, array, index))
    s.parts[result] = [array, index]
    return True


@rewrites("item", "index")
def get_item(s: Specialiser, op: ops.Call) -> bool:
    if s.kind(op.arguments[0]) == "p":
        return _extent(s, op)
    if op not in s.survey.on_arrays or not (found := _array_of(s.guesses, op)):
        return False
    name, form = found
    if s.guesses.class_name(s.node) == "ndarray":
        return _row(s, op, form)
    if not (target := _target(s, op, name)):
        return False
    _, kind, flavour = _FORMATS[form]
    held = rules.TYPES[kind if name == "ndarray" else rules.PLAIN[kind]]
    code = f"({held.declare()}){{{{{{0}}{' != 0' * (kind == 't')}, {flavour}}}}}" if name == "ndarray" else "{0}"
    load = Primitive("load item", code, held, None, pure=True, gil=False, reads=_MEMORY)
    is_updated = isinstance(getattr(s.node, "ctx", None), ast.Store)  # as by `+=`, whose two checks then become one
    s.define(op.results[0], *_add_access(s, _locate(s, target[0], name, form, target[1], is_updated), load))
    return True


def _converted(s: Specialiser, value: Value, form: str) -> Value:
    _, kind, flavour = _FORMATS[form]
    number = plain_value(s, s.number(value, s.kind(value).replace("u", "i")))
    if kind == "k":
        s.guard(f"ac_fits({{0}}, {flavour})", [number], reads="")
    elif kind == "x" and number.type is not DOUBLE:
        s.guard("ac_int_as_float({0}, &{r})", [number], number := s.function.temp(DOUBLE), reads="")
    if form == "f":
        require_default_underflow(s)
        s.guard("({r} = {0}, ac_narrow(&{r}))", [number], number := s.function.temp(DOUBLE), reads="")
    return number


@rewrites("set item", "set index")
def set_item(s: Specialiser, op: ops.Call) -> bool:
    if op not in s.survey.on_arrays or not (found := _array_of(s.guesses, op)):
        return False
    (name, form), value = found, op.arguments[2]
    kind = _FORMATS[form][1]
    accepted = {"x": "dmxikb", "k": "iukb", "t": "b"}[kind] + "t" * (name == "ndarray")
    if s.kind(value) not in accepted or not (target := _target(s, op, name)):
        return False
    include(s.module, "arrays.h")
    number = _converted(s, value, form)
    _add_access(s, _locate(s, target[0], name, form, target[1], True), _STORE, number)
    s.note_write(_MEMORY)
    return True


@rewrites("attribute")
def shape(s: Specialiser, op: ops.Call) -> bool:
    if op not in s.survey.on_arrays:
        return False
    include(s.module, "arrays.h")
    s.guard("ac_shape_of({0}, &{r})", [s.value(op.arguments[0])], found := s.function.temp(rules.TYPES["p"]), reads="")
    s.define(op.results[0], found)
    return True


def _extent(s: Specialiser, op: ops.Call) -> bool:
    extents, axis = s.raw[op.arguments[0]], literal_of(op.arguments[1])
    if axis not in range(_MOST_AXES) or op.arguments[0] in s.parts:
        return False
    s.guard(f"{{0}}.count > {axis}", [extents], reads="")
    s.define(op.results[0], s.compute(f"{{0}}.at[{axis}].value", INT64, extents, reads=""))
    return True


@rewrites("unpack")
def unpack_shape(s: Specialiser, op: ops.Call) -> bool:
    if s.kind(op.arguments[0]) != "p" or op.arguments[0] in s.parts or len(op.results) > _MOST_AXES:
        return False
    s.guard(f"{{0}}.count == {len(op.results)}", [extents := s.raw[op.arguments[0]]], reads="")
    for axis, result in enumerate(op.results):
        s.define(result, s.compute(f"{{0}}.at[{axis}].value", INT64, extents, reads=""))
    return True


@rewrites("len()")
def length(s: Specialiser, op: ops.Call) -> bool:
    node = s.node
    if not (isinstance(node, ast.Call) and node.args and s.guesses.class_name(node.args[0]) == "ndarray"):
        return False
    include(s.module, "arrays.h")
    code = "ac_is_ndarray({0}) && ((AcNdarray *){0})->axes && ({r} = ((AcNdarray *){0})->shape[0], 1)"
    s.guard(code, [s.value(op.arguments[0])], s.own(op.results[0]), reads="")
    return True
