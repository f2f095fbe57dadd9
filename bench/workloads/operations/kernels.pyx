"""Short C loops of the kinds that numeric and parsing code has, each in a function that is called n times."""
import numpy as np
cimport numpy as cnp
from libc.math cimport exp, fabs, floor, log, sqrt
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc, qsort
from libc.string cimport memset

ctypedef fused real:
    float
    double

cdef struct Point:
    double x, y, mass

cdef object noise(shape, kind=np.float64, scale=1):
    return (np.random.default_rng(7).random(shape) * scale).astype(kind)

cdef int side(int size):
    return max(3, <int>sqrt(size))

cdef Py_ssize_t lower_bound(const double[:] sorted_values, double wanted) noexcept nogil:
    cdef Py_ssize_t low = 0, high = sorted_values.shape[0], middle
    while low < high:
        middle = (low + high) // 2
        if sorted_values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low

def op_binary_search(long n, int size):
    cdef double[:] values = np.sort(noise(size))
    cdef long i, total = 0
    for i in range(n):
        total += lower_bound(values, (i * 37 % 101) / 101.0)
    return total

cdef void insertion_sort(int[::1] items) noexcept:
    cdef int i, j, held
    for i in range(1, items.shape[0]):
        held, j = items[i], i - 1
        while j >= 0 and items[j] > held:
            items[j + 1] = items[j]
            j -= 1
        items[j + 1] = held

def op_insertion_sort(long n, int size):
    cdef int[::1] source = noise(min(size, 60), np.intc, 1000), work = source.copy()
    for _ in range(n):
        work[:] = source
        insertion_sort(work)
    return list(work)

cdef inline void sift_down(double *heap, int size, int at) noexcept nogil:
    cdef int child
    while True:
        child = 2 * at + 1
        if child >= size:
            break
        if child + 1 < size and heap[child + 1] > heap[child]:
            child += 1
        if heap[at] >= heap[child]:
            break
        heap[at], heap[child] = heap[child], heap[at]
        at = child

def op_heap_replace(long n, int size):
    cdef double[::1] heap = np.sort(noise(size))[::-1].copy()
    cdef long i
    for i in range(n):
        heap[0] = (i * 7919 % 1009) / 1009.0
        sift_down(&heap[0], size, 0)
    return heap[0]

cdef Py_ssize_t root_of(Py_ssize_t[:] parent, Py_ssize_t node):
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node

def op_union_find(long n, int size):
    cdef Py_ssize_t[:] parent = np.arange(size)
    cdef long i, total = 0
    for i in range(n):
        if i % size == 0:
            parent[root_of(parent, i * 31 % size)] = root_of(parent, i * 17 % size)
        total += root_of(parent, i * 13 % size)
    return total

cdef real dot(real[:] a, real[:] b) noexcept nogil:
    cdef real total = 0
    cdef Py_ssize_t i
    for i in range(a.shape[0]):
        total += a[i] * b[i]
    return total

def op_dot_of_rows(long n, int size):
    cdef float[:, :] rows = noise((8, size), np.float32)
    cdef long i
    cdef double total = 0
    for i in range(n):
        total += dot(rows[i & 7], rows[i >> 3 & 7])
    return total

cdef int argmax(double[:] values) except -1:
    cdef int i, best = 0
    if values.shape[0] == 0:
        raise ValueError("empty")
    for i in range(1, values.shape[0]):
        if values[i] > values[best]:
            best = i
    return best

def op_argmax(long n, int size):
    cdef double[:, :] rows = noise((8, size))
    cdef long i, total = 0
    for i in range(n):
        total += argmax(rows[i & 7])
    return total

cdef void running_sum(const int64_t[::1] values, int64_t[::1] out) noexcept nogil:
    cdef Py_ssize_t i
    out[0] = values[0]
    for i in range(1, len(values)):
        out[i] = out[i - 1] + values[i]

def op_running_sum(long n, int size):
    cdef int64_t[::1] values = noise(size, np.int64, 100), out = values.copy()
    for _ in range(n):
        running_sum(values, out)
    return out[size - 1]

cdef void softmax(double[::1] values, double[::1] out):
    cdef int i, count = values.shape[0]
    cdef double top = values[0], total = 0
    for i in range(count):
        top = max(top, values[i])
    for i in range(count):
        out[i] = exp(values[i] - top)
        total += out[i]
    for i in range(count):
        out[i] /= total

def op_softmax(long n, int size):
    cdef double[::1] values = noise(size), out = values.copy()
    for _ in range(n):
        softmax(values, out)
    return out[1]

cdef Py_ssize_t keep_above(double[:] values, double least, Py_ssize_t[:] kept):
    cdef Py_ssize_t i, count = 0
    for i in range(values.shape[0]):
        if values[i] > least:
            kept[count] = i
            count += 1
    return count

def op_filter(long n, int size):
    cdef double[:] values = noise(size)
    cdef Py_ssize_t[:] kept = np.arange(size)
    cdef long i, total = 0
    for i in range(n):
        total += keep_above(values, (i & 3) / 4.0, kept)
    return total

cdef long common(int[:] a, int[:] b) noexcept:
    cdef Py_ssize_t i = 0, j = 0
    cdef long count = 0
    while i < a.shape[0] and j < b.shape[0]:
        if a[i] < b[j]:
            i += 1
        elif a[i] > b[j]:
            j += 1
        else:
            i, j, count = i + 1, j + 1, count + 1
    return count

def op_merge(long n, int size):
    cdef int[:, :] rows = np.sort(noise((4, size), np.intc, 2 * size))
    cdef long i, total = 0
    for i in range(n):
        total += common(rows[i & 3], rows[i >> 2 & 3])
    return total

def binned(cnp.ndarray[cnp.float64_t, ndim=1] values, cnp.ndarray[cnp.int64_t, ndim=1] counts):
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        counts[<int>floor(values[i] * 10)] += 1

def op_buffer_syntax(long n, int size):
    values, counts = noise(size), np.zeros(10, np.int64)
    for _ in range(n):
        binned(values, counts)
    return counts.tolist()

def scaled(double[:] values, double factor):
    result = np.empty(values.shape[0])
    cdef double[::1] out = result
    cdef Py_ssize_t i
    with nogil:
        for i in range(values.shape[0]):
            out[i] = values[i] * factor
    return result

def op_new_array(long n, int size):
    values = noise(size)
    for _ in range(n):
        result = scaled(values, 2)
    return result.tolist()

def op_view_to_array(long n, int size):
    cdef double[:, :] rows = noise((4, size))
    cdef long i
    for i in range(n):
        row = np.asarray(rows[i & 3])
    return row.tolist()

cdef void sparse_product(int[:] starts, int[:] columns, double[:] data, double[:] x, double[:] y) noexcept nogil:
    cdef int row, at
    for row in range(starts.shape[0] - 1):
        y[row] = 0
        for at in range(starts[row], starts[row + 1]):
            y[row] += data[at] * x[columns[at]]

def op_sparse_product(long n, int size):
    cdef int[:] starts = np.cumsum(noise(size + 1, np.intc, 6), dtype=np.intc)
    cdef int[:] columns = noise(6 * size + 6, np.intc, size)
    cdef double[:] data = noise(6 * size + 6), x = noise(size), y = x.copy()
    for _ in range(n):
        sparse_product(starts, columns, data, x, y)
    return list(y)

cdef void grey(const uint8_t[:, :, :] colour, uint8_t[:, :] out):
    cdef int y, x
    for y in range(colour.shape[0]):
        for x in range(colour.shape[1]):
            out[y, x] = (77 * colour[y, x, 0] + 150 * colour[y, x, 1] + 29 * colour[y, x, 2]) >> 8

def op_grey(long n, int size):
    cdef uint8_t[:, :, :] colour = noise((side(size), side(size), 3), np.uint8, 256)
    cdef uint8_t[:, :] out = noise((side(size), side(size)), np.uint8)
    for _ in range(n):
        grey(colour, out)
    return list(out[1])

cdef void column_means(double[:, ::1] table, double[::1] out):
    cdef Py_ssize_t row, column
    for column in range(table.shape[1]):
        out[column] = 0
        for row in range(table.shape[0]):
            out[column] += table[row, column]
        out[column] /= table.shape[0]

def op_column_means(long n, int size):
    cdef double[:, ::1] table = noise((side(size), side(size)))
    cdef double[::1] out = noise(side(size))
    for _ in range(n):
        column_means(table, out)
    return list(out)

cdef int eliminate(double[:, :] a) except -1:
    cdef int i, j, k, count = a.shape[0]
    for k in range(count):
        for i in range(k + 1, count):
            a[i, k] /= a[k, k]
            for j in range(k + 1, count):
                a[i, j] -= a[i, k] * a[k, j]
    return 0

def op_elimination(long n, int size):
    cdef double[:, :] source = noise((side(size), side(size))) + np.eye(side(size)) * 9, work = source.copy()
    for _ in range(n):
        work[...] = source
        eliminate(work)
    return list(work[2])

cdef double warp(double[:] a, double[:] b, double[:, :] cost):
    cdef int i, j
    for i in range(1, a.shape[0] + 1):
        for j in range(1, b.shape[0] + 1):
            cost[i, j] = fabs(a[i - 1] - b[j - 1]) + min(cost[i - 1, j], cost[i, j - 1], cost[i - 1, j - 1])
    return cost[-1, -1]

def op_time_warp(long n, int size):
    cdef double[:, :] rows = noise((2, side(size))), cost = noise((side(size) + 1, side(size) + 1))
    cdef double total = 0
    for _ in range(n):
        total += warp(rows[0], rows[1], cost)
    return total

cdef bint is_inside(double[:, :] corners, double x, double y):
    cdef int i, j = corners.shape[0] - 1
    cdef bint inside = False
    for i in range(corners.shape[0]):
        if (corners[i, 1] > y) != (corners[j, 1] > y) and x < (corners[j, 0] - corners[i, 0]) * (
                y - corners[i, 1]) / (corners[j, 1] - corners[i, 1]) + corners[i, 0]:
            inside = not inside
        j = i
    return inside

def op_point_in_polygon(long n, int size):
    cdef double[:, :] corners = noise((size, 2))
    cdef long i, total = 0
    for i in range(n):
        total += is_inside(corners, (i % 10) / 10.0, (i % 7) / 7.0)
    return total

cdef uint32_t checksum(const unsigned char *data, size_t size) noexcept nogil:
    cdef uint32_t state = 2166136261U
    cdef size_t i
    for i in range(size):
        state = (state ^ data[i]) * 16777619U
    return state

def op_checksum(long n, int size):
    cdef bytes data = noise(size + 8, np.uint8, 256).tobytes()
    cdef long i, total = 0
    for i in range(n):
        total += checksum(<const unsigned char *>data + (i & 7), size)
    return total

cdef long sum_fields(const char *text) except -1:
    cdef long total = 0, value = 0
    while text[0]:
        if b"0" <= text[0] <= b"9":
            value = value * 10 + text[0] - 48
        elif text[0] in b",;":
            total, value = total + value, 0
        else:
            raise ValueError("not a field")
        text += 1
    return total + value

def op_scan_fields(long n, int size):
    cdef bytes text = (b"12,7;4051," * size)[:size + 4]
    cdef long i, total = 0
    for i in range(n):
        total += sum_fields(<char *>text + (i & 3))
    return total

cdef Py_ssize_t count_words(str text):
    cdef Py_UCS4 letter
    cdef bint within = False
    cdef Py_ssize_t count = 0
    for letter in text:
        if letter in " \t\n":
            within = False
        elif not within:
            within, count = True, count + 1
    return count

def op_count_words(long n, int size):
    cdef list texts = [("an hour of the day " * size)[:size], ("une journ\xe9e \u2013 " * size)[:size]]
    cdef long i, total = 0
    for i in range(n):
        total += count_words(texts[i & 1])
    return total

cdef int distance(str a, str b) except -1:
    cdef int i, j, held, corner, width = len(b)
    cdef int *row = <int *>malloc((width + 1) * sizeof(int))
    try:
        for j in range(width + 1):
            row[j] = j
        for i in range(len(a)):
            corner, row[0] = row[0], i + 1
            for j in range(width):
                held = row[j + 1]
                row[j + 1] = min(held + 1, row[j] + 1, corner + (a[i] != b[j]))
                corner = held
        return row[width]
    finally:
        free(row)

def op_edit_distance(long n, int size):
    cdef str a = ("kitten" * size)[:side(size)], b = ("sitting" * size)[:side(size)]
    cdef long total = 0
    for _ in range(n):
        total += distance(a, b)
    return total

cdef bytes masked(bytes mask, bytes data):
    cdef bytearray out = bytearray(data)
    cdef Py_ssize_t i
    for i in range(len(data)):
        out[i] ^= mask[i % 4]
    return bytes(out)

def op_mask_bytes(long n, int size):
    cdef bytes data = noise(size, np.uint8, 256).tobytes()
    for _ in range(n):
        result = masked(b"abcd", data)
    return result.hex()

cdef int ones(uint64_t word) noexcept nogil:
    cdef int count = 0
    while word:
        word &= word - 1
        count += 1
    return count

cdef uint64_t power_mod(uint64_t base, uint64_t exponent, uint64_t modulus) noexcept:
    cdef uint64_t result = 1
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base, exponent = base * base % modulus, exponent >> 1
    return result

cdef long divisor(long a, long b):
    while b:
        a, b = b, a % b
    return a

def op_count_bits(long n):
    cdef long i, total = 0
    for i in range(n):
        total += ones(i * 40503)
    return total

def op_power_mod(long n, int size):
    cdef long i, total = 0
    for i in range(n):
        total += power_mod(i, size, 1000003 + size)
    return total

def op_euclid(long n, int size):
    cdef long i, total = 0
    for i in range(n):
        total += divisor(i, size)
    return total

cdef int escape_time(double complex c, int most) noexcept nogil:
    cdef double complex z = 0
    cdef int turn
    for turn in range(most):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4:
            return turn
    return most

def op_complex_orbit(long n, int size):
    cdef long i, total = 0
    for i in range(n):
        total += escape_time((i % 16) / 8.0 - 1.5 + 0.3j, size)
    return total

cdef Point centre(Point *points, int count):
    cdef Point found
    memset(&found, 0, sizeof(Point))
    for point in points[:count]:
        found.x += point.x * point.mass
        found.y += point.y * point.mass
        found.mass += point.mass
    return Point(found.x / found.mass, found.y / found.mass, found.mass)

def op_centre_of_structs(long n, int size):
    cdef double[:, ::1] rows = noise((size + 1, 3))
    cdef long i
    cdef double total = 0
    for i in range(n):
        total += centre(<Point *>&rows[i & 1, 0], size).x
    return total

cdef int by_value(const void *a, const void *b) noexcept nogil:
    return (<int *>a)[0] - (<int *>b)[0]

def op_qsort(long n, int size):
    cdef int[::1] source = noise(size, np.intc, 1000), work = source.copy()
    for _ in range(n):
        work[:] = source
        qsort(&work[0], size, sizeof(int), by_value)
    return work[1]

cdef class Window:
    cdef double[:] values
    cdef Py_ssize_t at
    cdef double total

    def __init__(self, size):
        self.values = np.zeros(size)

    cpdef double push(self, double value):
        self.total += value - self.values[self.at]
        self.values[self.at] = value
        self.at = (self.at + 1) % self.values.shape[0]
        return self.total

    cdef double entropy(self):
        cdef double found = 0, share
        cdef Py_ssize_t i
        for i in range(self.values.shape[0]):
            share = self.values[i] / self.total
            if share > 0:
                found -= share * log(share)
        return found

def op_ring_buffer(long n, int size):
    cdef Window window = Window(size)
    cdef long i
    for i in range(n):
        window.push(i & 15)
    return window.total

def op_entropy(long n, int size):
    cdef Window window = Window(size)
    cdef long i
    cdef double total = 0
    for i in range(n):
        window.push(1 + (i & 15))
        total += window.entropy()
    return total

cdef class Shape:
    cdef double area(self) except -1:
        return 0

cdef class Square(Shape):
    cdef double edge
    cdef double area(self) except -1:
        return self.edge * self.edge + 1

def op_sum_of_instances(long n, int size):
    cdef list shapes = [Square() if k % 3 else Shape() for k in range(size)]
    cdef Shape shape
    cdef double total = 0
    for _ in range(n):
        for shape in shapes:
            total += shape.area()
    return total

cdef double variance(list values):
    cdef double value, mean = 0, squares = 0
    for value in values:
        mean += value
    mean /= len(values)
    for value in values:
        squares += (value - mean) ** 2
    return squares / len(values)

def op_variance_of_list(long n, int size):
    cdef list values = noise(size).tolist()
    cdef double total = 0
    for _ in range(n):
        total += variance(values)
    return total

cdef long trace_of(list rows):
    cdef Py_ssize_t i, j
    cdef long total = 0
    for i in range(len(rows)):
        for j in range(i + 1):
            total += rows[i][j]
    return total

def op_nested_lists(long n, int size):
    cdef list rows = noise((side(size), side(size)), np.intc, 1000).tolist()
    cdef long total = 0
    for _ in range(n):
        total += trace_of(rows)
    return total

cdef list positions(double[:] values, double least):
    cdef Py_ssize_t i
    return [(i, values[i]) for i in range(values.shape[0]) if values[i] > least]

def op_collect_pairs(long n, int size):
    cdef double[:] values = noise(size)
    for _ in range(n):
        found = positions(values, 0.5)
    return found

cdef void add_rows(double *table, double *out, int rows, int width):
    cdef int row, column
    for row in range(rows):
        for column in range(width):
            out[column] += table[row * width + column]

def op_rows_by_pointer(long n, int size):
    cdef double[::1] table = noise(side(size) ** 2), out = noise(side(size))
    for _ in range(n):
        add_rows(&table[0], &out[0], side(size), side(size))
    return out[1]

cdef void differences(float *values, float *out, unsigned int count) noexcept nogil:
    cdef unsigned int i
    for i in range(1, count):
        out[i] = values[i] - values[i - 1]

def op_differences_by_pointer(long n, int size):
    cdef float[::1] values = noise(size, np.float32), out = values.copy()
    for _ in range(n):
        differences(&values[0], &out[0], size)
    return out[1]

cdef void carry(int *digits, int count):
    cdef int i, rest = 0
    for i in range(count - 1, -1, -1):
        rest += digits[i] * 7
        digits[i], rest = rest % 10, rest // 10

cdef void halve_backwards(int[:] values):
    cdef int i
    for i in reversed(range(values.shape[0])):
        values[i] = (values[i] >> 1) + 3

cdef void swap_pairs(double[:] values):
    cdef Py_ssize_t i
    for i in range(0, values.shape[0] - 1, 2):
        values[i], values[i + 1] = values[i + 1], values[i]

def op_carry_backwards(long n, int size):
    cdef int[::1] digits = noise(size, np.intc, 10)
    for _ in range(n):
        carry(&digits[0], size)
    return digits[1]

def op_halve_backwards(long n, int size):
    cdef int[:] values = noise(size, np.intc, 1000)
    for _ in range(n):
        halve_backwards(values)
    return values[1]

def op_swap_pairs(long n, int size):
    cdef double[:] values = noise(size)
    for _ in range(n):
        swap_pairs(values)
    return values[1]

cdef struct Signal:
    double *samples
    int count

cdef class Filter:
    cdef Signal signal
    cdef double[::1] storage
    cdef double gain

    cdef void amplify(self):
        cdef int i
        for i in range(self.signal.count):
            self.signal.samples[i] = self.signal.samples[i] * self.gain + 1

def op_pointer_in_attribute(long n, int size):
    cdef Filter made = Filter()
    made.storage, made.gain = noise(size), 0.5
    made.signal = Signal(&made.storage[0], size)
    for _ in range(n):
        made.amplify()
    return made.storage[1]

cdef void upper(char *text, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i = 0
    while i < size:
        if 97 <= text[i] <= 122:
            text[i] -= 32
        i += 1

cdef int counts[256]

cdef void tally(bytes data):
    cdef unsigned char byte
    for byte in data:
        counts[byte] += 1

def op_upper_case(long n, int size):
    cdef bytearray text = bytearray(noise(size, np.uint8, 128))
    for _ in range(n):
        upper(text, size)
    return text.hex()

def op_tally_bytes(long n, int size):
    cdef bytes data = noise(size, np.uint8, 256).tobytes()
    memset(counts, 0, sizeof(counts))
    for _ in range(n):
        tally(data)
    return counts
