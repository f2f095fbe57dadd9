"""Lowering C++. Each module here is imported when it is first named, so other source never pays for it."""

from importlib import import_module
from typing import TYPE_CHECKING

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Value

CPP_CALLEE = "<C++>"  # what an op calls, if that is C++ code of others


def c_callee(op: ops.Op) -> Value | None:
    """The function that an op calls, if that is its first operand. C++ code has its own in its text."""
    is_c = isinstance(op, ops.Call) and op.primitive.name == "call C" and op.callee != CPP_CALLEE
    return op.arguments[0] if is_c else None


if TYPE_CHECKING:
    from autoc.compiler.lower.cpp import (
        calls,
        containers,
        conversions,
        members,
        operators,
        overloads,
        values,
        variables,
    )

    __all__ = ["CPP_CALLEE", "c_callee", "calls", "containers", "conversions", "members", "operators",
               "overloads", "values", "variables"]
else:
    def __getattr__(name):
        return import_module(f"{__name__}.{name}")
