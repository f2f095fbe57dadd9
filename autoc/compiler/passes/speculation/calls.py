"""The rewrite of a call into a direct call of a twin."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import ANYWHERE, Block, Function, Primitive
from autoc.compiler.ir.values import Const, Temp, Value, literal_of
from autoc.compiler.lower.module import NONE
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.arguments import Default, bind, passed_arguments
from autoc.compiler.passes.speculation.records import creation
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import credit_of, operation
from autoc.compiler.passes.speculation.twins import Twins, code_of
from autoc.compiler.semantics.types import BINT, INT, OBJECT, VOID_POINTER

_RESUMPTION = Primitive("resumption", "ac_quick_resumption({0}, {1})", fails=None, pure=True)
_MISSED = Primitive("missed", "ac_quick_missed({0}, {1}, {2})", fails=None, pure=True)
_RESUME = Primitive("resume", "ac_quick_resume({0})")


def _with_kinds(op: ops.Call, target: Function, creates: bool) -> list[tuple[Value | Default, str]]:
    assert target.quick
    return list(zip(bind(op, target, creates) or (), target.quick.parameters[creates:], strict=True))


def _fits(s: Specialiser, value: Value | Default, wanted: str) -> bool:
    if wanted == "o" or isinstance(value, Default):
        return True
    kind = s.kind(value)
    return kind == wanted or (kind, wanted) in rules.SAME_NUMBER or (kind == "o" and isinstance(value, Temp))


class _DirectCall:
    def __init__(self, s: Specialiser, op: ops.Call, twins: Twins, targets: list[Function]) -> None:
        self.s, self.op, self.twins = s, op, twins
        self.creates = twins.creates(op)
        self.arguments = passed_arguments(op)
        results = {target.quick.result for target in targets if target.quick}
        self.kind = results.pop() if len(results) == 1 and not self.creates else "o"
        self.result = s.own(op.results[0]) if self.kind == "o" else s.function.temp(rules.RESULTS[self.kind])
        # In a twin or a loop like one, what is unusual leaves for generic code. Elsewhere it is a slower call.
        self.leaves = s.is_quick or op in twins.in_quick_loops(s.survey) or self.kind in rules.RECORDS
        self.done, self.slow = s.new_block(), s.exit() if self.leaves else s.new_block(cold=True)
        self.pure = not self.creates and twins.effect_free.issuperset(targets)
        self.gentle = not self.creates and (twins.effect_free | twins.gentle).issuperset(targets)
        self.callee = self.function = s.value(op.arguments[0])
        if self.creates:
            self.function = s.attempt("initializer", "ac_call_initializer({0})", OBJECT, [self.callee], borrows=True)
        if operation(op) == "call method" and literal_of(unbound := s.value(op.arguments[2])) != 1:
            s.guard("{0}", [unbound])
        before, self.joins = s.facts, bool(targets[1:]) or not self.leaves
        for target in targets:
            s.facts = before.copy()
            self._try(target, target is targets[-1])
        s.facts = before.copy()
        if not self.leaves:
            self._call_generically()
        s.block, s.facts = self.done if self.joins else s.block, before
        if self.kind == "n":
            s.aliases[op.results[0]] = NONE
            s.facts.peeked.add(op.results[0])
        elif self.kind != "o":
            s.raw[op.results[0]] = self.result
        s.note_effect(runs_code=not (self.gentle and self.leaves))
        if not self.pure:
            s.note_write(ANYWHERE)

    def _try(self, target: Function, last: bool) -> None:
        s, quick = self.s, target.quick
        assert quick and target.frame
        other = self.slow if last else s.new_block()
        runs = "ac_method_runs({0}, {1})" if self.function in s.own_methods else "ac_runs({0}, {1})"
        if self.op.arguments[0] in s.assumed:
            pass
        elif last:
            s.guard(runs, [self.function, code_of(target)], miss=other, reads="")
        else:
            test = s.compute(runs, BINT, self.function, code_of(target), reads="")
            s.end(ops.Branch(test, chosen := s.new_block(), other), chosen)
        depth = s.function.temp(INT)
        if s.is_quick:
            s.guard("({r} = {0} - 1) > 0", [s.function.parameters[0]], depth, reads="", anywhere=True)
        else:
            s.guard("ac_has_credit({0})", [credit_of(s.module, target)], miss=self.slow)
            s.guard("({r} = ac_quick_depth({0})) > 0", [code_of(target)], depth, self.slow, reads="", anywhere=True)
        if quick.assumes and not (s.is_quick and s.survey.function in self.twins.conditions):
            s.guard(f"{quick.c_name}_holds()", [], miss=self.slow, reads="", anywhere=True)
        values = [self._argument(*pair) for pair in _with_kinds(self.op, target, self.creates)]
        instance = [s.attempt("blank", "ac_blank_instance({0})", OBJECT, [self.callee])] if self.creates else []
        operands = [depth, *[self.function] * bool(target.frame.free), *instance, *values]
        code = f"{quick.c_name}({', '.join(f'{{{index}}}' for index in range(len(operands)))})"
        returned = s.function.temp(rules.RESULTS[quick.result])
        call = ops.Call(Primitive("quick call", code, returned.type, rules.MISSED[quick.result], pure=self.pure,
                                  writes=ANYWHERE if self.gentle and not self.pure else None), operands, [returned])
        call.handler, call.quiet = self._after_miss(target, instance), True
        s.add(call)
        self._deliver(instance[0] if instance else returned, quick.result)
        if self.joins:
            s.end(ops.Goto(self.done), other)

    def _argument(self, value: Value | Default, kind: str) -> Value:
        s = self.s
        if isinstance(value, Default):
            code = f"ac_default_of({{0}}, {value.position}, {value.count_of_all})"
            value = s.attempt("default", code, OBJECT, [self.function], borrows=True)
            s.aliases[value] = value
        return s.value(value) if kind == "o" else s.moved(value, kind)

    def _deliver(self, value: Temp, kind: str) -> None:
        if self.kind == "o" and kind == "n" and not value.is_object:
            self.s.add(ops.Assign(self.result, NONE))
            return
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
            s.add(ops.Call(_RESUMPTION, operands, [made]))
            unused: dict[Value, Value] = {value: NONE for value in self.arguments if isinstance(value, Temp)
                                          and value not in s.survey.live.after[op]}
            s.add(ops.Goto(s.new_exit(op, {**unused, op.arguments[0]: made})))
        else:
            s.prepare_call(self.function, always=True)
            s.add(ops.Call(_MISSED, [*operands, credit_of(s.module, target)], [made]))
            s.add(ops.Call(_RESUME, [made], [result := s.function.temp(OBJECT)]), fails=True)
            if self.leaves:
                s.add(ops.Goto(s.new_exit(s.ahead[-1], {op.results[0]: result})))
            else:
                self._take_object(result)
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
            test = "{0} == Py_None" if self.kind == "n" else rules.UNBOXES[self.kind]
            s.guard(f"{test} && {rules.NOT_NAN.get(self.kind, '1').replace('{0}', '{r}')}", [result], self.result,
                    s.new_exit(s.ahead[-1], {self.op.results[0]: result}))
        s.add(ops.Goto(self.done))


@rewrites("call", "call method")
def direct_call(s: Specialiser, op: ops.Call) -> bool:
    if s.twins is None:
        return False
    targets = [target for target in s.twins.targets(op)
               if all(_fits(s, *pair) for pair in _with_kinds(op, target, s.twins.creates(op)))]
    if targets and (s.is_quick or s.survey.in_loops.isdisjoint(op.results)):
        _DirectCall(s, op, s.twins, targets)
    elif s.is_quick and s.twins.creates(op) and ((made := creation(s.guesses, op)) or not op.arguments[1].is_object):
        values = list(map(s.value, (op.arguments[0], *(made[1].values() if made else passed_arguments(op)))))
        primitive = Primitive("construct", f"ac_call_construct({{0}}, _a + 1, {len(values) - 1})", array=1)
        s.add_quiet(ops.Call(primitive, values, [s.own(op.results[0])]), None)
        s.note_effect()
    else:
        return False
    s.note_gain()
    return True
