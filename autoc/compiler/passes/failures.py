"""Drops the checks that the module's call graph shows to be needless: for stack depth, and for exceptions."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.primitives import CHECK_STACK

_CONVERSIONS = ("to int", "to float", "traceback")


def remove_needless_checks(functions: list[Function]) -> None:
    calls = {function.c_name: [op for op in function.ops() if isinstance(op, ops.Call)] for function in functions}
    callees = {name: {op.callee for op in made if op.callee in calls and op.callee} for name, made in calls.items()}
    for function in functions:
        if not _may_recurse(function, calls[function.c_name], callees):
            for block in function.blocks:
                block.ops = [op for op in block.ops if not isinstance(op, ops.Call) or op.primitive is not CHECK_STACK]
    raising = _raising(functions, callees)
    for function in functions:
        for op in calls[function.c_name]:
            if op.callee in calls and op.callee not in raising:
                op.handler = None
        flow.prune(function)


def _may_recurse(function: Function, calls: list[ops.Call], callees: dict[str, set[str]]) -> bool:
    """A cycle that goes through Python objects has a `def` in it, so a C function need not look beyond C calls."""
    if function.from_python:
        return any(not op.primitive.pure and op.primitive.name not in _CONVERSIONS for op in calls)
    if any(op.primitive.name == "call C" and op.callee is None for op in calls):
        return True
    seen: set[str] = set()
    pending = [function.c_name]
    while pending:
        new = callees[pending.pop()] - seen
        if function.c_name in new:
            return True
        seen |= new
        pending += new
    return False


def _raising(functions: list[Function], callees: dict[str, set[str]]) -> set[str]:
    callers: dict[str, list[str]] = {name: [] for name in callees}
    pending = []
    for function in functions:
        for op in function.ops() if function.raises else ():
            if op.handler and isinstance(op, ops.Call) and op.callee and op.callee in callees:
                callers[op.callee].append(function.c_name)
            elif op.handler or (isinstance(op, ops.Call) and _may_leave_an_exception(op)):
                pending.append(function.c_name)
        if function.error_value is not None and function.raises and not function.checked:
            pending.append(function.c_name)  # returning the value itself signals a failure
    raising: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in raising:
            raising.add(name)
            pending += callers[name]
    return raising


def _may_leave_an_exception(op: ops.Call) -> bool:
    """C code can set one, for the function to return its exception value by hand."""
    return op.primitive.name == "call C" and not op.primitive.pure
