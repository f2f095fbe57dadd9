"""What each builtin does with the items of a generator expression that runs inline, in CPython's own steps."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import calls, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import truth
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.operators import flag
from autoc.compiler.lower.storage import Slot
from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import BINT, OBJECT

SUM = types.Struct("AcSum", "AcSum")
_SUM_START = Primitive("start sum", "ac_sums_start({0})", SUM, "{r}.phase == AC_SUM_REFUSED", pure=True)
_SUM_NUMBER = Primitive("add number to sum", "ac_sum_number(&{0}, {1})", BINT, None, pure=True)
_SUM_OBJECT = Primitive("add to sum()", "ac_sum_object(&{0}, {1}, {2})")
_SUM_RESULT = Primitive("sum result", "ac_sums_result({0}, {1})", pure=True)
_COLLECTIONS = {"set": (primitives.NEW_SET, primitives.ADD), "dict": (primitives.NEW_DICT, primitives.PUT)}


class Consumer:
    def __init__(self, b: Builder, name: str, element: ast.expr, receiver: Value | None,
                 options: dict[str, Value]) -> None:
        """`options` are the other arguments by name; a positional one is under ""."""
        self.b, self.name, self.receiver, self.options = b, name, receiver, options
        self.guess = b.module.guesses.number(element)
        self.start()

    def start(self) -> None:
        raise NotImplementedError

    def parts(self, element: ast.expr) -> list[ast.expr]:
        return [element]

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        """Consume one item, and perhaps go to `stop`. A Python function is called only after `leave_frame`."""
        raise NotImplementedError

    def exhaust(self) -> None:
        """There are no more items."""

    def result(self) -> Value:
        raise NotImplementedError


class Collect(Consumer):
    """These builtins all begin by making a list, set or dict of the items."""

    def start(self) -> None:
        new, self.add = _COLLECTIONS.get(self.name, (primitives.NEW_LIST, primitives.APPEND))
        self.made = self.receiver if self.receiver and self.name == "extend" else self.b.call(new)

    def parts(self, element: ast.expr) -> list[ast.expr]:
        return element.elts if self.name == "dict" and isinstance(element, ast.Tuple) else [element]

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        self.b.perform(self.add, self.made, *items)

    def result(self) -> Value:
        b, made = self.b, self.made
        if self.name == "extend":
            return NONE
        if self.receiver:
            return b.call(Primitive("join()", "ac_unicode_join({0}, {1})", types.STR), self.receiver, made)
        if self.name == "tuple":
            return b.call(primitives.LIST_TO_TUPLE._replace(code="ac_lists_tuple({0})"), made)
        if self.name == "sorted" and self.options:
            method = b.call(primitives.GET_ATTRIBUTE, Const("(PyObject *)&PyList_Type", OBJECT), b.constant("sort"),
                            b.module.cache("AcAttributeCache"))
            count = len(self.options)
            b.call(primitives.call(1 + count, count), method, b.constant(tuple(self.options)), made,
                   *self.options.values())
        elif self.name == "sorted":
            b.perform(Primitive("sort()", "ac_sort_list({0})", None, NEGATIVE), made)
        return made


class Quantify(Consumer):
    def start(self) -> None:
        self.decisive = self.name == "any"
        self.answer = self.b.copy(number(self.decisive, BINT))

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        b, more = self.b, self.b.new_block()
        b.branch(truth(b, items[0]), *((stop, more) if self.decisive else (more, stop)))
        b.block = more

    def exhaust(self) -> None:
        self.b.add(ops.Assign(self.answer, number(not self.decisive, BINT)))

    def result(self) -> Value:
        return flag(self.b, self.answer)


class First(Consumer):
    def start(self) -> None:
        self.first = self.b.temp(OBJECT)

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        self.b.add(ops.Assign(self.first, items[0]))
        self.b.goto(stop)

    def exhaust(self) -> None:
        if default := self.options.get(""):
            self.b.add(ops.Assign(self.first, default))
        else:
            self.b.block.cold = True
            self.b.perform(Primitive("stop", "PyErr_SetNone(PyExc_StopIteration)", None, ops.ALWAYS))

    def result(self) -> Value:
        return self.first


class Sum(Consumer):
    """The total is in `state` while it is a C number, and else in `total`."""

    def start(self) -> None:
        b, first = self.b, self.options.get("")
        self.state = b.copy(b.call(_SUM_START, first) if first else Const("ac_sum_zero()", SUM))
        self.total = b.copy(first or NONE, OBJECT)

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        b, rare = self.b, self.guess in ("int", "float", "bool")
        other, done = b.new_block(cold=rare), b.new_block()
        b.branch(b.call(_SUM_NUMBER, self.state, items[0]), done, other, rare)
        b.block = other
        leave_frame()
        b.add(ops.Assign(self.total, b.call(_SUM_OBJECT, self.state, self.total, items[0])))
        b.enter(done)

    def result(self) -> Value:
        return self.b.call(_SUM_RESULT, self.state, self.total)


class Extreme(Consumer):
    def start(self) -> None:
        b = self.b
        self.found = b.copy(number(0, BINT))
        self.best = Slot(b.variable(".best"))
        self.best.variable.guess = self.guess
        self.best_key = Slot(b.variable(".key")) if "key" in self.options else self.best

    def _key(self, item: Value, leave_frame: Callable[[], None]) -> Value:
        b, function = self.b, self.options["key"]
        key, keyed = b.copy(item, OBJECT), b.new_block()
        b.only_if(b.compute("{0} != Py_None", BINT, function), keyed)
        leave_frame()
        b.add(ops.Assign(key, calls.call_objects(b, function, [item])))
        b.enter(keyed)
        return key

    def _load(self, slot: Slot) -> Value:
        value = slot.load(self.b)
        value.temps()[0].guess = slot.variable.guess
        return value

    def take(self, items: list[Value], stop: Block, leave_frame: Callable[[], None]) -> None:
        b = self.b
        item = items[0]
        key = item if self.best_key is self.best else self._key(item, leave_frame)
        better, done = b.new_block(), b.new_block()
        b.only_if(self.found, better)
        test = primitives.TEST[ast.Lt if self.name == "min" else ast.Gt]
        b.branch(b.call(test, key, self._load(self.best_key)), better, done)
        self.best.store(b, item)
        if key is not item:
            self.best_key.store(b, key)
        b.add(ops.Assign(self.found, number(1, BINT)))
        b.enter(done)

    def result(self) -> Value:
        b, default = self.b, self.options.get("default")
        result, empty, done = b.temp(OBJECT), b.new_block(cold=not default), b.new_block()
        b.only_if(self.found, empty)
        b.add(ops.Assign(result, self._load(self.best)))
        for slot in dict.fromkeys((self.best_key, self.best)):
            if not slot.variable.guess:  # a number's slot is where a NaN keeps its identity
                slot.unbind(b)
        b.goto(done, empty)
        if default:
            b.add(ops.Assign(result, default))
        else:
            code = f'PyErr_Format(PyExc_ValueError, AC_EMPTY_EXTREME, "{self.name}")'
            b.perform(Primitive("empty", code, None, ops.ALWAYS))
        b.enter(done)
        return result


BY_NAME: dict[str, type[Consumer]] = {
    **dict.fromkeys(("list", "tuple", "set", "dict", "sorted", "join", "extend"), Collect),
    "any": Quantify, "all": Quantify, "next": First, "sum": Sum, "min": Extreme, "max": Extreme}
