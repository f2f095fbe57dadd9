"""The fast paths of builtin types give what the interpreter gives, in both languages."""

import math
import random
import signal
import threading

import pytest
from data_files import HERE, verified_ir


@pytest.mark.parametrize("suffix", [".pyx", ".py"])
def test_same_as_the_interpreter(suffix, compiled):
    source = (HERE / "builtin_values.txt").read_text(encoding="utf-8")
    assert verified_ir(source, cython=suffix == ".pyx")[1] == {}
    module = compiled(source, suffix, name="builtin_values")
    reference = {"__name__": "builtin_values"}
    exec(source, reference)
    for name in [name for name in reference if name.startswith("case_")] * 2:  # pools are empty the first time
        assert getattr(module, name)() == reference[name](), name


INTERRUPTED = """
from libc.signal cimport SIGINT
cdef extern from "<signal.h>":
    int send "raise"(int)

def filling(list items):
    send(SIGINT)
    for i in range(1_000_000):
        items.append(None)

def copying_backwards(list items):
    cdef list source = [None] * 1_000_000
    send(SIGINT)
    for item in reversed(source):
        items.append(item)
"""


@pytest.mark.parametrize("name", ["filling", "copying_backwards"])
def test_ctrl_c_stops_a_loop_that_seldom_polls(name, compiled):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread gets KeyboardInterrupt")
    function, items = getattr(compiled(INTERRUPTED, name="seldom"), name), []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            function(items)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(items) <= 65536


def test_remainders_of_floats_have_the_bits_of_cpythons(compiled):
    module = compiled("def divide(double a, double b):\n    return a // b, a % b\n")
    draw = random.Random(1)
    edges = [5e-324, 2.2e-308, 0.1, 1.0, 3.0, 2.0**52, 2.0**53, 1.7e308, math.inf, math.nan]
    pairs = [(a, b) for a in [0.0, *edges] for b in edges]
    for _ in range(5000):
        b = math.ldexp(draw.random() + 0.5, draw.choice([-1070, -1030, -3, 0, 900]))
        multiple = b * draw.getrandbits(draw.randrange(56))
        pairs += [(a, b) for a in (multiple, math.nextafter(multiple, 0), multiple + b * draw.random())]
    for a, b in ((x * a, y * b) for a, b in pairs for x in (1, -1) for y in (1, -1)):
        assert repr(module.divide(a, b)) == repr((a // b, a % b)), (a, b)
