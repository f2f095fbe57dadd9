"""Calls. A builtin or a method with a row in `fast_paths` gets a quick arm beside the generic call."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Place, Value
from autoc.compiler.lower import (
    access,
    c_builtins,
    c_calls,
    casts,
    cpp,
    fast_paths,
    fused_calls,
    known,
    methods,
    names,
    primitives,
    typed,
    view_access,
)
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, build_dict, c_cast, function_of, none_check
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.displays import build_list
from autoc.compiler.lower.facts import Inferred, class_of, inferred
from autoc.compiler.lower.fast_paths import Row
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.lower.operators import flag
from autoc.compiler.lower.storage import storage_of
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.constants import UNKNOWN, constant_items
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Special, TypeSymbol
from autoc.compiler.semantics.types import BINT, INT, OBJECT, Extension
from autoc.compiler.syntax import nodes

NEED_A_FRAME = frozenset({"locals", "vars", "dir", "eval", "exec"})
_SOLE_KEYWORDS = Primitive("merge keywords", "ac_sole_keywords({0}, {1})")
_BARE_INSTANCE = Primitive("bare instance", "((PyTypeObject *){0})->tp_new((PyTypeObject *){0}, {1}, NULL)")


def is_positional(node: ast.Call) -> bool:
    return not node.keywords and not _has_stars(node)


def _has_stars(node: ast.Call) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in node.args) or any(not k.arg for k in node.keywords)


@lowers(ast.Call)
def call(b: Builder, node: ast.Call) -> Value:
    node = fused_calls.resolved(b, node)
    function = node.func
    if node.args and (scope := b.module.scopes.of.get(node.args[0])) and scope.consumer:
        from autoc.compiler.lower import inlined_generators

        return inlined_generators.call(b, node, scope)
    if b.cython and (result := _compile_time_call(b, node)):
        return result
    if (name := names.builtin_name(b, function)) and (result := _builtin_call(b, name, node)):
        return result
    if isinstance(function, ast.Attribute) and isinstance(names.symbol_of(b, function.value), CGlobal | None):
        return _method_call(b, node, function)
    return call_value(b, b.expression(function), node)


def _compile_time_call(b: Builder, node: ast.Call) -> Value | None:
    function = node.func
    symbol = names.symbol_of(b, function)
    if b.program.knows_cpp or isinstance(function, nodes.CNew) or getattr(symbol, "path", "") == "operator.typeid":
        if result := cpp.calls.call(b, node):
            return result
    if isinstance(symbol, CFunction):
        if symbol.namesakes:
            symbol = cpp.overloads.best_namesake(symbol, [known.unevaluated(b, argument) for argument in node.args])
        if c_calls.needs_python_call(symbol, node):
            return call_value(b, names.python_function(b, symbol), node)
        return c_calls.call_node(b, names.function_value(b, symbol), node, symbol)
    if isinstance(symbol, Special):
        return casts.call_special(b, symbol.path, node)
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Struct):
        return typed.struct(b, node, symbol.type, node.args, {key.arg or "": key.value for key in node.keywords})
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, Extension):
        from autoc.compiler.lower.constructions import in_line  # few modules need it

        return in_line(b, symbol.type, node) or b.viewed(call_value(b, names.type_object(symbol.type), node),
                                                         symbol.type, never_none=True)
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Object):
        made = call_value(b, names.type_object(symbol.type), node)
        return inferred(made, symbol.type.renamed(symbol.type.name, None), never_none=True)
    if isinstance(function, ast.Attribute):
        outer = names.symbol_of(b, function.value)
        if isinstance(outer, TypeSymbol) and isinstance(owner := outer.type, Extension):
            if (method := owner.method(function.attr)) and not owner.hides(function.attr):
                return c_calls.call_node(b, c_calls.method_value(b, owner, method), node, method, skip_override=True)
            if function.attr == "__new__" and node.args and names.symbol_of(b, node.args[0]) is outer:
                from autoc.compiler.lower.constructions import in_line  # few modules need it

                rest = ast.copy_location(ast.Call(function, node.args[1:], node.keywords), node)
                if result := in_line(b, owner, rest, runs_init=False):
                    return result
                if len(node.args) == 1 and not node.keywords and not owner.external:
                    made = b.call(_BARE_INSTANCE, names.type_object(owner), b.constant(()))
                    return b.viewed(made, owner, never_none=True)
                return b.viewed(call_value(b, b.expression(function), node), owner, never_none=True)
    return None


def _arguments(b: Builder, node: ast.Call) -> tuple[list[Value], Value]:
    """The values, and the tuple of keyword names."""
    values = [as_object(b, argument) for argument in (*node.args, *(keyword.value for keyword in node.keywords))]
    b.at(node)
    return values, b.constant(tuple(keyword.arg for keyword in node.keywords)) if node.keywords else NULL


def call_objects(b: Builder, callee: Value, values: list[Value]) -> Value:
    return b.call(primitives.call(len(values), 0), callee, NULL, *values)


def call_value(b: Builder, callee: Value, node: ast.Call, first: list[Value] | None = None) -> Value:
    """Evaluate the arguments of `node`, and call. Those in `first` go before them."""
    if function_of(callee.type):
        return c_calls.call_node(b, callee, node)
    if isinstance(callee.type, types.CppType) and (result := cpp.calls.call_method(b, callee, "operator()", node)):
        return result
    if not callee.is_object:
        raise Problem(node, f"a value of type '{callee.type}' cannot be called")
    if _has_stars(node):
        return _call_with_stars(b, callee, node, first or [])
    values, keywords = _arguments(b, node)
    values[:0] = first or []
    primitive = fast_paths.routed(primitives.call(len(values), len(node.keywords)), node.func, b.cython)
    op = b.perform(primitive, callee, keywords, *values)
    op.builtin = b.module.guesses.known_function(node.func)
    return op.results[0]


def keyword_dict(b: Builder, callee: Value, keywords: list[ast.keyword]) -> Value:
    if not keywords:
        return NULL
    made = b.call(primitives.NEW_DICT)
    merged = False
    for keyword in keywords:
        value = as_object(b, keyword.value)
        if keyword.arg and not merged:
            b.perform(primitives.PUT, made, b.constant(keyword.arg), value)
        else:
            merged = True
            mapping = build_dict(b, [b.constant(keyword.arg), value]) if keyword.arg else value
            b.perform(primitives.MERGE_KEYWORDS, made, mapping, callee)
    return made


def _call_with_stars(b: Builder, callee: Value, node: ast.Call, first: list[Value]) -> Value:
    match node.args:
        case [ast.Starred(only)] if not first:
            positional = as_object(b, only)
        case [] if not first:
            positional = b.constant(())
        case _:
            positional = build_list(b, node.args)
    for value in reversed(first):
        b.perform(Primitive("prepend", "PyList_Insert({0}, 0, {1})", None, ops.NEGATIVE), positional, value)
    match node.keywords:
        case [ast.keyword(None, mapping)]:
            keywords: Value = b.call(_SOLE_KEYWORDS, as_object(b, mapping), callee)
        case _:
            keywords = keyword_dict(b, callee, node.keywords)
    b.at(node)
    return b.call(primitives.CALL_STAR, callee, positional, keywords)


def builtin_or_other(b: Builder, node: ast.expr, name: str) -> tuple[Value, Value]:
    """Look up a builtin's name: whether it is the real one, and otherwise what it is."""
    if b.cython:
        return number(1, BINT), NONE
    module, real, outer = b.module, b.temp(BINT), b.site
    remembered = Place(module.static("PyObject *{} = AC_UNKNOWN", ("builtin", name)), (), types.VOID_POINTER)
    b.at(node)
    other = b.perform(primitives.UNLESS_BUILTIN, b.constant(name), module.cache("AcGlobalCache", ("global", name)),
                      remembered, results=[real]).results[0]
    b.site, other.nullable = outer, True
    return real, other


def _run_row(b: Builder, row: Row, values: list[Value]) -> Value:
    op = b.perform(primitives.of_row(row), *values)
    return flag(b, op.results[0]) if op.results else NONE


def _either(b: Builder, is_quick: Value, row: Row, values: list[Value], generic: Callable[[], Value],
            rare: bool) -> Value:
    join, other = Join(b), b.new_block(cold=True)
    b.only_if(is_quick, other, rare)
    join.arrive(box(b, _run_row(b, row, values)), other)
    join.arrive(generic())
    result = join.finish(OBJECT)
    result.temps()[0].guess = {"b": "bool", "n": "int"}.get(row.result, "")
    return result


def _builtin_call(b: Builder, name: str, node: ast.Call) -> Value | None:
    if name == "super" and not node.args and not node.keywords and (implied := _super_arguments(b)):
        return call_objects(b, b.expression(node.func), implied)
    if not b.cython and (name == "breakpoint" or (name in NEED_A_FRAME and len(node.args) <= (name[0] == "e"))):
        raise Problem(node, f"it calls {name}()")
    if b.cython:
        return _cython_builtin_call(b, name, node)
    row = fast_paths.function_row(name, len(node.args), b.cython) if is_positional(node) else None
    if row is fast_paths.ISINSTANCE:
        from autoc.compiler.lower.type_tests import isinstance_of_several  # which builds on this module

        if result := isinstance_of_several(b, node):
            return result
    if row is None:
        return None
    real, other = builtin_or_other(b, node.func, name)
    objects = _arguments(b, node)[0]
    return _either(b, real, row, objects, lambda: call_objects(b, other, objects), rare=True)


def _cython_builtin_call(b: Builder, name: str, node: ast.Call) -> Value | None:
    if is_positional(node) and not b.module.scopes.star_import:
        c_builtins.check_count(name, node)
    if result := c_builtins.frameless(b, name, node) or (name == "int" and not b.gil and _c_integer(b, node)):
        return result
    row = fast_paths.function_row(name, len(node.args), b.cython)
    if not is_positional(node) or (row is None and name not in c_builtins.WITH_C_VALUES):
        return _construct(b, name, node)
    if name == "isinstance" and (result := c_builtins.static_isinstance(b, node)):
        return result
    values = [typed.aiming_at(b, argument, OBJECT) if isinstance(argument, ast.Name) else b.expression(argument)
              for argument in node.args]
    b.at(node)
    if result := c_builtins.on_c_values(b, name, values):
        return result
    objects = [box(b, value) for value in values]
    result = _run_row(b, row, objects) if row else call_objects(b, b.expression(node.func), objects)
    return known.result(b, result, c_builtins.result_class(b, name, values)) if result.is_object else result


def _construct(b: Builder, name: str, node: ast.Call) -> Value | None:
    """A call of a builtin class."""
    kind = types.PYTHON_TYPES.get(name) or (types.exception_type(name) if b.inference.observed else None)
    if kind is None or b.module.scopes.star_import:
        return None
    items = constant_items(node, lambda part: names.builtin_name(b, part)) if name == "frozenset" else UNKNOWN
    if items is not UNKNOWN:
        return b.constant(frozenset(sorted(frozenset(items), key=repr)))  # equal sets become one constant
    if kind is types.DICT and not node.args and node.keywords:
        made = keyword_dict(b, names.type_object(kind), node.keywords)
    else:
        made = call_value(b, names.type_object(kind), node)
    may_be_subclass = kind in (types.STR, types.BYTES) and bool(node.args) and not b.inference.thorough
    return made if may_be_subclass else inferred(made, kind, never_none=True)


def _c_integer(b: Builder, node: ast.Call) -> Value | None:
    """Without the GIL, that is all that int() can give."""
    given = known.unevaluated(b, node.args[0]).type if node.args else None
    return _aimed(b, node, given if type(given) is types.Int and given.bits == 64 else types.LONG)


def _aimed(b: Builder, node: ast.Call, kind: types.Type) -> Value | None:
    """int() of a C number is a cast, where a C integer is wanted."""
    if not (isinstance(kind, types.Int) and results.boxed(kind) is types.PY_INT and len(node.args) == 1
            and is_positional(node) and names.builtin_name(b, node.func) == "int"):
        return None
    outer, value = b.site, b.expression(node.args[0])
    if isinstance(value.type, types.Int | types.Float) and not types.is_character(value.type):
        return c_cast(b, value, kind)
    b.at(node)
    result = _run_row(b, fast_paths.INT, [box(b, value)])
    b.site = outer
    return result


typed.AIMED[ast.Call] = _aimed


def _super_arguments(b: Builder) -> list[Value] | None:
    """The class and the first parameter, which `super()` implies."""
    scope = b.scope.frame
    first = next((binding for binding in scope.bindings.values() if binding.parameter), None)
    arguments = getattr(scope.node, "args", None)
    if first is None or first.deleted or (isinstance(arguments, ast.arguments) and not (
            arguments.args or arguments.posonlyargs)):
        return None
    if b.owner:
        return [names.type_object(b.owner), box(b, storage_of(b, first).load(b))]
    cell = scope.lookup("__class__")
    if cell is None or cell is not cell.scope.class_cell or cell not in b.storage:
        return None
    return [b.storage[cell].load(b), box(b, storage_of(b, first).load(b))]


def _method_call(b: Builder, node: ast.Call, function: ast.Attribute) -> Value:
    name, inner = function.attr, function.value
    if _has_stars(node) and not b.cython:
        return call_value(b, b.expression(function), node)
    if (isinstance(inner, ast.Call) and names.builtin_name(b, inner.func) == "super" and not _has_stars(node)
            and not inner.args and not inner.keywords and (implied := _super_arguments(b))):
        callee, unbound = b.expression(inner.func), b.temp(INT)
        b.at(function)
        method = b.perform(primitives.GET_SUPER_METHOD, callee, *implied, b.constant(b.scope.mangle(name)),
                           results=[unbound]).results[0]
        return _call_method(b, method, unbound, implied[1], *_arguments(b, node), node)
    if b.cython and name == "decode":
        receiver, decoded = methods.decode(b, node, inner)
        if decoded:
            return receiver
    else:
        receiver = b.expression(inner)
    return call_method_of(b, node, function, receiver)


def call_method_of(b: Builder, node: ast.Call, function: ast.Attribute, receiver: Value) -> Value:
    b.at(function)
    name, kind = function.attr, receiver.type
    if isinstance(kind, Extension) and (c_method := kind.method(name)) and not kind.hides(name) and not (
            c_calls.needs_python_call(c_method, node, not c_method.static)):
        return c_calls.call_method(b, receiver, c_method, node)
    if b.program.knows_cpp and not receiver.is_object and (result := cpp.calls.call_method(b, receiver, name, node)):
        return result
    if isinstance(kind, MemoryView) and (result := view_access.method(b, receiver, name, node)):
        return result
    if b.cython and (result := methods.special(b, receiver, name, node)):
        return result
    target = access.attribute_of(b, receiver, methods.PYTHON_2_DICT.get(name, name) if (
        b.cython and kind.origin is types.DICT) else name)
    if not isinstance(target, access.Attribute) or _has_stars(node) or b.module.guesses.known_function(function):
        return call_value(b, target.load(b), node)
    if b.cython and class_of(receiver).exact:
        return _builtin_method_call(b, node, function, target, class_of(receiver))
    receiver, unbound = target.owner, b.temp(INT)
    expected, row = _method_row(b, node, function, receiver)
    if row is None:
        return look_up_and_call(b, node, target)[0]
    exact = b.compute(fast_paths.exact_test(expected), BINT, receiver)
    primitive = Primitive("method unless", "{3} ? NULL : ac_attribute_get_method({0}, {1}, {2}, &{r1})",
                          fails="!{3} && !{r}")
    method = b.perform(primitive, *_lookup(b, target), exact, results=[unbound]).results[0]
    method.nullable = True
    values, keywords = _arguments(b, node)
    return _either(b, exact, row, [receiver, *values],
                   lambda: _call_method(b, method, unbound, receiver, values, keywords, node), rare=False)


def _lookup(b: Builder, target: access.Attribute) -> tuple[Value, Value, Value]:
    return target.owner, b.constant(target.name), b.module.cache("AcMethodCache")


def look_up_and_call(b: Builder, node: ast.Call, target: access.Attribute) -> tuple[Value, list[Value]]:
    """The result and the arguments."""
    method = b.perform(primitives.GET_METHOD, *_lookup(b, target), results=[unbound := b.temp(INT)]).results[0]
    values, keywords = _arguments(b, node)
    return _call_method(b, method, unbound, target.owner, values, keywords, node), values


def _builtin_method_call(b: Builder, node: ast.Call, function: ast.Attribute, target: access.Attribute,
                         kind: types.Object) -> Value:
    """The receiver is None or exactly of this class."""
    if is_positional(node) and not isinstance(target.owner, Inferred):
        c_builtins.check_count(f"{kind.name}.{target.name}", node)
    row = _method_row(b, node, function, b.viewed(target.owner, kind))[1]
    if row is None and is_positional(node):
        row = methods.row_of(kind, target.name, len(node.args))
    if row is None:
        result, values = look_up_and_call(b, node, target)
    else:
        none_check(b, target.owner, target.name)
        values = _arguments(b, node)[0]
        result = _run_row(b, row, [target.owner, *values])
    return methods.typed_result(b, kind, target.name, values, result)


def _method_row(b: Builder, node: ast.Call, function: ast.Attribute, receiver: Value) -> tuple[str, Row | None]:
    rows = fast_paths.method_rows(function.attr, len(node.args), b.cython) if is_positional(node) else None
    if not rows or (b.function.run_once and not b.depth):
        return "", None
    known = receiver.type.name if receiver.type is not OBJECT else b.module.guesses.class_name(function.value)
    if not known and function.attr not in b.module.guesses.method_names:
        known = next(iter(rows)) if "str" not in rows else "str"
    return known, rows.get(known)


def _call_method(b: Builder, method: Value, unbound: Value, receiver: Value, values: list[Value], keywords: Value,
                 node: ast.Call) -> Value:
    assert isinstance(keywords, Const)
    primitive = fast_paths.routed(primitives.call_method(len(values), len(node.keywords)), node.func, b.cython)
    return b.call(primitive, method, keywords, unbound, receiver, *values)
