"""What a miss needs to know of files and a hit does not: autoc's own sources, the C compiler, a pattern's matches."""

import os
import sys

from autoc.job import PACKAGE_FOLDER, first_existing, is_installed_folder, stamps_of, state_of
from autoc_cache import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

BUILD_FOLDERS = ("build", "compiler", "runtime")  # the parts of autoc that builds depend on


def survey_autoc() -> tuple[str, dict[str, float]]:
    """The digest of autoc's sources, and the times of the files and folders that must change before it can."""
    times: dict[str, float] = {}
    contents = []
    for top in BUILD_FOLDERS:
        for folder, subfolders, names in os.walk(f"{PACKAGE_FOLDER}/{top}"):
            subfolders[:] = set(subfolders) - {"__pycache__"}
            place = folder.removeprefix(f"{PACKAGE_FOLDER}/")
            files = [f"{place}/{name}" for name in names if name.endswith((".py", ".c", ".h"))]
            # An installer replaces files, which their folder's time tells. Only in a checkout are they edited in place.
            watched = [place] if is_installed_folder(folder) else [place, *files]
            times.update(zip(watched, stamps_of(watched) or [0.0] * len(watched)))
            contents += [(name, state_of(f"{PACKAGE_FOLDER}/{name}")) for name in files]
    return key_of(sorted(contents)), times


def loaded_sources() -> list[str]:
    """The files of autoc that this process has run."""
    paths = [getattr(module, "__file__", None) or "" for name, module in list(sys.modules.items())
             if name.startswith("autoc.")]
    return [path.removeprefix(f"{PACKAGE_FOLDER}/") for path in paths if path]


def with_folders(files: "Iterable[str]") -> str:
    """A manifest's list of autoc's own files."""
    names = set(files)
    return " ".join(sorted(names | {name.rpartition("/")[0] for name in names}))


def toolchain_stamp() -> str:
    """Changes when a C compiler is chosen, installed or upgraded."""
    command = os.environ.get("CC", "")
    names = [word.strip("'\"") for word in command.split()] or ["cc", "gcc", "clang"]
    programs = [name if "/" in name else first_existing(os.get_exec_path(), name) for name in names]
    return key_of(command, [stamps_of([os.path.abspath(program)]) for program in programs if program])


def state_of_matches(folder: str, pattern: str) -> str:
    import glob

    names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    return key_of([(name, state_of(os.path.join(folder, name))) for name in names])
