"""`autoc.inline` in this process, and `%%autoc` in a real kernel."""

import os
import pickle
import time
import traceback

import pytest
from jupyter_client import KernelManager

import autoc


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, module_cache):
    monkeypatch.setenv("AUTOC_CACHE_DIR", module_cache)
    monkeypatch.chdir(tmp_path)


COUNTER = """
    cdef int calls = 0
    def count():
        global calls
        calls += 1
        return calls
    def fail():
        return 1 // (calls - calls)
    """


def test_inline_gives_a_fresh_native_module_and_builds_once(monkeypatch, tmp_path):
    first = autoc.inline(COUNTER)
    assert (first.count(), first.count()) == (1, 2)
    monkeypatch.setenv("AUTOC_MODE", "prebuilt")
    second = autoc.inline(COUNTER)
    assert second.count() == 1 and autoc.is_native(second) and autoc.is_native(second.count)
    assert pickle.loads(pickle.dumps(second.count)) is second.count
    assert not list(tmp_path.iterdir())


def test_inline_errors_show_the_source():
    with pytest.raises(ZeroDivisionError) as raised:
        autoc.inline(COUNTER).fail()
    assert traceback.extract_tb(raised.tb)[-1].line == "return 1 // (calls - calls)"
    with pytest.raises(autoc.CompileError) as raised:
        autoc.inline("x = 1\ncdef nothing y")
    assert (raised.value.line, raised.value.text) == (2, "cdef nothing y")


def test_inline_follows_files_in_the_working_folder(tmp_path):
    for value in (1, 2):
        (tmp_path / "value.pxi").write_text(f"value = {value}")
        assert autoc.inline('include "value.pxi"').value == value


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Runs a cell, and gives what it shows: by MIME type, with errors as "error"."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    manager = KernelManager(transport="ipc", ip="kernel", connection_file=str(tmp_path / "kernel.json"))
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(120)

    def run(code):
        shown = {}

        def note(message):
            content = message["content"]
            shown.update(content.get("data", {}))
            if message["msg_type"] in ("error", "stream"):
                shown["error"] = "\n".join(content.get("traceback") or [content["text"]])

        client.execute_interactive(code, output_hook=note, timeout=120)
        return shown

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_the_magic_in_a_kernel(cell):
    source = "%%autoc{}\ndef f(int n):\n    return n // {}\n"
    assert cell("%load_ext autoc") == {}
    for divisor in (2, 5):
        assert cell(source.format("", divisor)) == {}
        assert cell("f(10)") == {"text/plain": str(10 // divisor)}
    cell("import os; os.environ['AUTOC_MODE'] = 'prebuilt'")
    assert "return" in cell(source.format(" -a", 2))["text/html"]
    assert cell("f(10)") == {"text/plain": "5"}
    cell("del os.environ['AUTOC_MODE']")
    cell("from autoc.hook.workers import _idle; worker = _idle[os.getpid()].process")
    assert "error" not in cell("os.kill(worker, 9); os.waitpid(worker, 0)")
    assert cell(source.format("", "3  # " + os.urandom(8).hex())) == {}  # never cached
    assert cell(source.format(" -X cdivision=True -l m", 2)) == {}
    assert cell("f(-3)") == {"text/plain": "-1"}
    assert cell(source.format("", "$"))["error"].startswith("CompileError: cell:3:")
    assert "unrecognized arguments: --what" in cell(source.format(" --what", 2))["error"]
    assert "OverflowError" in cell("f(2 ** 40)")["error"]


def test_loading_the_extension_builds_the_runtime(cell, tmp_path):
    cell(f"%env AUTOC_CACHE_DIR={tmp_path}/empty")
    assert cell("%load_ext autoc") == {}
    deadline = time.monotonic() + 120
    while not list(tmp_path.glob("empty/*/files/*/libautoc-core-*.so")):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_kept_worker_builds_in_the_kernels_present_surroundings(cell, tmp_path):
    source = '%%autoc\ncdef extern from *:\n    int LIMIT\ninclude "part.pxi"\nlimit = LIMIT\n'
    cell("%load_ext autoc")
    for value in (1, 2):
        (folder := tmp_path / str(value)).mkdir()
        (folder / "part.pxi").write_text(f"part = {value}")
        cell(f"import os; os.chdir({str(folder)!r}); os.environ['CPPFLAGS'] = '-DLIMIT={value}'")
        assert cell(f"{source}# {os.urandom(8).hex()}") == {}
        assert cell("part, limit") == {"text/plain": str((value, value))}
        # The builder that stands by for the next cell is killed, once it is there.
        assert "error" not in cell("""
import psutil, time
from autoc.hook.workers import _idle
time.sleep(0.5)
for child in psutil.Process(_idle[os.getpid()].process).children():
    child.kill()
    while child.is_running() and child.status() != "zombie":
        time.sleep(0.01)
""")
