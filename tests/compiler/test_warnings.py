"""The runtime and generated code compile without warnings. The longest case of each file stands for the rest."""

import subprocess
import sysconfig
from pathlib import Path

import pytest
from data_files import HERE, cases, files_of

from autoc.build.toolchain import LANGUAGE_FLAGS, RUNTIME_FOLDER
from autoc.compiler.driver import translate
from autoc.compiler.interface import Request, SourceFile

FLAGS = ["-Wall", "-Wextra", "-Werror", "-DNDEBUG", "-fopenmp", "-isystem", sysconfig.get_path("include"),
         "-iquote", RUNTIME_FOLDER]
BY_LENGTH = sorted(cases("pyx"), key=lambda case: len(case.values[0]["source"]))
SOURCES = {case.id.partition(":")[0] + ".pyx": case.values[0]["source"] for case in BY_LENGTH
           if not files_of(case.values[0])}
SOURCES["twins.py"] = (HERE / "python/twins.test").read_text(encoding="utf-8")
SOURCES["mixtures.pyx"] = """
from libc.string cimport const_char
def f(const_char *text, size_t size, int limit):
    return text[0] if size < limit else 0
"""

pytestmark = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def check(compiler, language, *files, text=""):
    command = [compiler, "-fsyntax-only", *FLAGS, *LANGUAGE_FLAGS[language], "-x", language, *files]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def test_runtime(need, compiler):
    check(need(compiler), "c", *Path(RUNTIME_FOLDER).glob("*.c"))


@pytest.mark.parametrize("name", SOURCES)
def test_generated_code(need, compiler, name):
    source, is_cpp = SourceFile(name, SOURCES[name].encode()), "language = c++" in SOURCES[name]
    request = Request("m", source, name.endswith(".pyx"), False, {}, lambda *_: None, probes=True,
                      is_cpp=lambda: is_cpp)
    for unit in translate(request).units:
        check(need(compiler), "c++" if is_cpp else "c", "-", text=unit)


def test_a_whole_build_with_precompiled_headers(need, compiler, compiled, monkeypatch, tmp_path):
    monkeypatch.setenv("CC", need(compiler))
    monkeypatch.setenv("CFLAGS", "-Wall -Wextra -Werror")
    monkeypatch.setenv("AUTOC_CACHE_DIR", str(tmp_path / "empty"))
    assert compiled("def first(a, unused):\n    return a\n").first(1, 2) == 1
