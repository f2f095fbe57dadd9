"""`cython.parallel`: `prange`, `parallel` and `threadid`.

A thread takes pieces of a prange from the runtime and runs each as an ordinary counted loop. Afterwards it merges its
reductions, and its other variables if it ran the last trip, into their homes.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import NOT_LITERAL, Temp, Value, literal_of
from autoc.compiler.lower import loops, names
from autoc.compiler.lower.builder import Builder, Region, number
from autoc.compiler.lower.coerce import as_start, coerce, spelled, truth, write
from autoc.compiler.lower.gil import without_gil
from autoc.compiler.lower.iteration import Counting, range_parts
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.sections import Section, assigned_names, c_variable, parts_of, use_openmp
from autoc.compiler.lower.storage import allocate
from autoc.compiler.lower.typed import typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import literal
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, INT, INT64, Int, Number, Type

_TEAM_OPTIONS = ("num_threads", "use_threads_if")
_LOOP_OPTIONS = (*_TEAM_OPTIONS, "nogil", "schedule", "chunksize")
_SCHEDULES = {"static": "AC_STATIC", "dynamic": "AC_DYNAMIC", "guided": "AC_GUIDED", "runtime": ""}
# How the threads' results are combined, and what each starts from. Adding -0.0 changes no float.
_REDUCTIONS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Add: ("+", "-0.0"), ast.Sub: ("+", "-0.0"), ast.Mult: ("*", "1"), ast.BitAnd: ("&", "-1"),
    ast.BitOr: ("|", "0"), ast.BitXor: ("^", "0")}


def special_call(b: Builder, path: str, node: ast.Call) -> Value:
    if path == "parallel.threadid" and not node.args and not node.keywords:
        use_openmp(b, node)
        return b.compute("omp_get_thread_num()", INT)
    uses = {"parallel.prange": "can only be what a 'for' statement loops over",
            "parallel.parallel": "can only be used in a 'with' statement", "parallel.threadid": "takes no arguments"}
    raise Problem(node, f"cython.{path}() {uses.get(path, 'does not exist')}")


def _options(node: ast.Call, known: tuple[str, ...]) -> dict[str, ast.expr]:
    for keyword in node.keywords:
        if keyword.arg not in known:
            raise Problem(keyword, f"unknown option {keyword.arg or '**'!r}; the options are {', '.join(known)}")
    return {keyword.arg: keyword.value for keyword in node.keywords
            if keyword.arg and literal(keyword.value) is not None}


def _team_size(b: Builder, options: dict[str, ast.expr]) -> Value:
    """Zero stands for OpenMP's default."""
    size = typed(b, options["num_threads"], INT) if "num_threads" in options else number(0)
    if "use_threads_if" not in options:
        return size
    return b.compute("{0} ? {1} : 1", INT, truth(b, b.expression(options["use_threads_if"])), size)


class _Uses:
    """How a body uses the names that it assigns."""

    def __init__(self, body: list[ast.AST]) -> None:
        parts = list(parts_of(body))
        self.updates = [part for part in parts if isinstance(part, ast.AugAssign) and isinstance(part.target, ast.Name)]
        updated = {update.target for update in self.updates}
        named = [part for part in parts if isinstance(part, ast.Name) and part not in updated]
        self.read = {name.id: name for name in reversed(named) if isinstance(name.ctx, ast.Load)}
        self.set = {name.id for name in named if not isinstance(name.ctx, ast.Load)}

    def reductions(self, b: Builder, counters: set[str]) -> dict[str, ast.AugAssign]:
        """A variable that a trip sets, updates and then reads is that trip's own, and no reduction."""
        found: dict[str, ast.AugAssign] = {}
        for update in self.updates:
            assert isinstance(update.target, ast.Name)
            name, storage = update.target.id, c_variable(b, update.target.id)
            if not storage or not isinstance(storage.type, Number) or type(update.op) not in _REDUCTIONS or (
                    name in counters or (name in self.set and name in self.read)):
                continue
            first = found.setdefault(name, update)
            if name in self.read:
                b.program.report(self.read[name], f"the reduction variable '{name}' cannot be read inside the loop")
            elif _REDUCTIONS[type(first.op)] != _REDUCTIONS[type(update.op)]:
                b.program.report(update, f"the reduction variable '{name}' is updated with two kinds of operator")
        return found


def block(b: Builder, statement: ast.stmt, node: ast.expr, body: Callable[[], None]) -> None:
    """`with parallel():`"""
    assert isinstance(statement, ast.With | ast.AsyncWith)
    if not isinstance(node, ast.Call) or node.args:
        raise Problem(node, "write 'parallel()', with only keyword arguments")
    if b.section:
        raise Problem(node, "a parallel block cannot be inside another parallel section")
    threads = _team_size(b, _options(node, _TEAM_OPTIONS))
    section = Section(b, node, statement.body)
    looped = {part for loop in parts_of(statement.body) if isinstance(loop, ast.For) and loops.is_prange(b, loop.iter)
              for part in parts_of([loop.target, *loop.body])}
    own = [part for part in parts_of(statement.body) if part not in looped]
    updates = {part.target for part in own if isinstance(part, ast.AugAssign)}
    stores = [part for part in own if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load)]
    section.private = {store.id for store in stores if store not in updates}
    section.run(threads, body)
    for store in stores:
        if store.id not in section.private and c_variable(b, store.id):
            raise Problem(store, f"'{store.id}' cannot be a reduction variable outside a prange loop")


class _Range(NamedTuple):
    start: Value
    stop: Value
    step: Value
    visible: Type  # of the loop's variable


def _counter_type(b: Builder, target: ast.expr, bounds: list[Value]) -> Type:
    """An undeclared variable that only this loop sets has the type of the bounds."""
    if not isinstance(target, ast.Name):
        raise Problem(target, "the target of a prange loop must be a variable")
    binding, storage = names.binding_of(b, target.id), names.declared_storage(b, target.id)
    if storage and isinstance(storage.type, Int):
        return storage.type
    if storage or not binding:
        raise Problem(target, "the variable of a prange loop must be a C integer")
    kind: Number = types.SSIZE
    if kinds := [types.declared(found) for bound in bounds if isinstance(found := bound.type, Int)]:
        kind = types.promoted(kinds[0]) if len(bounds) == 3 else kinds[0]
        for other in kinds[1:]:
            kind = types.wider(kind, other)
    if any(bound.is_object for bound in bounds) or all(literal_of(bound) is not NOT_LITERAL for bound in bounds):
        kind = types.LONG
    if binding.stores == 1 and not binding.captured and binding not in b.inference.known:
        allocate(b, binding, kind)
    return kind


def _range(b: Builder, node: ast.Call, target: ast.expr) -> _Range:
    if not 1 <= len(node.args) <= 3:
        raise Problem(node, f"prange() takes 1 to 3 positional arguments, not {len(node.args)}")
    bounds = [b.expression(bound) for bound in node.args]
    for bound, written in zip(bounds, node.args, strict=True):
        if not isinstance(bound.type, Int | types.Object) or isinstance(literal_of(bound), str | bytes | float):
            raise Problem(written, "the bounds of prange() must be integers")
    visible = _counter_type(b, target, bounds)
    if len(bounds) > 1:
        bounds[0] = as_start(b, bounds[0], visible)
    start, stop, step = range_parts([coerce(b, bound, INT64) for bound in bounds])
    if literal_of(step) in (NOT_LITERAL, 0):
        b.check("{0} == 0", "ValueError", "prange() arg 3 must not be zero", step)
    return _Range(start, stop, step, visible)


def _schedule(b: Builder, options: dict[str, ast.expr]) -> tuple[str, Value]:
    """The runtime's name for it, and the size of a chunk."""
    name = literal(options["schedule"]) if "schedule" in options else "static"
    name = name.decode(errors="replace") if isinstance(name, bytes) else name
    if not isinstance(name, str) or name not in _SCHEDULES:
        raise Problem(options["schedule"], f"the schedule must be one of {', '.join(map(repr, _SCHEDULES))}")
    if not (written := options.get("chunksize")):
        return _SCHEDULES[name], number(0)
    if "schedule" not in options or name == "runtime":
        raise Problem(written, "chunksize needs the schedule 'static', 'dynamic' or 'guided'")
    size = typed(b, written, INT64)
    if isinstance(known := literal_of(size), int) and known <= 0:
        raise Problem(written, "chunksize must be positive")
    return _SCHEDULES[name], size


class _SharedLoop:
    """One thread's part in a prange. Without `waits`, the loop is all there is to its section."""

    def __init__(self, b: Builder, section: Section, node: ast.For, bounds: _Range, waits: bool) -> None:
        self.b, self.section, self.node, self.bounds, self.waits = b, section, node, bounds, waits
        # What merging involves is known only once the body has given its variables their types.
        self.exits: list[tuple[Block, Value, Block]] = []

    def _runtime(self, code: str, *arguments: Value) -> None:
        self.b.perform(c_operation(code, None), self.section.worker, *arguments)

    def _exit(self, early: Value) -> None:
        self.exits.append((self.b.block, early, following := self.b.new_block()))
        self.b.block = following

    def _pieces(self, early: Temp, finished: Block) -> None:
        b, worker, (start, _, step, visible) = self.b, self.section.worker, self.bounds
        b.depth += 1
        b.enter(head := b.new_block())
        head.loop = True
        b.only_if(b.compute("ac_prange_next({0})", BINT, worker), finished)
        b.poll()
        first, stop = (b.compute(f"{{1}} + (int64_t){{0}}->{end} * {{2}}", INT64, worker, start, step)
                       for end in ("begin", "end"))
        counting = Counting(b, first, stop, step, INT64)
        counting.visible = visible

        def pause() -> None:
            b.only_if(b.call(c_operation("ac_likely(!ac_loop_is_stopped({0}))", BINT, "poll"), worker), finished)

        loops.loop(b, lambda exhausted: counting.advance(b, self.node.target, exhausted),
                   lambda: b.statements(self.node.body), lambda: b.goto(head), counting, pause=pause)
        b.depth -= 1
        b.add(ops.Assign(early, number(1)))
        b.enter(finished)

    def lower(self, schedule: str, chunk: Value) -> None:
        b, section, site = self.b, self.section, self.b.site
        trips = b.compute("ac_range_length({0}, {1}, {2})", INT64, *self.bounds[:3])
        self._runtime(f"ac_prange_begin({{0}}, {{1}}, {schedule}, {{2}})" if schedule
                      else "ac_begin_with_runtime_schedule({0}, {1})", trips, chunk)
        early, opening, first = b.copy(number(0)), b.block, b.new_block()
        outer, regions, inner = b.handler, b.regions, b.new_handler()
        b.block, b.handler, b.regions = first, inner, [*regions, Region(outer, lambda: self._exit(number(1)))]
        section.in_loop = True
        self._pieces(early, b.new_block())
        section.in_loop = False
        b.handler, b.regions, b.site = outer, regions, site
        self._exit(early)
        self.exits.append((inner.propagate, number(1), outer.propagate))
        after = b.block

        reductions, others = self._variables()
        b.block = opening
        for update, own, home in reductions:
            start = f"({spelled(own.type)}){_REDUCTIONS[type(update.op)][1]}"
            write(b, own, b.compute(f"{{0}}->id ? {start} : {{1}}", own.type, section.worker, home))
        b.goto(first)
        for b.block, left_early, following in self.exits:
            self._merge(reductions, others, left_early)
            b.goto(following)
        b.block = after

    def _variables(self) -> tuple[list[tuple[ast.AugAssign, Value, Value]], list[tuple[Value, Value]]]:
        """The reductions and the other C variables: each as the thread's own, and its home."""
        b, body = self.b, [self.node.target, *self.node.body]
        assert isinstance(self.node.target, ast.Name)
        if not c_variable(b, self.node.target.id):
            b.program.report(self.node.target, "the variable of a prange loop must be a C integer; declare it as one")
        updates = _Uses(body).reductions(b, {self.node.target.id})
        reductions: list[tuple[ast.AugAssign, Value, Value]] = []
        others: list[tuple[Value, Value]] = []
        for name, written in assigned_names(body).items():
            storage = c_variable(b, name)
            if storage and name not in self.section.private:
                own, home = storage.place(b), self.section.home(name, storage.place(b).type)
                reductions.append((updates[name], own, home)) if name in updates else others.append((own, home))
            elif storage and name in updates:
                b.program.report(written, f"the reduction variable '{name}' is also assigned in the parallel block")
        return reductions, others

    def _merge(self, reductions: list[tuple[ast.AugAssign, Value, Value]], others: list[tuple[Value, Value]],
               early: Value) -> None:
        b, worker = self.b, self.section.worker
        is_last, done = b.compute("ac_prange_take_turn({0}, {1})", BINT, worker, early), b.new_block()
        for update, own, home in reductions:
            combined = f"{{0}}->id ? {{2}} {_REDUCTIONS[type(update.op)][0]} {{1}} : {{1}}"
            write(b, home, b.compute(combined, own.type, worker, b.read(own), home))
        b.only_if(is_last, done)
        for own, home in others:
            write(b, home, own)
        b.enter(done)
        self._runtime("ac_prange_end_turn({0})")
        if self.waits:
            self._runtime("ac_prange_wait({0})")
            for own, home in (*(parts[1:] for parts in reductions), *others):
                write(b, own, home)


def _else_clause(b: Builder, node: ast.For, completed: Value) -> None:
    b.only_if(completed, done := b.new_block())
    b.statements(node.orelse)
    b.enter(done)


def prange_loop(b: Builder, node: ast.For) -> None:
    assert isinstance(node.iter, ast.Call)
    options = _options(node.iter, _LOOP_OPTIONS)
    releases = literal(options["nogil"]) if "nogil" in options else False
    if not isinstance(releases, int):
        raise Problem(options["nogil"], "nogil must be True or False")
    bounds = _range(b, node.iter, node.target)
    schedule = _schedule(b, options)
    if b.section and not b.section.in_loop and (given := [key for key in _TEAM_OPTIONS if key in options]):
        raise Problem(options[given[0]], f"{given[0]} belongs on the parallel block that this loop is in")
    threads = _team_size(b, options)
    b.at(node, node.iter)

    def alone() -> None:
        section = Section(b, node, [node.target, *node.body])
        outcome = section.run(threads, lambda: _SharedLoop(b, section, node, bounds, False).lower(*schedule))
        _else_clause(b, node, b.compute("{0} == AC_SECTION_DONE", BINT, outcome))

    def in_block() -> None:
        assert b.section
        _SharedLoop(b, b.section, node, bounds, True).lower(*schedule)
        b.only_if(b.compute("ac_section_is_abandoned({0})", BINT, b.section.worker), goes_on := b.new_block())
        b.section.give_up()
        b.block = goes_on
        _else_clause(b, node, b.compute("!ac_loop_is_stopped({0})", BINT, b.section.worker))

    def nested() -> None:
        """The threads are all busy with the outer loop."""
        counting = Counting(b, *bounds[:3], INT64)
        counting.visible = bounds.visible
        loops.for_each(b, counting, node.target, lambda: b.statements(node.body), node.orelse)

    lower = alone if not b.section else nested if b.section.in_loop else in_block
    without_gil(b, lower) if releases and b.gil else lower()
