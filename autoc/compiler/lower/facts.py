"""What lowering knows about a value, beside its type."""

from __future__ import annotations

from autoc.compiler.ir.values import NOT_LITERAL, Value, View, literal_of
from autoc.compiler.semantics import results
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.types import OBJECT, PYTHON_TYPES, Extension, Number, Object, Type


class Inferred(View):
    """An object whose class we worked out. Nobody declared it, so a misuse fails when the code runs, as in Python."""

    preferred: Type | None = None  # what an undeclared variable converts it to


class UndeclaredFloat(View):
    """A C double that stands for a Python float, since nobody declared it. An integer says so by its `span`."""


class Count(View):
    """The number that `enumerate` gives an item."""


class Ephemeral(View):
    """A pointer into an object that is gone by the end of the statement."""


class BoundMethod(View):
    """A C method that is not called: its function as a C value, but a bound method as an object."""

    receiver: Value


def inferred(value: Value, kind: Type, never_none: bool = False) -> Value:
    return value if kind is OBJECT else Inferred(value, kind, never_none)


def preferring(value: Value, kind: Type) -> Value:
    view = Inferred(value, value.type)
    view.preferred = kind
    return view


def class_of(value: Value) -> Object:
    """The class that a value has, or would have as an object."""
    literal = literal_of(value)
    if value.type is OBJECT and literal is not NOT_LITERAL:
        return PYTHON_TYPES.get(type(literal).__name__, OBJECT)
    return results.boxed(value.type)


def has_c_members(kind: Type) -> bool:
    """Whether a plain object could not stand for such a value, or for a part of it."""
    if isinstance(kind, Object) and not isinstance(kind, Extension | MemoryView):
        return any(map(has_c_members, kind.arguments))
    return not isinstance(kind, Number)
