"""Moves the poll out of a counted loop whose trips turn out to be quick, where lowering could not yet know that.

It has lost the loops within it, or it only calls small C functions of the module. Without a poll it can be vectorised.
"""

from __future__ import annotations

from functools import cached_property

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.loops import CountedHead, strip_limit
from autoc.compiler.passes.loops.structure import Loop, compute, take_polls
from autoc.compiler.semantics.types import BINT

_DEEPEST_CALL = 3


class QuickOps:
    """Which ops take a short, bounded time."""

    def __init__(self, functions: list[Function]) -> None:
        self.functions = functions
        self.known: dict[tuple[str, int], bool] = {}

    @cached_property
    def by_name(self) -> dict[str, Function]:
        return {function.c_name: function for function in self.functions}

    def has(self, op: Op, depth: int = 0) -> bool:
        if not isinstance(op, ops.Call) or op.primitive.pure:
            return not isinstance(op, ops.Yield)
        if not op.callee or op.callee not in self.by_name or depth == _DEEPEST_CALL:
            return False
        if (op.callee, depth) not in self.known:
            self.known[op.callee, depth] = self._is_quick(self.by_name[op.callee], depth + 1)
        return self.known[op.callee, depth]

    def _is_quick(self, function: Function, depth: int) -> bool:
        if function.has_loops() or function.with_gil:
            return False
        raising = flow.doomed(function) if function.raises else set()
        return all(self.has(op, depth) or (isinstance(op, ops.Call) and op.primitive.name == "traceback")
                   for block in function.blocks if block not in raising for op in block.ops)


def poll_between_strips(loop: Loop, quick: QuickOps) -> bool:
    """Whether the loop was changed."""
    head, counted = loop.head, loop.counted()
    if not (isinstance(head, CountedHead) and counted and loop.is_innermost):
        return False
    (counter, limit), paused = counted, head.terminator.targets[1]
    is_one_strip = isinstance(first := head.start.ops[0], ops.Assign) and first.results == (limit,)
    if not (is_one_strip and all(map(quick.has, loop.ops)) and (polls := take_polls(loop.latches))):
        return False
    assert isinstance(limit, Temp)
    head.start.ops.remove(first)
    nearer = compute(loop.function, head.start, strip_limit(1), counter.type, counter, head.stop)
    head.start.ops.insert(-1, ops.Assign(limit, nearer))
    again = Block(paused.depth, paused.cold)
    again.ops, paused.ops = [*polls, ops.Goto(head.start)], []
    remains = compute(loop.function, paused, "{0} < {1}", BINT, counter, head.stop)
    paused.ops.append(ops.Branch(remains, again, head.exhausted))
    return True
