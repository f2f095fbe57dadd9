"""`raise`, `assert` and `try`. A `finally` body is lowered once for each way out, as CPython does."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import known, limits, names, primitives, unseen
from autoc.compiler.lower.builder import Builder, Handler, lowers, number
from autoc.compiler.lower.conditions import condition
from autoc.compiler.lower.gil import holding_gil
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.tracing import mark_line
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, VOID_POINTER
from autoc.compiler.syntax import nodes

_SPLIT_GROUP = Primitive("split group", "ac_context_group_match({0}, {1})")
_JOIN_GROUP = Primitive("join group", "ac_context_group_reraise({0}, {1})")


@lowers(ast.Raise)
def raise_statement(b: Builder, node: ast.Raise) -> None:
    def body() -> None:
        if node.exc is None:
            b.perform(primitives.RERAISE)
            b.goto(b.handler.propagate)
        else:
            b.perform(primitives.RAISE, as_object(b, node.exc), as_object(b, node.cause) if node.cause else NULL)

    if unseen.ends_iteration(b, node):
        b.goto(b.handler.propagate)
    else:
        holding_gil(b, body)


@lowers(ast.Assert)
def assert_statement(b: Builder, node: ast.Assert) -> None:
    if b.program.request.optimize:
        return
    holds, failed = b.new_block(), b.new_block(cold=True)
    condition(b, node.test, holds, failed)
    b.block = failed
    b.at(node, node.test)

    def fail() -> None:
        b.perform(primitives.FAIL_ASSERTION, as_object(b, node.msg) if node.msg else NULL)

    holding_gil(b, fail)
    b.goto(holds, holds)


def handling(b: Builder, body: Callable[[Value], None]) -> None:
    """Take the pending exception, and lower `body` with it as the one that is being handled."""
    exception = b.call(primitives.FETCH)
    previous = b.call(primitives.PUSH_HANDLED, exception)

    def pop() -> None:
        b.perform(primitives.POP_HANDLED, previous)

    b.protect(lambda: body(exception), pop, pop)


def raise_again(b: Builder, exception: Value) -> None:
    b.perform(primitives.RESTORE, exception)
    b.goto(b.handler.propagate)


def _clause_body(b: Builder, clause: ast.ExceptHandler, exception: Value) -> None:
    name = clause.name
    if name:
        names.store(b, name, known.caught(b, clause.type, exception) if b.cython else exception)
    if name is None or b.module.scopes.python_2:
        b.statements(clause.body)
        return

    def unbind() -> None:
        names.unbind(b, name, must_be_bound=False)

    def failed() -> None:
        pending = b.call(primitives.FETCH)
        unbind()
        b.perform(primitives.RESTORE, pending)

    b.protect(lambda: b.statements(clause.body), unbind, failed)


def _clauses(b: Builder, clauses: list[ast.ExceptHandler], exception: Value) -> None:
    handled = b.new_block()
    for clause in clauses:
        following = b.new_block()
        mark_line(b, clause)
        if clause.type:
            pattern = as_object(b, clause.type)
            b.at(clause, clause.type)
            b.only_if(b.call(primitives.MATCHES, exception, pattern), following)
        elif clause is not clauses[-1]:
            raise Problem(clause, "a bare 'except:' must come last")
        _clause_body(b, clause, exception)
        b.goto(handled, following)
    raise_again(b, exception)
    b.block = handled


def _way_out(body: Iterable[ast.AST], in_loop: bool = False) -> ast.AST | None:
    for node in body:
        if isinstance(node, ast.Return) or (isinstance(node, ast.Break | ast.Continue) and not in_loop):
            return node
        if isinstance(node, ast.For | ast.AsyncFor | ast.While | nodes.CForFrom):
            found = _way_out(node.body, True) or _way_out(node.orelse, in_loop)
        else:
            opaque = isinstance(node, ast.expr | ast.FunctionDef | ast.AsyncFunctionDef)
            found = None if opaque else _way_out(ast.iter_child_nodes(node), in_loop)
        if found:
            return found
    return None


def _group_clauses(b: Builder, clauses: list[ast.ExceptHandler], exception: Value) -> None:
    raised, rest = b.call(primitives.NEW_LIST), exception
    for clause in clauses:
        assert clause.type
        if leaving := _way_out(clause.body):
            raise Problem(leaving, "'break', 'continue' and 'return' cannot leave an 'except*' block")
        parts = b.call(_SPLIT_GROUP, rest, as_object(b, clause.type))
        match, rest = (b.call(primitives.TUPLE_ITEM, parts, number(index)) for index in (0, 1))
        following = b.new_block()
        b.only_if(b.compute("{0} != Py_None", BINT, match), following)

        def collect(following: ops.Block = following) -> None:
            b.perform(primitives.APPEND, raised, b.call(primitives.FETCH))
            b.goto(following)

        def body(clause: ast.ExceptHandler = clause, match: Value = match) -> None:
            _clause_body(b, clause, match)

        b.protect(body, None, collect)
        b.enter(following)
    b.perform(primitives.APPEND, raised, rest)
    result, handled = b.call(_JOIN_GROUP, exception, raised), b.new_block()
    b.only_if(b.compute("{0} != Py_None", BINT, result), handled)
    raise_again(b, result)
    b.block = handled


def _try_except(b: Builder, node: ast.Try | ast.TryStar) -> None:
    if not node.handlers:
        b.statements(node.body)
        return
    b.need_gil("'try' with 'except'")
    done = b.new_block()
    clauses = _group_clauses if isinstance(node, ast.TryStar) else _clauses

    def failed() -> None:
        handling(b, lambda exception: clauses(b, node.handlers, exception))
        b.goto(done)

    discards = unseen.discarding_test(b, node.handlers[0]) if isinstance(node, ast.Try) else None
    discarded = b.new_block(cold=True)

    def body() -> None:
        if discards:
            usual, resume, b.module.discards = b.handler, b.block, True
            b.block = sifting = b.new_block(cold=True)
            b.branch(b.call(Primitive("discard", discards, BINT, None)), discarded, usual.raised)
            b.handler, b.block = Handler(sifting, usual.propagate), resume
        b.statements(node.body)

    b.protect(body, None, failed)
    b.statements(node.orelse)
    if discards:
        b.goto(done, discarded)
        b.statements(node.handlers[0].body)
    b.enter(done)


@lowers(ast.Try, ast.TryStar)
def try_statement(b: Builder, node: ast.Try | ast.TryStar) -> None:
    if not node.finalbody:
        _try_except(b, node)
        return
    scope, settings = b.scope, b.directives

    def final() -> None:
        limits.check_finally(b, node)
        inner = b.scope, b.directives, b.site
        b.scope, b.directives = scope, settings
        b.statements(node.finalbody)
        b.scope, b.directives, b.site = inner

    def then_raise(exception: Value) -> None:
        final()
        raise_again(b, exception)

    def failed() -> None:
        if b.gil:
            handling(b, then_raise)
            return
        held = b.compute("ac_gil_hold_error()", VOID_POINTER)

        def drop() -> None:
            b.perform(c_operation("ac_gil_end_hold({0}, 0)", None), held)

        def body() -> None:
            final()
            b.perform(c_operation("ac_gil_end_hold({0}, 1)", None), held)
            b.goto(outer.propagate)

        outer = b.handler
        b.protect(body, drop, drop)

    b.protect(lambda: _try_except(b, node), final, failed)
