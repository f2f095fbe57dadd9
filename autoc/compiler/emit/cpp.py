"""The C++ around functions: the classes that the source defines, and the C++ members of extension types."""

from __future__ import annotations

from collections.abc import Callable

from autoc.compiler.semantics import types
from autoc.compiler.semantics.cpp_classes import CONSTRUCTOR, DESTRUCTOR, Candidate, CppClass
from autoc.compiler.semantics.cpp_define import DefinedClass, template_heading
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Extension, Type


class Classes:
    """Adds the definitions of classes to those of structs, each after the types that it holds by value."""

    def __init__(self, program: Program, lines: list[str]) -> None:
        self.all, self.lines = program.defined_classes, lines
        self.pending = {made.type.declaration: made for made in self.all}
        lines += [f"{template_heading(declaration)}struct {declaration.c_name};" for declaration in self.pending]

    def define(self, kind: Type, define_part: Callable[[Type], None]) -> None:
        kind = types.unheld(kind)
        if not isinstance(kind, CppClass):
            return
        made, outer = self.pending.pop(kind.declaration, None), kind.declaration.outer
        parts = [*kind.arguments, *([outer] if outer and kind.declaration.external else [])]
        for part in parts + ([*made.type.bases, *(field.type for field in made.fields)] if made else []):
            define_part(part)
        self.lines += [_definition(made)] if made else []

    def finish(self, define_part: Callable[[Type], None]) -> None:
        for made in self.all:
            self.define(made.type, define_part)
        self.lines += [line for made in self.all for line in _special_members(made)]


def _parameters(method: Candidate) -> str:
    named = [each.type.declare(f"a{index}") for index, each in enumerate(method.pattern.parameters)]
    return ", ".join(named + ["..."] * method.written.varargs)


def _definition(made: DefinedClass) -> str:
    """As in Cython, methods are virtual, and __init__ and __dealloc__ are methods that C++'s own functions call."""
    declaration = made.type.declaration
    name = declaration.c_name
    members = [f"autoc::Owned {field.c_name};" if isinstance(field.type, types.Object) else
               f"{field.type.qualified(False).declare(field.c_name)};" for field in made.fields]
    names = {method.node.name for method, _ in made.methods if not method.static}
    if names - {CONSTRUCTOR}:
        members.append(f"{'virtual ' * bool(names - {CONSTRUCTOR, DESTRUCTOR})}~{name}();")
    for method, function in made.methods:
        members += _declarations(name, method, function)
    bases = ", ".join(base.path for base in made.type.bases)
    return f"{template_heading(declaration)}struct {name}{f' : {bases}' * bool(bases)} {{ {' '.join(members)} }};"


def _declarations(name: str, method: Candidate, function: CFunction | None) -> list[str]:
    special = method.node.name in (CONSTRUCTOR, DESTRUCTOR)
    lines = [f"{name}({_parameters(method)});"] * (method.node.name == CONSTRUCTOR)
    head = f"{method.c_name}({_parameters(method)}){' const' * method.written.const}"
    head = head if method.node.name == "operator bool" else method.pattern.returns.declare(head)
    if special or method.static:
        return [*lines, f"{'static ' * method.static}{head};"]
    return [f"virtual {head}{'' if function else ' = 0'};"]


def _special_members(made: DefinedClass) -> list[str]:
    """Constructors and the destructor, for when every class is complete."""
    declaration = made.type.declaration
    start = f"{template_heading(declaration)}inline {made.type.path}::"
    lines, finalise = [], ""
    for method, function in made.methods:
        if method.node.name == CONSTRUCTOR and (function or not method.written.params):
            passed = ", ".join(f"static_cast<decltype(a{index}) &&>(a{index})"
                               for index in range(len(method.written.params)))
            body = f"{'autoc::WithGil gil; ' * (not method.pattern.nogil)}{CONSTRUCTOR}({passed});" if function else ""
            lines.append(f"{start}{declaration.c_name}({_parameters(method)}) {{ {body} }}")
        elif method.node.name == DESTRUCTOR and function:
            finalise = f"autoc::finalise([this] {{ {DESTRUCTOR}(); }}, {int(not method.pattern.nogil)});"
    if any(not method.static and method.node.name != CONSTRUCTOR for method, _ in made.methods):
        lines.append(f"{start}~{declaration.c_name}() {{ {finalise} }}")
    return lines


def link_name(kind: Type, mangled: str, spell: Callable[[Type], str]) -> str:
    """How Cython spells a class or a scoped enum in the signatures that modules compare."""
    if not isinstance(kind, CppClass):
        return "__PYX_ENUM_CLASS_DECL " * isinstance(kind, types.Enum) + (mangled or kind.c_name)
    declaration = kind.declaration
    name = mangled or (f"{spell(declaration.outer)}::{declaration.node.name}" if declaration.outer else
                       declaration.c_name)
    return f"{name}<{','.join(map(spell, kind.arguments))}> " if kind.arguments else name


def member_hooks(kind: Extension, members: list[types.Field], definitions: list[str]) -> dict[str, str]:
    """The settings of an AcClass that make and destroy these attributes."""
    listed = ", ".join(f"(({kind.struct_name} *)self)->{field.c_name}" for field in members)
    construct, destruct = f"{kind.type_object}_construct", f"{kind.type_object}_destruct"
    definitions += [
        f"static int {construct}(PyObject *self) {{ try {{ autoc::construct_all({listed}); return 0; }} "
        "catch (...) { autoc::translate(); return -1; } }",
        f"static void {destruct}(PyObject *self) {{ autoc::destroy_all({listed}); }}"]
    return {"construct": construct, "destruct": destruct}
