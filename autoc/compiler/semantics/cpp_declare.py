"""The declarations that only C++ has: classes, overloads and templates."""

from __future__ import annotations

import ast

from autoc.compiler.semantics import files, types
from autoc.compiler.semantics.cpp_classes import Candidate, ClassDeclaration, CppClass
from autoc.compiler.semantics.declare import Declarer
from autoc.compiler.semantics.program import position, unsupported
from autoc.compiler.semantics.symbols import CFunction, Overloads, Symbol, TypeSymbol
from autoc.compiler.syntax import nodes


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
