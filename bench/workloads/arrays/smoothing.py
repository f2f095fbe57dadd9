"""An exponential moving average."""
import numpy as np


def kernel(series: np.ndarray, weight: float, out: np.ndarray) -> np.ndarray:
    level = series[0]
    for i in range(len(series)):
        level = weight * series[i] + (1.0 - weight) * level
        out[i] = level
    return out


def inputs(random, scale):
    series = random.random(int(6_000_000 * scale))
    return series, 0.1, series.copy()
