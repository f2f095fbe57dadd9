"""Finds the temporaries that must outlast each suspension, and slots for those that own an object."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from autoc.compiler.ir import flow, ops


def _ignore_what_is_sent(function: ops.Function) -> None:
    """A yield whose result is released at once need not take it."""
    sources = Counter(result for op in function.ops() for result in op.results)
    for block in function.blocks:
        for op, following in list(pairwise(block.ops)):
            if (isinstance(op, ops.Yield) and isinstance(following, ops.Release) and following.arguments == op.results
                    and sources[op.results[0]] == 1):
                op.results[0].borrowed = True
                block.ops.remove(following)


def save_across_yields(function: ops.Function) -> None:
    _ignore_what_is_sent(function)
    live = flow.Liveness(function)
    function.saved_from = function.slots
    for op in function.ops():
        if isinstance(op, ops.Yield):
            assert op.handler
            needed = flow.newest_first(live.after[op].difference(op.results) | live.on_entry[op.handler])
            op.saved = tuple(dict.fromkeys(needed + op.cleanup))
            function.slots = max(function.slots, function.saved_from + sum(temp.owned for temp in op.saved))
