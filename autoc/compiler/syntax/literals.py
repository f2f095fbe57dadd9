"""Numbers and strings: from the text of a token to its value."""

from __future__ import annotations

import ast
import re

from . import expressions
from .backports import Interpolation, TemplateStr
from .cursor import Cursor
from .nodes import CLiteral
from .source import encoding
from .tokens import FORMAT_END, FORMAT_START, FORMAT_TEXT, STRING, Token

_SUFFIXES = {"U": "U", "L": "L", "UL": "UL", "LU": "UL", "LL": "LL", "ULL": "ULL", "LLU": "ULL"}
_SIMPLE_ESCAPES = dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True)) | {"\n": ""}
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_ESCAPE = r"(?s)\\([0-7]{1,3}|x[0-9a-fA-F]{0,2}|u[0-9a-fA-F]{0,4}|U[0-9a-fA-F]{0,8}|N\{[-\w ]*\}|.)"


def number(p: Cursor) -> ast.expr:
    token = p.advance()
    text = token.text.rstrip("uUlL")
    suffix = token.text[len(text) :].upper()
    value: complex
    try:
        if text[-1] in "jJ":
            value = complex(0, float(text[:-1]))
        elif text.isdigit() and text[0] == "0" and text.strip("0"):
            if p.pure:
                p.report("a decimal integer cannot start with 0; write 0o for an octal one", token)
            value = int(text, 8)
        elif text.isdigit() or text[1:2] in "xXoObB" or text.replace("_", "").isdigit():
            value = int(text, 0)
        else:
            value = float(text)
    except ValueError:
        p.fail("invalid number", token)
    if not suffix:
        return p.place(ast.Constant(value, None), token)
    if suffix not in _SUFFIXES or not isinstance(value, int):
        p.fail(f"invalid suffix '{suffix}' on a number", token)
    return p.place(CLiteral(value, _SUFFIXES[suffix]), token)


def strings(p: Cursor) -> ast.expr:
    """strings: (STRING | formatted)+ | CHARACTER"""
    start = p.token
    if start.text[0] in "cC":
        return _character(p)
    parts: list[ast.expr] = []
    prefixes = []
    while p.kind == STRING or p.kind == FORMAT_START:
        token = p.advance()
        prefix, body = _split(token.text)
        prefixes.append(prefix)
        if token.kind == FORMAT_START:
            parts += _formatted(p, prefix, FORMAT_END)
            p.advance()
        else:
            value = _bytes(p, token, prefix, body) if "b" in prefix else _text(p, token, prefix, body)
            unicode = "u" in prefix or (p.unicode_literals and p.python2 and "b" not in prefix)
            parts.append(p.place(ast.Constant(value, "u" if unicode else None), token))
    letters = "".join(prefixes)
    if len(prefixes) > 1:
        if "c" in letters:
            p.fail("a character literal cannot be joined to a string", start)
        if 0 < letters.count("t") < len(prefixes):
            p.fail("a t-string can be joined only to t-strings", start)
        if 0 < letters.count("b") < len(prefixes):
            p.fail("bytes can be joined only to bytes", start)
        parts = _join_constants(parts)
    if "f" in letters or "t" in letters:
        parts = [part for part in parts if not isinstance(part, ast.Constant) or part.value]
        return p.place(TemplateStr(parts) if "t" in letters else ast.JoinedStr(parts), start)
    return parts[0]


def plain_string(p: Cursor) -> str:
    """A string that the compiler itself reads: a C name, a file name or verbatim C."""
    if p.kind != STRING:
        p.expected(STRING)
    node = strings(p)
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str | bytes):
        p.fail("expected a plain string", node)
    return node.value if isinstance(node.value, str) else node.value.decode("latin-1")


def _character(p: Cursor) -> CLiteral:
    token = p.advance()
    value = _bytes(p, token, *_split(token.text))
    if len(value) != 1:
        p.fail("a character literal must be one byte long", token)
    return p.place(CLiteral(value[0], "char"), token)


def _split(text: str) -> tuple[str, str]:
    """A string token's prefix, and what is between its quotes."""
    start = text.index(text[-1])
    width = 3 if text.startswith(text[-1] * 3, start) else 1
    return text[:start].lower(), text[start + width : -width]


def _text(p: Cursor, token: Token, prefix: str, body: str) -> str:
    if p.python2 and "r" in prefix and ("u" in prefix or p.unicode_literals):
        return _unescape(p, token, body, "uU", raw=True)
    return body if "r" in prefix else _unescape(p, token, body, "xuUN")


def _bytes(p: Cursor, token: Token, prefix: str, body: str) -> bytes:
    if not body.isascii():
        if not p.python2:
            p.report("bytes can contain only ASCII characters; use escapes for the others", token)
        body = body.encode(encoding(p.data).removesuffix("-sig")).decode("latin-1")
    return bytes(ord(c) & 0xFF for c in (body if "r" in prefix else _unescape(p, token, body, "x")))


def _unescape(p: Cursor, token: Token, body: str, letters: str, raw: bool = False) -> str:
    """`letters` are those of x, u, U and N that start an escape in this kind of string."""
    if "\\" not in body:
        return body

    def replace(match: re.Match[str]) -> str:
        letter, rest = match[1][0], match[1][1:]
        if letter not in letters:
            if raw:
                return match[0]
            return chr(int(match[1], 8)) if letter in "01234567" else _SIMPLE_ESCAPES.get(letter, match[0])
        if letter == "N":
            import unicodedata

            try:
                return unicodedata.lookup(rest[1:-1])
            except KeyError:
                p.fail(f"unknown Unicode character name in '{match[0]}'", token)
        if len(rest) < _HEX_DIGITS[letter]:
            p.fail(f"the escape '\\{letter}' needs {_HEX_DIGITS[letter]} hexadecimal digits", token)
        if int(rest, 16) > 0x10FFFF:
            p.fail(f"'{match[0]}' is not a Unicode character", token)
        return chr(int(rest, 16))

    return re.sub(_ESCAPE, replace, body)


def _formatted(p: Cursor, prefix: str, closer: str) -> list[ast.expr]:
    """formatted: (FORMAT_TEXT | field)*"""
    parts: list[ast.expr] = []
    while p.kind != closer:
        if p.kind == FORMAT_TEXT:
            token = p.advance()
            # Escapes may give braces, which stay as they are. `\N{...}` ends in a brace that is not one of a pair.
            pieces = re.split(r"(\\N\{[-\w ]*\}|\\\\)", token.text) if "\\N" in token.text else [token.text]
            text = "".join(piece.replace("{{", "{").replace("}}", "}") for piece in pieces)
            parts.append(p.place(ast.Constant(_text(p, token, prefix, text), None), token))
        else:
            parts += _field(p, prefix)
    return _join_constants(parts)


def _field(p: Cursor, prefix: str) -> list[ast.expr]:
    """field: '{' yield_or_tuple ['='] ['!' NAME] [':' formatted] '}'"""
    start = p.expect("{")
    p.enter()
    value = expressions.yield_or_tuple(p)
    after_value = p.token
    parts: list[ast.expr] = []
    if p.accept("="):
        parts.append(p.place(ast.Constant(p.text_between(start, p.token), None), start))
    conversion = ord("r") if parts and p.kind != ":" else -1
    if p.accept("!"):
        if p.token.text not in ("s", "r", "a"):
            p.expected("the conversion 's', 'r' or 'a'")
        conversion = ord(p.advance().text)
    spec = None
    if p.kind == ":":
        colon = p.advance()
        spec = p.place(ast.JoinedStr(_formatted(p, prefix.replace("t", "f"), "}")), colon)
    p.expect("}")
    p.leave()
    if "t" in prefix:
        source = p.text_between(start, after_value)
        return [*parts, p.place(Interpolation(value, source, conversion, spec), start)]
    return [*parts, p.place(ast.FormattedValue(value, conversion, spec), start)]


def _join_constants(parts: list[ast.expr]) -> list[ast.expr]:
    joined: list[ast.expr] = []
    for part in parts:
        last = joined[-1] if joined else None
        if isinstance(part, ast.Constant) and isinstance(last, ast.Constant):
            last.value += part.value  # type: ignore[operator]  # both are str, or both bytes
            last.end_lineno, last.end_col_offset = part.end_lineno, part.end_col_offset
        else:
            joined.append(part)
    return joined
