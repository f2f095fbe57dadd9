"""A folder to work in, driven through subprocesses that share the test run's cache."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

PATIENCE = 300  # seconds after which something is stuck; never a measure of speed


class Folder:
    def __init__(self, path, cache):
        self.path = path
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AUTOC_", "PYTEST_"))}
        self.env = inherited | {"AUTOC_CACHE_DIR": cache, "PYTHONUTF8": "1",
                                "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(dedent(text).removeprefix("\n"), encoding="utf-8")

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def run(self, *command, status=0, cwd=".", **env):
        """What it printed, on both streams. A `status` of None accepts any."""
        done = subprocess.run(command, cwd=self.path / cwd, env=self.env | env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
                              timeout=PATIENCE)
        assert status in (None, done.returncode), done.stdout
        return done.stdout

    def python(self, *arguments, **options):
        return self.run(sys.executable, *arguments, **options)

    def autoc(self, *arguments, **options):
        return self.python("-m", "autoc", *arguments, **options)


@pytest.fixture
def folder(tmp_path, module_cache):
    return Folder(tmp_path, module_cache)


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory, module_cache):
    return Folder(tmp_path_factory.mktemp("shared"), module_cache)
