"""Generated C compiles without warnings. The longest case of each file stands for the rest."""

import shutil
import subprocess
import sysconfig

import pytest
from data_files import HERE, cases, files_of

from autoc.build.toolchain import RUNTIME_FOLDER
from autoc.compiler.driver import translate
from autoc.compiler.interface import Request, SourceFile

FLAGS = ["-fsyntax-only", "-Wall", "-Werror", "-DNDEBUG", "-isystem", sysconfig.get_path("include"),
         "-iquote", RUNTIME_FOLDER]
BY_LENGTH = sorted(cases("pyx"), key=lambda case: len(case.values[0]["source"]))
SOURCES = {case.id.partition(":")[0] + ".pyx": case.values[0]["source"] for case in BY_LENGTH
           if not files_of(case.values[0]) and "distutils" not in case.values[0]["source"]}
SOURCES["twins.py"] = (HERE / "python/twins.test").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SOURCES)
def test_no_warnings(name):
    source = SourceFile(name, SOURCES[name].encode())
    for unit in translate(Request("m", source, name.endswith(".pyx"), False, {}, lambda *_: None)).units:
        # OpenMP is a package of its own for clang.
        for command in [["gcc", "-fopenmp"]] + [["clang"]] * bool(shutil.which("clang") and "prange.h" not in unit):
            done = subprocess.run([*command, "-xc", "-", *FLAGS], input=unit.encode(), capture_output=True)
            assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode()
