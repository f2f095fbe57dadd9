"""Jacobi steps of the heat equation, whose items are independent, so that a compiler can vectorise them."""
import numpy as np


def kernel(old: np.ndarray, new: np.ndarray, steps: int) -> np.ndarray:
    for _ in range(steps):
        for i in range(1, old.shape[0] - 1):
            for j in range(1, old.shape[1] - 1):
                new[i, j] = 0.25 * (old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1])
        old, new = new, old
    return old


def inputs(random, scale):
    grid = random.random((300, 300))
    return grid, grid.copy(), max(1, int(200 * scale))
