"""Statements and expressions that make functions and classes. The bodies of functions are lowered later."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import bytecode, calls, cpp, functions, iterables, iteration, names, primitives
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.lower.bytecode import Code
from autoc.compiler.lower.coerce import box, build_dict, build_tuple, write
from autoc.compiler.lower.displays import build_list
from autoc.compiler.lower.docstrings import Signatures, docstring, source_text
from autoc.compiler.lower.functions import Context
from autoc.compiler.lower.module import NONE, NULL, Entry
from autoc.compiler.lower.parameters import Receiver, boxed_default, default_object, defaults_to_null, parameters_for
from autoc.compiler.lower.storage import Cell, open_scope
from autoc.compiler.lower.typed import aiming_at, as_object
from autoc.compiler.semantics import directives, types
from autoc.compiler.semantics.program import Problem, position, unsupported
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.scopes import Binding, Scope, parameters_of
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import OBJECT, Extension, Parameter
from autoc.compiler.syntax import nodes

Def = ast.FunctionDef | ast.AsyncFunctionDef
_CO_ITERABLE_COROUTINE = 0x100
_NEW_FUNCTION = Primitive("function", "ac_function_def({0}, &_M, {1}, {2}, {3}, {4}, {5})", pure=True)
_NEW_PYTHON_FUNCTION = Primitive("function", "ac_frame_function({0}, _M.globals, NULL, {2}, {3}, {4}, {5}, {1})")


def _arguments_named(parameter_names: list[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in parameter_names], None, [], [], None, [])


def _tuple_or_null(b: Builder, items: list[Value]) -> Value:
    return build_tuple(b, items) if items else NULL


def _dict_or_null(b: Builder, items: dict[str, Value]) -> Value:
    parts = [part for name, value in items.items() for part in (b.constant(name), value)]
    return build_dict(b, parts) if parts else NULL


def _closure(b: Builder, bindings: list[Binding | None]) -> Value:
    cells = []
    for binding in bindings:
        cell = b.storage[binding].cell(b) if binding and binding in b.storage else None
        if cell is None:
            raise unsupported(None, "this closure is")
        cells.append(cell)
    return _tuple_or_null(b, cells)


def _defaults(b: Builder, arguments: ast.arguments, parameters: Sequence[Parameter] = ()) -> tuple[Value, Value]:
    declared = {parameter.default: parameter for parameter in parameters}

    def evaluate(default: ast.expr) -> Value:
        return default_object(b, declared[default]) if default in declared else as_object(b, default)

    positional = _tuple_or_null(b, [evaluate(default) for default in arguments.defaults])
    return positional, _dict_or_null(b, {
        b.scope.mangle(parameter.arg): evaluate(default)
        for parameter, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if default})


def _annotation_nodes(b: Builder, node: ast.AST, arguments: ast.arguments) -> dict[str, ast.expr]:
    """In the order in which CPython evaluates them."""
    ordered = (*arguments.args, *arguments.posonlyargs, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    found = {b.scope.mangle(parameter.arg): parameter.annotation for parameter in ordered if parameter}
    return {name: value for name, value in (found | {"return": getattr(node, "returns", None)}).items() if value}


def _python_function(b: Builder, code: Code, defaults: tuple[Value, Value] = (NULL, NULL),
                     annotations: Value = NULL) -> Value:
    """A function over a code object of a .py module; native if that could be compiled."""
    closure = _closure(b, [b.scope.lookup(name) for name in code.free])
    native = Const(f"_native{code.index}", types.VOID_POINTER)
    return b.call(_NEW_PYTHON_FUNCTION, code.value, native, *defaults, annotations, closure)


def _python_annotations(b: Builder, node: ast.AST, arguments: ast.arguments) -> Value:
    written = _annotation_nodes(b, node, arguments)
    if not written:
        return NULL
    if bytecode.DEFERRED_ANNOTATIONS:
        return _python_function(b, b.module.bytecode.of(node, "__annotate__"))
    if "annotations" in b.module.futures:
        return _dict_or_null(b, {name: b.constant(_postponed(value)) for name, value in written.items()})
    return _dict_or_null(b, {name: b.expression(value) for name, value in written.items()})


def _postponed(annotation: ast.expr) -> str:
    """An annotation as text, spelled just as CPython's compiler does it."""
    tree = ast.parse("from __future__ import annotations\nx: 0")
    tree.body[1].annotation = annotation  # type: ignore[attr-defined]
    return str(next(c for c in compile(tree, "", "exec").co_consts if isinstance(c, str)))


def _entry(b: Builder, node: ast.AST, arguments: ast.arguments, lower: Callable[[str], None],
           defaults: int, keywords: bool = True, receiver: Parameter | None = None) -> Entry:
    """Have the body lowered, once."""
    module = b.module
    if node not in module.made:
        body = b.program.c_name("d", module.scopes.of[node].name)
        starred = bool(arguments.vararg) + bool(arguments.kwarg)
        unread = [bool(star and _is_unread(module.scopes.of[node], star.arg))
                  for star in (arguments.vararg, arguments.kwarg)]
        fillers = _fillers(arguments, unread[1])
        module.made[node] = Entry(f"{body}_entry", body, len(parameters_of(arguments)) - starred, starred,
                                  not starred and not arguments.kwonlyargs, keywords, defaults, receiver=receiver,
                                  fillers=fillers, ignores_args=unread[0], ignores_kwargs=unread[1])
        module.pending.append(lambda: lower(body))
    return module.made[node]


def _fillers(arguments: ast.arguments, ignores_kwargs: bool) -> tuple[str, ...]:
    """A `**kwargs` that nothing reads needs no dict."""
    if arguments.kwonlyargs or (arguments.kwarg and not ignores_kwargs):
        return ()
    return ("ac_convert_no_items",) * bool(arguments.vararg) + ("Py_None",) * bool(arguments.kwarg)


def _is_unread(scope: Scope, name: str) -> bool:
    mentioned = {part.id for part in ast.walk(scope.node) if isinstance(part, ast.Name)}
    return mentioned.isdisjoint({name, *calls.NEED_A_FRAME}) and not scope.bindings[scope.mangle(name)].captured


def _new_function(b: Builder, scope: Scope, arguments: ast.arguments, entry: Entry, defaults: tuple[Value, Value],
                  annotations: Value, doc: str | None, settings: dict[str, object]) -> Value:
    node = scope.node
    flags = (bytecode.CO_ASYNC_GENERATOR if scope.generator and scope.coroutine else
             bytecode.CO_COROUTINE * scope.coroutine | bytecode.CO_GENERATOR * scope.generator)
    if flags == bytecode.CO_COROUTINE and settings["iterable_coroutine"]:
        flags |= _CO_ITERABLE_COROUTINE
    line = min(position(part)[1] for part in (node, *getattr(node, "decorator_list", ())))
    variables = dict.fromkeys([*(scope.mangle(each.arg) for each in parameters_of(arguments)), *scope.bindings])
    stub = bytecode.stub(scope.name, scope.qualified_name, line, arguments, list(variables), doc, flags,
                         [binding.name for binding in scope.free])
    if entry not in b.module.entries:
        b.module.entries.append(entry)
    function = b.call(_NEW_FUNCTION, b.constant(stub), Const(entry.c_name, types.VOID_POINTER), *defaults, annotations,
                      _closure(b, list(scope.free)))
    if not settings["binding"] and b.scope.kind == "module" and isinstance(node, ast.stmt):
        b.perform(Primitive("never bind", "ac_scope_never_bind({0})", None, ops.NEGATIVE), function)
    return function


def _annotation_texts(b: Builder, written: dict[str, ast.expr]) -> Value:
    """The Cython language keeps annotations as strings, since they may name C types."""
    return _dict_or_null(b, {name: b.constant(source_text(value, "object")) for name, value in written.items()})


def function_object(b: Builder, node: Def | ast.Lambda | ast.GeneratorExp, settings: dict[str, object] | None = None,
                    self_type: Extension | None = None) -> Value:
    scope = b.module.scopes.of[node]
    arguments = _arguments_named([".0"]) if isinstance(node, ast.GeneratorExp) else node.args
    if getattr(node, "type_params", None):
        raise unsupported(node, "type parameters of a nested function are" if b.code else "type parameters are")
    if b.code:
        code = b.module.bytecode.of(node, scope.name)
        return _python_function(b, code, _defaults(b, arguments), _python_annotations(b, node, arguments))
    b.need_gil("defining a function")
    owner = b.owner if b.scope.kind != "class" or isinstance(b.scope.node, nodes.CClassDef | nodes.CProperty) else None
    context = Context(b.module, scope, b.namespace, b.directives | (settings or {}), owner)
    parameters = parameters_for(Resolver(b.program, b.namespace, context.directives), arguments)
    doc = Signatures(b, context.directives).of_function(node, parameters) if isinstance(node, Def) else None
    if self_type and arguments.kwarg and not arguments.posonlyargs:  # so that a keyword can be named self
        arguments = ast.arguments(arguments.args[:1], arguments.args[1:], arguments.vararg, arguments.kwonlyargs,
                                  arguments.kw_defaults, arguments.kwarg, arguments.defaults)
    receiver = None
    if self_type and (arguments.posonlyargs or arguments.args) and (
            parameters[0].type is OBJECT or isinstance(parameters[0].type, types.Extension)):  # Cython ignores which
        receiver = parameters[0] = Receiver(parameters[0].name, self_type, parameters[0].default, not_none=True)
    polls = not (self_type and scope.name == "__dealloc__")
    single = len(arguments.args) == len(parameters) <= 1 + bool(self_type) and not arguments.defaults
    entry = _entry(b, node, arguments, lambda name: functions.lower_def(context, name, parameters, polls=polls),
                   len(arguments.defaults), bool(context.directives["always_allow_keywords"]) or not single, receiver)
    return _new_function(b, scope, arguments, entry, _defaults(b, arguments, parameters),
                         _annotation_texts(b, _annotation_nodes(b, node, arguments)), doc, context.directives)


def decorated(b: Builder, decorators: list[ast.expr], make: Callable[[], Value]) -> Value:
    site = b.site
    callables = [as_object(b, decorator) for decorator in decorators]
    value = make()
    for decorator, callee in zip(reversed(decorators), reversed(callables), strict=True):
        b.at(decorator)
        value = calls.call_objects(b, callee, [value])
    b.site = site
    return value


def split_decorators(b: Builder, decorators: list[ast.expr]) -> tuple[dict[str, object], list[ast.expr]]:
    return directives.split_decorators(decorators, b.namespace) if b.cython else ({}, decorators)


@lowers(ast.FunctionDef, ast.AsyncFunctionDef)
def def_statement(b: Builder, node: Def) -> None:
    settings, decorators = split_decorators(b, node.decorator_list)
    unbound = node.name in ("__new__", "__init_subclass__", "__class_getitem__") or any(
        isinstance(decorator, ast.Name) and decorator.id in ("staticmethod", "classmethod") for decorator in decorators)
    in_extension = isinstance(b.scope.node, nodes.CClassDef | nodes.CProperty) and not unbound
    made = decorated(b, decorators, lambda: function_object(b, node, settings, b.owner if in_extension else None))
    if b.scope.kind == "module" and isinstance(b.namespace.symbols.get(node.name), CFunction):
        b.perform(primitives.SET_GLOBAL, b.constant(node.name), made)  # compiled calls still go to the C function
    else:
        names.store(b, node.name, made)


@lowers(ast.Lambda)
def lambda_expression(b: Builder, node: ast.Lambda) -> Value:
    return function_object(b, node)


@lowers(ast.GeneratorExp)
def generator_expression(b: Builder, node: ast.GeneratorExp) -> Value:
    function, first = function_object(b, node), node.generators[0]
    may_be_c = b.cython and not first.is_async
    source = iterables.source_of_generator(b, first.iter) if may_be_c else b.expression(first.iter)
    if isinstance(source, iteration.Elements):
        b.module.scopes.of[node].element_type = source.element.qualified(False)
        return calls.call_objects(b, function, [source.packed(b)])
    if isinstance(source.type, types.CppType):
        copies, b.module.scopes.of[node].element_type = cpp.containers.packed(b, source)
        return calls.call_objects(b, function, [copies])
    b.module.scopes.of[node].element_type, iterable = None, box(b, source)
    if first.is_async:
        return calls.call_objects(b, function, [iteration.Asynchronous.over(b, iterable).iterator])
    b.at(first.iter if sys.version_info >= (3, 12) else node)
    return calls.call_objects(b, function, [b.call(primitives.ITERATOR, iterable)])


@lowers(nodes.CFunctionDef)
def c_function(b: Builder, node: nodes.CFunctionDef) -> None:
    in_extension = isinstance(b.scope.node, nodes.CClassDef)
    if b.scope.kind != "module" and not in_extension:
        raise Problem(node, "a C function is only allowed at module level or in a cdef class")
    symbol = b.owner.methods.get(node.name) if b.owner and in_extension else b.namespace.symbols.get(node.name)
    if not isinstance(symbol, CFunction) or symbol.definition is not node:  # a later cimport may have taken its name
        symbol = next((each for each in b.module.program.functions if each.definition is node), None)
    if symbol is None:
        return  # its declaration has been reported
    named = [parameter.name for parameter in symbol.type.parameters if parameter.name]
    if len(set(named)) < len(named):
        return  # and so has this
    symbol.directives = symbol.directives | {key: value for key, value in b.directives.items()
                                             if value != b.namespace.directives.get(key)}
    b.module.required.add(symbol)
    optional = range(len(symbol.type.required), len(symbol.type.parameters))
    for index in optional:
        default = symbol.type.parameters[index].default
        if default and (place := functions.default_of(b.module, symbol, index)):
            write(b, place, aiming_at(b, default, place.type))
    if not symbol.type.overridable:
        return
    scope = b.module.scopes.of[node]
    arguments = _arguments_named([each.name or f"_{index}_" for index, each in enumerate(symbol.type.parameters)])
    context = Context(b.module, scope, b.namespace, b.directives)
    entry = _entry(b, node, arguments, lambda name: functions.lower_wrapper(context, name, symbol), len(optional))
    parameters = list(symbol.type.parameters)
    defaults = [NONE if defaults_to_null(parameters[index]) else
                boxed_default(b, functions.default_value(b, symbol, index)) for index in optional]
    if symbol.owner and not symbol.static:
        parameters[0] = parameters[0]._replace(type=OBJECT)
    doc = Signatures(b, symbol.directives).of_function(node, parameters, symbol.type.returns)
    written = {parameter.name: each.annotation for parameter, each in zip(parameters, node.type.params, strict=True)}
    annotations = {name: value for name, value in (written | {"return": node.returns}).items() if value}
    function = _new_function(b, scope, arguments, entry, (_tuple_or_null(b, defaults), NULL),
                             _annotation_texts(b, annotations), doc, symbol.directives)
    b.add(ops.Write(b.module.variable(OBJECT, symbol), function))
    if symbol.static:
        function = b.call(Primitive("static method", "PyStaticMethod_New({0})"), function)
    names.store(b, node.name, function)


def class_body(b: Builder, node: ast.AST, namespace: Value, body: Callable[[], None]) -> Scope:
    scope = b.module.scopes.of[node]
    outer = b.scope, b.regions
    b.scope, b.class_names[scope], b.regions = scope, namespace, []
    open_scope(b, scope)
    body()
    b.scope, b.regions = outer
    return scope


def _class_in_line(b: Builder, node: ast.ClassDef) -> Value:
    name = b.constant(node.name)
    bases = b.call(primitives.LIST_TO_TUPLE, build_list(b, node.bases)) if node.bases else b.constant(())
    keywords = calls.keyword_dict(b, name, node.keywords)
    prepared = b.call(Primitive("prepare class", "ac_class_prepare({0}, {1}, {2})"), name, bases, keywords)
    namespace = b.call(primitives.TUPLE_ITEM, prepared, Const("2", types.INT))
    given = {"__module__": names.load_global(b, "__name__"),
             "__qualname__": b.constant(b.module.scopes.of[node].qualified_name)}
    if (doc := docstring(b, node.body)) is not None:
        given["__doc__"] = b.constant(doc)
    for key, value in given.items():
        b.perform(primitives.SET_ITEM, namespace, b.constant(key), value)
    scope = class_body(b, node, namespace, lambda: b.statements(node.body))
    cell = b.storage.get(scope.class_cell) if scope.class_cell else None
    b.at(node)
    if b.module.scopes.python_2 and "__metaclass__" in scope.bindings and not node.keywords:
        b.perform(Primitive("metaclass", "ac_class_adopt_metaclass({0})", None, ops.NEGATIVE), prepared)
    return b.call(Primitive("create class", "ac_class_create({0}, {1}, {2}, {3})"), prepared, name, bases,
                  cell.holder.load(b) if isinstance(cell, Cell) else NULL)


def _class_from_bytecode(b: Builder, node: ast.ClassDef) -> Value:
    builder = b.call(primitives.GET_ITEM, Const("_M.builtins", OBJECT), b.constant("__build_class__"))
    body = _python_function(b, b.module.bytecode.of(node, node.name))
    call = ast.copy_location(ast.Call(ast.Constant(None), node.bases, node.keywords), node)
    return calls.call_value(b, builder, call, [body, b.constant(node.name)])


@lowers(ast.ClassDef)
def class_statement(b: Builder, node: ast.ClassDef) -> None:
    if getattr(node, "type_params", None):
        raise unsupported(node, "type parameters of a nested class are" if b.code else "type parameters are")
    settings, decorators = split_decorators(b, node.decorator_list)
    with b.directed(**settings):
        made = decorated(b, decorators, lambda: (_class_from_bytecode if b.code else _class_in_line)(b, node))
    names.store(b, node.name, made)
