"""Forks of nogil C calls. Each case asserts what must hold with any number of threads."""

from array import array

from libc.math cimport sqrt

from autoc import fork, future, sync

cdef extern from *:
    void __atomic_thread_fence(int) nogil

ctypedef fused number:
    int
    double


cdef long fib(int n) noexcept nogil:
    if n < 2:
        return n
    a = fork(lambda: fib(n - 1))
    cdef long b = fib(n - 2)
    sync()
    return a.get() + b


cdef void fill(long[:] items, long first, long bad=-1) nogil:
    cdef Py_ssize_t half = items.shape[0] // 2
    if half:
        fork(lambda: fill(items[:half], first, bad))
        fork(lambda: fill(items[half:], first + half, bad))
    elif bad >= 0 and first % 10 == bad:
        raise ValueError(first)
    else:
        items[0] = first


cdef number twice(number value) noexcept nogil:
    return value + value


cdef int checked(int value) except -1 nogil:
    if value < 0:
        raise KeyError(value)
    return value


cdef void store(long *place, long value) noexcept nogil:
    place[0] = value


cdef int fails_too(int value) except -1 nogil:
    fork(lambda: checked(value))
    raise IndexError


cdef long with_gil(long value):
    return value + 1


cdef class Scale:
    cdef long factor

    cdef long apply(self, long value) noexcept nogil:
        return self.factor * value


def raised(call):
    try:
        call()
    except Exception as error:
        return error


def case_recursion():
    assert fib(25) == 75025
    assert fork(lambda: fib(20)).get() == 6765 == future(lambda: fib(20)).get()


def case_memoryviews():
    items = array("l", [0] * 100)
    cdef long[:] view = items
    fork(lambda: fill(view[50:], 50))
    fork(lambda: fill(view[:50], 0))
    view = None
    sync()
    assert items.tolist() == list(range(100))
    items.append(0)  # nothing holds the buffer any more


def case_the_first_exception_comes_after_all_the_work():
    items = array("l", [0] * 100)
    assert raised(fork(lambda: fill(items, 0, 7)).get).args == (7,)
    assert items.tolist() == [0 if index % 10 == 7 else index for index in range(100)]
    error = raised(lambda: fails_too(-2))
    assert error.args == (-2,) and isinstance(error.__context__, IndexError)
    assert isinstance(raised(lambda: fails_too(2)), IndexError)
    assert raised(fork(lambda: checked(-3)).get).args == (-3,)


def case_a_nogil_block_is_a_scope():
    cdef long places[3000]
    cdef int index
    with nogil:
        for index in range(3000):
            fork(lambda: store(&places[index], index))
        root = fork(lambda: sqrt(index + 26.0))
        doubled = fork(lambda: twice(1.5))
        in_place = fork(lambda: fib(5) + 1)
    assert list(places) == list(range(3000)) and (root.get(), doubled.get(), in_place.get()) == (55.0, 3.0, 6)


def case_c_variables_are_copied_and_their_memory_is_shared():
    cdef long places[4]
    cdef long single = 0
    cdef int index
    cdef Scale scale = Scale()
    scale.factor = 3
    readers, scaled = [], []
    for index in range(4):
        fork(lambda: store(&places[index], index + 1))
        readers.append(fork(lambda: lambda: index))
        scaled.append(fork(lambda: scale.apply(index)))
    fork(lambda: store(&single, 7))
    scale = None
    assert fork(lambda: with_gil(index)).get() == 4
    sync()
    assert (list(places), single) == ([1, 2, 3, 4], 7)
    assert [each.get()() for each in readers] == [0, 1, 2, 3] and [each.get() for each in scaled] == [0, 3, 6, 9]


cdef int meet(signed char[:] flags, int own) except -1 nogil:
    flags[own] = 1
    while not flags[1 - own]:
        __atomic_thread_fence(5)
    return own


def meet_within(signed char[:] flags):
    with nogil:
        other = fork(lambda: meet(flags, 0))
        meet(flags, 1)
    return 1 + other.get()


def meet_from_python():
    flags = array("b", [0, 0])
    return [task.get() for task in [fork(lambda: meet(flags, own)) for own in range(2)]]


cdef void spin(signed char[:] flags, int depth) nogil:
    if depth:
        fork(lambda: spin(flags, depth - 1))
        spin(flags, depth - 1)
    flags[0] = 1
    while True:
        __atomic_thread_fence(5)


def spin_within(signed char[:] flags):
    with nogil:
        spin(flags, 3)


def spin_from_python(flags):
    for _ in range(8):
        fork(lambda: spin(flags, 1))
