"""How instances of extension types are made and destroyed."""

import gc
import sys
import weakref

import pytest

SOURCE = """
    cimport cython

    log = []

    cdef class Base:
        cdef public object held
        cdef public double number
        cdef object __weakref__
        def __cinit__(self):
            log.append(("Base", self.held, self.number, self.name()))
        def __dealloc__(self):
            log.append("~Base")
        cdef str name(self):
            return "base"

    cdef class Derived(Base):
        cdef dict __dict__
        def __cinit__(self, value, *, fail=False):
            log.append(("Derived", value, self.name()))
            if fail:
                raise KeyError(value)
        def __init__(self, value, **ignored):
            self.held = value
        def __dealloc__(self):
            log.append(("~Derived", self.held))
        cdef str name(self):
            return "derived"

    cdef class Node:
        cdef public Node next
        cdef public long count
        def __init__(self, Node next=None):
            self.next = next

    cdef class Noisy:
        def __dealloc__(self):
            raise ValueError("noisy")

    cdef class Phoenix:
        cdef public object held
        def __del__(self):
            log.append(self)

    @cython.final
    cdef class Flat:
        cdef str text

    cdef class Stack(list):
        cdef public object label

    cdef class Failure(Exception):
        cdef public int code

    class Mixin:
        def greet(self):
            return "hello"

    cdef class Mixed(Node, Mixin):
        cdef dict __dict__
"""


@pytest.fixture
def m(compiled):
    return compiled(SOURCE, name="lifetime")


def test_constructors_run_base_first_and_destructors_base_last(m):
    m.Derived(5)
    assert m.log == [("Base", None, 0.0, "base"), ("Derived", 5, "derived"), ("~Derived", 5), "~Base"]


def test_failed_construction_destroys_the_instance(m):
    with pytest.raises(KeyError):
        m.Derived(1, fail=True)
    assert m.log[-2:] == [("~Derived", None), "~Base"]


def test_new_skips_init(m):
    assert m.Derived.__new__(m.Derived, 3).held is None
    with pytest.raises(TypeError):
        object.__new__(m.Derived)


def test_reused_memory_starts_clean(m):
    node = m.Node(m.Node())
    node.count = 7
    del node
    assert [(node.next, node.count) for node in (m.Node.__new__(m.Node), m.Node())] == [(None, 0)] * 2


@pytest.mark.parametrize("subclassed", [False, True])
def test_cycles_are_collected(m, subclassed):
    cls = type("Sub", (m.Derived,), {}) if subclassed else m.Derived
    before = sys.getrefcount(cls)
    instance = cls(1)
    instance.held = instance.extra = instance
    reference = weakref.ref(instance)
    del instance
    gc.collect()
    assert reference() is None
    assert m.log[-1] == "~Base"
    assert sys.getrefcount(cls) == before


def test_a_long_chain_does_not_overflow_the_stack(m):
    before, head = sys.getrefcount(m.Node), None
    for _ in range(500_000):
        head = m.Node(head)
    del head
    after = sys.getrefcount(m.Node)
    assert after == before


def test_an_error_in_dealloc_is_unraisable_and_keeps_the_pending_one(m, monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: seen.append(report.exc_type))
    with pytest.raises(ZeroDivisionError):
        print(m.Noisy(), 1 / 0)
    assert seen == [ValueError]


def test_del_can_resurrect(m):
    m.Phoenix().held = 3
    assert m.log.pop().held == 3
    assert m.log == []


def test_types_are_sealed(m):
    with pytest.raises(TypeError):
        m.Node.extra = 1
    with pytest.raises(TypeError):
        type("Sub", (m.Flat,), {})
    assert not gc.is_tracked(m.Flat())
    assert (m.Node.__module__, m.Node.__qualname__) == ("lifetime", "Node")


def test_builtin_and_python_bases(m):
    stack = m.Stack([1, 2])
    assert (stack, stack.label) == ([1, 2], None)
    with pytest.raises(m.Failure, match="why") as caught:
        raise m.Failure("why")
    assert caught.value.code == 0
    assert m.Mixed(m.Node()).greet() == "hello"


def test_instances_of_a_static_subclass_leave_its_count_alone(compiled):
    module = compiled("""
        cdef extern from *:
            '''
            static PyTypeObject heir = {PyVarObject_HEAD_INIT(NULL, 0) "Heir"};
            static PyObject *static_heir(PyObject *base) {
                PyTypeObject *type = heir.tp_base = (PyTypeObject *)base;
                type->tp_flags &= ~Py_TPFLAGS_HEAPTYPE; /* as Cython gets past CPython's check */
                int status = PyType_Ready(&heir);
                type->tp_flags |= Py_TPFLAGS_HEAPTYPE;
                return status < 0 ? NULL : Py_NewRef(&heir);
            }
            '''
            object static_heir(object)
        cdef class Base:
            cdef object held
        Heir = static_heir(Base)
        """)
    before = sys.getrefcount(module.Heir)
    for _ in range(3):
        module.Heir()
    after = sys.getrefcount(module.Heir)
    assert after == before
