"""C strings, narrow and wide, to and from Python's."""

from __future__ import annotations

import sys

from autoc.compiler.ir.ops import NULL, Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, text
from autoc.compiler.lower.facts import Inferred
from autoc.compiler.lower.module import NULL as NULL_VALUE
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BYTEARRAY, BYTES, OBJECT, STR, Pointer, Type

_CODECS = {"utf8": "UTF8", "default": "UTF8", "ascii": "ASCII", "usascii": "ASCII", "latin1": "Latin1",
           "iso88591": "Latin1"}


def codec(encoding: object) -> str | None:
    """How the C API spells an encoding that has functions of its own."""
    return _CODECS.get(str(encoding).lower().replace("-", "").replace("_", ""))


def is_string(kind: Type) -> bool:
    return types.is_chars(kind) or types.is_wide_chars(kind)


def length(b: Builder, string: Value) -> Value:
    code = "strlen((const char *){0})" if types.is_chars(string.type) else "wcslen({0})"
    return b.compute(code, types.LENGTH, string)


def decode(b: Builder, chars: Value, size: Value, encoding: str | Value, errors: Value = NULL_VALUE) -> Value:
    if isinstance(encoding, str) and (name := codec(encoding)):
        decoder, given = f"PyUnicode_Decode{name}", "(const char *){0}, {1}, {2}"
        primitive = Primitive("decode", f"ac_decode_text({given}, {decoder})", STR, cold=f"{decoder}({given})")
        return b.call(primitive, chars, size, errors)
    return b.call(Primitive("decode", "PyUnicode_Decode((const char *){0}, {1}, {3}, {2})", STR),
                  chars, size, errors, text(encoding) if isinstance(encoding, str) else encoding)


def box(b: Builder, chars: Value, size: Value, wanted: Type = OBJECT) -> Value:
    if types.is_wide_chars(chars.type):
        return b.call(Primitive("box chars", "PyUnicode_FromWideChar({0}, {1})", STR), chars, size)
    if wanted not in (BYTES, BYTEARRAY, STR):
        wanted = types.NAMED_TYPES.get(str(b.directives["c_string_type"]), BYTES)
    if wanted is not STR:
        maker = "PyByteArray_FromStringAndSize" if wanted is BYTEARRAY else "ac_convert_bytes"
        code = f"{maker}((const char *){{0}}, {{1}})"
        return b.call(Primitive("box chars", code, wanted, pure=True), chars, size)
    if not b.directives["c_string_encoding"]:
        raise Problem(None, "cannot convert a C string to str; call .decode() or set c_string_encoding")
    return decode(b, chars, size, str(b.directives["c_string_encoding"]))


def allowed_str(b: Builder, value: Value) -> int:
    """How the runtime is to take a str for a C string: not at all (0), as ASCII (1) or as UTF-8 (2)."""
    allowed = {"ASCII": 1, "UTF8": 2}.get(codec(b.directives["c_string_encoding"]) or "", 0)
    if value.type is STR and not allowed and not isinstance(value, Inferred):
        raise Problem(None, "cannot convert str to a C string; call .encode() or set c_string_encoding")
    return allowed


def unbox(b: Builder, value: Value, kind: Pointer) -> Value:
    c_type = primitives.escaped(kind.declare())
    if types.is_wide_chars(kind):
        if value.type in (BYTES, BYTEARRAY):
            raise Problem(None, f"cannot convert {value.type} to '{kind}'")
        if sys.version_info >= (3, 12):
            raise Problem(None, f"since Python 3.12 a str has no '{kind}'; use PyUnicode_AsWideCharString()")
        return b.call(Primitive("to chars", f"({c_type})ac_wide_chars({{0}})", kind, NULL), value)
    allow_str = allowed_str(b, value)
    general = f"ac_convert_chars({{0}}, {allow_str}, NULL)"
    quick = (f"({{0}} != Py_None ? PyByteArray_AS_STRING({{0}}) : {general})" if value.type is BYTEARRAY
             else f"ac_to_chars({{0}}, {allow_str})")
    return b.call(Primitive("to chars", f"({c_type}){quick}", kind, NULL, cold=f"({c_type}){general}"), value)


def from_literal(b: Builder, literal: str | bytes, kind: Pointer) -> Value:
    if types.is_wide_chars(kind):
        if isinstance(literal, bytes):
            raise Problem(None, f"cannot convert bytes to '{kind}'")
        codes = "".join(f"\\x{ord(character):x}" for character in literal)
        return Const(f'(({kind.declare()})L"{codes}")', kind)
    return Const(f"(({kind.declare()}){c_string(encoded(b, literal))})", kind)


def encoded(b: Builder, literal: str | bytes) -> bytes:
    encoding = str(b.directives["c_string_encoding"])
    if isinstance(literal, bytes):
        return literal
    try:
        return literal.encode(errors="surrogatepass") if encoding in ("", "default") else literal.encode(encoding)
    except (UnicodeError, LookupError):
        raise Problem(None, f"this string cannot be encoded as {encoding}") from None
