"""What specialised code does instead of an operation on objects, by the kinds of its operands.

Kinds are i (int64), d (double), b (bool) and o (an object, left as it is). Hashing code needs two more, for ints that
are not negative: u (64 bits), and w (128 bits) for what has not been masked yet. In `code`, {r} is the result of a rule
that can miss; the code is then a condition, and false means that generic code must take over.

Numbers whose class varies are flavoured (runtime/flavour.h): m is a float or an int, and x, k and t are floats, ints
and bools that may be NumPy's. p is a tuple of indexes, r a row of an array, and a digit a record.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.lower import primitives
from autoc.compiler.semantics.types import BINT, DOUBLE, INT64, OBJECT, ULONG_LONG, Int, Pointer, Struct, Type

RECORDS = tuple("01234567")  # a module gives these their C types
KINDS = {"int": "i", "float": "d", "bool": "b", "word": "u", "real": "m", "numpy float": "x", "numpy int": "k",
         "numpy bool": "t", **{f"record {kind}": kind for kind in RECORDS}}
PLAIN = {"m": "d", "x": "d", "k": "i", "t": "b"}  # for each flavoured kind, that of its value
ROW = Struct("row", "AcRow")
TYPES: dict[str, Type] = {"i": INT64, "d": DOUBLE, "b": BINT, "u": ULONG_LONG,
                          "w": Int("wide", 5, 128, False, "unsigned __int128"), "m": Struct("real", "AcReal"),
                          "x": Struct("numpy float", "AcReal"), "k": Struct("numpy int", "AcWhole"),
                          "t": Struct("numpy bool", "AcTruth"), "p": Struct("indexes", "AcIndexes"), "r": ROW,
                          **{kind: Struct("record", f"AcRecord{kind}") for kind in RECORDS}}
_KINDS_OF_TYPES = {kind_type: kind for kind, kind_type in TYPES.items()}
BOXES = {"i": primitives.BOX_INT, "d": primitives.BOX_FLOAT, "b": primitives.BOX_BOOL, "u": primitives.BOX_UNSIGNED,
         "w": Primitive("box wide", "ac_convert_box_wide({0}, 0)", pure=True),
         **dict.fromkeys("mx", Primitive("box real", "ac_box_real({0})", pure=True)),
         **{kind: Primitive("box whole", f"ac_box_whole('{kind}', {{0}}.value, {{0}}.flavour)", pure=True)
            for kind in "kt"},
         **{kind: Primitive("box record", f"_box_record{kind}({{0}}, 0)", pure=True) for kind in RECORDS},
         "p": Primitive("box indexes", "ac_box_indexes({0})", pure=True),
         "r": Primitive("box row", "PySequence_GetItem({0}.array, {0}.index)", pure=True)}
UNBOXES = {"i": "ac_unbox_int({0}, &{r})",
           "d": "PyFloat_CheckExact({0}) && ({r} = ((PyFloatObject *){0})->ob_fval, 1)",
           "b": "({r} = {0} == Py_True, PyBool_Check({0}))",
           "u": "ac_is_uint64({0}, &{r})",
           **{kind: f"ac_unbox_real('{kind}', {{0}}, &{{r}})" for kind in "mx"},
           **{kind: f"ac_unbox_whole('{kind}', {{0}}, &{{r}}.value, &{{r}}.flavour)" for kind in "kt"},
           **{kind: f"_read_record{kind}({{0}}, &{{r}})" for kind in RECORDS}}
NOT_NAN = {"d": "{0} == {0}", **dict.fromkeys("mx", "{0}.value == {0}.value")}
PUTS = {"i": "ac_put_int", "d": "ac_put_float", "b": "ac_put_bool"}
SLOTS = Pointer(OBJECT)
# Between kinds, when the value fits.
SAME_NUMBER = {("i", "u"): "({r} = {0}, {0} >= 0)", ("w", "u"): "({r} = {0}) == {0}",
               ("u", "i"): "({r} = {0}) >= 0", ("w", "i"): "({r} = {0}, {0} <= INT64_MAX)",
               **{(plain, kind): "({r}.value = {0}, {r}.flavour = 0, 1)" for kind, plain in PLAIN.items()},
               **dict.fromkeys(PLAIN.items(), "({r} = {0}.value, !{0}.flavour)"),
               **{("i", kind): "ac_real_of_whole({0}, 0, 0, &{r})" for kind in "mx"},
               ("m", "x"): "({r} = {0}, 1)", ("x", "m"): "({r} = {0}, !({0}.flavour & AC_FLOAT64))",
               ("k", "x"): "!{0}.flavour && ac_real_of_whole({0}.value, 0, 0, &{r})"}
# For an operand, which need not keep its class. {1} is the flavour of the other one.
WIDENINGS = {("b", "k"): SAME_NUMBER["i", "k"], ("t", "k"): "({r} = ac_whole_of_truth({0}, {1}), 1)",
             **{("b", kind): SAME_NUMBER["i", kind] for kind in "mx"},
             ("k", "x"): "ac_real_of_whole({0}.value, {0}.flavour, {1}, &{r})",
             ("t", "x"): "ac_real_of_whole({0}.value, {0}.flavour, {1}, &{r})"}
# What a quick function returns when it has missed, and the test for that. One of kind n only ever returns None.
RESULTS: dict[str, Type] = {**TYPES, "o": OBJECT, "n": BINT}
MISS_VALUES = {"i": "INT64_MIN", "d": "NAN", "b": "-1", "u": "UINT64_MAX", "o": "NULL", "n": "-1",
               **dict.fromkeys(PLAIN, "{0, AC_MISSED_FLAVOUR}"), **dict.fromkeys(RECORDS, "{0}")}
MISSED = {kind: f"{{r}} == {value}" for kind, value in MISS_VALUES.items()} | {
    "d": "{r} != {r}", **dict.fromkeys(PLAIN, "{r}.flavour == AC_MISSED_FLAVOUR"),
    **dict.fromkeys(RECORDS, "!{r}.origin")}


def kind_of_type(kind_type: Type) -> str:
    return _KINDS_OF_TYPES.get(kind_type, "i")


def kind_of_literal(literal: object) -> str:
    if type(literal) is int and not INT64.holds(literal):
        return "u" if ULONG_LONG.holds(literal) else "w" if 0 < literal < 1 << 128 else "o"
    return KINDS.get(type(literal).__name__, "o")


class Rule(NamedTuple):
    code: str
    result: str
    misses: bool = False
    picks: bool = False  # in generic code, the result is one of the operands


def _checked(function: str, result: str, count: int = 2) -> Rule:
    return Rule(f"{function}({''.join(f'{{{index}}}, ' for index in range(count))}&{{r}})", result, True)


def _real(expression: str) -> Rule:
    """A math function whose errors all show as results that are not finite."""
    return Rule(f"isfinite({{r}} = {expression})", "d", True)


NUMERIC: dict[tuple[str, str], Rule] = {
    **{(name, "ii"): _checked(f"ac_int_{name}", "i")
       for name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "pow")},
    **{(name, kinds): Rule(f"{{0}} {symbol} {{1}}", kinds[0])
       for name, symbol in {"and": "&", "or": "|", "xor": "^"}.items() for kinds in ("ii", "bb")},
    **{(name, "dd"): Rule(f"{{0}} {sign} {{1}}", "d") for name, sign in {"add": "+", "sub": "-", "mul": "*"}.items()},
    **{(name, "ww"): Rule(f"{{0}} {sign} {{1}}", "w") for name, sign in {"and": "&", "or": "|", "xor": "^"}.items()},
    **{(name, "ww"): _checked(f"ac_wide_{name}", "w")
       for name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift")},
    **{(name, "dd"): _checked(f"ac_float_{name}", "d") for name in ("truediv", "floordiv", "mod", "pow")},
    **{(f"{form} {name}", kinds): Rule(f"{{0}} {symbol} {{1}}", "b")
       for name, symbol in {"LT": "<", "LE": "<=", "EQ": "==", "NE": "!=", "GT": ">", "GE": ">="}.items()
       for form in ("compare", "test") for kinds in ("ii", "dd", "ww")},
    **{(name, kind): Rule("{0} != 0", "b") for name in ("truth", "bool()") for kind in "idbw"},
    ("truediv", "ii"): _checked("ac_int_truediv", "d"),
    ("neg", "i"): _checked("ac_int_neg", "i", 1), ("neg", "d"): Rule("-{0}", "d"),
    ("pos", "i"): Rule("{0}", "i"), ("pos", "d"): Rule("{0}", "d"), ("invert", "i"): Rule("~{0}", "i"),
    ("abs()", "i"): _checked("ac_int_abs", "i", 1), ("abs()", "d"): Rule("fabs({0})", "d"),
    ("int()", "i"): Rule("{0}", "i"), ("int()", "d"): _checked("ac_float_as_int", "i", 1),
    ("float()", "i"): Rule("(double){0}", "d"), ("to float", "i"): Rule("(double){0}", "d"),
    ("to float", "d"): Rule("{0}", "d"),
    ("round()", "d"): Rule("ac_float_as_int(__builtin_rint({0}), &{r})", "i", True),
    ("math.sqrt", "d"): Rule("{0} >= 0 && ({r} = sqrt({0}), 1)", "d", True),
    ("math.isqrt", "i"): _checked("ac_int_sqrt", "i", 1), ("math.gcd", "ii"): _checked("ac_int_gcd", "i"),
    ("math.atan2", "dd"): Rule("{0} != 0 && isfinite({0}) && isfinite({1}) && ({r} = atan2({0}, {1}), 1)", "d", True),
    ("math.pow", "dd"): Rule("isfinite({0}) && isfinite({1}) && ac_float_pow({0}, {1}, &{r})", "d", True),
    ("math.copysign", "dd"): Rule("copysign({0}, {1})", "d"),
    ("math.fabs", "d"): Rule("fabs({0})", "d"),
    **{(f"math.{name}", "d"): _real(f"{name}({{0}})")
       for name in "sin cos tan exp log log2 log10 asin acos atan sinh cosh tanh".split()},
    **{(f"math.{name}", "d"): Rule(f"ac_float_as_int({name}({{0}}), &{{r}})", "i", True)
       for name in ("floor", "ceil")},
    **{(f"math.{name}", "d"): Rule(f"{name}({{0}}) != 0", "b") for name in ("isnan", "isinf", "isfinite")},
}
for _name, _symbol in {"min()": "<", "max()": ">"}.items():
    _two = f"({{1}} {_symbol} {{0}} ? {{1}} : {{0}})"
    _three = f"({{2}} {_symbol} {_two} ? {{2}} : {_two})"
    for _code, _count in ((_two, 2), (_three, 3)):
        NUMERIC[_name, "i" * _count] = Rule(_code, "i", picks=True)
        NUMERIC[_name, "d" * _count] = Rule(f"!isnan({{0}}) && ({{r}} = {_code}, 1)", "d", True, picks=True)

# The operations whose result is not one of the operands, so that a bool can stand in as an int, and an int as a float.
COERCING = frozenset({name for name, _ in NUMERIC} - {"min()", "max()", "invert"})
KEEP_FLAVOUR = frozenset({name for name, _ in NUMERIC if name.startswith("compare")} | {
    "abs()", "neg", "pos", "invert", *primitives.OPERATOR_NAMES.values()})
GROWING = frozenset(("add", "mul", "lshift"))
GIVE_NUMBERS = frozenset({name for name, _ in NUMERIC} | {box.name for box in BOXES.values()})
TAKE_NUMBERS = frozenset({name for name, _ in NUMERIC} | {"is int64", "to int"})


def _store(name: str, code: str) -> Primitive:
    return Primitive(name, code, None, NEGATIVE)


# Operations on objects that can take some operands unboxed. An upper-case kind wants a number that has no box yet.
MIXED: dict[str, list[tuple[str, Primitive]]] = {
    "item": [("oi", primitives.GET_INDEX)],
    "set item": [("oiD", _store("set index", "ac_set_index_float({0}, {1}, {2})")),
                 ("oiI", _store("set index", "ac_set_index_int({0}, {1}, {2})")),
                 ("oio", primitives.SET_INDEX)],
    "set index": [("ooD", _store("set index", "ac_set_index_float({0}, {1}, {2})")),
                  ("ooI", _store("set index", "ac_set_index_int({0}, {1}, {2})"))],
    "set attribute": [("ooDo", _store("set attribute", "ac_set_attribute_float({0}, {1}, {2}, {3})")),
                      ("ooIo", _store("set attribute", "ac_set_attribute_int({0}, {1}, {2}, {3})"))],
    "slice": [("oii", primitives.GET_INDEX_SLICE)],
}

# The operations that a quick function may do when these operands are plain (see ac_is_plain).
_PLAIN_OPERANDS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys((*primitives.OPERATOR_NAMES.values(), "item", "key", "set item", "set key", "contains", "get()",
                     "setdefault()", "add()", "discard()", "delete item",
                     *(each.name for each in (*primitives.COMPARE.values(), *primitives.TEST.values()))), (0, 1)),
    **dict.fromkeys(("neg", "pos", "invert", "index", "set index", "index slice", "unpack", "unpack star", "iterate",
                     "format", "append()"), (0,)),
    "slice": (0, 1, 2), "add to set": (1,), "put": (1,), "insert()": (1,),
    **dict.fromkeys(("next", "append", "join", "type()", "callable()", "set global"), ()),
}
_NEVER_QUICK = ("sort()", "extend()", "next()", "iter()", "getattr()", "hasattr()", "repr()")
ONLY_READ = ("attribute", "global", "unless builtin", "method", "index", "len()", "poll")


def plainness_test(primitive: Primitive, count: int) -> str | None:
    """The C condition on its operands under which an operation runs no Python code; None if there is none."""
    name = primitive.name
    if name in _NEVER_QUICK:
        return None
    if name in ("truth", "bool()"):
        return "ac_is_plainly_true_or_false({0})"
    if name == "isinstance()":
        return "(PyType_CheckExact({1}) || PyTuple_CheckExact({1}))"
    indexes = _PLAIN_OPERANDS.get(name, range(count) if name.endswith("()") else None)
    return None if indexes is None else " && ".join(f"ac_is_plain({{{index}}})" for index in indexes) or "1"
