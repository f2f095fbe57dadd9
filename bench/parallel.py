#!/usr/bin/env python3
"""Wall time of a compute-bound prange kernel, beside the same loop with range. Needs an idle machine."""
import argparse
import functools
import importlib
import os
import sys
import timeit
from pathlib import Path

from harness import print_table

import autoc


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--size", type=int, default=1200, help="of the square, in points")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--min-ratio", type=float, default=0, help="fail if all threads gain less over range")
    options = parser.parse_args()

    autoc.install()
    sys.path.insert(0, str(Path(__file__).parent / "workloads" / "parallel"))
    kernel = importlib.import_module("mandelbrot")
    runs = {"range": functools.partial(kernel.serial, options.size)}
    runs |= {f"prange, num_threads={count}": functools.partial(kernel.parallel, options.size, count)
             for count in (1, options.threads)}
    if len({run() for run in runs.values()}) != 1:
        sys.exit("the results differ")
    times = {name: min(timeit.repeat(run, number=1, repeat=options.repeats)) for name, run in runs.items()}
    gains = [times["range"] / time for time in times.values()]
    print_table([["loop", "ms", "vs range"], *([name, f"{time * 1000:.1f}", f"{gain:.2f}x"]
                                               for (name, time), gain in zip(times.items(), gains, strict=True))])
    return int(gains[-1] < options.min_ratio)


if __name__ == "__main__":
    sys.exit(main())
