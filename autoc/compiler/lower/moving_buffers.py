"""A call in `self.items[self.reserve()]` or `self.items[i] += self.step()` may replace the buffer.

So a pointer or a memoryview that lives in an attribute or a global is read after such calls, as Cython reads it.
"""

from __future__ import annotations

import ast
import copy
from typing import TypeVar

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import names
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.symbols import CGlobal
from autoc.compiler.semantics.types import CppType, Function, Pointer, Reference, Struct
from autoc.compiler.syntax import nodes

_Node = TypeVar("_Node", bound=ast.expr)


class Evaluated(ast.expr):
    """Stands for an expression that has been lowered already."""

    result: Value


@lowers(Evaluated)
def _result(b: Builder, node: Evaluated) -> Value:
    return node.result


def evaluated(b: Builder, node: ast.expr) -> ast.expr:
    """Of a slice or of several indexes, each part."""
    match node:
        case ast.Constant() | ast.Starred():
            return node
        case ast.Tuple(items):
            made: ast.expr = ast.Tuple([evaluated(b, item) for item in items], ast.Load())
        case ast.Slice(lower, upper, step):
            made = ast.Slice(*(part and evaluated(b, part) for part in (lower, upper, step)))
        case _:
            made = Evaluated()
            made.result = b.expression(node)
    return ast.copy_location(made, node)


def has_call(node: ast.expr) -> bool:
    return not isinstance(node, ast.Name | ast.Constant) and any(isinstance(each, ast.Call) for each in ast.walk(node))


def _is_shared_buffer(b: Builder, node: ast.expr) -> bool:
    """Whether it names a pointer or a view that other functions can reach, and runs nothing."""
    if (symbol := names.symbol_of(b, node)) or not isinstance(node, ast.Attribute):
        return isinstance(symbol, CGlobal) and isinstance(symbol.type, Pointer | MemoryView)
    if has_call(node):
        return False
    resume, b.block = b.block, (trial := b.new_block())
    kind = b.expression(node).type
    is_plain = b.block is trial and all(op.primitive.pure for op in trial.ops if isinstance(op, ops.Call))
    b.block = resume
    return is_plain and isinstance(kind, Pointer | MemoryView)


def may_move(b: Builder, node: ast.expr, *later: ast.expr) -> bool:
    """Whether `node` leads through such a buffer, and a call comes in its indexes or `later`."""
    calls = False
    while b.cython and isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Subscript):
            calls = calls or has_call(node.slice)
            if (calls or any(map(has_call, later))) and _is_shared_buffer(b, node.value):
                return True
        node = node.value
    return False


def with_indexes_evaluated(b: Builder, node: _Node) -> _Node:
    if isinstance(node, ast.Attribute | ast.Subscript) and not names.symbol_of(b, node):
        node = copy.copy(node)
        node.value = with_indexes_evaluated(b, node.value)
        if isinstance(node, ast.Subscript):
            node.slice = evaluated(b, node.slice)
    return node


def operands(b: Builder, left_node: ast.expr, right_node: ast.expr, left: Value) -> tuple[Value, Value]:
    """Of an operator, as in `self.items + self.reserve()`. The left one has been evaluated."""
    right = b.expression(right_node)
    is_stale = isinstance(left.type, Pointer) and has_call(right_node) and _is_shared_buffer(b, left_node)
    return b.expression(left_node) if is_stale else left, right


def _points_into_shared_buffer(b: Builder, node: ast.expr) -> bool:
    match node:
        case ast.BinOp(inner) | ast.Subscript(inner) | nodes.CAddress(operand=inner) | nodes.CCast(operand=inner):
            return _points_into_shared_buffer(b, inner)
        case ast.Attribute(ast.Subscript() as inner) if _points_into_shared_buffer(b, inner):
            return True
    return _is_shared_buffer(b, node)


def buffers_last(b: Builder, kind: Function, arguments: list[tuple[int, ast.expr]]) -> list[tuple[int, ast.expr]]:
    """The order in which to evaluate a C call's arguments. With the GIL, a temporary holds a view's buffer."""
    unheld = {index for index, each in enumerate(kind.parameters) if (isinstance(each.type, MemoryView) and not b.gil)
              or isinstance(each.type, Struct | Reference | CppType)
              or (isinstance(each.type, Pointer) and not isinstance(each.type.target, Function))}
    if not unheld or not any(has_call(node) for _, node in arguments):
        return arguments
    late = [(index, node) for index, node in arguments
            if index in unheld and not has_call(node) and _points_into_shared_buffer(b, node)]
    return [argument for argument in arguments if argument not in late] + late
