"""What `pytest --autoc` adds: a build before the tests, and the tests and doctests in .pyx files."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import pytest
from _pytest.doctest import DoctestModule

from autoc.hook.prebuild import prebuild
from autoc.tools.inline import current_options

Collectors = Sequence[pytest.Collector]


def pytest_sessionstart(session: pytest.Session) -> None:
    """By now each conftest.py has given `install` its options. The workers of xdist find the builds done."""
    config, options = session.config, current_options()
    if hasattr(config, "workerinput") or options.mode == "prebuilt":
        return
    paths = [str(path) for path in config.getini("autoc_paths") or [config.rootpath]]
    try:
        errors = prebuild(paths, options, options.arch, quiet_seconds=1).errors
    except FileNotFoundError as error:
        raise pytest.UsageError(f"autoc_paths: {error}") from None
    if errors:
        pytest.exit("\n".join(["autoc could not build:", *map(str, errors)]), pytest.ExitCode.INTERRUPTED)


class Tests(pytest.Module):
    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        # The Cython language keeps doctests in a dict of this name, and pytest takes an empty one for "no tests here".
        if vars(self.obj).get("__test__") == {}:
            del self.obj.__test__
        return super().collect()


class Doctests(DoctestModule):
    def collect(self) -> Iterator[pytest.DoctestItem]:
        """Most of `__test__` repeats the docstrings of functions."""
        items = list(super().collect())
        own = {item.dtest.docstring for item in items if ".__test__." not in item.name}
        return (item for item in items if ".__test__." not in item.name or item.dtest.docstring not in own)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Collectors, Collectors]:
    found = list((yield))
    if file_path.suffix == ".pyx" and file_path.stem != "__main__":
        as_python = str(file_path.with_suffix(".py"))
        if parent.session.isinitpath(file_path) or any(
                fnmatch(as_python, f"*/{pattern}") if "/" in pattern else fnmatch(Path(as_python).name, pattern)
                for pattern in parent.config.getini("python_files")):
            found.append(Tests.from_parent(parent, path=file_path))
        found.append(Doctests.from_parent(parent, path=file_path))
    return found
