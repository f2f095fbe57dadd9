"""The last attempt to build each source file, kept so that `status` can say why a module was rebuilt, or failed."""

from __future__ import annotations

import time
from typing import Any

from autoc.job import Job
from autoc_cache import Store, key_of


def _memo_key(job: Job) -> str:
    return key_of("attempt", job.path)


def note_attempt(job: Job, store: Store, faults: list[Any]) -> None:
    parts = {name: key_of(value) for name, value in job.key_parts(store).items()}
    store.remember(_memo_key(job), {
        "attempt": time.time(), "module": job.module, "path": job.path, "cython": job.cython, "parts": parts,
        "faults": faults,
    })


def is_attempt(memo: object) -> bool:
    return isinstance(memo, dict) and "attempt" in memo


def reason_to_build(job: Job, store: Store) -> str:
    last = store.recall(_memo_key(job))
    if last:
        changed = [name for name, value in job.key_parts(store).items() if last["parts"].get(name) != key_of(value)]
        if changed:
            return f"{' and '.join(changed)} changed"
    for manifest in store.manifests(job.key(store))[:1]:
        if "toolchain" in manifest:
            return "the last build failed"
        if not job.can_run(manifest):
            return "the CPU target changed"
        name = job.replay(manifest)[1]
        return f"{name.removeprefix('./')} changed" if name else "a file in the cache was damaged or missing"
    if last:
        return "the last build failed" if last["faults"] else "the last build had left the cache"
    return "first build"
