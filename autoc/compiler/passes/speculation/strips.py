"""A counted loop whose trips are short runs in strips, and polls only between them.

If such a loop is a straight line of work on arrays, each strip first runs as a *trial*: a copy that the C compiler can
vectorise. Indexes that follow the counter are checked at the strip's two ends, and floats for faults after it. If
anything is amiss, the trial's stores are undone and the ordinary loop does the strip again, leaving at the exact place.
Other loops over arrays get a copy that only checks those indexes at the ends, and so has nothing to undo.
"""

from __future__ import annotations

from collections import Counter
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, literal_of
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.loops.structure import copies_of
from autoc.compiler.passes.speculation.specialiser import Access, Specialiser, guard_op
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.types import BINT, INT64, ULONG_LONG, Type

_STRIP = 1024  # trips
_MOST_OPS = 300  # of a loop that is copied without a trial
_POSITION = "ac_position({0}, {1}, &{r0})"
_SHIFTS = {"ac_int_add({0}, {1}, &{r0})": "+", "ac_int_sub({0}, {1}, &{r0})": "-"}
_CHECK = "ac_is_orderly({0})"
_KEEP_FAULTS = ("ac_real_add(", "ac_real_sub(", "ac_real_mul(", "ac_real_abs(", "ac_real_neg(")


def _code(op: Op) -> str:
    return op.primitive.code if isinstance(op, ops.Call) else ""


def _copied(op: Op) -> Value | None:
    return op.arguments[0] if isinstance(op, ops.Assign) or _code(op) == "{0}" else None


def _record(op: Op) -> str:
    """The AcNumber in which it notes a variable, if that is what it does."""
    return _code(op).partition(".")[0] if operation(op) == "set number" else ""


def _item(access: Access, row: str, position: str) -> str:
    return f"AC_ITEM({access.c_type}, ({access.c_type} *){row} + ({position}))"


def run_in_strips(s: Specialiser, start: Block, blocks: list[Block], leave: Block) -> None:
    """`start` comes before the loop, and ends by going to the first of `blocks`."""
    body, *rest = blocks
    steps = [op for block in rest for op in block.ops]
    polls = [op for op in steps if op in s.guarded and isinstance(op, ops.Call)]
    test, branch = body.ops[0], body.terminator
    if not (polls and len(body.ops) == 2 and _code(test) == "{0} < {1}" and test.results == branch.arguments
            and len(test.arguments) == 3 and literal_of(test.arguments[2]) == 1 and branch.targets[1] not in rest):
        return
    counter, stop, step = test.arguments
    if any(operation(op) == "quick call" or stop in op.results for op in steps):
        return
    for block in rest:
        block.ops = [op for op in block.ops if op not in polls]
    limit, remains = s.function.temp(counter.type), s.function.temp(BINT)
    code = f"{{0}} < {{1}} && (uint64_t){{1}} - {{0}} > {_STRIP} ? {{0}} + {_STRIP} : {{1}}"
    start.ops.insert(-1, ops.Call(c_operation(code, limit.type), [counter, stop], [limit]))
    test.arguments = counter, limit, step
    paused, again = Block(start.depth), Block(start.depth)
    paused.ops = [ops.Call(c_operation("{0} < {1}", BINT), [counter, stop], [remains]),
                  ops.Branch(remains, again, branch.targets[1])]
    polls[0].handler = leave
    again.ops = [polls[0], ops.Goto(start)]
    branch.targets = branch.targets[0], paused
    if any(op in s.accesses for op in steps) and isinstance(counter, Temp) and all(
            _is_plain(s, op) for block in rest for op in block.ops[:-1]):
        trial = len(rest) == 1 and rest[0].terminator.targets == (body,) and _Trial(
            s, rest, counter, limit, body).build(paused, stop)
        start.terminator.targets = (trial or _Version(s, rest, counter, limit, body).build() or body,)


def _is_plain(s: Specialiser, op: Op) -> bool:
    return not any(value.is_object for value in (*op.arguments, *op.results)) and (
        isinstance(op, ops.Assign) or op in s.accesses or (
            isinstance(op, ops.Call) and op.primitive.pure and op.primitive.name in ("c", "guard", "set number")))


class _Index(NamedTuple):
    """The counter, plus a constant, plus or minus what the loop does not change."""

    shift: int = 0
    terms: tuple[tuple[str, Value], ...] = ()


class _Copy:
    """Of a loop, for a strip that has passed some checks beforehand."""

    def __init__(self, s: Specialiser, trip: list[Block], counter: Temp, limit: Temp, ordinary: Block) -> None:
        self.s, self.trip, self.counter, self.limit, self.ordinary = s, trip, counter, limit, ordinary
        self.reach: Value = limit  # how far the counter itself is checked as an index
        self.steps = [op for block in trip for op in block.ops[:-1]]
        self.changed = Counter(result for op in self.steps for result in op.results)
        self.before = Block(trip[0].depth)
        self.indexes: dict[Value, _Index] = {counter: _Index()}
        self.checked: set[object] = set()
        self._require("{0} < {1}", counter, limit)

    def _compute(self, block: Block, code: str, kind: Type, *operands: Value, into: Temp | None = None) -> Temp:
        result = into or self.s.function.temp(kind)
        block.ops.append(ops.Call(c_operation(code, kind), operands, [result]))
        return result

    def _require(self, condition: str, *operands: Value) -> None:
        if (condition, operands) not in self.checked:
            self.checked.add((condition, operands))
            self.before.ops.append(guard_op(condition, operands, self.ordinary))

    def _is_fixed(self, value: Value) -> bool:
        return self.changed.keys().isdisjoint(value.temps())

    def _follow(self, op: Op) -> _Index | None:
        """Note whether the op's result follows the counter."""
        code, found = _code(op), None
        if (source := _copied(op)) or (code == _POSITION and self._is_fixed(op.arguments[1])):
            found = self.indexes.get(source or op.arguments[0])
        elif sign := _SHIFTS.get(code):
            left, right = op.arguments[::-1] if sign == "+" and op.arguments[1] in self.indexes else op.arguments
            if (base := self.indexes.get(left)) and isinstance(shift := literal_of(right), int) and abs(shift) < 2**31:
                found = base._replace(shift=base.shift + int(f"{sign}1") * shift)
            elif base and self._is_fixed(right):
                found = base._replace(terms=(*base.terms, (sign, right)))
        for result in op.results:
            self.indexes.pop(result, None)
        if found:
            self.indexes[op.results[0]] = found
        return found

    def _at(self, index: _Index, first: int) -> str:
        """C for an index, if the counter is operand 0 and its terms start at operand `first`."""
        return f"{{0}} + {index.shift}" + "".join(f" {sign} {{{n}}}" for n, (sign, _) in enumerate(index.terms, first))

    def _require_at(self, index: _Index, test: str, *operands: Value) -> None:
        self._require(test.format(self._at(index, len(operands))), *operands, *(term for _, term in index.terms))

    def _without_check(self, op: Op, index: _Index | None) -> Op | None:
        """For an op that works out an index which follows the counter."""
        code = _code(op)
        if index and code in _SHIFTS:
            for _, term in index.terms:
                self._require("ac_is_modest({0})", term)
            self._require("ac_is_modest({0})", self.counter)
            return ops.Call(c_operation(f"{{0}} {_SHIFTS[code]} {{1}}", INT64), op.arguments, op.results)
        if index and code == _POSITION:
            self._require_at(index, "{} >= 0", self.counter)
            self._require_at(index, "{} <= {{1}}", self.reach if index == _Index() else self.limit, op.arguments[1])
            return ops.Assign(op.results[0], op.arguments[0])
        return None

    def _packed(self, op: Op, access: Access) -> ops.Call | None:
        """For an access that moves along a row, which most likely has no gaps."""
        if access.position not in self.indexes or not self._is_fixed(access.row) or not self._is_fixed(access.stride):
            return None
        self._require(f"{{0}} == sizeof({access.c_type})", access.stride)
        twin = op.copy()
        assert isinstance(twin, ops.Call)
        twin.primitive = twin.primitive._replace(reads=None)
        item = Place(_item(access, "{0}", "{1}"), (access.row, access.position), access.held)
        twin.arguments = item, *op.arguments[1:]
        return twin


class _Version(_Copy):
    def build(self) -> Block | None:
        if len(self.steps) > _MOST_OPS:
            return None
        twins, gains = copies_of([self.ordinary, *self.trip]), False
        state = self.s.state()
        for block in self.trip:
            for place, op in enumerate(block.ops[:-1]):
                index, access = self._follow(op), self.s.accesses.get(op)
                if bare := self._packed(op, access) if access else self._without_check(op, index):
                    bare.site, twins[block].ops[place], gains = op.site, bare, True
                for result in op.results:  # what another way through the trip may set, or leave as it was
                    if self.changed[result] > 1 or (block is not self.trip[0] and result in state):
                        self.indexes.pop(result, None)
        self._note_variables_on_leaving(twins)
        self.before.ops.append(ops.Goto(twins[self.ordinary]))
        return self.before if gains else None

    def _note_variables_on_leaving(self, twins: dict[Block, Block]) -> None:
        """The frame need not hear on every trip of those that are set once, before anything can leave."""
        first, records = twins[self.trip[0]], Counter(map(_record, self.steps))
        late = [op for op in takewhile(lambda op: not op.handler, first.ops)
                if _record(op) and records[_record(op)] == 1 and all(self.changed[temp] <= 1 and (
                    temp not in self.s.state()) for temp in op.uses())]
        first.ops = [op for op in first.ops if op not in late]
        inside = set(twins.values())

        @cache
        def by_way_of_notes(target: Block) -> Block:
            if target in inside:
                return target
            noting = Block(target.depth, target.cold)
            noting.ops = [*(op.copy() for op in late), ops.Goto(target)]
            return noting

        for op in (op for block in twins.values() for op in block.ops if late):
            op.handler = op.handler and by_way_of_notes(op.handler)
            if isinstance(op, ops.Terminator):
                op.targets = tuple(map(by_way_of_notes, op.targets))


class _Trial(_Copy):
    def build(self, done: Block, stop: Value) -> Block | None:
        counter, depth = self.counter, self.before.depth
        self.reach = stop  # nothing ends the loop early, and the loops around it can test this once
        self.loop, self.after, self.undo = Block(depth), Block(depth), Block(depth, cold=True)
        self.first = self._compute(self.before, "{0}", counter.type, counter)
        saved = {temp: self._compute(self.before, "{0}", temp.type, temp) for temp in self._state()}
        self.faults = self._compute(self.before, "0", ULONG_LONG)
        self.stores: list[tuple[Access, Value, str, Temp]] = []  # with the first address, the log and the count
        self.loads: list[tuple[Access, Op]] = []
        unchecked = self._faults_that_show_later()
        for op in self.steps:
            if not self._copy(op, unchecked):
                return None
        self._forward_store()
        self.before.ops.append(ops.Goto(self.loop))
        self.loop.ops.append(ops.Branch(self._compute(self.loop, "{0} != {1}", BINT, counter, self.limit), self.loop,
                                        self.after))
        self.after.ops = [guard_op("!({0} >> 63)", [self.faults], self.undo), *self.after.ops, ops.Goto(done)]
        self._restore_items()
        self.undo.ops += [*(ops.Assign(temp, old) for temp, old in saved.items()), ops.Goto(self.ordinary)]
        return self.before

    def _state(self) -> list[Temp]:
        """What a trip changes, and another trip or the code after the loop may read."""
        kept = dict.fromkeys(temp for temp in self.changed if temp in self.s.state())
        written: set[Temp] = set()
        for op in self.steps:
            kept |= dict.fromkeys(temp for temp in op.uses() if temp in self.changed and temp not in written)
            written.update(op.results)
        return list(kept)

    def _faults_that_show_later(self) -> dict[Value, bool]:
        """The checked floats that go into other checked ones; with True, into their own value of the next trip."""
        sources: dict[Value, frozenset[Value]] = {}  # what cannot be infinite or NaN if this is finite
        checked = [op.arguments[0] for op in self.steps if _code(op) == _CHECK]
        for op in self.steps:
            passes_on = _copied(op) or _code(op).startswith(_KEEP_FAULTS)
            inherited = [sources.get(value, frozenset((value,))) for value in op.arguments] if passes_on else []
            for result in op.results:
                sources[result] = frozenset().union(*inherited) | ({result} if result in checked else set())
        found = {value: True for value in checked for variable in sources[value] - {value}
                 if variable in self.s.state() and value in sources.get(variable, ())}
        return found | {inner: False for value in checked for inner in sources[value] - {value} if inner in checked}

    def _copy(self, op: Op, unchecked: dict[Value, bool]) -> bool:
        code, index = _code(op), self._follow(op)
        if code == _CHECK:
            if op.arguments[0] not in unchecked:
                self._compute(self.loop, "{0} | ac_fault_bit({1}.value)", ULONG_LONG, self.faults, op.arguments[0],
                              into=self.faults)
            elif unchecked[op.arguments[0]]:
                self.after.ops.insert(0, guard_op("isfinite({0}.value)", op.arguments, self.undo))
        elif operation(op) == "set number":
            self.after.ops.append(op.copy())
        elif bare := self._without_check(op, index):
            self.loop.ops.append(bare)
        elif op in self.s.accesses:
            return self._access(op, self.s.accesses[op])
        elif op.handler and not op.results and all(isinstance(value, Place) for value in op.arguments) and all(
                map(self._is_fixed, op.arguments)):
            self.before.ops.append(twin := op.copy())
            twin.handler = self.ordinary
        else:
            self.loop.ops.append(twin := op.copy())
            twin.handler = op.handler and self.undo
        return True

    def _access(self, op: Op, access: Access) -> bool:
        if not (twin := self._packed(op, access)):
            self.loop.ops.append(op.copy())
            return bool(op.results)
        index, item = self.indexes[access.position], twin.arguments[0]
        access = access._replace(position=Const(repr(index), INT64, index))
        if op.results:
            self.loads.append((access, twin))
            self.loop.ops.append(twin)
            return True
        log = self.s.module.static(f"{access.c_type} {{}}[{_STRIP}]", ("undo", len(self.stores)))
        count = self._compute(self.before, "0", INT64)
        start = self._compute(self.before, self._at(index, 1), INT64, self.first, *(term for _, term in index.terms))
        self.loop.ops += [ops.Call(c_operation(f"{log}[{{0}}] = {{1}}", None), [count, item]), twin]
        self._compute(self.loop, "{0} + 1", INT64, count, into=count)
        self.stores.append((access, start, log, count))
        self.last_store = twin
        return True

    def _forward_store(self) -> None:
        """Keep in a register the item that one trip stores and the next one loads."""
        if len(self.stores) != 1:
            return
        (store, start, _, _), position = self.stores[0], self.loop.ops.index(self.last_store)
        index = literal_of(store.position)
        assert isinstance(index, _Index)
        loads = [op for access, op in self.loads if access.row is store.row and access.c_type == store.c_type
                 and literal_of(access.position) == index._replace(shift=index.shift - 1)
                 and self.loop.ops.index(op) < position]
        if loads:
            carried = self._compute(self.before, _item(store, "{0}", "{1} - 1"), store.held, store.row, start)
            self.loop.ops.insert(position + 1, ops.Call(c_operation(f"({store.c_type}){{0}}", store.held),
                                                        self.last_store.arguments[1:], [carried]))
            for op in loads:
                op.arguments = (carried,)

    def _restore_items(self) -> None:
        """Latest first, since two stores may be of one item."""
        if self.stores:
            statements = [f"if (_n < {{{3 * k + 2}}}) {_item(access, f'{{{3 * k}}}', f'{{{3 * k + 1}}} + _n')} = "
                          f"{log}[_n];" for k, (access, _, log, _) in enumerate(self.stores)]
            code = f"for (int64_t _n = {{2}}; _n--;) {{{{ {' '.join(reversed(statements))} }}}}"
            self.undo.ops.append(ops.Call(Primitive("undo", code, None, None, pure=True),
                                          [part for access, start, _, count in self.stores
                                           for part in (access.row, start, count)]))
