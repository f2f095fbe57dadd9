"""`cimport`: finding .pxd files and binding their names."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics import files, hints, types
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import builtin_type
from autoc.compiler.semantics.symbols import Builtin, Namespace, TypeSymbol, member
from autoc.compiler.syntax import nodes

Declare = Callable[[Program, Namespace, SourceFile], None]
_BUILTIN_CLASSES = types.PYTHON_TYPES | {"unicode": types.STR}


def is_cython(module: str | None) -> bool:
    return module is not None and module.partition(".")[0] == "cython"


def absolute_name(namespace: Namespace, module: str | None, level: int) -> str | None:
    """None if a relative name goes past the top package."""
    if not level:
        return module
    parts = namespace.package.split(".") if namespace.package else []
    if level > len(parts):
        return None
    return ".".join(parts[:len(parts) - level + 1] + ([module] if module else []))


def _missing(node: ast.AST, module: str) -> Problem:
    return Problem(node, f"cannot find '{module.replace('.', '/')}.pxd'")


class Cimporter:
    def __init__(self, program: Program, namespace: Namespace, declare: Declare) -> None:
        self.program = program
        self.namespace = namespace
        self.declare = declare

    def _load(self, name: str) -> Namespace | None:
        program = self.program
        if name not in program.pxds:
            stem, is_own = name.replace(".", "/"), name == program.namespace.name
            candidates = [f"{stem}.pxd", f"{stem}/__init__.pxd", f"{stem}.pyx", f"{stem}/__init__.pyx"]
            if is_own:  # a module may keep the declarations that it uses in a folder of its name
                candidates = [] if program.request.is_package else candidates[1:2]
            for candidate in candidates:
                if source := files.find(program, candidate):
                    break
            else:
                return program.namespace if is_own else None
            if candidate.endswith("/__init__.pxd") and not files.is_shipped(source):
                # NumPy, for one, keeps its plain file for the language as it was before Cython 3.
                source = program.request.find(f"{stem}/__init__.cython-30.pxd", None) or source
            loaded = Namespace(name, program.namespace.directives, "/__init__." in candidate)
            program.pxds[name] = loaded
            self.declare(program, loaded, source)
            if is_own:
                program.namespace.symbols |= loaded.symbols | program.namespace.symbols
            elif not files.is_shipped(source):
                program.imports.append(name)
                program.cimported.append(name)
        return program.pxds[name]

    def _find(self, name: str) -> Namespace | None:
        """Like an implicit relative import, a bare name may also mean a sibling."""
        package = self.namespace.package
        return self._load(name) or (self._load(f"{package}.{name}") if package else None)

    def bind(self, node: nodes.CImport | nodes.CImportFrom) -> None:
        try:
            if isinstance(node, nodes.CImportFrom):
                self._bind_names(node)
            else:
                for alias in node.names:
                    self._bind_module(alias)
        except Problem:
            self.program.lost_names.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)
            raise

    def _bind_module(self, alias: ast.alias) -> None:
        symbols = self.namespace.symbols
        first, *rest = alias.name.split(".")
        if first.startswith('"'):
            from autoc.compiler.semantics import headers

            return headers.bind_header(self.program, self.namespace, alias)
        module = self._find(alias.name)
        if module is None:
            raise _missing(alias, alias.name)
        if alias.asname:
            if not isinstance(symbols.get(alias.asname), Namespace):  # in Cython the first of two keeps the name
                symbols[alias.asname] = module
            return
        *packages, last = first, *rest
        for depth, part in enumerate(packages, 1):
            package = symbols.get(part)
            if not isinstance(package, Namespace):
                name = ".".join(packages[:depth])
                package = symbols[part] = Namespace(name, self.namespace.directives, True)
                package.modules = self.program.pxds
            symbols = package.symbols
        if isinstance(stand_in := symbols.get(last), Namespace) and stand_in.name == module.name:
            module.symbols |= stand_in.symbols | module.symbols  # the submodules that were cimported first
        symbols[last] = module

    def _bind_names(self, node: nodes.CImportFrom) -> None:
        name = absolute_name(self.namespace, node.module, node.level)
        if name is None:
            raise Problem(node, "this relative cimport goes past the top-level package")
        if name.startswith('"'):
            from autoc.compiler.semantics import headers

            return headers.bind_names(self.program, self.namespace, node)
        module = self._find(name)
        for alias in node.names:
            if alias.name == "*" and isinstance(module, Namespace):
                self.namespace.symbols |= module.symbols
                module.star_importers.append(self.namespace)
            elif module and alias.name in _BUILTIN_CLASSES and not member(module, alias.name):
                if alias.asname:  # every .pxd has these, and as in Cython they hide a submodule such as cpython.list
                    self.namespace.symbols[alias.asname] = TypeSymbol(_BUILTIN_CLASSES[alias.name])
            elif symbol := member(module, alias.name) or self._find(f"{name}.{alias.name}"):
                known = self.namespace.symbols.get(alias.asname or alias.name)
                if not (isinstance(symbol, Namespace) and isinstance(known, TypeSymbol)):  # as libc's and C++'s string
                    self.namespace.symbols[alias.asname or alias.name] = symbol
            elif (builtin := builtin_type(alias.name)) and module:
                self.namespace.symbols[alias.asname or alias.name] = TypeSymbol(builtin)
            elif module and isinstance(getattr(builtins, alias.name, None), type(len)):
                if alias.asname:
                    self.namespace.symbols[alias.asname] = Builtin(alias.name)
            elif module is None:
                raise _missing(node, name)
            elif alias.name in module.private:
                self.program.report(alias, f"the variable '{alias.name}' can be cimported only if a .pxd declares it")
            else:
                hint = hints.for_name(alias.name, module.symbols)
                self.program.report(alias, f"'{name}' declares no '{alias.name}'{hint}")
