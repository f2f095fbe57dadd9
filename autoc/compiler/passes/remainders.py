"""Takes the remainder of a sum by a subtraction where that will do, as it does in `(i + 1) % n` and `(i + n) % n`."""

from __future__ import annotations

import re

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower.arithmetic import division_of, division_type

_OPERATOR = re.compile(r"(?:\([\w ]+\))?\{0\} ([-+]) \{1\}").fullmatch
_MOST_DIVISIONS = 4  # more tend to repeat each other, and the C compiler merges only those that have no branch


def sums_in(function: ops.Function) -> set[Value]:
    """A difference of two variables is not among them: it is negative too often for the test to be predicted."""
    return {op.results[0] for op in function.ops()
            if isinstance(op, ops.Call) and op.results and (match := _OPERATOR(op.primitive.code))
            and (match[1] == "+" or isinstance(op.arguments[1], Const))}


def tries_subtraction(op: ops.Op) -> bool:
    return isinstance(op, ops.Call) and op.primitive.code.startswith("AC_IS_WITHIN_TWICE(")


def subtract_first(op: ops.Call, kind: str, sums: set[Value]) -> None:
    """`kind` is what `division_of` said of the op."""
    left, right = op.arguments[:2]
    if kind.endswith("MOD") and left in sums:
        c_type = division_type(kind, op.results[0].type, left.type, right.type)
        operands = f"({c_type}, {{0}}, {{1}})"
        op.primitive = op.primitive._replace(
            code=f"AC_IS_WITHIN_TWICE{operands} ? AC_MOD_WITHIN_TWICE{operands} : {op.primitive.code}")


def shorten_remainders(function: ops.Function) -> None:
    divisions = [op for op in function.ops()
                 if isinstance(op, ops.Call) and division_of(op) and not isinstance(op.arguments[1], Const)]
    if 0 < len(divisions) <= _MOST_DIVISIONS:
        sums = sums_in(function)
        for op in divisions:
            subtract_first(op, division_of(op), sums)
