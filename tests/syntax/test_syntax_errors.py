"""Bad source gives diagnostics, all at once and in the right places, and never any other exception."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_cython_syntax import DECLARATORS, PYTHON_2, STATEMENTS
from test_python_syntax import SNIPPETS

from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.interface import SourceFile
from autoc.compiler.syntax.cursor import MAX_NESTING
from autoc.compiler.syntax.parser import parse


def errors(text, language_level=3):
    try:
        parse(SourceFile("m.pyx", text if isinstance(text, bytes) else text.encode()), language_level)
    except SourceErrors as error:
        return error.diagnostics
    return []


# "§" marks where the one error must point.
MISTAKES = {
    "[(§x := 1) for x in y]": "cannot rebind 'x'",
    "[x for x in (§z := y)]": "in the iterable",
    "import os\n§from __future__ import division": "must come before",
    "é = 'ü' §$": "invalid character '$'",
    "x = §(1,\ndef f(): pass": "'(' was never closed",
    "x = [1§)": "does not match",
    "f(§'a)\nx = 1": "never closed",
    "§f'{a]}'": "unmatched ']'",
    "§f'a}'": "single '}'",
    "f'{a!§x}'": "conversion",
    "§'\\x1'": "2 hexadecimal digits",
    "§b'é'": "only ASCII",
    "§1__0": "invalid number",
    "§1.5L": "invalid suffix",
    "§c'ab'": "one byte",
    "if a:\n    b\n  §c\n  d": "matches no outer block",
    "if a:\n    b\n\t§c": "tabs and spaces",
    "a\n  §b": "unexpected indentation",
    "if a:\n§b": "expected an indented block",
    "if a§\n  b\nelse:\n  c": "expected ':'",
    "§print 'a'": "language_level=2",
    "int §x = 1": "must start with 'cdef'",
    "§a + b = 1": "cannot assign",
    "*a, §*b = c": "only one starred",
    "x = §*p": "p[0]",
    "f(a=1, §b)": "positional argument",
    "def f(a, §a): pass": "repeated",
    "def f(a=1, §b): pass": "without a default",
    "def f() §nogil: pass": "'cdef' or 'cpdef'",
    "def f(§T a not None = None): pass": "cannot default to None",
    "try: a\nexcept: b\n§except E: c": "must be the last",
    "match a:\n case §b: pass\n case 1: pass": "matches everything",
    "match a:\n case §[b] | [c]: pass": "same names",
    "for i from 0 <= §j < 1: pass": "loop variable",
    "if a:\n §cdef int b": "not allowed",
    "cdef §unsigned float x": "not a C type",
    "cdef int f(§void)": "instead of (void)",
    "cdef int f(§*args): pass": "'*' parameter",
    "cdef enum E§(int): A": "enum class",
    "from __future__ import §braces": "no future feature",
}


@pytest.mark.parametrize(("marked", "message"), MISTAKES.items())
def test_mistake(marked, message):
    before = marked[: marked.index("§")].split("\n")
    text = marked.replace("§", "")
    [found] = errors(text)
    assert message in found.message
    assert (found.line, found.column, found.text) == (len(before), len(before[-1]), text.split("\n")[len(before) - 1])


def test_all_errors_come_at_once():
    text = """\
def f(a b c):  # error
    cdef int x
    x = = 1  # error
    try x:  # error
        pass
    except E:
        return +  # error
cdef extern from 1:  # error
    int g(int)
cdef struct S:
    int  # error
    int y
x = 'open  # error
y = (1,  # error
class C:
    z = ?  # error
"""
    assert [found.line for found in errors(text)] == [n for n, s in enumerate(text.split("\n"), 1) if "error" in s]


@pytest.mark.parametrize(("data", "line"), [(b"a\nb\n'\xff'", 3), (b"# coding: none\n", 1), (b"a\n\0", 2)])
def test_bad_bytes(data, line):
    assert [found.line for found in errors(data)] == [line]


NESTINGS = [
    lambda n: "(" * n + "a" + ")" * n,
    lambda n: "[*" * n + "a" + "]" * n,
    lambda n: "{1: 2, 3: " * n + "a" + "}" * n,
    lambda n: "(1, " * n + "a" + ")" * n,
    lambda n: "a[f(" * (n // 2) + "a" + ")]" * (n // 2),
    lambda n: "-" * n + "a",
    lambda n: "<int>" * n + "a",
    lambda n: "a ** " * n + "a",
    lambda n: "lambda a=" * n + "1" + ": a" * n,
    lambda n: "a if b else " * n + "c",
    lambda n: "cdef " + "T[const " * n + "T" + "]" * n + " x",
    lambda n: "cdef " + "(" * n + "T" + ",)" * n + " x",
    lambda n: "cdef " + "int f(" * n + ")" * n,
    lambda n: "match a:\n case " + "[" * n + "]" * n + ": pass",
    lambda n: "".join(f"{' ' * i}def f():\n" for i in range(n)) + " " * n + "pass",
    lambda n: "".join(f"{' ' * i}cdef cppclass C:\n" for i in range(n)) + " " * n + "pass",
    lambda n: "".join(f"{' ' * i}cdef extern from *:\n" for i in range(n)) + " " * n + "pass",
]


@pytest.mark.parametrize("nest", NESTINGS)
def test_nesting_has_a_stated_limit(nest):
    assert not errors(nest(MAX_NESTING - 4))
    assert f"nested more than {MAX_NESTING} deep" in errors(nest(1200))[0].message


def test_nested_f_strings_have_a_limit():
    assert "nested more than" in errors("f'{" * 1200 + "a" + "}'" * 1200)[0].message


def test_chains_have_no_limit():
    assert not errors("a" + " + a.b" * 2000 + "\nif a: pass\n" + "elif a: pass\n" * 2000)


VALID = [*STATEMENTS, *PYTHON_2, *(f"cdef {text}" for text in DECLARATORS), *sum(SNIPPETS.values(), [])]
PIECES = [re.findall(r"\w+|\s+|.", text) for text in VALID]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(PIECES), st.sampled_from(PIECES), st.sampled_from([2, 3]), st.data())
def test_spliced_source_never_crashes_the_parser(first, second, language_level, data):
    head, tail = data.draw(st.integers(0, len(first))), data.draw(st.integers(0, len(second)))
    text = "".join(first[:head] + second[tail:])
    for found in errors(text, language_level):
        assert found.text in text
        assert 0 <= found.column <= len(found.text)
