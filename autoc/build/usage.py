"""Which of autoc's own files made a build. A hit checks only those; see `Fingerprint` in autoc.job."""

import sys
from collections.abc import Iterable

from autoc.job import FINGERPRINT, PACKAGE_FOLDER


def loaded_sources() -> list[str]:
    """The files of autoc that this process has run."""
    paths = [getattr(module, "__file__", None) or "" for name, module in list(sys.modules.items())
             if name.startswith("autoc.")]
    return [path.removeprefix(f"{PACKAGE_FOLDER}/") for path in paths if path]


def usage_of(sources: Iterable[str]) -> bytes:
    """A manifest's record of the files that made it. The runtime's folder counts, as a new part renames the others."""
    used = {*sources, "runtime"}
    return bytes(name in used for name in FINGERPRINT.names.split(" "))
