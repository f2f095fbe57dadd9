"""Finds an item of a C++ container after the calls beside it, as in `rows.back().push_back(self.add_row())`.

Such a call may move the items. So each op that only locates something goes down to its first use, if unknown code
would run in between. That is also when Cython's code finds the item.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Place, Value
from autoc.compiler.lower.cpp import CPP_CALLEE
from autoc.compiler.semantics.types import CppType, Pointer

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


class _Mover:
    def __init__(self, function: Function) -> None:
        self.users: dict[Value, list[Op]] = {}
        self.blocks: dict[Op, Block] = {}
        self.calls_before: dict[Op, int] = {}
        calls = 0
        for block in function.blocks:
            for op in block.ops:
                self.blocks[op], self.calls_before[op] = block, calls
                calls += _may_move_items(op)
                for value in set(_parts(*op.arguments)):
                    self.users.setdefault(value, []).append(op)
        self.finders: dict[Value, Op] = {}
        for op in function.ops():
            if op.statements and (found := self._found_by(op)):
                self.finders[found] = op

    def _found_by(self, op: Op) -> Value | None:
        """The reference, pointer or iterator that the op gives, if it does nothing else."""
        if isinstance(op, ops.Call) and op.locates:
            return op.locates
        if len(op.results) != 1 or op.handler:
            return None
        result, statement = op.results[0], op.statements[-1]
        follows = any(part in self.finders for part in _parts(*op.arguments))
        if isinstance(op, ops.Call):  # as in `v.data() + 1` or `&v.back()`
            return result if follows and op.primitive.name == "c" and isinstance(result.type, Pointer) else None
        if not isinstance(result.source, Place):
            return None
        if follows and isinstance(statement, ast.AugAssign) and op.site.node is statement.target:
            return result  # the item is read where it is written
        is_receiver = isinstance(result.type, Pointer) and isinstance(result.type.target, CppType) and any(
            _is_cpp_call(user) and result in _parts(user.arguments[0]) for user in self.users.get(result, ()))
        return result if is_receiver else None  # as in `self.shape.resize(self.replace_shape())`

    def run(self) -> None:
        for value, op in reversed(self.finders.items()):
            match op.statements[-1]:
                case ast.Assign(value=ast.Tuple(items) | ast.List(items)) if op.site.node in items:
                    continue  # `old, n = p.get(), reset(p)` asks for the old one
            users = [user for user in self.users.get(value, ()) if user is not op]
            # A number is read even where only a reference to it is passed.
            idle: list[Op] = [user for user in users
                              if isinstance(user, ops.Assign) and user.results[0] not in self.users]
            users = [user for user in users if user not in idle]
            if users and all(self._may_follow(op, user) and self.blocks[user] is self.blocks[users[0]]
                             for user in users):
                self._move(op, min(users, key=self.blocks[users[0]].ops.index), idle)

    def _may_follow(self, op: Op, user: Op) -> bool:
        return (self.calls_before[user] > self.calls_before[op] and user.statements == op.statements
                and self.blocks[user].depth == self.blocks[op].depth)

    def _move(self, op: Op, user: Op, idle: list[Op]) -> None:
        for each in (op, *idle):
            self.blocks[each].ops.remove(each)
        block = self.blocks[op] = self.blocks[user]
        block.ops.insert(block.ops.index(user), op)
        self.calls_before[op] = self.calls_before[user]


def locate_after_calls(function: Function) -> None:
    if any(map(_is_cpp_call, function.ops())):
        _Mover(function).run()
