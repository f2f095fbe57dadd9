"""Finds the temporaries that must outlast each suspension, and slots for those that own an object."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops


def save_across_yields(function: ops.Function) -> None:
    live = flow.Liveness(function)
    function.saved_from = function.slots
    for op in function.ops():
        if isinstance(op, ops.Yield):
            assert op.handler
            needed = flow.newest_first(live.after[op].difference(op.results) | live.on_entry[op.handler])
            op.saved = tuple(dict.fromkeys(needed + op.cleanup))
            function.slots = max(function.slots, function.saved_from + sum(temp.owned for temp in op.saved))
