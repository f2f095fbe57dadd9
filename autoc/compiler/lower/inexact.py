"""Values whose external declaration may say less than the header, as `float exp(float)` or `int MASK` do.

Cython leaves such a value to the C compiler until it stores it, so nothing is lost on the way. For an exact
declaration, nothing here changes a value.
"""

from __future__ import annotations

from collections.abc import Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Const, Place, Temp, Value, View, plain
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import FLOAT, Float, Int, Pointer, Type

_WIDE = (None, "int64_t", "uint64_t")  # any other typedef may be narrower than it was declared
_COMPLEX_HEADER = '#include "cpp_complex.h"'
_UNTYPED = "(void *)"
# For C++. A template would do, but its arguments cannot hold a macro that has statements.
_CHOICE = "float ac_real(char (*)[1]); double ac_real(char (*)[2]);"


class _Real(Float):
    """A `float`, or a `double` if one of these C expressions is. Only temporaries have this type, under a view."""

    def __init__(self, b: Builder, sources: Sequence[str]) -> None:
        super().__init__(FLOAT.name, FLOAT.rank)
        self.origin = FLOAT  # type: ignore[assignment]  # it is the same type to the language
        self.sources = tuple(dict.fromkeys(sources))
        is_double = " || ".join(f"sizeof({source}) > sizeof(float)" for source in self.sources)
        self.alias = f"__typeof__(__builtin_choose_expr({is_double}, 0.0, 0.0f))"
        if b.program.request.is_cpp():
            b.program.preamble += [_CHOICE] * (_CHOICE not in b.program.preamble)
            self.alias = f"__typeof__(ac_real((char (*)[1 + ({is_double})])0))"


def _unevaluated(value: Value) -> str:
    value = plain(value)
    if isinstance(value, Place):
        return value.template.format(*map(_unevaluated, value.operands))
    if isinstance(value, Const) and not value.is_object:
        return value.code
    return f"(*({Pointer(types.referent(value.type)).declare()})0)"


def unevaluated(code: str, operands: Sequence[Value]) -> str:
    """C of the same type as the code, for use at the top of a function."""
    return code.format(*map(_unevaluated, operands))


def _is_plain(kind: Type) -> bool:
    """A header's typedef has its true width anyway."""
    return not kind.alias and type(kind) in (Int, Float) and not types.is_bool(kind) and not types.is_character(kind)


def _is_narrow_integer(kind: Type) -> bool:
    return isinstance(kind, Int) and kind.bits < 64 and _is_plain(kind)


def holder(b: Builder, declared: Type, code: str, operands: Sequence[Value]) -> Type:
    """The type of the temporary for what external code gives."""
    return _Real(b, [unevaluated(code, operands)]) if declared.origin is FLOAT and _is_plain(declared) else declared


def as_declared(value: Value) -> Value:
    return View(value, FLOAT) if isinstance(value.type, _Real) else value


def given(temp: Temp) -> Value:
    """The value of an external variable or call."""
    temp.may_be_cut = _is_narrow_integer(temp.type)
    return as_declared(temp)


def read(b: Builder, variable: Value) -> Value:
    if not isinstance(variable.type, Int | Float):
        return b.read(variable)
    temp = b.copy(variable, holder(b, variable.type, "{0}", [variable]))
    temp.source = variable
    return given(temp)


def is_member(place: Value) -> bool:
    """Whether it is a member of a header's struct that may be wider than it was declared."""
    if not (isinstance(place, Place) and place.external and place.operands):
        return False
    owner = place.operands[0].type
    return isinstance(owner.target if isinstance(owner, Pointer) else owner, types.ExternalStruct) and (
        _is_narrow_integer(place.type) or (place.type.origin is FLOAT and _is_plain(place.type)))


def for_member(b: Builder, member: Value, value: Value) -> Value | None:
    """A wider number in the member's true type; None if the declared one will do."""
    kind = member.type
    if isinstance(kind, Float) and isinstance(value.type, Float) and value.type.rank > FLOAT.rank:
        return b.compute("{0}", holder(b, kind, "{0}", [member]), value)
    if isinstance(kind, Int) and kind.bits == 32 and needs_no_cast(b, value.type, kind):
        # The sum makes a plain integer of a bit-field or an enum.
        true = kind.renamed(kind.name, f"__typeof__({unevaluated('{0}', [member])} + 0)")
        return b.compute("{0}", true, value) if not b.program.request.is_cpp() else None
    return None


def of_arithmetic(b: Builder, kind: types.Number, *operands: Value) -> types.Number:
    """The type to compute in, where the declarations say `kind`."""
    sources = [source for each in operands if isinstance(real := plain(each).type, _Real) for source in real.sources]
    return _Real(b, sources) if sources and kind.origin is FLOAT and _is_plain(kind) else kind


def uncut(b: Builder, value: Value, kind: Type) -> Value:
    """An external integer that has just been got, with all the bits that a wider type has room for."""
    if not (isinstance(value, Temp) and value.may_be_cut and (
            kind.origin is types.DOUBLE or (type(kind) is Int and kind.bits == 64))):
        return value
    for index in reversed(range(len(b.block.ops))):
        maker = b.block.ops[index]
        if value in maker.results and not maker.handler:
            wide = b.temp(kind.qualified(False) if isinstance(kind, Float) else types.INT64)
            maker.results, value.may_be_cut = (wide,), False
            narrowing = ops.Call(primitives.c_operation(f"({value.type.declare()}){{0}}", value.type), (wide,), [value])
            narrowing.site, narrowing.statements = maker.site, maker.statements
            b.block.ops.insert(index + 1, narrowing)
            return wide
    return value


def recast(b: Builder, value: Value, kind: Type) -> Value | None:
    """The result of a macro such as `va_arg`, which is declared as `void *` but gives the type that it is cast to."""
    match b.block.ops[-1:]:
        case [ops.Call(primitive=ops.Primitive(name="call C", fails=None) as primitive) as call] if (
                call.results == (value,) and primitive.code.startswith(_UNTYPED)):
            code = f"({primitives.escaped(kind.declare())}){primitive.code.removeprefix(_UNTYPED)}"
            call.primitive, call.results = primitive._replace(code=code, result=kind), (b.temp(kind),)
            return call.results[0]
    return None


def beside(b: Builder, value: Value, other: Value) -> Value:
    """An operand, which C converts to the type of a wider one."""
    kind = other.type
    return value if isinstance(kind, Int) and (kind.span or kind.alias not in _WIDE) else uncut(b, value, kind)


def _may_be_of_cpp(b: Builder, kind: Type | None) -> bool:
    if not (isinstance(kind, types.Complex) and isinstance(kind.part, Float) and b.program.request.is_cpp()):
        return False
    b.program.preamble += [_COMPLEX_HEADER] * (_COMPLEX_HEADER not in b.program.preamble)
    return True


def as_either_complex(b: Builder, value: Value) -> Value:
    """An argument for C++ code of others."""
    kind = value.type.target if isinstance(value.type, Pointer) else value.type
    if isinstance(kind, types.Complex) and _may_be_of_cpp(b, kind):
        return Place(f"autoc::either_complex<{kind.part.declare()}>({{0}})", (value,), value.type)
    return value


def from_either_complex(b: Builder, code: str, returns: Type | None) -> str:
    if returns and _may_be_of_cpp(b, returns):
        return f"autoc::as_complex<{primitives.escaped(returns.qualified(False).declare())}>({code}, 0)"
    return code


def needs_no_cast(b: Builder, given: Type, parameter: Type) -> bool:
    """Whether a conversion would lose something. The header's prototype will make it, if it agrees."""
    if isinstance(given, Pointer) and isinstance(parameter, Pointer):
        is_erased = isinstance(parameter.target, types.Void) and not isinstance(given.target, types.Function)
        gains_const = parameter.target.const and given.target.declare() == parameter.target.qualified(False).declare()
        if types.is_bool(given.target) and types.is_bool(parameter.target):
            return True  # `bint *` stands for `bool *` too
        if types.is_null(given):
            return True  # C may not know the declared type
        return (is_erased or gains_const) and b.program.request.is_cpp()  # C converts back
    if types.is_bool(parameter):  # the header may want a number
        return type(given) is Int and given.bits <= 32 and not types.is_bool(given)
    if isinstance(given, Float):
        return parameter.origin is FLOAT and _is_plain(parameter) and given.rank > FLOAT.rank
    return type(given) is Int and isinstance(parameter, Int) and given.bits > parameter.bits and not (
        given.span or types.is_bool(given)) and _is_narrow_integer(parameter)
