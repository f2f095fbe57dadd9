"""The runtime as cache entries: a precompiled header, and one shared library for each part that some module needs.

A part's soname depends on its source alone, so the dynamic loader keeps one copy per process, whichever flags each
module was built with. Parts do not link to each other, since they call each other in cycles. Instead a module lists
every part that it needs, directly or not, and the loader resolves the whole group at once.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from autoc.build.toolchain import RUNTIME_FOLDER, Toolchain
from autoc.job import state_of
from autoc_cache import Store, key_of, read_file
from autoc_cache.locks import lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from autoc_cache import Manifest

HEADER = "autoc.h"


class Disturbed(Exception):
    """Something changed under the build, which must start again."""


class Runtime:
    def __init__(self, store: Store, toolchain: Toolchain, scratch: str) -> None:
        self.store = store
        self.toolchain = toolchain
        self.scratch = scratch
        self.headers, self.parts = _read_sources()
        self.variant = key_of(toolchain.flags("c", for_runtime=True), toolchain.target(), os.environ.get("LDFLAGS"))
        self.precompiled: dict[str, tuple[str, str]] = {}  # language -> (key, file)

    def header_flags(self, language: str) -> list[str]:
        """Flags that find the precompiled header, which is built if need be. See `check_header`."""
        toolchain = self.toolchain
        flags = toolchain.flags(language, for_runtime=True)
        key = key_of("header", self.headers, RUNTIME_FOLDER, flags, toolchain.target(), toolchain.identity(language))
        name = f"{key}/{HEADER}.gch"

        def build() -> Manifest:
            output = f"{self.scratch}/{language}.gch"
            toolchain.compile(language, [*flags, "-x", f"{language}-header"], f"{RUNTIME_FOLDER}/{HEADER}", output)
            self.check_sources()
            self.store.put(name, read_file(output))
            return {"files": [name], "runtime": HEADER}

        if language not in self.precompiled:
            self._entry(key, lambda: os.path.exists(self.store.path(name)), build)
            self.precompiled[language] = key, name
        return ["-iquote", self.store.path(key)]

    def check_header(self) -> None:
        """The header is big, so it is checked while the compiler is already using it, before anything is stored."""
        for _, name in self.precompiled.values():
            if self.store.get(name) is None:
                if os.path.exists(self.store.path(name)):
                    os.unlink(self.store.path(name))
                raise Disturbed("the precompiled header is damaged")

    def check_sources(self) -> None:
        if _read_sources() != (self.headers, self.parts):
            raise Disturbed("autoc's runtime is being edited")

    def parts_named_in(self, object_code: bytes) -> set[str]:
        return {match.decode() for match in re.findall(rb"ac_([a-z]+)_", object_code)} & self.parts.keys()

    def part(self, part: str, before_storing: Callable[[], object]) -> tuple[str, list[str]]:
        """A part's stored library, built if need be, and the parts that it calls."""
        soname = f"libautoc-{part}-{key_of(self.headers, self.parts[part])}.so"
        name = f"{self.variant}/{soname}"

        def build() -> Manifest:
            object_file, library = f"{self.scratch}/part-{part}.o", f"{self.scratch}/{soname}"
            flags = [*self.header_flags("c"), *self.toolchain.flags("c", for_runtime=True)]
            # Through a stub, or the compiler would take the plain autoc.h that lies beside the part.
            stub = f"{self.scratch}/part-{part}.c"
            with open(stub, "wb") as file:
                file.write(os.fsencode(f'#include "{HEADER}"\n#include "{RUNTIME_FOLDER}/{part}.c"\n'))
            self.toolchain.compile("c", [*flags, "-fno-semantic-interposition"], stub, object_file)
            self.toolchain.link("c", [object_file, f"-Wl,-soname,{soname}"], library)
            before_storing()
            self.check_sources()
            self.store.put(name, read_file(library))
            return {"files": [name], "runtime": part, "needs": sorted(self.parts_named_in(read_file(object_file)))}

        return name, self._entry(key_of("part", name), lambda: self.store.get(name) is not None, build)["needs"]

    def _entry(self, key: str, is_intact: Callable[[], bool], build: Callable[[], Manifest]) -> Manifest:
        self.store.touch(key)  # first, so that `clean` spares it from now on
        if not (manifests := self.store.manifests(key)) or not is_intact():
            with lock(self.store, key):
                if not (manifests := self.store.manifests(key)) or not is_intact():
                    manifests = [build()]
                    self.store.replace(key, manifests)
        return manifests[0]


def _read_sources() -> tuple[str, dict[str, str | None]]:
    """The digest of what all parts share (the headers and the list of parts), and of each part."""
    names = sorted(os.path.relpath(f"{folder}/{name}", RUNTIME_FOLDER)
                   for folder, _, files in os.walk(RUNTIME_FOLDER) for name in files if name.endswith((".c", ".h")))
    states = {name: state_of(f"{RUNTIME_FOLDER}/{name}") for name in names}
    parts = {name.removesuffix(".c"): states.pop(name) for name in names if name.endswith(".c") and "/" not in name}
    return key_of(states, list(parts)), parts
