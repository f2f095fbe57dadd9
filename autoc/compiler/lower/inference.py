"""Safe type inference for the undeclared locals of the Cython language.

A variable takes the C type of the first value stored in it. When a later one disagrees, the variable is widened or
made a Python object, and the function is lowered again. An integer is never inferred where it could overflow.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.values import NOT_LITERAL, Local, Value, literal_of
from autoc.compiler.semantics import types
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import OBJECT, Extension, Float, Int, Number, Object, Type

_CANNOT_OVERFLOW = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.RShift, ast.Mod)


class Inference:
    def __init__(self, node: ast.AST | None, mode: object) -> None:
        """`mode` is the directive infer_types. Without a node, nothing is inferred."""
        self.node = node
        self.enabled = node is not None and mode is not False
        self.eager = mode is True
        self.known: dict[Binding, Type] = {}
        self.locals: dict[Local, Binding] = {}
        self.changed = False
        self.from_literals = self.eager  # worth a second try only in a function that has C variables
        self.releases_gil = False
        self._in_arithmetic: set[str] | None = None
        self._in_powers: set[str] = set()

    def _scan(self) -> set[str]:
        """The names that are operands of arithmetic."""
        if self._in_arithmetic is None:
            assert self.node
            self._in_arithmetic = set()
            for node in ast.walk(self.node):
                if isinstance(node, ast.BinOp | ast.AugAssign | ast.UnaryOp) and not isinstance(
                        node.op, (*_CANNOT_OVERFLOW, ast.Not)):
                    names = {name for child in ast.iter_child_nodes(node) for name in _operand_names(child)}
                    self._in_arithmetic |= names
                    if isinstance(node.op, ast.Pow):
                        self._in_powers |= names
        return self._in_arithmetic

    def _natural(self, binding: Binding, value: Value) -> Type:
        kind = types.decayed(value.type)
        is_literal = literal_of(value) is not NOT_LITERAL
        if isinstance(kind, Object):
            return kind if isinstance(kind, Extension) else OBJECT
        if not isinstance(kind, Number) or self.eager:
            return types.LONG if is_literal and kind is types.INT else kind
        if is_literal and not self.from_literals:
            return OBJECT
        arithmetic = binding.name in self._scan()
        if isinstance(kind, Int):
            return OBJECT if arithmetic else types.LONG if is_literal and kind is types.INT else kind
        return OBJECT if is_literal and binding.name in self._in_powers else kind

    def type_for(self, binding: Binding, value: Value) -> Type:
        """Note a store, and give the variable's type as things stand."""
        if not self.enabled or binding.deleted or binding.captured or binding.parameter:
            return OBJECT
        old = self.known.get(binding)
        if old is None:
            self.known[binding] = self._natural(binding, value)
        elif old is not OBJECT and not (isinstance(old, Extension) and literal_of(value) is None):
            new = _spanning(old, value)
            if new is not old:
                self.known[binding], self.changed = new, True
        return self.known[binding]

    def check_bound(self, function: ops.Function) -> None:
        """A number that may be read before it is set must be an object, so that the read can raise."""
        numbers = {local: 1 << local.number for local in self.locals if isinstance(local.type, Number)}
        if not numbers or self.releases_gil or self.eager:
            return

        def transfer(op: ops.Op, unset: int) -> int:
            place = op.arguments[0] if isinstance(op, ops.Write) else None
            return unset & ~numbers.get(place, 0) if isinstance(place, Local) else unset

        for op, unset in flow.forward(function, sum(numbers.values()), transfer).items():
            source = op.arguments[0] if isinstance(op, ops.Assign) else None
            if isinstance(source, Local) and unset & numbers.get(source, 0):
                self.known[self.locals[source]], self.changed = OBJECT, True


def _operand_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.BinOp | ast.IfExp | ast.BoolOp | ast.NamedExpr):
        return [name for child in ast.iter_child_nodes(node) for name in _operand_names(child)]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in ("min", "max", "abs"):
        return [name for child in node.args for name in _operand_names(child)]
    return []


def _spanning(old: Type, value: Value) -> Type:
    new = types.decayed(value.type)
    if new.same(old):
        return old
    if isinstance(old, Extension) and isinstance(new, Extension):
        return next((base for base in old.lineage() if new.extends(base)), OBJECT)
    if isinstance(old, Float) and isinstance(new, Float):
        return types.wider(new, old)
    if isinstance(old, Int) and isinstance(new, Int) and not any(
            types.is_bool(kind) or types.is_character(kind) for kind in (old, new)):
        literal = literal_of(value)
        if isinstance(literal, int) and old.holds(literal):
            return old
        big, small = (old, new) if old.bits >= new.bits else (new, old)
        if big.signed == small.signed or (big.signed and big.bits > small.bits):
            return big
    if isinstance(old, types.Pointer) and isinstance(new, types.Pointer):
        return new if old is types.NULL_POINTER else old
    return OBJECT if isinstance(old, Number | Object) or types.is_chars(old) else old
