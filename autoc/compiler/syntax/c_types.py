"""C types and declarators.

The parser has no symbol table and never backtracks: where C would need to know whether a name is a type, it looks
at the tokens that follow, skipping brackets in one step.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from . import expressions, literals, parameters
from .cursor import Cursor
from .nodes import (
    CArray,
    CConst,
    CFunctionType,
    CIndexed,
    CMemberType,
    CPointer,
    CReference,
    CRvalueReference,
    CTupleType,
    CType,
    CTypeName,
    CTypeof,
    CVolatile,
)
from .tokens import NAME, NEWLINE, STRING, Token

_QUALIFIERS: dict[str, Callable[[CType], CType]] = {"const": CConst, "volatile": CVolatile}
_SIGNS = ("signed", "unsigned")
_SIZES = frozenset({*_SIGNS, "short", "long"})
_CORES = frozenset({"void", "char", "int", "float", "double", "bint"})
BASIC_WORDS = _SIZES | _CORES
_NEVER_TEMPLATES = BASIC_WORDS | {"size_t", "ssize_t", "Py_ssize_t", "ptrdiff_t", "Py_hash_t", "Py_UCS4", "Py_UNICODE"}
CALLING_CONVENTIONS = ("__stdcall", "__cdecl", "__fastcall")
_INDIRECTIONS = ("*", "**", "&")
_AFTER_TYPE_NAME = frozenset({NAME, "as", "None", "True", "False", ".", "[", *_INDIRECTIONS})
_OPERATOR_PARTS = frozenset("+ - * / % ^ & | ~ ! , = < > << >> == != <= >= -> += -= *= /= %= ^= &= |= <<= >>=".split())


class Declarator(NamedTuple):
    name: str | None
    c_name: str | None
    type: CType | None


def type_name(p: Cursor) -> CType:
    """type: base_type declarator, with no name in the declarator"""
    base = base_type(p)
    start = p.token
    declared = declarator(p, base)
    if declared.name is not None:
        p.fail(f"expected only a type, found the name '{declared.name}' too", start)
    return declared.type or base


def type_or_expression(p: Cursor) -> ast.expr:
    """type_or_expression: type | subscript"""
    is_type = p.token.text in _SIGNS or (p.token.text in BASIC_WORDS and p.peek().kind in _INDIRECTIONS)
    return type_name(p) if is_type else expressions.subscript(p)


def can_only_be_type(p: Cursor, index: int) -> bool:
    """Whether the tokens from `index` start like a type and like no expression: `long int`, `T*]`, `T (*)(int)`."""
    tokens = p.tokens
    first = tokens[index]
    if first.kind == "(":  # a ctuple, if any item is a type
        if _has_type_item(p, index):
            return True
        index = first.closer + 1
    elif first.kind != NAME:
        return False
    elif tokens[index + 1].kind == NAME:
        return first.text in BASIC_WORDS or first.text in _QUALIFIERS
    else:
        index += 1
    while True:
        token = tokens[index]
        if token.kind == "[":
            if token.closer == index + 1:
                return True
            index = token.closer + 1
        elif token.kind == ".":
            index += 2
        else:
            break
    if token.kind == "(" and _is_signature(p, index):
        return True
    if token.kind == "(":
        index += 1
    if tokens[index].kind not in _INDIRECTIONS:
        return False
    while tokens[index].kind in _INDIRECTIONS:
        index += 1
    return tokens[index].kind in (",", "]", ")")


def _is_signature(p: Cursor, index: int) -> bool:
    """Whether these parentheses belong to a function type, as in `function[int(char *) noexcept]`, and to no call."""
    tokens, closer = p.tokens, p.tokens[index].closer
    if tokens[index - 1].text in ("sizeof", "typeof", "typeid") or closer + 1 >= len(tokens):
        return False
    return tokens[closer + 1].text in ("noexcept", "nogil", "except") or (
        tokens[closer + 1].kind in (",", "]") and _has_type_item(p, index))


def _has_type_item(p: Cursor, index: int) -> bool:
    """Whether anything in these parentheses can only be a type."""
    tokens = p.tokens
    item, inner = index + 1, index + 1
    while inner < tokens[index].closer:
        if inner == item and tokens[item].kind == NAME and can_only_be_type(p, item):
            return True
        if tokens[inner].kind == ",":
            item = inner + 1
        inner = tokens[inner].closer if tokens[inner].kind in ("(", "[", "{") else inner + 1
    return False


def optional_base_type(p: Cursor) -> CType | None:
    """The base type of a declaration, or None when it starts with the declared name, as `cdef f(x)` does."""
    if p.kind == NAME:
        following = p.peek()
        if p.token.text == "operator" and _operator_length(p):
            return None
        if following.kind == "(":
            grouped = _opens_pointer(p, 1) or p.after_brackets(1).kind in ("(", "[")
            is_typeof = p.token.text == "typeof" and p.after_brackets(1).kind in (NAME, *_INDIRECTIONS)
            if not (grouped or is_typeof or p.token.text in BASIC_WORDS or p.token.text in _QUALIFIERS):
                return None
        elif following.kind not in _AFTER_TYPE_NAME:
            return None
    elif p.kind == "(" and p.peek().kind in _INDIRECTIONS:
        return None
    return base_type(p)


def base_type(p: Cursor) -> CType:
    """base_type: qualifiers (basic_type | typeof | tuple_type | dotted_name) qualifiers brackets"""
    start = p.token
    p.enter()
    qualifiers = _qualifiers(p, []) if p.peek().kind in (NAME, "(") else []
    first = p.token
    node: CType
    if p.kind == "(":
        node = _tuple_type(p)
    elif p.kind != NAME:
        p.expected("a type")
    elif first.text in BASIC_WORDS and p.peek().kind != ".":
        node = _basic_type(p)
    else:
        name = p.dotted_name()
        if name in ("typeof", "cython.typeof") and p.accept("("):
            node = CTypeof(expressions.expression(p))
            p.expect(")")
        else:
            node = CTypeName(name)
        p.place(node, first)
    if p.token.text in _QUALIFIERS and p.peek().kind in (NAME, *_INDIRECTIONS):
        _qualifiers(p, qualifiers)
    if p.kind == "[":
        node = _brackets(p, node, first, may_be_template=first.text not in _NEVER_TEMPLATES)
    p.leave()
    return _qualify(p, node, qualifiers, start) if qualifiers else node


def _qualifiers(p: Cursor, found: list[str]) -> list[str]:
    """qualifiers: ('const' | 'volatile')*"""
    while p.token.text in _QUALIFIERS:
        if p.token.text in found:
            p.report(f"'{p.token.text}' is repeated")
        found.append(p.advance().text)
    return found


def _qualify(p: Cursor, node: CType, qualifiers: list[str], start: Token) -> CType:
    """The qualifiers of an array or memoryview belong to its items."""
    holder, items = None, node
    while isinstance(items, CArray) or (isinstance(items, CIndexed) and _has_slices(items.args)):
        holder, items = items, items.base
    for qualifier in sorted(set(qualifiers), reverse=True):
        items = p.place(_QUALIFIERS[qualifier](items), start)
    if holder is None:
        return items
    holder.base = items
    return node


def _has_slices(args: list[ast.expr]) -> bool:
    return any(isinstance(arg, ast.Slice) for arg in args)


def _basic_type(p: Cursor) -> CType:
    """basic_type: ('signed' | 'unsigned' | 'short' | 'long')* [core] ['complex']"""
    start = p.token
    words = []
    while p.token.text in _SIZES:
        word = p.advance().text
        words += [word] * (word not in _SIGNS or word not in words)  # Cython lets a sign be repeated
    core = p.advance().text if p.token.text in _CORES else "int"
    sign = " ".join(word for word in words if word in _SIGNS)
    size = " ".join(word for word in words if word not in _SIGNS)
    if core == "int":
        valid = sign in ("", *_SIGNS) and size in ("", "short", "long", "long long")
        name = f"{'unsigned ' if sign == 'unsigned' else ''}{size or core}"
    else:
        valid = not words or (core, *words) in (("char", "signed"), ("char", "unsigned"), ("double", "long"))
        name = " ".join([*words, core])
    if not valid:
        p.report(f"'{' '.join([*words, core])}' is not a C type", start)
    if p.accept_word("complex"):
        name += " complex"
    return p.place(CTypeName(name), start)


def _tuple_type(p: Cursor) -> CType:
    """tuple_type: '(' type (',' type)* [','] ')'; with no comma, the parentheses only group"""
    start = p.advance()
    first = type_name(p)
    if p.accept(")"):
        return first
    p.end_item(")")
    return p.place(CTupleType([first, *p.until(")", type_name)]), start)


def _brackets(p: Cursor, node: CType, start: Token, may_be_template: bool) -> CType:
    """brackets: ('[' [type_argument (',' type_argument)*] ']' ('.' NAME)*)*

    type_argument: [NAME '='] type_or_expression

    `Name[A][B]` gives `CIndexed(CIndexed(Name, A), B)`, even if it later proves to be an array of A arrays.
    """
    sizes: list[ast.expr | None] = []
    while p.accept("["):
        args: list[ast.expr] = []
        keywords: list[ast.keyword] = []
        while not p.accept("]"):
            first = p.token
            if p.kind == NAME and p.peek().kind == "=":
                p.advance()
                p.advance()
                keywords.append(p.place(ast.keyword(first.text, type_or_expression(p)), first))
            else:
                if keywords:
                    p.report("a positional argument cannot follow a keyword argument")
                args.append(type_or_expression(p))
            p.end_item("]")
        one_value = len(args) == 1 and not isinstance(args[0], (ast.Slice, CType))
        if not args and not keywords:
            sizes.append(None)
        elif one_value and not keywords and (sizes or not may_be_template or _is_size(node, args[0])):
            sizes.append(args[0])
        else:
            node, sizes = p.place(CIndexed(_arrays(p, node, sizes, start), args, keywords), start), []
            while p.accept("."):
                node = p.place(CMemberType(node, p.name()), start)
    return _arrays(p, node, sizes, start)


def _is_size(base: CType, arg: ast.expr) -> bool:
    return not isinstance(base, CIndexed) and isinstance(arg, ast.Constant) and isinstance(arg.value, int)


def _arrays(p: Cursor, node: CType, sizes: list[ast.expr | None], start: Token) -> CType:
    for size in reversed(sizes):
        node = p.place(CArray(node, size), start)
    return node


def declarator(p: Cursor, base: CType | None) -> Declarator:
    """What a declarator makes of `base`. Its name is optional here."""
    following = p.peek().kind
    if p.kind == NAME and following in (",", ")", NEWLINE) and p.token.text != "operator":
        return Declarator(p.advance().text, None, base)
    start = p.token
    layers: list[CType] = []
    name, c_name = _declarator(p, layers)
    node = base
    for layer in layers:
        if isinstance(layer, CFunctionType):
            layer.returns = node
        else:
            layer.base = node or p.place(CTypeName("object"), start)  # type: ignore[attr-defined]
        node = p.place(layer, start)
    return Declarator(name, c_name, node)


_PENDING = CTypeName("")  # the base of a layer until `declarator` has seen them all


def _declarator(p: Cursor, layers: list[CType]) -> tuple[str | None, str | None]:
    """declarator: indirections [declared_name | '(' declarator ')'] ('[' [expression] ']' | signature)*

    Adds the derived types to `layers`, innermost first.
    """
    _indirections(p, layers)
    name = c_name = None
    inner: list[CType] = []
    if p.kind == "(" and _is_grouping(p):
        p.advance()
        p.enter()
        name, c_name = _declarator(p, inner)
        p.leave()
        p.expect(")")
    elif p.kind in expressions.C_NAMES:
        name = _declared_name(p)
        c_name = optional_c_name(p)
    suffixes: list[CType] = []
    while p.kind == "(" or p.kind == "[":
        if p.kind == "(":
            suffixes.append(parameters.signature(p, []))
        elif name and p.after_brackets().kind == "(":
            p.advance()
            suffixes.append(parameters.signature(p, p.until("]", Cursor.name)))
        else:
            p.advance()
            p.enter()
            suffixes.append(CArray(_PENDING, None if p.kind == "]" else expressions.expression(p)))
            p.leave()
            p.expect("]")
    layers += [*reversed(suffixes), *inner]
    return name, c_name


def _indirections(p: Cursor, layers: list[CType]) -> None:
    """indirections: (('*' | '**') qualifiers ['restrict'] | '&' ['&'] | calling_convention)*"""
    while True:
        if p.kind == "*" or p.kind == "**":
            layers += [CPointer(_PENDING) for _ in p.advance().text]
            layers += [_QUALIFIERS[qualifier](_PENDING) for qualifier in _qualifiers(p, [])]
            if p.token.text == "restrict" and p.peek().kind == NAME:
                p.advance()
        elif p.accept("&"):
            layers.append(CRvalueReference(_PENDING) if p.accept("&") else CReference(_PENDING))
        elif p.token.text in CALLING_CONVENTIONS:
            p.advance()
        else:
            return


def _opens_pointer(p: Cursor, distance: int) -> bool:
    """Whether `(*` or `((*` is that many tokens ahead."""
    return p.peek(distance + 1 + (p.peek(distance + 1).kind == "(")).kind in _INDIRECTIONS


def _is_grouping(p: Cursor) -> bool:
    """Whether "(" opens a nested declarator, and not the parameters of a nameless function."""
    inside = p.peek()
    if _opens_pointer(p, 0) or inside.text in CALLING_CONVENTIONS:
        return True
    return inside.kind == NAME and (p.after_brackets().kind in ("(", "[") or p.peek(2).kind == "(")


def _declared_name(p: Cursor) -> str:
    """declared_name: NAME | 'operator' (operator | '(' ')' | '[' ']' | NAME)"""
    length = _operator_length(p) if p.token.text == "operator" else 0
    name = p.advance().text
    if length and p.kind == NAME:
        name += " "
    return name + "".join(p.advance().text for _ in range(length))


def _operator_length(p: Cursor) -> int:
    """How many tokens after the word `operator` belong to the name of a C++ operator."""
    first = p.peek()
    if first.kind in ("(", "["):
        length = 2 if first.closer == p.index + 2 else 0
    elif first.kind == NAME:
        length = 1 if first.text == "bool" else 0
    else:
        length = 0
        while p.peek(length + 1).kind in _OPERATOR_PARTS:
            length += 1
    return length if p.peek(length + 1).kind in ("(", "[", STRING) else 0


def optional_c_name(p: Cursor) -> str | None:
    return literals.plain_string(p) if p.kind == STRING else None
