"""The same results in every mode, real parallelism, and what may happen to a process meanwhile."""

import json

import pytest

NATIVE = ["kernels", "kernels_pyx", "without_gil"]


@pytest.mark.parametrize("name, mode", [("scopes", "off"), ("scopes", "wait"), ("scopes_pyx", "wait")])
def test_scopes(run_cases, name, mode):
    assert len(run_cases(name, mode=mode)) == 11


def test_scopes_before_the_build_lands(run_cases, tmp_path):
    assert run_cases("scopes", mode="background", AUTOC_CACHE_DIR=str(tmp_path), CC="false")


@pytest.fixture(scope="module")
def as_bytecode(run_cases):
    return run_cases("kernels", mode="off")


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("name", NATIVE[:2])
def test_kernels_give_what_bytecode_gives(run_cases, as_bytecode, name, threads):
    assert run_cases(name, threads=threads) == as_bytecode
    assert "case_recursion (6765, 40, 10005)" in as_bytecode


@pytest.mark.parametrize("threads", [1, 4])
def test_nogil_calls(run_cases, threads):
    assert len(run_cases("without_gil", threads=threads)) == 5


def forks_of(python, file):
    python("-m", "autoc", "build", file)
    return json.loads(python("-m", "autoc", "status", "--json", file).stdout)["entries"][0]["forks"]


@pytest.mark.parametrize("file", ["kernels.py", "kernels_pyx.pyx"])
def test_every_fork_of_the_kernels_is_parallel(python, file):
    forks = forks_of(python, file)
    assert len(forks) > 20 and [fork for fork in forks if not fork["parallel"]] == []


def test_status_names_the_line_that_needs_the_gil(python, samples):
    lines = (samples / "without_gil.pyx").read_text().splitlines()
    assert {lines[fork["line"] - 1].strip(): fork["reason"].split(" ", 2)[2]
            for fork in forks_of(python, "without_gil.pyx") if not fork["parallel"]} == {
        "in_place = fork(lambda: fib(5) + 1)": "is not one call of a nogil C function",
        "readers.append(fork(lambda: lambda: index))":
            "declares 'index' as int, which is parallel only in a cdef nogil function",
        "assert fork(lambda: with_gil(index)).get() == 4": "calls a C function that is not declared nogil"}
    assert "the fork is not parallel: line " in python("-m", "autoc", "status", "without_gil.pyx").stdout


@pytest.mark.parametrize("name", NATIVE)
def test_two_forks_run_at_the_same_time(output, name):
    """Each waits for the other in a loop, so one after the other they would never end."""
    assert output(f"""
        import array, {name} as module
        print(module.meet_within(array.array("b", [0, 0])), module.meet_from_python())
        """, threads=2) == "1 [0, 1]"


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", NATIVE)
def test_ctrl_c_stops_every_task(output, name, threads):
    """The thread that sends it also shows that the GIL is free."""
    assert output(f"""
        import array, os, signal, threading, time, {name} as module
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def interrupt(flags):
            while not flags[0]:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        for spin in (module.spin_within, module.spin_from_python) * 10:
            flags = array.array("b", [0])
            threading.Thread(target=interrupt, args=[flags]).start()
            try:
                spin(flags)
            except KeyboardInterrupt:
                flags.append(0)  # no task holds it any more
                module.case_recursion()
                print("stopped", end=" ")
        """, threads=threads).split() == ["stopped"] * 20


def test_signal_handlers_run_during_a_kernel(output):
    assert output("""
        import array, signal, kernels
        flags = array.array("b", [0, 0])
        signal.signal(signal.SIGALRM, lambda *_: flags.__setitem__(1, 1))
        signal.setitimer(signal.ITIMER_REAL, 0.05)

        print(kernels.wait_for(flags))
        """) == "0"


def test_os_fork_with_jobs_pending(output):
    assert output("""
        import os, sys, warnings, kernels

        if (3, 13) < sys.version_info < (3, 13, 10) or sys.version_info[:3] == (3, 14, 0):
            warnings.simplefilter("ignore")  # CPython's gh-137109: it counts the threads that start again afterwards

        def divide():
            assert len(os.listdir("/proc/self/task")) == 3
            return os.fork()

        child, results = kernels.around(divide)
        results += [kernels.fib(20), len(os.listdir("/proc/self/task"))]
        if child:
            assert os.waitpid(child, 0)[1] == 0
        print(results)
        """).splitlines() == ["[832040, 832040, 832040, 832040, 6765, 3]"] * 2


def test_idle_workers_sleep(output):
    assert output("""
        import glob, threading, time, kernels
        kernels.fib(25)

        def states():
            return [open(path).read().rpartition(")")[2].split()[0] for path in glob.glob("/proc/self/task/*/stat")
                    if f"/task/{threading.get_native_id()}/" not in path]

        while states() != ["S", "S"]:
            time.sleep(0.01)
        print(states())
        """) == "['S', 'S']"


def test_many_threads_fork_at_once(output):
    assert output("""
        from concurrent.futures import ThreadPoolExecutor
        import kernels, without_gil
        cases = [kernels.case_recursion, kernels.case_ints_are_exact, kernels.case_exceptions,
                 without_gil.case_memoryviews, without_gil.case_the_first_exception_comes_after_all_the_work] * 6
        with ThreadPoolExecutor(5) as pool:
            print(list(pool.map(lambda case: case(), cases)) == [case() for case in cases])
        """) == "True"


@pytest.mark.parametrize("name", NATIVE[::2])
def test_exit_while_a_daemon_thread_is_forking(output, name):
    assert output(f"""
        import array, threading, time, {name} as module
        flags = array.array("b", [0])
        threading.Thread(target=module.spin_from_python, args=[flags], daemon=True).start()
        while not flags[0]:
            time.sleep(0.001)
        """) == ""


def test_a_bad_thread_count_is_refused(python):
    done = python("-c", "from autoc import fork", threads="many")
    assert "AUTOC_THREADS is 'many'; it must be a number from 1 to" in done.stderr
