"""What probes watch, what is made of their samples, and that no profile can change a result."""

import ast
import marshal
import random
import re
import textwrap

import pytest
from data_files import HERE
from test_python_behaviour import outcome

from autoc.build import revisions
from autoc.compiler.driver import build_ir
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.ir.values import literal_of
from autoc.compiler.ir.verifier import verify
from autoc.compiler.observations import describe, revise
from autoc.compiler.passes.speculation.survey import operation
from autoc.hook import Options, upgrade_of

RATE = 1e7


def analyse(source, cython=False, observed=None):
    main = SourceFile("m.pyx" if cython else "m.py", textwrap.dedent(source).encode())
    module = build_ir(Request("m", main, cython, False, {}, lambda *_: None, probes=True, observed=observed or {}))[0]
    for function in module.functions:
        verify(function)
    return module


def probed(module, cold):
    """The source text that has a probe, in the generic copy or outside it, with its key."""
    keys = {literal_of(op.arguments[2]).split(" ")[1] for function in module.functions for block in function.blocks
            for op in block.ops if operation(op) == "probe" and block.cold == cold}
    source = module.program.request.source.data.decode()
    return {describe({key: ("int", 0, "")}, source)[0]["text"]: key for key in keys}


@pytest.mark.parametrize("cython", [False, True])
def test_observations_take_the_probes_out_of_specialised_code(cython):
    source = """
        import other
        def f(xs, k):
            total = other.start()
            for x in xs:
                total += x * k * k * k - other.g(x) + other.OFFSET
            return total
        """
    keys = probed(analyse(source, cython), cold=False)
    assert keys.keys() == {"total", "x", "k", "other.g(x)", "other.OFFSET"}
    revised = analyse(source, cython, dict.fromkeys(keys.values(), "float"))
    assert not probed(revised, cold=False) and probed(revised, cold=True).keys() == keys.keys()
    assert {variable.name for function in revised.functions for variable, _ in function.numbers} >= {"total", "k"}


def test_typed_code_has_no_probes_where_it_is_fast():
    assert not probed(analyse("""
        def f(xs: list[float], n: int):
            return sum([xs[i] * 2 for i in range(n) if i % 3 == 0])
        """), cold=False)
    typed = analyse("""
        def f(double[:] xs, int n, name):
            cdef double total = 0
            for i in range(n):
                total += xs[i]
            return name + name, total
        """, cython=True)
    assert not probed(typed, cold=False) and not probed(typed, cold=True)


def test_observation_beats_an_annotation_and_keeps_what_agrees():
    module = analyse("""
        class Point:
            def norm(self): return 1.5
        def f(a: float, b: int, items: list[int], point, best: int = None):
            return a, a + 1, b, items, items[0], point.norm(), best
        """, observed={"4:0:a": "int", "4:0:b": "numpy.int64", "4:0:items": "list", "4:0:point": "Point",
                       "4:0:best": "int"})
    returned = next(scope for scope in module.scopes.of.values() if scope.name == "f").node.body[0].value.elts
    assert list(map(module.guesses.class_name, returned)) == ["int", "int", "", "list", "int", "float", ""]
    assert list(map(module.guesses.is_observed, returned[:2])) == [True, False]


@pytest.mark.parametrize("counts, expected, seen", [
    ({"float": 95, "str": 5}, "", "float"),
    ({"float": 80, "int": 20}, "", "float"),
    ({"int": 50, "word": 50}, "int", "word"),
    ({"int": 70, "bigint": 30}, "int", "bigint"),
    ({"float": 50, "int": 50}, "float", "object"),
    ({"numpy.float64": 100}, "float", "numpy.float64"),
    ({"collections.deque": 100}, "instance", "collections.deque"),
    ({"float": 50, "int": 50}, "", None),
    ({"str": 100}, "", None),
    ({"int": 100}, "int", None),
    ({"int": 100}, "word", None),
    ({"Point": 100}, "instance", None),
    ({"Point": 50, "Line": 50}, "instance", None),
])
def test_which_samples_are_worth_a_build(counts, expected, seen):
    samples = [(f"f 1:0:x {expected}", name, hits) for name, hits in counts.items()]
    assert revise({}, samples, RATE, ["Point", "Line"]) == (seen and {"1:0:x": (seen, RATE, "f")})


def test_only_hot_functions_count():
    hot, cold = ("f 1:0:x int", "int", 1000), ("g 5:0:y ", "float", 10)
    assert revise({}, [hot, cold], RATE, []) is None
    assert revise({}, [hot, ("f 1:0:y ", "float", 1)], RATE, []) is None
    assert revise({}, [hot, cold, ("f 1:0:y int", "float", 1)], RATE, []).keys() == {"1:0:x", "1:0:y"}


def test_rare_misses_do_not_overturn_an_observation():
    profile, misses = {"1:0:x": ("int", RATE, "f")}, [("f 1:0:x int", "float", 1000)]
    assert revise(profile, misses, RATE / 4, []) is None
    assert revise(profile, misses, RATE, []) == {"1:0:x": ("float", RATE, "f")}


def random_profile(source, seed):
    module = analyse(source)
    names = ["int", "float", "bool", "word", "bigint", "list", "dict", "str", "tuple", "instance", "?", "None",
             *module.guesses.class_names[:2]]
    nodes = [node for scope in module.scopes.of.values() for node in ast.walk(scope.node)
             if isinstance(node, ast.expr | ast.FunctionDef)]
    choose = random.Random(seed)
    return {key: (choose.choice(names[:2] if choose.random() < 0.6 else names), RATE, "f")
            for key in sorted(set(map(module.guesses.key, nodes))) if choose.random() < 0.4}


@pytest.mark.parametrize("name, seed", [("speculation", 1)])
def test_wrong_profile_costs_only_speed(compiled, monkeypatch, name, seed):
    source = (HERE / "python" / f"{name}.test").read_text(encoding="utf-8") + f"# with profile {seed}\n"
    profile, plain_job = random_profile(source, seed), Options.job

    def revising_job(*arguments, **keywords):
        job = plain_job(*arguments, **keywords)
        job.revision = {"revision": 1, "profile": marshal.dumps(profile)}
        return job

    monkeypatch.setattr(Options, "job", revising_job)
    module = compiled(source, ".py", name=f"revised_{name}")
    assert revisions.profile_of(upgrade_of(vars(module)).build.manifest)
    reference = {"__name__": module.__name__}
    exec(compile(source, module.__file__, "exec"), reference)
    for case in 2 * re.findall(r"^def (case_\w+)", source, re.M):
        assert outcome(getattr(module, case)) == outcome(reference[case]), case
