"""Lets a loop skim over the trips on which it only counts, as a search does until it finds something.

Now and then a kernel tests whole blocks of coming trips with vector instructions. The counters jump to the last trip of
those that would do nothing, and the loop itself goes on from there. If that gains little, it is tried less often.
"""

from __future__ import annotations

from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Const, Local, Temp
from autoc.compiler.lower.coerce import spelled
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.loops.kernels import Kernel, Sweep
from autoc.compiler.passes.loops.structure import Loop, append, compute, copies_of, leave_strips, redirect, take_polls
from autoc.compiler.passes.loops.terms import INPUT, LOAD, PLAIN, Opaque, Term, Terms, Walk, step_of
from autoc.compiler.semantics.types import BINT, INT, Float

_MOST_OPS, _MOST_PATHS, _LONGEST_PATH = 300, 8, 60
_LANES_WITH_DIVISION, _LANES = 16, 32
_MOST_TRIPS = 65536  # in one go, so that the loop still polls
_FIRST_PATIENCE, _MOST_PATIENCE = 48, 4096  # trips before skimming


def _paths(loop: Loop, path: list[Block]) -> Iterator[list[Block]]:
    for target in dict.fromkeys(path[-1].terminator.targets):
        if target is loop.head:
            yield path
        elif target in loop.inside and target not in path:
            yield from _paths(loop, [*path, target])


class _IdleTrip:
    """A way round the loop that changes nothing but counters, and variables that the next trip sets anew."""

    def __init__(self, loop: Loop, terms: Terms, path: list[Block]) -> None:
        walk = Walk(terms)
        if sum(len(block.ops) for block in path) > _LONGEST_PATH:
            raise Opaque
        for block, following in zip(path, [*path[1:], loop.head], strict=True):
            walk.follow(block.ops)
            last = block.terminator
            if isinstance(last, ops.Branch) and not (block is loop.head and loop.counted()):
                walk.require("{0} != 0" if following is last.targets[0] else "{0} == 0", *last.arguments)
        self.conditions, self.loads = walk.conditions, walk.loads
        self.sets = {variable for variable in walk.values if isinstance(variable, Local)}
        used = [*walk.conditions, *walk.loads, *walk.values.values()]
        self.reads = {source for term in used for source in term.inputs}
        self.divisions = {inner: None for term in used for inner in term.within
                          if inner.kind not in (INPUT, PLAIN, LOAD)}
        self.steps = {variable: step_of(term, variable) or 0 for variable, term in walk.values.items()
                      if variable in self.reads}
        if walk.items or not self.steps or not all(self.steps.values()):
            raise Opaque


def _idle_trips(loop: Loop) -> list[_IdleTrip]:
    terms, trips = Terms(), []
    for _, path in zip(range(_MOST_PATHS), _paths(loop, [loop.head]), strict=False):
        try:
            trips.append(_IdleTrip(loop, terms, path))
        except Opaque:
            continue
    if not trips:
        return []
    least = min(trips, key=lambda trip: len(trip.sets))
    # Running only the last trip again must leave every variable as all of them would.
    return [trip for trip in trips if trip.steps == least.steps and trip.sets == least.sets]


def _is_worthwhile(loop: Loop, trips: list[_IdleTrip]) -> bool:
    """Not where the C compiler can vectorise the whole loop, or where there is little to test."""
    tested = {inner for trip in trips for condition in trip.conditions for inner in condition.within}
    moving = frozenset(trips[0].steps)
    divides = any(term.kind not in (INPUT, PLAIN, LOAD) and term.parts[1].literal is None for term in tested)
    if not divides and not any(term.kind == LOAD and term.inputs & moving for term in tested):
        return False
    leaves_early = not loop.counted() or any(
        target not in loop.inside and not isinstance(target.terminator, ops.Unreachable)
        for block in loop.blocks[1:] for target in block.terminator.targets)
    calls = any(isinstance(op, ops.Call) and not op.primitive.pure for op in loop.ops)
    keeps_extreme = any(isinstance(term.type, Float) and (term.source or term.kind == LOAD) and any(
        loop.changes[source] for source in term.inputs - moving) for term in tested)  # or its position
    return divides or leaves_early or calls or keeps_extreme


def _kernel(loop: Loop, trips: list[_IdleTrip], lanes: int) -> Kernel:
    kernel = Kernel(Sweep("_skimmed", str(lanes), trips[0].steps))
    lines = kernel.lines
    lines.append(f"int _skimmed = 0; for (; _skimmed < {_MOST_TRIPS}; _skimmed += {lanes}) {{")
    conditions = kernel.locate({load: None for trip in trips for load in trip.loads})
    if counted := loop.counted():
        counter, limit = map(kernel.argument, (counted[0], loop.head.stop if isinstance(loop.head, CountedHead)
                                               else counted[1]))
        conditions.append(f"{counter} < {limit} && (uint64_t){limit} - {counter} >= _skimmed + {lanes}ULL")
    lines.append(f"if (!({' && '.join(conditions) or 1})) break;")
    lines.append(f"int _fails = 0; for (int _lane = 0; _lane < {lanes}; _lane++) {{")
    lane = kernel.at("_lane")

    def all_of(terms: list[Term]) -> str:
        return f"({' & '.join(map(lane.text, terms)) or 1})"

    for division in (division for trip in trips for division in trip.divisions):
        lane.text(division)
    lines.append(f"_fails |= !({' | '.join([all_of(trip.conditions) for trip in trips])}); }} if (_fails) break; }}")
    return kernel


def _add_skimming(module: Module, loop: Loop, kernel: Kernel, lanes: int, polls: list[Op]) -> list[Block]:
    is_quick = all(op.primitive.pure for op in loop.ops if isinstance(op, ops.Call))
    function, head = loop.function, loop.head
    patience, skimmed = function.temp(INT), function.temp(INT)
    append(loop.prelude, ops.Assign(patience, Const(str(_FIRST_PATIENCE), INT)))
    resuming, pausing, skimming = (Block(head.depth, head.cold) for _ in range(3))
    redirect([loop.opening], head, resuming)
    if counted := loop.counted():  # it gets a nearer limit, so that a trip costs no more than before
        (counter, limit), test, exhausted = counted, head.ops[0], head.terminator.targets[1]
        skimming.ops += polls
        code = "{0} < {1} && (uint64_t){1} - {0} > (uint64_t){2} ? {0} + {2} : {1}"
        nearer = compute(function, resuming, code, counter.type, counter, limit, patience)
        test.arguments = (counter, nearer, *test.arguments[2:])
        redirect([head], exhausted, pausing)
        due = compute(function, pausing, "ac_unlikely({0} < {1})", BINT, counter, limit)
        pausing.ops.append(ops.Branch(due, skimming, exhausted))
    else:
        resuming.ops.append(ops.Assign(credit := function.temp(INT), patience))
        redirect(loop.latches, head, pausing)
        pausing.ops.append(ops.Assign(credit, compute(function, pausing, "{0} - 1", INT, credit)))
        pausing.ops.append(ops.Branch(compute(function, pausing, "ac_likely({0})", BINT, credit), head, skimming))
        if is_quick:  # so polls can wait
            skimming.ops += take_polls(loop.latches)
    resuming.ops.append(ops.Goto(head))
    skimming.ops += [kernel.call(module, loop, skimmed, "_skimmed"), ops.Goto(resuming)]
    for variable, step in kernel.sweeps[0].steps.items():
        code = f"{{0}} + ({spelled(variable.type)}){step} * ({{1}} - !!{{1}})"
        moved = compute(function, skimming, code, variable.type, variable, skimmed)
        append(skimming, ops.Assign(variable, moved) if isinstance(variable, Temp) else ops.Write(variable, moved))
    code = f"{{0}} > {lanes} ? {lanes + 1} : Py_MIN(2 * {{1}}, {_MOST_PATIENCE})"
    append(skimming, ops.Assign(patience, compute(function, skimming, code, INT, skimmed, patience)))
    if len(loop.ops) > _LONGEST_PATH or not is_quick:
        return [head]
    # Most runs end before the first kernel. In a copy of their own, nothing is moved out of registers for its sake.
    twins = copies_of([resuming, *loop.blocks, pausing])
    redirect([loop.opening], resuming, twins[resuming])
    return [head, twins[head]]


def skim(module: Module, loop: Loop) -> list[Block]:
    """Gives the heads of the loops that now skim, if any."""
    tests = sum(isinstance(op, ops.Branch) for op in loop.ops) - bool(loop.counted())
    if not loop.is_innermost or not tests or len(loop.ops) > _MOST_OPS:
        return []
    trips = _idle_trips(loop)
    if not trips or not _is_worthwhile(loop, trips):
        return []
    lanes = _LANES_WITH_DIVISION if any(trip.divisions for trip in trips) else _LANES
    try:
        kernel = _kernel(loop, trips, lanes)
    except Opaque:
        return []
    polls = leave_strips(loop.head, {}) if isinstance(loop.head, CountedHead) and loop.counted() else []
    return _add_skimming(module, loop, kernel, lanes, polls)
