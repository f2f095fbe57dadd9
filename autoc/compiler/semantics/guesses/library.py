"""What builtins and common functions of the standard library return and store."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.guesses import arrays, layouts
from autoc.compiler.semantics.guesses.graph import (
    BOOL,
    COMPLEX,
    FLOAT,
    INFINITY,
    INT,
    MAPPINGS,
    OPAQUE,
    Cell,
    Shape,
    by_spelling,
)
from autoc.compiler.semantics.guesses.objects import Call, Objects
from autoc.compiler.semantics.guesses.operators import NAMES, binary, unary


def table(prefix: str = "", **names: str) -> dict[str, str]:
    return by_spelling(names, prefix)


MATH = table(
    "math.",
    float="acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh degrees dist erf erfc exp exp2 expm1 fabs fma "
          "fmod fsum gamma hypot ldexp lgamma log log10 log1p log2 nextafter pow radians remainder sin sinh sqrt tan "
          "tanh ulp",
    int="ceil floor trunc gcd lcm isqrt comb perm factorial", bool="isclose isfinite isinf isnan")
CONSTANTS = table("math.", float="pi e tau nan", infinity="inf") | table("sys.", int="maxsize") | table(
    "string.", str="ascii_letters ascii_lowercase ascii_uppercase digits hexdigits punctuation printable whitespace")
_RESULTS = MATH | table(
    int="int len ord hash id int.from_bytes random.randint random.randrange random.getrandbits bisect.bisect "
        "bisect.bisect_left bisect.bisect_right operator.index time.time_ns time.perf_counter_ns zlib.crc32 "
        "zlib.adler32 binascii.crc32 struct.calcsize os.path.getsize time.monotonic_ns secrets.randbelow",
    float="float random.random random.uniform random.gauss random.expovariate random.normalvariate random.triangular "
          "random.betavariate random.gammavariate random.lognormvariate time.time time.perf_counter time.monotonic "
          "time.process_time statistics.fmean statistics.stdev statistics.pstdev",
    bool="bool isinstance issubclass hasattr callable any all", str="str repr chr format hex bin oct ascii input",
    bytes="bytes struct.pack", bytearray="bytearray", range="range", complex="complex")
_OPERATORS = {f"operator.{name}{'_' * (name in ('and', 'or'))}": op for op, name in NAMES.items()}
_APPLIED = frozenset((*_OPERATORS, *MAPPINGS, "abs", "min", "max", "sum", "round", "pow", "divmod"))
_COLLECTORS = table(
    list="list sorted", tuple="tuple", set="set", frozenset="frozenset", deque="collections.deque",
    iterable="iter reversed itertools.islice itertools.cycle itertools.accumulate")


def call_external(graph: Objects, call: Call, name: str) -> None:
    arguments, result = call.arguments, call.result
    name = name.removeprefix("libc.")
    if "key" in call.keywords and arguments:
        apply(graph, call.keywords["key"], [graph.items(arguments[0])])
    if name == "float" and call.node and _spells_infinity(call.node):
        result.add(INFINITY)
    elif name == "random.Random":  # whose methods are the module's functions
        result.add(graph.external("random"))
    elif name.startswith("struct.") and name not in _RESULTS and call.node and arguments:
        format = layouts.spelled_format(call.node.args[0])
        if name == "struct.Struct":
            result.add(Shape("struct", format=format))
        else:
            struct_function(graph, name.removeprefix("struct."), format).into(result)
    elif name in _RESULTS:
        result.add(graph.scalars[_RESULTS[name]])
        if name in MATH and arguments:
            counts = MATH[name] == "int" and name not in ("math.ceil", "math.floor", "math.trunc")
            if name not in ("math.fsum", "math.dist"):
                graph.peers += [(argument, graph.exactly["int" if counts else "float"]) for argument in arguments]
    elif name in _COLLECTORS:
        result.add(Shape(_COLLECTORS[name], (graph.items(arguments[0]) if arguments else graph.cell(),)))
    elif name.removeprefix("collections.") in MAPPINGS:
        result.add(_mapping(graph, call, name.removeprefix("collections.")))
    elif arrays.call_maker(graph, call, name):
        return
    elif arguments:
        _generic_function(graph, call, name).into(result)
    else:
        result.add(OPAQUE)


def _spells_infinity(node: ast.Call) -> bool:
    return any(isinstance(argument, ast.Constant) and "inf" in str(argument.value).lower() for argument in node.args)


def struct_function(graph: Objects, name: str, format: str) -> Cell:
    if name == "iter_unpack":
        return graph.only(Shape("iterable", (layouts.unpacked(graph, format),)))
    is_unpack = name.startswith("unpack")
    return layouts.unpacked(graph, format) if is_unpack else graph.exactly["bytes" if name == "pack" else "opaque"]


def apply(graph: Objects, function: Cell, arguments: list[Cell]) -> Cell:
    call = Call(arguments, {}, graph.cell())

    def enter(callee: Shape) -> None:
        if callee.name in _RESULTS or callee.name in _COLLECTORS or callee.name in _APPLIED:
            call_external(graph, call, callee.name)
        else:
            graph.call(call, callee)

    function.watch(enter)
    return call.result


def _mapping(graph: Objects, call: Call, kind: str) -> Shape:
    made = Shape(kind, (graph.cell(), graph.union(call.keywords.values())))
    if kind == "Counter":
        made.parts[1].add(INT)
    for argument in call.arguments[:1]:
        if kind == "defaultdict":
            apply(graph, argument, []).into(made.parts[1])
        else:
            update(graph, made, argument)
    return made


def update(graph: Objects, mapping: Shape, source: Cell) -> None:
    def merge(shape: Shape) -> None:
        items = graph.items(graph.only(shape))
        if shape.kind in MAPPINGS or mapping.kind == "Counter":
            items.into(mapping.parts[0])
            if shape.kind in MAPPINGS:
                shape.parts[1].into(mapping.parts[1])
        else:
            for position, part in enumerate(mapping.parts):
                graph.items(items, position).into(part)

    source.watch(merge)


def _generic_function(graph: Objects, call: Call, name: str) -> Cell:
    """The result of a function whose result depends on its arguments."""
    first, *rest = arguments = call.arguments
    match name:
        case "min" | "max" if rest:
            graph.peers.append((first, rest[0]))
            return graph.union(arguments)
        case "min" | "max" | "next" | "heapq.heappop" | "random.choice":
            return graph.union([graph.items(first), *rest, *filter(None, [call.keywords.get("default")])])
        case "sum" | "math.prod":
            return graph.union([unary(graph, ast.UAdd(), graph.items(first)), *rest])
        case "abs":
            result = graph.cell()
            result.operands = (first,)
            first.watch(lambda shape: result.add(
                FLOAT if shape is COMPLEX else INT if shape is BOOL else OPAQUE if shape.scope else shape))
            return result
        case "round":
            return first if rest else graph.exactly["int"]
        case "pow" if rest:
            return binary(graph, ast.Mod() if rest[1:] else ast.Pow(), first, rest[-1])
        case "divmod" if rest:
            return graph.record(*(binary(graph, op, first, rest[0]) for op in (ast.FloorDiv(), ast.Mod())))
        case "copy.copy" | "copy.deepcopy" | "typing.cast":
            return arguments[-1]
        case "heapq.heappush" | "heapq.heappushpop" | "heapq.heapreplace" | "bisect.insort" if rest:
            graph.insert(first, rest[0])
            return graph.exactly["None"] if name.endswith(("push", "insort")) else graph.items(first)
        case _ if name in _OPERATORS and rest:
            return binary(graph, _OPERATORS[name](), first, rest[0])
        case "functools.reduce" if rest:
            result = graph.union(rest[1:] or [graph.items(rest[0])])
            apply(graph, first, [result, graph.items(rest[0])]).into(result)
            return result
        case "math.modf" | "math.frexp":
            return graph.record(graph.exactly["float"], graph.exactly["float" if name == "math.modf" else "int"])
        case "random.sample" | "random.choices" | "heapq.nsmallest" | "heapq.nlargest":
            return graph.only(Shape("list", (graph.items(arguments[-1 if "heapq" in name else 0]),)))
        case "dict.fromkeys":
            return graph.only(Shape("dict", (graph.items(first), graph.union(rest))))
    item = _item_of_iterator(graph, call, name)
    return graph.only(Shape("iterable", (item,))) if item else graph.exactly["opaque"]


def _item_of_iterator(graph: Objects, call: Call, name: str) -> Cell | None:
    """For a function that makes something to iterate over."""
    first, *rest = arguments = call.arguments
    item = None
    match name:
        case "memoryview":  # of bytes, unless it is cast
            item = graph.items(first)
        case "itertools.chain.from_iterable":
            item = graph.items(graph.items(first))
        case "itertools.zip_longest":
            filler = call.keywords.get("fillvalue", graph.exactly["None"])
            item = graph.record(*(graph.union([graph.items(source), filler]) for source in arguments))
        case "itertools.groupby":
            keys = [apply(graph, key, [graph.items(first)]) for key in [*rest, *call.keywords.values()]]
            item = graph.record(keys[0] if keys else graph.items(first),
                                graph.only(Shape("iterable", (graph.items(first),))))
        case "enumerate":
            item = graph.record(graph.exactly["int"], graph.items(first))
        case "zip" | "itertools.product" if "repeat" not in call.keywords:
            item = graph.record(*map(graph.items, arguments))
        case "map":
            item = apply(graph, first, [graph.items(source) for source in rest])
        case "filter" | "itertools.takewhile" | "itertools.dropwhile" if rest:
            item = graph.items(rest[0])
            apply(graph, first, [item])
        case "itertools.chain":
            item = graph.union(map(graph.items, arguments))
        case "itertools.count" | "itertools.repeat":
            item = first
        case "itertools.combinations" | "itertools.permutations" | "itertools.pairwise" | "itertools.product":
            item = graph.only(Shape("tuple", (graph.items(first),)))
    return item
