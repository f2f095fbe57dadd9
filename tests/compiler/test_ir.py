"""In ir/*.test, the [ir] section is the finished IR of the function `f`. The verifier must catch broken IR."""

import pytest
from data_files import cases, verified_ir

from autoc.compiler.ir import ops
from autoc.compiler.ir.printer import show
from autoc.compiler.ir.verifier import InvalidIR, verify


def function_f(source):
    functions, _ = verified_ir(source, cython=not source.startswith("# python"))
    return next(function for function in functions if function.name == "f")


@pytest.mark.parametrize("case", cases("ir"))
def test_ir(case):
    assert show(function_f(case["source"])) == case["ir"].strip()


@pytest.mark.parametrize(("copies", "message"), [(0, "leaks|different references"), (2, "released twice")])
def test_verifier_counts_references(copies, message):
    function = function_f("def f(a):\n    return a.x.y\n")
    block = function.blocks[0]
    index = next(index for index, op in enumerate(block.ops) if isinstance(op, ops.Release))
    block.ops[index:index + 1] *= copies
    with pytest.raises(InvalidIR, match=message):
        verify(function)


def test_verifier_wants_a_terminator():
    function = function_f("def f(a):\n    return a\n")
    function.blocks[0].ops.pop()
    with pytest.raises(InvalidIR, match="terminator"):
        verify(function)
