"""The declarations that only C++ has: classes, overloads and templates, and the methods that the source defines."""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.semantics import checks, directives, files, types
from autoc.compiler.semantics.cpp_classes import (
    CONSTRUCTOR,
    DESTRUCTOR,
    Candidate,
    ClassDeclaration,
    CppClass,
    InnerScope,
)
from autoc.compiler.semantics.declare import Declarer
from autoc.compiler.semantics.program import Problem, Program, position, unsupported
from autoc.compiler.semantics.resolve import Resolver, check_default_constructible, check_storable
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Overloads, Symbol, TypeSymbol
from autoc.compiler.semantics.types import Field, Pointer, Type
from autoc.compiler.syntax import nodes

_THIS, _THIS_TYPE = "this pointer", "this type"  # names that no source can spell


class DefinedClass(NamedTuple):
    """A class that the C++ file must define."""

    type: CppClass
    fields: list[Field]
    methods: list[tuple[Candidate, CFunction | None]]  # without a function, another module has the body


def announce_class(declarer: Declarer, node: nodes.CppClass) -> None:
    program, namespace = declarer.program, declarer.namespace
    external, program.knows_cpp = declarer.is_external(node.modifiers), True
    known = namespace.symbols.get(node.name)
    if isinstance(known, TypeSymbol) and isinstance(known.type, CppClass) and known.type.declaration.home is namespace:
        declaration = known.type.declaration
        if declaration.node.templates == node.templates:
            declaration.extend(node)
            return
    c_name = declarer.c_name("s", node.name, node.c_name, node.modifiers, node)
    declaration = ClassDeclaration(program, node, namespace, c_name, external, node.nogil or declarer.resolver.nogil)
    declarer.bind(node, node.name, TypeSymbol(declaration.bare))
    if not external:
        program.need_cpp(node)
        program.own_classes.append(declaration)


def declare_nested(owner: CppClass, name: str, written: list[ast.stmt]) -> Symbol | None:
    outer, first = owner.declaration, written[0]
    program = outer.program
    if not outer.external and outer.node.templates and not isinstance(first, nodes.CTypedef):
        raise unsupported(first, "a type inside a template that is defined here is")
    if isinstance(first, nodes.CppClass):
        c_name = f"{owner.path}::{first.c_name or name}" if outer.external else program.c_name("s", name)
        declaration = ClassDeclaration(program, first, owner.scope, c_name, outer.external, outer.nogil, owner)
        for node in written[1:]:
            if isinstance(node, nodes.CppClass):
                declaration.extend(node)
        if not outer.external:
            program.own_classes.append(declaration)
        return TypeSymbol(declaration.bare)
    declarer = Declarer(program, owner.scope, pxd=True, exports=False)
    declarer.resolver.extern, declarer.resolver.nogil = outer.external, outer.nogil
    declarer.prefix = f"{owner.c_name}::"
    if isinstance(first, nodes.CTypedef):
        kind = declarer.resolver.type(first.type)
        # Only the real name is sure to be right for a number whose width the user has guessed.
        if not isinstance(kind, types.Number) or getattr(first.type, "name", "") in outer.node.templates or (
                files.is_shipped(program.files[position(first)[0]])):
            return TypeSymbol(kind)
        return TypeSymbol(kind.renamed(name, f"__typeof__({declarer.prefix}{name})" if outer.external else None))
    if not dict.get(owner.scope.symbols, name):
        for node in written:
            declarer.statement(node)
    return dict.get(owner.scope.symbols, name)


def declare_overload(declarer: Declarer, node: nodes.CVariable, earlier: Symbol | None) -> None:
    """An external function that a `CFunction` cannot describe."""
    program, namespace = declarer.program, declarer.namespace
    program.knows_cpp = True
    c_name = declarer.c_name("f", node.name, node.c_name, node.modifiers, node)
    candidates = [Candidate(program, node, namespace, c_name, declarer.resolver.nogil)]
    if isinstance(earlier, Overloads):
        candidates[:0] = earlier.candidates
    elif isinstance(earlier, CFunction) and earlier.external and isinstance(earlier.node, nodes.CVariable):
        candidates[:0] = [Candidate(program, earlier.node, earlier.namespace, earlier.c_name, earlier.type.nogil)]
    namespace.symbols[node.name] = Overloads(node.name, candidates)


def define_classes(program: Program) -> None:
    """For when every type is known."""
    for declaration in program.own_classes:  # nested classes join the list meanwhile
        made = DefinedClass(declaration.generic, [], [])
        program.defined_classes.append(made)
        with program.reporting(declaration.node):
            list(made.type.lineage())
        for name, members in declaration.members.items():
            with program.reporting(members[0]):
                _define_member(made, name, members[0])


def _define_member(made: DefinedClass, name: str, node: ast.stmt) -> None:
    owner = made.type
    declaration = owner.declaration
    overloads = set()
    for method in owner.own_methods(name):
        with declaration.program.reporting(method.node):
            if isinstance(method.node, nodes.CFunctionDef) and not method.templates:
                overload = method.written.const, *(
                    each.type.qualified(False).declare() for each in method.signature({}).parameters)
                if overload in overloads:
                    raise Problem(method.node, f"'{name}' is defined twice with the same parameters")
                overloads.add(overload)
            made.methods.append((method, _define_method(owner, method)))
    if not isinstance(node, nodes.CVariable | nodes.CFunctionDef):
        owner.nested(name)
    elif isinstance(node, nodes.CVariable) and not owner.own_methods(name):
        if node.value:
            raise Problem(node, "a member of a C++ class gets its value in __init__")
        if not checks.suits_a_member(name):
            node.c_name = node.c_name or f"_m_{name.encode().hex()}"
        kind = check_storable(Resolver(declaration.program, owner.scope).type(node.type), node, f"the member '{name}'")
        if kind.same(owner):
            raise Problem(node, f"'{owner}' cannot contain itself")
        made.fields.append(Field(name, check_default_constructible(kind, node), node.c_name or name))


def _define_method(owner: CppClass, method: Candidate) -> CFunction | None:
    node, declaration = method.node, owner.declaration
    program = declaration.program
    if method.templates:
        raise unsupported(node, "a method template that is defined here is")
    if node.name.isidentifier():
        checks.own_c_name(node, method.c_name, cpp=True)
    kind = method.signature({})
    if node.name == DESTRUCTOR and kind.parameters:
        raise Problem(node, "__dealloc__ takes no parameters")
    if isinstance(node, nodes.CVariable):
        if declaration.home.name == program.namespace.name and (node.name != CONSTRUCTOR or kind.parameters):
            raise Problem(node, f"the method '{node.name}' is declared but not defined")
        return None
    for part in ast.walk(node) if declaration.node.templates else ():
        if isinstance(part, ast.Lambda | ast.GeneratorExp | ast.FunctionDef | ast.AsyncFunctionDef):
            raise unsupported(part, "an inner function in a method of a template is")
    settings, others = directives.split_decorators(node.decorator_list, owner.scope)
    if len(others) > method.static:
        raise Problem(others[-1], "a C++ method takes no decorators but directives and @staticmethod")
    kind.parameters = [parameter._replace(default=None) for parameter in kind.parameters]  # callers fill them in
    scope = _body_scope(owner, method)
    function = CFunction(node.name, kind, program.c_name("m", node.name), scope, node)
    function.definition, function.directives = node, scope.directives | settings
    function.heading = template_heading(declaration), f"{owner.path}::{method.c_name}", " const" * method.written.const
    if not method.static:  # a variable, so that closures can capture it
        this = nodes.CVariable("this", nodes.CTypeName(_THIS_TYPE), ast.Name(_THIS, ast.Load()), None, frozenset(), [])
        node.body.insert(nodes.docstring_length(node.body), ast.fix_missing_locations(ast.copy_location(this, node)))
    program.functions.append(function)
    return function


def template_heading(declaration: ClassDeclaration) -> str:
    templates = declaration.node.templates
    return f"template <{', '.join(f'class {name}' for name in templates)}> " if templates else ""


def _body_scope(owner: CppClass, method: Candidate) -> InnerScope:
    """In a method, the members of its class need no `this.`."""
    pointer: Type = Pointer(owner.qualified(method.written.const))

    def find(name: str) -> Symbol | None:
        if name in (_THIS, _THIS_TYPE):
            return CGlobal("this", pointer, "this") if name == _THIS else TypeSymbol(pointer)
        if isinstance(owner.scope.symbols.get(name), TypeSymbol):
            return None
        if methods := owner.methods(name):
            return Overloads(name, methods, qualifier=f"{owner.path}::" if method.static else "this->")
        field = None if method.static else owner.field(name)
        return field and CGlobal(name, field.type, f"this->{field.c_name}")

    return InnerScope(owner.scope, find)
