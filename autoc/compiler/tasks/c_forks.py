"""Forks of `nogil` C calls.

The forked expression is lowered as ever. If it ends in such a call, that op is lifted out: its operands go into a
struct, and a copy of the op becomes a function of its own that any worker can run.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import NEGATIVE, Function, Primitive
from autoc.compiler.ir.values import Const, Place, Value, plain
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, build_tuple, can_box, field_of, function_of, spelled
from autoc.compiler.lower.cpp import c_callee
from autoc.compiler.lower.functions import new_parameter
from autoc.compiler.lower.inference import Inference
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.lower.storage import CLocal
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem, position
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import BINT, VOID_POINTER, CTuple, Struct, Type
from autoc.compiler.tasks.nogil import CFork, CGet, CScope, CSync
from autoc.compiler.tasks.rewrite import Fork, note

_WORKER = "ac_scheduler_worker"  # the scope has made sure of it


def _runtime(name: str, code: str, fails: str | None = NEGATIVE) -> Primitive:
    return Primitive(name, code, None, fails, gil=False)


_ENROL = _runtime("enrol", "!ac_worker()", ops.TRUE)
_POLL = _runtime("poll tasks", f"ac_is_poll_due({_WORKER}) && ac_tasks_poll({_WORKER}) < 0", ops.TRUE)
_OFFER = _runtime("offer", f"ac_tasks_offer({_WORKER}, (AcFork **)&{{0}}, (AcForkSite *){{1}}, &{{2}}, {{3}})")
_DEFER = _runtime("defer error", "ac_tasks_defer_error((AcFork **)&{0}, {1})")
_SYNC = _runtime("sync", f"ac_unlikely({{0}}) && ac_tasks_sync({_WORKER}, (AcFork **)&{{0}}) < 0", ops.TRUE)
_UNWIND = _runtime("unwind", f"if ({{0}}) ac_tasks_unwind({_WORKER}, (AcFork **)&{{0}})", None)
_GET = _runtime("get", f"ac_unlikely({{0}}.f0) && ac_tasks_get({_WORKER}, &{{0}}) < 0", ops.TRUE)
_IS_WANTED = Primitive("is task wanted", f"ac_is_task_wanted({_WORKER}, {{0}} != NULL)", BINT, None, gil=False)
_OWN_VIEW = Primitive("own view", "(void *)ac_memview_own({0})", VOID_POINTER, pure=True, gil=False)


def is_plain_data(kind: Type) -> bool:
    """Whether copying its bytes copies it."""
    if isinstance(kind, Struct):
        return all(is_plain_data(field.type) for field in kind.origin.fields.values())
    if isinstance(kind, types.Array):
        return is_plain_data(kind.target)
    return isinstance(kind, types.Number | types.Pointer)


def has_array(kind: Type) -> bool:
    return isinstance(kind, types.Array) or (
        isinstance(kind, Struct) and any(has_array(field.type) for field in kind.origin.fields.values()))


def _field(struct: Value, index: int) -> Place:
    assert isinstance(struct.type, CTuple)
    return field_of(struct, struct.type.fields[f"f{index}"])


def _handle_type(b: Builder, result: Type) -> CTuple:
    return b.program.ctuple([VOID_POINTER, *[result] * (not isinstance(result, types.Void))])


class _Lifted(NamedTuple):
    op: ops.Call
    result: Type
    stored: list[int]  # the indexes of the operands that go into the struct, the memoryviews first

    def kind_at(self, index: int) -> Type:
        kind = types.decayed(self.op.arguments[index].type)
        return VOID_POINTER if isinstance(kind, types.Object) else kind


def _lift(b: Builder, node: ast.expr, value: Value) -> _Lifted | str:
    """Take back the call that has just been lowered, or say why not."""
    op = b.block.ops[-1] if b.block.ops else None
    if not isinstance(node, ast.Call) or not isinstance(op, ops.Call) or not c_callee(op) or (
            op.results[:1] != (() if isinstance(value.type, types.Void) else (plain(value),))):
        return "is not one call of a nogil C function"
    callee = function_of(op.arguments[0].type)
    if callee is None or not callee.nogil:
        return "calls a C function that is not declared nogil"
    stored = [index for index, operand in enumerate(op.arguments) if not isinstance(operand, Const)]
    lifted = _Lifted(op, value.type, sorted(stored, key=lambda at: not isinstance(op.arguments[at].type, MemoryView)))
    if not all(map(is_plain_data, [*map(lifted.kind_at, stored), *(result.type for result in op.results)])):
        return "passes or returns a value that cannot be copied byte by byte"
    b.block.ops.pop()
    return lifted


def _pack(b: Builder, lifted: _Lifted) -> Value:
    data = b.local("fork", b.program.ctuple([_handle_type(b, lifted.result), *map(lifted.kind_at, lifted.stored)]))
    for place, index in enumerate(lifted.stored, 1):
        operand = lifted.op.arguments[index]
        if isinstance(operand.type, MemoryView):
            operand = b.call(_OWN_VIEW, operand)
        cast = "(void *)" * operand.is_object
        b.perform(primitives.c_operation(f"{{0}} = {cast}{{1}}", None), _field(data, place), operand)
    return data


def _outline(b: Builder, data: Type, returns: Type, body: Callable[[Builder, Value], Value]) -> str:
    function = Function(b.function.name, b.program.c_name("f", "forked"), returns)
    if returns is types.INT:
        function.nogil, function.error_value, function.checked = True, "-1", False
    inner = Builder(b.module, function, b.scope, b.namespace, b.directives)
    inner.inference, inner.site = Inference(None, False), b.site
    struct = Place(f"(*({spelled(types.Pointer(data))}){{0}})", (new_parameter(inner, VOID_POINTER),), data)
    inner.handler = inner.handler._replace(raised=inner.handler.propagate)  # the callee has its own traceback entry
    inner.end(ops.Return(body(inner, struct)))
    flow.prune(function)
    b.module.functions.append(function)
    return function.c_name


def _site(b: Builder, lifted: _Lifted, data: Value, boxes: bool) -> Value:
    """The address of an AcForkSite."""

    def run(inner: Builder, struct: Value) -> Value:
        operands = list(lifted.op.arguments)
        for place, index in enumerate(lifted.stored, 1):
            field, kind = _field(struct, place), operands[index].type
            operands[index] = Place("((PyObject *){0})", (field,), kind) if operands[index].is_object else field
        primitive = lifted.op.primitive
        fails = primitive.fails and primitive.fails.replace("ac_error_is_pending()", "ac_error_pending_nogil()")
        op = inner.perform(primitive._replace(fails=fails), *operands)
        op.callee = lifted.op.callee
        if op.results:
            inner.add(ops.Write(_field(_field(struct, 0), 1), op.results[0]))
        return number(0)

    def result(inner: Builder, struct: Value) -> Value:
        return box(inner, inner.read(_field(_field(struct, 0), 1))) if lifted.op.results else NONE

    views = sum(isinstance(lifted.op.arguments[index].type, MemoryView) for index in lifted.stored)
    struct = data.type.declare()
    members = [_outline(b, data.type, types.INT, run),
               _outline(b, data.type, types.OBJECT, result) if boxes else "NULL",
               "ac_memview_disown" if views else "NULL", f"sizeof({struct})",
               f"sizeof({_field(data, 0).type.declare()})", f"offsetof({struct}, f1)" if views else "0", str(views)]
    code = f"({{ static const AcForkSite _site = {{{', '.join(members)}}}; (void *)&_site; }})"
    return b.compute(primitives.escaped(code), VOID_POINTER)


def launch(b: Builder, fork: Fork, node: ast.expr) -> Value:
    """The body of a lambda that is forked with the GIL held."""
    value = b.expression(node)
    lifted = _lift(b, node, value)
    if isinstance(lifted, str):
        if b.block.ops and getattr(b.block.ops[-1], "callee", None):
            note(b.program, fork, f"line {position(node)[1]} {lifted}")
        return NONE if isinstance(value.type, types.Void) else box(b, value)
    if lifted.op.results and not can_box(lifted.result):
        raise Problem(node, f"a task cannot give Python a value of type '{lifted.result}'")
    note(b.program, fork, "")
    owners = [temp for operand in lifted.op.arguments if not isinstance(operand.type, MemoryView)
              for temp in (operand,) * operand.is_object + operand.temps() if temp.is_object]
    assert b.callable  # whose cells hold the C variables
    kept = build_tuple(b, [b.callable, *owners])
    data = _pack(b, lifted)
    primitive = Primitive("launch", "ac_tasks_launch((const AcForkSite *){0}, &{1}, {2})")
    return b.call(primitive, _site(b, lifted, data, boxes=True), data, kept)


# Without the GIL


def _children(b: Builder, binding: Binding) -> Value:
    return b.storage[binding].place(b)


@lowers(CScope)
def scope(b: Builder, node: CScope) -> None:
    if b.function.generator:
        raise Problem(node, "a generator cannot fork without the GIL")
    children = b.local("children", VOID_POINTER)
    b.storage[node.children] = CLocal(children)
    b.perform(_ENROL)

    def leave() -> None:
        b.perform(_SYNC, children)

    def failed() -> None:
        b.perform(_UNWIND, children)

    b.protect(lambda: b.statements(node.body), leave, failed)


@lowers(CSync)
def sync(b: Builder, node: CSync) -> None:
    b.perform(_SYNC, _children(b, node.children))


def _handle(b: Builder, node: CFork, result: Type) -> Value | None:
    if node.handle is None:
        return None
    if not isinstance(result, types.Void) and not is_plain_data(result):
        raise Problem(node, f"without the GIL, a task cannot give a value of type '{result}'")
    kind = _handle_type(b, result)
    if node.handle not in b.storage:
        b.storage[node.handle] = CLocal(handle := b.local(node.handle.name, kind))
        b.function.blocks[0].ops.insert(0, ops.Write(_field(handle, 0), NULL))
    if b.storage[node.handle].type is not kind:
        raise Problem(node, f"the task '{node.handle.name}' has a result of another type elsewhere")
    return b.storage[node.handle].place(b)


@lowers(CFork)
def fork(b: Builder, node: CFork) -> None:
    assert node.fork
    children, outer, done = _children(b, node.children), b.handler, b.new_block()
    if b.polls:
        b.perform(_POLL)
    b.handler = deferred = b.new_handler()
    value = b.expression(node.value)
    lifted, handle = _lift(b, node.value, value), _handle(b, node, value.type)
    address = Place("((void *)&{0})", (handle,), VOID_POINTER) if handle else NULL
    note(b.program, node.fork, f"line {position(node)[1]} {lifted}" if isinstance(lifted, str) else "")
    if not isinstance(lifted, str):
        in_place = b.new_block()
        b.only_if(b.call(_IS_WANTED, children), in_place)
        b.handler, data = outer, _pack(b, lifted)
        b.perform(_OFFER, children, _site(b, lifted, data, boxes=False), data, address)
        b.goto(done, in_place)
        b.block.ops.append(lifted.op)
    if handle:
        b.add(ops.Write(_field(handle, 0), NULL))
        if not isinstance(value.type, types.Void):
            b.add(ops.Write(_field(handle, 1), value))
    b.handler = outer
    b.goto(done, deferred.propagate)
    b.perform(_DEFER, children, address).handler = outer.propagate
    b.enter(done)


@lowers(CGet)
def get(b: Builder, node: CGet) -> Value:
    assert node.handle
    if node.handle not in b.storage:
        raise Problem(node, f"the task '{node.handle.name}' is used before it is forked, or in another function")
    handle = b.storage[node.handle].place(b)
    b.perform(_GET, handle)
    assert isinstance(handle.type, CTuple)
    return b.copy(_field(handle, 1)) if len(handle.type.items) > 1 else number(0, types.VOID)
