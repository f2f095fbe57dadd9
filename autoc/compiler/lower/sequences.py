"""Builtin sequences whose class is known, read in place. Characters and bytes come out as C values."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Place, Value, literal_of
from autoc.compiler.lower import windows
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, coerce
from autoc.compiler.lower.facts import Inferred, inferred
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.types import BINT, BYTEARRAY, BYTES, LIST, OBJECT, SSIZE, STR, TUPLE, Int, Type

_NAMES: dict[Type, str] = {STR: "string ", BYTES: "", BYTEARRAY: "bytearray ", LIST: "list ", TUPLE: "tuple "}
BYTES_OF: dict[Type, str] = {BYTES: "((unsigned char *)((PyBytesObject *){0})->ob_sval)",
                             BYTEARRAY: "((unsigned char *)((PyByteArrayObject *){0})->ob_start)"}
# `passes.loops.strings` knows these, and from each the class of the object.
SIZE_OF: dict[Type, str] = {STR: "AC_SIZE((PyUnicodeObject *){0})", BYTES: "AC_SIZE((PyBytesObject *){0})",
                            BYTEARRAY: "AC_SIZE((PyByteArrayObject *){0})"}
ITEM_OF = {kind: code + "[{1}]" for kind, code in BYTES_OF.items()} | {STR: "ac_character_at({0}, {1})"}
IS_NONE = "{0} == Py_None"
READ_CHARACTER = "ac_read_character({0}, {1}, {2})"  # by its width, from data, at an offset


def as_index(value: Value) -> Value | None:
    """The value as a C integer, if that is what it is."""
    literal, kind = literal_of(value), value.type
    if type(literal) is int and SSIZE.holds(literal):
        return number(literal, SSIZE)
    return value if isinstance(kind, Int) and results.boxed(kind) is types.PY_INT else None


def is_signed(index: Value) -> bool:
    """Whether Py_ssize_t has every value of its type."""
    return isinstance(index.type, Int) and (index.type.signed or index.type.bits < SSIZE.bits)


def refuse_none(b: Builder, value: Value, message: str) -> None:
    if not value.never_none:
        b.check(IS_NONE, "TypeError", message, value)


def length(b: Builder, value: Value) -> Value | None:
    if not types.size_field(value.type):
        return None
    refuse_none(b, value, "object of type 'NoneType' has no len()")
    return _size(b, value)


def _size(b: Builder, value: Value) -> Value:
    return b.compute(SIZE_OF.get(value.type.origin) or types.size_field(value.type), types.LENGTH, value)


def bytes_of(b: Builder, value: Value) -> Value:
    assert isinstance(value.type, types.Object)
    return b.compute(BYTES_OF[value.type.origin], types.Pointer(types.UCHAR), value)


def _offset(b: Builder, sequence: Value, index: Value, assignment: bool = False) -> Value:
    complaint = "does not support item assignment" if assignment else "is not subscriptable"
    refuse_none(b, sequence, f"'NoneType' object {complaint}")
    checked, literal = b.directives["boundscheck"], literal_of(index)
    assert isinstance(index.type, Int)
    size = _size(b, sequence)
    wraps = index.type.signed and bool(checked or b.directives["wraparound"]) and not isinstance(literal, int)
    if isinstance(literal, int) and literal < 0:
        index = b.compute("{0} + {1}", SSIZE, size, index)
    if not checked:
        return b.call(windows.unchecked_index(wraps), index, size)
    name = f"{_NAMES[sequence.type.origin]}{'assignment ' * (assignment and sequence.type.origin is LIST)}"
    error = f'ac_error_set(PyExc_IndexError, "{name}index out of range")'
    return b.call(windows.checked_index(wraps, error), index, size)


def character_type(b: Builder, text: Value) -> Int:
    """Plain Python code must not find that its characters are numbers."""
    undeclared = isinstance(text, Inferred) or isinstance(literal_of(text), str)
    return types.CHARACTER if undeclared and not b.inference.thorough else types.UCS4


def item(b: Builder, sequence: Value, index: Value) -> Value:
    kind, offset = sequence.type.origin, _offset(b, sequence, index)
    if kind in ITEM_OF:
        return b.compute(ITEM_OF[kind], character_type(b, sequence) if kind is STR else types.BYTE, sequence, offset)
    return item_at(b, sequence, offset)


def item_at(b: Builder, array: Value, offset: Value) -> Value:
    """Of a list or a tuple, with no checks."""
    name = "LIST" if array.type.origin is LIST else "TUPLE"
    return b.copy(Place(f"AC_{name}_ITEMS({{0}})[{{1}}]", (array, offset), OBJECT))


def store(b: Builder, sequence: Value, index: Value, value: Value) -> bool:
    """False if the generic way is as good."""
    kind = sequence.type.origin
    if kind is BYTEARRAY and isinstance(literal := literal_of(value), bytes) and len(literal) == 1:
        value = number(literal[0])
    if kind is BYTEARRAY and isinstance(value.type, Int) and not types.is_character(value.type):
        if value.type.bits > 8 or value.type.alias:
            b.check("{0} < 0 || {0} > 255", "ValueError", "byte must be in range(0, 256)", value)
        place = Place(ITEM_OF[BYTEARRAY], (sequence, _offset(b, sequence, index, True)), types.UCHAR)
        b.add(ops.Write(place, coerce(b, value, types.UCHAR)))
        return True
    # The generic way can write a number into the box of the old item.
    if kind is LIST and not (value.type is types.DOUBLE or any(temp.guess for temp in value.temps())):
        value = box(b, value)
        b.need_gil("assigning a Python object")
        b.add(ops.Write(Place("AC_LIST_ITEMS({0})[{1}]", (sequence, _offset(b, sequence, index, True)), OBJECT), value))
        return True
    return False


def sliced(sequence: Value, part: Value) -> Value:
    """A slice has the class of its sequence."""
    return inferred(part, results.of_slice(sequence.type), never_none=True)


def _byte_in(literal: object) -> int | None:
    if isinstance(literal, bytes):
        return literal[0] if len(literal) == 1 else None
    return literal if type(literal) is int and 0 <= literal < 256 else None


def contains(b: Builder, wanted: Value, container: Value) -> Value | None:
    kind, literal = container.type, literal_of(wanted)
    if kind is STR and isinstance(literal, str) and len(literal) == 1:
        wanted = number(ord(literal), types.UCS4)
    elif kind in BYTES_OF and (byte := _byte_in(literal)) is not None:
        wanted = number(byte, types.UCHAR)
    is_byte = isinstance(wanted.type, Int) and wanted.type.bits == 8 and kind in BYTES_OF
    if not is_byte and not (kind is STR and types.is_character(wanted.type)):
        return None
    refuse_none(b, container, "argument of type 'NoneType' is not iterable")
    if is_byte:
        code = "AC_SIZE({2}) && memchr({0}, {1}, AC_SIZE({2}))"
        return b.compute(code, BINT, bytes_of(b, container), wanted, container)
    return b.compute("ac_has_character({0}, {1})", BINT, container, wanted)
