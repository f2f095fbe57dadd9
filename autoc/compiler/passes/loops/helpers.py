"""Writes out the calls that a loop makes of small C functions, such as `clamp` or a matrix's `get`.

The C compiler would inline them too, but the other passes could not see what the loop does.
"""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Place, Value
from autoc.compiler.lower.primitives import TRACEBACK
from autoc.compiler.lower.windows import LEND
from autoc.compiler.passes.loops.expansion import Expansion
from autoc.compiler.passes.loops.hoisting import runs_nothing
from autoc.compiler.passes.loops.structure import Nest, is_call, leaves
from autoc.compiler.semantics.types import CppType, Number, Object, Pointer, Reference, Type, Void

_MOST_OPS, _MOST_ADDED = 80, 1000  # in a helper; to a function
_DEEPEST_CALL = 3


def _is_scalar(kind: Type) -> bool:
    return isinstance(kind, Number | Pointer) and "volatile" not in kind.declare()


def _is_plain(op: Op) -> bool:
    if isinstance(op, ops.Call) and (op.primitive is TRACEBACK or "&{" in op.primitive.code):
        return op.primitive is TRACEBACK
    values = [*op.arguments, *op.results, *(leaf for value in op.arguments for leaf in leaves(value))]
    return runs_nothing(op) and not any(isinstance(value.type, CppType | Reference) for value in values)


def _size(function: Function) -> int:
    return sum(len(block.ops) for block in function.blocks)


def _can_fail(function: Function) -> bool:
    return any(isinstance(block.terminator, ops.Fail) for block in function.blocks)


class Helpers:
    def __init__(self, functions: list[Function]) -> None:
        self.by_name = {function.c_name: function for function in functions}
        self.suitable: dict[str, bool] = {}

    def _prepare(self, helper: Function, depth: int) -> bool:
        if helper.has_loops() or helper.has_macro_loops or helper.with_gil or helper.heading or helper.variables or (
                helper.parallel or _size(helper) > _MOST_OPS or not isinstance(helper.returns, Number | Void)):
            return False
        if not (all(_is_scalar(each.type) or isinstance(each.type, Object) for each in helper.parameters)
                and all(_is_scalar(local.type) for local in helper.locals)):
            return False
        self._write_out(Nest(helper), helper.blocks, depth + 1)
        return _size(helper) <= _MOST_OPS and all(map(_is_plain, helper.ops()))

    def _helper(self, nest: Nest, op: Op, depth: int) -> Function | None:
        """What the op calls, if that can take its place."""
        if not (isinstance(op, ops.Call) and is_call(op, "call C") and (helper := self.by_name.get(op.callee or ""))):
            return None
        if helper.c_name not in self.suitable and depth < _DEEPEST_CALL:
            self.suitable[helper.c_name] = False  # if it recurses
            self.suitable[helper.c_name] = self._prepare(helper, depth)
        code = "{{0}}({})".format(", ".join(f"{{{index + 1}}}" for index in range(len(helper.parameters))))
        # A failure must go on to the caller, and a result alone must not count as one.
        fails_plainly = helper.raises and helper.checked if op.handler else not _can_fail(helper)
        fits = self.suitable.get(helper.c_name) and op.primitive.code in (code, f"({code}, 0)") and fails_plainly
        return helper if fits and all(_is_held(nest, value) for value in op.arguments[1:] if value.is_object) else None

    def _write_out(self, nest: Nest, blocks: list[Block], depth: int) -> None:
        """Only if the blocks then call nothing at all."""
        calls = {op: self._helper(nest, op, depth) for block in blocks for op in block.ops
                 if isinstance(op, ops.Call) and not op.primitive.pure and op.primitive is not TRACEBACK}
        helpers = {op: helper for op, helper in calls.items() if helper}
        if not helpers or len(helpers) < len(calls) or sum(map(_size, helpers.values())) > _MOST_ADDED:
            return
        for op, helper in helpers.items():
            Expansion(nest.function, helper, op).run()
            flow.prune(nest.function)

    def write_out(self, function: Function) -> None:
        for head in [block for block in function.blocks if block.loop]:
            if loop := (nest := Nest(function)).loop_at.get(head):
                self._write_out(nest, loop.blocks, 0)


def _is_held(nest: Nest, value: Value) -> bool:
    """Whether something besides the call has the object, so that it does not matter when the call lets go of it."""
    if isinstance(value, Const) or value in nest.function.parameters:
        return True
    source = nest.definition(value)
    if isinstance(source, ops.Assign) and isinstance(source.arguments[0], Place):
        return all(_is_held(nest, leaf) for leaf in leaves(source.arguments[0]) if leaf.is_object)
    return isinstance(source, ops.Load) or (source is not None and is_call(source, LEND))
