"""Splits the C of a large module into units that compile in parallel and are cached by their text.

An edit should change few of them. So a unit's bounds depend only on the names of its functions, it declares only what
it uses, and it numbers its constants, caches and source lines by itself, through tables that the last unit fills.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

_SMALLEST_SPLIT = 80_000  # characters of functions; below it, starting more compilers costs more than it saves
_SMALLEST_UNIT, _LARGEST_UNIT = 40_000, 120_000
_LARGEST_COPIED, _LARGEST_WITH_CALLEES = 3_000, 40_000
_EFFORT = '#include "autoc_effort.h"'
_STRING = r'"(?:[^"\\\n]|\\.)*"'  # matched first, so that nothing inside one is taken for code
_START = r"_(?<!\w_)"  # with \b in front, a search would stop at each character
_NAME = rf"{_START}(?![tb]\d+\b)(?:[a-zA-Z]+\d+\w*|module_body)"  # not of a temporary or a label
_VARIABLE = r"static [^={]*?\b(_(?![some]\d)[a-zA-Z]+\d+\w*)(?:[^={]*;$|(?:\[\w*\])* = )"  # the name is no type's


class Piece(NamedTuple):
    """A function, with what must come before its callers."""

    name: str
    declarations: list[str]
    text: str
    in_line: bool = False  # C code calls it, and may gain from having it in the same unit
    follows: bool = False  # it belongs with the one before
    thrifty: bool = False  # see `effort`


class Layout(NamedTuple):
    head: list[str]  # includes and types
    variables: list[str]  # each a `static` definition
    caches: dict[str, str]  # name -> declaration; each unit can have its own
    pieces: list[Piece]
    rest: list[str]  # definitions that stay in the main unit


class Split(NamedTuple):
    units: list[str]
    tables: list[str]  # definitions for the last unit
    start: list[str]  # its statements, once `_K` is filled


def is_worth_splitting(layout: Layout) -> bool:
    return sum(len(piece.text) for piece in layout.pieces) >= _SMALLEST_SPLIT


def whole(layout: Layout) -> list[str]:
    return [*layout.head, _EFFORT, "#define _line _at", *layout.variables,
            *(f"static {cache};" for cache in layout.caches.values()),
            *(line for piece in layout.pieces for line in piece.declarations),
            *_definitions(layout.rest, layout.pieces, is_worth_splitting(layout))]


def _definitions(rest: list[str], pieces: list[Piece], is_large: bool = True) -> list[str]:
    if pieces and not any(piece.thrifty for piece in pieces):
        return [*rest, *(piece.text for piece in pieces)]
    return ["AC_GREAT_THRIFT_BEGIN" if is_large else "AC_THRIFT_BEGIN", *rest,
            *(piece.text for piece in pieces if piece.thrifty), "AC_THRIFT_END",
            *(piece.text for piece in pieces if not piece.thrifty)]


def _names_in(text: str) -> dict[str, None]:
    return dict.fromkeys(re.findall(_NAME, text))


def _shared(text: str) -> str:
    """Its definitions can be seen from other units; the compiler's flags still hide them from other libraries."""
    return re.sub(r"\n(?:static (?:inline )?|AC_INLINE )", "\n", f"\n{text}")[1:]


def _groups(pieces: list[Piece], head: list[str]) -> list[list[Piece]]:
    scale = 1 + sum(map(len, head)) // _LARGEST_UNIT  # each unit repeats the head, which must not become most of it
    groups: list[list[Piece]] = [[]]
    size = 0
    for piece in pieces:
        is_bound = size >= scale * _SMALLEST_UNIT and zlib.crc32(piece.name.encode()) % 4 == 0
        if not piece.follows and (is_bound or size + len(piece.text) >= scale * _LARGEST_UNIT):
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += len(piece.text)
    return groups


class _Splitter:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.result = Split([], [], [])
        addressed = set(re.findall(rf"{_NAME}\b(?!\()", "".join(piece.text for piece in layout.pieces)))
        self.copied = {piece.name: piece for piece in layout.pieces
                       if piece.in_line and not piece.thrifty and piece.name not in addressed
                       and (len(piece.text) <= _LARGEST_COPIED or piece.text.startswith("AC_INLINE "))}
        self.mentions = {name: _names_in(piece.text) for name, piece in self.copied.items()}
        self.copy_sizes: dict[str, int] = {}
        for candidate in list(self.copied):
            self._bound_copies(candidate)
        self.declarations = {piece.name: _shared("\n".join(piece.declarations)) for piece in layout.pieces}
        for line in (*layout.variables, *layout.rest):
            if name := re.match(_VARIABLE, line):
                self.declarations[name[1]] = f"extern {_shared(line).partition(' = ')[0].rstrip(';')};"

    def _bound_copies(self, name: str) -> int:
        """The text that a copy brings along. A long chain of calls is cut, or each unit would have all of it."""
        if name in self.copied and name not in self.copy_sizes:
            self.copy_sizes[name] = 0
            size = len(self.copied[name].text) + sum(map(self._bound_copies, self.mentions[name]))
            if size <= _LARGEST_WITH_CALLEES:
                self.copy_sizes[name] = size
            else:
                del self.copied[name]
        return self.copy_sizes.get(name, 0)

    def _with_copies(self, names: Iterable[str]) -> dict[str, None]:
        found = dict.fromkeys(names)
        pending = list(found)
        while pending:
            name = pending.pop()
            new = [other for other in self.mentions[name] if other not in found] if name in self.copied else []
            found |= dict.fromkeys(new)
            pending += new
        return found

    def add_unit(self, label: str, pieces: list[Piece], before: list[str], after: list[str]) -> None:
        body = _shared("\n".join(_definitions(after, pieces)))
        used = self._with_copies(_names_in("\n".join([*before, body])))
        copies = [self.copied[name] for name in used if name in self.copied]
        lines = [*(self.declarations[name] for name in used if name in self.declarations and name not in self.copied),
                 *(line for piece in copies for line in piece.declarations), _shared("\n".join(before)),
                 *(f"static {self.layout.caches[name]};" for name in used if name in self.layout.caches),
                 *(piece.text for piece in copies), body]
        self._renumber(label, "\n".join(lines))

    def _renumber(self, label: str, text: str) -> None:
        constants: dict[str, int] = {}
        lines: dict[str, int] = {}
        caches: dict[str, int] = {}

        def replace(found: re.Match[str]) -> str:
            constant, line, cache = found.groups()
            if constant:
                return f"_K{label}[{constants.setdefault(constant, len(constants))}]"
            if line:
                return f"_at = {lines.setdefault(line, len(lines))};"
            return f"_c{caches.setdefault(cache, len(caches))}" if cache else found[0]

        text = re.sub(rf"{_STRING}|{_START}(?:K\[(\d+)\]|at = (\d+);|c(\d+)\b)", replace, text)
        tables = f"extern PyObject *_K{label}[]; extern const int _lines{label}[];"
        self.result.units.append("\n".join([*self.layout.head, _EFFORT, "#pragma GCC visibility push(hidden)", tables,
                                            f"#define _line _lines{label}[_at]", text, ""]))
        self.result.tables.append(f"{tables} PyObject *_K{label}[{len(constants) or 1}]; "
                                  f"const int _lines{label}[] = {{{', '.join(lines) or 0}}}; "
                                  f"static const int _from{label}[] = {{{', '.join(constants) or 0}}};")
        self.result.start.append(f"ac_module_select(&_M, _K{label}, _from{label}, {len(constants)});")


def split(layout: Layout) -> Split:
    splitter = _Splitter(layout)
    groups = _groups([piece for piece in layout.pieces if piece.name not in splitter.copied], layout.head)
    shares_main = sum(len(piece.text) for piece in groups[-1]) + sum(map(len, layout.rest)) < _LARGEST_UNIT
    last = groups.pop() if shares_main else []  # saves a start of the compiler
    for group in filter(None, groups):
        splitter.add_unit(group[0].name, group, [], [])
    splitter.add_unit("_main", last, layout.variables, layout.rest)
    return splitter.result
