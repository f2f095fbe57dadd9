"""The state of lowering one function: the current block, error handler and scope, and ways to add ops.

The modules beside this one register a function for each kind of node, with `@lowers`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive, Site
from autoc.compiler.ir.values import Const, Local, Temp, Value, Variable, View, plain
from autoc.compiler.lower import cpp, primitives
from autoc.compiler.lower.module import Module
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_number, c_string
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.semantics.symbols import Namespace
from autoc.compiler.semantics.types import BINT, Extension, Type

if TYPE_CHECKING:
    from autoc.compiler.lower.bytecode import Code
    from autoc.compiler.lower.inference import Inference
    from autoc.compiler.lower.sections import Section
    from autoc.compiler.lower.storage import Storage

_Lowering = TypeVar("_Lowering", bound=Callable[..., Any])
_LOWERINGS: dict[type, Callable[..., Any]] = {}


def lowers(*kinds: type) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        _LOWERINGS.update(dict.fromkeys(kinds, lowering))
        return lowering
    return register


def number(value: int, kind: Type = types.INT) -> Const:
    return Const(c_number(value), kind, bool(value) if kind is BINT else value)


def text(value: str | bytes) -> Const:
    return Const(c_string(value), types.CONST_CHARS)


class Handler(NamedTuple):
    raised: Block  # for a new exception: adds this function to the traceback
    propagate: Block  # for one that has been here already


class Region(NamedTuple):
    """A construct that `return`, `break` and `continue` may have to leave."""

    handler: Handler  # the one outside it
    leave: Callable[[], None] | None = None
    loop: tuple[Block, Block] | None = None  # where `break` and `continue` go
    divert: Callable[[ops.Terminator], ops.Terminator] | None = None  # for `leave`, where the jump itself must change


class Builder:
    inference: Inference
    code: Code | None = None  # the bytecode twin of a function of a .py module
    callable: Value | None = None  # the function object, when there is one
    within: tuple[ast.stmt, ...] = ()  # the statements that are being lowered, the outermost first
    dead = False  # the statement follows a jump, or a constant test rules it out
    owner: Extension | None = None  # the class whose method this is
    section: Section | None = None  # the parallel section that is being lowered

    def __init__(self, module: Module, function: Function, scope: Scope, namespace: Namespace,
                 directives: dict[str, object]) -> None:
        self.module = module
        self.program = module.program
        self.cython = module.cython
        self.function = function
        self.scope = scope
        self.namespace = namespace
        self.directives = directives
        self.storage: dict[Binding, Storage] = {}
        self.class_names: dict[Scope, Value] = {}  # the namespace of each class body that is running
        self.macro_heads: dict[ast.stmt, Block] = {}  # what follows each macro that may open a loop
        self.regions: list[Region] = []
        self.gil = not function.nogil or function.with_gil
        self.polls = function.raises and not directives.get("critical_section")
        self.depth = 0
        self.cold = False
        self.site = Site(getattr(scope.node, "lineno", 1))
        self.block = self.new_block()
        function.blocks.append(self.block)
        self.handler = self.new_handler()
        self.handler.propagate.ops.append(ops.Fail())
        function.failure = self.handler.raised

    @property
    def resolver(self) -> Resolver:
        return Resolver(self.program, self.namespace, self.directives)

    # Nodes

    def at(self, node: ast.AST, otherwise: ast.AST | None = None) -> None:
        """Say which node the next ops belong to. A frame goes by `otherwise` if no instruction has the first."""
        self.site = self.code.site(node, otherwise) if self.code else Site(getattr(node, "lineno", 1), -1, node)

    def expression(self, node: ast.expr) -> Value:
        """The value in its natural type."""
        lowering = _LOWERINGS.get(type(node))
        if lowering is None:
            raise unsupported(node, f"this kind of expression ({type(node).__name__}) is")
        outer = self.site
        self.at(node)
        try:
            value: Value = lowering(self, node)
        except Problem as problem:
            problem.node = problem.node or node
            raise
        self.site = outer
        if isinstance(temp := plain(value), Temp) and temp.is_object and not temp.guess:
            temp.guess = self.module.guesses.number(node)
        return value

    def statements(self, body: Iterable[ast.stmt], dead: bool = False) -> None:
        outer, was_dead = self.within, self.dead
        self.dead |= dead
        for node in body:
            self.within = (*outer, node)
            state = self.handler, self.regions, self.scope, self.gil, self.directives, self.depth, self.cold
            self.at(node)
            try:
                if type(node) not in _LOWERINGS:
                    raise unsupported(node, f"this kind of statement ({type(node).__name__}) is")
                _LOWERINGS[type(node)](self, node)
            except Problem as problem:
                if not self.cython:
                    problem.node = problem.node or node
                    raise
                if not self.dead:  # which may be meant for other settings, or other members of a fused type
                    self.program.report(problem.node or node, problem.message)
                self.handler, self.regions, self.scope, self.gil, self.directives, self.depth, self.cold = state
            self.dead |= isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue)
        self.within, self.dead = outer, was_dead

    # Values

    @contextmanager
    def directed(self, **directives: object) -> Iterator[None]:
        outer, self.directives = self.directives, self.directives | directives
        try:
            yield
        finally:
            self.directives = outer

    def constant(self, value: object) -> Const:
        return self.module.constant(value)

    def temp(self, kind: Type) -> Temp:
        return self.function.temp(kind.qualified(False))

    def local(self, name: str, kind: Type) -> Local:
        made = Local(name, kind, len(self.function.locals))
        self.function.locals.append(made)
        return made

    def variable(self, name: str, slot: int | None = None) -> Variable:
        if slot is None:
            slot = self.function.slots
            self.function.slots += 1
        made = Variable(name, slot, self.constant(name))
        self.function.variables.append(made)
        return made

    def snapshot(self, value: Value) -> Value:
        """A value that later assignments leave alone."""
        return cpp.values.settled(self, value) if isinstance(value.type, types.CppType) else self.copy(value)

    def copy(self, value: Value, kind: Type | None = None) -> Temp:
        """A temporary with the value as it is now. It owns an object, unless the GIL is released."""
        temp = self.temp(kind or value.type)
        temp.never_none = value.never_none
        temp.borrowed = not self.gil
        if not temp.owned and isinstance(temp.type, types.Pointer | types.Object):
            temp.keeps = tuple(kept for kept in value.temps() if kept.is_object)
        self.add(ops.Assign(temp, value))
        return temp

    def read(self, place: Value) -> Value:
        """The value of an lvalue. Arrays and structs stay where they are, so that parts of them can be assigned."""
        if isinstance(place.type, types.Array | types.Struct | types.Function | types.CppType):
            return cpp.values.held_value(self, place) if isinstance(place.type, types.Held) else place
        value = self.copy(place)
        value.source = place
        return value

    def viewed(self, value: Value, kind: Type, never_none: bool = False) -> Value:
        return value if value.type is kind and not never_none else View(value, kind, never_none)

    # Ops

    def add(self, op: Op, fails: bool = False) -> None:
        op.site, op.statements = self.site, self.within
        if fails:
            op.handler = self.handler.raised
        self.block.ops.append(op)

    def need_gil(self, what: str = "this operation") -> None:
        if not self.gil:
            raise Problem(None, f"{what} needs the GIL; use 'with gil:'")

    def perform(self, primitive: Primitive, *arguments: Value, results: Sequence[Temp] = ()) -> ops.Call:
        """Add a call. `results` come after the primitive's own."""
        if primitive.gil:
            self.need_gil("using a Python object")
        own = [self.temp(primitive.result)] if primitive.result else []
        op = ops.Call(primitive, arguments, [*own, *results])
        self.add(op, primitive.fails is not None)
        if primitive.fails == ops.ALWAYS:
            self.end(ops.Unreachable())
        return op

    def call(self, primitive: Primitive, *arguments: Value) -> Temp:
        result = self.perform(primitive, *arguments).results[0]
        if isinstance(result.type, types.Pointer):
            result.keeps = tuple(temp for argument in arguments for temp in argument.temps() if temp.is_object)
        return result

    def compute(self, code: str, kind: Type, *arguments: Value) -> Temp:
        return self.call(primitives.c_operation(code, kind), *arguments)

    def check(self, condition: str, exception: str, message: str, *arguments: Value) -> None:
        """Raise if the C condition holds."""
        self.perform(primitives.c_check(condition, exception, message), *arguments)

    def poll(self) -> None:
        if self.polls:
            self.perform(primitives.FRAME_POLL if self.code else primitives.POLL)

    # Control flow

    def new_block(self, cold: bool = False) -> Block:
        return Block(self.depth, self.cold or cold)

    def new_handler(self) -> Handler:
        handler = Handler(self.new_block(cold=True), self.new_block(cold=True))
        name = text(f"{self.program.namespace.name}.{self.function.name}".removesuffix(".<module>"))
        note = ops.Call(*(primitives.FRAME_TRACEBACK, []) if self.function.frame else (primitives.TRACEBACK, [name]))
        handler.raised.ops += [note, ops.Goto(handler.propagate)]
        return handler

    def end(self, terminator: ops.Terminator, following: Block | None = None) -> None:
        """End the block and go on in `following`; without one, what comes next is unreachable."""
        self.add(terminator)
        self.block = following or self.new_block()

    def goto(self, target: Block, following: Block | None = None) -> None:
        self.end(ops.Goto(target), following)

    def enter(self, block: Block) -> None:
        self.goto(block, block)

    def branch(self, condition: Value, then: Block, otherwise: Block, rare: bool = False) -> None:
        """Branch on a C value, and go on in `then`."""
        if isinstance(condition, Const) and isinstance(condition.literal, int):
            self.goto(then if condition.literal else otherwise, then)
        else:
            self.end(ops.Branch(condition, then, otherwise, rare), then)

    def only_if(self, condition: Value, otherwise: Block, rare: bool = False) -> None:
        self.branch(condition, self.new_block(), otherwise, rare)

    def protect(self, body: Callable[[], None], leave: Callable[[], None] | None, failed: Callable[[], None]) -> None:
        """Lower `body`, with `leave` on each normal way out. After `failed`, an exception goes on outwards."""
        outer, regions, inner = self.handler, self.regions, self.new_handler()
        self.handler, self.regions = inner, [*regions, Region(outer, leave)]
        body()
        self.handler, self.regions = outer, regions
        gil, cold = self.gil, self.cold
        if leave:
            leave()
        resume = self.block, self.gil
        self.block, self.gil, self.cold = inner.propagate, gil, True
        failed()
        self.goto(outer.propagate)
        (self.block, self.gil), self.cold = resume, cold

    def leave_regions(self, down_to: int, terminator: ops.Terminator) -> None:
        state = self.handler, self.regions, self.gil
        for index in reversed(range(down_to, len(self.regions))):
            region = state[1][index]
            self.handler, self.regions = region.handler, state[1][:index]
            if region.leave:
                region.leave()
            elif region.divert:
                terminator = region.divert(terminator)
        self.end(terminator)
        self.handler, self.regions, self.gil = state

    def count(self, stop: Value, body: Callable[[Value], None]) -> None:
        """A C loop from zero, for copying arrays."""
        index = self.copy(number(0), types.SSIZE)
        head, done = self.new_block(), self.new_block()
        self.enter(head)
        self.only_if(self.compute("{0} < (Py_ssize_t){1}", BINT, index, stop), done)
        body(index)
        self.add(ops.Assign(index, self.compute("{0} + 1", types.SSIZE, index)))
        self.goto(head, done)
