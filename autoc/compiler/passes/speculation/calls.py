"""Which functions of a .py module get quick twins, and the rewrite of a call into a direct call of one."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive, Quick
from autoc.compiler.ir.values import Const, Temp, Value, Variable, literal_of
from autoc.compiler.lower.module import NONE, Module
from autoc.compiler.passes.speculation import objects, rules
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import Likely, Survey, callee_of, operation
from autoc.compiler.semantics.types import BINT, INT, OBJECT, VOID_POINTER

_MOST_TARGETS = 6
_LARGEST_TWIN = 600  # ops


def passed_arguments(op: Op) -> tuple[Value, ...]:
    """With the receiver, for a method."""
    return op.arguments[3 if operation(op) == "call method" else 2:]


def code_of(function: Function) -> Const:
    assert function.frame
    return Const(f"&_code{function.frame.index_in_module}", VOID_POINTER)


def credit_of(module: Module, function: Function) -> Const:
    return Const(f"&{module.static('int64_t {} = AC_FIRST_CREDIT', function)}", VOID_POINTER)


class Twins:
    """A function gets a twin if its module calls it, and all that it does on its way to a return can be done quickly."""

    def __init__(self, module: Module, surveys: dict[Function, Survey]) -> None:
        self.guesses = module.guesses
        self.surveys = surveys
        self.of_scope = {function.scope: function for function in surveys}
        self.likely = {function: Likely(function, handlers=False) for function in surveys if _may_have_twin(function)}
        self.work = {function: [op for block in likely.returning() for op in block.ops]
                     for function, likely in self.likely.items()}
        self.chosen = {function for function, work in self.work.items() if 0 < len(work) <= _LARGEST_TWIN}
        while unfit := {function for function in self.chosen if not all(
                self.is_quick(op, surveys[function]) for op in self.work[function])}:
            self.chosen -= unfit
        self.callees = {function: {target for op in function.ops() for target in self.targets(op)} for function in surveys}
        self.chosen &= {target for targets in self.callees.values() for target in targets}
        self.effect_free = self._effect_free()
        for function in self.chosen:
            function.quick = self._signature(function)

    def creates(self, op: Op) -> bool:
        node = op.site.node
        return operation(op) == "call" and isinstance(node, ast.Call) and self.guesses.is_class(node.func)

    def _expected(self, op: Op) -> list[Function | None]:
        """The functions that a call may reach and return from; None for one that is not compiled."""
        node = op.site.node
        if callee_of(op) is None or not isinstance(node, ast.Call) or op.arguments[1].is_object or len(
                passed_arguments(op)) != len(node.args) + (operation(op) == "call method"):
            return []
        found = [self.of_scope.get(scope) for scope in self.guesses.callees(node)]
        return [function for function in found if function is None or self.work.get(function) != []]

    def targets(self, op: Op) -> list[Function]:
        """The twins that a call should try: all the functions that it may reach, or none."""
        expected = self._expected(op)
        creates = bool(expected) and self.creates(op)
        count = len(passed_arguments(op)) + creates
        fitting = [function for function in expected if function in self.chosen and function.frame
                   and function.frame.parameters == count and (not creates or self._returns_none(function))]
        return fitting if len(fitting) == len(expected) <= _MOST_TARGETS else []

    def _returns_none(self, function: Function) -> bool:
        return all(literal_of(op.arguments[0]) is None for op in self.work[function] if isinstance(op, ops.Return))

    def is_quick(self, op: Op, survey: Survey) -> bool:
        if not isinstance(op, ops.Call):
            return True
        name = operation(op)
        if name in ("attribute", "set attribute"):
            return any(test(self.guesses, op) for test in (objects.is_field_access, objects.is_module_member,
                                                           objects.is_data))
        if name in ("method", "super method"):
            return bool(self.targets(survey.users[op.results[0]][0]))
        if callee_of(op) and not op.builtin:
            return bool(self.targets(op)) or (self.creates(op) and not op.arguments[1].is_object)
        if op.builtin:
            return (name, "d" * len(passed_arguments(op))) in rules.NUMERIC and all(
                isinstance(value, Const) or (isinstance(value, Temp) and value.guess) for value in passed_arguments(op))
        return op.primitive.pure or name in ("global", "unless builtin", "method unless", "poll") or (
            rules.plainness_test(op.primitive, len(op.arguments)) is not None)

    def _effect_free(self) -> set[Function]:
        """The twins that change and free nothing that their caller may have borrowed."""
        free = {function for function in self.chosen if all(map(self._only_reads, self.work[function]))}
        while tainted := {function for function in free if not self.callees[function] <= free}:
            free -= tainted
        return free

    def _only_reads(self, op: Op) -> bool:
        if not isinstance(op, ops.Call):
            return not isinstance(op, ops.Write)
        if operation(op) in ("item", *rules.TAKE_NUMBERS):  # on containers, these can reach the methods of items
            operands = passed_arguments(op) if op.builtin else op.arguments[operation(op) == "item":]
            return all(not isinstance(value, Temp) or value.guess for value in operands) or operation(op) == "truth"
        return op.primitive.pure or operation(op) in rules.ONLY_READ or (bool(self.targets(op)) and not self.creates(op))

    def is_recursive(self, function: Function) -> bool:
        seen: set[Function] = set()
        pending = [function]
        while pending and function not in seen:
            new = self.callees[pending.pop()] - seen
            seen |= new
            pending += new
        return function in seen

    def unboxed(self, function: Function) -> list[Variable]:
        """A parameter that goes into an object must stay the very object that came."""
        survey = self.surveys[function]
        stored = {op.variable for op in function.ops() if isinstance(op, ops.Store)}
        return [variable for variable in survey.worth_unboxing() if variable in stored or all(
            survey.is_arithmetic(op, temp) or isinstance(op, ops.Return | ops.Assign | ops.Store) or self.targets(op)
            or op not in self.work[function] for temp, op in survey.uses_of(variable))]

    def _signature(self, function: Function) -> Quick:
        assert function.frame and function.scope
        survey, unboxed = self.surveys[function], self.unboxed(function)
        parameters = sorted(function.bound_on_entry, key=lambda variable: variable.slot)[:function.frame.parameters]
        kinds = "".join(rules.KINDS[variable.guess] if variable in unboxed else "o" for variable in parameters)
        result = rules.KINDS.get(self.guesses.result(function.scope), "o")
        returned = tuple(index for index, variable in enumerate(parameters) if kinds[index] == result != "o" and any(
            isinstance(op, ops.Return | ops.Assign | ops.Store) or operation(op) in ("min()", "max()")
            for _, op in survey.uses_of(variable)))
        return Quick(f"_q{function.frame.index_in_module}", kinds, result, returned)


def _may_have_twin(function: Function) -> bool:
    return bool(function.frame and function.frame.simple and not function.generator) and not any(
        operation(op) in ("fetch", "cell") for op in function.ops())


def _fits(s: Specialiser, target: Function, arguments: tuple[Value, ...]) -> bool:
    assert target.quick
    kinds = target.quick.parameters[len(target.quick.parameters) - len(arguments):]
    return all(wanted == "o" or s.kind(value) == wanted or (s.kind(value), wanted) in rules.SAME_NUMBER
               or (s.kind(value) == "o" and isinstance(value, Temp)) for value, wanted in zip(arguments, kinds, strict=True))


class _DirectCall:
    def __init__(self, s: Specialiser, op: ops.Call, twins: Twins, targets: list[Function]) -> None:
        self.s, self.op, self.twins = s, op, twins
        self.creates = twins.creates(op)
        self.arguments = passed_arguments(op)
        results = {target.quick.result for target in targets if target.quick}
        self.kind = results.pop() if len(results) == 1 and not self.creates else "o"
        self.result = s.own(op.results[0]) if self.kind == "o" else s.function.temp(rules.TYPES[self.kind])
        self.done, self.slow = s.new_block(), s.new_block(cold=True)
        self.pure = not self.creates and twins.effect_free.issuperset(targets)
        self.callee = self.function = s.value(op.arguments[0])
        if self.creates:
            self.function = s.attempt("initializer", "ac_call_initializer({0})", OBJECT, [self.callee], borrows=True)
        if operation(op) == "call method" and literal_of(unbound := s.value(op.arguments[2])) != 1:
            s.guard("{0}", [unbound])
        before, self.joins = s.facts, bool(targets[1:]) or not s.is_quick
        for target in targets:
            s.facts = before.copy()
            self._try(target, target is targets[-1])
        s.facts = before.copy()
        if not s.is_quick:
            self._call_generically()
        s.block, s.facts = self.done if self.joins else s.block, before
        if self.kind != "o":
            s.raw[op.results[0]] = self.result
        s.note_effect(runs_code=not (self.pure and s.is_quick))

    def _try(self, target: Function, last: bool) -> None:
        s, quick = self.s, target.quick
        assert quick and target.frame
        other = s.exit() if s.is_quick and last else self.slow if last else s.new_block()
        if last:
            s.guard("ac_runs({0}, {1})", [self.function, code_of(target)], miss=other)
        else:
            test = s.compute("ac_runs({0}, {1})", BINT, self.function, code_of(target))
            s.end(ops.Branch(test, chosen := s.new_block(), other), chosen)
        depth = s.function.temp(INT)
        if s.is_quick:
            s.guard("({r} = {0} - 1) > 0", [s.function.parameters[0]], depth)
        else:
            s.guard("({r} = ac_quick_depth({0}, {1})) > 0", [code_of(target), credit_of(s.module, target)], depth,
                    self.slow)
        values = [s.value(value) if kind == "o" else s.moved(value, kind)
                  for value, kind in zip(self.arguments, quick.parameters[self.creates:], strict=True)]
        instance = [s.attempt("blank", "ac_blank_instance({0})", OBJECT, [self.callee])] if self.creates else []
        operands = [depth, *[self.function] * bool(target.frame.free), *instance, *values]
        code = f"{quick.c_name}({', '.join(f'{{{index}}}' for index in range(len(operands)))})"
        returned = s.function.temp(rules.TYPES.get(quick.result, OBJECT))
        call = ops.Call(Primitive("quick call", code, returned.type, rules.MISSED[quick.result], pure=self.pure),
                        operands, [returned])
        call.handler, call.quiet = self._after_miss(target, instance), True
        s.add(call)
        self._deliver(instance[0] if instance else returned, quick.result)
        if self.joins:
            s.end(ops.Goto(self.done), other)

    def _deliver(self, value: Temp, kind: str) -> None:
        if self.kind == "o" and not value.is_object:
            box = ops.Call(rules.BOXES[kind], [value], [value := self.s.function.temp(OBJECT)])
            # The call has had its effects, so there is no going back to before it.
            self.s.add(box)
            box.handler = self.s.function.failure if box.primitive.fails else None
        self.s.add(ops.Assign(self.result, value))

    def _after_miss(self, target: Function, instance: list[Temp]) -> Block:
        s, op = self.s, self.op
        resume, s.block = s.block, s.new_block(cold=True)
        missed, made = s.block, s.function.temp(OBJECT)
        operands: list[Value] = [self.function, *instance] if instance else [self.function, Const("NULL", VOID_POINTER)]
        if s.is_quick:
            s.add(ops.Call(Primitive("resumption", "ac_quick_resumption({0}, {1})", fails=None), operands, [made]))
            unused = {value: NONE for value in self.arguments if isinstance(value, Temp)
                      and not s.survey.live.after[op] >> value.number & 1}
            s.add(ops.Goto(s.new_exit(op, {**unused, op.arguments[0]: made})))
        else:
            s.prepare_call(self.function, always=True)
            finish = Primitive("finish", "ac_quick_finish({0}, {1}, {2})")
            s.add(ops.Call(finish, [*operands, credit_of(s.module, target)], [made]), fails=True)
            self._take_object(made)
        s.block = resume
        return missed

    def _call_generically(self) -> None:
        s = self.s
        s.block = self.slow
        twin = self.op.copy()
        twin.arguments, twin.results = tuple(map(s.value, self.op.arguments)), (s.function.temp(OBJECT),)
        s.prepare_call(self.callee)
        s.add(twin, fails=True)
        self._take_object(twin.results[0])

    def _take_object(self, result: Temp) -> None:
        s = self.s
        if self.kind == "o":
            s.add(ops.Assign(self.result, result))
        else:
            s.guard(rules.UNBOXES[self.kind] + " && {r} == {r}" * (self.kind == "d"), [result], self.result,
                    s.new_exit(s.ahead[-1], {self.op.results[0]: result}))
        s.add(ops.Goto(self.done))


@rewrites("call", "call method")
def direct_call(s: Specialiser, op: ops.Call) -> bool:
    if s.twins is None:
        return False
    targets = [target for target in s.twins.targets(op) if _fits(s, target, passed_arguments(op))]
    if targets and (s.is_quick or not s.survey.in_loops & s.survey.live.writes[op]):
        _DirectCall(s, op, s.twins, targets)
    elif s.is_quick and s.twins.creates(op) and not op.arguments[1].is_object:
        values = list(map(s.value, (op.arguments[0], *passed_arguments(op))))
        primitive = Primitive("construct", f"ac_call_construct({{0}}, _a + 1, {len(values) - 1})", array=1)
        s.add_quiet(ops.Call(primitive, values, [s.own(op.results[0])]), None)
        s.note_effect()
    else:
        return False
    s.note_gain()
    return True
