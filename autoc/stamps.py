"""When autoc's own sources and the C compiler last changed. A miss needs this, and a hit does not."""

import os

from autoc_cache import key_of

BUILD_FOLDERS = ("build", "compiler", "runtime")  # the parts of autoc that builds depend on
_SUFFIXES = (".py", ".c", ".h", ".specs")


def stamps_of(paths: list[str]) -> list[float] | None:
    """When each of some files last changed; None if one is missing."""
    try:
        return [status.st_ctime for status in map(os.stat, paths)]
    except OSError:
        return None


def survey_autoc(root: str, is_installed: bool) -> tuple[list[str], list[str], list[float]]:
    """The names of the folders that have autoc's sources, those of the sources, and the times of those watched."""
    files, folders = [], []
    for top in BUILD_FOLDERS:
        for folder, _, names in os.walk(f"{root}/{top}"):
            place = folder.removeprefix(f"{root}/")
            sources = [f"{place}/{name}" for name in names if name.endswith(_SUFFIXES) and " " not in name]
            files += sources
            folders += [place] * bool(sources)
    files.sort()
    folders.sort()
    # An installer replaces files, which their folder's time tells. Only in a checkout are they edited in place.
    watched = folders if is_installed else folders + files
    return folders, files, stamps_of([f"{root}/{name}" for name in watched]) or [-1.0] * len(watched)


def toolchain_stamp() -> str:
    """Changes when a C compiler is chosen, installed or upgraded."""
    command = os.environ.get("CC", "")

    def stamp(name: str) -> list[float] | None:
        return next(filter(None, (stamps_of([os.path.join(folder, name)]) for folder in os.get_exec_path())), None)

    names = [word.strip("'\"") for word in command.split()] or ["cc", "gcc", "clang"]
    return key_of(command, [stamps_of([name]) if "/" in name else stamp(name) for name in names])
