"""Special methods, attributes and C methods of extension types."""

import pytest

SOURCE = """
    cimport cython

    cdef class Bag:
        cdef list items
        def __init__(self, *items):
            self.items = list(items)
        def __len__(self):
            return len(self.items)
        def __getitem__(self, Py_ssize_t i):
            return self.items[i]
        def __setitem__(self, i, value):
            self.items[i] = value
        def __contains__(self, item):
            return self.items.count(item)
        def __iter__(self):
            return iter(self.items)
        def __call__(self, a, b=2):
            return a, b
        def __add__(self, other):
            return "add" if isinstance(other, Bag) else NotImplemented
        def __mul__(self, other):
            return "mul"
        def __rmul__(self, other):
            return "rmul"
        def __pow__(self, other, modulus):
            return other, modulus
        def __eq__(self, other):
            return self.items == list(other)
        def __class_getitem__(cls, item):
            return cls, item
        @property
        def __name__(self):
            return "mine"

    cdef class Sack(Bag):
        def __len__(self):
            return 100 + super().__len__()
        def __radd__(self, other):
            return "radd"
        def __bool__(self):
            return len(self.items)

    @cython.total_ordering
    cdef class Rank:
        cdef readonly int value
        def __init__(self, value):
            self.value = value
        def __lt__(self, Rank other):
            return self.value < other.value
        def __eq__(self, Rank other):
            return self.value == other.value
        def __hash__(self):
            return self.value

    cdef class Rich:
        def __richcmp__(self, other, int op):
            return op

    @cython.c_api_binop_methods(True)
    cdef class Either:
        def __sub__(left, right):
            return isinstance(left, Either)

    cdef class Named:
        cdef object name
        def __set_name__(self, owner, name):
            self.name = name
        def __get__(self, instance, owner):
            return self.name, instance

    cdef class Record:
        cdef public list items
        cdef public unsigned char byte
        cdef public bint flag
        cdef public float ratio
        cdef public int pair[2]
        cdef readonly object fixed
        cdef int hidden
        label = Named()

    cdef class Bytes:
        cdef char data[4]
        cdef public int views
        def __getbuffer__(self, Py_buffer *view, int flags):
            view.buf, view.obj, view.len, view.itemsize, view.ndim = self.data, self, 4, 1, 1
            self.views += 1
        def __releasebuffer__(self, Py_buffer *view):
            self.views -= 1

    cdef class Shape:
        cdef int sides(self):
            return 0
        cpdef str name(self):
            return "shape"

    cdef class Square(Shape):
        cpdef int sides(self, int extra=0):
            return 4 + extra
        cpdef str name(self):
            return "square " + Shape.name(self)

    def describe(Shape shape):
        return shape.name(), shape.sides()
"""


@pytest.fixture
def m(compiled):
    return compiled(SOURCE, name="methods")


@pytest.mark.parametrize("subclassed", [False, True])
def test_container_methods(m, subclassed):
    bag = (type("Sub", (m.Bag,), {}) if subclassed else m.Bag)(*range(20))
    bag[0] = 5
    assert (len(bag), bag[-1], 5 in bag, 0 in bag, list(bag)[:2]) == (20, 19, True, False, [5, 1])
    assert bag(1) == bag(b=2, a=1) == (1, 2)


def test_overrides_replace_inherited_slots(m):
    assert (len(m.Sack(1)), m.Sack(7)[0], bool(m.Sack()), bool(m.Sack(1, 2))) == (101, 7, False, True)


def test_operators_follow_python(m):
    bag, plain = m.Bag(), type("Plain", (m.Bag,), {})()
    assert (bag + bag, bag + plain, plain + bag, bag + m.Sack(), 1 + m.Sack()) == ("add", "add", "add", "radd", "radd")
    assert (bag * plain, 2 * bag) == ("mul", "rmul")
    assert (bag ** 2, pow(bag, 2, 3)) == ((2, None), (2, 3))
    assert (m.Either() - 1, 1 - m.Either()) == (True, False)
    with pytest.raises(TypeError):
        1 + bag


def test_comparisons_and_hashes(m):
    assert m.Bag(1) == [1] and m.Bag(1) != [2]
    assert m.Bag.__hash__ is None
    assert m.Rank(1) < m.Rank(2) <= m.Rank(2) and m.Rank(3) > m.Rank(2)
    assert [hash(m.Rank(n)) for n in (5, -1)] == [5, -2]
    assert (m.Rich() < 1, m.Rich() >= 1) == (0, 5)


def test_names_that_types_treat_specially(m):
    assert m.Bag[int] == (m.Bag, int)
    assert (m.Bag.__name__, m.Bag().__name__) == ("Bag", "mine")
    assert m.Record.label == ("label", None)


def test_attributes_convert_and_check(m):
    record = m.Record()
    record.items, record.byte, record.flag, record.ratio, record.pair = [1], 255, "yes", 0.5, (1, 2)
    assert (record.items, record.byte, record.flag, record.ratio, record.pair) == ([1], 255, True, 0.5, [1, 2])
    del record.items
    assert record.items is record.fixed is None
    for name, value, error in [("items", (), TypeError), ("byte", 256, OverflowError), ("ratio", "1", TypeError),
                               ("fixed", 1, AttributeError), ("hidden", 1, AttributeError)]:
        with pytest.raises(error):
            setattr(record, name, value)


def test_buffers(m):
    data = m.Bytes()
    with memoryview(data) as view:
        view[1] = 7
        assert data.views == 1
    assert (bytes(data), data.views) == (b"\0\7\0\0", 0)


def test_c_methods_dispatch(m):
    class Python(m.Square):
        def sides(self, extra=0):
            return 9

    assert m.describe(m.Shape()) == ("shape", 0)
    assert m.describe(m.Square()) == ("square shape", 4)
    instance = Python()
    assert m.describe(instance) == ("square shape", 9)
    instance.name = lambda: "own"
    assert m.describe(instance) == ("own", 9)


@pytest.mark.parametrize("body, message", [
    ("def __new__(cls): pass", "use __cinit__"),
    ("def __dealloc__(self, extra): pass", "takes 1 parameters"),
    ("cdef __len__(self): pass", "with 'def'"),
    ("cdef public dict __dict__", "neither public"),
    ("cdef public int *pointer", "cannot be public")])
def test_faults(compiled, body, message):
    with pytest.raises(ImportError, match=message):
        compiled(f"cdef class A:\n    {body}\n")
