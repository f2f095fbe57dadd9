"""`with`: on a context manager or a lock, and the forms that the Cython language settles at compile time."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value, literal_of
from autoc.compiler.lower import assignments, c_calls, locks, names, primitives, suspension
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, truth
from autoc.compiler.lower.exceptions import handling, raise_again
from autoc.compiler.lower.gil import holding_gil, without_gil
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.tracing import mark_line
from autoc.compiler.semantics import directives
from autoc.compiler.semantics.binding_order import same_scope_parts
from autoc.compiler.semantics.locks import is_lock
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.types import INT, Extension

_LOOK_UP = Primitive("context method", "ac_context_lookup({0}, {1}, {2}, &{r1})")
_EXIT = Primitive("exit context", "ac_context_exit({0}, {1}, {2}, {3})")


def _critical_section(b: Builder, node: ast.expr, body: Callable[[], None], suspends: bool) -> None:
    """The GIL is one, as long as nothing interrupts it."""
    if not isinstance(node, ast.Call) or node.keywords or len(node.args) not in (1, 2):
        raise Problem(node, "a critical section takes one or two objects")
    b.need_gil("a critical section")
    guarded = [b.expression(argument) for argument in node.args]
    if not all(value.is_object for value in guarded) and not all(is_lock(value.type) for value in guarded):
        raise Problem(node, "a critical section takes either Python objects or locks")
    if suspends:
        raise Problem(node, "a critical section cannot yield or await")
    b.polls = False
    body()


def _compile_time_context(b: Builder, statement: ast.stmt, item: ast.withitem, body: Callable[[], None]) -> bool:
    """`with nogil`, `with gil`, a parallel block, a critical section or a directive."""
    node = item.context_expr
    head = node.func if isinstance(node, ast.Call) else node
    name = directives.special_path(node, b.namespace) if names.symbol_of(b, head) else None
    if name is None and names.builtin_name(b, head) in ("nogil", "gil"):
        name = names.builtin_name(b, head)
    if name is None:
        return False
    if item.optional_vars:
        raise Problem(item.optional_vars, f"'with {name}' gives no value")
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
            (holding_gil if name == "gil" else without_gil)(b, body)
            mark_line(b, node)
    elif name == "parallel.parallel":
        from autoc.compiler.lower.parallel import block  # few modules need it

        block(b, statement, node, body)
    elif name == "critical_section":
        _critical_section(b, node, body, any(isinstance(part, ast.Yield | ast.YieldFrom | ast.Await)
                                             for part in same_scope_parts(statement)))
    elif (settings := directives.set_by(node, b.namespace)) is not None:
        b.directives = b.directives | settings
        body()
    else:
        raise unsupported(node, f"'with cython.{name}' is")
    b.directives, b.polls = outer
    return True


def _look_up(b: Builder, manager: Value, is_async: bool, is_exit: int) -> tuple[Value, ...]:
    """The method, and whether it is unbound."""
    return b.perform(_LOOK_UP, manager, number(is_async), number(is_exit), results=[b.temp(INT)]).results


def _with_item(b: Builder, node: ast.With | ast.AsyncWith, index: int) -> None:
    if index == len(node.items):
        b.statements(node.body)
        return
    item, is_async = node.items[index], isinstance(node, ast.AsyncWith)
    if b.cython and _compile_time_context(b, node, item, lambda: _with_item(b, node, index + 1)):
        return
    manager = b.expression(item.context_expr)
    if is_lock(manager.type) and not is_async and not item.optional_vars:
        locks.holding(b, manager, lambda: _with_item(b, node, index + 1))
        return
    manager = box(b, manager)
    b.at(node, item.context_expr)
    site, done = b.site, b.new_block()
    method = manager.type.method("__enter__") if isinstance(manager.type, Extension) and not is_async else None
    if method:
        leave = _look_up(b, manager, False, 1)
        entered = c_calls.call_method(b, manager, method, ast.copy_location(ast.Call(item.context_expr, [], []), node))
    else:
        (enter, unbound), leave = (_look_up(b, manager, is_async, which) for which in (0, 1))
        entered = b.call(primitives.call_method(0, 0), enter, NULL, unbound, manager)
    if is_async:
        entered = suspension.wait_for(b, entered, 1)

    def body() -> None:
        if item.optional_vars:
            assignments.assign(b, item.optional_vars, entered)
        _with_item(b, node, index + 1)

    def call_exit(exception: Value) -> Value:
        b.site = site
        result = b.call(_EXIT, *leave, manager, exception)
        return suspension.wait_for(b, result, 2) if is_async else result

    def finish() -> None:
        call_exit(NULL)

    def ask(exception: Value) -> None:
        swallowed, unhandled = b.new_block(), b.new_block()
        b.branch(truth(b, call_exit(exception)), swallowed, unhandled)
        b.block = unhandled
        raise_again(b, exception)
        b.block = swallowed

    def failed() -> None:
        handling(b, ask)
        b.goto(done)

    b.protect(body, finish, failed)
    b.enter(done)


@lowers(ast.With, ast.AsyncWith)
def with_statement(b: Builder, node: ast.With | ast.AsyncWith) -> None:
    _with_item(b, node, 0)
