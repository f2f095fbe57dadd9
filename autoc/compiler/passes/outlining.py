"""Moves each parallel section into a function of its own, which every thread of the team calls.

Temporaries and assigned variables thereby become private. What the section reads from outside is copied in, unless its
address matters. An object variable is shared, unless only the section uses it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import NULL, Block, Function, Op, Primitive
from autoc.compiler.ir.values import Local, Place, Temp, Value, Variable
from autoc.compiler.lower import gil
from autoc.compiler.lower.coerce import spelled
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import APPEND_TO, c_operation
from autoc.compiler.lower.sections import JOIN, Fork
from autoc.compiler.passes.loops.structure import leaves
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import VOID_POINTER, Array, Number, Object, Pointer


def _operands(some: Iterable[Op]) -> dict[Value, None]:
    return dict.fromkeys(leaf for op in some for value in op.arguments for leaf in leaves(value))


class _Extent:
    """The blocks of a section, and what they take from outside."""

    def __init__(self, function: Function, start: Block, fork: Fork) -> None:
        self.function, self.start, self.fork = function, start, fork
        self.entry = start.terminator.targets[0]
        inside, pending = {self.entry}, [self.entry]
        self.join: Block | None = None  # none if the section never ends
        while pending:
            for block in pending.pop().successors():
                if any(isinstance(op, ops.Call) and op.primitive is JOIN for op in block.ops):
                    self.join = block
                elif block not in inside:
                    inside.add(block)
                    pending.append(block)
        self.blocks = [block for block in function.blocks if block in inside]
        self.ops = [op for block in self.blocks for op in block.ops]
        outside = [op for block in function.blocks if block not in inside for op in block.ops]
        self.values, self.used_outside = _operands(self.ops), _operands(outside)
        self.exposed = _operands(op for op in function.ops() if not isinstance(op, ops.Assign | ops.Write))
        defined = {*(result for op in self.ops for result in op.results), *fork.results}
        self.inputs = [temp for temp in dict.fromkeys(temp for op in self.ops for temp in op.uses())
                       if temp not in defined]
        fork.shared |= {*function.bound_on_entry,
                        *(op.variable for op in outside if isinstance(op, ops.Load | ops.Store))}


def _extents(function: Function) -> Iterator[_Extent]:
    for block in list(function.blocks):
        for op in block.ops:
            if isinstance(op, Fork):
                yield _Extent(function, block, op)


def _in_place_of(op: Op, new: Op) -> Op:
    new.handler, new.quiet, new.site, new.cleanup = op.handler, op.quiet, op.site, op.cleanup
    return new


def _read(op: ops.Load, code: str, borrows: bool) -> Op:
    primitive = Primitive("shared variable", code, op.results[0].type, NULL, pure=True, gil=False, borrows=borrows,
                          error=f"ac_error_unbound({op.variable.name_constant.code}, 0)")
    return _in_place_of(op, ops.Call(primitive, [], op.results))


def guard_shared_objects(function: Function) -> None:
    """Before references are counted: no thread may release what comes from outside, or borrow what another replaces."""
    for extent in _extents(function):
        for op in extent.join.ops[:1] if extent.join else ():
            op.arguments += tuple(temp for temp in extent.inputs if temp.is_object)
        grown = {op.arguments[0].template for op in extent.ops
                 if isinstance(op, ops.Call) and op.primitive is APPEND_TO and isinstance(op.arguments[0], Place)}
        stored = {op.variable for op in extent.ops if isinstance(op, ops.Store)}
        changing = {variable for variable in extent.fork.shared
                    if variable in stored or f"_V[{variable.slot}]" in grown}
        has_gil = flow.forward(function, 0, lambda op, held: 0 if isinstance(op, Fork) else gil.held_after(op, held))
        for block in extent.blocks:
            block.ops = [_read(op, f"Py_XNewRef(AC_SLOT_OBJECT(_outer[{op.variable.slot}]))", False)
                         if isinstance(op, ops.Load) and op.variable in changing and has_gil[op] else op
                         for op in block.ops]


class _Outliner:
    def __init__(self, module: Module, extent: _Extent) -> None:
        self.extent, self.outer = extent, extent.function
        self.work = Function(self.outer.name, module.program.c_name("f", f"{self.outer.name}_section"), types.VOID)
        self.work.temp_count, self.work.nogil, self.work.raises = self.outer.temp_count, True, False
        self.table = self.work.temp(Pointer(VOID_POINTER))
        self.work.parameters = [extent.fork.results[1], self.table]
        self.work.is_outlined = True
        self.opening = Block()
        self.packing: list[Op] = []
        self.passed: list[Value] = []
        self.substitutes: dict[Value | str, Value] = {}

    def _local(self, function: Function, name: str, kind: types.Type) -> Local:
        made = Local(name, kind, len(self.outer.locals) + len(self.work.locals))
        function.locals.append(made)
        return made

    def _by_reference(self, value: Value) -> Place:
        is_reference = isinstance(value.type, types.Reference)
        pointer = self.work.temp(Pointer(types.referent(value.type) if is_reference else value.type.qualified(False)))
        code = f"({spelled(pointer.type)}){{0}}[{len(self.passed)}]"
        self.opening.ops.append(ops.Call(c_operation(code, pointer.type), [self.table], [pointer]))
        self.passed.append(value)
        return Place("(*{0})", (pointer,), value.type)

    def _copy_in(self, source: Value, target: Value) -> None:
        """Through a copy: the C compiler keeps a variable in memory once its address has been passed on."""
        if isinstance(source.type, Number | Pointer):
            copy = self.outer.temp(source.type.qualified(False))
            self.packing.append(ops.Assign(copy, source))
            source = copy
        place = self._by_reference(source)
        if isinstance(source.type, Array):
            self.opening.ops.append(ops.Call(c_operation("memcpy({0}, {1}, sizeof {0})", None), [target, place]))
        else:
            self.opening.ops.append(ops.Assign(target, place) if isinstance(target, Temp) else ops.Write(target, place))

    def _pass_values(self) -> None:
        extent = self.extent
        self.work.locals = [value for value in extent.values if isinstance(value, Local)]
        for local in list(self.work.locals):
            if local in extent.fork.named and (local in extent.exposed or not isinstance(local.type, Number | Pointer)):
                self.work.locals.remove(local)
                self.substitutes[local] = self._by_reference(local)
            elif local in extent.used_outside and not local.type.declare().startswith("AC_HELD"):
                self._copy_in(local, local)
        for place in extent.fork.own_globals:
            self.substitutes[place.template] = own = self._local(self.work, "global", place.type)
            self._copy_in(place, own)
        for temp in (temp for temp in extent.inputs if temp in extent.values):
            if isinstance(temp.type, Number | Pointer | Object):
                self.substitutes[temp] = copy = self.work.temp(temp.type)
                copy.borrowed = True
                self._copy_in(temp, copy)
            else:
                self.substitutes[temp] = self._by_reference(temp)

    def _substituted(self, value: Value) -> Value:
        if not isinstance(value, Place):
            return self.substitutes.get(value, value)
        return self.substitutes.get(value.template) or Place(
            value.template, tuple(map(self._substituted, value.operands)), value.type)

    def _moved(self, op: Op, shared: frozenset[Variable]) -> Op:
        op.arguments = tuple(map(self._substituted, op.arguments))
        for result in op.results:
            result.keeps = tuple(temp for temp in result.keeps if temp not in self.extent.inputs)
        if isinstance(op, ops.Load) and op.variable in shared:
            return _read(op, f"AC_SLOT_OBJECT(_outer[{op.variable.slot}])", True)
        if isinstance(op, ops.Store) and op.variable in shared:
            code = f"ac_module_set(&_outer[{op.variable.slot}], {'{0}' if op.arguments else 'NULL'})"
            primitive = Primitive("set shared variable", code, None, None, steals=range(len(op.arguments)))
            return _in_place_of(op, ops.Call(primitive, op.arguments))
        if isinstance(op, ops.Store):
            self.work.slots = self.outer.slots
        return op

    def run(self) -> Function:
        extent, fork, work = self.extent, self.extent.fork, self.work
        self._pass_values()
        self.substitutes |= {f"_V[{variable.slot}]": Place(f"_outer[{variable.slot}]", (), VOID_POINTER)
                             for variable in fork.shared}
        ending = Block()
        ending.ops.append(ops.Return(None))
        for block in extent.blocks:
            block.ops = [self._moved(op, fork.shared) for op in block.ops]
            block.terminator.targets = tuple(ending if to is extent.join else to for to in block.terminator.targets)
        slots = c_operation(f"_outer = (AcSlot *){{0}}[{len(self.passed)}]", None)
        self.opening.ops += [ops.Call(slots, [self.table]), ops.Goto(extent.entry)]
        work.blocks = flow.reachable(self.opening)

        table = [*(f"(void *)&{{{index + 2}}}" for index in range(len(self.passed))),
                 "_V" if self.outer.slots else "NULL"]
        code = (f"({{{{ void *_shared[] = {{{{{', '.join(table)}}}}}; "
                f"ac_run_section({work.c_name}, _shared, {{0}}, {{1}}); }}}})")
        call = ops.Call(fork.primitive._replace(code=code), [*fork.arguments, *self.passed], fork.results[:1])
        at = extent.start.ops.index(fork)
        extent.start.ops[at:at + 1] = [*self.packing, _in_place_of(fork, call)]
        extent.start.ops[-1] = ops.Goto(extent.join) if extent.join else ops.Unreachable()
        flow.prune(self.outer)
        return work


def outline_sections(module: Module, function: Function) -> list[Function]:
    return [_Outliner(module, extent).run() for extent in list(_extents(function))]
