"""Gives the number that a `def` returns a box that the runtime lends, and can use again once the caller is done.

The interpreter does not refill the pools of dead numbers, so each result would cost it an allocation and a release.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import BOX_FLOAT, BOX_INT

_LENDERS = {BOX_FLOAT.code: "ac_function_lend_float({0})", BOX_INT.code: "ac_function_lend_int({0})"}


def lend_results(module: Module) -> None:
    entered = {entry.body for entry in module.entries}
    for block in (block for function in module.functions if function.c_name in entered for block in function.blocks):
        match block.ops:
            case [*_, ops.Call() as box, ops.Return() as last] if (
                    last.arguments == box.results and box.primitive.code in _LENDERS):
                box.primitive = box.primitive._replace(code=_LENDERS[box.primitive.code], cold=None)
