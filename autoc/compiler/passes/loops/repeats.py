"""Divides once where a trip repeats a division, as `grid[(y + 1) % rows, x]` does for each neighbour in that row.

The C compiler would merge them, but not once they have the branches of `divisors` and `remainders`.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.lower.arithmetic import division_of
from autoc.compiler.passes.loops.ends import assignment, is_integer_arithmetic
from autoc.compiler.passes.loops.structure import Nest, is_alike
from autoc.compiler.semantics.types import Int


class _Numbering:
    """Values with equal numbers are equal. A path that starts with a copy of one goes on from where that is."""

    def __init__(self, nest: Nest, numbers: dict[object, int], before: _Numbering | None) -> None:
        self.nest, self.numbers = nest, numbers
        self.held: dict[Value, int] = dict(before.held) if before else {}
        self.results: dict[int, Temp] = dict(before.results) if before else {}  # of divisions

    def _number(self, key: object) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def _of(self, value: Value) -> int:
        if isinstance(value, Const):
            return self._number((value.code, value.type.declare()))
        if not isinstance(value, Temp | Local) or value in self.nest.addressed or "volatile" in value.type.declare():
            return self._number(object())
        return self.held.setdefault(value, self._number(object()))

    def follow(self, op: Op) -> Op:
        """The op, or a copy of an earlier result."""
        targets, operands = assignment(op)
        is_division = isinstance(op, ops.Call) and bool(division_of(op)) and not op.handler
        is_copy = isinstance(op, ops.Write | ops.Assign)
        if not (len(targets) == 1 and isinstance((target := targets[0]).type, Int) and not isinstance(target, Place)
                and (is_copy or is_division or is_integer_arithmetic(op))):
            for each in targets:
                self.held.pop(each, None)
            return op
        code = op.primitive.code if isinstance(op, ops.Call) else "{0}"
        number = self._of(operands[0]) if is_copy and is_alike(operands[0].type, target.type) else self._number(
            (code, target.type.declare(), *map(self._of, operands)))
        earlier = self.results.get(number)
        if is_division and earlier and self.held.get(earlier) == number:
            site, op = op.site, ops.Assign(op.results[0], earlier)
            op.site = site
        elif is_division:
            self.results[number] = op.results[0]
        self.held[target] = number
        return op


def merge_divisions(nest: Nest) -> bool:
    """Whether any was merged."""
    divisions = [op for op in nest.function.ops() if isinstance(op, ops.Call) and division_of(op)
                 and not isinstance(op.arguments[1], Const)]
    changed, numbers = False, dict[object, int]()
    at_end: dict[Block, _Numbering] = {}
    for block in nest.function.blocks if len(divisions) > 1 and not nest.function.parallel else ():
        sources = nest.predecessors[block]
        follows = len(sources) == 1 and all(op.handler is not block for op in sources[0].ops)
        at_end[block] = numbering = _Numbering(nest, numbers, at_end.get(sources[0]) if follows else None)
        before, block.ops = block.ops, list(map(numbering.follow, block.ops))
        changed |= before != block.ops
    return changed
