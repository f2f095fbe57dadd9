"""Cells hold the shapes that a value may have, and pass each new shape once to whatever watches them.

A container's shape has cells for its contents and stands for all that one expression makes, so nesting adds no shapes.
A cell takes only so many, which keeps the work linear in the source.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from autoc.compiler.semantics.scopes import Scope

MAX_SHAPES = 12
MAPPINGS = ("dict", "defaultdict", "Counter", "OrderedDict", "mapping")
SEQUENCES = ("list", "tuple", "deque", "array", "ndarray", "str", "bytes", "bytearray", "range")
NUMBERS = ("bool", "int", "word", "bigint", "infinity", "float", "complex")
NO_FORMAT = "-"  # of an array whose items are not plain numbers


class Shape:
    """`kind` is the name of a builtin class, or one of these.

    "word": an int that needs all of 64 bits, and no sign. "bigint": one beyond that.
    "infinity": a float that as often stands in for ints. "struct": a `struct.Struct`, with its `format`.
    "iterable", "mapping": containers of unknown class. "opaque": made by foreign code.
    "external": the builtin or imported thing called `name`. "class", "instance", "super": of the class `scope`.
    "function", "method" (bound), "static", "property": of the function `scope`.

    `parts` are the items, a mapping's keys and values, or each item of a `fixed` tuple.
    An "array" or "ndarray" may know the struct `format` of its items, and its `dimensions`, which are else "" and 0.
    A dict that is written with strs for keys also has each key's values apart, in `entries`.
    """

    __slots__ = ("dimensions", "entries", "fixed", "format", "kind", "name", "parts", "scope")

    def __init__(self, kind: str, parts: tuple[Cell, ...] = (), scope: Scope | None = None, name: str = "",
                 fixed: bool = False, format: str = "", dimensions: int = 0) -> None:
        self.kind, self.parts, self.scope, self.name, self.fixed = kind, parts, scope, name, fixed
        self.format, self.dimensions = format, dimensions
        self.entries: dict[str, Cell] | None = None

    @property
    def is_array(self) -> bool:
        return self.kind in ("array", "ndarray")


BOOL, INT, WORD, BIGINT, INFINITY, FLOAT, COMPLEX = map(Shape, NUMBERS)
NONE, OPAQUE = Shape("None"), Shape("opaque")
SOME_INSTANCE = Shape("instance")  # its attributes are found by name alone
_ALWAYS_ADMITTED = frozenset((BOOL, INT, WORD, BIGINT, FLOAT, NONE, OPAQUE, SOME_INSTANCE))

Watcher = Callable[[Shape], object]


def by_spelling(groups: Mapping[str, str], prefix: str = "") -> dict[str, str]:
    """{"int": "len ord"}  ->  {"len": "int", "ord": "int"}"""
    return {prefix + name: key for key, names in groups.items() for name in names.split()}


class Cell:
    pinned = False  # declared, so what flows in changes nothing
    integral = False  # used as only an int can be
    declared = False  # as some classes, which a foreign value is taken to be one of
    observed = False
    subscripted = False
    constant: int | None = None
    name: tuple[str, Scope | None] | None = None  # of a variable, with the scope that it belongs to
    operands: tuple[Cell, ...] = ()  # what this value is computed from, and likely of one type with

    def __init__(self, work: list[tuple[Watcher, Shape]]) -> None:
        self.work = work
        self.shapes: tuple[Shape, ...] = ()
        self.watchers: list[Watcher] = []

    def add(self, shape: Shape) -> None:
        shapes = self.shapes
        if shape in shapes or (self.pinned and not (shape in (WORD, BIGINT) and INT in shapes and self.integral)):
            return
        if self.declared and shape.kind in ("opaque", "external"):
            return
        if shape is OPAQUE and self.integral:
            self.add(INT)
        elif len(shapes) < MAX_SHAPES or shape in _ALWAYS_ADMITTED:
            self.shapes = (*shapes, shape)
            for watcher in self.watchers:
                self.work.append((watcher, shape))
        elif all(shape.kind != known.kind for known in shapes):
            self.add(OPAQUE)
        elif shape.kind == "instance":
            self.add(SOME_INSTANCE)

    def watch(self, watcher: Watcher) -> None:
        self.watchers.append(watcher)
        for shape in self.shapes:
            self.work.append((watcher, shape))

    def into(self, target: Cell) -> None:
        self.watch(target.add)

    def kind(self, impossible: tuple[str, ...] = ()) -> str:
        """The one kind that the shapes come to, if there is one."""
        if len(self.shapes) == 1 and self.shapes[0] is not INFINITY:
            return self.shapes[0].kind
        kinds = {shape.kind for shape in self.shapes} - {"iterable", "mapping", *impossible}
        if "infinity" in kinds and ("float" in kinds or len(kinds) == 1):
            kinds = kinds - {"infinity"} | {"float"}
        if len(kinds) == 1:
            return kinds.pop()
        if kinds and kinds <= {"int", "word", "bigint", "float"}:
            return max(kinds, key=NUMBERS.index)
        return ""


class Graph:
    knows_numpy = True  # only exact Python has fast paths for its arrays and scalars

    def __init__(self) -> None:
        self.work: list[tuple[Watcher, Shape]] = []
        self.scalars = {shape.kind: shape for shape in (BOOL, INT, WORD, BIGINT, INFINITY, FLOAT, COMPLEX, NONE,
                                                        OPAQUE)}
        self.scalars |= {kind: Shape(kind, (self.only(INT),)) for kind in ("bytes", "bytearray", "range")}
        text = self.scalars["str"] = Shape("str")
        text.parts = (self.only(text),)
        self.exactly = {kind: self.only(shape) for kind, shape in self.scalars.items()}
        self._named: dict[tuple[str, Scope | str], Shape] = {}
        self._arrays: dict[tuple[str, str | Cell, int], Shape] = {}
        self.fallbacks: list[tuple[Cell, Shape]] = []  # for the cells that stay empty
        # Evidence from use, for the cells that nothing flows into.
        self.indices: list[Cell] = []
        self.peers: list[tuple[Cell, Cell]] = []
        self.divisions: list[tuple[Cell, Cell, Cell]] = []  # dividend, divisor, quotient

    def cell(self) -> Cell:
        return Cell(self.work)

    def only(self, shape: Shape) -> Cell:
        cell = Cell(self.work)
        cell.shapes, cell.pinned = (shape,), True
        return cell

    def union(self, sources: Iterable[Cell]) -> Cell:
        cell = Cell(self.work)
        cell.operands = tuple(sources)
        for source in cell.operands:
            source.watch(cell.add)
        return cell

    def of(self, kind: str, scope: Scope) -> Shape:
        return self._named.get((kind, scope)) or self._named.setdefault((kind, scope), Shape(kind, scope=scope))

    def external(self, name: str) -> Shape:
        return self._named.get(("", name)) or self._named.setdefault(("", name), Shape("external", name=name))

    def array(self, kind: str, format: str, dimensions: int = 0) -> Shape:
        if kind == "ndarray" and not self.knows_numpy:
            return OPAQUE
        item = self.cell()
        if format:
            item = self.exactly["float" if format in "df" else "bool" if format == "?" else
                                "int" if format in "bBhHiIlLqQ" else "opaque"]
        return self.with_dimensions(Shape(kind, (item,), format=format), dimensions)

    def with_dimensions(self, array: Shape, dimensions: int) -> Shape:
        made = Shape(array.kind, array.parts, format=array.format, dimensions=dimensions)
        return self._arrays.setdefault((array.kind, array.format or array.parts[0], dimensions), made)

    def record(self, *items: Cell) -> Cell:
        return self.only(Shape("tuple", items, fixed=True))

    def solve(self) -> None:
        for watcher, shape in self.work:  # grows meanwhile
            watcher(shape)
        self.work.clear()

    def fall_back(self) -> None:
        for cell, shape in self.fallbacks:  # grows meanwhile
            self._assume(cell, shape)

    def guess_from_use(self) -> None:
        """The surest evidence goes first: `n * 0.5` says little about an `n` that is also an index."""
        for cell in self.indices:
            self._assume(cell, INT)
        self._take_for_ints([cell for cell in self.indices if OPAQUE in cell.shapes])
        for array in list(self._arrays.values()):
            self._assume(array.parts[0], FLOAT)
        self._assume_like_peers(FLOAT)
        for dividend, divisor, quotient in self.divisions:
            if FLOAT in divisor.shapes:
                self._assume(dividend, FLOAT)
            self._assume(quotient, FLOAT)
        for shape in (FLOAT, INT, FLOAT, INT):
            self._assume_like_peers(shape)

    def _take_for_ints(self, foreign: list[Cell]) -> None:
        """What foreign code makes is an int if it ends up as an index."""
        for cell in foreign:
            if OPAQUE in cell.shapes and not (cell.pinned or cell.observed) and {*cell.shapes} <= {INT, OPAQUE}:
                cell.add(INT)
                cell.shapes = (INT,)
                foreign += cell.operands
                cell.integral = True
        self.solve()

    def _assume_like_peers(self, shape: Shape) -> None:
        self.peers = [pair for pair in self.peers if not (pair[0].shapes and pair[1].shapes)]
        for left, right in self.peers:
            known, unknown = (left, right) if left.shapes else (right, left)
            if not unknown.shapes and shape in known.shapes and known.kind() == shape.kind:
                self._assume(unknown, shape)

    def _assume(self, cell: Cell, shape: Shape) -> None:
        pending = [cell]
        for cell in pending:
            if not cell.shapes:
                cell.add(shape)
                pending += cell.operands
        self.solve()
