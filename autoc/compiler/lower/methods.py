"""Method calls of the Cython language whose receiver is a C value, or a builtin object of a known class."""

from __future__ import annotations

import ast
import builtins
import sys
from types import MethodDescriptorType

from autoc.compiler.ir.ops import NEGATIVE, NULL, Primitive
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import access, c_strings, cpp, known, locks, sequences
from autoc.compiler.lower.builder import Builder, number, text
from autoc.compiler.lower.coerce import c_cast, coerce, none_check
from autoc.compiler.lower.facts import class_of, inferred, preferring
from autoc.compiler.lower.fast_paths import Row, direct_row
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.module import NULL as NULL_VALUE
from autoc.compiler.lower.typed import as_object, typed
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.locks import is_lock
from autoc.compiler.semantics.types import BINT, BYTEARRAY, BYTES, LIST, OBJECT, SSIZE, STR, Object

PYTHON_2_DICT = {prefix + name: name for name in ("keys", "values", "items") for prefix in ("iter", "view")} | {
    "has_key": "__contains__"}
_CHARACTER_TESTS = {f"is{name}": f"Py_UNICODE_IS{name.upper()}({{0}}) != 0" for name in (
    "alnum", "alpha", "decimal", "digit", "lower", "numeric", "printable", "space", "upper")} | {
    "istitle": "Py_UNICODE_ISTITLE({0}) || Py_UNICODE_ISUPPER({0})"}
ROWS = {(kind, row.name, len(row.params) - 1): row for kind, row in (
    (types.DICT, Row("pop", "oo", "o", "ac_pop_key({0}, {1}, NULL)")),
    (types.DICT, Row("pop", "ooo", "o", "ac_pop_key({0}, {1}, {2})")),
    (types.DICT, Row("clear", "o", "v", "(PyDict_Clear({0}), 0)")),
    (types.DICT, Row("__contains__", "oo", "b", "PyDict_Contains({0}, {1})")),
    (types.SET, Row("remove", "oo", "v", "ac_remove({0}, {1})")),
    (types.SET, Row("clear", "o", "v", "PySet_Clear({0})")),
    (BYTEARRAY, Row("extend", "oo", "v", "ac_chars_extend({0}, {1})")))}
# Methods that take an object and then bounds.
_BOUNDED = {
    **{(kind, name): Primitive(name, f"ac_chars_has_affix({{0}}, {{1}}, {{2}}, {{3}}, {direction})", BINT, NEGATIVE)
       for kind in (STR, BYTES) for name, direction in (("startswith", -1), ("endswith", 1))},
    **{(STR, name): Primitive(name, f"ac_chars_search({{0}}, {{1}}, {{2}}, {{3}}, {direction})", types.LENGTH,
                              "{r} == -2") for name, direction in (("find", 1), ("rfind", -1), ("count", 0))}}
# Methods that take a C integer first, by their number of arguments.
_INDEXED = {
    (LIST, "pop", 1): Primitive("pop at", "ac_pop_at({0}, {1})"),
    (LIST, "insert", 2): Primitive("insert at", "ac_insert_at({0}, {1}, {2})", None, NEGATIVE),
    (BYTEARRAY, "append", 1): Primitive("append byte", "ac_append_byte({0}, {1})", None, NEGATIVE,
                                        cold="ac_append_byte_slowly({0}, {1})")}


def row_of(kind: Object, name: str, count: int) -> Row | None:
    """For a method of an exact builtin class, which cannot change, if `fast_paths` has no row for it."""
    is_method = isinstance(getattr(getattr(builtins, kind.origin.name, None), name, None), MethodDescriptorType)
    return ROWS.get((kind.origin, name, count)) or (direct_row(name, count) if is_method and count <= 2 else None)


def _codec_arguments(node: ast.Call) -> list[ast.expr | None] | None:
    """The encoding and the error handler."""
    given = dict(zip(("encoding", "errors"), node.args, strict=False)) | {key.arg: key.value for key in node.keywords}
    if len(given) < len(node.args) + len(node.keywords) or given.keys() - {"encoding", "errors"} or any(
            isinstance(argument, ast.Starred) for argument in node.args):
        return None
    return [given.get("encoding"), given.get("errors")]


def _codec_name(b: Builder, node: ast.expr) -> str | Value:
    value = b.expression(node)
    if isinstance(literal := literal_of(value), str):
        return literal
    if value.is_object and class_of(value) is not BYTES:  # as in Cython, what is known to be bytes is a C string
        return b.call(Primitive("to chars", "PyUnicode_AsUTF8({0})", types.CONST_CHARS, NULL), value)
    return (c_cast if types.is_chars(value.type) else coerce)(b, value, types.CONST_CHARS)


def _codec(b: Builder, arguments: list[ast.expr | None]) -> tuple[str | Value, Value]:
    encoding, errors = (_codec_name(b, node) if node else None for node in arguments)
    return "utf8" if encoding is None else encoding, text(errors) if isinstance(errors, str) else errors or NULL_VALUE


def decode(b: Builder, node: ast.Call, source: ast.expr) -> tuple[Value, bool]:
    """Decode a C string or bytes, or a slice of one, without a copy. Otherwise: the receiver, and False."""
    arguments = _codec_arguments(node)
    is_slice = isinstance(source, ast.Subscript) and isinstance(source.slice, ast.Slice) and not source.slice.step
    if arguments is None:
        return b.expression(source), False
    target = access.locate(b, source) if isinstance(source, ast.Subscript) and is_slice else None
    if isinstance(target, access.CSlice) and types.is_chars(target.base.type):
        first, size = target.extent(b, from_end=True)
    else:
        bounds = target.c_bounds(b) if isinstance(target, access.Slice) and target.container.type is BYTES else None
        receiver = target.container if bounds and isinstance(target, access.Slice) else (
            target.load(b) if target else b.expression(source))
        if types.is_chars(receiver.type):
            first, size = receiver, c_strings.length(b, receiver)
        elif isinstance(receiver.type, types.CppType) and receiver.type.python_form == "bytes":
            first, size = cpp.containers.chars_of(b, receiver)
        elif receiver.type is BYTES or (receiver.type is BYTEARRAY and _has_plain_codec(arguments)):
            first, size = _part_of_bytes(b, receiver, bounds)
        else:
            return receiver, False
    codec = _codec(b, arguments)
    b.at(node)
    return inferred(c_strings.decode(b, first, size, *codec), STR, never_none=True), True


def _has_plain_codec(arguments: list[ast.expr | None]) -> bool:
    """Whether decoding runs no Python code, which could resize a bytearray."""
    encoding, errors = arguments
    return not errors and (not encoding or (isinstance(encoding, ast.Constant) and isinstance(encoding.value, str)
                                            and bool(c_strings.codec(encoding.value))))


def _part_of_bytes(b: Builder, data: Value, bounds: tuple[Value, Value] | None) -> tuple[Value, Value]:
    if not bounds:
        none_check(b, data, "decode")
        return sequences.bytes_of(b, data), b.compute("AC_SIZE({0})", SSIZE, data)
    sequences.refuse_none(b, data, "'NoneType' object is not subscriptable")
    start, stop = (b.compute("ac_clip({1}, AC_SIZE({0}))", SSIZE, data, bound) for bound in bounds)
    first = sequences.bytes_of(b, data)
    return b.compute("{0} + {1}", first.type, first, start), b.compute("Py_MAX({1} - {0}, 0)", SSIZE, start, stop)


def special(b: Builder, receiver: Value, name: str, node: ast.Call) -> Value | None:
    """A call that does better with C values than with objects."""
    kind = receiver.type
    if is_lock(kind):
        return locks.call_method(b, receiver, name, node)
    if name == "encode" and kind is STR and (arguments := _codec_arguments(node)):
        none_check(b, receiver, name)
        codec = _codec(b, arguments)
        b.at(node)
        return _encode(b, receiver, *codec)
    if node.keywords or any(isinstance(argument, ast.Starred) for argument in node.args):
        return None
    if name == "conjugate" and not node.args and isinstance(kind, types.Complex | types.Float):
        return b.compute("~{0}", kind, receiver) if isinstance(kind, types.Complex) else receiver
    if types.is_character(kind) and name in _CHARACTER_TESTS and not node.args:
        return b.compute(_CHARACTER_TESTS[name], BINT, receiver)
    if not isinstance(kind, Object):
        return None
    if primitive := _INDEXED.get((kind.origin, name, len(node.args))):
        return _indexed(b, receiver, name, primitive, node.args)
    primitive = _BOUNDED.get((kind, name))
    if not primitive or not 1 <= len(node.args) <= 3 or not all(_is_index(b, bound) for bound in node.args[1:]):
        return None
    none_check(b, receiver, name)
    given = [as_object(b, node.args[0]), *(typed(b, bound, SSIZE) for bound in node.args[1:])]
    b.at(node)
    return b.call(primitive, receiver, *given, *[number(0), number(sys.maxsize, SSIZE)][len(given) - 1:])


def _is_index(b: Builder, node: ast.expr) -> bool:
    index = sequences.as_index(known.unevaluated(b, node))
    return index is not None and sequences.is_signed(index)


def _encode(b: Builder, receiver: Value, encoding: str | Value, errors: Value) -> Value:
    if isinstance(encoding, str) and errors is NULL_VALUE and (codec := c_strings.codec(encoding)):
        made = b.call(Primitive("encode", f"ac_encode_text({{0}}, PyUnicode_As{codec}String)",
                                cold=f"PyUnicode_As{codec}String({{0}})"), receiver)
    else:
        made = b.call(Primitive("encode", "PyUnicode_AsEncodedString({0}, {1}, {2})"), receiver,
                      text(encoding) if isinstance(encoding, str) else encoding, errors)
    return inferred(made, BYTES, never_none=True)


def _indexed(b: Builder, receiver: Value, name: str, primitive: Primitive, arguments: list[ast.expr]) -> Value | None:
    first = arguments[0]
    is_byte = name == "append" and isinstance(first, ast.Constant) and isinstance(first.value, bytes | str)
    if not is_byte and not _is_index(b, first):
        return None
    none_check(b, receiver, name)
    index = b.expression(first)
    if is_byte:
        index = coerce(b, index, types.UCHAR)
    op = b.perform(primitive, receiver, index, *(as_object(b, argument) for argument in arguments[1:]))
    return known.taken_out(b, op.results[0], results.item(receiver.type)) if op.results else NONE


def typed_result(b: Builder, receiver: Object, name: str, arguments: list[Value], value: Value) -> Value:
    """What a method of a builtin class has returned, with the type that it is known to have."""
    kind = results.of_method(receiver, name, [None if literal_of(a) is None else class_of(a) for a in arguments])
    if not value.is_object or kind is OBJECT:
        return value
    if name in ("pop", "get", "setdefault"):
        # Whoever only tests what get() gives need not pay for a check.
        return preferring(value, kind) if name == "get" and len(arguments) == 1 else known.taken_out(b, value, kind)
    return known.result(b, value, LIST.of([receiver]) if kind is LIST is not receiver and b.inference.eager else kind)
