"""A generator expression that a builtin uses up at once, as loops of the function around it.

    if sum is the builtin:  total = 0; for x in xs: total += f(x)
    else:                   sum(<a real generator>)

In a .py module the generator's frame is pushed only once something may look at it (see runtime/inlined.h). `consumers`
has what each builtin does with the items.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Primitive, Site
from autoc.compiler.ir.values import Const, Value, Variable
from autoc.compiler.lower import calls, consumers, limits, loops, primitives
from autoc.compiler.lower.builder import Builder, Handler, number, text
from autoc.compiler.lower.bytecode import Code
from autoc.compiler.lower.coerce import box, instance_test
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.iteration import Iteration
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.lower.storage import Cell, Slot, open_scope, storage_of
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.inlined_generators import is_certain
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.semantics.types import BINT, OBJECT

_LEAVE = Primitive("leave generator", "ac_inlined_leave(_F.ts, {0})", None, None, pure=True)
_FAIL = Primitive("fail generator", "(ac_frame_show(&_F), ac_inlined_fail(_P, {0}))", None, None)
_FORBID_STOP = Primitive("forbid stop", "ac_inlined_forbid_stop()", None, None)
_UNBOUND_FREE = Primitive("unbound free", "(PyErr_Clear(), ac_error_unbound({0}, 1))", None, ops.ALWAYS)
_CELL_FOR = Primitive("shared cell", "ac_inlined_cell({0}, {1}, {2})")
_SET_CELL = Primitive("set shared cell", "ac_inlined_set_cell({0}, {1}, {2})", None, None)
_FORGET_CELL = Primitive("forget shared cell", "ac_inlined_forget_cell({0}, {1})", None, NEGATIVE)
_RECEIVERS = {"join": types.STR, "extend": types.LIST}


class Shared(Slot):
    """A variable without a cell. If a real generator has been given one, each store goes there too."""

    def __init__(self, variable: Variable, binding: Binding, cells: Slot | None) -> None:
        """`cells` is the function's dict of such cells by slot, or None until it has any."""
        super().__init__(variable)
        self.binding, self.cells = binding, cells

    def load(self, b: Builder) -> Value:
        value = super().load(b)
        if b.scope.frame is not self.binding.scope.frame:  # the error is that of a free variable
            load, resume, b.block = b.block.ops[-1], b.block, b.new_block(cold=True)
            load.handler = b.block
            b.perform(_UNBOUND_FREE, self.variable.name_constant)
            b.block = resume
        return value

    def store(self, b: Builder, value: Value) -> None:
        super().store(b, value)
        self._update_cell(b, lambda cells: b.perform(_SET_CELL, cells, self._key(), Slot.load(self, b)))

    def unbind(self, b: Builder) -> None:
        super().unbind(b)
        if self.binding.deleted:
            self._update_cell(b, lambda cells: b.perform(_SET_CELL, cells, self._key(), NULL))
        else:  # its comprehension has ended, and the next run has a new variable
            self._update_cell(b, lambda cells: b.perform(_FORGET_CELL, cells, self._key()))

    def _key(self) -> Value:
        return number(self.variable.slot)

    def _update_cell(self, b: Builder, update: Callable[[Value], object]) -> None:
        assert self.cells
        has_cells, done = b.new_block(cold=True), b.new_block()
        b.branch(b.compute("{0} == Py_None", BINT, self.cells.load(b)), done, has_cells, rare=True)
        b.block = has_cells
        update(self.cells.load(b))
        b.enter(done)

    def cell(self, b: Builder) -> Value:
        if self.cells is None:
            return b.call(primitives.NEW_CELL._replace(name="fixed cell"), self.load(b))
        self.cells.store(b, b.call(Primitive("shared cells", "ac_inlined_cells({0})"), self.cells.load(b)))
        join, unbound = Join(b), b.new_block()
        value = Slot.load(self, b)
        b.block.ops[-1].handler = unbound
        join.arrive(b.call(_CELL_FOR, self.cells.load(b), self._key(), value), unbound)
        b.perform(Primitive("clear error", "PyErr_Clear()", None, None))
        join.arrive(b.call(_CELL_FOR, self.cells.load(b), self._key(), NULL))
        return join.finish(OBJECT)


def share_variables(b: Builder) -> None:
    """At the start of a function of a .py module."""
    shared = [binding for scope in b.module.scopes.inlining[b.scope] for binding in scope.bindings.values()
              if binding.shared and not binding.captured]
    cells = Slot(b.variable(".cells")) if any(binding.stores for binding in shared) else None
    if cells:
        cells.store(b, NONE)
    for binding in shared:
        slot = storage_of(b, binding) if binding.scope is b.scope else Slot(b.variable(binding.name))
        assert isinstance(slot, Slot)
        slot.variable.guess = b.module.guesses.number(binding)
        b.storage[binding] = Shared(slot.variable, binding, cells if binding.stores else None)


class InlinedCode(Code):
    """The generator's code object, while its body is lowered into another function."""

    def __init__(self, b: Builder, scope: Scope) -> None:
        """The current site is that of the call, and the generator's variables have their storage."""
        own = b.module.bytecode.of(scope.node, scope.name)
        super().__init__(own.object, own.index)
        shown = []
        for name, slot in self.slots.items():
            storage = b.storage.get(binding) if (binding := scope.lookup(name)) else None
            holder = storage.holder if isinstance(storage, Cell) else storage
            if isinstance(holder, Slot):
                needs_cell = name in self.free and holder is storage
                shown.append(f"{{{slot}, {holder.variable.slot}, {int(needs_cell)}}}, ")
        self.slots, self.call = {}, b.site  # its variables are private to the frame around it
        around = f"{b.code.record}, {b.code.unit_of(b.site.node, None)}" if isinstance(
            b.code, InlinedCode) and b.site.node else "NULL, 0"
        fields = f"&_M, {own.index}, {around}, (const AcShown[]){{{''.join(shown)}{{-1}}}}"
        self.record: str = "&" + b.module.static(f"AcInlined {{}} = {{{fields}}}", own)

    def site(self, node: ast.AST, otherwise: ast.AST | None) -> Site:
        own = super().site(node, otherwise)
        unit = own.unit if own.unit >= 0 else min(self._units.values())  # CPython hides a frame that has not begun
        return own._replace(unit=self.call.unit, inlined=f"{self.record}, {unit}")


class _Run:
    """The lowering of one generator's loops. Items are consumed in the state of the function around it."""

    def __init__(self, b: Builder, scope: Scope) -> None:
        self.b, self.scope = b, scope
        self.outside = b.scope, b.code, b.handler, b.site
        for binding in scope.free:
            storage_of(b, binding)
        around, b.code = b.code, None  # so that they get private slots
        open_scope(b, scope)
        for binding in scope.bindings.values() if around else ():
            if not binding.parameter:
                storage_of(b, binding)
        b.code = around
        self.code = InlinedCode(b, scope) if b.code else None

    def leave_frame(self) -> None:
        if self.code:
            self.b.perform(_LEAVE, Const(self.code.record, types.VOID_POINTER))

    def _handler(self, in_generator: bool) -> Handler:
        b, block = self.b, self.b.new_block(cold=True)
        resume, b.block = b.block, block
        if not in_generator:
            self.leave_frame()
        elif self.code:
            b.perform(_FAIL, Const(self.code.record, types.VOID_POINTER))
        else:
            b.perform(primitives.TRACEBACK, text(f"{b.program.namespace.name}.{self.scope.qualified_name}"))
            b.perform(_FORBID_STOP)
        b.goto(b.handler.raised, resume)
        return Handler(block, block)

    def lower(self, steps: Iteration, consumer: consumers.Consumer, finished: Block) -> None:
        """Go on at the end of the items, or in `finished` if the consumer stops early."""
        b, scope, node = self.b, self.scope, self.scope.node
        assert isinstance(node, ast.GeneratorExp)
        producing, consuming, stopped = self._handler(True), self._handler(False), b.new_block()
        b.scope, b.code, b.handler = scope, self.code, producing
        b.at(node)

        def consume() -> None:
            items = [as_object(b, part) for part in consumer.parts(node.elt)]
            b.scope, b.code, _, b.site = self.outside
            b.handler = consuming
            consumer.take(items, stopped, self.leave_frame)
            b.scope, b.code, b.handler = scope, self.code, producing

        loops.clauses(b, node.generators, steps, consume)
        b.scope, b.code, b.handler, b.site = self.outside
        exhausted, b.block = b.block, stopped
        self._close()
        b.goto(finished, exhausted)
        self._close()

    def _close(self) -> None:
        self.leave_frame()
        for binding in self.scope.bindings.values():
            if isinstance(storage := self.b.storage.get(binding), Slot):
                storage.unbind(self.b)


def _inline(b: Builder, node: ast.Call, scope: Scope, name: str, receiver: Value | None) -> Value:
    generator = scope.node
    assert isinstance(generator, ast.GeneratorExp)
    steps = loops.start_clause(b, generator.generators[0])
    options = {"": as_object(b, node.args[1])} if node.args[1:] else {}
    options |= {keyword.arg or "": as_object(b, keyword.value) for keyword in node.keywords}
    b.at(node)
    consumer = consumers.BY_NAME[name](b, name, generator.elt, receiver, options)
    finished = b.new_block()
    _Run(b, scope).lower(steps, consumer, finished)
    consumer.exhaust()
    b.enter(finished)
    return consumer.result()


def call(b: Builder, node: ast.Call, scope: Scope) -> Value:
    callee, receiver = node.func, None
    b.need_gil("a generator expression")
    if isinstance(callee, ast.Attribute):
        name, value = callee.attr, b.expression(callee.value)
        if not value.is_object or isinstance(value.type, types.Extension):
            return calls.call_method_of(b, node, callee, value)
        receiver = value
        expected: Value = b.compute(instance_test(_RECEIVERS[name], True), BINT, receiver)
    else:
        assert isinstance(callee, ast.Name)
        name = callee.id
        expected, other = calls.builtin_or_other(b, callee, name)
    if is_certain(node, b.cython):
        return _inline(b, node, scope, name, receiver)
    limits.check_growth(b, node)
    join, unexpected = Join(b), b.new_block(cold=True)
    b.only_if(expected, unexpected, rare=receiver is None)
    join.arrive(box(b, _inline(b, node, scope, name, receiver)), unexpected)
    cold, b.cold = b.cold, True
    if receiver and isinstance(callee, ast.Attribute):
        join.arrive(box(b, calls.call_method_of(b, node, callee, receiver)))
    else:
        join.arrive(calls.call_value(b, other, node))
    b.cold = cold
    return join.finish(OBJECT)
