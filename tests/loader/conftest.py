"""A throwaway project with its own cache, home and compiler log, driven through subprocesses.

The runtime is built once per test run. Each project's cache starts with links to it, unless the test asks for an
empty one by naming another AUTOC_CACHE_DIR.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest
from filelock import FileLock

from autoc_cache import LAYOUT

PATIENCE = 60  # seconds after which something is stuck; never a measure of speed
INSTALL = "import autoc; autoc.install()"

# Stands in for CC, and logs each compile and link. While `stall-link` or `stall-compile` exists, that step waits: a
# link with its output half written, a compile with its work done. While `fail` exists, each step fails with its text;
# while `die` does, each prints its text and is killed.
COMPILER = """\
#!/bin/sh
for arg; do
    [ "$previous" = -o ] && output=$arg
    [ "$arg" = -c ] && step=compile
    [ "$arg" = -shared ] && step=link
    previous=$arg
done
case $output in /proc/*) {real} "$@" || exit ;; esac  # one that was started early counts only if it gets a unit
echo "$step $(nice) $$ $*" >> "$TEST_TOOLS/log"
[ -e "$TEST_TOOLS/die" ] && cat "$TEST_TOOLS/die" && kill -9 $$
[ -e "$TEST_TOOLS/fail" ] && cat "$TEST_TOOLS/fail" && exit 1
if [ -e "$TEST_TOOLS/stall-$step" ]; then
    [ "$step" = link ] && printf '\\177ELF' > "$output"
    [ "$step" = compile ] && {real} "$@"
    echo $$ >> "$TEST_TOOLS/stalled"
    while [ -e "$TEST_TOOLS/stall-$step" ]; do sleep 0.02; done
    [ "$step" = compile ] && exit
fi
exec {real} "$@"
"""

# Defined in every script that `Project.start` runs.
HELPERS = f"""
def until(condition):
    import time
    deadline = time.monotonic() + {PATIENCE}
    while not condition():
        assert time.monotonic() < deadline, "stuck"
        time.sleep(0.01)
"""

SEED = """
def f(items, n: int, x: float):
    class Local:
        def __init__(self):
            self.value = [item for item in items if item]
    try:
        with open(str(n)) as file:
            return {1: f"{n}{x * 2}", 2: items[n] + len(items), 3: file.read(*items), 4: lambda: n}
    except KeyError:
        import os
        return os.sep, (n for n in range(n))
"""


class Project:
    def __init__(self, root, shared):
        self.root = root
        self.src, self.cache, self.tools = root / "src", root / "cache", root / "tools"
        self.store = self.cache / LAYOUT
        for folder in (self.src, self.tools, root / "home", root / "tmp"):
            folder.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AUTOC_", "XDG_"))}
        self.env = inherited | {
            "AUTOC_CACHE_DIR": str(self.cache),
            "CC": str(shared / "gcc"),
            "HOME": str(root / "home"),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(shared / "bytecode"),
            "PYTHONUTF8": "1",
            "TEST_TOOLS": str(self.tools),
            "TMPDIR": str(root / "tmp"),
        }
        self.started = []

    def write(self, name, content):
        """Write a source file. Text is dedented, bytes are kept as they are."""
        path = self.src / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def returns(self, name, expression, header=""):
        """Write a module whose f() returns an expression."""
        return self.write(name, f"{dedent(header)}\ndef f() -> object:\n    return {expression}\n".lstrip())

    def python(self, *arguments, cwd=".", popen=None, **env):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | (popen or {})
        process = subprocess.Popen([sys.executable, *arguments], cwd=self.src / cwd, env=self.env | env,
                                   encoding="utf-8", start_new_session=True, **options)
        self.started.append(process)
        return process

    def start(self, script, first=INSTALL, **where):
        return self.python("-c", f"{first}\n{HELPERS}\n{dedent(script)}", **where)

    def outcome(self, process):
        out, err = process.communicate(timeout=PATIENCE)
        return process.returncode, out, err

    def finish(self, process):
        """Wait for a clean and silent exit, and return what the process printed."""
        status, out, err = self.outcome(process)
        assert (status, err or "") == (0, ""), f"exit {status}\n{out}\n{err}"
        return out.strip()

    def run(self, script, first=INSTALL, **where):
        return self.finish(self.start(script, first, **where))

    def value(self, module="m", first=INSTALL, **where):
        """The result of `module.f()` in a new process, as printed."""
        return self.run(f"import {module}; print({module}.f())", first, **where)

    def import_error(self, module="m", first=INSTALL, **where):
        """The message of the CompileError that importing the module must raise."""
        return self.run(f"""
            try:
                import {module}
            except autoc.CompileError as error:
                print(error)
            else:
                raise SystemExit("the import succeeded")
            """, first, **where)

    def command(self, *arguments, **where):
        return self.finish(self.python("-m", "autoc", *arguments, **where))

    def status(self, *paths, **where):
        return json.loads(self.command("status", "--json", *paths, **where))

    def steps(self):
        """The C compiler's runs so far, each as [step, niceness, process id, arguments...]."""
        log = self.tools / "log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def builds(self):
        return len(self.steps())

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "stuck"
            time.sleep(0.01)

    def stalled(self):
        """The process ids of the compilers that have stalled."""
        file = self.tools / "stalled"
        return list(map(int, file.read_text().split())) if file.exists() else []

    @contextlib.contextmanager
    def stalling(self, step="link"):
        (self.tools / f"stall-{step}").touch()
        try:
            yield
        finally:
            (self.tools / f"stall-{step}").unlink(missing_ok=True)

    def is_running(self, process_id):
        try:
            return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    def kill(self, process):
        """End a process that this project started, and its children."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        for stream in filter(None, (process.stdout, process.stderr)):
            stream.close()


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """The folder that all test processes share: the stand-in compiler, and a cache with only the runtime in it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "loader"
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            (folder / "gcc").write_text(COMPILER.format(real=os.environ.get("CC", "cc")))
            (folder / "gcc").chmod(0o755)
            seed = Project(folder, folder)
            seed.write("first.pyx", SEED)
            seed.write("second.py", SEED)
            seed.python("-m", "autoc", "build").communicate(timeout=PATIENCE)
            seed.command("clean", ".")
            (folder / "ready").touch()
    return folder


@pytest.fixture
def project(tmp_path, shared):
    made = Project(tmp_path, shared)
    made.store.mkdir(parents=True)
    for section, copy in (("files", os.link), ("entries", shutil.copy), ("memos", shutil.copy)):
        shutil.copytree(shared / "cache" / LAYOUT / section, made.store / section, copy_function=copy)
    yield made
    for process in made.started:
        made.kill(process)
