"""The frames in the tracebacks of a .pyx are reused, which nobody must be able to tell."""

import traceback

import pytest

SOURCE = """
cdef int descend(int depth) except -1:
    if not depth:
        raise ValueError(depth)
    return descend(depth - 1)
def fail(depth):
    descend(depth)
"""


@pytest.fixture
def caught(compiled):
    fail = compiled(SOURCE, name="failing").fail

    def entries(depth):
        try:
            fail(depth)
        except ValueError as error:
            return list(traceback.walk_tb(error.__traceback__.tb_next))

    return entries


def test_live_tracebacks_share_no_frames(caught):
    for _ in range(3):
        both = caught(2) + caught(2)
        assert [line for _, line in both] == [7, 5, 5, 4] * 2
        assert len({frame for frame, _ in both}) == 8
        del both


def test_what_a_debugger_leaves_in_a_frame_is_not_seen_again(caught):
    caught(0)[0][0].f_locals["left"] = 1
    assert "left" not in caught(0)[0][0].f_locals
    caught(0)[0][0].f_trace = print
    assert caught(0)[0][0].f_trace is None
    caught(0)[0][0].clear()
    assert [(frame.f_code.co_name.rpartition(".")[2], line) for frame, line in caught(0)] == [
        ("fail", 7), ("descend", 4)]
