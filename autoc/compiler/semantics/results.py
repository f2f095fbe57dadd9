"""The classes of the objects that builtin operations give, as far as the classes of their operands settle them."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.types import (
    BINT,
    BYTEARRAY,
    BYTES,
    DICT,
    LENGTH,
    LIST,
    OBJECT,
    PY_BOOL,
    PY_FLOAT,
    PY_INT,
    PYTHON_TYPES,
    SET,
    STR,
    TUPLE,
    Extension,
    Object,
    Type,
)

STRINGS = (STR, BYTES, BYTEARRAY)
SEQUENCES = (*STRINGS, LIST, TUPLE)
MAPPINGS = (DICT, PYTHON_TYPES["frozendict"])
SETS = (SET, PYTHON_TYPES["frozenset"])
_VIEWS = {name: Object(f"dict_{name}", f"&PyDict{name.title()}_Type", exact=True)
          for name in ("keys", "values", "items")}
_SAME_STRING = frozenset({
    "capitalize", "casefold", "center", "expandtabs", "format", "format_map", "join", "ljust", "lower", "lstrip",
    "removeprefix", "removesuffix", "replace", "rjust", "rstrip", "strip", "swapcase", "title", "translate", "upper",
    "zfill"})
_STRING_METHODS: dict[str, Type] = {
    **dict.fromkeys(("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isidentifier", "islower", "isnumeric",
                     "isprintable", "isspace", "istitle", "isupper", "startswith", "endswith"), BINT),
    **dict.fromkeys(("count", "find", "index", "rfind", "rindex"), LENGTH),
    **dict.fromkeys(("split", "rsplit", "splitlines"), LIST),
    "partition": TUPLE, "rpartition": TUPLE, "encode": BYTES, "decode": STR, "hex": STR}


def boxed(kind: Type) -> Object:
    """The class of the object that a value of this type becomes."""
    if isinstance(kind, Object):
        return kind
    if isinstance(kind, types.Int):
        if isinstance(kind, types.Enum) and kind.python_module:
            return OBJECT
        return PY_BOOL if types.is_bool(kind) else STR if types.is_character(kind) else PY_INT
    if isinstance(kind, types.Complex):
        return OBJECT if kind.soft else PYTHON_TYPES["complex"]
    return PY_FLOAT if isinstance(kind, types.Float) else TUPLE if isinstance(kind, types.CTuple) else OBJECT


def spelled(kind: Type) -> str:
    """What cython.typeof() says."""
    if isinstance(kind, types.Int) and kind.nominal:
        return str(kind.nominal)
    if isinstance(kind, Object) and isinstance(kind.buffer, MemoryView):
        return f"{kind.name}[{kind.buffer.item},ndim={kind.buffer.ndim}]"
    if not isinstance(kind, Object) or isinstance(kind, Extension | MemoryView) or kind.type_object is None:
        return str(kind)
    arguments = ",".join([*map(spelled, kind.arguments), *["..."] * kind.variadic])
    return f"{kind}[{arguments}] object" if arguments else f"{kind}{' object' * (kind is kind.origin)}"


def common(a: Object, b: Object) -> Object:
    """The closest class that has the instances of both."""
    if a.same(b):
        return a if spelled(a) == spelled(b) else a.origin
    if isinstance(a, Extension) and isinstance(b, Extension):
        return next((base for base in a.lineage() if b.extends(base)), OBJECT)
    if a.python_class and b.python_class:
        shared = next(base for base in a.python_class.__mro__ if issubclass(b.python_class, base))
        return types.exception_type(shared.__name__) or OBJECT
    return OBJECT


def common_item(kinds: Sequence[Type]) -> Type:
    first, *rest = kinds
    for kind in rest:
        if not first.same(kind) or isinstance(first, Object):
            first = common(boxed(first), boxed(kind))
    return first


def item(container: Type, position: object = None) -> Type:
    """What iteration gives; of a tuple, with an int for `position`, that item."""
    kinds = container.arguments if isinstance(container, Object) else ()
    if not isinstance(container, Object) or not kinds:
        return OBJECT
    if container.origin is not TUPLE or container.variadic:
        return kinds[0]
    return kinds[position] if isinstance(position, int) and -len(kinds) <= position < len(kinds) else common_item(kinds)


def value_of(mapping: Type) -> Type:
    return mapping.arguments[1] if isinstance(mapping, Object) and len(mapping.arguments) == 2 else OBJECT


def of_slice(sequence: Type) -> Object:
    if not isinstance(sequence, Object) or sequence.origin not in SEQUENCES:
        return OBJECT
    return sequence.origin if sequence.origin is TUPLE and not sequence.variadic else sequence


def of_operator(op: ast.operator, left: Object, right: Object) -> Object:
    x, y = left.origin, right.origin
    integers = (PY_INT, PY_BOOL)
    if x in integers and y in integers:
        if isinstance(op, ast.Pow | ast.MatMult) or (x is y is PY_BOOL):
            return OBJECT
        return PY_FLOAT if isinstance(op, ast.Div) else PY_INT
    if x in (*integers, PY_FLOAT) and y in (*integers, PY_FLOAT):
        return OBJECT if isinstance(op, ast.Pow) else PY_FLOAT
    if isinstance(op, ast.Add) and x is y and x in SEQUENCES:
        return of_slice(common(left, right))
    if isinstance(op, ast.Mult) and (x in integers or y in integers):
        return of_slice(right if x in integers else left)
    return x if isinstance(op, ast.Mod) and x in STRINGS and y.exact else OBJECT


def of_method(receiver: Object, name: str, arguments: Sequence[Object | None]) -> Type:
    """An argument is None for a literal None. The result is a C type if the object converts to that."""
    kind = receiver.origin
    if kind in STRINGS:
        return kind if name in _SAME_STRING else _STRING_METHODS.get(name, OBJECT)
    if name == "copy" and kind in (LIST, *MAPPINGS, *SETS):
        return receiver
    if kind in MAPPINGS:
        return _of_mapping_method(receiver, name, arguments)
    if name in ("count", "index") and kind in (LIST, TUPLE):
        return LENGTH
    return item(receiver) if name == "pop" and kind in (LIST, SET) else OBJECT


def _of_mapping_method(mapping: Object, name: str, arguments: Sequence[Object | None]) -> Type:
    value = value_of(mapping)
    pair = TUPLE.of(mapping.arguments) if mapping.arguments else TUPLE
    if name in _VIEWS:
        member = {"keys": item(mapping), "values": value, "items": pair}[name]
        return _VIEWS[name].of([member]) if mapping.arguments else _VIEWS[name]
    if name == "popitem":
        return pair
    if name not in ("get", "pop", "setdefault"):
        return OBJECT
    if len(arguments) == 2:
        default = arguments[1]
        return value if default and default.extends(boxed(value)) else OBJECT
    return value if name == "pop" or isinstance(value, Object) else OBJECT  # a C type has no None
