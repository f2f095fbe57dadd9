"""Writes out the calls that a loop makes of small C functions over numbers, such as `clamp` and `square`.

The C compiler would inline them too, but the other passes could not see what the loop does.
"""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.passes.loops.ends import assignment
from autoc.compiler.passes.loops.structure import copies_of, is_call
from autoc.compiler.passes.loops.terms import is_real

_MOST_OPS, _MOST_ADDED = 80, 1000  # in a helper; to a function
_DEEPEST_CALL = 3


def _is_plain(op: Op) -> bool:
    """It cannot fail, and touches no memory."""
    if isinstance(op, ops.Call):
        if op.handler or not op.primitive.pure or not is_call(op, "c", "not", "call C") or "&{" in op.primitive.code:
            return False
    elif not (isinstance(op, ops.Goto) or (isinstance(op, ops.Assign | ops.Write | ops.Branch | ops.Return)
                                           and op.arguments)):
        return False
    values = (*op.arguments[is_call(op, "call C"):], *op.results)
    return all(is_real(value.type) and not isinstance(value, Place) and "volatile" not in value.type.declare()
               for value in values)


class Helpers:
    def __init__(self, functions: list[Function]) -> None:
        self.by_name = {function.c_name: function for function in functions}
        self.suitable: dict[str, bool] = {}

    def _helper(self, op: Op, depth: int) -> Function | None:
        helper = self.by_name.get(op.callee or "") if isinstance(op, ops.Call) and is_call(op, "call C") else None
        if not (helper and isinstance(op, ops.Call)) or op.handler or len(op.results) != 1 or depth == _DEEPEST_CALL:
            return None
        if helper.c_name not in self.suitable:
            self.suitable[helper.c_name] = False  # if it recurses
            self.suitable[helper.c_name] = self._prepare(helper, depth)
        fits = len(op.arguments) == 1 + len(helper.parameters) and op.primitive.code == "{{0}}({})".format(
            ", ".join(f"{{{index}}}" for index in range(1, len(op.arguments))))
        return helper if fits and self.suitable[helper.c_name] else None

    def _prepare(self, helper: Function, depth: int) -> bool:
        if helper.has_loops() or helper.has_macro_loops or helper.with_gil or helper.heading or not (
                is_real(helper.returns) and all(is_real(each.type) for each in (*helper.parameters, *helper.locals))):
            return False
        self.write_out(helper, 0, depth + 1)
        return sum(1 for _ in helper.ops()) <= _MOST_OPS and all(map(_is_plain, helper.ops()))

    def write_out(self, function: Function, least_depth: int = 1, depth: int = 0) -> None:
        added, pending = 0, [block for block in function.blocks if block.depth >= least_depth and not block.cold]
        for block in pending:
            found = next(((index, helper) for index, op in enumerate(block.ops)
                          if (helper := self._helper(op, depth))), None)
            if found and added < _MOST_ADDED:
                pending.append(_Expansion(function, found[1]).replace(block, found[0]))
                added += sum(1 for _ in found[1].ops())
        if added:
            flow.prune(function)


class _Expansion:
    """The helper's variables become temporaries, and a mere copy of one that is set once is that one."""

    def __init__(self, function: Function, helper: Function) -> None:
        self.function, self.helper = function, helper
        self.sets = Counter([*helper.parameters, *(target for op in helper.ops() for target in assignment(op)[0])])
        self.renamed: dict[Value, Value] = {}
        seen: set[Value] = set()
        self.set_first: set[Value] = set()  # the variables that need not start as zero
        for op in helper.blocks[0].ops:
            targets, operands = assignment(op)
            seen.update(operands)
            self.set_first.update(target for target in targets if target not in seen)
        self.sets.update(local for local in helper.locals if local not in self.set_first)

    def _value(self, value: Value) -> Value:
        if isinstance(value, Temp | Local) and value not in self.renamed:
            self.renamed[value] = self.function.temp(value.type.qualified(False))
        return self.renamed.get(value, value)

    def _copy(self, target: Value, value: Value) -> list[Op]:
        temp = self._value(target)
        assert isinstance(temp, Temp)
        return [ops.Assign(temp, value)]

    def _rewritten(self, op: Op, result: Temp, following: Block) -> list[Op]:
        if isinstance(op, ops.Return):
            return [ops.Assign(result, self._value(op.arguments[0])), ops.Goto(following)]
        if not isinstance(op, ops.Assign | ops.Write):
            op.arguments = tuple(map(self._value, op.arguments))
            op.results = tuple(temp for temp in map(self._value, op.results) if isinstance(temp, Temp))
            return [op]
        (target,), (source,) = assignment(op)
        if self.sets[target] == 1 and self.sets[source] <= 1 and source.type.same(target.type):
            self.renamed[target] = self._value(source)
            return []
        return self._copy(target, self._value(source))

    def replace(self, block: Block, index: int) -> Block:
        """Put the helper in place of the call at this index. Gives the block with what comes after."""
        helper, call, following = self.helper, block.ops[index], Block(block.depth, block.cold)
        following.ops, block.ops = block.ops[index + 1:], block.ops[:index]
        for parameter, argument in zip(helper.parameters, call.arguments[1:], strict=True):
            block.ops += self._copy(parameter, argument)
        for local in helper.locals:
            block.ops += self._copy(local, Const("0", local.type, 0)) if local not in self.set_first else []
        twins = copies_of(helper.blocks)
        for twin in twins.values():
            twin.depth = block.depth
            twin.ops = [new for op in twin.ops for new in self._rewritten(op, call.results[0], following)]
            for op in twin.ops:
                op.site = call.site
        block.ops.append(ops.Goto(twins[helper.blocks[0]]))
        return following
