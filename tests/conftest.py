"""Builds modules through the real import hook, into one cache that the whole test run shares."""

import importlib
import itertools
import os
import shutil
import signal
import sys
import textwrap

import pytest

import autoc

_numbers = itertools.count()

# A shell's background job ignores SIGINT, and the tests that only Ctrl-C ends would run for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def module_cache(tmp_path_factory):
    shared = tmp_path_factory.getbasetemp()
    return os.environ.get("AUTOC_TEST_CACHE") or str((shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared)
                                                     / "module-cache")


@pytest.fixture
def need():
    """need(name) gives the path of a program, or skips the test. In CI the program must be there."""
    def find(name):
        path = shutil.which(name, path=os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
        if path is None:
            (pytest.fail if os.environ.get("AUTOC_TEST_EVERYTHING") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def compiled(tmp_path, monkeypatch, module_cache):
    """compiled(source, suffix=".pyx", name=None, files={path: text}) writes a module and imports it, native."""
    monkeypatch.setenv("AUTOC_CACHE_DIR", module_cache)
    monkeypatch.syspath_prepend(tmp_path)

    def load(source, suffix=".pyx", name=None, files=None):
        name = name or f"sample{next(_numbers)}"
        for path, text in {name.replace(".", "/") + suffix: source, **(files or {})}.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(textwrap.dedent(text), encoding="utf-8")
        importlib.invalidate_caches()
        autoc.install(include=[name] if suffix == ".py" else [], wait=True)
        try:
            return importlib.import_module(name)
        finally:
            autoc.uninstall()

    yield load
    for name, module in list(sys.modules.items()):
        if (getattr(module, "__dict__", {}).get("__file__") or "").startswith(str(tmp_path)):
            del sys.modules[name]
