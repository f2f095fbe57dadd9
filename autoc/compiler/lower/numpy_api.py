"""NumPy's C API is a table that each module must fetch. One that cimports NumPy and does not, has it done for it."""

from __future__ import annotations

import ast

from autoc.compiler.lower import c_calls, names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.semantics.symbols import CFunction

_FETCHERS = ("import_array", "_import_array")


def fetch_numpy_api(b: Builder, body: list[ast.stmt]) -> None:
    numpy = b.program.pxds.get("numpy")
    fetch = numpy.symbols.get("import_array") if numpy else None
    if isinstance(fetch, CFunction) and not any(getattr(node, "attr", getattr(node, "id", None)) in _FETCHERS
                                                for statement in body for node in ast.walk(statement)):
        c_calls.call_c(b, names.function_value(b, fetch), [], fetch)
