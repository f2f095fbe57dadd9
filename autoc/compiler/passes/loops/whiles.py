"""Turns `while i < n: ...; i += 1` into a loop over a range, which polls only between strips and can be optimised.

The same goes for a pointer that moves up to another.
"""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Const, Local, Temp, Value, literal_of
from autoc.compiler.lower.loops import CountedHead, strip_limit
from autoc.compiler.lower.primitives import POLL
from autoc.compiler.passes.loops.invariants import Invariants
from autoc.compiler.passes.loops.structure import Loop, Nest, append, compute, is_call, redirect, take_polls
from autoc.compiler.semantics.types import BINT, INT64, ULONG_LONG, Int, Pointer, Type, is_bool

_TESTS = ("{0} < {1}", "(const void *){0} < (const void *){1}")


def _is_poll(op: Op) -> bool:
    return isinstance(op, ops.Call) and op.primitive is POLL


def _cannot_wrap(kind: Type, stop: Value) -> bool:
    """Whether a variable of this type reaches the bound before its own end."""
    if not isinstance(kind, Int) or not isinstance(stop.type, Int):
        return isinstance(kind, Pointer) and isinstance(stop.type, Pointer)
    literal = literal_of(stop)
    keeps_sign = stop.type.signed or not kind.signed  # C compares a negative number with `3U` as a large one
    return 32 <= kind.bits <= 64 and not is_bool(kind) and (
        kind.holds(literal) and keeps_sign if isinstance(literal, int) else
        kind.signed == stop.type.signed and stop.type.bits <= kind.bits)


def _step(nest: Nest, ending: list[Block], variable: Local) -> tuple[Block, Op] | None:
    """The `i += 1` that is the last thing that a trip does."""
    block, write = next(((block, op) for block in ending for op in reversed(block.ops[:-1]) if not _is_poll(op)),
                        (None, None))
    is_step = isinstance(write, ops.Write) and write.arguments[0] is variable and nest.increment(write) == 1
    return (block, write) if block and write and is_step else None


def count_while(nest: Nest, loop: Loop) -> bool:
    """Whether the loop was changed."""
    if type(loop.head) is not Block or not loop.is_innermost or len(loop.head.ops) < 3:
        return False
    read, *others, test, branch = loop.head.ops
    if not (isinstance(read, ops.Assign) and isinstance(variable := read.arguments[0], Local)
            and isinstance(test, ops.Call) and test.primitive.code in _TESTS and test.arguments[0] is read.results[0]
            and isinstance(branch, ops.Branch) and branch.arguments == test.results
            and branch.targets[0] in loop.inside and branch.targets[1] not in loop.inside
            and loop.changes[variable] == 1 and variable not in nest.addressed
            and _cannot_wrap(variable.type, test.arguments[1])
            and all(op.primitive.pure for op in loop.ops if isinstance(op, ops.Call))
            and not any(isinstance(op, ops.Yield) for op in loop.ops)):
        return False
    invariants, ending = Invariants(nest, loop), nest.ending(loop)
    stays = invariants.has(test.arguments[1]) and all(
        all(map(invariants.has, op.arguments if is_call(op, "check") else op.results)) and (
            op.results or is_call(op, "check")) for op in others)
    if not stays or not (step := _step(nest, ending, variable)):
        return False
    step[0].ops.remove(step[1])
    _rebuild(nest, loop, variable, test, ending[0])
    return True


def _first(nest: Nest, loop: Loop, variable: Local, read: Temp) -> Value:
    """A constant, if the variable has just been set to one."""
    for op in reversed(loop.entries[0].ops if len(loop.entries) == 1 else ()):
        if isinstance(op, ops.Write) and op.arguments[0] is variable:
            return op.arguments[1] if literal_of(op.arguments[1]) in (0, 1) else read
    return read


def _rebuild(nest: Nest, loop: Loop, variable: Local, test: Op, latch: Block) -> None:
    """The old head runs once, and finds the bounds."""
    function, old, kind = loop.function, loop.head, variable.type
    (first, stop), (body, done) = test.arguments, old.terminator.targets
    assert isinstance(first, Temp)
    head, trip = CountedHead(old.depth, old.cold), Block(old.depth, old.cold)
    head.loop, old.loop, old.depth = True, False, old.depth - 1
    head.start, head.exhausted, paused = (Block(old.depth, old.cold) for _ in range(3))
    old.ops[-1] = ops.Goto(head.start)
    counter = function.temp(ULONG_LONG if isinstance(kind, Int) and kind.bits == 64 and not kind.signed else INT64)
    if isinstance(kind, Pointer):
        items = "{2} ? ((const char *){1} - (const char *){0} - 1) / (Py_ssize_t)sizeof *{0} + 1 : 0"
        head.stop = compute(function, old, items, INT64, first, stop, *test.results)
        append(old, ops.Assign(counter, Const("0", INT64, 0)))
    else:
        head.stop = compute(function, old, "{0}", counter.type, stop)
        append(old, ops.Assign(counter, _first(nest, loop, variable, first)))
    for block in trip, head.exhausted:
        block.ops.append(ops.Write(variable, compute(function, block, "{0} + {1}", kind, first, counter)
                                   if isinstance(kind, Pointer) else compute(function, block, "{0}", kind, counter)))
    one = Const("1", INT64, 1)
    trip.ops += [ops.Assign(counter, compute(function, trip, "{0} + {1}", counter.type, counter, one)), ops.Goto(body)]
    head.exhausted.ops.append(ops.Goto(done))

    polls = take_polls([latch])
    redirect([latch], old, head)
    limit = compute(function, head.start, strip_limit(1) if polls else "{1}", counter.type, counter, head.stop)
    head.start.ops.append(ops.Goto(head))
    head.ops.append(ops.Branch(compute(function, head, "{0} < {1}", BINT, counter, limit, one), trip,
                               paused if polls else head.exhausted))
    again = Block(old.depth, old.cold)
    again.ops = [*polls, ops.Goto(head.start)]
    paused.ops.append(ops.Branch(compute(function, paused, "{0} < {1}", BINT, counter, head.stop), again,
                                 head.exhausted))
    for op in (op for block in (head.start, head, trip, paused, head.exhausted) for op in block.ops):
        op.site = test.site
