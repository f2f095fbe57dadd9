"""The parameters of a `def` of the Cython language: their types, their defaults, and how arguments are converted."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower.builder import Builder, text
from autoc.compiler.lower.coerce import box, check_type, coerce
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.typed import as_object, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.types import BINT, OBJECT, Object, Parameter, Type
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parameters import is_none


class Receiver(Parameter):
    """A method's `self`. Its body trusts the type: the entry checks it, and type slots know it."""


def _parameter(resolver: Resolver, node: ast.arg, default: ast.expr | None) -> Parameter:
    if not isinstance(node, nodes.CArg):
        if node.annotation:
            return resolver.annotated_parameter(node.arg, node.annotation, default)
        return Parameter(node.arg, OBJECT, default)
    declared = types.referent(resolver.type(node.type))
    if isinstance(declared, types.Array) and declared.size is None:
        declared = types.decayed(declared)
    if (node.not_none or node.or_none) and not isinstance(declared, Object):
        raise Problem(node, "only a parameter that is a Python object can be 'not None' or 'or None'")
    strict = not resolver.directives["allow_none_for_extension_args"] and not node.or_none and not is_none(default)
    return Parameter(node.arg, declared, default, node.not_none or (strict and declared is not OBJECT))


def parameters_for(resolver: Resolver, arguments: ast.arguments) -> list[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    named = [_parameter(resolver, *pair) for pair in zip([*positional, *arguments.kwonlyargs], defaults, strict=True)]
    return named + [Parameter(star.arg, OBJECT) for star in (arguments.vararg, arguments.kwarg) if star]


def defaults_to_null(parameter: Parameter) -> bool:
    """Python sees such a default as None."""
    default = parameter.default
    return isinstance(parameter.type, types.Pointer) and isinstance(default, ast.Name) and default.id == "NULL"


def boxed_default(b: Builder, value: Value) -> Value:
    return box(b, value, types.BYTES if types.is_chars(value.type) else OBJECT)


def default_object(b: Builder, parameter: Parameter) -> Value:
    """A default is converted to the parameter's type when the function is made, and kept as an object."""
    assert parameter.default
    if defaults_to_null(parameter):
        return NONE
    if isinstance(parameter.type, Object):
        return as_object(b, parameter.default)
    return boxed_default(b, typed(b, parameter.default, parameter.type.qualified(False)))


def _pointer_or_null(b: Builder, value: Value, kind: Type) -> Value:
    join, absent = Join(b), b.new_block()
    b.only_if(b.compute("{0} != Py_None", BINT, value), absent)
    join.arrive(coerce(b, value, kind), absent)
    join.arrive(Const("NULL", types.NULL_POINTER))
    return join.finish(kind)


def is_only_tested(kind: Type) -> bool:
    return isinstance(kind, Object) and bool(kind.type_object) and not isinstance(kind, MemoryView)


def converted(b: Builder, value: Value, parameter: Parameter) -> Value:
    kind = parameter.type
    if isinstance(parameter, Receiver):
        return b.viewed(value, kind, never_none=True)
    if isinstance(kind, Object) and is_only_tested(kind):
        return check_type(b, value, kind, not parameter.not_none, parameter.name)
    if parameter.not_none:
        message = f"Argument '{parameter.name}' must not be None"
        error = "ac_error_set(PyExc_TypeError, {1})"
        b.perform(Primitive("check", "{0} == Py_None", None, ops.TRUE, pure=True, error=error), value, text(message))
    return (_pointer_or_null if defaults_to_null(parameter) else coerce)(b, value, kind)
