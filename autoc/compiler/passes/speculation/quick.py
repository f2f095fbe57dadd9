"""The frameless twin of a function, and the way from its misses into the framed function (see runtime/quick.h)."""

from __future__ import annotations

from collections.abc import Mapping

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, Variable, literal_of
from autoc.compiler.lower.module import NULL, Module
from autoc.compiler.lower.primitives import escaped
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.borrowing import borrow_variables, is_tidy
from autoc.compiler.passes.speculation.framed import Landings
from autoc.compiler.passes.speculation.hoisting import hoist, is_gentle
from autoc.compiler.passes.speculation.specialiser import Specialiser, member_of, zero
from autoc.compiler.passes.speculation.survey import Survey, operation
from autoc.compiler.passes.speculation.twins import Twins
from autoc.compiler.semantics.types import BINT, DOUBLE, INT, OBJECT, Int

_LARGEST_INLINED = 48  # ops


def _warm(entry: Block) -> list[Block]:
    """The blocks that run while nothing misses."""
    blocks, seen = [entry], {entry}
    for block in blocks:
        fresh = [target for target in block.terminator.targets if target not in seen and target.ops]
        seen.update(fresh)
        blocks += fresh
    return blocks


def _keeping(call: str, words: list[tuple[str, Value, Value]]) -> ops.Call:
    """A call with an array of words, each given as its kind, its value, and whether it is bound."""
    statements = []
    for index, (kind, value, _) in enumerate(words):
        word, text = f"_w[{index}]", f"{{{2 * index}}}"
        if kind in rules.RECORDS:
            statements.append(f"{word}.object = {{{2 * index + 1}}} ? _box_record{kind}({text}, 1) : NULL;")
        elif kind in "or":
            statements.append(f"*({escaped(value.type.declare('*'))})&{word} = {text};")
        else:
            flavour = f".value; {word}.number.flavour = {text}.flavour" * (kind in rules.PLAIN)
            statements.append(f"{member_of(f'{word}.number', kind)} = {text}{flavour}; "
                              f"{word}.number.bound = {{{2 * index + 1}}};")
    kinds = "".join("n" if kind in rules.RECORDS else kind for kind, _, _ in words)
    code = f'{{{{ AcWord _w[{len(words) or 1}]; {" ".join(statements)} {call}"{kinds}", _w); }}}}'
    return ops.Call(Primitive("keep", code, None, None, pure=True), [part for _, *parts in words for part in parts])


class Frameless(Specialiser):
    is_quick = True

    def __init__(self, module: Module, survey: Survey, twins: Twins) -> None:
        source = self.source = survey.function
        assert source.quick
        self.quick = source.quick
        function = Function(f"{source.name} (quick)", self.quick.c_name, rules.RESULTS[self.quick.result])
        function.temp_count, function.inline, function.is_twin = source.temp_count, True, True
        function.error_value = rules.MISS_VALUES[self.quick.result]
        super().__init__(module, survey, twins.likely[source], function, twins, twins.unboxed[source])
        self.temps: dict[Temp, Temp] = {}
        # With loops, ints also go to memory at once. Keeping them all for a miss would crowd the registers.
        self.in_memory = [variable for variable, number in self.numbers.items() if isinstance(number.type, Int)] * any(
            block.loop for block in self.likely.blocks)
        self.flags = {variable: function.temp(BINT) for variable in self.numbers}
        self.records = {variable: f"_N[{index}]" for index, variable in enumerate(self.in_memory)}
        function.records = len(self.records)
        self.fixed: dict[Variable, Temp] = {}  # the parameters and cells that are never rebound
        self.variables: dict[Variable, Variable] = {}
        self.borrowers: dict[Variable | None, Temp] = {}
        self.points: dict[Op, list[Temp]] = {}  # where it can be resumed, with the temporaries that it hands over
        self.suspended = Block(cold=True)
        function.failure = Block(cold=True)

    def build(self) -> Function:
        entry, function = self.block, self.function
        self._receive()
        assert self.twins and function.failure
        if self.twins.is_recursive(self.source):
            self.guard("ac_is_undisturbed()", [], miss=self.exit(self.source.blocks[0].ops[0]))
        self.specialise()
        work = [op for block in _warm(entry) for op in block.ops]
        if all(map(is_gentle, work)):
            self.twins.gentle.add(self.source)
            if is_tidy(work) and self.twins.tidy.issuperset(self.twins.callees[self.source] - {self.source}):
                self.twins.tidy.add(self.source)
                self.borrowers.update(borrow_variables(self, _warm(entry), self._scalar_tests(work)).items())
        function.always_inline = len(work) <= _LARGEST_INLINED and not self.twins.is_recursive(self.source)
        hoist(self)
        words: dict[int, tuple[str, Value, Value]] = dict.fromkeys(range(self.source.slots), ("o", NULL, NULL))
        self.block = self.suspended
        for variable in self.source.variables:
            words[variable.slot] = self._word_of(variable)
        self.suspended.ops += [_keeping("ac_quick_keep_slots(", list(words.values())), ops.Fail()]
        function.failure.ops += [_keeping("ac_quick_suspend(NULL, 0, 0, ", []), ops.Fail()]
        function.blocks = flow.reachable(entry)
        return function

    def _scalar_tests(self, work: list[Op]) -> dict[Variable, str]:
        if not any(isinstance(op, ops.Call) and op.primitive.writes for op in work):
            return dict.fromkeys(self.variables.values(), "")
        assert self.source.scope
        bindings = {own: binding for variable, own in self.variables.items()
                    if (binding := self.source.scope.bindings.get(variable.name))}
        return {own: "PyList_CheckExact({0})" if is_list else "ac_is_instance_or_none({0})"
                for own, binding in bindings.items()
                if (is_list := self.guesses.class_name(binding) == "list") or self.guesses.lineages(binding)}

    def _receive(self) -> None:
        source, function = self.source, self.function
        assert source.frame
        kinds = [INT, *[OBJECT] * bool(source.frame.free), *(rules.TYPES.get(k, OBJECT) for k in self.quick.parameters)]
        function.parameters = [function.temp(kind) for kind in kinds]
        for parameter in function.parameters:
            parameter.borrowed = True
        given = dict(enumerate(function.parameters[len(kinds) - len(self.quick.parameters):]))
        for index in range(source.frame.free):
            cell = self.compute(f"ac_closure_cell({{0}}, {index})", OBJECT, function.parameters[1])
            cell.borrowed, given[source.frame.slots - source.frame.free + index] = True, cell
        stored = {op.variable for op in source.ops() if isinstance(op, ops.Store)}
        for variable in source.variables:
            value = given.get(variable.slot)
            if variable in self.numbers:
                self.add(ops.Assign(self.numbers[variable], zero(self.numbers[variable].type)))
                self.set_number(variable, value)
            elif value and variable not in stored:
                self.fixed[variable] = value
            else:
                self.variables[variable] = Variable(variable.name, len(self.variables), variable.name_constant)
                if value:
                    self.add(store := ops.Store(self.variables[variable], value))
                    store.fresh = True
        function.slots = len(self.variables)

    def _word_of(self, variable: Variable) -> tuple[str, Value, Value]:
        if variable in self.numbers:
            number: Value = self.numbers[variable]
            if variable in self.records:
                number = Place(f"{self.records[variable]}.i", (), number.type)
            return rules.KINDS[variable.guess], number, self.bound_test(variable)
        own = self.variables.get(variable)
        if own in self.borrowers:
            return "o", self.borrowers[own], NULL
        return "o", Place(f"ac_get(_V[{own.slot}])", (), OBJECT) if own else self.fixed[variable], NULL

    def own(self, temp: Temp) -> Temp:
        if temp not in self.temps:
            twin = self.temps[temp] = Temp(temp.type, temp.number)
            twin.nullable, twin.keeps = temp.nullable, tuple(map(self.own, temp.keeps))
        return self.temps[temp]

    def state(self) -> list[Temp]:
        return [*self.numbers.values(), *self.flags.values()]

    def bound_test(self, variable: Variable) -> Value:
        if self.numbers[variable].type is DOUBLE:
            return Place("ac_is_bound_float({0})", (self.numbers[variable],), BINT)
        return Place(f"{self.records[variable]}.bound", (), BINT) if variable in self.records else self.flags[variable]

    def set_number(self, variable: Variable, number: Value | None, box: Value | None = None) -> None:
        if self.numbers[variable].type is DOUBLE:
            self.add(ops.Assign(self.numbers[variable], number or Const("AC_UNBOUND_FLOAT", DOUBLE)))
            return
        if number:
            self.add(ops.Assign(self.numbers[variable], number))
        if variable not in self.records:
            self.add(ops.Assign(self.flags[variable], Const(str(int(number is not None)), BINT)))
        elif number:
            self.write_through(self.records[variable], number)
        else:
            self.add(ops.Write(self.bound_test(variable), Const("0", BINT)))

    def route_failure(self, op: Op) -> None:
        """An op that may have called an item's special method must not be done again."""
        op.quiet = True
        if isinstance(op, ops.Call) and not op.primitive.pure:
            raised = op.handler = Block(cold=True)
            code = f"ac_quick_suspend_raising({self.source.c_name}_framed, {op.site.unit}, {self.source.slots})"
            code = f"ac_inlined_raised({op.site.inlined}), " * bool(op.site.inlined) + code
            raised.ops = [ops.Call(Primitive("keep error", code, None, None, pure=True), []), ops.Goto(self.suspended)]
        else:
            op.handler = self.exit()

    def new_exit(self, op: Op, replaced: Mapping[Value, Value]) -> Block:
        alive, block = flow.newest_first(self.survey.live.before[op]), Block(cold=True)
        temps = self.points.setdefault(op, [temp for temp in alive if temp not in self.survey.steady])
        words: list[tuple[str, Value, Value]] = []
        for temp in temps:
            raw = None if temp in replaced else self.raw.get(temp)
            if raw and rules.kind_of_type(raw.type) in "wpr":
                block.ops.append(box := self.boxing(temp, self.function.temp(OBJECT)))
                box.handler, box.quiet = self.function.failure, True
                words.append(("o", box.results[0], NULL))
            elif raw:
                words.append((rules.kind_of_type(raw.type), raw, Const("1", BINT)))
            else:
                value = replaced.get(temp) or self.value(temp)
                words.append(("o" if temp.is_object else "r", Const(value.code, temp.type) if isinstance(value, Const)
                              else value, NULL))
        point = list(self.points).index(op)
        call = f"ac_quick_suspend({self.source.c_name}_framed, {point}, {self.source.slots}, "
        block.ops += [_keeping(call, words), ops.Goto(self.suspended)]
        return block

    def copy(self, op: Op) -> None:
        if isinstance(op, ops.Load) and op.variable in self.fixed:
            self.aliases[op.results[0]] = self.fixed[op.variable]
        elif isinstance(op, ops.Load | ops.Store):
            twin = op.copy()
            assert isinstance(twin, ops.Load | ops.Store)
            twin.variable = self.variables[op.variable]
            super().copy(twin)
        elif isinstance(op, ops.Return) and self.quick.result == "n":
            self.add(ops.Return(Const("0", BINT)) if literal_of(op.arguments[0]) is None else ops.Goto(self.exit()))
        elif isinstance(op, ops.Return) and self.quick.result != "o":
            if self.quick.result in rules.RECORDS and op.arguments[0] not in self.raw:
                self.add(ops.Goto(self.exit()))
                return
            number = self.number(op.arguments[0], self.quick.result)
            if self.quick.result in rules.NOT_NAN:
                self.guard(rules.NOT_NAN[self.quick.result], [number])
            elif self.quick.result in "iu":
                self.guard(f"!({rules.MISSED[self.quick.result].format(r='{0}')})", [number])
            self.add(ops.Return(number))
        elif operation(op) == "poll":
            self.guard("ac_is_undisturbed()", [])
            self.guarded.add(self.block.ops[-1])
        else:
            super().copy(op)

    def admit(self, op: Op) -> bool:
        if isinstance(op, ops.Call) and not op.primitive.pure:
            test = rules.plainness_test(op.primitive, len(op.arguments))
            if test is None:
                self.add(ops.Goto(self.exit()))
                return False
            for index, argument in enumerate(op.arguments):
                is_scalar = argument in self.raw or isinstance(literal_of(argument), int | float | str)
                if is_scalar or not argument.is_object:
                    test = test.replace(f"ac_is_plain({{{index}}})", "1")
            if "{" in test:
                self.guard(test, [NULL if value in self.raw and f"{{{index}}}" not in test else self.value(value)
                                  for index, value in enumerate(op.arguments)])
        elif isinstance(op, ops.Fail | ops.Unreachable):
            self.add(ops.Goto(self.exit()))
            return False
        return True

    def ways_in(self, landings: Landings, otherwise: Block, start: list[Op]) -> Block:
        """The framed function's first block: it goes to where this twin left off, if it was called to resume."""
        first, dispatch = Block(), Block(cold=True)
        first.ops.append(ops.Branch(Const("!_R", BINT), otherwise, dispatch))
        dispatch.ops += start
        for point, (op, temps) in enumerate(self.points.items()):
            chosen, following = Block(cold=True), Block(cold=True)
            dispatch.ops.append(ops.Branch(Const(f"(_R->point == {point})", BINT), chosen, following))
            dispatch = following
            for index, temp in enumerate(temps):
                code = (f"ac_take_word(_R, {index})" if temp.is_object
                        else f"*({escaped(temp.type.declare('*'))})&_R->words[{index}]")
                chosen.ops.append(ops.Call(Primitive("resumed", code, temp.type, None, pure=True), [], [temp]))
            live = self.survey.live
            chosen.ops += [ops.Load(temp, self.survey.steady[temp]) for temp in flow.newest_first(live.before[op])
                           if temp in self.survey.steady]
            chosen.ops.append(ops.Goto(landings.at(op)))
        assert self.source.failure  # a twin has no `try`
        code = "ac_quick_raise(&_F, _R)"
        dispatch.ops += [ops.Call(Primitive("resumed error", code, None, None), []), ops.Goto(self.source.failure)]
        return first
