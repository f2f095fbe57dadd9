"""Faults in C declarations that need no symbols to see, and Python names that clash with C ones."""

from __future__ import annotations

import ast
import re

from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol
from autoc.compiler.semantics.types import Object
from autoc.compiler.syntax import nodes

_C_KEYWORDS = re.compile(
    "asm|auto|bool|break|case|char|const|continue|default|do|double|else|enum|extern|false|float|for|goto|if|inline|"
    "int|long|register|restrict|return|short|signed|sizeof|static|static_assert|struct|switch|true|typedef|typeof|"
    "union|unsigned|void|volatile|while|_Bool|_Complex|_Atomic|_Generic").fullmatch
_CPP_KEYWORDS = re.compile(
    "alignas|alignof|and_eq|bitand|bitor|catch|char(8|16|32)_t|compl|concept|const(expr|eval|init|_cast)|decltype|"
    "delete|explicit|export|friend|mutable|namespace|new|noexcept|not_eq|nullptr|operator|or_eq|private|protected|"
    "public|requires|template|this|thread_local|throw|typeid|typename|using|virtual|wchar_t|xor|xor_eq|"
    "class|try|and|or|not|(static|dynamic|reinterpret)_cast|co_(await|return|yield)").fullmatch
_SURE_MACROS = re.compile(
    "errno|linux|unix|EOF|NULL|NAN|INFINITY|(U?(CHAR|SHRT|INT|LONG|LLONG)|SIZE|PATH|RAND|DBL|FLT)_(MIN|MAX)|"
    "Py_(None|True|False|Ellipsis|NotImplemented|LT|LE|EQ|NE|GT|GE)").fullmatch
# What a header may have defined: names in capitals or of CPython, and those of libc that look like ordinary ones.
_LIKELY_MACROS = re.compile(
    r"[A-Z][A-Z\d_]+|_?Py\w+|_[_A-Z]\w*|[LMP]_\w+|(PRI|SCN)\w+|I|std(in|out|err)|st_[acm]time|complex|"
    r"math_errhandling|sched_priority|(ac|s[ai]|sigev)_\w+|h_addr|h_errno|d_fileno").fullmatch


def is_keyword(name: str) -> bool:
    return bool(_C_KEYWORDS(name) or _CPP_KEYWORDS(name))


def suits_a_member(name: str, known_to_c: bool = False) -> bool:
    """C code that knows the struct needs its members' own names, so there only impossible ones change."""
    return name.isascii() and not is_keyword(name) and not _SURE_MACROS(name) and (
        known_to_c or not _LIKELY_MACROS(name))


def own_c_name(node: ast.AST, name: str, cpp: bool) -> None:
    """What this module defines needs an identifier. The C name of something external can be any expression."""
    if not name.isidentifier() or _C_KEYWORDS(name):
        raise Problem(node, f"{name!r} cannot be a name in C")
    if _SURE_MACROS(name) or name in ("stdin", "stdout", "stderr"):
        raise Problem(node, f"{name!r} cannot be a name in C, where it is a macro")
    if cpp and _CPP_KEYWORDS(name):
        raise Problem(node, f"{name!r} cannot be a name in C++")


def header_name(node: ast.AST, name: str) -> None:
    if '"' in name or not name.isprintable():
        raise Problem(node, "a header's name cannot contain a quote, a line break or another control character")
    if name.startswith("<") and not re.fullmatch("<[^>]+>", name):
        raise Problem(node, "a header's name that starts with '<' must end with '>'")


def namespace_name(node: ast.AST, name: str) -> None:
    if not re.fullmatch(r"[\w:<>, *]+", name):
        raise Problem(node, f"{name!r} cannot be the name of a C++ namespace")


def verbatim_c(node: ast.AST, text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise Problem(node, "C code cannot contain a lone surrogate")


def class_header(node: nodes.CClassDef, external: bool) -> None:
    shared = node.modifiers & {"public", "api"}
    if external and not node.module:
        raise Problem(node, f"an external class needs its module's name, as in 'module.{node.name}'")
    if node.module and not external:
        raise Problem(node, "only an external class can have a module's name")
    if (node.object_name or node.type_name) and not (external or shared):
        raise Problem(node, "only a public, api or external class can be given C names")
    if shared and node.body is not None and not external and not (node.object_name and node.type_name):
        raise Problem(node, f"this class needs C names: [object {node.name}Object, type {node.name}Type]")
    if node.type_name and node.type_name == node.object_name and not external:
        raise Problem(node, f"the struct and the type of this class cannot both be named '{node.type_name}'")


def rebindings(program: Program, bindings: list[tuple[str, ast.stmt]]) -> None:
    """Compiled code would go on using the C meaning, and never see what the statement binds."""
    for name, node in bindings:
        symbol = program.namespace.symbols.get(name)
        defines = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        if isinstance(symbol, TypeSymbol):
            program.report(node, f"'{name}' is already the name of a type")
        elif isinstance(symbol, CGlobal) and defines and not isinstance(symbol.type, Object):
            program.report(node, f"'{name}' is already the name of a C variable")
        elif isinstance(symbol, CFunction) and symbol.external and not defines:
            program.report(node, f"cannot assign to '{name}', which is a C function")
