"""Builtins that the Cython language gives a meaning of its own: on C values, or for want of a frame."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.ir.values import NOT_LITERAL, Value, literal_of
from autoc.compiler.lower import arithmetic, c_strings, displays, formatting, names, primitives, sequences, view_access
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, c_cast, coerce, instance_test, size_of, truth
from autoc.compiler.lower.facts import class_of
from autoc.compiler.lower.operators import spanning_type
from autoc.compiler.lower.storage import Cell, Slot
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import TypeSymbol
from autoc.compiler.semantics.types import BINT, Array, Complex, Float, Int, Number, Object

WITH_C_VALUES = frozenset({"min", "max", "abs", "len", "ord", "chr", "bool", "float", "str", "divmod", "hash"})
_COUNTS = {name: counts for counts, listed in {
    (0, 0): "list.reverse dict.clear dict.copy dict.keys dict.values dict.items set.pop set.clear",
    (0, 1): "bool dir float",
    (1, 1): "abs ascii bin callable chr hash hex len oct ord repr list.append list.extend set.add set.discard "
            "set.remove str.join bytes.join",
    (1, 2): "format iter next dict.get dict.pop dict.setdefault",
    (1, 3): "str.count str.find str.rfind str.startswith str.endswith bytes.startswith bytes.endswith",
    (2, 2): "delattr divmod hasattr isinstance issubclass list.insert",
    (2, 3): "getattr pow str.replace",
    (3, 3): "setattr"}.items() for name in listed.split()}
_RESULTS = {"repr": types.STR, "chr": types.STR, "sorted": types.LIST}
_HASH = Primitive("C hash", "ac_hash({0})", types.HASH.undeclared(63), "{r} == -1")
_GET_ATTRIBUTE = primitives.GET_ATTRIBUTE._replace(name="getattr()")
_FLOAT = Primitive("C float", "ac_float_of({0})", types.DOUBLE, "{r} == -1 && PyErr_Occurred()")
_ORD = Primitive("ord()", "ac_ordinal({0})", types.ORDINAL, NEGATIVE)


def check_count(name: str, node: ast.Call) -> None:
    """The number of arguments of a builtin function or method, where the Cython language knows it."""
    least, most = _COUNTS.get(name, (0, len(node.args)))
    if not least <= len(node.args) <= most:
        expected = f"{least} to {most}" if least < most else least
        raise Problem(node, f"{name}() takes {expected} argument{'s' * (most != 1)}, not {len(node.args)}")


def on_c_values(b: Builder, name: str, values: list[Value]) -> Value | None:
    """The result, if the call can do without objects, or without a search for a name."""
    if len(values) == 1:
        result = _on_one(b, name, values[0])
        return result and arithmetic.made_from(b, result, *values)
    if name == "getattr" and len(values) == 2 and type(named := literal_of(values[1])) is str and named.isidentifier():
        return b.call(_GET_ATTRIBUTE, box(b, values[0]), values[1], b.module.cache("AcAttributeCache"))
    if not values or not all(isinstance(value.type, Int | Float) for value in values):
        return None
    kind = spanning_type(values)
    if name == "divmod" and len(values) == 2 and not (b.gil and all(map(arithmetic.is_undeclared, values))):
        with b.directed(cdivision=False):  # that is for the operators alone
            parts = [arithmetic.binary(b, op, *values) for op in (ast.FloorDiv(), ast.Mod())]
        return displays.c_tuple_of(b, parts)
    if name not in ("min", "max") or not isinstance(kind, Number):
        return None
    best, *rest = (coerce(b, value, kind) for value in values)
    for value in rest:
        best = b.compute(f"{{1}} {'<' if name == 'min' else '>'} {{0}} ? {{1}} : {{0}}", kind, best, value)
    return arithmetic.made_from(b, best, *values)


def _on_one(b: Builder, name: str, value: Value) -> Value | None:
    kind, literal = value.type, literal_of(value)
    is_number = isinstance(kind, Number) and not types.is_character(kind)
    if name == "ord":
        if isinstance(literal, str | bytes) and len(literal) == 1:
            return number(ord(literal))
        is_code = types.is_character(kind) or (isinstance(kind, Int) and kind.bits == 8 and not kind.stands_in)
        return b.compute("{0}", types.ORDINAL, value) if is_code else b.call(_ORD, box(b, value))
    if name == "bool" and not (isinstance(kind, types.CppType) and kind.python_form):
        return b.compute("{0}[0] != 0", BINT, value) if c_strings.is_string(kind) else truth(b, value)
    if name == "hash":
        return b.call(_HASH, box(b, value))
    if name == "len":
        return _length(b, value)
    if literal is not NOT_LITERAL and not (name == "float" and b.inference.thorough):
        return None
    if name == "float" and is_number and not isinstance(kind, Complex):
        return c_cast(b, value, types.DOUBLE)
    if name == "float" and value.is_object and b.inference.thorough:
        return b.call(_FLOAT, value)
    if name == "abs" and is_number:
        return arithmetic.absolute(b, value)
    if name == "chr" and isinstance(kind, Int) and kind is not types.CHARACTER:
        b.check("{0} < 0 || {0} > 0x10FFFF", "ValueError", "chr() arg not in range(0x110000)", value)
        return box(b, b.compute("{0}", types.UCS4, value))
    return formatting.of_c_number(b, value) if name == "str" else None


def _length(b: Builder, value: Value) -> Value | None:
    kind = value.type
    if isinstance(kind, MemoryView):
        return view_access.length(b, value)
    if isinstance(kind, types.CppType) and kind.python_form not in ("", "tuple", "complex"):
        return b.compute("{0}.size()", types.LENGTH, value)
    if c_strings.is_string(kind):
        return c_strings.length(b, value)
    if isinstance(kind, Array) and kind.size is not None:
        return size_of(kind)
    if isinstance(kind, types.CTuple) or types.is_character(kind):
        return number(len(kind.items) if isinstance(kind, types.CTuple) else 1)
    return sequences.length(b, value)


def result_class(b: Builder, name: str, arguments: list[Value]) -> Object:
    """Of a call of a builtin. Plain Python code must allow for the subclass that __str__ may return."""
    classes = list(map(class_of, arguments))
    if name in ("str", "repr", "bytes") and not (b.inference.thorough or all(kind.exact for kind in classes[:1])):
        return types.OBJECT
    if name in ("abs", "min", "max") and classes and classes[0] is types.PY_INT:
        return types.PY_INT if all(kind is types.PY_INT for kind in classes) else types.OBJECT
    return _RESULTS.get(name) or types.PYTHON_TYPES.get(name, types.OBJECT)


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


def static_type_test(b: Builder, node: ast.Compare) -> Value | None:
    """`type(x) is cls`, for a class that we know."""
    match node:
        case ast.Compare(ast.Call(function, [subject], []), [ast.Is() | ast.IsNot() as op], [cls]) if (
                names.builtin_name(b, function) == "type" and not isinstance(subject, ast.Starred)
                and (kind := _class_of(b, cls))):
            test = "!" * isinstance(op, ast.IsNot) + instance_test(kind, True)
            return b.compute(test, BINT, as_object(b, subject))
    return None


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
