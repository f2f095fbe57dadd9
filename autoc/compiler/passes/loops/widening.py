"""Indexes pointers, arrays and vectors by a loop's 64-bit counter, where the source has an `int` that follows it.

Integers wrap, so the C compiler cannot assume that `p[row * width + i]` is the next item on each trip, and does not
vectorise. It would be another only after an index had run past 2**31 items and come out as far before the pointer.
"""

from __future__ import annotations

from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Place, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.ends import Ends, Span
from autoc.compiler.passes.loops.structure import ITEM, Loop, Nest
from autoc.compiler.semantics.types import SSIZE, Int

_SUM = c_operation("{0} + {1}", SSIZE)


def _indexes(value: Value) -> Iterator[Value]:
    if isinstance(value, Place):
        yield from value.operands[1:] if value.template == ITEM else ()
        yield from (index for operand in value.operands for index in _indexes(operand))


def _with_indexes(value: Value, wide: dict[Value, Temp]) -> Value:
    if not isinstance(value, Place) or wide.keys().isdisjoint(_indexes(value)):
        return value
    operands = [_with_indexes(operand, wide) for operand in value.operands]
    if value.template == ITEM:
        operands[1] = wide.get(operands[1], operands[1])
    return Place(value.template, tuple(operands), value.type)


def _can_widen(index: Span, counter: Temp, start: Value) -> bool:
    """An unsigned one can wrap to a valid index, as `i - 1` does after the first trip."""
    chain = [index]
    while source := chain[-1].source:
        chain.append(source)
    narrow = {depth: kind for depth, span in enumerate(chain)
              if isinstance(kind := span.first.type, Int) and kind.bits < SSIZE.bits}
    unsigned = [depth for depth, kind in narrow.items() if not kind.signed]
    first = literal_of(start)
    return bool(narrow) and index.slope == 1 and (not unsigned or (
        isinstance(first, int) and first >= 0 and chain[-1].first is counter
        and all(span.is_copy for span in chain[unsigned[0]:-1])))


def _widen(nest: Nest, loop: Loop) -> bool:
    indexes = {index: None for op in loop.ops for value in op.arguments for index in _indexes(value)
               if isinstance(index, Temp)}
    if not (indexes and loop.is_innermost and (bounds := nest.bounds(loop)) and (counted := loop.counted())):
        return False
    counter, body = counted[0], loop.blocks[1]
    ends = Ends(nest, loop, counter, bounds[1])
    ends.walk()
    wide: dict[Value, Temp] = {index: loop.function.temp(SSIZE) for index in indexes
                               if (span := ends.results.get(index)) and _can_widen(span, counter, bounds[0])}
    if not wide:
        return False
    for op in loop.ops:
        op.arguments = tuple(_with_indexes(value, wide) for value in op.arguments)
    for index, position in wide.items():
        offset = ends.compute("(Py_ssize_t){0} - (Py_ssize_t){1}", SSIZE, ends.results[index].first, counter)
        body.ops.insert(0, ops.Call(_SUM, [counter, offset], [position]))
    loop.prelude.ops[-1:-1] = ends.block.ops
    return True


def widen_indexes(nest: Nest) -> bool:
    """Whether any loop was changed."""
    return bool(sum(_widen(nest, loop) for loop in nest.loops))
