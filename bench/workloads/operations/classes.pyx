"""Extension types and Python classes. Instances are held as plain objects, so that operations go through the type."""
import copy
import pickle

cdef class Point:
    cdef public double x, y

    def __init__(self, double x, double y):
        self.x = x
        self.y = y

    def __add__(self, Point other):
        return Point(self.x + other.x, self.y + other.y)

    def __mul__(self, double factor):
        return self.x * factor

    def __rmul__(self, double factor):
        return self.y * factor

    def __abs__(self):
        return self.x

    def __eq__(self, other):
        return isinstance(other, Point) and self.x == (<Point>other).x

    def __lt__(self, Point other):
        return self.x < other.x

    def __hash__(self):
        return <long>self.x

    def __repr__(self):
        return "point"

    def __bool__(self):
        return self.x != 0

    def __call__(self, value):
        return value

    @property
    def width(self):
        return self.x

    @width.setter
    def width(self, double value):
        self.x = value

    def plain(self):
        return self.y

    cpdef double overridable(self):
        return self.y

    @staticmethod
    def static(value):
        return value

    @classmethod
    def of_class(cls, value):
        return value

cdef class Factor:
    def __mul__(self, double factor):
        return factor

    def __rmul__(self, double factor):
        return -factor

cdef class Node:
    cdef public object value
    cdef public Node following

    def __cinit__(self, value=None, Node following=None):
        self.value = value
        self.following = following

cdef class Countdown:
    cdef Py_ssize_t left

    def __init__(self, Py_ssize_t left):
        self.left = left

    def __iter__(self):
        return self

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left

    def __len__(self):
        return self.left

    def __getitem__(self, Py_ssize_t index):
        return index + self.left

    def __setitem__(self, Py_ssize_t index, Py_ssize_t value):
        self.left = value

    def __contains__(self, item):
        return item is None

cdef class Proxy:
    def __getattr__(self, name):
        return name

class Labelled(Point):
    pass

class Plain:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return self.x

    def __len__(self):
        return 3

    @property
    def width(self):
        return self.x

    def plain(self):
        return self.y

class Derived(Plain):
    def plain(self):
        return super().plain()

def opaque(value):
    return value

def op_create_by_name(int n):
    for _ in range(n):
        r = opaque(Point(1.0, 2.0))
    return r.x

def op_create_by_variable(int n):
    kind = opaque(Point)
    for _ in range(n):
        r = kind(1.0, 2.0)
    return r.x

def op_create_with_keywords(int n):
    kind = opaque(Point)
    for _ in range(n):
        r = kind(y=1.0, x=2.0)
    return r.x

def op_create_with_new(int n):
    for _ in range(n):
        r = opaque(Node.__new__(Node))
    return r.value

def op_create_chain(int n, int size):
    for _ in range(n):
        r = None
        for i in range(size):
            r = Node(n, r)
    return r.value

def op_create_python_subclass(int n):
    for _ in range(n):
        r = Labelled(1.0, 2.0)
    return r.x

def op_create_python_class(int n):
    for _ in range(n):
        r = Plain(1.0, 2.0)
    return r.x

def op_copy_instance(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = copy.copy(p)
    return r.x

def op_pickle_instances(int n, int size):
    points = [Point(i, 2) for i in range(size)]
    for _ in range(n):
        r = pickle.loads(pickle.dumps(points))
    return r[-1].x

def op_field_get(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.x
    return r

def op_field_set(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        p.x = 3.0
    return p.x

def op_field_object(int n):
    p = opaque(Node(1))
    for _ in range(n):
        p.value = p.value
    return p.value

def op_property_get(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.width
    return r

def op_property_set(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        p.width = 3.0
    return p.x

def op_method_def(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.plain()
    return r

def op_method_bound(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.plain
    return r()

def op_method_static(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.static(1)
    return r

def op_method_of_class(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p.of_class(1)
    return r

def op_method_cpdef_of_subclass(int n):
    cdef Point p = Labelled(1, 2)
    cdef double r = 0
    for _ in range(n):
        r += p.overridable()
    return r

def op_slot_add(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p + p
    return r.x

def op_slot_multiply(int n):
    p = opaque(Factor())
    for _ in range(n):
        r = p * 2.0
    return r

def op_slot_reflected(int n):
    p = opaque(Factor())
    for _ in range(n):
        r = 2.0 * p
    return r

def op_slot_reflected_with_subclass(int n):
    p, unused = opaque(Point(1, 2)), Labelled(1, 2)
    for _ in range(n):
        r = 2.0 * p
    return r

def op_slot_abs(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = abs(p)
    return r

def op_slot_equal(int n):
    p, q = opaque(Point(1, 2)), opaque(Point(1, 2))
    for _ in range(n):
        r = p == q
    return r

def op_slot_unequal(int n):
    p, q = opaque(Point(1, 2)), opaque(Point(1, 2))
    for _ in range(n):
        r = p != q
    return r

def op_slot_hash(int n):
    cdef Py_hash_t r = 0
    p = opaque(Point(1000, 2))
    for _ in range(n):
        r = hash(p)
    return r

def op_slot_repr(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = repr(p)
    return r

def op_slot_bool(int n):
    cdef bint r = 0
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = not p
    return r

def op_slot_call(int n):
    p = opaque(Point(1, 2))
    for _ in range(n):
        r = p(1)
    return r

def op_slot_len(int n):
    cdef Py_ssize_t r = 0
    p = opaque(Countdown(1000))
    for _ in range(n):
        r = len(p)
    return r

def op_slot_getitem(int n):
    p = opaque(Countdown(1000))
    for _ in range(n):
        r = p[1]
    return r

def op_slot_setitem(int n):
    p = opaque(Countdown(1000))
    for _ in range(n):
        p[1] = 2
    return len(p)

def op_slot_contains(int n):
    cdef bint r = 0
    p = opaque(Countdown(1000))
    for _ in range(n):
        r = None in p
    return r

def op_slot_getattr(int n):
    p = opaque(Proxy())
    for _ in range(n):
        r = p.anything
    return r

def op_slot_next(int n, int size):
    for _ in range(n):
        for r in opaque(Countdown(size)):
            pass
    return r

def op_slot_sorting(int n, int size):
    points = [Point(i * 7919 % 1009, 2) for i in range(size)]
    for _ in range(n):
        r = sorted(points)
    return r[-1].x

def op_subclass_slot(int n):
    p = Labelled(1, 2)
    for _ in range(n):
        r = p * 2.0
    return r

def op_subclass_property(int n):
    p = Labelled(1, 2)
    for _ in range(n):
        r = p.width
    return r

def op_subclass_hash(int n):
    cdef Py_hash_t r = 0
    p = Labelled(1, 2)
    for _ in range(n):
        r = hash(p)
    return r

def op_type_test(int n):
    cdef bint r = 0
    p = Labelled(1, 2)
    for _ in range(n):
        r = isinstance(opaque(p), Point)
    return r

def op_python_attribute(int n):
    p = Plain(1, 2)
    for _ in range(n):
        p.x = p.y
    return p.x

def op_python_method(int n):
    p = Plain(1, 2)
    for _ in range(n):
        r = p.plain()
    return r

def op_python_property(int n):
    p = Plain(1, 2)
    for _ in range(n):
        r = p.width
    return r

def op_python_operator(int n):
    p = Plain(1, 2)
    for _ in range(n):
        r = p + p
    return r

def op_python_len(int n):
    p = Plain(1, 2)
    for _ in range(n):
        r = len(p)
    return r

def op_python_super(int n):
    p = Derived(1, 2)
    for _ in range(n):
        r = p.plain()
    return r

def op_class_statement(int n):
    for _ in range(n):
        class Local:
            def get(self):
                return 1
    return Local().get()
