"""Which source line each line of a function's C comes from: for `#line` directives, and for the annotated source."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from autoc.compiler.emit import functions
from autoc.compiler.emit.bodies import Body
from autoc.compiler.ir.ops import Block, Function, Op, Terminator
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.program import LINES_PER_FILE, Program

_MARK = "\0"


class _MarkingBody(Body):
    """Puts a mark before the C of each op."""

    def _mark(self, op: Op) -> None:
        if op.site.line:  # a release has none, and goes with the op before it
            self.lines.append(f"{_MARK}{op.site.line}")

    def _op(self, op: Op) -> None:
        self._mark(op)
        super()._op(op)

    def _terminator(self, op: Terminator, following: Block | None) -> None:
        self._mark(op)
        super()._terminator(op, following)

    def _ways_out(self) -> list[str]:
        return [f"{_MARK}0", *super()._ways_out()]


def first_line(function: Function) -> int:
    if function.scope:
        return int(getattr(function.scope.node, "lineno", 1))
    return min((op.site.line for op in function.ops() if op.site.line), default=1)


def placed_lines(function: Function) -> Iterator[tuple[int, str]]:
    """(line as in the syntax tree, C) for its definition. What no op accounts for goes with its first line."""
    line = first = first_line(function)
    for text in functions.definition(function, _MarkingBody):
        if text.startswith(_MARK):
            line = int(text[1:]) or first
        elif text:
            yield line, text


def name_under(root: str, path: str) -> str:
    """A library outlives a move of its sources, so it names them from the folder that holds the top-level package."""
    return f"./{os.path.relpath(path, root)}" if path.startswith(f"{root}/") else path


def with_directives(program: Program, lines: Iterable[tuple[int, str]]) -> str:
    assert program.request.debug_root is not None
    names = [c_string(os.fsencode(name_under(program.request.debug_root, file.path))) for file in program.files]
    placed = [f"#line {line % LINES_PER_FILE or 1} {names[line // LINES_PER_FILE]}\n{part}"
              for line, text in lines for part in text.split("\n")]
    return "\n".join([*placed, '#line 1 "<generated>"'])
