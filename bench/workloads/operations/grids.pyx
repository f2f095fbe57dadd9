"""Loops over grids and series, with the helpers, conditions and ways of iterating that people write."""
import numpy as np
cimport cython
cimport numpy as cnp
from libc.math cimport fabs, isnan, sqrt

cdef struct Particle:
    double x, y, vx, vy

cdef object noise(shape, kind=np.float64, scale=1):
    return (np.random.default_rng(7).random(shape) * scale).astype(kind)

cdef inline int clamp(int value, int low, int high) noexcept nogil:
    return low if value < low else high if value > high else value

cdef void blur_clamped(const float[:, :] image, float[:, :] out):
    cdef int y, x, dy, dx, height = image.shape[0], width = image.shape[1]
    cdef float total
    for y in range(height):
        for x in range(width):
            total = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    total += image[clamp(y + dy, 0, height - 1), clamp(x + dx, 0, width - 1)]
            out[y, x] = total / 9

def op_blur_clamped(long n, int size):
    cdef float[:, :] image = noise((8, size), np.float32), out = image.copy()
    for _ in range(n):
        blur_clamped(image, out)
    return bytes(out)

cdef void dilate(const unsigned char[:, :] image, unsigned char[:, :] out):
    cdef Py_ssize_t y, x, dy, dx, ny, nx
    cdef unsigned char most
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            most = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    ny, nx = y + dy, x + dx
                    if ny < 0 or ny >= image.shape[0] or nx < 0 or nx >= image.shape[1]:
                        continue
                    if image[ny, nx] > most:
                        most = image[ny, nx]
            out[y, x] = most

def op_dilate(long n, int size):
    cdef unsigned char[:, :] image = noise((8, size), np.uint8, 256), out = image.copy()
    for _ in range(n):
        dilate(image, out)
    return bytes(out)

cdef void wave(cnp.ndarray[double, ndim=1] now, cnp.ndarray[double, ndim=1] after, double speed):
    cdef int i, count = len(now)
    for i in range(count):
        after[i] = now[i] + speed * (now[i - 1] - 2 * now[i] + now[(i + 1) % count])

def op_periodic_wave(long n, int size):
    now, after = noise(size), np.zeros(size)
    for _ in range(n):
        wave(now, after, 0.1)
    return after.tobytes()

cdef void gradient(const double[:] values, double[:] out, double step):
    cdef Py_ssize_t i, count = values.shape[0]
    for i in range(count):
        if i == 0:
            out[i] = (values[1] - values[0]) / step
        elif i == count - 1:
            out[i] = (values[i] - values[i - 1]) / step
        else:
            out[i] = (values[i + 1] - values[i - 1]) / (2 * step)

def op_gradient(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        gradient(values, out, 0.5)
    return bytes(out)

cdef void wrapped_differences(const double[:] values, double[:] out):
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        out[i] = values[i] - values[i - 1]

def op_wrapped_differences(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        wrapped_differences(values, out)
    return bytes(out)

cdef void ratios(const double[:] a, const double[:] b, double[:] out):
    cdef Py_ssize_t i
    for i in range(a.shape[0]):
        out[i] = a[i] / b[i] if b[i] != 0 else 0

def op_ratios(long n, int size):
    cdef double[:] a = noise(size), b = noise(size) + 1, out = np.zeros(size)
    for _ in range(n):
        ratios(a, b, out)
    return bytes(out)

cdef long matches(const int[:] a, const int[:] b):
    cdef long count = 0
    cdef int left, right
    for left, right in zip(a, b):
        count += left == right
    return count

def op_zipped_views(long n, int size):
    cdef int[:] a = noise(size, np.intc, 4), b = noise(size, np.intc, 5)
    cdef long total = 0
    for _ in range(n):
        total += matches(a, b)
    return total

cdef void weigh(const double[:] values, double[:] out):
    cdef Py_ssize_t i
    cdef double value
    for i, value in enumerate(values):
        out[i] = value * i

def op_enumerated_view(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        weigh(values, out)
    return bytes(out)

cdef void drift(Particle[:] particles, double dt):
    cdef Py_ssize_t i
    for i in range(particles.shape[0]):
        particles[i].x += particles[i].vx * dt
        particles[i].y += particles[i].vy * dt
        if particles[i].x > 1 or particles[i].x < 0:
            particles[i].vx = -particles[i].vx

def op_drift(long n, int size):
    source = noise(4 * size).view([(name, "d") for name in ("x", "y", "vx", "vy")])
    cdef Particle[:] start = source, particles = source.copy()
    for _ in range(n):
        particles[:] = start
        drift(particles, 0.01)
    return particles[1]

cdef void rotate(double complex[:] values, double complex turn):
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        values[i] = values[i] * turn

def op_rotate(long n, int size):
    cdef double complex[:] values = noise(size) + 1j
    for _ in range(n):
        rotate(values, 1j)
    return values[1]

cdef void fill_gaps(double[:] values, double[:] out):
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        out[i] = 0 if isnan(values[i]) else fabs(values[i])

def op_fill_gaps(long n, int size):
    cdef double[:] values = np.where(noise(size) > 0.9, np.nan, noise(size)), out = np.zeros(size)
    for _ in range(n):
        fill_gaps(values, out)
    return bytes(out)

cdef void rolling_mean(const double[:] values, double[:] out, int window):
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(values.shape[0]):
        total += values[i]
        if i >= window:
            total -= values[i - window]
        out[i] = total / min(i + 1, window)

def op_rolling_mean(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        rolling_mean(values, out, 20)
    return bytes(out)

cdef void heat(const double[:, :, ::1] now, double[:, :, ::1] after):
    cdef int i, j, k
    for i in range(1, now.shape[0] - 1):
        for j in range(1, now.shape[1] - 1):
            for k in range(1, now.shape[2] - 1):
                after[i, j, k] = (now[i - 1, j, k] + now[i + 1, j, k] + now[i, j - 1, k] + now[i, j + 1, k]
                                  + now[i, j, k - 1] + now[i, j, k + 1]) / 6.0

def op_heat(long n, int size):
    cdef double[:, :, ::1] now = noise((4, 4, size)), after = now.copy()
    for _ in range(n):
        heat(now, after)
    return bytes(after)

cdef void lengths(const double[:, :] points, double[:] out):
    cdef Py_ssize_t i
    for i in range(points.shape[0]):
        out[i] = sqrt(points[i, 0] ** 2 + points[i, 1] ** 2 + points[i, 2] ** 2)

def op_lengths(long n, int size):
    cdef double[:, :] points = noise((size, 3))
    cdef double[:] out = np.zeros(size)
    for _ in range(n):
        lengths(points, out)
    return bytes(out)

cdef void nested_rows(double[:, :] a, double[:, :] out):
    cdef int i, j
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            out[i][j] = a[i][j] * 2 + 1

def op_nested_rows(long n, int size):
    cdef double[:, :] a = noise((4, size)), out = a.copy()
    for _ in range(n):
        nested_rows(a, out)
    return bytes(out)

cdef void column_scale(double[:] column, double factor):
    cdef Py_ssize_t i
    for i in range(column.shape[0]):
        column[i] *= factor

def op_strided_column(long n, int size):
    cdef double[:, :] table = noise((size, 3))
    for _ in range(n):
        column_scale(table[:, 1], -1)
    return bytes(table)

cdef void gather(const double[:] values, const long[:] order, double[:] out):
    cdef Py_ssize_t i
    for i in range(order.shape[0]):
        out[i] = values[order[i]]

def op_gather(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    cdef long[:] order = noise(size, np.int64, size)
    for _ in range(n):
        gather(values, order, out)
    return bytes(out)

@cython.boundscheck(False)
@cython.wraparound(False)
cdef void flat_stencil(const double[::1] grid, double[::1] out, int height, int width) noexcept nogil:
    cdef int y, x, at
    for y in range(height):
        for x in range(width):
            at = y * width + x
            out[at] = ((grid[at - 1] if x > 0 else 0) + (grid[at + 1] if x < width - 1 else 0)
                       + (grid[at - width] if y > 0 else 0) + (grid[at + width] if y < height - 1 else 0))

def op_flat_stencil(long n, int size):
    cdef double[::1] grid = noise(8 * size), out = grid.copy()
    for _ in range(n):
        flat_stencil(grid, out, 8, size)
    return bytes(out)
