"""Calls of builtins and of builtin types' methods that the runtime does faster than a generic call, as data."""

from typing import NamedTuple


class Row(NamedTuple):
    """One way to call `name` with positional arguments."""

    name: str
    params: str  # a letter per argument: o any object, i int64, d double
    result: str  # o new reference, s new exact str, b 0 or 1, n size, v 0 for None; NULL or -1 on error
    code: str  # C, with {0}, {1}... for the arguments


# By the receiver's exact type; the receiver is the first argument.
METHODS: dict[str, list[Row]] = {"list": [Row("append", "oo", "v", "ac_list_append({0}, {1})")]}

# For callees known to be the real builtin.
FUNCTIONS: list[Row] = [Row("len", "o", "n", "ac_length({0})")]
