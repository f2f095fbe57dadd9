"""The C that links a module to those it cimports and to those that cimport it.

Signatures are spelled as Cython spells them, so modules built by either compiler can use each other. The exception is
whatever passes typed memoryviews, which are objects here and structs there: that is marked, so that linking fails.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from autoc.compiler.lower.module import Module
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.program import Program, c_identifier
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Array, Extension, Function, Object, Pointer, Type

_VIEW_MARK = " /* with autoc's memoryviews */"


class Parts(NamedTuple):
    declarations: list[str]
    definitions: list[str]
    start: list[str]  # statements that may return -1
    late: Sequence[str] = ()  # the same, once the module's own types exist for circular cimports to find
    named: Sequence[str] = ()  # declarations under the C names that a .pxd gives, which its headers may use


def own_classes(program: Program) -> list[Extension]:
    """Bases first."""
    own = [kind for kind in program.extensions if kind.module == program.namespace.name and not kind.external]
    return sorted(own, key=lambda kind: len(kind.lineage()))


def _mentions_views(kind: Type, seen: tuple[Type, ...] = ()) -> bool:
    inner: list[Type] = []
    if isinstance(kind, Pointer | Array):
        inner = [kind.target]
    elif isinstance(kind, Function):
        inner = [kind.returns, *(parameter.type for parameter in kind.parameters)]
    elif isinstance(kind, types.Struct) and kind.origin not in seen:
        inner = [field.type for field in kind.origin.fields.values()]
    return isinstance(kind, MemoryView) or any(_mentions_views(each, (*seen, kind.origin)) for each in inner)


def _mark(kind: Type) -> str:
    return _VIEW_MARK * _mentions_views(kind)


def vtable_name(kind: Extension) -> str:
    """The name of its capsule, as C text. Cython expects none."""
    return c_string(_VIEW_MARK.strip()) if any(_mentions_views(slot.type) for slot in kind.vtable()) else "NULL"


def link_code(module: Module, used: set[str]) -> Parts:
    """`used` holds the generated names that function bodies mention."""
    program = module.program
    late: list[str] = []
    named: list[str] = []
    parts = Parts([], [], [], late, named)

    def table(rows: list[str]) -> str:
        name = program.c_name("L")
        parts.definitions.append(f"static const AcLink {name}[] = {{{', '.join([*rows, '{NULL}'])}}};")
        return name

    exports = [_link(name, function_signature(f), f.c_name) for f in program.functions
               if f.exported and (f.definition or f.external) for name in dict.fromkeys([f.name, _link_name(f)])]
    exports += [_link(v.name, signature(v.type) + _mark(v.type), f"&{v.c_name}") for v in program.exported_globals]
    if exports:
        parts.start.append(f"if (ac_linkage_export(_M.globals, {table(exports)}) < 0) return -1;")

    imports: dict[str, list[str]] = {}
    for function in program.functions:
        has_name = function.imported and bool(getattr(function.node, "c_name", None))
        if function.imported and not function.owner and (has_name or function in module.required):
            pointer = f"static {Pointer(function.type).declare(function.c_name)};"
            (named if has_name else parts.declarations).append(pointer)
            link = _link(_link_name(function), function_signature(function), f"&{function.c_name}")
            imports.setdefault(function.namespace.name, []).append(link)
    for home, pointer, variable in program.foreign_globals:
        has_name = variable.c_name != f"(*{pointer})"
        if has_name or pointer in used:
            (named if has_name else parts.declarations).append(f"static {Pointer(variable.type).declare(pointer)};")
            named += [f"#define {variable.c_name} (*{pointer})"] * has_name
            link = _link(variable.name, signature(variable.type) + _mark(variable.type), f"&{pointer}")
            imports.setdefault(home, []).append(link)

    # Circular imports depend on the order, so it is Cython's: first each module that has classes, used or not.
    homes = {kind.module for kind in program.extensions if kind.complete and not kind.external}
    late += [_import(home, table([])) for home in program.cimported if home in homes]
    own = own_classes(program)
    bases = {base for kind in own for base in kind.lineage()}
    held = {field.type.origin for kind in own for field in kind.fields.values()}
    wanted = {base for kind in program.extensions for base in kind.lineage()
              if kind in held or kind.type_object in used or kind.struct_name.removeprefix("struct ") in used}
    for kind in program.extensions:
        if kind not in own and (kind in bases or kind in wanted):
            parts.declarations.append(f"static PyTypeObject *{kind.type_object};")
            parts.declarations.append(f"static void **{kind.type_object}_vtable;")
            (parts.start if kind in bases else late).append(_import_type(kind, kind in bases))
            program.imports.append(kind.module)
    for home, rows in imports.items():
        late.append(_import(home, table(rows)))
    program.imports += imports
    return parts


def _import(module: str, table: str) -> str:
    return f"if (ac_linkage_import({c_string(module)}, {table}) < 0) return -1;"


def _link(name: str, c_signature: str, address: str) -> str:
    return f"{{{c_string(name)}, {c_string(c_signature)}, (void *){address}}}"


def _import_type(kind: Extension, is_base: bool) -> str:
    """A header's struct may be opaque, or only the start of the real one."""
    size = f"sizeof({kind.struct_name})" if is_base or kind.fields or not kind.external else "0"
    exact = is_base or (not kind.external and bool(kind.fields or kind.methods))
    vtable = f"&{kind.type_object}_vtable" if kind.vtable_holder and not kind.external else "NULL"
    arguments = f"{c_string(kind.module)}, {c_string(kind.name)}, {size}, {int(exact)}, {vtable}, {vtable_name(kind)}"
    return f"if (!({kind.type_object} = ac_linkage_type({arguments}))) return -1;"


def _mangled(prefix: str, module: str, name: str) -> str:
    return f"__pyx_{prefix}_{''.join(f'{len(part)}{part}_' for part in module.split('.'))}{name}"


def _link_name(function: CFunction) -> str:
    """Every version of Cython exports a copy of a fused function under this name, and newer ones as `f[int]` too."""
    return function.fused_prefix + function.name.partition("[")[0]


def function_signature(function: CFunction) -> str:
    options = _mangled("opt_args", function.namespace.name, function.name.partition("[")[0])
    return signature(function.type, options=function.fused_prefix + options) + _mark(function.type)


def signature(kind: Type, declarator: str = "", options: str = "") -> str:
    if kind.const and not kind.const_by_name:
        return signature(kind.qualified(False), f"const {declarator}")
    if not kind.alias and not kind.home:
        if isinstance(kind, Pointer):
            wrap = isinstance(kind.target, Array | Function) and not (kind.target.alias or kind.target.home)
            return signature(kind.target, f"(*{declarator})" if wrap else f"*{declarator}")
        if isinstance(kind, types.Reference):
            return signature(kind.target, kind.sign + declarator)
        if isinstance(kind, Array):
            return signature(kind.target, f"{declarator}[{kind.size if isinstance(kind.size, int) else ''}]")
        if isinstance(kind, Function):
            parameters = [signature(parameter.type) for parameter in kind.required]
            parameters += ["int __pyx_skip_dispatch"] * kind.overridable + ["..."] * kind.varargs
            parameters += [f"struct {options} *__pyx_optional_args"] * bool(kind.optional)
            declarator = "const " * kind.const_result + declarator
            return signature(kind.returns, f"{declarator}({', '.join(parameters) or 'void'})")
    declarator = "*" * isinstance(kind, Object) + declarator
    return _base_name(kind) + f" {declarator}" * bool(declarator)


def _base_name(kind: Type) -> str:
    if isinstance(kind, Extension):
        generated = kind.struct_name.startswith("struct _o")
        return f"struct {_mangled('obj', kind.module, kind.name)}" if generated else kind.struct_name
    if isinstance(kind, Object):
        return "PyTypeObject" if kind is types.TYPE else "PyObject"
    if isinstance(kind, types.CppType | types.Enum) and not kind.alias and kind.name == kind.origin.name and (
            getattr(kind, "scoped", True)):
        from autoc.compiler.emit.cpp import link_name  # only C++ needs it

        return link_name(kind, _mangled("t", kind.home, kind.name.partition("[")[0]) if kind.home else "", signature)
    if kind.home and not isinstance(kind, types.Complex):
        tagged = isinstance(kind, types.Struct | types.Enum) and kind.name == kind.origin.name and not kind.typedef
        return f"{kind.c_name.split()[0]} " * tagged + (kind.chosen_name or _mangled("t", kind.home, kind.name))
    if kind.alias:
        return kind.alias
    if isinstance(kind, types.CTuple):
        return "__pyx_ctuple_" + "__and_".join(c_identifier(signature(item)) for item in kind.items)
    if isinstance(kind, types.Complex):
        return f"__pyx_t_{c_identifier(kind.origin.name)}"
    return "Py_UNICODE" if kind.origin is types.UNICODE else kind.c_name.replace("long long", "PY_LONG_LONG")
