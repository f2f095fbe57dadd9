"""A function with fused parameters becomes one ordinary function for each combination of members.

    cdef f(floating x)   ->   cdef f[float](float x)
                              cdef f[double](double x)

What Python can call also gets a selector: a `def` with the same parameters that returns the number of the right copy.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.semantics import directives
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.fused_types import (
    Choice,
    Fused,
    FusedAlias,
    Shared,
    Specialiser,
    choices,
    spelling,
    unquoted,
    variables_of,
)
from autoc.compiler.semantics.memoryviews import has_buffer
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.symbols import CFunction, Namespace
from autoc.compiler.semantics.types import Extension, Type
from autoc.compiler.syntax import nodes

if TYPE_CHECKING:
    from autoc.compiler.semantics.declare import Declarer

Def = ast.FunctionDef | ast.AsyncFunctionDef
_Declaration = nodes.CVariable | nodes.CFunctionDef


class Family(Namespace):
    """The copies of a fused C function or method, by their names."""

    def __init__(self, node: _Declaration, home: Namespace, positions: list[int]) -> None:
        super().__init__(node.name, home.directives)
        self.node, self.home = node, home
        self.positions = positions  # of the parameters that vary
        self.members: dict[CFunction, list[Type]] = {}


@nodes.node
class Selection(ast.expr):
    """The number of the copy that suits the arguments. Each of `arguments` settles one fused type."""

    arguments: list[ast.Name]
    candidates: list[list[Type]]  # for each argument, the type of its parameter with each member
    # For an argument that is no buffer: a later one of the same fused type that is, with its candidates.
    witnesses: list[tuple[str, list[Type]] | None]


@nodes.node
class FusedDef(ast.stmt):
    """A fused `def` or `cpdef`. The selector has the decorators."""

    selector: ast.FunctionDef
    copies: list[Def | nodes.CFunctionDef]
    signatures: list[str]


@nodes.node
class Ufunc(ast.stmt):
    """A C function with `@cython.ufunc`. Only its copies are C functions; its name is a Python one."""

    target: ast.Name
    copies: list[nodes.CFunctionDef]
    doc: list[ast.stmt]


def _clone(node: ast.stmt, **changes: object) -> ast.stmt:
    made = type(node).__new__(type(node))
    vars(made).update(vars(node), **changes)
    return made


def _signature(choice: Choice) -> str:
    return "|".join(map(spelling, choice.values()))


def _local_names(node: ast.AST) -> set[str]:
    names = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Store()) | ast.arg(name) | nodes.CVariable(name) | nodes.CParam(
                    str(name), ast.expr()):
                names.add(name)
    return names


class Fusion:
    """C functions are declared as they come. Bodies are copied last, when every type that they may name is known."""

    def __init__(self, declarer: Declarer) -> None:
        self.declarer = declarer
        self.program, self.namespace = declarer.program, declarer.namespace
        self.definitions: dict[ast.stmt, list[tuple[nodes.CFunctionDef, Choice]]] = {}
        self.ufuncs: set[ast.stmt] = set()

    def _specialiser(self, choice: Choice) -> Specialiser:
        return Specialiser(self.program, self.namespace, choice)

    # Types

    def declare_type(self, node: nodes.CFusedType) -> None:
        members: dict[str, Type] = {}
        for written in node.types:
            with self.program.reporting(written):
                variables = variables_of(self.namespace, [written])
                for choice in choices(variables):
                    kind = self._specialiser(choice).type(written)
                    if spelling(kind) in members and not variables:
                        raise Problem(written, f"'{spelling(kind)}' is listed twice")
                    members[spelling(kind)] = kind
        if not members:
            raise Problem(node, "a fused type needs at least one type")
        self.declarer.bind(node, node.name, Fused(node.name, list(members.values())))

    def declare_alias(self, node: nodes.CTypedef) -> bool:
        """False if the typedef is an ordinary one."""
        alias = FusedAlias(node.name, node.type, self.namespace)
        if alias.variables:
            self.declarer.bind(node, node.name, alias)
        return bool(alias.variables)

    def _variables(self, parameter: ast.arg | nodes.CParam, decorators: list[ast.expr]) -> list[Fused]:
        if written := getattr(parameter, "type", None):
            return variables_of(self.namespace, [written])
        if parameter.annotation is None:
            return variables_of(self.namespace, [parameter]) if isinstance(parameter, nodes.CParam) else []
        variables = variables_of(self.namespace, [unquoted(self.namespace, parameter.annotation)])
        if not variables:
            return []
        settings = self.namespace.directives | directives.split_decorators(decorators, self.namespace)[0]
        return variables if settings["annotation_typing"] else []

    def _share(self, default: ast.expr | None) -> ast.expr | None:
        if default is None or literal(default) is not UNKNOWN or isinstance(default, ast.Name | Shared) or (
                variables_of(self.namespace, [default])):
            return default
        return ast.copy_location(Shared(default), default)

    # C functions

    def declare_function(self, node: _Declaration, owner: Extension | None) -> None:
        assert isinstance(node.type, nodes.CFunctionType)
        defines = isinstance(node, nodes.CFunctionDef)
        decorators = node.decorator_list if isinstance(node, nodes.CFunctionDef) else node.decorators
        by_parameter = [self._variables(parameter, decorators) for parameter in node.type.params]
        variables = list(dict.fromkeys(variable for found in by_parameter for variable in found))
        if marks := [each for each in decorators if directives.special_path(each, self.namespace) == "ufunc"]:
            decorators.remove(marks[0])
            if owner or not defines or self.declarer.pxd or "cpdef" in node.modifiers:
                raise Problem(marks[0], "only a cdef function that a module defines can be a ufunc")
            self.ufuncs.add(node)
        elif not variables:
            self.declarer.functions.declare(node, owner)
            return
        external = self.declarer.is_external(node.modifiers) and not defines
        if external and "cpdef" in node.modifiers:
            raise unsupported(node, "an external cpdef function with fused parameters is")
        if "cpdef" in node.modifiers and not self.declarer.pxd:
            for parameter in node.type.params:
                parameter.default = self._share(parameter.default)
        family = Family(node, self.namespace, [index for index, found in enumerate(by_parameter) if found])
        if not marks:
            family = self._registered(family, owner)
        copies = self.definitions.setdefault(node, [])
        for choice in choices(variables):
            name = f"{node.name}[{_signature(choice).replace('|', ',')}]"
            prefix = "__pyx_fuse_" + "_".join(str(variable.members.index(kind)) for variable, kind in choice.items())
            c_name = (node.c_name or node.name) if external else (
                prefix + (node.c_name or node.name) if node.c_name or "public" in node.modifiers else None)
            made = self._specialiser(choice).copy(_clone(node, name=name, c_name=c_name, body=[]))
            assert isinstance(made, _Declaration)
            self.declarer.functions.declare(made, owner)
            function = owner.methods.get(name) if owner else self.namespace.symbols[name]
            if not isinstance(function, CFunction):
                raise Problem(node, "a C property cannot have fused parameters")
            function.fused_prefix, function.exported = prefix, function.exported and not marks
            family.symbols[name], family.members[function] = function, list(choice.values())
            if isinstance(made, nodes.CFunctionDef):
                copies.append((made, choice))

    def _registered(self, family: Family, owner: Extension | None) -> Family:
        """A definition joins the family of its prototype."""
        families = self.program.fused.setdefault(family.name, {})
        home = owner or self.namespace
        if home not in families:
            families[home] = family
            if not owner:
                self.declarer.bind(family.node, family.name, family)
        return families[home]

    # Bodies

    def expand(self, body: list[ast.stmt]) -> None:
        """Put the copies in the place of each fused function."""
        for node, copies in self.definitions.items():
            hidden = _local_names(node)
            for made, choice in copies:
                assert isinstance(node, nodes.CFunctionDef)
                with self.program.reporting(node):
                    statements = Specialiser(self.program, self.namespace, choice, hidden).block(node.body)
                    made.body = statements[nodes.docstring_length(statements):]
        if not self.declarer.foreign:
            self._block(body)

    def _block(self, body: list[ast.stmt]) -> None:
        expanded: list[ast.stmt] = []
        for node in body:
            made = [node]
            if isinstance(node, Def | nodes.CFunctionDef):
                with self.program.reporting(node):
                    made = []
                    made = self._c_function(node) if isinstance(node, nodes.CFunctionDef) else [self._def(node)]
            for statement in made:
                for holder in statement.copies if isinstance(statement, FusedDef | Ufunc) else [statement]:
                    for inner in nodes.inner_blocks(holder):
                        self._block(inner)
            expanded += made
        body[:] = expanded

    def _c_function(self, node: nodes.CFunctionDef) -> list[ast.stmt]:
        if node not in self.definitions:
            return [node]
        copies = [made for made, _ in self.definitions[node]]
        if node in self.ufuncs and copies:
            target = ast.copy_location(ast.Name(node.name, ast.Store()), node)
            return [ast.copy_location(Ufunc(target, copies, node.body[:nodes.docstring_length(node.body)]), node)]
        if "cpdef" not in node.modifiers or not copies:
            return [*copies]
        written = node.type.params
        parameters = [ast.copy_location(nodes.CArg.of(each.name or "", each.annotation, each.type), each)
                      if each.type else ast.copy_location(ast.arg(each.name or "", each.annotation), each)
                      for each in written]
        defaults = [each.default for each in written if each.default]
        arguments = ast.arguments([], parameters, None, [], [], None, defaults)
        decorators = [each for each in node.decorator_list if directives.special_path(each, self.namespace) != "locals"]
        face = ast.copy_location(ast.FunctionDef(node.name, arguments, node.body, decorators, node.returns, None), node)
        signatures = [_signature(choice) for _, choice in self.definitions[node]]
        return [ast.copy_location(FusedDef(self._selector(face), [*copies], signatures), node)]

    def _deciders(self, node: Def) -> dict[Fused, ast.arg]:
        """The first parameter that mentions each fused type."""
        found: dict[Fused, ast.arg] = {}
        for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            for variable in self._variables(parameter, node.decorator_list):
                found.setdefault(variable, parameter)
        return found

    def _def(self, node: Def) -> ast.stmt:
        variables = list(self._deciders(node))
        if not variables:
            return node
        self.program.fused.setdefault(node.name, {})
        node.args.defaults = [self._share(default) or default for default in node.args.defaults]
        node.args.kw_defaults = [self._share(default) for default in node.args.kw_defaults]
        copies: list[Def | nodes.CFunctionDef] = []
        hidden, every = _local_names(node), choices(variables)
        for choice in every:
            made = self._specialiser(choice).copy(_clone(node, body=[], decorator_list=[]))
            assert isinstance(made, Def)
            made.body = Specialiser(self.program, self.namespace, choice, hidden).block(node.body)
            copies.append(made)
        return ast.copy_location(FusedDef(self._selector(node), copies, [*map(_signature, every)]), node)

    def _selector(self, node: Def) -> ast.FunctionDef:
        deciders = self._deciders(node)
        first: Choice = {variable: variable.members[0] for variable in deciders}
        candidates = [[self._parameter_type(parameter, first | {variable: kind}) for kind in variable.members]
                      for variable, parameter in deciders.items()]
        selection = Selection([ast.Name(parameter.arg, ast.Load()) for parameter in deciders.values()], candidates,
                              [None if any(map(has_buffer, kinds)) else self._witness(node, variable)
                               for variable, kinds in zip(deciders, candidates, strict=True)])

        def untyped(parameters: list[ast.arg]) -> list[ast.arg]:
            return [ast.copy_location(ast.arg(each.arg, each.annotation), each) for each in parameters]

        def as_object(default: ast.expr) -> ast.expr:
            is_null = isinstance(default, ast.Name) and default.id == "NULL"
            return ast.Constant(None) if is_null else self._specialiser(first).copy(default)

        old = node.args
        arguments = ast.arguments(untyped(old.posonlyargs), untyped(old.args), old.vararg, untyped(old.kwonlyargs),
                                  [default and as_object(default) for default in old.kw_defaults], old.kwarg,
                                  [as_object(default) for default in old.defaults])
        body = [*node.body[:nodes.docstring_length(node.body)], ast.Return(selection)]
        made = ast.FunctionDef(node.name, arguments, body, node.decorator_list, node.returns, None)
        return ast.fix_missing_locations(ast.copy_location(made, node))

    def _witness(self, node: Def, variable: Fused) -> tuple[str, list[Type]] | None:
        for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            if self._variables(parameter, node.decorator_list) == [variable]:
                kinds = [self._parameter_type(parameter, {variable: kind}) for kind in variable.members]
                if all(map(has_buffer, kinds)):
                    return parameter.arg, kinds
        return None

    def _parameter_type(self, parameter: ast.arg, choice: Choice) -> Type:
        specialiser = self._specialiser(choice)
        made = specialiser.copy(parameter)
        if isinstance(made, nodes.CArg) and made.type:
            return specialiser.resolver.type(made.type)
        assert made.annotation
        return specialiser.resolver.annotated_parameter(made.arg, made.annotation, None).type
