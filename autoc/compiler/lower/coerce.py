"""Conversions: between C types, and between C values and Python objects."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, NULL, TRUE, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Const, Place, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, number, text
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.module import NULL as NULL_VALUE
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import (
    BINT,
    OBJECT,
    Array,
    Complex,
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

_FAILED_NUMBER = "{{r}} == ({})-1 && PyErr_Occurred()"


def coerce(b: Builder, value: Value, kind: Type, argument: str | None = None) -> Value:
    """The implicit conversion. `argument` names a parameter, for the message of a failed type check."""
    source = value.type
    if isinstance(source, types.Void):
        raise Problem(None, "this function returns void, so its result cannot be used")
    if isinstance(kind, Object):
        return _checked(b, box(b, value, kind), kind, argument)
    if isinstance(source, Object):
        return _from_literal(b, literal_of(value), kind) or _unbox(b, value, kind)
    if not assignable(source, kind):
        hint = "; add 'noexcept' or a matching 'except' clause" if _same_but_for_failure(source, kind) else ""
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'{hint}")
    if isinstance(kind, Array | Struct) or (source.same(kind) and source.alias == kind.alias and isinstance(kind, Number)):
        return value
    return c_cast(b, value, kind)


def c_cast(b: Builder, value: Value, kind: Type) -> Value:
    literal = literal_of(value)
    if isinstance(value, Const) and isinstance(literal, int) and isinstance(kind, Int) and kind.holds(literal):
        exact = literal in (0, 1) or not types.is_bool(kind)
        return Const(f"(({kind.declare()}){value.code})", kind, literal if exact else NOT_LITERAL)
    code = "{0} != 0" if types.is_bool(kind) and not types.is_bool(value.type) else f"({spelled(kind)}){{0}}"
    return b.compute(code, kind, value)


def spelled(kind: Type) -> str:
    return primitives.escaped(kind.qualified(False).declare())


def _function_of(kind: Type) -> Function | None:
    target = kind.target if isinstance(kind, Pointer) else kind
    return target if isinstance(target, Function) else None


def _same_but_for_failure(source: Type, kind: Type) -> bool:
    a, b = _function_of(source), _function_of(kind)
    return a is not None and b is not None and a.same(b) and not a.fails_like(b)


def assignable(source: Type, kind: Type) -> bool:
    """Between two C types."""
    if isinstance(kind, Number):
        if not isinstance(source, Number):
            return types.is_bool(kind) and isinstance(source, Pointer | Array)
        if isinstance(source, types.Enum) and isinstance(kind, types.Enum):
            return source.same(kind)
        return (isinstance(kind, Complex) or isinstance(source, Int) or types.is_bool(kind)
                or (isinstance(kind, Float) and isinstance(source, Float)))
    if isinstance(kind, Array):
        return isinstance(source, Array | Pointer) and source.target.same(kind.target)
    if not isinstance(kind, Pointer):
        return source.same(kind)
    if source is types.NULL_POINTER:
        return True
    pointer = types.decayed(source)
    if not isinstance(pointer, Pointer):
        return False
    a, b = pointer.target, kind.target
    if isinstance(a, Function) and isinstance(b, Function):
        return a.same(b) and a.fails_like(b) and a.nogil >= b.nogil and a.overridable == b.overridable
    return isinstance(b, types.Void) or a.same(b) or (
        isinstance(a, Int) and isinstance(b, Int) and (a.rank, a.signed) == (b.rank, b.signed))


def truth(b: Builder, value: Value) -> Value:
    """A C value that is nonzero if this one is true."""
    literal = literal_of(value)
    if literal is not NOT_LITERAL:
        return number(bool(literal), BINT)
    if value.is_object:
        return b.call(primitives.TRUTH, value)
    if not isinstance(value.type, Number | Pointer | Array | Function):
        raise Problem(None, f"a value of type '{value.type}' is neither true nor false")
    return value if types.is_bool(value.type) else b.compute("{0} != 0", BINT, value)


def can_box(kind: Type) -> bool:
    if isinstance(kind, Struct):
        return kind.origin.complete and all(can_box(field.type) for field in kind.origin.fields.values())
    if isinstance(kind, Array) and kind.size is not None and can_box(kind.target):
        return True
    return isinstance(kind, Object | Number) or types.is_chars(kind)


def box(b: Builder, value: Value, wanted: Type = OBJECT) -> Value:
    kind = value.type
    if isinstance(kind, Object):
        return value
    if not can_box(kind):
        raise Problem(None, f"cannot convert '{kind}' to a Python object")
    literal = literal_of(value)
    if types.is_character(kind) and wanted is not types.PYTHON_TYPES["int"]:
        return b.call(Primitive("box character", "ac_convert_character({0})", types.STR, pure=True), value)
    if isinstance(kind, Int) and wanted is types.BYTES:
        return b.call(Primitive("box byte", "ac_box_byte({0})", types.BYTES, pure=True), value)
    if isinstance(kind, types.Enum) and kind.python_module:
        template = f"ac_compound_enum({c_string(kind.python_module)}, {c_string(kind.origin.name)}, "
        return b.call(Primitive("box enum", primitives.escaped(template) + "{0})"), value)
    if literal is not NOT_LITERAL:
        return b.constant(bool(literal) if types.is_bool(kind) else literal)
    if isinstance(kind, Int):
        wide = not kind.signed and (kind.bits >= 64 or kind.alias is not None)
        primitive = primitives.BOX_UNSIGNED if wide else primitives.BOX_INT
        return b.call(primitives.BOX_BOOL if types.is_bool(kind) else primitive, value)
    if isinstance(kind, Float):
        return b.call(primitives.BOX_FLOAT, value)
    if isinstance(kind, Complex):
        return b.call(Primitive("box complex", "PyComplex_FromDoubles(__real__ {0}, __imag__ {0})", pure=True), value)
    if types.is_chars(kind):
        return box_chars(b, value, b.compute("strlen((const char *){0})", types.SSIZE, value), wanted)
    if isinstance(kind, Array):
        return box_items(b, value, size_of(kind), wanted)
    assert isinstance(kind, Struct)
    fields = kind.origin.fields.values()
    items = [box(b, b.read(field_of(value, field))) for field in fields]
    if isinstance(kind, CTuple):
        return build_tuple(b, items)
    pairs = [part for field, item in zip(fields, items, strict=True) for part in (b.constant(field.name), item)]
    return build_dict(b, pairs)


def size_of(array: Array) -> Const:
    return number(array.size) if isinstance(array.size, int) else Const(f"({array.size})", types.SSIZE)


def field_of(struct: Value, field: types.Field) -> Place:
    arrow = "->" if isinstance(struct.type, Pointer | Array) else "."
    return Place(f"{{0}}{arrow}{primitives.escaped(field.c_name)}", (struct,), field.type)


def element_of(array: Value, index: Value) -> Place:
    assert isinstance(array.type, Pointer | Array)
    return Place("{0}[{1}]", (array, index), array.type.target)


def build_tuple(b: Builder, items: list[Value]) -> Value:
    count = len(items)
    return b.call(primitives.packed("tuple", f"ac_tuple({count}, _a + 1)", types.TUPLE, 0, count, True), *items)


def build_dict(b: Builder, keys_and_values: list[Value]) -> Value:
    count = len(keys_and_values)
    return b.call(primitives.packed("dict", f"ac_item_dict({count // 2}, _a + 1)", types.DICT, 0, count),
                  *keys_and_values)


def box_chars(b: Builder, chars: Value, size: Value, wanted: Type = OBJECT) -> Value:
    if wanted not in (types.BYTES, types.BYTEARRAY, types.STR):
        wanted = types.NAMED_TYPES.get(str(b.directives["c_string_type"]), types.BYTES)
    if wanted is not types.STR:
        prefix = "ByteArray" if wanted is types.BYTEARRAY else "Bytes"
        return b.call(Primitive("box chars", f"Py{prefix}_FromStringAndSize((const char *){{0}}, {{1}})", wanted),
                      chars, size)
    if not b.directives["c_string_encoding"]:
        raise Problem(None, "cannot convert a C string to str; call .decode() or set c_string_encoding")
    encoding = text(str(b.directives["c_string_encoding"]).replace("default", "utf8"))
    return b.call(Primitive("decode", "PyUnicode_Decode((const char *){0}, {1}, {2}, NULL)", wanted),
                  chars, size, encoding)


def box_items(b: Builder, array: Value, count: Value, wanted: Type = OBJECT) -> Value:
    made = b.call(primitives.NEW_LIST)

    def append(index: Value) -> None:
        b.perform(primitives.APPEND, made, box(b, b.read(element_of(array, index))))

    b.count(count, append)
    return b.call(primitives.LIST_TO_TUPLE, made) if wanted is types.TUPLE else made


def instance_test(kind: Object, exact: bool) -> str:
    """A C condition on {0}."""
    return f"{'Py_IS_TYPE' if exact else 'PyObject_TypeCheck'}({{0}}, {kind.type_object})"


def check_type(b: Builder, value: Value, kind: Object, allow_none: bool, argument: str | None = None) -> Value:
    name = text(argument) if argument else NULL_VALUE
    condition = f"{'{0} != Py_None && ' * allow_none}!{instance_test(kind, kind.exact)}"
    error = f"ac_convert_type_error({{0}}, {kind.type_object}, {{1}})"
    b.perform(Primitive("check type", condition, None, TRUE, pure=True, error=error), value, name)
    return b.viewed(value, kind, not allow_none)


def _checked(b: Builder, value: Value, kind: Object, argument: str | None) -> Value:
    source = value.type
    assert isinstance(source, Object)
    if source.extends(kind) or literal_of(value) is None:
        return value if kind is OBJECT else b.viewed(value, kind)
    if literal_of(value) is not NOT_LITERAL and source is OBJECT:
        source = types.PYTHON_TYPES.get(type(literal_of(value)).__name__, source)
    if source.exact and not source.same(kind):
        if kind is types.PYTHON_TYPES["int"] and source is types.PYTHON_TYPES["bool"]:
            return b.viewed(b.constant(int(bool(literal_of(value)))), kind) if value.never_none else value
        raise Problem(None, f"cannot assign type '{source}' to '{kind}'")
    return check_type(b, value, kind, True, argument)


def _from_literal(b: Builder, literal: object, kind: Type) -> Value | None:
    if literal is None and not types.is_bool(kind):
        raise Problem(None, f"cannot assign None to '{kind}'")
    if isinstance(literal, complex) and isinstance(kind, Complex):
        return b.compute(f"AC_COMPLEX({literal.real!r}, {literal.imag!r})".replace("inf", "HUGE_VAL"), kind)
    if isinstance(literal, int) and isinstance(kind, Int) and kind.holds(literal):
        return c_cast(b, number(literal, kind), kind)
    if not isinstance(literal, str | bytes) or types.is_bool(kind):
        return None
    if isinstance(kind, Int):
        if len(literal) != 1 or (kind.bits == 8 and ord(literal) > 255):
            raise Problem(None, f"only a string of one character can be converted to '{kind}'")
        return Const(f"(({kind.declare()}){ord(literal)})", kind, ord(literal) if ord(literal) < 128 else NOT_LITERAL)
    if isinstance(kind, Pointer) and (types.is_chars(kind) or isinstance(kind.target, types.Void)):
        return Const(f"(({kind.declare()}){c_string(literal)})", kind)
    return None


def _unbox(b: Builder, value: Value, kind: Type) -> Value:
    kind = kind.qualified(False)
    c_type = spelled(kind)
    failed = _FAILED_NUMBER.format(c_type)
    if types.is_bool(kind):
        return b.call(primitives.TRUTH, value)
    if types.is_character(kind):
        return b.call(Primitive("to character", "ac_convert_ucs4({0})", kind, failed), value)
    if isinstance(kind, Int):
        signed = kind.signed
        limits = f"AC_MIN({c_type}), AC_MAX({c_type})" if signed else f"({c_type})-1"
        if isinstance(kind, types.Enum):
            limits = "INT32_MIN, UINT32_MAX"
        tail = f"{'signed' if signed else 'unsigned'}({{0}}, {limits}, {primitives.escaped(c_string(kind.name))})"
        return b.call(Primitive("to int", f"({c_type})ac_to_{tail}", kind, failed, cold=f"({c_type})ac_convert_{tail}"),
                      value)
    if isinstance(kind, Float):
        return b.call(Primitive("to float", "ac_to_double({0})", kind, failed, cold="ac_convert_double({0})"), value)
    if isinstance(kind, Complex):
        return b.call(Primitive("to complex", "ac_to_complex({0})", kind, failed), value)
    if isinstance(kind, Pointer) and types.is_chars(kind):
        encoding = str(b.directives["c_string_encoding"]).lower().replace("-", "")
        allow_str = {"ascii": 1, "usascii": 1, "utf8": 2, "default": 2}.get(encoding, 0)
        if value.type is types.STR and not allow_str:
            raise Problem(None, "cannot convert str to a C string; call .encode() or set c_string_encoding")
        return b.call(Primitive("to chars", f"({c_type})ac_convert_chars({{0}}, {allow_str}, NULL)", kind, NULL), value)
    if isinstance(kind, Array | Struct) and can_box(kind):
        made = b.local("converted", kind)
        _fill(b, made, value)
        return made
    raise Problem(None, f"cannot convert a Python object to '{kind}'")


def _fill(b: Builder, place: Value, value: Value) -> None:
    kind = place.type
    if isinstance(kind, Array):
        items = b.call(Primitive("array items", "ac_compound_items({0}, {1})"), value, size_of(kind))
        b.count(size_of(kind), lambda i: write(b, element_of(place, i), b.call(primitives.TUPLE_ITEM, items, i)))
    elif isinstance(kind, CTuple):
        items = b.call(Primitive("tuple items", "ac_compound_tuple_items({0}, {1})"), value, number(len(kind.items)))
        for index, field in enumerate(kind.fields.values()):
            write(b, field_of(place, field), b.call(primitives.TUPLE_ITEM, items, number(index)))
    else:
        assert isinstance(kind, Struct)
        union = kind.kind == "union"
        names = b.constant(tuple(kind.origin.fields))
        b.perform(Primitive("check members", "ac_compound_check_members({0}, {1}, {2})", None, NEGATIVE),
                  value, names, number(union))
        for field in kind.origin.fields.values():
            name, done = b.constant(field.name), b.new_block()
            if union:
                b.only_if(b.call(primitives.CONTAINS, name, value), done)
            write(b, field_of(place, field), b.call(primitives.GET_ITEM, value, name))
            b.enter(done)


def write(b: Builder, place: Value, value: Value) -> None:
    """Convert a value and store it in a C lvalue."""
    kind = place.type
    literal = literal_of(value)
    if isinstance(kind, Array) and types.is_chars(kind) and isinstance(literal, str | bytes):
        b.perform(primitives.c_operation("strncpy((char *){0}, {1}, sizeof {0})", None), place, text(literal))
    elif isinstance(kind, Array):
        if kind.size is None:
            raise Problem(None, "cannot assign to an array of unknown size")
        value = coerce(b, value, kind)
        if isinstance(value.type, Array) and isinstance(value.type.size, int) and isinstance(kind.size, int) and (
                value.type.size < kind.size):
            raise Problem(None, f"cannot assign type '{value.type}' to '{kind}'")
        b.perform(primitives.c_operation("memmove({0}, {1}, sizeof {0})", None), place, value)
    else:
        if place.is_object:
            b.need_gil("assigning a Python object")
        b.add(ops.Write(place, coerce(b, value, kind)))


def none_check(b: Builder, value: Value, attribute: str) -> None:
    if not value.never_none:
        primitive = Primitive("check none", "{0} == {1}", None, TRUE, pure=True, gil=False, error="ac_convert_none_error({2})")
        b.perform(primitive, value, NONE, text(attribute))
