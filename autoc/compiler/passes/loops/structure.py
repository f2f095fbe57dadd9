"""The loops of a function, and what stays the same while one runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.semantics.types import Type


def leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, Place):
        for operand in value.operands:
            yield from leaves(operand)
    else:
        yield value


def is_call(op: Op, *names: str) -> bool:
    return isinstance(op, ops.Call) and op.primitive.name in names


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
        self._opening: Block | None = None

    def is_invariant(self, value: Value) -> bool:
        return isinstance(value, Const) or (
            isinstance(value, Temp | Local) and not self.changes[value] and value not in self.addressed)

    def counted(self) -> tuple[Temp, Value] | None:
        """The counter and its limit, if `iteration.Counting` made the loop with a step of one."""
        match self.head.ops:
            case [ops.Call(arguments=[Temp() as counter, limit, Const(literal=1)]) as test,
                  ops.Branch(targets=[body, _])] if test.primitive.code == "{0} < {1}" and body in self.inside:
                return (counter, limit) if self.changes[counter] == 1 and self.is_invariant(limit) else None
        return None

    @property
    def opening(self) -> Block:
        """A block that runs whenever the loop is entered. It is added on first use."""
        if not self._opening:
            self._opening = Block(self.head.depth - 1, self.head.cold)
            self._opening.ops.append(ops.Goto(self.head))
            redirect(self.entries, self.head, self._opening)
        return self._opening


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
        self.addressed = {value for op in function.ops() if isinstance(op, ops.Call) for value in op.arguments
                          if "&{" in op.primitive.code or (isinstance(value, Local) and not op.primitive.pure)}
        self.loops: Sequence[Loop] = [loop for block in function.blocks if block.loop
                                      and (loop := Loop(self, block)).latches]

    def around(self, block: Block) -> list[Loop]:
        return [loop for loop in self.loops if block in loop.inside]
