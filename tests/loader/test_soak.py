"""A short run of scripts/soak.py."""

from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "soak.py"


def test_no_load_is_stale_or_broken_amid_edits_cleans_and_kills(project):
    report = project.finish(project.python(SCRIPT, "--processes=4", "--steps=10", f"--cache={project.cache}"))
    assert all(outcome in report for outcome in ("loaded", "edited", "cleaned"))
