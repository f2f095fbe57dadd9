"""The values that a loop works out again and again, though they never change."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Value
from autoc.compiler.passes.loops.structure import Loop, Nest, append
from autoc.compiler.passes.loops.terms import is_arithmetic

_DEEPEST_EXPRESSION = 6


class Invariants:
    def __init__(self, nest: Nest, loop: Loop) -> None:
        self.nest, self.loop = nest, loop

    def _definition(self, value: Value) -> Op | None:
        op = self.nest.definition(value)
        return op if op and (isinstance(op, ops.Assign) or is_arithmetic(op)) else None

    def has(self, value: Value, depth: int = 0) -> bool:
        if self.loop.is_invariant(value):
            return True
        op = self._definition(value)
        return op is not None and depth < _DEEPEST_EXPRESSION and all(
            self.has(argument, depth + 1) for argument in op.arguments)

    def before(self, value: Value) -> Value:
        """One that it `has`, worked out ahead of the loop."""
        if self.loop.is_invariant(value):
            return value
        op = self._definition(value)
        assert op
        twin = op.copy()
        twin.arguments, twin.results = tuple(map(self.before, op.arguments)), (self.loop.function.temp(value.type),)
        append(self.loop.prelude, twin)
        return twin.results[0]
