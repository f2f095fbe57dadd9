"""A header's declarations, from the cache if they are there. Only the names that somebody asks for are translated."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from autoc.build.headers.survey import Survey
from autoc.build.inputs import in_folder, place_of
from autoc.build.toolchain import Toolchain
from autoc.compiler.header_interface import Declaration, HeaderError
from autoc.job import FINGERPRINT, INSTALLED, state_of
from autoc_cache import Store, key_of

if TYPE_CHECKING:
    from autoc.build.headers.translate import Translator
    from autoc.build.settings import Settings

ATTEMPTS = 4
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?!error)(?:include[ \t]*(<.*?>|\".*?\"))?(?:.*\\\n)*.*", re.M)


class Header:
    """See `autoc.compiler.header_interface.Header`."""

    def __init__(self, store: Store, arch: str, name: str, before: str, options: list[str]) -> None:
        self.store = store
        self.name = name
        toolchain = Toolchain(store, arch)
        for _ in range(ATTEMPTS):
            self.survey = survey = Survey(toolchain, name, before, options)
            python = tuple(f"{folder}/" for folder in toolchain.python_headers)
            self.states = {path: state_of(path) for path, system in survey.is_system.items() if (
                os.path.realpath(path) in survey.own_files if system else not path.startswith(python))}
            if survey.is_current():
                break
        else:
            raise HeaderError(f"the header {name} keeps changing")
        self.version = key_of(list(self.states.values()))
        self._key = key_of("header", survey.key, FINGERPRINT.exact(store))
        self._translator: Translator | None = None
        self._known: dict[str, Any] = store.recall(self._key) or self._survey_names()
        self.names: set[str] = self._known["names"]
        self.own: list[str] = self._known["own"]
        self.fault: str = self._known["fault"]

    def _open(self) -> Translator:
        if self._translator is None:
            try:
                from autoc.build.headers.translate import Translator
            except ModuleNotFoundError as error:
                if error.name != "clang":
                    raise
                raise HeaderError(f"reading {self.name} needs libclang: pip install 'autoc[headers]'") from None
            self._translator = Translator(self.survey)
        return self._translator

    def _survey_names(self) -> dict[str, Any]:
        translator = self._open()
        return {"names": translator.names(), "own": translator.own_names(), "fault": translator.first_fault(),
                "asked": set(), "declarations": []}

    def declarations(self, names: Iterable[str]) -> list[Declaration]:
        known, wanted = self._known, [name for name in names if name in self.names]
        if not known["asked"].issuperset(wanted):
            known["asked"].update(wanted)
            known["declarations"] = list(map(tuple, self._open().translate(known["asked"])))
            if self.survey.is_current():
                self.store.remember(self._key, known)
        by_name = {fields[0]: Declaration(*fields) for fields in known["declarations"]}
        needed = set(wanted)
        while wanted:
            more = set(by_name[wanted.pop()].needs) - needed
            needed |= more
            wanted += more
        return [declaration for name, declaration in by_name.items() if name in needed]


def read_for_module(store: Store, settings: Settings, name: str, beside: str, earlier: list[str]) -> Header:
    """The compiler's `read_header`. The files that the header consists of become inputs of the build."""
    job, lists = settings.job, settings.lists
    settings.read_after_translating([(name, beside, 0)], [])
    options = [
        *(f"-I{folder}" for folder in [in_folder(job, "."), *lists["include_dirs"]]),
        *(f"-D{macro}" for macro in lists["define_macros"]),
        *(f"-U{macro}" for macro in lists["undef_macros"]),
        *lists["extra_compile_args"],
    ]
    header = Header(store, job.arch, name, _context(earlier, settings), options)
    settings.headers.append(name.strip("<>"))
    for path, state in header.states.items():
        place = (INSTALLED, path) if header.survey.is_system[path] else place_of(job, path)
        settings.inputs.add((*place, None, state), path)
    return header


def _context(earlier: list[str], settings: Settings) -> str:
    """The directives of the module's C that come before the header, less the includes that may be C++."""
    lines = []
    for directive in _DIRECTIVE.finditer("\n".join(earlier)):
        if not (included := directive[1]):
            lines.append(directive[0])
        elif settings.language == "c" or included[1:-1] in settings.headers:
            lines.append(f"#if __has_include({included})\n#include {included}\n#endif")  # its folder may come later
    return "\n".join(lines)
