# distutils: libraries = z
"""zlib, wrapped straight from its header."""

from "zlib.h" cimport crc32_z


def crc32(bytes data):
    return crc32_z(0, data, len(data))
