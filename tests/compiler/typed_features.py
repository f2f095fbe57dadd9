"""Random functions, in families such as aliases, `prange` and C++ containers, on which autoc and Cython must agree.

Each makes its own data from six numbers, and returns all that it may have changed.
"""

import re

from typed_programs import Filler

PARAMETERS = "int n, int m, int which, int k, long big, int x"
HEAD = """\
# cython: language_level=3
cimport cython
from cython.parallel cimport parallel, prange

cdef double double_shared
cdef long long_shared
cdef double[8] double_table
cdef long[8] long_table
cdef double *double_row
cdef long *long_row
cdef int *int_row
cdef bytearray shared_array
cdef bytes shared_bytes = bytes(range(80, 120))

cdef long mix(long a, long b) noexcept nogil:
    return (a * 31 + b) % 1009

cdef inline long clamp(long value, long low, long high) noexcept nogil:
    return low if value < low else high if value > high else value

cdef int wrap(int value, int size):
    if value < 0:
        value += size
    elif value >= size:
        return clamp(value - size, 0, size)
    return value

cdef long picky(long a) except -1 nogil:
    if a == 33:
        with gil:
            raise KeyError
    return a & 15
"""

# Views and pointers that lead to attributes, globals and locals, or only by chance do not.
ALIASES = {
    "type": ["double", "double", "long"],
    "target": ["&self.a", "&self.a", "&self.b", "&other.a", "&ITEM_shared", "&own", "&self.cells[1]", "&ITEM_table[1]",
               "&spare[0]", "&spare[2]"],
    "number": ["self.a", "self.a", "self.b", "other.a", "ITEM_shared", "own", "self.cells[1]", "ITEM_table[1]"],
    "through": ["v[0]", "v[0]", "v[-1]", "self.view[0]", "self.view[0]", "w[i & 3]", "p[0]", "self.pointer[0]"],
    "cell": ["grid[i, j]", "grid[j, i]"],
    "step": ["$through += 1", "$through = $number + i", "$through = s - $number", "s += $number", "s += $number",
             "s += $through", "$number += 2", "$number = $through + 1", "line[i] = $number", "line[i] += $number * x",
             "if $number > x + 9: $through = 0", "if line[i] > $number: c += 1", "if $number > 90: break",
             "c += (big + i) % (<long>$number % 7 + 1)", "s += self.peek(i & 1)", "other.poke(i, s)",
             "self.poke(i, $number)"],
    "loop": ["for i in range(n):\n    $through += 1\n    s += $number"] * 2
    + ["for i in range(n):\n    $step\n    $step"] * 3 + [
        "for i in range(n):\n    $step\n    $step\n    $step", "while i < n:\n    $step\n    $step\n    i += 1",
        "for i in range(n):\n    for j in range(m):\n        $step\n    $step",
        "for i in range(n):\n    for j in range(3):\n        $step\n        s += j\n    $step",
        "for i in range(n):\n    c = mix(c, i)\n    $step\n    $step",
        "for j in range(2):\n    c += len(str(j))\n    for i in range(n):\n        $step\n        $step",
        "for i in range(n):\n    s = 0\n    for j in range(m):\n        s += $cell * $number\n    $through = s // 16",
        "for i in range(n):\n    s = $number\n    for j in range(m):\n        s += $cell\n    $through = s // 2"],
}
ALIASING = """\
cdef class _NAME:
    cdef ITEM a, b
    cdef ITEM[8] cells
    cdef ITEM *pointer
    cdef ITEM[:] view
    cdef inline ITEM peek(self, int at):
        return self.view[at - 1] + self.a
    cdef inline void poke(self, int at, ITEM value) noexcept:
        self.cells[at & 7] = value
        self.a += 1
    def run(self, _NAME other not None, PARAMETERS):
        global ITEM_shared
        cdef ITEM own = 2, s = 0
        cdef ITEM[8] spare
        cdef ITEM[40][40] items
        cdef Py_ssize_t i, j
        cdef long c = 0
        for i in range(1600):
            items[i // 40][i % 40] = spare[i % 8] = ITEM_table[i % 8] = i % 3
        self.a, self.b, other.a, ITEM_shared, i = 1, x, 3, 4, 0
        cdef ITEM[:, :] grid = items
        cdef ITEM[:] line = items[39]
        cdef ITEM *p = $target if which & 1 else $target
        self.pointer = $target if which & 2 else p
        cdef ITEM[:] v = <ITEM[:1]> ($target if which & 4 else $target)
        cdef ITEM[:] w = <ITEM[:4]> (&self.cells[0] if which & 1 else &ITEM_table[0] if which & 2 else &spare[0])
        self.view = <ITEM[:1]> ($target if which & 8 else $target)
        LOOP
        return self.a, self.b, other.a, ITEM_shared, own, s, c, self.cells, ITEM_table, spare, items[39]
def NAME(PARAMETERS):
    cdef _NAME made = _NAME()
    return made.run(made if k < 1 else _NAME(), n, m, which, k, big, x)
"""

# Rows behind pointers, which overlap each other and the sizes that the loop reads. An index stays within the arena.
ROWS = {
    "type": ["double", "long", "long", "int"],
    "counter": ["int", "int", "int", "unsigned int", "long", "size_t", "short"],
    "range": ["n", "n", "m, n", "1, n", "self.width", "band.count"],
    "pointer": ["self.pointer", "self.pointer", "other.pointer", "band.items", "table[j & 1]", "ITEM_row", "p"],
    "size": ["self.width", "other.width", "band.count", "(<int>p[9] & 7)", "(<int>self.pointer[m] & 3)", "m", "shift"],
    "index": ["i"] * 4 + ["i + $size", "$size + i", "j * $size + i", "i + 1", "50 + i - shift", "2 * i", "m", "50 - i"],
    "item": ["$pointer[$index]"],
    "step": ["$item = $item + 1"] * 2 + ["$item = $size + i", "$item += x", "$item = $item * 0 + $size", "s += $item",
                                         "if $item > 3: $item = 1", "self.width = i & 3", "p += 1"],
    "loop": ["for i in range($range):\n    $step"] * 3 + [
        "for i in range($range):\n    $step\n    $step", "while i < n:\n    $step\n    i += 1",
        "for j in range(3):\n    for i in range($range):\n        $step",
        "for j in range(2):\n    for i in range($range):\n        $step\n        $step"],
}
IN_ROWS = """\
cdef struct _NAME_Band:
    ITEM *items
    int count
cdef class _NAME:
    cdef ITEM *pointer
    cdef int width
    cdef run(self, _NAME other, _NAME_Band *band, ITEM *p, PARAMETERS):
        cdef ITEM *table[2]
        cdef $counter i = 0
        cdef int j = 1, shift = k + 3
        cdef ITEM s = 0
        table[0] = &p[2]
        table[1] = self.pointer
        LOOP
        return s, i, self.width
def NAME(PARAMETERS):
    global ITEM_row
    cdef ITEM[400] arena = [at % 5 for at in range(400)]
    cdef _NAME made = _NAME(), other = _NAME()
    cdef _NAME_Band band
    band.items, band.count = &arena[2 * which], n // 2
    made.pointer, other.pointer, ITEM_row = &arena[which], &arena[200 if x else 1], &arena[m]
    made.width, other.width = m, 3
    return made.run(made if k < 0 else other, &band, &arena[(which & 4) * 40], n, m, which, k, big, x), arena
"""

# Integers only, so that the order of a reduction does not matter. Cython's build has one thread.
PARALLEL = {
    "counter": ["int", "long", "Py_ssize_t", "short"],
    "range": ["n", "n", "k, n", "n, k, -1", "1, n, 3", "n, -1, -2", "m, n, which + 1", "n, m, -1 - which"],
    "options": ["", ", num_threads=2", ", num_threads=3", ", num_threads=3, schedule='dynamic'",
                ", num_threads=2, schedule='static', chunksize=2", ", num_threads=4, schedule='guided'",
                ", num_threads=2, use_threads_if=m > 8"],
    "value": ["i", "i * x", "t", "t + i", "mix(i, t)", "big % (i + 9)", "view[i + 4]", "picky(i + x)", "i // k", "-i",
              "(t if i & 1 else m)"],
    "step": ["total += $value", "total += $value", "bits ^= $value", "flags |= $value", "small += <short>($value)",
             "less -= $value", "product *= $value | 1", "t = $value", "view[i + 4] = $value", "view[i + 4] += $value",
             "items[i + 4] = $value", "if $value > x: total += 1", "if i % 3 == 1: continue", "last = $value",
             "for j in range(m): total += j * $value", "for j in range(m): t = mix(t, j)",
             "for j in prange(m): bits ^= mix(j, i)"],
    "loop": ["for i in prange($range, nogil=True$options):\n    t = i + k\n    last = t\n    $step\n    $step"] * 2 + [
        "for i in prange($range, nogil=True$options):\n    t = m\n    last = i\n    $step\n    $step\n    $step",
        "for i in prange($range, nogil=True$options):\n    t = 1\n    last = 2\n    $step\nelse:\n    flags += 1",
        "with nogil, parallel(num_threads=2):\n    for i in prange($range):\n        view[i + 4] += i\n"
        "        total += view[i + 4]"],
}
IN_PARALLEL = """\
def NAME(PARAMETERS):
    cdef $counter i = -9, j = 0
    cdef long total = 5, bits = 0, less = 0, t = 0, last = 0
    cdef unsigned long product = 1
    cdef int flags = 0
    cdef short small = 0
    cdef long[48] items
    cdef long[:] view = items
    view[:] = 1
    LOOP
    return i, total, bits, less, last, product, flags, small, items
"""

# The operands of a check have one type. Each operation has a statement of its own, since Cython folds their checks.
# None is without the GIL, where Cython's build crashes on an overflow.
CHECKS = {
    "type": ["int", "int", "long", "long", "unsigned int", "unsigned long", "long long", "Py_ssize_t", "size_t"],
    "name": ["a", "b", "c"],
    "operand": ["$name"] * 5 + ["2", "3", "1000", "2147483647"],
    "step": ["$name = $name + $operand", "$name = $name - $operand", "$name = $name * $operand",
             "$name = $operand - $name", "$name += $name", "$name -= $operand", "$name *= $operand",
             "$name = $name // ($name | 1) if $name > 5 else 1", "$name ^= $name >> 3", "items[i & 3] = $name * $name",
             "$name = items[i & 3] + $name", "if $name * $name > $name: count += 1"],
    "loop": ["$step\n$step", "for i in range(n):\n    $step", "for i in range(n):\n    $step\n    $step",
             "while i < n:\n    $step\n    i += 1"],
}
CHECKED = """\
@cython.overflowcheck(True)
def NAME(PARAMETERS):
    cdef ITEM a = <ITEM>big, b = <ITEM>x, c = <ITEM>k
    cdef ITEM[4] cells = [1, 2, 3, 4]
    cdef ITEM[:] items = cells
    cdef int i = 0, count = 0
    try:
        LOOP
    except OverflowError:
        count = -1
    return a, b, c, i, count, cells
"""

# Bytes, bytearrays and strs that are one another, are too short, or are replaced or resized on the way.
STRINGS = {
    "counter": ["Py_ssize_t", "Py_ssize_t", "int", "long"],
    "range": ["n", "n", "len($string)", "len($string)", "k, n", "0, n, 3", "n, -1, -1", "n, 0, -2",
              "len($string) // 2", "1, len($string)"],
    "array": ["out", "out", "same", "self.array", "shared_array"],
    "bytes": ["data", "data", "self.data", "shared_bytes", "$array", "$array"],
    "text": ["text", "text", "other", "self.text"],
    "string": ["$bytes", "$text"],
    "index": ["i"] * 8 + ["i + 1", "i - 1", "i + k", "2 * i + 1", "-1", "k", "i % 4", "n - 1 - i", "-i", "j", "at"],
    "byte": ["$bytes[$index]"] * 4 + ["i & 127", "x"],
    "step": ["$array[$index] = $byte"] * 3 + [
        "$array[$index] = ($byte + $byte) & 255", "$array[$index] ^= $byte", "$array[$index] = c + 200", "c += $byte",
        "c += $text[$index] == $text[$index]", "c += <long>$text[$index]", "c += len($string)", "at += 1",
        "if $byte > 90: break", "if $text[$index] == 'c': c += i", "if $byte == x: c += 1", "c = mix(c, $byte)",
        "if i == 7: out = bytearray(b'new')", "if i == m: $array.append(3)", "if i == m: del $array[:9]",
        "if i == 5: self.data = b'short'", "if i == 8: text, other = other, text"],
    "loop": ["for i in range($range):\n    $step"] * 3 + ["for i in range($range):\n    $step\n    $step"] * 3 + [
        "while i < len($string) and i < 99:\n    $step\n    i += 1", "while i < n and $byte != x:\n    i += 1",
        "for j in range(m):\n    for i in range($range):\n        $step\n    $step",
        "for i in range($range):\n    for j in range(3):\n        $step"],
}
IN_STRINGS = """\
cdef class _NAME:
    cdef bytes data
    cdef bytearray array
    cdef str text
    cdef run(self, bytes data, bytearray same, str other, PARAMETERS):
        cdef bytearray out = same if which & 1 else bytearray(data * 2)
        cdef str text = "abc" * m + "d" * 9
        cdef $counter i = 0, j = 1
        cdef long c = 0, at = 0
        try:
            LOOP
        except (IndexError, ValueError) as error:
            return type(error).__name__, i, c, out, same, self.array, shared_array
        return i, c, at, out, same, self.array, shared_array
def NAME(PARAMETERS):
    global shared_array
    cdef _NAME made = _NAME()
    same = bytearray(range(3, 50))
    made.data, made.text = bytes(range(60, 60 + 5 * m)), ["cab", "c\\xe9", "\\u20acc", "c\\U0001f600"][which & 3] * 20
    made.array, shared_array = same if which & 2 else bytearray(30), same if which & 4 else bytearray(b"xy" * 40)
    return made.run(bytes(range(41)), same, made.text[k:] if which & 8 else "bca" * 14, n, m, which, k, big, x)
"""

# Loops with code for the edges of an array, or with indexes that move at other paces than the counter.
EDGES = {
    "type": ["double", "int", "long"],
    "counter": ["Py_ssize_t", "Py_ssize_t", "int", "int", "long"],
    "stop": ["n"] * 5 + ["n - 1", "n + k", "40"],
    "range": ["$stop"] * 6 + ["1, $stop", "k, $stop", "0, $stop, 2", "n - 1, -1, -1"],
    "near": ["i - 1", "i + 1", "i - 1", "i + 1", "i", "i + 2", "i - 2", "i + k", "i + d", "2 * i", "at",
             "<int>(i + big)"],
    "bound": ["0", "0", "1", "n", "n", "n - 1", "n - 1", "last", "39", "m", "<unsigned int>n"],
    "compare": ["<", "<", ">", ">=", ">=", "<=", "==", "!="],
    "test": ["$near $compare $bound"] * 4 + ["$bound $compare $near", "0 <= $near < n", "i == 0 or i == last",
                                             "j + 1 < m", "j > 0 and i > 0", "t $compare $bound"],
    "index": ["$near"] * 2 + ["($near) % n"] * 2 + [
        "(i - 1 + n) % n", "(i + n + k) % n", "max(i - 1, 0)", "min(i + 1, last)", "min(max(i + k, 0), n - 1)", "t",
        "last - i", "i - 1 if i > 0 else last", "0 if i == last else i + 1", "(t + 1) % n", "clamp($near, 0, last)",
        "wrap($near, n)"],
    "row": ["j", "j", "(j + 1) % m", "max(j - 1, 0)", "min(j + 1, m - 1)", "(j + d) % m", "wrap(j + d, m)"],
    "item": ["line[$index]"] * 3 + ["grid[$row, $index]", "grid[$row][$index]", "_NAME_padded(grid, $row, $near)"],
    "step": ["out[i] = $item + $item"] * 2 + ["if $test: s += $item"] * 2 + [
        "line[$index] = $item + 1", "if $test: out[i] = 1\nelse: out[$index] = $item", "if $test: continue", "at += 1",
        "at += 2", "t = $near\nif t < 0: t += n\ns += line[t]", "t = $near\nif t >= n: t = 0\nout[i] = line[t]",
        "c += ($near) % n", "c += min($near, last)", "c += $test", "if $test: break", "if $test: at += 1",
        "out[at] = $item\nat += 1", "_NAME_add(out, $index, 2)", "_NAME_add(grid[$row], $index, s)"],
    "loop": ["for i in range($range):\n    $step\n    $step"] * 3 + [
        "for i in range($range):\n    $step", "while i < n:\n    out[i] = $item\n    i += 1",
        "for i, s in enumerate(line):\n    $step\n    $step",
        "for j in range(m):\n    at = 0\n    for i in range($range):\n        $step\n        $step",
        "for j in range(m):\n    for i in range($range):\n        for d in range(-1, 2):\n            $step",
        "for i in range($range):\n    for d in range(-1, 2):\n        $step\n    $step"],
}
AT_EDGES = """\
cdef ITEM _NAME_padded(ITEM[:, :] grid, long row, long column):
    if row < 0 or column < 0 or column >= grid.shape[1]:
        return 0
    return grid[row, column]
cdef void _NAME_add(ITEM[:] line, int at, ITEM amount):
    line[at] += amount
def NAME(PARAMETERS):
    cdef ITEM[18][44] cells
    cdef $counter i = 0, j = 0, t = 0, at = k, d = 1, last = n - 1
    cdef long c = 0
    cdef ITEM s = 0
    for c in range(18 * 44):
        cells[c // 44][c % 44] = c % 13
    cdef ITEM[:, :] whole = cells
    cdef ITEM[:, :] grid = whole[:m + 1, :n + (which & 1)]
    cdef ITEM[:] line = whole[16, :n + (which & 2)], out = whole[16 if which > 13 else 17]
    try:
        LOOP
    except (IndexError, ZeroDivisionError):
        c += 1000
    return i, j, t, at, c, s, cells[16], cells[17]
"""

CPP_HEAD = """\
# distutils: language = c++
""" + HEAD + """
from cython.operator cimport dereference, preincrement
from libcpp.algorithm cimport reverse, sort
from libcpp.deque cimport deque
from libcpp.map cimport map
from libcpp.pair cimport pair
from libcpp.set cimport set as ordered_set
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

cdef long grow(vector[long] &items) except -1:
    items.resize(items.size() + 5, 7)
    items.shrink_to_fit()
    return 1

cdef long spread(vector[vector[long]] &rows) except -1:
    rows.push_back(rows.front())
    rows.shrink_to_fit()
    return 2

cdef long sum_of(vector[long] items, long start):
    for item in items:
        start += item
    items.clear()
    return start

cdef vector[long] doubled(const vector[long] &items):
    cdef vector[long] made
    for at in range(items.size()):
        made.push_back(items[at] * 2)
    return made
"""
# No sequence is ever empty, and no loop changes what it goes through.
CONTAINERS = {
    "vector": ["v", "v", "w", "rows[0]", "rows.back()", "rows.front()"],
    "variable": ["v", "w", "rows[0]"],
    "table": ["counts", "hashed"],
    "key": ["i % 5", "k", "x", "c % 7"],
    "value": ["i", "c", "x", "big % 1000", "$vector[0]", "$vector.back()", "$vector.at(i % 3)", "<long>$vector.size()",
              "queue.front()", "<long>$table.count($key)", "both.first", "sum_of($vector, k)", "<long>text.size()",
              "dereference($vector.begin())", "<long>text[0]", "doubled($vector).back()"],
    "step": ["$vector.push_back($value)", "$vector.push_back($value)", "$variable[0] += $value", "c += $value",
             "$vector[$vector.size() * 0] = $value", "$table[$key] += $value", "$table[$key] = $value",
             "$table.erase($key)", "seen.insert($value)", "queue.push_front($value)", "queue.push_back($value)",
             "if v.size() > 1: v.pop_back()", "if queue.size() > 1: queue.pop_front()", "v, w = w, v", "v.swap(w)",
             "$variable = doubled($vector)", "$variable = $vector", "$variable = [$value, $value]", "w = list(v)",
             "rows.push_back($vector)", "rows.back().push_back(spread(rows))", "v.insert(v.begin(), grow(v))",
             "c += sum_of(rows.back(), spread(rows))", "v[grow(v)] = w.back()", "w, c = rows.back(), spread(rows)",
             "sort(v.begin(), v.end())", "reverse(w.begin(), w.end())", "both = ($value, $value)", "c, t = both",
             "both.second += $value", "text.push_back(<char>(65 + i % 26))", "text.append(b'ab')",
             "text = text + text.substr(0, 1)",
             "names[text.substr(0, 2 + i % 3)] += 1", "for t in $vector: c += t", "for t in seen: c = mix(c, t)",
             "for entry in counts: c += entry.first * entry.second", "if $variable == $variable: c += 1",
             "if counts.find($key) != counts.end(): c += 3", "c += len([t for t in $vector if t & 1])",
             "place = v.begin()\nwhile place != v.end():\n    c += dereference(place)\n    preincrement(place)"],
    "loop": ["$step\n$step\n$step\n$step"] + ["for i in range(m):\n    $step\n    $step\n    $step"] * 3,
}
WITH_CONTAINERS = """\
def NAME(PARAMETERS):
    cdef vector[long] v = [1, x, n], w = range(which + 1)
    cdef vector[vector[long]] rows = [[k], [2, 3]]
    cdef deque[long] queue
    cdef map[long, long] counts
    cdef unordered_map[long, long] hashed
    cdef map[string, long] names
    cdef ordered_set[long] seen
    cdef pair[long, long] both = (k, x), entry
    cdef vector[long].iterator place
    cdef string text = b"q"
    cdef long i = 0, c = 0, t = 0
    queue.push_back(4)
    try:
        LOOP
    except IndexError:
        c = -1
    return v, w, rows, [t for t in queue], counts, sorted(dict(hashed).items()), names, sorted(seen), both, text, c
"""
FAMILIES = {"aliases": (ALIASING, ALIASES), "parallel": (IN_PARALLEL, PARALLEL), "checks": (CHECKED, CHECKS),
            "containers": (WITH_CONTAINERS, CONTAINERS), "rows": (IN_ROWS, ROWS), "strings": (IN_STRINGS, STRINGS),
            "edges": (AT_EDGES, EDGES)}


def _lines(filler, template):
    """A step of several lines is indented as its first is."""
    return [line[:len(line) - len(line.lstrip())] + part for line in template.split("\n")
            for part in filler.fill(line.lstrip()).split("\n")]


def feature_function(random, name, family):
    frame, tables = FAMILIES[family]
    filler = Filler(random, tables)
    loop = _lines(filler, filler.pick("loop"))
    source = re.sub(r"( +)LOOP", lambda hole: "\n".join(hole[1] + line for line in loop), filler.fill(frame))
    item = filler.pick("type") if "type" in tables else ""
    return source.replace("ITEM", item).replace("PARAMETERS", PARAMETERS).replace("NAME", name)


def feature_arguments(random):
    return [random.choice([0, 1, 3, 9, 13, 24, 40]), random.choice([0, 2, 8, 9, 17]), random.randrange(16),
            random.choice([0, 1, 1, 2, -1, -3]),
            random.choice([5, 97, 46341, 2**31 - 9, 2**32 - 9, 2**62 + 135, -(2**31)]), random.choice([0, 1, 2, 5, 8])]
