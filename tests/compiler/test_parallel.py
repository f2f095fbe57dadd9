"""Parallel sections and the process around them: pure mode, forks, Ctrl-C, and threads that come and go."""

import os
import signal
import threading
from array import array

import pytest

SOURCE = """
import cython
from cython.cimports import openmp
from cython.cimports.posix.signal import kill
from cython.parallel import prange, threadid

def team(owners: cython.int[:]):
    i: cython.int
    for i in prange(len(owners), nogil=True, num_threads=len(owners)):
        owners[i] = threadid() + 10 * openmp.omp_get_num_threads()
    return list(owners)

def interrupted(process: cython.int, number: cython.int):
    i: cython.long
    total: cython.double = 0
    for i in prange(1 << 60, nogil=True, num_threads=2):
        if i == 1 << 59:
            kill(process, number)
        total += 1

def failing():
    i: cython.int
    for i in prange(4, nogil=True, num_threads=4):
        with cython.gil:
            raise KeyError(i)
"""


@pytest.fixture
def module(compiled):
    return compiled(SOURCE, suffix=".py", name="pure_parallel")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_goes_on_with_one_thread(module):
    assert module.team(array("i", [0, 0])) == [20, 21]
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        os._exit(sum(module.team(array("i", [0, 0]))))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 20


def test_ctrl_c_stops_every_thread(module):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread gets KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        module.interrupted(os.getpid(), signal.SIGINT)


def test_teams_of_short_lived_threads(module):
    caught = []

    def work():
        with pytest.raises(KeyError) as error:
            module.failing()
        caught.append((error.type, module.team(array("i", [0, 0]))))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert caught == [(KeyError, [20, 21])] * 4
