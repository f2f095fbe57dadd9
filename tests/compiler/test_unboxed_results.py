"""A frameless function returns a number without boxing it on the way."""

import pytest
from data_files import verified_ir

from autoc.compiler.passes.speculation.survey import operation


@pytest.mark.parametrize("result", ["a if b == 0 else f(b, a % b)", "a % b or b - 1"])
def test_a_choice_between_numbers(result):
    source = f"def f(a: int, b: int) -> int:\n    return {result}\ndef g(n: int):\n    return f(n, 7) + 1\n"
    twin = next(function for function in verified_ir(source, False)[0] if function.is_twin and function.name[0] == "f")
    assert not [op for block in twin.blocks if not block.cold for op in block.ops if "box" in operation(op)]
