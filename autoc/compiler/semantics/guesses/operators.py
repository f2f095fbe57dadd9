"""The shapes that operators give. Integer constants are folded, to see which values outgrow 64 bits."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.constants import fold
from autoc.compiler.semantics.guesses.graph import (
    BIGINT,
    BOOL,
    COMPLEX,
    FLOAT,
    INFINITY,
    INT,
    NUMBERS,
    OPAQUE,
    WORD,
    Cell,
    Shape,
)
from autoc.compiler.semantics.guesses.objects import Call, Objects

NAMES = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
         ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and",
         ast.BitOr: "or", ast.BitXor: "xor", ast.MatMult: "matmul"}
_FOLDED = ("add", "sub", "mul", "pow", "lshift")
_BITWISE = ("and", "or", "xor")
_MAX_FOLDED_BITS = 256
_HUGE_FACTOR = 2**56  # hardly any product with it fits


def integer(graph: Objects, value: int) -> Cell:
    cell = graph.only(INT if -2**63 <= value < 2**63 else WORD if 0 < value < 2**64 else BIGINT)
    cell.constant = value
    return cell


def unary(graph: Objects, op: ast.unaryop, operand: Cell) -> Cell:
    if isinstance(op, ast.Not):
        return graph.exactly["bool"]
    if operand.constant is not None and isinstance(op, ast.USub):
        return integer(graph, -operand.constant)
    result = graph.cell()
    result.operands = (operand,)
    operand.watch(lambda shape: result.add(INT if shape is BOOL else shape))
    return result


def binary(graph: Objects, op: ast.operator, left: Cell, right: Cell) -> Cell:
    name = NAMES[type(op)]
    a, b = left.constant, right.constant
    if a is not None and b is not None and name in _FOLDED and a.bit_length() <= _MAX_FOLDED_BITS and (
            isinstance(folded := fold(op, a, b), int)):
        return integer(graph, folded)
    result = graph.cell()
    _note_use(graph, name, left, right, result)

    def broadcast(array: Shape, other: Cell) -> None:
        is_widened = array.format not in ("d", "f") and (name == "truediv" or FLOAT in other.shapes)
        result.add(graph.array("ndarray", "d", array.dimensions) if is_widened else array)

    def from_left(shape: Shape) -> None:
        if shape.kind == "ndarray":
            broadcast(shape, right)
        elif shape.kind in NUMBERS:
            for other in right.shapes:
                if other.kind in NUMBERS:
                    result.add(_arithmetic(name, shape, other, a, b))
        elif shape.kind == "instance":
            graph.special(shape, f"__{name}__", Call((right,), {}, result))
        elif shape.parts:
            shape = graph.loosened(shape)
            result.add(shape)
            if name in ("add", "or", "xor") and not (shape.parts[0].pinned or shape.is_array):
                graph.items(right).into(shape.parts[0])
        elif shape is OPAQUE or shape.kind == "external":
            result.add(OPAQUE)

    def from_right(shape: Shape) -> None:
        if shape.kind == "ndarray":
            broadcast(shape, left)
        elif shape.kind in NUMBERS:
            for other in left.shapes:
                if other.kind in NUMBERS:
                    result.add(_arithmetic(name, other, shape, a, b))
        elif shape.kind == "instance":
            graph.special(shape, f"__r{name}__", Call((left,), {}, result))
        elif shape.parts and name in ("add", "mul"):
            result.add(graph.loosened(shape))
        elif (shape is OPAQUE or shape.kind == "external") and not any(other.parts for other in left.shapes):
            result.add(OPAQUE)

    left.watch(from_left)
    if b is None:
        right.watch(from_right)
    return result


def _note_use(graph: Objects, name: str, left: Cell, right: Cell, result: Cell) -> None:
    with_constant = left.constant is not None or right.constant is not None
    if name in ("lshift", "rshift") or (name in _BITWISE and with_constant) or (name == "mod" and right.constant == 2):
        graph.indices += (left, right)
    elif name == "truediv":
        graph.divisions.append((left, right, result))
    elif name == "pow":
        result.operands = (left,)
    else:
        result.operands = (left, right)
        graph.peers.append((left, right))


def _arithmetic(name: str, left: Shape, right: Shape, a: int | None, b: int | None) -> Shape:
    """`a` and `b` are the operands' values, where they are constants."""
    if left is COMPLEX or right is COMPLEX:
        return COMPLEX
    if INFINITY in (left, right) and FLOAT not in (left, right) and name in ("add", "sub", "mul"):
        return INFINITY
    if {left, right} & {FLOAT, INFINITY} or name == "truediv" or (name == "pow" and (b or 0) < 0):
        return FLOAT
    if left is BOOL and right is BOOL and name in _BITWISE:
        return BOOL
    if name == "rshift":
        return INT
    if name == "mod":
        return WORD if b == 2**64 else right if right in (WORD, BIGINT) else INT
    if name == "and":
        mask = left if a is not None else right if b is not None else min(left, right, key=_width)
        return mask if mask in (WORD, BIGINT) else INT
    if (name == "mul" and abs(a or b or 0) >= _HUGE_FACTOR) or (name == "lshift" and (b or 0) >= 63):
        return BIGINT
    widest = max(left, right, INT, key=_width)
    return BIGINT if widest is WORD and name not in (*_BITWISE, "floordiv") else widest


def _width(shape: Shape) -> int:
    return NUMBERS.index(shape.kind)
