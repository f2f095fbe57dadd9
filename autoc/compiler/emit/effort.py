"""Which functions of a module that is waited for repay the C compiler's full effort. See autoc_effort.h.

They are those whose time can go to their own instructions: plain C functions, and those with a loop or a recursion
that can go round without calling on the runtime. The small functions that they call join them, or they could not be
inlined.
"""

from __future__ import annotations

from autoc.compiler.emit.units import Piece
from autoc.compiler.ir.ops import Block, Call, Function, Op, Yield

_LARGEST_INLINED, _LARGE_MODULE = 100, 2500  # ops
_SMALL_IF_LEAN, _SMALL_IF_RECURSIVE = 30, 300  # see `Function.small_up_to`


def choose_thrifty(functions: list[Function]) -> set[str]:
    """The C names of those that do not. Also sets which functions count as small."""
    thrifty = _thrifty_names(functions)
    _keep_loops_out_of_line(functions, thrifty)
    is_large = sum(len(block.ops) for function in functions for block in function.blocks) > _LARGE_MODULE
    for function in functions:
        if function.c_name not in thrifty and _recurs_in_c(function):
            function.small_up_to = _SMALL_IF_RECURSIVE
        elif function.c_name in thrifty and is_large:
            function.small_up_to = _SMALL_IF_LEAN
    return thrifty


def marked(pieces: list[Piece], thrifty: set[str]) -> list[Piece]:
    return [piece._replace(thrifty=(before if piece.follows else piece).name in thrifty)
            for before, piece in zip(pieces[:1] + pieces, pieces)]


def _thrifty_names(functions: list[Function]) -> set[str]:
    thrifty = {function.c_name: function for function in functions}
    pending = [thrifty.pop(function.c_name) for function in functions if _computes(function)]
    while pending:
        for op in pending.pop().ops():
            callee = thrifty.get(op.callee or op.likely or "") if isinstance(op, Call) else None
            if callee and (callee.inline or sum(len(block.ops) for block in _warm(callee)) <= _LARGEST_INLINED):
                pending.append(thrifty.pop(callee.c_name))
    return set(thrifty)


def _keep_loops_out_of_line(functions: list[Function], thrifty: set[str]) -> None:
    """In line, a loop would get no more effort than its caller."""
    inlined = {function.c_name: function for function in functions if function.always_inline}

    def callees(function: Function) -> list[Function]:
        return [inlined[op.callee] for op in function.ops() if isinstance(op, Call) and op.callee in inlined]

    def loops(function: Function) -> bool:
        return function.has_loops() or any(map(loops, callees(function)))

    for caller in functions if inlined else ():
        for callee in filter(loops, callees(caller)) if caller.c_name in thrifty else ():
            callee.always_inline = False


def _warm(function: Function) -> list[Block]:
    return [block for block in function.blocks if not block.cold]


def _works_on_objects(op: Op) -> bool:
    if not isinstance(op, Call) or op.primitive.pure:
        return isinstance(op, Yield)
    return any(value.is_object for value in (op.results if op.callee or op.likely else
                                            (*op.arguments, *op.results)))


def _recurs_in_c(function: Function) -> bool:
    """As the methods of a tree's nodes do. A call through a pointer may be one of itself."""
    calls = [op for block in _warm(function) for op in block.ops if isinstance(op, Call)]
    return any(op.primitive.name == "call C" and op.callee in (None, function.c_name) for op in calls) and all(
        op.primitive.name in ("call C", "check none", "lend view") or not _works_on_objects(op) for op in calls)


def _computes(function: Function) -> bool:
    warm = _warm(function)
    if function.parallel or function.always_inline or not (function.from_python or function.run_once or any(
            value.is_object for block in warm for op in block.ops for value in (*op.arguments, *op.results))):
        return True
    return _recurs_in_c(function) or _has_cycle(
        {block for block in warm if block.depth and not any(map(_works_on_objects, block.ops))})


def _has_cycle(blocks: set[Block]) -> bool:
    """Take away those that none of the rest leads to; a cycle is what remains."""
    entries = dict.fromkeys(blocks, 0)
    for block in blocks:
        for target in blocks.intersection(block.terminator.targets):
            entries[target] += 1
    free = [block for block in blocks if not entries[block]]
    for block in free:
        for target in blocks.intersection(block.terminator.targets):
            entries[target] -= 1
            free += [target] * (not entries[target])
    return len(free) < len(blocks)
