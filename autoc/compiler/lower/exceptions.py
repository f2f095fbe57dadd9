"""`raise`, `assert`, `try` and `with`. A `finally` body is lowered once for each way out, as CPython does."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import assignments, c_calls, calls, known, names, primitives, suspension
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import truth
from autoc.compiler.lower.conditions import condition
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.tracing import mark_line
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import directives
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.types import BINT, INT, VOID_POINTER, Extension

_LOOK_UP = Primitive("context method", "ac_context_lookup({0}, {1}, {2})")
_EXIT = Primitive("exit context", "ac_context_exit({0}, {1})")
_SPLIT_GROUP = Primitive("split group", "ac_context_group_match({0}, {1})")
_JOIN_GROUP = Primitive("join group", "ac_context_group_reraise({0}, {1})")


def holding_gil(b: Builder, body: Callable[[], None]) -> None:
    if b.gil:
        body()
        return
    state = b.call(c_operation("PyGILState_Ensure()", INT, "take GIL")._replace(pure=False))

    def release() -> None:
        b.perform(c_operation("PyGILState_Release((PyGILState_STATE){0})", None, "drop GIL")._replace(pure=False), state)
        b.gil = False

    b.gil = True
    b.protect(body, release, release)


def _without_gil(b: Builder, body: Callable[[], None]) -> None:
    # A nogil function does not know whether its caller holds the GIL.
    state = b.call(c_operation("ac_release_gil()", VOID_POINTER, "drop GIL")._replace(pure=False))
    gil = b.gil

    def restore() -> None:
        b.perform(c_operation("ac_restore_gil({0})", None, "take GIL")._replace(pure=False), state)
        b.gil = gil

    b.gil = False
    b.inference.releases_gil = True
    b.protect(body, restore, restore)


@lowers(ast.Raise)
def raise_statement(b: Builder, node: ast.Raise) -> None:
    def body() -> None:
        if node.exc is None:
            b.perform(primitives.RERAISE)
            b.goto(b.handler.propagate)
        else:
            b.perform(primitives.RAISE, as_object(b, node.exc), as_object(b, node.cause) if node.cause else NULL)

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


def _handling(b: Builder, body: Callable[[Value], None]) -> None:
    """Take the pending exception, and lower `body` with it as the one that is being handled."""
    exception = b.call(primitives.FETCH)
    previous = b.call(primitives.PUSH_HANDLED, exception)

    def pop() -> None:
        b.perform(primitives.POP_HANDLED, previous)

    b.protect(lambda: body(exception), pop, pop)


def _raise_again(b: Builder, exception: Value) -> None:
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
    _raise_again(b, exception)
    b.block = handled


def _group_clauses(b: Builder, clauses: list[ast.ExceptHandler], exception: Value) -> None:
    raised, rest = b.call(primitives.NEW_LIST), exception
    for clause in clauses:
        assert clause.type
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
    _raise_again(b, result)
    b.block = handled


def _try_except(b: Builder, node: ast.Try | ast.TryStar) -> None:
    if not node.handlers:
        b.statements(node.body)
        return
    b.need_gil("'try' with 'except'")
    done = b.new_block()
    clauses = _group_clauses if isinstance(node, ast.TryStar) else _clauses

    def failed() -> None:
        _handling(b, lambda exception: clauses(b, node.handlers, exception))
        b.goto(done)

    b.protect(lambda: b.statements(node.body), None, failed)
    b.statements(node.orelse)
    b.enter(done)


@lowers(ast.Try, ast.TryStar)
def try_statement(b: Builder, node: ast.Try | ast.TryStar) -> None:
    if not node.finalbody:
        _try_except(b, node)
        return
    scope, settings = b.scope, b.directives

    def final() -> None:
        inner = b.scope, b.directives, b.site
        b.scope, b.directives = scope, settings
        b.statements(node.finalbody)
        b.scope, b.directives, b.site = inner

    def then_raise(exception: Value) -> None:
        final()
        _raise_again(b, exception)

    def failed() -> None:
        if b.gil:
            _handling(b, then_raise)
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


def _compile_time_context(b: Builder, item: ast.withitem, body: Callable[[], None]) -> bool:
    """`with nogil`, `with gil`, a critical section or a directive."""
    node = item.context_expr
    head = node.func if isinstance(node, ast.Call) else node
    name = directives.special_path(node, b.namespace) if names.symbol_of(b, head) else None
    if name is None and names.builtin_name(b, head) in ("nogil", "gil"):
        name = names.builtin_name(b, head)
    if name is None:
        return False
    outer = b.directives, b.polls
    if name in ("nogil", "gil"):
        wanted = literal_of(b.expression(node.args[0])) if isinstance(node, ast.Call) and node.args else True
        if not isinstance(wanted, int):
            raise Problem(node, f"the condition of 'with {name}' must be a constant")
        if not wanted:
            body()
        elif name == "gil" and b.gil:
            raise Problem(node, "the GIL is already held here")
        elif name == "nogil" and not b.gil and not b.function.nogil:
            raise Problem(node, "the GIL is already released here")
        else:
            (holding_gil if name == "gil" else _without_gil)(b, body)
            mark_line(b, node)
    elif name == "critical_section":  # the GIL is one, as long as nothing interrupts it
        if not isinstance(node, ast.Call) or node.keywords or len(node.args) not in (1, 2):
            raise Problem(node, "a critical section takes one or two objects")
        b.need_gil("a critical section")
        for argument in node.args:
            if not b.expression(argument).is_object:
                raise Problem(argument, "a critical section takes Python objects")
        b.polls = False
        body()
    elif (settings := directives.set_by(node, b.namespace)) is not None:
        b.directives = b.directives | settings
        body()
    else:
        raise unsupported(node, f"'with cython.{name}' is")
    b.directives, b.polls = outer
    return True


def _with_item(b: Builder, node: ast.With | ast.AsyncWith, index: int) -> None:
    if index == len(node.items):
        b.statements(node.body)
        return
    item, is_async = node.items[index], isinstance(node, ast.AsyncWith)
    if b.cython and _compile_time_context(b, item, lambda: _with_item(b, node, index + 1)):
        return
    manager = as_object(b, item.context_expr)
    b.at(node, item.context_expr)
    site, done = b.site, b.new_block()
    method = manager.type.method("__enter__") if isinstance(manager.type, Extension) and not is_async else None
    if method:
        leave = b.call(_LOOK_UP, manager, number(0), number(1))
        entered = c_calls.call_method(b, manager, method, ast.copy_location(ast.Call(item.context_expr, [], []), node))
    else:
        enter, leave = (b.call(_LOOK_UP, manager, number(is_async), number(which)) for which in (0, 1))
        entered = calls.call_objects(b, enter, [])
    if is_async:
        entered = suspension.wait_for(b, entered, 1)

    def body() -> None:
        if item.optional_vars:
            assignments.assign(b, item.optional_vars, entered)
        _with_item(b, node, index + 1)

    def call_exit(exception: Value) -> Value:
        b.site = site
        result = b.call(_EXIT, leave, exception)
        return suspension.wait_for(b, result, 2) if is_async else result

    def finish() -> None:
        call_exit(NULL)

    def ask(exception: Value) -> None:
        swallowed, unhandled = b.new_block(), b.new_block()
        b.branch(truth(b, call_exit(exception)), swallowed, unhandled)
        b.block = unhandled
        _raise_again(b, exception)
        b.block = swallowed

    def failed() -> None:
        _handling(b, ask)
        b.goto(done)

    b.protect(body, finish, failed)
    b.enter(done)


@lowers(ast.With, ast.AsyncWith)
def with_statement(b: Builder, node: ast.With | ast.AsyncWith) -> None:
    _with_item(b, node, 0)
