"""C loops that work out terms for many trips at once, without branches, so that the C compiler vectorises them.

A kernel may look at trips that the real loop never reaches, so it first makes sure that all its loads are in range.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function
from autoc.compiler.ir.values import Const, Temp, Value
from autoc.compiler.lower.arithmetic import division_type
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import c_operation, escaped
from autoc.compiler.passes.loops.structure import Loop, compute
from autoc.compiler.passes.loops.terms import INPUT, LOAD, PLAIN, Opaque, Term, slope_of
from autoc.compiler.semantics.types import Type, decayed

_OPEN, _CLOSE = "\x01", "\x02"  # around the number of an argument, until the kernel's own braces are escaped


class Sweep(NamedTuple):
    """A run of trips. All but `steps` is C text."""

    first: str  # counted from the trip that the variables are at
    trips: str
    steps: Mapping[Value, int]


class Kernel:
    def __init__(self, lanes: Sweep, *others: Sweep) -> None:
        self.sweeps = [lanes, *others]
        self.moving = frozenset(variable for sweep in self.sweeps for variable in sweep.steps)
        self.lines: list[str] = []
        self._arguments: dict[Value, int] = {}
        self._addresses: dict[Term, tuple[str, list[str]]] = {}  # the first, and the bytes for each trip of each sweep
        self._names = 0
        self.gathers = False  # some load's items for neighbouring lanes are not neighbours

    def argument(self, value: Value) -> str:
        if isinstance(value, Const):
            return f"({value.code})"
        return f"{_OPEN}{self._arguments.setdefault(value, len(self._arguments))}{_CLOSE}"

    def name(self) -> str:
        self._names += 1
        return f"_k{self._names}"

    def define(self, c_type: str, text: str) -> str:
        self.lines.append(f"{c_type} {(name := self.name())} = {text};")
        return name

    def at(self, *offsets: str, carried: Mapping[Term, str] | None = None) -> Scope:
        return Scope(self, offsets, carried or {})

    def address(self, load: Term, offsets: Sequence[str]) -> str:
        first, steps = self._addresses[load]
        return " + ".join([first, *(f"{offset} * {step}" for offset, step in zip(offsets, steps, strict=True))])

    def locate(self, loads: Iterable[Term]) -> list[str]:
        """Gives the conditions under which these can be read on every trip."""
        conditions: list[str] = []
        zeros = ["0"] * len(self.sweeps)
        start, end = self.at(*zeros), self.at(*(f"({sweep.trips} - 1)" for sweep in self.sweeps))
        for load in loads:
            if any(inner.kind not in (INPUT, PLAIN) for part in load.parts for inner in part.within):
                raise Opaque
            first = [f"(char *){start.text(load.parts[0])}"]
            steps: list[list[str]] = [["0"] for _ in self.sweeps]
            for position, stride, length in load.axes:
                if (load.parts[0].inputs | stride.inputs | length.inputs) & self.moving:
                    raise Opaque
                origin, size = self.define("Py_ssize_t", start.text(position)), start.text(stride)
                slopes = [self._slope(position, index, origin) for index in range(len(self.sweeps))]
                if slopes[0] in ("1", "-1") and position is load.parts[-3] and not isinstance(stride.source, Const):
                    conditions.append(f"{size} == {(size := f'(Py_ssize_t)sizeof({load.type.declare()})')}")
                self.gathers |= slopes[0] != "0" and not (slopes[0] in ("1", "-1") and "sizeof" in size)
                reaches = [f"(__int128){slope} * ({sweep.trips} - 1)"
                           for slope, sweep in zip(slopes, self.sweeps, strict=True)]
                conditions.append(f"ac_stays_within({start.text(length)}, {origin}, {end.text(position)}, "
                                  f"{', '.join([*reaches, '0'][:2])})")
                first.append(f"{origin} * {size}")
                for step, slope in zip(steps, slopes, strict=True):
                    step.append(f"{slope} * {size}")
            self._addresses[load] = self.define("char *", " + ".join(first)), [
                self.define("Py_ssize_t", " + ".join(step)) for step in steps]
        return conditions

    def _slope(self, position: Term, index: int, origin: str) -> str:
        if (known := slope_of(position, self.sweeps[index].steps, self.moving)) is not None:
            return str(known)
        following = self.at(*(str(int(other == index)) for other in range(len(self.sweeps)))).text(position)
        return self.define("Py_ssize_t", f"(Py_ssize_t){following} - {origin}")

    def call(self, module: Module, loop: Loop, result: Temp, value: str) -> ops.Call:
        """Adds the kernel to the module, as a function that gives `value`. Profilers see it at the loop's head."""
        site = min((op.site for block in loop.blocks for op in block.ops if op.site.line), key=lambda site: site.line)
        function = Function(f"{loop.function.name}.<kernel>", module.program.c_name("f", "kernel"), result.type)
        function.parameters = [function.temp(_as_parameter(argument.type)) for argument in self._arguments]
        code = escaped(f"({{ {' '.join(self.lines)} {value}; }})").replace(_OPEN, "{").replace(_CLOSE, "}")
        function.blocks = [body := Block()]
        body.ops.append(ops.Return(compute(function, body, code, result.type, *function.parameters)))
        module.functions.append(function)
        listed = ", ".join(f"{{{index}}}" for index in range(len(self._arguments)))
        call = c_operation(f"AC_OUT_OF_LINE({function.c_name})({listed})", result.type, "kernel")
        made = ops.Call(call, list(self._arguments), [result])
        for op in (made, *body.ops):
            op.site = site
        return made


def _as_parameter(kind: Type) -> Type:
    return decayed(kind).qualified(False)


class Scope:
    """Terms on one trip of each sweep. A division that cannot be done exactly in doubles sets `_fails`."""

    def __init__(self, kernel: Kernel, offsets: Sequence[str], carried: Mapping[Term, str]) -> None:
        self.kernel, self.offsets = kernel, offsets
        self._texts = dict(carried)

    def text(self, term: Term) -> str:
        if term not in self._texts:
            self._texts[term] = self._input(term.source) if term.source else self.kernel.define(
                term.type.declare(), self._computed(term))
        return self._texts[term]

    def _input(self, value: Value) -> str:
        text, c_type = self.kernel.argument(value), value.type.qualified(False).declare()
        for sweep, offset in zip(self.kernel.sweeps, self.offsets, strict=True):
            if step := sweep.steps.get(value):
                text = f"({text} + ({c_type}){step} * (({c_type}){sweep.first} + ({c_type}){offset}))"
        return text

    def _computed(self, term: Term) -> str:
        c_type = term.type.declare()
        if term.kind == LOAD:
            return f"*({c_type} *)({self.kernel.address(term, self.offsets)})"
        parts = [self.text(part) for part in term.parts]
        if term.kind == PLAIN:
            return term.code.format(*parts)
        c_type = division_type(term.kind, term.type, *(part.type for part in term.parts))
        return f"AC_DIVIDE_IN_LANE({c_type}, {parts[0]}, {parts[1]}, {int('MOD' in term.kind)}, _fails)"
