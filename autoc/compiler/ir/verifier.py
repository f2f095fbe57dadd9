"""Checks finished IR: its blocks are well formed, and on every path each object is released exactly once."""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Temp


class InvalidIR(Exception):
    pass


def verify(function: Function) -> None:
    try:
        _check_blocks(function)
        _check_ownership(function)
    except InvalidIR as error:
        raise InvalidIR(f"{function.name}: {error}") from None


def _check_blocks(function: Function) -> None:
    blocks = set(function.blocks)
    for block in function.blocks:
        if [op for op in block.ops if isinstance(op, ops.Terminator)] != block.ops[-1:] or not block.ops:
            raise InvalidIR("a block must end with its only terminator")
        if not blocks.issuperset(block.successors()):
            raise InvalidIR("a jump leaves the function")


def _check_ownership(function: Function) -> None:
    on_entry: dict[Block, Counter[Temp]] = {function.blocks[0]: Counter()}
    pending = [function.blocks[0]]

    def arrive(block: Block, held: Counter[Temp], op: Op) -> None:
        if block not in on_entry:
            on_entry[block] = +held
            pending.append(block)
        elif on_entry[block] != +held:
            raise InvalidIR(f"line {op.site.line}: paths meet holding different references")

    while pending:
        block = pending.pop()
        held = on_entry[block].copy()
        for op in block.ops:
            _apply_arguments(op, held)
            if op.handler:
                arrive(op.handler, held - Counter(op.cleanup), op)
            if not isinstance(op, ops.Load) and not (isinstance(op, ops.Call) and op.primitive.borrows):
                held.update(result for result in op.results if result.owned)
        last = block.terminator
        for index, target in enumerate(last.targets):
            absent = Counter(last.uses()[:1] if index and last.arguments[0].is_object else ())
            arrive(target, held - absent, last)
        if isinstance(last, ops.Return | ops.Fail) and +held:
            raise InvalidIR(f"line {last.site.line}: a reference leaks")


def _apply_arguments(op: Op, held: Counter[Temp]) -> None:
    if isinstance(op, ops.Retain):
        held.update(value for value in op.arguments if isinstance(value, Temp))
        return
    if not isinstance(op, ops.Release | ops.Return) and any(temp.owned and held[temp] < 1 for temp in op.uses()):
        raise InvalidIR(f"line {op.site.line}: an object is used while it is not held")
    for value in op.arguments if isinstance(op, ops.Release) else op.stolen():
        if isinstance(value, Temp):
            held[value] -= 1
            if held[value] < 0:
                raise InvalidIR(f"line {op.site.line}: an object is released twice")
