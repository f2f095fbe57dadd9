"""What the compiler is told about a C header. Reading one takes a toolchain, so that is the caller's job."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class HeaderError(ValueError):
    """The header cannot be read at all."""


class Declaration(NamedTuple):
    name: str
    text: str  # one statement of an extern block; empty if the name is built in, or one of `needs` declares it
    needs: tuple[str, ...] = ()
    fault: str = ""  # why it has no translation
    symbol: str = ""  # what the linker calls a function or variable
    spellings: tuple[str, ...] = ()  # the C names of a struct or union


class Header(Protocol):
    names: set[str]  # all that C code sees after including it
    own: list[str]  # those of the library itself, and not of the C library
    fault: str  # its first error, if it has one
    version: str  # changes when it is edited

    def declarations(self, names: Iterable[str]) -> list[Declaration]:
        """Those of the names that it has, and all that they need, in an order in which they can be declared."""
