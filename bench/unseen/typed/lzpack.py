# size: 210
"""Compress and restore blocks of bytes with a sliding-window match finder."""

import random

MIN_MATCH = 3
MAX_MATCH = 130
PHRASES = [b"GET /index", b" 200 OK\n", b"POST /api/items", b" 404\n", b"user=", b"&page=", b"\x00\x00\x00\x00"]


def longest_match(data: bytes, pos: int, candidates: list[int]) -> tuple[int, int]:
    best_length = best_distance = 0
    limit = min(MAX_MATCH, len(data) - pos)
    for start in candidates[-6:]:
        length = 0
        while length < limit and data[start + length] == data[pos + length]:
            length += 1
        if length >= best_length:
            best_length, best_distance = length, pos - start
    return best_length, best_distance


def compress(data: bytes) -> bytes:
    out = bytearray()
    seen: dict[bytes, list[int]] = {}
    literals = bytearray()
    pos = 0
    while pos < len(data):
        candidates = seen.setdefault(data[pos : pos + MIN_MATCH], [])
        length, distance = longest_match(data, pos, candidates)
        candidates.append(pos)
        if length < MIN_MATCH:
            literals.append(data[pos])
            pos += 1
        if literals and (length >= MIN_MATCH or len(literals) == 127 or pos == len(data)):
            out.append(len(literals))
            out += literals
            literals.clear()
        if length >= MIN_MATCH:
            out.extend((0x80 | (length - MIN_MATCH), distance >> 8, distance & 0xFF))
            pos += length
    return bytes(out)


def expand(packed: bytes) -> bytes:
    out = bytearray()
    pos = 0
    while pos < len(packed):
        tag = packed[pos]
        if tag & 0x80:
            distance = packed[pos + 1] << 8 | packed[pos + 2]
            for _ in range((tag & 0x7F) + MIN_MATCH):
                out.append(out[-distance])
            pos += 3
        else:
            out += packed[pos + 1 : pos + 1 + tag]
            pos += tag + 1
    return bytes(out)


def run(n: int) -> tuple[int, int]:
    rng = random.Random(5)
    size = check = 0
    for _ in range(n):
        block = b"".join(rng.choice(PHRASES) + b"%d" % rng.getrandbits(7) for _ in range(160))
        packed = compress(block)
        if expand(packed) != block:
            raise ValueError("round trip failed")
        size += len(packed)
        check += sum(packed)
    return size, check
