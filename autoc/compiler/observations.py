"""From the samples that probes took to what the next build should expect. This runs in the user's process.

A probe's label is "FUNCTION KEY EXPECTED". The key is "LINE:COLUMN:NAME" for a variable, with the place of its scope,
and "LINE:COLUMN:END_LINE:END_COLUMN" for another expression. A class is named as C names it, but that an int is "int",
"word" (64 bits, unsigned) or "bigint". "instance" is a mixture of the module's own classes, and "object" any other.
An array is "ndarray:FORMAT,DIMENSIONS" or "array:TYPECODE,1", and is expected without its dimensions.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    # key -> (class, hits a second, function)
    Profile = dict[str, tuple[str, float, str]]

CONTAINERS = {name: name.removeprefix("collections.") for name in (
    "list", "tuple", "dict", "set", "frozenset", "collections.deque", "collections.defaultdict",
    "collections.OrderedDict", "Counter")}
ARRAYS = ("ndarray:", "array:")
_NUMPY_SCALARS = {f"numpy.{name}": kind for kind, names in {
    "float": "float64 float32", "int": "int64 int32 int16 int8 uint32 uint16 uint8", "bool": "bool bool_",
}.items() for name in names.split()}
_INTS = ("int", "word", "bigint")
_GAINFUL = ("int", "word", "float", "bool", "list")  # learning of one is worth a build
_DOMINANT = 0.9
_MOSTLY_FLOAT = 0.75  # as a sum is that starts from the int 0
_HOT_FUNCTION = 0.05  # of the module's hits
_HOT_PROBE = 0.02  # of its function's


def revise(profile: "Profile", samples: list[tuple[str, str, int]], rate: float, classes: "Collection[str]",
           cython: bool = False) -> "Profile | None":
    """The profile with what hot functions saw; None unless that would change a guess that matters.

    `samples` are (label, class, hits), which came at `rate` hits a second in all. `classes` are the module's own.
    """
    probes: dict[tuple[str, str], dict[str, int]] = {}
    expectations: dict[tuple[str, str], str] = {}
    heat: dict[str, int] = {}
    # Exact Python keeps the items of NumPy's arrays unboxed, as it does Python's numbers.
    numeric = {label.rsplit(" ", 2)[0] for label, name, _ in samples if name.startswith("ndarray:") and not cython}
    for label, name, hits in samples:
        function, key, expected = label.rsplit(" ", 2)
        name = _NUMPY_SCALARS.get(name, name) if function in numeric else name
        counts = probes.setdefault((function, key), {})
        counts[name] = counts.get(name, 0) + hits
        expectations[function, key] = expected
        heat[function] = heat.get(function, 0) + hits
    total = sum(heat.values())
    revised, matters = dict(profile), False
    for (function, key), counts in probes.items():
        hits, seen, expected = sum(counts.values()), _summary(counts, classes), expectations[function, key]
        before, rate_before, _ = revised.get(key, ("", 0.0, ""))
        # Generic code sees the misses of a guess, which say little against it if they are far rarer than it was.
        if heat[function] < _HOT_FUNCTION * total or seen == before or rate * hits / total < rate_before / 2:
            continue
        revised[key] = seen, rate * hits / total, function
        if expected in ("", "bigint"):
            is_gainful = seen in _GAINFUL or (seen.startswith(ARRAYS) and ":-" not in seen and not cython)
            matters |= is_gainful and hits >= _HOT_PROBE * heat[function]
        else:  # even one miss in a call can keep its loops generic
            matters |= not (seen.partition(",")[0] == expected or (seen, expected) == ("int", "word") or (
                seen in classes and expected == "instance"))
    return revised if matters else None


def _summary(counts: dict[str, int], classes: "Collection[str]") -> str:
    total = sum(counts.values())

    def share(*names: str) -> float:
        return sum(counts.get(name, 0) for name in names) / total

    commonest = max(counts, key=counts.__getitem__)
    if share(commonest) >= _DOMINANT:
        return commonest
    if share(*_INTS) >= _DOMINANT:
        return "word" if share("int", "word") >= _DOMINANT else "bigint"
    if share("int", "float") >= _DOMINANT and share("float") >= _MOSTLY_FLOAT:
        return "float"
    is_own = counts.keys() - {"object"} <= set(classes)
    return "instance" if is_own else "object"


def describe(profile: "Profile", source: str) -> list[dict[str, object]]:
    """Each observation's function, line, source text and class, in the order of the source."""
    lines = source.split("\n")
    described: list[tuple[int, int, dict[str, object]]] = []
    for key, (name, _, function) in profile.items():
        first, column, *rest = key.split(":")
        line, text = int(first), rest[0]
        if rest[1:]:
            whole = "".join(lines[line - 1:line]).encode()
            end = int(rest[1]) if rest[0] == first else None
            text = whole[int(column):end].decode(errors="replace") + " ..." * (end is None)
        shown = {"word": "int (64 bits, unsigned)", "bigint": "int (over 64 bits)", "object": "various",
                 "instance": "various"}.get(name, name)
        described.append((line, int(column), {"function": function, "line": line, "text": text, "type": shown}))
    return [entry for *_, entry in sorted(described, key=lambda each: each[:2])]
