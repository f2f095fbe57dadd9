"""The hook's modules come from one file of bytecode, which must never outlive their sources."""

import shutil

import pytest

import autoc
import autoc_cache

REPORT = "print(autoc.job.__file__, getattr(autoc.job, 'MARK', None), autoc.job.Job.key.__annotations__['store'])"


@pytest.fixture
def own(project):
    folder = project.root / "own"
    for package in (autoc, autoc_cache):
        shutil.copytree(package.__path__[0], folder / package.__name__, ignore=shutil.ignore_patterns("__pycache__"))
    project.env |= {"PYTHONPATH": str(folder), "PYTHONPYCACHEPREFIX": ""}
    return folder


def start(project, **env):
    """The source that served, the mark in it, and whether it came from the bundle, whose annotations are text."""
    path, mark, annotation = project.run(REPORT, **env).split(" ", 2)
    return path, mark, annotation == "Store"


def test_bundle_follows_edits_and_copies(project, own):
    job = own / "autoc/job.py"
    assert [start(project), start(project)] == [(str(job), "None", False), (str(job), "None", True)]
    job.write_text(job.read_text() + "MARK = 1\n")
    assert [start(project), start(project)] == [(str(job), "1", False), (str(job), "1", True)]
    copy = shutil.copytree(own, project.root / "copy")
    assert start(project, PYTHONPATH=str(copy)) == (str(copy / "autoc/job.py"), "1", False)


def test_damaged_bundle_is_replaced(project, own):
    start(project)
    (bundle,) = own.rglob("*.bundle")
    bundle.write_bytes(bundle.read_bytes()[:1000])
    assert [start(project)[2], start(project)[2]] == [False, True]


def test_no_bundle_is_written_without_bytecode(project, own):
    start(project)
    next(own.rglob("*.bundle")).unlink()
    start(project, PYTHONDONTWRITEBYTECODE="1")
    assert not list(own.rglob("*.bundle"))


def test_workers_pack_follows_edits_and_survives_damage(project, own):
    def error_for(number):
        project.write("m.pyx", f"def f():\n    return {number} +\n")
        return project.import_error()

    def packed():
        return b"".join(pack.read_bytes() for pack in own.rglob("*.pack"))

    assert "SyntaxMark" not in error_for(1)
    project.until(packed)
    with open(own / "autoc/build/translator.py", "a") as file:
        file.write("_translate = lambda *arguments: {'diagnostics': [('SyntaxMark', 'm.pyx', 0, 0, '')]}\n")
    assert "SyntaxMark" in error_for(2)
    project.until(lambda: b"SyntaxMark" in packed())
    (pack,) = own.rglob("*.pack")
    pack.write_bytes(pack.read_bytes()[:-1000])
    assert "SyntaxMark" in error_for(3)
