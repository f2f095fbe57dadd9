"""The simple statements, `if` and imports."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Primitive
from autoc.compiler.ir.values import Const, Value, plain
from autoc.compiler.lower import c_builtins, cpp, macro_loops, names, primitives, windows
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, can_box, spelled, write
from autoc.compiler.lower.conditions import condition
from autoc.compiler.lower.gil import holding_gil
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.typed import as_object, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.cimports import absolute_name, is_cython
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal
from autoc.compiler.syntax import nodes


@lowers(ast.Pass, ast.Global, ast.Nonlocal)
def nothing(b: Builder, node: ast.stmt) -> None:
    pass


@lowers(nodes.CImport, nodes.CImportFrom, nodes.CExtern, nodes.CStruct, nodes.CTypedef, nodes.CFusedType,
        nodes.CppClass, nodes.CEnum)
def declaration(b: Builder, node: ast.stmt) -> None:
    if b.scope.kind != "module":
        raise Problem(node, "this declaration is only allowed at module level")
    for enum in node.body if isinstance(node, nodes.CExtern) else [node]:
        if isinstance(enum, nodes.CEnum) and enum in b.program.python_enums:
            _python_enum(b, enum)


def _python_enum(b: Builder, node: nodes.CEnum) -> None:
    items = b.call(primitives.NEW_DICT) if "cpdef" in node.modifiers else names.GLOBALS
    for item in b.program.python_enums[node]:
        b.perform(primitives.PUT, items, b.constant(item.name), box(b, Const(f"((int64_t){item.c_name})", types.INT64)))
    primitive = Primitive("define enum", "ac_compound_define_enum(_M.globals, {0}, {1}, {2})", None, NEGATIVE)
    if "cpdef" in node.modifiers:
        b.perform(primitive, b.constant(node.name), items, b.constant(node.doc))


@lowers(ast.Expr)
def expression_statement(b: Builder, node: ast.Expr) -> None:
    symbol = names.symbol_of(b, node.value)
    if isinstance(symbol, CFunction | CGlobal) and symbol.external:  # a macro that acts, as PyDateTime_IMPORT does
        macro = Const(symbol.c_name, types.Function(types.VOID, []))
        b.perform(Primitive("call C", "{0}", None, None, gil=False), macro)
    elif b.cython and (macros := macro_loops.partners(b, node)):
        macro_loops.lower(b, node, macros)
    elif not isinstance(node.value, ast.Constant):
        result = b.expression(node.value)
        if isinstance(node.value, ast.Call) and getattr(names.symbol_of(b, node.value.func), "external", False):
            _discard(b, result)


def _discard(b: Builder, result: Value) -> None:
    """A header may say void where the declaration has a number or a pointer."""
    match b.block.ops[-1:]:
        case [ops.Call(primitive=Primitive(name="call C", fails=None) as primitive) as call] if (
                call.results == (plain(result),) and primitive.result and isinstance(
                    result.type, types.Number | types.Pointer)):
            code = primitive.code.removeprefix(f"({spelled(result.type)})")
            call.primitive, call.results = primitive._replace(code=f"(void)({code})", result=None), ()
            call.refers = None


@lowers(ast.If)
def if_statement(b: Builder, node: ast.If) -> None:
    done, is_decided = b.new_block(), False
    while True:  # a long chain of `elif` is no deeper than one `if`
        start, then, otherwise = b.block, b.new_block(), b.new_block()
        condition(b, node.test, then, otherwise)
        only = start.terminator.targets[0] if isinstance(start.ops[-1], ops.Goto) else None
        b.statements(node.body, dead=is_decided or only is otherwise)
        is_decided |= only is then
        b.goto(done, otherwise)
        if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
            break
        node = node.orelse[0]
        b.at(node)
    b.statements(node.orelse, dead=is_decided)
    b.enter(done)


def default_result(b: Builder) -> Value | None:
    """What falling off the end of the function gives."""
    returns = b.function.returns
    if isinstance(returns, types.Object):
        return NONE
    if isinstance(returns, types.Void | types.CppType | types.Reference):
        return None
    zero = f"(({returns.declare()})0)" if isinstance(returns, types.Enum) else "0"
    return Const(f"(({returns.declare()}){{{'0' * (not types.needs_construction(returns))}}})" if
                 isinstance(returns, types.Struct) else zero, returns)


def _annotated_result(b: Builder) -> types.Type | None:
    """The class that a `def` of the Cython language promises. Numbers and buffers are left as they come."""
    node = b.scope.node
    if not b.cython or not isinstance(node, ast.FunctionDef) or not node.returns or b.scope.generator:
        return None
    kind = b.resolver.annotation(node.returns)[0]
    is_class = isinstance(kind, types.Object) and not isinstance(kind, MemoryView)
    return kind if kind and is_class and kind.name not in ("int", "float", "bool") else None


@lowers(ast.Return)
def return_statement(b: Builder, node: ast.Return) -> None:
    returns = b.function.returns
    if b.scope.kind != "function":
        raise Problem(node, "'return' is outside a function")
    if node.value and b.scope.coroutine and b.scope.generator:
        raise Problem(node, "an async generator cannot return a value")
    if node.value is None:
        if not isinstance(returns, types.Object | types.Void):
            raise Problem(node, f"the function must return a value of type '{returns}'")
        value = default_result(b)
    elif isinstance(returns, types.Void):
        result = b.expression(node.value)
        if not isinstance(result.type, types.Void) and not (result is NONE and isinstance(node.value, ast.Call)):
            raise Problem(node.value, "a void function cannot return a value")
        value = None
    elif isinstance(returns, types.CppType | types.Reference):
        value = cpp.variables.returned(b, node.value, returns)
    elif isinstance(returns, MemoryView) and not b.gil:
        value = windows.lasting_view(b, typed(b, node.value, returns))
    else:
        if isinstance(returns, types.Object) and not b.gil:
            b.need_gil("returning a Python object")
        value = typed(b, node.value, _annotated_result(b) or returns)
        if any(region.leave for region in b.regions):
            value = b.copy(value)
    b.leave_regions(0, ops.Return(value))


def _import(b: Builder, name: str, fromlist: tuple[str, ...] | None, level: int) -> Value:
    name = b.scope.mangle(name)
    if b.function.run_once and (absolute := absolute_name(b.namespace, name, level)):
        b.program.imports += [absolute, *(f"{absolute}.{item}".replace("..", ".") for item in fromlist or ())]
    if not level and b.module.implicit_relative:
        primitive = Primitive("import", f"ac_legacy_import_nearest({primitives.SCOPE}, {{0}}, {{1}})")
        return b.call(primitive, b.constant(name), b.constant(fromlist))
    return b.call(primitives.IMPORT, b.constant(name), b.constant(fromlist), number(level))


@lowers(ast.Import)
def import_statement(b: Builder, node: ast.Import) -> None:
    if getattr(node, "is_lazy", False):
        raise Problem(node, "lazy imports are not supported yet")
    for alias in node.names:
        if b.cython and is_cython(alias.name):
            continue
        module = _import(b, alias.name, None, 0)
        first, *rest = alias.name.split(".")
        for part in rest if alias.asname else ():
            module = b.call(primitives.IMPORT_FROM, module, b.constant(b.scope.mangle(part)))
        names.store(b, alias.asname or first, module)


def _import_star(b: Builder, module: Value) -> None:
    """A name that is a C variable here is assigned to that."""
    imported = b.call(primitives.NEW_DICT)
    b.perform(primitives.IMPORT_STAR, module, imported)
    for name, symbol in b.namespace.symbols.items():
        if isinstance(symbol, CGlobal) and symbol in b.program.globals and can_box(symbol.type) and not (
                symbol.type.const or isinstance(symbol.type, types.Pointer | types.ExternalStruct)):
            key, absent = b.constant(name), b.new_block()
            b.only_if(b.call(primitives.CONTAINS, key, imported), absent)
            write(b, names.global_place(symbol), b.call(primitives.GET_ITEM, imported, key))
            b.perform(primitives.DELETE_ITEM, imported, key)
            b.enter(absent)
    b.perform(primitives.UPDATE, names.GLOBALS, imported)


@lowers(ast.ImportFrom)
def from_import(b: Builder, node: ast.ImportFrom) -> None:
    if b.cython and not node.level and (is_cython(node.module) or node.module == "__future__"):
        return
    module = _import(b, node.module or "", tuple(alias.name for alias in node.names), node.level)
    for alias in node.names:
        if alias.name != "*":
            name = alias.name if b.cython else b.scope.mangle(alias.name)
            value = b.call(primitives.IMPORT_FROM, module, b.constant(name))
            names.store(b, alias.asname or alias.name, value)
        elif b.scope.kind == "module":
            _import_star(b, module)
        else:
            raise Problem(node, "'import *' is only allowed at module level")


@lowers(nodes.Print)
def print_statement(b: Builder, node: nodes.Print) -> None:
    def emit() -> None:
        stream = as_object(b, node.dest) if node.dest else NONE
        values = as_object(b, ast.copy_location(ast.Tuple(node.values, ast.Load()), node))
        primitive = Primitive("print", "ac_legacy_print({0}, {1}, {2})", None, NEGATIVE)
        b.perform(primitive, stream, values, number(node.newline))

    holding_gil(b, emit)


@lowers(nodes.Exec)
def exec_statement(b: Builder, node: nodes.Exec) -> None:
    c_builtins.evaluate(b, "exec", [as_object(b, part) for part in (node.body, node.globals, node.locals) if part])
