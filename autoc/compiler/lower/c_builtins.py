"""Builtins that the Cython language gives a meaning of its own: on C values, or for want of a frame."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import names, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, c_cast, coerce, instance_test, size_of, truth
from autoc.compiler.lower.operators import spanning_type
from autoc.compiler.lower.storage import Cell, Slot
from autoc.compiler.semantics import types
from autoc.compiler.semantics.symbols import TypeSymbol
from autoc.compiler.semantics.types import BINT, Array, Complex, Float, Int, Number, Object


def on_c_values(b: Builder, name: str, values: list[Value]) -> Value | None:
    """The result, if the call can do without objects."""
    first = values[0] if values else None
    if name in ("min", "max") and len(values) > 1 and all(isinstance(v.type, Int | Float) for v in values):
        kind = spanning_type(values)
        if not isinstance(kind, Number):
            return None
        best, *rest = (coerce(b, value, kind) for value in values)
        for value in rest:
            best = b.compute(f"{{1}} {'<' if name == 'min' else '>'} {{0}} ? {{1}} : {{0}}", kind, best, value)
        return best
    if first is None or len(values) > 1:
        return None
    kind, literal = first.type, literal_of(first)
    if name == "ord" and isinstance(literal, str | bytes) and len(literal) == 1:
        return number(ord(literal))
    if name == "bool":
        return truth(b, first)
    if literal is not NOT_LITERAL:
        return None
    if name == "len" and types.is_chars(kind):
        return b.compute("strlen((const char *){0})", types.LENGTH, first)
    if name == "len" and isinstance(kind, Array) and kind.size is not None:
        return size_of(kind)
    if name == "ord" and types.is_character(kind):
        return b.compute("{0}", types.LENGTH, first)
    if name == "float" and isinstance(kind, Int | Float) and not types.is_character(kind):
        return c_cast(b, first, types.DOUBLE)
    if name == "abs" and isinstance(kind, Int):
        return b.compute("{0} < 0 ? -{0} : {0}", types.promoted(kind), first)
    if name == "abs" and isinstance(kind, Float):
        return b.compute(f"fabs{'l' * (kind.rank > types.DOUBLE.rank)}({{0}})", kind, first)
    if name == "abs" and isinstance(kind, Complex):
        return b.compute("hypot(__real__ {0}, __imag__ {0})", kind.part, first)
    return None


def _class_of(b: Builder, node: ast.expr) -> Object | None:
    symbol = names.symbol_of(b, node)
    if isinstance(symbol, TypeSymbol):
        return symbol.type if isinstance(symbol.type, Object) and symbol.type.type_object else None
    return types.PYTHON_TYPES.get(names.builtin_name(b, node) or "")


def static_isinstance(b: Builder, node: ast.Call) -> Value | None:
    """Against types that we know, it tests the object's real type, so that a cast after it is safe."""
    subject, classes = node.args
    kinds = [_class_of(b, item) for item in (classes.elts if isinstance(classes, ast.Tuple) else [classes])]
    tests = [instance_test(kind, False) for kind in kinds if kind]
    if not kinds or len(tests) < len(kinds):
        return None
    return b.compute(" || ".join(tests), BINT, box(b, b.expression(subject)))


def local_names(b: Builder) -> Value:
    """What locals() gives."""
    if b.scope in b.class_names:
        return b.class_names[b.scope]
    if b.scope.frame.kind == "module":
        return names.GLOBALS
    made = b.call(primitives.NEW_DICT)
    for name, storage in names.visible_variables(b):
        if name.startswith("."):
            continue
        done = b.new_block()
        if isinstance(storage, Slot):
            value: Value = b.temp(types.OBJECT)
            load = ops.Load(value.temps()[0], storage.variable)
            load.quiet = True
            b.add(load)
            load.handler = done
        elif isinstance(storage, Cell) and isinstance(storage.type, Object):
            b.only_if(b.compute("PyCell_GET({0}) != NULL", BINT, storage.holder.load(b)), done)
            value = storage.load(b)
        else:
            value = box(b, storage.load(b))
        b.perform(primitives.PUT, made, b.constant(name), value)
        b.enter(done)
    return made


def frameless(b: Builder, name: str, node: ast.Call) -> Value | None:
    """The builtins that would look at the caller's frame."""
    if node.keywords or any(isinstance(argument, ast.Starred) for argument in node.args):
        return None
    if name == "globals" and not node.args:
        return names.GLOBALS
    if name in ("locals", "vars") and not node.args:
        return local_names(b)
    if name == "dir" and not node.args:
        return b.call(Primitive("dir", "ac_scope_sorted_keys({0})", types.LIST), local_names(b))
    if name in ("eval", "exec") and 1 <= len(node.args) <= 3:
        return evaluate(b, name, [box(b, b.expression(argument)) for argument in node.args])
    return None


def evaluate(b: Builder, name: str, arguments: list[Value]) -> Value:
    """`eval` or `exec`, with this function's namespaces for those that are left out or None."""
    source, given_globals, given_locals = [*arguments, *[b.constant(None)] * 2][:3]
    own_locals = local_names(b) if len(arguments) == 1 or literal_of(given_globals) is None else names.GLOBALS
    primitive = Primitive(name, "ac_scope_evaluate({0}, {1}, {2}, {3}, _M.globals, {4})")
    return b.call(primitive, names.load_global(b, name), source, given_globals, given_locals, own_locals)
