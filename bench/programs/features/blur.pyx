# size: 600
"""A 3x3 convolution, written with loops over the window."""
import numpy as np

def convolve(double[:, :] image, double[:, :] weights, double[:, :] out):
    cdef int y, x, dy, dx
    cdef double total
    for y in range(1, image.shape[0] - 1):
        for x in range(1, image.shape[1] - 1):
            total = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    total += image[y + dy, x + dx] * weights[dy + 1, dx + 1]
            out[y, x] = total

def run(n):
    image, out = np.arange(n * n, dtype=float).reshape(n, n) % 17, np.zeros((n, n))
    for _ in range(10):
        convolve(image, np.full((3, 3), 1 / 9), out)
    return out.sum()
