"""Memoryview values, whole and in parts.

As a whole a view is an object. Indexing and slicing need only its `Parts`, which are C values. Whoever has the parts
still makes the whole, as a `Window` that remembers them; `passes.windows` drops the wholes that nothing used.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, literal_of, plain
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.memoryviews import (
    CONTIGUOUS,
    Buffer,
    MemoryView,
    check_item,
    same_items,
)
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import CHARS, SSIZE, Array, Object, Pointer, Struct, Type
from autoc.compiler.semantics.view_array import ARRAY

LEASE = Pointer(Type("AcLease"))
HELD_LEASE = LEASE.renamed("held lease", "AC_HELD_LEASE")
_SLICE, _GLANCE = Type("AcSlice"), Type("AcGlance")
_HELD_SLICE = types.VOID_POINTER.renamed("held slice", "AC_HELD_SLICE")
MAKE, LEND, INDEX, WRAP = "make view", "lend view", "view index", "wrap index"  # the primitives that passes look for
HOLD_FOR_LOOP = "hold for loop"
_MODE_FLAGS = {"full": "PyBUF_INDIRECT", "strided": "PyBUF_STRIDES", "c": "PyBUF_C_CONTIGUOUS",
               "fortran": "PyBUF_F_CONTIGUOUS"}


class Parts(NamedTuple):
    type: MemoryView
    lease: Value
    data: Value
    shape: Sequence[Value]
    strides: Sequence[Value]
    suboffsets: Sequence[Value]  # none, unless the type is indirect
    is_current: Callable[[], bool] = lambda: True  # false once the variable that they come from has been rebound

    @property
    def axes(self) -> list[Value]:
        return [*self.shape, *self.strides, *self.suboffsets]

    def stride(self, axis: int) -> Value:
        """As a constant, where the type says what it is."""
        return size_of_item(self.type.item) if self.type.layout[axis] == CONTIGUOUS else self.strides[axis]


class Window(Temp):
    """An object whose parts are at hand."""

    def __init__(self, b: Builder, kind: Type, parts: Parts) -> None:
        super().__init__(kind, b.temp(kind).number)
        self.parts = parts


def checked_index(wraps: bool, error: str) -> Primitive:
    """Of an index and a length, and whatever `error` needs. The common case takes one comparison."""
    outside = "(size_t){r} >= (size_t){1}"
    fails = f"ac_unlikely({outside}) && ({{r}} >= 0 || ({{r}} += {{1}}) < 0)" if wraps else outside
    return Primitive(INDEX, "{0}", types.SSIZE, fails, pure=True, gil=False, error=error)


def unchecked_index(wraps: bool) -> Primitive:
    return c_operation("{0} < 0 ? {0} + {1} : {0}" if wraps else "{0}", types.SSIZE, WRAP)


class Element(Place):
    """An item of a view with no indirect axes. The operands are the data, then each axis's position and stride."""

    def __init__(self, template: str, operands: tuple[Value, ...], type: Type, shape: Sequence[Value]) -> None:
        super().__init__(template, operands, type)
        self.shape = shape

    @property
    def item_size(self) -> Const:
        return size_of_item(self.type)


def size_of_item(item: Type) -> Const:
    return Const(f"(Py_ssize_t)sizeof({item.declare()})", SSIZE)


def parts_in(whole: Value, kind: MemoryView) -> Parts:
    def member(name: str, of: Type = SSIZE) -> Place:
        return Place(f"ac_slice({{0}})->{name}", (whole,), of)

    shape, strides, suboffsets = ([member(f"{name}[{axis}]") for axis in range(kind.ndim)]
                                  for name in ("shape", "strides", "suboffsets"))
    return Parts(kind, member("lease", LEASE), member("data", CHARS), shape, strides, suboffsets * kind.is_indirect)


def known_parts(value: Value) -> Parts | None:
    window = plain(value)
    return window.parts if isinstance(window, Window) and window.parts.is_current() else None


def parts_of(value: Value, kind: Type | None = None) -> Parts:
    """`kind` is a type that the value conforms to."""
    kind = kind or value.type
    assert isinstance(kind, MemoryView)
    parts = known_parts(value)
    if parts is None or isinstance(parts.type, Buffer) or parts.type.is_indirect != kind.is_indirect:
        return parts_in(value, kind)
    return parts._replace(type=kind)


def _listed(first: int, count: int) -> str:
    return f"AC_SIZES({', '.join(f'{{{first + index}}}' for index in range(count))})"


def whole(b: Builder, parts: Parts) -> Value:
    kind = parts.type
    window = Window(b, kind, parts)
    lease = "{0}" if b.directives["initializedcheck"] else "ac_lease_or_none({0})"
    code = f"ac_memview_new({lease}, {{1}}, {kind.ndim}, {int(kind.is_indirect)}, {_listed(2, len(parts.axes))})"
    op = ops.Call(Primitive(MAKE, code, kind, pure=True), [parts.lease, parts.data, *parts.axes], [window])
    b.add(op, fails=True)
    if not b.gil:
        lend(b.function, op)
    return window


def lend(function: ops.Function, op: ops.Call) -> None:
    """Have the op make its view on the stack. What may keep a view must then never see this one."""
    room = function.temp(_SLICE)
    code = op.primitive.code.replace("ac_memview_new(", "ac_lend_slice(&{r1}, ")
    op.primitive = op.primitive._replace(name=LEND, code=code, gil=False)
    window = op.results[0]
    window.borrowed, window.keeps = True, tuple(dict.fromkeys(temp for temp in op.uses() if temp.is_object))
    op.results = (window, room)


def lasting_view(b: Builder, value: Value) -> Value:
    """A view that may be on the stack, in a form that can be kept."""
    if not isinstance(value.type, MemoryView):
        return value
    return b.call(Primitive("own view", "ac_memview_own({0})", value.type, pure=True, gil=False), value)


def adopt(b: Builder, result: Temp) -> None:
    """Without the GIL a temporary cannot own the view that a call has returned, so a C variable does."""
    if b.function.generator:
        b.need_gil("in a generator, a call that returns a memoryview")
    result.borrowed = True
    code = "(ac_memview_disown(&{0}), {0} = {1})"
    b.perform(c_operation(code, None), b.local("returned", _HELD_SLICE), result)


def _kind_letter(item: Type) -> str:
    if isinstance(item, types.Int):
        if types.is_bool(item) or item.origin is types.CHAR:
            return "'b'" if types.is_bool(item) else "'c'"
        # Only the C compiler knows what a header's typedef is.
        return "'c'" if isinstance(item, types.Enum) else f"({item.qualified(False).declare()})-1 > 0 ? 'u' : 'i'"
    letters = {types.Float: "'f'", types.Complex: "'z'", Pointer: "'p'", Struct: "'s'", Array: "'a'"}
    return next(letter for kind, letter in letters.items() if isinstance(item, kind))


def item_type(b: Builder, item: Type) -> str:
    """C text for the address of the type's AcItemType."""
    if isinstance(item, Object):
        return "&ac_memitem_object"
    spelling, members = item.qualified(False).declare(), []
    for field in item.origin.fields.values() if isinstance(item, Struct) else ():
        members.append(f"{c_string(field.name)}, {item_type(b, field.type)}, offsetof({spelling}, {field.c_name}), 1")
    if isinstance(item, Array):
        members.append(f"NULL, {item_type(b, item.target)}, 0, {item.size}")
    table = _static(b, "AcItemMember {}[]", ", ".join(f"{{{member}}}" for member in members)) if members else "NULL"
    description = f"{c_string(str(item))}, {_kind_letter(item)}, sizeof({spelling}), {len(members)}, {table}"
    return "&" + _static(b, "AcItemType {}", description)


def _static(b: Builder, declarator: str, members: str) -> str:
    declaration = f"const {declarator} = {{{members}}}"
    return b.module.static(declaration, declaration)


def demand(b: Builder, kind: MemoryView, writable: bool, any_axes: bool = False, may_cast: bool = True) -> Const:
    if isinstance(kind, Buffer):
        mode = kind.mode
    else:
        mode = "full" if kind.is_indirect else {"C": "c", "F": "fortran", "": "strided"}[kind.order]
    flags = f"PyBUF_FORMAT | {_MODE_FLAGS['full' if any_axes else mode]}{' | PyBUF_WRITABLE' * writable}"
    layout, casts = "NULL" if any_axes else c_string(kind.layout), isinstance(kind, Buffer) and kind.casts
    members = f"{item_type(b, kind.item)}, {layout}, {flags}, {int(casts and may_cast)}"
    return Const("&" + _static(b, "AcDemand {}", members), types.VOID_POINTER)


ACQUIRE = Primitive("acquire", "ac_memview_acquire({0}, {1})")


def acquire(b: Builder, source: Value, kind: MemoryView) -> Value:
    return b.call(ACQUIRE._replace(result=kind), source, demand(b, kind, not kind.item.const))


def new_glance(b: Builder) -> Value:
    """Room for what `fits` learns about one object."""
    return b.compute("(AcGlance){{0}}", _GLANCE)


def fits(b: Builder, source: Value, kind: MemoryView, glance: Value) -> Value:
    """Whether the object has a buffer with these items and axes, writable or not."""
    primitive = Primitive("fits", "ac_memview_fits({0}, {1}, &{2})", types.BINT, None)
    return b.call(primitive, source, demand(b, kind, False, may_cast=False), glance)


def array_over(b: Builder, memory: Value, item: Type, shape: Sequence[Value], order: str) -> Value:
    """A `cython.view.array` for memory that it does not own."""
    code = (f"ac_memarray_new({item_type(b, check_item(None, item))}, NULL, {{0}}, {len(shape)}, "
            f"{_listed(2, len(shape))}, '{order}', (void *){{1}}, 0)")
    array = b.call(Primitive("array", code, ARRAY, pure=True), size_of_item(item), memory, *shape)
    array.never_none = True
    return array


def dimensions(kind: Type) -> tuple[Type, list[Value]]:
    """The items and the shape of a C array."""
    shape: list[Value] = []
    while isinstance(kind, Array) and kind.size is not None:
        shape.append(Const(f"({kind.size})", SSIZE))
        kind = kind.target
    return kind, shape


def converted(b: Builder, value: Value, kind: MemoryView) -> Value:
    """The implicit conversion to a memoryview."""
    source = value.type
    if literal_of(value) is None or (isinstance(source, MemoryView) and source.conforms_to(kind)):
        return b.viewed(value, kind)
    item, shape = dimensions(source)
    if len(shape) == kind.ndim and same_items(item, kind.item) and item.const <= kind.item.const:
        return acquire(b, array_over(b, value, kind.item, shape, "C"), kind)
    if isinstance(source, MemoryView) or not value.is_object:
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'")
    return acquire(b, value, kind)
