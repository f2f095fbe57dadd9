"""Small simulations and data structures, with structs by value, methods and helpers inside their loops."""
import numpy as np
from cpython cimport array as carray
from libc.math cimport cos, exp, floor, sin, sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free
import array

cdef struct Vector:
    double x, y, z

cdef object noise(shape, kind=np.float64, scale=1):
    return (np.random.default_rng(7).random(shape) * scale).astype(kind)

cdef inline Vector minus(Vector a, Vector b) noexcept:
    return Vector(a.x - b.x, a.y - b.y, a.z - b.z)

cdef inline double dot(Vector a, Vector b) noexcept:
    return a.x * b.x + a.y * b.y + a.z * b.z

cdef long within(Vector[:] points, Vector centre, double radius):
    cdef Py_ssize_t i
    cdef long count = 0
    cdef Vector offset
    for i in range(points.shape[0]):
        offset = minus(points[i], centre)
        if dot(offset, offset) < radius * radius:
            count += 1
    return count

def op_points_within(long n, int size):
    cdef Vector[:] points = noise(3 * size).view([(name, "d") for name in "xyz"])
    cdef long total = 0
    for _ in range(n):
        total += within(points, Vector(0.5, 0.5, 0.5), 0.4)
    return total

cdef inline double squared_distance(const double[:, ::1] points, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef double total = 0, difference
    cdef Py_ssize_t k
    for k in range(points.shape[1]):
        difference = points[i, k] - points[j, k]
        total += difference * difference
    return total

def op_closest_pair(long n, int size):
    cdef double[:, ::1] points = noise((min(size, 40), 3))
    cdef Py_ssize_t i, j
    cdef double best = 0
    for _ in range(n):
        best = 9
        for i in range(points.shape[0]):
            for j in range(i):
                best = min(best, squared_distance(points, i, j))
    return best

cdef inline double pixel(const double[:, :] image, int y, int x):
    if y < 0 or x < 0 or y >= image.shape[0] or x >= image.shape[1]:
        return 0
    return image[y, x]

def op_padded_laplacian(long n, int size):
    cdef double[:, :] image = noise((8, size)), out = image.copy()
    cdef int y, x
    for _ in range(n):
        for y in range(image.shape[0]):
            for x in range(image.shape[1]):
                out[y, x] = (pixel(image, y - 1, x) + pixel(image, y + 1, x) + pixel(image, y, x - 1)
                             + pixel(image, y, x + 1) - 4 * image[y, x])
    return bytes(out)

cdef double potential(double distance):
    return 4 * (1 / distance ** 12 - 1 / distance ** 6)

def op_pair_energy(long n, int size):
    cdef double[:] distances = noise(size) + 1, out = np.zeros(size)
    cdef Py_ssize_t i
    for _ in range(n):
        for i in range(distances.shape[0]):
            out[i] = potential(distances[i])
    return bytes(out)

cdef class Random:
    cdef uint64_t state

    cdef uint64_t bits(self) noexcept:
        self.state ^= self.state << 13
        self.state ^= self.state >> 7
        self.state ^= self.state << 17
        return self.state

    cdef double uniform(self) noexcept:
        return (self.bits() >> 11) / 9007199254740992.0

def op_random_walk(long n, int size):
    cdef Random random = Random()
    cdef int[:] visits = np.zeros(size, np.intc)
    cdef int at = 0, step
    random.state = 88172645463325252
    for _ in range(n):
        for step in range(size):
            at = (at + (1 if random.uniform() < 0.5 else -1)) % size
            visits[at] += 1
    return bytes(visits)

cdef class Matrix:
    cdef double *items
    cdef int rows, columns

    def __cinit__(self, int rows, int columns):
        self.items, self.rows, self.columns = <double *>calloc(rows * columns, sizeof(double)), rows, columns

    def __dealloc__(self):
        free(self.items)

    cdef inline double get(self, int row, int column) noexcept:
        return self.items[row * self.columns + column]

    cdef inline void put(self, int row, int column, double value) noexcept:
        self.items[row * self.columns + column] = value

    cdef void blend(self, Matrix other):
        cdef int row, column
        for row in range(self.rows):
            for column in range(self.columns):
                self.put(row, column, 0.5 * self.get(row, column) + other.get(row, column) + 1)

def op_matrix_accessors(long n, int size):
    cdef Matrix a = Matrix(4, size), b = Matrix(4, size)
    for _ in range(n):
        a.blend(b)
    return a.get(1, 1)

cdef class Bits:
    cdef uint32_t[:] words

    cpdef bint has(self, Py_ssize_t index):
        return self.words[index // 32] >> index % 32 & 1

    cpdef void flip(self, Py_ssize_t index):
        self.words[index // 32] ^= 1U << index % 32

def op_bit_set(long n, int size):
    cdef Bits bits = Bits()
    cdef Py_ssize_t i
    cdef long total = 0
    bits.words = np.zeros(size // 32 + 1, np.uint32)
    for _ in range(n):
        for i in range(0, size, 3):
            bits.flip(i)
        for i in range(size):
            total += bits.has(i)
    return total

cdef class Table:
    cdef long[:] keys, values
    cdef Py_ssize_t size

    cdef Py_ssize_t slot(self, long key) noexcept:
        cdef Py_ssize_t at = <uint64_t>key * 0x9E3779B97F4A7C15ULL % self.size
        while self.keys[at] != -1 and self.keys[at] != key:
            at = (at + 1) % self.size
        return at

    cdef void add(self, long key) noexcept:
        cdef Py_ssize_t at = self.slot(key)
        self.keys[at] = key
        self.values[at] += 1

def op_open_addressing(long n, int size):
    cdef Table table = Table()
    cdef long[:] keys = noise(size, np.int64, 10**6)
    cdef long key
    table.size = 2 * size + 1
    table.keys, table.values = np.full(table.size, -1), np.zeros(table.size, np.int64)
    for _ in range(n):
        for key in keys:
            table.add(key)
    return bytes(table.values)

cdef void interpolate(const double[:] table, const double[:] places, double[:] out):
    cdef Py_ssize_t i, cell
    cdef double share
    for i in range(places.shape[0]):
        cell = <Py_ssize_t>floor(places[i])
        share = places[i] - cell
        out[i] = table[cell] * (1 - share) + table[cell + 1] * share

def op_interpolate(long n, int size):
    cdef double[:] table = noise(65), places = noise(size) * 64, out = np.zeros(size)
    for _ in range(n):
        interpolate(table, places, out)
    return bytes(out)

cdef void bin_values(const double[:] values, long[:] counts, double low, double high):
    cdef Py_ssize_t i
    cdef int index, bins = counts.shape[0]
    for i in range(values.shape[0]):
        index = int((values[i] - low) / (high - low) * bins)
        if 0 <= index < bins:
            counts[index] += 1

def op_binning(long n, int size):
    cdef double[:] values = noise(size)
    cdef long[:] counts = np.zeros(50, np.int64)
    for _ in range(n):
        bin_values(values, counts, 0, 1)
    return bytes(counts)

ctypedef double (*Slope)(double, double) noexcept

cdef double decay(double time, double value) noexcept:
    return time - 0.5 * value

cdef double runge_kutta(Slope slope, double value, int steps):
    cdef double a, b, c, d, step = 1.0 / steps, time = 0
    for _ in range(steps):
        a = slope(time, value)
        b = slope(time + step / 2, value + step / 2 * a)
        c = slope(time + step / 2, value + step / 2 * b)
        d = slope(time + step, value + step * c)
        value += step / 6 * (a + 2 * b + 2 * c + d)
        time += step
    return value

def op_runge_kutta(long n, int size):
    cdef double value = 1
    for _ in range(n):
        value = runge_kutta(decay, value, size)
    return value

cdef void scale_array(carray.array values, double factor):
    cdef Py_ssize_t i
    for i in range(len(values)):
        values.data.as_doubles[i] = values.data.as_doubles[i] * factor + 1

def op_array_module(long n, int size):
    cdef carray.array values = array.array("d", range(size))
    for _ in range(n):
        scale_array(values, 0.5)
    return values

cdef (double, double) extremes(const double[:] values):
    cdef double low = values[0], high = values[0], value
    for value in values[1:]:
        low, high = min(low, value), max(high, value)
    return low, high

def op_extremes(long n, int size):
    cdef double[:] values = noise(size)
    cdef double total = 0
    for _ in range(n):
        total += extremes(values)[1]
    return total

cdef long digit_sums(const long[:] numbers):
    cdef long total = 0, number
    for number in numbers:
        while number:
            total += number % 10
            number //= 10
    return total

def op_digit_sums(long n, int size):
    cdef long[:] numbers = noise(size, np.int64, 10**9)
    cdef long total = 0
    for _ in range(n):
        total += digit_sums(numbers)
    return total

cdef void synthesise(float[:] out, double pitch):
    cdef int i
    for i in range(out.shape[0]):
        out[i] = sin(pitch * i) * exp(-i / 500.0) + 0.1 * cos(pitch * i)

def op_synthesise(long n, int size):
    cdef float[:] out = np.zeros(size, np.float32)
    for _ in range(n):
        synthesise(out, 0.1)
    return bytes(out)

cdef int partition(double[:] values, int low, int high) noexcept:
    cdef double pivot = values[(low + high) // 2]
    low, high = low - 1, high + 1
    while True:
        low += 1
        while values[low] < pivot:
            low += 1
        high -= 1
        while values[high] > pivot:
            high -= 1
        if low >= high:
            return high
        values[low], values[high] = values[high], values[low]

cdef void quick_sort(double[:] values, int low, int high) noexcept:
    cdef int middle
    if low < high:
        middle = partition(values, low, high)
        quick_sort(values, low, middle)
        quick_sort(values, middle + 1, high)

def op_quick_sort(long n, int size):
    cdef double[:] source = noise(size), values = source.copy()
    for _ in range(n):
        values[:] = source
        quick_sort(values, 0, size - 1)
    return bytes(values)
