"""What follows from who calls whom. Answers are worked out for all functions at once, so long chains are cheap."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Generic, TypeVar

_Node = TypeVar("_Node", bound=Hashable)
_Fact = TypeVar("_Fact")


class CallGraph(Generic[_Node]):
    def __init__(self, callees: Mapping[_Node, Collection[_Node]]) -> None:
        """Every callee must be a key too."""
        self.callees = callees
        self.callers: dict[_Node, list[_Node]] = {function: [] for function in callees}
        for caller, called in callees.items():
            for callee in called:
                self.callers[callee].append(caller)

    def reaching(self, functions: Iterable[_Node], avoiding: Collection[_Node] = ()) -> set[_Node]:
        """These, and all that call them directly or through others."""
        found = set(functions)
        pending = list(found)
        while pending:
            for caller in self.callers[pending.pop()]:
                if caller not in found and caller not in avoiding:
                    found.add(caller)
                    pending.append(caller)
        return found

    @cached_property
    def _groups(self) -> list[set[_Node]]:
        """The functions that all reach one another, by Kosaraju's algorithm. Callees come first."""
        finished, seen = [], set()

        def visit(function: _Node) -> None:
            if function not in seen:
                seen.add(function)
                for callee in self.callees[function]:
                    visit(callee)
                finished.append(function)

        for function in self.callees:
            visit(function)
        groups, placed = [], set[_Node]()
        for function in reversed(finished):
            if function not in placed:
                groups.append(self.reaching([function], placed))
                placed |= groups[-1]
        return groups[::-1]

    @cached_property
    def recursive(self) -> set[_Node]:
        return {function for group in self._groups for function in group
                if not group.isdisjoint(self.callees[function])}

    def upwards(self, combine: Callable[[set[_Node], list[_Fact]], _Fact]) -> dict[_Node, _Fact]:
        """A fact for each function, from those that it is recursive with and the facts of the others that they call."""
        facts: dict[_Node, _Fact] = {}
        for group in self._groups:
            below = [facts[callee] for function in group for callee in self.callees[function] if callee not in group]
            facts |= dict.fromkeys(group, combine(group, below))
        return facts
