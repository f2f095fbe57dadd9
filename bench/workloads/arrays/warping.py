"""The dynamic time warping distance between two series."""
import numpy as np


def kernel(first: np.ndarray, second: np.ndarray) -> float:
    cost = np.full((len(first) + 1, len(second) + 1), np.inf)
    cost[0, 0] = 0.0
    for i in range(1, len(first) + 1):
        for j in range(1, len(second) + 1):
            cost[i, j] = abs(first[i - 1] - second[j - 1]) + min(cost[i - 1, j], cost[i, j - 1], cost[i - 1, j - 1])
    return cost[-1, -1]


def inputs(random, scale):
    return random.random(int(1500 * scale**0.5)), random.random(int(1500 * scale**0.5))
