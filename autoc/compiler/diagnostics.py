"""Faults in the user's source, as values."""

from __future__ import annotations

from typing import NamedTuple


class Diagnostic(NamedTuple):
    message: str
    path: str
    line: int  # from 1
    column: int  # in characters, from 0
    text: str  # the source line


class SourceErrors(Exception):
    """Everything that is wrong with a module, in source order."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__("\n".join(f"{d.path}:{d.line}: {d.message}" for d in diagnostics))
        self.diagnostics = diagnostics
