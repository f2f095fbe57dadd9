"""Gives generic code a way back into an inner loop over arrays that does not lead into the middle of its nest.

A nest with a second entrance is no loop to the C compiler, which then keeps its state in memory. So the trips that
remain run in a copy of the inner loop, which ends in generic code. That comes back at the head of the loop around it.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.structure import copies_of, redirect
from autoc.compiler.passes.speculation.specialiser import Loop, Specialiser

_MOST_OPS = 600


def _extent(s: Specialiser, loop: Loop) -> tuple[list[Block], dict[Block, Block]]:
    """The loop's specialised blocks; and those that follow it, each with the generic block that it stands for."""
    generic = {copy: block for block, copy in s.copies.items()}
    outside = {*s.function.blocks, *s.exits.values()}
    members, following = [s.copies[loop.head]], {}
    seen = set(members)
    for block in members:
        for successor in block.successors():
            if successor in generic and generic[successor].depth < loop.head.depth:
                if successor in block.terminator.targets:
                    following[successor] = generic[successor]
            elif successor.ops and successor not in outside and successor not in seen:
                seen.add(successor)
                members.append(successor)
    return members, following


def remainder_of(s: Specialiser, loop: Loop, misses: Temp) -> Block | None:
    """Where the copy starts, if the loop gains from one."""
    members, following = _extent(s, loop)
    steps = [op for block in members for op in block.ops]
    goes_round_another = any(s.copies[other.head] in loop.enclosing and set(other.latches).intersection(members)
                             for other in s.loops.values())
    if goes_round_another or len(steps) > _MOST_OPS or not any(op in s.accesses for op in steps):
        return None
    twins = copies_of(members)
    for specialised, generic in following.items():
        leaving = Block(cold=True)  # and it was no miss, so the next loop is entered at once
        leaving.ops = [ops.Call(c_operation("{0} - 1", misses.type), [misses], [misses]),
                       ops.Goto(s.exit(generic.ops[0]))]
        redirect(twins.values(), specialised, leaving)
    return twins[members[0]]
