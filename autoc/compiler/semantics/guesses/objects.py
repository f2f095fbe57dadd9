"""What calling, iterating, indexing and attribute access do to shapes, for the module's own functions and classes."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from autoc.compiler.semantics.guesses.graph import (
    INT,
    MAPPINGS,
    OPAQUE,
    SEQUENCES,
    SOME_INSTANCE,
    Cell,
    Graph,
    Shape,
    Watcher,
)
from autoc.compiler.semantics.scopes import Scope

MAX_RELATIVES = 24


class Function:
    wrapped = False  # by a decorator, so a call of its name reaches something else first
    surplus: Cell | None = None  # the items of *args

    def __init__(self, positional: list[Cell], named: dict[str, Cell], returned: Cell) -> None:
        self.positional, self.named = positional, named
        self.returned = self.result = self.yielded = returned


class Class:
    is_tuple = False
    keeps_dict = False  # it extends a builtin class, whose instances have their attributes in a real dict

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.lineage = [self]
        self.descendants: list[Class] = []
        self.shared: dict[str, Cell] = {}  # what the class body binds
        self.fields: dict[str, Cell] = {}
        self.annotated: list[str] = []  # the parameters of a dataclass or named tuple
        self.members: dict[str, Cell] = {}

    def inherit(self, base: Class) -> None:
        for ancestor in base.lineage[:MAX_RELATIVES]:
            if ancestor not in self.lineage:
                self.lineage.append(ancestor)
                if len(ancestor.descendants) < MAX_RELATIVES:
                    ancestor.descendants.append(self)

    def find(self, name: str, start: int = 0) -> Cell | None:
        for owner in self.lineage[start:]:
            if name in owner.shared:
                return owner.shared[name]
        return None

    def field(self, name: str) -> Cell | None:
        for owner in reversed(self.lineage):
            if name in owner.fields:
                return owner.fields[name]
        return None


class Call:
    node: ast.Call | None = None
    starred: Cell | None = None  # the iterable whose items follow `arguments`
    foreign_result = OPAQUE  # what to expect of an unknown callee

    def __init__(self, arguments: Sequence[Cell], keywords: dict[str, Cell], result: Cell) -> None:
        self.arguments, self.keywords, self.result = arguments, keywords, result
        self.callees: list[Scope] = []


def values_at(mapping: Shape, key: ast.expr | None) -> Cell:
    text = key.value if mapping.entries and isinstance(key, ast.Constant) else None
    return (mapping.entries or {}).get(text, mapping.parts[1]) if isinstance(text, str) else mapping.parts[1]


class Objects(Graph):
    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[Scope, Function] = {}
        self.classes: dict[Scope, Class] = {}
        self.owners: dict[str, list[Class]] = {}  # the classes that have each attribute
        self.receivers: list[tuple[Cell, Watcher]] = []
        self.containers: list[Cell] = []  # what is subscripted
        self._extents = Shape("tuple", (self.exactly["int"],))
        self._by_name: dict[str, Cell] = {}

    def index_attributes(self) -> None:
        for container in self.containers:  # as in `row = a[i]; row[j]`
            for cell in (container, *container.operands):
                cell.subscripted = True
        for owner in self.classes.values():
            for name in owner.shared | owner.fields:
                self.owners.setdefault(name, []).append(owner)

    def guess_receivers(self) -> None:
        for receiver, watcher in self.receivers:
            if not receiver.shapes:
                watcher(SOME_INSTANCE)
                self.solve()

    # Calls

    def call(self, call: Call, callee: Shape) -> None:
        if callee.scope is None:
            call.result.add(call.foreign_result)
        elif callee.kind == "class":
            self._construct(call, self.classes[callee.scope])
        elif callee.kind == "instance":
            self.special(callee, "__call__", call)
        else:
            self._enter(call, callee)

    def special(self, instance: Shape, name: str, call: Call) -> None:
        self.member(instance, name).watch(lambda method: self._enter(call, method))

    def _enter(self, call: Call, callee: Shape, bound: bool = False) -> None:
        if callee.scope not in self.functions or callee.scope in call.callees:
            return
        function = self.functions[callee.scope]
        call.callees.append(callee.scope)
        parameters = function.positional[bound or callee.kind == "method":]
        if function.surplus:
            for argument in call.arguments[len(parameters):]:
                argument.into(function.surplus)
        for argument, parameter in zip(self._spread(call, len(parameters)), parameters, strict=False):
            argument.into(parameter)
            if not argument.shapes:
                self.peers.append((argument, parameter))
        for name, argument in call.keywords.items():
            if name in function.named:
                argument.into(function.named[name])
        if not bound:
            function.result.into(call.result)

    def _spread(self, call: Call, count: int) -> list[Cell]:
        """The positional arguments, as far as a callee wants them."""
        rest = range(count - len(call.arguments))
        return [*call.arguments, *(self.items(call.starred, position) for position in rest if call.starred)]

    def _construct(self, call: Call, made: Class) -> None:
        call.result.add(self.of("instance", made.scope))
        if initializer := made.find("__init__"):
            initializer.watch(lambda function: self._enter(call, function, bound=True))
            return
        names = dict.fromkeys(name for owner in reversed(made.lineage) for name in owner.annotated)
        for name, argument in (dict(zip(names, self._spread(call, len(names)), strict=False)) | call.keywords).items():
            if field := made.field(name):
                argument.into(field)

    # Attributes

    def attribute(self, receiver: Cell, name: str) -> Cell:
        result = self.cell()

        def load(shape: Shape) -> None:
            kind = shape.kind
            if kind == "instance":
                self.member(shape, name).into(result)
            elif kind == "external":
                result.add(self.external(f"{shape.name}.{name}"))
            elif kind == "struct" and name == "size":
                result.add(INT)
            elif shape.scope in self.classes:
                found = self.classes[shape.scope].find(name, kind == "super")
                if found is None:
                    result.add(OPAQUE)
                elif kind == "super":
                    self._bind(found, result)
                else:
                    found.into(result)
            elif shape is OPAQUE:
                result.add(OPAQUE)
            elif kind == "complex" and name in ("real", "imag"):
                result.add(self.scalars["float"])
            elif shape.is_array and name in ("size", "ndim", "itemsize", "shape", "T"):
                result.add(shape if name == "T" else self._extents if name == "shape" else INT)

        receiver.watch(load)
        self.receivers.append((receiver, load))
        return result

    def store_attribute(self, receiver: Cell, name: str, value: Cell) -> None:
        def store(shape: Shape) -> None:
            if shape is SOME_INSTANCE:
                owners = self.owners.get(name, [])
                target = owners[0].field(name) if len(owners) == 1 else self.member(shape, name)
            elif shape.scope in self.classes:
                owner = self.classes[shape.scope]
                target = owner.find(name) if shape.kind == "class" else owner.field(name) or self.member(shape, name)
            else:
                return
            if target:
                value.into(target)

        receiver.watch(store)
        self.receivers.append((receiver, store))

    def member(self, instance: Shape, name: str) -> Cell:
        """An attribute of an instance, whose class may be any that derives from the known one."""
        known = self.classes[instance.scope] if instance.scope else None
        members = known.members if known else self._by_name
        if name not in members:
            member = members[name] = self.cell()
            owners = [known, *known.descendants] if known else self.owners.get(name, [])
            for field in dict.fromkeys(owner.field(name) for owner in owners):
                if field:
                    field.into(member)
            for shared in dict.fromkeys(owner.find(name) for owner in owners):
                if shared:
                    self._bind(shared, member)
        return members[name]

    def _bind(self, shared: Cell, result: Cell) -> None:
        def bind(shape: Shape) -> None:
            if shape.scope and shape.kind == "property":
                self.functions[shape.scope].result.into(result)
            else:
                result.add(self.of("method", shape.scope) if shape.scope and shape.kind == "function" else shape)

        shared.watch(bind)

    # Containers

    def items(self, iterable: Cell, position: int | None = None) -> Cell:
        """What iterating gives; with a position, what unpacking puts there."""
        result = self.cell()

        def advance(shape: Shape) -> None:
            if shape.fixed and position is not None:
                if -len(shape.parts) <= position < len(shape.parts):
                    shape.parts[position].into(result)
            elif shape.fixed:
                for part in shape.parts:
                    part.into(result)
            elif shape.is_array:
                self._array_item(shape, 1, 0, result)
            elif shape.parts:
                shape.parts[0].into(result)
            elif shape.kind == "instance":
                self.special(shape, "__next__", Call((), {}, result))
            elif shape is OPAQUE or shape.kind == "external":
                result.add(OPAQUE)

        def start(shape: Shape) -> None:
            if shape.kind != "instance":
                advance(shape)
            elif record := self._as_tuple(shape):
                advance(record)
            else:
                iterator = self.cell()
                self.special(shape, "__iter__", Call((), {}, iterator))
                iterator.watch(advance)

        iterable.watch(start)
        return result

    def _as_tuple(self, instance: Shape) -> Shape | None:
        known = self.classes[instance.scope] if instance.scope else None
        for owner in known.lineage if known else ():
            if owner.is_tuple:
                return Shape("tuple", tuple(owner.fields[name] for name in owner.annotated), fixed=True)
        return None

    def _array_item(self, array: Shape, indexes: int, slices: int, result: Cell) -> None:
        if array.kind == "ndarray" and (slices or (array.dimensions > indexes if array.dimensions
                                                   else result.subscripted)):
            result.add(self.with_dimensions(array, max(array.dimensions - indexes, 0)))
        else:
            result.operands = array.parts
            array.parts[0].into(result)

    def item(self, container: Cell, index: Cell, written: ast.expr) -> Cell:
        axes = written.elts if isinstance(written, ast.Tuple) else [written]
        slices = sum(isinstance(axis, ast.Slice) for axis in axes)
        result = self.cell()
        self.containers.append(container)

        def load(shape: Shape) -> None:
            if shape.kind == "instance" and not self._as_tuple(shape):
                self.special(shape, "__getitem__", Call((index,), {}, result))
            elif shape.is_array:
                self._array_item(shape, len(axes) - slices, slices, result)
            elif shape.kind in MAPPINGS:
                values_at(shape, written).into(result)
                if shape.kind in ("defaultdict", "Counter"):
                    index.into(shape.parts[0])
            elif shape.parts and not shape.fixed:
                shape.parts[0].into(result)
            else:
                self.items(self.only(shape), index.constant).into(result)
            if shape.kind in SEQUENCES:
                self._note_index(index)

        container.watch(load)
        return result

    def _note_index(self, index: Cell) -> None:
        self.indices += index.shapes[0].parts if index.shapes and index.shapes[0].fixed else [index]

    def store_item(self, container: Cell, index: Cell, written: ast.expr, value: Cell) -> None:
        self.containers.append(container)

        def store(shape: Shape) -> None:
            if shape.kind in MAPPINGS:
                index.into(shape.parts[0])
                value.into(shape.parts[1])
                if shape.entries:
                    entries = [values_at(shape, written)] if type(written) is ast.Constant else shape.entries.values()
                    for entry in entries:
                        value.into(entry)
            elif shape.kind == "instance":
                self.special(shape, "__setitem__", Call((index, value), {}, self.cell()))
            elif shape.parts and not shape.fixed:
                if not shape.is_array:
                    value.into(shape.parts[0])
                self._note_index(index)

        container.watch(store)

    def insert(self, container: Cell, value: Cell) -> None:
        container.watch(lambda shape: value.into(shape.parts[0]) if shape.parts and not (
            shape.fixed or shape.is_array) else None)

    def slice(self, container: Cell) -> Cell:
        result = self.cell()
        container.watch(lambda shape: result.add(self.loosened(shape) if shape.parts else OPAQUE))
        return result

    def loosened(self, shape: Shape) -> Shape:
        """The same container, with no knowledge of positions."""
        return Shape("tuple", (self.union(shape.parts),)) if shape.fixed else shape
