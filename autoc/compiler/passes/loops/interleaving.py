"""Runs the inner loop of several outer trips side by side, where each is a reduction of floats that starts afresh.

Every sum keeps its order, so it is the same to the last bit, but the sums no longer wait for each other. A kernel works
out the results for the coming outer trips, and those trips take them in place of running the inner loop. The rest of
the outer loop is unchanged. If the kernel finds anything amiss, the inner loop runs as written.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Const, Local, Place, Value
from autoc.compiler.lower.arithmetic import division_of
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.loops import CountedHead
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.windows import INDEX, WRAP, Element
from autoc.compiler.passes.loops.kernels import Kernel, Scope, Sweep
from autoc.compiler.passes.loops.structure import Loop, append, compute, is_call, leaves
from autoc.compiler.passes.loops.terms import LOAD, PLAIN, Opaque, Term, Terms, Walk, is_arithmetic, is_real
from autoc.compiler.semantics.types import BINT, INT, Array, Float, Pointer, Type

_LANES, _FEWEST_LANES = 8, 3
_FEWEST_TRIPS, _MOST_TRIPS = 8, 1 << 24  # of the inner loop; a kernel does not poll
_MOST_OPS, _MOST_INNER_OPS = 400, 160
_EACH_LANE = f"for (int _lane = 0; _lane < {_LANES}; _lane++)"


def _is_tame(op: Op) -> bool:
    """Whether it writes no memory but variables and the items of memoryviews."""
    if isinstance(op, ops.Write):
        return isinstance(op.arguments[0], Local | Element) and is_real(op.arguments[0].type)
    if isinstance(op, ops.Call) and op.primitive.name == "call C":
        return op.primitive.pure and all(is_real(value.type) for value in op.arguments[bool(c_callee(op)):])
    return (isinstance(op, ops.Terminator) or (isinstance(op, ops.Assign) and not op.results[0].is_object)
            or is_call(op, INDEX, WRAP, "check", "poll") or is_arithmetic(op) or bool(division_of(op)))


def _straight(first: Block, stop: Block) -> list[Block]:
    path = [first]
    while (targets := path[-1].terminator.targets) != (stop,):
        if len(targets) != 1 or targets[0].loop:
            raise Opaque
        path.append(targets[0])
    return path


def _within(terms: Iterable[Term]) -> set[Term]:
    return {inner for term in terms for inner in term.within}


def _extent(scope: Scope, load: Term) -> str:
    """The memory of the whole view."""
    extent = f"ac_extent({scope.text(load.parts[0])}, sizeof({load.type.declare()}))"
    for _, stride, length in load.axes:
        extent = f"ac_widen({extent}, {scope.text(length)}, {scope.text(stride)})"
    return extent


def _may_be_viewed(module: Module, loop: Loop, term: Term) -> bool:
    """A memoryview can be made over a variable that other modules know, or that is used as more than a value."""
    if not is_real(term.type) or not isinstance(variable := term.source, Place):
        return is_real(term.type) and term.source in loop.addressed
    return any(shared.c_name == variable.template for shared in module.program.exported_globals) or any(
        isinstance(place, Place) and place.template == variable.template
        for function in module.functions for op in function.ops()
        if isinstance(op, ops.Call | ops.Return) and not is_call(op, "kernel") for place in op.arguments)


class _Reduction:
    """An inner loop in terms of the outer counter. Raises Opaque unless other outer trips can be worked out from it."""

    def __init__(self, module: Module, outer: Loop, inner: Loop) -> None:
        head, outer_count, inner_count = inner.head, outer.counted(), inner.counted()
        if not (isinstance(head, CountedHead) and outer_count and inner_count and all(map(_is_tame, outer.ops))):
            raise Opaque
        self.outer, self.head = outer, head
        (self.outer_counter, self.outer_limit), self.counter = outer_count, inner_count[0]
        self.approach = _straight(outer.head.terminator.targets[0], head.start)
        terms = Terms()
        before = Walk(terms)
        before.follow(op for block in self.approach for op in block.ops)
        trip = Walk(terms, {value: term for value, term in before.values.items() if not inner.changes[value]}, True)
        trip.follow(op for block in _straight(head.terminator.targets[0], head) for op in block.ops)

        changed = {value: term for value, term in trip.values.items() if inner.changes[value]}
        used = _within([*trip.conditions, *trip.loads, *trip.items.values(), *changed.values()])
        variables = {terms.input(value): term for value, term in changed.items() if isinstance(value, Local)}
        read_later = {leaf for block in outer.function.blocks if block not in inner.inside for op in block.ops
                      for value in op.arguments[isinstance(op, ops.Write) and isinstance(op.arguments[0], Local):]
                      for leaf in leaves(value)}
        self.conditions, self.items = trip.conditions, trip.items
        # By the term that reads each: what one trip passes to the next starts from, and what is left for later.
        self.starts = {read: before.term(read.source) for read in variables if read.source and read in used}
        self.starts |= {item: before.items.get(item, item) for item in trip.items}
        self.updates = variables | trip.items
        self.results = [read for read in self.updates if not read.source or read.source in read_later]
        fresh = _within(self.starts.values())
        self.loads = [load for load in before.loads | trip.loads if load in used or load in fresh]
        self.written = [Walk(terms).term(place) for place in outer.changes if isinstance(place, Element)]
        views = {load.parts[0] for load in self.written}
        self.sources = [load for load in self.loads if load.parts[0] not in views]
        # An earlier outer trip may have written what these start from, so each is compared when its turn comes.
        self.guessed = [read for read, start in self.starts.items() if read in trip.items or any(
            term.kind == LOAD and term.parts[0] in views for term in start.within)]

        steady = _within([before.term(self.counter), before.term(head.stop), *(
            part for load in self.written for part in (load.parts[0], *load.parts[2::3], *load.parts[3::3]))])
        if not (any(isinstance(read.type, Float) and read in self.updates[read].within for read in self.starts)
                and all(map(self._is_steady, steady))
                and all(self._is_foreseeable(term) or (term.kind == LOAD and term in self.loads) for term in fresh)
                and all(self._is_foreseeable(term) or term.source is self.counter or term in self.starts
                        for term in used)
                and all(self.outer_counter in item.inputs and self.counter not in item.inputs for item in trip.items)
                and _within(part for load in self.loads for part in load.parts).isdisjoint(self.starts)
                and _within(trip.values[value] for value in before.values if value not in changed)
                .isdisjoint(used.intersection(trip.items))
                and not (self.written and any(_may_be_viewed(module, outer, term) for term in used | fresh | steady))):
            raise Opaque

    def _is_steady(self, term: Term) -> bool:
        return term.source not in self.outer.changes if term.source else term.kind == PLAIN

    def _is_foreseeable(self, term: Term) -> bool:
        return self._is_steady(term) or term.source is self.outer_counter or term in self.sources


class _Interleaver:
    def __init__(self, reduction: _Reduction) -> None:
        self.reduction, self.function = reduction, reduction.outer.function
        # The outer counter has been stepped already. The last block of lanes may reach back over earlier trips.
        self.kernel = Kernel(Sweep("(-1 - _behind)", str(_LANES), {reduction.outer_counter: 1}),
                             Sweep("0", "_trips", {reduction.counter: 1}))
        self.running = {read: self.kernel.name() for read in (*reduction.starts, *reduction.results)}
        self._open_kernel()
        self.results = {read: self._per_lane("result", read.type) for read in reduction.results}
        self.guesses = {read: self._per_lane("start", read.type) for read in reduction.guessed}
        self.addresses = {item: self._per_lane("address", Pointer(item.type)) for item in reduction.items}
        self._start_lanes()
        self._run_lanes()

    def _per_lane(self, name: str, kind: Type) -> Local:
        made = Local(f"{name}_ahead", Array(kind.qualified(False), _LANES), len(self.function.locals))
        self.function.locals.append(made)
        return made

    def _open_kernel(self) -> None:
        kernel, reduction = self.kernel, self.reduction
        counter, limit, first, stop = map(kernel.argument, (
            reduction.outer_counter, reduction.outer_limit, reduction.counter, reduction.head.stop))
        kernel.lines.append(
            f"int _left = -1; uint64_t _coming = (uint64_t){limit} - {counter} + 1; "
            f"Py_ssize_t _behind = {_LANES} - (Py_ssize_t)Py_MIN(_coming, {_LANES}); "
            f"Py_ssize_t _trips = {stop} - {first}; "
            f"if (_coming >= {_FEWEST_LANES} && (size_t)_trips <= {_MOST_TRIPS}) {{")
        conditions, start = kernel.locate(reduction.loads), kernel.at("0", "0")
        sources, targets = (dict.fromkeys(_extent(start, load) for load in loads)
                            for loads in (reduction.sources, reduction.written))
        conditions += [f"ac_are_apart({source}, {target})" for source in sources for target in targets]
        kernel.lines.append(f"if ({' && '.join(conditions) or 1}) {{ int _fails = 0, _failed[{_LANES}] = {{0}};")
        kernel.lines += [f"{read.type.declare(f'{name}[{_LANES}]')};" for read, name in self.running.items()]

    def _save(self, arrays: dict[Term, Local]) -> None:
        self.kernel.lines += [f"{self.kernel.argument(array)}[_lane] = {self.running[read]}[_lane];"
                              for read, array in arrays.items()]

    def _start_lanes(self) -> None:
        kernel, lines = self.kernel, self.kernel.lines
        lines.append(f"{_EACH_LANE} {{")
        lane = kernel.at("_lane", "0")
        for read, start in self.reduction.starts.items():
            lines.append(f"{self.running[read]}[_lane] = {lane.text(start)};")
        self._save(self.guesses)
        extents = []
        for item, array in self.addresses.items():
            address = f"{kernel.argument(array)}[_lane]"
            lines.append(f"{address} = ({item.type.declare()} *)({kernel.address(item, lane.offsets)});")
            extents.append(f"ac_extent({address}, sizeof *{address})")
        lines += [*(f"_fails |= !ac_are_apart({one}, {other});" for one, other in combinations(extents, 2)), "}"]

    def _run_lanes(self) -> None:
        kernel, lines, reduction = self.kernel, self.kernel.lines, self.reduction
        # Putting vectors together from scattered items takes longer than adding the items one by one.
        unrolled = f'_Pragma("GCC unroll {_LANES}") ' * kernel.gathers
        lines.append(f"for (Py_ssize_t _trip = 0; _trip < _trips; _trip++) {unrolled}{_EACH_LANE} {{")
        lane = kernel.at("_lane", "_trip", carried={
            read: kernel.define(read.type.declare(), f"{self.running[read]}[_lane]") for read in reduction.starts})
        for condition in reduction.conditions:
            lines.append(f"_failed[_lane] |= !{lane.text(condition)};")
        for read, name in self.running.items():
            lines.append(f"{name}[_lane] = {lane.text(reduction.updates[read])};")
        lines.append(f"}} {_EACH_LANE} {{ _fails |= _failed[_lane];")
        self._save(self.results)
        lines.append(f"}} if (!_fails) _left = {_LANES} - (int)_behind; }} }}")

    def run(self, module: Module) -> None:
        function, head, last = self.function, self.reduction.head, self.reduction.approach[-1]
        left = function.temp(INT)  # results not yet taken; negative once the kernel has declined
        append(self.reduction.outer.opening, ops.Assign(left, Const("0", INT)))
        trying, filling, choosing, checking, taking = (Block(last.depth, last.cold) for _ in range(5))
        code = f"{{0}} < {{1}} && (uint64_t){{1}} - {{0}} >= {_FEWEST_TRIPS}"
        last.ops[-1] = ops.Branch(compute(function, last, code, BINT, self.reduction.counter, head.stop), trying,
                                  head.start)
        trying.ops.append(ops.Branch(left, choosing, filling))
        filling.ops += [self.kernel.call(module, self.reduction.outer, left, "_left"), ops.Goto(choosing)]
        choosing.ops.append(ops.Branch(compute(function, choosing, "{0} > 0", BINT, left), checking, head.start))
        lane = compute(function, checking, f"{_LANES} - {{0}}", INT, left)
        checking.ops.append(ops.Assign(left, compute(function, checking, "{0} - 1", INT, left)))

        def place(read: Term) -> Value:
            return read.source or Place("(*{0}[{1}])", (self.addresses[read], lane), read.type)

        right: Value = Const("1", BINT)
        for read, array in self.guesses.items():
            actual = compute(function, checking, "{0}", read.type, place(read))
            right = compute(function, checking, "{0} && !memcmp(&{1}, {2} + {3}, sizeof {1})", BINT,
                            right, actual, array, lane)
        checking.ops.append(ops.Branch(right, taking, head.start))
        taking.ops += [*(ops.Write(place(read), Place("{0}[{1}]", (array, lane), read.type))
                         for read, array in self.results.items()),
                       ops.Assign(self.reduction.counter, head.stop),  # a `while` loop's variable is set from it
                       ops.Goto(head.exhausted)]


def interleave(module: Module, outer: Loop, inner: Loop) -> bool:
    """Whether the outer loop was changed."""
    if len(outer.ops) > _MOST_OPS or len(inner.ops) > _MOST_INNER_OPS:
        return False
    try:
        _Interleaver(_Reduction(module, outer, inner)).run(module)
    except Opaque:
        return False
    return True
