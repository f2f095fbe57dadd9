"""The data members of C++ objects, and their subscripts."""

from __future__ import annotations

import ast
import builtins

from autoc.compiler.ir.values import Place, Value
from autoc.compiler.lower import access
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import can_box, coerce, field_of, lasting, write
from autoc.compiler.lower.cpp import calls, containers, overloads, values
from autoc.compiler.lower.cpp.overloads import Choice
from autoc.compiler.semantics import hints, types
from autoc.compiler.semantics.cpp_classes import CppClass
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import CppType, Reference

# These would change a Python copy that is then thrown away.
_MUTATORS = frozenset(
    "add append clear discard extend insert pop popitem remove reverse setdefault sort update".split())


def attribute(owner: Value, name: str) -> access.Target | None:
    """None if the attribute is one of the Python object that the value converts to."""
    kind = calls.class_of(owner.type)
    if kind and (field := kind.field(name)):
        place = field_of(values.as_returned(owner), field)
        place.type = place.type.qualified(True) if kind.const and not place.is_object else place.type
        return access.Memory(place)
    if kind and kind.methods(name):
        raise Problem(None, f"the C++ method '{name}' can only be called")
    if isinstance(owner.type, CppType) and can_box(owner.type) and (
            owner.type.python_form == "bytes" or (hasattr(vars(builtins)[owner.type.python_form], name)
                                                  and name not in _MUTATORS)):
        return None
    known = [member for base in kind.lineage() for member in base.declaration.members] if kind else []
    raise Problem(None, f"'{kind or owner.type}' has no member '{name}'{hints.for_name(name, known)}")


class Subscript(access.Target):
    def __init__(self, b: Builder, container: Value, choice: Choice) -> None:
        self.choice, self.operands = choice, [container, *calls.passed(b, choice)]
        self.type = types.referent(choice.type.returns)
        self.found: Value | None = None

    def load(self, b: Builder) -> Value:
        value = calls.run(b, self.choice, "{0}[{1}]", self.operands)
        if self.type.alias != "bool":  # that of a vector is a proxy
            self.found = values.lvalue_of(value)
        return value

    def store(self, b: Builder, value: Value) -> None:
        if self.type.const or not isinstance(self.choice.type.returns, Reference | CppType):
            raise Problem(None, f"cannot assign through an operator[] that returns '{self.choice.type.returns}'")
        if self.found or not isinstance(self.type, types.Number):
            write(b, self.found or values.lvalue_of(loaded := self.load(b)) or loaded, value)
        else:
            values.perform(b, "{0}[{1}] = {2}", [*self.operands, lasting(coerce(b, value, self.type))],
                           self.choice.type.throws)


def item(b: Builder, container: Value, node: ast.Subscript) -> access.Target | None:
    """None if the subscript is one of the Python object that the value converts to."""
    kind, index = container.type, node.slice
    candidates = kind.methods("operator[]") if isinstance(kind, CppClass) else []
    if not isinstance(kind, CppClass) or not candidates or isinstance(index, ast.Slice):
        if can_box(kind) and isinstance(node.ctx, ast.Load):
            return None
        raise Problem(None, f"'{kind}' has no operator[]" + " for slices" * bool(candidates))
    key = calls.argument(b, candidates, 0, index)
    choices = overloads.viable(candidates, [key], const=kind.const)
    choice = overloads.best(f"{kind}.operator[]", candidates, choices, [key])
    returns = choice.type.returns
    if containers.is_contiguous(kind) and isinstance(returns, Reference) and not choice.type.throws:
        element = returns.target.qualified(returns.target.const or (kind.const and "span" not in kind.c_name))
        return access.Memory(Place("{0}[{1}]", (container, *calls.passed(b, choice)), element))
    return Subscript(b, container, choice)
