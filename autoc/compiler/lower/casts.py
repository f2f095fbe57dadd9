"""Casts, addresses, `sizeof`, and the functions of the `cython` module."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import NOT_LITERAL, Const, Place, Value, literal_of
from autoc.compiler.lower import access, cpp, fused_calls, inexact, known, names, operators, primitives, view_access
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.lower.c_strings import is_string
from autoc.compiler.lower.coerce import (
    box,
    c_cast,
    can_box,
    check_type,
    coerce,
    element_of,
    field_of,
    function_of,
    is_temporary,
    spelled,
    write,
)
from autoc.compiler.lower.facts import Ephemeral
from autoc.compiler.lower.typed import aiming_at, typed
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.resolve import check_storable
from autoc.compiler.semantics.symbols import CFunction, Overloads
from autoc.compiler.semantics.types import Array, Function, Number, Object, Pointer, Struct, Type
from autoc.compiler.syntax import nodes

_STEPS = {f"operator.{when}{name}": sign for when in ("pre", "post")
          for name, sign in (("increment", "+"), ("decrement", "-"))}


@lowers(nodes.CCast)
def cast_node(b: Builder, node: nodes.CCast) -> Value:
    if isinstance(node.type, nodes.CIndexed) and view_access.is_cast(node.type):
        return view_access.cast(b, node.type, node.operand)
    return cast(b, _written_type(b, node.type), node.operand, node.checked)


def _written_type(b: Builder, node: ast.expr) -> Type:
    """Here typeof() can name the type of a local."""
    match node:
        case nodes.CTypeof(operand):
            pass
        case ast.Call(function, [operand]) if getattr(names.symbol_of(b, function), "path", "") == "typeof":
            pass
        case nodes.CPointer(nodes.CTypeof() as target):
            return Pointer(_written_type(b, target))
        case _:
            return b.resolver.type(node)
    kind = known.unevaluated(b, operand).type
    if isinstance(operand, ast.Name) and names.binding_of(b, operand.id) in b.inference.known:
        raise Problem(operand, f"typeof() as a type needs '{operand.id}' to be declared")
    return kind


def cast(b: Builder, kind: Type, operand: ast.expr, checked: bool) -> Value:
    if not isinstance(kind, types.Extension):
        b.inference.expose(b.scope, operand)
    if isinstance(operand, nodes.CAddress) and isinstance(names.symbol_of(b, operand.operand), CFunction) and (
            not isinstance(kind, Object)):
        operand = operand.operand  # the same to C, and needs no temporary of a type that the header may not mean
    branches = isinstance(operand, ast.IfExp | ast.BoolOp)  # aiming would check each arm
    value = b.expression(operand) if branches else aiming_at(b, operand, kind)
    source = value.type
    if isinstance(kind, Array) and kind.name != kind.origin.name and isinstance(source, Pointer | Array | types.Int):
        kind = Pointer(kind.target)  # a typedef such as `float matrix[3][3]`, as a parameter has it
    if isinstance(kind, Array | Function):
        raise Problem(None, f"cannot cast to '{kind}'; cast to a pointer")
    if isinstance(kind, Object):
        if isinstance(source, Pointer) and not is_string(source) and not function_of(source):
            pointed = b.compute("(PyObject *){0}", types.OBJECT_ADDRESS, value)
            value = b.copy(pointed, kind)
            value.nullable = pointed.nullable = True  # `<object>NULL` is how a C function is told that there is none
        value = box(b, value, kind)
        if isinstance(literal_of(value), int | float):
            value = b.copy(value)  # no longer a literal, which would be a C number again
        if kind in (types.PY_INT, types.PY_FLOAT) and not source.same(kind) and not isinstance(source, Object):
            return coerce(b, value, kind)
        is_made = isinstance(source, Number | Struct | Array) and kind.exact  # so we know, and need not believe
        return check_type(b, value, kind, False) if (checked or is_made) and kind.type_object else b.viewed(value, kind)
    if isinstance(kind, types.Void):
        return value
    if isinstance(kind, types.CppType | types.Reference) or isinstance(source, types.CppType):
        return cpp.conversions.cast(b, value, kind)
    if isinstance(source, Object):
        if isinstance(kind, Struct) and kind.c_name == "PyObject":  # as in <void *>(<PyObject>x)
            kind = Pointer(kind)
        if isinstance(kind, Pointer) and not is_string(kind) and not isinstance(literal_of(value), bytes):
            if not isinstance(kind.target, types.Void | Struct):
                raise Problem(None, f"cannot cast a Python object to '{kind}'; use 'void *' or 'PyObject *'")
            pointer = b.compute(f"({spelled(kind)}){{0}}", kind, value)
            return Ephemeral(pointer, kind) if is_temporary(operand) and literal_of(value) is NOT_LITERAL else pointer
        if isinstance(literal := literal_of(value), int) and isinstance(kind, types.Int):
            return c_cast(b, Const(f"{literal % (1 << 64)}ULL", types.ULONG_LONG), kind)
        return coerce(b, value, kind)
    if types.is_soft(source) and isinstance(kind, types.Int | types.Float):
        value = coerce(b, value, types.DOUBLE)
    if isinstance(kind, types.CTuple) and isinstance(source, types.CTuple) and len(kind.items) == len(source.items):
        made = b.local("cast", kind)
        for old, new in zip(source.fields.values(), kind.fields.values(), strict=True):
            item = b.read(field_of(value, old))
            write(b, field_of(made, new), c_cast(b, item, new.type) if isinstance(new.type, Number) else item)
        return made
    if (_is_opaque(kind) and isinstance(source, Pointer | types.Int)) or (
            _is_opaque(source) and isinstance(kind, Pointer | types.Int)):
        return b.compute(f"({spelled(kind)})(intptr_t){{0}}", kind, value)
    if isinstance(kind, types.Float) and (result := inexact.recast(b, value, kind)):
        return result
    if isinstance(kind, Struct) or isinstance(source, Struct | types.Void):
        return value if source.same(kind) else coerce(b, box(b, value) if can_box(source) else value, kind)
    if isinstance(kind, Number) != isinstance(source, Number) and not types.is_bool(kind):
        if not isinstance(kind if isinstance(kind, Number) else source, types.Int):
            raise Problem(None, f"cannot cast '{source}' to '{kind}'")
        return b.compute(f"({spelled(kind)})(intptr_t){{0}}", kind, value)
    return c_cast(b, value, kind)


def _is_opaque(kind: Type) -> bool:
    """A typedef of a header that is declared as an empty struct, as handles often are."""
    return isinstance(kind, types.ExternalStruct) and not kind.origin.fields and " " not in kind.c_name and (
        kind.origin.complete and not kind.origin.spellings)


@lowers(nodes.CAddress)
def address_node(b: Builder, node: nodes.CAddress) -> Value:
    return address(b, node.operand)


def address(b: Builder, operand: ast.expr) -> Value:
    if isinstance(operand, ast.Subscript):
        operand = fused_calls.indexed(b, operand)
    if isinstance(symbol := names.symbol_of(b, operand), CFunction | Overloads):
        place = b.expression(operand)
    else:
        if isinstance(operand, ast.Attribute) and (method := access.c_method_of(b, operand)):
            return method
        names.needs_address(b, symbol)
        place = access.place_of(b, operand)
    code = "__builtin_addressof({0})" if isinstance(place.type, types.CppType) else "&{0}"
    if _is_external(place) and (cast := Pointer(place.type).const_cast()):
        code = primitives.escaped(cast) + "{{" + code + "}}"
    return b.compute(code, Pointer(place.type), place)


def _is_external(place: Value) -> bool:
    return isinstance(place, Place) and (place.external or any(map(_is_external, place.operands[:1])))


def type_named(b: Builder, node: ast.expr) -> Type | None:
    root = node
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    if isinstance(root, ast.Name) and names.binding_of(b, root.id):
        return None
    return None if isinstance(node, ast.Constant) else b.resolver.maybe_type(node)


@lowers(nodes.CSizeof)
def sizeof_node(b: Builder, node: nodes.CSizeof) -> Value:
    return sizeof(b, node.operand)


def sizeof(b: Builder, operand: ast.expr) -> Value:
    b.inference.expose(b.scope, operand)
    kind = type_named(b, operand)
    if isinstance(kind, types.Extension):
        return Const(f"sizeof({kind.struct_name})", types.SIZE)
    if kind is None and isinstance(operand, ast.Attribute):
        owner = type_named(b, operand.value)
        if isinstance(owner, Struct | types.Extension) and operand.attr in owner.origin.fields:
            kind = owner.origin.fields[operand.attr].type
    value = None if kind else known.unevaluated(b, operand)
    kind = check_storable(kind or (value.type if value else types.VOID), operand, "the operand of sizeof")
    place = getattr(value, "source", None) or value
    if isinstance(place, Place) and not place.is_object and place.operands and (
            place.external or isinstance(kind, types.ExternalStruct)) and not isinstance(kind, types.CppType):
        return Const(f"sizeof({inexact.unevaluated('{0}', [place])})", types.SIZE)  # the header knows better
    return Const(f"sizeof({kind.declare()})", types.SIZE)


def _type_name(b: Builder, node: ast.expr) -> str:
    b.inference.observe()
    value = known.unevaluated(b, node)
    return results.spelled(b.inference.widest(value) if literal_of(value) is not NOT_LITERAL else value.type)


def call_special(b: Builder, path: str, node: ast.Call) -> Value:
    """`cython.<path>(...)`"""
    match path, node.args:
        case "cast", [kind, operand]:
            checked = any(key.arg == "typecheck" and literal_of(b.expression(key.value)) for key in node.keywords)
            return cast(b, _written_type(b, kind), operand, checked)
        case "declare", [kind, value]:
            return typed(b, value, b.resolver.type(kind))
        case "sizeof", [operand]:
            return sizeof(b, operand)
        case "typeof" | "operator.typeof", [operand]:
            return b.constant(_type_name(b, operand))
        case "address" | "operator.address", [operand]:
            return address(b, operand)
        case "operator.dereference", [operand]:
            pointer = b.expression(operand)
            if isinstance(pointer.type, types.CppType):
                return cpp.operators.unary(b, "*", pointer)
            if not isinstance(pointer.type, Pointer | Array):
                raise Problem(operand, f"cannot dereference '{pointer.type}'")
            return b.read(element_of(pointer, Const("0", types.INT)))
        case _, [operand] if path in _STEPS:
            if b.program.knows_cpp and isinstance(known.unevaluated(b, operand).type, types.CppType):
                return cpp.operators.step(b, _STEPS[path] * 2, b.expression(operand), "post" in path)
            place = access.place_of(b, operand)
            if not isinstance(place.type, Number | Pointer) or place.type.const:
                raise Problem(operand, f"cannot step a value of type '{place.type}'")
            before = b.copy(place)
            write(b, place, after := b.compute(f"{{0}} {_STEPS[path]} 1", place.type, before))
            return before if "post" in path else after
        case "operator.comma", [_, _, *_]:
            result, *rest = map(b.expression, node.args)
            for following in rest:
                result = cpp.operators.comma(b, result, following) if b.program.knows_cpp else following
            return result
        case "likely" | "unlikely", [operand]:
            return b.expression(operand)
        case "cdiv" | "cmod", [left, right]:
            operands = b.expression(left), b.expression(right)
            x, y = [v if v.is_object else c_cast(b, v, v.type) for v in operands]
            with b.directed(cdivision=True):
                return operators.binary(b, ast.Div() if path == "cdiv" else ast.Mod(), x, y)
        case _ if path.startswith("parallel."):
            from autoc.compiler.lower.parallel import special_call  # which builds on this module

            return special_call(b, path, node)
    raise unsupported(node, f"this call of cython.{path} is")
