"""Loops and comprehensions, with the polls that let them be interrupted."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import assignments, iterables, iteration, names, primitives
from autoc.compiler.lower.builder import Builder, Region, lowers, number
from autoc.compiler.lower.coerce import as_start, check_has_items, coerce, spelled
from autoc.compiler.lower.conditions import condition
from autoc.compiler.lower.iteration import Counting, Iteration
from autoc.compiler.lower.storage import Slot, open_scope
from autoc.compiler.lower.tracing import mark_line
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import Special
from autoc.compiler.semantics.types import BINT
from autoc.compiler.syntax import nodes

_STRIP = 65536  # trips of a quick counted loop between two polls
# These change a container, and so are not pure, but take little time.
_BRIEF = frozenset({"append", "append byte", "append()"})
# Once in a strip's worth of trips, and not near zero, which even a short loop passes.
_RARE_POLL = primitives.POLL._replace(code=f"!(uint16_t)({{0}} + 2) && {primitives.POLL.code}")
_COLLECTIONS = {ast.ListComp: (primitives.NEW_LIST, primitives.APPEND),
                ast.SetComp: (primitives.NEW_SET, primitives.ADD),
                ast.DictComp: (primitives.NEW_DICT, primitives.PUT)}


class CountedHead(Block):
    """The head of a loop over a range, for the passes that go round it."""

    start: Block  # where the loop is entered
    exhausted: Block  # where it goes on after its last trip
    stop: Value


def loop(b: Builder, enter: Callable[[Block], None], body: Callable[[], None], orelse: Callable[[], None],
         counting: Counting | None = None, step: Callable[[], None] | None = None,
         pause: Callable[[], None] | None = None, position: Value | None = None) -> None:
    """`enter` tests and assigns, and goes to the block that it is given when the loop is over. `pause` comes after
    each trip, unless trips are quick. `position` moves by one with each trip."""
    site = b.site
    exhausted, done = b.new_block(), b.new_block()
    strip, paused = b.new_block(), b.new_block()
    stride = literal_of(counting.step) if counting else None
    strips = b.polls and isinstance(stride, int) and 0 < abs(stride) <= (_STRIP if b.cython else 1)
    if counting and strips:
        counting.limit = b.temp(counting.counter.type)
    b.goto(strip)
    b.depth += 1
    head, latch = b.new_block(), b.new_block()
    if counting:
        head = CountedHead(b.depth, b.cold)
        head.start, head.exhausted, head.stop = strip, exhausted, counting.stop
    head.loop, b.block = True, head
    enter(paused)
    outer, b.regions = b.regions, [*b.regions, Region(b.handler, None, (done, latch))]
    body()
    b.regions = outer
    b.enter(latch)
    b.site = site
    if isinstance(site.node, ast.stmt):
        mark_line(b, site.node)
    if step:
        step()
    quick = strips and _is_quick(head, latch)
    if pause and not _is_quick(head, latch):
        pause()
    if not quick and position and b.cython and b.polls and _is_quick(head, latch, _BRIEF):
        b.perform(_RARE_POLL, position)
    elif not quick:
        b.poll()
    b.depth -= 1
    b.goto(head, strip)
    if counting and strips:
        _open_strip(b, counting, quick)
    b.goto(head, paused)
    if counting and quick:
        b.only_if(counting.remains(b, counting.stop), exhausted)
        b.poll()
        b.goto(strip)
    else:
        b.goto(exhausted)
    b.block = exhausted
    orelse()
    b.enter(done)


def _is_quick(head: Block, latch: Block, brief: Container[str] = ()) -> bool:
    """Whether a trip takes a short, bounded time: no inner loops, and no calls but of the `brief` primitives."""
    seen, pending = {head, latch}, [head]
    while pending:
        block = pending.pop()
        if any(isinstance(op, ops.Yield) or (
                isinstance(op, ops.Call) and not op.primitive.pure and op.primitive.name not in brief)
               for op in block.ops):
            return False
        last = block.ops[-1] if block.ops else None
        for target in last.targets if isinstance(last, ops.Terminator) else ():
            if target.loop and target is not head:
                return False
            if target not in seen:
                seen.add(target)
                pending.append(target)
    return True


def strip_limit(step: int) -> str:
    """C for where a strip ends, given the counter and its bound."""
    ahead, sign, distance = ("<", "+", "(uint64_t){1} - {0}") if step > 0 else (">", "-", "(uint64_t){0} - {1}")
    length = _STRIP * abs(step)
    return f"{{0}} {ahead} {{1}} && {distance} > {length} ? {{0}} {sign} {length} : {{1}}"


def _open_strip(b: Builder, counting: Counting, quick: bool) -> None:
    limit: Value = counting.stop
    if quick and isinstance(step := literal_of(counting.step), int):
        limit = b.compute(strip_limit(step), counting.counter.type, counting.counter, limit)
    b.add(ops.Assign(counting.limit.temps()[0], limit))


def for_each(b: Builder, steps: Iteration, target: ast.expr, body: Callable[[], None], orelse: list[ast.stmt]) -> None:
    loop(b, lambda exhausted: steps.advance(b, target, exhausted), body, lambda: b.statements(orelse),
         steps.counted(), position=steps.pace())


def is_prange(b: Builder, node: ast.expr) -> bool:
    symbol = names.symbol_of(b, node.func) if isinstance(node, ast.Call) else None
    return isinstance(symbol, Special) and symbol.path == "parallel.prange"


@lowers(ast.For, ast.AsyncFor)
def for_loop(b: Builder, node: ast.For | ast.AsyncFor) -> None:
    b.at(node, node.iter)
    if isinstance(node, ast.For) and is_prange(b, node.iter):
        from autoc.compiler.lower.parallel import prange_loop  # few modules need it

        prange_loop(b, node)
        return
    if isinstance(node, ast.AsyncFor):
        steps: Iteration = iteration.Asynchronous.over(b, as_object(b, node.iter))
    else:
        steps = iterables.start(b, node.iter, node.target)
    b.at(node, node.iter)
    for_each(b, steps, node.target, lambda: b.statements(node.body), node.orelse)


@lowers(ast.While)
def while_loop(b: Builder, node: ast.While) -> None:
    b.at(node, node.test)
    loop(b, lambda exhausted: condition(b, node.test, b.new_block(), exhausted), lambda: b.statements(node.body),
         lambda: b.statements(node.orelse))


def _bound(b: Builder, value: Value, kind: types.Type) -> Value:
    """C mixes real numbers by its own rules."""
    real = all(isinstance(each, types.Int | types.Float) for each in (value.type, kind))
    return value if real else coerce(b, value, kind)


@lowers(nodes.CForFrom)
def for_from(b: Builder, node: nodes.CForFrom) -> None:
    """As in C, the variable is the counter: the body may change it, and it ends one step past the last trip."""
    storage = names.declared_storage(b, node.target.id) if isinstance(node.target, ast.Name) else None
    own = storage if storage and isinstance(storage.type, types.Number | types.Pointer) else None
    bounds = [b.expression(part) if part else number(1) for part in (node.start, node.stop, node.step)]
    kind = own.type if own else types.DOUBLE if any(isinstance(v.type, types.Float) for v in bounds) else types.LONG
    if isinstance(kind, types.Complex):
        raise Problem(node.target, "a loop cannot count in complex numbers")
    if isinstance(kind, types.Pointer):
        check_has_items(kind)
    start, stop = _bound(b, as_start(b, bounds[0], kind), kind), _bound(b, bounds[1], kind)
    step = _bound(b, bounds[2], types.SSIZE if isinstance(kind, types.Pointer) else kind)
    sign = "+" if "<" in node.start_op else "-"
    # An unsigned variable cannot go below a bound of zero.
    counter = b.temp(types.INT64 if isinstance(kind, types.Int) and (sign == "-" or kind.bits < 64) else kind)
    spelling = spelled(counter.type)
    b.add(ops.Assign(counter, b.compute("{0}" if "=" in node.start_op else f"{{0}} {sign} 1", counter.type, start)))

    def enter(exhausted: Block) -> None:
        assignments.assign(b, node.target, b.compute(f"({spelled(kind)}){{0}}", kind, counter))
        b.only_if(b.compute(f"{{0}} {node.stop_op} ({spelling}){{1}}", BINT, counter, stop), exhausted)

    def advance() -> None:
        current = coerce(b, b.expression(node.target), kind) if isinstance(node.target, ast.Name) else counter
        b.add(ops.Assign(counter, b.compute(f"({spelling}){{0}} {sign} {{1}}", counter.type, current, step)))

    loop(b, enter, lambda: b.statements(node.body), lambda: b.statements(node.orelse), step=advance)


@lowers(ast.Break, ast.Continue)
def jump(b: Builder, node: ast.Break | ast.Continue) -> None:
    for index in reversed(range(len(b.regions))):
        if targets := b.regions[index].loop:
            b.leave_regions(index, ops.Goto(targets[isinstance(node, ast.Continue)]))
            return
    raise Problem(node, f"'{type(node).__name__.lower()}' is outside a loop")


def clauses(b: Builder, generators: list[ast.comprehension], steps: Iteration, innermost: Callable[[], None]) -> None:
    """The nested loops of a comprehension, of which the first has been started."""
    first, *rest = generators
    site = b.site

    def body() -> None:
        skip = b.new_block()
        for test in first.ifs:
            condition(b, test, b.new_block(), skip)
        if rest:
            clauses(b, rest, start_clause(b, rest[0]), innermost)
        else:
            innermost()
        b.site = site
        b.enter(skip)

    for_each(b, steps, first.target, body, [])


def start_clause(b: Builder, clause: ast.comprehension) -> Iteration:
    if clause.is_async:
        return iteration.Asynchronous.over(b, as_object(b, clause.iter))
    site = b.site
    b.at(clause.iter)
    steps = iterables.start(b, clause.iter, clause.target)
    b.site = site
    return steps


@lowers(ast.ListComp, ast.SetComp, ast.DictComp)
def comprehension(b: Builder, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    steps = start_clause(b, node.generators[0])
    new, add = _COLLECTIONS[type(node)]
    made = b.call(new)
    outer, scope = b.scope, b.module.scopes.of[node]
    b.scope = outer if scope.leaks else scope
    open_scope(b, scope)
    parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

    def innermost() -> None:
        b.perform(add, made, *[as_object(b, part) for part in parts])

    clauses(b, node.generators, steps, innermost)
    for binding in scope.bindings.values():
        if isinstance(storage := b.storage.get(binding), Slot):
            storage.unbind(b)
    b.scope = outer
    return made
