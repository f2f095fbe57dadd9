"""The C file of a module: declarations, functions, constants and the handle that the loader gets."""

from __future__ import annotations

import marshal
import re

from autoc.compiler.emit import accelerators, effort, extensions, functions, linkage, units
from autoc.compiler.emit.symbols import Symbols
from autoc.compiler.emit.units import Layout, Piece
from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.top_level import BODY, LINK
from autoc.compiler.passes.speculation.survey import credit_of
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import Program, is_generated
from autoc.compiler.semantics.types import Struct

_STRING_PIECE = 4096
_SMALLEST_SPLIT_PYTHON = 400_000  # characters; nobody waits for it, and calls between units are not inlined
# Dropping what is not used is left to the C compiler. `va_start` gets a copy of its parameter, which it ignores.
# General code may meet a constant, and then has tests with one answer and reads that they rule out.
# The language compares signed with unsigned numbers as C does.
_EXPECTED_WARNINGS = ("unused-variable unused-but-set-variable unused-label unused-function unused-value varargs "
                      "type-limits tautological-compare array-bounds sign-compare")
_START = ('#include "autoc.h"', *(f'#pragma GCC diagnostic ignored "-W{name}"' for name in _EXPECTED_WARNINGS.split()),
          'extern __attribute__((visibility("hidden"))) AcModule _M;')


def structs(program: Program) -> list[str]:
    """Each after those that it holds by value."""
    lines = [f"{struct.c_name};" for struct in program.structs]
    pending = dict.fromkeys(program.structs)
    classes = None
    if program.knows_cpp:
        from autoc.compiler.emit.cpp import Classes  # only C++ needs it

        classes = Classes(program, lines)

    def define(kind: types.Type) -> None:
        while isinstance(kind, types.Array):
            kind = kind.target
        if classes and isinstance(kind, types.CppType):
            classes.define(kind, define)
        struct = kind.origin
        if not isinstance(struct, Struct) or struct not in pending or not struct.complete:
            return
        del pending[struct]
        for field in struct.fields.values():
            define(field.type)
        members = " ".join(f"{field.type.qualified(False).declare(field.c_name)};" for field in struct.fields.values())
        lines.append(f"{struct.c_name} {{ {members} }}{' __attribute__((packed))' * struct.packed};")

    for struct in program.structs:
        define(struct)
    if classes:
        classes.finish(define)
    return lines


def _handle(module: Module, kind: str, rest: str) -> list[str]:
    data = marshal.dumps(tuple(module.constants))
    pieces = [c_string(data[start:start + _STRING_PIECE]) for start in range(0, len(data), _STRING_PIECE)]
    return ["AcModule _M = {", *pieces, f", {len(data)}, _K, {len(module.constants)}, {rest}}};",
            f"PyMODINIT_FUNC PyInit__autoc_unit(void) {{ return ac_{kind}_handle(&_M); }}", ""]


def _constants(module: Module) -> str:
    return f"static PyObject *_K[{max(len(module.constants), 1)}];"


def _statics(module: Module) -> list[str]:
    return [f"static {declaration};" for declaration in module.statics.values()]


def _text(program: Program, function: Function, entry: str | None = None) -> str:
    """The C of a function, or of its entry. For debuggers, each line says where in the source it comes from."""
    if program.request.debug_root is None:
        return entry or "\n".join(functions.definition(function))
    from autoc.compiler.emit.source_lines import first_line, placed_lines, with_directives

    return with_directives(program, [(first_line(function), entry)] if entry else placed_lines(function))


def _piece(program: Program, symbols: Symbols, function: Function, has_entry: bool) -> Piece:
    declarations = functions.declarations(function)
    role = "frameless" if function.is_twin else "body" * (has_entry or function.generator)
    if not function.heading:  # its class declares a C++ method
        declarations[0] = symbols.labelled(declarations[0], function, role)
    if function.quick:
        declarations[-1] = symbols.labelled(declarations[-1], function)
    return Piece(function.c_name, declarations, _text(program, function),
                 in_line=function.always_inline or not (function.from_python or function.run_once or function.public))


def _kernels(program: Program) -> list[str]:
    return ["\n".join([*_START, *program.kernels, ""])] if program.kernels else []


def python_units(module: Module) -> list[str]:
    native = {function.frame.index_in_module: function for function in module.functions if function.frame}
    symbols = Symbols(module)
    pieces = [_piece(module.program, symbols, function, bool(function.quick)) for function in module.functions]
    records = [f"static AcCode _code{index} = {functions.code_record(function)};" for index, function in native.items()]
    natives = [f"#define _native{code.index} {f'&_code{code.index}' if code.index in native else 'NULL'}"
               for code in module.bytecode.codes]
    entries = [_text(module.program, function, functions.quick_entry(function, credit_of(module, function).code))
               for function in native.values() if function.quick]
    table = f"static AcCode *const _codes[] = {{{', '.join(f'&_code{index}' for index in native) or 'NULL'}}};"
    rest = [*accelerators.ALL, *records, *natives, *entries, table]
    head = [*_START, *symbols.renamings, *module.program.preamble, _constants(module)]
    layout = Layout(head, _statics(module), module.caches, pieces, rest)
    if sum(len(piece.text) for piece in pieces) < _SMALLEST_SPLIT_PYTHON or module.program.request.debug_root:
        return ["\n".join([*units.whole(layout), *_handle(module, "frame", f"NULL, _codes, {len(native)}")]),
                *_kernels(module.program)]
    from autoc.compiler.emit.python_pieces import arranged

    pieces = arranged(dict(zip(module.functions, pieces, strict=True)),
                      dict(zip([function for function in native.values() if function.quick], entries, strict=True)))
    parts = units.split(layout._replace(head=head[:-1], pieces=pieces, rest=list(accelerators.ALL)))
    last = [*_START, _constants(module), *parts.tables, *(f"extern AcCode _code{index};" for index in native), table,
            "static int _select_constants(void) {", *parts.start, "return 0;", "}",
            *_handle(module, "frame", f"_select_constants, _codes, {len(native)}")]
    return [*parts.units, "\n".join(last), *_kernels(module.program)]


def _cython_layout(module: Module) -> Layout:
    program = module.program
    entries = {entry.body: entry for entry in module.entries}
    pieces, symbols, thrifty = [], Symbols(module), effort.choose_thrifty(module.functions)
    for function in module.functions:
        pieces.append(_piece(program, symbols, function, function.c_name in entries))
        if entry := entries.get(function.c_name):
            prototype = symbols.labelled(f"static PyObject *{entry.c_name}{functions.VECTORCALL};", function)
            text = _text(program, function, functions.entry(
                entry, shown_to_profilers=not module.traced, is_next=function.name.endswith(".__next__")))
            pieces.append(Piece(entry.c_name, [prototype], text, follows=True))
    pieces = effort.marked(pieces, thrifty)
    own_types = extensions.type_code(module, pieces)
    links = linkage.link_code(module, set(re.findall(r"_(?<!\w_)[a-zA-Z]\d+_\w+", "".join(p.text for p in pieces))))
    declared = [*links.declarations, *own_types.declarations]
    late = [text for text in program.preamble if links.named and text in program.typeless_c]
    early = [text for text in program.preamble if text not in late]
    head = [*_START, *['#include "cpp.h"'] * bool(program.cpp_uses), *symbols.renamings, *early, *program.enums,
            *structs(program), *extensions.structs(program),
            *(f"{name} {{ int count;{members} }};" for members, name in module.option_structs.items()),
            *(line for line in declared if not line.startswith("static ")), *links.named, *late]
    variables = [
        *(line for line in declared if line.startswith("static ")), *_statics(module),
        *(f"{'static ' * is_generated(variable.c_name)}{variable.type.qualified(False).declare(variable.c_name)};"
          for variable in program.globals)]
    nones = [f"{variable.c_name} = Py_NewRef(Py_None);" for variable in program.globals
             if isinstance(variable.type, types.Object)]
    start = ["static AC_UNOPTIMISED int _module_start(void) {", *nones, *links.start, *own_types.start]
    if module.links_in_body:
        start = [f"AC_UNOPTIMISED int {LINK}(void) {{", *links.late, "return 0;", "}", *start]
    else:
        start += links.late
    start += [f"return {BODY}();", "}"]
    return Layout(head, variables, module.caches, pieces,
                  [*accelerators.wanted(module), *links.definitions, *own_types.definitions, *start])


def _without_loop_kernels(module: Module, layout: Layout) -> tuple[Layout, list[str]]:
    """They are never inlined and are slow to vectorise, so they get a unit that compiles beside the module's."""
    names = {function.c_name for function in module.functions if function.name.endswith(".<kernel>")}
    kernels = [piece for piece in layout.pieces if piece.name in names
               and re.findall(r"\b_(?![tk]\d)[a-zA-Z]+\d\w*", piece.text) == [piece.name]]  # it needs no statics
    if not kernels:
        return layout, []
    # Their labels leave out the module's name, which each edit of a notebook cell changes, so the unit stays cached.
    declared = [re.sub(r'^static (.*__asm__\(")\w+', r'__attribute__((visibility("hidden"))) \1loop.',
                       piece.declarations[0]) for piece in kernels]
    unit = [*layout.head, *declared, *(re.sub(r"(?m)^static ", "", piece.text) for piece in kernels), ""]
    return layout._replace(head=[*layout.head, *declared],
                           pieces=[piece for piece in layout.pieces if piece not in kernels]), ["\n".join(unit)]


def cython_units(module: Module) -> list[str]:
    program, layout = module.program, _cython_layout(module)
    # The user's C may define things, or keep state in each unit that includes it.
    c_names = [variable.c_name for variable in program.globals] + [function.c_name for function in program.functions]
    c_names += [variable.c_name.removeprefix("(*") for _, _, variable in program.foreign_globals]
    named_by_user = not all(map(is_generated, c_names))
    indivisible = program.foreign_c or named_by_user
    if indivisible or not units.is_worth_splitting(layout):
        layout, apart = (layout, []) if indivisible or program.cpp_uses else _without_loop_kernels(module, layout)
        layout.head.append(_constants(module))
        return ["\n".join([*units.whole(layout), *_handle(module, "module", "_module_start")]), *apart,
                *_kernels(program)]
    parts = units.split(layout)
    last = [*_START, _constants(module), *parts.tables, "int _module_start(void);",
            "static int _select_constants(void) {", *parts.start, "return _module_start();", "}",
            *_handle(module, "module", "_select_constants")]
    return [*parts.units, *_kernels(program), "\n".join(last)]
