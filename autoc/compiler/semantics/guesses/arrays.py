"""Where arrays of NumPy and of the `array` module come from, and the format of their items.

The dtype is taken as it is spelled. Without one, an array's items are what it was made from, or how they are used.
"""

from __future__ import annotations

import ast

from autoc.compiler.semantics.guesses.graph import BOOL, FLOAT, INT, NO_FORMAT, OPAQUE, Cell, Shape, by_spelling
from autoc.compiler.semantics.guesses.objects import Call, Objects

_FORMATS = by_spelling({
    "d": "float float64 double float_ f8 d", "f": "float32 single f4 f", "l": "int int64 int_ intp long i8 l",
    "i": "int32 intc i4 i", "h": "int16 short i2 h", "b": "int8 byte i1 b", "I": "uint32 uintc u4 I",
    "H": "uint16 ushort u2 H", "B": "uint8 ubyte u1 B", "?": "bool bool_ ?",
    NO_FORMAT: "complex complex64 complex128 float16 half longdouble uint64 uint object object_ str str_ bytes_",
})
# Where the dtype is among the positional arguments.
_OF_FLOATS = {"zeros": 1, "ones": 1, "empty": 1, "eye": 3, "identity": 1, "linspace": 5, "logspace": 5,
              "random.rand": 99, "random.randn": 99, "random.random": 99, "frombuffer": 1}
_OF_THE_LIKE = dict.fromkeys(("zeros_like", "ones_like", "empty_like", "array", "asarray", "ascontiguousarray"), 1) | {
    "full_like": 2, "copy": 99}
_OF_THEIR_ARGUMENTS = {"full": 2, "arange": 3}
_MOST_DIMENSIONS = 4


def format_named(node: ast.expr | None) -> str:
    """For a dtype, or the last argument of an annotation; "" if it names none."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Constant(str(name)):
            return _FORMATS.get(name, "")
        case ast.Subscript(_, inner) | ast.Call(_, [inner]):  # np.dtype[X], np.dtype(X)
            return format_named(inner)
    return ""


def _dtype(node: ast.Call, position: int) -> ast.expr | None:
    named = [keyword.value for keyword in node.keywords if keyword.arg == "dtype"]
    return next(iter(named or node.args[position:]), None)


def call_maker(graph: Objects, call: Call, name: str) -> bool:
    """Whether this function makes an array."""
    node, result = call.node, call.result
    if node is None or not call.arguments:
        return False
    if name == "array.array":
        typecode = getattr(node.args[0], "value", "")
        result.add(graph.array("array", typecode if isinstance(typecode, str) and len(typecode) == 1 else ""))
        return True
    package, _, function = name.partition(".")
    position = (_OF_FLOATS | _OF_THE_LIKE | _OF_THEIR_ARGUMENTS).get(function) if package == "numpy" else None
    if position is None:
        return False
    dtype, first = _dtype(node, position), node.args[0]
    dimensions = 2 if function in ("eye", "identity") else 0
    if function in ("zeros", "ones", "empty", "full") and isinstance(first, ast.Tuple):
        dimensions = len(first.elts)
    made = graph.array("ndarray", format_named(dtype) if dtype else "d" * (function in _OF_FLOATS), dimensions)
    if dtype or function in _OF_FLOATS or made is OPAQUE:
        result.add(made)
    elif function in _OF_THE_LIKE:
        call.arguments[0].watch(lambda shape: result.add(shape) if shape.kind == "ndarray" else None)
        _fill(graph, made, call.arguments[0], _MOST_DIMENSIONS)
        graph.fallbacks.append((result, made))
    else:
        result.add(made)
        for argument in call.arguments[function == "full":]:
            _fill(graph, made, argument, 0)
    return True


def _fill(graph: Objects, array: Shape, source: Cell, depth: int) -> None:
    def take(shape: Shape) -> None:
        if shape in (BOOL, INT, FLOAT):
            array.parts[0].add(shape)
        elif depth and shape.kind != "str":
            for part in shape.parts:
                _fill(graph, array, part, depth - 1)

    source.watch(take)


def call_method(graph: Objects, call: Call, name: str, array: Shape) -> None:
    if name == "astype" and call.node:
        call.result.add(graph.array("ndarray", format_named(_dtype(call.node, 0)), array.dimensions))
    elif name in ("reshape", "ravel", "flatten"):
        call.result.add(graph.with_dimensions(array, int(name != "reshape")))
    elif name == "tolist" and array.dimensions < 2:
        call.result.add(Shape("list", (graph.union(array.parts),)))
    elif name == "pop":
        array.parts[0].into(call.result)
    else:
        call.result.add(array if name in ("copy", "transpose") else OPAQUE)


def item_format(shapes: tuple[Shape, ...]) -> str:
    """The struct character that the arrays among these shapes agree on."""
    known = {shape.format for shape in shapes if shape.format} or {
        {"int": "l", "bool": "?"}.get(shape.parts[0].kind(), "d") for shape in shapes if shape.is_array}
    return known.pop() if len(known) == 1 and NO_FORMAT not in known else ""
