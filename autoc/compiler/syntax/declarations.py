"""C declarations: what follows `cdef`, `cpdef` or `ctypedef`, and the lines of blocks in which `cdef` is implied."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Literal, TypeVar

from . import blocks, c_types, expressions, literals, statements
from .c_types import optional_c_name
from .cursor import Cursor
from .nodes import (
    CClassDef,
    CEnum,
    CEnumItem,
    CExtern,
    CFunctionDef,
    CFunctionType,
    CFusedType,
    CppClass,
    CStruct,
    CTypedef,
    CTypeName,
    CVariable,
)
from .simple_statements import simple_statements
from .tokens import NAME, NEWLINE, STRING, Token

KEYWORDS = ("cdef", "cpdef", "ctypedef")
_VISIBILITIES = frozenset({"extern", "public", "readonly"})
_MODIFIERS = _VISIBILITIES | {"api", "inline", "static"}
_TYPE_KEYWORDS = frozenset({"struct", "union", "packed", "enum", "cppclass", "fused"})
_SIMPLE_MEMBERS = ("pass", STRING, "cimport", "from", "import")
_NONE: frozenset[str] = frozenset()
_Item = TypeVar("_Item", bound=ast.AST)


def c_statement(p: Cursor, decorators: list[ast.expr], inherited: frozenset[str] = _NONE) -> list[ast.stmt]:
    """c_statement: ['cdef' | 'cpdef' | 'ctypedef'] modifiers (extern_block | block | type_definition | declarators)"""
    start = p.token
    if p.kind in KEYWORDS:
        if not p.allows_cdef:
            p.report(f"'{p.kind}' is not allowed in a Python class or a control structure")
        p.advance()
    typedef = start.kind == "ctypedef"
    modifiers = _modifiers(p, inherited | {"cpdef"} if start.kind == "cpdef" else inherited)
    node: ast.stmt
    if p.kind == "class":
        return [p.place(_class(p, decorators, modifiers, typedef), start)]
    if p.kind == "from" and "extern" in modifiers and not typedef:
        node = _extern_block(p)
    elif (p.kind == ":" or p.token.text == "nogil") and not typedef:
        if decorators or start.kind == "cpdef":
            p.report("a block of declarations must start with a plain 'cdef'", start)
        return _declaration_block(p, modifiers)
    elif p.token.text in _TYPE_KEYWORDS and (p.peek().kind in (NAME, "class") or p.token.text == "enum"):
        node = _type_definition(p, modifiers, typedef)
    elif typedef:
        node = _typedef(p, modifiers)
    else:
        return _declarators(p, start, decorators, modifiers)
    if decorators:
        p.report("only functions and classes can be decorated", start)
    return [p.place(node, start)]


def _modifiers(p: Cursor, inherited: frozenset[str]) -> frozenset[str]:
    """modifiers: ('extern' | 'public' | 'readonly' | 'api' | 'inline' | 'static')*"""
    found = inherited
    while p.token.text in _MODIFIERS and p.peek().kind not in (NEWLINE, ",", "=", "."):
        found |= {p.token.text}
        if len(found & _VISIBILITIES) > 1:
            p.report(f"{' and '.join(map(repr, sorted(found & _VISIBILITIES)))} exclude each other")
        p.advance()
    return found


def _member(p: Cursor, modifiers: frozenset[str] = _NONE) -> list[ast.stmt]:
    """member: decorators c_statement | compile_time_if | 'pass' | STRING | import | include | compile_time_constant"""
    word, following = p.token.text, p.peek().kind
    if word == "IF":
        return [statements.compile_time_if(p, lambda p: _member(p, modifiers))]
    if p.kind in _SIMPLE_MEMBERS or word == "DEF" or (word == "include" and following == STRING):
        return [node for node in simple_statements(p) if not isinstance(node, (ast.Pass, ast.Expr))]
    return c_statement(p, statements.decorators(p), modifiers)


def _declaration_block(p: Cursor, modifiers: frozenset[str]) -> list[ast.stmt]:
    """block: ['nogil'] ':' member+"""
    nogil = p.accept_word("nogil")
    members = blocks.block(p, lambda p: _member(p, modifiers))
    for member in members:
        if nogil and isinstance(member, (CVariable, CFunctionDef)) and isinstance(member.type, CFunctionType):
            member.type.nogil = True
    return members


def _extern_block(p: Cursor) -> CExtern:
    """extern_block: 'from' (STRING | '*') ['namespace' STRING] ['nogil'] ':' [STRING] member*"""
    p.advance()
    header = None if p.accept("*") else literals.plain_string(p)
    namespace = literals.plain_string(p) if p.accept_word("namespace") else None
    nogil = p.accept_word("nogil")
    verbatim, body = _documented_block(p, _member)
    return CExtern(header, namespace, nogil, verbatim, body)


def _documented_block(p: Cursor, rule: Callable[[Cursor], list[_Item]]) -> tuple[str | None, list[_Item]]:
    """A block, and the string that it may start with."""
    doc = None
    first = p.index + (3 if p.peek().kind == NEWLINE else 1)

    def line(p: Cursor) -> list[_Item]:
        nonlocal doc
        if p.index != first or p.kind != STRING:
            return rule(p)
        doc = literals.plain_string(p)
        p.end_line()
        return []

    items = blocks.block(p, line)
    return doc, items


def _declarators(p: Cursor, start: Token, decorators: list[ast.expr], modifiers: frozenset[str]) -> list[ast.stmt]:
    """declarators: [base_type] (declarator ['->' expression] suite | initialised (',' initialised)* [','] NEWLINE)

    initialised: declarator ['=' expression]
    """
    base = c_types.optional_base_type(p)
    found: list[ast.stmt] = []
    while not found or (p.accept(",") and p.kind != NEWLINE):
        first = p.token
        name, c_name, declared = c_types.declarator(p, base)
        if name is None:
            p.expected("a name to declare")
        if base is None and name in c_types.BASIC_WORDS:
            p.fail(f"expected a name to declare after '{name}'")
        if not found and (p.kind == ":" or p.kind == "->"):
            if not isinstance(declared, CFunctionType):
                starred = first.kind == "(" and p.peek(-2).kind == NAME
                p.fail("a C function cannot have a '*' parameter" if starred else f"'{name}' is not a function")
            returns = expressions.expression(p) if p.accept("->") else None
            if p.kind == ":":
                body = statements.suite(p, allows_cdef=True)
                function = CFunctionDef(name, declared, body, decorators, modifiers, c_name, returns)
                if first.text in c_types.CALLING_CONVENTIONS:
                    function.convention = first.text
                return [p.place(function, start)]
        if p.peek().kind == NEWLINE:
            p.accept_word("const")  # of a method that is declared without its parentheses
        value = expressions.expression(p) if p.accept("=") else None
        found.append(p.place(CVariable(name, declared, value, c_name, modifiers, decorators), first))
    p.end_line()
    return found


def _typedef(p: Cursor, modifiers: frozenset[str]) -> CTypedef:
    """typedef: [base_type] declarator NEWLINE"""
    is_bare = p.peek().kind == NEWLINE and "extern" in modifiers and p.token.text not in c_types.BASIC_WORDS
    base = p.place(CTypeName("object"), p.token) if is_bare else c_types.base_type(p)
    name, c_name, declared = c_types.declarator(p, base)
    if name is None:
        p.expected("the name of the new type")
    p.end_line()
    return CTypedef(name, declared or base, c_name, modifiers)


def _type_definition(p: Cursor, modifiers: frozenset[str], typedef: bool) -> ast.stmt:
    """type_definition: struct | enum | cpp_class | fused"""
    word = p.token.text
    if word == "enum":
        return _enum(p, modifiers, typedef)
    if word == "cppclass":
        return _cpp_class(p, modifiers)
    if word == "fused":
        return _fused(p)
    return _struct(p, modifiers, typedef)


def _struct(p: Cursor, modifiers: frozenset[str], typedef: bool) -> CStruct:
    """struct: (['packed'] 'struct' | 'union') NAME [STRING] (['nogil'] ':' field+ | NEWLINE)"""
    packed = p.accept_word("packed")
    kind: Literal["struct", "union"] = "union" if not packed and p.accept_word("union") else "struct"
    if kind == "struct":
        p.expect_word("struct")
    node = CStruct(p.name(), kind, None, optional_c_name(p), packed, typedef, modifiers)
    p.accept_word("nogil")
    if p.kind == ":":
        node.members = _documented_block(p, _field)[1]
    else:
        p.end_line()
    return node


def _field(p: Cursor) -> list[CVariable]:
    """field: 'pass' | declarators"""
    if p.accept("pass"):
        p.end_line()
        return []
    fields = []
    for node in _declarators(p, p.token, [], _NONE):
        if isinstance(node, CVariable) and node.value is None:
            fields.append(node)
        else:
            p.report("a member of a struct or union cannot have a value or a body", node)
    return fields


def _enum(p: Cursor, modifiers: frozenset[str], typedef: bool) -> CEnum:
    """enum: 'enum' [NAME [STRING] | ('class' | 'struct') NAME [STRING] ['(' type ')']] (':' enum_line+ | NEWLINE)"""
    p.advance()
    scoped = p.accept("class") or p.accept_word("struct")
    name = p.name() if scoped or p.kind == NAME else None
    node = CEnum(name, [], optional_c_name(p), typedef, scoped, None, modifiers, None)
    if p.kind == "(":
        if not scoped:
            p.fail("only an 'enum class' can have an underlying type")
        node.base_type = c_types.base_type(p)
    if name and p.kind == NEWLINE:
        p.advance()
    else:
        node.doc, node.items = _documented_block(p, _enum_line)
    return node


def _enum_line(p: Cursor) -> list[CEnumItem]:
    """enum_line: ('pass' | enum_item (',' enum_item)* [',']) NEWLINE"""
    items = []
    if not p.accept("pass"):
        items.append(_enum_item(p))
        while p.accept(",") and p.kind != NEWLINE:
            items.append(_enum_item(p))
    p.end_line()
    return items


def _enum_item(p: Cursor) -> CEnumItem:
    """enum_item: NAME [STRING] ['=' expression]"""
    start = p.token
    name, c_name = expressions.member_name(p), optional_c_name(p)
    return p.place(CEnumItem(name, c_name, expressions.expression(p) if p.accept("=") else None), start)


def _fused(p: Cursor) -> CFusedType:
    """fused: 'fused' NAME ':' (type NEWLINE)+"""
    start = p.advance()
    faults = len(p.faults)
    node = CFusedType(p.name(), _documented_block(p, _fused_line)[1])
    if not node.types and len(p.faults) == faults:
        p.report("a fused type needs at least one type", start)
    return node


def _fused_line(p: Cursor) -> list[ast.expr]:
    types: list[ast.expr] = [] if p.accept("pass") else [c_types.type_name(p)]
    p.end_line()
    return types


def _cpp_class(p: Cursor, modifiers: frozenset[str]) -> CppClass:
    """cpp_class: 'cppclass' NAME [STRING] ['[' templates ']'] ['(' types ')'] ['nogil'] (':' member+ | NEWLINE)"""
    p.advance()
    name, c_name = p.name(), optional_c_name(p)
    templates = p.until("]", _template) if p.accept("[") else []
    required = sum(not optional for _, optional in templates)
    if any(optional for _, optional in templates[:required]):
        p.report("a required template parameter cannot follow an optional one", p.peek(-1))
    bases = p.until(")", c_types.base_type) if p.accept("(") else []
    names = [template for template, _ in templates]
    node = CppClass(name, names, required, bases, None, c_name, p.accept_word("nogil"), modifiers)
    if p.kind == ":":
        node.body = blocks.block(p, _member)
    else:
        p.end_line()
    return node


def _template(p: Cursor) -> tuple[str, bool]:
    """template: NAME ['=' '*']"""
    name, optional = p.name(), p.accept("=")
    if optional:
        p.expect("*")
    return name, optional


def _class(p: Cursor, decorators: list[ast.expr], modifiers: frozenset[str], typedef: bool) -> CClassDef:
    """class: 'class' dotted_name ['as' NAME] [arguments] ['[' class_options ']'] (suite | NEWLINE)"""
    p.advance()
    module, _, name = p.dotted_name().rpartition(".")
    alias = p.name() if p.accept("as") else None
    bases, keywords = expressions.arguments(p) if p.kind == "(" else ([], [])
    if keywords:
        p.report("a 'cdef class' cannot take keyword arguments", keywords[0])
    options = dict(p.until("]", _class_option)) if p.accept("[") else {}
    body = None
    if p.kind == ":":
        body = statements.suite(p, allows_cdef=True)
    else:
        p.end_line()
    object_name, type_name, check_size = (options.get(key) for key in ("object", "type", "check_size"))
    return CClassDef(
        name, bases, body, decorators, module or None, object_name, type_name, check_size, modifiers, alias, typedef
    )


def _class_option(p: Cursor) -> tuple[str, str]:
    """class_option: 'object' NAME | 'type' NAME | 'check_size' ('warn' | 'error' | 'ignore')"""
    if p.token.text not in ("object", "type", "check_size"):
        p.expected("'object', 'type' or 'check_size'")
    key = p.advance().text
    if key == "check_size" and p.token.text not in ("warn", "error", "ignore"):
        p.expected("'warn', 'error' or 'ignore'")
    return key, p.name()
