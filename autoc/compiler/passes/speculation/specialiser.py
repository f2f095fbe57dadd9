"""Makes a specialised copy of a function's likely blocks, op by op.

A temporary of the generic code may exist here only as a raw number, or as another value. A guard leaves for the
*checkpoint*: the earliest op since which nothing has had an effect, so that many guards share one exit.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, Variable, literal_of
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.survey import Likely, Survey, operation
from autoc.compiler.semantics.constants import c_number
from autoc.compiler.semantics.types import OBJECT, VOID_POINTER, Pointer, Struct, Type

if TYPE_CHECKING:
    from autoc.compiler.passes.speculation.twins import Twins

_CLASS = Pointer(Struct("type", "PyTypeObject"))
Rewrite = Callable[["Specialiser", ops.Call], bool]
_REWRITES: dict[str, list[Rewrite]] = {}


def rewrites(*names: str) -> Callable[[Rewrite], Rewrite]:
    """Register a function that specialises these operations, or else returns False having added nothing.

    Those that are registered later are tried first.
    """
    def register(rewrite: Rewrite) -> Rewrite:
        for name in names:
            _REWRITES.setdefault(name, []).insert(0, rewrite)
        return rewrite
    return register


class Shape(NamedTuple):
    """Where an object keeps some of its attributes."""

    entry: Temp
    fields: Temp
    names: tuple[str, ...]
    writable: bool


class Field(NamedTuple):
    number: Value
    box: Value | None  # the address of the float that holds it


class Access(NamedTuple):
    """Of an item of an array, along its last axis."""

    c_type: str
    held: Type  # what can hold the item
    row: Value
    position: Value
    stride: Value


class Loop(NamedTuple):
    head: Block  # the generic one
    latches: list[Block]
    enclosing: list[Block]  # the blocks with what has been hoisted out of the loops around it, outermost first


def guard_op(condition: str, operands: Sequence[Value], miss: Block, result: Temp | None = None,
             reads: str | None = None, writes: str | None = None) -> ops.Call:
    """Goes on only if the condition holds, which may set `result` as {r}."""
    primitive = Primitive("guard", condition.replace("{r}", "{r0}"), None, "!({r})", pure=writes is None, gil=False,
                          reads=reads, writes=writes)
    op = ops.Call(primitive, operands, [result] if result else [])
    op.handler, op.quiet = miss, True
    return op


def member_of(record: str, kind: str) -> str:
    """Where an AcNumber keeps a value of this kind."""
    return f"{record}.{'d' if kind in 'dmx' else 'i'}"


def zero(kind: Type) -> Const:
    return Const(f"({kind.declare()}){{0}}", kind)


class Facts:
    """What is known at one point of specialised code."""

    def __init__(self) -> None:
        self.checkpoint: Op | None = None  # None just after an effect
        self.read: set[Variable] = set()  # the unboxed variables that have been read since the checkpoint
        self.unboxed: dict[Value, Value] = {}
        self.boxes: dict[Value, Value] = {}
        # These hold until unknown code may have run. An object is known by its variable, if it was read from one.
        self.shapes: dict[object, Shape] = {}
        self.fields: dict[tuple[object, str], Field] = {}
        self.peeked: set[Value] = set()  # what something else certainly keeps alive
        self.ignores_underflow = False
        self.unchecked: set[Value] = set()  # what has been peeked at since the last write

    def copy(self) -> Facts:
        twin = Facts()
        twin.__dict__ = {name: value.copy() if isinstance(value, dict | set) else value
                         for name, value in vars(self).items()}
        return twin

    def forget_objects(self) -> None:
        self.shapes, self.fields, self.peeked, self.unchecked = {}, {}, set(), set()
        self.ignores_underflow = False


class Specialiser:
    is_quick = False

    def __init__(self, module: Module, survey: Survey, likely: Likely, function: Function, twins: Twins | None,
                 unboxed: Sequence[Variable]) -> None:
        """`function` is the one that the copy will be part of."""
        self.module, self.guesses, self.survey, self.likely = module, module.guesses, survey, likely
        self.function, self.twins = function, twins
        self.numbers = {variable: function.temp(rules.TYPES[rules.KINDS[variable.guess]]) for variable in unboxed}
        self.raw: dict[Value, Value] = {}  # object temporaries that exist only as numbers
        self.aliases: dict[Value, Value] = {}  # temporaries that exist as other values
        self.origins: dict[Value, Variable] = {}  # the variable that a raw one was read from
        self.had_boxes: set[Value] = set()  # raw ones that are objects in generic code before they are used
        self.assumed: set[Value] = set()  # callees that have been checked before the function began
        self.own_methods: set[Value] = set()  # callees that are certain to be functions of this module
        self.parts: dict[Value, list[Value]] = {}  # of raw tuples of indexes, and of rows
        self.fault_checks: dict[Value, Op] = {}  # the guard after the operation of NumPy's that gave each
        self.gains = 0
        # For hoisting: the polls and stores that can leave instead of running code, and for where; those that do so.
        self.removable: dict[Op, Op] = {}
        self.guarded: set[Op] = set()
        self.likely_anywhere: set[Op] = set()
        self.copies_of_variables: set[Temp] = set()
        self.accesses: dict[Op, Access] = {}
        self.loops: dict[Block, Loop] = {}
        self.copies: dict[Block, Block] = {}
        self.exits: dict[Op, Block] = {}
        self.inherited: dict[Block, Facts] = {}
        self.facts = Facts()
        self.block = Block()
        self.op = Op()
        self.ahead: list[Op] = []  # the ops that are sure to follow this one, last first

    # What the two kinds of copy do differently

    def new_exit(self, op: Op, replaced: Mapping[Value, Value]) -> Block:
        """A block that goes on in the generic copy of `op`, with other values for the temporaries in `replaced`."""
        raise NotImplementedError

    def state(self) -> list[Temp]:
        """The temporaries that stand for variables."""
        return list(self.numbers.values())

    def bound_test(self, variable: Variable) -> Value:
        raise NotImplementedError

    def set_number(self, variable: Variable, number: Value | None, box: Value | None = None) -> None:
        """Bind or unbind an unboxed variable. `box` is the object that the number came from."""
        raise NotImplementedError

    def boxing(self, value: Value, into: Temp) -> ops.Call:
        return ops.Call(rules.BOXES[rules.kind_of_type(self.raw[value].type)], [self.raw[value]], [into])

    def route_failure(self, op: Op) -> None:
        """Give a handler to an op that stands for the current one."""
        raise NotImplementedError

    def own(self, temp: Temp) -> Temp:
        """The temporary that stands for a generic one as it is."""
        return temp

    def prepare_call(self, callee: Value, always: bool = False) -> None:
        """Before a call that may look at this frame."""

    def admit(self, op: Op) -> bool:
        """Prepare for an op that is copied unchanged; False if the block has left instead."""
        return True

    # Adding ops

    @property
    def node(self) -> ast.AST:
        return self.op.site.node or ast.Pass()

    def add(self, op: Op, fails: bool = False) -> None:
        op.site = self.op.site
        if fails:
            self.route_failure(op)
        self.block.ops.append(op)

    def new_block(self, cold: bool = False) -> Block:
        return Block(self.block.depth, self.block.cold or cold)

    def end(self, terminator: ops.Terminator, following: Block) -> None:
        self.add(terminator)
        self.block = following

    def compute(self, code: str, kind: Type, *operands: Value, reads: str | None = None) -> Temp:
        result = self.function.temp(kind)
        self.add(ops.Call(c_operation(code, kind)._replace(reads=reads), operands, [result]))
        return result

    def address(self, box: Value) -> Temp:
        """An object that this code neither holds nor counts as in use."""
        return self.compute("(void *){0}", VOID_POINTER, box, reads="")

    def exit(self, op: Op | None = None) -> Block:
        op = op or self.facts.checkpoint or self.op
        return self.exits.get(op) or self.exits.setdefault(op, self.new_exit(op, {}))

    def guard(self, condition: str, operands: Sequence[Value], result: Temp | None = None, miss: Block | None = None,
              reads: str | None = None, writes: str | None = None, anywhere: bool = False) -> None:
        """`anywhere` says that the condition is as likely to hold on paths that do not come here."""
        self.add(op := guard_op(condition, operands, miss or self.exit(), result, reads, writes))
        if anywhere:
            self.likely_anywhere.add(op)

    def attempt(self, name: str, code: str, kind: Type, operands: Sequence[Value], borrows: bool = False,
                reads: str | None = None) -> Temp:
        """A pointer or object, or a miss if that is NULL."""
        result = self.function.temp(kind)
        if kind is not OBJECT:
            result.keeps = tuple(temp for operand in operands for temp in operand.temps() if temp.is_object)
        primitive = Primitive(name, code, kind, pure=borrows or kind is not OBJECT, borrows=borrows, reads=reads)
        self.add_quiet(ops.Call(primitive, operands, [result]), None)
        return result

    def add_quiet(self, op: Op, miss: Block | None) -> None:
        op.handler, op.quiet = miss or self.exit(), True
        self.add(op)

    def write_through(self, record: str, number: Value) -> None:
        """Store a variable's number in an AcNumber."""
        bound = isinstance(self.op, ops.Store) and self.op.rebinds
        kind = rules.kind_of_type(number.type)
        code = f"{member_of(record, kind)} = {{0}}"
        code += f".value, {record}.flavour = {{0}}.flavour" * (kind in rules.PLAIN)
        self.add(ops.Call(c_operation(code + f", {record}.bound = 1" * (not bound), None, "set number"), [number]))

    def note_effect(self, runs_code: bool = True) -> None:
        self.facts.checkpoint = None
        if runs_code:
            self.facts.forget_objects()

    def note_write(self, place: str) -> None:
        facts = self.facts
        facts.checkpoint, facts.unchecked = None, set()
        facts.fields = {key: known for key, known in facts.fields.items() if place not in (key[1], ops.ANYWHERE)}

    def note_gain(self, in_arithmetic: bool = False) -> None:
        self.gains += bool(self.survey.function.frame or (self.block.depth and in_arithmetic))

    # Values

    def _known_number(self, value: Value) -> Value | None:
        return self.raw.get(value) or self.facts.unboxed.get(value)

    def kind(self, value: Value) -> str:
        """What a value is known or guessed to be."""
        if known := self._known_number(value):
            return rules.kind_of_type(known.type)
        alias = self.aliases.get(value)
        if isinstance(alias, Const):
            return self.kind(alias)
        if isinstance(value, Temp):
            return rules.KINDS.get(value.guess, "o") if value.is_object else "o"
        return rules.kind_of_literal(literal_of(value)) if value.is_object else "o"

    def number(self, value: Value, kind: str, miss: Block | None = None) -> Value:
        """The value unboxed, guarding that it is exactly of this kind."""
        known, alias = self._known_number(value), self.aliases.get(value, value)
        if isinstance(alias, Const) and kind in rules.PLAIN and self.kind(value) in "idb":
            known = self.number(value, self.kind(value), miss)
        if known and (converted := rules.SAME_NUMBER.get((self.kind(value), kind))):
            self.guard(converted, [known], result := self.function.temp(rules.TYPES[kind]), miss, reads="")
            return result
        if (known or isinstance(alias, Const)) and self.kind(value) != kind:
            if kind == "u" and self.kind(value) == "i" and isinstance(small := literal_of(alias), int) and small >= 0:
                return Const(c_number(small), rules.TYPES[kind], small)
            self.guard("0", [], miss=miss)
            return zero(rules.TYPES[kind])
        if known:
            return known
        if isinstance(literal := literal_of(alias), int | float):
            wide = isinstance(literal, int) and kind == "w" and f"AC_WIDE({literal >> 64}ULL, {literal % 2**64}ULL)"
            return Const(wide or c_number(literal), rules.TYPES[kind], literal)
        result = self.function.temp(rules.TYPES[kind])
        if kind in rules.RECORDS:  # unlike a number, it may change
            self.guard(rules.UNBOXES[kind], [source := self.value(value)], result, miss)
            result.keeps = tuple(temp for temp in source.temps() if temp.is_object)
            return result
        self.guard(rules.UNBOXES[kind], [self.value(value)], result, miss, reads="")
        self.facts.unboxed[value] = result
        return result

    def moved(self, value: Value, kind: str) -> Value:
        """A number that goes on without the box it may have had. Only a NaN can tell, as in `x in [x]`."""
        number = self.number(value, kind)
        if kind in rules.NOT_NAN and (value in self.had_boxes or value not in self.raw) and not isinstance(
                number, Const):
            self.guard(rules.NOT_NAN[kind], [number], reads="")
        return number

    def index(self, value: Value) -> Value:
        """An int64 for what is only needed as an index."""
        if self.kind(value) == "k":
            return self.compute("{0}.value", rules.TYPES["i"], self.number(value, "k"), reads="")
        return self.number(value, "i") if value.is_object else self.value(value)

    def value(self, value: Value) -> Value:
        """What stands for a generic value where an object, or any C value, is needed."""
        if isinstance(value, Place):
            return Place(value.template, tuple(map(self.value, value.operands)), value.type)
        if value in self.raw:
            if value not in self.facts.boxes:
                op = self.boxing(value, self.function.temp(OBJECT))
                self.add(op, fails=op.primitive.fails is not None)
                self.facts.boxes[value], op.results[0].harmless = op.results[0], self.kind(value) in "idbuwm"
            return self.facts.boxes[value]
        return self.aliases.get(value) or (self.own(value) if isinstance(value, Temp) else value)

    def solid(self, value: Value) -> Value:
        """The same, for a guard that no scalar passes."""
        found = self.value(value)
        if isinstance(found, Temp) and found in self.facts.unchecked and self.survey.users[value][0] is self.op:
            found.solid = True
        return found

    def class_of(self, value: Value) -> Value:
        """For an elided record, this also checks that the class is still as it was."""
        kind = self.kind(value)
        if kind not in rules.RECORDS:
            return self.compute("Py_TYPE({0})", _CLASS, self.value(value), reads="")
        if not self.is_quick:
            self.guard(f"ac_is_elidable((PyObject *)_class{kind}.type, &_class{kind})", [], reads="")
        return Const(f"_class{kind}.type", _CLASS)

    def define(self, result: Temp, number: Value) -> None:
        if result.is_object:
            self.raw[result] = number
        else:
            self.aliases[result] = number

    def identity(self, value: Value) -> object:
        return self.survey.steady.get(value, value) if isinstance(value, Temp) else value

    # One op after another

    def copy_of(self, block: Block) -> Block:
        return self.copies.get(block) or self.copies.setdefault(block, Block(block.depth, block.cold))

    def specialise(self) -> None:
        """Go on from the current block with the function's first."""
        first = self.likely.blocks[0]
        self.add(ops.Goto(self.copy_of(first)))
        merged: set[Op] = set()
        for block in self.likely.blocks:
            if block in self.copies and block.ops[0] not in merged:
                self.block, self.facts = self.copies[block], self.inherited.pop(block, Facts())
                if block.loop:
                    self.loops[block] = Loop(block, [], [])
                self.ahead = self.likely.run_from(block)[::-1]
                merged.update(self.ahead)
                while self.ahead:
                    self._step(self.ahead.pop())

    def _step(self, op: Op) -> None:
        self.op, live = op, self.survey.live
        if self.facts.checkpoint is None:
            self.facts.checkpoint = op
            self.facts.read = {self.origins[temp] for temp in live.before[op] if temp in self.origins}
        if isinstance(op, ops.Goto | ops.Branch):
            self._jump(op)
        elif isinstance(op, ops.Load | ops.Store) and op.variable in self.numbers:
            self._load(op) if isinstance(op, ops.Load) else self._store(op)
        elif isinstance(op, ops.Assign):
            self._assign(op.results[0], op.arguments[0])
        elif not (isinstance(op, ops.Call) and any(rewrite(self, op) for rewrite in _REWRITES.get(operation(op), ()))):
            self.copy(op)
        for result in self.survey.pointed_into.intersection(op.results):
            if result in self.raw or result in self.aliases:  # a pointer keeps this very temporary alive
                self.add(ops.Assign(self.own(result), self.value(result)))
                self.raw.pop(result, None)
                self.aliases.pop(result, None)
                self.origins.pop(result, None)
                self.note_effect(runs_code=False)
        if dying := live.before[op] - live.after[op]:
            self._after_deaths(self.facts, dying.intersection(op.uses()) if op.handler else dying)

    def _after_deaths(self, facts: Facts, dying: flow.Temps) -> None:
        """The last reference to an object may go with its temporary, and its finaliser can do anything."""
        if any(temp.is_object and temp not in self.raw and temp not in facts.unboxed and temp not in self.survey.steady
               and temp not in facts.peeked for temp in dying):
            facts.checkpoint = None
            facts.forget_objects()

    def _jump(self, op: ops.Goto | ops.Branch) -> None:
        targets = self.likely.targets(op)
        condition = self.value(op.arguments[0]) if op.arguments else None
        if condition and len(targets) == 1:
            self.note_gain(in_arithmetic=True)
            if literal_of(condition) != 1:
                self.guard("{0}", [condition], reads="" if isinstance(condition, Temp) else None)
        if self.ahead:
            return
        for target in targets:
            if target in self.loops:
                self.loops[target].latches.append(self.block)
            if self.likely.entries[target] == 1:
                facts = self.inherited[target] = self.facts.copy()
                self._after_deaths(facts, self.survey.live.before[op] - self.survey.live.on_entry[target])
        copies = list(map(self.copy_of, targets))
        self.add(ops.Branch(condition, copies[0], copies[1]) if condition and copies[1:] else ops.Goto(copies[0]))

    def _load(self, op: ops.Load) -> None:
        if op.handler:
            self.guard("{0}", [self.bound_test(op.variable)])
        result, number = op.results[0], self.numbers[op.variable]
        self.add(ops.Assign(copy := self.function.temp(number.type), number))
        self.raw[result], self.origins[result] = copy, op.variable
        self.had_boxes.add(result)
        self.copies_of_variables.add(copy)
        self.facts.read.add(op.variable)

    def _store(self, op: ops.Store) -> None:
        if not op.arguments:
            self.set_number(op.variable, None)
        else:
            value, kind = op.arguments[0], rules.KINDS[op.variable.guess]
            keeps_box = not self.is_quick and value not in self.raw and kind != "b" and isinstance(value, Temp)
            number = (self.number if keeps_box else self.moved)(value, kind)
            self.set_number(op.variable, number, self.value(value) if keeps_box else None)
        if op.variable in self.facts.read or not op.arguments:
            self.note_effect(runs_code=False)
        else:  # generic code can simply store it again, over what leaving put there
            op.fresh = False

    def _assign(self, target: Temp, value: Value) -> None:
        single = self.likely.definitions[target] == 1 and target not in self.survey.in_loops
        if single and value in self.raw:
            if value in self.parts:
                self.parts[target] = self.parts[value]
            self.raw[target] = self.moved(value, self.kind(value)) if value in self.origins else self.raw[value]
            if value in self.had_boxes:
                self.had_boxes.add(target)
        elif target.guess and not single:
            number = self.moved(value, rules.KINDS[target.guess])
            raw = self.raw.get(target) or self.raw.setdefault(target, self.function.temp(number.type))
            self.add(ops.Assign(raw.temps()[0], number))
            self.note_effect(runs_code=False)
        else:
            self.add(ops.Assign(self.own(target), self.value(value)))
            if not single:
                self.note_effect(runs_code=False)

    def copy(self, op: Op) -> None:
        if not self.admit(op):
            self.ahead = []
            return
        twin = op.copy()
        twin.arguments, twin.results = tuple(map(self.value, op.arguments)), tuple(map(self.own, op.results))
        self.add(twin, fails=op.handler is not None)
        if (operation(op) == "poll" and self.function.frame) or (isinstance(op, ops.Store) and self._ends_statement()):
            self.removable[twin] = self.facts.checkpoint or self.op
        if isinstance(op, ops.Store):
            self.facts.forget_objects()
        if not (isinstance(op, ops.Load) or (isinstance(op, ops.Call) and self._only_computes(op))):
            self.note_effect(runs_code=not (isinstance(op, ops.Call) and op.primitive.pure))

    def _ends_statement(self) -> bool:
        """Whether no temporary is left that could become the last to hold what a variable has let go of."""
        return not any(temp.is_object and temp not in self.raw
                       for temp in self.survey.live.after[self.op] - self.survey.in_loops)

    def _only_computes(self, op: ops.Call) -> bool:
        primitive = op.primitive
        code = primitive.code.replace("ac_is_", "")
        return (primitive.name in ("c", "is", "not", "is int64") and primitive.pure and primitive.result is not None
                and "ac_" not in code and all(self.likely.definitions[result] == 1 for result in op.results))
