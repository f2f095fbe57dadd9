"""Forced inlining, with bounds: small functions that each call the next twice would double in size at each step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from autoc.compiler.ir.ops import Call, Function
from autoc.compiler.semantics.memoryviews import MemoryView

_LARGEST_EXPANSION = 600  # ops, cold ones included


def _callees(function: Function, least_depth: int) -> Iterator[str]:
    return (op.callee for block in function.blocks if block.depth >= least_depth for op in block.ops
            if isinstance(op, Call) and op.callee)


def inline_view_takers(functions: list[Function]) -> None:
    """A C function gets its memoryviews through memory, unless it is in line. So one that loops call is, if
    it is small or they call it in one place; and likewise one that it calls in turn."""
    takers = {function.c_name: function for function in functions
              if not (function.public or function.varargs or function.parallel)
              and any(isinstance(parameter.type, MemoryView) for parameter in function.parameters)}
    if not takers:
        return
    sites = Counter(callee for function in functions for callee in _callees(function, 1))
    sites.update([callee for name in takers if sites[name] for callee in _callees(takers[name], 0)])
    cheap = [function for name, function in takers.items() if sites[name] == 1
             or 0 < sites[name] * sum(len(block.ops) for block in function.blocks) <= _LARGEST_EXPANSION]
    # Leaves, and then their callers: these cannot recurse, or call something such as setjmp that forbids inlining.
    for _ in range(2):
        inlined = {function.c_name for function in cheap if function.always_inline}
        for function in cheap:
            function.always_inline = all(op.primitive.pure or op.primitive.name == "traceback" or op.callee in inlined
                                         for op in function.ops() if isinstance(op, Call))


def bound_inlining(functions: list[Function]) -> None:
    """Callees come before their callers, among those that are always inlined."""
    sizes: dict[str, int] = {}
    for function in functions:
        if function.always_inline:
            size = sum(sizes.get(op.primitive.code.partition("(")[0], 1) if isinstance(op, Call) else 1
                       for op in function.ops())
            function.always_inline = size <= _LARGEST_EXPANSION
            sizes[function.c_name] = size if function.always_inline else 1
