"""Which functions speculation may gain on. For a module with none, the rest of this package is never imported."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.survey import operation

_LARGEST_FUNCTION = 3000  # ops; beyond it, the exits and the C compiler's time grow too fast


def is_promising(function: Function) -> bool:
    """In the Cython language, where the import waits for the C compiler, only a loop over Python numbers is."""
    if function.parallel or function.has_macro_loops or (
            sum(len(block.ops) for block in function.blocks) > _LARGEST_FUNCTION):
        return False
    return function.frame is not None or (not function.run_once and any(
        (operation(op) in rules.TAKE_NUMBERS and any(temp.guess for temp in op.uses()))
        or (isinstance(op, ops.Branch) and op.rare) for block in function.blocks if block.depth for op in block.ops))
