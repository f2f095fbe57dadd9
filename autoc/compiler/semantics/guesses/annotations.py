"""The shapes that annotations and C types promise. Names are taken as they are spelled."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.guesses.arrays import format_named
from autoc.compiler.semantics.guesses.graph import FLOAT, INT, MAPPINGS, NONE, NUMBERS, Cell, Shape, by_spelling
from autoc.compiler.semantics.guesses.objects import Objects
from autoc.compiler.semantics.scopes import Scope
from autoc.compiler.syntax import nodes

_MAX_NODES = 64  # of one annotation, whose aliases may be recursive
_C_INTEGERS = frozenset(
    "char short int long signed unsigned size_t ssize_t Py_ssize_t ptrdiff_t Py_hash_t uchar ushort uint ulong "
    "longlong ulonglong int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t".split())
_SCALARS = {"double": "float", "longdouble": "float", "bint": "bool", "unicode": "str", "Py_UCS4": "str"}
_CONTAINERS = by_spelling({
    "list": "list List vector", "set": "set Set", "frozenset": "frozenset FrozenSet", "tuple": "tuple Tuple",
    "deque": "deque Deque", "dict": "dict Dict", "defaultdict": "defaultdict DefaultDict", "Counter": "Counter",
    "OrderedDict": "OrderedDict", "mapping": "mapping Mapping MutableMapping",
    "iterable": "iterable Iterable Iterator Generator Sequence MutableSequence Collection AbstractSet AsyncIterator"})


def last_name(node: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c` and `a.c(...)`."""
    if isinstance(node, ast.Call):
        node = node.func
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


class Annotations:
    def __init__(self, graph: Objects) -> None:
        self.graph = graph
        self.classes: dict[str, Scope] = {scope.name: scope for scope in graph.classes}
        self.aliases: dict[str, ast.expr] = {}
        self._budget = 0

    def declare(self, cell: Cell, annotation: ast.expr | None) -> None:
        if annotation is not None:
            self._budget = _MAX_NODES
            self._fill(cell, annotation)

    def _fill(self, cell: Cell, annotation: ast.expr | None) -> Cell:
        shapes = self._shapes(annotation)
        for shape in shapes:
            cell.add(shape)
        if len(shapes) == 1 and (shapes[0].kind in NUMBERS or shapes[0].kind == "str"):
            cell.pinned, cell.integral = True, shapes[0] is INT
        cell.declared = bool(shapes)
        return cell

    def _shapes(self, node: ast.expr | None) -> list[Shape]:
        self._budget -= 1
        if self._budget < 0:
            return []
        match node:
            case ast.Name(name) | ast.Attribute(_, name):
                return self._named(name, [])
            case nodes.CTypeName(name):
                return self._named(name.rpartition(".")[2].rpartition(" ")[2], [])
            case ast.Constant(None):
                return [NONE]
            case ast.Constant(str(text)):
                try:
                    return self._shapes(ast.parse(text, mode="eval").body)
                except (SyntaxError, ValueError):  # any string may be an annotation
                    return []
            case ast.BinOp(left, ast.BitOr(), right):
                return self._shapes(left) + self._shapes(right)
            case ast.Subscript(base, index):
                return self._named(last_name(base), index.elts if isinstance(index, ast.Tuple) else [index])
            case nodes.CConst(base) | nodes.CVolatile(base) | nodes.CReference(base):
                return self._shapes(base)
            case nodes.CIndexed(base, arguments) if not any(isinstance(axis, ast.Slice) for axis in arguments):
                return self._named(base.name, arguments) if isinstance(base, nodes.CTypeName) else []
            case nodes.CArray(base) | nodes.CIndexed(base, [_]):
                return [Shape("iterable", self._parts([base]))]
            case nodes.CTupleType(items):
                return [Shape("tuple", self._parts([*items]), fixed=True)]
        return []

    def _parts(self, arguments: list[ast.expr], count: int = 0) -> tuple[Cell, ...]:
        return tuple(self._fill(self.graph.cell(), arguments[index] if index < len(arguments) else None)
                     for index in range(count or len(arguments)))

    def _named(self, name: str, arguments: list[ast.expr]) -> list[Shape]:
        if name in self.classes:
            return [self.graph.of("instance", self.classes[name])]
        if name in self.aliases:
            return self._shapes(self.aliases[name])
        if name in _CONTAINERS:
            kind = _CONTAINERS[name]
            if kind == "tuple" and arguments and getattr(arguments[-1], "value", None) is not ...:
                return [Shape(kind, self._parts(arguments), fixed=True)]
            made = Shape(kind, self._parts(arguments, 2 if kind in MAPPINGS else 1))
            if kind == "Counter":
                made.parts[1].add(INT)
            return [made]
        if name in ("ndarray", "NDArray", "array"):
            return [self.graph.array(name.lower(), format_named(arguments[-1]) if arguments else "")]
        if name in ("Optional", "Union"):
            return [shape for argument in arguments for shape in self._shapes(argument)] + [NONE] * (name != "Union")
        if name in ("Final", "ClassVar", "Annotated"):
            return self._shapes(arguments[0]) if arguments else []
        scalar = INT if name in _C_INTEGERS else FLOAT if name == "float" else self.graph.scalars.get(
            _SCALARS.get(name, name))
        return [scalar] if scalar and not arguments else []
