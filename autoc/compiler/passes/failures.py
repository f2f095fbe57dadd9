"""Drops the checks that the module's call graph shows to be needless: for stack depth, and for exceptions."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.call_graph import CallGraph
from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import CHECK_STACK

_CONVERSIONS = ("to int", "to float", "traceback")


def remove_needless_checks(module: Module) -> None:
    functions = module.functions
    calls = {function.c_name: [op for op in function.ops() if isinstance(op, ops.Call)] for function in functions}
    callees = {name: {op.callee for op in made if op.callee in calls and op.callee} for name, made in calls.items()}
    entered = {entry.body for entry in module.entries}  # from Python
    imported = {function.c_name for function in module.program.functions if function.imported}
    graph = CallGraph(callees)
    reach_python = graph.reaching(function.c_name for function in functions
                                  if _runs_python(function, calls[function.c_name], callees[function.c_name]))
    for function in functions:
        name = function.c_name
        # Each cycle through Python objects has an entry in it, so a C function need not look beyond C calls.
        if not (name in reach_python if function.from_python or name in entered else
                name in graph.recursive or _calls_unknown_c(calls[name], imported)):
            for block in function.blocks:
                block.ops = [op for op in block.ops if not isinstance(op, ops.Call) or op.primitive is not CHECK_STACK]
    raising = _raising(functions, callees)
    for function in functions:
        for op in calls[function.c_name]:
            if op.callee in calls and op.callee not in raising:
                op.handler = None
        flow.prune(function)


def _runs_python(function: Function, calls: list[ops.Call], callees: set[str]) -> bool:
    """Converting a number does not count, since the special methods that it calls always do."""
    return function.name.endswith((".__index__", ".__int__", ".__float__")) or any(
        not op.primitive.pure and op.primitive.name not in _CONVERSIONS and op.callee not in callees for op in calls)


def _calls_unknown_c(calls: list[ops.Call], imported: set[str]) -> bool:
    return any(op.primitive.name == "call C" and (op.callee is None or op.callee in imported) for op in calls)


def _raising(functions: list[Function], callees: dict[str, set[str]]) -> set[str]:
    checked: dict[str, set[str]] = {name: set() for name in callees}
    pending = []
    for function in functions:
        for op in function.ops() if function.raises else ():
            if op.handler and isinstance(op, ops.Call) and op.callee and op.callee in callees:
                checked[function.c_name].add(op.callee)
            elif op.handler or (isinstance(op, ops.Call) and _may_leave_an_exception(op)):
                pending.append(function.c_name)
        if function.error_value is not None and function.raises and not function.checked:
            pending.append(function.c_name)  # returning the value itself signals a failure
    return CallGraph(checked).reaching(pending)


def _may_leave_an_exception(op: ops.Call) -> bool:
    """C code can set one, for the function to return its exception value by hand."""
    return op.primitive.name == "call C" and not op.primitive.pure
