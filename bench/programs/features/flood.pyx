# size: 500
"""Connected components of an image by union-find, after a median filter."""
import numpy as np
cimport cython

cdef Py_ssize_t find(Py_ssize_t[::1] parent, Py_ssize_t node) noexcept nogil:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node

cdef void join(Py_ssize_t[::1] parent, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    a, b = find(parent, a), find(parent, b)
    if a != b:
        parent[max(a, b)] = min(a, b)

@cython.boundscheck(False)
@cython.wraparound(False)
def median(unsigned char[:, ::1] image):
    result = np.zeros_like(image)
    cdef unsigned char[:, ::1] out = result
    cdef unsigned char window[9]
    cdef unsigned char value
    cdef int y, x, dy, dx, count, k
    with nogil:
        for y in range(1, image.shape[0] - 1):
            for x in range(1, image.shape[1] - 1):
                count = 0
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        value = image[y + dy, x + dx]
                        k = count
                        while k > 0 and window[k - 1] > value:
                            window[k] = window[k - 1]
                            k -= 1
                        window[k] = value
                        count += 1
                out[y, x] = window[4]
    return result

def components(unsigned char[:, ::1] image, int threshold):
    cdef Py_ssize_t height = image.shape[0], width = image.shape[1], y, x, count = 0
    cdef Py_ssize_t[::1] parent = np.arange(height * width, dtype=np.intp)
    for y in range(height):
        for x in range(width):
            if image[y, x] > threshold:
                if x and image[y, x - 1] > threshold:
                    join(parent, y * width + x, y * width + x - 1)
                if y and image[y - 1, x] > threshold:
                    join(parent, y * width + x, (y - 1) * width + x)
    for y in range(height * width):
        count += parent[y] == y
    return count

def run(n):
    y, x = np.mgrid[:n, :n]
    image = median(((x * x + y * 3) // 64 % 256).astype(np.uint8))
    return [components(image, threshold) for threshold in range(40, 240, 40)]
