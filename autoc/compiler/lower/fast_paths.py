"""Calls of builtins and of builtin types' methods that the runtime does faster than a generic call, as data."""

import ast
from typing import NamedTuple

from autoc.compiler.ir.ops import Primitive


class Row(NamedTuple):
    """One way to call `name` with positional arguments."""

    name: str
    params: str  # a letter per argument: o any object, i int64, d double
    result: str  # o new reference, s new exact str, b 0 or 1, n size, v 0 for None; NULL or -1 on error
    code: str  # C, with {0}, {1}... for the arguments
    cold: str | None = None  # smaller and slower C that does the same


# By the receiver's exact type; the receiver is the first argument. A name has one row for each number of arguments.
METHODS: dict[str, list[Row]] = {
    "list": [
        Row("append", "oo", "v", "ac_list_append({0}, {1})"),
        Row("pop", "o", "o", "ac_list_pop({0})"),
        Row("pop", "oo", "o", "ac_lists_pop({0}, {1})"),
        Row("insert", "ooo", "v", "ac_lists_insert({0}, {1}, {2})"),
        Row("extend", "oo", "v", "ac_lists_extend({0}, {1})"),
        Row("sort", "o", "v", "ac_sort_list({0})"),
        Row("reverse", "o", "v", "PyList_Reverse({0})"),
        Row("copy", "o", "o", "ac_item_slice({0}, NULL, NULL)"),
    ],
    "dict": [
        Row("get", "oo", "o", "ac_get_key({0}, {1}, NULL)", "ac_dicts_get({0}, {1}, NULL)"),
        Row("get", "ooo", "o", "ac_get_key({0}, {1}, {2})", "ac_dicts_get({0}, {1}, {2})"),
        Row("setdefault", "ooo", "o", "ac_set_default({0}, {1}, {2})"),
        Row("copy", "o", "o", "ac_item_copy_dict({0})"),
    ],
    "set": [
        Row("add", "oo", "v", "ac_lookup_add({0}, {1})"),
        Row("discard", "oo", "v", "ac_discard({0}, {1})"),
        Row("pop", "o", "o", "PySet_Pop({0})"),
    ],
    "str": [
        Row("isdigit", "o", "b", "ac_is_all({0}, AC_DIGITS)"),
        Row("isalpha", "o", "b", "ac_is_all({0}, AC_LETTERS)"),
        Row("isalnum", "o", "b", "ac_is_all({0}, AC_ALPHANUMERICS)"),
        Row("isspace", "o", "b", "ac_is_all({0}, AC_SPACES)"),
        Row("islower", "o", "b", "ac_unicode_has_case({0}, 0)"),
        Row("isupper", "o", "b", "ac_unicode_has_case({0}, 1)"),
        Row("lower", "o", "s", "ac_unicode_with_case({0}, 0)"),
        Row("upper", "o", "s", "ac_unicode_with_case({0}, 1)"),
        Row("strip", "o", "s", "ac_unicode_strip({0}, NULL, AC_BOTH_ENDS)"),
        Row("strip", "oo", "s", "ac_unicode_strip({0}, {1}, AC_BOTH_ENDS)"),
        Row("lstrip", "o", "s", "ac_unicode_strip({0}, NULL, AC_LEFT_END)"),
        Row("lstrip", "oo", "s", "ac_unicode_strip({0}, {1}, AC_LEFT_END)"),
        Row("rstrip", "o", "s", "ac_unicode_strip({0}, NULL, AC_RIGHT_END)"),
        Row("rstrip", "oo", "s", "ac_unicode_strip({0}, {1}, AC_RIGHT_END)"),
        Row("startswith", "oo", "b", "ac_unicode_has_affix({0}, {1}, AC_LEFT_END)"),
        Row("startswith", "ooo", "b", "ac_unicode_has_at({0}, {1}, {2})"),
        Row("endswith", "oo", "b", "ac_unicode_has_affix({0}, {1}, AC_RIGHT_END)"),
        Row("find", "oo", "o", "ac_unicode_find({0}, {1}, NULL)"),
        Row("find", "ooo", "o", "ac_unicode_find({0}, {1}, {2})"),
        Row("split", "o", "o", "ac_unicode_split({0}, NULL, NULL)"),
        Row("split", "oo", "o", "ac_unicode_split({0}, {1}, NULL)"),
        Row("split", "ooo", "o", "ac_unicode_split({0}, {1}, {2})"),
        Row("partition", "oo", "o", "ac_unicode_partition({0}, {1})"),
        Row("format", "oo", "o", "ac_format_braces({0}, 1, {1}, NULL, NULL, NULL)"),
        Row("format", "ooo", "o", "ac_format_braces({0}, 2, {1}, {2}, NULL, NULL)"),
        Row("format", "oooo", "o", "ac_format_braces({0}, 3, {1}, {2}, {3}, NULL)"),
        Row("format", "ooooo", "o", "ac_format_braces({0}, 4, {1}, {2}, {3}, {4})"),
        Row("join", "oo", "s", "ac_unicode_join({0}, {1})"),
        Row("replace", "ooo", "s", "ac_unicode_replace({0}, {1}, {2})"),
        Row("encode", "o", "o", "ac_encode_text({0}, PyUnicode_AsUTF8String)"),
    ],
    "bytes": [
        Row("decode", "o", "s", "ac_decode_text(PyBytes_AS_STRING({0}), AC_SIZE({0}), NULL, PyUnicode_DecodeUTF8)"),
    ],
    "bytearray": [
        Row("append", "oo", "v", "ac_lists_append_byte({0}, {1})"),
    ],
}


def _conversion(name: str, c_name: str, code: str) -> Row:
    """A call of a builtin class, which gives back an exact instance."""
    return Row(name, "o", "o", f"Py{c_name}_CheckExact({{0}}) ? Py_NewRef({{0}}) : {code}", code)


INT = _conversion("int", "Long", "ac_builtins_int({0})")
ISINSTANCE = Row("isinstance", "oo", "b", "ac_isinstance({0}, {1})")
# For callees known to be the real builtin. str() and repr() can give a subclass of str.
FUNCTIONS: list[Row] = [
    Row("len", "o", "n", "ac_length({0})"),
    ISINSTANCE,
    Row("type", "o", "o", "Py_NewRef((PyObject *)Py_TYPE({0}))"),
    Row("callable", "o", "b", "Py_TYPE({0})->tp_call != NULL"),
    Row("getattr", "oo", "o", "ac_inquiry_getattr({0}, {1}, NULL)"),
    Row("getattr", "ooo", "o", "ac_inquiry_getattr({0}, {1}, {2})"),
    Row("hasattr", "oo", "b", "ac_inquiry_hasattr({0}, {1})"),
    Row("hash", "o", "o", "ac_builtins_hash({0})"),
    Row("bool", "o", "b", "ac_truth({0})"),
    INT,
    _conversion("float", "Float", "ac_builtins_float({0})"),
    _conversion("str", "Unicode", "ac_builtins_str({0})"),
    Row("repr", "o", "o", "ac_builtins_repr({0})"),
    Row("ord", "o", "n", "ac_ord({0})"),
    Row("chr", "o", "s", "ac_builtins_chr({0})"),
    Row("abs", "o", "o", "ac_builtins_abs({0})"),
    Row("round", "o", "o", "ac_builtins_round({0})"),
    Row("round", "oo", "o", "ac_round_to({0}, {1})"),
    Row("divmod", "oo", "o", "ac_divmod({0}, {1})"),
    Row("min", "o", "o", "ac_builtins_extreme({0}, Py_LT)"),
    Row("min", "oo", "o", "ac_pick({0}, {1}, Py_LT)", "ac_builtins_pick({0}, {1}, NULL, Py_LT)"),
    Row("min", "ooo", "o", "ac_builtins_pick({0}, {1}, {2}, Py_LT)"),
    Row("max", "o", "o", "ac_builtins_extreme({0}, Py_GT)"),
    Row("max", "oo", "o", "ac_pick({0}, {1}, Py_GT)", "ac_builtins_pick({0}, {1}, NULL, Py_GT)"),
    Row("max", "ooo", "o", "ac_builtins_pick({0}, {1}, {2}, Py_GT)"),
    Row("sum", "o", "o", "ac_builtins_sum({0}, NULL)"),
    Row("sum", "oo", "o", "ac_builtins_sum({0}, {1})"),
    Row("any", "o", "b", "ac_builtins_quantify({0}, 1)"),
    Row("all", "o", "b", "ac_builtins_quantify({0}, 0)"),
    Row("iter", "o", "o", "PyObject_GetIter({0})"),
    Row("next", "o", "o", "ac_builtins_next({0}, NULL)"),
    Row("next", "oo", "o", "ac_builtins_next({0}, {1})"),
    Row("sorted", "o", "o", "ac_sort_sorted({0})"),
    Row("list", "", "o", "ac_new_list(0)"),
    Row("list", "o", "o", "ac_lists_of({0})"),
    _conversion("tuple", "Tuple", "ac_lists_tuple({0})"),
    Row("set", "", "o", "PySet_New(NULL)"),
    Row("set", "o", "o", "PySet_New({0})"),
    Row("dict", "", "o", "ac_convert_new_dict()"),
    Row("bytearray", "", "o", "PyByteArray_FromStringAndSize(NULL, 0)"),
]
# Only for the Cython language. They need no part of the runtime that a module might otherwise do without.
CYTHON_FUNCTIONS: list[Row] = [
    Row("issubclass", "oo", "b", "ac_is_subclass({0}, {1})", "PyObject_IsSubclass({0}, {1})"),
    Row("setattr", "ooo", "v", "PyObject_SetAttr({0}, {1}, {2})"),
    Row("delattr", "oo", "v", "PyObject_SetAttr({0}, {1}, NULL)"),
    Row("pow", "oo", "o", "ac_operator_pow({0}, {1})"),
    Row("pow", "ooo", "o", "PyNumber_Power({0}, {1}, {2})"),
    Row("dict", "o", "o", "ac_dict_of({0})", "PyObject_CallOneArg((PyObject *)&PyDict_Type, {0})"),
    Row("slice", "o", "o", "PySlice_New(NULL, {0}, NULL)"),
    Row("slice", "oo", "o", "PySlice_New({0}, {1}, NULL)"),
    Row("slice", "ooo", "o", "PySlice_New({0}, {1}, {2})"),
    *(Row(name, "o", "s", f"PyNumber_ToBase({{0}}, {base})") for name, base in (("bin", 2), ("oct", 8), ("hex", 16))),
]


def direct_row(name: str, count: int, result: str = "o") -> Row:
    """One that only spares a method the look-up and the frame. It takes up to two arguments."""
    code = f'AC_CALL_METHOD("{name}", {{0}}, {", ".join(["{1}", "{2}"][:count] + ["NULL"] * (2 - count))})'
    return Row(name, "o" * (count + 1), result, f"ac_answer_of({code})" if result == "b" else code)


def _direct(result: str, *signatures: str) -> list[Row]:
    """A signature is a name, and the numbers of arguments."""
    return [direct_row(name, int(count), result) for name, counts in map(str.split, signatures) for count in counts]


# These are only for .py modules, since the import of a .pyx would wait for more of the runtime to be built.
MORE_METHODS: dict[str, list[Row]] = {
    "list": [
        Row("index", "oo", "o", "ac_searches_index({0}, {1})"),
        Row("count", "oo", "o", "ac_searches_count({0}, {1})"),
        Row("remove", "oo", "v", "ac_searches_remove({0}, {1})"),
        *_direct("o", "clear 0"),
    ],
    "dict": [
        Row("pop", "oo", "o", "ac_pop_key({0}, {1}, NULL)"),
        Row("pop", "ooo", "o", "ac_pop_key({0}, {1}, {2})"),
        *_direct("o", "keys 0", "values 0", "items 0", "clear 0"),
    ],
    "set": [
        Row("remove", "oo", "v", "ac_remove({0}, {1})"),
        *_direct("o", "copy 0", "clear 0"),
    ],
    "deque": [
        Row("append", "oo", "v", "ac_deque_add({0}, {1}, 0)"),
        Row("appendleft", "oo", "v", "ac_deque_add({0}, {1}, 1)"),
        Row("pop", "o", "o", "ac_deque_take({0}, 0)"),
        Row("popleft", "o", "o", "ac_deque_take({0}, 1)"),
    ],
    "str": [
        Row("count", "oo", "o", "ac_texts_count({0}, {1})"),
        Row("index", "oo", "o", "ac_texts_index({0}, {1})"),
        Row("ljust", "oo", "o", "ac_texts_pad({0}, {1}, NULL, AC_LJUST)"),
        Row("ljust", "ooo", "o", "ac_texts_pad({0}, {1}, {2}, AC_LJUST)"),
        Row("rjust", "oo", "o", "ac_texts_pad({0}, {1}, NULL, AC_RJUST)"),
        Row("rjust", "ooo", "o", "ac_texts_pad({0}, {1}, {2}, AC_RJUST)"),
        Row("zfill", "oo", "o", "ac_texts_pad({0}, {1}, NULL, AC_ZFILL)"),
        Row("encode", "oo", "o", "ac_texts_encode({0}, {1})"),
        Row("capitalize", "o", "o", "ac_texts_capitalize({0}, 0)"),
        Row("title", "o", "o", "ac_texts_capitalize({0}, 1)"),
        *_direct("o", "rfind 12", "rsplit 12", "rpartition 1", "splitlines 0", "removeprefix 1", "removesuffix 1",
                 "center 12", "casefold 0"),
        *_direct("b", "isidentifier 0", "isdecimal 0", "isnumeric 0"),
    ],
    "bytes": [
        Row("decode", "oo", "o", "ac_texts_decode({0}, {1})"),
    ],
    "bytearray": [
        Row("extend", "oo", "v", "ac_texts_extend({0}, {1})"),
    ],
    "int": [
        Row("bit_length", "o", "o", "ac_texts_bit_length({0})"),
        Row("bit_count", "o", "o", "ac_texts_bit_count({0})"),
        Row("to_bytes", "ooo", "o", "ac_texts_to_bytes({0}, {1}, {2})"),
    ],
}
MORE_FUNCTIONS: list[Row] = [
    Row("format", "oo", "o", "ac_texts_format({0}, {1})"),
    Row("bin", "o", "o", "ac_texts_in_base({0}, 2)"),
    Row("hex", "o", "o", "ac_texts_in_base({0}, 16)"),
    Row("bytes", "o", "o", "ac_texts_bytes({0})"),
    Row("int", "oo", "o", "ac_texts_int({0}, {1})"),
    Row("dict", "o", "o", "ac_walk_dict({0})"),
    Row("pow", "oo", "o", "ac_operator_pow({0}, {1})"),
    Row("frozenset", "o", "o", "PyFrozenSet_CheckExact({0}) ? Py_NewRef({0}) : PyFrozenSet_New({0})"),
]

# Python functions and classes of the standard library whose work the runtime can do, by the name in the call. The C
# function finds out whether the callee is that one.
STANDARD_CALLS = {"Counter": "ac_counter_new", "most_common": "ac_counter_most_common", **{
    name: f"ac_random_{name}"
    for name in ("randint", "randrange", "choice", "choices", "sample", "shuffle", "uniform")}}

_EXACT_TESTS = {"deque": "ac_is_deque({0})"} | {name: f"Py{c_name}_CheckExact({{0}})" for name, c_name in {
    "list": "List", "dict": "Dict", "set": "Set", "str": "Unicode", "bytes": "Bytes", "bytearray": "ByteArray",
    "int": "Long"}.items()}
_MethodRows = dict[tuple[str, int], dict[str, Row]]


def _by_call(*tables: dict[str, list[Row]]) -> _MethodRows:
    found: _MethodRows = {}
    for receiver, rows in (item for table in tables for item in table.items()):
        for row in rows:
            found.setdefault((row.name, len(row.params) - 1), {})[receiver] = row
    return found


_METHOD_ROWS = {True: _by_call(METHODS), False: _by_call(METHODS, MORE_METHODS)}
_FUNCTION_ROWS = {cython: {(row.name, len(row.params)): row for row in FUNCTIONS + more}
                  for cython, more in ((True, CYTHON_FUNCTIONS), (False, MORE_FUNCTIONS))}


def function_row(name: str, count: int, cython: bool) -> Row | None:
    return _FUNCTION_ROWS[cython].get((name, count))


def method_rows(name: str, count: int, cython: bool) -> dict[str, Row]:
    """By the receiver's class, for `count` arguments besides it."""
    return _METHOD_ROWS[cython].get((name, count), {})


def exact_test(receiver: str) -> str:
    """A C condition on {0}."""
    return _EXACT_TESTS[receiver]


def routed(call: Primitive, callee: ast.expr, cython: bool) -> Primitive:
    """A generic call, by way of the runtime's twin if the callee has one's name."""
    name = callee.id if isinstance(callee, ast.Name) else getattr(callee, "attr", "")
    if cython or name not in STANDARD_CALLS:
        return call
    return call._replace(code=call.code.replace("ac_call(", f"{STANDARD_CALLS[name]}("), cold=None)
