"""What `sys.monitoring` tools are told of traced functions, against the interpreter running the same text."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.version_info < (3, 13), reason="sys.monitoring has a C interface from 3.13 on")

SOURCE = """\
# cython: profile=True, linetrace=True
# distutils: define_macros=CYTHON_TRACE=1
def fail(n):
    raise ValueError(n)
def steps():
    yield 1
    yield 2
def run():
    generator = steps()
    next(generator)
    next(generator)
    try:
        generator.throw(KeyError)
    except KeyError:
        n = 3
    try:
        fail(n)
    except ValueError:
        return n
def again():
    try:
        fail(0)
    except ValueError:
        raise
"""
EVENTS = "PY_START", "PY_RESUME", "PY_THROW", "PY_RETURN", "PY_YIELD", "PY_UNWIND", "RAISE", "LINE"


def events_of(function, wanted):
    monitoring, seen = sys.monitoring, []

    def note(event, code, position, *rest):
        if code.co_name in ("fail", "steps", "run", "again"):
            assert event != "LINE" or position in [line for *_, line in code.co_lines()]
            seen.append((code.co_name, event, position if event == "LINE" else repr(rest)))

    monitoring.use_tool_id(3, "test")
    for event in wanted:
        monitoring.register_callback(3, getattr(monitoring.events, event), lambda *rest, name=event: note(name, *rest))
    monitoring.set_events(3, sum(getattr(monitoring.events, event) for event in wanted))
    try:
        function()
    except ValueError:
        pass
    finally:
        monitoring.set_events(3, 0)
        monitoring.free_tool_id(3)
    return seen


def test_events_are_the_interpreters(compiled):
    module, interpreted = compiled(SOURCE), {}
    exec(SOURCE, interpreted)
    for wanted in EVENTS, ["RAISE"]:
        assert events_of(module.run, wanted) == events_of(interpreted["run"], wanted)
    assert events_of(module.again, ["RERAISE"]) == [("again", "RERAISE", "(ValueError(0),)")]
