"""On Python source, the parser must give the tree that `ast.parse` gives, positions included.

Set AUTOC_TEST_WHOLE_STDLIB=1 to compare the whole standard library instead of a sample.
"""

import ast
import os
import re
import sys
import sysconfig
import warnings
from pathlib import Path

import pytest

from autoc.compiler.interface import SourceFile
from autoc.compiler.syntax.parser import parse

STDLIB = Path(sysconfig.get_path("stdlib"))
SAMPLE = ["dataclasses.py", "asyncio/tasks.py", "traceback.py", "fractions.py", "encodings/cp437.py", "re/_parser.py"]
WHOLE = os.environ.get("AUTOC_TEST_WHOLE_STDLIB")
FILES = [p for p in STDLIB.rglob("*.py") if "site-packages" not in p.parts] if WHOLE else [STDLIB / n for n in SAMPLE]

SNIPPETS = {
    (3, 11): [
        "",
        "x = 1",
        "é = 'ü'; ﬁ = é + 1\n",
        "if a:\n\tb\n\n  # comment\n\x0c\nelse: c;\n",
        "x = 1 + \\\n    2\r\n",
        "-a ** -b ** c, not a in b is not c, a if b else c if d else e",
        "1if x else 0o7_7, 0XfF, 1_0.0e-1_0j, .5, 5., 00, 1..real",
        r"'\N{BULLET}\x41\101\u0041\q' r'\'' u'''a\''''; b'\x00\u0041' Rb'\n'",
        r"f'{a!r:>{b}} {{}} {c = } {d=:x} {e:=3} {f!=g} \N{BULLET}}}' 'x' rf'\{a}'",
        "a[b:c, ::d, *e], a[b := 1], a[x * y], a[x ** y], a[(x, y)], a[f(*x)], a[int * [1]], a[x & y]",
        "f(a, *b, c=1, *d, **e), f(x for x in y), {**a, b: c}, {*a, b}, {a: b async for a in c if d if e}",
        "with (a as b, c): pass\nwith (a, b) as c, (d): pass\nwith (x := 1): pass\nwith (*a, b): pass",
        "match = case = type = print = include = new = sizeof = property = DEF = IF = 1\nmatch[a]: int\nmatch(a)",
        "match a, *b:\n case [1, *_] | (-1+2j, _) as c if d: pass\n case {'a': A.b(c, d=None), **e}: pass",
        "try: pass\nexcept* A as b: pass\nelse: pass\nfinally: pass",
        "@a.b(c)\nasync def f(a, /, b=1, *c: *d, e, **f) -> g:\n async with a: await b\n async for a in b: yield",
        "(a): int = 1; a.b += yield; del (a, b), [c]; *a, b = c = d, *e",
        "from ...a import (b as c, d,); from . import *; import a.b as c",
    ],
    (3, 12): ["f'{a['b']} {f'{c}'} {d\n}'", "f'''{a # comment\n}'''"],
    (3, 13): ["type A[T: int = str, *U = *V, **P] = T\ndef f[T](): pass\nclass C[T](B): pass"],
    (3, 14): ["f'''{'#' + é = # comment\n}'''", "t'a{b + 1!r:{c}}' t'{ d = }'", "try: pass\nexcept A, B: pass"],
}


def outline(tree):
    """A flat listing. Versions of Python differ on the positions and empty pieces inside f-strings."""
    pending = [(tree, True)]
    while pending:
        node, positions = pending.pop()
        if isinstance(node, list):
            yield len(node)
            pending += [(item, positions) for item in node]
        elif isinstance(node, ast.AST):
            yield type(node).__name__, [getattr(node, name) for name in node._attributes if positions]
            fields = {name: getattr(node, name, None) for name in node._fields if name != "is_lazy"}
            if type(node).__name__ in ("JoinedStr", "TemplateStr"):
                positions = False
                fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
            pending += [(value, positions) for name, value in fields.items() if positions or name != "kind"]
        else:
            yield repr(node)


def reference(data):
    with warnings.catch_warnings(action="ignore"):
        compile(data, "reference", "exec", dont_inherit=True)
        return ast.parse(data)


def assert_same(ours, theirs):
    assert list(outline(ours)) == list(outline(theirs))


@pytest.mark.parametrize(
    "text", [text for since, texts in SNIPPETS.items() if sys.version_info >= since for text in texts]
)
def test_snippet(text):
    with warnings.catch_warnings(action="ignore"):
        assert_same(parse(SourceFile("m.pyx", text.encode())), ast.parse(text))


@pytest.mark.parametrize("text", [text for texts in SNIPPETS.values() for text in texts if text])
def test_new_syntax_is_parsed_on_every_version(text):
    assert parse(SourceFile("m.pyx", text.encode())).body


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(STDLIB)))
def test_standard_library(path):
    data = path.read_bytes()
    try:
        theirs = reference(data)
    except SyntaxError:
        pytest.skip("not valid Python")
    if re.search(rb"(?m)^\s*lazy (import|from) ", data):
        pytest.skip("lazy imports are not part of the Cython language")
    if any(isinstance(node, ast.Name) and node.id in ("sizeof", "cdef") for node in ast.walk(theirs)):
        pytest.skip("uses a reserved word of the Cython language")
    assert_same(parse(SourceFile(str(path), data)), theirs)
