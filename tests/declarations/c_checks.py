"""Turns a .pxd file into C that compiles only if its declarations agree with the real headers."""

import ast
import subprocess
import sysconfig
from functools import cache
from pathlib import Path

import autoc.compiler
from autoc.compiler.interface import SourceFile
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse

INCLUDE = Path(autoc.compiler.__file__).parent.parent / "include"
OBJECTS = "object bytes bytearray str list tuple dict slice".split()
BUILTIN_TYPES = dict.fromkeys(OBJECTS, "PyObject *") | {
    "type": "PyTypeObject *",
    "bint": "int",
    "Py_UNICODE": "wchar_t",
}
C_WORDS = """void char short int long float double signed unsigned complex
    size_t ssize_t ptrdiff_t Py_ssize_t Py_hash_t Py_UCS4 Py_buffer""".split()
PRELUDE = """
#include <Python.h>
#include <stddef.h>
#define SAME(a, b) __builtin_types_compatible_p(a, b)
#define CHECK(condition) _Static_assert(condition, #condition)
"""
# glibc gives these an enum type where POSIX says int, so they are called but not compared.
INEXACT = {"getpriority", "setpriority", "getrlimit", "setrlimit", "getrusage", "getitimer", "setitimer"}
# From Python 3.14 on, the member is narrower than the declared type.
INEXACT |= {"PyObject_ob_refcnt"}


@cache
def tree(module):
    path = INCLUDE.joinpath(*module.split("."))
    path = path / "__init__.pxd" if path.is_dir() else path.with_suffix(".pxd")
    return parse(SourceFile(str(path), path.read_bytes()))


def extern_blocks(module):
    return [node for node in tree(module).body if isinstance(node, nodes.CExtern)]


def cimports(module):
    return [node for node in tree(module).body if isinstance(node, nodes.CImportFrom)]


@cache
def scope(module):
    """Each name that the module offers, with its declaration."""
    found = {}
    for node in cimports(module):
        offered = scope(node.module)
        found |= offered if node.names[0].name == "*" else {alias.name: offered[alias.name] for alias in node.names}
    for node in [*(node for block in extern_blocks(module) for node in block.body), *tree(module).body]:
        if getattr(node, "name", None):
            found[getattr(node, "alias", None) or node.name] = node
        found |= {item.name: item for item in getattr(node, "items", [])}
    return found


def headers(*modules):
    """What a module that cimports these would include."""
    seen, lines = set(), [PRELUDE]

    def visit(module):
        if module not in seen:
            seen.add(module)
            for node in cimports(module):
                visit(node.module)
            for block in extern_blocks(module):
                if block.header:
                    lines.append(f"#include {block.header}" if "<" in block.header else f'#include "{block.header}"')
                lines.append(block.verbatim or "")

    for module in modules:
        visit(module)
    return "\n".join(lines) + "\n"


def c_name(node):
    return node.c_name or node.name


def spell(node, names):
    """The type as one C specifier, so that no declarator syntax is needed."""
    match node:
        case nodes.CTypeName(name) if name in BUILTIN_TYPES:
            text = BUILTIN_TYPES[name]
        case nodes.CTypeName(name) if set(name.split()) <= set(C_WORDS):
            text = name.replace("complex", "_Complex")
        case nodes.CTypeName(name):
            text = spell_declared(names[name])
        case nodes.CConst(base):
            text = f"const {spell(base, names)}"
        case nodes.CPointer(base):
            text = f"{spell(base, names)} *"
        case nodes.CArray(base, size):
            text = f"{spell(base, names)} [{size.value}]"
        case nodes.CFunctionType():
            listed = ", ".join(parameters(node, names) + ["..."] * node.varargs)
            text = f"{spell(node.returns, names)} ({listed or 'void'})"
    return f"__typeof__({text})"


def spell_declared(node):
    if isinstance(node, nodes.CClassDef):
        return f"{node.object_name} *"
    if isinstance(node, nodes.CStruct) and not node.typedef:
        return f"{node.kind} {c_name(node)}"
    return c_name(node)


def parameters(function, names):
    return [spell(param.type or nodes.CTypeName(param.name), names) for param in function.params]


def check_function(node, names):
    """Call it, which is all that can be done with a macro; compare the type of a real function too."""
    types, result = parameters(node.type, names), spell(node.type.returns, names)
    call = f"{c_name(node)}({', '.join([f'a{i}' for i in range(len(types))] + ['NULL'] * node.type.varargs)})"
    signature = ", ".join(f"{text} a{i}" for i, text in enumerate(types)) or "void"
    yield f"{result} call_{node.name}({signature}) {{ {'' if result == '__typeof__(void)' else 'return'} {call}; }}"
    if not node.c_name and node.name not in INEXACT:
        yield f"#ifndef {node.name}\nCHECK(SAME(__typeof__({node.name}), {spell(node.type, names)}));\n#endif"


def check_value(label, expression, declared, names):
    """The types must be the same, but for the conversions that C applies to any operand."""
    text = spell(declared, names)
    if label in INEXACT:
        return f"{text} check_{label}(void) {{ return {expression}; }}"
    same = f"SAME(__typeof__(1 ? {expression} : {expression}), __typeof__(1 ? *value : *value))"
    return f"void check_{label}({text} *value) {{ CHECK({same}); }}"


def check_declaration(node, names):
    match node:
        case nodes.CVariable(type=nodes.CFunctionType()):
            yield from check_function(node, names)
        case nodes.CVariable():
            yield check_value(node.name, f"({c_name(node)})", node.type, names)
        case nodes.CTypedef(type=nodes.CTypeName("bint")):
            yield f"CHECK(({c_name(node)})2 == 1);"
        case nodes.CTypedef():
            yield f"CHECK(SAME({c_name(node)}, {spell(node.type, names)}));"
        case nodes.CEnum():
            if node.name:
                yield f"CHECK(sizeof({c_name(node)}) == sizeof(int));"
            yield from (f"CHECK(({c_name(item)}) == (int)({c_name(item)}));" for item in node.items)
        case nodes.CStruct() | nodes.CClassDef():
            is_class = isinstance(node, nodes.CClassDef)
            owner, members = (node.object_name, node.body) if is_class else (spell_declared(node), node.members)
            yield f"extern char check_{node.name}_{node.lineno}[sizeof({owner} {'*' * (members is None)})];"
            for member in members or []:
                if isinstance(member, nodes.CVariable):
                    yield check_value(
                        f"{node.name}_{member.name}", f"(({owner} *)0)->{c_name(member)}", member.type, names
                    )
        case _:
            raise AssertionError(f"no check for {ast.dump(node)}")


def checks(module):
    lines = [headers(module)]
    for block in extern_blocks(module):
        for node in block.body:
            lines += [f'#line {node.lineno} "{module}"\n{line}' for line in check_declaration(node, scope(module))]
    return "\n".join(lines) + "\n"


def compile_c(text, *options, language="c"):
    command = ["cc", "-x", language, "-", f"-I{sysconfig.get_path('include')}", "-DNDEBUG", "-Werror"]
    done = subprocess.run(
        [*command, "-Wno-deprecated-declarations", "-Wpointer-sign" if language == "c" else "-Wall", *options],
        input=text,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, "\n".join(line for line in done.stderr.splitlines() if "error" in line)
