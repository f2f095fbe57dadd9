"""A source file's text, and what its leading comments ask for."""

from __future__ import annotations

import io
import re
import tokenize

from ..diagnostics import Diagnostic, SourceErrors
from ..interface import SourceFile


def encoding(data: bytes) -> str:
    # To Python, the directive `c_string_encoding=...` looks like an encoding declaration.
    return tokenize.detect_encoding(io.BytesIO(data.replace(b"c_string_encoding", b"")).readline)[0]


def decode(source: SourceFile) -> str:
    """The text as Python would read it: by its encoding declaration, and with "\\n" for every line ending."""
    try:
        return io.TextIOWrapper(io.BytesIO(source.data), encoding(source.data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"the file is not valid {error.encoding}: {error.reason}"
    except (SyntaxError, LookupError, UnicodeError) as error:
        line, message = 1, str(error)
    text = source.data.split(b"\n")[line - 1].decode(errors="replace")
    raise SourceErrors([Diagnostic(message, source.path, line, max(text.find("\ufffd"), 0), text)])


def header_directives(text: str) -> list[tuple[str, str, int]]:
    """(name, raw value, line) for each `# cython: name=value, ...` before the first line of code.

    An item with no `=` has the value "".
    """
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line and line[0] != "#":
            break
        label, _, items = line[1:].partition(":")
        if label.strip() == "cython":
            for item in re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", items):
                name, _, value = item.partition("=")
                if item.strip():
                    found.append((name.strip(), value.strip(), number))
    return found
