"""Pure Python mode, as a rewrite of the tree: what the `cython` module declares becomes the C nodes of a .pyx.

    @cython.cfunc                            cdef double f(int n):
    def f(n: cython.int) -> cython.double:       cdef long total
        total = cython.declare(cython.long)

The same walk notes what the module's imports bind, since a decorator is known by that. It visits only statements.
"""

from __future__ import annotations

import ast
from typing import NamedTuple, TypeVar

from autoc.compiler.semantics import pure_functions
from autoc.compiler.semantics.cimports import is_cython
from autoc.compiler.semantics.directives import check_use, is_directive, special_path
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.symbols import CFunction, Namespace, Special, Symbol, TypeSymbol, member
from autoc.compiler.semantics.types import Extension
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.nodes import inner_blocks

Bindings = list[tuple[str, ast.stmt]]  # module-level assignments and definitions of Python names
_Import = ast.Import | ast.ImportFrom | nodes.CImport | nodes.CImportFrom
_Node = TypeVar("_Node", bound=ast.AST)
_CIMPORTS = "cython.cimports"
_CYTHON_MODULES = ("cython", "cython.dataclasses", "cython.operator", "cython.parallel", "cython.view")
_MAKE_EXTENSION_TYPES = ("cclass", "dataclasses.dataclass", "total_ordering")
_BLOCK_DECORATORS = frozenset({"cclass", "cfunc", "ccall", "inline", "returns", "exceptval", "locals"})
_VISIBILITIES = ("public", "readonly", "private")
_NONE: frozenset[str] = frozenset()


class _Place(NamedTuple):
    """Where a statement is. `kind` is "module", "extension", "class" or "function"."""

    kind: str
    owner: Extension | None = None  # the class, if the .pxd declares it
    implied: tuple[ast.expr, ...] = ()  # decorators, from `with cython.cfunc:` and the like


def rewrite(program: Program, namespace: Namespace, body: list[ast.stmt], augmented: bool = False) -> Bindings:
    """With `augmented`, the functions and classes that the .pxd has declared become C ones."""
    rewriter = _Rewriter(program, namespace, augmented)
    rewriter.block(body, _Place("module"))
    while rewriter.function_bodies:  # last, as they may use imports that come after them
        rewriter.block(rewriter.function_bodies.pop(), _Place("function"))
    body += rewriter.hoisted
    return rewriter.bindings


def _at(node: _Node, original: ast.AST) -> _Node:
    return ast.copy_location(node, original)


class _Rewriter:
    def __init__(self, program: Program, namespace: Namespace, augmented: bool) -> None:
        self.program = program
        self.namespace = namespace
        self.augmented = augmented
        self.function_bodies: list[list[ast.stmt]] = []
        self.hoisted: list[ast.stmt] = []  # extern blocks from inside functions
        self.bindings: Bindings = []

    def block(self, body: list[ast.stmt], place: _Place) -> list[ast.stmt]:
        rewritten: list[ast.stmt] = []
        for node in body:
            try:
                rewritten += self._statement(node, place)
            except Problem as problem:
                self.program.report(problem.node or node, problem.message)
        body[:] = rewritten
        return body

    def _statement(self, node: ast.stmt, place: _Place) -> list[ast.stmt]:
        match node:
            case ast.Expr(ast.Call() as call) if self._path(call) == "declare":
                return self._declare_all(call)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if isinstance(value, ast.Call) and (declaration := self._declaration(name, value, place)):
                    return [_at(declaration, node)]
                if value:
                    self._note_binding(name, node, place)
            case ast.Import() | ast.ImportFrom() | nodes.CImport() | nodes.CImportFrom():
                return self._import(node, place)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | nodes.CFunctionDef():
                return [self._function(node, place)]
            case nodes.CVariable(_, nodes.CFunctionType() as kind) if node.decorators:
                pure_functions.type_prototype(kind, node.decorators, self.namespace)
            case nodes.CVariable(name) if place.kind == "function" and node.modifiers & {"public", "api", "readonly"}:
                raise Problem(node, f"the local variable '{name}' cannot be public, api or readonly")
            case nodes.CExtern() if place.kind == "function":
                self.hoisted.append(node)
                return []
            case ast.ClassDef() | nodes.CClassDef():
                return [self._class(node, place)]
            case ast.If(test) if (compiled := self._is_compiled(test)) is not None:
                # The `pass` keeps a string in the branch from becoming a docstring.
                return [_at(ast.Pass(), node), *self.block(node.body if compiled else node.orelse, place)]
            case ast.With(items) if all(self._path(item.context_expr) in _BLOCK_DECORATORS for item in items):
                implied = (*place.implied, *(item.context_expr for item in items))
                return self.block(node.body, place._replace(implied=implied))
            case _:
                if isinstance(node, ast.With):
                    self._check_with(node)
                for body in inner_blocks(node):
                    self.block(body, place)
        return [node]

    def _path(self, node: ast.expr) -> str | None:
        return special_path(node, self.namespace)

    def _check_directives(self, uses: list[ast.expr], scope: str) -> None:
        if uses:
            with self.program.reporting(uses[0]):
                check_use(uses, self.namespace, scope)

    def _check_with(self, node: ast.With) -> None:
        self._check_directives([item.context_expr for item in node.items], "with")
        for item in node.items:
            if item.optional_vars and is_directive(self._path(item.context_expr) or ""):
                self.program.report(item.optional_vars, "a directive gives no value for 'as'")

    def _is_compiled(self, test: ast.expr) -> bool | None:
        """The value of `cython.compiled` or its negation; None for any other test."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            inner = self._is_compiled(test.operand)
            return None if inner is None else not inner
        return True if not isinstance(test, ast.Call) and self._path(test) == "compiled" else None

    # Imports

    def _note_python_name(self, name: str, path: str, place: _Place) -> None:
        if place.kind == "module":  # the first wins over a fallback in `except ImportError:`
            self.namespace.python_names.setdefault(name, path)

    def _note_binding(self, name: str, node: ast.stmt, place: _Place) -> None:
        self._note_python_name(name, "", place)
        if place.kind == "module":
            self.bindings.append((name, node))

    def _import(self, node: _Import, place: _Place) -> list[ast.stmt]:
        if isinstance(node, ast.Import | nodes.CImport):
            return self._import_modules(node, place)
        module = "." * node.level + (node.module or "")
        if module == _CIMPORTS:
            return [_at(nodes.CImport(node.names), node)]
        if module.startswith(f"{_CIMPORTS}."):
            return [_at(nodes.CImportFrom(module.removeprefix(f"{_CIMPORTS}."), node.names, 0), node)]
        if not is_cython(module):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                self._note_python_name(alias.asname or alias.name, f"{module}.{alias.name}", place)
            return [node]
        for alias in node.names:
            if alias.name != "*":
                self._bind(alias.asname or alias.name, f"{module}.{alias.name}")
        return [_at(ast.Pass(), node)]

    def _import_modules(self, node: ast.Import | nodes.CImport, place: _Place) -> list[ast.stmt]:
        cimports: list[ast.stmt] = []
        for alias in node.names:
            first = alias.name.partition(".")[0]
            name, path = (alias.asname, alias.name) if alias.asname else (first, first)
            if alias.name.startswith(f"{_CIMPORTS}."):
                if not alias.asname:
                    raise Problem(node, f"write 'from {_CIMPORTS}... import ...' or 'import {alias.name} as ...'")
                module = _at(ast.alias(alias.name.removeprefix(f"{_CIMPORTS}."), name), alias)
                cimports.append(_at(nodes.CImport([module]), node))
            elif first == "cython":
                if alias.name not in _CYTHON_MODULES and not (
                        alias.asname and alias.name.rpartition(".")[0] in _CYTHON_MODULES[1:]):
                    raise Problem(alias, f"'{alias.name}' is not a module that can be imported")
                self._bind(name, path)
            elif isinstance(node, ast.Import):
                self._note_python_name(name, path, place)
        node.names = [alias for alias in node.names if not is_cython(alias.name)]
        return [*cimports, node if node.names else _at(ast.Pass(), node)]

    def _bind(self, name: str, path: str) -> None:
        symbol: Symbol = Special("")
        for part in path.split(".")[1:]:
            symbol = member(symbol, part) or symbol
        self.namespace.symbols[name] = symbol

    # Variables and types

    def _declare_all(self, call: ast.Call) -> list[ast.stmt]:
        """cython.declare(a=T, b=U)"""
        if call.args:
            raise Problem(call, "write 'name = cython.declare(type)' or 'cython.declare(name=type)'")
        return [*_variables(call)]

    def _declaration(self, name: str, call: ast.Call, place: _Place) -> ast.stmt | None:
        """What `name = cython.something(...)` declares, if anything."""
        match self._path(call), call.args:
            case "declare", [kind] | [kind, _]:
                if place.kind == "class":
                    return None if len(call.args) == 2 else ast.Pass()
                value = call.args[1] if len(call.args) == 2 else None
                return nodes.CVariable(name, kind, value, None, _visibility(call), [])
            case "struct" | "union" as path, []:
                return nodes.CStruct(name, "union" if path == "union" else "struct", _variables(call), None, False,
                                     False, _NONE)
            case "typedef", [kind]:
                return nodes.CTypedef(name, kind, None, _NONE)
            case "fused_type", kinds:
                return nodes.CFusedType(name, kinds)
            case "declare" | "struct" | "union" | "typedef" as path, _:
                takes = {"declare": "a type and perhaps a value", "typedef": "one type"}.get(path, "name=type pairs")
                raise Problem(call, f"cython.{path}() takes {takes}")
        return None

    # Functions and classes

    def _function(self, node: pure_functions.Definition, place: _Place) -> ast.stmt:
        self.function_bodies.append(node.body)
        self._check_directives(node.decorator_list, "function")
        known = self.namespace.symbols.get(node.name) if place.kind == "module" else (
            place.owner and place.owner.methods.get(place.owner.mangled(node.name)))
        family = self.program.fused.get(node.name, {}).get(place.owner or self.namespace)
        prototype = None
        if family and (place.owner or place.kind == "module") and isinstance(family.node, nodes.CVariable) and (
                self.augmented or isinstance(node, nodes.CFunctionDef)):
            prototype = family.node
        elif isinstance(known, CFunction) and known.namespace is self.namespace and not known.external and (
                isinstance(known.node, nodes.CVariable) and (self.augmented or isinstance(node, nodes.CFunctionDef))):
            prototype = known.node
        elif self.augmented and place.owner and not known and isinstance(node, ast.FunctionDef):
            prototype = pure_functions.inherited_prototype(node, place.owner, self.namespace)
        node.decorator_list += [decorator for decorator in place.implied if self._path(decorator) != "cclass"]
        made = node
        if prototype or node.decorator_list:
            made = pure_functions.rewrite(node, prototype, self.program, self.namespace)
        if not isinstance(made, nodes.CFunctionDef):
            self._note_binding(node.name, node, place)
        elif place.kind not in ("module", "extension"):
            raise Problem(node, "a C function is only allowed at module level or in a cdef class")
        return made

    def _class(self, node: ast.ClassDef | nodes.CClassDef, place: _Place) -> ast.stmt:
        known = self.namespace.symbols.get(node.name) if place.kind == "module" else None
        owner = known.type if isinstance(known, TypeSymbol) and isinstance(known.type, Extension) else None
        if isinstance(node, ast.ClassDef):
            paths = [self._path(decorator) for decorator in (*node.decorator_list, *place.implied)]
            if not any(path in _MAKE_EXTENSION_TYPES for path in paths) and not (owner and self.augmented):
                self._note_binding(node.name, node, place)
                self._check_directives(node.decorator_list, "class")
                self.block(node.body, _Place("class"))
                return node
            if node.keywords:
                raise Problem(node.keywords[0], "an extension type cannot take keyword arguments")
            node = _at(nodes.CClassDef(node.name, node.bases, node.body, node.decorator_list, None, None, None, None,
                                       _NONE, None, False), node)
        node.decorator_list = [decorator for decorator in node.decorator_list if self._path(decorator) != "cclass"]
        self._check_directives(node.decorator_list, "extension")
        self.block(node.body or [], _Place("extension", owner))
        return node


def _variables(call: ast.Call) -> list[nodes.CVariable]:
    return [_at(nodes.CVariable(name, kind, None, None, _NONE, []), kind)
            for name, kind in pure_functions.keywords_of(call).items()]


def _visibility(call: ast.Call) -> frozenset[str]:
    match call.keywords:
        case []:
            return _NONE
        case [ast.keyword("visibility", ast.Constant(str(word)))] if word in _VISIBILITIES:
            return frozenset({word} - {"private"})
    raise Problem(call.keywords[0], "the only option here is visibility='public', 'readonly' or 'private'")
