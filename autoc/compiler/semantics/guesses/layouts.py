"""Tuples whose layout a literal spells out: those of `struct` and of `collections.namedtuple`."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.guesses.graph import Cell, Shape
from autoc.compiler.semantics.guesses.objects import Class, Objects
from autoc.compiler.semantics.scopes import Scope

_KINDS = {code: kind for kind, codes in {
    "int": "bBhHiIlLqQnNP", "float": "efd", "bool": "?", "bytes": "csp"}.items() for code in codes}
_MOST_FIELDS = 32


def spelled_format(node: ast.expr) -> str:
    """A format of `struct`. A count that is computed, as in `"%dI" % n` or `f"{n}I"`, is given as a large one."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
            return text.replace("%d", "99").replace("%i", "99").replace("%s", "99")
        case ast.JoinedStr(parts):
            return "".join(spelled_format(part) or "99" for part in parts)
    return ""


def unpacked(graph: Objects, format: str) -> Cell:
    items: list[Cell] = []
    count = ""
    for character in format:
        if character in _KINDS:
            repeats = 1 if character in "sp" else int(count[:3] or 1)
            items += [graph.exactly[_KINDS[character]]] * min(repeats, _MOST_FIELDS + 1)
        count = count + character if character in "0123456789" else ""
    if 0 < len(items) <= _MOST_FIELDS:
        return graph.record(*items)
    return graph.only(Shape("tuple", (graph.union(dict.fromkeys(items) or [graph.exactly["opaque"]]),)))


def named_tuple(graph: Objects, node: ast.Call) -> Class | None:
    match node.args:
        case [ast.Constant(str(name)), ast.Constant(str(text))]:
            fields = text.replace(",", " ").split()
        case [ast.Constant(str(name)), ast.List(items) | ast.Tuple(items)]:
            fields = [str(getattr(item, "value", "")) for item in items]
        case _:
            return None
    made = Class(Scope(node, "class", name, None))
    made.is_tuple, made.annotated, made.fields = True, fields, {field: graph.cell() for field in fields}
    graph.classes[made.scope] = made
    return made
