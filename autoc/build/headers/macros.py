"""A macro has no type, so each is used in a line of C, a *probe*, and libclang tells what came of that.

A macro with parameters becomes a function if it only hands each of them to a function or to a cast, as
`deflateInit` does: that gives the parameter its type.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, Type, TypeKind

from autoc.build.headers.spelling import ARRAYS, FUNCTIONS, Speller, Untranslatable, kind_of, unwrapped
from autoc.build.headers.survey import Macro

PREFIX = "ac_probe_"
_ADVICE = "declare it in a `cdef extern from` block"
_LITERALS = re.compile(r"""(["'])(?:\\.|.)*?\1""")
_PATH = re.compile(r"[^\W\d]\w*(\.\w+|\[\d+\])*").fullmatch
_SEE_THROUGH = (CursorKind.PAREN_EXPR, CursorKind.UNEXPOSED_EXPR)


def probes(name: str, macro: Macro) -> dict[str, str]:
    """Lines of C, by the name that each declares."""
    if not macro.body or ";" in _LITERALS.sub("", macro.body) or any(
            "." in parameter for parameter in macro.parameters or ()):
        return {}
    function, kind = f"{PREFIX}value_{name}", f"{PREFIX}type_{name}"
    if macro.parameters is None:
        # `_Generic` refuses a list such as `1, 2`.
        body = f"({name}); _Generic({name}, default: 0);"
        return {function: f"void {function}(void) {{ {body} }}", kind: f"typedef {name} {kind};"}
    names = [f"{PREFIX}{index}" for index in range(len(macro.parameters))]
    listed = ", ".join(f"int {parameter}" for parameter in names) or "void"
    return {function: f"void {function}({listed}) {{ ({name}({', '.join(names)})); }}"}


def aliased_type(name: str, sound: dict[str, Cursor]) -> Type | None:
    """`sound` has the probes that compiled."""
    typedef = None if f"{PREFIX}value_{name}" in sound else sound.get(f"{PREFIX}type_{name}")
    return typedef and typedef.underlying_typedef_type


def declare(speller: Speller, name: str, declarator: str, macro: Macro, sound: dict[str, Cursor]) -> str:
    probe = sound.get(f"{PREFIX}value_{name}")
    if probe is None:
        raise Untranslatable("this macro is neither a value nor a type" if macro.parameters is None else
                             f"the types of this macro cannot be worked out; {_ADVICE}")
    value = next(list(probe.get_children())[-1].get_children())
    while kind_of(value) == CursorKind.UNEXPOSED_EXPR:  # the conversions that any statement gets
        value = next(value.get_children())
    kind = value.type
    if macro.parameters is not None:
        found = list(_parameter_uses(value, None))
        listed = []
        for index, parameter in enumerate(macro.parameters):
            uses = [use for used, use in found if used == f"{PREFIX}{index}"]
            if len({use and use.get_canonical().spelling for use in uses}) != 1 or uses[0] is None:
                raise Untranslatable(f"the type of this macro's parameter '{parameter}' is not fixed; {_ADVICE}")
            listed.append(speller.parameter(uses[0], parameter))
        declarator = f"{declarator}({', '.join(listed)})"
    canonical = kind.get_canonical()
    if kind_of(canonical) in ARRAYS and (macro.parameters is not None or _is_string(value)):
        return speller.declare(canonical.get_array_element_type(), f"*{declarator}", ["const"] * _is_string(value))
    if kind_of(canonical) in FUNCTIONS or macro.parameters is not None:
        return speller.declare(kind, declarator)
    if kind_of(canonical) == TypeKind.VOID:
        raise Untranslatable("this macro has no value")
    return speller.declare(kind, declarator, [] if _is_variable(value) else ["const"])


def members(macros: dict[str, Macro]) -> dict[str, list[tuple[str, list[str]]]]:
    """Macros that may stand for a member, as `st_mtime` for `st_mtim.tv_sec`: their names and steps, by the first."""
    found: dict[str, list[tuple[str, list[str]]]] = {}
    for name, macro in macros.items():
        if macro.parameters is None and macro.body != name and _PATH(macro.body):
            steps = re.findall(r"\w+", macro.body)
            found.setdefault(steps[0], []).append((name, steps))
    return found


def _core(node: Cursor) -> Cursor:
    while kind_of(node) in _SEE_THROUGH and (inner := next(node.get_children(), None)) is not None:
        node = inner
    return node


def _is_string(node: Cursor) -> bool:
    return bool(kind_of(_core(node)) == CursorKind.STRING_LITERAL)


def _is_variable(node: Cursor) -> bool:
    """Whether it can be assigned to, as `errno` can."""
    node = _core(node)
    if kind_of(node) == CursorKind.UNARY_OPERATOR:
        operand = next(node.get_children()).type.get_canonical()
        return bool(operand.kind == TypeKind.POINTER and operand.get_pointee() == node.type.get_canonical())
    if kind_of(node) == CursorKind.DECL_REF_EXPR:
        return bool(kind_of(node.referenced) == CursorKind.VAR_DECL)
    return kind_of(node) in (CursorKind.MEMBER_REF_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR)


def _parameter_uses(node: Cursor, expected: Type | None) -> Iterator[tuple[str, Type | None]]:
    """Each mention of a probe's parameter, with the type that it is converted to there."""
    node = _core(node)
    children = list(node.get_children())
    types: list[Type | None] = [None] * len(children)
    if kind_of(node) == CursorKind.DECL_REF_EXPR:
        yield node.spelling, expected
    elif kind_of(node) == CursorKind.CSTYLE_CAST_EXPR and node.type.kind != TypeKind.VOID:
        types[-1] = node.type
    elif kind_of(node) == CursorKind.CALL_EXPR:
        callee = unwrapped(children[0].type.get_canonical().get_pointee())
        fixed = len(callee.argument_types()) if kind_of(callee) == TypeKind.FUNCTIONPROTO else 0
        types[1:1 + fixed] = [argument.type for argument in children[1:1 + fixed]]
    for child, kind in zip(children, types):
        yield from _parameter_uses(child, kind)
