"""The runtime really skips the Python functions that it has twins of. python/standard.test checks the results."""

import collections
import dataclasses
import enum
import random

SOURCE = """
import collections

def use(source, Color, Job):
    items = [1, 2, 3]
    for _ in range(50):
        source.randint(1, 5), source.randrange(5), source.choice(items), source.shuffle(items), source.uniform(0, 1)
        source.choices(items, k=2), source.sample(items, 2)
        counts = collections.Counter(item for item in items)
        counts.most_common(1), counts["absent"], collections.Counter(items)
        Color(1).value, Color(1).name, Job(1) < Job(2), sorted([Job(2), Job(1)])
"""


class Color(enum.Enum):
    RED = 1


@dataclasses.dataclass(order=True)
class Job:
    time: int
    notes: list = dataclasses.field(default_factory=list, compare=False)


def test_their_bytecode_does_not_run(compiled, monkeypatch):
    module = compiled(SOURCE, ".py")
    source, _ = random.Random(), Job(0)
    methods = {random.Random: "randint randrange choice shuffle uniform choices sample",
               collections.Counter: "__init__ most_common __missing__", enum.EnumType: "__call__",
               enum.property: "__get__", Job: "__init__ __lt__"}
    functions = [vars(owner)[name] for owner, names in methods.items() for name in names.split()]

    def warmed_up_by(use):
        """The interpreter rewrites a fresh code object as it runs it."""
        for function in functions:
            monkeypatch.setattr(function, "__code__", function.__code__.replace())
        before = [function.__code__._co_code_adaptive for function in functions]
        use(source, Color, Job)
        return [each for each, fresh in zip(functions, before) if each.__code__._co_code_adaptive != fresh]

    module.use(source, Color, Job)  # a class takes a few calls to displace an earlier one from the runtime's tables
    assert warmed_up_by(module.use) == []
    exec(SOURCE, interpreted := {})
    assert set(functions) - set(warmed_up_by(interpreted["use"])) <= {collections.Counter.__missing__}
