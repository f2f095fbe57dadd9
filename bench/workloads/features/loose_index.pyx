# size: 200
"""A typed memoryview, with an untyped index and Python's own exp."""
from array import array
from math import exp

def cool(double[:] rod, int steps):
    for step in range(steps):
        before = rod[0]
        for i in range(1, len(rod) - 1):
            here = rod[i]
            rod[i] += (before - 2 * here + rod[i + 1]) / 4
            rod[i] *= exp(-here / 1e6)
            before = here

def run(int n):
    rod = array("d", [100.0] * 500 + [0.0] * 500)
    cool(rod, n)
    return rod[499]
