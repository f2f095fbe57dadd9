"""Guesses about arrays. An expected guess is a class, with the format of its items for an array."""

import ast

import pytest

from autoc.compiler.observations import revise
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.scopes import Scopes

HEADER = "import numpy as np\nfrom array import array\nfrom numpy.typing import NDArray\n"


def guessed(parameters, body, observed=None, cython=False):
    tree = ast.parse(f"{HEADER}def f({parameters}):\n    {body}")
    guesses = Guesses(Scopes(tree, tree.body, cython), tree.body, cython, observed)
    return " ".join(f"{guesses.class_name(node)}:{guesses.item_format(node)}".rstrip(":") or "-"
                    for node in tree.body[-1].body[-1].value.elts)


@pytest.mark.parametrize("parameters, body, expected", [
    ("a: np.ndarray, i, j", "a, a[i] + 1, a[i, j], i, j, a[1:], a[:, 0]",
     "ndarray:d float float int int ndarray:d ndarray:d"),
    ("a: np.ndarray, b: np.ndarray, xs: list", "xs[a[0]], a, b, b[0] >> 1", "- ndarray:l ndarray:l int"),
    ("a: NDArray[np.uint8], b: np.ndarray[tuple[int], np.dtype[np.float32]], c: NDArray[np.complex128]",
     "a, a[0], b, b[0], c, c[0]", "ndarray:B int ndarray:f float ndarray -"),
    ("a: np.ndarray", "row = a[0]; row, row[1], a[2][3], a.shape[0], a.size, a.ndim",
     "ndarray:d float float int int int"),
    ("n", "a = np.zeros((n, n), np.int32); a[0] = 0.5; a, a[0], a[0, 0], [row for row in a][0], a.copy(), a.ravel()[0]",
     "ndarray:i ndarray:i int ndarray:i ndarray:i int"),
    ("n", "np.ones(n), np.empty(n, dtype=bool)[0], np.full(n, 1), np.full(n, 0.5), np.arange(3), np.linspace(0, 1, n)",
     "ndarray:d bool ndarray:l ndarray:d ndarray:l ndarray:d"),
    ("x, a: NDArray[np.int16]", "np.array([[1], [2]]), np.asarray(x), np.zeros_like(a), a.astype('f4'), a / 2, 2 * a",
     "ndarray:l ndarray:d ndarray:h ndarray:f ndarray:d ndarray:h"),
    ("a: array[int], n", "b = array('f', [0]) * n; a, a[0], b, b[0], b[1:], array('u')[0]",
     "array:l int array:f float array:f -"),
])
def test_from_the_source(parameters, body, expected):
    assert guessed(parameters, body) == expected


def test_observed_array_wins():
    observed = {"4:0:a": "ndarray:i,2", "4:0:b": "array:d,1"}
    assert guessed("a: NDArray[np.float64], b", "a, a[0], a[0, 0], b, b[0]", observed) == (
        "ndarray:i ndarray:i int array:d float")


def test_cython_language_expects_nothing_of_numpy():
    assert guessed("a: np.ndarray", "a[0], np.full(3, 1)[0], array('d')[0]", cython=True) == "- - float"


def test_numpy_scalars_are_numbers_beside_an_array():
    samples = [("f 1:0:a ", "ndarray:d,1", 50), ("f 1:0:x ", "numpy.float64", 50), ("g 5:0:x ", "numpy.float64", 50)]
    assert [seen[0] for seen in revise({}, samples, 1e7, []).values()] == ["ndarray:d,1", "float", "numpy.float64"]
    assert revise({}, samples, 1e7, [], cython=True) is None
    assert revise({}, [("f 1:0:a ndarray:d", "ndarray:d,2", 50)], 1e7, []) is None
