"""Runs scripts in new processes, since the number of threads and the mode are settled once in each."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

SAMPLES = Path(__file__).parent / "samples"
PATIENCE = 180  # seconds after which something is stuck; never a measure of speed


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder with the samples, each .py also as a .pyx."""
    folder = tmp_path_factory.mktemp("samples")
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    for path in SAMPLES.glob("*.py"):
        shutil.copy(path, folder / f"{path.stem}_pyx.pyx")
    return folder


@pytest.fixture(scope="session")
def python(samples, module_cache):
    """python(*arguments, mode=, threads=) gives the finished process."""

    def run(*arguments, mode="wait", threads=3, **more):
        environment = os.environ | {"AUTOC_CACHE_DIR": module_cache, "AUTOC_MODE": mode, "AUTOC_THREADS": str(threads)}
        return subprocess.run([sys.executable, *map(str, arguments)], cwd=samples, env=environment | more, text=True,
                              capture_output=True, timeout=PATIENCE)

    return run


@pytest.fixture(scope="session")
def output(python):
    """output(script, **options) gives what a script prints after `install()`. It must end well, and in silence."""

    def run(script, **options):
        done = python("-c", f"import autoc; autoc.install()\n{dedent(script)}", **options)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture(scope="session")
def run_cases(output):
    """run_cases(module, **options) gives a line for each of its cases, with what that returns."""

    def run(name, **options):
        return output(f"""
            import {name} as module
            assert autoc.is_native(module) == {options.get("mode", "wait") == "wait"}
            for name, case in list(vars(module).items()):
                if name.startswith("case_"):
                    print(name, case())
            """, **options).splitlines()

    return run
