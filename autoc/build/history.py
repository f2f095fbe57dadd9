"""The last attempt to build each source file, kept so that `status` can say why a module was rebuilt, or failed."""

from __future__ import annotations

import time
from typing import Any

from autoc.job import FINGERPRINT, Job
from autoc_cache import Store, key_of


def _memo_key(job: Job) -> str:
    return key_of("attempt", job.path)


def _key_parts(job: Job, store: Store) -> dict[str, str]:
    return {name: key_of(value) for name, value in job.key_parts(FINGERPRINT.exact(store)).items()}


def note_attempt(job: Job, store: Store, faults: list[Any]) -> None:
    store.remember(_memo_key(job), {
        "attempt": time.time(), "module": job.module, "path": job.path, "cython": job.cython,
        "parts": _key_parts(job, store), "faults": faults,
    })


def is_attempt(memo: object) -> bool:
    return isinstance(memo, dict) and "attempt" in memo


def reason_to_build(job: Job, store: Store) -> str:
    last = store.recall(_memo_key(job))
    if last:
        changed = [name for name, value in _key_parts(job, store).items() if last["parts"].get(name) != value]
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
