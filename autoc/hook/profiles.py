"""Rebuilding a module with the types that its hot generic code has met, and switching to the result.

A library's probes call `hear` from time to time, for as long as they are busy (see runtime/profile.c). So nothing waits
for the worker: a later call finds its build in the store, and so does the next process.
"""

import marshal
import time

from autoc.build import revisions
from autoc.build.client import Worker
from autoc.compiler.observations import revise
from autoc.hook import Options, upgrade_of
from autoc.job import Build, Job, look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ABANDONED_SECONDS = 120  # after which a revision is asked for again, in case its worker was killed
REVISING_MODES = ("background", "wait")


def hear(namespace: "dict[str, Any]", samples: list[tuple[str, str, int]], rate: float) -> bool:
    """Take a report from the library that serves a namespace. True asks for the next one soon."""
    upgrade = upgrade_of(namespace)
    owner: Any = upgrade or namespace.get("__loader__")
    running: Build | None = getattr(owner, "build", None)
    if running is None or owner.options.mode not in REVISING_MODES or not revisions.may_revise(running):
        return False
    stored = look_up(running.store, running.job, set(running.manifest["files"]))
    if stored is None:
        return False
    if stored.manifest["library"] != running.manifest["library"]:
        if upgrade:  # the objects of a module of the Cython language are tied to its library
            upgrade.land(stored)
        return False
    if "wanted" in stored.manifest:
        return upgrade is not None and not _is_abandoned(stored)
    if not revisions.may_revise(stored):
        return False
    classes = marshal.loads(stored.manifest["report"])["classes"]
    profile = revise(revisions.profile_of(stored.manifest), samples, rate, classes, running.job.cython)
    if profile is not None:
        _submit(revisions.want(stored, marshal.dumps(profile)), stored)
    return upgrade is not None and profile is not None


def best_build(build: Build, options: Options) -> Build:
    """For an import that finds a build whose revision is wanted."""
    if options.mode not in REVISING_MODES or not revisions.may_revise(build):
        return build
    try:
        if options.wait or options.mode == "wait":
            from autoc.hook.waiting import build_now

            return build_now(revisions.revising(build), options)
        if _is_abandoned(build):
            _submit(revisions.want(build, build.manifest["wanted"][1]), build)
    except (ImportError, OSError):
        pass  # this build serves
    return build


def _is_abandoned(build: Build) -> bool:
    return not 0 <= time.time() - build.manifest["wanted"][0] < ABANDONED_SECONDS


def _submit(job: Job, build: Build) -> None:
    with Worker(background=True) as worker:
        worker.submit(job, build.store)
