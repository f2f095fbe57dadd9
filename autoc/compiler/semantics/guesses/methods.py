"""What the methods of builtin classes return and store."""

from __future__ import annotations

from autoc.compiler.semantics.guesses import arrays
from autoc.compiler.semantics.guesses.graph import MAPPINGS, OPAQUE, Cell, Shape
from autoc.compiler.semantics.guesses.library import apply, struct_function, table, update
from autoc.compiler.semantics.guesses.objects import Call, Objects, values_at

# Methods of foreign objects whose names are telling.
FOREIGN_METHODS = table(
    int="tell fileno toordinal weekday isoweekday bit_length bit_count find rfind rindex randint randrange getrandbits "
        "qsize", float="total_seconds timestamp", str="hexdigest isoformat strftime", bytes="digest tobytes")
_METHODS = table(
    int="count index find rfind rindex bit_length bit_count", str="decode hex format", bytes="encode to_bytes",
    bool="startswith endswith isalpha isdigit isalnum isspace isupper islower isdecimal isnumeric isidentifier isascii "
         "is_integer issubset issuperset isdisjoint")
_TEXT_METHODS = frozenset(
    "strip lstrip rstrip lower upper title capitalize casefold swapcase replace join center ljust rjust zfill "
    "translate expandtabs removeprefix removesuffix".split())
_SPLITTERS = ("split", "rsplit", "splitlines", "partition", "rpartition")
_SAME_CLASS = ("copy", "union", "intersection", "difference", "symmetric_difference")


def call_method(graph: Objects, call: Call, name: str, receiver: Shape) -> None:
    """Does nothing for the receivers whose methods are found as attributes."""
    arguments, result = call.arguments, call.result
    if receiver.kind == "struct":
        struct_function(graph, name, receiver.format).into(result)
        return
    if receiver.scope or receiver.kind in ("external", "None", "opaque"):
        return
    if receiver.kind == "instance":
        if name in graph.owners or not (name in _METHODS or name in _TEXT_METHODS or name in _SPLITTERS):
            return
        receiver = graph.scalars["str"]
    if name in _METHODS:
        result.add(graph.scalars[_METHODS[name]])
    elif receiver.is_array:
        arrays.call_method(graph, call, name, receiver)
    elif name in _TEXT_METHODS or name in _SAME_CLASS:
        result.add(receiver)
    elif name in _SPLITTERS:
        result.add(Shape("list" if "split" in name else "tuple", (graph.union([graph.only(receiver)]),)))
    elif receiver.kind in MAPPINGS:
        _mapping_method(graph, call, name, receiver).into(result)
    elif not receiver.parts or receiver.fixed:
        result.add(OPAQUE)
    elif name in ("pop", "popleft"):
        receiver.parts[0].into(result)
    elif name in ("append", "appendleft", "add", "insert") and arguments:
        arguments[-1].into(receiver.parts[0])
    elif name in ("extend", "extendleft", "update") and arguments:
        graph.items(arguments[0]).into(receiver.parts[0])
    elif name == "sort" and "key" in call.keywords:
        apply(graph, call.keywords["key"], [receiver.parts[0]])
    else:
        result.add(OPAQUE)


def _mapping_method(graph: Objects, call: Call, name: str, mapping: Shape) -> Cell:
    keys, values = mapping.parts
    found = values_at(mapping, call.node.args[0] if call.node and call.node.args else None)
    match name, call.arguments:
        case "get", [_]:
            return graph.union([found, graph.exactly["None"]])
        case "get" | "pop", [_, *default]:
            return graph.union([found, *default])
        case "setdefault", [key, value]:
            key.into(keys)
            value.into(values)
            return values
        case "update", [source]:
            update(graph, mapping, source)
        case "keys" | "values", []:
            return graph.only(Shape("iterable", (keys if name == "keys" else values,)))
        case "items" | "most_common", _:
            return graph.only(Shape("iterable" if name == "items" else "list", (graph.record(keys, values),)))
        case "popitem", _:
            return graph.record(keys, values)
    return graph.exactly["opaque"]
