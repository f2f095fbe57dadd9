"""What a miss needs to know of files and a hit does not: autoc's own sources, the C compiler, a pattern's matches."""

import os
import sys

from autoc.job import FINGERPRINT, PACKAGE_FOLDER, first_existing, is_installed_folder, state_of
from autoc_cache import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

BUILD_FOLDERS = ("build", "compiler", "runtime")  # the parts of autoc that builds depend on
_SUFFIXES = (".py", ".c", ".h", ".specs")


def stamps_of(paths: list[str]) -> list[float] | None:
    """When each of some files last changed; None if one is missing."""
    try:
        return [status.st_ctime for status in map(os.stat, paths)]
    except OSError:
        return None


def survey_autoc() -> tuple[str, str, list[float]]:
    """The digest of autoc's sources; the names of their folders and then their own; and the times of those watched."""
    files, folders = [], []
    for top in BUILD_FOLDERS:
        for folder, _, names in os.walk(f"{PACKAGE_FOLDER}/{top}"):
            place = folder.removeprefix(f"{PACKAGE_FOLDER}/")
            sources = [f"{place}/{name}" for name in names if name.endswith(_SUFFIXES) and " " not in name]
            files += sources
            folders += [place] * bool(sources)
    files.sort()
    folders.sort()
    # An installer replaces files, which their folder's time tells. Only in a checkout are they edited in place.
    watched = folders if is_installed_folder(PACKAGE_FOLDER) else folders + files
    times = stamps_of([f"{PACKAGE_FOLDER}/{name}" for name in watched]) or [-1.0] * len(watched)
    return key_of([(name, state_of(f"{PACKAGE_FOLDER}/{name}")) for name in files]), " ".join(folders + files), times


def loaded_sources() -> list[str]:
    """The files of autoc that this process has run."""
    paths = [getattr(module, "__file__", None) or "" for name, module in list(sys.modules.items())
             if name.startswith("autoc.")]
    return [path.removeprefix(f"{PACKAGE_FOLDER}/") for path in paths if path]


def usage_of(sources: "Iterable[str]") -> bytes:
    """A manifest's record of the files that made it. The runtime's folder counts, as a new part renames the others."""
    used = {*sources, "runtime"}
    return bytes(name in used for name in FINGERPRINT.names.split(" "))


def toolchain_stamp() -> str:
    """Changes when a C compiler is chosen, installed or upgraded."""
    command = os.environ.get("CC", "")
    names = [word.strip("'\"") for word in command.split()] or ["cc", "gcc", "clang"]
    programs = [name if "/" in name else first_existing(os.get_exec_path(), name) for name in names]
    return key_of(command, [stamps_of([program]) for program in programs if program])


def state_of_matches(folder: str, pattern: str) -> str:
    import glob

    names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    return key_of([(name, state_of(os.path.join(folder, name))) for name in names])
