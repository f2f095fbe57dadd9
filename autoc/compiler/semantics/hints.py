"""What to suggest for a name that is not known. This runs only once there is an error."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from autoc.compiler.semantics.files import OWN_DECLARATIONS


def for_name(name: str, known: Iterable[str]) -> str:
    """The end of an error message: a cimport that would declare the name, a similar name, or nothing."""
    import difflib

    if module := _shipped_module_with(name):
        return f"; add 'from {module} cimport {name}'"
    similar = difflib.get_close_matches(name, list(known), 1, 0.8)
    return f"; did you mean '{similar[0]}'?" if similar and similar[0] != name else ""


def _shipped_module_with(name: str) -> str | None:
    word = re.escape(name)
    declares = re.compile(rf"^    (?:ctypedef [\w* ]*\b{word}:?$|\w[\w* ]*[ *]{word}\()", re.M).search
    for package in ("libc", "cpython", "posix"):
        for file_name in sorted(os.listdir(os.path.join(OWN_DECLARATIONS, package))):
            with open(os.path.join(OWN_DECLARATIONS, package, file_name), encoding="utf-8") as file:
                if declares(file.read()):
                    return f"{package}.{file_name.removesuffix('.pxd')}"
    return None
