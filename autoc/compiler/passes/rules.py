"""What specialised code does instead of an operation on objects, by the kinds of its operands.

Kinds are i (int64), d (double), b (bool) and o (an object, left as it is). In `code`, {r1} is the result of a rule that
can miss; the code is then a condition, and false means that generic code must take over.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.lower import primitives


class Rule(NamedTuple):
    code: str
    result: str
    misses: bool = False


def _checked(function: str, result: str, count: int = 2) -> Rule:
    return Rule(f"{function}({''.join(f'{{{index}}}, ' for index in range(count))}&{{r1}})", result, True)


def _real(expression: str) -> Rule:
    """A math function whose errors all show as results that are not finite."""
    return Rule(f"isfinite({{r1}} = {expression})", "d", True)


NUMERIC: dict[tuple[str, str], Rule] = {
    **{(name, "ii"): _checked(f"ac_int_{name}", "i")
       for name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "pow")},
    **{(name, kinds): Rule(f"{{0}} {symbol} {{1}}", kinds[0])
       for name, symbol in {"and": "&", "or": "|", "xor": "^"}.items() for kinds in ("ii", "bb")},
    **{(name, "dd"): Rule(f"{{0}} {symbol} {{1}}", "d") for name, symbol in {"add": "+", "sub": "-", "mul": "*"}.items()},
    **{(name, "dd"): _checked(f"ac_float_{name}", "d") for name in ("truediv", "floordiv", "mod", "pow")},
    **{(f"{form} {name}", kinds): Rule(f"{{0}} {symbol} {{1}}", "b")
       for name, symbol in {"LT": "<", "LE": "<=", "EQ": "==", "NE": "!=", "GT": ">", "GE": ">="}.items()
       for form in ("compare", "test") for kinds in ("ii", "dd")},
    **{(name, kind): Rule("{0} != 0", "b") for name in ("truth", "bool()") for kind in "idb"},
    ("truediv", "ii"): _checked("ac_int_truediv", "d"),
    ("neg", "i"): _checked("ac_int_neg", "i", 1), ("neg", "d"): Rule("-{0}", "d"),
    ("pos", "i"): Rule("{0}", "i"), ("pos", "d"): Rule("{0}", "d"), ("invert", "i"): Rule("~{0}", "i"),
    ("abs()", "i"): _checked("ac_int_abs", "i", 1), ("abs()", "d"): Rule("fabs({0})", "d"),
    ("int()", "i"): Rule("{0}", "i"), ("int()", "d"): _checked("ac_float_as_int", "i", 1),
    ("float()", "i"): Rule("(double){0}", "d"), ("to float", "i"): Rule("(double){0}", "d"),
    ("to float", "d"): Rule("{0}", "d"),
    ("round()", "d"): Rule("ac_float_as_int(__builtin_rint({0}), &{r1})", "i", True),
    ("math.sqrt", "d"): Rule("{0} >= 0 && ({r1} = sqrt({0}), 1)", "d", True),
    ("math.fabs", "d"): Rule("fabs({0})", "d"),
    **{(f"math.{name}", "d"): _real(f"{name}({{0}})")
       for name in ("sin", "cos", "tan", "exp", "log", "asin", "acos", "atan", "sinh", "cosh", "tanh")},
    **{(f"math.{name}", "d"): Rule(f"ac_float_as_int({name}({{0}}), &{{r1}})", "i", True) for name in ("floor", "ceil")},
    **{(f"math.{name}", "d"): Rule(f"{name}({{0}}) != 0", "b") for name in ("isnan", "isinf", "isfinite")},
}
for _name, _symbol in {"min()": "<", "max()": ">"}.items():
    _two = f"({{1}} {_symbol} {{0}} ? {{1}} : {{0}})"
    _three = f"({{2}} {_symbol} {_two} ? {{2}} : {_two})"
    for _code, _count in ((_two, 2), (_three, 3)):
        NUMERIC[_name, "i" * _count] = Rule(_code, "i")
        NUMERIC[_name, "d" * _count] = Rule(f"!isnan({{r1}} = {_code})", "d", True)  # a NaN must keep its identity

# The operations whose result is not one of the operands, so that a bool can stand in as an int, and an int as a float.
COERCING = frozenset({name for name, _ in NUMERIC} - {"min()", "max()", "invert"})


def _store(name: str, code: str) -> Primitive:
    return Primitive(name, code, None, NEGATIVE)


# Operations on objects that can take some operands unboxed. An upper-case kind wants a number that has no box yet.
MIXED: dict[str, list[tuple[str, Primitive]]] = {
    "item": [("oi", primitives.GET_INDEX)],
    "set item": [("oiD", _store("set index", "ac_set_index_float({0}, {1}, {2})")),
                 ("oiI", _store("set index", "ac_item_set_index_int({0}, {1}, {2})")),
                 ("oio", primitives.SET_INDEX)],
    "set index": [("ooD", _store("set index", "ac_set_index_float({0}, {1}, {2})")),
                  ("ooI", _store("set index", "ac_item_set_index_int({0}, {1}, {2})"))],
    "set attribute": [("ooDo", _store("set attribute", "ac_set_attribute_float({0}, {1}, {2}, {3})")),
                      ("ooIo", _store("set attribute", "ac_set_attribute_int({0}, {1}, {2}, {3})"))],
    "slice": [("oii", primitives.GET_INDEX_SLICE)],
}
