"""The shipped .pxd files are long, and a module uses a few lines of them. The other lines are not even parsed.

A one-line declaration of an external function or variable is set aside until some file mentions its name.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics.symbols import Namespace

_WORDS = re.compile(rb"\w+").findall
_DECLARATION = re.compile(
    rb'    (?!ctypedef |cp?def |cppclass )\w[\w* ]*[ *](\w+)(?: "\w+")?(?:\([^()]*\)[^():]*)?(?: +#.*)?').fullmatch


class _Line(NamedTuple):
    namespace: Namespace
    source: SourceFile
    number: int
    block: bytes  # an extern block of its own


Wake = Callable[[Namespace, SourceFile, bytes, int], None]  # also gets the text to declare, and its first line


class Dormant:
    def __init__(self) -> None:
        self._unscanned: list[bytes] = []
        self._mentioned: set[bytes] = set()
        self._lines: dict[bytes, list[_Line]] = {}
        self.watchers: list[Callable[[], None]] = []  # each declares what new files mention of a C header

    def note(self, text: bytes) -> None:
        """Any word in the text may be a name that is needed."""
        self._unscanned.append(text)

    def _scan(self) -> None:
        while self._unscanned:
            self._mentioned.update(_WORDS(self._unscanned.pop()))

    def set_aside(self, namespace: Namespace, source: SourceFile) -> bytes:
        """The text, with blank lines for the declarations that are not needed so far."""
        self._scan()
        lines = source.data.split(b"\n")
        opening, quoted, filler = b"", False, b""
        for index, line in enumerate(lines):
            if line.count(b'"""') == 1:
                quoted = not quoted
            elif quoted or not line:
                continue
            elif line[0] not in b" #":
                opening = b"cdef extern from *" + b" nogil" * line.endswith(b"nogil:") + b":\n"
                # A C++ name may have overloads on other lines.
                opening *= line.startswith(b"cdef extern from") and b" namespace " not in line
                filler = b"    pass"
            elif opening and (found := _DECLARATION(line)) and found[1] not in self._mentioned:
                self._lines.setdefault(found[1], []).append(_Line(namespace, source, index + 1, opening + line))
                lines[index], filler = filler, b""
        return b"\n".join(lines)

    def wake(self, declare: Wake) -> None:
        """Declare what has been mentioned since it was set aside, as far as its file has been declared."""
        for watcher in self.watchers:
            watcher()
        if not self._lines:
            return
        self._scan()
        for name in sorted(self._lines.keys() & self._mentioned):
            lines = self._lines.pop(name)
            for line in lines:
                if line.namespace.complete:
                    declare(line.namespace, line.source, line.block, line.number - 1)
                    line.namespace.share(name.decode())
                else:
                    self._lines.setdefault(name, []).append(line)
