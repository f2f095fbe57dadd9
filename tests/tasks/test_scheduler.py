"""A bounded stress test of the scheduler under ThreadSanitizer."""

import os
import platform
import subprocess
import sysconfig
from pathlib import Path

import autoc

RUNTIME = Path(autoc.__file__).parent / "runtime"


def stress(folder, *flags):
    program = folder / "stress"
    subprocess.run([*os.environ.get("CC", "cc").split(), "-O1", "-g", "-fsanitize=thread", *flags, f"-I{RUNTIME}",
                    f"-I{sysconfig.get_path('include')}", Path(__file__).with_name("stress.c"), "-o", program],
                   check=True)
    # The sanitizer's memory layout does not suit the widest address randomisation of newer kernels.
    return subprocess.run(["setarch", platform.machine(), "-R", program], capture_output=True, text=True, timeout=120,
                          env=os.environ | {"TSAN_OPTIONS": "halt_on_error=1"})


def test_no_race_and_no_lost_task(tmp_path):
    done = stress(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    thefts, stops = map(int, done.stdout.split())
    assert thefts > 0 and stops == 240


def test_weaker_orderings_would_be_caught(tmp_path):
    done = stress(tmp_path, "-w", "-D__ATOMIC_SEQ_CST=__ATOMIC_RELAXED")
    assert "ThreadSanitizer: data race" in done.stderr
