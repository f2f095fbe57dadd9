"""All that is known about the module being compiled, shared by every stage.

A node's line number also says which file it is in (see `LINES_PER_FILE`), so any stage can report any node.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.semantics.dormant import Dormant
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Namespace
from autoc.compiler.semantics.types import CTuple, Extension, Struct, Type
from autoc.compiler.syntax.source import decode

if TYPE_CHECKING:
    from types import TracebackType

    from autoc.compiler.semantics.cpp_classes import ClassDeclaration
    from autoc.compiler.semantics.cpp_define import DefinedClass
    from autoc.compiler.semantics.fused import Family

LINES_PER_FILE = 1 << 22


class Problem(Exception):
    """A fault in the source, or a construct that we cannot compile. Without a node, it is the current statement's."""

    def __init__(self, node: ast.AST | None, message: str) -> None:
        super().__init__(message)
        self.node, self.message = node, message


def unsupported(node: ast.AST | None, what: str) -> Problem:
    return Problem(node, f"{what} not supported yet")


def position(node: ast.AST) -> tuple[int, int]:
    """The index of the node's file, and its line there."""
    return divmod(getattr(node, "lineno", 1), LINES_PER_FILE)


def c_identifier(name: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else "_" for c in name)


def is_generated(c_name: str) -> bool:
    """Whether `Program.c_name` made this name of a function or variable, and not the user."""
    return c_name.startswith(("_f", "_g")) and c_name[2:].partition("_")[0].isdigit()


class Program:
    def __init__(self, request: Request, directives: dict[str, object]) -> None:
        self.request = request
        self.pure = request.source.path.endswith(".py")  # so only the `cython` module and a .pxd can declare C
        self.files: list[SourceFile] = [request.source]
        self.namespace = Namespace(request.module, directives, request.is_package)
        self.problems: dict[tuple[int, int, int, str], None] = {}
        self.reports = 0  # how many problems were found, counting those found again
        self.pxds: dict[str, Namespace] = {}
        self.cimported: list[str] = []  # the user's modules, each after those that it cimports
        self.prelude: list[ast.stmt] = []  # what declarations add to the start of the module's body
        self.dormant = Dormant()
        self.fused: dict[str, dict[Extension | Namespace, Family]] = {}  # by name and home; a `def` has no Family
        self.imports: list[str] = []
        self.externs: list[tuple[str, str, int]] = []
        # By the (file, line, column) of each fork: its function, and what keeps it from running in parallel, or "".
        self.forks: dict[tuple[int, int, int], tuple[str, str]] = {}
        self.unusable: dict[str, str] = {}  # names of C headers that have no translation, and why
        self.lost_names: set[str] = set()  # those of cimports that failed, whose uses are no faults of their own
        self.kernels: list[str] = []  # the C of the functions that run without the GIL, a unit of its own
        # What the C file must declare.
        self.preamble: list[str] = []  # #include lines and verbatim C
        self.typeless_c: set[str] = set()  # those of them that are there only for functions and variables
        self.foreign_c = False  # some of that may keep state in each C file that has it
        self.enums: list[str] = []
        self.structs: list[Struct] = []
        self.extensions: list[Extension] = []
        self.globals: list[CGlobal] = []
        self.functions: list[CFunction] = []
        self.foreign_globals: list[tuple[str, str, CGlobal]] = []  # module, pointer's C name, variable
        self.exported_globals: list[CGlobal] = []
        self.python_enums: dict[ast.AST, list[CGlobal]] = {}  # the items of each `cpdef enum`
        self.cpp_uses: dict[ast.AST, None] = {}  # what cannot be compiled as C
        self.own_classes: list[ClassDeclaration] = []
        self.defined_classes: list[DefinedClass] = []
        self.knows_cpp = False  # a class or an overload has been declared, so expressions may be C++
        self._names: dict[tuple[str, str], int] = {}

    def c_name(self, kind: str, name: str = "") -> str:
        """A new C identifier, which cannot clash with a header's. Edits elsewhere in the module leave it the same."""
        identifier = c_identifier(name).rstrip("_") or "x" * bool(name)
        # Callers add suffixes, so `f` and `f_body` must not get the same number.
        key = kind, identifier.lstrip("_").partition("_")[0]
        self._names[key] = self._names.get(key, 0) + 1
        return f"_{kind}{self._names[key]}_{identifier}".rstrip("_")

    def note_extern(self, name: str, node: ast.AST) -> None:
        """Say where the source has something that the C compiler or the linker may complain of."""
        file, line = position(node)
        self.externs.append((name, self.files[file].path, line))

    def need_cpp(self, node: ast.AST | None) -> None:
        if node is not None and hasattr(node, "lineno"):
            self.cpp_uses[node] = None

    def need_header(self, name: str) -> None:
        if (line := f"#include {name}") not in self.preamble:
            self.preamble.append(line)

    def ctuple(self, items: list[Type]) -> CTuple:
        for known in self.structs:
            if isinstance(known, CTuple) and len(known.items) == len(items) and all(
                    a.same(b) for a, b in zip(known.items, items, strict=True)):
                return known
        made = CTuple([item.qualified(False) for item in items], f"struct {self.c_name('s', 'tuple')}")
        self.structs.append(made)
        return made

    def report(self, node: ast.AST, message: str) -> None:
        self.reports += 1
        subject, is_unknown, _ = message.partition("' is not ")
        if is_unknown and self.problems and subject[1:].partition(".")[0] in self.lost_names:
            return
        message = next((reason for name, reason in self.unusable.items()
                        if f"'{name}'" in message or f".{name}'" in message), message)
        self.problems[*position(node), getattr(node, "col_offset", 0), message] = None

    def reporting(self, node: ast.AST) -> _Reporting:
        """A context that records a Problem and goes on, so that one run finds them all."""
        return _Reporting(self, node)

    def _is_cimported(self, file: int) -> bool:
        """The faults of such a file come first, as they cause others."""
        stem, _, suffix = self.files[file].path.rpartition(".")
        return suffix == "pxd" and stem != self.request.source.path.rpartition(".")[0]

    def raise_problems(self) -> None:
        if self.cpp_uses and not self.problems and not self.request.is_cpp():
            self.report(min(self.cpp_uses, key=position), "this needs '# distutils: language = c++' at the top")
        if not self.problems:
            return
        lines = {file: decode(self.files[file]).split("\n") for file in {problem[0] for problem in self.problems}}
        diagnostics = []
        for file, line, offset, message in sorted(self.problems, key=lambda at: (not self._is_cimported(at[0]), at)):
            text = "".join(lines[file][line - 1:line])
            column = len(text.encode()[:offset].decode(errors="ignore"))
            diagnostics.append(Diagnostic(message, self.files[file].path, line, column, text))
        raise SourceErrors(diagnostics)


class _Reporting:
    def __init__(self, program: Program, node: ast.AST) -> None:
        self.program, self.node = program, node

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if isinstance(error, Problem):
            self.program.report(error.node or self.node, error.message)
        return isinstance(error, Problem)
