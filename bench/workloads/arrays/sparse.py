"""Products of a matrix in compressed rows and a vector."""
import numpy as np
from numpy.typing import NDArray


def kernel(starts: NDArray[np.int64], columns: NDArray[np.int64], values: NDArray[np.float64],
           vector: NDArray[np.float64], rounds: int) -> NDArray[np.float64]:
    result = np.zeros(len(starts) - 1)
    for _ in range(rounds):
        for row in range(len(result)):
            total = 0.0
            for k in range(starts[row], starts[row + 1]):
                total += values[k] * vector[columns[k]]
            result[row] += total
    return result


def inputs(random, scale):
    size = 50_000
    starts = np.concatenate([[0], np.cumsum(random.integers(5, 30, size))])
    columns = random.integers(0, size, starts[-1])
    return starts, columns, random.random(starts[-1]), random.random(size), max(1, int(20 * scale))
