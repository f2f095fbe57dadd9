"""Random modules of C-typed functions, on which autoc and Cython must agree.

A template has holes such as `$int`, each filled from the table of that name. The templates keep clear of what C leaves
undefined and of the differences that docs/cython.md lists. Expressions have no effects, since Cython does not always
evaluate them in order.
"""

import re

INT_TYPES = ["signed char", "unsigned char", "short", "unsigned short", "int", "int", "unsigned int", "long",
             "unsigned long", "long long", "unsigned long long", "Py_ssize_t", "size_t", "uint64_t", "int64_t",
             "uint32_t"]
HEAD = """\
# cython: language_level=3
cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t

ctypedef unsigned short Word

cdef enum Colour:
    RED = 1
    GREEN
    BLUE = 40

cdef struct Inner:
    $type n
    $real x

cdef struct Record:
    $type n
    $type m
    Inner inner
    $wide[4] items

cdef $type shared = 5

cdef long whole(double x) noexcept nogil:
    return <long>x if -1e9 < x < 1e9 else 7

cdef $type plain($type a, $type b=3, $type c=9) noexcept nogil:
    return a * b - c

cdef int strict($type a) except -1:
    if a % 11 == 10:
        raise KeyError(a)
    return a & 255

cdef $type lenient(long a, bint flip=False) except? 3 nogil:
    if a % 13 == 12:
        with gil:
            raise LookupError
    return ~a if flip else a

cpdef $real scaled($real x, $type k=2) except *:
    if k == 6:
        raise ValueError
    return x * k

cdef (long, double) pair(long n, double x) noexcept nogil:
    return n + 1, x / 2

cdef Inner make(int n, double x) noexcept nogil:
    cdef Inner made
    made.n, made.x = n, x
    return made

cdef void bump(int *target, int amount) noexcept nogil:
    target[0] += amount

cdef class Base:
    cdef public $type n
    cdef readonly $real x
    cdef int[4] cells
    cdef Inner inner

    def __init__(self, int n, double x):
        self.n, self.x = n, x

    cdef long get(self, int k=1) except? -1:
        return self.n * k

    cpdef double weigh(self, double by):
        return self.x * by

    cdef Base plus(self, Base other):
        return Base(<int>(self.n + other.n), self.x + other.x)

    @property
    def half(self):
        return self.n // 2

cdef class Derived(Base):
    cdef $type extra

    cdef long get(self, int k=4) except? -1:
        self.extra = k
        return Base.get(self, k) + self.extra

    cpdef double weigh(self, double by):
        return Base.weigh(self, by) + 1.0

@cython.final
cdef class Small:
    cdef long n
    cdef double x

    def __cinit__(self, long n, double x):
        self.n = n
        self.x = x

    cdef Small plus(self, Small other):
        return Small(self.n + other.n, other.x - self.x)

    cdef Small either(self, Small other, bint mine):
        return self if mine else other

    cdef void absorb(self, Small other) noexcept:
        self.n += other.n
        self.x = other.n

ctypedef fused Number:
    int
    long
    double

cdef Number twice(Number value) noexcept nogil:
    return value + value

cdef Inner turned(Inner given) noexcept nogil:
    given.n += 1
    return given

cdef long guarded(long n) except? -1:
    try:
        return n // (n & 3)
    except ZeroDivisionError:
        return n
    finally:
        n += 1

class Overriding(Derived):
    def weigh(self, by):
        return -by
"""
# name: (type, what sets it first). A function declares those that it uses.
VARIABLES = {
    **{f"i{index}": ("$type", f"i{index} = {value}")
       for index, value in enumerate(["a", "b", "a ^ b", "c", "a * 3 + c", "b - 2"])},
    "word": ("Word", "word = a"),
    "f0": ("$real", "f0 = x"),
    "f1": ("$real", "f1 = y"),
    "f2": ("double", "f2 = b"),
    "flag": ("bint", "flag = a < b"),
    "colour": ("Colour", "colour = GREEN if a & 1 else BLUE"),
    "record": ("Record", "record.n = a; record.m = b; record.inner = make(<int>c, x); record.items = [1, 2, 3, 4]"),
    "inner": ("Inner", "inner = make(<int>b, y)"),
    "array": ("int[4]", "array = [<int>a, <int>b, 3, -4]"),
    "grid": ("short[2][2]", "grid[0][0] = a; grid[0][1] = b; grid[1][0] = 1; grid[1][1] = c"),
    "pointer": ("int *", "pointer = &array[1]"),
    "both": ("(long, double)", "both = (a, x)"),
    "one": ("Base", "one = [Base, Derived, Overriding][a % 3](<int>b, x)"),
    "two": ("Derived", "two = Derived(<int>a, y)"),
    "near": ("Small", "near = Small(b, x)"),
    "far": ("Small", "far = Small(c, y)"),
    "z": ("double complex", "z = (a & 7) + (b & 3) * 1j"),
    "letter": ("Py_UCS4", "letter = 97 + (a & 3)"),
    "numbers": ("list", "numbers = [a, b, 3, o]"),
    "table": ("dict", "table = {0: a, 1: o, 2: 5, 3: b}"),
    "row": ("tuple", "row = (b, o, 2, a)"),
    "text": ("str", "text = ['abcd', 'xé€7z', '1234'][b % 3]"),
    "data": ("bytes", "data = [b'abcd', b'\\x00\\xff\\x80\\x7f9'][a & 1]"),
    "thing": ("object", "thing = o"),
}
SHOWN = {"one": "one.n, one.x, one.cells, one.inner", "two": "two.n, two.x, two.cells", "pointer": "pointer[0]",
         "near": "near.n, near.x", "far": "far.n, far.x", "z": "z.real + 0.0, z.imag + 0.0"}
# The tables whose names end in "_c" need no GIL.
TABLES = {
    "type": INT_TYPES,
    "wide": INT_TYPES[2:],  # an array of chars would become a C string
    "real": ["double", "double", "float"],
    "literal": ["0", "1", "2", "3", "7", "10", "64", "255", "1000", "65537", "-1", "-2", "-7", "2147483647", "9L", "~3",
                "3ULL", "0xFF", "(<unsigned int>5)"],
    "divisor": ["1", "2", "3", "7", "8", "1000", "-2", "-3", "-8"],
    "fraction": ["0.5", "2.0", "-1.5", "0.1", "1e10", "3.0"],
    "op": ["+", "+", "-", "-", "*", "&", "|", "^"],
    "sign": ["+", "-", "*"],
    "shift": ["<<", ">>"],
    "div": ["//", "%"],
    "compare": ["<", "<=", "==", "!=", ">", ">="],
    "at": ["0", "1", "2", "3", "($int & 3)"],
    "around": ["0", "-1", "2", "-4", "(<int>($int & 7) - 4)", "(<int>($int & 7) - 3)"],
    "bound": ["", "1", "-1", "(<int>($int & 15) - 7)"],
    "few": ["3", "<int>($int & 3)", "<int>($int & 7) - 2"],
    "Int_c": ["i0", "i1", "i2", "i3", "i4", "i5"] * 3 + [
        "word", "record.n", "record.inner.n", "record.items[$at]", "inner.n", "array[$at]", "grid[$int & 1][1]",
        "pointer[-1]", "pointer[1]", "shared"],
    "Int": ["one.n", "two.n", "one.cells[$at]", "one.inner.n", "near.n", "far.n"],
    "small": ["near", "far", "Small($int, $float)", "near.plus($small)", "far.plus(near)"],
    "Float_c": ["f0", "f1", "f2"] * 2 + ["record.inner.x", "inner.x"],
    "Float": ["one.x"],
    "signed": [f"<{kind}>$int" for kind in ("signed char", "short", "int", "long", "Py_ssize_t")],
    "narrow": ["<int>$int", "<unsigned int>$int"],
    "operand": ["$int", "$int", "$literal"],
    "int_c": ["($int $op $operand)"] * 8 + ["($int $div $denominator)"] * 4 + ["(<$type>$int)"] * 3 + [
        "($literal $op $int)", "($int << <int>($int & 15))", "(<long>($int $shift ($int & 15)))", "($int >> 3)",
        "(-$int)", "(~$int)", "($signed if $bool else $signed)", "($int + <bint>$bool)", "(<$type>$bool)",
        "whole($float)", "plain($int)", "plain($int, $operand)", "plain($int, b=$operand, c=$int)", "lenient($int)",
        "lenient($int, $bool)", "(<int>colour)", "(<long>$int + colour)", "both[0]", "pair($int, $float)[0]",
        "make($int, $float).n", "(pointer - 1)[$int & 1]", "min($signed, $signed)", "max($signed, -7)",
        "($signed and $signed)", "($signed or $signed)", "max(<size_t>$int, <unsigned short>$int)",
        "(<$type>sizeof($type))", "($int ** 2)", "twice(<int>$int)", "twice(<long>$int)", "turned(inner).n",
        "($narrow $div $divisor $sign $narrow)", "(($narrow + 1) $div $denominator * $narrow)"],
    "int": ["strict($int)", "one.get()", "one.get($int)", "two.get()", "one.plus(two).n", "(<$type>len(text[$bound:]))",
            "(<$type>data[$around])", "(<int>ord(text[$around]))", "(<long>($object & 1023))", "abs(<int>$int)",
            "abs(<long>$int)", "(<$type>int($int & 127))", "guarded($int)", "($small).n", "(<int>letter)"],
    "factor": ["$float", "$float", "$fraction", "$int"],
    "float_c": ["($float $sign $factor)"] * 5 + [
        "($float / $fraction)", "($float / $float)", "($float $realdiv $fraction + 0.0)",
        "($float $realdiv (<short>$int | 1) + 0.0)", "(-$float)", "(<$real>$int)", "(<$real>$float)", "fabs($float)",
        "sqrt(fabs($float))", "($float if $bool else $float)", "both[1]", "min($float, $float)", "max($float, $float)",
        "($int * $fraction)", "(<double>$int / $divisor)"],
    "float": ["scaled($float)", "scaled($float, $int)", "one.weigh($float)", "two.weigh($factor)", "abs($float)",
              "(<double>$object)", "float($int)"],
    "bool_c": ["($int $compare $operand)"] * 4 + [
        "($float $compare $factor)", "($int $compare $int $compare $operand)", "($fraction < $float <= $factor)",
        "(not $bool)", "(not $int)", "($bool and $bool)", "($bool or $bool)", "($bool & $bool)", "($bool ^ $bool)",
        "($int in (1, 2, 7))", "($int not in (0, 3))", "(colour == BLUE)", "(not $float)"],
    "bool": ["($object $compare $int)", "($int $compare $object $compare $int)", "($float $compare $object)",
             "($int in numbers)", "($int in table)", "isinstance(one, Derived)", "(text[$around] in 'a€3')",
             "text.startswith('ab', $few)", "(data[$bound:$bound] == b'')", "bool($object)", "(one is not two)",
             "(near is far)", "(letter in text)", "(letter < 'c')", "letter.isdigit()", "(z == <int>$int)"],
    "object": ["($object $op $operand)", "($int $op $object)", "($object $div $divisor)", "($int $div ($object | 1))",
               "numbers[$around]", "row[$around]", "table[$at]", "table.get($int, 4)", "(<object>$int)", "(-$object)",
               "($object if $bool else $int)", "($int or $object)", "one.half", "max($object, $int)",
               "sum([$int * <object>step for step in range(3)])", "divmod($object, $divisor)[1]",
               "text.find('c', $few)", "($object << ($int & 63))", "($object >> ($int & 63))"],
    "any": ["$int"] * 5 + ["$float"] * 2 + [
        "$bool", "$object", "$int or $int", "$int if $bool else $int",
        "($int, $float, $bool)", "$object * $float", "$object / $divisor", "f'{$int}:{$int:5d}'",
        "f'{$int:x} {$int:03} {$float:.2f} {$bool}'", "'%d %s' % ($int, $int)", "text[$bound:$bound]",
        "numbers[$bound:$bound]", "data[$bound:$bound]", "row[$bound:]", "text[$around]", "pair($int, $float)",
        "make($int, $float)", "[cell for cell in array[1:3]]", "text * ($int & 3)", "str($int)", "$quotient",
        "letter", "text + letter", "(<bytes>(<char *>data))", "(<char *>data)[1:3]", "divmod($signed, 7)"],
    "simple_c": ["$Int = $operand"] * 3 + ["$Int $op= $operand"] * 3 + [
        "$Int $div= $denominator", "$Int >>= $int & 7", "$Int <<= $int & 7", "$Float = $factor",
        "$Float $sign= $factor", "flag = $bool", "i0, i1 = $int, $int", "i2, i3 = i3, i2", "i4 = i5 = $int",
        "bump(&array[$at], $int)", "bump(pointer, $int)", "both = pair($int, $float)", "i0, f0 = both",
        "inner = record.inner", "record.inner = make($int, $float)", "pointer = &array[1 + ($int & 1)]",
        "colour = RED if $bool else BLUE", "inner, record.inner = record.inner, inner", "inner = turned(inner)",
        "inner = Inner(n=$int, x=$float)", "array[0], array[1] = array[1], array[0]", "both = (both[0] + $int, $float)",
        "z = z * 1j + <short>$int", "z -= z.conjugate() * 2", "pointer[0], i0 = i0, pointer[0]"],
    "simple": ["log.append($any)"] * 14 + [
        "thing = $object", "thing $op= $int", "$Int = $object & 127", "$Int = $object", "$Float = $object",
        "numbers[$around] = $int", "numbers.append($int)", "numbers.insert($few, $int)", "table[$int] = $int",
        "numbers[$around] += $int", "one = one.plus(two)", "one = two", "two = <Derived?>one", "one.inner = inner",
        "inner = {'n': $int & 63, 'x': $float}", "array = [$int, $int, 1, 2]", "i1, f1 = $int, $float",
        "text = text[1:] + text[0]", "both = (<object>both)", "near = $small", "near = $small", "far = $small",
        "near, far = far, $small", "near.absorb($small)", "far = near.either($small, $bool)", "far = near = $small",
        "near = far if $bool else $small", "letter = text[$around]", "loose = <long>$int; log.append(loose)",
        "del table[$at]", "thing = numbers.pop($few); numbers.append(1)", "if $bool and $bool: RETURN",
        "assert $bool or $bool"],
    # Each line is followed by a block. `#` is a loop's own variable, and `@` is a new one.
    "compound_c": ["if $bool:"] * 3 + [
        "if $bool:\nelse:", "if $int:\nelif $bool:\nelse:", "if i0 == 1 or i0 == 2:\nelif i0 == 3:\nelse:",
        "for # in range($few):", "for # in range($few, $few):\nelse:", "for # in range($few, -2, -1):",
        "for # in range(-1, $few, 2):", "for # in reversed(range(b & 3)):", "for # in reversed(range($stepped)):",
        "for # from 0 <= # < $few:", "for # in array[:3]:", "for # from 5 > # >= $few by 2:"],
    "compound": ["try:\nfinally:", "try:\nexcept (ArithmeticError, LookupError):", "with nogil:",
                 "try:\nexcept Exception:\nelse:\nfinally:", "for thing in row:", "for # in data[:1]:",
                 "for #, thing in enumerate(row):", "for #, letter in enumerate(text):",
                 "for # in range($few, $few, (<int>$int & 2) - 1):"],
}
LEAVES = {"int": "$Int", "float": "$Float", "bool": "flag", "object": "thing", "at": "1", "around": "-1", "few": "2",
          "bound": "1"}
# Without and with `cdivision`, under which Cython miscounts an empty range that is reversed and has a step.
DIVISIONS = {
    False: {"denominator": ["$divisor", "$int", "($int | 1)"], "quotient": ["$int / $int", "$int / $divisor"],
            "realdiv": ["%"], "stepped": ["a & 3, b & 7, 3"]},
    True: {"denominator": ["$divisor", "(($int & 63) + 1)", "(-2 - <int>($int & 7))"], "quotient": ["$int"],
           "realdiv": ["%", "//"], "stepped": ["a & 3, 9, 3"]},
}


def indented(lines):
    return [f"    {line}" for line in lines]


class Filler:
    def __init__(self, random, tables, leaves=None):
        self.random, self.tables, self.leaves = random, tables, leaves or {}
        self.has_gil = True

    def pick(self, name):
        return self.random.choice(self.tables.get(f"{name}_c", []) + (
            self.tables.get(name, []) if self.has_gil or f"{name}_c" not in self.tables else []))

    def fill(self, template, depth=2):
        def filled(hole):
            if hole[1] not in self.leaves:
                return self.fill(self.pick(hole[1]), depth)
            is_leaf = depth <= 0 or self.random.random() < 0.2
            return self.fill(self.leaves[hole[1]] if is_leaf else self.pick(hole[1]), depth - 1)

        return re.sub(r"\$([A-Za-z]+)", filled, template)


class Writer(Filler):
    def __init__(self, random):
        self.cdivision, self.is_generator = random.random() < 0.3, random.random() < 0.15
        super().__init__(random, TABLES | DIVISIONS[self.cdivision], LEAVES)
        self.counters = []

    def block(self, count, levels, in_loop):
        return [line for _ in range(count) for line in self.statement(levels, in_loop)]

    def statement(self, levels, in_loop):
        roll = self.random.random()
        if roll < 0.1 and in_loop:
            return [self.fill(f"if $bool: {self.random.choice(['break', 'continue'])}", 1)]
        if roll < 0.2 and self.is_generator and self.has_gil:
            return [self.fill("yield $any")]
        if roll < 0.7 or not levels:
            return [self.fill("$simple")]
        template, lines, had_gil = self.pick("compound"), [], self.has_gil
        if "#" in template:
            self.counters.append(f"k{len(self.counters)}")
            template = template.replace("#", counter := self.counters[-1])
        for head in template.split("\n"):
            lines.append(self.fill(head, 1))
            self.has_gil = had_gil and "nogil" not in head
            if head.startswith("for") and "thing in row" not in head:
                lines.append(self.fill(f"    $Int += {counter}", 0))
            lines += indented(self.block(self.random.randint(1, 2), levels - 1, in_loop or head.startswith("for")))
        self.has_gil = had_gil
        return lines

    def function(self, name):
        body = self.block(self.random.randint(3, 6), 2, False)
        words = set(re.findall(r"(?<![.\w])\w+", "\n".join(body)))
        used = [each for each in VARIABLES if each in words or (each == "array" and "pointer" in words)]
        shown = ", ".join([*(SHOWN.get(each, each) for each in used), *self.counters, "shared"])
        body = [line.replace("RETURN", "return" if self.is_generator else f"return [{shown}]") for line in body]
        lines = ["global shared", *(self.fill(f"cdef {VARIABLES[each][0]} {each}") for each in used),
                 *(f"cdef {self.random.choice(['int', 'long', 'Py_ssize_t'])} {each} = 0" for each in self.counters),
                 "shared = 5", *(VARIABLES[each][1] for each in used), *body,
                 f"{'yield' if self.is_generator else 'return'} [{shown}]"]
        keyword = "cpdef" if not self.is_generator and self.random.random() < 0.3 else "def"
        head = self.fill(f"{keyword} {name}(list log, long long a, long b, $type c, double x, $real y, o):")
        return "\n".join(["@cython.cdivision(True)"] * self.cdivision + [head, *indented(lines)]) + "\n"


def scalar_arguments(random):
    def integer():
        edge = random.choice([-1, 1]) * 2 ** random.choice([7, 8, 15, 16, 31, 32, 53, 62]) + random.randint(-1, 1)
        return random.choice([random.randint(-9, 9), random.randint(0, 300), edge, random.getrandbits(64) - 2**63])

    def real():
        return random.choice([random.randint(-8, 8) / 2, random.uniform(-99, 99), random.uniform(-1, 1),
                              random.choice([1e300, -0.0, 1e-40, 2.0**31, float("inf"), float("nan")])])

    return [[], integer(), integer(), random.choice([random.randint(0, 127)] * 15 + [integer()]), real(), real(),
            random.choice([integer(), random.randint(-9, 9), random.randint(0, 99) << random.choice([0, 0, 70])])]
