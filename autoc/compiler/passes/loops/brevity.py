"""Spares loops of a few trips the cost of getting ready for many: they run in a copy of the loop as it was written.

The copy is taken before the other optimisations, and joins the function after them.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.windows import INDEX, WRAP
from autoc.compiler.passes.loops.structure import Loop, Nest, compute, is_call, redirect
from autoc.compiler.semantics.types import BINT

_FEWEST_TRIPS = 8  # that repay the preparation
_MOST_OPS = 60  # a longer trip dwarfs it


class ShortCut:
    def __init__(self, loop: Loop, head: CountedHead) -> None:
        self.function, self.head = loop.function, head
        self.twins = {block: Block(block.depth, block.cold) for block in loop.blocks}
        self.twins[head].loop = True
        for block, twin in self.twins.items():
            twin.ops = [op.copy() for op in block.ops]
            twin.terminator.targets = tuple(self.twins.get(target, target) for target in block.terminator.targets)
        test, branch = self.twins[head].ops[0], self.twins[head].terminator
        self.counter = test.arguments[0]
        test.arguments = (self.counter, head.stop, *test.arguments[2:])
        branch.targets = branch.targets[0], head.exhausted

    def attach(self) -> None:
        start, blocks = self.head.start, self.function.blocks
        choosing = Block(start.depth, start.cold)
        code = f"(uint64_t){{1}} - (uint64_t){{0}} < {_FEWEST_TRIPS}"
        is_short = compute(self.function, choosing, code, BINT, self.counter, self.head.stop)
        choosing.ops.append(ops.Branch(is_short, self.twins[self.head], start))
        redirect(blocks[:blocks.index(start)], start, choosing)


def short_cuts(nest: Nest) -> list[ShortCut]:
    """For the lone loops over memoryviews of a C function, which may be called very often."""
    return [ShortCut(loop, loop.head) for loop in nest.loops
            if isinstance(loop.head, CountedHead) and loop.head.depth == 1 and not nest.function.from_python
            and not nest.function.parallel and loop.is_innermost and loop.counted() and len(loop.ops) <= _MOST_OPS
            and any(is_call(op, INDEX, WRAP) for op in loop.ops)
            and all(op.primitive.pure for op in loop.ops if isinstance(op, ops.Call))
            and not any(value.is_object for op in loop.ops for value in (*op.arguments, *op.results))]
