"""Which operations call a special method directly. pyx/special_methods.test checks what they then do."""

import pytest
from data_files import verified_ir

CLASS = """
cdef class {}:
    cdef long size
    def __len__(self): return self.size
    def __hash__(self): return self.size
    def __bool__(self): return self.size > 0
    def __contains__(self, item): return item is None
    def __eq__(self, other): return NotImplemented
    def __ior__(self, other): return self
    def __isub__(self, other): return NotImplemented
    def __setattr__(self, name, value): pass
    def __getitem__(self, key): return key
"""
GUESSED = ["len(a)", "hash(a)", "not a", "b in a", "a == b", "a != b", "if a == b: b()", "a |= b", "a.name = b"]


def is_direct(statement, parameter="a", loops=False, classes="A"):
    body = f"for _ in b:\n        {statement}" if loops else statement
    source = "".join(map(CLASS.format, classes)) + f"def f({parameter}, b):\n    {body}\n"
    functions, _ = verified_ir(source, True)
    return any("_class.sealed" in op.primitive.code for function in functions for op in function.ops()
               if hasattr(op, "primitive"))


@pytest.mark.parametrize("statement", GUESSED)
def test_a_plain_object_is_guessed_only_in_a_loop_and_among_few_classes(statement):
    assert is_direct(statement, loops=True, classes="AB")
    assert not is_direct(statement, loops=True, classes="ABC")
    assert not is_direct(statement)


@pytest.mark.parametrize("statement", [*GUESSED, "a[b]"])
def test_a_declared_class_needs_no_guess(statement):
    assert is_direct(statement, "A a", classes="ABC")


def test_an_operator_that_may_decline_takes_the_usual_way():
    assert not is_direct("a -= b", "A a")
