"""What the compiler proves of forked code, and that each operation of a kernel gives what Python gives."""

import itertools
import math
import warnings
from array import array
from textwrap import dedent

import pytest

from autoc.compiler import driver
from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.interface import Request, SourceFile


def reasons(source, suffix=".py"):
    file = SourceFile(f"m{suffix}", ("from autoc import fork, future, sync\n" + dedent(source).strip()).encode())
    module, _ = driver.build_ir(Request("m", file, suffix == ".pyx", False, {}, lambda *_: None))
    return [reason for _, reason in module.program.forks.values()]


@pytest.mark.parametrize("body, reason", [
    ("return n + LIMIT", ""),
    ("print(n)", "line 4 calls print, which needs Python objects"),
    ("return other.twice(n)", "line 4 calls other.twice, which is not a plain function of this module"),
    ("return helper(n)", "line 8 makes a dict"),
    ("return n + TABLE", "line 4 uses the global 'TABLE', which is not known to be a number"),
    ("return n, n", "line 4 makes a tuple"),
    ("return 'text'", "line 4 has a constant of the class str"),
    ("return n + 2 ** 70", ""),
    ("return n + 99999999999999999999", "line 4 has an int of more than 64 bits"),
    ("return None if n else n", "line 4 mixes None with an int"),
    ("if n: m = 1\n    return m", "line 5 has the variable 'm', which may be read before it is bound"),
    ("global LIMIT; LIMIT = n", "line 4 assigns to something other than a local variable or an item"),
    ("with n: pass", "line 4 has a statement (With) that needs Python objects"),
    ("yield n", "line 3 defines a generator"),
    ("return work()", "line 4 does not give work each of its arguments"),
])
def test_the_reason_names_the_line(body, reason):
    assert reasons("LIMIT, TABLE = 5, {}\n"
                   f"def work(n: int):\n    {body}\n"
                   "def run(n: int): return fork(lambda: work(n))\n\n"
                   "def helper(n):\n    return {}") == [reason]


def test_forks_that_have_no_scope_or_no_lambda():
    assert reasons("fork(lambda: 1)\ndef run(call): fork(call)") == [
        "it is not directly in a def, so it just makes the call", "line 3 forks something other than a lambda"]


@pytest.mark.parametrize("body, message", [
    ("return fork(lambda: f(n)).get()", "without the GIL, fork must be a statement"),
    ("future(lambda: f(n))", "a future needs the GIL"),
    ("a = fork(lambda: f(n)); return a", "the task 'a' was forked without the GIL, so it has only a.get()"),
    ("a = fork(lambda: f(n)); a = fork(lambda: 1.5)", "the task 'a' has a result of another type elsewhere"),
])
def test_faults_without_the_gil(body, message):
    with pytest.raises(SourceErrors) as caught:
        reasons(f"cdef int f(int n) nogil:\n    {body}", ".pyx")
    assert any(fault.message.startswith(message) and fault.line == 3 for fault in caught.value.diagnostics)


ANY_NUMBERS = ["x + y", "x - y", "x * y", "x / y", "x // y", "x % y", "x ** y", "-x", "abs(x)", "x < y", "x == y",
               "0 <= x < y", "x and y", "not x", "min(x, y)", "max(x, y, 1)", "int(x)", "float(x)", "round(x)",
               "math.sqrt(x)", "math.floor(x)", "(x > y) + (x < 3)", "(x > y) * 2", "(x > 0) & (y > 0)",
               "(1 if y > 0 else 0.5) * x", "sum(each / 10 for each in a)"]
INTS_ONLY = ["x << y", "x >> y", "x ^ y", "~x", "x.bit_length() + y.bit_count()"]
INTS = [0, 1, -3, 7, 64, 2**53 + 1, 2**63 - 1, -2**63]
FLOATS = [0.0, -0.0, 0.5, -2.5, 3.0, 1e308, math.inf, math.nan]


def outcome(function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments)
        except (ArithmeticError, ValueError, TypeError, AttributeError) as error:
            result = error
    return type(result), repr(result), [str(warning.message) for warning in caught]


@pytest.fixture
def operations(compiled):
    """A forking function for each expression, beside the same as bytecode."""
    texts = {text: f"def f{index}(a, b):\n    x, y = a[0], b[0]\n    return {text}\n"
             for index, text in enumerate(ANY_NUMBERS + INTS_ONLY)}
    choice = "".join(f"    if which == {index}: return fork(lambda: f{index}(a, b)).get()\n"
                     for index in range(len(texts)))
    source = "import math\n" + "".join(texts.values())
    forker = f"from autoc import fork\ndef run(which, a, b):\n    str(which)\n{choice}"
    assert set(reasons(source + forker)) == {""}
    module, plain = compiled(source + forker, ".py"), {}
    exec(source, plain)
    return [(text, lambda a, b, index=index: module.run(index, a, b), plain[f"f{index}"])
            for index, text in enumerate(texts)]


def test_operations(operations):
    makers = [lambda value: array("q" if type(value) is int else "d", [value, value])]
    try:
        import numpy
    except ImportError:
        pass
    else:
        makers += [lambda value: numpy.array([value, value]), lambda value: numpy.array([value, value]).astype("i1")]
    with warnings.catch_warnings(action="ignore"):
        buffers = [make(value) for make in makers for value in INTS + FLOATS]
    for text, forked, plain in operations:
        for a, b in itertools.product(buffers, buffers[::3]):
            if not (("**" in text or "<<" in text) and type(b[0]) is int and b[0] > 64):
                assert outcome(forked, a, b) == outcome(plain, a, b), (text, a, b)
            for _ in range(16):  # a kernel that misses more often than this is no longer tried
                forked(buffers[1], buffers[1])
