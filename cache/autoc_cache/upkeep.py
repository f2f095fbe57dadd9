"""Measuring, cleaning and evicting, all safe beside running processes.

Entries are dropped by choice; a file goes when no remaining entry needs it. Only names of our own making are ever
deleted, links are not followed, and whatever a running build has used is left alone. Deleting a library does not
disturb a process that has loaded it.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from autoc_cache import DIGEST_SIZE, Store

if TYPE_CHECKING:
    from autoc_cache import Manifest

EVICT_TO = 0.9  # of the cap, so that not every build evicts
CLOCK_SLACK = 0.02  # file times come from a coarser clock than time.time()
OWN_NAME = re.compile(f"[0-9a-f]{{{2 * DIGEST_SIZE}}}(?![0-9a-f])")


class Item(NamedTuple):
    name: str  # relative to its section of the store
    size: int
    used: float


def items(store: Store, section: str) -> list[Item]:
    """Our files in one section: entries, files, memos, logs or locks."""

    def walk(folder: str, prefix: str) -> Iterator[Item]:
        with suppress(FileNotFoundError):
            for found in [] if os.path.islink(folder) else list(os.scandir(folder)):
                if not OWN_NAME.match(prefix + found.name):
                    continue
                if found.is_dir(follow_symlinks=False):
                    yield from walk(found.path, f"{prefix}{found.name}/")
                else:
                    with suppress(FileNotFoundError):
                        status = found.stat(follow_symlinks=False)
                        yield Item(prefix + found.name, status.st_size, status.st_mtime)

    return list(walk(f"{store.root}/{section}", ""))


def total_size(store: Store) -> int:
    return sum(item.size for section in ("entries", "files", "memos", "logs") for item in items(store, section))


def clean(store: Store, unwanted: "Callable[[Manifest], bool] | None" = None, unused_since: float | None = None) -> int:
    """Remove the manifests that are `unwanted` and unused since a time; by default everything. Returns bytes freed."""
    before = total_size(store)
    safe_before = _safe_before(store)
    cutoff = safe_before if unused_since is None else min(safe_before, unused_since)
    for entry in items(store, "entries"):
        if entry.used < cutoff:
            manifests = store.manifests(entry.name)
            kept = [manifest for manifest in manifests if unwanted and not unwanted(manifest)]
            if not kept:
                _remove(store, "entries", entry.name)
            elif kept != manifests:
                store.replace(entry.name, kept)
    _collect(store, safe_before, notes_before=0 if unwanted else cutoff)
    return max(0, before - total_size(store))


def evict(store: Store, cap: int, keep_since: float) -> None:
    """If the store is over its cap, drop the least recently used entries, but none that was used since a time."""
    excess = total_size(store) - cap
    if excess <= 0:
        return
    excess += int(cap * (1 - EVICT_TO))
    safe_before = min(_safe_before(store), keep_since - CLOCK_SLACK)
    sizes = {item.name: item.size for item in items(store, "files")}
    entries = sorted(items(store, "entries"), key=lambda entry: entry.used)
    needs = {entry.name: _files_of(store, entry.name) for entry in entries}
    users = Counter(name for names in needs.values() for name in names)
    excess -= sum(size for name, size in sizes.items() if name not in users)
    last_evicted = 0.0
    for entry in entries:
        if excess <= 0 or entry.used >= safe_before:
            break
        _remove(store, "entries", entry.name)
        users.subtract(needs[entry.name])
        excess -= entry.size + sum(sizes.get(name, 0) for name in needs[entry.name] if not users[name])
        last_evicted = entry.used
    _collect(store, safe_before, notes_before=last_evicted)


def _safe_before(store: Store) -> float:
    """The time since which running builds may have stored or used something."""
    from autoc_cache.locks import sweep_scratch

    now = time.time()
    return min([now, *(started - CLOCK_SLACK for started in sweep_scratch(store))])


def _files_of(store: Store, key: str) -> set[str]:
    return {name for manifest in store.manifests(key) for name in manifest["files"]}


def _collect(store: Store, safe_before: float, notes_before: float) -> None:
    """Remove the files and locks that no entry needs, and old memos and logs."""
    from autoc_cache.locks import remove_if_free

    keys = {entry.name for entry in items(store, "entries")}
    needed = {name for key in keys for name in _files_of(store, key)}
    for item in items(store, "files"):
        if item.name not in needed and item.used < safe_before:
            _remove(store, "files", item.name)
    for section in ("memos", "logs"):
        for item in items(store, section):
            if item.used < notes_before:
                _remove(store, section, item.name)
    for item in items(store, "locks"):
        if item.name not in keys:
            remove_if_free(store, item.name)


def _remove(store: Store, section: str, name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(f"{store.root}/{section}/{name}")
    if "/" in name:
        with suppress(OSError):
            os.rmdir(f"{store.root}/{section}/{os.path.dirname(name)}")
