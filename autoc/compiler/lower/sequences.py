"""Builtin sequences whose class is known, read in place. Characters and bytes come out as C values."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Place, Value, literal_of
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, coerce
from autoc.compiler.lower.facts import Inferred, inferred
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.types import BINT, BYTEARRAY, BYTES, LIST, OBJECT, SSIZE, STR, TUPLE, Int, Type

_NAMES: dict[Type, str] = {STR: "string ", BYTES: "", BYTEARRAY: "bytearray ", LIST: "list ", TUPLE: "tuple "}
_BYTES = {BYTES: "((unsigned char *)((PyBytesObject *){0})->ob_sval)",
          BYTEARRAY: "((unsigned char *)((PyByteArrayObject *){0})->ob_start)"}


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
        b.check("{0} == Py_None", "TypeError", message, value)


def length(b: Builder, value: Value) -> Value | None:
    if not (size := types.size_field(value.type)):
        return None
    refuse_none(b, value, "object of type 'NoneType' has no len()")
    return b.compute(size, types.LENGTH, value)


def bytes_of(b: Builder, value: Value) -> Value:
    assert isinstance(value.type, types.Object)
    return b.compute(_BYTES[value.type.origin], types.Pointer(types.UCHAR), value)


def _offset(b: Builder, sequence: Value, index: Value, assignment: bool = False) -> Value:
    complaint = "does not support item assignment" if assignment else "is not subscriptable"
    refuse_none(b, sequence, f"'NoneType' object {complaint}")
    checked, literal = b.directives["boundscheck"], literal_of(index)
    assert isinstance(index.type, Int)
    if literal < 0 if isinstance(literal, int) else index.type.signed and (checked or b.directives["wraparound"]):
        index = b.compute("ac_unlikely({1} < 0) ? {1} + AC_SIZE({0}) : {1}", SSIZE, sequence, index)
    if checked:
        message = f"{_NAMES[sequence.type.origin]}{'assignment ' * (assignment and sequence.type.origin is LIST)}"
        b.check("(size_t){1} >= (size_t)AC_SIZE({0})", "IndexError", f"{message}index out of range", sequence, index)
    return index


def character_type(b: Builder, text: Value) -> Int:
    """Plain Python code must not find that its characters are numbers."""
    undeclared = isinstance(text, Inferred) or isinstance(literal_of(text), str)
    return types.CHARACTER if undeclared and not b.inference.thorough else types.UCS4


def item(b: Builder, sequence: Value, index: Value) -> Value:
    kind, offset = sequence.type.origin, _offset(b, sequence, index)
    if kind is STR:
        return b.compute("ac_character_at({0}, {1})", character_type(b, sequence), sequence, offset)
    if kind in _BYTES:
        return b.compute(_BYTES[kind] + "[{1}]", types.BYTE, sequence, offset)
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
        place = Place(_BYTES[BYTEARRAY] + "[{1}]", (sequence, _offset(b, sequence, index, True)), types.UCHAR)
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
    elif kind in _BYTES and (byte := _byte_in(literal)) is not None:
        wanted = number(byte, types.UCHAR)
    is_byte = isinstance(wanted.type, Int) and wanted.type.bits == 8 and kind in _BYTES
    if not is_byte and not (kind is STR and types.is_character(wanted.type)):
        return None
    refuse_none(b, container, "argument of type 'NoneType' is not iterable")
    if is_byte:
        code = "AC_SIZE({2}) && memchr({0}, {1}, AC_SIZE({2}))"
        return b.compute(code, BINT, bytes_of(b, container), wanted, container)
    return b.compute("ac_has_character({0}, {1})", BINT, container, wanted)
