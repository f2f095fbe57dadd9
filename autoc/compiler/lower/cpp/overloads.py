"""Which overload a call means, and what the parameters of a function template stand for.

Arguments are then converted to exactly the chosen parameters, so that the C++ compiler makes the same choice.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import c_strings
from autoc.compiler.lower.coerce import assignable, can_box
from autoc.compiler.lower.cpp.values import lvalue_of
from autoc.compiler.lower.facts import class_of
from autoc.compiler.semantics import types
from autoc.compiler.semantics.cpp_classes import CONSTRUCTOR, Candidate, CppClass, Opaque, Placeholder, is_dependent
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import CppType, Float, Function, Int, Number, Object, Pointer, Reference, Type

# What passing an argument costs. Fractions order the choices within a step.
_EXACT, _RESPELLED, _WIDENED, _NARROWED, _OTHER_KIND, _FROM_PYTHON, _CONSTRUCTED, _ELLIPSIS = 0, 1, 2, 4, 8, 16, 32, 64

_SEQUENCES = ("list", "tuple", "set", "frozenset", "range", "bytes", "bytearray", "dict")
_PYTHON_SOURCES = {"bytes": ("bytes", "bytearray", "str"), "complex": ("complex", "float", "int"), "dict": ("dict",),
                   "list": _SEQUENCES, "set": _SEQUENCES, "tuple": ("tuple", "list")}
_ITERATOR = "Input"  # what the declarations of containers call that template parameter
_WRAPPERS = {f"std::{name}" for name in ("any", "atomic", "complex", "function", "optional", "string", "string_view")}


class Choice(NamedTuple):
    candidate: Candidate
    type: Function
    values: list[Value]  # in the order of the parameters
    cost: float


def _number_cost(source: Number, kind: Number, literal: object) -> float | None:
    if source.same(kind):
        return _EXACT if source.alias == kind.alias else _RESPELLED
    if not assignable(source, kind):
        return None
    if isinstance(source, Int) and isinstance(kind, Int):
        if types.is_bool(kind) or isinstance(kind, types.Enum):
            return _OTHER_KIND + 1
        if (source.bits, source.signed) == (kind.bits, kind.signed):
            return _RESPELLED + 0.5
        holds = kind.holds(literal) if isinstance(literal, int) else (
            kind.bits > source.bits and kind.signed >= source.signed)
        if holds and kind.bits >= 32:
            return _WIDENED + kind.rank / 10 + (not kind.signed) / 2
        return _NARROWED + 1 - kind.rank / 10
    if type(source) is type(kind):
        return _WIDENED + kind.rank / 10 if kind.rank > source.rank else _NARROWED + 1 - kind.rank / 10
    return _OTHER_KIND + (kind.origin is not types.DOUBLE) / 2


def _object_cost(value: Value, kind: Type) -> float | None:
    """The class of an untyped object is unknown, so the parameter that loses least is the best."""
    literal, known = literal_of(value), class_of(value)
    name = known.name if known.exact else ""
    if isinstance(kind, Object):
        return _EXACT if value.type.same(kind) else _WIDENED if known.extends(kind) else (
            None if known.exact and literal is not None else _NARROWED)
    if literal is None:
        return None
    if isinstance(kind, CppType):
        if not can_box(kind) or (name and name not in _PYTHON_SOURCES[kind.python_form]):
            return None
        return _FROM_PYTHON + (0 if kind.python_form == "bytes" else 3)
    if c_strings.is_string(kind):
        whole = isinstance(literal, str | bytes) and 0 not in (literal if isinstance(literal, bytes) else
                                                               map(ord, literal))
        return _WIDENED if whole else _FROM_PYTHON + 1 if name in ("", *_PYTHON_SOURCES["bytes"]) else None
    if types.is_bool(kind):
        return _FROM_PYTHON + (0 if name == "bool" else 5)
    if isinstance(kind, Int) and isinstance(literal, str | bytes):
        return _FROM_PYTHON + 2 + kind.rank / 10 if len(literal) == 1 else None
    if isinstance(kind, Number):
        fitting = ("bool", "int", "float", "complex")[:2 if isinstance(kind, Int) else 3 + (type(kind) is not Float)]
        is_natural = not name or (name == "float") == isinstance(kind, Float)
        worth = 7 if kind.origin is types.DOUBLE else min(kind.rank, 4.5) + getattr(kind, "signed", 0) / 2
        return _FROM_PYTHON + 3 + (not is_natural) - worth / 10 if not name or name in fitting else None
    return _FROM_PYTHON + 4 if isinstance(kind, types.Struct) and can_box(kind) else None


def is_view_of(kind: Type, source: Type) -> bool:
    return (kind.origin.c_name, source.origin.c_name) == ("std::string_view", "std::string")


def can_refer(reference: Reference, kind: Type) -> bool:
    return kind.same(reference.target) or (isinstance(kind, CppType) and kind.extends(reference.target))


def _standard_cost(value: Value, kind: Type) -> float | None:
    source = value.type
    if isinstance(source, types.Void):
        return None
    if isinstance(kind, Opaque) and not isinstance(kind, Placeholder) and not value.is_object:
        return _EXACT if source.same(kind) else _OTHER_KIND  # a default template argument; C++ will judge
    if isinstance(source, Object):
        return _object_cost(value, kind)
    if isinstance(kind, Object):
        return _FROM_PYTHON + 6 if can_box(source) and not isinstance(kind, MemoryView) else None
    if isinstance(source, CppType):
        return _EXACT if source.same(kind) else _WIDENED if source.extends(kind) else (
            _OTHER_KIND if is_view_of(kind, source) else None)
    if isinstance(kind, CppType):
        is_pair = isinstance(source, types.CTuple) and kind.python_form == "tuple" and len(source.items) == 2
        return _OTHER_KIND if is_pair or (kind.python_form == "bytes" and types.is_chars(source)) else None
    if isinstance(source, Number) and isinstance(kind, Number):
        return _number_cost(source, kind, literal_of(value))
    if not assignable(source, kind):
        return None
    pointer = types.decayed(source)
    if not isinstance(pointer, Pointer) or not isinstance(kind, Pointer):
        return _EXACT if source.same(kind) else _OTHER_KIND + 2
    if types.is_null(kind):
        return _EXACT if types.is_null(source) else None
    if pointer.target.const and not kind.target.const:
        return _NARROWED
    return (_EXACT if pointer.same(kind) else _WIDENED + isinstance(kind.target, types.Void)) + (
        kind.target.const != pointer.target.const) / 4


def cost_of(value: Value, parameter: Type, constructing: bool = True) -> float | None:
    """None if the argument does not fit. C++ makes at most one conversion through a constructor."""
    kind = types.referent(parameter)
    cost = _standard_cost(value, kind)
    if cost is None and constructing and isinstance(kind, CppClass):
        through = conversion(value, kind)
        cost = _CONSTRUCTED + through.cost / 8 if through else _ELLIPSIS - 1 if kind.is_namesake(value.type) else None
    if cost is None or not isinstance(parameter, Reference):
        return cost if cost is None else cost + 0.05
    is_lvalue = lvalue_of(value) is not None and cost <= _WIDENED
    if parameter.rvalue:
        return cost if not is_lvalue else None if isinstance(kind, CppType) else cost + 0.5
    if kind.const:
        return cost + 0.05 * (not value.type.const)
    return cost + (0.2 if not is_lvalue else 0.4 if value.type.const else 0)


def best_namesake(last: CFunction, values: Sequence[Value]) -> CFunction:
    """Of external C functions. The last one wins unless another fits better."""
    def cost(function: CFunction) -> float:
        parameters = function.type.parameters
        costs = [cost_of(value, parameter.type) for value, parameter in zip(values, parameters, strict=False)]
        fits = None not in costs and (len(costs) == len(parameters)) and (
            len(values) == len(parameters) or function.type.varargs)
        return sum(filter(None, costs)) if fits else math.inf

    return min((last, *last.namesakes), key=cost)


def conversion(value: Value, kind: CppClass) -> Choice | None:
    """The constructor or assignment that makes an object of this class from one value."""
    for name in (CONSTRUCTOR, "operator="):
        if choices := [each for each in viable(kind.methods(name), [value], constructing=False)
                       if not _is_explicit(each, kind)]:
            return choices[0]
    return None


def _is_explicit(choice: Choice, kind: CppClass) -> bool:
    """The standard library does not convert a count, a seed or a pointer to be owned. Only C++ knows other classes."""
    parameters, declaration = choice.type.parameters, kind.declaration
    if choice.candidate.node.name != CONSTRUCTOR or not parameters or not declaration.is_shipped:
        return False
    taken = parameters[0].type
    return isinstance(taken, Number | Pointer) and not types.is_null(taken) and declaration.c_name not in _WRAPPERS


def deduced_type(value: Value, candidate: Candidate) -> Type:
    """As in Cython, only a plain function takes 0 for a long. So `accumulate(first, last, 0)` sums in one."""
    literal = literal_of(value)
    if isinstance(literal, bytes):
        return types.CONST_CHARS
    if isinstance(literal, complex):
        return types.COMPLEX[types.DOUBLE]
    kind = types.decayed(value.type)
    is_function = (not candidate.owner or candidate.static) and not candidate.node.name.startswith("operator")
    if is_function and type(literal) is int and type(kind) is Int and kind.bits == 32:
        return types.LONG if kind.signed else types.ULONG
    return types.declared(kind) if isinstance(kind, Number) else kind


def _deduce(pattern: Type, actual: Type, found: dict[str, Type], fixed: set[str]) -> None:
    if isinstance(pattern, Placeholder):
        name, earlier = pattern.c_name, found.get(pattern.c_name)
        actual = actual.qualified(False) if pattern.const else actual
        if name not in fixed and isinstance(earlier, Number) and isinstance(actual, Number):
            found[name] = types.wider(earlier, actual).qualified(False)
        found.setdefault(name, actual)
    elif isinstance(pattern, Pointer | Reference) and isinstance(actual, Pointer | Reference):
        _deduce(pattern.target, actual.target, found, fixed)
    elif isinstance(pattern, Function) and isinstance(actual, Function):
        _deduce(pattern.returns, actual.returns, found, fixed)
        for first, second in zip(pattern.parameters, actual.parameters, strict=False):
            _deduce(first.type, second.type, found, fixed)
    elif isinstance(pattern, CppClass) and isinstance(actual, CppClass):
        for base in actual.lineage():
            if base.declaration.c_name == pattern.declaration.c_name:
                for pair in zip(pattern.arguments, base.arguments, strict=False):
                    _deduce(*pair, found, fixed)
        if pattern.declaration.outer and actual.declaration.outer:
            _deduce(pattern.declaration.outer, actual.declaration.outer, found, fixed)


def _signature(candidate: Candidate, values: Sequence[Value], explicit: Sequence[Type]) -> Function:
    if not candidate.templates:
        return candidate.pattern
    found = dict(zip(candidate.templates, explicit, strict=False))
    pairs = list(zip(candidate.pattern.parameters, values, strict=False))
    # Literals and objects adapt to what the C values have settled.
    for rank in range(3):
        fixed = set(found)
        for parameter, value in pairs:
            if rank == (2 if value.is_object else literal_of(value) is not NOT_LITERAL):
                pattern = parameter.type
                keeps_const = isinstance(pattern, Reference) and not pattern.rvalue and value.type.const
                _deduce(types.referent(pattern), deduced_type(value, candidate).qualified(keeps_const), found, fixed)
    kind = candidate.signature(found)
    for index, (parameter, value) in enumerate(pairs):
        pattern = parameter.type
        if isinstance(pattern, Reference) and pattern.rvalue and isinstance(pattern.target, Placeholder) and (
                pattern.target.c_name in candidate.templates and lvalue_of(value)):  # it forwards an lvalue
            bound = types.referent(kind.parameters[index].type).qualified(value.type.const)
            kind.parameters[index] = parameter._replace(type=Reference(bound))
    return kind


def _in_order(candidate: Candidate, values: Sequence[Value], keywords: Sequence[str]) -> list[Value] | None:
    """The last values are those of the keywords."""
    count = len(values) - len(keywords)
    named = dict(zip(keywords, values[count:], strict=True))
    wanted = [parameter.name or "" for parameter in candidate.written.params[count:len(values)]]
    return [*values[:count], *map(named.__getitem__, wanted)] if set(wanted) == set(named) else None


def viable(candidates: Sequence[Candidate], values: Sequence[Value], keywords: Sequence[str] = (),
           explicit: Sequence[Type] = (), const: bool = False, constructing: bool = True) -> list[Choice]:
    """The overloads that fit, the best first. `const` is about the receiver."""
    found, fault = [], None
    for candidate in candidates:
        ordered = _in_order(candidate, values, keywords) if candidate.takes(len(values)) else None
        if ordered is None or len(explicit) > len(candidate.templates):
            continue
        try:
            kind = _signature(candidate, ordered, explicit)
        except Problem as problem:  # as in C++, the others may still do
            fault = fault or problem
            continue
        costs = [cost_of(value, parameter.type, constructing)
                 for value, parameter in zip(ordered, kind.parameters, strict=False)]
        costs += [_ELLIPSIS] * (len(ordered) - len(costs))
        forwarding = sum(isinstance(each.type, Reference) and each.type.rvalue and is_dependent(each.type)
                         for each in candidate.pattern.parameters)  # these take anything, so they say least
        if None not in costs and _can_hold(candidate, kind) and _has_iterators(candidate, kind) and not (
                candidate.templates and _is_unsettled(kind.returns, candidate)):
            extra = 0.1 * forwarding + 0.02 * bool(candidate.templates) + 0.01 * (candidate.written.const != const)
            found.append(Choice(candidate, kind, ordered, sum(filter(None, costs)) + extra))
    if fault and not found:
        raise fault
    return sorted(found, key=lambda choice: choice.cost)


def _has_iterators(candidate: Candidate, kind: Function) -> bool:
    """Else a standard container's range would take a count and an item, and convert the item to the count's type."""
    return not (candidate.owner and candidate.owner.declaration.is_shipped and _ITERATOR in candidate.templates and any(
        isinstance(written.type, Placeholder) and isinstance(actual.type, Number | Object)
        for written, actual in zip(candidate.pattern.parameters, kind.parameters, strict=True)))


def _can_hold(candidate: Candidate, kind: Function) -> bool:
    """std::function takes only what it can call, which its declaration has no way to say."""
    owner = candidate.owner
    if not (candidate.templates and owner and owner.declaration.c_name == "std::function"
            and owner.declaration.is_shipped):
        return True
    wanted, given = owner.arguments[0], getattr(kind.parameters[0].type, "target", None)
    if not isinstance(wanted, Function) or not isinstance(given, Function):
        return not isinstance(wanted, Function) or given is None or is_dependent(given)
    pairs = [(one.type, other.type) for one, other in zip(wanted.parameters, given.parameters, strict=False)]
    pairs += [] if isinstance(wanted.returns, types.Void) else [(given.returns, wanted.returns)]
    return len(wanted.parameters) == len(given.parameters) and all(
        _may_convert(types.referent(source), types.referent(target)) for source, target in pairs)


def _may_convert(source: Type, target: Type) -> bool:
    """C++ judges its own classes."""
    if isinstance(source, types.Void):
        return False
    if isinstance(source, CppType) or isinstance(target, CppType):
        return True
    if isinstance(source, Object) or isinstance(target, Object):
        return all(isinstance(each, Object | Pointer) for each in (source, target))  # PyObject * to C++
    return assignable(source, target)


def _is_unsettled(returns: Type, candidate: Candidate) -> bool:
    return is_dependent(returns) and not (candidate.owner and is_dependent(candidate.owner)) and (
        str(returns) == str(candidate.pattern.returns))


def best(name: str, candidates: Sequence[Candidate], choices: list[Choice], values: Sequence[Value]) -> Choice:
    given = ", ".join(str(value.type) for value in values)
    if not choices:
        listed = "; ".join(map(str, [each for each in candidates if each.takes(len(values))] or candidates))
        raise Problem(None, f"no '{name}' takes ({given}); there is {listed}")
    first = choices[0]
    for other in choices[1:]:
        for value, one, two in zip(first.values, first.type.parameters, other.type.parameters, strict=False):
            kinds = {type(types.referent(parameter.type)) for parameter in (one, two)}
            if value.type is types.OBJECT and literal_of(value) is NOT_LITERAL and kinds == {Int, Float} and (
                    other.cost - first.cost < 1):
                raise Problem(None, f"a Python object suits both {first.candidate} and {other.candidate}; cast it")
    return first
