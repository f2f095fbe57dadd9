"""Drops the check of `a[i]` within `for i in range(a.shape[0])`, which cannot fail."""

from __future__ import annotations

from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Local, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.windows import INDEX, WRAP
from autoc.compiler.passes.loops.structure import Loop, Nest, has_bits, is_call
from autoc.compiler.semantics.types import SSIZE

_LONGEST_CHAIN = 3


def _no_less(nest: Nest, stop: Value) -> Iterator[Value]:
    """The variables that a bound was copied from, and that keep their values.

    It may come by way of others, such as `n = len(a)`: until those are set they are zero, which is no more.
    """
    source = nest.origin(stop)
    for _ in range(_LONGEST_CHAIN):
        writes = nest.writes.get(source, [])
        if not isinstance(source, Local) or len(writes) != 1 or source in nest.addressed or not has_bits(source, 64):
            return
        block, write = writes[0]
        if not block.depth:
            yield source
        source = nest.origin(write.arguments[1])


def indexed_by_counter(nest: Nest, loop: Loop) -> list[ops.Call]:
    """The index checks of the loop's own variable. If that is narrow, it may have been cut short."""
    counted = loop.counted()
    for op in loop.head.terminator.targets[0].ops if counted else ():
        if op.handler:
            break
        if counted and isinstance(op, ops.Write):
            variable, value = op.arguments
            if not (isinstance(variable, Local) and loop.changes[variable] == 1 and variable not in nest.addressed
                    and nest.origin(value, 32) is counted[0] and has_bits(variable, 32)):
                break
            return [check for check in loop.ops if isinstance(check, ops.Call) and is_call(check, INDEX, WRAP)
                    and nest.origin(check.arguments[0], 32) is variable]
    return []


def drop_check(op: ops.Op) -> None:
    assert isinstance(op, ops.Call)
    op.primitive, op.arguments, op.handler = c_operation("{0}", SSIZE, WRAP), op.arguments[:2], None


def drop_needless_checks(nest: Nest) -> None:
    for loop in nest.loops:
        if not (ends := nest.bounds(loop)):
            continue
        first, lengths = literal_of(ends[0]), set(_no_less(nest, ends[1]))
        for op in indexed_by_counter(nest, loop) if isinstance(first, int) and first >= 0 else ():
            variable = nest.origin(op.arguments[0])
            if op.arguments[1] in lengths and isinstance(variable, Local) and has_bits(variable, 64):
                drop_check(op)
