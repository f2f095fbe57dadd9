"""Spares a look-up the raising of an exception that its `except` clause would throw away at once."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.semantics.types import BINT

# By primitive: the exception that its quiet form need not raise, and that form.
_QUIET_ITEM = "PyExc_KeyError", ops.Primitive("quiet item", "ac_item_get_quietly({0}, {1})")
_QUIET = {
    "item": _QUIET_ITEM, "key": _QUIET_ITEM,
    "attribute": ("PyExc_AttributeError", ops.Primitive("quiet attribute", "ac_attribute_get_quietly({0}, {1}, {2})")),
    "next()": ("PyExc_StopIteration", ops.Primitive("quiet next", "ac_next_quietly({0})")),
}


def skip_discarded_exceptions(function: Function) -> None:
    """See `unseen.discarding_test`. A handler with that test goes to its first target for what it discards."""
    for op in list(function.ops()):
        sifting = op.handler
        test = sifting and sifting.ops[0]
        if not (sifting and isinstance(op, ops.Call) and isinstance(test, ops.Call)
                and test.primitive.name == "discard"):
            continue
        discarded = sifting.terminator.targets[0]
        exception, quiet = _QUIET.get(op.primitive.name, ("", None))
        function_called, _, arguments = (op.primitive.error or "").partition("(")
        if function_called == "ac_error_set" and f"){arguments.partition(',')[0]})" in test.primitive.code:
            op.handler, op.quiet = discarded, True
        elif quiet and f"){exception})" in test.primitive.code and quiet.code.count("{") == len(op.arguments):
            op.primitive, op.handler, raised = quiet, ops.Block(sifting.depth, cold=True), function.temp(BINT)
            op.handler.ops += [ops.Call(c_operation("ac_error_is_pending()", BINT), [], [raised]),
                               ops.Branch(raised, sifting, discarded)]
    flow.prune(function)
