"""`cdef class` statements to `Extension` types: their bases, attributes and C methods."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.semantics import directives, types
from autoc.compiler.semantics.program import Problem, c_identifier
from autoc.compiler.semantics.resolve import Resolver, check_storable
from autoc.compiler.semantics.symbols import CFunction, TypeSymbol
from autoc.compiler.semantics.types import Extension, Field, Object, Type
from autoc.compiler.syntax import nodes

if TYPE_CHECKING:
    from autoc.compiler.semantics.declare import Declarer


class ClassDeclarer:
    def __init__(self, declarer: Declarer) -> None:
        self.declarer = declarer
        self.program, self.namespace, self.resolver = declarer.program, declarer.namespace, declarer.resolver
        self.ahead: dict[Extension, nodes.CClassDef] = {}  # definitions that have not been reached
        self.defined_early: set[nodes.CClassDef] = set()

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
        extension.options |= directives.split_decorators(node.decorator_list, self.namespace)[0]
        extension.final = bool(extension.options.get("final"))
        from_pxd = extension.complete
        if node.bases:
            self._set_base(extension, node.bases[0])
        extension.complete = True
        methods, slots = set(extension.methods), len(extension.vtable())
        for inner in node.body:
            with self.program.reporting(inner):
                self._member(extension, inner, from_pxd)
        if from_pxd:
            for name in extension.methods.keys() - methods:
                if len(extension.vtable()) > slots:  # an override that needs no new slot changes nothing for cimports
                    self.program.report(extension.methods[name].node, f"the .pxd lacks the C method '{name}'")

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
        if not isinstance(base, Extension) and base is not types.OBJECT and types.base_struct(base) is None:
            raise Problem(node, f"an extension type cannot inherit from '{base}'")
        extension.base = None if base is types.OBJECT else base

    def _member(self, extension: Extension, node: ast.stmt, from_pxd: bool) -> None:
        match node:
            case nodes.CVariable(_, nodes.CFunctionType()) | nodes.CFunctionDef():
                self.declarer.function(node, extension)
            case nodes.CVariable(_, kind) if kind and self.resolver.is_class_variable(kind):
                pass
            case ast.AnnAssign(_, annotation) if self.resolver.is_class_variable(annotation):
                pass
            case nodes.CVariable(name):
                if from_pxd:
                    raise Problem(node, "the attributes of a class that has a .pxd must be declared there")
                if node.value:
                    raise Problem(node, "an attribute of an extension type cannot be given a value here")
                if "cpdef" in node.modifiers:
                    raise Problem(node, "an attribute cannot be cpdef; use 'cdef public'")
                access = next((word for word in ("public", "readonly") if word in node.modifiers), "")
                self._field(extension, node, name, self.resolver.type(node.type), node.c_name, access)
            case ast.AnnAssign(ast.Name(name), annotation, None) if not from_pxd:
                resolver = Resolver(self.program, self.namespace, self.namespace.directives | extension.options)
                self._field(extension, node, name, resolver.annotation(annotation)[0] or types.OBJECT, None, "")
            case nodes.CStruct() | nodes.CEnum() | nodes.CTypedef() | nodes.CClassDef() | nodes.CExtern():
                raise Problem(node, "this declaration is only allowed at module level")

    def _field(self, extension: Extension, node: ast.AST, name: str, kind: Type, c_name: str | None,
               access: str) -> None:
        if name in extension.fields or extension.method(name):
            raise Problem(node, f"'{name}' is declared twice")
        check_storable(kind, node, f"the attribute '{name}'")
        default = name if extension.external else f"m{len(extension.fields)}_{c_identifier(name)}"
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
            and all(a.type.same(b.type) for a, b in zip(new.parameters[first:], old.parameters[first:], strict=False))):
        raise Problem(node, f"'{method.name}' overrides '{old}', but is '{new}'")
