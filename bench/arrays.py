"""Times loops that index NumPy arrays, compiled by autoc and by Numba, in one process. Needs numpy and numba."""

import argparse
import importlib
import os
import sys
import tempfile
import time
from pathlib import Path

import numba
import numpy as np
from harness import print_table

FOLDER = Path(__file__).parent / "workloads" / "arrays"


def timed(function, inputs, scale):
    arguments = inputs(np.random.default_rng(1), scale)
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def main():
    names = sorted(path.stem for path in FOLDER.glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    import autoc

    sys.path.insert(0, str(FOLDER))
    autoc.install(include=names, wait=True)
    rows = [["kernel", "Numba ms", "autoc ms", "autoc / Numba"]]
    for name in options.only or names:
        module, plain = importlib.import_module(name), {}
        exec((FOLDER / f"{name}.py").read_text(encoding="utf-8"), plain)
        assert autoc.is_native(module.kernel), name
        engines = numba.njit(plain["kernel"]), module.kernel
        expected = timed(plain["kernel"], plain["inputs"], 0.01)[1]
        for engine in engines:
            assert np.array_equal(timed(engine, plain["inputs"], 0.01)[1], expected), name
        rounds = [[timed(engine, plain["inputs"], options.scale)[0] for engine in engines]
                  for _ in range(options.repeats)]
        peer, own = map(min, zip(*rounds))
        rows.append([name, f"{peer * 1e3:.2f}", f"{own * 1e3:.2f}", f"{own / peer:.2f}"])
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("AUTOC_CACHE_DIR", cache)
        main()
