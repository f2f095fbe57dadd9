"""The examples of each case in pyx/*.test, repeated: memory and reference counts must come to rest."""

import contextlib
import doctest
import gc
import io
import sys

import pytest
from data_files import cases, files_of

ROUNDS, TRIES = 10, 30
COMMON_OBJECTS = [None, True, False, NotImplemented, (), "", b"", *range(-1, 4)]


def run(examples, namespace, rounds):
    """Each round starts from the module's own names. What examples print or raise is test_pyx_behaviour's concern."""
    for _ in range(rounds):
        names = dict(namespace)
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for code in examples:
                with contextlib.suppress(BaseException):
                    exec(code, names)
        names.clear()


@pytest.fixture(autouse=True)
def find_the_pools(compiled):
    """Pools of dead objects fill slowly, which would look like a leak."""
    global drain_pools
    drain_pools = compiled('cdef extern from *:\n    void ac_convert_drain()\ndef drain(): ac_convert_drain()\n',
                           name="pools").drain


def usage(watched):
    gc.collect()
    drain_pools()
    gc.collect()  # again, for the free lists of CPython that draining filled
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return [sys.getallocatedblocks(), *map(sys.getrefcount, watched)]


def drift(examples, namespace, rounds):
    """What changes with every round, try after try. A cache or free list fills up; a leak does not."""
    watched = [*COMMON_OBJECTS, *namespace.values()]
    drifting = set(range(len(watched) + 1))
    for _ in range(TRIES):
        before = usage(watched)
        run(examples, namespace, rounds)
        drifting &= {i for i, (old, new) in enumerate(zip(before, usage(watched), strict=True))
                     if abs(new - old) >= ROUNDS}
        if not drifting:
            break
    return [f"references to {watched[i - 1]!r:.60}" if i else "allocated blocks" for i in sorted(drifting)]


def first_leak(sources, namespace, rounds=ROUNDS):
    examples = [compile(source, "<example>", "exec") for source in sources]
    gc.freeze()  # or each collection walks the whole test run
    try:
        run(examples, namespace, rounds)
        if not drift(examples, namespace, rounds):
            return None
        return next(((source, found) for count, source in enumerate(sources, 1)
                     if (found := drift(examples[:count], namespace, rounds))), None)
    finally:
        gc.unfreeze()


@pytest.mark.parametrize("case", cases("pyx"))
def test_examples_do_not_leak(case, compiled, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", lambda unraisable: None)  # pytest's keeps them
    module = compiled(case["source"], name="m", files=files_of(case))
    sources = [example.source for example in doctest.DocTestParser().get_examples(case["out"])]
    rounds = 2 if "RecursionError" in case["out"] else ROUNDS  # slow, and a leak in a frame shows at once
    assert first_leak(sources, vars(module), rounds) is None


def test_a_leak_is_found(compiled):
    module = compiled("""
        cdef extern from "Python.h":
            void Py_INCREF(object)
        def leak(x):
            Py_INCREF(x)
    """)
    assert first_leak(["1", "leak(leak)", "2"], vars(module))[0] == "leak(leak)"
    if sys.getallocatedblocks():  # zero when Python's own allocator is off
        assert first_leak(["leak([])"], vars(module)) == ("leak([])", ["allocated blocks"])
