"""The body of a `cdef class`.

Its type object exists before the module's first statement. The body fills a namespace, as any class body does, and the
runtime then moves that into the type and seals it.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Function, Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import calls, definitions, functions, names, primitives
from autoc.compiler.lower.access import extension_field
from autoc.compiler.lower.builder import Builder, lowers
from autoc.compiler.lower.coerce import box, can_box, write
from autoc.compiler.lower.functions import Context
from autoc.compiler.lower.module import NONE, ClassParts, Entry, Method
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.scopes import parameters_of
from autoc.compiler.semantics.symbols import TypeSymbol
from autoc.compiler.semantics.types import OBJECT, Extension, Field, Object
from autoc.compiler.syntax import nodes

# Only type slots call these; with the number of parameters that each must have.
_HIDDEN = {"__cinit__": None, "__dealloc__": 1, "__richcmp__": 3, "__getbuffer__": 3, "__releasebuffer__": 2}
MEMBER_CODES = {"double": "AC_MEMBER_DOUBLE", "long": "AC_MEMBER_LONG", "int": "AC_MEMBER_INT"}


@lowers(nodes.CClassDef)
def extension_class(b: Builder, node: nodes.CClassDef) -> None:
    if b.scope.kind != "module":
        raise Problem(node, "a cdef class is only allowed at module level")
    symbol = b.namespace.symbols.get(node.alias or node.name)
    body = node.body
    if body is None or not isinstance(symbol, TypeSymbol) or not isinstance(owner := symbol.type, Extension) or (
            owner.module != b.namespace.name):
        return
    settings, decorators = definitions.split_decorators(b, node.decorator_list)
    if decorators:
        raise unsupported(decorators[0], "decorators of a cdef class, other than directives, are")
    if len(node.bases) > 1:
        raise unsupported(node.bases[1], "a second base of a cdef class is")
    parts = b.module.classes.setdefault(owner, ClassParts())
    parts.defined = set(b.module.scopes.of[node].bindings)
    namespace = b.call(primitives.NEW_DICT)
    b.perform(primitives.PUT, namespace, b.constant("__doc__"), b.constant(definitions.docstring(b, body)))
    outer, b.directives, b.owner = b.directives, b.directives | settings, owner
    definitions.class_body(b, node, namespace, lambda: _members(b, owner, parts, body))
    b.directives, b.owner = outer, None
    b.at(node)
    kind = names.type_object(owner)
    b.perform(Primitive("finish class", f"ac_extension_finish({{0}}, {{1}}, {owner.type_object}_slots)", None, NEGATIVE),
              kind, namespace)
    if not settings.get("internal"):
        b.perform(primitives.SET_GLOBAL, b.constant(node.name), kind)


def _members(b: Builder, owner: Extension, parts: ClassParts, body: list[ast.stmt]) -> None:
    parts.accessors = []
    for field in owner.fields.values():
        if field.access and field.name not in ("__dict__", "__weakref__"):
            declaration = next((n for n in body if isinstance(n, nodes.CVariable) and n.name == field.name), None)
            with b.program.reporting(declaration or b.scope.node):
                parts.accessors.append(_accessors(b, owner, field))
    for node in body:
        if isinstance(node, nodes.CVariable) or (isinstance(node, ast.AnnAssign) and node.value is None):
            continue
        if isinstance(node, ast.FunctionDef) and node.name.startswith("__") and node.name.endswith("__") and not (
                definitions.split_decorators(b, node.decorator_list)[1] or node.name in ("__new__", "__class_getitem__",
                                                                                         "__init_subclass__")):
            b.at(node)
            with b.program.reporting(node):
                parts.methods[node.name] = _special_method(b, owner, node)
        else:
            b.statements([node])


def _special_method(b: Builder, owner: Extension, node: ast.FunctionDef) -> Method:
    settings = definitions.split_decorators(b, node.decorator_list)[0]
    holder = b.module.variable(OBJECT, node)
    count = len(parameters_of(node.args))
    expected = _HIDDEN.get(node.name)
    if expected and (count != expected or node.args.vararg or node.args.kwarg):
        raise Problem(node, f"{node.name} takes {expected} parameters, not {count}")
    if node.name in ("__getbuffer__", "__releasebuffer__"):
        if node not in b.module.made:
            body = b.program.c_name("d", node.name)
            context = Context(b.module, b.module.scopes.of[node], b.namespace, b.directives | settings, owner)
            kinds = (owner, types.Pointer(types.BUFFER), types.INT)
            parameters = [types.Parameter(p.arg, kind) for p, kind in zip(parameters_of(node.args), kinds, strict=False)]
            b.module.made[node] = Entry("", body, count, 0, True)
            b.module.pending.append(lambda: functions.lower_def(context, body, parameters, convert=False))
        return Method(b.module.made[node], holder)
    function = definitions.function_object(b, node, settings, owner)
    b.add(ops.Write(holder, function))
    if node.name not in _HIDDEN:
        names.store(b, node.name, function)
    return Method(b.module.made[node], holder)


def _accessors(b: Builder, owner: Extension, field: Field) -> tuple[Field, str | None, str | None]:
    if not can_box(field.type):
        raise Problem(None, f"the attribute '{field.name}' cannot be {field.access}: '{field.type}' is no Python type")
    if field.access == "readonly" and (isinstance(field.type, Object) or field.type.name in MEMBER_CODES):
        return field, None, None
    context = Context(b.module, b.scope, b.namespace, b.directives)
    name = f"{owner.name}.{field.name}"

    def place(inner: Builder) -> Value:
        return extension_field(functions.new_parameter(inner, OBJECT), owner, field)

    def get(inner: Builder) -> None:
        inner.end(ops.Return(box(inner, inner.read(place(inner)))))

    def put(inner: Builder) -> None:
        write(inner, place(inner), functions.new_parameter(inner, OBJECT))

    getter = b.program.c_name("get", field.name)
    setter = b.program.c_name("set", field.name) if field.access == "public" else None
    context.lower(lambda: Function(f"{name}.__get__", getter, OBJECT), get)
    if setter:
        context.lower(lambda: Function(f"{name}.__set__", setter, OBJECT), put)
    return field, getter, setter


@lowers(nodes.CProperty)
def property_block(b: Builder, node: nodes.CProperty) -> None:
    if not isinstance(b.scope.node, nodes.CClassDef):
        raise Problem(node, "a 'property' block is only allowed in a cdef class")
    namespace = b.call(primitives.NEW_DICT)
    scope = definitions.class_body(b, node, namespace, lambda: b.statements(node.body))
    parts = [b.call(primitives.GET_ITEM, namespace, b.constant(name)) if name in scope.bindings else NONE
             for name in ("__get__", "__set__", "__del__")]
    maker = Const("((PyObject *)&PyProperty_Type)", OBJECT)
    made = calls.call_objects(b, maker, [*parts, b.constant(definitions.docstring(b, node.body))])
    b.perform(primitives.SET_ITEM, b.class_names[b.scope], b.constant(node.name), made)
