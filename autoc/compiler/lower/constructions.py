"""Calls of a `cdef class` whose constructor only stores its arguments. They make the instance in line."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Place, Value, literal_of
from autoc.compiler.lower.access import extension_field
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import box, coerce, has_known_width, write
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.parameters import converted, parameters_for
from autoc.compiler.lower.primitives import escaped
from autoc.compiler.lower.tracing import is_traced
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import has_buffer
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.types import Extension, Float, Int, Object, Parameter, Type
from autoc.compiler.syntax import nodes

_HEADER = '#include "flat_instances.h"'


class NewFlat(ops.Call):
    """Makes an instance that holds only numbers. Its argument is the room to make it in, or NULL for the heap."""

    kind: Extension


def _constructor(b: Builder, kind: Extension) -> tuple[Extension, ast.FunctionDef] | None:
    """The one method that making and destroying an instance runs, and its class."""
    scopes = {node.name: (node, scope) for node, scope in b.module.scopes.of.items()
              if isinstance(node, nodes.CClassDef) and node.body}
    found: dict[str, list[tuple[Extension, ast.FunctionDef]]] = {"__init__": [], "__cinit__": []}
    for owner in kind.lineage():
        if owner.module != b.program.namespace.name or owner.external or owner.name not in scopes or is_traced(
                b.namespace.directives | owner.options):
            return None
        node, scope = scopes[owner.name]
        if len(node.bases) > 1 or any(name in scope.bindings or name in owner.fields for name in (
                "__new__", "__dealloc__", "__del__", "__dict__", "__weakref__")):
            return None
        for name in found.keys() & scope.bindings.keys():
            methods = [inner for inner in node.body or () if isinstance(inner, ast.FunctionDef) and inner.name == name]
            if len(methods) != 1 or scope.bindings[name].stores != 1 or methods[0].decorator_list:
                return None
            found[name].append((owner, methods[0]))
    candidates = found["__init__"][:1] + found["__cinit__"]
    return candidates[0] if len(candidates) == 1 and not kind.builtin_base else None


def _is_plain(kind: Type) -> bool:
    return not has_buffer(kind) if isinstance(kind, Object) else isinstance(kind, Int | Float)


def _stores(owner: Extension, method: ast.FunctionDef,
            parameters: list[Parameter]) -> list[tuple[str, Parameter | ast.Constant]] | None:
    """For a body of nothing but `self.attribute = parameter or literal`."""
    stores: list[tuple[str, Parameter | ast.Constant]] = []
    named = {parameter.name: parameter for parameter in parameters[1:]}
    for statement in method.body[nodes.docstring_length(method.body):]:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(receiver), name)], value) if (
                    receiver == parameters[0].name and (found := owner.field(name)) and _is_plain(found[1].type)):
                source = named.get(value.id) if isinstance(value, ast.Name) else None
                if not source and not (isinstance(value, ast.Constant) and isinstance(value.value, int | float | None)):
                    return None
                stores.append((name, source or value))  # type: ignore[arg-type]
            case _:
                return None
    return stores


def _keeps_its_value(value: Value, kind: Type) -> bool:
    """Whether C converts it as passing it through a Python object would."""
    source, literal = value.type, literal_of(value)
    if types.is_character(source) or types.is_character(kind) or not isinstance(source, Int | Float):
        return False
    if isinstance(kind, Float):
        return kind.origin is types.DOUBLE or (source.same(kind) and kind.origin is types.FLOAT)
    return isinstance(kind, Int) and isinstance(source, Int) and (source.declare() == kind.declare() or (
        has_known_width(kind) and has_known_width(source) and not isinstance(kind, types.Enum) and (
            kind.holds(literal) if isinstance(literal, int)
            else kind.bits >= source.bits + (kind.signed != source.signed) and kind.signed >= source.signed)))


def _new_flat(b: Builder, kind: Extension) -> Value:
    if _HEADER not in b.program.preamble:
        b.program.preamble.append(_HEADER)
    code = f"ac_new_flat({kind.type_object}, sizeof({escaped(kind.struct_name)}), {{0}})"
    made = b.temp(kind)
    op = NewFlat(Primitive("new instance", code, kind, pure=True), [NULL], [made])
    op.kind = kind.origin
    b.add(op, fails=True)
    if holder := kind.vtable_holder:
        slot = Place(f"(({escaped(holder.struct_name)} *){{0}})->vtable", (made,), types.Pointer(types.VOID_POINTER))
        b.add(ops.Write(slot, Place(f"{kind.type_object}_vtable", (), slot.type)))
    return made


def in_line(b: Builder, kind: Extension, call: ast.Call) -> Value | None:
    """The instance; or None, with nothing lowered, if this takes a real call."""
    if not b.gil or b.function.run_once or not (constructor := _constructor(b, kind)):
        return None
    owner, method = constructor
    signature = method.args
    if signature.vararg or signature.kwarg or signature.kwonlyargs or signature.posonlyargs or not signature.args:
        return None
    parameters = parameters_for(Resolver(b.program, b.namespace, b.namespace.directives | owner.options), signature)
    wanted = {parameter.name: parameter for parameter in parameters[1:]}
    given = [*zip(wanted, call.args, strict=False), *((keyword.arg or "", keyword.value) for keyword in call.keywords)]
    is_flat = all(isinstance(field.type, Int | Float) for base in kind.lineage() for field in base.fields.values())
    if (sorted(name for name, _ in given) != sorted(wanted) or len(call.args) > len(wanted)
            or any(isinstance(argument, ast.Starred) for argument in call.args)
            or not all(_is_plain(parameter.type) and parameter.type not in (types.PY_INT, types.PY_FLOAT)
                       for parameter in wanted.values())
            or (method.name == "__cinit__" and not is_flat) or (stores := _stores(owner, method, parameters)) is None):
        return None

    values = {name: as_object(b, argument) if isinstance(wanted[name].type, Object) else b.expression(argument)
              for name, argument in given}
    b.at(call)
    for name, parameter in wanted.items():
        value = values[name]
        if _keeps_its_value(value, parameter.type):
            values[name] = b.copy(coerce(b, value, parameter.type), parameter.type)
        else:
            values[name] = converted(b, box(b, value), parameter)
    fields = [(found, coerce(b, values[source.name] if isinstance(source, Parameter) else b.expression(source),
                             found[1].type)) for name, source in stores if (found := owner.field(name))]
    code = f"ac_extension_new({kind.type_object}, {kind.type_object}, NULL, NULL)"
    made = _new_flat(b, kind) if is_flat else b.call(Primitive("new instance", code, kind))
    for found, value in fields:
        write(b, extension_field(made, *found), value)
    return b.viewed(made, kind, never_none=True)
