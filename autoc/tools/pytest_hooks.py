"""What `pytest --autoc` adds: a build before the tests, and the tests and doctests in .pyx files."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path, PurePath

import pytest
from _pytest.doctest import DoctestModule

from autoc.hook import Options
from autoc.hook.prebuild import prebuild
from autoc.tools.inline import current_options

Collectors = Sequence[pytest.Collector]


def _is_test_file(config: pytest.Config, path: PurePath) -> bool:
    """By `python_files`, whatever its suffix."""
    return any(path.with_suffix(".py").match(pattern) for pattern in config.getini("python_files"))


class _WithoutTests(Options):
    """pytest runs its own rewritten form of a test file, so a build of one would be waited for in vain."""

    def __init__(self, options: Options, config: pytest.Config) -> None:
        vars(self).update(vars(options))
        self.config = config

    def excludes(self, module: str) -> bool:
        path = PurePath(module.replace(".", "/"))
        return super().excludes(module) or path.name == "conftest" or _is_test_file(self.config, path)


def pytest_sessionstart(session: pytest.Session) -> None:
    """By now each conftest.py has given `install` its options. The workers of xdist find the builds done."""
    config, options = session.config, current_options()
    if hasattr(config, "workerinput") or options.mode == "prebuilt":
        return
    paths = [str(path) for path in config.getini("autoc_paths") or [config.rootpath]]
    try:
        errors = prebuild(paths, _WithoutTests(options, config), options.arch, quiet_seconds=1).errors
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
        if parent.session.isinitpath(file_path) or _is_test_file(parent.config, file_path):
            found.append(Tests.from_parent(parent, path=file_path))
        found.append(Doctests.from_parent(parent, path=file_path))
    return found
