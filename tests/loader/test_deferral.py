"""A typed module that another import brings in is built once it is used, or the program has run for a while."""

import pytest

# Only the program's end, a glance at its stack or a question can then start a build.
PATIENT = "from autoc.hook import deferral; deferral.GLANCES = float('inf')"
BLIND = "from autoc.hook import deferral; deferral.GLANCE_SECONDS = 10_000"
LANDED = "until(lambda: autoc.hook.upgrade_of(vars(package.used)).handle)"  # asks without releasing


@pytest.fixture
def package(project):
    project.write("package/__init__.py", "from . import used, unused")
    project.write("package/used.py", """
        def f(n: int) -> int:
            return n + 1
        def call(function):
            return function()
        class Table:
            items = [n * n for n in range(50)]
        """)
    project.returns("package/unused.py", 2)
    return project


def built(project):
    return sorted(entry["module"] for entry in project.status()["entries"])


def test_short_program_builds_only_what_it_used(package):
    assert package.run(f"{BLIND}; import package; print(sum(map(package.used.f, range(20))))") == "210"
    package.until(lambda: built(package))
    assert built(package) == ["package.used"]
    assert package.run("import package; print(autoc.is_native(package.used.f))") == "True"


def test_importing_alone_starts_no_worker(package):
    check = "import sys; sys.addaudithook(lambda event, _: event == 'os.posix_spawn' and print('a worker'))"
    assert package.run(f"{check}; {PATIENT}; import package") == ""
    assert package.run(f"{check}; {PATIENT}; import package.used") == ""  # its package has imported it
    assert package.run(f"{check}; {BLIND}; import package; autoc.is_native(package.used)") == "a worker"


def test_module_that_time_is_spent_in_turns_native(package):
    package.run(f"{PATIENT}; import package; package.used.call(lambda: {LANDED})")
    assert built(package) == ["package.used"]


def test_watcher_does_not_call_a_mock_of_sleep(package):
    mocked = "import time; calls = []; wait, time.sleep = time.sleep, calls.append"
    assert package.run(f"{mocked}; {PATIENT}; import package; wait(0.2); print(len(calls))") == "0"


@pytest.mark.parametrize("look", ["deferral._glance", "upgrade._find_functions"])
def test_looking_holds_nothing_when_another_thread_could_run(package, look):
    assert package.run(f"""
        {BLIND}
        import _thread, gc, package, sys, threading
        upgrade = autoc.hook.upgrade_of(vars(package.used))
        upgrade.idle_references = 0  # so that it searches the whole heap
        def trace(frame, event, argument):
            counts.append((sys.getrefcount(young), sys.getrefcount(running)))
            return trace
        def program():
            global running
            running = sys._getframe()
            ready.release()
            done.acquire()
        counts, young, ready, done = [], [], _thread.allocate_lock(), _thread.allocate_lock()
        ready.acquire(), done.acquire()
        threading.Thread(target=program).start()
        ready.acquire()
        sys.settrace(trace)
        {look}()
        sys.settrace(None)
        done.release()
        print(len(counts) > 9, len(set(counts)), gc.isenabled())
        """) == "True 1 True"


def test_build_that_was_put_off_meets_no_patch_of_os(package):
    assert package.run(f"""
        from unittest import mock
        {PATIENT}
        import os, package
        names = dict.fromkeys("access close getcwd pipe posix_spawn read stat waitpid write".split(), mock.DEFAULT)
        with mock.patch.multiple(os, **names) as mocks, mock.patch.dict(os.environ, CC="false", clear=True):
            package.used.call(lambda: {LANDED})
        print([name for name, each in mocks.items() if each.called])
        """) == "[]"


def test_helper_threads_import_nothing(package):
    assert package.run(f"""
        import package, sys, time
        before = set(sys.modules)
        {LANDED}
        print(set(sys.modules) - before)
        """) == "set()"


@pytest.mark.parametrize("start", ["import package", "import package; autoc.is_native(package.used)"])
def test_helper_threads_take_no_signal_that_the_program_waits_for(package, start):
    with package.stalling():
        assert package.run(f"""
            import os, signal, time
            {start}
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
            os.kill(os.getpid(), signal.SIGTERM)
            print(signal.sigwait([signal.SIGTERM]).name)
            """) == "SIGTERM"


def test_looking_leaves_the_collector_off(package):
    script = f"{BLIND}; import gc; gc.disable(); import package; deferral._glance(); print(gc.isenabled())"
    assert package.run(script) == "False"


def test_asking_starts_the_build(package):
    package.run(f"{BLIND}; import package; until(lambda: autoc.is_native(package.used.f))")
    assert built(package) == ["package.used"]


def test_long_program_builds_everything(package):
    package.run(f"import package; {LANDED}")
    package.until(lambda: built(package) == ["package.unused", "package.used"])


def test_forked_child_turns_native(package):
    assert package.run(f"""
        {BLIND}
        import os, package
        if not os.fork():
            {LANDED}
            os._exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """, PYTHONWARNINGS="ignore::DeprecationWarning") == "7"


def test_bytecode_is_kept_until_the_source_changes(package):
    script = f"{BLIND}; import package, sys; print(package.unused.f(), 'autoc.compiler.tasks' in sys.modules)"
    assert [package.run(script), package.run(script)] == ["2 True", "2 False"]
    package.returns("package/unused.py", 3)
    assert package.run(script) == "3 True"
