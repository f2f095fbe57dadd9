# size: 200
"""A tone curve over an array, by way of small C functions."""
import numpy as np

cdef inline float clip(float value, float low, float high):
    return low if value < low else high if value > high else value

cdef inline float smooth(float value):
    value = clip(value, 0, 1)
    return value * value * (3 - 2 * value)

def adjust(float[:] pixels, float[:] out, float gain):
    cdef Py_ssize_t i
    for i in range(pixels.shape[0]):
        out[i] = smooth(pixels[i] * gain)

def run(n):
    pixels, out = np.linspace(-1, 2, 50000, dtype="f"), np.zeros(50000, "f")
    for _ in range(n):
        adjust(pixels, out, 1.1)
    return float(out.sum())
