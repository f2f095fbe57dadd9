"""Adds reference counting. A temporary owns its object until its last use; one that can borrow does."""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Place, Temp, Value, mask_of


def count_references(function: Function) -> None:
    if not any(result.is_object for op in function.ops() for result in op.results):
        for block in function.blocks:
            block.ops = [new for op in block.ops for new in (*map(ops.Retain, filter(_is_counted, op.stolen())), op)]
        return
    _borrow(function)
    live = flow.Liveness(function, lambda temp: temp.owned)
    assert not live.on_entry[function.blocks[0]], f"{function.name} may use an object before it has one"
    for block in list(function.blocks):
        _count_in(function, block, live)


def _is_counted(value: Value) -> bool:
    return not (isinstance(value, Const) and value.code == "NULL")


def _borrow(function: Function) -> None:
    live = flow.Liveness(function, lambda temp: temp.owned)
    definitions = Counter(result for op in function.ops() for result in op.results)
    for temp in flow.steady_loads(function, live):
        temp.borrowed = True
    reads = {op.results[0]: op for op in function.ops() if _reads_memory(op) and definitions[op.results[0]] == 1}
    hopeful = mask_of(reads)
    solid = mask_of(temp for temp in reads if temp.solid)
    risky = mask_of(temp for temp in live.temps.values() if temp.owned and not temp.harmless)
    exposed = [op for op in function.ops() if live.before[op] & hopeful] if reads else []
    # One that must own its object may spoil another's case by dying.
    while spoiled := hopeful & _endangered(exposed, live, solid, risky & ~hopeful):
        hopeful &= ~spoiled
    for temp in live.members(hopeful):
        temp.borrowed = True
        temp.keeps += tuple(used for used in reads[temp].uses() if used.is_object)
    for op in function.ops():  # what a borrowed object is borrowed from must live as long
        for result in op.results:
            if result.keeps:
                result.keeps = tuple({temp: None for kept in result.keeps for temp in kept.temps()})


def _reads_memory(op: Op) -> bool:
    if isinstance(op, ops.Call):
        return op.primitive.borrows
    return isinstance(op, ops.Assign) and op.results[0].owned and isinstance(op.arguments[0], Place)


def _endangered(steps: list[Op], live: flow.Liveness, solid: int, owned: int) -> int:
    """The temporaries that are alive while one of these ops may replace the reference that they were read from."""
    found = 0
    for op in steps:
        before, after = live.before[op], live.after[op] & ~live.writes[op]
        if op.handler and not op.quiet:  # an exit takes its references first
            found |= live.on_entry[op.handler]
        if isinstance(op, ops.Yield) or (isinstance(op, ops.Call) and not op.primitive.pure):
            found |= before & ~solid if isinstance(op, ops.Call) and op.primitive.writes else before
        elif isinstance(op, ops.Store) or (isinstance(op, ops.Write) and op.arguments[0].is_object):
            found |= after | before & ~mask_of(temp for value in op.stolen() for temp in value.temps())
        if (before | live.writes[op]) & ~live.after[op] & owned and not isinstance(op, ops.Terminator):
            found |= after
        for target in op.targets if isinstance(op, ops.Terminator) else ():
            if before & ~live.on_entry[target] & owned:
                found |= live.on_entry[target]
    return found


def _count_in(function: Function, block: Block, live: flow.Liveness) -> None:
    counted: list[Op] = []
    for op in block.ops:
        if not live.before[op] and not live.writes[op] and not op.stolen():
            counted.append(op)
            continue
        needed = live.after[op] | (live.on_entry[op.handler] if op.handler else 0)
        moved = 0
        for value in filter(_is_counted, op.stolen()):
            bit = 1 << value.number if isinstance(value, Temp) and value.owned else 0
            if bit and not bit & (needed | moved):
                moved |= bit
            else:
                counted.append(ops.Retain(value))
        held = live.before[op] & ~moved
        if op.handler:
            op.cleanup = live.members(held & ~live.on_entry[op.handler])
        if isinstance(op, ops.Terminator):
            counted += _release_on_edges(function, block, op, held, live)
            counted.append(op)
            continue
        counted.append(op)
        if (isinstance(op, ops.Load) or (isinstance(op, ops.Call) and op.primitive.borrows)) and op.results[0].owned:
            counted.append(ops.Retain(op.results[0]))
        counted += map(ops.Release, live.members((held | live.writes[op]) & ~live.after[op]))
    block.ops = counted


def _release_on_edges(function: Function, block: Block, op: ops.Terminator, held: int, live: flow.Liveness) -> list[Op]:
    """Returns the releases that can come before the terminator."""
    if not isinstance(op, ops.Branch):
        return list(map(ops.Release, live.members(held & ~live.after[op])))
    targets = list(op.targets)
    for index, target in enumerate(targets):
        # On the false edge of a test of an object, there is no object.
        dead = [temp for temp in live.members(held & ~live.on_entry[target]) if not (index and temp is op.arguments[0])]
        if dead:
            edge = targets[index] = Block(target.depth, target.cold or block.cold)
            edge.ops = [*map(ops.Release, dead), ops.Goto(target)]
            function.blocks.append(edge)
    op.targets = tuple(targets)
    return []
