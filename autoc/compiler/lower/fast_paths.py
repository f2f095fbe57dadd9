"""Calls of builtins and of builtin types' methods that the runtime does faster than a generic call, as data."""

from typing import NamedTuple


class Row(NamedTuple):
    """One way to call `name` with positional arguments."""

    name: str
    params: str  # a letter per argument: o any object, i int64, d double
    result: str  # o new reference, s new exact str, b 0 or 1, n size, v 0 for None; NULL or -1 on error
    code: str  # C, with {0}, {1}... for the arguments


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
        Row("get", "oo", "o", "ac_dicts_get({0}, {1}, NULL)"),
        Row("get", "ooo", "o", "ac_dicts_get({0}, {1}, {2})"),
        Row("setdefault", "ooo", "o", "ac_dicts_setdefault({0}, {1}, {2})"),
        Row("copy", "o", "o", "PyDict_Copy({0})"),
    ],
    "set": [
        Row("add", "oo", "v", "ac_lookup_add({0}, {1})"),
        Row("discard", "oo", "v", "ac_dicts_discard({0}, {1})"),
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
        Row("encode", "o", "o", "PyUnicode_AsUTF8String({0})"),
    ],
    "bytes": [
        Row("decode", "o", "s", "PyUnicode_DecodeUTF8(PyBytes_AS_STRING({0}), AC_SIZE({0}), NULL)"),
    ],
    "bytearray": [
        Row("append", "oo", "v", "ac_lists_append_byte({0}, {1})"),
    ],
}

# For callees known to be the real builtin. str() and repr() can give a subclass of str.
FUNCTIONS: list[Row] = [
    Row("len", "o", "n", "ac_length({0})"),
    Row("isinstance", "oo", "b", "ac_isinstance({0}, {1})"),
    Row("type", "o", "o", "Py_NewRef((PyObject *)Py_TYPE({0}))"),
    Row("callable", "o", "b", "PyCallable_Check({0})"),
    Row("getattr", "oo", "o", "ac_builtins_getattr({0}, {1}, NULL)"),
    Row("getattr", "ooo", "o", "ac_builtins_getattr({0}, {1}, {2})"),
    Row("hasattr", "oo", "b", "ac_builtins_hasattr({0}, {1})"),
    Row("hash", "o", "o", "ac_builtins_hash({0})"),
    Row("bool", "o", "b", "ac_truth({0})"),
    Row("int", "o", "o", "ac_builtins_int({0})"),
    Row("float", "o", "o", "ac_builtins_float({0})"),
    Row("str", "o", "o", "ac_builtins_str({0})"),
    Row("repr", "o", "o", "PyObject_Repr({0})"),
    Row("ord", "o", "n", "ac_ord({0})"),
    Row("chr", "o", "s", "ac_builtins_chr({0})"),
    Row("abs", "o", "o", "ac_builtins_abs({0})"),
    Row("round", "o", "o", "ac_builtins_round({0})"),
    Row("round", "oo", "o", "ac_builtins_round_to({0}, {1})"),
    Row("divmod", "oo", "o", "ac_builtins_divmod({0}, {1})"),
    Row("min", "o", "o", "ac_builtins_extreme({0}, Py_LT)"),
    Row("min", "oo", "o", "ac_builtins_pick({0}, {1}, NULL, Py_LT)"),
    Row("min", "ooo", "o", "ac_builtins_pick({0}, {1}, {2}, Py_LT)"),
    Row("max", "o", "o", "ac_builtins_extreme({0}, Py_GT)"),
    Row("max", "oo", "o", "ac_builtins_pick({0}, {1}, NULL, Py_GT)"),
    Row("max", "ooo", "o", "ac_builtins_pick({0}, {1}, {2}, Py_GT)"),
    Row("sum", "o", "o", "ac_builtins_sum({0})"),
    Row("any", "o", "b", "ac_builtins_quantify({0}, 1)"),
    Row("all", "o", "b", "ac_builtins_quantify({0}, 0)"),
    Row("iter", "o", "o", "PyObject_GetIter({0})"),
    Row("next", "o", "o", "ac_builtins_next({0}, NULL)"),
    Row("next", "oo", "o", "ac_builtins_next({0}, {1})"),
    Row("sorted", "o", "o", "ac_sort_sorted({0})"),
    Row("list", "", "o", "ac_new_list(0)"),
    Row("list", "o", "o", "ac_lists_of({0})"),
    Row("tuple", "o", "o", "PySequence_Tuple({0})"),
    Row("set", "", "o", "PySet_New(NULL)"),
    Row("set", "o", "o", "PySet_New({0})"),
    Row("dict", "", "o", "PyDict_New()"),
]
