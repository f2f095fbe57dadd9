"""Python code that indexes arrays gives the interpreter's values, classes, warnings and errors."""

import array
import itertools
import warnings

import pytest
from data_files import verified_ir

from autoc.compiler.ir.printer import show

np = pytest.importorskip("numpy")

HEAD = "import math\nfrom array import array\nimport numpy as np\nfrom numpy.typing import NDArray\n"
EXPRESSIONS = [
    "x + y", "x - y", "x * y", "x / y", "x // y", "x % y", "x ** 2", "-x", "abs(y)", "x < y", "x == y", "y >= 0.1",
    "x * 300", "200 - y", "x * 0.1 + y", "(x * y + x) * y / 2", "y * 1e300", "min(x, y)", "max(x, 1, y)", "(x > y) + y",
    "(x > y) * 2.5", "(x > 0) & (y > 0)", "int(y)", "float(x)", "math.sqrt(y)", "x & y", "y >> 1", "~x",
    "x if x else y"]
PAIRS = [("float64", "float64"), ("float32", "float32"), ("int16", "float32"), ("int64", "float64"), ("uint8", "int8"),
         ("int32", "int64"), ("bool_", "uint8")]


def samples(name):
    if name.startswith("float"):
        limits = np.finfo(name)
        return np.array([0, -0.0, 0.1, 3, -7.5, limits.max, limits.tiny, np.inf, np.nan], name)
    if name == "bool_":
        return np.array([False, True])
    limits = np.iinfo(name)
    return np.array([0, 1, 7, 100, limits.max, limits.min, max(limits.min, -1)], name)


def outcome(function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments)
        except Exception as error:
            result = error
    return repr(result), [(str(each.message), each.lineno) for each in caught], repr(arguments)


def both(compiled, source, name):
    reference = {}
    exec(HEAD + source, reference)
    return vars(compiled(HEAD + source, ".py", name=name)), reference


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_scalars(compiled, first, second):
    branches = "".join(f"    if which == {index}:\n        return [{text.replace('x', 'a[i]').replace('y', 'b[j]')}]\n"
                       .replace("ma[i]", "max") for index, text in enumerate(EXPRESSIONS))
    source = f"def f(a: NDArray[np.{first}], b: NDArray[np.{second}], i: int, j: int, which: int):\n{branches}"
    native, reference = both(compiled, source, f"scalars_{first}_{second}")
    a, b = samples(first), samples(second)
    for settings in ({}, {"all": "raise"}):
        with np.errstate(**settings):
            for case in itertools.product(range(len(a)), range(len(b)), range(len(EXPRESSIONS))):
                got, expected = (outcome(each["f"], a, b, *case)[:2] for each in (native, reference))
                assert got == expected, (a[case[0]], b[case[1]], EXPRESSIONS[case[2]])


LOOPS = '''
def total(a: np.ndarray, n: int):
    found = 0
    for i in range(n):
        found += a[i] * a[i]
    return found


def halve(x: float) -> float:
    return x / 2


def smooth(a: np.ndarray, n: int):
    rows, columns = a.shape
    for i in range(rows):
        for j in range(-1, columns + n):
            a[i, j] += halve(a[i - 1][j])
    return a.shape[0], a.shape, len(a)


def narrow(a: NDArray[np.uint8], n: int):
    for i in range(len(a)):
        a[i] = a[i] // 2 + 1
        a[-1] = i * n


def single(a: NDArray[np.float32], n: int):
    last = 0.5
    for i in range(len(a)):
        last = last * 1.1 + a[i]
        a[i] = 10.0 ** (n * i)
    return last


def follow(a: NDArray[np.int64], n: int):
    at, seen, names = 0, {}, list("abcdef")
    for _ in range(n):
        at = a[at]
        seen[at] = names[at], [k for k in range(at)]
    return seen


def resized(a: bytearray, n: int):
    for i in range(n):
        a[i] = a[i] * 3 + 1
        if i == 2:
            a += bytes(500)
        if i == 7:
            del a[5:]


def typed(a: array, n: int):
    counts = array("h", [0] * 3)
    for i in range(n):
        counts[i % 3] += i * 1000
        a[i] = a[i] + 0.5
    return counts
'''


def frozen(made):
    made.flags.writeable = False
    return made


class Doubling(np.ndarray):
    def __getitem__(self, key):
        return super().__getitem__(key) * 2


def variants(values, dtype):
    """The expected array, then all that only looks like it."""
    def make(kind=dtype):
        return np.array(values, kind)

    return [make, lambda: make()[::-1], lambda: make().T, lambda: make(np.dtype(dtype).newbyteorder()),
            lambda: frozen(make()), lambda: make("int32"), lambda: make("longlong"), lambda: make().view(Doubling),
            lambda: make()[None], lambda: make()[:0], lambda: make().tolist(), lambda: None,
            lambda: np.frombuffer(bytearray(b"x" + make().tobytes()), dtype, offset=1).reshape(make().shape)]


def test_loops(compiled):
    native, reference = both(compiled, LOOPS, "array_loops")
    row = [3, 0, 4, 1, 5, 2]
    inputs = {"total": [*variants(row, "float64"), lambda: np.array([1, 1e200, np.nan, 2, 3, 4])],
              "smooth": variants([row, row[::-1], row], "float64"), "narrow": variants(row, "uint8"),
              "single": variants(row, "float32"), "follow": variants(row, "int64"),
              "resized": [lambda: bytearray(row), lambda: bytearray(b"\x01\x02\x7f"), lambda: bytes(row), row.copy],
              "typed": [lambda code=code: array.array(code, row * 9) for code in "dfi"]}
    for name, makers in inputs.items():
        for make, n in itertools.product(makers, (0, 1, 6, 50, 200)):
            assert outcome(native[name], make(), n) == outcome(reference[name], make(), n), (name, n)


def test_an_inner_loop_has_no_boxes_and_finds_its_array_once():
    functions, _ = verified_ir(HEAD + LOOPS, cython=False)
    function = next(each for each in functions if each.name.startswith("total") and "ac_ndarray" in show(each))
    loop = next(block for block in function.blocks if not block.cold and any(
        "AC_ITEM" in getattr(op, "primitive", ("", ""))[1] for op in block.ops))
    assert not [op for op in loop.ops if any(value.is_object for value in (*op.arguments, *op.results))]
