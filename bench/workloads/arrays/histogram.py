"""Counts of samples in equal bins."""
import numpy as np


def kernel(samples: np.ndarray, low: float, high: float, bins: int) -> np.ndarray:
    counts = np.zeros(bins, dtype=np.int64)
    for i in range(len(samples)):
        x = samples[i]
        if low <= x < high:
            counts[int((x - low) / (high - low) * bins)] += 1
    return counts


def inputs(random, scale):
    return random.normal(size=int(8_000_000 * scale)), -3.0, 3.0, 100
