# size: 30000
"""Untyped code of the Cython language."""
import json


def evaluate(coefficients, x):
    value = slope = coefficients[0]
    for c in coefficients:
        slope = slope * x + value
        value = value * x + c
    return value - slope


def run(n):
    coefficients = json.loads(json.dumps([k / 8 for k in range(50)]))
    points = json.loads("[0.25, -0.5]")
    return sum([evaluate(coefficients, points[k % 2]) for k in range(n)])
