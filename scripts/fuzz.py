#!/usr/bin/env python3
"""Look for miscompilations and compiler crashes with random programs, for as long as asked.

Each seed runs in a process of its own, so a crash or a hang is one more fault. The generators are those of the tests.
"""

import argparse
import importlib
import itertools
import multiprocessing
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import autoc
from autoc.build.toolchain import LANGUAGE_FLAGS, RUNTIME_FOLDER

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "compiler"))

PYTHON_HEADERS = sysconfig.get_path("include")
MUTANTS = 1000  # for each seed
PATIENCE = 900  # seconds after which a seed is stuck
CALL_PATIENCE = 20  # and the calls of one function


def built_by_autoc(source: str, path: Path) -> ModuleType:
    path.write_text(source)
    importlib.invalidate_caches()
    autoc.install(include=[path.stem], wait=True)
    try:
        return importlib.import_module(path.stem)
    finally:
        autoc.uninstall()


def python(seed: int, folder: Path) -> Counter[str]:
    from random_programs import random_module
    from test_differential import compare_many, interpreted

    source, signatures = random_module(random.Random(seed), 4)
    native = built_by_autoc(source, path := folder / "sample.py")
    assert any(autoc.is_native(getattr(native, name)) for name in signatures)  # dead code can keep one as bytecode
    return Counter(programs=1, cases=compare_many(native, interpreted(source, str(path)), signatures, seed, 600))


def built_by_cython(source: str, path: Path) -> ModuleType:
    path.write_text(source)
    is_cpp = source.startswith("# distutils: language = c++")
    compiling = ["g++" if is_cpp else "gcc", "-O0", "-w", "-fwrapv", "-shared", "-fPIC", "-I", PYTHON_HEADERS, "peer.c",
                 "-o", f"{path.stem}.so"]
    for command in [sys.executable, "-m", "cython", *["--cplus"] * is_cpp, path.name, "-o", "peer.c"], compiling:
        done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
        if done.returncode:
            sys.exit("\n".join(line for line in done.stderr.split("\n") if not line.startswith("warning")))
    importlib.invalidate_caches()
    return importlib.import_module(path.stem)


def apart(work: Callable[[], list[str]]) -> list[str] | None:
    """None if it crashes or hangs."""
    reading, writing = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: writing.send(work()))
    child.start()
    writing.close()
    try:
        return reading.recv() if reading.poll(CALL_PATIENCE) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def against_cython(source: str, samples: list, folder: Path) -> Counter[str]:
    from typed_modules import outcomes

    peer, ours = built_by_cython(source, folder / "peer.pyx"), built_by_autoc(source, folder / "sample.pyx")
    tally = Counter(programs=1, functions=len(samples))
    for sample in samples:
        expected, actual = (apart(partial(outcomes, module, sample)) for module in (peer, ours))
        if expected is None and actual is not None:  # as when it divides the least integer by -1
            tally["crashes-of-Cython"] += 1
            continue
        tally["cases"] += len(expected or ())
        if actual is None or actual != expected:
            tally["faults"] += 1
            pairs = [pair for pair in zip(expected or (), actual or ()) if pair[0] != pair[1]]
            right, wrong = pairs[0] if pairs else ("?", "a crash or a hang")
            print(f"{sample.source}Cython: {right}\nautoc:  {wrong}\n({len(pairs)} calls)\n", file=sys.stderr)
    return tally


def typed(seed: int, folder: Path) -> Counter[str]:
    from typed_modules import typed_module

    return against_cython(*typed_module(seed, *((60, 0) if seed % 2 else (0, 60))), folder)


def features(seed: int, folder: Path) -> Counter[str]:
    from typed_modules import feature_module

    chosen = (["aliases", "parallel", "checks", "strings", "edges"], 20) if seed % 2 else (["containers", "rows"], 30)
    return against_cython(*feature_module(seed, *chosen), folder)


def c_errors(units: list[str], language: str, folder: Path) -> str:
    command = ["gcc", *LANGUAGE_FLAGS[language], "-w", "-fopenmp", "-fmax-errors=1", "-I", PYTHON_HEADERS,
               "-iquote", str(folder), "-idirafter", RUNTIME_FOLDER]
    if not (header := folder / "autoc.h.gch" / language).exists():
        header.parent.mkdir(exist_ok=True)
        subprocess.run([*command, f"-x{language}-header", f"{RUNTIME_FOLDER}/autoc.h", "-o", header], check=True)
    return "".join(subprocess.run([*command, "-fsyntax-only", f"-x{language}", "-"], input=unit, capture_output=True,
                                  text=True).stderr for unit in units)


def mutants(seed: int, folder: Path) -> Counter[str]:
    """What `extern` blocks claim cannot be checked, so the C is compiled only if none has changed."""
    from mutations import CPP, extern_parts, mutant, programs, translated

    warnings.simplefilter("ignore", SyntaxWarning)
    originals, rng, tally = programs(), random.Random(f"mutants {seed}"), Counter(programs=MUTANTS)
    # gcc may refuse false claims about C code. An `extern` or a macro within a block is a claim about the module too.
    truthful = {is_cpp: {part for source, _ in originals if is_cpp or CPP not in source for part in extern_parts(source)
                         if part.count("extern") == 1 and "#define" not in part}
                for is_cpp in (False, True)}
    for _ in range(MUTANTS):
        texts = mutant(originals, rng)
        whole = "".join(f"[file {name}]\n{text}" for name, text in texts.items())
        try:
            units, fault = translated(texts), ""
        except Exception:
            units, fault = [], traceback.format_exc(limit=-3)
        tally["accepted"] += bool(units)
        if units and extern_parts(whole) <= truthful[CPP in whole] and not any(name.endswith(".h") for name in texts):
            tally["compiled"] += 1
            fault = c_errors(units, "c++" if CPP in whole else "c", folder)
        if fault:
            tally["faults"] += 1
            print(whole, fault, sep="", file=sys.stderr)
    return tally


def record(seed: int, folder: Path) -> Counter[str]:
    """Write down Cython's outcomes for the modules of test_typed_programs.py."""
    from typed_modules import RECORD, RECORDED, digest, outcomes

    lines = []
    for name, make in RECORDED.items():
        source, samples = make()
        peer = built_by_cython(source, folder / f"{name}.pyx")
        lines += [f"{sample.name} {digest(outcomes(peer, sample))}\n" for sample in samples]
    RECORD.write_text("".join(lines))
    return Counter(functions=len(lines))


KINDS = {kind.__name__: kind for kind in (python, typed, features, mutants, record)}


def campaign(kind: str, first_seed: int, minutes: float) -> int:
    start, tally = time.monotonic(), Counter[str]()
    for seed in itertools.count(first_seed):
        command = [sys.executable, __file__, kind, f"--seed={seed}"]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=PATIENCE)
            report, status, counts = done.stderr, done.returncode, done.stdout.split()
        except subprocess.TimeoutExpired:
            report, status, counts = "stuck", 1, []
        tally += Counter({name: int(count) for count, name in zip(counts[::2], counts[1::2])} or {"faults": 1})
        if status:
            print(f"{report}\nexit status {status}; reproduce with: {' '.join(command)} --keep FOLDER\n", flush=True)
        if time.monotonic() - start >= minutes * 60:
            break
    print(f"{kind} on Python {sys.version.split()[0]}, seeds {first_seed} to {seed}: "
          f"{(time.monotonic() - start) / 60:.1f} min wall, {sum(os.times()[:4]) / 60:.1f} min CPU,",
          ", ".join(f"{tally[name]} {name}" for name in dict.fromkeys([*tally, "faults"])))
    return tally["faults"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--seed", type=int, default=1000, help="the first")
    parser.add_argument("--minutes", type=float, help="go on to further seeds until this time is up")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where a single seed leaves its files")
    args = parser.parse_args()
    if args.minutes:
        return bool(campaign(args.kind, args.seed, args.minutes))
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (args.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        sys.path.insert(0, str(folder))
        tally = KINDS[args.kind](args.seed, folder)
    print(*(f"{count} {name}" for name, count in tally.items()))
    return bool(tally["faults"])


if __name__ == "__main__":
    sys.exit(main())
