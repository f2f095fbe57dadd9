"""Reading the files of a module, with `include`, `DEF` and `IF` carried out."""

from __future__ import annotations

import ast
import builtins
import os
import re
from contextlib import suppress

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics.program import LINES_PER_FILE, Problem, Program, position
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse

OWN_DECLARATIONS = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "include")
# What the manual lets a compile-time expression call.
_COMPILE_TIME_BUILTINS = (
    "abs all any ascii bin bool bytearray bytes chr complex dict divmod enumerate filter float format frozenset hash "
    "hex int len list map max min oct ord pow range repr reversed round set slice sorted str sum tuple zip")
_EXPANDS = re.compile(rb"""\b(?:include\s*[rub]?['"]|DEF\b|IF\b)""").search


def find(program: Program, relative: str, beside: str | None = None) -> SourceFile | None:
    if beside and beside.startswith(OWN_DECLARATIONS):
        path = os.path.join(os.path.dirname(beside), relative)
    elif found := program.request.find(relative, beside):
        return found
    else:
        path = os.path.join(OWN_DECLARATIONS, relative)
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return SourceFile(path, file.read())


def is_shipped(source: SourceFile) -> bool:
    return source.path.startswith(OWN_DECLARATIONS)


def is_ours(program: Program, node: ast.AST) -> bool:
    """Whether a shipped file has this declaration."""
    return is_shipped(program.files[position(node)[0]])


def read(program: Program, source: SourceFile, level: int, text: bytes | None = None) -> list[ast.stmt]:
    given = program.namespace.directives["compile_time_env"]
    assert isinstance(given, dict)
    reader = _Reader(program, level, {} if is_shipped(source) else dict(given))
    return reader.read(source, source.data if text is None else text)


def read_part(program: Program, source: SourceFile, text: bytes, first_line: int = 1, level: int = 3) -> ast.Module:
    """The tree of text that stands for the file from that line on."""
    if source not in program.files:
        program.files.append(source)
    program.dormant.note(text)
    return parse(source._replace(data=text), level, program.files.index(source) * LINES_PER_FILE + first_line - 1)


class _Reader(ast.NodeTransformer):
    def __init__(self, program: Program, level: int, definitions: dict[str, object]) -> None:
        self.program = program
        self.level = level
        self.open: list[str] = []
        self.definitions = definitions
        self.in_members = False  # of an extern block or a C++ class, where declarations need no `cdef`

    def read(self, source: SourceFile, text: bytes) -> list[ast.stmt]:
        tree = self._members(source) if self.in_members else read_part(self.program, source, text, level=self.level)
        # Most files have nothing to expand, and a walk would take as long as parsing did.
        if self.definitions or _EXPANDS(text):
            self.open.append(source.path)
            self.generic_visit(tree)
            self.open.pop()
        return tree.body

    def _members(self, source: SourceFile) -> ast.Module:
        """An included file, parsed as the inside of a block."""
        text = b"cdef cppclass _:\n " + source.data.replace(b"\n", b"\n ") + b"\n pass\n"
        block = read_part(self.program, source, text, 0, self.level).body[0]
        assert isinstance(block, nodes.CppClass) and block.body
        return ast.Module(block.body, [])

    def _visit_block(self, node: ast.stmt) -> ast.AST:
        outer, self.in_members = self.in_members, isinstance(node, nodes.CExtern | nodes.CppClass)
        self.generic_visit(node)
        self.in_members = outer
        return node

    visit_CExtern = visit_CppClass = visit_CFunctionDef = visit_CClassDef = _visit_block

    def visit_CInclude(self, node: nodes.CInclude) -> list[ast.stmt]:
        source = find(self.program, node.path, self.program.files[position(node)[0]].path)
        if source is None:
            self.program.report(node, f"cannot find the included file {node.path!r}")
        elif os.path.normpath(source.path) in map(os.path.normpath, self.open):
            self.program.report(node, f"'{node.path}' includes itself")
        else:
            return self.read(source, source.data)
        return []

    def visit_CDef(self, node: nodes.CDef) -> ast.stmt:
        with self.program.reporting(node):
            self.definitions[node.name] = self._evaluate(node.value)
        return ast.copy_location(ast.Pass(), node)

    def visit_CIf(self, node: nodes.CIf | ast.If) -> list[ast.stmt]:
        chosen = ast.Module([], [])
        with self.program.reporting(node):
            chosen.body = node.body if self._evaluate(node.test) else node.orelse
        self.generic_visit(chosen)
        return chosen.body

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        """A plain `if` on compile-time values can choose between cimports."""
        if not self._is_known(node.test) or not any(
                isinstance(inner, nodes.CImport | nodes.CImportFrom) for inner in ast.walk(node)):
            return self.generic_visit(node)
        return self.visit_CIf(node) or ast.copy_location(ast.Pass(), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if self._is_known(node) and not any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            with suppress(Problem):  # then it fails when it runs
                return _literal(self._evaluate(node), node)
        return self.generic_visit(node)

    def _is_known(self, node: ast.expr) -> bool:
        """Whether it has compile-time names, and beside them only literals, comparisons and logic."""
        parts = [part for part in ast.walk(node) if isinstance(part, ast.expr)]
        named = {part.id for part in parts if isinstance(part, ast.Name)}
        return bool(named) and named <= self.definitions.keys() and all(isinstance(
            part, ast.Name | ast.Constant | ast.Tuple | ast.Compare | ast.BoolOp | ast.UnaryOp) for part in parts)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.definitions or not isinstance(node.ctx, ast.Load):
            return node
        value = self.definitions[node.id]
        if not _is_literal(value):
            self.program.report(node, f"the compile-time value {value!r} cannot be used in run-time code")
            return node
        return _literal(value, node)

    def _evaluate(self, node: ast.expr) -> object:
        names = {name: getattr(builtins, name) for name in _COMPILE_TIME_BUILTINS.split()}
        names |= {"xrange": range, "long": int, "unicode": str}
        names |= zip(("UNAME_SYSNAME", "UNAME_NODENAME", "UNAME_RELEASE", "UNAME_VERSION", "UNAME_MACHINE"), os.uname(),
                     strict=True)
        try:
            code = compile(ast.Expression(_PlainLiterals().visit(node)), "", "eval", dont_inherit=True)
            return eval(code, {"__builtins__": names, **self.definitions})
        except Exception as error:
            raise Problem(node, f"error in a compile-time expression: {type(error).__name__}: {error}") from None


class _PlainLiterals(ast.NodeTransformer):
    def visit_CLiteral(self, node: nodes.CLiteral) -> ast.expr:
        return ast.copy_location(ast.Constant(node.value), node)


def _is_literal(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_literal, value))
    return value is None or value is ... or isinstance(value, int | float | complex | str | bytes)


def _literal(value: object, at: ast.expr) -> ast.expr:
    if isinstance(value, tuple):
        return ast.copy_location(ast.Tuple([_literal(item, at) for item in value], ast.Load()), at)
    return ast.copy_location(ast.Constant(value), at)  # type: ignore[arg-type]
