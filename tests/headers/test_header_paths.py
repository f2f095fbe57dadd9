"""Headers in folders whose names the locale cannot spell."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("clang")


@pytest.mark.parametrize(("name", "words"), [("é-数据".encode(), "42\n"), (b"\xe9", "needs a path in UTF-8")])
def test_header_in_an_ascii_locale(tmp_path, module_cache, name, words):
    (folder := tmp_path / os.fsdecode(name)).mkdir()
    (folder / "answer.h").write_text("static int answer(void) { return 42; }\n")
    (folder / "asking.pyx").write_text(f'from "answer.h" cimport *\nprint(answer())  # {name!r} is a new build\n')
    settings = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "AUTOC_CACHE_DIR": module_cache,
                "PYTHONPATH": str(folder)}
    done = subprocess.run([sys.executable, "-c", "import autoc; autoc.install(); import asking"], cwd=tmp_path,
                          env=os.environ | settings, capture_output=True, text=True)
    assert words in done.stdout + done.stderr
