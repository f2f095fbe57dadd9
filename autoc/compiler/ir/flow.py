"""Analyses of the control-flow graph."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from operator import attrgetter

from autoc.compiler.ir.ops import ALWAYS, Block, Call, Function, Load, Op, Store
from autoc.compiler.ir.values import Temp, Variable

Temps = frozenset[Temp]  # few are alive at once, however long the function is
_NONE: Temps = frozenset()
_number, _handler = attrgetter("number"), attrgetter("handler")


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
    return chain(filter(None, map(_handler, block.ops)), block.terminator.targets[::-1])


def prune(function: Function) -> None:
    function.blocks = reachable(function.blocks[0])


def doomed(function: Function) -> set[Block]:
    """The blocks from which every way leads to a `raise`."""
    found: set[Block] = set()
    for block in reversed(function.blocks):
        targets = block.terminator.targets
        if (targets and found.issuperset(targets)) or any(
                isinstance(op, Call) and op.primitive.fails == ALWAYS for op in block.ops[-2:]):
            found.add(block)
    return found


def newest_first(temps: Collection[Temp]) -> tuple[Temp, ...]:
    """The order of a set differs from run to run, and that of the C must not."""
    return tuple(sorted(temps, key=_number, reverse=True) if len(temps) > 1 else temps)


class Liveness:
    """Which of the temporaries that `tracked` accepts, or of all, will still be read."""

    def __init__(self, function: Function, tracked: Callable[[Temp], bool] = bool) -> None:
        self.on_entry = dict.fromkeys(function.blocks, _NONE)
        self.after: dict[Op, Temps] = {}  # on the normal way out of an op
        self.before: dict[Op, Temps] = {}
        self._tracked = tracked
        self._sources: dict[Block, list[Block]] = {block: [] for block in function.blocks}  # those seen so far
        pending = set(function.blocks)
        while pending:
            for block in reversed(function.blocks):
                if block in pending:
                    pending.remove(block)
                    if (live := self._through(block)) != self.on_entry[block]:
                        self.on_entry[block] = live
                        pending.update(self._sources[block])

    def _through(self, block: Block) -> Temps:
        on_entry, after, before, tracked = self.on_entry, self.after, self.before, self._tracked
        live, last_handler, caught = _NONE, None, _NONE
        for target in block.terminator.targets:
            live = live | on_entry[target] if live else on_entry[target]
            self._sources[target].append(block)
        for op in reversed(block.ops):
            after[op] = live
            if live and not live.isdisjoint(op.results):
                live = live.difference(op.results)
            for argument in op.arguments:
                for temp in argument.temps():
                    if temp not in live and tracked(temp):
                        live |= {temp}
            if handler := op.handler:
                if handler is not last_handler:
                    last_handler, caught = handler, on_entry[handler]
                    self._sources[handler].append(block)
                if not caught <= live:
                    live |= caught
            before[op] = live
        return live


def steady_loads(function: Function, live: Liveness) -> dict[Temp, Variable]:
    """The temporaries that are read from a variable which does not change while they are alive."""
    loaded: dict[Temp, Variable] = {}
    unsteady: set[Temp] = set()
    stores = []
    for op in function.ops():
        if isinstance(op, Load):
            if loaded.setdefault(op.results[0], op.variable) is not op.variable:
                unsteady.add(op.results[0])
        elif op.results:
            unsteady.update(op.results)
        elif isinstance(op, Store):
            stores.append(op)
    unsteady.update(temp for op in stores for temp in live.after[op] if loaded.get(temp) is op.variable)
    return {temp: variable for temp, variable in loaded.items() if temp not in unsteady}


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
