"""Random loops over memoryviews, in and near the shapes that passes/loops rewrites.

Bounds checks stay on. The arguments overlap, have gaps, run backwards, are empty or end in the middle of a loop.
"""

import re

import numpy
from numpy.lib.stride_tricks import as_strided
from typed_programs import Filler, indented

ITEMS = {"double": "f8", "float": "f4", "int": "i4", "long": "i8", "unsigned int": "u4", "unsigned char": "u1",
         "short": "i2", "unsigned long": "u8"}
TABLES = {
    "counter": ["Py_ssize_t"] * 3 + ["int", "int", "long", "size_t", "unsigned int", "short"],
    "compare": ["<", ">", "==", "!=", ">=", "<="],
    "sign": ["+", "+", "-", "*"],
    "vector": ["a", "a", "b", "b", "out"],
    "matrix": ["p", "q", "p", "q", "r"],
    "stop": ["n", "n", "a.shape[0]", "m", "(n - 1 if n else 0)"],
    "range": ["range($stop)"] * 8 + ["range(low, $stop)"] * 3 + [
        "range(1, $stop)", "range(low, $stop, 2)", "range(n, low, -1)", "reversed(range($stop))", "range(k, n)",
        "range(3)", "range(2, 4)", "range(k, n, 3)", "range(n, low, -2)", "reversed(range(low, $stop, 2))"],
    "inner": ["range(m)"] * 6 + ["range(low, m)", "range(p.shape[1])", "range(i)", "range(i, m)", "range(k, m)",
                                 "range(m, 0, -1)", "range(3)", "range(1, 3)", "range(4)"],
    "I": ["i"] * 12 + ["i + 1", "i - 1", "i + k", "i - k", "k + i", "n - 1 - i", "2 * i", "i * k", "k", "-1", "-i", "t",
                       "i // 2", "i % d", "c", "<unsigned char>i", "<int>(i + big)", "i + low - 1", "2 * i + 1",
          "(i + k) * 3", "2 * <int>(i + big)"],
    "J": ["j"] * 14 + ["j + 1", "j - 1", "j + k", "m - 1 - j", "i + j", "i * k + j", "2 * j", "i", "k", "c", "t"],
    "item": ["$vector[$I]"] * 5 + ["$matrix[low, $I]", "$matrix[$I, k]", "stack[i & 63]"],
    "cell": ["$matrix[$I, $J]", "$matrix[$I, $J]", "$matrix[$J, $I]", "$vector[$J]"],
    "value": ["$item", "$item", "$item $sign $item", "$item * x", "$item + <ITEM>i", "x", "$item + s"],
    "product": ["$cell * $cell"] * 3 + ["$cell", "($cell - $cell) * x", "$cell * u", "$cell / x", "fabs($cell)",
                                        "$cell * <ITEM>(j % d)", "$cell * s", "$cell * <ITEM>(i + 1)"],
    "quotient": ["i % d", "i // d", "(i - n) // d", "(big + i) % d", "(big - i) // d", "(c * 31 + i) % (d + 1)",
                 "<int>(big * i) % <int>d", "<unsigned int>(big + i) // <unsigned int>d", "big % (i + 1)",
                 "<size_t>(big * i) % <size_t>d", "(i * big) // (big >> 3 | 1)", "(i - 40) % k", "big // (i - k)"],
    "test": ["$item $compare x"] * 3 + [
        "$item == x", "$item > s", "$item != $item", "$item > x and $item > x", "$item == x or i == m",
        "big % (i + 2) == 0", "$quotient == 1", "not $item", "x < $item < x + 50", "$item - $item > x"],
    "action": ["break", "break", "c += 1", "s = $item", "t = i", "s = $item; t = i", "out[c] = $item; c += 1",
               "$item = x", "x += 1", "k += 1", "continue", "t = i; break", "d += 1", "n -= 1"],
    "step": ["out[$I] = $value"] * 4 + ["if $test: $action"] * 4 + [
        "$item = $value", "$item += $value", "s += $value", "u = $item", "c += $quotient", "t = $I", "t += 1", "c += 2",
        "out[$I] = <ITEM>($quotient)", "a[i], b[i] = b[i], a[i]", "s = max(s, $item)", "bump(&k, 1)", "bump(cursor, 1)",
        "a, b = b, a", "i += 1", "d = (d & 7) + 1", "if $test: $action\nelse: $action", "stack[i & 63] = $value"],
    "start": ["s = 0"] * 4 + ["s = $item", "s = x", "s = 0; u = $item", "s = 0; u = 1", "pass", "s = 0; t = i + 1"],
    "gather": ["s += $product"] * 6 + [
        "s = s * x + $cell", "s -= $product; u += $cell", "u = $cell; s += u * u", "out[$I] += $product",
        "r[i, low] += $product", "out[i] += $product; b[i] -= $cell", "s += $product; c += 1", "s += $product; t = j",
        "r[$I, $J] = $product", "if $cell > x: break", "s += u; u = $cell"],
    "finish": ["out[$I] = s"] * 4 + ["$item = s", "r[$I, low] = s + u", "u += s", "out[i] = s; x += 1", "pass",
                                     "if s > x: c += 1", "if s > 99: break", "out[i] = s; k += 1", "p[i, low] = s"],
    "slice": ["$vector[$edge:$edge]", "$vector[$stepped]", "$matrix[$I]", "$matrix[$edge:, $I]", "$vector"],
    "edge": ["", "", "k", "low", "m", "n", "-2", "i", "i + 3"],
    "stepped": ["$edge::2", ":$edge:3", "::-1", "::-2", ":low:-1"],  # Cython miscounts some that have both bounds
    "copy": ["out[:m] = $vector[low:low + m]", "out[:m] = $matrix[:m, $I]", "a[1:] = a[:-1]", "a[:] = a[::-1]",
             "r[:m, :m] = $matrix.T[:m, :m]", "r[:3, :m] = $vector[:m]", "r[$edge:$edge, $edge:] = x", "r[$I, :] = x",
             "out[$stepped] = x", "r[low:low + 2, :3] = $matrix[1:3, 1:4]", "b = p[0].copy(); b[0] = 9"],
    "loop": ["for i in $range:\n    $step"] * 3 + ["for i in $range:\n    $step\n    $step"] * 3
    + ["for i in $range:\n    $start\n    for j in $inner:\n        $gather\n    $finish"] * 5 + [
        "for i in $range:\n    if $test: $action", "for i in $range:\n    if $test: $action\nelse:\n    c = -5",
        "for i in $range:\n    u = $item\n    if u $compare x: $action",
        "for i in $range:\n    $step\n    $step\n    $step",
        "for i in $range:\n    for j in $inner:\n        $gather\n        $gather",
        "for low in range(3):\n    for i in $range:\n        $start\n        for j in $inner:\n            $gather\n"
        "        r[low, i] = s",
        "i = low\nwhile i < n and $item $compare x:\n    i += 1", "i = n\nwhile i > 0 and not ($test):\n    i -= 1",
        "i = low\nwhile i < 300 and a[i] != x:\n    i += 2\n    c += 3",
        "i = 2\nwhile i < 400 and big % i:\n    i += 1", "for u in $vector:\n    s += u",
        "for i in $range:\n    out[i:i + 2] = x", "out[low:n] = a[k:k + n - low]", "$copy", "$copy\n$copy",
        "for i in $range:\n    $copy", "for i in $range:\n    c += total($slice)",
        "for row in p[low:m]:\n    for j in range(row.shape[0]):\n        s += row[j]",
        "a = $slice\nc = a.shape[0]\nfor u in a:\n    s = s + s + u",
        "i = low\nwhile i < $stop:\n    $step\n    i += 1", "i = 0\nwhile i < $stop:\n    $step\n    $step\n    i += 1",
        "while i < $stop:\n    $step\n    i = i + 1\nelse:\n    c = -5", "while i < $stop:\n    $step\n    i += 1",
        "for i in $range:\n    $start\n    j = 0\n    while j < m:\n        $gather\n        j += 1\n    $finish",
        "t = len(a)\nfor i in range(t):\n    $step", "a = $slice\nfor i in range(len(b)):\n    $step\n    $step",
        "a = a[k::2]\nb = b[::-1]\nfor i in $range:\n    $step",
        "a = p[low]\nb = q[:, k]\nfor i in $range:\n    $step"],
}
VIEWS = {"a": 1, "b": 1, "out": 1, "p": 2, "q": 2, "r": 2}
NUMBERS = "Py_ssize_t n, Py_ssize_t m, Py_ssize_t low, int k, long d, long big, ITEM x"
LOCALS = ["cdef $counter i = 0", "cdef $counter j = 0", "cdef long c = 0, t = 0", "cdef ITEM s = 0, u = 0",
          "cdef ITEM[:] row", "cdef ITEM[64] stack", "cdef int *cursor = &k", "for t in range(64): stack[t] = t % 5",
          "t = 0"]
TOTAL = """\
cdef long _{}_total(ITEM[:] items) except? -1 nogil:
    cdef Py_ssize_t at
    cdef long found = 0
    for at in range(items.shape[0]):
        found = found * 3 + (items[at] > 2)
    return found"""
RESULT = "(i, j, c, t, s, u, x, k, d, n)"


def _body(random, is_real):
    filler = Filler(random, TABLES)
    while True:
        loop = filler.fill("$loop").replace("\nelse: ", "\n    else: ")
        may_not_end = "while" in loop and re.search("continue|n -= 1", loop)
        if not may_not_end and (is_real or not re.search(r"fabs| / ", loop)):  # an integer may not hold the result
            break
    lines = loop.split("\n")
    if random.random() < 0.2 and not re.search(r"copy|in p\b|\.T", loop):
        lines = ["with nogil:", *indented(lines)]
    if random.random() < 0.5:
        lines = ["try:", *indented(lines), "except (IndexError, ZeroDivisionError):", "    c += 1000"]
    if re.search(r"range\(k|\[[^]]*:", loop):  # an unsigned counter cannot start below zero, or make a slice go there
        filler = Filler(random, {"counter": ["Py_ssize_t", "int"]})
    wanted = [line for line in LOCALS if all(name in loop or name not in line for name in ("stack", "cursor", "row"))]
    return [*map(filler.fill, wanted), *lines]


def loop_function(random, name):
    """The source, and the NumPy type of its items. The loop is in a def, a C function, a method or a generator."""
    item = random.choice([*ITEMS, *["double"] * 6])
    body = [line.replace("total(", f"_{name}_total(") for line in _body(random, ITEMS[item][0] == "f")]
    views = [f"ITEM[{', '.join([':'] * axes)}] {view}" for view, axes in VIEWS.items()]
    parameters, passed = ", ".join([*views, NUMBERS]), ", ".join([*VIEWS, "n, m, low, k, d, big, x"])
    head, home = f"def {name}({parameters}):", random.choice(["def", "def", "def", "cdef", "class", "generator"])
    if home == "cdef":
        lines = [f"cdef _{name}({parameters}):", *indented([*body, f"return {RESULT}"]), head,
                 f"    return _{name}({passed})"]
    elif home == "class":
        fields = [*VIEWS, "x", "d"]
        body = [re.sub(rf"\b({'|'.join(fields)})\b", r"self.\1", line) for line in [*body, f"return {RESULT}"]]
        lines = [f"cdef class _{name}:", *indented([
            *(f"cdef {each}" for each in [*views, "ITEM x", "long d"]),
            "cdef run(self, Py_ssize_t n, Py_ssize_t m, Py_ssize_t low, int k, long big):", *indented(body)]),
            head, *indented([f"cdef _{name} made = _{name}()", *(f"made.{each} = {each}" for each in fields),
                             "return made.run(n, m, low, k, big)"])]
    else:
        is_generator = home == "generator" and "nogil" not in "".join(body)
        lines = [head, *indented([*body, f"{'yield' if is_generator else 'return'} {RESULT}"])]
    directives = ["@cython.wraparound(False)"] * (home == "def" and random.random() < 0.2 and "-" not in "".join(body))
    helpers = [TOTAL.format(name)] * ("_total(" in "".join(body))
    return "\n".join([*helpers, *directives, *lines]).replace("ITEM", item) + "\n", ITEMS[item]


def loop_arguments(random, dtype):
    size, width = random.choice([0, 1, 5, 9, 12, 20, 20, 37, 70, 150, 150]), random.choice([0, 3, 8, 9, 17, 24])
    is_tidy, usual = random.random() < 0.5, random.choice([0, 1, 3])
    spread = random.choice([0.004, 0.02, 1])  # the share of items that stand out
    palette = [random.uniform(0, 9) if dtype[0] == "f" and n % 2 else random.randint(0, 9) for n in range(61)]
    pattern = numpy.array([random.choice(palette) if random.random() < spread else usual for _ in range(251)], dtype)
    made = {1: [], 2: []}

    def view(axes):
        if made[axes] and not is_tidy and random.random() < 0.25:
            other = random.choice(made[axes])
            return random.choice([other, other[1:], other[::-1], other.T, as_strided(other, strides=(0,) * axes)])
        if axes == 1 and not is_tidy and random.random() < 0.15 and made[2][0].size:
            return random.choice([made[2][0][0], made[2][0][:, 0]])
        length = max(size, width) + 3 if is_tidy or random.random() < 0.7 else random.randint(0, size + 1)
        step = 1 if is_tidy else random.choice([1, 1, 1, 2, -1])
        items = numpy.resize(numpy.roll(pattern, random.randrange(251)), (length * abs(step),) * axes)
        made[axes].append(items[(slice(None, None, step),) * axes])
        return made[axes][-1]

    matrices = [view(2) for _ in range(3)]
    return [*(view(1) for _ in range(3)), *matrices, size, width, random.choice([0, 0, 1, 2, 30]),
            random.choice([0, 1, 1, 2, -1, -3]), random.choice([1, 2, 3, 7, 7, 1000, 2**33 + 1, -5, 0]),
            random.choice([97, 10403, 2**31 - 20, 2**32 - 9, 2**53 + 5, 2**62 + 135, -10403, -(2**40)]),
            random.choice([usual, usual, 2, 5, 8])]
