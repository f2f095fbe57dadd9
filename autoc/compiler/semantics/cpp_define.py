"""The C++ classes that the source itself defines: their members are checked, and their methods become functions."""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.semantics import checks, directives
from autoc.compiler.semantics.cpp_classes import (
    CONSTRUCTOR,
    DESTRUCTOR,
    Candidate,
    ClassDeclaration,
    CppClass,
    InnerScope,
)
from autoc.compiler.semantics.program import Problem, Program, unsupported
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


def define_classes(program: Program) -> None:
    """For when every type is known."""
    for declaration in program.own_classes:  # nested classes join the list meanwhile
        made = DefinedClass(declaration.generic, [], [])
        program.defined_classes.append(made)
        with program.reporting(declaration.node):
            list(made.type.lineage())
            for name in declaration.node.templates:
                checks.own_c_name(declaration.node, name, cpp=True)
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
    if kind.varargs and (node.name == CONSTRUCTOR or not node.name.isidentifier()):
        raise Problem(node, f"'{node.name}' cannot take '...'")
    if node.name == DESTRUCTOR and (kind.parameters or kind.varargs):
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
