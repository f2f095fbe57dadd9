"""Forced inlining, with bounds: small functions that each call the next twice would double in size at each step."""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir.ops import Call, Function
from autoc.compiler.semantics.memoryviews import MemoryView

_LARGEST_EXPANSION = 600  # ops, cold ones included


def inline_view_takers(functions: list[Function]) -> None:
    """A C function gets its memoryviews through memory, unless it is in line. So one that loops call is, if
    it is small or they call it in one place."""
    sites = Counter(op.callee for function in functions for block in function.blocks if block.depth
                    for op in block.ops if isinstance(op, Call))
    for function in functions:
        calls = sites[function.c_name]
        is_cheap = calls == 1 or 0 < calls * sum(len(block.ops) for block in function.blocks) <= _LARGEST_EXPANSION
        if is_cheap and not (function.public or function.varargs or function.parallel) and any(
                isinstance(parameter.type, MemoryView) for parameter in function.parameters):
            # A leaf: it cannot recurse, or call something such as setjmp that forbids inlining.
            function.always_inline = all(op.primitive.pure or op.primitive.name == "traceback"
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
