"""A short run of scripts/soak.py, and proof that it notices each kind of fault."""

import runpy
from pathlib import Path

import pytest
from filelock import FileLock

SCRIPT = Path(__file__).parents[2] / "scripts" / "soak.py"


def test_no_load_is_stale_or_broken_amid_edits_cleans_and_kills(project):
    one_round = "--processes=4", "--steps=10", "--seconds=60", "--seed=1"
    report = project.finish(project.python(SCRIPT, *one_round, f"--cache={project.cache}"))
    assert all(outcome in report for outcome in ("native loads", "edits", "kill", "cleanings"))


@pytest.fixture
def soak(project):
    made = runpy.run_path(SCRIPT)["Soak"](project.src, str(project.cache), clean_all=False)
    made.env = project.env
    assert made.load("first", "wait") == "native loads"
    return made


def test_it_notices_a_stale_load(soak):
    soak.numbers["shared.pxi"] += 1  # as if an edit had gone unseen
    soak.load("first", "wait")
    assert [fault.partition(":")[0] for fault in soak.faults] == ["stale"]


@pytest.mark.parametrize("source", ["import os; os.abort()", "def f(): return {'first.pyx': 1}", "def f(:"])
def test_it_notices_a_broken_load(soak, project, source):
    project.write("first.pyx", source)
    soak.load("first", "wait")
    assert [fault.partition(":")[0] for fault in soak.faults] == ["broken"]


def test_it_notices_a_stuck_lock(soak, project):
    soak.edit("shared.pxi")  # which keeps the module's key
    soak.patience = 1
    locks = [FileLock(path) for path in project.store.glob("locks/*")]
    for lock in locks:
        lock.acquire()
    soak.load("first", "wait")
    for lock in locks:
        lock.release()
    assert [fault.partition(":")[0] for fault in soak.faults] == ["stuck"]
