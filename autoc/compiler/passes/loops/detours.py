"""A copy of a loop as it was written, which runs when a guard of its optimised form fails."""

from __future__ import annotations

from collections.abc import Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function
from autoc.compiler.ir.values import Value
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.passes.loops.structure import Loop, compute, copies_of
from autoc.compiler.semantics.types import BINT

MOST_TESTS = 24  # in a guard


class Detour:
    """It joins the function after the other passes, so that they leave it alone."""

    def __init__(self, loop: Loop) -> None:
        blocks = [loop.entrance, *loop.blocks]
        if isinstance(head := loop.head, CountedHead) and isinstance(
                (paused := head.terminator.targets[1]).terminator, ops.Branch) and paused is not head.exhausted:
            blocks += paused, paused.terminator.targets[0]  # which lead to the next strip
        self.entrance = copies_of(dict.fromkeys(blocks))[loop.entrance]
        self.approach = Block(head.depth - 1, head.cold)
        self.approach.ops.append(ops.Unreachable())

    def attach(self) -> None:
        self.approach.ops[-1] = ops.Goto(self.entrance)

    def unless(self, function: Function, block: Block, tests: Sequence[Value]) -> Block:
        """Take it from the end of a block, unless all the tests hold. Gives the block that follows otherwise."""
        code, following = " & ".join(f"{{{index}}}" for index in range(len(tests))), Block(block.depth, block.cold)
        all_hold = compute(function, block, f"ac_likely({code})", BINT, *tests)
        following.ops.append(block.terminator)
        block.ops[-1] = ops.Branch(all_hold, following, self.approach)
        return following
