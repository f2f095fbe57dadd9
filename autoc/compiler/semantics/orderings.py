"""`@total_ordering` on a cdef class: the missing comparisons are written out in terms of one that it has."""

from __future__ import annotations

_NAMES = ("lt", "le", "gt", "ge")


def missing_comparisons(defined: set[str]) -> str:
    """Their source. There are none unless the class or a base has an ordering and a test of equality."""
    source = next((name for name in _NAMES if f"__{name}__" in defined), None)
    equality = next((name for name in ("eq", "ne") if f"__{name}__" in defined), None)
    if not source or not equality:
        return ""
    return "\n".join(_derived(name, source, equality) for name in _NAMES if f"__{name}__" not in defined)


def _derived(name: str, source: str, equality: str) -> str:
    opposite = name[0] != source[0]
    strict = (source[1] == "t") != opposite  # `not a < b` is `a >= b`
    holds = "not result" if opposite else "not not result"
    lines = [f"def __{name}__(self, other):", *_ask(source)]
    if strict == (name[1] == "t"):
        lines.append(f"return {holds}")
    else:  # equal values are what the two disagree on
        lines += [f"if ({holds}) == {strict}: return {strict}", *_ask(equality),
                  f"return (not not result) == {strict == (equality == 'eq')}"]
    return "\n    ".join(lines)


def _ask(name: str) -> list[str]:
    return [f"result = self.__{name}__(other)", "if result is NotImplemented: return result"]
