# size: 30000
"""Untyped code of the Cython language."""
import struct


def evaluate(coefficients, x):
    value = slope = coefficients[0]
    for c in coefficients:
        slope = slope * x + value
        value = value * x + c
    return value - slope


def run(n):
    coefficients = list(struct.unpack("50d", struct.pack("50d", *range(50))))
    points = struct.unpack("2d", struct.pack("2d", 0.25, -0.5))
    return sum([evaluate(coefficients, points[k % 2]) for k in range(n)])
