"""Reading, binding and deleting names."""

from __future__ import annotations

import ast
import builtins

from autoc.compiler.ir.values import Const, Place, Value
from autoc.compiler.lower import cpp, inexact, primitives, undeclared
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, can_box, write
from autoc.compiler.lower.storage import Argument, CLocal, Storage, storage_of
from autoc.compiler.semantics import hints, types
from autoc.compiler.semantics.program import Problem, position
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.symbols import Builtin, CFunction, CGlobal, Overloads, Special, Symbol, TypeSymbol, member
from autoc.compiler.semantics.types import Object
from autoc.compiler.syntax import nodes

GLOBALS = Const("_M.globals", types.DICT)
_MODULE_ATTRIBUTES = frozenset({"__name__", "__file__", "__doc__", "__path__", "__spec__", "__loader__", "__package__",
                                "__builtins__", "__cached__", "__annotations__", "__test__"})
_ALIASES = {"xrange": "range", "unicode": "str", "basestring": "str", "long": "int", "unichr": "chr",
            "raw_input": "input", "getattr3": "getattr"}
if not hasattr(builtins, "frozendict"):
    _ALIASES["frozendict"] = "dict"
_LANGUAGE_VERSION = "3.3.0"  # of the Cython whose manual we follow
_MOVED_BUILTINS = {"intern": "sys", "reload": "importlib"}


def binding_of(b: Builder, name: str) -> Binding | None:
    return b.scope.lookup(b.scope.mangle(name))


def symbol_of(b: Builder, node: ast.AST) -> Symbol | None:
    """What a name or dotted name means at compile time, unless a variable hides it."""
    if not b.cython:
        return None
    if isinstance(node, ast.Name):
        symbol = b.namespace.symbols.get(node.id)
        return symbol if symbol and binding_of(b, node.id) is None and not isinstance(symbol, Builtin) else None
    if b.program.knows_cpp and isinstance(node, ast.Subscript) and isinstance(
            template := symbol_of(b, node.value), TypeSymbol | Overloads):
        return cpp.calls.with_arguments(b.resolver, template, node)
    return member(symbol_of(b, node.value), node.attr) if isinstance(node, ast.Attribute) else None


def builtin_name(b: Builder, node: ast.AST) -> str | None:
    """The name, if the node is one that nothing in this module binds. A .py module must still check at run time."""
    if not isinstance(node, ast.Name) or binding_of(b, node.id):
        return None
    if symbol := b.namespace.symbols.get(node.id):
        return symbol.name if isinstance(symbol, Builtin) else None
    if node.id in b.module.scopes.module.bindings or (b.code and node.id in b.code.free):
        return None
    return _ALIASES.get(node.id, node.id) if b.cython else node.id


def function_value(b: Builder, function: CFunction) -> Const:
    b.module.required.add(function)
    return Const(f"(*{function.c_name})" if function.imported else function.c_name, function.type)


def type_object(kind: Object) -> Const:
    made = Const(f"((PyObject *){kind.type_object or '&PyBaseObject_Type'})", types.TYPE)
    made.never_none = True
    return made


def needs_address(b: Builder, symbol: Symbol | None) -> None:
    """Only the C compiler can tell whether something external is a macro, which has none."""
    if isinstance(symbol, CGlobal | CFunction) and symbol.external and b.site.node:
        b.program.note_extern(f"&{symbol.c_name}", b.site.node)


def symbol_value(b: Builder, symbol: Symbol, name: str) -> Value:
    if isinstance(symbol, CGlobal):
        if symbol.constant:
            return Const(symbol.c_name, symbol.type)
        return inexact.read(b, global_place(symbol)) if symbol.inexact else b.read(global_place(symbol))
    if isinstance(symbol, CFunction):
        needs_address(b, symbol)
        return function_value(b, symbol)
    if isinstance(symbol, Overloads):
        return cpp.calls.function_value(b, symbol)
    if isinstance(symbol, Builtin):
        return b.call(primitives.IMPORT_FROM, _module(b, "builtins"), b.constant(symbol.name))
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, Object):
        return type_object(symbol.type)
    if isinstance(symbol, TypeSymbol) and isinstance(kind := symbol.type, types.Enum) and kind.python_module:
        return _imported(b, kind.python_module, kind.origin.name)
    if isinstance(symbol, Special) and symbol.path in ("compiled", "NULL"):
        return Const("1", types.BINT, True) if symbol.path == "compiled" else Const("NULL", types.NULL_POINTER)
    if isinstance(symbol, Special) and symbol.path == "__version__":
        return b.constant(_LANGUAGE_VERSION)
    raise Problem(None, f"'{name}' is known only at compile time, and cannot be used as a value")


def _module(b: Builder, name: str) -> Value:
    return b.call(primitives.IMPORT, b.constant(name), b.constant(None), number(0))


def python_function(b: Builder, function: CFunction) -> Value:
    """What Python calls for a cpdef function, which may be another module's."""
    if function.namespace is b.program.namespace:
        return load_global(b, function.name)
    return _imported(b, function.namespace.name, function.name)


def _imported(b: Builder, module: str, name: str) -> Value:
    home = b.call(primitives.IMPORT, b.constant(module), b.constant((name,)), number(0))
    return b.call(primitives.IMPORT_FROM, home, b.constant(name))


def global_place(variable: CGlobal) -> Place:
    return Place(primitives.escaped(variable.c_name), (), variable.type, variable.external)


def load_global(b: Builder, name: str) -> Value:
    return b.call(primitives.GET_GLOBAL, b.constant(name), b.module.cache("AcGlobalCache", ("global", name)))


def _is_class_member(binding: Binding) -> bool:
    return binding.scope.kind == "class" and binding is not binding.scope.class_cell


def _class_names(b: Builder) -> Value | None:
    return b.class_names.get(b.scope)


@lowers(ast.Name)
def load(b: Builder, node: ast.Name) -> Value:
    name = b.scope.mangle(node.id)
    binding = b.scope.lookup(name)
    if binding and not _is_class_member(binding):
        return undeclared.load(b, binding)
    if name == "__class__" and b.owner and not binding and b.scope.frame.kind == "function":
        return type_object(b.owner)
    if name == "__debug__":
        return b.constant(not b.program.request.optimize)
    if not b.cython:
        return load_global(b, name)
    symbol = b.namespace.symbols.get(node.id)
    if not binding and name not in b.module.scopes.module.bindings and node.id in b.module.scopes.module.bindings:
        name = node.id  # a private name that the module itself defines is found from within a class
    if symbol and not (name in b.module.scopes.module.bindings and isinstance(symbol, Special)) and not (
            binding or _has_python_twin(b, symbol, name)):
        return symbol_value(b, symbol, node.id)
    if not binding and not symbol and builtin_name(b, node):
        if name == "NULL" and (not b.program.pure or position(node)[0]):  # or it is in a .pxd
            return Const("NULL", types.NULL_POINTER)
        if name in _MOVED_BUILTINS and not b.module.scopes.star_import:
            return b.call(primitives.IMPORT_FROM, _module(b, _MOVED_BUILTINS[name]), b.constant(name))
        if name == "__builtins__":  # the module, as in Cython, where Python code may find its dict
            return _module(b, "builtins")
        name = _ALIASES.get(name, name)
        _check_declared(b, name)
        if not b.gil and (builtin := types.exception_type(name) or types.PYTHON_TYPES.get(name)):
            return type_object(builtin)  # which can be passed on without the GIL
    names = _class_names(b)
    return b.call(primitives.GET_NAME, names, b.constant(name)) if names else load_global(b, name)


def _has_python_twin(b: Builder, symbol: Symbol, name: str) -> bool:
    """Whether a compile-time name that has no value of its own is also bound at run time, as by `import`."""
    if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Enum):
        return symbol.type.python_module == b.program.namespace.name
    return name in b.module.scopes.module.bindings and not isinstance(symbol, CGlobal | CFunction | TypeSymbol)


def _check_declared(b: Builder, name: str) -> None:
    in_class = b.scope.kind == "class" and name in ("__module__", "__qualname__")
    if not (hasattr(builtins, name) or name in _MODULE_ATTRIBUTES or in_class or b.module.scopes.star_import
            or b.program.pure or name in ("WindowsError", "exit", "quit", "help")):
        known = [*b.scope.frame.bindings, *b.module.scopes.module.bindings, *b.namespace.symbols, *vars(builtins)]
        raise Problem(None, f"'{name}' is not declared, and is not a builtin{hints.for_name(name, known)}")


def declared_storage(b: Builder, name: str) -> Storage | None:
    """The storage of a name whose type is settled: a declared variable, a parameter or a C global."""
    binding = binding_of(b, name)
    if binding is None:
        symbol = b.namespace.symbols.get(name)
        if isinstance(symbol, CGlobal) and not symbol.constant:
            return CLocal(global_place(symbol))
        return None
    return None if binding in b.inference.known else b.storage.get(binding)


def _is_sole_assignment(b: Builder, name: str) -> bool:
    """A const variable of the module may get its value in a statement of its own."""
    symbol, module = b.namespace.symbols[name], b.module.scopes.module
    body = getattr(module.node, "body", ())
    initialised = any(isinstance(node, nodes.CVariable) and node.name == name and node.value for node in body)
    return b.scope is module and symbol in b.program.globals and not initialised and module.bindings[name].stores == 1


def store(b: Builder, name: str, value: Value) -> None:
    binding = binding_of(b, name)
    mangled = b.scope.mangle(name)
    if storage := declared_storage(b, name):
        if storage.type.const and not (binding is None and _is_sole_assignment(b, name)):
            raise Problem(None, f"cannot assign to '{name}', which is const")
        if binding is None:
            needs_address(b, b.namespace.symbols[name])
        storage.store(b, value)
    elif binding is None:
        symbol = b.namespace.symbols.get(name)
        if isinstance(symbol, CGlobal) or (isinstance(symbol, CFunction) and not symbol.type.overridable
                                           and not symbol.external):
            raise Problem(None, f"cannot assign to '{name}', which is not a variable")
        b.perform(primitives.SET_GLOBAL, b.constant(mangled), box(b, value))
    elif _is_class_member(binding):
        b.perform(primitives.SET_ITEM, b.class_names[binding.scope], b.constant(mangled), box(b, value))
    else:
        undeclared.store(b, binding, value)


def unbind(b: Builder, name: str, must_be_bound: bool = True) -> None:
    binding = binding_of(b, name)
    if binding and not _is_class_member(binding):
        storage = storage_of(b, binding)
        if must_be_bound:
            storage.load(b)
        storage.unbind(b)
    elif binding is None and isinstance(symbol := b.namespace.symbols.get(name), CGlobal):
        if must_be_bound:
            raise Problem(None, "a C variable cannot be deleted")
        write(b, global_place(symbol), b.constant(None))
    else:
        if not must_be_bound:
            store(b, name, b.constant(None))
        names = b.class_names[binding.scope] if binding else GLOBALS
        b.perform(primitives.DELETE_NAME, names, b.constant(b.scope.mangle(name)))


def place_of_name(b: Builder, node: ast.Name) -> Value:
    binding = binding_of(b, node.id)
    storage = declared_storage(b, node.id) or (b.storage.get(binding) if binding else None)
    if storage is None or isinstance(storage.type, Object):
        raise Problem(node, "cannot take the address of a Python variable")
    return storage.place(b)


def visible_variables(b: Builder) -> list[tuple[str, Storage]]:
    """What locals() shows in a function of the Cython language."""
    scope = b.scope.frame
    bindings = [*scope.bindings.values(), *scope.free, *(b.scope.bindings.values() if b.scope is not scope else ())]
    found = [(binding.name, storage) for binding in bindings if can_box((storage := storage_of(b, binding)).type)]
    if b.owner and "__class__" in scope.used and "__class__" not in scope.bindings:
        found.append(("__class__", Argument(type_object(b.owner))))
    return found
