"""Expressions that branch: `and`, `or`, conditionals and chains of comparisons."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Temp, Value
from autoc.compiler.lower import access, c_builtins, cpp
from autoc.compiler.lower.arithmetic import made_from
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import coerce, truth
from autoc.compiler.lower.facts import Ephemeral, inferred
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.moving_buffers import has_call
from autoc.compiler.lower.operators import compare, flag, negated, search, spanning_type
from autoc.compiler.lower.typed import AIMED, as_object, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.types import BINT, OBJECT, Type

_MOST_COMPARED = 16  # more objects go in a container; the code that releases them on failure grows with the square

_TESTS_AGAIN = sys.version_info[:2] in ((3, 12), (3, 13))  # these ask `a` twice for its truth in `(a or b) and c`

Evaluate = Callable[[ast.expr], Value]
Decided = Callable[[Value, bool], None]


class Join:
    """Collects the values that the arms of a branch end with. Their common type is known only after the last arm."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.arms: list[tuple[Block, Value]] = []

    def arrive(self, value: Value, following: Block | None = None) -> None:
        self.arms.append((self.b.block, value))
        self.b.block = following or self.b.new_block()

    def finish(self, kind: Type | None = None) -> Value:
        b = self.b
        values = [value for _, value in self.arms]
        kind_of_result = kind or (spanning_type(values) if b.cython else OBJECT)
        if isinstance(kind_of_result, types.CppType):
            return cpp.values.joined(b, self.arms, kind_of_result)
        result = b.temp(kind_of_result)
        result.borrowed = not b.gil
        done, keepers = b.new_block(), self._keepers(result)
        ephemeral = False
        for b.block, value in self.arms:
            value = coerce(b, value, result.type)
            ephemeral |= isinstance(value, Ephemeral)
            for keeper, owner in zip(keepers, [*_owners(value), *[NULL] * len(keepers)], strict=False):
                b.add(ops.Assign(keeper, owner))
            b.add(ops.Assign(result, value))
            b.goto(done)
        b.block = done
        if ephemeral:
            return Ephemeral(result, result.type)
        return inferred(result, result.type) if result.is_object and kind is None else made_from(b, result, *values)

    def _keepers(self, result: Temp) -> tuple[Temp, ...]:
        """A pointer may lead into objects that only one arm has. These hold them for as long as it is in use."""
        if isinstance(result.type, types.Pointer) and self.b.gil:
            result.keeps = tuple(self.b.temp(OBJECT) for _ in range(max(len(_owners(v)) for _, v in self.arms)))
        for keeper in result.keeps:
            keeper.nullable = True
        return result.keeps


def _owners(value: Value) -> list[Temp]:
    return [temp for temp in dict.fromkeys(value.temps()) if temp.owned]


def condition(b: Builder, node: ast.expr, then: Block, otherwise: Block) -> None:
    """Branch on the truth of an expression, and go on in `then`."""
    outer = b.site
    match node:
        case ast.BoolOp(op, [*firsts, last]):
            for operand in firsts:
                following = b.new_block()
                condition(b, operand, *((following, otherwise) if isinstance(op, ast.And) else (then, following)))
                b.block = following
            condition(b, last, then, otherwise)
        case ast.UnaryOp(ast.Not(), operand):
            condition(b, operand, otherwise, then)
        case ast.IfExp(test, body, orelse):
            first, second = b.new_block(), b.new_block()
            condition(b, test, first, second)
            condition(b, body, then, otherwise)
            b.block = second
            condition(b, orelse, then, otherwise)
        case ast.Compare():
            b.at(node)
            _chain(b, node, True, lambda result, last: b.branch(result, then if last else b.new_block(), otherwise))
        case _:
            b.branch(truth(b, b.expression(node)), then, otherwise)
    b.block, b.site = then, outer


def _chain(b: Builder, node: ast.Compare, as_truth: bool, step: Callable[[Value, bool], None]) -> None:
    if b.cython and (test := c_builtins.static_type_test(b, node)):
        step(test, True)
        return
    left = b.expression(node.left)
    for op, operand in zip(node.ops, node.comparators, strict=True):
        last = operand is node.comparators[-1]
        if last and isinstance(op, ast.In | ast.NotIn) and isinstance(operand, ast.Tuple | ast.List | ast.Set):
            step(_in_display(b, op, left, operand), last)
        elif last and b.cython and isinstance(op, ast.In | ast.NotIn) and isinstance(operand, ast.Subscript):
            found = _in_subscript(b, left, operand)
            step(negated(b, found) if isinstance(op, ast.NotIn) else found, last)
        else:
            right = _compared_again(b, operand, node.comparators[node.comparators.index(operand) + 1:])
            step(compare(b, op, left, right, as_truth), last)
            left = right


def _compared_again(b: Builder, node: ast.expr, others: list[ast.expr]) -> Value:
    """An item of a container is copied, if it must outlast calls that may move it."""
    value = b.expression(node)
    is_item = isinstance(value.type, types.CppType) and any(
        isinstance(part, ast.Call | ast.Subscript) for part in ast.walk(node))
    return b.snapshot(value) if is_item and any(map(has_call, others)) else value


def _in_subscript(b: Builder, item: Value, node: ast.Subscript) -> Value:
    outer, target = b.site, access.locate(b, node)
    if isinstance(target, access.CSlice) and not (item.is_object and types.is_chars(target.base.type)):
        return search(b, item, *target.elements(b))
    container = target.load(b)
    b.site = outer
    return compare(b, ast.In(), item, container, True)


def _in_display(b: Builder, op: ast.cmpop, item: Value, node: ast.Tuple | ast.List | ast.Set) -> Value:
    constant = literal(ast.Tuple(node.elts, ast.Load()))
    if item.is_object and constant is not UNKNOWN:
        return compare(b, op, item, b.constant(frozenset(constant) if isinstance(node, ast.Set) else constant), True)
    if any(isinstance(element, ast.Starred) for element in node.elts) or (
            item.is_object and (isinstance(node, ast.Set) or not b.cython or len(node.elts) > _MOST_COMPARED)):
        return compare(b, op, item, b.expression(node), True)
    found, done = b.copy(number(0, BINT)), b.new_block()
    for value in [as_object(b, element) if item.is_object else b.expression(element) for element in node.elts]:
        if item.is_object:
            b.add(ops.Assign(found, compare(b, ast.Is(), item, value, True)))
            b.only_if(negated(b, found), done)
        b.add(ops.Assign(found, compare(b, ast.Eq(), item, value, True)))
        b.only_if(negated(b, found), done)
    b.enter(done)
    return negated(b, found) if isinstance(op, ast.NotIn) else found


@lowers(ast.Compare)
def comparison(b: Builder, node: ast.Compare) -> Value:
    join = Join(b)

    def step(result: Value, last: bool) -> None:
        if last:
            join.arrive(result)
        else:
            stop, go_on = b.new_block(), b.new_block()
            b.branch(truth(b, result), go_on, stop)
            b.block = stop
            join.arrive(result, go_on)

    if len(node.ops) > 1:
        _chain(b, node, False, step)
        return join.finish()
    results: list[Value] = []
    _chain(b, node, False, lambda result, _: results.append(result))
    return flag(b, results[0])


@lowers(ast.BoolOp)
def boolean(b: Builder, node: ast.BoolOp, kind: Type | None = None, as_number: bool = False,
            decided: Decided | None = None) -> Value:
    """`as_number`: the result will be a C number, so nothing can tell True from 1.

    `decided` takes over where an object's truth has settled the result, so that it is not tested again.
    """
    join, stops_on, has_passed_on = Join(b), isinstance(node.op, ast.Or), False

    def stop(value: Value, is_true: bool) -> None:
        nonlocal has_passed_on
        if decided and value.is_object:
            has_passed_on = True
            decided(value, is_true)
        else:
            join.arrive(value)

    def evaluate(operand: ast.expr, go_on: Block | None) -> Value:
        if not isinstance(operand, ast.BoolOp):
            return b.expression(operand)
        if as_number or isinstance(kind, types.Number):
            return boolean(b, operand, None, True)
        if _TESTS_AGAIN and not b.cython:
            return b.expression(operand)
        return boolean(b, operand, decided=lambda value, is_true: (
            b.goto(go_on) if go_on and is_true != stops_on else stop(value, is_true)))

    for operand in node.values[:-1]:
        stopped, go_on = b.new_block(), b.new_block()
        value = evaluate(operand, go_on)
        b.branch(truth(b, value), *((stopped, go_on) if stops_on else (go_on, stopped)))
        b.block = stopped
        stop(value, stops_on)
        b.block = go_on
    join.arrive(evaluate(node.values[-1], None))
    kinds = [value.type for _, value in join.arms]
    if has_passed_on and not any(value.is_object for _, value in join.arms):
        kind = OBJECT  # or True might become 1
    if kind is None and all(isinstance(each, types.Number) for each in kinds):
        if b.gil and not (as_number and all(isinstance(each, types.Int) for each in kinds)):
            kind = OBJECT if len(set(map(type, kinds))) > 1 else None
        elif counting := [value for _, value in join.arms if not types.is_bool(value.type)]:
            kind = spanning_type(counting)  # which holds 0 and 1 too
    return join.finish(kind)


@lowers(ast.IfExp)
def conditional(b: Builder, node: ast.IfExp, evaluate: Evaluate | None = None, kind: Type | None = None) -> Value:
    evaluate = evaluate or b.expression
    join, otherwise = Join(b), b.new_block()
    condition(b, node.test, b.new_block(), otherwise)
    join.arrive(evaluate(node.body), otherwise)
    join.arrive(evaluate(node.orelse))
    return join.finish(kind)


def _aimed(b: Builder, node: ast.BoolOp | ast.IfExp, kind: Type) -> Value | None:
    # Python's expressions have nothing to aim at, and would lose the guess that keeps their result unboxed.
    if isinstance(kind, types.Array | types.Reference) or (kind is OBJECT and not b.cython):
        return None
    if isinstance(node, ast.BoolOp):
        return boolean(b, node, kind)
    return conditional(b, node, lambda arm: typed(b, arm, kind), kind)


AIMED[ast.BoolOp] = AIMED[ast.IfExp] = _aimed
