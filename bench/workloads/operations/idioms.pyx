"""Everyday idioms and less common features."""
import contextlib
import enum
import re
from collections import OrderedDict, defaultdict, deque, namedtuple

cimport cython
from cpython cimport array

import array

cpdef enum Colour:
    RED = 1
    GREEN = 2

class Mode(enum.Enum):
    ON = 1

Row = namedtuple("Row", "key value")
SETTINGS = {"depth": 3}

ctypedef fused real:
    int
    double

def doubled(real value):
    return value * 2

cpdef (int, double) split(double value):
    return <int>value, value - <int>value

@cython.dataclasses.dataclass
cdef class Record:
    key: cython.int
    label: str

cdef class Shape:
    cdef dict __dict__
    cdef object __weakref__
    cdef public str name
    cdef public list parts
    cdef public unsigned char flags

    def __init__(self, name="shape", *, parts=None):
        self.name = name
        self.parts = parts

    cdef double area(self):
        return 0

    cpdef describe(self, int detail=0):
        return self.name

    def __enter__(self):
        return self

    def __exit__(self, *details):
        return False

    def __iter__(self):
        yield from self.parts

    def __iadd__(self, other):
        return self

    def __str__(self):
        return self.name

    def __setattr__(self, name, value):
        self.flags = 1

    def configure(self, **options):
        return len(options)

cdef class Square(Shape):
    cdef double side

    def __init__(self, double side):
        super().__init__("square")
        self.side = side

    cdef double area(self):
        return self.side * self.side

    def __dealloc__(self):
        self.side = 0

cdef class Ring:
    def __len__(self):
        return 4

    def __getitem__(self, Py_ssize_t index):
        if index >= 4:
            raise IndexError(index)
        return index

cdef class Field:
    def __get__(self, instance, owner):
        return 1

    def __set__(self, instance, value):
        pass

cdef class Failure(Exception):
    cdef public int code

cdef class Stack(list):
    def top(self):
        return self[-1]

cdef class Ready:
    def __await__(self):
        return self

    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration(5)

class Slotted:
    __slots__ = "x", "y"
    field = Field()
    LIMIT = 10

    def __init__(self):
        self.x = self.y = 1

    @classmethod
    def make(cls):
        return cls()

def opaque(value):
    return value

def logged(function):
    def wrapper(*args, **options):
        return function(*args, **options)
    return wrapper

@logged
def decorated(a, b=1):
    return a

def many(a, b, c, d, e=1, f=2, g=3, h=4):
    return h

def checked(str text not None, list items, bytes data, bint flag):
    return text

def depth_of(tree):
    return 1 + max(depth_of(tree[0]), depth_of(tree[1])) if tree else 0

def walk(tree):
    if tree:
        yield from walk(tree[0])
        yield 1

@contextlib.contextmanager
def scope():
    yield 1

def catching():
    while True:
        try:
            yield 1
        except KeyError:
            pass

async def await_ready(int size):
    for _ in range(size):
        r = await Ready()
    return r

cdef int no_gil(int value) except? -1 nogil:
    return value & 7

def op_decorated_call(int n):
    for _ in range(n):
        r = decorated(1, b=2)
    return r

def op_many_keywords(int n):
    for _ in range(n):
        r = many(1, d=2, c=3, b=4, h=5, e=6)
    return r

def op_computed_keywords(int n):
    options = {"".join(["", name]): 1 for name in "abcd"}
    for _ in range(n):
        r = many(**options)
    return r

def op_checked_arguments(int n):
    items = []
    for _ in range(n):
        r = checked("a", items, b"b", 1)
    return r

def op_fused_dispatch(int n):
    f = opaque(doubled)
    for _ in range(n):
        r = f(2.5)
    return r

def op_ctuple_result(int n):
    f = opaque(split)
    for _ in range(n):
        r = f(2.5)
    return r

def op_enum_to_object(int n):
    cdef Colour colour = opaque(2)
    for _ in range(n):
        r = opaque(colour)
    return int(r)

def op_enum_member(int n):
    for _ in range(n):
        r = Mode.ON.value
    return r

def op_recursion_on_objects(int n, int size):
    tree = None
    for _ in range(min(size, 100)):
        tree = opaque((tree, None))
    for _ in range(n):
        r = depth_of(tree)
    return r

def op_recursive_generator(int n, int size):
    tree = None
    for _ in range(min(size, 100)):
        tree = opaque((tree, None))
    for _ in range(n):
        r = sum(walk(tree))
    return r

def op_generator_throw(int n):
    task = catching()
    next(task)
    for _ in range(n):
        r = task.throw(KeyError)
    return r

def op_generator_next_default(int n):
    for _ in range(n):
        r = next(walk(None), 0)
    return r

def op_generator_context(int n):
    for _ in range(n):
        with scope() as r:
            pass
    return r

def op_await_extension(int n, int size):
    for _ in range(n):
        try:
            await_ready(size).send(None)
        except StopIteration as stop:
            r = stop.value
    return r

def op_dataclass_create(int n):
    kind = opaque(Record)
    for _ in range(n):
        r = kind(1, "a")
    return r.key

def op_dataclass_equal(int n):
    a, b = opaque(Record(1, "a")), opaque(Record(1, "a"))
    for _ in range(n):
        r = a == b
    return r

def op_dataclass_repr(int n):
    a = opaque(Record(1, "a"))
    for _ in range(n):
        r = repr(a)
    return r

def op_create_with_super(int n):
    kind = opaque(Square)
    for _ in range(n):
        r = kind(2.0)
    return r.name

def op_create_with_dict(int n):
    for _ in range(n):
        r = opaque(Shape(parts=None))
    return r.name

def op_create_list_subclass(int n, int size):
    items = list(range(size))
    for _ in range(n):
        r = Stack(items).top()
    return r

def op_create_slotted(int n):
    for _ in range(n):
        r = Slotted.make()
    return r.x

def op_create_namedtuple(int n):
    for _ in range(n):
        r = Row(1, 2).value
    return r

def op_raise_extension(int n):
    for _ in range(n):
        try:
            raise Failure("failed")
        except Failure as error:
            r = error.code
    return r

def op_failed_conversion(int n):
    cdef int number
    value = opaque("text")
    for _ in range(n):
        try:
            number = value
        except TypeError:
            number = 0
    return number

def op_failed_assertion(int n):
    value = opaque(0)
    for _ in range(n):
        try:
            assert value, "no"
        except AssertionError as error:
            r = error.args
    return r

def op_cached_by_exception(int n):
    table = opaque({})
    for _ in range(n):
        try:
            r = table["key"]
        except KeyError:
            r = opaque(0)
    return r

def op_virtual_call(int n):
    cdef Shape shape = Square(2)
    cdef double r = 0
    for _ in range(n):
        r += shape.area()
    return r

def op_cpdef_with_dict(int n):
    cdef Shape shape = Square(2)
    for _ in range(n):
        r = shape.describe()
    return r

def op_cpdef_from_python(int n):
    shape = opaque(Square(2))
    for _ in range(n):
        r = shape.describe(detail=1)
    return r

def op_method_options(int n, int size):
    shape = opaque(Shape())
    options = {f"key{i}": i for i in range(size)}
    for _ in range(n):
        r = shape.configure(**options)
    return r

def op_with_extension(int n):
    shape = opaque(Shape())
    for _ in range(n):
        with shape:
            pass
    return n

def op_iterate_by_generator(int n, int size):
    shape = opaque(Shape(parts=list(range(size))))
    for _ in range(n):
        for r in shape:
            pass
    return r

def op_iterate_by_index(int n):
    ring = opaque(Ring())
    for _ in range(n):
        r = list(ring)
    return r

def op_slot_in_place(int n):
    shape = opaque(Shape())
    for _ in range(n):
        shape += 1
    return n

def op_slot_str(int n):
    shape = opaque(Shape())
    for _ in range(n):
        r = f"{shape}"
    return r

def op_slot_setattr(int n):
    shape = opaque(Shape())
    for _ in range(n):
        shape.anything = 1
    return shape.flags

def op_descriptor(int n):
    owner = Slotted()
    for _ in range(n):
        owner.field = owner.field
    return n

def op_class_attribute(int n):
    owner = Slotted()
    for _ in range(n):
        r = owner.LIMIT + Slotted.LIMIT
    return r

def op_attribute_by_name(int n):
    owner, name = Slotted(), opaque("x")
    for _ in range(n):
        setattr(owner, name, getattr(owner, name, None))
    return owner.x

def op_module_attribute(int n):
    for _ in range(n):
        r = re.IGNORECASE, SETTINGS["depth"]
    return r

def op_regex_match(int n, int size):
    pattern = re.compile("a+")
    text = "a" * size
    for _ in range(n):
        r = pattern.match(text).end()
    return r

def op_dotted_import(int n):
    for _ in range(n):
        import os.path
    return os.sep

def op_deque_rotate(int n, int size):
    queue = deque(range(size))
    for _ in range(n):
        queue.append(queue.popleft())
    return queue

def op_grouping(int n, int size):
    for _ in range(n):
        r = defaultdict(list)
        for i in range(size):
            r[i & 7].append(i)
    return r

def op_ordered_cache(int n, int size):
    table = OrderedDict.fromkeys(range(size))
    for _ in range(n):
        table.move_to_end(1)
        r = table.get(2)
    return r

def op_dict_merge(int n, int size):
    table = {str(i): i for i in range(size)}
    for _ in range(n):
        r = {**table, "more": 1}
    return r

def op_dict_pop_and_default(int n):
    cdef dict table = {}
    for _ in range(n):
        table.setdefault("key", 1)
        r = table.pop("key")
    return r

def op_dict_delete(int n):
    cdef dict table = {}
    for _ in range(n):
        table[n] = 1
        del table[n]
    return table

def op_set_operations(int n, int size):
    cdef set a = set(range(size)), b = set(range(1, size))
    for _ in range(n):
        r = a & b
        r.discard(1)
    return r

def op_membership_in_literal(int n):
    value = opaque("c")
    for _ in range(n):
        r = value in ("a", "b", "c") and value not in {"x", "y"}
    return r

def op_list_concatenate(int n, int size):
    items = list(range(size))
    for _ in range(n):
        r = [0, *items] + items
    return r

def op_list_fill(int n, int size):
    for _ in range(n):
        r = [None] * size
    return r

def op_list_edit(int n, int size):
    cdef list items = list(range(size))
    for _ in range(n):
        items.insert(1, None)
        del items[1]
        items[:2] = items[1::-1]
    return items

def op_list_reversed(int n, int size):
    cdef list items = list(range(size))
    for _ in range(n):
        for r in reversed(items):
            pass
    return r

def op_tuple_from_list(int n, int size):
    cdef list items = list(range(size))
    for _ in range(n):
        r = tuple(items)
    return r

def op_string_switch(int n):
    cdef str word = opaque("delta")
    for _ in range(n):
        r = 1 if word == "alpha" else 2 if word == "gamma" else 3 if word == "delta" else 4
    return r

def op_string_cleaning(int n, int size):
    cdef str text = " Word " * size
    for _ in range(n):
        r = text.strip().lower().replace("o", "0")
    return r

def op_string_indexing(int n, int size):
    cdef str text = "wörd€" * size
    cdef Py_ssize_t i
    for _ in range(n):
        for i in range(len(text)):
            r = text[i] == "€"
    return r

def op_wide_format(int n, int size):
    name = opaque("wörd€" * size)
    cdef int width = 4
    for _ in range(n):
        r = f"{name}:{width:>{width}}:{n & 1 == 2}"
    return r

def op_character_codes(int n):
    code = opaque(955)
    for _ in range(n):
        r = ord(chr(code))
    return r

def op_bytes_building(int n, int size):
    cdef bytes data = b"x" * size
    for _ in range(n):
        r = b"".join([data, data[1:], b"%d" % size])
    return r

def op_decode_pointer(int n, int size):
    cdef bytes data = b"x" * size
    cdef const char *start = data
    for _ in range(n):
        r = start[:size].decode("ascii")
    return r

def op_int_bytes(int n, int size):
    number = opaque(256) ** size - 1
    for _ in range(n):
        r = int.from_bytes(number.to_bytes(size, "little"), "little").bit_length()
    return r

def op_int_powers(int n):
    a = opaque(7)
    for _ in range(n):
        r = divmod(a ** 20, a), pow(a, 5, 13), -a // 2
    return r

def op_rounding(int n):
    x = opaque(2.675)
    for _ in range(n):
        r = round(x), round(x, 1), int(x), min(x, 3)
    return r

def op_complex_boxing(int n):
    cdef double complex z = opaque(1j)
    for _ in range(n):
        z = opaque(z * z)
    return z

def op_array_clone(int n, int size):
    cdef array.array template = array.array("i"), r
    for _ in range(n):
        r = array.clone(template, size, True)
    return r

def op_release_gil(int n):
    cdef int r = 0
    for _ in range(n):
        with nogil:
            r = no_gil(r + 1)
    return r

def op_read_locals(int n):
    a = 1
    for _ in range(n):
        r = len(locals())
    return r > 0
