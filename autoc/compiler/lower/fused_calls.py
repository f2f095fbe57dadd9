"""Which copy of a fused function a piece of source means: by an index, by the arguments, or by a pointer's type.

Each answer is a rewritten node, in which `f` has become `f.f[int]`, or `x.m` has become `x.m[int]`.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import known, names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce, function_of
from autoc.compiler.lower.facts import class_of
from autoc.compiler.lower.typed import AIMED
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.fused import Family
from autoc.compiler.semantics.fused_types import is_same, spelling
from autoc.compiler.semantics.memoryviews import MemoryView, same_items
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol
from autoc.compiler.semantics.types import OBJECT, Complex, Extension, Float, Int, Number, Object, Type
from autoc.compiler.syntax import nodes

# What passing an argument costs. Fractions order the types within a step.
_IDENTICAL, _SAME, _WIDENED, _NARROWED, _OTHER_KIND, _BOXED, _UNBOXED = 0, 1, 4, 16, 64, 256, 1024


class _Use(NamedTuple):
    """A mention of a fused C function."""

    family: Family
    node: ast.Name | ast.Attribute
    is_method: bool
    has_receiver: bool

    @property
    def has_python_face(self) -> bool:
        return "cpdef" in self.family.node.modifiers

    def of(self, function: CFunction) -> ast.Attribute:
        outer = self.node.value if self.is_method and isinstance(self.node, ast.Attribute) else self.node
        return ast.copy_location(ast.Attribute(outer, function.name, ast.Load()), self.node)


def _use(b: Builder, node: ast.expr) -> _Use | None:
    if not isinstance(node, ast.Name | ast.Attribute):
        return None
    if isinstance(symbol := names.symbol_of(b, node), Family):
        return _Use(symbol, node, False, False)
    if not isinstance(node, ast.Attribute) or not (families := b.program.fused.get(b.scope.mangle(node.attr))):
        return None
    outer = names.symbol_of(b, node.value)
    if isinstance(outer, TypeSymbol):
        owner = outer.type
    elif outer is None or isinstance(outer, CGlobal):
        owner = known.unevaluated(b, node.value).type
    else:
        return None
    for base in owner.lineage() if isinstance(owner, Extension) else ():
        if base in families:
            return _Use(families[base], node, True, not isinstance(outer, TypeSymbol))
    return None


def _reaches_python(b: Builder, use: _Use) -> bool:
    return use.has_python_face and (use.is_method or use.family.home is b.program.namespace)


# By an index


def _index_types(b: Builder, index: ast.expr) -> list[Type] | None:
    items = index.elts if isinstance(index, ast.Tuple) else [index]
    kinds = [kind for item in items if not (isinstance(item, ast.Name) and names.binding_of(b, item.id))
             and (kind := b.resolver.maybe_type(item))]
    return kinds if len(kinds) == len(items) else None


def _by_index(b: Builder, use: _Use, index: ast.expr) -> CFunction | None:
    """None if only the running program can tell."""
    family, kinds = use.family, _index_types(b, index)
    if kinds is None:
        if _reaches_python(b, use):
            return None
        raise Problem(index, f"the fused function '{family.name}' can be indexed only with types")
    fitting = [function for function, members in family.members.items()
               if len(members) == len(kinds) and all(map(is_same, members, kinds))]
    if not fitting:
        raise Problem(index, f"'{family.name}' has no specialisation for {', '.join(map(spelling, kinds))}")
    spelled = list(map(spelling, kinds))
    return max(fitting, key=lambda function: list(map(spelling, family.members[function])) == spelled)


def indexed(b: Builder, node: ast.Attribute | ast.Subscript) -> ast.Attribute | ast.Subscript:
    """`f[T]` as a value. A function that Python can call is indexed when the program runs, with a signature."""
    if not isinstance(node, ast.Subscript) or not b.program.fused:
        return node
    if use := _use(b, node.value):
        function = _by_index(b, use, node.slice)
        if function and not _reaches_python(b, use):
            return use.of(function)
        kinds = use.family.members[function] if function else None
    else:
        is_def = getattr(node.value, "id", getattr(node.value, "attr", None)) in b.program.fused
        kinds = _index_types(b, node.slice) if is_def and not isinstance(node.slice, ast.Constant) else None
    if not kinds or all(isinstance(kind, Object) for kind in kinds):
        return node
    signature = ast.copy_location(ast.Constant("|".join(map(spelling, kinds))), node.slice)
    return ast.copy_location(ast.Subscript(node.value, signature, node.ctx), node)


def names_family(b: Builder, node: ast.expr) -> bool:
    """Whether it is `f` or `&f` of a fused function, whose meaning depends on the type that is wanted."""
    return bool(b.program.fused) and isinstance(names.symbol_of(b, getattr(node, "operand", node)), Family)


# By the arguments


def _number_kind(kind: Number) -> type:
    return Complex if isinstance(kind, Complex) else Float if isinstance(kind, Float) else Int


def _number_cost(source: Number, wanted: Number) -> float:
    if _number_kind(source) is not _number_kind(wanted):
        return _OTHER_KIND + isinstance(wanted, Complex) - wanted.rank / 10
    source = types.promoted(source)
    holds = wanted.rank >= source.rank
    oddness = 0.0
    if isinstance(source, Int) and isinstance(wanted, Int):
        holds = wanted.bits >= source.bits if wanted.signed == source.signed else (
            wanted.signed and wanted.bits > source.bits)
        oddness = (wanted.signed != source.signed) / 100 + (types.promoted(wanted).origin is not wanted.origin) / 50
    return oddness + (_WIDENED + abs(wanted.rank - source.rank) / 10 if holds else _NARROWED - wanted.rank / 10)


def _object_cost(source: Object, wanted: Type) -> float:
    if isinstance(wanted, Object):
        if not source.extends(wanted) or _view(wanted):
            return _UNBOXED
        depth = len(wanted.lineage()) if isinstance(wanted, Extension) else wanted is not OBJECT
        return _WIDENED + 1 / (1 + depth)
    if source is not OBJECT and results.boxed(wanted).same(source):
        return _SAME + 1 - (wanted.rank / 10 if isinstance(wanted, Number) else 0)
    return _UNBOXED


def _view(kind: Type) -> MemoryView | None:
    view = kind.buffer or kind if isinstance(kind, Object) else None
    return view if isinstance(view, MemoryView) else None


def _converts(b: Builder, value: Value, wanted: Type) -> bool:
    resume, gil = b.block, b.gil
    b.block, b.gil = b.new_block(), True
    try:
        coerce(b, value, wanted)
    except Problem:
        return False
    finally:
        b.block, b.gil = resume, gil
    return True


def _cost(b: Builder, value: Value, wanted: Type) -> float | None:
    """None if the value cannot be passed."""
    source, constant, wanted = types.decayed(value.type), literal_of(value), types.referent(wanted)
    if isinstance(constant, complex):
        source = types.COMPLEX[types.DOUBLE]
    elif source is types.INT and constant is not NOT_LITERAL:
        source = types.LONG
    elif isinstance(source, Int):
        source = source.nominal or source
    elif source is OBJECT:
        source = class_of(value)
    if not _converts(b, value, wanted):
        return None
    if is_same(source, wanted):
        return _IDENTICAL if spelling(source) == spelling(wanted.qualified(False)) else _SAME
    if (given := _view(source)) and (view := _view(wanted)):
        suits = given.ndim == view.ndim and same_items(given.item, view.item)
        return _WIDENED + (not given.item.same(view.item)) + (given.layout != view.layout) / 2 if suits else None
    if isinstance(source, Object):
        return _object_cost(source, wanted)
    if isinstance(wanted, Object):
        return _BOXED if wanted is OBJECT else _BOXED + (-1 if results.boxed(source).same(wanted) else 0.5)
    if isinstance(source, Number) and isinstance(wanted, Number):
        return _number_cost(source, wanted)
    return _NARROWED if wanted.same(types.VOID_POINTER) else _WIDENED


def _varying_arguments(b: Builder, use: _Use, node: ast.Call) -> dict[int, Value]:
    sample = next(iter(use.family.members))
    written = dict(enumerate(node.args, use.has_receiver and not sample.static))
    by_name = {keyword.arg: keyword.value for keyword in node.keywords}
    arguments = {index: written.get(index) or by_name.get(sample.type.parameters[index].name)
                 for index in use.family.positions}
    return {index: known.unevaluated(b, argument) for index, argument in arguments.items()
            if argument and not _use(b, argument)}


def _by_arguments(b: Builder, use: _Use, node: ast.Call) -> CFunction | None:
    """None if only the running program can tell. Literals count only where the other arguments leave a choice."""
    b.inference.observe()
    values = _varying_arguments(b, use, node)
    ranking: dict[tuple[float, float], list[CFunction]] = {}
    for function in use.family.members:
        totals = [0.0, 0.0]
        for index, value in values.items():
            if (cost := _cost(b, value, function.type.parameters[index].type)) is None:
                break
            totals[literal_of(value) is not NOT_LITERAL] += cost
        else:
            ranking.setdefault((round(totals[0], 6), round(totals[1], 6)), []).append(function)
    best = ranking[min(ranking)] if ranking else []
    if _reaches_python(b, use) and b.gil and (len(best) > 1 or any(class_of(v) is OBJECT for v in values.values())):
        return None
    if len(best) == 1:
        return best[0]
    name, given = use.family.name, ", ".join(str(value.type) for value in values.values())
    if not best:
        raise Problem(node, f"no specialisation of '{name}' takes ({given})")
    raise Problem(node, f"this call could mean {best[0].name} or {best[1].name}; add an index or a cast")


def resolved(b: Builder, node: ast.Call) -> ast.Call:
    """The call of the right copy, if the callee is a fused C function."""
    if not b.program.fused:
        return node
    callee = node.func
    use = _use(b, callee.value if isinstance(callee, ast.Subscript) else callee)
    if use is None or not use.family.members:
        return node
    if any(isinstance(argument, ast.Starred) for argument in node.args) or any(not key.arg for key in node.keywords):
        if _reaches_python(b, use):
            return node
        raise Problem(node, "a C function cannot be called with * or ** arguments")
    function = _by_index(b, use, callee.slice) if isinstance(callee, ast.Subscript) else _by_arguments(b, use, node)
    return ast.copy_location(ast.Call(use.of(function), node.args, node.keywords), node) if function else node


# By the type of a function pointer


def _aimed(b: Builder, node: ast.expr, kind: Type) -> Value | None:
    wanted = function_of(kind)
    use = _use(b, node.operand if isinstance(node, nodes.CAddress) else node) if wanted and b.program.fused else None
    if use is None or wanted is None:
        return None
    for function in use.family.members:
        if function.type.same(wanted):
            return b.expression(use.of(function))
    raise Problem(node, f"no specialisation of '{use.family.name}' has the type '{kind}'")


AIMED[ast.Name] = AIMED[ast.Attribute] = AIMED[nodes.CAddress] = _aimed
