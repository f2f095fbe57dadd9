"""What specialising needs to know about a function's generic blocks before it starts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Temp, Value, Variable
from autoc.compiler.lower import primitives
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import rules
from autoc.compiler.semantics.types import VOID_POINTER


def operation(op: Op) -> str:
    return op.builtin or op.primitive.name if isinstance(op, ops.Call) else ""


def callee_of(op: Op) -> Value | None:
    return op.arguments[0] if isinstance(op, ops.Call) and op.primitive.name in ("call", "call method") else None


def include(module: Module, header: str) -> None:
    """Ask for one of the runtime's headers that few modules need."""
    if (line := f'#include "{header}"') not in module.program.preamble:
        module.program.preamble.append(line)


def credit_of(module: Module, function: Function) -> Const:
    return Const(f"&{module.static('int64_t {} = AC_FIRST_CREDIT', function)}", VOID_POINTER)


def natural_loop(head: Block, latches: list[Block], sources: dict[Block, list[Block]]) -> set[Block]:
    """The blocks that lead from a loop's head to those that jump back to it."""
    members, pending = {head}, list(latches)
    while pending:
        if (block := pending.pop()) not in members:
            members.add(block)
            pending += sources[block]
    return members


class Survey:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.live = flow.Liveness(function)
        self.users: dict[Value, list[Op]] = {}
        self.made_by: dict[Value, Op] = {}
        self.likely_ops = set(Likely(function, handlers=True).ops())
        self.on_arrays: set[Op] = set()  # what takes and gives raw numbers if `arrays` rewrites it
        self.in_loops: set[Temp] = set()  # the temporaries that are alive at the head of a loop
        for block in function.blocks:
            if block.loop:
                self.in_loops |= self.live.on_entry[block]
            for op in block.ops:
                for result in op.results:
                    self.made_by[result] = op
                for temp in op.uses():
                    self.users.setdefault(temp, []).append(op)
        self.pointed_into = {kept for op in function.ops() for result in op.results for kept in result.keeps}
        # Leaving can read these again instead of taking them along. A callee may have to be replaced.
        self.steady = {temp: variable for temp, variable in flow.steady_loads(function, self.live).items()
                       if not any(callee_of(op) is temp for op in self.users.get(temp, ()))}

    def uses_of(self, variable: Variable) -> list[tuple[Temp, Op]]:
        return [(temp, op) for temp, load in self.made_by.items()
                if isinstance(load, ops.Load) and load.variable is variable and isinstance(temp, Temp)
                for op in self.users.get(temp, ())]

    def is_arithmetic(self, op: Op, operand: Value) -> bool:
        """Whether the op takes this operand as a number, and does not pass it on."""
        name = operation(op)
        if op in self.on_arrays:
            return name == "tuple" or operand is not op.arguments[0]
        if name in ("item", "set item", "slice"):
            return operand is not op.arguments[0] and (name == "slice" or op.arguments.count(operand) == 1
                                                       and operand is op.arguments[1])
        return name in rules.TAKE_NUMBERS

    def worth_unboxing(self, wanted: Sequence[Variable] = ()) -> list[Variable]:
        useful = dict.fromkeys(wanted)
        excluded: set[Variable] = set()
        for op in self.function.ops():
            sources = [(value, self.made_by.get(value)) for value in op.arguments]
            read = [(value, source.variable) for value, source in sources if isinstance(source, ops.Load)]
            if isinstance(op, ops.Call) and op.primitive is primitives.IS and len(op.uses()) == 2:
                excluded.update(variable for _, variable in read)
            elif isinstance(op, ops.Load) and op.quiet:
                excluded.add(op.variable)
            elif isinstance(op, ops.Store) and any(isinstance(source, ops.Assign) or source in self.on_arrays or (
                    source and operation(source) in rules.GIVE_NUMBERS) for _, source in sources):
                useful[op.variable] = None
            else:
                useful |= {variable: None for value, variable in read if self.is_arithmetic(op, value)}
        return [variable for variable in useful if variable.guess and variable not in excluded
                and rules.KINDS[variable.guess] not in rules.RECORDS]


class Likely:
    """The part of a function that specialised code has. Without `handlers`, it also leaves out what is cold."""

    def __init__(self, function: Function, handlers: bool) -> None:
        self.handlers = handlers
        self.entries = Counter(function.blocks[:1])  # how many edges lead to each block
        self.blocks = []
        for block in function.blocks:
            if block in self.entries:
                self.blocks.append(block)
                self.entries.update(self.targets(block.terminator))
                if handlers:  # twice, since nothing that is known at an op holds in its handler
                    self.entries.update(2 * [op.handler for op in block.ops if op.handler])
        self.definitions = Counter(result for block in self.blocks for op in block.ops for result in op.results)

    def targets(self, op: ops.Terminator) -> tuple[Block, ...]:
        if isinstance(op, ops.Branch) and (op.rare or (not self.handlers and op.targets[1].cold > op.targets[0].cold)):
            return op.targets[:1]
        return op.targets

    def ops(self) -> list[Op]:
        return [op for block in self.blocks for op in block.ops]

    def run_from(self, block: Block) -> list[Op]:
        """The ops that always follow one another from the start of a block."""
        run = list(block.ops)
        while len(targets := self.targets(block.terminator)) == 1 and self.entries[targets[0]] == 1:
            block = targets[0]
            run += block.ops
        return run

    def innermost_loops(self) -> list[set[Block]]:
        position = {block: index for index, block in enumerate(self.blocks)}
        sources: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for target in self.targets(block.terminator):
                sources[target].append(block)
        loops = [natural_loop(head, [block for block in sources[head] if position[block] >= position[head]], sources)
                 for head in self.blocks if head.loop]
        return [blocks for blocks in loops if sum(block.loop for block in blocks) == 1]

    def returning(self) -> list[Block]:
        """The blocks from which the function can still return."""
        found: set[Block] = set()
        size = -1
        while size != len(found):
            size = len(found)
            found.update(block for block in reversed(self.blocks) if isinstance(block.terminator, ops.Return)
                         or not found.isdisjoint(self.targets(block.terminator)))
            found.update(block for block in self.blocks if block.loop)  # even one that only an exception ends
        return [block for block in self.blocks if block in found]
