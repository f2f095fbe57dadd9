"""Euclidean distances between all pairs of points."""
import math

import numpy as np


def kernel(points: np.ndarray) -> np.ndarray:
    count, width = points.shape
    result = np.empty((count, count))
    for i in range(count):
        for j in range(count):
            total = 0.0
            for k in range(width):
                gap = points[i, k] - points[j, k]
                total += gap * gap
            result[i, j] = math.sqrt(total)
    return result


def inputs(random, scale):
    return (random.random((int(900 * scale**0.5), 24)),)
