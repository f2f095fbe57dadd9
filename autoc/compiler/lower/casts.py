"""Casts, addresses, `sizeof`, and the functions of the `cython` module."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.lower import access, names, operators
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.lower.coerce import box, c_cast, can_box, check_type, coerce, element_of, spelled
from autoc.compiler.lower.typed import aiming_at, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.resolve import check_storable
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Array, Function, Number, Object, Pointer, Struct, Type
from autoc.compiler.syntax import nodes


@lowers(nodes.CCast)
def cast_node(b: Builder, node: nodes.CCast) -> Value:
    return cast(b, b.resolver.type(node.type), node.operand, node.checked)


def cast(b: Builder, kind: Type, operand: ast.expr, checked: bool) -> Value:
    value = aiming_at(b, operand, kind) if isinstance(operand, ast.List | ast.Dict | ast.Tuple) else b.expression(operand)
    source = value.type
    if isinstance(kind, Array | Function):
        raise Problem(None, f"cannot cast to '{kind}'; cast to a pointer")
    if isinstance(kind, Object):
        if isinstance(source, Pointer) and not types.is_chars(source):
            value = b.copy(b.viewed(b.compute("(void *){0}", types.VOID_POINTER, value), types.VOID_POINTER), kind)
        value = box(b, value, kind)
        return check_type(b, value, kind, False) if checked and kind.type_object else b.viewed(value, kind)
    if isinstance(kind, types.Void):
        return value
    if isinstance(source, Object):
        if isinstance(kind, Pointer) and not types.is_chars(kind) and not isinstance(literal_of(value), bytes):
            if not isinstance(kind.target, types.Void | Struct):
                raise Problem(None, f"cannot cast a Python object to '{kind}'; use 'void *' or 'PyObject *'")
            return b.compute(f"({spelled(kind)}){{0}}", kind, value)
        if isinstance(literal := literal_of(value), int) and isinstance(kind, types.Int):
            return c_cast(b, Const(f"{literal % (1 << 64)}ULL", types.ULONG_LONG), kind)
        return coerce(b, value, kind)
    if isinstance(kind, Struct) or isinstance(source, Struct | types.Void):
        return value if source.same(kind) else coerce(b, box(b, value) if can_box(source) else value, kind)
    if isinstance(kind, Number) != isinstance(source, Number) and not types.is_bool(kind):
        if not isinstance(kind if isinstance(kind, Number) else source, types.Int):
            raise Problem(None, f"cannot cast '{source}' to '{kind}'")
        return b.compute(f"({spelled(kind)})(intptr_t){{0}}", kind, value)
    return c_cast(b, value, kind)


@lowers(nodes.CAddress)
def address_node(b: Builder, node: nodes.CAddress) -> Value:
    return address(b, node.operand)


def address(b: Builder, operand: ast.expr) -> Value:
    if isinstance(names.symbol_of(b, operand), CFunction):
        place = b.expression(operand)
    else:
        place = access.place_of(b, operand)
    return b.compute("&{0}", Pointer(place.type), place)


def _type_named(b: Builder, node: ast.expr) -> Type | None:
    root = node
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    if isinstance(root, ast.Name) and names.binding_of(b, root.id):
        return None
    return None if isinstance(node, ast.Constant) else b.resolver.maybe_type(node)


def type_of(b: Builder, node: ast.expr) -> Type:
    """The type of an expression that is not evaluated."""
    resume, gil = b.block, b.gil
    b.block, b.gil = b.new_block(), True
    try:
        return b.expression(node).type
    finally:
        b.block, b.gil = resume, gil


@lowers(nodes.CSizeof)
def sizeof_node(b: Builder, node: nodes.CSizeof) -> Value:
    return sizeof(b, node.operand)


def sizeof(b: Builder, operand: ast.expr) -> Value:
    kind = _type_named(b, operand)
    if isinstance(kind, types.Extension):
        return Const(f"sizeof({kind.struct_name})", types.SIZE)
    if kind is None and isinstance(operand, ast.Attribute):
        owner = _type_named(b, operand.value)
        if isinstance(owner, Struct | types.Extension) and operand.attr in owner.origin.fields:
            kind = owner.origin.fields[operand.attr].type
    kind = check_storable(kind or type_of(b, operand), operand, "the operand of sizeof")
    return Const(f"sizeof({kind.declare()})", types.SIZE)


def _type_name(b: Builder, node: ast.expr) -> str:
    kind = type_of(b, node)
    if isinstance(node, ast.Constant) and kind is types.INT:
        return "long"
    return f"{kind} object" if isinstance(kind, Object) and kind.exact else str(kind)


def call_special(b: Builder, path: str, node: ast.Call) -> Value:
    """`cython.<path>(...)`"""
    match path, node.args:
        case "cast", [kind, operand]:
            checked = any(key.arg == "typecheck" and literal_of(b.expression(key.value)) for key in node.keywords)
            return cast(b, b.resolver.type(kind), operand, checked)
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
            if not isinstance(pointer.type, Pointer | Array):
                raise Problem(operand, f"cannot dereference '{pointer.type}'")
            return b.read(element_of(pointer, Const("0", types.INT)))
        case "likely" | "unlikely", [operand]:
            return b.expression(operand)
        case "cdiv" | "cmod", [left, right]:
            operands = b.expression(left), b.expression(right)
            outer, b.directives = b.directives, b.directives | {"cdivision": True}
            typed_operands = [v if v.is_object else c_cast(b, v, v.type) for v in operands]
            result = operators.binary(b, ast.Div() if path == "cdiv" else ast.Mod(), *typed_operands)
            b.directives = outer
            return result
    raise unsupported(node, f"this call of cython.{path} is")
