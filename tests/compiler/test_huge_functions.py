"""A function that is written in sections behaves like any other, whichever section a jump or an exception starts in."""

import textwrap

import pytest
from test_sizes import translate

STEP = """
try:
    found.append([count, 60 // (count - {0})])
    if count == -{0}: continue
    yield str(count) + 'a'
finally:
    found.append({0})
"""
SOURCE = "def steps(counts: list, found: list):\n  for count in counts:\n" + textwrap.indent(
    "".join(map(STEP.format, range(1, 29))), "    ")


def outcome(steps, counts):
    found = []
    try:
        found.extend(steps(counts, found))
    except ZeroDivisionError as error:
        return found, error.__traceback__.tb_next.tb_lineno
    return found


@pytest.mark.parametrize("suffix", [".pyx", ".py"])
def test_sections(compiled, suffix):
    assert "".join(translate(SOURCE, suffix == ".pyx").units).count("__label__") > 3
    module, interpreted = compiled(SOURCE, suffix), {}
    exec(SOURCE, interpreted)
    for counts in ([], [0, 100], [-1, -14, -28], [1], [0, 15], [28]):
        assert outcome(module.steps, counts) == outcome(interpreted["steps"], counts)


PARALLEL = """
from cython.parallel import prange

def last_label(int count):
    cdef int i
    label = None
    for i in prange(count, nogil=True, num_threads=1):
        with gil:
""" + "".join(f"            if i != {step}: label = str(i + {step})\n" for step in range(250)) + "    return label\n"


def test_sections_of_a_parallel_loop_reach_shared_objects(compiled):
    assert "__label__" in "".join(translate(PARALLEL, True).units)
    assert compiled(PARALLEL).last_label(3) == "251"
