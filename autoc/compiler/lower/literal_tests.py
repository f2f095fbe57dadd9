"""Comparisons of an object with literal ints or strs, whose values go into the C.

An exact int or an exact ASCII str is then compared without a call, and without reading the literal's object.
"""

from __future__ import annotations

import ast
from collections.abc import Collection

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.semantics.constants import C_OPERATORS

_MOST_LITERALS, _LONGEST_TEXT, _WORD = 8, 16, 8
_ONE_DIGIT = 1 << 30


def _is_text(text: str) -> str:
    """C for whether the ASCII str {0} is this one."""
    data = text.encode()
    if len(data) == 1:  # with no branch, since a scanner's answers are unpredictable
        return f"((AC_SIZE({{0}}) == 1) & (AC_ASCII({{0}})[0] == {data[0]}))"
    tests = [f"AC_SIZE({{0}}) == {len(data)}"]
    for start in range(0, len(data), _WORD):
        part = data[start:start + _WORD]
        tests.append(f"AC_CHARACTERS_BEFORE({{0}}, {start + len(part)}, {len(part)}) == "
                     f"{int.from_bytes(part, 'little'):#x}")
    return f"({' && '.join(tests)})"


def _guard_and_answer(op: ast.cmpop, literals: Collection[object]) -> tuple[str, str] | None:
    """C for when {0} can be compared in line, and for whether the comparison then holds with any of the literals."""
    if not 0 < len(literals) <= _MOST_LITERALS:
        return None
    numbers = sorted(each for each in literals if type(each) is int and abs(each) < _ONE_DIGIT)
    if len(numbers) == len(literals):
        symbol = C_OPERATORS[type(op)]
        return "PyLong_CheckExact({0})", " || ".join(f"ac_rough_value({{0}}) {symbol} {each}" for each in numbers)
    texts = sorted(each for each in literals if type(each) is str and each.isascii() and len(each) <= _LONGEST_TEXT)
    if len(texts) == len(literals) and isinstance(op, ast.Eq | ast.NotEq):
        return "ac_is_exact_ascii({0})", "!" * isinstance(op, ast.NotEq) + " || ".join(map(_is_text, texts))
    return None


def against(general: Primitive, op: ast.cmpop, literals: Collection[object], answer_of: str = "") -> Primitive:
    """`general`, with a quick path if the literals allow one. `answer_of` makes its result from a C truth."""
    if not (parts := _guard_and_answer(op, literals)):
        return general
    slow = general.cold or general.code
    return general._replace(code=f"(ac_likely({parts[0]}) ? {answer_of}({parts[1]}) : {slow})", cold=slow)
