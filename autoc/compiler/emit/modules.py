"""The C file of a module: declarations, functions, constants and the handle that the loader gets."""

from __future__ import annotations

import marshal
import re

from autoc.compiler.emit import extensions, functions, linkage
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.modules import BODY
from autoc.compiler.passes.speculation.calls import credit_of
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.types import Struct

_STRING_PIECE = 4096


def _structs(program: Program) -> list[str]:
    """Each after those that it holds by value."""
    lines = [f"{struct.c_name};" for struct in program.structs]
    pending = dict.fromkeys(program.structs)

    def define(struct: Struct) -> None:
        if struct not in pending or not struct.complete:
            return
        del pending[struct]
        for field in struct.fields.values():
            kind = field.type
            while isinstance(kind, types.Array):
                kind = kind.target
            if isinstance(kind, Struct):
                define(kind.origin)
        members = " ".join(f"{field.type.qualified(False).declare(field.c_name)};" for field in struct.fields.values())
        lines.append(f"{struct.c_name} {{ {members} }}{' __attribute__((packed))' * struct.packed};")

    for struct in program.structs:
        define(struct)
    return lines


def _handle(module: Module, kind: str, rest: str) -> list[str]:
    data = marshal.dumps(tuple(module.constants))
    pieces = [c_string(data[start:start + _STRING_PIECE]) for start in range(0, len(data), _STRING_PIECE)]
    return ["static AcModule _M = {", *pieces, f", {len(data)}, _K, {len(module.constants)}, {rest}}};",
            f"PyMODINIT_FUNC PyInit__autoc_unit(void) {{ return ac_{kind}_handle(&_M); }}"]


def _shared(module: Module) -> list[str]:
    return ["static AcModule _M;", f"static PyObject *_K[{max(len(module.constants), 1)}];",
            *(f"static {declaration};" for declaration in module.statics.values()),
            *(line for function in module.functions for line in functions.declarations(function, "static ")),
            *(functions.layout(function) for function in module.functions if function.numbers)]


def _bodies(module: Module) -> list[str]:
    return [line for function in module.functions for line in functions.definition(function, "static ")]


def python_units(module: Module) -> list[str]:
    native = {function.frame.index_in_module: function for function in module.functions if function.frame}
    records = [f"static AcCode _code{index} = {functions.code_record(function)};" for index, function in native.items()]
    natives = [f"#define _native{code.index} {f'&_code{code.index}' if code.index in native else 'NULL'}"
               for code in module.bytecode.codes]
    table = f"static AcCode *const _codes[] = {{{', '.join(f'&_code{index}' for index in native) or 'NULL'}}};"
    entries = [functions.quick_entry(function, credit_of(module, function).code, "static ")
               for function in native.values() if function.quick]
    return ["\n".join(['#include "autoc.h"', *_shared(module), *records, *natives, *_bodies(module), *entries, table,
                       *_handle(module, "frame", f"NULL, _codes, {len(native)}"), ""])]


def cython_units(module: Module) -> list[str]:
    program = module.program
    bodies = _bodies(module)
    own_types = extensions.type_code(module)
    links = linkage.link_code(module, set(re.findall(r"\b_[a-zA-Z]\d+_\w+", "\n".join(bodies))))
    objects = [variable for variable in program.globals if isinstance(variable.type, types.Object)]
    lines = [
        '#include "autoc.h"', *program.preamble, *program.enums, *_structs(program), *extensions.structs(program),
        *(f"{name} {{ int count;{members} }};" for members, name in module.option_structs.items()),
        *links.declarations, *own_types.declarations, *_shared(module),
        *(f"{'static ' * variable.c_name.startswith('_g')}{variable.type.qualified(False).declare(variable.c_name)};"
          for variable in program.globals),
        *(functions.entry(entry, "static ") for entry in module.entries),
        *links.definitions, *own_types.definitions, *bodies,
        "static AC_RUN_ONCE int _module_start(void) {",
        *(f"{variable.c_name} = Py_NewRef(Py_None);" for variable in objects), *links.start, *own_types.start,
        *links.late, f"return {BODY}();", "}", *_handle(module, "module", "_module_start"), ""]
    return ["\n".join(lines)]
