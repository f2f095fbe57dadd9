"""Each case asserts what must hold in every mode, as .py and as .pyx."""
# ruff: noqa: B023

import threading
import traceback
import weakref

import autoc
from autoc import Mutex, fork, future, sync
from autoc import fork as spawn


def fail(message):
    raise ValueError(message)


def raised(call):
    try:
        call()
    except BaseException as error:
        return error
    raise AssertionError("nothing was raised")


def case_a_lambda_sees_its_variables_as_they_were():
    readers = []
    for number in range(3):
        readers.append(fork(lambda: lambda: number))
    tasks = [spawn(lambda: lambda: item) for item in "ab"]
    number = 9
    sync()
    assert [task.get()() for task in readers + tasks] == [0, 1, 2, "a", "b"]


def case_a_named_function_shares_its_variables():
    count = 0

    def add():
        nonlocal count
        count += 1

    autoc.fork(add)
    autoc.fork(call=add)
    autoc.sync()
    assert count == 2


def case_an_unbound_variable_fails_only_if_it_is_read():
    def run(flag):
        if flag:
            late = 1
        return fork(lambda: late if flag else 0).get()

    assert (run(False), run(True)) == (0, 1)


def case_the_first_exception_is_raised_at_the_sync():
    log = []
    fork(lambda: fail("first"))
    second = fork(lambda: fail("second"))
    log.append("after")
    try:
        sync()
    except ValueError as error:
        log.append(str(error))
        assert traceback.extract_tb(error.__traceback__)[-1].line == "raise ValueError(message)"
    sync()
    assert log == ["after", "first"] and str(raised(second.get)) == "second"


def case_get_takes_the_exception_from_the_sync():
    def run():
        task = fork(lambda: fail("taken"))
        fork(lambda: fail("left"))
        assert str(raised(task.get)) == "taken"

    assert str(raised(run)) == "left"


def case_every_way_out_syncs():
    def returns():
        fork(lambda: fail("child"))
        return 1

    def raises():
        fork(lambda: fail("child"))
        raise KeyError("parent")

    def generates():
        fork(lambda: fail("child"))
        yield 1

    class Holder:
        def method(self):
            fork(lambda: fail(self.__secret))

        __secret = "child"

    started = generates()
    next(started)
    assert [str(raised(each)) for each in (returns, raises, started.close, Holder().method)] == ["child"] * 4
    assert isinstance(raised(raises).__context__, KeyError)


def case_a_callee_syncs_only_its_own_forks():
    def callee():
        fork(lambda: 1)
        sync()
        return "fine"

    def run(log):
        fork(lambda: fail("outer"))
        log.append(callee())

    log = []
    assert str(raised(lambda: run(log))) == "outer" and log == ["fine"]


def case_a_generator_expression_forks_into_its_function():
    def run():
        return list(fork(lambda: fail(str(each))) for each in range(2))  # noqa: C400

    def escapes():
        return (fork(lambda: each) for each in range(2))

    assert str(raised(run)) == "0" and [task.get() for task in escapes()] == [0, 1]


def case_failures_that_nobody_can_ask_for_are_not_kept():
    class Fault(Exception):
        pass

    made = []

    def child():
        raise remember(Fault())

    def remember(error):
        made.append(weakref.ref(error))
        return error

    def run():
        for _ in range(50):
            fork(child)
        __import__("gc").collect()
        made[:] = [each() is not None for each in made]

    raised(run)
    assert made == [True] + [False] * 49


def case_a_future_outlives_its_function():
    go = threading.Event()

    def begin():
        return [future(lambda: go.wait(60) and number) for number in range(3)], future(lambda: fail("later"))

    tasks, failing = begin()
    go.set()
    assert [task.get() for task in tasks] == [0, 1, 2] and str(raised(failing.get)) == "later"


def case_a_mutex_excludes_other_tasks():
    counter = Mutex([0])

    def add(box):
        seen = box[0]
        threading.Event().wait(0.001)
        box[0] = seen + 1
        return box[0]

    tasks = [future(lambda: counter.when(add)) for _ in range(20)]
    assert sorted(task.get() for task in tasks) == list(range(1, 21))
    assert isinstance(raised(lambda: counter.when(lambda box: counter.when(add))), RuntimeError)
    assert str(raised(lambda: counter.when(lambda box: fail("inside")))) == "inside" and counter.when(add) == 21
