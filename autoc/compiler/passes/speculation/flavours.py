"""Finds the numbers whose class may vary, and changes their guesses to those of flavoured kinds (runtime/flavour.h).

A float is *mixed* if an int flows into it, as in `total = 0`. A number is NumPy's if an item of an array does.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function, Op
from autoc.compiler.ir.values import Temp, Value, Variable, literal_of
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.arguments import bind, expected_callees, parameters_of
from autoc.compiler.passes.speculation.records import creation
from autoc.compiler.passes.speculation.survey import Survey, callee_of, include, operation

_MIXED, _NUMPY = 1, 2
_GUESSES = {("float", _MIXED): "real", **{(name, _NUMPY): f"numpy {name}" for name in ("float", "int", "bool")}}
_KEEP_INTS = ("add", "sub", "mul", "floordiv", "mod", "neg", "abs()")

Holder = Temp | Variable | Function | str  # a function stands for its result, and a str for the fields of that name


def _guess(value: Value) -> str:
    return value.guess if isinstance(value, Temp) else type(literal_of(value)).__name__


class Flavours:
    def __init__(self, module: Module, surveys: dict[Function, Survey]) -> None:
        self.module, self.guesses = module, module.guesses
        self.of_scope = {function.scope: function for function in surveys}
        self.edges: dict[Holder, list[tuple[Holder, bool]]] = {}  # with whether an int stays one
        self.sources: list[tuple[Holder, int]] = []
        for function in surveys:
            for op in function.ops():
                self._connect(function, op)

    def _own_guess(self, holder: Holder) -> str:
        if isinstance(holder, Function):
            return self.guesses.result(holder.scope) if holder.scope else ""
        return "" if isinstance(holder, str) else holder.guess

    def _flow(self, value: Value, holder: Holder) -> None:
        if isinstance(value, Temp):
            self._edge(value, holder)
        if _guess(value) == "int" and (isinstance(holder, str) or self._own_guess(holder) == "float"):
            self.sources.append((holder, _MIXED))

    def _edge(self, source: Holder, holder: Holder, keeps_ints: bool = True) -> None:
        self.edges.setdefault(source, []).append((holder, keeps_ints))

    def _connect(self, function: Function, op: Op) -> None:
        name, node = operation(op), op.site.node
        if isinstance(op, ops.Load):
            self._edge(op.variable, op.results[0])
        elif isinstance(op, ops.Store | ops.Assign | ops.Return) and op.arguments and op.arguments[0].is_object:
            holder = op.variable if isinstance(op, ops.Store) else op.results[0] if op.results else function
            self._flow(op.arguments[0], holder)
        elif name in ("min()", "max()"):
            for value in op.arguments[2:]:
                self._flow(value, op.results[0])
        elif name in rules.KEEP_FLAVOUR and op.results:
            self._arithmetic(op, name)
        elif name in ("item", "index") and isinstance(node, ast.Subscript):
            if self.guesses.class_name(node.value) == "ndarray":
                self.sources.append((op.results[0], _NUMPY))
        elif name == "attribute":
            self._edge(str(literal_of(op.arguments[1])), op.results[0])
        elif name == "set attribute":
            self._flow(op.arguments[2], str(literal_of(op.arguments[1])))
        elif callee_of(op) and not self.module.cython:
            self._call(op, node)

    def _arithmetic(self, op: Op, name: str) -> None:
        operands = op.arguments[2:] if callee_of(op) else op.arguments
        for index, value in enumerate(operands):
            if isinstance(value, Temp):
                others = operands[:index] + operands[index + 1:]
                # Where another operand is a float too, both would have to be ints at once, which is left to a miss.
                stays_int = name in _KEEP_INTS and all(_guess(other) == "int" for other in others)
                self._edge(value, op.results[0], stays_int)

    def _call(self, op: Op, node: ast.AST | None) -> None:
        creates = isinstance(node, ast.Call) and self.guesses.is_class(node.func)
        for name, value in made[1].items() if creates and (made := creation(self.guesses, op)) else ():
            self._flow(value, name)
        for callee in filter(None, map(self.of_scope.get, expected_callees(self.guesses, op))):
            for given, parameter in zip(bind(op, callee, creates) or (), parameters_of(callee)[creates:]):
                if isinstance(given, Value):
                    self._flow(given, parameter)
            self._edge(callee, op.results[0])

    def apply(self) -> dict[Function, str]:
        """Gives the new guesses of functions' results."""
        levels: dict[Holder, int] = {}
        pending = list(self.sources)
        while pending:
            holder, level = pending.pop()
            if levels.get(holder, 0) < level and (level == _NUMPY or self._own_guess(holder) in ("float", "")):
                levels[holder] = level
                pending += [(target, level) for target, keeps_ints in self.edges.get(holder, ())
                            if keeps_ints or level == _NUMPY]
        results = {}
        for holder, level in levels.items():
            if guess := _GUESSES.get((self._own_guess(holder), level)):
                include(self.module, "flavour.h")
                if isinstance(holder, Function):
                    results[holder] = guess
                elif not isinstance(holder, str):
                    holder.guess = guess
        return results
