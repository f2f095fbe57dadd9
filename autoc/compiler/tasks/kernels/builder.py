"""One round of translating a kernel: its variables, and ways to add steps."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from autoc.compiler.semantics.constants import c_number
from autoc.compiler.semantics.program import c_identifier
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import INT64
from autoc.compiler.tasks.kernels.steps import (
    Do,
    If,
    Kernel,
    Loop,
    Operand,
    Refusal,
    Step,
    Unknown,
    is_number,
    join,
    noun,
)

if TYPE_CHECKING:
    from autoc.compiler.tasks.kernels.prover import Prover

NONE = Operand("n", "0", "None", False)


def literal(node: ast.AST, value: object) -> Operand:
    if value is None:
        return NONE
    if type(value) is float:
        return Operand("d", f"(double){c_number(value)}", f"({ast.unparse(ast.Constant(value))})", False)
    if not isinstance(value, int):
        raise Refusal(node, f"has a constant of the class {type(value).__name__}")
    if not INT64.holds(abs(value)):
        raise Refusal(node, "has an int of more than 64 bits")
    return Operand("b" if isinstance(value, bool) else "i", f"((int64_t){int(value)})", f"({value})", False)


class KernelBuilder:
    def __init__(self, prover: Prover, kernel: Kernel) -> None:
        self.prover, self.kernel = prover, kernel
        self.scope = prover.module.scopes.of[kernel.node]
        self.block = kernel.steps = []
        self.loops: list[Loop] = []
        self.has_polled = isinstance(kernel.node, ast.Lambda)  # its parent has
        self.forks = False
        self.unknown: ast.AST | None = None  # where this round had to leave something out
        self._numbers: dict[object, int] = {}
        kernel.variables, kernel.assumptions = [], {}

    # Variables

    def _operand(self, key: object, kind: str) -> Operand:
        number = self._numbers.setdefault(key, len(self._numbers))
        name = key.name if isinstance(key, Binding) else "t"
        is_named = isinstance(key, Binding) and self.prover.module.scopes.of[self.kernel.node].lookup(name) is key
        operand = Operand(kind, f"_{c_identifier(name).strip('_').lower()[:20]}_{number}_", name if is_named else
                          f"__{name}{number}__")
        if operand not in self.kernel.variables:
            self.kernel.variables.append(operand)
        return operand

    def temp(self, kind: str) -> Operand:
        return self._operand(object(), kind)

    def variable(self, key: object) -> Operand:
        """`key` is a binding, or for a result that several arms assign, its node."""
        if not self.kernel.kinds.get(key):
            raise Unknown
        return self._operand(key, self.kernel.kinds[key])

    def widen(self, node: ast.AST, key: object, kind: str) -> Operand:
        before = self.kernel.kinds.get(key, "")
        after = join(before, kind)
        if after is None:
            raise Refusal(node, f"mixes {noun(before)} and {noun(kind)} of another kind" if before[0] == kind[0] else
                          f"mixes {noun(before)} with {noun(kind)}")
        self.prover.changed |= after != before
        self.kernel.kinds[key] = after
        return self.variable(key)

    def assign(self, node: ast.AST, key: object, value: Operand) -> Operand:
        if value.kind[0] == "l":
            raise Refusal(node, "passes a list on")
        return self.move(node, self.widen(node, key, value.kind), value)

    def move(self, node: ast.AST, target: Operand, value: Operand) -> Operand:
        """The target's kind holds the value's."""
        guards, sources = [], [*value.parts, "0"]
        if target.is_real and not value.is_real:
            guards = [f"ac_int_as_float({value.c}, &_real)", *[f"!{value.tag}"] * value.is_tagged]
            sources = ["_real", "AC_WHOLE"]
        self.do(node, value.python, [value], target, guards, [f"{a} = {b}" for a, b in zip(target.parts, sources)])
        return target

    def as_kind(self, node: ast.AST, value: Operand, kind: str) -> Operand:
        return value if value.kind == kind else self.move(node, self.temp(kind), value)

    def number(self, node: ast.AST, value: Operand) -> Operand:
        if not is_number(value.kind):
            raise Refusal(node, f"uses {noun(value.kind)} as a number")
        return value

    # Steps

    def do(self, node: ast.AST, python: str, uses: Sequence[Operand], target: Operand | None = None,
           guards: Sequence[str] = (), effects: Sequence[str] = ()) -> None:
        """With a target, `python` is the expression that it gets; otherwise a statement."""
        self.block.append(Do(node, python, uses, target, guards, effects))

    def compute(self, node: ast.AST, kind: str, python: str, uses: Sequence[Operand], c: str,
                guards: Sequence[str] = ()) -> Operand:
        result = self.temp(kind)
        self.do(node, python, uses, result, guards, [f"{result.c} = {c}"])
        return result

    def poll(self, node: ast.AST) -> None:
        """For signals and the depth of the stack: once before any call, and on each trip of a loop."""
        if not self.has_polled:
            self.do(node, "pass", [], guards=["ac_may_go_on(_worker)"])
        self.has_polled = True

    def branch(self, node: ast.AST, condition: Operand) -> If:
        self.block.append(step := If(node, condition))
        return step

    @contextmanager
    def inside(self, node: ast.AST, block: list[Step]) -> Iterator[None]:
        """Add steps to a block that may be skipped. What is not known yet there keeps nothing else from being found."""
        state = self.block, self.has_polled, self.scope, self.loops
        self.block = block
        try:
            yield
        except Unknown:
            self.unknown = self.unknown or node
        self.block, self.has_polled, self.scope, self.loops = state

    @contextmanager
    def looping(self, node: ast.AST) -> Iterator[Loop]:
        self.block.append(loop := Loop(node))
        with self.inside(node, loop.body):
            self.loops, self.has_polled = [*self.loops, loop], False
            self.poll(node)
            yield loop
