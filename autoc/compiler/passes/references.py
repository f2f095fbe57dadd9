"""Finds an item of a C++ container after the calls beside it, as in `rows.back().push_back(self.add_row())`.

Such a call may move the items. So each op that only locates something goes down to its first use, if unknown code
would run in between. That is also when Cython's code finds the item.

Any other function that gives a reference may have effects, so it waits only where it does in Cython: if it cannot
raise, for the calls that can, and as an argument, for the other arguments.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Place, Temp, Value
from autoc.compiler.lower.cpp import CPP_CALLEE
from autoc.compiler.semantics.types import BINT, CppType, Pointer

# A map's `operator[]` inserts, and in `ids[key] += ids.size()` it must do so first.
_ONLY_ASKS = re.compile(r"\{0\}(\.|->)(size|length|empty|count|contains|capacity)\(").search


def _parts(*values: Value) -> Iterator[Value]:
    for value in values:
        yield value
        if isinstance(value, Place):
            yield from _parts(*value.operands)


def _is_cpp_call(op: Op) -> bool:
    return isinstance(op, ops.Call) and op.callee == CPP_CALLEE


def _may_move_items(op: Op) -> bool:
    if isinstance(op, ops.Call):
        return not (op.locates or _ONLY_ASKS(op.primitive.code)) and (_is_cpp_call(op) or not op.primitive.pure)
    return isinstance(op, ops.Yield)


def _is_item(value: Value) -> bool:
    return isinstance(value, Place) and value.template == "{0}[{1}]" and isinstance(value.operands[0].type, CppType)


def _has_effects(op: Op) -> bool:
    return isinstance(op, ops.Call) and op.refers is not None


def _is_argument(op: Op, call: Op) -> bool:
    """C++ evaluates arguments in any order, but after the object whose method is called, or that `<<` writes to."""
    node = call.site.node
    if isinstance(node, ast.BinOp | ast.Compare):
        return _is_cpp_call(call) and not isinstance(getattr(node, "op", None), ast.LShift | ast.RShift)
    return isinstance(node, ast.Call) and op.site.node is not node and op.site.node not in set(ast.walk(node.func))


class _Mover:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.users: dict[Value, list[Op]] = {}
        self.makers: dict[Value, list[Op]] = {}
        self.blocks: dict[Op, Block] = {}
        self.before: dict[Op, tuple[int, int]] = {}  # how many calls come earlier, and how many of them can raise
        self.anchors: dict[Op, Op] = {}  # of an op that has moved, the one that it went to
        self.second_arms: set[Op] = set()  # effects stay in the first
        calls = raising = 0
        for block in function.blocks:
            for op in block.ops:
                self.blocks[op], self.before[op] = block, (calls, raising)
                if _may_move_items(op):
                    calls, raising = calls + 1, raising + bool(op.handler)
                made = {*op.results, *((op.makes, op.locates, op.refers) if isinstance(op, ops.Call) else ())}
                for value in filter(None, made):
                    self.makers.setdefault(value, []).append(op)
                for value in set(_parts(*op.arguments)) - made:
                    self.users.setdefault(value, []).append(op)
        self.finders: dict[Value, Op] = {}
        for op in function.ops():
            if op.statements and (found := self._found_by(op)):
                self.finders.pop(found, None)  # a conditional takes the turn of its last arm
                self.finders[found] = op

    def _found_by(self, op: Op) -> Value | None:
        """The reference, pointer or iterator that the op gives, if that can wait."""
        if isinstance(op, ops.Call) and (op.locates or op.refers):
            return op.locates or op.refers
        if len(op.results) != 1 or op.handler:
            return None
        result, statement = op.results[0], op.statements[-1]
        sources = [self.finders[part] for part in _parts(*op.arguments) if part in self.finders]
        if isinstance(op, ops.Call):  # as in `v.data() + 1` or `&v[0]`
            leads_inside = sources or any(map(_is_item, _parts(*op.arguments)))
            return result if leads_inside and op.primitive.name == "c" and isinstance(result.type, Pointer) else None
        if not isinstance(result.source, Place):
            return result if sources and self._is_chosen(result) else None
        if isinstance(statement, ast.AugAssign) and op.site.node is statement.target and sources:
            return None if any(map(_has_effects, sources)) else result  # the item is read where it is written
        is_receiver = isinstance(result.type, Pointer) and isinstance(result.type.target, CppType) and any(
            _is_cpp_call(user) and result in _parts(user.arguments[0]) for user in self.users.get(result, ()))
        return result if is_receiver else None  # as in `self.shape.resize(self.replace_shape())`

    def _is_chosen(self, value: Value) -> bool:
        """Whether it is a pointer that each arm of a conditional expression sets."""
        arms = self.makers[value]
        return isinstance(value.type, Pointer) and len(arms) > 1 and all(
            isinstance(op, ops.Assign) and op.statements == arms[0].statements for op in arms)

    def _readers(self, value: Value) -> list[Op]:
        """A number is read even where only a reference to it is passed. Such a read does not count."""
        return [user for user in self.users.get(value, ())
                if not isinstance(user, ops.Assign) or user.results[0] in self.users]

    def run(self) -> None:
        for value, op in reversed(self.finders.items()):
            match op.statements[-1]:
                case ast.Assign(value=ast.Tuple(items) | ast.List(items)) if op.site.node in items:
                    continue  # `old, n = p.get(), reset(p)` asks for the old one
            users = self._readers(value)
            if op in self.anchors or not users or not all(
                    self._may_follow(op, user) and self.blocks[user] is self.blocks[users[0]] for user in users):
                continue
            user = min(users, key=self.blocks[users[0]].ops.index)
            if self._is_chosen(value):
                self._choose_again(self.makers[value], user)
            elif not _has_effects(op):
                self._move([op], user)
            elif self.anchors.get(user, user) in self.second_arms:
                continue
            elif self.before[user][1] > self.before[op][1]:
                self._move(self._operands(user, True), user)  # all of them, which keeps their effects in order
            elif _is_argument(op, self.anchors.get(user, user)):
                self._move([*self._operands(op, True), op], user)

    def _may_follow(self, op: Op, user: Op) -> bool:
        return (self.before[user][0] > self.before[op][0] + _may_move_items(op) and user.statements == op.statements
                and self.blocks[user].depth == self.blocks[op].depth)

    def _operands(self, user: Op, effects: bool) -> list[Op]:
        """The ops that can go wherever this one goes: those that locate its operands, and with `effects` also the
        calls that cannot raise."""
        found: list[Op] = []
        for value in dict.fromkeys(_parts(*user.arguments)):
            match self.makers.get(value):
                case [op] if self._readers(value) == [user] and op.statements == user.statements:
                    locates = value in self.finders and not _has_effects(op)
                    is_call = isinstance(op, ops.Call) and op.primitive.name == "call C"
                    if locates or not (op.handler or (_may_move_items(op) and not (effects and is_call))):
                        inner = self._operands(op, effects)
                        found += [*inner, op] if inner or locates or is_call else []
        return sorted(found, key=lambda op: self.before[op])

    def _move(self, moving: list[Op], user: Op) -> None:
        block = self.blocks[user]
        for op in moving:
            idle = [each for value in op.results for each in self.users.get(value, ())
                    if each not in self._readers(value) and each in self.blocks[each].ops]
            for each in (op, *idle):
                self.blocks[each].ops.remove(each)
            block.ops.insert(block.ops.index(user), op)
            self.blocks[op], self.before[op] = block, self.before[user]
            self.anchors[op] = self.anchors.get(user, user)

    def _choose_again(self, arms: list[Op], user: Op) -> None:
        """Each arm only notes that it ran. Before the user, a second branch has that arm locate its item."""
        def placed(op: Op, block: Block) -> None:
            op.site, op.statements = user.site, user.statements
            block.ops.append(op)
            self.blocks[op], self.before[op] = block, self.before[user]

        block = self.blocks[user]
        at, rest = block.ops.index(user), Block(block.depth, block.cold)
        block.ops, rest.ops = block.ops[:at], block.ops[at:]
        self.blocks |= dict.fromkeys(rest.ops, rest)
        self.function.blocks.append(rest)
        keepers = arms[0].results[0].keeps
        for arm in arms:
            if not (moving := self._operands(arm, False)):
                continue
            ran = self.function.temp(BINT)
            for each in arms:
                note = ops.Assign(ran, Const(str(int(each is arm)), BINT))
                note.site, note.statements = each.site, each.statements
                self.blocks[each].ops.insert(0, note)
            again, other = Block(block.depth, block.cold), Block(block.depth, block.cold)
            self.function.blocks += [again, other]
            placed(ops.Branch(ran, again, other), block)
            for op in self.blocks[arm].ops:  # the objects that the arm read have gone to its keepers
                if isinstance(op, ops.Assign) and op.results[0] in keepers and isinstance(op.arguments[0], Temp):
                    placed(ops.Assign(op.arguments[0], op.results[0]), again)
            placed(twin := arm.copy(), again)
            self.second_arms.add(twin)
            arm.arguments = (Const("NULL", arm.results[0].type),)
            self._move(moving, twin)
            placed(ops.Goto(rest), again)
            block = other
        placed(ops.Goto(rest), block)


def locate_after_calls(function: Function) -> None:
    _Mover(function).run()
    flow.prune(function)
