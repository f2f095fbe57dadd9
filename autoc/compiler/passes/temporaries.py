"""Destroys each C++ temporary when control leaves its statement, whether by its end, a jump or an exception.

Destroying one twice does nothing, so it is enough to know which ones may exist.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Function, Op, Primitive
from autoc.compiler.ir.values import Local
from autoc.compiler.semantics.types import needs_construction

_DROP = Primitive("destroy", "{0}.drop()", None, None, gil=False)


def _outlives(owner: ast.stmt | None, op: Op) -> bool:
    """Whether the op is past the end of a temporary that this statement made. That of a test ends with the test."""
    if not op.statements:
        return False
    if isinstance(owner, ast.If | ast.While):
        return op.statements[-1] is not owner
    return owner not in op.statements


def destroy_temporaries(function: Function) -> None:
    if function.generator:  # its storage is constructed only if a local needs that, but also keeps temporaries
        kinds = [temp.type for op in function.ops() for temp in op.results if needs_construction(temp.type)]
        function.locals += [Local("constructed", kind, len(function.locals)) for kind in kinds[:1]]
    makers = [op for op in function.ops() if isinstance(op, ops.Call) and op.makes]
    if not makers:
        return
    bits: dict[Op, int] = {op: 1 << index for index, op in enumerate(makers)}
    owners = {op: op.statements[-1] if op.statements else None for op in makers}
    ended: dict[tuple[ast.stmt, ...], int] = {}

    def ending(op: Op) -> int:
        if op.statements not in ended:
            ended[op.statements] = sum(bits[maker] for maker in makers if _outlives(owners[maker], op))
        return ended[op.statements]

    # An op can fail after it has made its result, and a handler gets the facts from before the op.
    marks: dict[Op, int] = {}
    for block in function.blocks:
        for maker in [op for op in block.ops if op in bits]:
            marks[mark := Op()] = bits[maker]
            mark.statements = maker.statements
            block.ops.insert(block.ops.index(maker), mark)
    existing = flow.forward(function, 0, lambda op, facts: facts & ~ending(op) | marks.get(op, 0))
    for block in function.blocks:
        written, block.ops = block.ops, []
        for op in written:
            if due := existing.get(op, 0) & ending(op):
                block.ops += [ops.Call(_DROP, [maker.makes]) for maker in reversed(makers)
                              if due & bits[maker] and maker.makes]
            if op not in marks:
                block.ops.append(op)
