"""Which functions of a .py module get frameless twins, and what each twin takes, gives and may assume."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.call_graph import CallGraph
from autoc.compiler.ir.ops import Function, Op, Quick
from autoc.compiler.ir.values import Const, Temp, Variable, literal_of
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import fields, objects, rules
from autoc.compiler.passes.speculation.arguments import bind, expected_callees, parameters_of, passed_arguments
from autoc.compiler.passes.speculation.assumptions import Assumption, assumption_of, may_rebind_names
from autoc.compiler.passes.speculation.records import Records, creation
from autoc.compiler.passes.speculation.survey import Likely, Survey, callee_of, operation
from autoc.compiler.semantics.types import VOID_POINTER

_MOST_TARGETS = 6
_MOST_CONDITIONS = 12
_LARGEST_TWIN = 600  # ops


def code_of(function: Function) -> Const:
    assert function.frame
    return Const(f"&_code{function.frame.index_in_module}", VOID_POINTER)


class Twins:
    """A function gets a twin if all that it does on its way to a return is quick, unless it has loops, which
    outweigh a frame, and the module never calls it."""

    def __init__(self, module: Module, surveys: dict[Function, Survey], results: dict[Function, str]) -> None:
        """`results` has the guesses that replace the module's own."""
        self.results = results
        self.guesses = module.guesses
        self.surveys = surveys
        self.of_scope = {function.scope: function for function in surveys}
        self.likely = {function: Likely(function, handlers=False) for function in surveys if _may_have_twin(function)}
        self.work = {function: [op for block in likely.returning() for op in block.ops]
                     for function, likely in self.likely.items()}
        self.chosen = {function for function, work in self.work.items() if 0 < len(work) <= _LARGEST_TWIN}
        expected = CallGraph({function: set(filter(None, (callee for op in function.ops() if isinstance(op, ops.Call)
                                                          for callee in self._expected(op)))) for function in surveys})
        suspects = self.chosen
        while unfit := {function for function in suspects if not all(
                self.is_quick(op, surveys[function]) for op in self.work[function])}:
            self.chosen -= unfit
            suspects = {caller for function in unfit for caller in expected.callers[function] if caller in self.chosen}
        self.callees = {function: {target for op in function.ops() if isinstance(op, ops.Call)
                                   for target in self.targets(op)} if expected.callees[function] else set()
                        for function in surveys}
        self.graph = CallGraph(self.callees)
        called = {target for targets in self.callees.values() for target in targets}
        self.chosen = {function for function in self.chosen if function in called or not function.has_loops()}
        self.effect_free = self._closed({f for f in self.chosen if all(map(self._only_reads, self.work[f]))})
        self.gentle: set[Function] = set()  # filled as twins are built; see `hoisting.is_gentle`
        self.tidy: set[Function] = set()  # likewise; see `borrowing`
        self._in_quick_loops: dict[Function, set[Op]] = {}
        self.assumed: dict[Op, Assumption] = {}
        self.conditions = self._assume(module)
        self.unboxed = self._unboxed()
        self.records = Records(module, self)
        for function in self.chosen:
            self.unboxed[function] += [each for each in function.variables if each in self.records.variables]
        for function in self.chosen:
            function.quick = self._signature(function)

    def creates(self, op: Op) -> bool:
        node = op.site.node
        return operation(op) == "call" and isinstance(node, ast.Call) and self.guesses.is_class(node.func)

    def _expected(self, op: Op) -> list[Function | None]:
        """The functions that a call may reach and return from; None for one that is not compiled."""
        found = [self.of_scope.get(scope) for scope in expected_callees(self.guesses, op)]
        return [function for function in found if function is None or self.work.get(function) != []]

    def targets(self, op: Op) -> list[Function]:
        """The twins that a call should try: all the functions that it may reach, or none."""
        expected = self._expected(op)
        creates = bool(expected) and self.creates(op)
        fitting = [function for function in expected if function and function in self.chosen
                   and bind(op, function, creates) is not None and (not creates or self._returns_none(function))]
        return fitting if len(fitting) == len(expected) <= _MOST_TARGETS else []

    def _returns_none(self, function: Function) -> bool:
        return all(literal_of(op.arguments[0]) is None for op in self.work[function] if isinstance(op, ops.Return))

    def is_quick(self, op: Op, survey: Survey) -> bool:
        if not isinstance(op, ops.Call) or op in survey.on_arrays:
            return True
        name = operation(op)
        if name in ("attribute", "set attribute"):
            return any(test(self.guesses, op) for test in (fields.is_field_access, objects.is_module_member,
                                                           objects.is_data))
        if name in ("method", "super method"):
            return bool(self.targets(survey.users[op.results[0]][0]))
        if callee_of(op) and not op.builtin:
            return bool(self.targets(op)) or (self.creates(op) and (
                not op.arguments[1].is_object or bool(creation(self.guesses, op))))
        if op.builtin:
            return any((name, kind * len(passed_arguments(op))) in rules.NUMERIC for kind in "di") and all(
                isinstance(value, Const) or (isinstance(value, Temp) and value.guess) for value in passed_arguments(op))
        return op.primitive.pure or name in ("global", "unless builtin", "method unless", "poll") or (
            rules.plainness_test(op.primitive, len(op.arguments)) is not None)

    def in_quick_loops(self, survey: Survey) -> set[Op]:
        """The ops of a function's innermost loops that have only quick ops, and gentle calls."""
        function = survey.function
        if function not in self._in_quick_loops:
            found = self._in_quick_loops[function] = set()
            for blocks in Likely(function, handlers=False).innermost_loops():
                steps = [op for block in blocks for op in block.ops]
                if all(self.is_quick(op, survey) and (self.effect_free | self.gentle).issuperset(self.targets(op))
                       and not self.creates(op) and not isinstance(op, ops.Yield) for op in steps):
                    found.update(steps)
        return self._in_quick_loops[function]

    def _closed(self, twins: set[Function]) -> set[Function]:
        """Those that call no others."""
        return twins - self.graph.reaching(self.callees.keys() - twins)

    def _assume(self, module: Module) -> dict[Function, list[str]]:
        """For each twin that makes assumptions, the C conditions that cover it and all that it calls."""
        steady = self._closed({f for f in self.chosen if not any(map(may_rebind_names, self.work[f]))})
        found = {function: {op: assumption for op in self.work[function] if isinstance(op, ops.Call) and (
            assumption := assumption_of(op, self.surveys[function], module, self._only_target(op, function)))}
                 for function in self.surveys if function in steady}

        def needed(group: set[Function], below: list[list[str]]) -> list[str]:
            own = {assumption.condition for function in group for assumption in found.get(function, {}).values()}
            return sorted(own.union(*below) - {""})[:_MOST_CONDITIONS + 1]

        conditions = self.graph.upwards(needed)
        # Checking them all must not cost a short call more than it saves.
        cheap = self._closed({function for function in found if len(conditions[function]) <= _MOST_CONDITIONS})
        for function in cheap:
            self.assumed.update(found[function].items())
        return {function: conditions[function] for function in cheap}

    def _only_target(self, op: ops.Call, function: Function) -> str | None:
        users = self.surveys[function].users.get(op.results[0], []) if op.results else []
        match self.targets(users[0]) if users else []:
            case [target] if target.frame and not target.frame.free and not self.creates(users[0]):
                return code_of(target).code
        return None

    def _only_reads(self, op: Op) -> bool:
        """Whether it changes and frees nothing that a caller may have borrowed."""
        if not isinstance(op, ops.Call):
            return not isinstance(op, ops.Write)
        if operation(op) in ("item", *rules.TAKE_NUMBERS):  # on containers, these can reach the methods of items
            operands = passed_arguments(op) if op.builtin else op.arguments[operation(op) == "item":]
            return all(not isinstance(value, Temp) or value.guess for value in operands) or operation(op) == "truth"
        calls_a_twin = bool(self.targets(op)) and not self.creates(op)
        return op.primitive.pure or operation(op) in rules.ONLY_READ or calls_a_twin

    def callees_first(self) -> list[Function]:
        heights: dict[Function, int] = self.graph.upwards(lambda _, below: 1 + max(below, default=0))
        return sorted((function for function in self.surveys if function in self.chosen), key=heights.__getitem__)

    def is_recursive(self, function: Function) -> bool:
        return function in self.graph.recursive

    def _unboxed(self) -> dict[Function, list[Variable]]:
        """A parameter that is only passed on, if that, is unboxed where all who take it want it so."""
        found, carried = {}, {}
        for function in self.chosen:
            found[function] = self._may_unbox(function, parameters_of(function))
            used = self._may_unbox(function, [])
            carried[function] = [each for each in found[function] if each not in used and each.guess != "bool"]
        suspects = self.chosen
        while boxed := [(function, variable) for function in suspects for variable in carried[function]
                        if variable in found[function] and self._needs_box(function, variable, found)]:
            for function, variable in boxed:
                found[function].remove(variable)
            suspects = {caller for function, _ in boxed for caller in self.graph.callers[function] if caller in found}
        return found

    def _may_unbox(self, function: Function, wanted: list[Variable]) -> list[Variable]:
        """A parameter that goes into an object must stay the very object that came."""
        survey = self.surveys[function]
        stored = {op.variable for op in function.ops() if isinstance(op, ops.Store)}
        return [variable for variable in survey.worth_unboxing(wanted) if variable in stored or variable.guess == "bool"
                or all(survey.is_arithmetic(op, temp) or isinstance(op, ops.Return | ops.Assign | ops.Store)
                       or self.targets(op) or op not in self.work[function] for temp, op in survey.uses_of(variable))]

    def _needs_box(self, function: Function, variable: Variable, unboxed: dict[Function, list[Variable]]) -> bool:
        return any(not self.targets(op) or any(
            given is temp and parameter not in unboxed[target] for target in self.targets(op)
            for given, parameter in zip(bind(op, target, self.creates(op)) or (),
                                        parameters_of(target)[self.creates(op):]))
            for temp, op in self.surveys[function].uses_of(variable) if op in self.work[function])

    def _signature(self, function: Function) -> Quick:
        assert function.frame and function.scope
        survey, unboxed = self.surveys[function], self.unboxed[function]
        parameters = parameters_of(function)
        kinds = "".join(rules.KINDS[variable.guess] if variable in unboxed else "o" for variable in parameters)
        guess = self.results.get(function) or self.guesses.result(function.scope)
        result = "n" if self._returns_none(function) else rules.KINDS.get(guess, "o")
        result = record.kind if (record := self.records.results.get(function)) else result
        returned = tuple(index for index, variable in enumerate(parameters) if kinds[index] == result != "o" and any(
            isinstance(op, ops.Return | ops.Assign | ops.Store) or operation(op) in ("min()", "max()")
            for _, op in survey.uses_of(variable)))
        return Quick(f"_q{function.frame.index_in_module}", kinds, result, returned,
                     " && ".join(self.conditions.get(function, ())))


def _may_have_twin(function: Function) -> bool:
    return bool(function.frame and function.frame.simple and not function.generator) and not any(
        operation(op) in ("fetch", "cell") for op in function.ops())
