"""Module-level C declarations to symbols, for the module itself and for each file that it cimports."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics import directives, files, types
from autoc.compiler.semantics.cimports import Cimporter, is_cython
from autoc.compiler.semantics.constants import c_text
from autoc.compiler.semantics.program import Problem, Program, c_identifier, position, unsupported
from autoc.compiler.semantics.resolve import Resolver, check_storable
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Namespace, Symbol, TypeSymbol
from autoc.compiler.semantics.types import Extension, Field, Function, Object, Struct, Type
from autoc.compiler.syntax import nodes

_C_KEYWORDS = frozenset({
    "asm", "auto", "case", "char", "const", "default", "do", "double", "enum", "extern", "float", "goto", "inline",
    "int", "long", "register", "restrict", "short", "signed", "sizeof", "static", "struct", "switch", "typedef",
    "typeof", "union", "unsigned", "void", "volatile", "errno", "linux", "unix"})


def declare_module(program: Program) -> list[ast.stmt]:
    """Read the module and its own .pxd, fill its namespace, and return its statements."""
    namespace, source = program.namespace, program.request.source
    stem = "__init__" if program.request.is_package else namespace.name.rpartition(".")[2]
    own = program.request.find(f"{stem}.pxd", source.path)
    if own and own.path.removesuffix("pxd") == source.path.removesuffix("pyx").removesuffix("py"):
        _declare_file(program, namespace, own)
    else:
        own = None
    body = files.read(program, source, directives.language_level(namespace.directives))
    Declarer(program, namespace, pxd=False, exports=own is None).declare(body)
    for function in program.functions:
        if function.namespace is namespace and not function.definition and not function.external:
            program.report(function.node, f"the C function '{function.name}' is declared but not defined")
    return body


def _declare_file(program: Program, namespace: Namespace, source: SourceFile) -> None:
    level = directives.language_level(directives.of_file(source, namespace.directives))
    Declarer(program, namespace, pxd=source.path.endswith(".pxd"), exports=True).declare(
        files.read(program, source, level))


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Module-level statements, with those of `with` blocks, which may only set directives."""
    for node in body:
        yield from _flattened(node.body) if isinstance(node, ast.With) else (node,)


class Declarer:
    def __init__(self, program: Program, namespace: Namespace, pxd: bool, exports: bool) -> None:
        self.program = program
        self.namespace = namespace
        self.pxd = pxd
        self.exports = exports  # other modules can cimport what this file declares
        self.foreign = namespace is not program.namespace
        self.resolver = Resolver(program, namespace)
        self.cimporter = Cimporter(program, namespace, _declare_file)
        self.declared: set[str] = set()

    def declare(self, body: list[ast.stmt]) -> None:
        statements = list(_flattened(body))
        for node in statements:
            with self.program.reporting(node):
                self._announce(node)
        for node in statements:
            with self.program.reporting(node):
                self._statement(node)

    def _announce(self, node: ast.stmt) -> None:
        """Structs and classes can be named before their definitions."""
        if isinstance(node, nodes.CStruct):
            self._struct_type(node)
        elif isinstance(node, nodes.CClassDef):
            self._class_type(node)
        elif isinstance(node, nodes.CExtern):
            self.resolver.extern = True
            try:
                for inner in node.body:
                    self._announce(inner)
            finally:
                self.resolver.extern = False

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case nodes.CImport(names):
                for alias in names:
                    self.cimporter.bind_module(alias)
            case ast.Import(names):
                for alias in names:
                    if is_cython(alias.name):
                        self.cimporter.bind_module(alias)
            case nodes.CImportFrom():
                self.cimporter.bind_names(node)
            case ast.ImportFrom(module, _, 0) if is_cython(module):
                self.cimporter.bind_names(node)
            case nodes.CExtern():
                self._extern(node)
            case nodes.CVariable(_, nodes.CFunctionType()) | nodes.CFunctionDef():
                self._function(node, None)
            case nodes.CVariable():
                self._variable(node)
            case nodes.CStruct():
                self._struct(node)
            case nodes.CEnum():
                self._enum(node)
            case nodes.CTypedef():
                self._typedef(node)
            case nodes.CClassDef():
                self._class(node)
            case nodes.CFusedType():
                raise unsupported(node, "fused types are")
            case nodes.CppClass():
                raise unsupported(node, "C++ classes are")
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case _ if self.pxd or self.resolver.extern:
                raise Problem(node, "only C declarations are allowed here")

    def _bind(self, node: ast.AST, name: str, symbol: Symbol) -> None:
        if name in self.declared and not self.resolver.extern:
            raise Problem(node, f"'{name}' is declared twice")
        if not self.resolver.extern:
            self.declared.add(name)
        self.namespace.symbols[name] = symbol

    def _is_external(self, modifiers: frozenset[str]) -> bool:
        return self.resolver.extern or "extern" in modifiers

    def _c_name(self, kind: str, name: str, given: str | None, modifiers: frozenset[str], node: ast.AST) -> str:
        if self._is_external(modifiers):
            self._note_extern(given or name, node)
        elif not given and "public" not in modifiers:
            return self.program.c_name(kind, name)
        return given or name

    def _note_extern(self, name: str, node: ast.AST) -> None:
        file, line = position(node)
        self.program.externs.append((name, self.program.files[file].path, line))

    def _extern(self, node: nodes.CExtern) -> None:
        if node.namespace:
            raise unsupported(node, "C++ namespaces are")
        preamble = self.program.preamble
        if node.header:
            if "\n" in node.header or '"' in node.header:
                raise Problem(node, "a header's name cannot contain a quote or a line break")
            self._note_extern(node.header.strip("<>"), node)
            line = f"#include {node.header}" if node.header.startswith("<") else f'#include "{node.header}"'
            if line not in preamble and node.header.strip("<>") != "Python.h":
                preamble.append(line)
        if node.verbatim:
            preamble.append(node.verbatim)
        self.resolver.extern, self.resolver.nogil = True, node.nogil
        for inner in node.body:
            with self.program.reporting(inner):
                self._statement(inner)
        self.resolver.extern = self.resolver.nogil = False

    def _variable(self, node: nodes.CVariable) -> None:
        kind = self.resolver.type(node.type)
        external = self._is_external(node.modifiers)
        if "cpdef" in node.modifiers:
            raise Problem(node, "a variable cannot be cpdef; use cdef")
        if "readonly" in node.modifiers:
            raise Problem(node, "only an attribute of an extension type can be readonly")
        if node.value and (self.pxd or external):
            raise Problem(node, "a variable cannot be given a value here")
        known = self.namespace.symbols.get(node.name)
        if known in self.program.exported_globals and isinstance(known, CGlobal) and node.name not in self.declared:
            if not known.type.same(kind):
                raise Problem(node, f"'{node.name}' has the type '{known.type}' in the .pxd")
            return
        variable = CGlobal(node.name, kind, self._c_name("g", node.name, node.c_name, node.modifiers, node))
        variable.external = external
        if isinstance(kind, Function):  # declared through a typedef
            self._bind(node, node.name, variable)
            return
        if not external:
            check_storable(kind, node, f"the variable '{node.name}'")
        self._bind(node, node.name, variable)
        if external:
            if not self.resolver.extern:
                self.program.preamble.append(f"extern {kind.declare(variable.c_name)};")
        elif self.foreign:
            self.program.foreign_globals.append((self.namespace.name, variable.c_name, variable))
            variable.c_name = f"(*{variable.c_name})"
        else:
            self.program.globals.append(variable)
            if self.pxd or "api" in node.modifiers:
                self.program.exported_globals.append(variable)

    def _struct_type(self, node: nodes.CStruct) -> Struct:
        known = self.namespace.symbols.get(node.name)
        if isinstance(known, TypeSymbol) and isinstance(known.type, Struct) and (
                known.type.name == node.name and not (known.type.complete and node.members and self.resolver.extern)):
            return known.type
        name = self._c_name("s", node.name, node.c_name, node.modifiers, node)
        external = self._is_external(node.modifiers)
        made = Struct(node.name, name if node.typedef and external else f"{node.kind} {name}", node.kind)
        if not external:
            made.home, made.typedef = self.namespace.name, node.typedef
            self.program.structs.append(made)
        self.namespace.symbols[node.name] = TypeSymbol(made)
        return made

    def _struct(self, node: nodes.CStruct) -> None:
        struct = self._struct_type(node)
        if node.members is None:
            return
        external = self._is_external(node.modifiers)
        if struct.complete and not external:
            raise Problem(node, f"'{node.name}' is defined twice")
        if not node.members and not external:
            self.program.report(node, f"the {node.kind} '{node.name}' has no members")
        for member in node.members:
            with self.program.reporting(member):
                kind = self.resolver.type(member.type)
                if isinstance(kind, Function) and not external:
                    raise Problem(member, "a member cannot be a function; use a function pointer")
                if isinstance(kind, Object) and not external:
                    raise Problem(member, f"a member of a {node.kind} cannot be a Python object")
                if member.name in struct.fields and not external:
                    raise Problem(member, f"'{member.name}' is declared twice")
                if kind.same(struct) or isinstance(kind, types.Void):
                    check_storable(kind, member, f"the member '{member.name}'")
                plain = external or (member.name not in _C_KEYWORDS and member.name.isascii())
                c_name = member.c_name or (member.name if plain else self.program.c_name("m", member.name))
                struct.fields[member.name] = Field(member.name, kind, c_name)
        struct.complete, struct.packed = True, node.packed

    def _enum(self, node: nodes.CEnum) -> None:
        external = self._is_external(node.modifiers)
        if node.scoped:
            raise unsupported(node, "scoped enums are")
        kind: Type = types.INT
        tag = ""
        if node.name:
            tag = self._c_name("e", node.name, node.c_name, node.modifiers, node)
            kind = types.Enum(node.name, tag if node.typedef and external else f"enum {tag}")
            kind.home, kind.typedef = None if external else self.namespace.name, node.typedef
            if "cpdef" in node.modifiers:
                kind.python_module = self.namespace.name
            self._bind(node, node.name, TypeSymbol(kind))
        lines, items = [], []
        value: int | float | str = -1
        for item in node.items:
            symbol = CGlobal(item.name, kind, self._c_name("e", item.name, item.c_name, node.modifiers, item))
            symbol.constant = True
            if not external:
                following = value + 1 if isinstance(value, int) else f"({value} + 1)"
                value = following if item.value is None else self.resolver.constant(item.value)
                if isinstance(value, float):
                    raise Problem(item, "the value of an enum item must be an integer")
                symbol.value = value if isinstance(value, int) else None
                lines.append(f"{symbol.c_name} = {c_text(value)}")
            if isinstance(kind, types.Enum):
                kind.items[item.name] = symbol.c_name
            self._bind(item, item.name, symbol)
            items.append(symbol)
        if not external:
            if not lines:
                raise Problem(node, "an enum needs at least one item")
            self.program.enums.append(f"enum {tag} {{ {', '.join(lines)} }};")
        if "cpdef" in node.modifiers and not self.foreign:
            self.program.python_enums[node] = items

    def _typedef(self, node: nodes.CTypedef) -> None:
        kind = self.resolver.type(node.type)
        external = self._is_external(node.modifiers)
        if not isinstance(kind, Object):
            kind = kind.renamed(node.name, (node.c_name or node.name) if external else None)
            kind.home = None if external else self.namespace.name
        self._bind(node, node.name, TypeSymbol(kind))

    def _function(self, node: nodes.CVariable | nodes.CFunctionDef, owner: Extension | None) -> None:
        assert isinstance(node.type, nodes.CFunctionType)
        definition = node if isinstance(node, nodes.CFunctionDef) else None
        decorators = node.decorator_list if isinstance(node, nodes.CFunctionDef) else node.decorators
        settings, others = directives.split_decorators(decorators, self.namespace)
        names = [decorator.id if isinstance(decorator, ast.Name) else "" for decorator in others]
        for decorator, name in zip(others, names, strict=True):
            if not owner or not (name == "staticmethod" or (name == "property" and owner.external)):
                raise Problem(decorator, "a C function takes no decorators but directives and @staticmethod")
        resolver = Resolver(self.program, self.namespace, self.namespace.directives | settings)
        external = self._is_external(node.modifiers) and not definition
        resolver.extern, resolver.nogil = external, self.resolver.nogil
        kind = resolver.function(node.type, prototype=not definition, named=True)
        if definition and definition.returns and not node.type.returns:
            returns = resolver.annotation(definition.returns)[0]
            kind.returns = returns if isinstance(returns, Object) else kind.returns
        kind.overridable = "cpdef" in node.modifiers and not external
        if owner and "staticmethod" not in names:
            if not kind.parameters or not isinstance(kind.parameters[0].type, Object):
                raise Problem(node, f"the C method '{node.name}' needs a 'self' parameter")
            kind.parameters[0] = kind.parameters[0]._replace(type=owner, not_none=True)
        inline = "inline" in node.modifiers
        if definition and self.pxd and not inline:
            raise Problem(node, "a function that is defined in a .pxd must be inline")
        known = owner.methods.get(node.name) if owner else self.namespace.symbols.get(node.name)
        if isinstance(known, CFunction) and known.namespace is self.namespace and not known.external and not external:
            function = self._redeclared(known, node, kind)
        else:
            function = CFunction(node.name, kind, self._c_name("f", node.name, node.c_name, node.modifiers, node),
                                 self.namespace, node)
            function.owner, function.external, function.static = owner, external, "staticmethod" in names
            function.public = "public" in node.modifiers
            in_place = inline and self.pxd and definition is not None
            function.imported = self.foreign and not external and not in_place
            function.exported = not (owner or external or in_place or self.foreign) and (
                self.exports or "api" in node.modifiers)
            self._add_function(function, node, "property" in names)
        function.inline |= inline
        function.final |= bool(settings.get("final")) or bool(owner and (inline or owner.final))
        if definition and not function.imported:
            function.definition, function.directives = definition, resolver.directives

    def _redeclared(self, known: CFunction, node: ast.AST, kind: Function) -> CFunction:
        if known.definition:
            raise Problem(node, f"'{known.name}' is defined twice")
        old = known.type
        if not (old.same(kind) and old.overridable == kind.overridable and kind.fails_like(old)
                and (old.nogil == kind.nogil or kind.with_gil)):
            raise Problem(node, f"'{known.name}' was declared as '{old}', but here it is '{kind}'")
        old.parameters, old.with_gil = kind.parameters, kind.with_gil
        return known

    def _add_function(self, function: CFunction, node: ast.AST, is_property: bool) -> None:
        owner = function.owner
        if owner and is_property:
            owner.properties[function.name] = function
        elif owner:
            if owner.field(function.name):
                raise Problem(node, f"'{function.name}' is already an attribute")
            if inherited := owner.method(function.name):
                _check_override(function, inherited, node)
            owner.methods[function.name] = function
        else:
            self._bind(node, function.name, function)
        if not function.external:
            self.program.functions.append(function)
        elif not self.resolver.extern:
            self.program.preamble.append(f"extern {function.type.declare(function.c_name)};")

    def _class_type(self, node: nodes.CClassDef) -> Extension:
        external = self._is_external(node.modifiers)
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

    def _class(self, node: nodes.CClassDef) -> None:
        extension = self._class_type(node)
        if node.body is None:
            return
        if node.name in self.declared:
            raise Problem(node, f"'{node.name}' is defined twice")
        if not self.resolver.extern:
            self.declared.add(node.name)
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
                self._function(node, extension)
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
                self._field(extension, node, name, self.resolver.annotation(annotation)[0] or types.OBJECT, None, "")
            case nodes.CStruct() | nodes.CEnum() | nodes.CTypedef() | nodes.CClassDef() | nodes.CExtern():
                raise Problem(node, "this declaration is only allowed at module level")

    def _field(self, extension: Extension, node: ast.AST, name: str, kind: Type, c_name: str | None,
               access: str) -> None:
        if name in extension.fields or extension.method(name):
            raise Problem(node, f"'{name}' is declared twice")
        check_storable(kind, node, f"the attribute '{name}'")
        default = name if extension.external else f"m{len(extension.fields)}_{c_identifier(name)}"
        extension.fields[name] = Field(name, kind, c_name or default, access)


def _check_override(method: CFunction, inherited: CFunction, node: ast.AST) -> None:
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
