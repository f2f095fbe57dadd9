"""Python code that indexes arrays gives the interpreter's values, classes, warnings and errors."""

import array
import itertools
import warnings

import pytest
from data_files import verified_ir

from autoc.compiler.ir.printer import show
from autoc.compiler.passes.speculation.survey import operation

np = pytest.importorskip("numpy")

HEAD = "import math\nfrom array import array\nimport numpy as np\nfrom numpy.typing import NDArray\n"
EXPRESSIONS = [
    "x + y", "x - y", "x * y", "x / y", "x // y", "x % y", "x ** 2", "-x", "abs(y)", "x < y", "x == y", "y >= 0.1",
    "x * 300", "200 - y", "x * 0.1 + y", "(x * y + x) * y / 2", "y * 1e300", "min(x, y)", "max(x, 1, y)", "(x > y) + y",
    "(x > y) * 2.5", "(x > 0) & (y > 0)", "int(y)", "float(x)", "math.sqrt(y)", "x & y", "y >> 1", "~x",
    "x if x else y"]
PAIRS = [("float32", "float64"), ("int16", "float32"), ("uint8", "int8"), ("bool_", "int64")]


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


def reshaped(a: np.ndarray) -> int:
    a.shape = a.shape[::-1]
    return 1


def late_index(a: np.ndarray, n: int):
    a[1][n] += reshaped(a)
    return a[1][reshaped(a)]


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


class Comparing(np.ndarray):
    def __getitem__(self, key):
        return super().__getitem__(key) == 3


def variants(values, dtype):
    """The expected array, then all that only looks like it."""
    def make(kind=dtype):
        return np.array(values, kind)

    return [make, lambda: make()[::-1], lambda: make().T, lambda: make(np.dtype(dtype).newbyteorder()),
            lambda: frozen(make()), lambda: make("int32"), lambda: make("longlong"), lambda: make().view(Comparing),
            lambda: make()[None], lambda: make()[:0], lambda: make().tolist(), lambda: None,
            lambda: np.frombuffer(bytearray(b"x" + make().tobytes()), dtype, offset=1).reshape(make().shape)]


def test_loops(compiled):
    native, reference = both(compiled, LOOPS, "array_loops")
    row = [3, 0, 4, 1, 5, 2]
    inputs = {"total": [*variants(row, "float64"), lambda: np.array([1, 1e200, np.nan, 2, 3, 4])],
              "smooth": variants([row, row[::-1], row], "float64"), "narrow": variants(row, "uint8"),
              "late_index": variants([row, row[::-1], row], "float64")[:1],
              "single": variants(row, "float32"), "follow": variants(row, "int64"),
              "resized": [lambda: bytearray(row), lambda: bytearray(b"\x01\x02\x7f"), lambda: bytes(row), row.copy],
              "typed": [lambda code=code: array.array(code, row * 9) for code in "dfi"]}
    for name, makers in inputs.items():
        for make, n in itertools.product(makers, (0, 1, 6, 50, 200)):
            assert outcome(native[name], make(), n) == outcome(reference[name], make(), n), (name, n)


TRIALS = '''
def blend(a: np.ndarray, b: np.ndarray, c: np.ndarray, start: int, stop: int, shift: int):
    total = 0.0
    for i in range(start, stop):
        x = a[i + shift] * 3.0
        b[i] = x - b[i - 1]
        total += x * x
        c[i + 1] = min(total, c[i]) / a[i]
    return total, x, i


def running(a: np.ndarray, b: np.ndarray, c: np.ndarray, start: int, stop: int, shift: int):
    for i in range(start, stop):
        b[i] = 0.5 * b[i - 1] + abs(a[i - shift] - c[int(a[i])])


def through_a_twin(a: np.ndarray, b: np.ndarray, c: np.ndarray, start: int, stop: int, shift: int):
    return running(a, b, c, start, stop, shift)
'''


@pytest.mark.parametrize("action", ["always", "error"])
def test_a_failed_trial_leaves_no_trace(compiled, action):
    native, reference = both(compiled, TRIALS, "array_trials")

    def run(function, odd_one, sharing, bounds):
        data = np.random.default_rng(1).random((3, 1200)) + 1
        data[0, 1100] = odd_one
        arrays = [data[row, skip:] for row, skip in sharing]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter(action)
            try:
                result = function(*arrays, *bounds)
            except Exception as error:
                result = error, error.__traceback__.tb_next.tb_frame.f_locals.get("i")
        return repr(result), [(str(each.message), each.lineno) for each in caught], repr(data.tolist())

    sharings = [((0, 0), (1, 0), (2, 0)), ((0, 0), (1, 0), (1, 0)), ((0, 0), (1, 2), (1, 0)), ((0, 1), (0, 0), (2, 0))]
    for name, *case in itertools.product(("blend", "running", "through_a_twin"), (1.5, 0, 1e308, np.nan, 5000),
                                         sharings, ((1, 1190, 2), (0, 1300, 0), (1050, 1150, 2**63 - 1), (5, 5, 0))):
        assert run(native[name], *case) == run(reference[name], *case), (name, case)


def test_an_inner_loop_has_no_boxes_and_finds_its_array_once():
    functions, _ = verified_ir(HEAD + LOOPS, cython=False)
    function = next(each for each in functions if each.name.startswith("total") and "ac_ndarray" in show(each))
    loops = [block for block in function.blocks if any(operation(op) == "load item" for op in block.ops)]
    assert len(loops) == 2  # the trial, and the ordinary loop
    assert not [op for loop in loops for op in loop.ops if any(each.is_object for each in (*op.arguments, *op.results))]


STILL_INTS = """
def halves(a: NDArray[np.int64]):
    total = 0
    for i in range(len(a)):
        total += a[i]
        if a[i] < 0:
            total += 0.5
    return total

def scaled(a: NDArray[np.float64], w: NDArray[np.uint8]):
    best, found = 0, []
    for i in range(len(a)):
        best = max(best, a[i])
        found.append((best + w[i], (a[i] > 0) * best, best / w[i]))
    return found
"""


def test_a_float_that_is_still_an_int_gives_an_int_of_numpy(compiled):
    native, reference = both(compiled, STILL_INTS, "array_still_ints")
    for name, *arguments in (("halves", np.arange(1, 5)), ("halves", np.array([1, -1, 2])),
                             ("scaled", np.array([-1, 2.5]), np.array([3, 4], np.uint8))):
        assert outcome(native[name], *arguments) == outcome(reference[name], *arguments)


ITERATIONS = '''
def plain(a: np.ndarray, b: np.ndarray):
    total = 0.0
    for x in a:
        total += x * x
    else:
        total -= 1
    return total, x


def paired(a: np.ndarray, b: NDArray[np.int64]):
    total = 0.0
    for x, k in zip(a, b):
        if k > 3:
            break
        total += x * k
    return total, x, k


def numbered(a: np.ndarray, b: np.ndarray):
    for i, x in enumerate(a):
        a[(i + 1) % 6] = x + i
    return i, [y * 2 for y in a], sum(y / 2 for y in a)


def reshaping(a: np.ndarray, b: np.ndarray):
    seen = []
    for x in a:
        seen.append(x + 1)
        if len(seen) == 1:
            a.resize((2, 3) if len(b) > 3 else 2, refcheck=False)
    return seen
'''


def test_going_over_arrays(compiled):
    native, reference = both(compiled, ITERATIONS, "array_iterations")
    functions = {function.name: show(function) for function in verified_ir(HEAD + ITERATIONS, False)[0]}
    names, row = ("plain", "paired", "numbered", "reshaping"), [3, 0, 2, 1, 5, 2]
    assert all("load item" in functions[name] for name in names)
    odd_ones = [lambda: np.array(1.0), lambda: np.array([1e200, 1]), lambda: np.array(row, "O")]
    for name, make, other in itertools.product(names, variants(row, "float64") + odd_ones, (row, row[:2], [])):
        assert outcome(native[name], make(), np.array(other, "l")) == outcome(
            reference[name], make(), np.array(other, "l")), name
    native["zip"] = reference["zip"] = lambda a, b: [(2.5, 1)]
    assert native["paired"](np.ones(3), np.ones(3, "l")) == (2.5, 2.5, 1)


BRANCHES = '''
def binned(a: np.ndarray, counts: NDArray[np.int64], start: int, stop: int):
    try:
        for i in range(start, stop):
            x = a[i]
            k = i
            if x > 1.5:
                k = i - 1
                counts[int(x * 2.0)] += 1
            elif x < -5:
                break
            if i % 7 == 0:
                a[i + 1] = a[k] + 0.25
    except (IndexError, ValueError, OverflowError) as error:
        return repr(error), i, locals().get("x"), locals().get("k")
    return i, x, k


def nested(a: np.ndarray, counts: NDArray[np.int64], start: int, stop: int):
    total = 0.0
    for turn in range(3):
        for i in range(start, stop, 50):
            for j in range(50):
                if a[i + j] < -5:
                    break
                total += a[i + j] * 4.0
                counts[j % 4] += 1
            else:
                continue
            total -= j
        for j in range(turn):
            total += a[j]
    return total, i, j
'''


@pytest.mark.parametrize("name", ["binned", "nested"])
def test_leaving_a_loop_with_branches(compiled, name):
    native, reference = both(compiled, BRANCHES, "array_branches")

    def run(function, odd_one, step, first_count, bounds):
        a, counts = (np.random.default_rng(1).random(2400) + 1)[::step], np.full(6, first_count)
        a[[120, 1100]] = odd_one
        return outcome(function, a, counts, *bounds)[:2], a.tobytes(), counts.tobytes()

    for case in itertools.product((1, 9, -9, 1e308, np.inf, np.nan), (1, 2), (0, 2**63 - 200),
                                  ((0, 1150), (-30, 100), (1090, 2500), (5, 5))):
        assert run(native[name], *case) == run(reference[name], *case), case
