"""The source line behind a line of generated C. Builds do not record it, so a failed one translates again."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from autoc.build.inputs import Inputs
from autoc.build.translator import request_for
from autoc.compiler import driver
from autoc.compiler.diagnostics import SourceErrors
from autoc.job import Job
from autoc_cache import Store

_DIRECTIVE = re.compile(r'#line (\d+) (".*")')
_CONTEXT = 50  # lines that tell equal statements apart
Origin = tuple[str, int]


def _placed(unit: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    place = None
    for text in unit.split("\n"):
        if directive := _DIRECTIVE.fullmatch(text):
            place = None if directive[2] == '"<generated>"' else directive
        elif text.strip():
            yield text.strip(), place


def origin_of(lines: list[str], job: Job, store: Store) -> Origin | None:
    """Of the last of these lines, with which a unit starts. The second translation may be split differently."""
    try:
        units = driver.translate(request_for(job, Inputs(job), store)[0]._replace(debug_root=job.root)).units
    except (SourceErrors, OSError):  # a file has changed meanwhile
        return None
    wanted = [text.strip() for text in reversed(lines) if text.strip()][:_CONTEXT]
    placed = [each for unit in units for each in _placed(unit)]

    def agreement(index: int) -> int:
        return sum(ours == text for ours, (text, _) in zip(wanted, placed[index::-1], strict=False))

    equal = [index for index, (text, _) in enumerate(placed) if [text] == wanted[:1]]
    place = placed[max(equal, key=agreement)][1] if equal else None
    if place is None:
        return None
    return os.path.normpath(os.path.join(job.root, os.fsdecode(ast.literal_eval(f"b{place[2]}")))), int(place[1])
