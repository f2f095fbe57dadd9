"""The loops of a function, and what stays the same while one runs."""

from __future__ import annotations

import copy
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, literal_of
from autoc.compiler.lower.coerce import spelled
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.primitives import POLL, c_operation
from autoc.compiler.lower.windows import Element
from autoc.compiler.semantics.types import Int, Pointer, Type, is_bool

ITEM = "{0}[{1}]"  # the template of an item of a pointer, an array or a contiguous C++ container
_SUM = re.compile(r"(\([A-Za-z_][\w ]*\))?\{0\} \+ \{1\}").fullmatch
_COPY = re.compile(r"(\([A-Za-z_][\w ]*\))?\{0\}").fullmatch


def remains(step: int) -> str:
    """C for whether a counter has yet to reach its limit."""
    return "{0} < {1}" if step > 0 else "{0} > {1}"


def leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, Place):
        for operand in value.operands:
            yield from leaves(operand)
    else:
        yield value


def key_of(value: Value) -> tuple[object, ...]:
    """Equal for places that are written alike."""
    return (value.template, *map(key_of, value.operands)) if isinstance(value, Place) else (value,)


def renamed(value: Value, name: Callable[[Value], Value]) -> Value:
    """With each of its leaves replaced."""
    if not isinstance(value, Place):
        return name(value)
    twin = copy.copy(value)
    twin.operands = tuple(renamed(operand, name) for operand in value.operands)
    if isinstance(twin, Element):
        twin.shape = [renamed(length, name) for length in twin.shape]
    return twin


def is_call(op: Op, *names: str) -> bool:
    return isinstance(op, ops.Call) and op.primitive.name in names


def is_alike(one: Type, other: Type) -> bool:
    """Whether a copy from one to the other keeps the value. A header may not mean what was declared for it."""
    return one.qualified(False).declare() == other.qualified(False).declare()


def has_bits(value: Value, bits: int) -> bool:
    return isinstance(value.type, Int) and value.type.bits >= bits and not is_bool(value.type)


def compute(function: Function, block: Block, code: str, kind: Type, *arguments: Value) -> Temp:
    """Add plain C to a block, before its terminator if it has one."""
    result = function.temp(kind)
    append(block, ops.Call(c_operation(code, kind), arguments, [result]))
    return result


def append(block: Block, op: Op) -> None:
    block.ops.insert(len(block.ops) - any(isinstance(last, ops.Terminator) for last in block.ops[-1:]), op)


def redirect(sources: Iterable[Block], old: Block, new: Block) -> None:
    for block in sources:
        block.terminator.targets = tuple(new if target is old else target for target in block.terminator.targets)


def copies_of(blocks: Iterable[Block]) -> dict[Block, Block]:
    """They lead to each other where the blocks do."""
    twins = {block: Block(block.depth, block.cold) for block in blocks}
    for block, twin in twins.items():
        twin.loop, twin.ops = block.loop, [op.copy() for op in block.ops]
        twin.terminator.targets = tuple(twins.get(target, target) for target in block.terminator.targets)
        for op in twin.ops:
            op.handler = op.handler and twins.get(op.handler, op.handler)
    return twins


def take_polls(latches: Iterable[Block]) -> list[Op]:
    """Removes them from these blocks."""
    polls: list[Op] = []
    for latch in latches:
        polls += [op for op in latch.ops if isinstance(op, ops.Call) and op.primitive is POLL]
        latch.ops = [op for op in latch.ops if op not in polls]
    return polls


def leave_strips(head: CountedHead, twins: Mapping[Block, Block]) -> list[Op]:
    """Have the loop, or its copy among the twins, run to its end in one go. Gives the poll that it no longer does."""
    test, branch = twins.get(head, head).ops
    assert isinstance(branch, ops.Branch)
    paused = head.terminator.targets[1]
    test.arguments = (test.arguments[0], head.stop, *test.arguments[2:])
    branch.targets = branch.targets[0], twins.get(head.exhausted, head.exhausted)
    is_stripped = paused is not head.exhausted and isinstance(paused.terminator, ops.Branch)
    return paused.terminator.targets[0].ops[:-1] if is_stripped else []


class Loop:
    def __init__(self, nest: Nest, head: Block) -> None:
        self.function, self.head, self.addressed = nest.function, head, nest.addressed
        arrivals = nest.predecessors[head]
        self.latches = [block for block in arrivals if nest.order[block] >= nest.order[head]]
        self.entries = [block for block in arrivals if nest.order[block] < nest.order[head]]
        self.inside, pending = {head}, list(self.latches)
        while pending:
            if (block := pending.pop()) not in self.inside:
                self.inside.add(block)
                pending += nest.predecessors[block]
        self.blocks = sorted(self.inside, key=nest.order.__getitem__)
        self.ops = [op for block in self.blocks for op in block.ops]
        self.changes = Counter(place for op in self.ops
                               for place in (op.arguments[:1] if isinstance(op, ops.Write) else op.results))
        self.is_innermost = not any(block.loop for block in self.blocks[1:])
        self.entrance = head.start if isinstance(head, CountedHead) else head  # what comes before any strip
        self._approaches = [block for block in nest.predecessors[self.entrance]
                            if nest.order[block] < nest.order[self.entrance]]

    def is_invariant(self, value: Value) -> bool:
        return isinstance(value, Const) or (
            isinstance(value, Temp | Local) and not self.changes[value] and value not in self.addressed)

    def counted(self, step: int = 1) -> tuple[Temp, Value] | None:
        """The counter and its limit, if `iteration.Counting` made the loop with this step."""
        match self.head.ops:
            case [ops.Call(arguments=[Temp() as counter, limit, Const(literal=literal)]) as test,
                  ops.Branch(targets=[body, _])] if (
                    literal == step and test.primitive.code == remains(step) and body in self.inside):
                return (counter, limit) if self.changes[counter] == 1 and self.is_invariant(limit) else None
        return None

    @property
    def step(self) -> int:
        """What to ask `counted` about."""
        match self.head.ops:
            case [ops.Call(arguments=[_, _, Const(literal=int(step))]), _] if step:
                return step
        return 1

    def _new_block_before(self, block: Block, sources: list[Block]) -> Block:
        made = Block(self.head.depth - 1, self.head.cold)
        made.ops.append(ops.Goto(block))
        redirect(sources, block, made)
        return made

    @cached_property
    def opening(self) -> Block:
        """A block that runs before each strip of the loop. It is added on first use."""
        return self._new_block_before(self.head, self.entries)

    @cached_property
    def prelude(self) -> Block:
        """Likewise one that runs before the first strip only."""
        return self.opening if self.entrance is self.head else self._new_block_before(self.entrance, self._approaches)


class Nest:
    """All loops, outer ones first. The function's blocks must be in reverse postorder."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.order = {block: index for index, block in enumerate(function.blocks)}
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in function.blocks}
        for block in function.blocks:
            for successor in dict.fromkeys(block.successors()):
                self.predecessors[successor].append(block)
        # A macro or a C++ function can change a variable that it is given.
        self.addressed = {value for op in function.ops() if isinstance(op, ops.Call)
                          for index, value in enumerate(op.arguments)
                          if (isinstance(value, Local) and not op.primitive.pure)
                          or ("&{" in op.primitive.code and f"&{{{index}}}" in op.primitive.code)}
        self.loops: Sequence[Loop] = [loop for block in function.blocks if block.loop
                                      and (loop := Loop(self, block)).latches]
        self.loop_at = {loop.head: loop for loop in self.loops}

    def around(self, block: Block) -> list[Loop]:
        return [loop for loop in self.loops if block in loop.inside]

    @cached_property
    def definitions(self) -> dict[Value, list[Op]]:
        found: dict[Value, list[Op]] = {}
        for op in self.function.ops():
            for result in op.results:
                found.setdefault(result, []).append(op)
        return found

    @cached_property
    def writes(self) -> dict[Value, list[tuple[Block, Op]]]:
        found: dict[Value, list[tuple[Block, Op]]] = {}
        for block in self.function.blocks:
            for op in block.ops:
                if isinstance(op, ops.Write):
                    found.setdefault(op.arguments[0], []).append((block, op))
        return found

    def definition(self, value: Value) -> Op | None:
        """The op that sets a temporary, if nothing else does."""
        found = self.definitions.get(value, ())
        return found[0] if len(found) == 1 and value not in self.addressed else None

    def bounds(self, loop: Loop) -> tuple[Value, Value] | None:
        """What a counted loop starts from, and stops before."""
        if not (isinstance(loop.head, CountedHead) and (counted := loop.counted())):
            return None
        starts = [op for op in self.definitions[counted[0]] if op not in loop.ops]
        is_set_once = len(starts) == 1 and isinstance(starts[0], ops.Assign)
        return (starts[0].arguments[0], loop.head.stop) if is_set_once else None

    def ending(self, loop: Loop) -> list[Block]:
        """The blocks that every trip ends with, the last first."""
        chain = [*loop.latches] if len(loop.latches) == 1 and isinstance(loop.latches[0].terminator, ops.Goto) else []
        while chain and len(sources := self.predecessors[chain[-1]]) == 1 and (
                sources[0].terminator.targets == (chain[-1],)):
            chain += sources
        return chain

    def increment(self, write: ops.Write) -> int | None:
        """The literal in `i += 1`, for a local pointer or an integer that is not narrow."""
        variable, value = write.arguments
        if not (isinstance(variable, Local) and (has_bits(variable, 32) or isinstance(variable.type, Pointer))):
            return None
        addition = self.definition(value)
        if isinstance(addition, ops.Call) and addition.primitive.code == f"({spelled(variable.type)}){{0}}":
            addition = self.definition(addition.arguments[0])
        if not (isinstance(addition, ops.Call) and is_call(addition, "c") and _SUM(addition.primitive.code)):
            return None
        read, amount = self.definition(addition.arguments[0]), literal_of(addition.arguments[1])
        is_own = isinstance(read, ops.Assign) and read.arguments == (variable,) and any(
            read in block.ops and op is write for block, op in self.writes[variable])
        return amount if is_own and isinstance(amount, int) else None

    def origin(self, value: Value, bits: int = 64) -> Value:
        """What an integer was copied or cast from, by way of types with at least so many bits."""
        while has_bits(value, bits) and (op := self.definition(value)) and (isinstance(op, ops.Assign) or (
                isinstance(op, ops.Call) and is_call(op, "c") and _COPY(op.primitive.code))):
            value = op.arguments[0]
        return value
