# size: 100000
"""Runge-Kutta steps of a system given by a subclass, with small state vectors and structs."""
import numpy as np
from libc.math cimport sqrt

cdef class System:
    cdef void rates(self, double t, double[::1] y, double[::1] out):
        raise NotImplementedError

cdef class Orbit(System):
    cdef public double mass

    cdef void rates(self, double t, double[::1] y, double[::1] out):
        cdef double r = sqrt(y[0] * y[0] + y[1] * y[1])
        out[0], out[1] = y[2], y[3]
        out[2], out[3] = -self.mass * y[0] / (r * r * r), -self.mass * y[1] / (r * r * r)

cdef class Stepper:
    cdef System system
    cdef double[:, ::1] k
    cdef double[::1] work

    def __init__(self, System system, int size):
        self.system, self.k, self.work = system, np.zeros((4, size)), np.zeros(size)

    cpdef step(self, double t, double[::1] y, double h):
        cdef int i, stage, size = y.shape[0]
        cdef double fraction
        self.system.rates(t, y, self.k[0])
        for stage in range(1, 4):
            fraction = 1.0 if stage == 3 else 0.5
            for i in range(size):
                self.work[i] = y[i] + fraction * h * self.k[stage - 1, i]
            self.system.rates(t + fraction * h, self.work, self.k[stage])
        for i in range(size):
            y[i] += h / 6 * (self.k[0, i] + 2 * self.k[1, i] + 2 * self.k[2, i] + self.k[3, i])

def run(int n):
    orbit = Orbit()
    orbit.mass = 1.0
    cdef Stepper stepper = Stepper(orbit, 4)
    cdef double[::1] y = np.array([1.0, 0, 0, 1.1])
    cdef double[:, ::1] path = np.empty((n, 4))
    cdef int turn
    for turn in range(n):
        stepper.step(turn * 0.01, y, 0.01)
        path[turn, :] = y
    return np.asarray(path)[-1].tolist()
