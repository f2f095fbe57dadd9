"""Lets the C compiler inline a small C method that a loop calls, though a subclass elsewhere might override it.

The call tests that the receiver's vtable has the method of the declared class.
"""

from __future__ import annotations

import re

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.ir.values import Value
from autoc.compiler.lower.c_calls import MethodRead
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import TRACEBACK
from autoc.compiler.semantics.types import Extension

_MOST_OPS = 60
_CALL = re.compile(r"\{0\}(\([^()]*\))")


def _is_small(function: Function) -> bool:
    warm = [op for block in function.blocks if not block.cold for op in block.ops]
    return len(warm) <= _MOST_OPS and not function.has_loops() and not any(
        isinstance(op, ops.Call) and not op.primitive.pure and op.primitive is not TRACEBACK
        and op.primitive.name != "call C" for op in warm)


def _likely_method(module: Module, read: MethodRead) -> str | None:
    """None if a class that this module knows overrides it."""
    kinds: list[Extension] = [kind for kind in module.program.extensions if read.owner.origin in kind.lineage()]
    methods = [kind.method(read.name) for kind in kinds]
    is_sole = read.owner.origin in module.classes and all(method is methods[0] for method in methods)
    return methods[0].c_name if is_sole and methods[0] else None


def call_methods_directly(module: Module) -> None:
    by_name = {function.c_name: function for function in module.functions}
    pending = [(function, 1) for function in module.functions if function.has_loops()]
    reached: set[Function] = set()
    for function, least_depth in pending:
        reads: dict[Value, MethodRead] = {op.results[0]: op for op in function.ops() if isinstance(op, MethodRead)}
        for op in (op for block in function.blocks if reads and block.depth >= least_depth and not block.cold
                   for op in block.ops):
            if not (isinstance(op, ops.Call) and (callee := c_callee(op)) and not op.likely
                    and (read := reads.get(callee)) and len(_CALL.findall(op.primitive.code)) == 1):
                continue
            if (method := by_name.get(_likely_method(module, read) or "")) and _is_small(method):
                own = f"{read.owner.type_object}_vtable[{read.owner.slot_of(read.name)}]"
                guarded = rf"(ac_likely((void *){{0}} == {own}) ? {method.c_name}\1 : {{0}}\1)"
                op.primitive = op.primitive._replace(code=_CALL.sub(guarded, op.primitive.code))
                op.likely = method.c_name
                pending += [(method, 0)] * (method not in reached)
                reached.add(method)
