"""Large sources: what grows with them is split up or made from tables, and what cannot be is refused."""

import re
import sys
import textwrap
import traceback

import pytest

from autoc.compiler import driver
from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.ir.call_graph import CallGraph
from autoc.compiler.lower import limits
from autoc.compiler.syntax.cursor import MAX_CHAIN


def translate(source, cython):
    main = SourceFile("m.pyx" if cython else "m.py", source.encode())
    return driver.translate(Request("m", main, cython, False, {}, lambda *_: None))


def refusal(source, cython):
    """The line and the message, or the reason for staying bytecode."""
    if not cython:
        (reason,) = translate(source, cython).bytecode.values()
        return reason
    with pytest.raises(SourceErrors) as caught:
        translate(source, cython)
    (diagnostic,) = caught.value.diagnostics
    return f"line {diagnostic.line}: {diagnostic.message}"


def in_finally(depth):
    body = "g()\n"
    for _ in range(depth):
        body = "try: g()\nfinally:\n" + textwrap.indent(body, " ")
    return "def f(g):\n" + textwrap.indent(body, " ")


def returning_through_finally(depth):
    body = "g()\n"
    for _ in range(depth):
        body = f"try:\n{textwrap.indent(body, ' ')}finally:\n if g(): return\n"
    return "def f(g):\n" + textwrap.indent(body, " ")


@pytest.mark.parametrize("cython, depth", [(False, 9), (True, 24)])
@pytest.mark.parametrize("make", [in_finally, returning_through_finally])
def test_nested_finally(make, cython, depth):
    assert not translate(make(5), cython).bytecode
    assert "more than 8 'finally' blocks" in refusal(make(depth), cython)


@pytest.mark.parametrize("cython", [False, True])
def test_large_function(cython, monkeypatch):
    monkeypatch.setattr(limits, "MOST_STEPS" if cython else "MOST_STEPS_IN_PYTHON", 100)
    source = "def small(g):\n    g()\n\ndef large(g):\n" + "    g()\n" * 120
    assert refusal(source, cython).startswith("line 4: 'large' is too large to compile: it has over 100 branches")
    exits = "def large(g):\n    try:\n" + "        if g(): return\n" * 20 + "    finally:\n" + "        g()\n" * 20
    assert "too large" in refusal(exits, cython)


@pytest.mark.parametrize("cython, first, opening", [
    (False, "", "sum(x for x in "),
    (True, "from cython cimport numeric\ncdef numeric same(numeric x): return x\n", "same("),
], ids=["generators", "fused"])
def test_nests_that_double_at_each_level(cython, first, opening, monkeypatch):
    monkeypatch.setattr(limits, "MOST_STEPS" if cython else "MOST_STEPS_IN_PYTHON", 100)
    source = f"{first}def f(a: float):\n    return {opening * 40}a{')' * 40}\n"
    assert "'f' is too large to compile" in refusal(source, cython)


def test_large_statement(monkeypatch):
    monkeypatch.setattr(limits, "MOST_STEPS", 100)
    assert refusal("a = 1\nb = [\n" + "id(a),\n" * 120 + "]\nc = 2", True).startswith("line 2: this statement is too")


@pytest.mark.parametrize("first, link, what", [
    ("return a", " + a", "operators"), ("return a", "(a)", "attributes, calls"),
    ("if a: pass", "\n    elif a: pass", "'elif' clauses")])
def test_long_chain(first, link, what):
    source = f"def f(a):\n    {first}"
    assert translate(source + link * (MAX_CHAIN - 1), True).units
    assert f"more than 3,000 {what}" in refusal(source + link * 20_000, True)


@pytest.mark.parametrize("cython", [False, True])
def test_many_objects_at_once(cython):
    def call(count):
        return "def f(g):\n    g()\n    return g(" + "g(), " * count + ")"

    assert not translate(call(900), cython).bytecode
    assert refusal(call(1100), cython).startswith("line 3: this statement works on more than 1,000 objects at once")


def work_of(source, cython):
    """How many Python functions the compiler calls. Unlike time, it is the same on every run."""
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += 1

    translate(source, cython)  # imports what it needs
    outer = sys.gettrace()
    sys.settrace(note)
    try:
        translate(source, cython)
    finally:
        sys.settrace(outer)
    return count


RECORD = "class P:\n def __init__(self, x: float): self.x = x\n"


@pytest.mark.parametrize("first, link", [
    ("def f0(a: int): return a\n", "def f{1}(a: int): return f{0}(a) + 1\n"),
    ("def f0(a: int): return print(a)\n", "def f{1}(a: int): return f{0}(a) + 1\n"),
    (RECORD + "def f0(p: P): return p.x\n", "def f{1}(p: P): return f{0}(P(p.x + 1.0))\n"),
], ids=["twins", "no twins", "records"])
def test_work_on_a_chain_of_calls_is_linear(first, link):
    small, large = (work_of(first + "".join(link.format(i, i + 1) for i in range(count)), False) for count in (20, 80))
    assert large < 4.6 * small


def test_call_graph():
    graph = CallGraph({"main": "ab", "a": "b", "b": "cz", "c": "b", "z": "", "self": ["self", "z"]})
    assert graph.recursive == {"b", "c", "self"}
    assert graph.reaching("c") == {"main", "a", "b", "c"}
    assert graph.upwards(lambda _, below: 1 + max(below, default=0)) == {
        "z": 1, "b": 2, "c": 2, "self": 2, "a": 3, "main": 4}


def test_long_python_module(monkeypatch):
    monkeypatch.setattr(limits, "MOST_LINES_OF_PYTHON", 5)
    assert not translate("x = 1\n" * 9 + "def f():\n    def g():\n        return 1\n    return g\n", False).bytecode
    assert refusal("def f():\n    return 1\n" * 3, False) == "the module has over 5 lines of functions"


@pytest.mark.parametrize("suffix", [".py", ".pyx"])
def test_nest_of_literals(compiled, suffix):
    nest = "[" + "[1, (-1.5, 'a'), ([], ()), {(1, 2): [None], 'k': 0, 'k': 3}], " * 40 + "]"
    source = f"def f():\n    return {nest}\n"
    assert "".join(translate(source, suffix == ".pyx").units).count(";") < 100
    f = compiled(source, suffix).f
    first = f()
    assert repr(first) == repr(eval(nest))
    first[0][2][0].append(1)
    first[1][3][1, 2].clear()
    assert repr(f()) == repr(eval(nest))


def test_long_module_body(compiled):
    lines = ["cdef class First:", "    def value(self): return 1", "cdef int total = 0", "early = Last().value()",
             *["total += total - total + 1"] * 500, "squares = [i * i for i in range(total) if i < 3]",
             "cdef class Last:", "    def value(self): return 2",
             "import sys", "if hasattr(sys, 'failing_part'): raise KeyError(total)", "result = total"]
    source = "\n".join(lines)
    assert "_part" in "".join(translate(source, True).units)
    module = compiled(source, name="long_body")
    assert (module.result, module.early, module.squares, module.First().value()) == (500, 2, [0, 1, 4], 1)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyError) as caught:
        patch.setattr("sys.failing_part", True, raising=False)
        module.__loader__.exec_module(module)
    entries = traceback.extract_tb(caught.value.__traceback__)
    assert [entry.lineno for entry in entries if entry.filename.endswith(".pyx")] == [len(lines) - 1]


def test_large_python_module_is_split():
    source = "".join(f"def f{i}(n: int):\n    return sum(k * {i} for k in range(n)) + f{i // 2}(n - 1)\n"
                     for i in range(120))
    sizes = list(map(len, translate(source, False).units))
    assert max(sizes) < sum(sizes) / 3


@pytest.mark.parametrize("cython, first, link", [
    (False, "def f0(a: int): return a\n", "def f{1}(a: int): return f{0}(a) + 1 if a else 0\n"),
    (True, "cdef int f0(int a): return a\n", "cdef int f{1}(int a): return f{0}(a) + 1 if a else 0\n"
                                             "def g{1}(a): return f{1}(a)\n"),
], ids=["py", "pyx"])
def test_chain_of_calls_is_not_copied_into_every_unit(cython, first, link):
    def size(count):
        return sum(map(len, translate(first + "".join(link.format(i, i + 1) for i in range(count)), cython).units))

    assert size(600) < 3.5 * size(200)


def test_forced_inlining_is_bounded():
    links = "".join(f"def f{i + 1}(a: int): return f{i}(a) + f{i}(a + 1)\n" for i in range(30))
    (unit,) = translate("def f0(a: int): return a + 1\n" + links, False).units
    forced = "".join("x" if line.startswith("AC_INLINE") else " " for line in unit.splitlines()
                     if re.match(r"(AC_INLINE|static inline) \w+ _q\d+\(.*\{$", line))
    assert "x" in forced and max(map(len, forced.split())) < 6
