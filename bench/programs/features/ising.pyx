# size: 150
# cython: boundscheck=False, wraparound=False, cdivision=True
"""Metropolis sweeps of the Ising model, with a generator of its own."""
import numpy as np
from libc.math cimport exp
from libc.stdint cimport uint64_t

cdef class Random:
    cdef uint64_t state

    def __init__(self, seed):
        self.state = seed

    cdef double uniform(self):
        self.state ^= self.state << 13
        self.state ^= self.state >> 7
        self.state ^= self.state << 17
        return (self.state >> 11) / 9007199254740992.0

cdef update(long[:, :] field, int i, int j, double beta, Random random):
    cdef int n = field.shape[0], m = field.shape[1], total = 0, di, dj
    for di in range(i - 1, i + 2):
        for dj in range(j - 1, j + 2):
            if di == i and dj == j:
                continue
            total += field[(di + n) % n, (dj + m) % m]
    cdef double change = 2 * field[i, j] * total
    if change <= 0 or exp(-change * beta) > random.uniform():
        field[i, j] *= -1

def step(long[:, :] field, Random random, double beta=0.4):
    cdef int i, j
    for i in range(field.shape[0]):
        for j in range(field.shape[1]):
            update(field, i, j, beta, random)

def run(n):
    field = np.where(np.arange(n * n).reshape(n, n) % 7 < 3, 1, -1)
    random = Random(88172645463325252)
    for _ in range(30):
        step(field, random)
    return int(field.sum())
