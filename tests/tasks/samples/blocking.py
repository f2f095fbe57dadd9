"""Tasks that block. Each case asserts what must hold in every mode, as .py and as .pyx."""
# ruff: noqa: B023

import contextvars
import os
import signal
import threading

import autoc
from autoc import Mutex, fork, future, sync

LABEL = contextvars.ContextVar("label")


def nap(log, name, naps):
    for _ in range(naps):
        autoc.sleep(0)
    log.append(name)
    return name


def case_a_task_that_sleeps_lets_the_others_run():
    log = []
    for naps in (5, 3, 0):
        fork(lambda: (autoc.sleep(0) if naps else None, nap(log, naps, naps)))
    log.append("parent")
    sync()
    assert log[0] == 0 and log.index(3) < log.index(5) and log.index("parent") < log.index(5)


def case_every_way_out_waits():
    log = []

    def run():
        fork(lambda: nap(log, "child", 3))
        raise KeyError

    try:
        run()
    except KeyError:
        assert log == ["child"]


def case_the_first_fork_to_fail_is_the_first_that_was_forked():
    try:
        fork(lambda: {}[nap([], "slow", 3)])
        fork(lambda: {}["quick"])
        sync()
    except KeyError as error:
        assert error.args == ("slow",)
    else:
        raise AssertionError


def case_a_server_holds_many_connections():
    count = 200

    def echo(connection):
        with connection:
            while data := connection.recv(100):
                connection.sendall(data)

    def serve(listener):
        for _ in range(count):
            connection, _ = listener.accept()
            fork(lambda: echo(connection))

    with autoc.socket.create_server(("127.0.0.1", 0), backlog=count) as listener:
        server = future(lambda: serve(listener))
        clients = [autoc.socket.create_connection(listener.getsockname()) for _ in range(count)]
        for number, client in reversed(list(enumerate(clients))):
            client.sendall(b"%d" % number)
            assert client.recv(100) == b"%d" % number
        clients[0].settimeout(0.01)
        assert isinstance(fork(lambda: attempt(clients[0].recv, 1)).get(), autoc.socket.timeout)
        for client in clients:
            client.close()
        server.get()


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except BaseException as error:
        return error


def case_a_mutex_is_held_across_blocking_and_threads():
    counter = Mutex([0])

    def add(box):
        seen = box[0]
        autoc.sleep(0.001)
        box[0] = seen + 1

    def add_ten():
        for _ in range(10):
            fork(lambda: counter.when(add))

    thread = threading.Thread(target=add_ten)
    thread.start()
    add_ten()
    thread.join()
    assert counter.when(list) == [20]


def case_a_task_has_its_parents_context():
    LABEL.set("parent")
    assert fork(lambda: nap([], LABEL.get(), 1)).get() == "parent"


def triangle(n: int) -> int:
    return n * (n + 1) // 2


def case_a_task_may_block_and_then_compute():
    tasks = [fork(lambda: triangle(nap([], number, number))) for number in range(5)]
    assert [task.get() for task in tasks] == [0, 1, 3, 6, 10]


def case_ctrl_c_cancels_the_children():
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def wait(log):
        try:
            autoc.sleep(1000)
        finally:
            log.append("cleaned up")

    def interrupt(is_direct):
        autoc.sleep(0.001)
        if is_direct:
            signal.raise_signal(signal.SIGINT)
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()

    def run(log, is_direct):
        fork(lambda: wait(log))
        fork(lambda: fork_and_wait(log))
        fork(lambda: interrupt(is_direct))
        autoc.sleep(1000)

    def fork_and_wait(log):
        fork(lambda: wait(log))

    for is_direct in (True, False):
        log = []
        assert type(attempt(run, log, is_direct)) is KeyboardInterrupt and log == ["cleaned up"] * 2
