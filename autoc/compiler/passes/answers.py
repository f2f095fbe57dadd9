"""Lets a `__len__` or `__hash__` that always returns a C integer hand it to its type slot without a box.

Its body then returns an `AcAnswer`, and only its entry, which Python calls, makes an object of that.
"""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function
from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.module import ANSWER, Module


def unbox_answers(module: Module) -> None:
    bodies = {function.c_name: function for function in module.functions}
    changed = {}
    for parts in module.classes.values():
        for name, method in parts.methods.items():
            if name in ("__len__", "__hash__") and _unbox(bodies[method.entry.body]):
                changed[method.entry] = method.entry._replace(answers=True)
                parts.methods[name] = method._replace(entry=changed[method.entry])
    module.entries = [changed.get(entry, entry) for entry in module.entries]


def _unbox(function: Function) -> bool:
    uses = Counter(temp for op in function.ops() for temp in op.uses())
    returning = [block for block in function.blocks if isinstance(block.terminator, ops.Return)]
    answers = {block: answer for block in returning if (answer := _answer(block))
               and all(uses[temp] == 1 for temp in block.terminator.uses())}
    if len(answers) < len(returning):
        return False
    for block, answer in answers.items():
        if block.terminator.uses():
            del block.ops[-2]
        block.terminator.arguments = (answer,)
    function.returns, function.error_value = ANSWER, "AC_NO_ANSWER"
    return True


def _answer(block: Block) -> Value | None:
    """The C integer whose box the block returns."""
    returned, = block.terminator.arguments
    if type(literal := literal_of(returned)) is int:
        return Const(str(literal), ANSWER) if abs(literal) < 2 ** 63 else None
    boxing = block.ops[-2] if len(block.ops) > 1 else None
    if isinstance(boxing, ops.Call) and boxing.results == (returned,) and boxing.primitive in (
            primitives.BOX_INT, primitives.BOX_UNSIGNED):
        return boxing.arguments[0]
    return None
