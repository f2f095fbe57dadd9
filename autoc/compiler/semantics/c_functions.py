"""Prototypes and definitions of C functions and C methods, to `CFunction` symbols."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.semantics import directives, files, types
from autoc.compiler.semantics.constants import literal
from autoc.compiler.semantics.extension_types import check_override
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import Resolver, check_default_constructible, check_storable, default_error_value
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Extension, Function, Object
from autoc.compiler.syntax import nodes

if TYPE_CHECKING:
    from autoc.compiler.semantics.declare import Declarer

Declaration = nodes.CVariable | nodes.CFunctionDef


class FunctionDeclarer:
    def __init__(self, declarer: Declarer) -> None:
        self.declarer = declarer
        self.program, self.namespace = declarer.program, declarer.namespace
        self.refused: set[CFunction] = set()  # their definitions are faulty, and have been reported

    def declare(self, node: Declaration, owner: Extension | None) -> None:
        known = owner.methods.get(node.name) if owner else self.namespace.symbols.get(node.name)
        earlier = known if isinstance(known, CFunction) and known.namespace is self.namespace else None
        try:
            self._declare(node, owner, earlier)
        except Problem:
            self.refused.update([earlier] if earlier else [])
            raise

    def declare_typed(self, node: nodes.CVariable, typedef: Function) -> None:
        """A prototype that is written with a typedef of a function type."""
        declarer, kind = self.declarer, typedef.origin._copy()
        kind.origin, kind.parameters = kind, list(kind.parameters)  # its definition changes it
        c_name = declarer.c_name("f", node.name, node.c_name, node.modifiers, node)
        function = CFunction(node.name, kind, c_name, self.namespace, node)
        function.imported, function.exported = declarer.foreign, declarer.exports and not declarer.foreign
        self._add(function, node, None)

    def _declare(self, node: Declaration, owner: Extension | None, earlier: CFunction | None) -> None:
        declarer = self.declarer
        definition = node if isinstance(node, nodes.CFunctionDef) else None
        settings, role = self._decorators(node, owner)
        external = declarer.is_external(node.modifiers) and not definition
        resolver = Resolver(self.program, self.namespace,
                            self.namespace.directives | (owner.options if owner else {}) | settings)
        resolver.extern, resolver.nogil = external, declarer.resolver.nogil
        kind = _signature(node, resolver, owner if role != "staticmethod" else None)
        inline = "inline" in node.modifiers
        if definition and declarer.pxd and not inline:
            raise Problem(node, "a function that is defined in a .pxd must be inline")
        accessor = {"property": node.name, "setter": f"{node.name}.setter"}.get(role)
        if owner and accessor:
            _check_accessor(node, kind, owner, accessor)
        if earlier and not earlier.external and not external:
            function = _redeclared(earlier, node, kind)
            if definition and declarer.pxd:  # each module has its own copy after all
                function.exported = function.imported = False
        else:
            c_name = self.program.c_name("f", node.name) if definition and declarer.resolver.extern else (
                declarer.c_name("f", node.name, node.c_name, node.modifiers, node))
            function = CFunction(node.name, kind, c_name, self.namespace, node)
            function.owner, function.external, function.static = owner, external, role == "staticmethod"
            function.inexact = external and not files.is_ours(self.program, node)
            function.public = "public" in node.modifiers
            in_place = inline and definition is not None and (declarer.pxd or accessor is not None)
            function.imported = declarer.foreign and not external and not in_place
            ours = not (external or in_place or declarer.foreign or declarer.resolver.extern)
            function.exported = ours and not owner and (declarer.exports or "api" in node.modifiers)
            self._add(function, node, accessor)
            if earlier and external and earlier.exported and not earlier.definition and earlier.type.same(kind):
                earlier.external = True  # the C code defines what the .pxd promises
                earlier.c_name = function.c_name
        function.inline |= inline
        function.final |= bool(settings.get("final")) or bool(owner and (inline or owner.final))
        if definition and not function.imported:
            function.definition, function.directives = definition, resolver.directives
        if external and "cpdef" in node.modifiers and not owner and not declarer.foreign:
            self.program.prelude.append(_wrapper(node, kind))

    def _decorators(self, node: Declaration, owner: Extension | None) -> tuple[dict[str, object], str]:
        """The directives, and "staticmethod", "property", "setter" or ""."""
        decorators = node.decorator_list if isinstance(node, nodes.CFunctionDef) else node.decorators
        settings, others = directives.split_decorators(decorators, self.namespace)
        role = ""
        for decorator in others:
            if owner and not role and isinstance(decorator, ast.Name) and decorator.id in ("staticmethod", "property"):
                role = decorator.id
            elif owner and not role and isinstance(decorator, ast.Attribute) and decorator.attr == "setter":
                if getattr(decorator.value, "id", "") != node.name or node.name not in owner.properties:
                    raise Problem(decorator, "a setter must follow the C property of the same name")
                role = "setter"
            elif not owner and getattr(decorator, "id", "") == "staticmethod":
                continue  # a function is static already
            elif self.declarer.pxd and ast.unparse(getattr(decorator, "func", decorator)) == "cython.locals":
                continue  # without `cimport cython` it declares nothing, and Cython lets that pass
            elif directives.special_path(decorator, self.namespace) != "locals":
                raise Problem(decorator, "a C function takes no decorators but directives and @staticmethod")
        convention = node.convention if isinstance(node, nodes.CFunctionDef) else ""
        if convention and settings.get("callspec", "") not in ("", convention):
            raise Problem(node, f"a function cannot be both {convention} and {settings['callspec']}")
        return settings, role

    def _add(self, function: CFunction, node: ast.AST, accessor: str | None) -> None:
        owner = function.owner
        if owner and accessor:
            owner.properties[accessor] = function
        elif owner:
            if owner.field(function.name):
                raise Problem(node, f"'{function.name}' is already an attribute")
            if inherited := owner.method(function.name):
                _take_error_value(function.type, inherited.type)
                check_override(function, inherited, node)
            owner.methods[function.name] = function
        else:
            known = self.namespace.symbols.get(function.name)
            if function.external and isinstance(known, CFunction) and known.external:
                _join_namesakes(function, known)
            self.declarer.bind(node, function.name, function)
        if not function.external:
            self.program.functions.append(function)
        elif not self.declarer.resolver.extern:
            self.declarer.add_c(node, f"extern {function.type.declare(function.c_name)};")


def _join_namesakes(function: CFunction, known: CFunction) -> None:
    """As in Cython, other parameters make an overload, also in C, and a repetition keeps the first C name."""
    for other in (known, *known.namesakes):
        if len(other.type.parameters) != len(function.type.parameters) or not all(
                a.type.same(b.type) for a, b in zip(other.type.parameters, function.type.parameters, strict=True)):
            function.namesakes += (other,)
        elif other.type.same(function.type) and other.type.nogil == function.type.nogil:
            function.c_name = other.c_name


def check_sizes(function: CFunction) -> None:
    """For when all structs are known, as a function may come before those that it uses."""
    node, kind = function.definition, function.type
    if node:
        for source, parameter in zip(node.type.params, kind.parameters, strict=True):
            check_storable(types.referent(parameter.type), source, f"the parameter '{parameter.name}'")
        if not isinstance(kind.returns, types.Void | types.Reference):
            check_default_constructible(check_storable(kind.returns, node, "the result"), node)


def _signature(node: Declaration, resolver: Resolver, self_type: Extension | None) -> Function:
    written = node.type
    assert isinstance(written, nodes.CFunctionType)
    definition = node if isinstance(node, nodes.CFunctionDef) else None
    if written.exception == "cpp" and written.exception_value and not resolver.extern:
        raise Problem(node, "only an external function can throw C++ exceptions")
    if written.templates:
        raise Problem(node, "only an external function can be a template; use a fused type")
    kind = resolver.function(written, prototype=not definition, named=True,
                             annotation=definition.returns if definition else None)
    if kind.throws and not resolver.extern:  # it is called like any other, and may also let a C++ exception through
        kind.checked = True
    kind.overridable = "cpdef" in node.modifiers and not resolver.extern
    if kind.overridable and kind.varargs:
        raise Problem(node, "a cpdef function cannot take '...'")
    for source, parameter in zip(written.params, kind.parameters, strict=True):
        if (source.not_none or source.or_none) and "cpdef" not in node.modifiers:
            raise Problem(source, "'not None' and 'or None' are only for functions that Python can call")
        if parameter.default and resolver.extern:
            raise Problem(source, "an external function cannot have default values")
        if definition and parameter.default and literal(parameter.default) is ... and not isinstance(
                parameter.type, Object):
            raise Problem(source, "a definition must give the default value itself")
    if self_type:
        first = kind.parameters[0].type if kind.parameters else None
        if not isinstance(first, Object):
            raise Problem(node, f"the C method '{node.name}' needs a 'self' parameter")
        if not self_type.extends(first):
            raise Problem(node, f"the 'self' of the C method '{node.name}' cannot be a '{first}'")
        kind.parameters[0] = kind.parameters[0]._replace(type=self_type, not_none=True)
    return kind


def _check_accessor(node: Declaration, kind: Function, owner: Extension, accessor: str) -> None:
    place = node.decorator_list[0] if isinstance(node, nodes.CFunctionDef) else node
    if "inline" not in node.modifiers or "cpdef" in node.modifiers:
        raise Problem(place, "a C property must be 'cdef inline'")
    if accessor != node.name and (len(kind.parameters) != 2 or not isinstance(kind.returns, types.Void | types.Int)):
        raise Problem(place, "the setter of a C property takes 'self' and a value, and returns void or an error code")
    if accessor == node.name and (len(kind.parameters) != 1 or isinstance(kind.returns, types.Void)):
        raise Problem(place, "a C property takes only 'self', and returns a value")
    if accessor in owner.properties:
        raise Problem(place, f"'{node.name}' is declared twice")


def _take_error_value(kind: Function, old: Function) -> None:
    """`except *` leaves the value to us, so it can agree with a declaration that says nothing."""
    usual = old.checked and old.error_value == default_error_value(old.returns)
    if usual and kind.checked and kind.error_value is None and kind.returns.same(old.returns):
        kind.error_value = old.error_value


def _redeclared(known: CFunction, node: ast.AST, kind: Function) -> CFunction:
    if known.definition:
        raise Problem(node, f"'{known.name}' is defined twice")
    old = known.type
    for index, (first, second) in enumerate(zip(old.parameters, kind.parameters, strict=False)):
        if not first.name and first.type.name == second.name and isinstance(first.type, Object):
            old.parameters[index] = first._replace(type=second.type)  # in `f(list)`, that was a name after all
        elif second.type is types.OBJECT and isinstance(first.type, Object) and _is_only_annotated(known.node, index):
            old.parameters[index] = first._replace(type=second.type)
    _take_error_value(kind, old)
    if not known.owner and kind.optional and not old.optional and len(kind.required) == len(old.parameters):
        old.parameters += kind.optional  # a module that cimports it finds that the signatures differ
    if not (old.same(kind) and old.overridable == kind.overridable and kind.fails_like(old)
            and (old.nogil == kind.nogil or kind.with_gil)):
        raise Problem(node, f"'{known.name}' was declared as '{_described(old)}', but here it is '{_described(kind)}'")
    old.parameters, old.with_gil = kind.parameters, kind.with_gil
    if not kind.raises and not known.owner:  # so it can be a callback; other modules check in vain
        old.error_value, old.checked = None, False
    return known


def _is_only_annotated(prototype: ast.AST, index: int) -> bool:
    written = getattr(prototype, "type", None)
    return isinstance(written, nodes.CFunctionType) and not written.params[index].type and (
        written.params[index].annotation is not None)


def _described(kind: Function) -> str:
    return f"{'cpdef' if kind.overridable else 'cdef'} {kind}"


def _wrapper(node: Declaration, kind: Function) -> ast.stmt:
    """cpdef T f(U)  ->  def f(U a0): return f(a0), in which the call is of the C function"""
    assert isinstance(node.type, nodes.CFunctionType)
    parameters: list[ast.arg] = []
    for index, (source, parameter) in enumerate(zip(node.type.params, kind.parameters, strict=True)):
        written = source.type or (None if parameter.name else nodes.CTypeName(source.name or ""))
        parameters.append(nodes.CArg.of(parameter.name or f"a{index}", None, written, source.not_none))
    call = ast.Call(ast.Name(node.name, ast.Load()), [ast.Name(item.arg, ast.Load()) for item in parameters], [])
    body: list[ast.stmt] = [ast.Expr(call) if isinstance(kind.returns, types.Void) else ast.Return(call)]
    made = ast.FunctionDef(node.name, ast.arguments([], parameters, None, [], [], None, []), body, [], None, None)
    return ast.fix_missing_locations(ast.copy_location(made, node))
