"""Analyses of the control-flow graph. Sets of temporaries are bit masks, indexed by their numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from autoc.compiler.ir.ops import Block, Function, Load, Op, Store
from autoc.compiler.ir.values import Temp, Variable


def reachable(entry: Block) -> list[Block]:
    """The blocks in reverse postorder: each comes after those that dominate it, and handlers come late."""
    order = []
    seen = {entry}
    stack = [(entry, _last_first(entry))]
    while stack:
        block, successors = stack[-1]
        for successor in successors:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, _last_first(successor)))
                break
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def _last_first(block: Block) -> Iterator[Block]:
    return iter([*(op.handler for op in block.ops if op.handler), *reversed(block.terminator.targets)])


def prune(function: Function) -> None:
    function.blocks = reachable(function.blocks[0])


class Liveness:
    """Which of the temporaries that `tracked` accepts will still be read."""

    def __init__(self, function: Function, tracked: Callable[[Temp], bool]) -> None:
        self.temps: dict[int, Temp] = {}
        self.reads: dict[Op, int] = {}
        self.writes: dict[Op, int] = {}
        for op in function.ops():
            self.reads[op] = self._mask(filter(tracked, op.uses())) if op.arguments else 0
            self.writes[op] = self._mask(filter(tracked, op.results)) if op.results else 0
        self.on_entry = dict.fromkeys(function.blocks, 0)
        self.after: dict[Op, int] = {}  # on the normal way out of an op
        self.before: dict[Op, int] = {}
        changed = True
        while changed:
            changed = False
            for block in reversed(function.blocks):
                live = self._through(block)
                if live != self.on_entry[block]:
                    self.on_entry[block] = live
                    changed = True

    def _mask(self, temps: Iterable[Temp]) -> int:
        mask = 0
        for temp in temps:
            self.temps[temp.number] = temp
            mask |= 1 << temp.number
        return mask

    def _through(self, block: Block) -> int:
        live = 0
        for target in block.terminator.targets:
            live |= self.on_entry[target]
        for op in reversed(block.ops):
            self.after[op] = live
            writes, reads = self.writes[op], self.reads[op]
            if writes or reads:  # otherwise ops share one mask, which matters in a long function
                live = live & ~writes | reads
            if op.handler:
                live |= self.on_entry[op.handler]
            self.before[op] = live
        return live

    def members(self, mask: int) -> tuple[Temp, ...]:
        """The temporaries of a mask, newest first."""
        found = []
        while mask:
            number = mask.bit_length() - 1
            found.append(self.temps[number])
            mask ^= 1 << number
        return tuple(found)


def steady_loads(function: Function, live: Liveness) -> dict[Temp, Variable]:
    """The temporaries that are read from a variable which does not change while they are alive."""
    sources: dict[Temp, set[Variable | None]] = {}
    rebound: dict[Variable, int] = {}
    for op in function.ops():
        for result in op.results:
            sources.setdefault(result, set()).add(op.variable if isinstance(op, Load) else None)
        if isinstance(op, Store):
            rebound[op.variable] = rebound.get(op.variable, 0) | live.after[op]
    return {temp: variable for temp, (variable, *others) in sources.items()
            if variable and not others and not rebound.get(variable, 0) >> temp.number & 1}


def forward(function: Function, start: int, transfer: Callable[[Op, int], int]) -> dict[Op, int]:
    """For each op, the facts (bits) that hold on some path to it. A handler gets the facts from before the op."""
    on_entry = {function.blocks[0]: start}
    before: dict[Op, int] = {}
    pending = {function.blocks[0]}
    while pending:
        for block in function.blocks:
            if block not in pending:
                continue
            pending.remove(block)
            facts = on_entry[block]
            edges = []
            for op in block.ops:
                before[op] = facts
                if op.handler:
                    edges.append((op.handler, facts))
                facts = transfer(op, facts)
            for target, arriving in edges + [(target, facts) for target in block.terminator.targets]:
                known = on_entry.get(target)
                if known is None or arriving & ~known:
                    on_entry[target] = arriving | (known or 0)
                    pending.add(target)
    return before
