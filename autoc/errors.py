"""How a failed build is shown: each fault as file, line, source text and caret."""

from collections.abc import Iterable, Sequence
from unicodedata import combining, east_asian_width

from autoc.compiler.diagnostics import Diagnostic


class CompileError(ImportError):
    """A module could not be built. `file`, `line`, `column` (from 0) and `text` place the first fault, where known."""

    __module__ = "autoc"

    diagnostics: Sequence[Diagnostic] = ()
    file: str | None = None
    line: int | None = None
    column: int | None = None
    text: str | None = None


def compile_error(module: str, path: str, diagnostics: Iterable[Diagnostic]) -> CompileError:
    faults = list(diagnostics)
    error = CompileError("\n".join(map(render, faults)), name=module, path=path)
    error.diagnostics = faults
    error.file = faults[0].path
    if faults[0].line:
        error.line, error.column, error.text = faults[0].line, faults[0].column, faults[0].text
    return error


def render(fault: Diagnostic) -> str:
    """Line 0 means the file as a whole."""
    if not fault.line:
        return f"{fault.path}: {fault.message}"
    heading = f"{fault.path}:{fault.line}:{fault.column + 1}: {fault.message}"
    text = fault.text.rstrip()
    if not text:
        return heading
    return f"{heading}\n    {text}\n    {''.join(map(_blank, text[: fault.column]))}^"


def _blank(character: str) -> str:
    """White space as wide as the character."""
    if character == "\t":
        return character
    return "" if combining(character) else "  " if east_asian_width(character) in "WF" else " "
