"""`cdef class` statements to `Extension` types: their bases, attributes and C methods."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, TypeGuard

from autoc.compiler.semantics import checks, directives, memoryviews, types
from autoc.compiler.semantics.data_classes import Dataclass, library_name, options_of, statements_of
from autoc.compiler.semantics.orderings import missing_comparisons
from autoc.compiler.semantics.program import Problem, c_identifier, unsupported
from autoc.compiler.semantics.resolve import Resolver, check_storable, lasting_type
from autoc.compiler.semantics.symbols import CFunction, TypeSymbol
from autoc.compiler.semantics.types import Extension, Field, Object, Type
from autoc.compiler.syntax import nodes

if TYPE_CHECKING:
    from autoc.compiler.semantics.declare import Declarer

SPECIAL_FIELDS = ("__dict__", "__weakref__")
_NOT_IN_PXD = "the attributes of a class that has a .pxd must be declared there"


def builtin_struct(base: Object) -> str | None:
    return "PyLongObject" if base is types.PYTHON_TYPES["int"] else types.base_struct(base)


def _bound_names(node: ast.stmt) -> list[str]:
    """Those that a plain statement of a class body binds."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | nodes.CFunctionDef() | nodes.CProperty():
            return [node.name]
        case ast.Assign(targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _is_inherited(extension: Extension, name: str) -> bool:
    is_own = name in extension.fields or name in extension.methods
    return not is_own and bool(extension.field(name) or extension.method(name))


def _is_plain_method(node: ast.stmt) -> TypeGuard[ast.FunctionDef | ast.AsyncFunctionDef]:
    """As against a part of a property, which often wraps the field of its name."""
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not any(
        getattr(each, "id", getattr(each, "attr", "")) in ("property", "getter", "setter", "deleter")
        for each in node.decorator_list)


class ClassDeclarer:
    def __init__(self, declarer: Declarer) -> None:
        self.declarer = declarer
        self.program, self.namespace, self.resolver = declarer.program, declarer.namespace, declarer.resolver
        self.ahead: dict[Extension, nodes.CClassDef] = {}  # definitions that have not been reached
        self.defined_early: set[nodes.CClassDef] = set()
        self.dataclasses: dict[Extension, Dataclass] = {}
        self.bound: dict[Extension, set[str]] = {}  # by the body of each class

    def announce(self, node: nodes.CClassDef) -> None:
        """Make the name known before the definition is reached."""
        if self._is_plain_builtin(node):
            self.namespace.symbols[node.alias or node.name] = TypeSymbol(types.PYTHON_TYPES[node.name])
            return
        extension = self._type(node)
        if node.body is not None and not self.resolver.extern:
            self.ahead.setdefault(extension, node)

    def _is_plain_builtin(self, node: nodes.CClassDef) -> bool:
        """An external declaration that tells nothing new: it has no members, and lets in no more subclasses."""
        return node.module in ("builtins", "__builtin__") and node.name in ("bool", "type") and all(
            isinstance(inner, ast.Pass) for inner in node.body or ())

    def _type(self, node: nodes.CClassDef) -> Extension:
        external = self.declarer.is_external(node.modifiers)
        module = (node.module or self.namespace.name).replace("__builtin__", "builtins")
        known = self.namespace.symbols.get(node.alias or node.name)
        if isinstance(known, TypeSymbol) and isinstance(known.type, Extension) and known.type.module == module:
            return known.type
        struct = f"struct {self.program.c_name('o', node.name)}"
        if node.object_name:
            struct = node.object_name if node.typedef and external else f"struct {node.object_name}"
        made = Extension(node.name, module, self.program.c_name("T", node.name), struct)
        made.external = external and bool(node.object_name)
        if node.object_name and not external:  # C code knows its struct, members and type by name
            for c_name in filter(None, (node.object_name, node.type_name)):
                checks.own_c_name(node, c_name, self.program.request.is_cpp())
            made.options |= {"public": True, "type_name": node.type_name}
        self.program.extensions.append(made)
        self.namespace.symbols[node.alias or node.name] = TypeSymbol(made)
        return made

    def define(self, node: nodes.CClassDef) -> None:
        if node.body is None or node in self.defined_early or self._is_plain_builtin(node):
            return
        extension = self._type(node)
        self.ahead.pop(extension, None)
        if node.name in self.declarer.declared:
            raise Problem(node, f"'{node.name}' is defined twice")
        if not self.resolver.extern:
            self.declarer.declared.add(node.name)
        options = self._decorate(extension, node)
        extension.final = bool(extension.options.get("final"))
        from_pxd = extension.complete
        if node.bases:
            self._set_base(extension, node.bases[0])
        extension.complete = True
        methods, slots = set(extension.methods), len(extension.vtable())
        self.bound[extension] = {name for inner in node.body for name in _bound_names(inner)}
        for inner in node.body:
            with self.program.reporting(inner):
                self._member(extension, inner, from_pxd, options)
        extension.hidden = {inner.name for inner in node.body
                            if _is_plain_method(inner) and _is_inherited(extension, inner.name)}
        self._check_layout(extension, node)
        if not self.declarer.pxd and not self.declarer.foreign:
            if extension.options.get("total_ordering"):
                node.body += statements_of(missing_comparisons(self._all_bound(extension)), node)
            if options:
                self._make_dataclass(extension, node, options)
        if from_pxd:
            for name in extension.methods.keys() - methods:
                if len(extension.vtable()) > slots:  # an override that needs no new slot changes nothing for cimports
                    self.program.report(extension.methods[name].node, f"the .pxd lacks the C method '{name}'")

    def _check_layout(self, extension: Extension, node: nodes.CClassDef) -> None:
        if extension.builtin_base is types.PYTHON_TYPES["int"] and (extension.fields or extension.methods):
            self.program.report(node, "a subclass of int has no room for C attributes or C methods")
        for base in node.bases[1:]:
            if isinstance(self.namespace.lookup(base), TypeSymbol) and isinstance(
                    other := self.resolver.maybe_type(base), Extension) and (other.vtable() or any(
                        owner.fields for owner in other.lineage())):
                self.program.report(base, f"'{other}' has C members, so it can only be the first base")

    def _decorate(self, extension: Extension, node: nodes.CClassDef) -> dict[str, bool] | None:
        """Takes all decorators but directives off the node. Returns the options of a dataclass."""
        written, node.decorator_list = node.decorator_list, []
        others: list[ast.expr] = []
        for decorator in written:
            with self.program.reporting(decorator):  # the class goes on, or all its uses would be faults too
                settings, other = directives.split_decorators([decorator], self.namespace)
                if self.declarer.pxd:
                    settings.pop("internal", None)  # Cython heeds it only in the source
                extension.options |= settings
                (others if other else node.decorator_list).append(decorator)
        options = None
        for decorator in others:
            with self.program.reporting(decorator):
                if self.namespace.python_path(decorator) == "functools.total_ordering":
                    extension.options["total_ordering"] = True
                elif library_name(decorator, self.namespace) == "dataclass":
                    extension.options["dataclass"], options = True, options_of(decorator)
                else:
                    raise Problem(None, "a cdef class takes no decorators but directives, dataclass and total_ordering")
        return options

    def _make_dataclass(self, extension: Extension, node: nodes.CClassDef, options: dict[str, bool]) -> None:
        lineage = extension.lineage()
        parent = next((base for base in lineage[1:] if base.options.get("dataclass")), None)
        if parent and parent not in self.dataclasses:
            raise unsupported(node, "a cdef dataclass whose base is a dataclass of another module is")
        base = self.dataclasses[parent] if parent else None
        if base and base.options["frozen"] != options["frozen"]:
            raise Problem(node, "a dataclass must be frozen if and only if its base is")
        if options["weakref_slot"] and not any("__weakref__" in owner.fields for owner in lineage):
            self._field(extension, node, "__weakref__", types.OBJECT, None, "")
        made = self.dataclasses[extension] = Dataclass(self.program, extension, options, base)
        written = {inner: field for inner in node.body or () if (field := self._data_field(inner))}
        assert node.body
        doc = node.body[0] if isinstance(node.body[0], ast.Expr) else ast.copy_location(ast.Pass(), node)
        body: list[ast.stmt] = [doc]
        for name in extension.fields:  # those that only the .pxd declares
            if name not in (*SPECIAL_FIELDS, *(extension.mangled(field[0]) for field in written.values())):
                body += made.add(node, name, None, None)
        for inner in node.body[doc is node.body[0]:]:
            with self.program.reporting(inner):
                if inner not in written:
                    body.append(inner)
                elif library_name(written[inner][1], self.namespace) == "KW_ONLY":
                    made.kw_only = True
                elif extension.mangled(written[inner][0]) in extension.fields or library_name(
                        written[inner][1], self.namespace) == "InitVar":  # any other has been refused
                    body += made.add(inner, extension.mangled(written[inner][0]), *written[inner][1:])
        node.body = body
        made.complete(node, self.bound[extension], "__post_init__" in self._all_bound(extension))

    def _all_bound(self, extension: Extension) -> set[str]:
        """Of a base from another module, only the C methods are known."""
        return {name for owner in extension.lineage() for name in self.bound.get(owner, owner.methods)}

    def _data_field(self, node: ast.stmt) -> tuple[str, ast.expr | None, ast.expr | None] | None:
        """The name, type and default that a statement gives a dataclass."""
        match node:
            case nodes.CVariable(name, kind, value) | ast.AnnAssign(ast.Name(name), kind, value):
                if not (isinstance(kind, nodes.CFunctionType) or name in SPECIAL_FIELDS
                        or (kind and self.resolver.is_class_variable(kind))):
                    return name, kind, value
        return None

    def _set_base(self, extension: Extension, node: ast.expr) -> None:
        base = self.resolver.maybe_type(node)
        if isinstance(node, ast.Name) and not isinstance(base, Object):
            base = types.builtin_class(node.id)
        if not isinstance(base, Object):
            raise Problem(node, "the first base of an extension type must be an extension type or a builtin type")
        if isinstance(base, Extension) and base.module == "builtins" and not base.fields:
            base = types.builtin_class(base.name) or base
        if isinstance(base, Extension) and not base.complete and (definition := self.ahead.get(base)):
            self.define(definition)
            self.defined_early.add(definition)
        if isinstance(base, Extension) and not base.complete:
            raise Problem(node, f"the base class '{base}' must be defined first")
        if isinstance(base, Extension) and (base.final or extension in base.lineage()):
            raise Problem(node, f"'{base}' cannot be a base class here")
        if not isinstance(base, Extension) and base is not types.OBJECT and builtin_struct(base) is None:
            raise Problem(node, f"an extension type cannot inherit from '{base}'")
        extension.base = None if base is types.OBJECT else base

    def _member(self, extension: Extension, node: ast.stmt, from_pxd: bool, dataclass: dict[str, bool] | None) -> None:
        if isinstance(node, nodes.CVariable | nodes.CFunctionDef):
            node.name = extension.mangled(node.name)
        match node:
            case nodes.CVariable(_, nodes.CFunctionType()) | nodes.CFunctionDef():
                self.declarer.function(node, extension)
            case nodes.CVariable(_, kind) if kind and self.resolver.is_class_variable(kind):
                pass
            case ast.AnnAssign(_, annotation) if self.resolver.is_class_variable(annotation):
                pass
            case nodes.CVariable(memoryviews.DEFAULTS_ATTRIBUTE):
                extension.buffer_defaults = memoryviews.buffer_defaults(node)
            case nodes.CVariable(name):
                if from_pxd:
                    raise Problem(node, _NOT_IN_PXD)
                if node.value and not dataclass:
                    raise Problem(node, "an attribute of an extension type cannot be given a value here")
                if "cpdef" in node.modifiers:
                    raise Problem(node, "an attribute cannot be cpdef; use 'cdef public'")
                access = next((word for word in ("public", "readonly") if word in node.modifiers), "")
                self._field(extension, node, name, self.resolver.type(node.type), node.c_name, access)
            case ast.AnnAssign(_, annotation) if dataclass and library_name(annotation, self.namespace):
                pass  # InitVar or KW_ONLY
            case ast.AnnAssign(ast.Name(name), annotation, value) if (dataclass and name not in extension.fields) or (
                    not value and not from_pxd):
                if from_pxd:
                    raise Problem(node, _NOT_IN_PXD)
                resolver = Resolver(self.program, self.namespace, self.namespace.directives | extension.options)
                held = resolver.variable_annotation(annotation) or types.OBJECT
                opaque = name in SPECIAL_FIELDS or (isinstance(held, types.Pointer) and not types.is_chars(held))
                access = "" if opaque or not dataclass else "readonly" if dataclass["frozen"] else "public"
                self._field(extension, node, extension.mangled(name), held, None, access)
            case nodes.CStruct() | nodes.CEnum() | nodes.CTypedef() | nodes.CClassDef() | nodes.CExtern():
                raise Problem(node, "this declaration is only allowed at module level")

    def _field(self, extension: Extension, node: ast.AST, name: str, kind: Type, c_name: str | None,
               access: str) -> None:
        if name in extension.fields or extension.method(name):
            raise Problem(node, f"'{name}' is declared twice")
        check_storable(kind, node, f"the attribute '{name}'")
        if kind.const and not extension.external:
            raise Problem(node, f"the attribute '{name}' cannot be const, since nothing could set it")
        if not extension.external:
            kind = lasting_type(kind, node, name, self.namespace.directives | extension.options, is_global=False)
        if types.needs_construction(kind):
            self.program.need_cpp(node)
        known_to_c = extension.external or (extension.options.get("public") and checks.suits_a_member(name, True) and (
            all(name != each.options.get("type_name") for each in self.program.extensions)))  # those are macros
        default = name if known_to_c else f"m{len(extension.fields)}_{c_identifier(name)}"
        extension.fields[name] = Field(name, kind, c_name or default, access)


def check_override(method: CFunction, inherited: CFunction, node: ast.AST) -> None:
    new, old = method.type, inherited.type
    if inherited.final:
        raise Problem(node, f"the method '{method.name}' is final and cannot be overridden")
    first = 0 if method.static else 1
    returns = new.returns.same(old.returns) or (
        isinstance(new.returns, Object) and isinstance(old.returns, Object) and new.returns.extends(old.returns))
    if not (returns and method.static == inherited.static and len(new.required) == len(old.required)
            and len(new.optional) >= len(old.optional) and new.overridable >= old.overridable
            and new.nogil >= old.nogil and new.fails_like(old)
            and all(a.type.same_parameter(b.type) for a, b in zip(new.parameters[first:], old.parameters[first:]))):
        raise Problem(node, f"'{method.name}' overrides '{old}', but is '{new}'")
