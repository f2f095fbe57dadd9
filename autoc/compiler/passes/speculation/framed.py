"""The specialised copy inside a function. Both copies are one control-flow graph, so `try`, generators and reference
counting need nothing special. Generic code tries to come back at the head of each loop.

An unboxed variable is a C temporary. Each store also goes to `_N`, from which the runtime can box it at any time: on
leaving, for a traceback, or for a callee that looks at this frame.
"""

from __future__ import annotations

from collections.abc import Mapping

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, Variable
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.hoisting import hoist
from autoc.compiler.passes.speculation.remainders import remainder_of
from autoc.compiler.passes.speculation.specialiser import Specialiser, member_of
from autoc.compiler.passes.speculation.survey import Likely, Survey, operation
from autoc.compiler.passes.speculation.twins import Twins
from autoc.compiler.semantics.types import BINT, INT, OBJECT

_LEAVE = Primitive("leave", "ac_number_leave(_V, _N, &_layout)", None, NEGATIVE, pure=True)
_OPS_PER_GAIN = 16  # where the import waits for the C compiler, a second copy must be mostly arithmetic
_MAY_RETURN = "({0}++ < 32 || !({0} & 63))"  # code that keeps missing stays generic for most of its trips
_VARIABLE_BOXES = {"i": "ac_box_variable_int", "d": "ac_box_variable_float", "u": "ac_number_box_unsigned",
                   "m": "ac_box_variable_real", "x": "ac_box_variable_real", "k": "ac_box_variable_whole"}


class Landings:
    """The places where generic code can be entered in the middle of a block."""

    def __init__(self) -> None:
        self.blocks: dict[Op, Block] = {}

    def at(self, op: Op) -> Block:
        return self.blocks.get(op) or self.blocks.setdefault(op, Block())

    def split(self, generic: list[Block]) -> None:
        for block in generic:
            current, steps, block.ops = block, block.ops, []
            for op in steps:
                if landing := self.blocks.get(op):
                    landing.depth, landing.cold = block.depth, block.cold
                    current.ops.append(ops.Goto(landing))
                    current = landing
                current.ops.append(op)


class Framed(Specialiser):
    def __init__(self, module: Module, survey: Survey, twins: Twins | None, landings: Landings) -> None:
        function = survey.function
        super().__init__(module, survey, Likely(function, handlers=True), function, twins, survey.worth_unboxing())
        self.landings = landings
        self.places = {variable: f"_N[{index}]" for index, variable in enumerate(self.numbers)}
        self.misses = function.temp(INT)
        self.refusals: dict[Block, Block] = {}  # for when hoisted guards fail on the way back into an inner loop
        self.remainders: dict[Block, Block | None] = {}

    def build(self) -> Block | None:
        """The block to start in; None if the copy would gain nothing."""
        entry = self.block
        self.add(ops.Assign(self.misses, Const("0", INT)))
        generic = self.function.blocks[0]
        numbers = {}
        for variable in self.function.bound_on_entry:
            if variable in self.numbers:
                self.add(ops.Load(argument := self.function.temp(OBJECT), variable))
                numbers[variable] = self.number(argument, rules.KINDS[variable.guess], generic)
        for variable, number in numbers.items():
            self.set_number(variable, number)
        self.specialise()
        hoist(self)
        self.refusals = {head: self.exit(head.ops[0]) for head, loop in self.loops.items() if loop.enclosing}
        if self.accesses and self.function.frame:  # no import waits for the further copies
            self.remainders = {head: remainder_of(self, self.loops[head], self.misses) for head in self.refusals}
        looping = 0 if self.function.frame else sum(len(block.ops) for block in self.likely.blocks if block.depth)
        return entry if self.gains * _OPS_PER_GAIN > looping or not self.exits else None

    def finish(self, generic: list[Block]) -> None:
        """After the generic blocks have been split at their landings."""
        for block in generic:
            if block in self.loops:
                self._add_way_back(block)
        self.function.numbers = [(variable, rules.KINDS[variable.guess]) for variable in self.numbers]

    def _recorded(self, variable: Variable) -> Place:
        record, kind = self.places[variable], rules.KINDS[variable.guess]
        code, held = member_of(record, kind), rules.TYPES[kind]
        return Place(f"({held.declare()}){{{{{code}, {record}.flavour}}}}" if kind in rules.PLAIN else code, (), held)

    def bound_test(self, variable: Variable) -> Value:
        return Place(f"{self.places[variable]}.bound", (), BINT)

    def set_number(self, variable: Variable, number: Value | None, box: Value | None = None) -> None:
        if number is None:
            self.add(ops.Call(c_operation(f"{self.places[variable]}.bound = 0", None, "unset number"), []))
        else:
            self.add(ops.Assign(self.numbers[variable], number))
            self.write_through(self.places[variable], number)
        if box or number is None:
            self.add(ops.Store(variable, box))

    def boxing(self, value: Value, into: Temp) -> ops.Call:
        origin, raw = self.origins.get(value), self.raw[value]
        function = _VARIABLE_BOXES.get(rules.kind_of_type(raw.type))
        if origin is None or function is None:
            return super().boxing(value, into)
        return ops.Call(Primitive("box variable", f"{function}(&_V[{origin.slot}], {{0}})", pure=True), [raw], [into])

    def route_failure(self, op: Op) -> None:
        op.handler = self.copy_of(self.op.handler) if self.op.handler else self.function.failure

    def prepare_call(self, callee: Value, always: bool = False) -> None:
        if self.numbers and self.function.frame:
            code = "ac_frame_show(&_F)" if always else "ac_show_to(&_F, {0})"
            self.add(ops.Call(Primitive("show", code, None, None, pure=True), [callee]))

    def admit(self, op: Op) -> bool:
        if operation(op) in ("call", "call method", "call star"):
            self.prepare_call(self.value(op.arguments[0]))
        return True

    def new_exit(self, op: Op, replaced: Mapping[Value, Value]) -> Block:
        block, live = Block(cold=True), self.survey.live
        boxings: list[Op] = []
        reloads: list[Op] = []
        for temp in flow.newest_first(live.before[op]):
            if temp in replaced or temp in self.aliases:
                block.ops.append(ops.Assign(temp, replaced.get(temp) or self.aliases[temp]))
            elif temp in self.raw and temp in self.survey.steady:
                reloads.append(ops.Load(temp, self.survey.steady[temp]))
            elif temp in self.raw:
                boxings.append(self.boxing(temp, temp))
        for step in [*boxings, *[ops.Call(_LEAVE, [])] * bool(self.numbers)]:
            if isinstance(step, ops.Call) and step.primitive.fails:
                step.handler, step.site = self.function.failure, op.site
            block.ops.append(step)
        block.ops += [*reloads, ops.Goto(self.landings.at(op))]
        return block

    def _add_way_back(self, head: Block) -> None:
        if any(temp in self.raw or temp in self.aliases for temp in self.survey.live.on_entry[head]):
            return
        stay, back = Block(cold=True), Block(cold=True)
        stay.ops, head.ops, self.block = head.ops, [], head
        code = _MAY_RETURN + " && ac_number_enter(_V, _N, &_layout)" * bool(self.numbers)
        head.ops.append(ops.Branch(self.compute(code, BINT, self.misses), back, stay))
        for variable, temp in self.numbers.items():
            back.ops.append(ops.Assign(temp, self._recorded(variable)))
        for op in [op.copy() for block in self.loops[head].enclosing for op in block.ops[:-1]]:
            op.handler = op.handler and self.refusals[head]
            back.ops.append(op)
        back.ops.append(ops.Goto(self.remainders.get(head) or self.copies[head]))
