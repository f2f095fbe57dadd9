"""Loops over what are expected to be NumPy arrays of numbers, alone or under `enumerate` or `zip`.

An array's iterator takes item after item by its index, for as long as there is one. So does this, with the subscripts
that speculation turns into reads of memory.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.iteration import Counting
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.lower.shortcuts import BuiltinCall, Shortcut
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics.types import BINT, INT64, OBJECT

_LENGTH = primitives.c_operation("ac_length_of_ndarray({0})", INT64)._replace(reads="")
_LESSER = primitives.c_operation("{0} < {1} ? {0} : {1}", INT64)._replace(reads="")
_HEADER = '#include "arrays.h"'


class ArrayItems(Shortcut):
    def __init__(self, b: Builder, nodes: list[ast.expr], guesses: list[str], call: BuiltinCall | None) -> None:
        """`guesses` has one more than there are arrays, if the items are numbered."""
        if _HEADER not in b.module.program.preamble:
            b.module.program.preamble.append(_HEADER)
        self.nodes, self.guesses = nodes, guesses
        values = [as_object(b, node) for node in nodes]
        self.arrays = [b.temp(OBJECT) for _ in nodes]
        self.counting = Counting(b, number(0), number(0), number(1), INT64)
        conditions = [b.call(primitives.c_operation("ac_is_ndarray({0}) && ((AcNdarray *){0})->axes", BINT), value)
                      for value in values]

        def keep(sources: list[Value]) -> None:
            for own, source in zip(self.arrays, sources, strict=True):
                b.add(ops.Assign(own, source))

        def quick() -> None:
            keep(values)
            self.source.nullable = True
            self.hold(b, NULL, number(0))

        def iterable() -> Value:
            keep([NONE] * len(values))
            return call.make(b, values) if call else values[0]

        self.open(b, [*([call.real] if call else []), *conditions], True, quick, iterable)

    def parts(self, b: Builder, exhausted: Block) -> list[Value]:
        """A trip may change the shape of an array, so the lengths are read afresh."""
        self.counting.limit, *others = (b.call(_LENGTH, array) for array in self.arrays)
        for length in others:
            self.counting.limit = b.call(_LESSER, self.counting.limit, length)
        index, site = self.counting.next(b, exhausted), b.site
        items = [index] * (len(self.guesses) - len(self.arrays))
        for array, node in zip(self.arrays, self.nodes, strict=True):
            b.site = site._replace(node=ast.copy_location(ast.Subscript(node, ast.Constant(0), ast.Load()), node))
            items.append(item := b.call(primitives.GET_INDEX, array, index))
            item.guess = self.guesses[len(items) - 1]
        b.site = site
        return items


def over_arrays(b: Builder, arrays: list[ast.expr], call: ast.Call | None, target: ast.expr) -> ArrayItems | None:
    """`call` is that of `enumerate`, for one array, or of `zip`."""
    targets = target.elts if call and isinstance(target, ast.Tuple | ast.List) else [target]
    guesses = list(map(b.module.guesses.number, targets))
    if len(targets) != (max(len(arrays), 2) if call else 1) or not all(guesses):
        return None
    return ArrayItems(b, arrays, guesses, BuiltinCall(b, call, "zip" if arrays[1:] else "enumerate") if call else None)
