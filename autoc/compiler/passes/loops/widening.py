"""Indexes pointers, arrays and vectors by a loop's 64-bit counter, where the source has an `int` that follows it.

Integers wrap, so the C compiler cannot assume that `p[row * width + i]` is the next item on each trip, and does not
vectorise. It would be another only after an index had run past 2**31 items and come out as far before the pointer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Place, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.ends import Ends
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


def _can_widen(ends: Ends, index: Value, start: Value) -> bool:
    """An unsigned one can wrap to a valid index, as `i - 1` does after the first trip."""
    first, is_narrow = literal_of(start), False
    while index in ends.sources:
        source, has_offset = ends.sources[index]
        if isinstance(index.type, Int) and index.type.bits < SSIZE.bits:
            if not index.type.signed and (has_offset or not isinstance(first, int) or first < 0):
                return False
            is_narrow = True
        index = source
    return is_narrow


def _widen(nest: Nest, loop: Loop, definitions: Counter[Temp]) -> bool:
    indexes = {index: None for op in loop.ops for value in op.arguments for index in _indexes(value)
               if isinstance(index, Temp)}
    if not (indexes and loop.is_innermost and (bounds := nest.bounds(loop)) and (counted := loop.counted())):
        return False
    counter, body = counted[0], loop.blocks[1]
    ends = Ends(loop, definitions, counter, bounds[1])
    for block in loop.blocks[1:]:
        for op in block.ops:
            ends.follow(op, block is body)
    wide: dict[Value, Temp] = {index: loop.function.temp(SSIZE) for index in indexes
                               if index in ends.known and _can_widen(ends, index, bounds[0])}
    if not wide:
        return False
    for op in loop.ops:
        op.arguments = tuple(_with_indexes(value, wide) for value in op.arguments)
    for index, position in wide.items():
        offset = ends.compute("(Py_ssize_t){0} - (Py_ssize_t){1}", SSIZE, ends.known[index][0], counter)
        body.ops.insert(0, ops.Call(_SUM, [counter, offset], [position]))
    loop.prelude.ops[-1:-1] = ends.block.ops
    return True


def widen_indexes(nest: Nest) -> bool:
    """Whether any loop was changed."""
    definitions = Counter(result for op in nest.function.ops() for result in op.results)
    return bool(sum(_widen(nest, loop, definitions) for loop in nest.loops))
