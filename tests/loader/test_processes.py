"""Many processes share one cache, any of them may die at any moment, and the disk may fail them."""

import os
import resource
import signal
import tempfile

import pytest

SOURCE = "def f(int n=6):\n    return n * 7\n"
USE = "import m; print(m.f())"


def test_racing_processes_share_one_build_even_of_the_runtime(project):
    project.write("m.pyx", SOURCE)
    racers = [project.start(USE, AUTOC_CACHE_DIR=str(project.root / "empty")) for _ in range(4)]
    assert [project.finish(racer) for racer in racers] == ["42"] * 4
    outputs = [os.path.basename(step[-1]) for step in project.steps()]
    assert len(outputs) == len(set(outputs)) and "module.so" in outputs


def test_half_written_library_is_never_loaded(project):
    project.write("m.pyx", SOURCE)
    with project.stalling():
        builder = project.start(USE)
        project.until(project.stalled)
        assert "no build" in project.import_error(AUTOC_MODE="prebuilt")
        latecomer = project.start(USE)
    assert project.finish(builder) == project.finish(latecomer) == "42"


@pytest.mark.parametrize("victim", ["importer", "worker", "linker", "Ctrl-C"])
def test_killed_build_leaves_no_lock_or_debris(project, victim):
    project.write("m.pyx", SOURCE)
    with project.stalling():
        importer = project.start(USE)
        project.until(project.stalled)
        linker = project.stalled()[0]
        if victim == "importer":
            importer.kill()
        elif victim == "worker":
            os.killpg(os.getpgid(linker), signal.SIGKILL)
        elif victim == "linker":
            os.kill(linker, signal.SIGKILL)
        else:
            importer.send_signal(signal.SIGINT)
        status, _, err = project.outcome(importer)
        project.until(lambda: not project.is_running(linker))
    expected = {"importer": "", "worker": "was killed", "linker": "linker failed", "Ctrl-C": "KeyboardInterrupt"}
    assert status != 0 and expected[victim] in err
    assert project.value() == "42"
    assert not list((project.store / "scratch").iterdir())


@pytest.mark.parametrize("name", ["m.pyx", "m.py"])
@pytest.mark.parametrize("room", [0, 3000])
def test_full_disk_fails_cleanly_and_the_next_run_repairs_it(project, name, room):
    project.returns(name, 42)
    full = {"popen": {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))},
            "AUTOC_MODE": "wait", "PYTHONDONTWRITEBYTECODE": "1"}
    if name == "m.py":
        assert project.value(**full) == "42"
    else:
        assert "\n" not in project.import_error(**full)
    assert project.run("import m; print(m.f(), autoc.is_native(m))", AUTOC_MODE="wait") == "42 True"
    assert not list(project.store.rglob("*.tmp"))


def damage(path, how):
    data = path.read_bytes()
    middle = len(data) // 2
    path.unlink()  # it may be a link to the runtime that all tests share
    if how != "deleted":
        path.write_bytes(data[:middle] if how == "truncated" else data[:middle] + b"\xa5" * 8 + data[middle + 8 :])


@pytest.mark.parametrize(("pattern", "how"), [
    ("files/*.so", "truncated"), ("files/*.so", "altered"), ("files/*.so", "deleted"), ("files/*.*", "altered"),
    ("files/*/libautoc-core-*", "altered"), ("memos/*", "truncated"), ("entries/*", "altered"),
])
def test_damage_is_noticed_and_repaired(project, pattern, how):
    project.write("m.pyx", SOURCE)
    seeded = set(project.store.glob("entries/*"))
    assert project.value() == "42"
    victims = set(project.store.glob(pattern)) - seeded
    assert victims
    for path in victims:
        damage(path, how)
    assert project.value() == "42"
    builds = project.builds()
    assert project.value() == "42"
    assert project.builds() == builds


@pytest.mark.parametrize("how", ["truncated", "altered"])
def test_damaged_precompiled_header_is_rebuilt(project, how):
    (header,) = project.store.glob("files/*/*.gch")
    damage(header, how)
    project.write("m.pyx", SOURCE)
    assert project.value() == "42"
    assert any(step[-1].endswith(".gch") for step in project.steps())


def test_clean_beside_a_running_build_and_a_running_module(project):
    project.write("m.pyx", SOURCE)
    project.returns("n.pyx", 1)
    with project.stalling():
        (project.tools / "stall-link").rename(project.tools / "later")
        user = project.start("""
            import os, n
            os.rename(os.environ["TEST_TOOLS"] + "/later", os.environ["TEST_TOOLS"] + "/stall-link")
            import m
            print(m.f(), n.f())
            """)
        project.until(project.stalled)
        project.command("clean")
    assert project.finish(user) == "42 1"
    assert project.value(AUTOC_MODE="prebuilt") == "42"


@pytest.mark.parametrize("afterwards", ["shutil.rmtree(folder + '-gone')", "os.rename(folder + '-gone', folder)"],
                         ids=["gone", "back"])
def test_runtime_that_vanishes_between_the_check_and_the_load(project, afterwards):
    project.write("m.pyx", SOURCE)
    assert project.value() == "42"
    assert project.run(f"""
        import glob, os, shutil
        from autoc import hook
        open_extension, misses = hook.open_extension, [1, 2, 3]

        def open_without_runtime(path):
            if not misses:
                return open_extension(path)
            folder = os.path.dirname(max(glob.glob(os.path.dirname(path) + "/*[0-9a-f]/libautoc-core*")))
            os.rename(folder, folder + "-gone")
            try:
                return open_extension(path)
            finally:
                {afterwards}
                for name in glob.glob(folder + "/*"):
                    os.utime(name)  # as if another process had built them again
                misses.pop()

        hook.open_extension = open_without_runtime
        import m
        print(m.f(), misses)
        """) == "42 []"


def test_program_that_ignores_its_children_and_shadows_the_standard_library(project):
    project.write("m.pyx", SOURCE)
    for name in ("subprocess", "filelock", "tokenize"):
        project.write(f"{name}.py", "raise SystemExit('the worker imported a module of the user')")
    assert project.run(f"import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); {USE}") == "42"


@pytest.mark.parametrize("method", ["spawn", "forkserver", "fork"])
def test_multiprocessing_workers_get_the_hook_even_if_main_does_not_install_it_again(project, method):
    project.write("m.pyx", SOURCE)
    project.write("main.py", f"""\
        import multiprocessing
        if __name__ == "__main__":
            import autoc; autoc.install()
            import m
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                print(pool.map_async(m.f, [1, 2, 3]).get(120), pool.apply(autoc.is_native, [m.f]))
        """)
    with tempfile.TemporaryDirectory() as short:  # the path of the fork server's socket has 107 bytes at most
        assert project.finish(project.python("main.py", TMPDIR=short)) == "[7, 14, 21] True"


def test_dask_cluster_runs_compiled_functions_from_one_build(project):
    pytest.importorskip("distributed")
    project.write("m.pyx", SOURCE)
    project.write("main.py", """\
        from distributed import Client, LocalCluster
        def task(n):
            import autoc, m
            return m.f(n), autoc.is_native(m.f)
        if __name__ == "__main__":
            import autoc; autoc.install()
            with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
                with Client(cluster) as client:
                    print(list(client.run(task, 1).values()))  # the workers race to build
                    import m
                    print(client.gather(client.map(m.f, [1, 2, 3])))
        """)
    _, out, err = project.outcome(project.python("main.py"))
    assert out.splitlines() == ["[(7, True), (7, True)]", "[7, 14, 21]"], err
    assert sum(step[-1].endswith("module.so") for step in project.steps()) == 1


@pytest.mark.parametrize("first", ["import joblib", "pass"])
def test_joblib_workers_get_the_hook(project, first):
    project.write("m.pyx", SOURCE)
    project.write("main.py", f"""\
        {first}
        import autoc; autoc.install()
        import joblib, m
        print(joblib.Parallel(2)(joblib.delayed(m.f)(n) for n in [1, 2, 3]))
        """)
    assert project.finish(project.python("main.py")) == "[7, 14, 21]"


def test_ctrl_c_stops_a_typed_loop(project):
    project.write("m.pyx", """\
        def f(long long n):
            cdef unsigned long long state = 1
            cdef long long i
            print("ready", flush=True)
            for i in range(n):
                state = (state ^ (state >> 7)) * 31 + i
            return state
        """)
    process = project.start("import m, signal; signal.signal(signal.SIGINT, signal.default_int_handler); m.f(2**62)")
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in project.outcome(process)[2]


@pytest.mark.parametrize("oddity", [
    pytest.param("import select; del select.poll", id="as eventlet patches it"),
    pytest.param("import os, sys; sys.path.insert(0, type('Path', (str,), {})(os.getcwd()))", id="a subclass of str"),
    pytest.param("import sys; sys.executable = ''", id="embedded"),
    pytest.param("import sys; sys.executable = '/usr/bin/false'", id="embedded in a known program"),
    pytest.param("import os; del os.environ['PATH']", id="no PATH"),
])
def test_builds_from_an_odd_process(project, oddity):
    project.returns("m.pyx", 1)
    project.returns("typed.py", 2)
    script = "import m, typed; until(lambda: autoc.is_native(typed.f)); print(m.f(), typed.f())"
    assert project.run(script, f"{oddity}; import autoc; autoc.install()") == "1 2"


def test_module_name_of_a_subclass_of_str(project):
    project.returns("m.pyx", 1)
    assert project.run("import enum; print(__import__(enum.StrEnum('Plugin', 'm').m).f())") == "1"


def test_files_that_take_the_numbers_of_our_pipes_are_left_alone(project):
    project.returns("m.py", 1)
    project.returns("later.py", 2)
    with project.stalling():
        assert project.run("""
            import m, os
            os.closerange(3, 100)
            files = [open(f"{number}.txt", "w+") for number in range(9)]
            import later
            os.unlink(os.environ["TEST_TOOLS"] + "/stall-link")
            until(lambda: len(os.listdir("/proc/self/task")) == 1)
            print({file.read() for file in files}, {os.path.getsize(file.name) for file in files}, m.f(), later.f())
            """) == "{''} {0} 1 2"


def test_timeout_of_the_programs_own_ends_a_wait_as_itself(project):
    project.returns("m.pyx", 1)
    with project.stalling():
        assert project.run("""
            import signal
            def expire(*_):
                raise TimeoutError("mine")
            signal.signal(signal.SIGALRM, expire)
            signal.alarm(1)
            try:
                import m
            except TimeoutError as error:
                print(error)
            """) == "mine"
