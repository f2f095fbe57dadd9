"""What a C++ module's precompiled header holds besides the runtime's: the standard headers that the module starts with.

Parsing them is most of g++'s time for a small module. The module still includes them, which then costs nothing.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

_STANDARD = re.compile(r'#include (?:<(\w+)>|"(cpp\.h)")').fullmatch
# Lines that mean nothing to those headers.
_GENERATED = ('#include "autoc.h"', "#pragma GCC diagnostic", "extern __attribute__", "#define _")
_SHARED_OPTIONS = ("-std=", "-f", "-O", "-m", "-pthread")


class Prelude(NamedTuple):
    includes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # the module's own that a precompiled header must share, or g++ ignores it


def prelude_of(unit: str, settings: dict[str, list[str]], folder: str) -> Prelude:
    """It ends at the first C of the user's, which may define macros that change what follows."""
    includes = set()
    for line in unit.split("\n"):
        found = _STANDARD(line)
        if not (found or line.startswith(_GENERATED)) or (found and found[1] and any(
                os.path.isfile(os.path.join(each, found[1])) for each in (folder, *settings["include_dirs"]))):
            break
        includes |= {line} if found else set()
    options = [word for word in settings["extra_compile_args"] if word.startswith(_SHARED_OPTIONS)]
    return Prelude(tuple(sorted(includes)), tuple(options))
