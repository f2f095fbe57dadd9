"""Gauss-Seidel sweeps for the Laplace equation."""
import numpy as np


def kernel(grid: np.ndarray, sweeps: int) -> np.ndarray:
    for _ in range(sweeps):
        for i in range(1, grid.shape[0] - 1):
            for j in range(1, grid.shape[1] - 1):
                grid[i, j] = 0.25 * (grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1])
    return grid


def inputs(random, scale):
    return random.random((300, 300)), max(1, int(80 * scale))
