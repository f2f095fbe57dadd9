"""Random programs give compiled what they give interpreted, whatever their arguments are and whatever is patched.

Hypothesis draws the arguments, many for each build. Some are spies: numbers that record the stack from which they are
used and then patch the module under it, in the middle of a loop or of an expression.
"""

import contextlib
import inspect
import operator
import random
import sys
import traceback
import types
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from random_programs import CLASSES, random_module

import autoc

SPY = "spy"
INTS = st.integers(-3, 9) | st.sampled_from([257, 2**30, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), 2**64 - 1, 2**70])
FLOATS = st.sampled_from([0.5, -2.0, 3.25]) | st.floats()
STRANGERS = st.sampled_from([SPY, SPY, SPY, True, None, 2, 2.5, float("nan"), Fraction(1, 2)])


def mostly(usual, unusual):
    return st.integers(0, 5).flatmap(lambda roll: unusual if roll == 5 else usual)


NUMBERS = {"i": mostly(INTS, STRANGERS), "f": mostly(FLOATS, STRANGERS), "b": mostly(st.booleans(), STRANGERS)}
ARGUMENTS = NUMBERS | {
    "s": mostly(st.text("a7", min_size=2, max_size=4), st.sampled_from(["", "é€", None, b"ab"])),
    "l": mostly(st.lists(NUMBERS["i"], min_size=3, max_size=4), st.sampled_from([[], (1, 2, 3), None])),
    "d": st.fixed_dictionaries({0: NUMBERS["i"], 1: NUMBERS["i"]}),
    "o": st.tuples(st.sampled_from([*CLASSES, "Mortal"]), NUMBERS["i"], NUMBERS["f"], st.booleans()),
    "v": st.tuples(st.just("Vec"), NUMBERS["i"], NUMBERS["f"], st.just(False)),
}


def wrapped(function):
    return lambda *args: [function(*args), 1.5][len(args) % 2]


def replace_code(run, name):
    function = getattr(run.module, name)
    run.undo.callback(setattr, function, "__code__", function.__code__)
    replacement = (lambda *args: (yield 11)) if inspect.isgeneratorfunction(function) else (lambda *args: 11)
    function.__code__ = replacement.__code__


def first_method(cls):
    return next(name for name in vars(cls) if name.startswith("f"))


def each(kind, action):
    return lambda run, _: [action(run, value) for value in run.made if isinstance(value, kind or run.module.Base)]


# Each takes the run and the name of one of the module's functions.
PATCHES = {
    "nothing": lambda run, _: None,
    "global": lambda run, _: vars(run.module).update(COUNT=2.5, SCALE=2**65),
    "builtins": lambda run, _: vars(run.module).update(abs=operator.neg, min=max, len=lambda _: 5, int=round),
    "range": lambda run, _: vars(run.module).update(range=lambda *_: [1, 2.0], enumerate=lambda items: [(0.5, 1)]),
    "math": lambda run, _: vars(run.module).update(math=types.SimpleNamespace(sqrt=abs, sin=lambda _: 1)),
    "function": lambda run, name: setattr(run.module, name, wrapped(getattr(run.module, name))),
    "code": replace_code,
    "class": lambda run, _: vars(run.module).update(Pair=run.module.Slotted, Slotted=run.module.Derived),
    "method": lambda run, _: run.patch(run.module.Base, first_method(run.module.Base), lambda *_: 4),
    "property": lambda run, _: run.patch(run.module.Base, "n", property(lambda _: 8, lambda _, n: run.note(n))),
    "operator": lambda run, _: run.patch(run.module.Vec, "__add__", lambda a, b: vars(a).update(n=77) or a),
    "getter": lambda run, _: run.patch(run.module.Vec, "size", property(lambda v: vars(v).update(x=1.5) or 2)),
    "constant": lambda run, _: run.patch(run.module.Base, "kind", 0.5),
    "setattr": lambda run, _: run.patch(run.module.Pair, "__setattr__", lambda self, k, _: vars(self).update({k: 6})),
    "own method": each(None, lambda run, o: setattr(o, first_method(run.module.Slotted), lambda *_: 5)),
    "fields": each(None, lambda _, o: vars(o).update(n=0.5, x=2**64, link=None)),
    "no field": each(None, lambda _, o: vars(o).pop("x", None)),
    "own class": each(None, lambda run, o: setattr(o, "__class__", run.module.Derived)),
    "lists": each(list, lambda _, items: items.clear()),
}


def spy_on(name):
    def method(self, *others):
        # A function without a frame can reach these two through the items of a list.
        self.run.note(name, with_stack=name not in ("__radd__", "__eq__"))
        return getattr(int, name)(self, *others)

    return method


class Spy(int):
    __hash__ = int.__hash__


for _name in "add radd sub rsub mul rmul mod and rand xor rxor lt gt le ge eq bool neg abs".split():
    setattr(Spy, f"__{_name}__", spy_on(f"__{_name}__"))


class Run:
    """One call of a function of `module`, with arguments of its own."""

    def __init__(self, module, patch, victim, delay):
        self.module, self.delay = module, delay
        self.apply_patch = lambda: PATCHES[patch](self, victim)
        self.undo, self.made, self.notes, self.is_active = contextlib.ExitStack(), [], [], False

    def patch(self, owner, name, value):
        self.undo.enter_context(mock.patch.object(owner, name, value, create=True))

    def note(self, event, with_stack=True):
        if not self.is_active:
            return
        frames = traceback.walk_stack(sys._getframe()) if with_stack else ()
        self.notes.append((self.describe(event), self.places(frames)))
        if len(self.notes) == self.delay:
            self.apply_patch()

    def places(self, frames):
        """Compiled comprehensions have no frames of their own, as in CPython from 3.12."""
        return [(frame.f_code.co_name, line) for frame, line in frames
                if frame.f_globals is vars(self.module) and frame.f_code.co_name != "<listcomp>"]

    def make(self, kind, value):
        if value is SPY:
            value = Spy(3)
            value.run = self
        elif kind in "ov":
            name, n, x, is_linked = value
            link = self.make("o", ("Base", 1, x, False)) if is_linked else None
            if name == "Mortal":  # only the instance that links to it holds it
                name, link = "Base", mortal_class(self.module)(2, 1.0)
                link.run = self
            value = getattr(self.module, name)(0, 0.0, *[link] * (kind == "o"))
            value.n, value.x = self.make("i", n), self.make("f", x)
        elif type(value) is list:
            value = [self.make("i", item) for item in value]
        elif type(value) is dict:
            value = {key: self.make("i", item) for key, item in value.items()}
        self.made.append(value)
        return value

    def describe(self, value, depth=3):
        if isinstance(value, list | tuple | dict):
            return [self.describe(item, depth) for item in (value.items() if type(value) is dict else value)]
        if hasattr(value, "link"):
            fields = [getattr(value, name, "unset") for name in ("n", "x", "link")]
            return type(value).__name__, depth and self.describe(fields, depth - 1)
        if isinstance(value, BaseException):
            frames = self.places(traceback.walk_tb(value.__traceback__))
            variables = [sorted((name, self.describe(held, 0)) for name, held in frame.f_locals.items()
                                if name[0] in "ifbp" or (name[0] == "v" and name != "v"))
                         for frame, _ in traceback.walk_tb(value.__traceback__) if frame.f_code.co_name[0] == "f"]
            return repr(value), frames, variables, self.describe(value.__context__)
        return type(value).__name__, hex(value) if isinstance(value, int) else repr(value)

    def outcome(self, name, kinds, values):
        with self.undo:
            self.undo.callback(restore, vars(self.module), dict(vars(self.module)))
            self.module.LOG = []
            arguments = list(map(self.make, kinds, values))
            if not self.delay:
                self.apply_patch()
            self.is_active = True
            try:
                result = getattr(self.module, name)(*arguments)
                result = list(result) if isinstance(result, types.GeneratorType) else result
            except Exception as error:
                result = error
            self.is_active = False
            return self.describe([result, arguments, self.module.LOG, self.module.COUNT]), self.notes


def mortal_class(module):
    """A subclass whose death is an event. When within its statement it dies is not compared."""
    return type("Mortal", (module.Base,), {"__del__": lambda self: self.run.note("died", with_stack=False)})


def restore(names, saved):
    """Without emptying the dict, which would hide mistakes in the caches of its keys."""
    for name in names.keys() - saved.keys():
        del names[name]
    names.update(saved)


def calls(signatures):
    """A patch and a call."""
    names = st.sampled_from(sorted(signatures, reverse=True))
    patches = st.tuples(st.just("nothing") | st.sampled_from(list(PATCHES)), names, st.integers(0, 4))
    return st.tuples(patches, names.flatmap(lambda name: st.tuples(
        st.just(name), st.just(signatures[name]), st.tuples(*(ARGUMENTS[kind] for kind in signatures[name])))))


def interpreted(source, path):
    module = types.ModuleType(__name__)
    exec(compile(source, path, "exec"), vars(module))
    return module


def compare_many(native, reference, signatures, number, count):
    """Gives the number of calls that were compared."""
    made = []

    @seed(number)
    @settings(max_examples=count, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(calls(signatures))
    def check(case):
        patch, call = case
        made.append(call)
        found, expected = Run(native, *patch).outcome(*call), Run(reference, *patch).outcome(*call)
        assert found == expected, f"{found}\nbut the interpreter gives\n{expected}"  # a campaign has no pytest to say

    check()
    return len(made)


@pytest.mark.parametrize("number", [1, 2])
def test_compiled_equals_interpreted(number, compiled):
    source, signatures = random_module(random.Random(number), 4)
    native = compiled(source, ".py", name=f"random{number}")
    assert all(autoc.is_native(getattr(native, name)) for name in signatures)
    compare_many(native, interpreted(source, native.__file__), signatures, number, 500)
