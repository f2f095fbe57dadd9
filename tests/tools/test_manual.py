"""The manual's examples, run in order, page by page.

A fenced block with a `title` is a file to write. `console` blocks are commands with their output, in which `...` stands
for anything. `pycon` blocks are doctests, and `ipython` blocks are cells.
"""

import doctest
import re
from pathlib import Path

import pytest

import autoc

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.M)
RUN_CELLS = """
import sys, IPython
for cell in sys.argv[1:]:
    IPython.InteractiveShell.instance().run_cell(cell).raise_error()
"""


@pytest.mark.parametrize("page", ["tutorial", "tools", "shipping", "moving"])
def test_examples(folder, page):
    blocks = BLOCK.findall((ROOT / f"docs/{page}.md").read_text(encoding="utf-8"))
    assert any(kind == "console" for kind, _, _ in blocks)
    for kind, title, text in blocks:
        if title:
            folder.write({title: text})
        elif kind == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                output = folder.run("sh", "-c", command, PIP_NO_INDEX="1")
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert not expected or doctest.OutputChecker().check_output(expected, output, flags), output
        elif kind == "pycon":
            folder.write({"example": text})
            folder.python("-m", "doctest", "example")
    if cells := [text for kind, _, text in blocks if kind == "ipython"]:
        folder.python("-c", RUN_CELLS, *cells, IPYTHONDIR=str(folder.path / "ipython"))


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in autoc.__all__ if f"`{name}`" not in text] == []
