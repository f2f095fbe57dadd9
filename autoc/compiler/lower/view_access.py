"""Indexing, slicing, attributes, methods, casts and loops of memoryviews, and indexing with the buffer syntax."""

from __future__ import annotations

import ast
import sys

from autoc.compiler.ir.ops import NEGATIVE, TRUE, Block, Primitive
from autoc.compiler.ir.values import Const, Place, Value, literal_of, plain
from autoc.compiler.lower import primitives, windows
from autoc.compiler.lower.access import Computed, Item, Memory, Target
from autoc.compiler.lower.builder import Builder, number, text
from autoc.compiler.lower.coerce import box, build_tuple, coerce, spelled, write
from autoc.compiler.lower.gil import holding_gil
from autoc.compiler.lower.iteration import Counting
from autoc.compiler.lower.storage import Slot
from autoc.compiler.lower.typed import as_object, typed
from autoc.compiler.lower.windows import Parts, parts_of
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import (
    CONTIGUOUS,
    FOLLOWS,
    MAX_AXES,
    POINTERS,
    STRIDED,
    Buffer,
    MemoryView,
    contiguous,
    same_items,
    view_of,
)
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, CHARS, OBJECT, SSIZE, Array, Int, Object, Pointer, Type
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parameters import is_none

_AXES = Type("AcAxes")
_MOST_FILLED_IN_LINE = 32  # items
_WHOLE_AXIS = ast.Slice(None, None, None)


def _refuse_none(b: Builder, parts: Parts, exception: str, message: str) -> None:
    error = f"{{0}} ? ac_error_set(PyExc_{exception}, {{1}}) : (void)ac_memview_unbound()"
    b.perform(Primitive("check", "!ac_is_lease({0})", None, TRUE, pure=True, gil=False, error=error), parts.lease,
              text(message))


def _position(b: Builder, parts: Parts, axis: int, index: Value, slicing: bool = False) -> Value:
    """An index, wrapped around and checked as the directives say. None has no items, so it fails the same check."""
    kind, literal = parts.type, literal_of(index)
    may_turn_negative = isinstance(index.type, Int) and not index.type.signed and index.type.bits == SSIZE.bits
    if index.is_object or (slicing and may_turn_negative):  # Cython picks a row by a Py_ssize_t
        index = coerce(b, index, SSIZE)
    assert isinstance(index.type, Int)
    wraps = bool(b.directives["wraparound"] and index.type.signed and not (isinstance(literal, int) and literal >= 0)
                 and (not isinstance(kind, Buffer) or kind.wraps))
    if_none = "'NoneType' object is not subscriptable" if isinstance(kind, Buffer) else (
        "Cannot index None memoryview slice")
    if b.directives["boundscheck"]:
        message = "Index out of bounds" if slicing else "Out of bounds on buffer access"
        checked = windows.checked_index(wraps, "ac_memview_index_error({2}, {3}, {4}, {5})")
        return b.call(checked, index, parts.shape[axis], parts.lease, number(axis), text(message), text(if_none))
    if b.directives["nonecheck"] and not axis:
        _refuse_none(b, parts, "TypeError", if_none)
    return b.call(windows.unchecked_index(wraps), index, parts.shape[axis])


class _ObjectItem(Memory):
    def load(self, b: Builder) -> Value:
        primitive = Primitive("view item", "Py_NewRef({0} ? {0} : Py_None)", fails=None, pure=True)
        item, kind = b.call(primitive, self.place), self.type.qualified(False)
        return coerce(b, item, kind) if b.directives["boundscheck"] else b.viewed(item, kind)


def _element(parts: Parts, positions: list[Value]) -> Memory:
    address, operands = "{0}", [parts.data]
    for axis, position in enumerate(positions):
        address += f" + {{{len(operands)}}} * {{{len(operands) + 1}}}"
        operands += [position, parts.stride(axis)]
        if parts.suboffsets:
            address = f"ac_follow({address}, {{{len(operands)}}})"
            operands.append(parts.suboffsets[axis])
    item = parts.type.item
    pointer = "PyObject **" if isinstance(item, Object) else spelled(Pointer(item))
    template = f"(*({pointer})({address}))"
    place = Place(template, tuple(operands), item) if parts.suboffsets else windows.Element(
        template, tuple(operands), item, parts.shape)
    return _ObjectItem(place) if isinstance(item, Object) else Memory(place)


class Part(Target):
    """A slice of a view. Assigning to it fills it, or copies another's items into it."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts

    def load(self, b: Builder) -> Value:
        return windows.whole(b, self.parts)

    def store(self, b: Builder, value: Value) -> None:
        item, source = self.parts.type.item, value.type
        if item.const:
            raise Problem(None, f"cannot assign to the items of '{self.parts.type}'")
        if isinstance(item, Object):
            b.need_gil("assigning a Python object")
        if isinstance(source, MemoryView):
            if not same_items(source.item, item):
                raise Problem(None, f"cannot copy '{source}' to '{self.parts.type}': the items differ")
            self._copy(b, value)
        elif isinstance(source, Array):
            ndim = len(windows.dimensions(source)[1])
            self._copy(b, coerce(b, value, view_of(item.qualified(not isinstance(item, Object)), STRIDED * ndim)))
        elif value.is_object and not isinstance(plain(value), Const) and not isinstance(item, Object):
            scalar, done = b.new_block(), b.new_block()
            b.only_if(b.call(Primitive("is array", "ac_memview_is_array({0})", BINT, NEGATIVE), value), scalar)
            self._copy(b, b.call(windows.ACQUIRE, value, windows.demand(b, self.parts.type, False, any_axes=True)))
            b.goto(done, scalar)
            self._fill(b, value)
            b.enter(done)
        else:
            self._fill(b, value)

    def _copy(self, b: Builder, source: Value) -> None:
        primitive = Primitive("use view", "ac_memview_assign({0}, {1})", None, NEGATIVE, gil=False)
        b.perform(primitive, self.load(b), source)

    def _fill(self, b: Builder, value: Value) -> None:
        item = self.parts.type.item
        if isinstance(item, Object):
            scalar: Value = b.copy(coerce(b, value, item))
        else:
            write(b, scalar := b.local("item", item), value)
        many, done = b.new_block(), b.new_block()
        if not isinstance(item, Object | Array) and not self.parts.suboffsets:
            self._fill_few(b, scalar, many)
            b.goto(done, many)
            scalar = b.copy(scalar)  # whose address is taken, so that the first stays in a register
        b.perform(Primitive("use view", "ac_memview_fill({0}, &{1})", None, None, gil=False), self.load(b), scalar)
        b.enter(done)

    def _fill_few(self, b: Builder, scalar: Value, many: Block) -> None:
        """In line, where a call would take longer."""
        parts, axes = self.parts, range(self.parts.type.ndim)
        count = " * ".join(f"(size_t){{{axis}}}" for axis in axes)
        b.only_if(b.compute(f"{count} - 1 < {_MOST_FILLED_IN_LINE}", BINT, *parts.shape), many)
        loops = "".join(f"for (Py_ssize_t _i{axis} = 0; _i{axis} < {{{2 + 2 * axis}}}; _i{axis}++) " for axis in axes)
        address = "".join(f" + _i{axis} * {{{3 + 2 * axis}}}" for axis in axes)
        code = f"{loops}{{{{ *({spelled(Pointer(parts.type.item))})({{0}}{address}) = {{1}}; AC_KEEP_LOOP; }}}}"
        b.perform(primitives.c_operation(code, None, "fill view"), parts.data, scalar,
                  *(value for axis in axes for value in (parts.shape[axis], parts.stride(axis))))

    def delete(self, b: Builder) -> None:
        raise Problem(None, "the items of a memoryview cannot be deleted")


def _is_ellipsis(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _spelled_out(kind: MemoryView, keys: list[ast.expr]) -> list[ast.expr]:
    """The keys, with one for every axis. As in Cython, a second `...` stands for one axis."""
    first = next((index for index, key in enumerate(keys) if _is_ellipsis(key)), len(keys))
    before, after = keys[:first], [_WHOLE_AXIS if _is_ellipsis(key) else key for key in keys[first + 1:]]
    missing = kind.ndim - sum(not is_none(key) for key in (*before, *after))
    if missing < 0:
        raise Problem(keys[-1], f"too many indices for '{kind}'")
    return [*before, *[_WHOLE_AXIS] * missing, *after]


def _index(b: Builder, node: ast.expr) -> Value:
    value = b.expression(node)
    if not isinstance(value.type, Int | Object) or isinstance(literal_of(value), str | bytes | float):
        raise Problem(node, f"an index of a memoryview must be an integer, not '{value.type}'")
    return value


def _span(b: Builder, node: ast.Slice, length: Value, axis: int) -> tuple[Value, Value, Value]:
    """The start, length and step of a slice."""
    start, stop, step = (typed(b, part, SSIZE) if part and not is_none(part) else None
                         for part in (node.lower, node.upper, node.step))
    if step:
        b.check("{0} == 0", "ValueError", f"Step may not be zero (axis {axis})", step)
    step, most = step or number(1, SSIZE), sys.maxsize
    start = start or b.compute(f"{{0}} < 0 ? {most} : 0", SSIZE, step)
    stop = stop or b.compute(f"{{0}} < 0 ? -{most} : {most}", SSIZE, step)
    start, stop = (b.compute("ac_slice_bound({0}, {1}, {2})", SSIZE, bound, length, step) for bound in (start, stop))
    return start, b.compute("ac_range_length({0}, {1}, {2})", SSIZE, start, stop, step), step


class _Slicer:
    """Goes along the axes of a view, and collects those of a slice of it."""

    def __init__(self, b: Builder, parts: Parts) -> None:
        self.b, self.source = b, parts
        self.data = parts.data
        self.axis = 0
        self.layout = ""
        self.shape: list[Value] = []
        self.strides: list[Value] = []
        self.suboffsets: list[Value] = []

    def _add(self, letter: str, length: Value, stride: Value, suboffset: Value | None = None) -> None:
        self.layout += letter
        self.shape.append(self.b.copy(length, SSIZE))
        self.strides.append(self.b.copy(stride, SSIZE))
        self.suboffsets.append(self.b.copy(suboffset) if suboffset else number(-1, SSIZE))

    def _advance(self, count: Value) -> None:
        """After an indirect axis, an offset applies once its pointers have been followed."""
        b = self.b
        offset = b.compute("{0} * {1}", SSIZE, count, self.source.stride(self.axis))
        for axis in reversed(range(len(self.suboffsets) if self.source.suboffsets else 0)):
            old = self.suboffsets[axis]
            self.suboffsets[axis] = b.compute("{0} < 0 ? {0} : {0} + {1}", SSIZE, old, offset)
            offset = b.compute("{0} < 0 ? {1} : 0", SSIZE, old, offset)
        self.data = b.compute("{0} + {1}", CHARS, self.data, offset)

    def new_axis(self) -> None:
        self._add(FOLLOWS, number(1), number(0))

    def pick(self, position: Value) -> None:
        self._advance(position)
        if self.source.type.layout[self.axis] not in (STRIDED, CONTIGUOUS, FOLLOWS):
            suboffset = self.source.suboffsets[self.axis]
            if self.layout:
                message = f"All dimensions preceding dimension {self.axis} must be indexed and not sliced"
                self.b.check("{0} >= 0", "IndexError", message, suboffset)
            self.data = self.b.compute("ac_follow({0}, {1})", CHARS, self.data, suboffset)
        self.axis += 1

    def narrow(self, key: ast.Slice) -> None:
        source, axis = self.source, self.axis
        letter, length, stride = source.type.layout[axis], source.shape[axis], source.stride(axis)
        if key.lower or key.upper or key.step:
            start, length, step = _span(self.b, key, length, axis)
            self._advance(start)
            if literal_of(step) != 1:
                stride = self.b.compute("{0} * {1}", SSIZE, stride, step)
                letter = {CONTIGUOUS: STRIDED, FOLLOWS: STRIDED, POINTERS: "i"}.get(letter, letter)
        self._add(letter, length, stride, source.suboffsets[axis] if source.suboffsets else None)
        self.axis += 1

    def result(self) -> Parts:
        if len(self.layout) > MAX_AXES:
            raise Problem(None, f"a memoryview has at most {MAX_AXES} dimensions")
        packed = CONTIGUOUS in self.layout and STRIDED not in self.layout
        layout = self.layout if packed else self.layout.replace(FOLLOWS, STRIDED)
        kind = view_of(self.source.type.item, layout)
        return Parts(kind, self.b.copy(self.source.lease), self.b.copy(self.data), self.shape, self.strides,
                     self.suboffsets * kind.is_indirect, self.source.is_current)


def _buffer_item(b: Builder, container: Value, parts: Parts, keys: list[ast.expr],
                 node: ast.Subscript) -> Target | None:
    """Only a C integer for each axis goes to the buffer; anything else is the object's business."""
    if len(keys) != parts.type.ndim or any(isinstance(key, ast.Slice | ast.Starred) for key in keys):
        return None
    values = [b.expression(key) for key in keys]
    b.at(node)
    if all(isinstance(value.type, Int) for value in values):
        return _element(parts, [_position(b, parts, *pair) for pair in enumerate(values)])
    return Item(container, build_tuple(b, [box(b, value) for value in values]) if isinstance(node.slice, ast.Tuple)
                else values[0] if isinstance(values[0].type, types.Number) else box(b, values[0]))


def item(b: Builder, container: Value, node: ast.Subscript) -> Target | None:
    """What a subscript of a memoryview, or of a variable with the buffer syntax, names."""
    keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if not isinstance(container.type, MemoryView):
        parts = windows.known_parts(container)
        return _buffer_item(b, container, parts, keys, node) if parts and isinstance(parts.type, Buffer) else None
    if any(isinstance(key, ast.Starred) for key in keys):
        return Item(container, as_object(b, node.slice))
    b.inference.thorough = True
    parts, written, keys = parts_of(container), keys, _spelled_out(container.type, keys)
    if not any(isinstance(key, ast.Slice) or is_none(key) for key in keys):
        values = [_index(b, key) for key in keys]
        b.at(node)
        return _element(parts, [_position(b, parts, *pair) for pair in enumerate(values)])
    verb = "assign to" if isinstance(node.ctx, ast.Store) and all(map(_is_ellipsis, written)) else "slice"
    _refuse_none(b, parts, "TypeError", f"Cannot {verb} None memoryview slice")
    slicer = _Slicer(b, parts)
    for key in keys:
        if isinstance(key, ast.Slice):
            slicer.narrow(key)
        elif is_none(key):
            slicer.new_axis()
        else:
            slicer.pick(_position(b, parts, slicer.axis, _index(b, key), slicing=True))
    return Part(slicer.result())


def _need_attribute(b: Builder, parts: Parts, name: str) -> None:
    _refuse_none(b, parts, "AttributeError", f"Cannot access '{name}' attribute of None memoryview slice")


def _transposed(b: Builder, parts: Parts) -> Value:
    kind = parts.type
    if kind.is_indirect:
        raise Problem(None, "a memoryview with indirect dimensions cannot be transposed")
    _refuse_none(b, parts, "AttributeError", "Cannot transpose None memoryview slice")
    shape, strides = ([b.copy(value) for value in reversed(values)] for values in (parts.shape, parts.strides))
    turned = view_of(kind.item, kind.layout[::-1])
    return windows.whole(b, Parts(turned, b.copy(parts.lease), b.copy(parts.data), shape, strides, (),
                                  parts.is_current))


def attribute(b: Builder, owner: Value, name: str) -> Target | None:
    parts = parts_of(owner)
    if name in ("shape", "strides", "suboffsets"):
        if b.directives["nonecheck"]:
            _need_attribute(b, parts, name)
        values = getattr(parts, name) or [number(-1)] * parts.type.ndim
        listed = ", ".join(f"{{{index}}}" for index in range(len(values)))
        axes = b.compute("(AcAxes){{{{" + listed + "}}}}", _AXES, *values)
        return Computed(Place("{0}.at", (axes,), Array(SSIZE.qualified(True), MAX_AXES)))
    if name == "T":
        return Computed(_transposed(b, parts))
    size = windows.size_of_item(parts.type.item)
    products: dict[str, list[Value]] = {"ndim": [number(parts.type.ndim)], "itemsize": [size], "size": [*parts.shape],
                                        "nbytes": [*parts.shape, size]}
    if (factors := products.get(name)) is None:
        return None
    _need_attribute(b, parts, name)
    return Computed(b.compute(" * ".join(f"{{{index}}}" for index in range(len(factors))), types.LENGTH, *factors))


def _is_packed(b: Builder, parts: Parts, order: str) -> Value:
    """As in Cython, and unlike in NumPy, the stride of an axis of one item counts too."""
    packed: Value = Const("1", BINT)
    expected: Value = windows.size_of_item(parts.type.item)
    for axis in range(parts.type.ndim)[::1 if order == "F" else -1]:
        suboffset = parts.suboffsets[axis] if parts.suboffsets else number(-1)
        packed = b.compute("{0} && {1} == {2} && {3} < 0", BINT, packed, parts.stride(axis), expected, suboffset)
        expected = b.compute("{0} * {1}", SSIZE, expected, parts.shape[axis])
    return packed


def method(b: Builder, receiver: Value, name: str, node: ast.Call) -> Value | None:
    order = {"copy": "C", "copy_fortran": "F", "is_c_contig": "C", "is_f_contig": "F"}.get(name)
    if order is None:
        return None
    if node.args or node.keywords:
        raise Problem(node, f"{name}() takes no arguments")
    parts = parts_of(receiver)
    _need_attribute(b, parts, name)
    if name.startswith("is_"):
        return _is_packed(b, parts, order)
    kind = view_of(parts.type.item.qualified(False), contiguous(parts.type.ndim, order))
    return b.call(Primitive("use view", f"ac_memview_copy({{0}}, '{order}')", kind), receiver)


def length(b: Builder, value: Value) -> Value:
    """As in Cython, that of None is 0."""
    return b.copy(parts_of(value).shape[0], types.LENGTH)


class Rows(Counting):
    """The items of a view, or with more dimensions the views along its first."""

    def __init__(self, b: Builder, view: Value) -> None:
        parts = parts_of(view if windows.known_parts(view) else b.copy(view))
        _refuse_none(b, parts, "TypeError", "'NoneType' object is not iterable")
        shape, strides, suboffsets = ([b.copy(value) for value in values] for values in parts[3:6])
        lease, data = b.copy(parts.lease), b.copy(parts.data)
        if windows.known_parts(view):  # the loop may rebind the variable, and then the whole holds the buffer
            lease.keeps = data.keeps = (*data.keeps, *view.temps())
        if not b.gil and b.function.generator:  # whose C locals are not cleaned up when it ends, as its slots are
            holding_gil(b, lambda: Slot(b.variable(".looped")).store(b, windows.lasting_view(b, view)))
        elif not b.gil:  # where the whole is only lent, even an attribute's or a global's
            hold = primitives.c_operation("ac_hold_lease(&{0}, {1}, NULL)", None, windows.HOLD_FOR_LOOP)
            b.perform(hold, b.local("looped", windows.HELD_LEASE), lease)
        self.parts = Parts(parts.type, lease, data, shape, strides, suboffsets)
        b.inference.thorough = True
        super().__init__(b, number(0), shape[0], number(1), SSIZE)

    def item(self, b: Builder, index: Value) -> Value:
        if self.parts.type.ndim == 1:
            position = b.call(windows.unchecked_index(False), index, self.parts.shape[0])
            return _element(self.parts, [position]).load(b)
        slicer = _Slicer(b, self.parts)
        slicer.pick(index)
        for _ in self.parts.shape[1:]:
            slicer.narrow(_WHOLE_AXIS)
        return windows.whole(b, slicer.result())


def is_cast(node: ast.expr) -> bool:
    return isinstance(node, nodes.CIndexed) and any(isinstance(axis, ast.Slice) for axis in node.args)


def cast(b: Builder, node: nodes.CIndexed, operand: ast.expr) -> Value:
    """`<double[:n, :m]> pointer` makes a `cython.view.array`. An object is cast by acquiring its buffer."""
    bare = [ast.copy_location(ast.Slice(axis.lower, None, axis.step), axis) if isinstance(axis, ast.Slice) else axis
            for axis in node.args]
    kind = b.resolver.type(ast.copy_location(nodes.CIndexed(node.base, bare, []), node))
    assert isinstance(kind, MemoryView)
    stops = [getattr(axis, "upper", None) for axis in node.args]
    value = b.expression(operand)
    source = value.type
    if value.is_object and not any(stops):
        fits = isinstance(source, MemoryView) and source.conforms_to(kind)
        return b.viewed(value, kind) if fits else windows.acquire(b, b.viewed(value, OBJECT), kind)
    if not isinstance(source, Pointer | Array):
        raise Problem(operand, "only a pointer or a C array can be cast to a memoryview with a shape")
    element, known = windows.dimensions(source) if isinstance(source, Array) else (source.target, [])
    holds_objects = isinstance(kind.item, Object) and isinstance(element, Pointer)
    if not (same_items(element, kind.item) or isinstance(element, types.Void) or holds_objects):
        raise Problem(operand, f"cannot cast '{source}' to '{kind}': the items differ")
    if not kind.order and kind.layout != STRIDED * kind.ndim:
        raise Problem(node, "memory can only be cast to a memoryview that is contiguous in C or Fortran order")
    if not all(stops) and len(known) != kind.ndim:
        raise Problem(node, "this cast needs the length of each axis, as in <double[:n]>")
    shape = [typed(b, stop, SSIZE) if stop else known[axis] for axis, stop in enumerate(stops)]
    return windows.array_over(b, value, kind.item, shape, kind.order or "C")
