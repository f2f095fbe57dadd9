"""Calls of C functions and of the C methods of extension types."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NULL, Primitive
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, literal_of
from autoc.compiler.lower import cpp, inexact, macro_targets, moving_buffers, names, primitives, windows
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import coerce, function_of, none_check, spelled
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.storage import CLocal
from autoc.compiler.lower.typed import typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Extension, Function, Int, Object, Pointer, Struct

_LOOK_BACK = 40  # ops, which is plenty for the arguments of a macro


def method_value(b: Builder, owner: Extension, method: CFunction) -> Value:
    """The implementation that `owner` has, whatever the class of the receiver."""
    if not method.imported:
        return names.function_value(b, method)
    # Each name is declared only in the units that mention it.
    slot = f"((void){owner.type_object}, {owner.type_object}_vtable)[{owner.slot_of(method.name)}]"
    return Const(f"(({Pointer(method.type).declare()}){slot})", method.type)


class MethodRead(ops.Call):
    """Finds a C method in a vtable."""

    owner: Extension  # the class that the receiver is declared with
    name: str


def dispatched(b: Builder, receiver: Value, method: CFunction) -> tuple[Value, CFunction | None]:
    """The receiver's implementation of a method, and its symbol if no subclass can have another."""
    owner = receiver.type
    assert isinstance(owner, Extension)
    none_check(b, receiver, method.name)
    if method.final or owner.origin.final:
        return method_value(b, owner, method), method
    holder = owner.vtable_holder
    assert holder
    slot = f"(({holder.struct_name} *){{0}})->vtable[{owner.slot_of(method.name)}]"
    pointer = Pointer(method.type)
    read = MethodRead(primitives.c_operation(f"({spelled(pointer)}){slot}", pointer), [receiver], [b.temp(pointer)])
    read.owner, read.name = owner, method.name
    b.add(read)
    return read.results[0], None


def needs_python_call(method: CFunction, node: ast.Call, receivers: int = 0) -> bool:
    """Of a cpdef function: C can pass neither * and **, nor an optional argument without those before it.

    A keyword that it lacks may be one that an override in Python has.
    """
    given = receivers + len(node.args)
    named = {keyword.arg for keyword in node.keywords}
    following = {parameter.name for parameter in method.type.parameters[given:given + len(named)]}
    has_gap = named != following and named <= {parameter.name for parameter in method.type.parameters[given:]} and all(
        parameter.name in named for parameter in method.type.required[given:])
    is_unknown = bool(receivers) and not named <= {parameter.name for parameter in method.type.parameters}
    return method.type.overridable and (
        has_gap or None in named or is_unknown or any(isinstance(argument, ast.Starred) for argument in node.args))


def call_method(b: Builder, receiver: Value, method: CFunction, node: ast.Call) -> Value:
    assert isinstance(receiver.type, Extension)
    if method.static:
        return call_node(b, method_value(b, receiver.type, method), node, method)
    function, known = dispatched(b, receiver, method)
    return call_node(b, function, node, known, receiver)


def call_node(b: Builder, callee: Value, node: ast.Call, known: CFunction | None = None, receiver: Value | None = None,
              skip_override: bool = False) -> Value:
    kind = function_of(callee.type)
    assert kind
    if any(isinstance(argument, ast.Starred) for argument in node.args) or any(not key.arg for key in node.keywords):
        raise Problem(node, "a C function cannot be called with * or ** arguments")
    values: dict[int, Value] = {0: receiver} if receiver else {}
    written = list(enumerate(node.args, len(values)))
    parameter_names = [parameter.name for parameter in kind.parameters]
    for keyword in node.keywords:
        if keyword.arg not in parameter_names:
            raise Problem(keyword, f"the C function has no parameter '{keyword.arg}'")
        written.append((parameter_names.index(keyword.arg or ""), keyword.value))
    for index, argument in moving_buffers.buffers_last(b, kind, written):
        if index in values:
            raise Problem(argument, f"the argument '{parameter_names[index]}' is given twice")
        if index < len(kind.parameters):
            if isinstance(wanted := kind.parameters[index].type, Int) and not (wanted.signed and wanted.bits >= 32):
                b.inference.expose(b.scope, argument)  # C would wrap what an object cannot convert
            values[index] = _argument(b, argument, kind.parameters[index].type, known)
        elif kind.varargs:
            b.inference.expose(b.scope, argument)
            values[index] = _variadic(b, argument)
        else:
            raise Problem(node, f"the C function takes {len(kind.parameters)} arguments, not {len(values) + 1}")
    for index in range(max(len(kind.required), len(values))):
        if index not in values:
            raise Problem(node, f"the C function needs its argument '{parameter_names[index] or index + 1}'")
    if known and known.external and not any(isinstance(part, ast.Call | ast.NamedExpr)
                                            for _, argument in written for part in ast.walk(argument)):
        values |= {index: variable for index, argument in written
                   if (variable := _pointer_variable(b, argument, values[index]))}
        for value in values.values():  # a macro may open a loop, so nothing must be left to release after it
            if isinstance(value, Temp) and isinstance(value.type, Pointer) and isinstance(value.type.target, Struct):
                value.keeps = ()
    b.at(node)
    arguments = [values[index] for index in range(len(values))]
    if known and known.external and b.gil:
        return macro_targets.call(b, known.c_name, written, arguments, lambda: call_c(b, callee, arguments, known))
    return call_c(b, callee, arguments, known, skip_override)


def _argument(b: Builder, node: ast.expr, kind: types.Type, known: CFunction | None) -> Value:
    external = not known or known.external
    if isinstance(kind, types.Reference):
        return cpp.conversions.bound(b, cpp.conversions.argument(b, node, kind.target), kind, external)
    if known and known.external and b.gil and isinstance(kind, Pointer) and isinstance(kind.target, Pointer) and (
            variable := macro_targets.addressed(b, node)):
        b.program.need_cpp(node)
        return typed(b, variable, types.OBJECT)
    if known and known.inexact:
        return typed(b, node, kind, lambda *kinds: _goes_as_it_is(*kinds) or inexact.needs_no_cast(b, *kinds))
    return typed(b, node, kind, _goes_as_it_is if known and external else None)


def only_gains_const(given: types.Type, kind: types.Type) -> bool:
    """Then a pointer needs no cast, which would be wrong where only the declaration has the `const`."""
    return isinstance(given, Pointer) and isinstance(kind, Pointer) and kind.target.const and (
        isinstance(given.target, types.CppType) and given.target.same(kind.target))


def _goes_as_it_is(given: types.Type, kind: types.Type) -> bool:
    """A pointer to a struct keeps its type, since a macro may follow it, and C may not know the declared one.

    So does a float that would become a `long double`: that is how macros such as `isnormal` are declared.
    """
    if only_gains_const(given, kind) or (isinstance(given, types.Float) and kind is types.LONG_DOUBLE):
        return True
    if not (isinstance(kind, Pointer) and isinstance(given, Pointer) and isinstance(given.target, Struct)):
        return False
    return not given.target.const and (isinstance(kind.target, types.Void) or kind.target.same(given.target))


def _pointer_variable(b: Builder, node: ast.expr, value: Value) -> Value | None:
    """The variable itself rather than a copy, for a macro that assigns to its argument."""
    binding = names.binding_of(b, node.id) if isinstance(node, ast.Name) else None
    storage = b.storage.get(binding) if binding else None
    fits = isinstance(storage, CLocal) and isinstance(value.type, Pointer) and str(storage.type) == str(value.type)
    return storage.place(b) if storage and fits else None


def _variadic(b: Builder, node: ast.expr) -> Value:
    value = b.expression(node)
    if types.is_soft(value.type):
        return coerce(b, value, types.DOUBLE)
    if isinstance(literal_of(value), str) or value.type is types.BYTES:
        return coerce(b, value, types.CONST_CHARS)
    if value.is_object:
        raise Problem(node, "a Python object cannot be passed for '...'; cast it to a C type")
    match b.block.ops[-1:]:  # an item of an array of pointers stays an lvalue, for a macro that assigns to it
        case [ops.Assign(arguments=[Place(operands=[Local(type=types.Array()), _]) as item]) as read] if (
                value in read.results and isinstance(value.type, Pointer)):
            return item
    return cpp.calls.forwarded(b, value) if b.program.knows_cpp else value


def _as_structs(kind: Function, arguments: list[Value], texts: list[str]) -> list[str]:
    """A header knows an object by its struct, and a macro may look into that."""
    for index, parameter in enumerate(kind.parameters[:len(texts)]):
        if arguments[index].is_object:
            texts[index] = f"(({struct_of(parameter.type)} *){texts[index]})"
    return texts


def struct_of(kind: types.Type) -> str:
    if isinstance(kind, Extension) and kind.external:
        return primitives.escaped(kind.struct_name)
    return "PyTypeObject" if kind.origin is types.TYPE else "PyObject"


def _place_just_read(b: Builder, pointer: Value) -> Value:
    """The place that a pointer was read from, if it still holds that; else the pointer."""
    wanted = pointer
    for op in reversed(b.block.ops[-_LOOK_BACK:]):
        match op:
            case ops.Assign(arguments=[Place() | Local() as place]) if wanted in op.results:
                return place if pointer.type.same(place.type) else pointer
            case ops.Call() if wanted in op.results and op.primitive.code == f"({spelled(pointer.type)}){{0}}":
                wanted = op.arguments[0]
            case ops.Assign() | ops.Call(primitive=Primitive(pure=True)) if wanted not in op.results:
                continue
            case _:
                break
    return pointer


def call_c(b: Builder, callee: Value, arguments: list[Value], known: CFunction | None = None,
           skip_override: bool = False) -> Value:
    """The arguments have the parameters' types already."""
    kind = function_of(callee.type)
    assert kind
    if not kind.nogil:
        b.need_gil("calling a function that is not nogil")
    texts = [f"{{{index}}}" for index in range(1, len(arguments) + 1)]
    is_external = bool(known and known.external)
    if is_external or callee.type.alias:
        texts = _as_structs(kind, arguments, texts)
    if is_external:  # it may be a macro that assigns, as Py_CLEAR does
        arguments = [_place_just_read(b, value) if isinstance(value.type, Pointer) else value for value in arguments]
    if known and known.inexact:
        arguments = [inexact.as_either_complex(b, value) for value in arguments]
    required = len(kind.required)
    given = texts[required:] if kind.optional else []
    if kind.overridable:
        texts.insert(required, str(int(skip_override)))
    if kind.optional:
        texts = [*texts[:required + kind.overridable], "&_options" if given else "NULL"]
    returns = None if isinstance(kind.returns, types.Void) else kind.returns
    code = f"{{0}}({', '.join(texts)})"
    if given:  # C++ cannot take the address of a compound literal
        members = ", ".join([str(len(given)), *given])
        code = f"({{{{ {b.module.option_struct(kind)} _options = {{{{{members}}}}}; {code}; }}}})"
    if known and known.inexact:
        code = inexact.from_either_complex(b, code, returns)
    if kind.throws or isinstance(returns, types.CppType | types.Reference):
        return cpp.values.evaluate(b, code, [callee, *arguments], kind.returns, kind.throws, failure(b, kind),
                                   is_external)
    if (is_external or callee.type.alias) and isinstance(returns, Object | Pointer):
        code = f"({spelled(returns)}){code}"
    if not returns:
        code = f"({code}, 0)" if kind.raises else code
    elif known and known.inexact and not kind.raises and isinstance(returns, types.Number):
        returns = inexact.holder(b, returns, code, [callee, *arguments])
    adopted = isinstance(returns, MemoryView) and not b.gil
    primitive = Primitive("call C", code, returns, failure(b, kind), gil=isinstance(returns, Object) and not adopted,
                          pure=bool(known and known.namespace.name == "libc.math"))
    op = b.perform(primitive, callee, *arguments)
    if known:
        op.callee = known.c_name
    if adopted:
        windows.adopt(b, op.results[0])
    if not returns:
        return NONE if kind.overridable and b.gil else number(0, types.VOID)
    if isinstance(returns, Pointer):
        op.results[0].keeps = tuple(temp for value in arguments for temp in value.temps() if temp.is_object)
        if isinstance(returns.target, types.CppType) and not op.handler:
            op.refers = op.results[0]
    return inexact.given(op.results[0]) if known and known.inexact else op.results[0]


def failure(b: Builder, kind: Function) -> str | None:
    if isinstance(kind.returns, Object):
        return NULL
    pending = "ac_error_is_pending()" if b.gil else "ac_error_pending_nogil()"
    if kind.error_value is None:
        return f"({{r}}, {pending})" if kind.checked and isinstance(kind.returns, types.Void) else (
            pending if kind.checked else None)
    value = f"({spelled(kind.returns)}){primitives.escaped(kind.error_value)}"
    test = f"{{r}} == {value}"
    if isinstance(kind.returns, types.Float) and kind.error_value != "(-1)":  # it may be a NaN
        test = f"({test} || ({{r}} != {{r}} && {value} != {value}))"
    return f"{test} && {pending}" if kind.checked else test
