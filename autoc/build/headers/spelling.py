"""libclang's types, written in the Cython language."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Sequence
from itertools import chain, repeat

from clang.cindex import Cursor, CursorKind, Type, TypeKind

_BASIC = {
    TypeKind.VOID: "void", TypeKind.CHAR_S: "char", TypeKind.CHAR_U: "char", TypeKind.SCHAR: "signed char",
    TypeKind.UCHAR: "unsigned char", TypeKind.SHORT: "short", TypeKind.USHORT: "unsigned short", TypeKind.INT: "int",
    TypeKind.UINT: "unsigned int", TypeKind.LONG: "long", TypeKind.ULONG: "unsigned long",
    TypeKind.LONGLONG: "long long", TypeKind.ULONGLONG: "unsigned long long", TypeKind.FLOAT: "float",
    TypeKind.DOUBLE: "double", TypeKind.LONGDOUBLE: "long double"}
ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY, TypeKind.VARIABLEARRAY)
FUNCTIONS = (TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO)
BUILT_IN = frozenset({"size_t", "ssize_t", "ptrdiff_t", "Py_ssize_t", "Py_hash_t", "Py_UCS4"})
# Types that C has built in, and the Cython language must declare.
SUPPLIED = {"_Bool": "ctypedef bint _Bool", "va_list": "ctypedef void *va_list"}
_KEYWORDS = frozenset({*keyword.kwlist, "cdef", "cpdef", "ctypedef", "cimport", "complex", "bint", "NULL"})
# What a line of declarations cannot start with.
_MODIFIERS = frozenset({"api", "public", "readonly", "packed", "cppclass", "fused", "include", "DEF", "IF", "object"})


class Untranslatable(Exception):
    """The argument says why."""


def usable_name(name: str, is_type: bool = False) -> str:
    return f"{name}_" if name in _KEYWORDS or (is_type and name in _MODIFIERS) else name


def with_c_name(name: str, c_name: str) -> str:
    return name if name == c_name else f'{name} "{c_name}"'


def kind_of(thing: Type | Cursor) -> TypeKind | CursorKind | None:
    try:
        return thing.kind
    except ValueError:  # libclang knows more kinds than its Python binding
        return None


def unwrapped(kind: Type) -> Type:
    """Without `struct` keywords, `typeof` and attributes around it."""
    if kind_of(kind) == TypeKind.ELABORATED:
        return kind.get_named_type()
    return kind.get_canonical() if kind_of(kind) in (TypeKind.UNEXPOSED, TypeKind.AUTO) else kind


class Speller:
    def __init__(self, name_of: Callable[[Cursor | str], str]) -> None:
        self.name_of = name_of  # of a typedef, struct, union or enum, or of one of SUPPLIED

    def declare(self, kind: Type, declarator: str = "", qualifiers: Sequence[str] = ()) -> str:
        words = sorted({*qualifiers, *["const"] * kind.is_const_qualified(),
                        *["volatile"] * kind.is_volatile_qualified()})
        kind = unwrapped(kind)
        which = kind_of(kind)
        if which == TypeKind.POINTER:
            return self.declare(kind.get_pointee(), "*" + "".join(f"{word} " for word in words) + declarator)
        grouped = f"({declarator.rstrip()})" if declarator.startswith("*") else declarator
        if which in ARRAYS:
            size = kind.element_count if which == TypeKind.CONSTANTARRAY else ""
            return self.declare(kind.get_array_element_type(), f"{grouped}[{size}]", words)
        if which in FUNCTIONS:
            return self.function(kind, grouped)
        if which == TypeKind.TYPEDEF:
            typedef = kind.get_declaration()
            if typedef.spelling == "__builtin_va_list":
                name = self.name_of("va_list")
            elif typedef.spelling.startswith("__") and kind_of(kind.get_canonical()) in _BASIC:  # libc's own name
                return self.declare(typedef.underlying_typedef_type, declarator, words)
            else:
                name = typedef.spelling if typedef.spelling in BUILT_IN else self.name_of(typedef)
        elif which in (TypeKind.RECORD, TypeKind.ENUM):
            name = self.name_of(kind.get_declaration())
        elif which == TypeKind.BOOL:
            name = self.name_of("_Bool")
        elif which == TypeKind.COMPLEX and kind_of(kind.element_type) in _BASIC:
            name = f"{_BASIC[kind.element_type.kind]} complex"
        elif which in _BASIC:
            name = _BASIC[which]
        else:
            raise Untranslatable(f"the Cython language has no type like {kind.spelling}")
        return " ".join([*words, name, declarator]).rstrip()

    def function(self, kind: Type, declarator: str, names: Sequence[str] | None = None) -> str:
        if kind.kind == TypeKind.FUNCTIONNOPROTO:
            # Such a function can be called with anything, but C has no spelling for the type `(...)`.
            return self.declare(kind.get_result(), f"{declarator}({'...' * (names is not None)})")
        listed = list(map(self.parameter, kind.argument_types(), chain(names or (), repeat(""))))
        listed += ["..."] * kind.is_function_variadic()
        return self.declare(kind.get_result(), f"{declarator}({', '.join(listed)})")

    def parameter(self, kind: Type, name: str) -> str:
        name = usable_name(name.lstrip("_") if name.lstrip("_").isidentifier() else name)
        canonical = kind.get_canonical()
        if "__va_list_tag" in canonical.spelling and "(" not in canonical.spelling:
            return f"{self.name_of('va_list')} {name}".rstrip()
        if kind_of(canonical) == TypeKind.RECORD and _is_transparent(canonical.get_declaration()):
            kind = next(canonical.get_fields()).type
        if kind_of(plain := unwrapped(kind)) in ARRAYS:
            return self.declare(plain.get_array_element_type(), f"*{name}", ["const"] * kind.is_const_qualified())
        return self.declare(kind, f"*{name}" if kind_of(plain) in FUNCTIONS else name)


def _is_transparent(record: Cursor) -> bool:
    """Such a union, as a parameter, stands for its first member: glibc's `bind` takes one."""
    return any("transparent_union" in token.spelling for child in record.get_children()
               if kind_of(child) == CursorKind.UNEXPOSED_ATTR for token in child.get_tokens())
