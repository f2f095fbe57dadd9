"""The runtime as cache entries: a precompiled header, and a shared library for each group of parts that is needed.

A library's soname depends on its source alone, so the dynamic loader keeps one copy per process, whichever flags each
module was built with. They do not link to each other, since they call each other in cycles. Instead a module lists
every one that it needs, directly or not, and the loader resolves them all at once.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence

from autoc.build.symbols import call_only_python
from autoc.build.toolchain import RUNTIME_FOLDER, Toolchain, thrift
from autoc.job import state_of
from autoc.stamps import stamps_of
from autoc_cache import Store, key_of, read_file
from autoc_cache.locks import lock

HEADER = "autoc.h"
# Parts that are nearly always used together are one C unit and one library: each unit costs a start of the compiler,
# and each library a check and a load at every import. So their static names must differ. Any other part
# is a group by itself.
GROUPS = {
    "core": ("call", "convert", "error", "function", "globals", "linkage", "module", "operator", "poll", "profile"),
    "objects": ("attribute", "compare", "dicts", "import", "inquiry", "item", "known", "lookup", "number", "text"),
    "builtins": ("builtins", "lists", "sums", "unicode"),
    "extension": ("extension", "fields"),
    "memobject": ("memarray", "memitem", "memobject"),
    "quick": ("quick", "shapes"),
    "record": ("instance", "record"),
    "standard": ("callables", "standard", "walk"),
}
FULLY_OPTIMISED = ("memview", "prange", "quick", "sort")  # see autoc_effort.h
_SHORT_COMBINING = "--param=max-combine-insns=2"  # gcc ignores it in a pragma
_SILENCED_IN_HEADER = "-Wno-unused-parameter", "-Wno-missing-field-initializers"  # gcc forgets precompiled pragmas


def group_of(part: str) -> str:
    return next((group for group, parts in GROUPS.items() if part in parts), part)


def parts_of(group: str) -> tuple[str, ...]:
    return GROUPS.get(group, (group,))


class Disturbed(Exception):
    """Something changed under the build, which must start again."""


class Runtime:
    def __init__(self, store: Store, toolchain: Toolchain, scratch: str, thrifty: bool = False) -> None:
        """Unless `thrifty`, libraries are built with full effort, and replace those that were not."""
        self.thrifty = thrifty
        self.store = store
        self.toolchain = toolchain
        self.scratch = scratch
        self.sources = [f"{RUNTIME_FOLDER}/{name}" for name in _source_names()]
        self.stamps = stamps_of(self.sources)
        self.headers, self.parts = _read_sources()
        self.variant = key_of(toolchain.flags("c", for_runtime=True), toolchain.target(), os.environ.get("LDFLAGS"))
        self.precompiled: dict[str, str] = {}  # language -> name in the store
        self.fresh: set[str] = set()  # those that this process has made

    def header_flags(self, language: str, includes: Sequence[str] = (), options: Sequence[str] = ()) -> list[str]:
        """Flags that find the precompiled header, which is built if need be. See `check_header`.

        The first call for a language may add #include lines to it, and options to compile it with.
        """
        if language not in self.precompiled:
            self.precompiled[language] = self._precompile(language, includes, options)
        return ["-iquote", os.path.dirname(self.store.path(self.precompiled[language])), *_SILENCED_IN_HEADER]

    def _precompile(self, language: str, includes: Sequence[str], options: Sequence[str]) -> str:
        store, toolchain = self.store, self.toolchain
        flags = [*toolchain.flags(language, for_runtime=True), *options]
        key = key_of("header", self.headers, RUNTIME_FOLDER, flags, includes, toolchain.target(),
                     toolchain.identity(language))
        name = f"{key}/{HEADER}.gch"

        def is_stored() -> bool:
            store.touch(key)
            return bool(store.manifests(key)) and os.path.exists(store.path(name))

        if not is_stored():
            with lock(store, key):
                if not is_stored():
                    source, output = f"{RUNTIME_FOLDER}/{HEADER}", f"{self.scratch}/{language}.gch"
                    if includes:
                        with open(stub := f"{self.scratch}/prelude.h", "wb") as file:
                            file.write(os.fsencode("\n".join([f'#include "{source}"', *includes, ""])))
                        source = stub
                    toolchain.compile(language, [*flags, "-x", f"{language}-header"], source, output)
                    self.check_sources()
                    store.move_in(name, output)
                    store.replace(key, [{"files": [name], "runtime": HEADER}])
                    self.fresh.add(name)
        return name

    def check_header(self) -> None:
        """The header is big, so it is checked while the compiler is already using it, before anything is stored."""
        for name in set(self.precompiled.values()) - self.fresh:
            if self.store.get(name) is None:
                if os.path.exists(self.store.path(name)):
                    os.unlink(self.store.path(name))
                raise Disturbed("the precompiled header is damaged")

    def check_sources(self) -> None:
        if stamps_of(self.sources) != self.stamps and _read_sources() != (self.headers, self.parts):
            raise Disturbed("autoc's runtime is being edited")

    def parts_named_in(self, object_code: bytes) -> set[str]:
        return {match.decode() for match in re.findall(rb"ac_([a-z]+)_", object_code)} & self.parts.keys()

    def source_size(self, group: str) -> int:
        return sum(os.path.getsize(f"{RUNTIME_FOLDER}/{part}.c") for part in parts_of(group))

    def sources_of(self, groups: Iterable[str]) -> list[str]:
        """The files that some groups are made from, by their names in autoc's folder."""
        own = {f"{part}.c" for group in groups for part in parts_of(group)}
        return [f"runtime/{name}" for name in _source_names() if name in own or not _is_part(name)]

    def library_of(self, group: str) -> str:
        """A group's name in the store."""
        version = key_of(self.headers, *map(self.parts.get, parts_of(group)))
        return f"{self.variant}/libautoc-{group}-{version}.so"

    def stored(self, group: str) -> list[str] | None:
        """The parts that a group calls, or None unless its library is in the store."""
        name = self.library_of(group)
        self.store.touch(key_of(name))  # first, so that `clean` spares it from now on
        manifests = self.store.manifests(key_of(name))
        suffices = manifests and (self.thrifty or not manifests[0]["thrifty"])
        return manifests[0]["needs"] if suffices and self.store.get(name) is not None else None

    def build(self, group: str, before_storing: Callable[[], object]) -> list[str]:
        """Store a group's library, unless someone else does first. Returns the parts that it calls."""
        name = self.library_of(group)
        with lock(self.store, key_of(name)):
            if (needs := self.stored(group)) is not None:
                return needs
            stem = f"{self.scratch}/part-{group}"
            with open(f"{stem}.c", "wb") as file:
                file.write(os.fsencode(unit_of(group)))
            flags = [*self.header_flags("c"), *self.toolchain.flags("c", for_runtime=True)]
            lesser = thrift(flags) if self.thrifty and group not in FULLY_OPTIMISED else []
            flags += [*lesser, *[_SHORT_COMBINING] * bool(lesser), "-fno-semantic-interposition"]
            self.toolchain.compile("c", flags, f"{stem}.c", f"{stem}.o")
            code = read_file(f"{stem}.o")
            self.toolchain.link("c", [f"{stem}.o", f"-Wl,-Bsymbolic,-soname,{os.path.basename(name)}"], f"{stem}.so",
                                call_only_python([code]))
            before_storing()
            self.check_sources()
            self.store.put(name, read_file(f"{stem}.so"))
            needs = sorted(self.parts_named_in(code))
            self.store.replace(key_of(name), [{"files": [name], "runtime": group, "needs": needs, "thrifty": lesser}])
            return needs


def unit_of(group: str) -> str:
    """It lies apart from the sources, or the compiler would take the plain autoc.h that lies beside them."""
    parts = [f'#include "{RUNTIME_FOLDER}/{part}.c"' for part in parts_of(group)]
    lines = [f'#include "{HEADER}"', '#include "autoc_effort.h"', "AC_RUNTIME_THRIFT_BEGIN", *parts, "AC_THRIFT_END"]
    return "\n".join([*lines, ""])


def _source_names() -> list[str]:
    return sorted(f"{folder}/{name}".removeprefix(f"{RUNTIME_FOLDER}/")
                  for folder, _, files in os.walk(RUNTIME_FOLDER) for name in files if name.endswith((".c", ".h")))


def _is_part(name: str) -> bool:
    return name.endswith(".c") and "/" not in name


def _read_sources() -> tuple[str, dict[str, str | None]]:
    """The digest of what all parts share (the headers and the list of parts), and of each part."""
    names = _source_names()
    states = {name: state_of(f"{RUNTIME_FOLDER}/{name}") for name in names}
    parts = {name.removesuffix(".c"): states.pop(name) for name in names if _is_part(name)}
    return key_of(states, list(parts)), parts
