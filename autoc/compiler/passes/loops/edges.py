"""What code for the edges of an array comes to away from them: `i > 0`, `min(i + 1, last)` and `(i + 1) % n`.

Each answer is a guess, and comes with the tests that make it true for every trip.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Const, Local, Place, Value, literal_of
from autoc.compiler.lower.builder import number
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.ends import Ends, Span, is_integer_arithmetic
from autoc.compiler.passes.loops.structure import Loop, is_alike, is_call
from autoc.compiler.passes.loops.terms import uncast
from autoc.compiler.passes.remainders import tries_subtraction
from autoc.compiler.semantics.types import BINT, SSIZE, Int

MARGIN = 2  # the trips at each end that count as the edge
_DEEPEST_EXPRESSION = 12
_ANSWERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
            "!=": operator.ne}
_COMPARISON = re.compile(r"\{0\} ([<>=!]=?) \{1\}").fullmatch
_EXTREME = re.compile(r"\{1\} ([<>]) \{0\} \? \{1\} : \{0\}").fullmatch


class Interior:
    def __init__(self, ends: Ends) -> None:
        self.ends, self.nest, self.loop = ends, ends.nest, ends.loop
        self.outer = [loop for loop in self.nest.around(self.loop.head) if loop is not self.loop]
        self.conditions: list[Value] = []
        self.simpler: dict[Op, Op] = {}
        self.has_edges = False  # along the loop itself

    def see(self, op: Op) -> Span | None:
        """The ends of the op's result, if it has become simpler."""
        if not (isinstance(op, ops.Call) and is_call(op, "c") and len(op.arguments) >= 2):
            return None
        operands = op.arguments[:2]
        spans = [span for each in operands if isinstance(each.type, Int) and each.type.bits <= SSIZE.bits
                 and (span := self.ends.of(each))]
        if len(spans) < 2:
            return None
        if tries_subtraction(op):
            return self._remainder(op, *spans)
        if (match := _COMPARISON(op.primitive.code)) and (
                (answer := self._answer(match[1], operands, spans)) is not None):
            self.simpler[op] = ops.Assign(op.results[0], constant := number(int(answer)))
            return Span(constant, constant)
        are_alike = all(is_alike(each.type, result.type) for each in operands for result in op.results)
        if (match := _EXTREME(op.primitive.code)) and are_alike and (
                (answer := self._answer(match[1], operands[::-1], spans[::-1])) is not None):
            self.simpler[op] = ops.Assign(op.results[0], operands[answer])
            return spans[answer]
        return None

    def see_index(self, op: Op) -> None:
        """`a[i - 1]` wraps around by itself, on the first trip of a loop from zero."""
        index = self.nest.definition(self.nest.origin(op.arguments[0], 32))
        bounds, span = self.nest.bounds(self.loop), self.ends.of(op.arguments[0])
        if (isinstance(index, ops.Call) and uncast(index.primitive.code) == "{0} - {1}" and span and span.slope == 1
                and bounds and (start := self._literal(bounds[0])) is not None):
            back = self._literal(index.arguments[1]) or 0
            self.has_edges |= start < back <= start + MARGIN

    def _leaves(self, value: Value, depth: int = 0) -> Iterator[object]:
        """What a value is worked out from, as far as that is plain to see."""
        writes, op = self.nest.writes.get(value, []), self.nest.definition(value)
        if isinstance(value, Local) and len(writes) == 1 and depth < _DEEPEST_EXPRESSION:
            yield from self._leaves(writes[0][1].arguments[1], depth + 1)
        elif op and (isinstance(op, ops.Assign) or is_integer_arithmetic(op)) and depth < _DEEPEST_EXPRESSION:
            yield from (leaf for argument in op.arguments for leaf in self._leaves(argument, depth + 1))
        elif not isinstance(value, Const):
            yield (value.template, *value.operands) if isinstance(value, Place) else value

    def _side(self, position: Value, span: Span, bound: Value, of_bound: Span) -> int:
        """1 if the position is likely to be above the bound, -1 if below, and 0 if that is no edge."""
        loops: list[Loop] = [self.loop] if span.slope else [
            loop for loop in self.outer if not loop.changes.keys().isdisjoint(self._leaves(position))]
        stops = [loop.head.stop for loop in loops if isinstance(loop.head, CountedHead)]
        if of_bound.slope or span.slope < 0 or not stops:
            return 0
        leaves, literal = set(self._leaves(bound)), self._literal(bound)
        if literal is None:
            return -any(leaves and leaves == set(self._leaves(stop)) for stop in stops)
        if abs(literal) <= MARGIN:
            return 1
        return -any(abs(literal - end) <= MARGIN for stop in stops if (end := self._literal(stop)) is not None)

    def _literal(self, value: Value) -> int | None:
        return literal if isinstance(literal := literal_of(self.nest.origin(value, 32)), int) else None

    def _require(self, code: str, *operands: Value) -> None:
        self.conditions.append(self.ends.compute(code, BINT, *operands))

    def _require_rising(self, span: Span) -> None:
        """Then what holds at both ends holds between them, whatever type C compares them in."""
        if span.slope:
            self.has_edges = True
            self.conditions.append(self.ends.is_even(span))
            self._require("(int64_t){0} >= 0 && (int64_t){0} <= (int64_t){1}", span.first, span.last)

    def _answer(self, symbol: str, operands: tuple[Value, ...], spans: list[Span]) -> bool | None:
        left, right = zip(operands, spans, strict=True)
        if not (order := self._side(*left, *right) or -self._side(*right, *left)):
            return None
        answer = bool(_ANSWERS[symbol](order, 0))
        code = f"{{0}} {'>' if order > 0 else '<'} {{1}}" if symbol in ("==", "!=") else (
            f"{'!' * (not answer)}({{0}} {symbol} {{1}})")
        for span in spans:
            self._require_rising(span)
        for pair in dict.fromkeys([(spans[0].first, spans[1].first), (spans[0].last, spans[1].last)]):
            self._require(code, *pair)
        return answer

    def _remainder(self, op: ops.Call, span: Span, divisor: Span) -> Span | None:
        if self._side(op.arguments[0], span, op.arguments[1], divisor) >= 0:
            return None
        kind, compute = op.results[0].type, self.ends.compute
        self._require_rising(span)
        shift = compute("{0} >= {1} ? {1} : 0", kind, span.first, divisor.first)
        self._require("(int64_t){0} >= 0 && (int64_t){2} > 0 && (uint64_t){1} - (uint64_t){3} < (uint64_t){2}",
                      span.first, span.last, divisor.first, shift)
        self.simpler[op] = ops.Call(c_operation("{0} - {1}", kind), [op.arguments[0], shift], op.results)
        first = compute("{0} - {1}", kind, span.first, shift)
        return Span(first, compute("{0} - {1}", kind, span.last, shift) if span.slope else first, span.slope)
