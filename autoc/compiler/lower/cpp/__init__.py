"""Lowering C++. Each module here is imported when it is first named, so other source never pays for it."""

from importlib import import_module
from typing import TYPE_CHECKING

CPP_CALLEE = "<C++>"  # what an op calls, if that is C++ code of others

if TYPE_CHECKING:
    from autoc.compiler.lower.cpp import calls, containers, conversions, members, operators, values, variables

    __all__ = ["CPP_CALLEE", "calls", "containers", "conversions", "members", "operators", "values", "variables"]
else:
    def __getattr__(name):
        return import_module(f"{__name__}.{name}")
