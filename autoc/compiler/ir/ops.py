"""Ops, blocks and functions.

Nearly all work is a `Call` of a `Primitive`: a C template that declares what it steals, how it fails and whether it can
run unknown code. An op that can fail has a `handler`, a side exit from its block on which its results are not set.
Temporaries may be assigned more than once; there are no phi nodes.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from autoc.compiler.ir.values import Local, Temp, Value, Variable, plain
from autoc.compiler.semantics.scopes import Scope
from autoc.compiler.semantics.types import OBJECT, Type

# How a primitive fails: a C condition on its result, {r}.
NULL = "!{r}"
NEGATIVE = "{r} < 0"
TRUE = "{r}"
ALWAYS = "1"

ITEMS, ANYWHERE = "[]", "*"


class Primitive(NamedTuple):
    """In `code`, {0}, {1}... are the arguments, {r1}, {r2}... further results that it sets, and `_a` the array."""

    name: str
    code: str
    result: Type | None = OBJECT  # with None, a failure is told from the value of `code` itself
    fails: str | None = NULL
    steals: Sequence[int] = ()  # the arguments whose references it takes over, also when it fails
    cold: str | None = None  # smaller and slower code that does the same
    pure: bool = False  # it runs no unknown code and takes little time
    gil: bool = True
    array: int | None = None  # the arguments from this one on go in `_a`, after one spare element
    borrows: bool = False  # its result is a borrowed reference, good until unknown code runs
    holds: bool = False  # it takes references to its arguments before it runs unknown code
    unpacks: bool = False  # its results come out of `_a`
    error: str | None = None  # C that raises the exception, when `code` only detects the failure
    # A place is an attribute's name, ITEMS or ANYWHERE.
    reads: str | None = None  # it gives the same again until unknown code runs, or this place, if any, is written
    writes: str | None = None  # it runs no unknown code, and replaces only scalars (see ac_is_scalar) in this place


class Site(NamedTuple):
    """Where in the source an op comes from."""

    line: int = 0  # as in the syntax tree, so it also says which file
    unit: int = -1  # the bytecode instruction that stands for it in a real frame
    node: ast.AST | None = None  # what passes ask for guesses about
    inlined: str = ""  # within an inlined generator expression: C for its AcInlined and the unit there


class Op:
    handler: Block | None = None
    quiet = False  # it goes to its handler without raising
    site = Site()
    cleanup: tuple[Temp, ...] = ()  # released on the way to the handler
    statements: tuple[ast.stmt, ...] = ()  # those that it is a part of, the outermost first
    results: tuple[Temp, ...] = ()
    arguments: tuple[Value, ...] = ()

    def stolen(self) -> Sequence[Value]:
        return ()

    def uses(self) -> list[Temp]:
        found: list[Temp] = []
        for argument in self.arguments:
            found += argument.temps()
        return found

    def copy(self) -> Op:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin


class Call(Op):
    makes: Local | None = None  # where it constructs a C++ temporary
    locates: Value | None = None  # the reference or iterator that it gives, if it only finds an item of a container
    refers: Value | None = None  # the same, if it may do more than that, but cannot raise
    callee: str | None = None  # the name of the C function that it calls directly
    likely: str | None = None  # the same, where it calls through a pointer if a test fails
    expected: tuple[Scope, ...] = ()  # the functions that it may reach, where the source has no call
    builtin = ""  # the well-known function that its first argument is expected to be, such as "math.sqrt"

    def __init__(self, primitive: Primitive, arguments: Sequence[Value], results: Sequence[Temp] = ()) -> None:
        self.primitive = primitive
        self.arguments = tuple(map(plain, arguments))
        self.results = tuple(results)

    def stolen(self) -> Sequence[Value]:
        steals = self.primitive.steals
        return [self.arguments[index] for index in steals] if steals else ()


class Assign(Op):
    """Copy a value to a temporary. One that is not borrowed takes a reference."""

    def __init__(self, target: Temp, value: Value) -> None:
        self.results = (target,)
        self.arguments = (plain(value),)

    def stolen(self) -> Sequence[Value]:
        return self.arguments if self.results[0].owned else ()


class Write(Op):
    """Store to a C lvalue. An object replaces, and releases, the one that was there."""

    def __init__(self, place: Value, value: Value) -> None:
        self.arguments = (place, plain(value))

    def stolen(self) -> Sequence[Value]:
        return self.arguments[1:] if self.arguments[0].is_object else ()


class Load(Op):
    """Read a variable; it fails if the variable is unbound. The result is borrowed where that is safe."""

    def __init__(self, target: Temp, variable: Variable) -> None:
        self.results = (target,)
        self.variable = variable


class Store(Op):
    """Bind a variable, or with no value, unbind it."""

    fresh = False  # the variable is known to be unbound before
    rebinds = False  # it is known to be bound

    def __init__(self, variable: Variable, value: Value | None) -> None:
        self.variable = variable
        self.arguments = () if value is None else (plain(value),)

    def stolen(self) -> Sequence[Value]:
        return self.arguments


class Retain(Op):
    def __init__(self, value: Value) -> None:
        self.arguments = (value,)


class Release(Op):
    def __init__(self, value: Temp) -> None:
        self.arguments = (value,)


class Yield(Op):
    """Suspend with a value. The result is what was sent; it fails with what was thrown."""

    saved: tuple[Temp, ...] = ()  # the temporaries that live across it
    guarded = True  # a `try` or `with` is open, so closing the generator must resume it

    def __init__(self, sent: Temp, value: Value) -> None:
        self.results = (sent,)
        self.arguments = (plain(value),)

    def stolen(self) -> Sequence[Value]:
        return self.arguments


class Terminator(Op):
    targets: tuple[Block, ...] = ()


class Goto(Terminator):
    def __init__(self, target: Block) -> None:
        self.targets = (target,)


class Branch(Terminator):
    """Go to the first target if a C value is true. `rare` says that the second is seldom taken."""

    def __init__(self, condition: Value, then: Block, otherwise: Block, rare: bool = False) -> None:
        self.arguments = (plain(condition),)
        self.targets = (then, otherwise)
        self.rare = rare


class Return(Terminator):
    def __init__(self, value: Value | None) -> None:
        self.arguments = () if value is None else (plain(value),)

    def stolen(self) -> Sequence[Value]:
        return [value for value in self.arguments if value.is_object]


class Fail(Terminator):
    """Leave the function with the pending exception."""


class Unreachable(Terminator):
    pass


class Block:
    loop = False  # the head of a loop, where generic code may go back to specialised code

    def __init__(self, depth: int = 0, cold: bool = False) -> None:
        self.ops: list[Op] = []
        self.depth = depth  # of loops
        self.cold = cold

    @property
    def terminator(self) -> Terminator:
        last = self.ops[-1]
        assert isinstance(last, Terminator)
        return last

    def successors(self) -> list[Block]:
        return [*[op.handler for op in self.ops if op.handler], *self.terminator.targets]


class Frame(NamedTuple):
    """The real interpreter frame of a function of a .py module."""

    index_in_module: int  # of its code object
    slots: int  # those that the interpreter knows; private ones follow
    parameters: int
    free: int
    simple: bool  # it has positional parameters only
    may_fork: bool  # its bytecode would not do so in parallel


class Quick(NamedTuple):
    """The frameless twin of a function of a .py module. Kinds are those of `passes.speculation.rules`."""

    c_name: str
    parameters: str
    result: str
    returned: tuple[int, ...]  # the unboxed parameters that it may return as they are
    assumes: str  # a C condition, or "", which must hold when code that does not assume as much calls it


class Function:
    quick: Quick | None = None
    scope: Scope | None = None  # of a function of a .py module
    frame: Frame | None = None
    generator = False  # the body of one: it is resumed, and its C locals live in the generator
    nogil = False  # it may be called without the GIL
    with_gil = False
    run_once = False
    from_python = False  # a `def`
    inline = False
    parallel = False  # it has parallel sections
    has_macro_loops = False  # C macros may open and close loops in it, so none of its code can be copied or moved
    is_outlined = False  # it is the work of one, and reaches the slots of its function as `_outer`
    always_inline = False
    small_up_to = 60  # past this many ops, code outside loops calls the runtime instead of having quick paths in line
    records = 0  # how many numbers a twin also keeps in memory
    is_twin = False  # it is some function's `quick`
    varargs = False
    heading: tuple[str, str, str] | None = None  # of a C++ method; see CFunction
    public = False  # other C files may call it
    error_value: str | None = "NULL"  # what it returns on failure
    checked = True  # the caller also asks whether an exception is pending
    raises = True  # otherwise an exception is reported as unraisable

    def __init__(self, name: str, c_name: str, returns: Type) -> None:
        self.name = name
        self.c_name = c_name
        self.returns = returns
        self.parameters: list[Temp] = []
        self.blocks: list[Block] = []
        self.variables: list[Variable] = []
        self.locals: list[Local] = []
        self.slots = 0
        self.saved_from = 0  # a suspended generator keeps its temporaries in the slots from this one on
        self.bound_on_entry: list[Variable] = []
        self.numbers: list[tuple[Variable, str]] = []  # the variables that specialised code keeps unboxed
        self.temp_count = 0
        self.failure: Block | None = None  # the outermost handler

    def temp(self, type: Type) -> Temp:
        self.temp_count += 1
        return Temp(type, self.temp_count)

    def has_loops(self) -> bool:
        return any(block.loop for block in self.blocks)

    def ops(self) -> Iterator[Op]:
        return chain.from_iterable(map(attrgetter("ops"), self.blocks))
