"""The body of a `cdef class`.

Its type object exists before the module's first statement, and so do most of its methods. The body fills a namespace,
as any class body does, in those two steps; the runtime copies that into the type, which the class statement seals.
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
from autoc.compiler.lower.docstrings import Signatures, docstring
from autoc.compiler.lower.early_members import does_nothing, stand_ins, standalone_members, undecorated
from autoc.compiler.lower.functions import Context
from autoc.compiler.lower.module import NONE, ClassParts, Entry, Method
from autoc.compiler.lower.parameters import parameters_for
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.extension_types import SPECIAL_FIELDS
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.scopes import parameters_of
from autoc.compiler.semantics.symbols import TypeSymbol
from autoc.compiler.semantics.types import OBJECT, Extension, Field, Object, Type
from autoc.compiler.syntax import nodes

BINARY_SLOTS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "matmul": "matrix_multiply", "truediv": "true_divide",
    "floordiv": "floor_divide", "mod": "remainder", "divmod": "divmod", "pow": "power", "lshift": "lshift",
    "rshift": "rshift", "and": "and", "or": "or", "xor": "xor"}
# The methods that type slots call, by the number of arguments that they get, with self; 0 if that varies.
_ARITIES = {
    **{f"__{prefix}{name}__": 2 for name in BINARY_SLOTS for prefix in ("", "r", "i")},
    **{f"__{name}__": count for count, group in enumerate((
        "cinit init call pow rpow ipow",
        "dealloc del repr str hash len bool nonzero iter next aiter anext await neg pos abs invert int float index",
        "contains getitem delitem getattr getattribute delattr delete releasebuffer lt le eq ne gt ge",
        "setitem setattr get set richcmp getbuffer")) for name in group.split()}}
_PROPERTY_ARITIES = {"__get__": 1, "__set__": 2, "__del__": 1}
_TRUTH = ("__bool__", "__nonzero__")
# Nothing but the slots can call these.
_HIDDEN = frozenset({"__cinit__", "__dealloc__", "__richcmp__", "__getbuffer__", "__releasebuffer__", *_TRUTH})
_COMPARISONS = frozenset({"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"})
# A declared sequence whose methods take C integers has only sequence slots, so CPython adjusts a negative index.
_ITEM_OPTIONS = {"__getitem__": "indexed_get", "__setitem__": "indexed_set", "__delitem__": "indexed_set"}
_TWOFOLD = Primitive("twofold", "ac_twofold_new({0}, {1})")
_OWN_PICKLING = frozenset({"__cinit__", "__reduce__", "__reduce_ex__", "__getstate__"})


def field_kind(kind: Type) -> tuple[str, str]:
    """An AcFieldKind and its detail. The runtime converts all but "OTHER" by itself."""
    if isinstance(kind, MemoryView):
        return "VIEW", "NULL"
    if isinstance(kind, Object):
        if kind.type_object is None or kind is types.TYPE:
            return "TYPE" if kind.type_object else "OBJECT", "NULL"
        if kind.exact or kind.type_object.startswith("&"):  # "INSTANCE" needs a variable that holds the class
            return "EXACT", kind.type_object
        return "INSTANCE", "&" + kind.type_object.removeprefix("(PyTypeObject *)")
    if types.is_bool(kind) and not kind.alias:
        return "BOOL", "NULL"
    if type(kind) is types.Int and not types.is_character(kind) and not types.is_bool(kind):
        return "SIGNED" if kind.signed else "UNSIGNED", c_string(kind.name)
    return "FLOAT" if kind.origin in (types.FLOAT, types.DOUBLE) else "OTHER", "NULL"


def is_picklable(owner: Extension, kind: Type) -> bool:
    """A struct may hold what only makes sense in this process, so its class must ask."""
    if isinstance(kind, types.CppType):
        return bool(kind.python_form) and "view" not in kind.c_name and all(
            is_picklable(owner, item) for item in kind.items)
    if isinstance(kind, types.Array):
        return can_box(kind) and is_picklable(owner, kind.target)
    if isinstance(kind, types.Struct):
        asked = isinstance(kind, types.CTuple) or owner.options.get("auto_pickle") is True
        return asked and kind.kind != "union" and all(is_picklable(owner, f.type) for f in kind.origin.fields.values())
    return isinstance(kind, Object | types.Number)


def _defined_by(b: Builder, node: nodes.CClassDef) -> Extension | None:
    symbol = b.namespace.symbols.get(node.alias or node.name)
    if not isinstance(symbol, TypeSymbol) or not isinstance(owner := symbol.type, Extension):
        return None
    if not owner.complete and owner.module == b.namespace.name:
        raise Problem(node, f"the class '{node.name}' is declared but not defined")
    return owner if node.body is not None and owner.module == b.namespace.name else None


def define_early(b: Builder, body: list[ast.stmt]) -> None:
    """Before the module's first statement, give its classes the methods that depend on no statement."""
    for node in body:
        if isinstance(node, nodes.CClassDef):
            b.at(node)
            with b.program.reporting(node):
                if owner := _defined_by(b, node):
                    _start(b, node, owner, standalone_members(b, node))
                    for method, arguments in list(stand_ins(b, node)):
                        written, method.args = method.args, arguments
                        _run(b, node, owner, [method])
                        method.args = written
                    _run_undecorated(b, node, owner)
                    b.perform(Primitive("publish class", "ac_extension_publish({0})", None, NEGATIVE),
                              names.type_object(owner))


def _run_undecorated(b: Builder, node: nodes.CClassDef, owner: Extension) -> None:
    methods = dict(undecorated(b, node))
    written = {method: method.decorator_list for method in methods}
    for method, directives in methods.items():
        method.decorator_list = directives
    _run(b, node, owner, list(methods))
    for method, decorators in written.items():
        method.decorator_list = decorators


@lowers(nodes.CClassDef)
def extension_class(b: Builder, node: nodes.CClassDef) -> None:
    if b.scope.kind != "module":
        raise Problem(node, "a cdef class is only allowed at module level")
    if not (owner := _defined_by(b, node)):
        return
    kind = names.type_object(owner)
    if len(node.bases) > 1:
        others = as_object(b, ast.copy_location(ast.Tuple(node.bases[1:], ast.Load()), node))
        b.perform(Primitive("mix in", "ac_extension_mix_in({0}, {1})", None, NEGATIVE), kind, others)
    if owner not in b.module.classes or b.module.classes[owner].early is None:
        _start(b, node, owner, None)
    early = b.module.classes[owner].early or ()
    scope = b.module.scopes.of[node]
    implied = {name: text for name, text in (("__module__", owner.module), ("__qualname__", owner.name))
               if name in scope.used and name not in {getattr(inner, "name", "") for inner in early}}
    for name, text in implied.items():
        b.perform(primitives.PUT, _namespace(b, owner), b.constant(name), b.constant(text))
    _run(b, node, owner, [inner for inner in node.body or () if inner not in early])
    for name in [name for name in implied if name not in scope.bindings]:
        b.perform(primitives.DELETE_ITEM, _namespace(b, owner), b.constant(name))
    _keep_own_texts(b, node, owner)
    b.perform(Primitive("finish class", "ac_extension_finish({0})", None, NEGATIVE), kind)
    if not owner.options.get("internal"):
        b.perform(primitives.SET_GLOBAL, b.constant(node.name), kind)


def _namespace(b: Builder, owner: Extension) -> Value:
    return b.call(Primitive("class names", "ac_extension_names({0})", fails=None, pure=True), names.type_object(owner))


def _signatures(b: Builder, node: nodes.CClassDef) -> Signatures:
    return Signatures(b, b.directives | definitions.split_decorators(b, node.decorator_list)[0])


def _doc(b: Builder, node: nodes.CClassDef) -> Value:
    return b.constant(_split_doc(b, node)[1])


def _split_doc(b: Builder, node: nodes.CClassDef) -> tuple[str, str | None]:
    """As CPython does for a type in C: a first paragraph `Name(a, b)` that ends with a line `--` is no part of it."""
    doc = _signatures(b, node).of_class(node)
    head, end, rest = (doc or "").partition(")\n--\n\n")
    return (head + end, rest) if end and head.startswith(f"{node.name}(") and "\n\n" not in head else ("", doc)


def _start(b: Builder, node: nodes.CClassDef, owner: Extension, early: list[ast.stmt] | None) -> None:
    owner.options |= {name: b.directives[name] for name in ("auto_pickle", "c_api_binop_methods")
                      if name not in owner.options}
    parts = b.module.classes.setdefault(owner, ClassParts())
    parts.defined, parts.early = set(b.module.scopes.of[node].bindings), early
    parts.text_signature = _split_doc(b, node)[0]
    _check_fields(b, node, owner, parts)
    if "__doc__" not in owner.fields:
        b.perform(primitives.PUT, _namespace(b, owner), b.constant("__doc__"), _doc(b, node))
    _run(b, node, owner, early or [])


def _run(b: Builder, node: nodes.CClassDef, owner: Extension, members: list[ast.stmt]) -> None:
    members = [inner for inner in members if not does_nothing(inner)]
    if members:
        outer, b.owner = b.directives, owner
        b.directives = outer | definitions.split_decorators(b, node.decorator_list)[0]
        definitions.class_body(b, node, _namespace(b, owner), lambda: _members(b, owner, members))
        b.directives, b.owner = outer, None
        b.at(node)


def _keep_own_texts(b: Builder, node: nodes.CClassDef, owner: Extension) -> None:
    """The class still has a `__doc__` and a `__module__` when its instances have attributes of those names."""
    methods = {inner.name for inner in node.body or () if isinstance(inner, ast.FunctionDef | nodes.CProperty)}
    for name in ("__doc__", "__module__"):
        if name in methods or (name == "__module__" and name in b.module.classes[owner].defined):
            home = _namespace(b, owner)
        elif name in owner.fields and owner.fields[name].access:
            home = Const(f"{owner.type_object}->tp_dict", types.DICT)
        else:
            continue
        own = _doc(b, node) if name == "__doc__" else b.constant(owner.module)
        both = b.call(_TWOFOLD, b.call(primitives.GET_ITEM, home, b.constant(name)), own)
        b.perform(primitives.PUT, _namespace(b, owner), b.constant(name), both)


def _check_fields(b: Builder, node: nodes.CClassDef, owner: Extension, parts: ClassParts) -> None:
    """Also finds their docstrings, and makes the accessors of those that the runtime cannot convert."""
    parts.accessors, parts.docs = [], {}
    pickles = owner.options["auto_pickle"] is not False and not parts.defined & _OWN_PICKLING
    if owner.options["auto_pickle"] and parts.defined & _OWN_PICKLING == {"__cinit__"}:
        b.program.report(node, "auto_pickle cannot pickle a class that has a __cinit__")
    body, signatures = node.body or [], _signatures(b, node)
    places = {inner.name: index for index, inner in enumerate(body) if isinstance(inner, nodes.CVariable)}
    for field in owner.fields.values():
        place = places.get(field.name, len(body))
        below = [inner for inner in body[place + 1:place + 2] if inner.lineno <= (body[place].end_lineno or 0) + 1]
        if field.access and (doc := signatures.of_field(field, docstring(b, below))):
            parts.docs[field.name] = doc
        with b.program.reporting(body[place] if field.name in places else node):
            if field.name in SPECIAL_FIELDS and (field.access or not isinstance(field.type, Object)):
                raise Problem(None, f"{field.name} must be a Python object that is neither public nor readonly")
            if field.name == "__weakref__" and field.type is not OBJECT:
                raise Problem(None, "__weakref__ must have the type 'object'")
            pickled = pickles and is_picklable(owner, field.type)
            if pickles and not pickled and owner.options["auto_pickle"]:
                raise Problem(None, f"auto_pickle cannot pickle the attribute '{field.name}'")
            if field_kind(field.type)[0] in ("OTHER", "VIEW") and (field.access or pickled):
                parts.accessors.append(_accessors(b, node, owner, field, pickled or field.access == "public"))


def _members(b: Builder, owner: Extension, members: list[ast.stmt]) -> None:
    for node in members:
        if isinstance(node, nodes.CFunctionDef) and node.name in _ARITIES:
            b.program.report(node, f"the special method {node.name} must be declared with 'def'")
        if isinstance(node, ast.FunctionDef) and not (
                node.decorator_list or parameters_of(node.args) or _is_rebound(b, node.name)):
            b.program.report(node, f"the method '{node.name}' needs a 'self' parameter, or @staticmethod")
        elif isinstance(node, ast.FunctionDef) and _is_special(b, node):
            b.at(node)
            with b.program.reporting(node):
                b.module.classes[owner].methods[node.name] = _special_method(b, owner, node)
        else:
            b.statements([node])


def _is_rebound(b: Builder, name: str) -> bool:
    """As by `f = staticmethod(f)`."""
    return b.scope.bindings[b.scope.mangle(name)].stores > 1


def _is_aliased(b: Builder, name: str) -> bool:
    """As by `__nonzero__ = __bool__`."""
    return any(isinstance(node, ast.Assign) and getattr(node.value, "id", "") == name
               for node in getattr(b.scope.node, "body", ()))


def _is_special(b: Builder, node: ast.FunctionDef) -> bool:
    decorated = bool(definitions.split_decorators(b, node.decorator_list)[1])
    if node.name == "__new__":
        b.program.report(node, "an extension type cannot define __new__; use __cinit__")
    if node.name == "__init_subclass__":
        b.program.report(node, "an extension type cannot define __init_subclass__")
    if decorated and node.name in _HIDDEN and node.name not in _TRUTH:
        b.program.report(node, f"{node.name} cannot have decorators")
    return node.name.startswith("__") and node.name.endswith("__") and not decorated and (
        node.name != "__class_getitem__")


def _accepts(arguments: ast.arguments, count: int, exact: bool) -> bool:
    positional = len(arguments.posonlyargs) + len(arguments.args)
    if exact:
        return positional == count == len(parameters_of(arguments))
    return positional - len(arguments.defaults) <= count and (count <= positional or bool(arguments.vararg))


def _check_returns_nothing(b: Builder, name: str, body: list[ast.stmt]) -> None:
    for node in body:
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Constant) and node.value.value is not None:
            b.program.report(node, f"{name} cannot return a value")
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for block in nodes.inner_blocks(node):
                _check_returns_nothing(b, name, block)


def _special_method(b: Builder, owner: Extension, node: ast.FunctionDef) -> Method:
    settings = definitions.split_decorators(b, node.decorator_list)[0]
    holder = b.module.variable(OBJECT, node)
    count = len(parameters_of(node.args))
    either_order = bool(owner.options["c_api_binop_methods"]) and node.name.strip("_") in BINARY_SLOTS
    expected = 3 if either_order and node.name == "__pow__" else _ARITIES.get(node.name)
    exact = either_order or node.name in _HIDDEN
    if expected and not _accepts(node.args, expected, exact):
        raise Problem(node, f"{node.name} takes {expected} parameters, not {count}")
    if node.name in _COMPARISONS and "__richcmp__" in b.module.classes[owner].defined:
        raise Problem(node, f"a class cannot define both __richcmp__ and {node.name}")
    if node.name in ("__cinit__", "__init__", "__dealloc__"):
        _check_returns_nothing(b, node.name, node.body)
    has_three = len(node.args.posonlyargs + node.args.args) == 3
    if node.name in ("__pow__", "__rpow__", "__ipow__", "__get__") and has_three and not node.args.defaults:
        node.args.defaults = [ast.copy_location(ast.Constant(None), node)]  # callers may leave the third out
    if node.name in ("__getbuffer__", "__releasebuffer__"):
        if node not in b.module.made:
            body = b.program.c_name("d", node.name)
            context = Context(b.module, b.module.scopes.of[node], b.namespace, b.directives | settings, owner)
            declared = b.resolver.named("Py_buffer") or types.BUFFER
            kinds = (owner, types.Pointer(declared if declared.same(types.BUFFER) else types.BUFFER), types.INT)
            parameters = [types.Parameter(parameter.arg, kind)
                          for parameter, kind in zip(parameters_of(node.args), kinds, strict=False)]
            b.module.made[node] = Entry("", body, count, 0, True)
            b.module.pending.append(lambda: functions.lower_def(context, body, parameters, convert=False))
        return Method(b.module.made[node], holder)
    if node.name in _ITEM_OPTIONS and owner.options.get("collection_type") == "sequence":
        index = parameters_for(b.resolver, node.args)[1:2]
        takes_integer = any(isinstance(parameter.type, types.Int) for parameter in index)
        owner.options[_ITEM_OPTIONS[node.name]] = takes_integer and owner.options.get(_ITEM_OPTIONS[node.name], True)
    function = definitions.function_object(b, node, settings, None if either_order else owner)
    b.add(ops.Write(holder, function))
    if (node.name not in _HIDDEN and not either_order) or (node.name in _TRUTH and _is_aliased(b, node.name)):
        names.store(b, node.name, function)
    if node.name == "__long__" and "__int__" not in b.module.classes[owner].defined:
        b.perform(primitives.PUT, b.class_names[b.scope], b.constant("__int__"), function)
    return Method(b.module.made[node], holder)


def _accessors(b: Builder, node: nodes.CClassDef, owner: Extension, field: Field,
               writable: bool) -> tuple[Field, str | None, str | None]:
    if not can_box(field.type):
        raise Problem(None, f"the attribute '{field.name}' cannot be {field.access}: '{field.type}' is no Python type")
    context = Context(b.module, b.module.scopes.of[node], b.namespace, b.directives)
    name = f"{owner.name}.{field.name}"

    def place(inner: Builder) -> Value:
        return extension_field(functions.new_parameter(inner, OBJECT), owner, field)

    def get(inner: Builder) -> None:
        inner.end(ops.Return(box(inner, inner.read(place(inner)))))

    def put(inner: Builder) -> None:
        write(inner, place(inner), functions.new_parameter(inner, OBJECT))

    getter = b.program.c_name("get", field.name)
    setter = b.program.c_name("set", field.name) if writable else None
    context.lower(lambda: Function(f"{name}.__get__", getter, OBJECT), get)
    if setter:
        context.lower(lambda: Function(f"{name}.__set__", setter, OBJECT), put)
    return field, getter, setter


@lowers(nodes.CProperty)
def property_block(b: Builder, node: nodes.CProperty) -> None:
    if not isinstance(b.scope.node, nodes.CClassDef):
        raise Problem(node, "a 'property' block is only allowed in a cdef class")
    for inner in node.body:
        if isinstance(inner, ast.FunctionDef) and inner.name in _PROPERTY_ARITIES:
            if not _accepts(inner.args, count := _PROPERTY_ARITIES[inner.name], exact=False):
                b.program.report(inner, f"{inner.name} of a property takes {count} parameters")
        elif not isinstance(inner, ast.Pass | ast.Expr):
            b.program.report(inner, "a 'property' block holds only a docstring, __get__, __set__ and __del__")
    namespace = b.call(primitives.NEW_DICT)
    scope = definitions.class_body(b, node, namespace, lambda: b.statements(node.body))
    parts = [b.call(primitives.GET_ITEM, namespace, b.constant(name)) if name in scope.bindings else NONE
             for name in _PROPERTY_ARITIES]
    maker = Const("((PyObject *)&PyProperty_Type)", OBJECT)
    made = calls.call_objects(b, maker, [*parts, b.constant(Signatures(b, b.directives).of_property(node))])
    b.perform(primitives.SET_ITEM, b.class_names[b.scope], b.constant(node.name), made)
