"""Each `case_*` function in python/*.test gives compiled what it gives in CPython, and leaks nothing."""

import gc
import re
import sys
import traceback

import pytest
from data_files import HERE, verified_ir

import autoc

FILES = sorted((HERE / "python").glob("*.test"))


def outcome(function):
    try:
        return repr(function())
    except Exception as error:
        frames = [(frame.name, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)[1:]]
        return repr(error), repr(error.__cause__), repr(error.__context__), frames


def blocks_gained(function):
    counts = []
    for _ in range(4):
        for _ in range(40):
            outcome(function)
        gc.collect()
        # CPython's method cache keeps the names that C code looks up, which would look like a leak.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        counts.append(sys.getallocatedblocks())
    return min(after - before for before, after in zip(counts, counts[1:]))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # recording them would look like a leak
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_same_as_cpython(path, compiled):
    source = path.read_text(encoding="utf-8")
    assert verified_ir(source, cython=False)[1] == {}
    module = compiled(source, ".py", name=path.stem)
    reference = {"__name__": path.stem}
    exec(compile(source, module.__file__, "exec"), reference)
    names = re.findall(r"^def (case_\w+)", source, re.M)
    assert all(autoc.is_native(getattr(module, name)) for name in names)
    for _ in range(2):  # inline caches are empty the first time
        for name in names:
            assert outcome(getattr(module, name)) == outcome(reference[name]), name
    assert [name for name in names if blocks_gained(getattr(module, name)) >= 40] == []
