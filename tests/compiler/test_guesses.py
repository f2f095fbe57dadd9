"""Type guesses. In a case, `is_float(x)` says that `x` should be guessed a float, and `unknown(x)` nothing at all."""

import argparse
import ast
import difflib
import inspect
import textwrap

import pytest

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.scopes import Scopes
from autoc.compiler.syntax.parser import parse

PYTHON = {
    "arithmetic": """
        is_int(1 + 2, 7 // 2, True + True, -True); is_float(1 / 2, 2 ** -1, 2 * 0.5); is_bool(1 < 2, True & False)
        is_str("%d" % 1, f"{1}", 3 * "a"); is_list([0] * 3)
        """,
    "mixtures": """
        def f(xs):
            total = 0
            best = None
            for x in xs:
                total += x * 0.5
                best = 1
            is_float(total); unknown(best); is_int(best + 1, best or 0)
        """,
    "annotations": """
        Row = list[float]
        def f(a: "list[Row]", b: dict[str, tuple[int, float]], c: Optional[int], d: Iterator[bool], e: float,
              g: int = None, *rest: int):
            is_list(a, a[0]); is_float(a[0][0], b["k"][1], e); is_int(b["k"][0], rest[2]); unknown(c, g)
            is_bool(next(d)); unknown(d)
        f(e=1)
        """,
    "recursive_alias": """
        Tree = list["Tree"]
        def f(tree: Tree, other: "not a type"):
            is_list(tree[0][0]); unknown(other)
        """,
    "containers": """
        import heapq
        from collections import Counter, defaultdict, deque
        queue, groups, waiting = [], defaultdict(list), deque()
        heapq.heappush(queue, (0.5, "a"))
        cost, name = heapq.heappop(queue)
        groups[name].append(cost)
        waiting.append(1)
        for index, (key, costs) in enumerate(groups.items()):
            is_int(index, waiting.popleft(), Counter("ab")["a"]); is_str(key); is_float(costs[0], sum(costs))
        first, *middle, last = 1, "a", 2.0
        is_int(first, {1: 2}.get(1, 0)); is_list(middle); is_float(last); unknown({1: 2}.get(1)); is_deque(waiting)
        """,
    "calls_generators_and_closures": """
        def halves(count):
            for i in range(count):
                yield i / 2
        def scaler(factor):
            return lambda value: is_float(value) or is_int(factor)
        for half, letter in zip(halves(3), "abc"):
            scaler(factor=2)(half)
            is_str(letter)
        """,
    "falling_off_the_end": """
        def find(xs):
            for x in xs:
                return 1
        unknown(find([]))
        """,
    "attributes_by_class": """
        class Number:
            def __init__(self, value): self.value = value
            def __add__(self, other): return Number(self.value + other.value)
            @property
            def half(self): return self.value / 2
        class Text:
            def __init__(self, value): self.value = value
        is_int((Number(1) + Number(2)).value); is_str(Text("a").value); is_float(Number(1).half); is_instance(Text(""))
        """,
    "attributes_by_name": """
        class Body:
            def __init__(self): self.mass = 1.0
            def moons(self): return [self]
        def f(body):
            is_float(body.mass, body.moons()[0].mass); unknown(body.other)
        """,
    "records": """
        class Point(NamedTuple):
            x: float
            label: str
        @dataclass
        class Box:
            content: object
        x, label = Point(1, "a")
        is_float(x); is_str(label); is_bytes(Box(b"").content)
        """,
    "use": """
        import math
        def f(count, shift, index, angle, steps, anything, xs):
            range(count); count * 0.5; 1 << shift; [1][index]; math.sin(angle); steps - 1; anything / 2
            is_int(count, shift, index, steps); is_float(angle, anything / 2); unknown(anything, sum(xs))
        def dot(a, b):
            total = 0.0
            product = a[1] * b[1]
            total += product
            is_float(product)
        """,
    "foreign_values": """
        import torch
        def f(count):
            range(count)
            is_int(count)
        vector = torch.zeros(3)
        f(vector.size)
        unknown(vector * 2.0, vector[0] + 1)
        """,
    "foreign_indexes": """
        import other
        def f(items: list):
            start, step, scale = other.parse()
            items[start + 1], step >> 1
            is_int(start, step, other.open().tell(), other.now().toordinal()); unknown(scale)
        """,
    "annotation_beats_foreign_values": """
        import other
        def f(items: list[float], rest: Iterable[int]):
            is_list(items); is_float(items[0]); is_int(next(rest))
        f(*other.arguments())
        """,
    "struct": """
        import struct
        HEADER = struct.Struct("<2Hd4s")
        def f(data, n):
            a, b, c, d = HEADER.unpack_from(data)
            is_int(a, b, HEADER.size, struct.unpack(f"{n}I", data)[n]); is_float(c, struct.unpack("%df" % n, data)[40])
            is_bytes(d, HEADER.pack()); unknown(struct.unpack(data, data)[0], HEADER)
            for flag, in struct.iter_unpack("?", data):
                is_bool(flag)
        """,
    "named_tuples": """
        from collections import namedtuple
        Point = namedtuple("Point", "x, y")
        class Edge(namedtuple("Edge", ["start", "cost"])): pass
        start, cost = edge = Edge(Point(1, *(0.5,)), cost=True)
        is_int(start.x, start[0]); is_float(edge.start.y); is_bool(cost)
        """,
    "records_in_dicts": """
        settings = {"steps": 5, "name": "a", "rate": None}
        settings["rate"] = 0.5
        is_int(settings["steps"], settings.get("steps", 0)); is_str(settings["name"]); is_float(settings["rate"] * 2)
        counts = {"a": 0}
        counts[input()] = 0.5
        is_float(counts["a"])
        """,
    "infinity": """
        import math
        def f(steps: list[int], lengths: list[float]):
            fewest, shortest = math.inf, float("inf")
            fewest, shortest = min(fewest, steps[0]), min(shortest, lengths[0])
            unknown(fewest, fewest + 1); is_float(shortest, -math.inf, fewest * 0.5)
        """,
    "functional": """
        import functools, itertools, operator, random
        def f(xs: list[float], ns: list[int]):
            is_float(functools.reduce(lambda a, b: a + b, xs), sum(map(operator.mul, xs, ns)))
            is_float(random.Random(1).random())
            is_int(next(itertools.chain.from_iterable([ns])), random.sample(ns, 2)[0], dict.fromkeys(xs, 0)[0.5])
            for key, group in itertools.groupby(xs, key=int):
                is_int(key); is_float(sum(group))
        """,
    "ways_to_bind": """
        from dataclasses import dataclass, field
        @dataclass
        class Box:
            size: object = field(default=1)
            items: object = field(default_factory=list)
            def __enter__(self): return self
        def first(*values): return values[0]
        def second(a, b): return b
        with Box() as box:
            is_int(box.size); is_list(box.items); is_float(first(0.5), second(*("a", 0.5)))
        match ("add", 1, 0.5) if box else ("stop",):
            case (_, a, b): is_int(a); is_float(b)
            case Box(size, items=items): is_int(size); is_list(items)
            case float(x) | [x, *_]: pass
        """,
    "big_integers": """
        def mix(h: int):
            h = (h * 31) & MASK
            is_word(h, h ^ 1); is_bigint(h * 31, 2 ** 64); is_int(h & 0xFF, h % 1000, h >> 40, 2 ** 63 - 1)
        MASK = (1 << 64) - 1
        """,
    "shadowed_builtin": """
        def len(x): return 0.5
        is_float(len([]))
        """,
    "self_containing": """
        nest = [1]
        while nest:
            nest = [nest, (nest,), nest[0]]
        is_list(nest)
        """,
}

CYTHON = {
    "declarations": """
        DEF SIZE = 4
        ctypedef double real
        cdef extern from "stdlib.h":
            long labs(long)
        cdef real scale(unsigned long long n):
            return n
        cdef class Cell:
            cdef public float weight
        def f(Cell cell, list items, double[:] view, x):
            cdef bint flag
            cdef int counts[4]
            is_float(scale(1), cell.weight, view[0], <double>x); is_int(labs(1), counts[0]); is_bool(flag)
            is_list(items); is_int(SIZE)
        """,
}


def analyse(source, cython=False):
    source = textwrap.dedent(source)
    tree = parse(SourceFile("case.pyx", source.encode())) if cython else ast.parse(source)
    scopes = Scopes(tree, tree.body, cython)
    return tree, {scope.name: scope for scope in scopes.of.values()}, Guesses(scopes, tree.body, cython)


@pytest.mark.parametrize("name", [*PYTHON, *CYTHON])
def test_expressions(name):
    tree, _, guesses = analyse((PYTHON | CYTHON)[name], name in CYTHON)
    expected, found = [], []
    for call in ast.walk(tree):
        marker = getattr(call.func, "id", "") if isinstance(call, ast.Call) else ""
        if marker == "unknown" or marker.startswith("is_"):
            kind = marker.partition("_")[2]
            for node in call.args:
                expected.append((node.lineno, node.col_offset, kind,
                                     kind if kind in ("int", "word", "float", "bool") else ""))
                found.append((node.lineno, node.col_offset, guesses.class_name(node), guesses.number(node)))
    assert expected
    assert found == expected


def test_functions_and_variables():
    tree, scopes, guesses = analyse("""
        def total(xs): return sum([x * 0.5 for x in xs])
        def bump(counts: list[int], by):
            counts[0] += by
        """)
    assert guesses.result(scopes["total"]) == "float"
    assert guesses.result(scopes["bump"]) == ""
    assert guesses.has_loops(scopes["total"]) and not guesses.has_loops(scopes["bump"])
    assert guesses.number(scopes["bump"].bindings["by"]) == "int"
    assert guesses.number(tree.body[1].body[0].target) == "int"
    assert guesses.number(ast.Constant(1)) == ""


def test_operand_is_not_what_would_raise():
    tree, _, guesses = analyse("""
        best = None
        best = 1
        text = "1"
        text = 1
        best < 2, best * 2, "%s" % best, text - 1, text * 2
        """)
    less, times, formatted, minus, repeated = tree.body[-1].value.elts
    operands = less.left, times.left, formatted.right, minus.left, repeated.left
    assert list(map(guesses.number, operands)) == ["int", "int", "", "int", ""]


def test_callees_and_fields():
    tree, _, guesses = analyse("""
        class Shape:
            sides = 0
            def __init__(self): self.size = 1
            def area(self): return 0
            @property
            def width(self): return 1
        class Square(Shape):
            def area(self): return 1
        class Field:
            def area(self): return 2
        def f(shape: Shape, other):
            shape.area(), other.area(), Square(), len(other)
            shape.size, other.size, shape.sides, shape.width, shape.area, Shape.size
        """)
    calls, attributes = (statement.value.elts for statement in tree.body[-1].body)
    assert [sorted(scope.qualified_name for scope in guesses.callees(call)) for call in calls] == [
        ["Shape.area", "Square.area"], ["Field.area", "Shape.area", "Square.area"], ["Shape.__init__"], []]
    assert [guesses.is_field(node) for node in attributes] == [True, True, False, False, False, False]
    assert guesses.method_names == {"__init__", "area", "width"}


def test_wrapped_function_is_no_callee_but_gives_its_result():
    tree, _, guesses = analyse("""
        from functools import cache
        @cache
        def decorated(n): return 0.5
        def rebound(n): return 0.5
        rebound = cache(rebound)
        @typing.final
        def marked(n): return 0.5
        decorated(1), rebound(1), marked(1)
        """)
    calls = tree.body[-1].value.elts
    assert [len(guesses.callees(call)) for call in calls] == [0, 0, 1]
    assert guesses.number(calls[0]) == "float"


def test_math_functions():
    tree, _, guesses = analyse("""
        import math as m, cmath
        from math import sqrt as root
        cosine = m.cos
        m.sin, root, cosine, cmath.sqrt, abs
        """)
    assert [*map(guesses.known_function, tree.body[-1].value.elts)] == ["math.sin", "math.sqrt", "math.cos", "", ""]


def test_long_chains():
    steps = "".join(f"v{i + 1} = v{i}\n" for i in range(3000))
    tree, _, guesses = analyse(f"v0 = 0.5\n{steps}v3000{' + 1' * 250}")
    assert guesses.number(tree.body[-1].value) == "float"


@pytest.mark.parametrize("end", ["", "[0]"])
def test_long_method_chains(end):
    tree, _, guesses = analyse("'a'" + ".strip()" * 100 + end)
    assert guesses.class_name(tree.body[0].value) == "str"


@pytest.mark.parametrize("module", [argparse, difflib])
def test_real_modules(module):
    tree, _, guesses = analyse(inspect.getsource(module))
    lengths = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len"]
    assert {guesses.number(node) for node in lengths} == {"int"}
