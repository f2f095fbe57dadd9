"""F-strings, and the % formats that are as good as one. C numbers are formatted without being boxed."""

from __future__ import annotations

import ast
import re

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, has_known_width, is_scoped
from autoc.compiler.lower.facts import class_of, inferred
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.sequences import is_signed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import STR

_MOST_PIECES = 32  # the code that releases them on failure grows with the square
_DIRECTIVE = r"(%[-+ #0]*[0-9]*(?:\.[0-9]+)?[%sradiouxXeEfFgGc])"
_FORMAT_PLAINLY = primitives.FORMAT._replace(
    code=f"PyUnicode_CheckExact({{0}}) ? Py_NewRef({{0}}) : {primitives.FORMAT.code}", cold=primitives.FORMAT.code)
_CONVERSIONS = {"%s": Primitive("str()", "PyUnicode_CheckExact({0}) ? Py_NewRef({0}) : PyObject_Str({0})"),
                "%r": Primitive("repr()", "PyObject_Repr({0})")}


def of_c_number(b: Builder, value: Value, spec: str = "") -> Value | None:
    """format(value, spec), for the common specifications."""
    kind = value.type
    if isinstance(kind, types.Int) and class_of(value) is types.PY_INT and is_signed(value) and (
            has_known_width(kind) and not is_scoped(kind)):
        if spec in ("", "d"):
            return b.call(primitives.FORMAT_INT, value)
        if found := re.fullmatch(r"(0?)([0-9]{0,3})([doxX]?)", spec):
            code = f"ac_chars_of_integer({{0}}, '{found[3] or 'd'}', '{found[1] or ' '}', {int(found[2] or 0)})"
            return b.call(Primitive("format integer", code, STR, pure=True), value)
    if isinstance(kind, types.Float) and (found := re.fullmatch(r"\.([0-9]{1,2})([efg])", spec)):
        code = f"ac_chars_of_float({{0}}, '{found[2]}', {int(found[1])})"
        return b.call(Primitive("format float", code, STR, pure=True), value)
    return None


def _operand(b: Builder, node: ast.expr) -> Value:
    value = b.expression(node)
    return value if isinstance(value.type, types.Number) else box(b, value)


@lowers(ast.FormattedValue)
def formatted(b: Builder, node: ast.FormattedValue) -> Value:
    value = _operand(b, node.value)
    spec = b.expression(node.format_spec) if node.format_spec else NULL
    written = "" if spec is NULL else literal_of(spec)
    if isinstance(written, str) and node.conversion < 0 and (digits := of_c_number(b, value, written)):
        return digits
    primitive = _FORMAT_PLAINLY if b.depth and spec is NULL and node.conversion < 0 else primitives.FORMAT
    made = b.call(primitive, box(b, value), number(max(node.conversion, 0)), spec)
    if b.cython and (class_of(value).exact or b.inference.thorough):
        return inferred(made, STR, never_none=True)
    return made


def _join(b: Builder, parts: list[Value]) -> Value:
    return b.call(primitives.packed("join", f"ac_text_join({len(parts)}, _a + 1)", STR, 0, len(parts)), *parts)


@lowers(ast.JoinedStr)
def joined(b: Builder, node: ast.JoinedStr) -> Value:
    parts = [b.expression(part) for part in node.values]
    return _join(b, parts) if len(parts) > 1 else parts[0] if parts else b.constant("")


def percent(b: Builder, template: str, items: list[ast.expr]) -> Value | None:
    """template % (items...), piece by piece."""
    pieces = re.split(_DIRECTIVE, template)
    directives = [piece for piece in pieces[1::2] if piece != "%%"]
    if (not 0 < len(directives) == len(items) <= _MOST_PIECES or any("%" in piece for piece in pieces[::2])
            or any(piece.endswith("%") for piece in directives) or any(isinstance(i, ast.Starred) for i in items)):
        return None
    values = [_operand(b, item) for item in items][::-1]
    parts = [_piece(b, piece, values.pop()) if index % 2 and piece != "%%" else b.constant(piece.replace("%%", "%"))
             for index, piece in enumerate(pieces) if piece]
    return inferred(_join(b, parts), STR, never_none=True)


def _piece(b: Builder, directive: str, value: Value) -> Value:
    spec = directive[1:]
    numeric = spec[-1] in ("doxX" if isinstance(value.type, types.Int) else "efg")
    if numeric and (digits := of_c_number(b, value, spec)):
        return digits
    if directive in _CONVERSIONS:
        return b.call(_CONVERSIONS[directive], box(b, value))
    return b.call(Primitive("percent", "ac_chars_percent({0}, {1})"), b.constant(directive), box(b, value))
