"""Walks over trees that are several times as quick as those of `ast`. They leave out operators and contexts."""

from __future__ import annotations

from ast import AST

_WITHOUT_NODES = frozenset({"ctx", "op", "ops", "id", "attr", "type_comment"})
_FIELDS: dict[type, list[str]] = {}


def children(node: AST) -> list[AST]:
    fields = _FIELDS.get(type(node))
    if fields is None:
        fields = _FIELDS[type(node)] = [field for field in node._fields if field not in _WITHOUT_NODES]
    found = []
    for field in fields:
        value = getattr(node, field, None)
        if type(value) is list:
            for item in value:
                if isinstance(item, AST):
                    found.append(item)
        elif isinstance(value, AST):
            found.append(value)
    return found


def walk(node: AST) -> list[AST]:
    """The node and all that are in it, breadth first."""
    found = [node]
    for part in found:
        found += children(part)
    return found
