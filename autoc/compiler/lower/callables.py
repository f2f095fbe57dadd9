"""C functions as Python objects. One wrapper serves each signature, and finds the function's address in its closure."""

from __future__ import annotations

import ast

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import bytecode, c_calls, primitives
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import box, can_box, check_type, coerce, function_of, spelled
from autoc.compiler.lower.inference import Inference
from autoc.compiler.lower.module import NONE, Entry
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem, position
from autoc.compiler.semantics.types import OBJECT, Function, Object, Pointer


def function_object(b: Builder, function: Value, name: str = "wrap") -> Value:
    """Only the required parameters can be passed."""
    kind = function_of(function.type)
    assert kind
    if kind.varargs or not all(can_box(parameter.type) for parameter in kind.required) or not (
            can_box(kind.returns) or isinstance(kind.returns, types.Void)):
        raise Problem(None, f"cannot convert '{function.type}' to a Python object")
    names = [parameter.name or f"arg{index}" for index, parameter in enumerate(kind.required)]
    arguments = ast.arguments([], [ast.arg(each) for each in names], None, [], [], None, [])
    line = position(b.site.node)[1] if b.site.node else 1
    signature = ", ".join(f"{each}: {parameter.type}" for each, parameter in zip(names, kind.required, strict=True))
    stub = bytecode.stub(name, name, line, arguments, names, f"{name}({signature}) -> {kind.returns}", 0, ["<address>"])
    entry = Const(_entry(b, kind, name).c_name, types.VOID_POINTER)
    pointer = spelled(types.Pointer(kind))  # in C++, this chooses among overloads
    code = f"ac_compound_callable({{0}}, _M.globals, {{1}}, (void *)({pointer}){{2}})"
    return b.call(Primitive("function", code, pure=True), b.constant(stub), entry, function)


def _entry(b: Builder, kind: Function, name: str) -> Entry:
    module = b.module
    body = module.static("char {}", ("callable", kind)) + "_body"
    entry = Entry(f"{body}_entry", body, len(kind.required), 0, True)
    if entry not in module.entries:
        inner = Builder(module, ops.Function(name, body, OBJECT), module.scopes.module, b.namespace, b.directives)
        inner.inference, inner.site = Inference(None, False), b.site
        _call(inner, kind)
        flow.prune(inner.function)
        module.functions.append(inner.function)
        module.entries.append(entry)
    return entry


def _call(b: Builder, kind: Function) -> None:
    wrapper, *received = b.function.parameters = [b.temp(OBJECT) for _ in range(len(kind.required) + 1)]
    for parameter in b.function.parameters:
        parameter.borrowed = True
    values = [check_type(b, value, wanted.type, not wanted.not_none, wanted.name or None)
              if isinstance(wanted.type, Object) and wanted.type.type_object else coerce(b, value, wanted.type)
              for value, wanted in zip(received, kind.required, strict=True)]
    b.perform(primitives.CHECK_STACK)
    address = f"({spelled(Pointer(kind))})PyLong_AsVoidPtr(PyCell_GET(ac_closure_cell({{0}}, 0)))"
    result = c_calls.call_c(b, b.compute(address, Pointer(kind), wrapper), values)
    b.end(ops.Return(NONE if isinstance(result.type, types.Void) else box(b, result)))
