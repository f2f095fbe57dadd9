"""The headers through which C code uses a module's `public` and `api` declarations.

`m.h` is for C sources that are linked into the module. `m_api.h` is for any other C code: its `import_m()` imports the
module and takes the addresses from `__pyx_capi__`.
"""

from __future__ import annotations

import ast
import re

from autoc.compiler.emit import extensions, linkage, modules
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import Program, c_identifier, is_generated
from autoc.compiler.semantics.resolve import type_of_symbol
from autoc.compiler.semantics.types import Pointer, Type
from autoc.compiler.syntax import nodes

MARK = "/* Written by autoc. */"
_CPP_MODULE = "AUTOC_CPP_MODULE"  # the build defines it if the public names have the linkage of C++
_GENERATED = re.compile(r"\b_[a-zA-Z]\d+(?:_\w*)?\b")
_HELPERS = """\
#ifndef AUTOC_IMPORT_HELPERS
#define AUTOC_IMPORT_HELPERS
static inline PyObject *autoc_member(const char *module, const char *name) {
    PyObject *home = PyImport_ImportModule(module), *member = home ? PyObject_GetAttrString(home, name) : NULL;
    Py_XDECREF(home);
    return member;
}
static inline PyTypeObject *autoc_type(PyTypeObject **known, const char *module, const char *name, size_t size) {
    PyObject *type = *known ? NULL : autoc_member(module, name);
    if (type && PyType_Check(type) && ((PyTypeObject *)type)->tp_basicsize == (Py_ssize_t)size) {
        *known = (PyTypeObject *)type;
    } else if (type) {
        PyErr_Format(PyExc_ImportError, "%s.%s differs from the type in its C header", module, name);
        Py_DECREF(type);
    }
    return *known;
}
static inline void *autoc_address(const char *module, const char *name, const char *signature) {
    PyObject *table = autoc_member(module, "__pyx_capi__");
    PyObject *capsule = table ? PyMapping_GetItemString(table, name) : NULL;
    void *address = capsule ? PyCapsule_GetPointer(capsule, signature) : NULL;
    if (table && !address) PyErr_Format(PyExc_ImportError, "%s exports no '%s' of type '%s'", module, name, signature);
    Py_XDECREF(capsule);
    Py_XDECREF(table);
    return address;
}
#endif"""


def headers_of(program: Program, body: list[ast.stmt]) -> dict[str, str]:
    """By file name. A header with nothing to declare is left out."""
    writer = _Writer(program, body)
    stem = program.namespace.name.rpartition(".")[2]
    return {name: text for name, text in ((f"{stem}.h", writer.public()), (f"{stem}_api.h", writer.api())) if text}


class _Writer:
    def __init__(self, program: Program, body: list[ast.stmt]) -> None:
        self.program = program
        self.module = c_string(program.namespace.name)
        self.name = "__".join(map(c_identifier, program.namespace.name.split(".")))
        self.shared = [node for node in body if getattr(node, "modifiers", frozenset()) & {"public", "api"}]
        self.functions = [f for f in program.functions if f.definition and not f.owner]
        self.classes = [kind for kind in linkage.own_classes(program) if kind.options.get("type_name")]

    def public(self) -> str:
        lines = [f"extern {item.type.declare(item.c_name)};" for item in self.functions if item.public]
        lines += [f"extern {item.type.qualified(False).declare(item.c_name)};" for item in self.program.globals
                  if not is_generated(item.c_name)]
        if not lines and not any("public" in getattr(node, "modifiers", ()) for node in self.shared):
            return ""
        c_linkage = f"#if defined __cplusplus && !defined {_CPP_MODULE}"
        lines = [c_linkage, 'extern "C" {', "#endif", *lines, c_linkage, "}", "#endif"]
        # The module's own C may come to include this, and defines all of it by itself.
        return self._file(f"!defined AUTOC_PUBLIC_{self.name} && !defined AC_MODULE_H", f"AUTOC_PUBLIC_{self.name}",
                          lines)

    def api(self) -> str:
        named = {getattr(node, "name", "") for node in self.shared if "api" in getattr(node, "modifiers", ())}
        lines: list[str] = []
        steps = [f"if (!{self._type_pointer(kind)}) return -1;" for kind in self.classes]

        def add(name: str, kind: Type, signature: str, use: str) -> None:
            pointer = f"autoc_api_{self.name}_{c_identifier(name)}"
            lines.extend([f"static {Pointer(kind).declare(pointer)};", f"#define {name} {use.format(pointer)}"])
            address = f"autoc_address({self.module}, {c_string(name)}, {c_string(signature)})"
            steps.append(f"if (!({pointer} = ({Pointer(kind).declare()}){address})) return -1;")

        for function in self.functions:
            if function.exported and function.name.isidentifier() and (
                    function.name in named or "api" in getattr(function.node, "modifiers", ())):
                add(function.name, function.type, linkage.function_signature(function), "{}")
        for variable in self.program.exported_globals:
            if variable.name in named:
                add(variable.name, variable.type, linkage.signature(variable.type), "(*{})")
        if not lines and not named:
            return ""
        lines += [f"static inline int import_{self.name}(void) {{", *(f"    {step}" for step in steps),
                  "    return 0;", "}"]
        return self._file(f"!defined AUTOC_API_{self.name}", f"AUTOC_API_{self.name}", lines)

    def _type_pointer(self, kind: types.Extension) -> str:
        return (f"autoc_type(&autoc_type_{kind.options['type_name']}, {self.module}, {c_string(kind.name)}, "
                f"sizeof({kind.struct_name}))")

    def _file(self, condition: str, guard: str, lines: list[str]) -> str:
        return "\n".join([MARK, f"#if {condition}", f"#define {guard}", "#include <Python.h>", _HELPERS,
                          f"#ifndef AUTOC_TYPES_{self.name}", f"#define AUTOC_TYPES_{self.name}", *self._types(),
                          "#endif", *lines, "#endif", ""])

    def _types(self) -> list[str]:
        """The public types, and the others that any shared declaration needs. Both headers have the same."""
        program = self.program
        aliases = []
        for node in self.shared:
            kind = type_of_symbol(program.namespace.symbols.get(name := getattr(node, "name", None) or ""))
            if isinstance(node, nodes.CClassDef):
                aliases += [f"typedef struct {node.object_name} {node.object_name};"] * node.typedef
            elif kind and (isinstance(node, nodes.CTypedef) or kind.typedef):
                aliases.append(f"typedef {kind.declare(getattr(node, 'c_name', None) or name)};")
        for own in self.classes:
            name = str(own.options["type_name"])
            aliases += [f"static PyTypeObject *autoc_type_{name} __attribute__((unused));",
                        f"#define {name} (*{self._type_pointer(own)})"]
        shared: list[Type] = [item.type for item in self.functions if item.public or item.exported]
        shared += [item.type for item in program.globals
                   if item in program.exported_globals or not is_generated(item.c_name)]
        needed = set(_GENERATED.findall(" ".join([*aliases, *(kind.declare() for kind in shared)])))
        definitions = [*program.enums, *modules.structs(program), *extensions.structs(program)]
        chosen: set[str] = set()
        while more := {line for line in definitions if line not in chosen and _is_wanted(line, needed)}:
            chosen |= more
            needed.update(_GENERATED.findall(" ".join(more)))
        return [line for line in definitions if line in chosen] + aliases


def _is_wanted(definition: str, needed: set[str]) -> bool:
    """It starts with its tag or, for a nameless enum, with its first item."""
    name = re.findall(r"\w+", definition)[1]
    return name in needed or not _GENERATED.fullmatch(name)
