"""Imports the modules beside this file through autoc, and times them against the interpreter."""

import os
import runpy
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import interpreted

import autoc

HERE = Path(__file__).parent
MODULES = ("sieve", "division", "running", "wrapped", "checksum", "bounce")
TIME_AN_IMPORT = """
import sys, time
start = time.perf_counter()
import autoc; autoc.install(wait=True)
__import__(sys.argv[1])
print(time.perf_counter() - start)
"""


def import_time(name):
    """In a new process."""
    return float(subprocess.check_output([sys.executable, "-c", TIME_AN_IMPORT, name], cwd=HERE))


def compare(title, native, plain, argument):
    if not autoc.is_native(native) or native(argument) != plain(argument):
        sys.exit(f"{title}: the compiled function is not native, or gives another answer")
    slow, fast = (min(timeit.repeat(lambda f=f: f(argument), number=1, repeat=3)) for f in (plain, native))
    print(f"{title:34}{slow * 1e3:9.1f} ms{fast * 1e3:9.1f} ms{slow / fast:9.1f}x")


def main():
    print(f"{'Import, with an empty cache':34}{'cold':>12}{'warm':>12}")
    for name in MODULES:
        source = next(HERE.glob(f"{name}.py*")).name
        print(f"{source:34}{import_time(name) * 1e3:9.0f} ms{import_time(name) * 1e3:9.1f} ms", flush=True)
    print("(A cold import also builds the parts of autoc's runtime that it is the first to need.)\n")

    autoc.install(wait=True)
    import bounce
    import checksum
    import division
    import running
    import sieve
    import wrapped

    numbers = " ".join(map(str, range(1_000_000))).encode()
    print(f"{'Run':34}{'interpreted':>12}{'autoc':>12}{'speed-up':>10}")
    compare("Prime sieve (.pyx)", sieve.count_primes, interpreted.count_primes, 3_000_000)
    compare("Trial division, untyped (.pyx)", division.untyped, interpreted.smallest_factor, 4_000_000_000_039)
    compare("Trial division, C types (.pyx)", division.typed, interpreted.smallest_factor, 4_000_000_000_039)
    compare("Extension type (.pyx)", running.variance_of_digits, interpreted.variance_of_digits, 1_000_000)
    compare("Wrapped strtol (.pyx)", wrapped.sum_of_numbers, interpreted.sum_of_numbers, numbers)
    compare("zlib from its header (.pyx)", checksum.crc32, interpreted.crc32, numbers[:1_000_000])
    compare("Bouncing balls (typed .py)", bounce.simulate, runpy.run_path(bounce.__file__)["simulate"], 10_000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["AUTOC_CACHE_DIR"] = cache
        main()
