"""Parallel sections: code that every thread of a team runs.

A section is lowered in place, as the work of one thread, between a `Fork` and a single join. Passes see an ordinary
flow graph; `passes.outlining` moves it to a function of its own at the very end. Each thread has its own copy of the C
variables that the section assigns, so whatever comes out of it goes through a *home*: a variable outside, reached by a
pointer.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Primitive
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, Variable
from autoc.compiler.lower import names
from autoc.compiler.lower.builder import Builder, Region, number
from autoc.compiler.lower.coerce import write
from autoc.compiler.lower.gil import holding_gil, without_gil
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.lower.storage import CLocal, Slot, Storage
from autoc.compiler.lower.view_variables import BufferVariable
from autoc.compiler.semantics.binding_order import same_scope_parts
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import BINT, INT, Object, Pointer, Type

WORKER = Pointer(Type("AcWorker"))
JOIN = Primitive("join", "(void)0", None, None, gil=False)
_FORK = Primitive("fork", "", INT, None, gil=False)
_HEADER = '#include "prange.h"'
_FIRST_JUMP = 2  # AC_SECTION_BROKE + 1


class Fork(ops.Call):
    """Takes the number of threads and whether to poll. Gives how the section ended, and each thread's worker."""

    named: frozenset[Value] = frozenset()  # the declared C variables that the section does not assign
    own_globals: tuple[Place, ...] = ()  # those of the module that it does assign
    shared: frozenset[Variable] = frozenset()  # the object variables that are used outside it


def use_openmp(b: Builder, node: ast.AST) -> None:
    """Naming its header is what gets a module the compiler's flags for OpenMP."""
    if _HEADER not in b.program.preamble:
        b.program.preamble.append(_HEADER)
        b.program.note_extern("<omp.h>", node)


def parts_of(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    return (part for node in body for part in same_scope_parts(node))


def assigned_names(body: Sequence[ast.AST]) -> dict[str, ast.Name]:
    return {part.id: part for part in parts_of(body)
            if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load)}


def c_variable(b: Builder, name: str) -> Storage | None:
    binding = names.binding_of(b, name)
    storage = b.storage.get(binding) if binding else names.declared_storage(b, name)
    return storage if storage and not isinstance(storage.type, Object) else None


class Section:
    in_loop = False  # the body of a prange is being lowered

    def __init__(self, b: Builder, node: ast.AST, body: Sequence[ast.AST]) -> None:
        self.b = b
        self.assigned = assigned_names(body)
        for part in parts_of(body):
            if isinstance(part, ast.Yield | ast.YieldFrom | ast.Await | ast.AsyncFor | ast.AsyncWith):
                raise Problem(part, "a parallel section cannot yield or await")
        for name, part in self.assigned.items():
            if (binding := names.binding_of(b, name)) and isinstance(b.storage.get(binding), BufferVariable):
                raise Problem(part, f"the buffer '{name}' cannot be assigned in a parallel section; use a memoryview")
        use_openmp(b, node)
        self.worker = b.temp(WORKER)
        self.private: set[str] = set()  # the names that a `parallel` block assigns outside its loops
        self._homes: dict[str, tuple[Local, Temp]] = {}
        self._results: list[tuple[Local, Temp]] = []
        self._jumps: list[Block] = []
        self._join = b.new_block()
        self._depth = 0  # of the regions inside it

    def _new_home(self, name: str, kind: Type) -> tuple[Local, Temp]:
        return self.b.local(f"{name}_home", kind), self.b.temp(Pointer(kind))

    def home(self, name: str, kind: Type) -> Place:
        """It starts with the variable's value, and gives the variable its own when the section ends."""
        if name not in self._homes:
            self._homes[name] = self._new_home(name, kind)
        return Place("(*{0})", self._homes[name][1:], kind)

    def give_up(self) -> None:
        """Leave, because another thread has."""
        self.b.leave_regions(self._depth, ops.Goto(self._join))

    def _divert(self, terminator: ops.Terminator) -> ops.Terminator:
        """A jump out of the section ends it, and goes on after the join."""
        b = self.b
        first = b.compute("ac_prange_leave({0}, {1})", BINT, self.worker, number(_FIRST_JUMP + len(self._jumps)))
        result = next((value for value in terminator.arguments if not isinstance(value, Const)), None)
        kept: Storage | None = None
        inside: Storage | None = None
        if result and result.is_object:
            kept = inside = Slot(b.variable("<result>"), result.type)
        elif result:
            self._results.append(home := self._new_home("result", result.type))
            kept, inside = CLocal(home[0]), CLocal(Place("(*{0})", home[1:], result.type))

        def keep() -> None:
            assert inside and result
            b.only_if(first, done := b.new_block())
            inside.store(b, result)
            b.enter(done)

        if result:
            holding_gil(b, keep) if result.is_object else keep()
        self._jumps.append(b.new_block())
        b.goto(self._join, self._jumps[-1])
        return ops.Return(kept.load(b)) if kept else terminator

    def _privatise(self) -> dict[str, Storage]:
        """A C variable in a cell or a parameter gets a local to stand for it. Gives the storages that were replaced."""
        b, replaced = self.b, {}
        for name in self.assigned:
            binding, storage = names.binding_of(b, name), c_variable(b, name)
            if binding and storage and not (isinstance(storage, CLocal) and isinstance(storage.local, Local)):
                replaced[name] = storage
                b.storage[binding] = CLocal(b.local(name, storage.place(b).type))
                write(b, b.storage[binding].place(b), storage.place(b))
        return replaced

    def _describe(self, fork: Fork) -> None:
        b = self.b
        assigned = {names.binding_of(b, name) for name in self.assigned}
        fork.named = frozenset(storage.local for binding, storage in b.storage.items() if isinstance(storage, CLocal)
                               and binding not in assigned and binding.scope.kind != "comprehension")
        fork.own_globals = tuple(place for name in self.assigned if (storage := c_variable(b, name))
                                 and isinstance(place := storage.place(b), Place))

    def run(self, threads: Value, body: Callable[[], None]) -> Temp:
        """Gives how the section ended. Where the GIL is held, each thread holds it in turn."""
        outcome = self.b.temp(INT)
        if self.b.gil:
            without_gil(self.b, lambda: self._run(threads, lambda: holding_gil(self.b, body), outcome))
        else:
            self.b.inference.releases_gil = True
            self._run(threads, body, outcome)
        return outcome

    def _run(self, threads: Value, body: Callable[[], None], outcome: Temp) -> None:
        b, site = self.b, self.b.site
        b.function.parallel = True
        replaced = self._privatise()
        before, b.block = b.block, b.new_block()
        fork, forking = Fork(_FORK, [threads, number(b.polls)], [outcome, self.worker]), b.block
        b.add(fork)
        b.enter(b.new_block())

        outer, regions, inner = b.handler, b.regions, b.new_handler()
        b.handler, b.regions, b.section = inner, [*regions, Region(outer, divert=self._divert)], self
        self._depth = len(b.regions)
        body()
        b.handler, b.regions, b.section, b.site = outer, regions, None, site
        b.goto(self._join, inner.propagate)
        b.perform(c_operation("ac_prange_fail({0})", None), self.worker)
        b.goto(self._join, before)

        self._describe(fork)
        b.storage.update({binding: replaced[name] for name in replaced if (binding := names.binding_of(b, name))})
        homes = [(storage, home) for name, (home, _) in self._homes.items() if (storage := c_variable(b, name))]
        for storage, home in homes:
            write(b, home, storage.place(b))
        for home, pointer in (*self._homes.values(), *self._results):
            b.add(ops.Assign(pointer, b.compute("&{0}", pointer.type, home)))
        b.goto(forking, self._join)
        b.perform(JOIN, outcome)
        for storage, home in homes:
            write(b, storage.place(b), home)
        for code, target in [("AC_SECTION_FAILED", outer.propagate), *enumerate(self._jumps, _FIRST_JUMP)]:
            b.only_if(b.compute(f"{{0}} != {code}", BINT, outcome), target)
