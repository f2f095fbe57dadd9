"""Comparisons of an object with literal numbers, strs or bytes, whose values go into the C.

An exact int, float, ASCII str or bytes is then compared without a call, and without reading the literal's object.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Collection, Iterator

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.semantics.constants import C_OPERATORS, c_number

_MOST_LITERALS, _LONGEST_TEXT, _WORD = 8, 16, 8
_ONE_DIGIT = 1 << 30


def _is_text(text: str | bytes) -> str:
    """C for whether {0}, of the same class, is equal to this."""
    data, start = (text, "AC_BYTES({0})") if isinstance(text, bytes) else (text.encode(), "AC_ASCII({0})")
    if len(data) == 1:  # with no branch, since a scanner's answers are unpredictable
        return f"((AC_SIZE({{0}}) == 1) & ({start}[0] == {data[0]}))"
    tests = [f"AC_SIZE({{0}}) == {len(data)}"]
    for offset in range(0, len(data), _WORD):
        part = data[offset:offset + _WORD]
        tests.append(f"AC_BYTES_BEFORE({start} + {offset + len(part)}, {len(part)}) == "
                     f"{int.from_bytes(part, 'little'):#x}")
    return f"({' && '.join(tests)})"


def _cases(op: ast.cmpop, literals: Collection[object], with_floats: bool) -> Iterator[tuple[str, str]]:
    """C for when {0} can be compared in line, and for whether the comparison then holds with any of the literals."""
    symbol = C_OPERATORS[type(op)]
    ints = sorted(each for each in literals if type(each) is int and abs(each) < _ONE_DIGIT)
    floats = sorted(each for each in literals if type(each) is float and math.isfinite(each))
    if len(ints) == len(literals):
        yield "PyLong_CheckExact({0})", " || ".join(f"ac_rough_value({{0}}) {symbol} {each}" for each in ints)
    if len(floats) == len(literals) or (with_floats and len(ints) == len(literals)):
        yield "PyFloat_CheckExact({0})", " || ".join(
            f"PyFloat_AS_DOUBLE({{0}}) {symbol} {c_number(float(each))}" for each in (*floats, *ints))
    for guard, texts in (("ac_is_exact_ascii", [each for each in literals if type(each) is str and each.isascii()]),
                         ("PyBytes_CheckExact", [each for each in literals if type(each) is bytes])):
        if len(texts) == len(literals) and max(map(len, texts)) <= _LONGEST_TEXT and isinstance(op, ast.Eq | ast.NotEq):
            yield guard + "({0})", "!" * isinstance(op, ast.NotEq) + " || ".join(sorted(map(_is_text, texts)))


def against(general: Primitive, op: ast.cmpop, literals: Collection[object], answer_of: str = "",
            with_floats: bool = False) -> Primitive:
    """`general`, with a quick path if the literals allow one. `answer_of` makes its result from a C truth."""
    cases = list(_cases(op, literals, with_floats)) if 0 < len(literals) <= _MOST_LITERALS else []
    slow = general.cold or general.code
    quick = "".join(f"ac_likely({guard}) ? {answer_of}({answer}) : " for guard, answer in cases)
    return general._replace(code=f"({quick}{slow})", cold=slow) if cases else general
