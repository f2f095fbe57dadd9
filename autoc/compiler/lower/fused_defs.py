"""Fused functions that Python can call: the function object over the copies, and the tests that choose among them."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import definitions, names, ufuncs, windows
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import build_tuple, instance_test
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.fused import FusedDef, Selection
from autoc.compiler.semantics.fused_types import Shared
from autoc.compiler.semantics.memoryviews import MemoryView, has_buffer
from autoc.compiler.semantics.program import unsupported
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import BINT, INT, OBJECT, Extension, Number, Object, Type
from autoc.compiler.syntax import nodes

__all__ = ["ufuncs"]  # importing it registers its lowering
_NEW_FUSED = Primitive("fused function", "ac_fused_new({0}, {1}, {2})")
_DECORATED = Primitive("decorated fused function", "ac_fused_decorated({0})", None, ops.NEGATIVE)
_ONLY_FOR_SLOTS = ("__cinit__", "__richcmp__", "__getbuffer__", "__releasebuffer__")


@lowers(Shared)
def shared_default(b: Builder, node: Shared) -> Value:
    evaluated: Value | None = vars(node).get("evaluated")
    return evaluated or b.expression(node.value)


def _c_copies(b: Builder, node: FusedDef) -> list[CFunction]:
    """Their Python faces are left in their variables, and under no name."""
    found = []
    for made in node.copies:
        b.statements([made])
        symbol = b.owner.methods[made.name] if b.owner else b.namespace.symbols[made.name]
        assert isinstance(symbol, CFunction)
        names.unbind(b, made.name)
        found.append(symbol)
    return found


@lowers(FusedDef)
def fused_statement(b: Builder, node: FusedDef) -> None:
    selector = node.selector
    settings, decorators = definitions.split_decorators(b, selector.decorator_list)
    in_extension = isinstance(b.scope.node, nodes.CClassDef)
    if in_extension and selector.name in _ONLY_FOR_SLOTS:
        raise unsupported(node, f"fused parameters of {selector.name} are")
    unbound = any(isinstance(each, ast.Name) and each.id in ("staticmethod", "classmethod") for each in decorators)
    self_type = b.owner if in_extension and not unbound else None

    def make() -> Value:
        for default in (*selector.args.defaults, *selector.args.kw_defaults):
            if isinstance(default, Shared):
                vars(default)["evaluated"] = b.expression(default.value)
        chooser = definitions.function_object(b, selector, settings | {"annotation_typing": False})
        copies: list[Value] = [definitions.function_object(b, made, settings, self_type) for made in node.copies
                               if not isinstance(made, nodes.CFunctionDef)]
        variables = [] if copies else [b.module.variable(OBJECT, symbol) for symbol in _c_copies(b, node)]
        function = b.call(_NEW_FUSED, chooser, b.constant(tuple(node.signatures)),
                          build_tuple(b, copies or [b.read(variable) for variable in variables]))
        for variable in variables:  # a cpdef method is overridden when its name gives anything else
            b.add(ops.Write(variable, function))
        return function

    made = definitions.decorated(b, decorators, make)
    if decorators:
        b.perform(_DECORATED, made)
    names.store(b, selector.name, made)


def _precedence(kind: Type) -> float:
    """Lower is tried first: the biggest numbers, the most derived classes, memoryviews, and `object` last."""
    if has_buffer(kind):
        return -100 if isinstance(kind, Extension) else 1.5
    if isinstance(kind, Number):
        return -kind.rank
    if isinstance(kind, Extension):
        return -len(kind.lineage())
    return 2 if kind is OBJECT else 1


def _test(b: Builder, value: Value, kind: Type, glance: Value) -> Value:
    if kind is OBJECT:
        return number(1, BINT)
    if isinstance(kind, MemoryView):
        return b.compute("{0} || {1} == Py_None", BINT, windows.fits(b, value, kind, glance), value)
    if isinstance(kind, Object):
        is_instance = b.compute(instance_test(kind, kind.exact) if kind.type_object else "1", BINT, value)
        if isinstance(kind.buffer, MemoryView):
            fits = windows.fits(b, value, kind.buffer, glance)
            return b.compute("({0} && {1}) || {2} == Py_None", BINT, is_instance, fits, value)
        return is_instance
    python_class = types.BYTES if types.is_chars(kind) else results.boxed(kind)
    if isinstance(kind, types.Enum):
        python_class = types.PY_INT
    elif isinstance(kind, types.Struct) and python_class is OBJECT:
        python_class = types.DICT
    return number(0, BINT) if python_class is OBJECT else b.compute(instance_test(python_class, False), BINT, value)


@lowers(Selection)
def selection(b: Builder, node: Selection) -> Value:
    total = b.copy(number(0))
    for argument, kinds, witness in zip(node.arguments, node.candidates, node.witnesses, strict=True):
        value, done = b.expression(argument), b.new_block()
        glance = windows.new_glance(b)  # only one of the two can be a buffer
        # An int suits every integer type, so a buffer of the same fused type has its say first.
        for heard in (witness, None) if witness else (None,):
            for index, kind in sorted(enumerate(kinds), key=lambda pair: _precedence(pair[1])):
                other = b.new_block()
                b.only_if(_test(b, value, kind, glance), other)
                if heard:
                    buffer = b.expression(ast.copy_location(ast.Name(heard[0], ast.Load()), argument))
                    b.only_if(_test(b, buffer, heard[1][index], glance), other)
                b.add(ops.Assign(total, b.compute(f"{{0}} * {len(kinds)} + {index}", INT, total)))
                b.goto(done, other)
        b.check("1", "TypeError", "No matching signature found")
        b.enter(done)
    return total
