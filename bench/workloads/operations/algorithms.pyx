"""Textbook algorithms and image operations over memoryviews, each in a function that is called n times."""
import numpy as np
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int64_t, uint8_t, uint32_t, uint64_t

cdef object noise(shape, kind=np.float64, scale=1):
    return (np.random.default_rng(7).random(shape) * scale).astype(kind)

cdef int side(int size):
    return max(3, <int>sqrt(size))

cdef void grey(const uint8_t[:, :, ::1] image, uint8_t[:, ::1] out):
    cdef Py_ssize_t y, x
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            out[y, x] = (77 * image[y, x, 0] + 150 * image[y, x, 1] + 29 * image[y, x, 2]) >> 8

def op_grey(long n, int size):
    cdef uint8_t[:, :, ::1] image = noise((2, size, 3), np.uint8, 256)
    cdef uint8_t[:, ::1] out = np.zeros((2, size), np.uint8)
    for _ in range(n):
        grey(image, out)
    return bytes(out)

cdef void brighten(uint8_t[:, :, :] image, int amount):
    cdef int y, x, channel, value
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            for channel in range(image.shape[2]):
                value = image[y, x, channel] + amount
                image[y, x, channel] = 255 if value > 255 else 0 if value < 0 else value

def op_brighten(long n, int size):
    cdef uint8_t[:, :, :] image = noise((2, size, 3), np.uint8, 256)
    cdef long i
    for i in range(n):
        brighten(image, 20 - 40 * (i & 1))
    return bytes(image)

cdef void downsample(const float[:, :] image, float[:, :] out):
    cdef int y, x
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = (image[2 * y, 2 * x] + image[2 * y, 2 * x + 1] + image[2 * y + 1, 2 * x]
                         + image[2 * y + 1, 2 * x + 1]) / 4

def op_downsample(long n, int size):
    cdef float[:, :] image = noise((4, 2 * size), np.float32), out = np.zeros((2, size), np.float32)
    for _ in range(n):
        downsample(image, out)
    return bytes(out)

cdef void mirror(const double[:] values, double[:] out):
    cdef Py_ssize_t i, count = values.shape[0]
    for i in range(count):
        out[i] = values[count - 1 - i]

def op_mirror(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        mirror(values, out)
    return bytes(out)

cdef void filter_signal(const double[:] signal, const double[:] taps, double[:] out):
    cdef Py_ssize_t i, k
    cdef double total
    for i in range(taps.shape[0], signal.shape[0]):
        total = 0
        for k in range(taps.shape[0]):
            total += taps[k] * signal[i - k]
        out[i] = total

def op_filter_signal(long n, int size):
    cdef double[:] signal = noise(size + 16), taps = noise(16), out = np.zeros(size + 16)
    for _ in range(n):
        filter_signal(signal, taps, out)
    return bytes(out)

cdef void mix_down(const int16_t[:] stereo, int16_t[:] mono):
    cdef int i
    for i in range(0, stereo.shape[0], 2):
        mono[i // 2] = (stereo[i] + stereo[i + 1]) >> 1

def op_mix_down(long n, int size):
    cdef int16_t[:] stereo = noise(2 * size, np.int16, 30000), mono = np.zeros(size, np.int16)
    for _ in range(n):
        mix_down(stereo, mono)
    return bytes(mono)

cdef void knapsack(const int[:] weights, const int[:] values, int[:] best):
    cdef int item, room
    for item in range(weights.shape[0]):
        for room in range(best.shape[0] - 1, weights[item] - 1, -1):
            best[room] = max(best[room], best[room - weights[item]] + values[item])

def op_knapsack(long n, int size):
    cdef int[:] weights = noise(8, np.intc, size // 3) + 1, values = noise(8, np.intc, 99)
    cdef int[:] best = np.zeros(size, np.intc)
    for _ in range(n):
        best[:] = 0
        knapsack(weights, values, best)
    return bytes(best)

cdef void shortest_paths(double[:, ::1] lengths):
    cdef int i, j, k, count = lengths.shape[0]
    for k in range(count):
        for i in range(count):
            for j in range(count):
                if lengths[i, k] + lengths[k, j] < lengths[i, j]:
                    lengths[i, j] = lengths[i, k] + lengths[k, j]

def op_shortest_paths(long n, int size):
    cdef double[:, ::1] source = noise((side(size), side(size))), lengths = source.copy()
    for _ in range(n):
        lengths[...] = source
        shortest_paths(lengths)
    return bytes(lengths)

cdef int common_length(const uint8_t[:] a, const uint8_t[:] b, int[:, :] table):
    cdef int i, j
    for i in range(1, a.shape[0] + 1):
        for j in range(1, b.shape[0] + 1):
            if a[i - 1] == b[j - 1]:
                table[i, j] = table[i - 1, j - 1] + 1
            else:
                table[i, j] = max(table[i - 1, j], table[i, j - 1])
    return table[a.shape[0], b.shape[0]]

def op_common_length(long n, int size):
    cdef uint8_t[:, :] words = noise((2, side(size)), np.uint8, 4)
    cdef int[:, :] table = np.zeros((side(size) + 1, side(size) + 1), np.intc)
    cdef long total = 0
    for _ in range(n):
        total += common_length(words[0], words[1], table)
    return total

cdef void live(const uint8_t[:, :] cells, uint8_t[:, :] out):
    cdef int y, x, dy, dx, around, rows = cells.shape[0], columns = cells.shape[1]
    for y in range(rows):
        for x in range(columns):
            around = -cells[y, x]
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    around += cells[(y + dy) % rows, (x + dx) % columns]
            out[y, x] = around == 3 or (around == 2 and cells[y, x])

def op_life(long n, int size):
    cdef uint8_t[:, :] cells = noise((side(size), side(size)), np.uint8, 2), out = cells.copy()
    for _ in range(n):
        live(cells, out)
    return bytes(out)

cdef void butterflies(double[:] values):
    cdef Py_ssize_t half = 1, start, i
    cdef double a, b
    while 2 * half <= values.shape[0]:
        for start in range(0, values.shape[0] - 2 * half + 1, 2 * half):
            for i in range(start, start + half):
                a, b = values[i], values[i + half]
                values[i], values[i + half] = (a + b) * 0.5, a - b
        half *= 2

def op_butterflies(long n, int size):
    cdef double[:] source = noise(size), values = source.copy()
    for _ in range(n):
        values[:] = source
        butterflies(values)
    return bytes(values)

cdef void sift(int64_t[:] heap, Py_ssize_t root, Py_ssize_t end) noexcept:
    cdef Py_ssize_t child
    while 2 * root + 1 < end:
        child = 2 * root + 1
        if child + 1 < end and heap[child] < heap[child + 1]:
            child += 1
        if heap[root] >= heap[child]:
            return
        heap[root], heap[child] = heap[child], heap[root]
        root = child

def op_heap_sort(long n, int size):
    cdef int64_t[:] source = noise(size, np.int64, 10**6), heap = source.copy()
    cdef Py_ssize_t i
    for _ in range(n):
        heap[:] = source
        for i in range(size // 2, -1, -1):
            sift(heap, i, size)
        for i in range(size - 1, 0, -1):
            heap[0], heap[i] = heap[i], heap[0]
            sift(heap, 0, i)
    return bytes(heap)

cdef void count_sort(const uint8_t[:] keys, int[:] order):
    cdef int starts[257]
    cdef int i
    for i in range(257):
        starts[i] = 0
    for i in range(keys.shape[0]):
        starts[keys[i] + 1] += 1
    for i in range(256):
        starts[i + 1] += starts[i]
    for i in range(keys.shape[0]):
        order[starts[keys[i]]] = i
        starts[keys[i]] += 1

def op_count_sort(long n, int size):
    cdef uint8_t[:] keys = noise(size, np.uint8, 256)
    cdef int[:] order = np.zeros(size, np.intc)
    for _ in range(n):
        count_sort(keys, order)
    return bytes(order)

cdef void assign(const double[:, :] points, const double[:, :] centres, int[:] labels):
    cdef Py_ssize_t i, centre, axis
    cdef double best, distance
    for i in range(points.shape[0]):
        best = 1e300
        for centre in range(centres.shape[0]):
            distance = 0
            for axis in range(points.shape[1]):
                distance += (points[i, axis] - centres[centre, axis]) ** 2
            if distance < best:
                best, labels[i] = distance, centre

def op_nearest_centres(long n, int size):
    cdef double[:, :] points = noise((size, 4)), centres = noise((8, 4))
    cdef int[:] labels = np.zeros(size, np.intc)
    for _ in range(n):
        assign(points, centres, labels)
    return bytes(labels)

cdef void integral_image(const uint8_t[:, :] image, uint32_t[:, :] sums):
    cdef int y, x
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            sums[y + 1, x + 1] = image[y, x] + sums[y, x + 1] + sums[y + 1, x] - sums[y, x]

def op_integral_image(long n, int size):
    cdef uint8_t[:, :] image = noise((4, size), np.uint8, 256)
    cdef uint32_t[:, :] sums = np.zeros((5, size + 1), np.uint32)
    for _ in range(n):
        integral_image(image, sums)
    return bytes(sums)

cdef long threshold(const float[:] values, uint8_t[:] mask, float least):
    cdef Py_ssize_t i
    cdef long count = 0
    for i in range(values.shape[0]):
        if values[i] > least:
            mask[i] = 255
            count += 1
        else:
            mask[i] = 0
    return count

def op_threshold(long n, int size):
    cdef float[:] values = noise(size, np.float32)
    cdef uint8_t[:] mask = np.zeros(size, np.uint8)
    cdef long total = 0
    for _ in range(n):
        total += threshold(values, mask, 0.5)
    return total

cdef void scale_columns(double[:, :] table, const double[:] means, const double[:] spreads):
    cdef Py_ssize_t row, column
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            table[row, column] = (table[row, column] - means[column]) / spreads[column]

def op_scale_columns(long n, int size):
    cdef double[:, :] table = noise((4, size))
    cdef double[:] means = noise(size), spreads = noise(size) + 2
    for _ in range(n):
        scale_columns(table, means, spreads)
    return bytes(table)

cdef void pad(const double[:] values, double[:] out):
    cdef Py_ssize_t i, last = values.shape[0] - 1
    for i in range(last + 1):
        out[i] = values[max(i - 1, 0)] + values[i] + values[min(i + 1, last)]

def op_clamped_edges(long n, int size):
    cdef double[:] values = noise(size), out = np.zeros(size)
    for _ in range(n):
        pad(values, out)
    return bytes(out)

cdef void flatten(const double[:, :] table, double[:] out):
    cdef Py_ssize_t row, column, at = 0
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            out[at] = 2 * table[row, column]
            at += 1

def op_flatten(long n, int size):
    cdef double[:, :] table = noise((4, size))
    cdef double[:] out = np.zeros(4 * size)
    for _ in range(n):
        flatten(table, out)
    return bytes(out)

cdef void tridiagonal(const double[:] side, const double[:] middle, double[:] right, double[:] spare):
    cdef int i, count = right.shape[0]
    spare[0] = middle[0]
    for i in range(1, count):
        spare[i] = middle[i] - side[i] * side[i] / spare[i - 1]
        right[i] -= side[i] * right[i - 1] / spare[i - 1]
    for i in range(count - 2, -1, -1):
        right[i] = (right[i] - side[i + 1] * right[i + 1]) / spare[i]

def op_tridiagonal(long n, int size):
    cdef double[:] off = noise(size), middle = noise(size) + 3, right = np.zeros(size), spare = np.zeros(size)
    for _ in range(n):
        right[:] = off
        tridiagonal(off, middle, right, spare)
    return bytes(right)

cdef long unite(uint64_t[:] bits, const uint64_t[:] more):
    cdef Py_ssize_t i
    cdef bint changed = False
    for i in range(len(bits)):
        if more[i] & ~bits[i]:
            changed = True
        bits[i] |= more[i]
    return changed

def op_unite(long n, int size):
    cdef uint64_t[:] bits = np.zeros(size, np.uint64), more = noise(size, np.uint64, 2**60)
    cdef long total = 0
    for _ in range(n):
        total += unite(bits, more)
    return total
