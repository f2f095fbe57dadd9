"""The IR of kernels: structured steps over variables whose kinds are known.

    i, d, b    an int64, a double, a bool
    I, D, B    the same with a tag, which says whether it is really a NumPy scalar (or, for D, an int)
    n          None
    f          a nested function, which only the Python form needs
    vi1, vd2   a buffer of ints or floats, with its number of axes
    h + kind   a task that gives that kind
    l + kind   a list that belongs to one call; "l" alone has no items yet
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autoc.compiler.semantics.program import position

_NOUNS = {"i": "an int", "d": "a float", "b": "a bool", "n": "None", "v": "a buffer", "h": "a task", "l": "a list",
          "f": "a function"}


class Refusal(Exception):
    """Why some code needs Python objects. `what` completes "line 3 ..."."""

    def __init__(self, node: ast.AST, what: str) -> None:
        super().__init__(f"line {position(node)[1]} {what}")


class Unknown(Exception):
    """A kind that a later round may find."""


def noun(kind: str) -> str:
    return _NOUNS[kind[0].lower()]


def is_number(kind: str) -> bool:
    return kind in ("i", "d", "b", "I", "D", "B")


def join(first: str, second: str) -> str | None:
    """The kind that can hold both."""
    if first == second or not first or not second:
        return first or second
    if first.lower() == second.lower():
        return first[:-1] + first[-1].upper()
    if {first.lower(), second.lower()} == {"i", "d"}:
        return "D"
    inner = join(first[1:], second[1:]) if first[0] == second[0] == "l" else None
    return None if inner is None else f"l{inner}"


class Operand(NamedTuple):
    kind: str
    c: str
    python: str
    is_variable: bool = True

    @property
    def is_tagged(self) -> bool:
        return self.kind in ("I", "D", "B") or self.kind[0] == "h"

    @property
    def is_real(self) -> bool:
        return self.kind in ("d", "D")

    @property
    def tag(self) -> str:
        return f"{self.c}_tag" if self.is_tagged else "0"

    @property
    def bits(self) -> str:
        return f"ac_bits({self.c})" if self.is_real else "0" if self.kind == "n" else self.c

    @property
    def parts(self) -> list[str]:
        """The C values that it consists of."""
        if self.kind[0] == "v":
            return [self.c, f"{self.c}_start", f"{self.c}_length"]
        return [] if self.kind == "n" else [self.c, self.tag] if self.is_tagged else [self.c]

    @property
    def words(self) -> list[str]:
        if self.kind[0] == "l":
            return [f"(int64_t)&{self.c}"]
        return [self.bits, *self.parts[1:]] if self.parts else []

    def set_from(self, value: str) -> list[str]:
        """C assignments from an AcValue."""
        sources = [f"ac_real({value}.bits)" if self.is_real else f"{value}.bits", f"{value}.tag"]
        return [f"{part} = {source}" for part, source in zip(self.parts, sources)]


class Step:
    number = 0
    live: frozenset[Operand] = frozenset()  # before it
    live_after: frozenset[Operand] = frozenset()

    def __init__(self, node: ast.AST, python: str = "", uses: Sequence[Operand] = (),
                 target: Operand | None = None) -> None:
        self.node, self.python, self.uses, self.target = node, python, uses, target

    def blocks(self) -> list[list[Step]]:
        return []


class Do(Step):
    """It misses unless all `guards` hold. Only the last may have an effect that lasts."""

    def __init__(self, node: ast.AST, python: str, uses: Sequence[Operand], target: Operand | None,
                 guards: Sequence[str], effects: Sequence[str]) -> None:
        super().__init__(node, python, uses, target)
        self.guards, self.effects = guards, effects


class Raise(Step):
    pass


class Call(Step):
    kernel: Kernel
    passed: Sequence[Operand]


class Fork(Call):
    pass


class Sync(Step):
    only_if_crowded = False


class If(Step):
    def __init__(self, node: ast.AST, condition: Operand) -> None:
        super().__init__(node, condition.python, [condition])
        self.then: list[Step] = []
        self.otherwise: list[Step] = []

    def blocks(self) -> list[list[Step]]:
        return [self.then, self.otherwise]


class Loop(Step):
    is_left = False  # by a Break

    def __init__(self, node: ast.AST) -> None:
        super().__init__(node)
        self.body: list[Step] = []

    def blocks(self) -> list[list[Step]]:
        return [self.body]


class Break(Step):
    pass


class Continue(Step):
    pass


class Return(Step):
    pass


class Assumption(NamedTuple):
    """What a global name, or an attribute of the module that it names, must be. See AcAssumption."""

    kind: str
    name: str
    attribute: str | None = None
    meaning: str | None = None


class Kernel:
    """A function or a forked lambda, for certain kinds of arguments."""

    def __init__(self, node: ast.FunctionDef | ast.Lambda, takes: tuple[str, ...], c_name: str) -> None:
        self.node, self.takes, self.c_name = node, takes, c_name
        self.returns = ""
        self.kinds: dict[object, str] = {}  # of its variables; they only widen
        self.refusal: Refusal | None = None
        self.parameters: list[Operand] = []
        self.variables: list[Operand] = []
        self.steps: list[Step] = []
        self.assumptions: dict[Assumption, None] = {}

    def reachable(self) -> list[Kernel]:
        found = [self]
        for kernel in found:
            found += [callee for callee in dict.fromkeys(step.kernel for step in walk(kernel.steps)
                                                         if isinstance(step, Call)) if callee not in found]
        return found


def walk(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        for block in step.blocks():
            yield from walk(block)


Live = frozenset[Operand]


def find_live(steps: list[Step], live: Live = frozenset(), exits: tuple[Live, Live] | None = None) -> Live:
    """Note at each step the variables that are still needed. `exits` has those after the loop, and at its head."""
    for step in reversed(steps):
        step.live_after = live
        if isinstance(step, If):
            live = find_live(step.then, live, exits) | find_live(step.otherwise, live, exits)
        elif isinstance(step, Loop):
            head = step.live
            while (wider := find_live(step.body, head, (live, head))) != head:
                head = wider
            live = head
        elif isinstance(step, Break | Continue):
            assert exits
            live = exits[isinstance(step, Continue)]
        elif isinstance(step, Return | Raise):
            live = frozenset()
        live = step.live = live - {step.target} | {operand for operand in step.uses if operand.is_variable}
    return live
