"""Where a place lies, and so whether a store to one can change what is read from another."""

from __future__ import annotations

import re

from autoc.compiler.ir.values import Local, Place, Value
from autoc.compiler.lower.windows import Element
from autoc.compiler.passes.loops.structure import ITEM
from autoc.compiler.semantics.types import Array, Extension, Pointer, Reference, Struct

_IS_MEMBER = re.compile(r"(\{0\}\.|\{0\}->|\(\([\w ]+ \*\)\{0\}\)->)\w+").fullmatch


def is_attribute(place: Value) -> bool:
    return isinstance(place, Place) and place.template.startswith("((struct _o") and len(place.operands) == 1


def is_global(place: Value) -> bool:
    """One of the module's own."""
    return isinstance(place, Place) and not place.operands and place.template.startswith("_g")


def is_volatile(place: Value) -> bool:
    return "volatile" in place.type.declare()


def struct_of(place: Value) -> Struct | Extension | None:
    """What it is a member of."""
    if not (isinstance(place, Place) and _IS_MEMBER(place.template)):
        return None
    owner = place.operands[0].type
    struct = (owner.target if isinstance(owner, Pointer | Array) else owner).origin
    return struct if isinstance(struct, Struct | Extension) else None


def _holder(place: Value) -> Value | None:
    """The struct or array that it is a part of, unless a pointer leads to it."""
    if not isinstance(place, Place) or not place.operands:
        return None
    is_part = isinstance(place.operands[0].type, Array) if place.template == ITEM else (
        place.template.startswith("{0}.") and struct_of(place))
    return place.operands[0] if is_part else None


def variable_of(place: Value) -> Value | None:
    """The local, global or attribute that it is or lies in."""
    if (isinstance(place, Local) and not isinstance(place.type, Reference)) or is_attribute(place) or is_global(place):
        return place
    return (holder := _holder(place)) and variable_of(holder)


def pointer_to(place: Value) -> Value | None:
    """The pointer that it is reached by. For an item of a memoryview, that to the first."""
    if holder := _holder(place):
        return pointer_to(holder)
    if isinstance(place, Place) and (isinstance(place, Element) or place.template == ITEM or struct_of(place)):
        return place.operands[0] if isinstance(place.operands[0].type, Pointer) else None
    return None


def may_overlap(stored: Value, read: Value) -> bool:
    """Their types do not tell, since a cast can make a pointer lead anywhere."""
    one, other = variable_of(stored), variable_of(read)
    if isinstance(one, Place) and isinstance(other, Place):
        return one.template == other.template
    return one is other or not (one and other)
