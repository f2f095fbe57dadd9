"""The directives profile and linetrace: a builder that tells profilers and tracers of calls, lines and exceptions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Op, Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower.builder import Builder, Handler, number, text
from autoc.compiler.lower.module import NONE, NULL
from autoc.compiler.lower.primitives import RERAISE
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import position
from autoc.compiler.syntax import nodes

_FRAME = types.VOID_POINTER
_ENTER = Primitive("trace call", "ac_trace_enter(&{0}, {1}, {2}, &_M, {3}, {4}, {5}, {6}, {7})", None, NEGATIVE,
                   gil=False)
_LINE = Primitive("trace line", "{2} && {0} ? ac_trace_within({0}, AC_TRACE_LINE, {1}) : 0", None, "({r}) < 0",
                  gil=False)
# A tool that fails here replaces the exception, which is on its way already.
_RAISE = Primitive("trace exception", "(void)({0} && ac_trace_within({0}, {1}, 0))", None, None, gil=False)
_LEAVE = Primitive("trace return", "{0} ? ac_trace_leave(&{0}, {1}, {2}) : 0", None, "({r}) < 0", gil=False)


def is_traced(directives: dict[str, object]) -> bool:
    return bool(directives.get("profile") or directives.get("linetrace"))


def _event(name: str) -> Const:
    return Const(f"AC_TRACE_{name}", types.INT)


class TracingBuilder(Builder):
    frame: Value | None = None  # the C variable of the frame object that tools are shown; NULL while none is looking
    result: Value = NONE
    announced: tuple[object, int] = (None, 0)

    def _macro(self) -> str:
        """Which events the C compiler's flags allow."""
        return "AC_TRACES" if self.gil else "AC_TRACES_NOGIL"

    def _enter(self, event: str) -> None:
        assert self.frame
        profiles = ("AC_PROFILES" if self.gil else self._macro()) if self.directives.get("profile") else "0"
        traces = self._macro() if self.directives.get("linetrace") else "0"
        scope = self.scope.frame
        file, line = position(scope.node)
        length = (getattr(scope.node, "end_lineno", None) or 0) - getattr(scope.node, "lineno", 1)
        self.perform(_ENTER, self.frame, _event(event), Const(f"({profiles}) | ({traces}) << 1", types.INT),
                     self.module.cache("PyObject *", ("traced", scope)), text(scope.name.strip("<>")),
                     number(file), number(line), number(line + max(length, 0)))

    def _leave(self, event: str, result: Value) -> None:
        assert self.frame
        self.perform(_LEAVE, self.frame, _event(event), result)

    def traced(self, body: Callable[[], None]) -> None:
        self.module.traced = True
        self.frame = self.local("frame", _FRAME)
        self._enter("START")
        self.protect(body, lambda: self._leave("RETURN", self.result), lambda: self._leave("UNWIND", NULL))

    def new_handler(self) -> Handler:
        handler = super().new_handler()
        if self.frame:
            handler.raised.ops.insert(-1, ops.Call(_RAISE, [self.frame, _event("RAISE")]))
        return handler

    def line(self, node: ast.AST) -> None:
        line = position(node)[1]
        if self.frame and self.directives.get("linetrace") and self.announced != (self.block, line):
            self.at(node)
            self.perform(_LINE, self.frame, number(line), Const(self._macro(), types.INT))
            self.announced = self.block, line

    def statements(self, body: Iterable[ast.stmt], dead: bool = False) -> None:
        super().statements(self._announced(body), dead)

    def _announced(self, body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
        previous = None
        for node in body:
            idle = isinstance(node, ast.Global | ast.Nonlocal) or (
                isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)) or (
                isinstance(node, nodes.CVariable | ast.AnnAssign) and not node.value)
            if not idle and node.lineno != previous:
                self.line(node)
                previous = node.lineno
            yield node

    def leave_regions(self, down_to: int, terminator: ops.Terminator) -> None:
        outer = self.result
        if isinstance(terminator, ops.Return):
            self.result = next((value for value in terminator.arguments if value.is_object), NONE)
        super().leave_regions(down_to, terminator)
        self.result = outer

    def add(self, op: Op, fails: bool = False) -> None:
        if not isinstance(op, ops.Yield) or self.frame is None:
            super().add(op, fails)
            if self.frame and isinstance(op, ops.Call) and op.primitive is RERAISE:
                self.perform(_RAISE, self.frame, _event("RERAISE"))
            return
        self._leave("YIELD", op.arguments[0])
        super().add(op)
        resumed, op.handler = self.block, self.new_block(cold=True)
        self.block = op.handler
        self._enter("THROW")
        self.goto(self.handler.raised, resumed)
        self._enter("RESUME")


def mark_line(b: Builder, node: ast.AST) -> None:
    """For the parts of a statement that run apart from its start."""
    if isinstance(b, TracingBuilder):
        b.line(node)
