"""Kernels as C. A miss jumps to a cold stub that stores the variables which are live there."""

from __future__ import annotations

from collections.abc import Iterable
from types import CodeType

from autoc.compiler.semantics.constants import c_string
from autoc.compiler.tasks.kernels.prover import Prover
from autoc.compiler.tasks.kernels.python_form import number_steps, python_form
from autoc.compiler.tasks.kernels.steps import (
    Break,
    Call,
    Continue,
    Do,
    Fork,
    If,
    Kernel,
    Loop,
    Operand,
    Raise,
    Return,
    Step,
    Sync,
)

Site = tuple[int, int, tuple[tuple[str, str], ...]]  # the kernel's index, the step, and each variable's name and kind


def _declarations(operand: Operand) -> list[str]:
    first = "AcList" if operand.kind[0] == "l" else "double" if operand.is_real else "int64_t"
    return [f"{'int64_t' if index else first} {part}" for index, part in enumerate(operand.parts)]


def _signature(kernel: Kernel) -> str:
    parameters = ["AcTaskWorker *_worker", *(part for each in kernel.parameters for part in _declarations(each))]
    return f"static inline AcValue {kernel.c_name}({', '.join(parameters)})"


def _from_words(kernel: Kernel) -> str:
    passed = ["_worker"]
    for parameter in kernel.parameters:
        for index in range(len(parameter.parts)):
            word = f"_words[{len(passed) - 1}]"
            passed.append(f"ac_real({word})" if parameter.is_real and not index else word)
    return (f"static inline AcValue {kernel.c_name}_task(AcTaskWorker *_worker, const int64_t *_words) "
            f"{{ return {kernel.c_name}({', '.join(passed)}); }}")


def _words(operands: Iterable[Operand]) -> tuple[str, int]:
    words = [word for operand in operands for word in operand.words]
    return f"const int64_t _words[] = {{{', '.join(words) or 0}}};", len(words)


class _Writer:
    def __init__(self, kernel: Kernel, index: int, sites: list[Site]) -> None:
        self.kernel, self.index, self.sites = kernel, index, sites
        self.stubs: list[str] = []

    def _ordered(self, live: frozenset[Operand]) -> list[Operand]:
        return [variable for variable in self.kernel.variables if variable in live]

    def miss(self, number: int, live: frozenset[Operand], callee: str = "0") -> str:
        saved = self._ordered(live)
        layout = "".join(each.kind[0] if each.kind[0] in "hl" else "w" * len(each.words) for each in saved)
        self.stubs.append(f"_miss{number}: {{ {_words(saved)[0]} _got = ac_kernel_suspend(_worker, {len(self.sites)}, "
                          f'_children, {callee}, "{layout}", _words); _got.tag = AC_MISSED; goto _leave; }}')
        self.sites.append((self.index, number, tuple((each.python, each.kind) for each in saved)))
        return f"goto _miss{number};"

    def block(self, steps: list[Step]) -> list[str]:
        return [line for step in steps for line in self.step(step)]

    def step(self, step: Step) -> list[str]:
        if isinstance(step, Do):
            tests = " && ".join(step.guards)
            guard = [f"if (ac_unlikely(!({tests}))) {self.miss(step.number, step.live)}"] if tests else []
            return [*guard, *(f"{effect};" for effect in step.effects)]
        if isinstance(step, Call):
            return self.call(step)
        if isinstance(step, Sync):
            return self.sync(step)
        if isinstance(step, If):
            return [f"if ({step.uses[0].c}) {{", *self.block(step.then), "} else {", *self.block(step.otherwise), "}"]
        if isinstance(step, Loop):
            return ["for (;;) {", *self.block(step.body), "}"]
        if isinstance(step, Return):
            return [f"_got = ac_value({step.uses[0].bits}, {step.uses[0].tag}); goto _leave;"]
        if isinstance(step, Raise):
            return [self.miss(step.number, step.live)]
        assert isinstance(step, Break | Continue)
        return ["break;" if isinstance(step, Break) else "continue;"]

    def call(self, step: Call) -> list[str]:
        target, kernel = step.target, step.kernel
        assert target
        passed = ", ".join(["_worker", *(part for each in step.passed for part in each.parts)])
        call = f"_got = {kernel.c_name}({passed});"
        missed, taken = "if (ac_unlikely(_got.tag < 0))", " ".join(f"{part};" for part in target.set_from("_got"))
        if not isinstance(step, Fork):
            return [call, f"{missed} {self.miss(step.number + 1, step.live_after - {target}, '_got.bits')}", taken]
        words, count = _words(step.passed)
        return [
            "_child = NULL;",
            f"if (ac_is_task_wanted(_worker, _children != NULL)) {{ {words} "
            f"_child = ac_kernel_offer(_worker, _children, {kernel.c_name}_task, _words, {count}); }}",
            f"if (_child) {{ _children = _child; {target.c} = (int64_t)_child; {target.tag} = AC_PENDING; }}",
            f"else {{ {call} {taken}",
            f"{missed} {{ _children = ac_kernel_adopt(_worker, _children, _got.bits); "
            f"{self.miss(step.number + 1, step.live_after)} }}",
            f"{target.tag} = 0; }}" if kernel.returns.islower() else "}"]

    def sync(self, step: Sync) -> list[str]:
        """The children are freed, so each task that is still needed takes its result."""
        lines = [f"if (ac_unlikely(_children{' && ac_kernel_is_crowded(_children)' * step.only_if_crowded})) {{",
                 f"if (!ac_kernel_join(_worker, _children)) {self.miss(step.number, step.live)}"]
        for task in self._ordered(step.live):
            if task.kind[0] == "h":
                lines += [f"_got = ac_task_value(_worker, {task.c}, {task.tag});",
                          *(f"{part};" for part in task.set_from("_got"))]
            elif task.kind.startswith("lh"):
                lines.append(f"ac_kernel_settle(_worker, &{task.c});")
        return [*lines, "ac_kernel_release(_children); _children = NULL; }"]

    def definition(self) -> list[str]:
        kernel = self.kernel
        own = [variable for variable in kernel.variables if variable not in kernel.parameters]
        lists = [variable.c for variable in own if variable.kind[0] == "l"]
        body = self.block(kernel.steps)
        return [f"{_signature(kernel)} {{",
                "AcChild *_children = NULL, *_child; AcValue _got; int64_t _at[AC_BUFFER_AXES]; double _real;",
                *(f"{part}{' = 0' * (each.kind[0] != 'l')};" for each in own for part in _declarations(each)),
                *(f"ac_open_list(&{name});" for name in lists), *body, "__builtin_unreachable();", *self.stubs,
                "_leave:", *(f"ac_close_list(&{name});" for name in lists), "return _got;", "}"]


class CForm:
    """The C of the kernels that some ways in can reach, and the table that resumes them."""

    def __init__(self, prover: Prover, roots: list[Kernel]) -> None:
        self.prover = prover
        kernels = list(dict.fromkeys(kernel for root in roots for kernel in root.reachable()))
        sites: list[Site] = []
        self.lines = ['#include "kernel.h"', *(f"{_signature(kernel)};" for kernel in kernels),
                      *map(_from_words, kernels)]
        for index, kernel in enumerate(kernels):
            number_steps(kernel)
            self.lines += _Writer(kernel, index, sites).definition()
        self.resumptions: tuple[tuple[CodeType, ...], tuple[Site, ...]] = (
            tuple(map(python_form, kernels)), tuple(sites))

    def way_in(self, variants: list[Kernel]) -> tuple[str, list[str]]:
        """The name of an AcWayIn, and of the functions that it assumes."""
        name, prover = f"{variants[0].c_name}_way", self.prover
        assumptions = dict.fromkeys(assumed for variant in variants for kernel in variant.reachable()
                                    for assumed in kernel.assumptions)
        functions = [assumed.name for assumed in assumptions if assumed.kind == "f"]
        rows = [f"{{'{assumed.kind}', "
                f"{functions.index(assumed.name) if assumed.kind == 'f' else prover.globals.get(assumed, 0)}, "
                f"{', '.join(c_string(text) if text else 'NULL' for text in assumed[1:])}}}" for assumed in assumptions]
        kinds = [f"{{\"{''.join(each.takes)}\", '{each.returns.lower()}', {each.c_name}_task}}" for each in variants]
        self.lines += [f"static const AcVariant {name}_variants[] = {{{', '.join([*kinds, '{NULL}'])}}};",
                       f"static AcAssumption {name}_assumptions[] = {{{', '.join([*rows, '{0}'])}}};",
                       f"AcWayIn {name} = {{{name}_variants, {name}_assumptions, {len(prover.globals)}}};"]
        return name, functions
