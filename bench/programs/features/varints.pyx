# size: 20000
"""A binary serialiser with a growing C buffer, and its reader."""
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

cdef class Writer:
    cdef uint8_t *data
    cdef size_t length, capacity

    def __dealloc__(self):
        free(self.data)

    cdef int reserve(self, size_t extra) except -1:
        if self.length + extra > self.capacity:
            self.capacity = 2 * (self.length + extra)
            self.data = <uint8_t *>realloc(self.data, self.capacity)
            if self.data == NULL:
                raise MemoryError()
        return 0

    cdef int varint(self, uint64_t value) except -1:
        self.reserve(10)
        while value >= 0x80:
            self.data[self.length] = <uint8_t>(value | 0x80)
            self.length += 1
            value >>= 7
        self.data[self.length] = <uint8_t>value
        self.length += 1
        return 0

    cdef int write(self, object item) except -1:
        cdef bytes encoded
        if isinstance(item, int):
            self.varint(0)
            self.varint(item)
        elif isinstance(item, str):
            encoded = (<str>item).encode("utf-8")
            self.varint(1)
            self.varint(len(encoded))
            self.reserve(len(encoded))
            memcpy(self.data + self.length, <char *>encoded, len(encoded))
            self.length += len(encoded)
        elif isinstance(item, list):
            self.varint(2)
            self.varint(len(item))
            for each in item:
                self.write(each)
        elif isinstance(item, dict):
            self.varint(3)
            self.varint(len(item))
            for key, value in item.items():
                self.write(key)
                self.write(value)
        else:
            raise TypeError(f"cannot write {type(item).__name__}")
        return 0

cdef class Reader:
    cdef const uint8_t[:] data
    cdef Py_ssize_t position

    def __init__(self, data):
        self.data = data

    cdef int64_t varint(self) except -1:
        cdef int64_t value = 0
        cdef int shift = 0
        cdef uint8_t byte
        while True:
            byte = self.data[self.position]
            self.position += 1
            value |= <int64_t>(byte & 0x7F) << shift
            if byte < 0x80:
                return value
            shift += 7

    cdef read(self):
        cdef int64_t tag = self.varint(), value = self.varint()
        if tag == 0:
            return value
        if tag == 1:
            self.position += value
            return (<const char *>&self.data[self.position - value])[:value].decode("utf-8")
        if tag == 2:
            return [self.read() for _ in range(value)]
        result = {}
        for _ in range(value):
            key = self.read()
            result[key] = self.read()
        return result

def run(n):
    records = [{"id": k * 977, "name": "user%d" % k, "scores": [k, k * k, 3, 70000]} for k in range(100)]
    total = 0
    for _ in range(n // 100):
        writer = Writer()
        writer.write(records)
        total += len(Reader(PyBytes_FromStringAndSize(<char *>writer.data, writer.length)).read()) + writer.length
    return total
