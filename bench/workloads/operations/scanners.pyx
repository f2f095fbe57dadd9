"""Loops that index bytes, bytearrays, strs and lists by C integers, as codecs and parsers do."""
import random

cdef bytes ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

cdef bytes noise(int size):
    return random.Random(7).randbytes(size)

cdef str prose(int size, str letters="abcde fgh,ij\n"):
    return "".join(random.Random(7).choices(letters, k=size))

cdef list numbers(int size):
    return random.Random(7).choices(range(1000), k=size)

cdef unsigned int adler(bytes data):
    cdef unsigned int low = 1, high = 0
    cdef Py_ssize_t i
    for i in range(len(data)):
        low = (low + data[i]) % 65521
        high = (high + low) % 65521
    return high << 16 | low

def op_adler(long n, int size):
    cdef bytes data = noise(size)
    cdef unsigned int total = 0
    for _ in range(n):
        total += adler(data)
    return total

cdef void base64(bytes data, bytearray out):
    cdef Py_ssize_t i, at = 0
    cdef unsigned int word
    for i in range(0, len(data) - 2, 3):
        word = data[i] << 16 | data[i + 1] << 8 | data[i + 2]
        out[at], out[at + 1] = ALPHABET[word >> 18], ALPHABET[word >> 12 & 63]
        out[at + 2], out[at + 3] = ALPHABET[word >> 6 & 63], ALPHABET[word & 63]
        at += 4

def op_base64(long n, int size):
    cdef bytes data = noise(size)
    cdef bytearray out = bytearray(2 * size)
    for _ in range(n):
        base64(data, out)
    return out.hex()

cdef void invert(bytearray data):
    cdef Py_ssize_t i
    for i in range(len(data)):
        data[i] = 255 - data[i]

def op_invert(long n, int size):
    cdef bytearray data = bytearray(noise(size))
    for _ in range(n):
        invert(data)
    return data.hex()

cdef void deltas(bytes data, bytearray out):
    cdef int i
    for i in range(1, len(data)):
        out[i] = (data[i] - data[i - 1]) & 255

def op_deltas(long n, int size):
    cdef bytes data = noise(size)
    cdef bytearray out = bytearray(size)
    for _ in range(n):
        deltas(data, out)
    return out.hex()

cdef bytearray run_lengths(bytes data):
    cdef bytearray out = bytearray()
    cdef Py_ssize_t i = 0, start, end = len(data)
    while i < end:
        start = i
        while i < end and data[i] == data[start] and i - start < 255:
            i += 1
        out.append(i - start)
        out.append(data[start])
    return out

def op_run_lengths(long n, int size):
    cdef bytes data = prose(size, "aaaaaab").encode()
    for _ in range(n):
        result = run_lengths(data)
    return result.hex()

cdef void shuffle_key(bytearray state, bytes key):
    cdef int i, j = 0
    for i in range(len(state)):
        j = (j + state[i] + key[i % len(key)]) % len(state)
        state[i], state[j] = state[j], state[i]

def op_shuffle_key(long n, int size):
    cdef bytearray state = bytearray(noise(size))
    for _ in range(n):
        shuffle_key(state, b"secret")
    return state.hex()

cdef long sieve(bytearray flags):
    cdef Py_ssize_t i, j, size = len(flags)
    cdef long count = 0
    for i in range(size):
        flags[i] = 1
    for i in range(2, size):
        if flags[i]:
            count += 1
            for j in range(i * i, size, i):
                flags[j] = 0
    return count

def op_sieve(long n, int size):
    cdef bytearray flags = bytearray(size)
    cdef long total = 0
    for _ in range(n):
        total += sieve(flags)
    return total

cdef long differences(str a, str b):
    cdef Py_ssize_t i
    cdef long count = 0
    for i in range(len(a)):
        if a[i] != b[i]:
            count += 1
    return count

def op_differences(long n, int size):
    cdef str a = prose(size, "ACGT"), b = prose(size, "ACTG")
    cdef long total = 0
    for _ in range(n):
        total += differences(a, b)
    return total

cdef int distance(str a, str b):
    cdef int row[41]
    cdef int i, j, corner, above
    for j in range(len(b) + 1):
        row[j] = j
    for i in range(len(a)):
        corner, row[0] = row[0], i + 1
        for j in range(len(b)):
            above = row[j + 1]
            row[j + 1] = min(above + 1, row[j] + 1, corner + (a[i] != b[j]))
            corner = above
    return row[len(b)]

def op_distance(long n, int size):
    cdef str a = prose(min(size, 40)), b = prose(min(size, 40), "abc de,f")
    cdef long total = 0
    for _ in range(n):
        total += distance(a, b)
    return total

cdef long occurrences(str text, str word):
    cdef Py_ssize_t i, j
    cdef long count = 0
    for i in range(len(text) - len(word) + 1):
        j = 0
        while j < len(word) and text[i + j] == word[j]:
            j += 1
        count += j == len(word)
    return count

def op_occurrences(long n, int size):
    cdef str text = prose(size, "ab\xe9\u20ac"), word = "ab"
    cdef long total = 0
    for _ in range(n):
        total += occurrences(text, word)
    return total

cdef list fields(str line):
    cdef list found = []
    cdef Py_ssize_t i, start = 0
    cdef bint quoted = False
    cdef Py_UCS4 letter
    for i in range(len(line)):
        letter = line[i]
        if letter == '"':
            quoted = not quoted
        elif letter == "," and not quoted:
            found.append(line[start:i])
            start = i + 1
    return found

def op_fields(long n, int size):
    cdef str line = prose(size, 'abcdefghijkl,,"')
    for _ in range(n):
        result = fields(line)
    return result

cdef class Reader:
    cdef bytes data
    cdef str text
    cdef Py_ssize_t at

    cdef long number(self) except -1:
        cdef long value = 0
        while self.at < len(self.data) and b"0" <= self.data[self.at] <= b"9":
            value = value * 10 + self.data[self.at] - 48
            self.at += 1
        self.at += 1
        return value & 0xFFFF

    cdef Py_ssize_t word(self):
        cdef Py_ssize_t start = self.at
        while self.at < len(self.text) and self.text[self.at].isalpha():
            self.at += 1
        self.at += 1
        return self.at - start

def op_read_numbers(long n, int size):
    cdef Reader reader = Reader()
    cdef long total = 0
    reader.data = prose(size, "0123456789  ").encode()
    for _ in range(n):
        reader.at = 0
        while reader.at < size:
            total += reader.number()
    return total

def op_read_words(long n, int size):
    cdef Reader reader = Reader()
    cdef long total = 0
    reader.text = prose(size)
    for _ in range(n):
        reader.at = 0
        while reader.at < size:
            total += reader.word()
    return total

cdef bint is_palindrome(str text):
    cdef Py_ssize_t low = 0, high = len(text) - 1
    while low < high:
        if text[low] != text[high]:
            return False
        low += 1
        high -= 1
    return True

def op_palindrome(long n, int size):
    cdef str text = prose(size // 2) + prose(size // 2)[::-1]
    cdef long total = 0
    for _ in range(n):
        total += is_palindrome(text)
    return total

cdef long unpack_words(bytes data):
    cdef Py_ssize_t i
    cdef long total = 0
    for i in range(len(data) // 2):
        total += data[2 * i] | data[2 * i + 1] << 8
    return total

def op_unpack_words(long n, int size):
    cdef bytes data = noise(size)
    cdef long total = 0
    for _ in range(n):
        total += unpack_words(data)
    return total

cdef long rises(list items):
    cdef Py_ssize_t i
    cdef long count = 0
    for i in range(1, len(items)):
        count += <long>items[i] > <long>items[i - 1]
    return count

def op_rises(long n, int size):
    cdef list items = numbers(size)
    cdef long total = 0
    for _ in range(n):
        total += rises(items)
    return total

cdef void reverse(list items):
    cdef Py_ssize_t i, last = len(items) - 1
    for i in range(len(items) // 2):
        items[i], items[last - i] = items[last - i], items[i]

def op_reverse(long n, int size):
    cdef list items = numbers(size)
    for _ in range(n):
        reverse(items)
    return items

cdef void running_totals(list items, list totals):
    cdef Py_ssize_t i
    cdef long total = 0
    for i in range(len(items)):
        total += items[i]
        totals[i] = total

def op_running_totals(long n, int size):
    cdef list items = numbers(size), totals = [0] * size
    for _ in range(n):
        running_totals(items, totals)
    return totals

cdef double trace(list rows):
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(len(rows)):
        total += <double>(<list>rows[i])[i]
    return total

def op_trace(long n, int size):
    cdef list rows = [[0.5] * size] * size
    cdef double total = 0
    for _ in range(n):
        total += trace(rows)
    return total
