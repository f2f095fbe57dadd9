"""A build's profile lives in its manifest, so a hit reads nothing more. A *revision* is a rebuild with a new profile.

These fields are absent from a first build:
    revision  how many have been tried
    profile   marshalled: the observations that this build expects (see autoc.compiler.observations)
    wanted    (when it was asked for, the marshalled profile) of the next revision, until that replaces this build
"""

import marshal
import time

from autoc.job import Build, Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from autoc.compiler.observations import Profile
    from autoc_cache import Manifest

MOST_REVISIONS = 3  # the last has no probes


def profile_of(manifest: "Manifest") -> "Profile":
    return marshal.loads(manifest["profile"]) if "profile" in manifest else {}


def may_revise(build: Build) -> bool:
    return build.manifest.get("revision", 0) < MOST_REVISIONS and build.store.is_writable()


def want(build: Build, profile: bytes) -> Job:
    """Note that a build is to be revised, and give the job that does it."""
    _amend(build, {"wanted": (time.time(), profile)})
    return revising(build)


def revising(build: Build) -> Job:
    job = Job.__new__(Job)
    vars(job).update(vars(build.job))
    job.revision = {"revision": build.manifest.get("revision", 0) + 1, "profile": build.manifest["wanted"][1]}
    return job


def replaces(job: Job, manifest: "Manifest") -> bool:
    """Whether a job would improve on a stored build, which another worker may have revised already."""
    return bool(job.revision.get("revision", 0) > manifest.get("revision", 0))


def give_up(build: Build) -> None:
    """The build stays. The attempt counts, or one that always fails would be repeated without end."""
    _amend(build, {"revision": build.job.revision["revision"]})


def request_fields(revision: "Manifest") -> "dict[str, Any]":
    """What the compiler is told, for a job's `revision` or a manifest."""
    return {"probes": revision.get("revision", 0) < MOST_REVISIONS,
            "observed": {key: seen[0] for key, seen in profile_of(revision).items()}}


def described(job: Job) -> list[dict[str, object]]:
    if not job.revision:
        return []
    from importlib.util import decode_source

    from autoc.compiler.observations import describe

    return describe(profile_of(job.revision), decode_source(job.source))


def _amend(build: Build, fields: "Manifest") -> None:
    """This takes no lock. At worst it brings back a build that has just been revised, and that is done again."""
    store, before = build.store, build.manifest
    key = build.job.key(store)
    build.manifest = {name: value for name, value in before.items() if name != "wanted"} | fields
    if before in (manifests := store.manifests(key)):
        store.replace(key, [build.manifest if manifest == before else manifest for manifest in manifests])
