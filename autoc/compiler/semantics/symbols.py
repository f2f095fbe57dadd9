"""What a name means at compile time. A name with no symbol is an ordinary Python name."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.semantics.types import PYTHON_TYPES, CppType, Extension, Function, Type
from autoc.compiler.semantics.view_array import ARRAY

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from autoc.compiler.semantics.cpp_classes import Candidate
    from autoc.compiler.syntax.nodes import CFunctionDef

_CYTHON_CLASSES = frozenset({"list", "tuple", "dict", "set", "frozenset", "str", "bytes", "bytearray"})


class Symbol:
    fused = False  # a fused type, or a typedef of one


class TypeSymbol(Symbol):
    def __init__(self, type: Type) -> None:
        self.type = type
        self.items: dict[str, CGlobal] = {}  # of an enum


class CGlobal(Symbol):
    """A C variable outside any function, or a C constant. `c_name` is any C text that names it."""

    constant = False
    value: int | None = None  # of an enum item, when we know it
    external = False
    inexact = False  # see lower/inexact.py

    def __init__(self, name: str, type: Type, c_name: str) -> None:
        self.name, self.type, self.c_name = name, type, c_name


class CFunction(Symbol):
    definition: CFunctionDef | None = None
    owner: Extension | None = None
    external = False  # C code that is not ours defines it
    inexact = False  # see lower/inexact.py
    imported = False  # another module defines it, and `c_name` is a pointer
    exported = False  # other modules may cimport it
    public = False  # C code may call it by name
    static = False  # a method with no `self`
    final = False
    inline = False
    heading: tuple[str, str, str] | None = None  # of a C++ method: what precedes it, its name, and what follows it
    namesakes: tuple[CFunction, ...] = ()  # earlier external functions of its name, with other parameters
    fused_prefix = ""  # of a copy of a fused function: what other modules put before the plain name

    def __init__(self, name: str, type: Function, c_name: str, namespace: Namespace, node: ast.AST) -> None:
        self.name, self.type, self.c_name = name, type, c_name
        self.namespace = namespace  # where the names in its body are looked up
        self.node = node
        self.directives = namespace.directives


class Overloads(Symbol):
    """C++ functions or methods of one name, or a function template."""

    def __init__(self, name: str, candidates: list[Candidate], qualifier: str = "",
                 arguments: Sequence[Type] = ()) -> None:
        self.name, self.candidates = name, candidates
        self.qualifier = qualifier  # the C++ before its name, such as "Shape::"
        self.arguments = arguments  # the template arguments that were written


class Special(Symbol):
    """The `cython` module or something in it. `path` leaves out "cython."."""

    def __init__(self, path: str) -> None:
        self.path = path


class Builtin(Symbol):
    """A builtin function under another name. Every .pxd has them all, as in `from libc.math cimport abs as dabs`."""

    def __init__(self, name: str) -> None:
        self.name = name


class Namespace(Symbol):
    """The compile-time names of a module or .pxd file."""

    in_template = False  # a name may stand for any type, so `const T &` must bear a Python object
    modules: Mapping[str, Namespace] = {}  # of a package in a dotted cimport: all that any file has cimported

    def __init__(self, name: str, directives: dict[str, object], is_package: bool = False) -> None:
        self.name = name
        self.directives = directives
        self.package = name if is_package else name.rpartition(".")[0]
        self.symbols: dict[str, Symbol] = {}
        self.complete = False  # its file has been declared
        self.private: set[str] = set()  # the C variables of a cimported .pyx
        self.star_importers: list[Namespace] = []
        self.python_names: dict[str, str] = {}  # bound at module level -> the dotted name that is imported, or ""

    def share(self, name: str) -> None:
        """Pass a late symbol on to those that took all the earlier ones."""
        for importer in self.star_importers:
            if name not in importer.symbols and name in self.symbols:
                importer.symbols[name] = self.symbols[name]
                importer.share(name)

    def python_path(self, node: ast.AST) -> str | None:
        """For a name or dotted name that comes from an import: its full name, such as "typing.List"."""
        if isinstance(node, ast.Attribute):
            outer = self.python_path(node.value)
            return outer and f"{outer}.{node.attr}"
        return self.python_names.get(node.id) or None if isinstance(node, ast.Name) else None

    def named(self, dotted_name: str) -> Symbol | None:
        first, *rest = dotted_name.split(".")
        symbol = self.symbols.get(first)
        for part in rest:
            symbol = member(symbol, part)
        return symbol

    def lookup(self, node: ast.AST) -> Symbol | None:
        """The symbol of a name or a dotted name."""
        if isinstance(node, ast.Name):
            return self.symbols.get(node.id)
        if isinstance(node, ast.Attribute):
            return member(self.lookup(node.value), node.attr)
        return None


def member(symbol: Symbol | None, name: str) -> Symbol | None:
    if isinstance(symbol, Namespace):
        return symbol.symbols.get(name) or symbol.modules.get(f"{symbol.name}.{name}")
    if isinstance(symbol, Special):
        path = f"{symbol.path}.{name}".lstrip(".")
        if path == "view.array":
            return TypeSymbol(ARRAY)
        return TypeSymbol(PYTHON_TYPES[path]) if path in _CYTHON_CLASSES else Special(path)
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, CppType):
        return symbol.type.member(name)
    return symbol.items.get(name) if isinstance(symbol, TypeSymbol) else None
