"""A random C-typed module for each seed, and what its functions give for the arguments that go with it."""

import functools
import zlib
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy
import typed_features
from data_files import HERE
from typed_loops import loop_arguments, loop_function
from typed_programs import HEAD, TABLES, Filler, Writer, scalar_arguments

CALLS = 60  # of each function
RECORD = HERE / "typed_outcomes.txt"


class Sample(NamedTuple):
    name: str
    source: str
    arguments: Callable[[Random], list]


def typed_module(seed, scalars, loops):
    """The source, and its samples."""
    random, samples = Random(seed), []
    head = Filler(random, TABLES).fill(HEAD)
    for name in (f"scalars{index}" for index in range(scalars)):
        samples.append(Sample(name, Writer(random).function(name), scalar_arguments))
    for name in (f"loop{index}" for index in range(loops)):
        source, dtype = loop_function(random, name)
        samples.append(Sample(name, source, functools.partial(loop_arguments, dtype=dtype)))
    return "\n".join([head, *(sample.source for sample in samples)]), samples


def feature_module(seed, families, count):
    """Likewise, with so many functions of each family."""
    random = Random(seed)
    samples = [Sample(name, typed_features.feature_function(random, name, family), typed_features.feature_arguments)
               for family in families for name in (f"{family}{index}" for index in range(count))]
    head = typed_features.CPP_HEAD if "containers" in families else typed_features.HEAD
    return "\n".join([head, *(sample.source for sample in samples)]), samples


RECORDED = {"typed": functools.partial(typed_module, 1, 24, 24),
            "features": functools.partial(feature_module, 1, typed_features.FAMILIES, 4)}


def _described(value):
    if not isinstance(value, numpy.ndarray):
        return repr(value)
    items = numpy.where(value == value, value, -77.0) if value.dtype.kind == "f" else value  # NaNs have many forms
    return f"<{value.shape} by {value.strides}: {zlib.crc32(items.tobytes()):08x}>"


def outcomes(module, sample):
    """A line for each call: the result or the class of the exception, then the arguments as they were left."""
    random, lines = Random(sample.source), []
    for _ in range(CALLS):
        arguments = sample.arguments(random)
        try:
            result = getattr(module, sample.name)(*arguments)
            result = list(result) if hasattr(result, "send") else result
        except Exception as error:
            result = type(error)
        lines.append(f"{result!r} from {', '.join(map(_described, arguments))}")
    return lines


def digest(lines):
    return f"{zlib.crc32(repr(lines).encode()):08x}"
