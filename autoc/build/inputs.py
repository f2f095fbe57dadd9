"""Recording what a build reads, in terms that `Job.replay` can repeat in a moved checkout.

A path that was derived from the source's folder, or from an entry of sys.path, is spelled `that folder/./the rest`.
The C compiler keeps the spelling in the headers that it reports, so each can be traced back to its anchor.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from autoc.compiler.interface import SourceFile
from autoc.job import (
    AS_WRITTEN,
    IN_FOLDER,
    MAIN_SOURCE,
    ON_PATH,
    OWN_DECLARATIONS,
    PATTERN,
    SEARCHED,
    Job,
    state_of,
    state_of_matches,
)
from autoc_cache import digest, read_file

if TYPE_CHECKING:
    from autoc.job import Input, Place

MARK = "/./"


def in_folder(job: Job, name: str) -> str:
    return f"{job.folder}{MARK}{name}"


def anchored(job: Job, path: str) -> str:
    """The marked spelling of an absolute path that was computed rather than written down."""
    path = os.path.abspath(path)
    entries = [os.path.abspath(entry) for entry in job.sys_path]
    # An entry that holds the source too says nothing about which of the two the path follows.
    holders = [entry for entry in entries if _is_inside(path, entry) and not _is_inside(job.folder, entry)]
    if holders:
        holder = max(holders, key=len)
        return f"{holder}{MARK}{os.path.relpath(path, holder)}"
    if os.path.commonpath([path, job.folder]) in ("/", "/usr", "/opt"):
        return path
    return in_folder(job, os.path.relpath(path, job.folder))


def place_of(job: Job, path: str) -> Place:
    if path.startswith(job.folder + MARK):
        return IN_FOLDER, path.removeprefix(job.folder + MARK)
    head, mark, rest = path.partition(MARK)
    if mark and head in map(os.path.abspath, job.sys_path):
        found = job.locate(ON_PATH, rest)
        if found is None or os.path.abspath(found) == os.path.abspath(path):
            return ON_PATH, rest
    return AS_WRITTEN, path


def _is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


class Inputs:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.records: list[Input] = []
        self.paths: list[str] = []
        self.include_dirs: list[Place] = []
        self.found: list[SourceFile] = []
        self._index_of = {job.path: MAIN_SOURCE}
        self._answers: dict[tuple[str, str | None], SourceFile | None] = {}

    def add(self, record: Input, path: str | None) -> None:
        if record not in self.records:
            self.records.append(record)
            self.paths.append(path or "")

    def note(self, path: str) -> bool:
        """Depend on a file or folder, or on its absence. Returns whether it exists."""
        state = state_of(path)
        self.add((*place_of(self.job, path), None, state), path)
        return state is not None

    def note_pattern(self, pattern: str) -> None:
        self.add((PATTERN, pattern, None, state_of_matches(self.job.folder, pattern)), None)

    def pin(self, folder: str) -> str:
        """The absolute path of a folder that the library will remember, so that a moved checkout needs a new one."""
        if folder.startswith("$ORIGIN"):
            return folder
        absolute = os.path.abspath(folder)
        self.add((*place_of(self.job, folder), None, absolute), folder)
        return absolute

    def read(self, path: str) -> bytes | None:
        """A file's content, recorded by the very bytes that are returned."""
        data = read_file(path) if os.path.isfile(path) else None
        self.add((*place_of(self.job, path), None, state_of(path) if data is None else digest(data)), path)
        return data

    def find(self, name: str, beside: str | None) -> SourceFile | None:
        """The compiler's `find`. Asking twice gives the same answer, even if the file is being edited."""
        if (name, beside) not in self._answers:
            self._answers[name, beside] = self._find(name, beside)
        return self._answers[name, beside]

    def _find(self, name: str, beside: str | None) -> SourceFile | None:
        path = self.job.search(name, beside, self.include_dirs)
        index = None if beside is None else self._index_of[beside]
        if path is None or not os.path.isfile(path):
            self.add((SEARCHED, name, index, state_of(path)), path)
            return None
        file = SourceFile(os.path.abspath(path), read_file(path))
        record = (SEARCHED, name, index, digest(file.data))
        self.add(record, path)
        self._index_of.setdefault(file.path, self.records.index(record))
        self.found.append(file)
        return file

    def source_reference(self, path: str) -> int:
        """How a manifest names one of the files that the compiler read."""
        if path not in self._index_of:  # one of autoc's own declarations, which the compiler may open for itself
            self.find(path.removeprefix(f"{OWN_DECLARATIONS}/"), None)
        return self._index_of.get(path, MAIN_SOURCE)
