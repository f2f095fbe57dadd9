"""Straight-line code as expressions over the values at its start, so that it can be worked out for other trips."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import TRUE, Op
from autoc.compiler.ir.values import Const, Local, Place, Value, literal_of
from autoc.compiler.lower.arithmetic import division_of
from autoc.compiler.lower.windows import INDEX, WRAP, Element, size_of_item
from autoc.compiler.passes.loops.structure import is_call
from autoc.compiler.semantics.types import BINT, SSIZE, Array, Float, Int, Type

INPUT, PLAIN, LOAD = "input", "plain", "load"  # kinds of term; the others are those of `division_of`
_CAST = re.compile(r"\([A-Za-z_][\w ]*\)(?=[{(])")
_HARMLESS = re.compile(r"(?:[-+*/&|^~!<>=?:(){}\d ]|fabsf?\()*").fullmatch
_EFFECTS = re.compile(r"&\{|\+\+|--|(?<![=!<>])=(?!=)").search
_MATH_INSTRUCTIONS = ("sqrt", "sqrtf", "fabs", "fabsf")


class Opaque(Exception):
    """The code does something that terms cannot stand for."""


def uncast(code: str) -> str:
    return _CAST.sub("", code)


def is_real(kind: Type) -> bool:
    return isinstance(kind, Int | Float)


def is_arithmetic(op: Op) -> bool:
    """Whether it only computes a real number from others, and can neither fail nor trap."""
    if not isinstance(op, ops.Call) or op.handler or len(op.results) != 1 or division_of(op):
        return False
    if op.primitive.name == "call C":
        return op.primitive.pure and op.callee in _MATH_INSTRUCTIONS
    code = op.primitive.code
    return (op.primitive.name in ("c", "not") and not _EFFECTS(code) and bool(_HARMLESS(uncast(code)))
            and ("/" not in code or isinstance(op.results[0].type, Float))
            and all(is_real(value.type) for value in (*op.arguments, *op.results)))


class Term:
    """Equal terms of one `Terms` are one object. A load's parts are its data, then each position, stride and length."""

    def __init__(self, kind: str, code: str, type: Type, parts: tuple[Term, ...], source: Value | None) -> None:
        self.kind, self.code, self.type, self.parts, self.source = kind, code, type, parts, source
        self.inputs: frozenset[Value] = frozenset([source] if source else ()).union(*(part.inputs for part in parts))
        self.within: frozenset[Term] = frozenset([self]).union(*(part.within for part in parts))

    @property
    def literal(self) -> int | None:
        if self.kind == PLAIN and uncast(self.code) == "{0}" and isinstance(self.type, Int):
            inner = self.parts[0].literal
            return inner if inner is not None and self.type.holds(inner) else None
        known = literal_of(self.source) if self.source else None
        return known if isinstance(known, int) else None

    @property
    def axes(self) -> list[tuple[Term, Term, Term]]:
        return list(zip(self.parts[1::3], self.parts[2::3], self.parts[3::3], strict=True))


class Terms:
    def __init__(self) -> None:
        self._made: dict[object, Term] = {}

    def make(self, kind: str, code: str, type: Type, *parts: Term, source: Value | None = None) -> Term:
        identity = source.code if isinstance(source, Const) else getattr(source, "template", source)
        key = kind, code, type.declare(), parts, identity
        if key not in self._made:
            self._made[key] = Term(kind, code, type.qualified(False), parts, source)
        return self._made[key]

    def input(self, value: Value) -> Term:
        return self.make(INPUT, "", value.type, source=value)


class Walk:
    """What a path leaves in variables and items, and what must hold for it to be taken."""

    def __init__(self, terms: Terms, known: Mapping[Value, Term] | None = None, forwards: bool = False) -> None:
        """With `forwards`, an item that has been written is not read again, so different items must not overlap."""
        self.terms, self.forwards = terms, forwards
        self.values: dict[Value, Term] = dict(known or {})
        self.items: dict[Term, Term] = {}  # by the load that would read each
        self.loads: dict[Term, None] = {}
        self.conditions: list[Term] = []

    def term(self, value: Value) -> Term:
        if not isinstance(value, Place):
            return self.values.get(value) or self.terms.input(value)
        if not value.operands and value.template.startswith("_g"):
            return self.terms.input(value)
        load = self._load(value)
        return self.items.get(load, load) if self.forwards else load

    def _load(self, place: Place) -> Term:
        axes: list[Value] = []
        data: Value = place
        if isinstance(place, Element):
            data, *steps = place.operands
            axes = [part for axis in zip(steps[::2], steps[1::2], place.shape, strict=True) for part in axis]
        while isinstance(data, Place) and data.template == "{0}[{1}]" and isinstance(
                array := data.operands[0].type, Array) and isinstance(array.size, int):
            axes[:0] = data.operands[1], size_of_item(data.type), Const(str(array.size), SSIZE, array.size)
            data = data.operands[0]
        if not axes or not is_real(place.type):
            raise Opaque
        load = self.terms.make(LOAD, "", place.type, *map(self.term, [data, *axes]))
        self.loads[load] = None
        return load

    def _converted(self, value: Value, kind: Type) -> Term:
        term = self.term(value)
        if not is_real(kind) or not is_real(term.type):
            raise Opaque
        return term if term.type.declare() == kind.declare() else self.terms.make(PLAIN, "{0}", kind, term)

    def require(self, code: str, *values: Value) -> None:
        self.conditions.append(self.terms.make(PLAIN, code, BINT, *map(self.term, values)))

    def follow(self, path: Iterable[Op]) -> None:
        for op in path:
            if isinstance(op, ops.Write):
                place, value = op.arguments
                if isinstance(place, Local):
                    self.values[place] = self._converted(value, place.type)
                elif isinstance(place, Element):
                    self.items[self._load(place)] = self._converted(value, place.type)
                else:
                    raise Opaque
            elif isinstance(op, ops.Assign) or is_call(op, INDEX, WRAP):  # whoever loads must check the position
                self.values[op.results[0]] = self._converted(op.arguments[0], op.results[0].type)
            elif isinstance(op, ops.Call):
                self._call(op)
            elif not isinstance(op, ops.Terminator):
                raise Opaque

    def _call(self, op: ops.Call) -> None:
        primitive = op.primitive
        if primitive.name == "check" and primitive.fails == TRUE and not op.results:
            self.require(f"!({primitive.code})", *op.arguments)
        elif kind := division_of(op) or PLAIN * is_arithmetic(op):
            result, parts = op.results[0], map(self.term, op.arguments)
            if op.callee:
                self.values[result] = self.terms.make(kind, f"{op.callee}({{0}})", result.type, [*parts][1])
            else:
                self.values[result] = self.terms.make(kind, primitive.code, result.type, *parts)
        elif primitive.name != "poll":
            raise Opaque


def step_of(term: Term, variable: Value) -> int | None:
    """The constant that the term adds to an integer variable, if that is all it does."""
    if term.source is variable:
        return 0
    if term.kind != PLAIN or not (isinstance(term.type, Int) and isinstance(variable.type, Int)
                                  and term.type.bits >= variable.type.bits >= 32):
        return None
    code, inner = uncast(term.code), step_of(term.parts[0], variable)
    if inner is None or code == "{0}":
        return inner
    amount = term.parts[1].literal if code in ("{0} + {1}", "{0} - {1}") else None
    return None if amount is None else inner + (amount if "+" in code else -amount)


def slope_of(term: Term, steps: Mapping[Value, int], moving: frozenset[Value]) -> int | None:
    """How a position changes when the variables take these steps; None if only the running code can tell.

    It must be linear in all that is `moving`.
    """
    if not term.inputs & moving:
        return 0
    if not isinstance(term.type, Int) or term.type.bits < 32:
        raise Opaque
    if term.source:
        return steps.get(term.source, 0)
    code = uncast(term.code) if term.kind == PLAIN else ""
    if code == "{0} * {1}":
        varying, factor = term.parts[::-1] if term.parts[1].inputs & moving else term.parts
        if factor.inputs & moving:
            raise Opaque
        slope = slope_of(varying, steps, moving)
        return slope and factor.literal and slope * factor.literal
    signs = {"{0}": [1], "-{0}": [-1], "{0} + {1}": [1, 1], "{0} - {1}": [1, -1]}.get(code)
    if not signs:
        raise Opaque
    slopes = [slope_of(part, steps, moving) for part in term.parts]
    return None if None in slopes else sum(sign * (slope or 0) for sign, slope in zip(signs, slopes, strict=True))
