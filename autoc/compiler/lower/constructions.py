"""Calls of a `cdef class`, or of its `__new__`, whose constructor only stores its arguments. They make the instance in
line."""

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


def _constructors(b: Builder, kind: Extension, runs_init: bool) -> list[tuple[Extension, ast.FunctionDef]] | None:
    """The methods that make an instance, with their classes; None if more happens when it is made or destroyed."""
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
    return None if kind.builtin_base else found["__init__"][:runs_init] + found["__cinit__"]


def _is_plain(kind: Type) -> bool:
    return not has_buffer(kind) if isinstance(kind, Object) else isinstance(kind, Int | Float)


def _is_literal(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float | None)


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
                if not source and not _is_literal(value):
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


def _allocate(b: Builder, kind: Extension) -> Value:
    if all(isinstance(field.type, Int | Float) for base in kind.lineage() for field in base.fields.values()):
        return _new_flat(b, kind)
    code = f"ac_extension_allocate({kind.type_object})"
    return b.call(Primitive("new instance", code, kind))


def in_line(b: Builder, kind: Extension, call: ast.Call, runs_init: bool = True) -> Value | None:
    """The instance; or None, with nothing lowered, if this takes a real call. `__new__` runs no `__init__`."""
    constructors = _constructors(b, kind, runs_init) if b.gil and not b.function.run_once else None
    if constructors is None or len(constructors) > 1 or any(
            types.needs_construction(field.type) for base in kind.lineage() for field in base.fields.values()):
        return None
    if not constructors:
        return None if call.args or call.keywords else b.viewed(_allocate(b, kind), kind, never_none=True)
    owner, method = constructors[0]
    signature = method.args
    if signature.vararg or signature.kwarg or signature.kwonlyargs or signature.posonlyargs or not signature.args:
        return None
    parameters = parameters_for(Resolver(b.program, b.namespace, b.namespace.directives | owner.options), signature)
    wanted = {parameter.name: parameter for parameter in parameters[1:]}
    given = [*zip(wanted, call.args, strict=False), *((keyword.arg or "", keyword.value) for keyword in call.keywords)]
    if method.name == "__cinit__":  # nothing can reach it to change its defaults
        given += [(name, parameter.default) for name, parameter in wanted.items()
                  if parameter.default and _is_literal(parameter.default) and name not in dict(given)]
    if (sorted(name for name, _ in given) != sorted(wanted) or len(call.args) > len(wanted)
            or any(isinstance(argument, ast.Starred) for argument in call.args)
            or not all(_is_plain(parameter.type) and parameter.type not in (types.PY_INT, types.PY_FLOAT)
                       for parameter in wanted.values())
            or (stores := _stores(owner, method, parameters)) is None):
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
    made = _allocate(b, kind)
    for found, value in fields:
        write(b, extension_field(made, *found), value)
    return b.viewed(made, kind, never_none=True)
