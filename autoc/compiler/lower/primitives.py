"""The operations that lowering can ask for. The C text names the statics and locals that `emit` declares:
`_M` is the module, `_F` the frame, `_V` the variables' slots and `_G` the generator."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import ALWAYS, NEGATIVE, NULL, TRUE, Primitive
from autoc.compiler.lower.fast_paths import Row
from autoc.compiler.semantics.types import BINT, DICT, INT, LENGTH, LIST, OBJECT, SET, STR, TUPLE, Type

SCOPE = "_M.globals, _M.builtins"


def escaped(text: str) -> str:
    """C text as part of a template."""
    return text.replace("{", "{{").replace("}", "}}")


def c_operation(code: str, result: Type | None, name: str = "c") -> Primitive:
    """Plain C that cannot fail."""
    return Primitive(name, code, result, None, pure=True, gil=False)


def c_check(condition: str, exception: str, message: str) -> Primitive:
    return Primitive("check", condition, None, TRUE, pure=True, gil=False,
                     error=f'ac_error_set(PyExc_{exception}, "{message}")')


def _status(name: str, code: str, cold: str | None = None) -> Primitive:
    return Primitive(name, code, None, NEGATIVE, cold=cold)


def _test(name: str, code: str, cold: str | None = None) -> Primitive:
    return Primitive(name, code, BINT, NEGATIVE, cold=cold)


def of_row(row: Row) -> Primitive:
    result = {"o": OBJECT, "s": STR, "b": BINT, "n": LENGTH, "v": None}[row.result]
    return Primitive(f"{row.name}()", row.code, result, NULL if row.result in "os" else NEGATIVE, cold=row.cold)


def packed(name: str, code: str, result: Type, first: int, count: int, steals: bool = False) -> Primitive:
    """A primitive whose last `count` arguments go in an array."""
    return Primitive(name, code, result, steals=range(first, first + count) if steals else (), array=first, pure=steals)


def call(count: int, keywords: int) -> Primitive:
    """callable, keyword names, arguments..."""
    tail = f"({{0}}, _a + 1, {count - keywords}, {{1}})"
    return Primitive("call", f"ac_call{tail}", cold=f"ac_call_vector{tail}", array=2)


def call_method(count: int, keywords: int) -> Primitive:
    """method, keyword names, whether it is unbound, receiver, arguments..."""
    tail = f"({{0}}, _a + 2 - {{2}}, {count - keywords} + {{2}}, {{1}})"
    return Primitive("call method", f"ac_call{tail}", cold=f"ac_call_vector{tail}", array=3)


def unpack(count: int, star: int | None) -> Primitive:
    if star is not None:
        code = f"ac_item_unpack_star({{0}}, {star}, {count - star - 1}, _a)"
        return Primitive("unpack star", code, None, NEGATIVE, unpacks=True)
    return Primitive("unpack", f"ac_unpack({{0}}, {count}, _a)", None, NEGATIVE, unpacks=True,
                     cold=f"ac_item_unpack({{0}}, {count}, _a)")


OPERATOR_NAMES: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor",
    ast.MatMult: "matmul"}
BINARY = {(op, prefix == "i"): Primitive(name, f"ac_operator_{prefix}{name}({{0}}, {{1}})")
          for op, name in OPERATOR_NAMES.items() for prefix in ("", "i")}
UNARY: dict[type[ast.AST], Primitive] = {
    op: Primitive(name, f"ac_operator_{name}({{0}})")
    for op, name in {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}.items()}
_COMPARISONS: dict[type[ast.AST], str] = {ast.Lt: "LT", ast.LtE: "LE", ast.Eq: "EQ", ast.NotEq: "NE", ast.Gt: "GT",
                                          ast.GtE: "GE"}
COMPARE = {op: Primitive(f"compare {name}", f"ac_compare_objects({{0}}, {{1}}, Py_{name})")
           for op, name in _COMPARISONS.items()}
TEST = {op: _test(f"test {name}", f"ac_test({{0}}, {{1}}, Py_{name})", f"ac_compare_test({{0}}, {{1}}, Py_{name})")
        for op, name in _COMPARISONS.items()}
APPEND_TO = _status("append to", "ac_append_to(&{0}, {1}, {2})")
FILL = Primitive("fill", "ac_operator_fill({0}, {1})")
IS = c_operation("{0} == {1}", BINT, "is")
NOT = c_operation("!{0}", BINT, "not")
CONTAINS = _test("contains", "ac_compare_contains({1}, {0})")
TRUTH = _test("truth", "ac_truth({0})", "ac_convert_truth({0})")

BOX_INT = Primitive("box int", "ac_box_int({0})", cold="ac_convert_box_int({0})", pure=True)
BOX_UNSIGNED = Primitive("box unsigned", "ac_convert_box_unsigned({0})", pure=True)
BOX_FLOAT = Primitive("box float", "ac_box_float({0})", cold="ac_convert_box_float({0})", pure=True)
BOX_BOOL = Primitive("box bool", "ac_box_bool({0})", fails=None, pure=True)

GET_GLOBAL = Primitive("global", f"ac_get_global({SCOPE}, {{0}}, {{1}})",
                       cold=f"ac_globals_get({SCOPE}, {{0}}, {{1}})")
# Name, cache, where the real builtin is remembered. Gives NULL and sets its second result if the name means that.
UNLESS_BUILTIN = Primitive(
    "unless builtin",
    f"({{r1}} = ac_peek_global({SCOPE}, {{1}}) == {{2}}) ? NULL : ac_known_builtin(&_M, {{0}}, {{1}}, &{{2}})",
    fails="!{r1} && !{r}")
SET_GLOBAL = _status("set global", "PyDict_SetItem(_M.globals, {0}, {1})")
GET_NAME = Primitive("name", f"ac_globals_name({{0}}, {SCOPE}, {{1}})")
DELETE_NAME = _status("delete name", "ac_globals_delete_name({0}, {1})")
NEW_CELL = Primitive("cell", "ac_convert_cell({0})", pure=True)
GET_CELL = Primitive("get cell", "Py_XNewRef(((PyCellObject *){0})->ob_ref)", pure=True,
                     error="ac_error_unbound({1}, {2})")

GET_ATTRIBUTE = Primitive("attribute", "ac_get_attribute({0}, {1}, {2})", cold="ac_attribute_get({0}, {1}, {2})")
SET_ATTRIBUTE = _status("set attribute", "ac_set_attribute({0}, {1}, {2}, {3})", "ac_attribute_set({0}, {1}, {2}, {3})")
DELETE_ATTRIBUTE = _status("delete attribute", "PyObject_SetAttr({0}, {1}, NULL)")
GET_METHOD = Primitive("method", "ac_get_method({0}, {1}, {2}, &{r1})",
                       cold="ac_attribute_get_method({0}, {1}, {2}, &{r1})")
GET_SUPER_METHOD = Primitive("super method", "ac_attribute_super({0}, {1}, {2}, {3}, &{r1})")
CALL_STAR = Primitive("call star", "ac_call_star({0}, {1}, {2})")

GET_ITEM = Primitive("item", "ac_item_get({0}, {1})")
SET_ITEM = _status("set item", "ac_item_set({0}, {1}, {2})")
GET_KEY, SET_KEY = GET_ITEM._replace(name="key"), SET_ITEM._replace(name="set key")  # of what is probably a dict
DELETE_ITEM = _status("delete item", "ac_item_delete({0}, {1})")
DELETE_INDEX = _status("delete item", "ac_delete_index({0}, {2}, {1})", DELETE_ITEM.code)  # with the key, unboxed
SET_SLICE = _status("set slice", "ac_set_slice({0}, {1}, {2}, {3})")
GET_INDEX = Primitive("index", "ac_get_index({0}, {1})", cold="ac_item_get_index({0}, {1})")
GET_ARRAY_INDEX = GET_INDEX._replace(code="ac_get_array_index({0}, {1})")  # of what is probably no str
SET_INDEX = _status("set index", "ac_set_index({0}, {1}, {2})", "ac_item_set_index({0}, {1}, {2})")
GET_SLICE = Primitive("slice", "ac_item_slice({0}, {1}, {2})")
GET_INDEX_SLICE = Primitive("index slice", "ac_item_slice_index({0}, {1}, {2})")
NEW_SLICE = Primitive("new slice", "PySlice_New({0}, {1}, {2})", pure=True)
ITERATOR = Primitive("iterator", "PyObject_GetIter({0})")
ITERATE = Primitive("iterate", "ac_iterate({0}, &{r1})", cold="ac_item_iterate({0}, &{r1})")
NEXT = Primitive("next", "ac_next({0}, &{1})", fails="!{r} && ac_error_is_pending()", cold="ac_any_next({0}, &{1})")

APPEND = _status("append", "ac_append_owned({0}, {1})", "ac_item_append({0}, {1})")._replace(steals=(1,))
EXTEND = _status("extend", "ac_item_extend({0}, {1})")
ADD = _status("add to set", "ac_lookup_add({0}, {1})")
ADD_ALL = _status("update set", "ac_update_set({0}, {1})")
PUT = _status("put", "ac_lookup_store({0}, {1}, {2})")
UPDATE = _status("update", "ac_item_update({0}, {1})")
MERGE_KEYWORDS = _status("merge keywords", "ac_item_merge_keywords({0}, {1}, {2})")
NEW_LIST = Primitive("list", "ac_new_list(0)", LIST, pure=True)
NEW_SET = Primitive("set", "PySet_New(NULL)", SET, pure=True)
NEW_DICT = Primitive("dict", "ac_convert_new_dict()", DICT, pure=True)
LIST_TO_TUPLE = Primitive("to tuple", "ac_convert_tuple_of_list({0})", TUPLE, pure=True)
TUPLE_ITEM = Primitive("tuple item", "Py_NewRef(PyTuple_GET_ITEM({0}, {1}))", fails=None, pure=True)
FORMAT = Primitive("format", "ac_text_format({0}, {1}, {2})")
FORMAT_INT = Primitive("format int", "ac_text_format_int({0})", STR, pure=True)

IMPORT = Primitive("import", f"ac_import_name({SCOPE}, {{0}}, {{1}}, {{2}})")
IMPORT_FROM = Primitive("import from", "ac_import_from({0}, {1})")
IMPORT_STAR = _status("import star", "ac_import_star({0}, {1})")

RAISE = Primitive("raise", "ac_error_raise({0}, {1})", None, ALWAYS)
RERAISE = Primitive("reraise", "ac_error_reraise()", INT, "!{r}")
FAIL_ASSERTION = Primitive("assertion", "ac_error_assert({0})", None, ALWAYS)
FETCH = Primitive("fetch", "ac_error_fetch()", fails=None)
RESTORE = Primitive("restore", "ac_error_restore({0})", None, None, steals=(0,))
PUSH_HANDLED = Primitive("push handled", "ac_error_push({0})", fails=None, pure=True)
POP_HANDLED = Primitive("pop handled", "ac_error_pop({0})", None, None, steals=(0,))
MATCHES = _test("matches", "ac_error_matches({0}, {1})")
FRAME_TRACEBACK = Primitive("traceback", "ac_frame_traceback(&_F)", None, None)
TRACEBACK = Primitive("traceback", "ac_traceback(&_M, {0}, _line)", None, None, gil=False)
FRAME_POLL = Primitive("poll", "ac_poll_due(&_F) && ac_frame_poll(&_F) < 0", None, TRUE)
POLL = Primitive("poll", "ac_interrupt_due() && ac_poll_interrupt() < 0", None, TRUE, pure=True, gil=False)
CHECK_STACK = Primitive("check stack", "ac_stack_check()", None, NEGATIVE, pure=True, gil=False)
