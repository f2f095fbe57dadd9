"""Adds reference counting. A temporary owns its object until its last use; one that can borrow does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.flow import Temps, newest_first
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Place, Temp, Value


def count_references(function: Function) -> None:
    if not any(result.is_object for op in function.ops() for result in op.results):
        for block in function.blocks:
            block.ops = [new for op in block.ops for new in (*map(ops.Retain, filter(_is_counted, op.stolen())), op)]
        return
    _borrow(function)
    live = flow.Liveness(function, _is_owned)
    assert not live.on_entry[function.blocks[0]], f"{function.name} may use an object before it has one"
    for block in list(function.blocks):
        _count_in(function, block, live)


def _is_owned(temp: Temp) -> bool:
    return temp.is_object and not temp.borrowed


def _is_counted(value: Value) -> bool:
    return not (isinstance(value, Const) and value.code == "NULL")


def _borrow(function: Function) -> None:
    makers = [op for op in function.ops() if op.results]
    results = [result for op in makers for result in op.results]
    reads = {op.results[0]: op for op in makers if _reads_memory(op)}
    if reads or any(isinstance(op, ops.Load) for op in makers):
        live = flow.Liveness(function, _is_owned)
        for temp in flow.steady_loads(function, live):
            temp.borrowed = True
    if reads:
        definitions = Counter(results)
        for temp in newest_first(_safe(live, {temp for temp in reads if definitions[temp] == 1})):
            temp.borrowed = True
            temp.keeps += tuple(used for used in reads[temp].uses() if used.is_object)
    for result in results:  # what a borrowed object is borrowed from must live as long
        if result.keeps:
            result.keeps = tuple({temp: None for kept in result.keeps for temp in kept.temps()})


def _reads_memory(op: Op) -> bool:
    if isinstance(op, ops.Call):
        return op.primitive.borrows
    return isinstance(op, ops.Assign) and op.results[0].owned and isinstance(op.arguments[0], Place)


def _safe(live: flow.Liveness, hopeful: set[Temp]) -> set[Temp]:
    """Those of the temporaries that are read from memory which can do without a reference of their own."""
    exposed = [op for op, before in live.before.items() if not hopeful.isdisjoint(before)]
    # One that must own its object may spoil another's case by dying.
    while spoiled := hopeful & _endangered(exposed, live, hopeful):
        hopeful -= spoiled
        exposed = [op for op in exposed if not hopeful.isdisjoint(live.before[op])]
    return hopeful


def _endangered(steps: list[Op], live: flow.Liveness, hopeful: set[Temp]) -> set[Temp]:
    """The temporaries that are alive while one of these ops may replace the reference that they were read from."""
    def may_run_code(dying: Iterable[Temp]) -> bool:
        return any(temp.owned and not temp.harmless and temp not in hopeful for temp in dying)

    found: set[Temp] = set()
    for op in steps:
        before, after = live.before[op], live.after[op].difference(op.results)
        if op.handler and not op.quiet:  # an exit takes its references first
            found |= live.on_entry[op.handler]
        if isinstance(op, ops.Call):
            if not op.primitive.pure:
                exposed = after if op.primitive.holds else before
                found.update(temp for temp in exposed if not (temp.solid and op.primitive.writes))
        elif isinstance(op, ops.Terminator):
            for target in op.targets:
                if may_run_code(before - live.on_entry[target]):
                    found |= live.on_entry[target]
            continue
        elif isinstance(op, ops.Yield):
            found |= before
        elif isinstance(op, ops.Store) or (isinstance(op, ops.Write) and op.arguments[0].is_object):
            found |= after | before.difference(temp for value in op.stolen() for temp in value.temps())
        if after and may_run_code(before.union(op.results) - live.after[op]):
            found |= after
    return found


def _count_in(function: Function, block: Block, live: flow.Liveness) -> None:
    counted: list[Op] = []
    for op in block.ops:
        held, after = live.before[op], live.after[op]
        for value in op.stolen():
            if isinstance(value, Temp) and value in held and value not in after and not (
                    op.handler and value in live.on_entry[op.handler]):
                held -= {value}
            elif _is_counted(value):
                counted.append(ops.Retain(value))
        if held and op.handler:
            op.cleanup = newest_first(held - live.on_entry[op.handler])
        if op is block.ops[-1]:
            counted += _release_on_edges(function, block, held, live) if held else ()
            counted.append(op)
            break
        counted.append(op)
        for result in op.results:
            if result.owned:
                if isinstance(op, ops.Load) or (isinstance(op, ops.Call) and op.primitive.borrows
                                                and result is op.results[0]):
                    counted.append(ops.Retain(result))
                if result not in after:
                    held |= {result}
        if not held <= after:
            counted += map(ops.Release, newest_first(held - after))
    block.ops = counted


def _release_on_edges(function: Function, block: Block, held: Temps, live: flow.Liveness) -> list[Op]:
    """Returns the releases that can come before the terminator."""
    op = block.terminator
    if not isinstance(op, ops.Branch):
        return list(map(ops.Release, newest_first(held - live.after[op])))
    targets = list(op.targets)
    for index, target in enumerate(targets):
        # On the false edge of a test of an object, there is no object.
        dead = [temp for temp in newest_first(held - live.on_entry[target]) if not (index and temp is op.arguments[0])]
        if dead:
            edge = targets[index] = Block(target.depth, target.cold or block.cold)
            edge.ops = [*map(ops.Release, dead), ops.Goto(target)]
            function.blocks.append(edge)
    op.targets = tuple(targets)
    return []
