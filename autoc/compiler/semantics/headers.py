"""A cimport of a C header. The build turns the header into lines of an extern block, and these are declared as usual.

Only the names that the source mentions are fetched, and each is placed at its mention, where its faults belong.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from autoc.compiler.header_interface import Declaration, HeaderError
from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics import checks, files, hints, types
from autoc.compiler.semantics.declare import Declarer
from autoc.compiler.semantics.program import LINES_PER_FILE, Problem, Program, position
from autoc.compiler.semantics.symbols import Namespace, TypeSymbol
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse

_COMMENT_OR_WORD = re.compile(rb"^[ \t]*#.*|(\.[ \t]*)?([A-Za-z_]\w*)", re.M).finditer


def bind_header(program: Program, namespace: Namespace, alias: ast.alias) -> None:
    """cimport "header.h" as name"""
    header = _open(program, alias.name, alias)
    namespace.symbols[alias.asname or ""] = header
    header.follow(header.declare, dotted=True)


def bind_names(program: Program, namespace: Namespace, node: nodes.CImportFrom) -> None:
    """from "header.h" cimport names"""
    header = _open(program, node.module or "", node)
    symbols = header.symbols
    if node.names[0].name == "*":
        own = set(header.source.own)

        def take(mentions: dict[str, ast.AST]) -> None:
            mentions = {name: place for name, place in mentions.items() if name in own}
            header.declare(mentions)
            for name in mentions.keys() & symbols.keys() - namespace.symbols.keys():
                namespace.symbols[name] = symbols[name]
                namespace.share(name)

        header.follow(take, dotted=False)
        return
    header.declare({alias.name: alias for alias in node.names})
    for alias in node.names:
        if alias.name in symbols:
            namespace.symbols[alias.asname or alias.name] = symbols[alias.name]
        elif alias.name in header.faults:
            program.report(alias, header.faults[alias.name])
        else:
            fault = header.source.fault
            hint = f"; it is read as C, and has this error: {fault}" if fault else (
                hints.for_name(alias.name, header.source.own))
            program.report(alias, f"{header.name} declares no '{alias.name}'{hint}")


def _open(program: Program, quoted: str, node: ast.AST) -> _Header:
    header = program.pxds.get(quoted)
    if not isinstance(header, _Header):
        header = program.pxds[quoted] = _Header(program, quoted[1:-1], node)
    return header


class _Header(Namespace):
    def __init__(self, program: Program, name: str, node: ast.AST) -> None:
        super().__init__(name, program.namespace.directives)
        self.program = program
        checks.header_name(node, self.name)
        if program.request.read_header is None:
            raise Problem(node, "a C header cannot be read here")
        beside = program.files[position(node)[0]].path
        try:
            self.source = program.request.read_header(self.name, beside, program.preamble)
        except HeaderError as error:
            raise Problem(node, str(error)) from None
        self.node = node
        self.declared: set[str] = set()
        self.faults: dict[str, str] = {}
        declarer = Declarer(program, self, pxd=True, exports=True)
        declarer.declare([ast.copy_location(_block(self.name, "pass"), node)])
        # The C compiler does not report the system's headers, so its input must show that one has changed.
        declarer.add_c(node, f"/* {self.source.version} */")

    def follow(self, take: Callable[[dict[str, ast.AST]], None], dotted: bool) -> None:
        """Pass on the words of each file, those that are read later included."""
        program, scanned = self.program, 0

        def scan() -> None:
            nonlocal scanned
            start, scanned = scanned, len(program.files)
            mentions: dict[str, ast.AST] = {}
            for index, file in enumerate(program.files[start:], start):
                for word in () if files.is_shipped(file) else _COMMENT_OR_WORD(file.data):
                    name = (word[2] or b"").decode()
                    if (word[1] or not dotted) and name in self.source.names and name not in mentions:
                        mentions[name] = _place(index, file.data, word.start(2))
            with program.reporting(self.node):
                take(mentions)

        program.dormant.watchers.append(scan)
        scan()

    def declare(self, mentions: dict[str, ast.AST]) -> None:
        program = self.program
        try:
            found = [item for item in self.source.declarations(mentions) if item.name not in self.declared]
        except HeaderError as error:
            raise Problem(self.node, str(error)) from None
        self.declared.update(item.name for item in found)
        for item in found:
            if item.fault:
                self.faults[item.name] = f"'{item.name}' of {self.name} cannot be used: {item.fault}"
            elif not item.text and item.name in types.NAMED_TYPES:
                self.symbols[item.name] = TypeSymbol(types.NAMED_TYPES[item.name])
        program.unusable |= self.faults
        found = [item for item in found if item.text]
        if not found:
            return
        block = ast.copy_location(_block(None, "\n".join(item.text for item in found)), self.node)
        for item, statement in zip(found, block.body, strict=True):
            for part in ast.walk(statement):
                ast.copy_location(part, mentions.get(item.name, self.node))
        Declarer(program, self, pxd=True, exports=True).declare([block])
        for item in found:
            self._note(item, mentions.get(item.name, self.node))

    def _note(self, item: Declaration, place: ast.AST) -> None:
        symbol = self.symbols.get(item.name)
        if item.spellings and isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Struct):
            symbol.type.spellings = item.spellings
        if item.symbol not in ("", item.name):
            self.program.note_extern(item.symbol, place)


def _block(header: str | None, text: str) -> nodes.CExtern:
    source = "cdef extern from * nogil:\n    " + text.replace("\n", "\n    ") + "\n"
    block = parse(SourceFile("<declarations of a header>", source.encode())).body[0]
    assert isinstance(block, nodes.CExtern)
    block.header = header
    return block


def _place(file: int, text: bytes, offset: int) -> ast.AST:
    line, column = file * LINES_PER_FILE + text.count(b"\n", 0, offset) + 1, offset - text.rfind(b"\n", 0, offset) - 1
    return ast.Pass(lineno=line, col_offset=column, end_lineno=line, end_col_offset=column)
