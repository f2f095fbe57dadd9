"""Module-level C declarations to symbols, for the module itself and for each file that it cimports."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterator

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics import checks, directives, files, pure, types
from autoc.compiler.semantics.c_functions import FunctionDeclarer, check_sizes
from autoc.compiler.semantics.cimports import Cimporter, absolute_name
from autoc.compiler.semantics.constants import c_text
from autoc.compiler.semantics.extension_types import ClassDeclarer
from autoc.compiler.semantics.fused import Fusion
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import (
    BUILTIN_STRUCTS,
    Resolver,
    check_default_constructible,
    check_storable,
    lasting_type,
)
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Namespace, Overloads, Symbol, TypeSymbol
from autoc.compiler.semantics.types import Extension, ExternalStruct, Field, Function, Object, Struct, Type
from autoc.compiler.syntax import nodes

# Declarations call it a pointer or a struct. On x86-64 it is an array of one struct, so it cannot be assigned.
_VA_STATE = Struct("va_list", "__typeof__((*(va_list *)0)[0])" if os.uname().machine == "x86_64" else "va_list")
_VA_STATE.complete = True
_VA_LIST = _VA_STATE if _VA_STATE.c_name == "va_list" else types.Array(_VA_STATE, 1)


def declare_module(program: Program) -> list[ast.stmt]:
    """Read the module and its own .pxd, fill its namespace, and return its statements."""
    namespace, source = program.namespace, program.request.source
    stem = "__init__" if program.request.is_package else namespace.name.rpartition(".")[2]
    own = program.request.find(f"{stem}.pxd", source.path)
    if own and own.path.rpartition("/")[0] != source.path.rpartition("/")[0]:
        own = None
    place = namespace.name.replace(".", "/") + "/__init__" * program.request.is_package
    if not own and "." in namespace.name and not os.path.splitext(source.path)[0].endswith(place):
        own = program.request.find(f"{place}.pxd", None)  # an `Extension` has named it, and cimports look there
    if own:
        _declare_file(program, namespace, own)
    body = files.read(program, source, directives.language_level(namespace.directives))
    bindings = pure.rewrite(program, namespace, body, augmented=program.pure and own is not None)
    declarer = Declarer(program, namespace, pxd=False, exports=own is None)
    body += _unwritten_classes(program, body)
    declarer.declare(body)
    _inherit_unwritten_overrides(program)
    if program.own_classes:
        from autoc.compiler.semantics.cpp_define import define_classes  # only C++ needs it

        define_classes(program)
    for function in program.functions:
        with program.reporting(function.node):
            check_sizes(function)
        if function.namespace is namespace and not function.definition and not function.external and (
                function not in declarer.functions.refused):
            program.report(function.node, f"the C function '{function.name}' is declared but not defined")
    checks.rebindings(program, bindings)
    start = nodes.docstring_length(body)
    body[start:start] = program.prelude
    return body


def _unwritten_classes(program: Program, body: list[ast.stmt]) -> list[ast.stmt]:
    """Empty statements for the classes that only the .pxd has."""
    missing = [kind.name for kind in program.extensions
               if kind.module == program.namespace.name and kind.complete and not kind.external]
    for parts in (body, (part for node in body for part in ast.walk(node))):  # the second search is slow, and rare
        if missing:
            written = {getattr(part, "name", None) for part in parts}
            missing = [name for name in missing if name not in written]
    return [ast.fix_missing_locations(nodes.CClassDef(
        name, [], [ast.Pass()], [], None, None, None, None, frozenset(), None, False)) for name in missing]


def _inherit_unwritten_overrides(program: Program) -> None:
    for method in [function for function in program.functions if not function.definition]:
        owner = method.owner
        if owner and isinstance(owner.base, Extension) and method.namespace is program.namespace:
            inherited = owner.base.method(method.name)
            if inherited and (inherited.type.overridable, len(inherited.type.optional)) == (
                    method.type.overridable, len(method.type.optional)):
                del owner.methods[method.name]
                program.functions.remove(method)


def _declare_file(program: Program, namespace: Namespace, source: SourceFile) -> None:
    usual, is_own = namespace.directives, namespace is program.namespace
    # Of the cimporting file's `# cython:` comments, only the language level reaches another module's declarations.
    settings = directives.of_file(source, usual if is_own else (
        directives.DEFAULTS | dict(program.request.directives) | {"language_level": usual["language_level"]}))
    namespace.directives = usual | {"infer_types": settings["infer_types"]} if is_own else (
        directives.DEFAULTS if files.is_shipped(source) else settings)
    if files.is_shipped(source):
        body = files.read(program, source, 3, program.dormant.set_aside(namespace, source))
    else:
        body = files.read(program, source, directives.language_level(settings))
    pure.rewrite(program, namespace, body)
    pxd = source.path.endswith(".pxd")
    imports: list[ast.stmt] = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom | ast.Try)]
    if pxd and imports:
        body = [node for node in body if node not in imports]
        _keep_imports(program, namespace, imports, body)
    Declarer(program, namespace, pxd, exports=True).declare(body)
    if is_own:
        namespace.directives = usual


def _keep_imports(program: Program, namespace: Namespace, imports: list[ast.stmt], rest: list[ast.stmt]) -> None:
    """The Python imports of a .pxd run in each module that its inline functions can end up in."""
    if namespace is program.namespace or any(isinstance(node, nodes.CFunctionDef) for node in rest):
        for node in _flattened(imports):
            if isinstance(node, ast.ImportFrom) and (name := absolute_name(namespace, node.module, node.level)):
                node.module, node.level = name, 0
        program.prelude += imports


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Module-level statements, with those inside `with`, `if` and `try`, where pure Python mode may declare things."""
    for node in body:
        if not isinstance(node, ast.With):
            yield node
        if isinstance(node, ast.With | ast.If | ast.Try):
            for block in nodes.inner_blocks(node):
                yield from _flattened(block)


def _chosen_name(node: nodes.CStruct | nodes.CEnum | nodes.CTypedef) -> str | None:
    return node.c_name or (node.name if node.modifiers & {"public", "api"} else None)


class _ExternalEnum(types.Enum):
    def same(self, other: Type) -> bool:
        return isinstance(other, _ExternalEnum) and self.c_name == other.c_name


class Declarer:
    def __init__(self, program: Program, namespace: Namespace, pxd: bool, exports: bool) -> None:
        self.program = program
        self.namespace = namespace
        self.pxd = pxd
        self.exports = exports  # other modules can cimport what this file declares
        self.foreign = namespace is not program.namespace
        self.resolver = Resolver(program, namespace)
        self.cimporter = Cimporter(program, namespace, _declare_file)
        self.classes = ClassDeclarer(self)
        self.functions = FunctionDeclarer(self)
        self.fusion = Fusion(self)
        self.function = self.fusion.declare_function
        self.declared: set[str] = set()
        self.prefix = ""  # of the C++ namespace or class that is being declared, such as "std::"
        self.structs: set[Struct] = set()  # those that this file defines
        self.enums: dict[nodes.CEnum, TypeSymbol] = {}

    def declare(self, body: list[ast.stmt]) -> None:
        statements = list(_flattened(body))
        self.program.dormant.wake(self._wake)
        for node in statements:
            with self.program.reporting(node):
                self._announce(node)
        for node in statements:
            with self.program.reporting(node):
                self.statement(node)
        self.fusion.expand(body)
        self.namespace.complete = True
        self.program.dormant.wake(self._wake)
        for node in statements if self.pxd else ():
            if isinstance(node, nodes.CClassDef) and not self.is_external(node.modifiers):
                symbol = self.namespace.symbols.get(node.name)
                if isinstance(symbol, TypeSymbol) and isinstance(symbol.type, Extension) and not symbol.type.complete:
                    self.program.report(node, f"the class '{node.name}' is declared but not defined in this .pxd")

    def _wake(self, namespace: Namespace, source: SourceFile, text: bytes, line: int) -> None:
        block = files.read_part(self.program, source, text, line).body[0]
        Declarer(self.program, namespace, pxd=True, exports=True).statement(block)

    def _announce(self, node: ast.stmt) -> None:
        """Structs, enums and classes can be named before their definitions."""
        if isinstance(node, nodes.CStruct):
            self._struct_type(node)
        elif isinstance(node, nodes.CEnum) and node.name:
            self.namespace.symbols.setdefault(node.name, self._enum_symbol(node))
        elif isinstance(node, nodes.CClassDef):
            checks.class_header(node, self.is_external(node.modifiers))
            self.classes.announce(node)
        elif isinstance(node, nodes.CppClass):
            from autoc.compiler.semantics.cpp_declare import announce_class  # only C++ needs it

            announce_class(self, node)
        elif isinstance(node, nodes.CExtern):
            self._inside_extern(node, self._announce)

    def statement(self, node: ast.stmt) -> None:
        uses = len(self.program.cpp_uses)
        match node:
            case nodes.CImport() | nodes.CImportFrom():
                self.cimporter.bind(node)
            case nodes.CExtern():
                self._extern(node)
            case nodes.CVariable(name, nodes.CFunctionType() as written) if self._is_overload(node, written):
                from autoc.compiler.semantics.cpp_declare import declare_overload  # only C++ needs it

                declare_overload(self, node, self.namespace.symbols.get(name))
            case nodes.CVariable(_, nodes.CFunctionType()) | nodes.CFunctionDef():
                self.function(node, None)
            case nodes.CVariable():
                self._variable(node)
            case nodes.CStruct():
                self._struct(node)
            case nodes.CEnum():
                self._enum(node)
            case nodes.CTypedef():
                if not self.fusion.declare_alias(node):
                    self._typedef(node)
            case nodes.CClassDef():
                self.classes.define(node)
            case nodes.CFusedType():
                self.fusion.declare_type(node)
            case nodes.CppClass() | ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr() | ast.Assign() if self.pxd and not self.resolver.extern:
                pass  # as in Cython, they never run
            case _ if self.pxd or self.resolver.extern:
                raise Problem(node, "only C declarations are allowed here")
        if len(self.program.cpp_uses) > uses and isinstance(node, nodes.CImport | nodes.CImportFrom):
            self.program.need_cpp(node)  # the user can mend this file, but perhaps not that one

    def _is_overload(self, node: nodes.CVariable, written: nodes.CFunctionType) -> bool:
        """Whether a prototype is one that only C++ can have."""
        if not self.resolver.extern or "cpdef" in node.modifiers:
            return False
        if written.templates or not node.name.isidentifier() or (
                any(parameter.default for parameter in written.params) and self.program.request.is_cpp()):
            return True
        known = self.namespace.symbols.get(node.name)
        if isinstance(known, CFunction) and known.external and self.program.request.is_cpp() and (
                known.namespace is self.namespace or self.prefix):
            return not known.type.same(self.resolver.function(written))
        return isinstance(known, Overloads)

    def bind(self, node: ast.AST, name: str, symbol: Symbol) -> None:
        if name in self.declared and not self.resolver.extern:
            raise Problem(node, f"'{name}' is declared twice")
        if not self.resolver.extern:
            self.declared.add(name)
        self.namespace.symbols[name] = symbol

    def is_external(self, modifiers: frozenset[str]) -> bool:
        return self.resolver.extern or "extern" in modifiers

    def c_name(self, kind: str, name: str, given: str | None, modifiers: frozenset[str], node: ast.AST) -> str:
        if not self.is_external(modifiers):
            if not given and "public" not in modifiers:
                return self.program.c_name(kind, name)
            checks.own_c_name(node, given or name, self.program.request.is_cpp())
            if (kind, given or name) == ("g", "main"):
                raise Problem(node, "'main' cannot be the name of a variable in C")
        self.program.note_extern(given or name, node)
        # A C name is complete, except within a class.
        return self.prefix + (given or name) if not given or self.namespace.in_template else given

    def add_c(self, node: ast.AST, text: str) -> None:
        self.program.preamble.append(text)
        if isinstance(node, nodes.CExtern) and all(isinstance(inner, nodes.CVariable) for inner in node.body):
            self.program.typeless_c.add(text)
        shipped = files.is_ours(self.program, node)
        self.program.foreign_c |= not shipped or "datetime.h" in text  # that header has a static variable

    def _extern(self, node: nodes.CExtern) -> None:
        if node.namespace:
            checks.namespace_name(node, node.namespace)
            self.program.need_cpp(node)
        if node.header:
            checks.header_name(node, node.header)
            self.program.note_extern(node.header.strip("<>"), node)
            line = f"#include {node.header}" if node.header.startswith("<") else f'#include "{node.header}"'
            if line not in self.program.preamble and node.header.strip("<>") != "Python.h":
                self.add_c(node, line)
        if node.verbatim:
            checks.verbatim_c(node, node.verbatim)
            self.add_c(node, node.verbatim)
        self._inside_extern(node, self.statement)

    def _inside_extern(self, node: nodes.CExtern, visit: Callable[[ast.stmt], None]) -> None:
        resolver = self.resolver
        outer = resolver.extern, resolver.nogil, self.prefix
        self.prefix = f"{node.namespace}::" if node.namespace else ""
        resolver.extern, resolver.nogil = True, node.nogil or resolver.nogil
        for inner in node.body:
            with self.program.reporting(inner):
                visit(inner)
        resolver.extern, resolver.nogil, self.prefix = outer

    def _variable(self, node: nodes.CVariable) -> None:
        kind = self.resolver.type(node.type)
        external = self.is_external(node.modifiers)
        if "cpdef" in node.modifiers:
            raise Problem(node, "a variable cannot be cpdef; use cdef")
        if "readonly" in node.modifiers:
            raise Problem(node, "only an attribute of an extension type can be readonly")
        if external:
            node.value = None  # the C code has its own
            kind = types.referent(kind)
        elif node.value and self.pxd and kind.const and isinstance(kind, types.Number):
            self._constant(node, node.value, kind)
            return
        elif node.value and self.pxd and not self.foreign:
            self.program.prelude.append(node)
        known = self.namespace.symbols.get(node.name)
        if self.pxd and isinstance(known, TypeSymbol) and isinstance(known.type, Extension) and (
                isinstance(kind, Object) and not node.value):
            return  # as in Cython, the name goes on meaning the class
        if self.pxd and isinstance(known, CGlobal) and node.name in self.declared and not (
                external or known.constant):
            return  # as in Cython, the first wins
        if known in self.program.exported_globals and isinstance(known, CGlobal) and node.name not in self.declared:
            # As in Cython the .pxd wins, but not where a C type might cut a value short in silence.
            if not types.unheld(known.type).same(kind) and not isinstance(known.type, Object):
                raise Problem(node, f"'{node.name}' has the type '{known.type}' in the .pxd")
            return
        variable = CGlobal(node.name, kind, self.c_name("g", node.name, node.c_name, node.modifiers, node))
        variable.external, variable.inexact = external, external and not files.is_ours(self.program, node)
        if isinstance(kind, Function):  # declared through a typedef
            if external:
                self.bind(node, node.name, variable)
            else:
                self.functions.declare_typed(node, kind)
            return
        if not external or isinstance(kind, types.Void):
            check_storable(kind, node, f"the variable '{node.name}'")
            variable.type = lasting_type(kind, node, node.name, self.namespace.directives, is_global=True)
        elif isinstance(kind, Object) and not self.resolver.extern:
            raise Problem(node, "a Python object cannot be extern")
        if self.foreign and not (self.pxd or external or "api" in node.modifiers):
            self.namespace.private.add(node.name)  # exporting every variable would keep them all out of registers
            return
        self.bind(node, node.name, variable)
        if external:
            if not self.resolver.extern:
                self.add_c(node, f"extern {kind.declare(variable.c_name)};")
        elif self.foreign:
            pointer = self.program.c_name("g", node.name)
            self.program.foreign_globals.append((self.namespace.name, pointer, variable))
            variable.c_name = node.c_name or f"(*{pointer})"
        else:
            self.program.globals.append(variable)
            if self.pxd or "api" in node.modifiers:
                self.program.exported_globals.append(variable)

    def _constant(self, node: nodes.CVariable, value: ast.expr, kind: Type) -> None:
        """A const number with a value in a .pxd. Each module has its own copy, so none has to define it."""
        is_integer = isinstance(kind, types.Int) and not types.is_bool(kind)
        text = c_text(self.resolver.integer(value, "the value") if is_integer else self.resolver.constant(value))
        symbol = CGlobal(node.name, kind.qualified(False), f"(({kind.declare()}){text})")
        symbol.constant = True
        self.bind(node, node.name, symbol)

    def _struct_type(self, node: nodes.CStruct) -> Struct:
        # Python.h makes the `obj` of a buffer a plain pointer, and a module may say so too.
        counts_itself = any(member.name == "obj" and isinstance(member.type, nodes.CPointer)
                            for member in node.members or ())
        if node.name in BUILTIN_STRUCTS and self.resolver.extern and not counts_itself:
            self.namespace.symbols[node.name] = TypeSymbol(BUILTIN_STRUCTS[node.name])
            return BUILTIN_STRUCTS[node.name]
        known = self.namespace.symbols.get(node.name)
        if isinstance(known, TypeSymbol) and isinstance(known.type, Struct) and (
                known.type.name == node.name and not (known.type.complete and node.members and self.resolver.extern)):
            if known.type.home == self.namespace.name and known.type.typedef != node.typedef:
                word = "ctypedef" if known.type.typedef else "cdef"
                self.program.report(node, f"'{node.name}' was first declared with '{word}'")
            return known.type
        if not self.resolver.extern and (node.name in self.declared or self._is_own_class_or_function(known)):
            raise Problem(node, f"'{node.name}' is declared twice")
        name = self.c_name("s", node.name, node.c_name, node.modifiers, node)
        external = self.is_external(node.modifiers)
        c_name = name if external and (node.typedef or self.namespace.in_template) else f"{node.kind} {name}"
        made = (ExternalStruct if external else Struct)(node.name, c_name, node.kind)
        if not external:
            made.home, made.typedef, made.chosen_name = self.namespace.name, node.typedef, _chosen_name(node)
            self.program.structs.append(made)
        self.namespace.symbols[node.name] = TypeSymbol(made)
        return made

    def _is_own_class_or_function(self, symbol: Symbol | None) -> bool:
        if isinstance(symbol, TypeSymbol):
            return isinstance(symbol.type, Extension) and symbol.type.module == self.namespace.name
        return isinstance(symbol, CFunction) and symbol.namespace is self.namespace

    def _struct(self, node: nodes.CStruct) -> None:
        struct = self._struct_type(node)
        if "cpdef" in node.modifiers:
            self.program.report(node, f"a {node.kind} cannot be cpdef")
        if node.members is None or struct in BUILTIN_STRUCTS.values():
            return
        external = self.is_external(node.modifiers) or (struct.complete and isinstance(struct, ExternalStruct))
        if struct.complete and not external:
            if self._repeats_pxd(node, struct):
                return
            raise Problem(node, f"'{node.name}' is defined twice")
        if not node.members and not external:
            self.program.report(node, f"the {node.kind} '{node.name}' has no members")
        for member in node.members:
            with self.program.reporting(member):
                kind = self.resolver.type(member.type)
                if isinstance(kind, Function) and not external:
                    kind = types.Pointer(kind)
                match member.type, kind:
                    case nodes.CPointer(nodes.CFunctionType(nogil=False)), types.Pointer(target=Function() as pointed):
                        pointed.takes_any = True
                if isinstance(kind, Object) and not external:
                    raise Problem(member, f"a member of a {node.kind} cannot be a Python object")
                if member.name in struct.fields and not external:
                    raise Problem(member, f"'{member.name}' is declared twice")
                if kind.same(struct) or isinstance(kind, types.Void) or not external:
                    check_default_constructible(check_storable(kind, member, f"the member '{member.name}'"), member)
                known_to_c = bool(node.c_name or node.modifiers & {"public", "api"})
                plain = external or checks.suits_a_member(member.name, known_to_c)
                if member.c_name and not external:
                    checks.own_c_name(member, member.c_name, self.program.request.is_cpp())
                c_name = member.c_name or (member.name if plain else self.program.c_name("m", member.name))
                struct.fields[member.name] = Field(member.name, types.referent(kind), c_name)
        struct.complete, struct.packed = True, node.packed
        self.structs.add(struct)

    def _repeats_pxd(self, node: nodes.CStruct, struct: Struct) -> bool:
        members, fields = node.members or [], struct.fields
        return struct not in self.structs and [member.name for member in members] == list(fields) and all(
            self.resolver.type(member.type).same(fields[member.name].type) for member in members)

    def _enum_symbol(self, node: nodes.CEnum) -> TypeSymbol:
        if node.name and node not in self.enums:
            external = self.is_external(node.modifiers)
            tag = self.c_name("e", node.name, node.c_name, node.modifiers, node)
            is_bare = node.scoped or (external and (node.typedef or self.namespace.in_template))
            spelling = tag if is_bare else f"enum {tag}"
            kind = (_ExternalEnum if external else types.Enum)(node.name, spelling)
            kind.scoped = node.scoped
            kind.home, kind.typedef = None if external else self.namespace.name, node.typedef
            kind.chosen_name = _chosen_name(node)
            if "cpdef" in node.modifiers:
                kind.python_module = self.namespace.name
            self.enums[node] = TypeSymbol(kind)
        return self.enums.get(node) or TypeSymbol(types.INT)

    def _enum(self, node: nodes.CEnum) -> None:
        external = self.is_external(node.modifiers)
        named = self._enum_symbol(node)
        kind = named.type
        if node.name:
            self.bind(node, node.name, named)
        underlying = self._underlying(node, kind) if isinstance(kind, types.Enum) and node.scoped else None
        lines, items = [], []
        value: int | str = -1
        for item in node.items:
            symbol = CGlobal(item.name, kind, self.c_name("e", item.name, item.c_name, node.modifiers, item))
            if node.scoped:
                symbol.c_name = f"{kind.c_name}::{item.c_name or (item.name if external else symbol.c_name)}"
            symbol.constant = True
            if not external:
                following = value + 1 if isinstance(value, int) else f"({value} + 1)"
                value = following if item.value is None else self.resolver.integer(item.value, "an enum item")
                symbol.value = value if isinstance(value, int) else None
                if isinstance(value, str) and "sizeof(" in value and self.program.structs:
                    symbol.c_name = f"(({kind.declare()}){value})"  # the C file has its enums before its structs
                else:
                    lines.append(f"{symbol.c_name.rpartition(':')[2]} = {c_text(value)}")
            if isinstance(kind, types.Enum):
                kind.items[item.name] = symbol.c_name
            if not node.scoped:
                self.bind(item, item.name, symbol)
            items.append(symbol)
            named.items[item.name] = symbol
        if not external:
            if not items:
                raise Problem(node, "an enum needs at least one item")
            listed = ", ".join(lines) or self.program.c_name("e")
            head = f"enum class {kind.c_name} : {underlying.declare()}" if underlying else (
                kind.c_name if node.name else "enum")
            self.program.enums.append(f"{head} {{ {listed} }};")
        if node.modifiers & {"cpdef", "public"} and not self.foreign:
            self.program.python_enums[node] = items

    def _underlying(self, node: nodes.CEnum, kind: types.Enum) -> Type:
        self.program.need_cpp(node)
        base = self.resolver.type(node.base_type) if node.base_type else types.INT
        if not isinstance(base, types.Int) or isinstance(base, types.Enum):
            raise Problem(node, f"the underlying type of an enum must be an integer, not '{base}'")
        kind.bits, kind.signed = base.bits, base.signed
        return base

    def _typedef(self, node: nodes.CTypedef) -> None:
        kind = self.resolver.type(node.type)
        external = self.is_external(node.modifiers)
        if external and node.name == "void":
            return  # from a careless copy of `R (*name)(void)`
        if external and (node.c_name or node.name) == "va_list":
            kind = _VA_LIST
        elif not isinstance(kind, Object):
            prefix = "" if checks.is_keyword(node.name) else self.prefix  # `ctypedef char bool` is in no namespace
            kind = kind.renamed(node.name, (node.c_name or prefix + node.name) if external else None)
            kind.home, kind.chosen_name = None if external else self.namespace.name, _chosen_name(node)
        self.bind(node, node.name, TypeSymbol(kind))
