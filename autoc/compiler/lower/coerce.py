"""Conversions: between C types, and between C values and Python objects."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, TRUE, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Const, Local, Place, Temp, Value, literal_of, plain
from autoc.compiler.lower import c_strings, cpp, inexact, primitives, windows
from autoc.compiler.lower.builder import Builder, number, text
from autoc.compiler.lower.facts import BoundMethod, Ephemeral, Inferred, class_of, inferred
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.module import NULL as NULL_VALUE
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_number, c_string
from autoc.compiler.semantics.locks import LOCK
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import (
    BINT,
    OBJECT,
    Array,
    Complex,
    CppType,
    CTuple,
    Float,
    Function,
    Int,
    Number,
    Object,
    Pointer,
    Struct,
    Type,
)
from autoc.compiler.syntax import nodes

_MOST_COPIED_BY_ITEM = 12  # a wide read of items that have just been stored, as by a display, waits for them
_FAILED_NUMBER = "{{r}} == ({})-1 && PyErr_Occurred()"
# Any other typedef from a header may be wider than it was declared, or of the other signedness.
_STANDARD_INTEGER = r"u?int(8|16|32|64|ptr|max)_t"
_CHOOSE_BOOL = primitives.BOX_BOOL._replace(code="ac_choose_bool({0})")
_SUBCLASS_TESTS = {"list": "List", "tuple": "Tuple", "dict": "Dict", "str": "Unicode", "bytes": "Bytes", "int": "Long",
                   "type": "Type"}


def coerce(b: Builder, value: Value, kind: Type, argument: str | None = None) -> Value:
    """The implicit conversion. `argument` names a parameter, for the message of a failed type check."""
    source = value.type
    if isinstance(source, types.Void):
        if kind is OBJECT:
            return NONE
        raise Problem(None, "this function returns void, so its result cannot be used")
    if isinstance(kind, MemoryView):
        return windows.converted(b, value, kind)
    if isinstance(source, MemoryView):  # without the GIL it may be on the stack
        b.need_gil("using a memoryview as an object")
    if isinstance(kind, Object):
        boxed = box(b, value, kind)
        if boxed is not value and boxed.type is OBJECT and literal_of(boxed) is NOT_LITERAL and b.cython:
            boxed = inferred(boxed, class_of(value), never_none=True)
        return _checked(b, boxed, kind, argument)
    if isinstance(kind, CppType | types.Reference) or isinstance(source, CppType):
        return cpp.conversions.converted(b, value, kind)
    if isinstance(source, Object):
        return _from_literal(b, literal_of(value), kind) or _unbox(b, value, kind)
    if types.is_soft(source) and isinstance(kind, Float):
        b.check("__imag__ {0} != 0", "TypeError", "a negative number to a fractional power is complex; see cpow", value)
        return b.compute("__real__ {0}", kind, value)
    if isinstance(source, CTuple) and isinstance(kind, CTuple) and not source.same(kind) and (
            len(source.items) == len(kind.items)):
        made = b.local("converted", kind.qualified(False))
        for old, new in zip(source.fields.values(), kind.fields.values(), strict=True):
            write(b, field_of(made, new), b.read(field_of(value, old)))
        return made
    if isinstance(source, CTuple) and isinstance(kind, Array):
        return _unbox(b, box(b, value), kind)
    if source.origin is LOCK:
        raise Problem(None, "a lock cannot be copied; use a pointer to it")
    if not assignable(source, kind):
        hint = "; add 'noexcept' or a matching 'except' clause" if _same_but_for_failure(source, kind) else ""
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'{hint}")
    same_number = isinstance(kind, Number) and source.same(kind) and source.alias == kind.alias
    if isinstance(kind, Array | Struct) or (same_number and not types.is_soft(source)):
        return value
    if types.is_bool(kind) and isinstance(source, Int) and source.bits <= 32 and not isinstance(value, Const):
        return b.compute("{0}", kind, value)  # it keeps its value, which may be an exception value
    return c_cast(b, value, kind)


def c_cast(b: Builder, value: Value, kind: Type) -> Value:
    literal = literal_of(value)
    if isinstance(value, Const) and isinstance(literal, int) and isinstance(kind, Int) and kind.holds(literal):
        exact = literal in (0, 1) or not types.is_bool(kind)
        cast = f"(({kind.qualified(False).declare()}){value.code})"
        return Const(cast, kind, int(literal) if exact else NOT_LITERAL)
    code = "{0} != 0" if types.is_bool(kind) and not types.is_bool(value.type) else f"({spelled(kind)}){{0}}"
    if is_scoped(value.type) and types.is_bool(kind):
        code = "(bool){0}"
    if isinstance(value.type, Complex) and isinstance(kind, Int | Float) and not types.is_bool(kind):
        code = f"({spelled(kind)})__real__ {{0}}"  # C++ does not drop the imaginary part by itself
    result = b.compute(code, kind, inexact.uncut(b, value, kind))
    return Ephemeral(result, kind) if isinstance(value, Ephemeral) and isinstance(kind, Pointer) else result


def as_start(b: Builder, start: Value, variable: Type | None) -> Value:
    """A loop's first value is stored in its variable, which makes `-n` or `n - 1` of an unsigned `n` negative again."""
    kind = start.type
    if type(variable) is Int and variable.signed and isinstance(kind, Int) and not kind.signed and kind.bits >= 32:
        return coerce(b, start, variable)
    return start


def is_scoped(kind: Type) -> bool:
    return isinstance(kind, types.Enum) and kind.origin.scoped


def spelled(kind: Type) -> str:
    return primitives.escaped(kind.qualified(False).declare())


def function_of(kind: Type) -> Function | None:
    target = kind.target if isinstance(kind, Pointer) else kind
    return target if isinstance(target, Function) else None


def _same_but_for_failure(source: Type, kind: Type) -> bool:
    a, b = function_of(source), function_of(kind)
    return a is not None and b is not None and a.same(b) and not a.fails_like(b)


def assignable(source: Type, kind: Type) -> bool:
    """Between two C types."""
    if isinstance(kind, Number):
        if not isinstance(source, Number):
            return types.is_bool(kind) and isinstance(source, Pointer | Array)
        if (isinstance(source, types.Enum) and isinstance(kind, types.Enum)) or is_scoped(source) or is_scoped(kind):
            return source.same(kind) or (isinstance(source, types.Enum) and source.origin.name == kind.origin.name)
        return (isinstance(kind, Complex) or isinstance(source, Int) or types.is_bool(kind)
                or (isinstance(kind, Float) and isinstance(source, Float)))
    if isinstance(kind, Array):
        return isinstance(source, Array | Pointer) and source.target.same(kind.target)
    if not isinstance(kind, Pointer):
        return source.same(kind)
    if types.is_null(source) or (source.alias and source.alias == kind.alias):  # one typedef, declared twice
        return True
    pointer = types.decayed(source)
    if not isinstance(pointer, Pointer):
        return False
    a, b = pointer.target, kind.target
    if isinstance(a, Function) and isinstance(b, Function):
        agree = a.same(b) or (bool(kind.alias) and _by_value(a).same(b))  # the header has the real type
        return agree and a.fails_like(b) and (a.nogil >= b.nogil or b.takes_any) and a.overridable == b.overridable
    return isinstance(b, types.Void) or a.same(b) or (isinstance(a, CppType) and a.extends(b)) or (
        isinstance(a, Int) and isinstance(b, Int) and _are_alike(a, b))


def _by_value(kind: Function) -> Function:
    return Function(kind.returns, [each._replace(type=types.referent(each.type)) for each in kind.parameters],
                    kind.varargs)


def _are_alike(a: Int, b: Int) -> bool:
    """Declarations disagree on whether a header's typedef such as `int64_t` is a `long` or a `long long`."""
    return a.signed == b.signed and (a.rank == b.rank or (a.bits == b.bits == 64 and bool(a.alias or b.alias)))


def truth(b: Builder, value: Value) -> Value:
    """A C value that is nonzero if this one is true."""
    literal = literal_of(value)
    if literal is not NOT_LITERAL and not isinstance(value.type, types.Void):
        return number(bool(literal), BINT)
    if b.cython and (size := types.size_field(value.type)):
        return b.compute(f"{'{0} != Py_None && ' * (not value.never_none)}{size} != 0", BINT, value)
    if value.is_object:
        return b.call(primitives.TRUTH, value)
    if isinstance(value.type, CTuple) or value.type is types.CHARACTER:
        return number(not isinstance(value.type, CTuple) or bool(value.type.items), BINT)
    if isinstance(value.type, CppType):
        return cpp.operators.truth(b, value)
    if is_scoped(value.type):
        return c_cast(b, value, BINT)
    if not isinstance(value.type, Number | Pointer | Array | Function):
        raise Problem(None, f"a value of type '{value.type}' is neither true nor false")
    return value if types.is_bool(value.type) else b.compute("{0} != 0", BINT, value)


def can_box(kind: Type) -> bool:
    if isinstance(kind, CppType):
        return can_box(kind.target) if isinstance(kind, types.Held) else (
            bool(kind.python_form) and all(map(can_box, kind.items)))
    if isinstance(kind, types.Reference):
        return can_box(kind.target)
    if isinstance(kind, Struct):
        members = [field.type for field in kind.origin.fields.values()]
        if kind.kind == "union" and len(members) > 1 and any(isinstance(member, Pointer) for member in members):
            return False  # it would follow what is no pointer
        return kind.origin.complete and all(map(can_box, members))
    if isinstance(kind, Array) and kind.size is not None and can_box(kind.target):
        return True
    return isinstance(kind, Object | Number) or c_strings.is_string(kind)


def box(b: Builder, value: Value, wanted: Type = OBJECT) -> Value:
    kind = value.type
    if isinstance(kind, Object):
        return value
    if isinstance(kind, types.Void):
        return NONE
    if isinstance(kind, types.Reference):  # a parameter that has not been bound yet
        return box(b, b.read(Place("{0}", (value,), kind.target)), wanted)
    if function_of(kind):
        from autoc.compiler.lower.callables import function_object  # which calls C, and so converts

        function = function_object(b, value)
        bind = Primitive("bind", "PyMethod_New({0}, {1})", pure=True)
        return b.call(bind, function, value.receiver) if isinstance(value, BoundMethod) else function
    if not can_box(kind):
        raise Problem(None, f"cannot convert '{kind}' to a Python object")
    if isinstance(kind, CppType):
        return cpp.containers.to_object(b, value, wanted)
    if is_scoped(kind) or (isinstance(kind, types.Enum) and b.program.request.is_cpp()):  # the header's may be scoped
        value = c_cast(b, value, types.INT64 if getattr(kind, "signed", True) else types.ULONG_LONG)
    literal = literal_of(value)
    if types.is_character(kind) and wanted is not types.PY_INT and (
            wanted is not types.BYTES or kind is types.CHARACTER):
        return b.call(Primitive("box character", "ac_convert_character({0})", types.STR, pure=True), value)
    if isinstance(kind, Int) and wanted is types.BYTES:
        if kind.bits > 8:
            b.check("{0} < 0 || {0} > 255", "OverflowError", "value too large to pack into a byte", value)
        return b.call(Primitive("box byte", "ac_box_byte({0})", types.BYTES, pure=True), value)
    if isinstance(kind, types.Enum) and kind.python_module:
        template = f"ac_compound_enum({c_string(kind.python_module)}, {c_string(kind.origin.name)}, "
        return b.call(Primitive("box enum", primitives.escaped(template) + "{0})"), value)
    if literal is not NOT_LITERAL:
        return b.constant(bool(literal) if types.is_bool(kind) else literal)
    if types.is_bool(kind) and b.cython and b.depth:
        return b.call(_CHOOSE_BOOL, value)
    if isinstance(kind, Int):
        return b.call(_integer_box(kind.nominal if kind.nominal and kind.nominal.signed > kind.signed else kind), value)
    if isinstance(kind, Float):
        return b.call(primitives.BOX_FLOAT, value)
    if isinstance(kind, Complex):
        real = "__imag__ {0} == 0 ? ac_box_float(__real__ {0}) : " * kind.soft
        code = real + "PyComplex_FromDoubles(__real__ {0}, __imag__ {0})"
        return b.call(Primitive("box complex", code, pure=True), value)
    if c_strings.is_string(kind):
        return c_strings.box(b, value, c_strings.length(b, value), wanted)
    if isinstance(kind, Array):
        return box_items(b, size_of(kind), lambda index: element_of(value, index), wanted)
    assert isinstance(kind, Struct)
    fields = kind.origin.fields.values()
    items = [box(b, b.read(field_of(value, field))) for field in fields]
    if isinstance(kind, CTuple):
        return build_tuple(b, items)
    pairs = [part for field, item in zip(fields, items, strict=True) for part in (b.constant(field.name), item)]
    return build_dict(b, pairs)


def has_known_width(kind: Int) -> bool:
    return kind.alias is None or bool(re.fullmatch(_STANDARD_INTEGER, kind.alias))


def _integer_box(kind: Int) -> Primitive:
    if types.is_bool(kind):
        return primitives.BOX_BOOL
    if not has_known_width(kind):
        return Primitive("box integer", "AC_BOX_INTEGER({0})", pure=True)
    return primitives.BOX_INT if kind.signed or kind.bits < 64 else primitives.BOX_UNSIGNED


def size_of(array: Array) -> Const:
    return number(array.size) if isinstance(array.size, int) else Const(f"({array.size})", types.SSIZE)


def field_of(struct: Value, field: types.Field) -> Place:
    arrow = "->" if isinstance(struct.type, Pointer | Array) else "."
    owner = struct.type.target if isinstance(struct.type, Pointer | Array) else struct.type
    external = not owner.origin.home and not isinstance(owner, CTuple)
    kind = _with_const_items(field.type) if owner.const else field.type
    return Place(f"{{0}}{arrow}{primitives.escaped(field.c_name)}", (struct,), kind, external)


def _with_const_items(kind: Type) -> Type:
    """C has them so for an array in a const struct."""
    if not isinstance(kind, Array) or kind.alias:
        return kind
    inner = kind.target
    return Array(_with_const_items(inner) if isinstance(inner, Array) else inner.qualified(True), kind.size)


def check_has_items(kind: Pointer | Array) -> None:
    """A header may say more about its struct than the declaration does, so only our own are surely incomplete."""
    target = kind.target.origin
    opaque = isinstance(target, Struct) and target.home and not target.complete
    if opaque or isinstance(target, types.Void | Function):
        raise Problem(None, f"'{kind}' points to something without a size")


def element_of(array: Value, index: Value) -> Place:
    assert isinstance(array.type, Pointer | Array)
    check_has_items(array.type)
    return Place("{0}[{1}]", (array, index), array.type.target)


def build_tuple(b: Builder, items: list[Value]) -> Value:
    count = len(items)
    return b.call(primitives.packed("tuple", f"ac_tuple({count}, _a + 1)", types.TUPLE, 0, count, True), *items)


def build_dict(b: Builder, keys_and_values: list[Value]) -> Value:
    count, keys = len(keys_and_values), tuple(map(literal_of, keys_and_values[::2]))
    if all(type(key) is str for key in keys) and len(set(keys)) == len(keys) > 1 and not b.function.run_once:
        record = primitives.packed("record", "ac_item_record({0}, {1}, _a + 1)", types.DICT, 2, len(keys), True)
        return b.call(record, b.module.cache("PyObject *", ("record", keys)), b.constant(keys), *keys_and_values[1::2])
    return b.call(primitives.packed("dict", f"ac_item_dict({count // 2}, _a + 1)", types.DICT, 0, count),
                  *keys_and_values)


def box_items(b: Builder, count: Value, element: Callable[[Value], Value], wanted: Type = OBJECT) -> Value:
    made = b.call(Primitive("list", "ac_new_list({0})", types.LIST, pure=True), count)

    def append(index: Value) -> None:
        b.perform(primitives.APPEND, made, box(b, b.read(element(index))))

    b.count(count, append)
    return b.call(primitives.LIST_TO_TUPLE, made) if wanted is types.TUPLE else made


def instance_test(kind: Object, exact: bool) -> str:
    """A C condition on {0}."""
    if not exact and not isinstance(kind, types.Extension) and kind.name in _SUBCLASS_TESTS:
        return f"Py{_SUBCLASS_TESTS[kind.name]}_Check({{0}})"
    adds_fields = isinstance(kind, types.Extension) and not kind.external and any(
        not name.startswith("__") for name in kind.origin.fields)
    test = "Py_IS_TYPE" if exact else "ac_has_layout_of" if adds_fields else "PyObject_TypeCheck"
    return f"{test}({{0}}, {kind.type_object})"


def check_type(b: Builder, value: Value, kind: Object, allow_none: bool, argument: str | None = None) -> Value:
    name = text(argument) if argument else NULL_VALUE
    if kind in (types.PY_INT, types.PY_FLOAT):
        return _as_number(b, value, kind, allow_none, name, argument is not None)
    condition = f"{'{0} != Py_None && ' * allow_none}!{instance_test(kind, kind.exact)}"
    error = f"ac_convert_type_error({{0}}, {kind.type_object}, {{1}})"
    b.perform(Primitive("check type", condition, None, TRUE, pure=True, error=error), value, name)
    return b.viewed(value, kind, not allow_none)


def _as_number(b: Builder, value: Value, kind: Object, allow_none: bool, name: Value, is_parameter: bool) -> Value:
    """Python's int and float as declared types take any number, and convert it."""
    fits = f"{instance_test(kind, True)}{' || {0} == Py_None' * allow_none}"
    convert = f"ac_convert_number({{0}}, {kind.type_object}, {{1}})"
    if is_parameter:  # a slot keeps the new object, so that the parameter can borrow either
        slot = b.variable("<converted>").slot
        code = f"ac_likely({fits}) ? {{0}} : ac_keep(&_V[{slot}], {convert})"
        result = b.call(Primitive("to number", code), value, name)
        result.borrowed = True
    else:
        result = b.call(Primitive("to number", f"{fits} ? Py_NewRef({{0}}) : {convert}"), value, name)
    return b.viewed(result, kind, not allow_none)


def _checked(b: Builder, value: Value, kind: Object, argument: str | None) -> Value:
    source = class_of(value)
    if isinstance(literal_of(value), complex) and isinstance(kind, types.Extension):  # whose fields can be assigned
        value = box(b, coerce(b, value, types.COMPLEX[types.DOUBLE]))
    if source.extends(kind) or literal_of(value) is None:
        return value if kind is OBJECT else b.viewed(value, kind)
    if isinstance(source, types.Extension) and kind.origin is source.builtin_base and kind.origin in (
            types.DICT, types.LIST, types.PYTHON_TYPES["set"]):
        return b.viewed(value, kind)  # as in Cython, a `cdef class` passes for its base
    numbers = kind in (types.PY_INT, types.PY_FLOAT) and source in (types.PY_INT, types.PY_FLOAT, types.PY_BOOL)
    # Cython leaves these to fail when they run, and programs have them on lines that never do.
    tolerated = type(literal_of(value)) in (bool, int, float) or (
        isinstance(kind, types.Extension) and literal_of(value) is NOT_LITERAL)
    if source.exact and not numbers and not tolerated and not isinstance(value, Inferred):
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'")
    return check_type(b, value, kind, True, argument)


def _from_literal(b: Builder, literal: object, kind: Type) -> Value | None:
    if literal is None and not types.is_bool(kind):
        raise Problem(None, f"cannot assign None to '{kind}'")
    if isinstance(literal, complex) and isinstance(kind, Complex):
        return b.compute(f"AC_COMPLEX({c_number(literal.real)}, {c_number(literal.imag)})", kind)
    if isinstance(kind, Float if isinstance(literal, str | bytes) else Int | Float) and (
            isinstance(literal, complex | str | bytes) and not types.is_bool(kind)):
        raise Problem(None, f"cannot assign type '{type(literal).__name__}' to '{kind}'")
    if isinstance(literal, int) and isinstance(kind, Int) and kind.holds(literal):
        return c_cast(b, number(literal, kind), kind)
    if isinstance(literal, int) and literal >> 63 == 1 and type(kind) is Int and b.cython and not (
            kind.span or kind.origin in (types.SSIZE, BINT)):  # an unsigned constant of C, such as a hash's seed
        return c_cast(b, Const(f"{literal}ULL", types.ULONG_LONG), kind)
    if not isinstance(literal, str | bytes) or types.is_bool(kind):
        return None
    if isinstance(kind, Int):
        if len(literal) != 1 or (kind.bits == 8 and ord(literal) > 255) or (
                types.is_character(kind) and isinstance(literal, bytes) and not literal.isascii()):
            raise Problem(None, f"only a string of one character can be converted to '{kind}'")
        return Const(f"(({kind.declare()}){ord(literal)})", kind, ord(literal) if ord(literal) < 128 else NOT_LITERAL)
    if isinstance(kind, Pointer) and (c_strings.is_string(kind) or isinstance(kind.target, types.Void)):
        return c_strings.from_literal(b, literal, kind)
    return None


def maker_of(b: Builder, value: Value) -> ast.AST | None:
    """The expression that has just made this value."""
    made = plain(value)
    return next((op.site.node for op in reversed(b.block.ops) if isinstance(op, ops.Call) and made in op.results), None)


def is_temporary(node: ast.AST | None) -> bool:
    """Whether the expression gives an object that nothing else need refer to."""
    while isinstance(node, nodes.CCast):
        node = node.operand
    return isinstance(node, ast.BinOp | ast.Call | ast.JoinedStr) or (
        isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice))


def _to_integer(kind: Int, failed: str) -> Primitive:
    c_type, name = spelled(kind), primitives.escaped(c_string(kind.name))
    if isinstance(kind, types.Enum) and kind.origin.scoped:
        base = f"{'u' * (not kind.origin.signed)}int{kind.origin.bits}_t"
        tail = f"signed({{0}}, AC_MIN({base}), AC_MAX({base}), {name})" if kind.origin.signed else (
            f"unsigned({{0}}, ({base})-1, {name})")
    elif isinstance(kind, types.Enum) or not has_known_width(kind):  # the C compiler chooses an enum's sign
        return Primitive("to int", f"AC_TO_INTEGER({c_type}, {{0}}, {name})", kind, failed)
    elif kind.origin in (types.SSIZE, types.HASH):
        tail = "index({0})"
    elif kind.signed:
        tail = f"signed({{0}}, AC_MIN({c_type}), AC_MAX({c_type}), {name})"
    else:
        tail = f"unsigned({{0}}, ({c_type})-1, {name})"
    return Primitive("to int", f"({c_type})ac_to_{tail}", kind, failed, cold=f"({c_type})ac_convert_{tail}", holds=True)


def _unbox(b: Builder, value: Value, kind: Type) -> Value:
    kind = kind.qualified(False)
    failed = _FAILED_NUMBER.format(spelled(kind))
    if types.is_bool(kind):
        # As a C `int`, a C++ `bool` would choose another overload.
        return coerce(b, truth(b, value), kind) if kind.alias else truth(b, value)
    if isinstance(kind, Number) and value.type is types.LIST and isinstance(maker_of(b, value), ast.List):
        raise Problem(None, f"cannot convert a list to '{kind}'")
    if types.is_character(kind):
        return b.call(Primitive("to character", "ac_convert_ucs4({0})", kind, failed), value)
    if isinstance(kind, Int):
        return b.call(_to_integer(kind, failed), value)
    if isinstance(kind, Float):
        primitive = Primitive("to float", "ac_to_double({0})", kind, failed, cold="ac_convert_double({0})", holds=True)
        return b.call(primitive, value)
    if isinstance(kind, Complex):
        wide = types.COMPLEX[types.DOUBLE]
        result = b.call(Primitive("to complex", "ac_to_complex({0})", wide, _FAILED_NUMBER.format("double")), value)
        return result if kind is wide else c_cast(b, result, kind)
    if isinstance(kind, Pointer) and c_strings.is_string(kind):
        pointer = c_strings.unbox(b, value, kind)
        return Ephemeral(pointer, kind) if is_temporary(maker_of(b, value)) else pointer
    if isinstance(kind, Array | Struct) and can_box(kind):
        made = b.local("converted", kind)
        _fill(b, made, value)
        return made
    raise Problem(None, f"cannot convert a Python object to '{kind}'")


def _item_of(b: Builder, items: Temp, index: Value) -> Value:
    """Borrowed from a tuple."""
    item = b.call(Primitive("tuple item", "AC_TUPLE_ITEMS({0})[{1}]", fails=None, pure=True), items, index)
    item.borrowed, item.keeps = True, (items,)
    return item


def fill_elements(b: Builder, first: Value, count: Value, iterable: Value) -> None:
    items = b.call(Primitive("array items", "ac_compound_items({0}, {1})"), iterable, count)
    b.count(count, lambda index: write(b, element_of(first, index), _item_of(b, items, index)))


def _fill(b: Builder, place: Value, value: Value) -> None:
    kind = place.type
    if isinstance(kind, Array):
        fill_elements(b, place, size_of(kind), value)
        return
    assert isinstance(kind, Struct)
    fields = kind.origin.fields
    if kind.kind == "union":
        b.perform(Primitive("check members", "ac_compound_check_union({0}, {1})", None, NEGATIVE),
                  value, b.constant(tuple(fields)))
        for field in fields.values():
            name, done = b.constant(field.name), b.new_block()
            b.only_if(b.call(primitives.CONTAINS, name, value), done)
            write(b, field_of(place, field), b.call(primitives.GET_ITEM, value, name))
            b.enter(done)
        return
    if isinstance(kind, CTuple):
        items = b.call(Primitive("tuple items", "ac_compound_tuple_items({0}, {1})"), value, number(len(fields)))
    else:
        items = b.call(Primitive("members", "ac_compound_members({0}, {1})"), value, b.constant(tuple(fields)))
    for index, field in enumerate(fields.values()):
        write(b, field_of(place, field), _item_of(b, items, number(index)))


def _copy_array(b: Builder, place: Value, kind: Array, source: Value) -> None:
    if (isinstance(source, Local) and isinstance(kind.size, int) and kind.size <= _MOST_COPIED_BY_ITEM
            and isinstance(kind.target, Number) and not kind.target.const):
        for index in map(number, range(kind.size)):
            write(b, element_of(place, index), b.read(element_of(source, index)))
    else:
        b.perform(primitives.c_operation("memmove((void *){0}, {1}, sizeof {0})", None), place, source)


def write(b: Builder, place: Value, value: Value) -> None:
    """Convert a value and store it in a C lvalue."""
    kind = place.type
    literal = literal_of(value)
    if isinstance(kind, Array) and types.is_chars(kind) and isinstance(literal, str | bytes):
        data = c_strings.encoded(b, literal)  # which may hold NULs
        code = f"memcpy(memset((void *){{0}}, 0, sizeof {{0}}), {{1}}, Py_MIN(sizeof {{0}}, {len(data)}))"
        b.perform(primitives.c_operation(code, None), place, text(data))
    elif isinstance(kind, CppType):
        cpp.conversions.assign(b, place, value)
    elif isinstance(kind, Array) and kind.size is not None and types.needs_construction(kind):
        source = coerce(b, value, kind)
        b.count(size_of(kind), lambda index: write(b, element_of(place, index), element_of(source, index)))
    elif isinstance(kind, Array):
        if kind.size is None:
            raise Problem(None, "cannot assign to an array of unknown size")
        value = coerce(b, value, kind)
        if isinstance(value.type, Array) and isinstance(value.type.size, int) and isinstance(kind.size, int) and (
                value.type.size < kind.size):
            raise Problem(None, f"cannot assign type '{value.type}' to '{kind}'")
        _copy_array(b, place, kind, value)
    elif isinstance(kind, MemoryView) and not b.gil:
        from autoc.compiler.lower.view_variables import write_without_gil  # which builds on this module

        write_without_gil(b, place, value)
    else:
        if place.is_object:
            b.need_gil("assigning a Python object")
        b.add(ops.Write(place, lasting(coerce(b, value, kind))))


def none_check(b: Builder, value: Value, attribute: str) -> None:
    if not value.never_none:
        primitive = Primitive("check none", "{0} == {1}", None, TRUE, pure=True, gil=False,
                              error="ac_convert_none_error({2})")
        b.perform(primitive, value, NONE, text(attribute))


def lasting(value: Value) -> Value:
    """A value that is to outlive its statement."""
    if isinstance(value, Ephemeral):
        raise Problem(None, "this would store a pointer into a temporary object; keep the object in a variable")
    return value
