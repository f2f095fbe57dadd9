"""A weighted mean, and the place of the greatest item, by going over the arrays themselves."""
import numpy as np


def kernel(values: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for value, weight in zip(values, weights):
        total += value * weight
    mass = 0.0
    for weight in weights:
        mass += weight
    best, place = 0.0, 0
    for i, value in enumerate(values):
        if value > best:
            best, place = value, i
    return total / mass + place


def inputs(random, scale):
    return random.random(int(4_000_000 * scale)), random.random(int(4_000_000 * scale))
