"""Puts the code of a small C function in place of a call of it. `helpers` says which.

Its variables become temporaries, and a mere copy of one that is set once is that one.
"""

from __future__ import annotations

import copy
from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import ALWAYS, TRUE, Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.lower import windows
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.ends import assignment
from autoc.compiler.passes.loops.structure import copies_of, is_alike, leaves, renamed
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.types import Pointer

_PASS_ON = Primitive("pass failure on", "(void)0", None, ALWAYS, pure=True, gil=False)
_CHECK_BOUND = Primitive("check", "!{0}", None, TRUE, pure=True, gil=False, error="ac_memview_unbound()")


class Expansion:
    def __init__(self, function: Function, helper: Function, call: ops.Call) -> None:
        self.function, self.helper, self.call = function, helper, call
        self.block = next(block for block in function.blocks if call in block.ops)
        self.sets = Counter([*helper.parameters, *(target for op in helper.ops() for target in assignment(op)[0])])
        self.names: dict[Value, Value] = {}
        self.parts: dict[tuple[object, ...], Value] = {}  # of the memoryviews that were only made for the call
        self.kept = tuple(temp for value in call.arguments[1:] for temp in value.temps()
                          if temp.owned and temp not in function.parameters)
        read: set[Value] = set()
        self.zeroed = dict.fromkeys(helper.locals)  # those that may be read before they are set
        for op in helper.blocks[0].ops:
            targets, operands = assignment(op)
            read.update(operands)
            self.zeroed = {local: None for local in self.zeroed if local not in targets or local in read}
        self.sets.update(self.zeroed.keys())

    def _temp(self, old: Temp | Local) -> Temp:
        made = self.function.temp(old.type if old.is_object else old.type.qualified(False))
        if isinstance(old, Temp):
            made, number = copy.copy(old), made.number
            made.number = number
            made.keeps = tuple(temp for kept in old.keeps for temp in self._name(kept).temps() if temp.is_object)
        if isinstance(made.type, Pointer) or made.borrowed:
            made.keeps += self.kept
        return made

    def _name(self, value: Value) -> Value:
        if isinstance(value, Temp | Local) and value not in self.names:
            self.names[value] = self._temp(value)
        return self.names.get(value, value)

    def _value(self, value: Value) -> Value:
        part = self.parts.get((value.template, *value.operands)) if isinstance(value, Place) else None
        return part or renamed(value, self._name)

    def _copy(self, target: Value, value: Value) -> Op:
        temp = self._name(target)
        assert isinstance(temp, Temp)
        return ops.Assign(temp, value)

    def _take_apart(self, parameter: Temp, window: Value) -> None:
        """A view that is lent to the call goes as its parts, if the helper only reads those."""
        found = next(((block, op) for block in self.function.blocks for op in block.ops if window in op.results), None)
        if not (found and isinstance(maker := found[1], ops.Call) and isinstance(window.type, MemoryView)
                and maker.primitive.code.startswith("ac_pass_slice(")):
            return
        parts = windows.parts_in(parameter, window.type)
        places = [place.template for place in (parts.lease, parts.data, *parts.axes) if isinstance(place, Place)]
        uses = [value for op in self.helper.ops() for value in op.arguments if parameter in leaves(value)]
        if not all(isinstance(value, Place) and value.template in places for value in uses) or any(
                window in op.uses() for op in self.function.ops() if op is not self.call):
            return
        copies = [self._temp(Local("part", argument.type, 0)) for argument in maker.arguments]
        made: list[Op] = list(map(ops.Assign, copies, maker.arguments))
        if "ac_lease_or_none" in maker.primitive.code:
            made[0] = ops.Call(c_operation("ac_lease_or_none({0})", windows.LEASE), maker.arguments[:1], copies[:1])
        else:
            made.append(ops.Call(_CHECK_BOUND, copies[:1]))
            made[-1].handler, made[-1].site = maker.handler, maker.site
        index = found[0].ops.index(maker)
        found[0].ops[index:index + 1] = made
        self.names[parameter] = Const("NULL", parameter.type)  # so that nothing keeps the whole
        self.parts |= {(place, parameter): part for place, part in zip(places, copies, strict=True)}

    def _rewritten(self, op: Op, following: Block) -> list[Op]:
        call = self.call
        if isinstance(op, ops.Return):
            return [*map(ops.Assign, call.results, map(self._value, op.arguments)), ops.Goto(following)]
        if isinstance(op, ops.Fail):
            failing = ops.Call(_PASS_ON, [])
            failing.handler, failing.site = call.handler, call.site
            return [failing, ops.Unreachable()]
        targets, operands = assignment(op)
        if not isinstance(op, ops.Assign | ops.Write) or isinstance(target := targets[0], Place):
            op.arguments = tuple(map(self._value, op.arguments))
            op.results = tuple(temp for temp in map(self._name, op.results) if isinstance(temp, Temp))
            return [op]
        source = self._value(operands[0])
        is_plain = not (isinstance(source, Place) or target.is_object or (isinstance(target, Temp) and target.keeps))
        if is_plain and self.sets[target] == 1 and self.sets[operands[0]] <= 1 and is_alike(source.type, target.type):
            self.names[target] = source
            return []
        made = self._copy(target, source)
        made.site = op.site
        return [made]

    def run(self) -> None:
        helper, call, block = self.helper, self.call, self.block
        opening = [self._copy(local, Const("0", local.type, 0)) for local in self.zeroed]
        for parameter, argument in zip(helper.parameters, call.arguments[1:], strict=True):
            if parameter.is_object:
                self.names[parameter] = argument
                self._take_apart(parameter, argument)
            else:
                opening.append(self._copy(parameter, argument))
        index, following = block.ops.index(call), Block(block.depth, block.cold)
        twins = copies_of(helper.blocks)
        for twin in twins.values():
            twin.depth = 0 if twin.cold else block.depth
            twin.ops = [new for op in twin.ops for new in self._rewritten(op, following)]
        # With no more blocks than it needs, since some passes look only at the first of a trip.
        following.ops, first = block.ops[index + 1:], twins[helper.blocks[0]]
        returning = [twin for twin in twins.values() if twin.terminator.targets == (following,)]
        if len(returning) == 1:
            returning[0].ops[-1:] = following.ops
        block.ops[index:] = [*opening, *first.ops]
