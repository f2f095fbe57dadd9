"""Two external macros may be the head and the end of a C loop, as in `BEGIN_FOR_EACH(node)` ... `END_FOR_EACH(node)`.

Passes must know that what lies between them can run any number of times. So it gets branches that are never taken.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Place
from autoc.compiler.lower import names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics import types
from autoc.compiler.semantics.symbols import CFunction

_MOST_NESTED = 4


def _is_macro(b: Builder, node: ast.AST) -> bool:
    """Only its capitals tell a macro from a function."""
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        return False
    symbol = names.symbol_of(b, node.value.func)
    return isinstance(symbol, CFunction) and symbol.external and symbol.c_name.isupper() and (
        isinstance(symbol.type.returns, types.Void))


def partners(b: Builder, node: ast.Expr) -> list[ast.stmt]:
    """The macros of the same block of statements, if the node is one of several."""
    if not _is_macro(b, node):
        return []
    parent = b.within[-2] if len(b.within) > 1 else b.scope.node
    for holder in (parent, *ast.iter_child_nodes(parent)):  # an `except` or a `case` is no statement
        for _, body in ast.iter_fields(holder):
            if isinstance(body, list) and node in body:
                macros = [each for each in body if _is_macro(b, each)]
                return macros if len(macros) > 1 else []
    return []


def _may_go(b: Builder, block: Block, target: Block) -> None:
    """Add such a branch before the terminator of a block."""
    resume, rest, b.block = b.block, b.new_block(), block
    rest.ops = [block.ops.pop()]
    b.end(ops.Branch(b.compute("0", types.BINT), target, rest), resume)


def lower(b: Builder, node: ast.Expr, macros: list[ast.stmt]) -> None:
    index = macros.index(node)
    heads = [b.macro_heads[each] for each in macros[max(index - _MOST_NESTED, 0):index]
             if each in b.macro_heads]  # one with a fault has none
    last, start = b.block, b.new_block()
    b.enter(start)
    for head in heads:
        _may_go(b, last, head)
    b.expression(node.value)
    if b.block is start and all(op.primitive.pure for op in start.ops[:-1] if isinstance(op, ops.Call)):
        for op in start.ops:  # as in `BEGIN(self.top.node)`: a release of `self.top` would be inside the loop
            if isinstance(op, ops.Assign) and isinstance(op.arguments[0], Place) and op.results[0].is_object:
                op.results[0].borrowed = True
    b.enter(head := b.new_block())
    b.enter(b.new_block())
    for earlier in heads:
        _may_go(b, earlier, head)
    b.macro_heads[node] = head
    b.function.has_macro_loops = True
