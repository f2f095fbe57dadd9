"""Bounds forced inlining. Small functions that each call the next twice would otherwise double in size at each step."""

from __future__ import annotations

from autoc.compiler.ir.ops import Call, Function

_LARGEST_EXPANSION = 600  # ops, cold ones included


def bound_inlining(functions: list[Function]) -> None:
    """Callees come before their callers, among those that are always inlined."""
    sizes: dict[str, int] = {}
    for function in functions:
        if function.always_inline:
            size = sum(sizes.get(op.primitive.code.partition("(")[0], 1) if isinstance(op, Call) else 1
                       for op in function.ops())
            function.always_inline = size <= _LARGEST_EXPANSION
            sizes[function.c_name] = size if function.always_inline else 1
