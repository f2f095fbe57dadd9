"""Scopes in each way that code can be loaded, blocking tasks, and futures as a process ends."""

import pytest

SCRIPT = """
from autoc import fork

def early(log):
    fork(lambda: 1 // 0)
    log.append("early")

import autoc; autoc.install()

class Late:
    def run(self, log):
        fork(lambda: 1 // 0)
        log.append("late")

log = []
for run in (early, Late().run):
    try:
        run(log)
    except ZeroDivisionError:
        log.append("raised")
print(*log, fork(lambda: 5).get())
"""


@pytest.mark.parametrize("mode", ["off", "wait"])
@pytest.mark.parametrize("launcher", [[], ["-m", "autoc", "run"]])
def test_the_running_script_has_scopes(python, tmp_path, mode, launcher):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = python(*launcher, tmp_path / "script.py", mode=mode)
    assert (done.stdout, done.stderr) == ("early raised late raised 5\n", "")


def test_without_the_hook_fork_makes_the_call(python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.replace("; autoc.install()", ""))
    assert python(tmp_path / "script.py").stdout == "raised raised 5\n"
    assert python("-c", "import kernels; print(kernels.fib(10))").stdout == "55\n"


def test_off_leaves_no_rewritten_bytecode_behind(output, python):
    output("import scopes", mode="off", PYTHONDONTWRITEBYTECODE="")
    assert python("-c", "import scopes; print(hasattr(scopes, '__tasks__'))").stdout == "False\n"


@pytest.mark.parametrize("name, mode", [("blocking", "off"), ("blocking", "wait"), ("blocking_pyx", "wait")])
def test_blocking(run_cases, name, mode):
    pytest.importorskip("gevent")
    assert len(run_cases(name, mode=mode)) == 8


def test_nothing_is_patched(output):
    pytest.importorskip("gevent")
    assert output("""
        import socket, time
        before = dict(vars(socket)), time.sleep
        from autoc import sleep
        import autoc.socket
        print((dict(vars(socket)), time.sleep) == before, [name for name in socket.__all__
                                                           if not hasattr(autoc.socket, name)])
        """) == "True []"


def test_the_extra_is_named_when_it_is_missing(python):
    done = python("-c", "import sys; sys.modules['gevent'] = None; from autoc import fork, socket")
    assert done.stderr.endswith("need gevent: pip install 'autoc[io]'\n")


@pytest.mark.parametrize("clock", ["time", "autoc"])
def test_exit_waits_for_futures_and_reports_lost_exceptions(python, tmp_path, clock):
    pytest.importorskip("gevent" if clock == "autoc" else clock)
    (tmp_path / "script.py").write_text(f"""
import autoc, time; autoc.install()

def begin():
    autoc.future(lambda: ({clock}.sleep(0.05), print("finished")))
    autoc.future(lambda: dict()["lost"])

begin()
""")
    done = python(tmp_path / "script.py", mode="off")
    assert (done.returncode, done.stdout) == (0, "finished\n") and "KeyError: 'lost'" in done.stderr
