"""Finishes in Python the calls that kernels have suspended. See runtime/kernel.h for their form."""

from __future__ import annotations

import _imp
import builtins
import operator
from collections.abc import Iterator, Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from autoc.tasks.jobs import number
from autoc.tasks.scopes import Scope, Task

MISSED = -1  # the tag of a task whose bits are a suspension


class Help:
    """What the Python form of a kernel calls, whatever the names of its module mean."""

    len = builtins.len
    index = operator.index
    real = float

    @staticmethod
    def rounding_error(total: object, item: object) -> float:
        if type(total) is not float or type(item) is not float:
            return 0.0
        rounded = total + item
        return (total - rounded) + item if abs(total) >= abs(item) else (item - rounded) + total


class Resumption:
    def __init__(self, namespace: dict[str, Any], codes: Sequence[CodeType],
                 sites: Sequence[tuple[int, int, Sequence[tuple[str, str]]]], things: dict[int, Any]) -> None:
        self.namespace, self.codes, self.sites = namespace, codes, sites
        self.things = things  # by address: the words of each suspension, and the objects that they refer to

    def finish(self, address: int) -> Any:
        words = iter(memoryview(self.things.pop(address)).cast("q"))
        index, step, variables = self.sites[next(words)]
        callee, newest_first = next(words), [next(words) for _ in range(next(words))]
        code = self.codes[index]
        _imp._fix_co_filename(code, self.namespace.get("__file__") or "<kernel>")  # type: ignore[attr-defined]
        function = FunctionType(code, self.namespace, None, (None,) * code.co_argcount)
        with Scope() as scope:
            children = {child: scope.fork(partial(self.finish, child)) for child in reversed(newest_first)}
            values = {name: self._value(kind, words, children) for name, kind in variables}
            return function(step, partial(self.finish, callee), scope, Help, **values)

    def _value(self, kind: str, words: Iterator[int], children: dict[int, Task[Any]], is_item: bool = False) -> Any:
        if kind[0] == "l":
            return [self._value(kind[1:], words, children, True) for _ in range(next(words))]
        if kind[0] == "v":
            whole, start, length = self.things[next(words)], next(words), next(words)
            return whole if length == len(whole) else whole[start:start + length]
        if kind == "f":
            return self.things[next(words)]
        if kind == "n" and not is_item:
            return None
        bits, tag = next(words), next(words) if is_item or kind[0] == "h" or kind.isupper() else 0
        if kind[0] != "h":
            return number(kind.lower(), bits, tag)
        return children[bits] if tag == MISSED else Task(number(kind[1].lower(), bits, tag))
