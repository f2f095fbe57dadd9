"""`yield`, `yield from` and `await`."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import INT, OBJECT

_DELEGATE = Primitive("delegate", "ac_generator_delegate(_G, {0}, &{r1})", INT, NEGATIVE, steals=(0,))
_AWAITABLE = Primitive("awaitable", "ac_generator_awaitable({0}, {1})")
_YIELD_FROM_ITERATOR = Primitive("delegate iterator", "ac_generator_yield_from_iter(_G, {0})")


def suspend(b: Builder, value: Value) -> Value:
    if not b.function.generator or b.scope.kind == "class":
        raise Problem(None, "'yield' and 'await' are only allowed in a def function")
    b.need_gil("suspending")
    sent = b.temp(OBJECT)
    op = ops.Yield(sent, value)
    op.guarded = any(not region.loop for region in b.regions)
    b.add(op, fails=True)
    return sent


def delegate(b: Builder, iterator: Value) -> Value:
    first = b.temp(OBJECT)
    finished = b.perform(_DELEGATE, iterator, results=[first]).results[0]
    join, waiting = Join(b), b.new_block()
    b.only_if(finished, waiting)
    join.arrive(first, waiting)
    join.arrive(suspend(b, first))
    return join.finish(OBJECT)


def require_coroutine(b: Builder, what: str) -> None:
    if not b.scope.frame.coroutine:
        raise Problem(None, f"{what} is only allowed in an async function")


def wait_for(b: Builder, value: Value, where: int = 0) -> Value:
    require_coroutine(b, "'await'")
    return delegate(b, b.call(_AWAITABLE, value, number(where)))


@lowers(ast.Yield)
def yield_value(b: Builder, node: ast.Yield) -> Value:
    if b.scope.kind == "comprehension" or isinstance(b.scope.node, ast.GeneratorExp):
        raise Problem(node, "'yield' is not allowed in a comprehension")
    return suspend(b, as_object(b, node.value) if node.value else NONE)


@lowers(ast.YieldFrom)
def yield_from(b: Builder, node: ast.YieldFrom) -> Value:
    if b.scope.frame.coroutine:
        raise Problem(node, "'yield from' is not allowed in an async function")
    return delegate(b, b.call(_YIELD_FROM_ITERATOR, as_object(b, node.value)))


@lowers(ast.Await)
def await_value(b: Builder, node: ast.Await) -> Value:
    return wait_for(b, as_object(b, node.value))
